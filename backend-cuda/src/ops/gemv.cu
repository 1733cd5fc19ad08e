// y = alpha * A * x + beta * b for a row-major A. A team takes ROWS rows, so that one load of x serves
// them all: where x is too long for L1, reading it for each row would double the traffic through L2.

struct State {
    T sums[ROWS];
};

struct Matrix {
    u64 rows, columns, leading;
};

// The elements of a pack, gathered from `stride` apart. Those from `len` on are zero.
__device__ inline Pack<> read_spread(const T* from, u64 first, u32 stride, u64 len) {
    Pack<> pack = {};
#pragma unroll
    for (u32 i = 0; i < PACK; ++i) {
        if (first + i * stride < len) pack.items[i] = __ldg(from + first + i * stride);
    }
    return pack;
}

// Adds the products of one pack of each row. The running sums are doubles, so long rows lose nothing.
template <class Read>
__device__ inline void accumulate(double (&sums)[ROWS], const T* const (&rows)[ROWS], const T* x, Read read) {
    Pack<> packs[ROWS];
#pragma unroll
    for (u32 row = 0; row < ROWS; ++row) packs[row] = read(rows[row]);
    const Pack<> factors = read(x);
#pragma unroll
    for (u32 row = 0; row < ROWS; ++row) {
        T sum = 0;
#pragma unroll
        for (u32 i = 0; i < PACK; ++i) sum = fma(packs[row].items[i], factors.items[i], sum);
        sums[row] += sum;
    }
}

// The first `packs` packs of x and of every row are aligned. `b` may be `y`, and is read only if `adds` is
// set.
__global__ void __launch_bounds__(THREADS, RESIDENT)
    gemv(T* y, const T* a, const T* x, const T* b, T alpha, T beta, u32 adds, Matrix matrix, u64 packs,
         Teams teams, State* parts, u32* tickets) {
    const Member member(teams, blockIdx.x);

    // Rows past the end repeat the last one, and are not written.
    const auto row_at = [&](u32 row) { return min(member.job * ROWS + row, matrix.rows - 1); };
    const T* rows[ROWS];
#pragma unroll
    for (u32 row = 0; row < ROWS; ++row) rows[row] = a + row_at(row) * matrix.leading;

    double sums[ROWS] = {};
#pragma unroll 1
    for (u64 pack = member.rank; pack < packs; pack += member.size) {
        accumulate(sums, rows, x, [=](const T* from) { return read_pack(from + pack * PACK); });
    }
#pragma unroll 1
    for (u64 first = packs * PACK + member.rank; first < matrix.columns; first += PACK * member.size) {
        accumulate(sums, rows, x,
                   [&](const T* from) { return read_spread(from, first, member.size, matrix.columns); });
    }

    State total;
#pragma unroll
    for (u32 row = 0; row < ROWS; ++row) total.sums[row] = sums[row];
    const auto merge = [](State left, State right) {
#pragma unroll
        for (u32 row = 0; row < ROWS; ++row) left.sums[row] += right.sums[row];
        return left;
    };
    if (!gather(total, teams, member, partials, parts, tickets, merge)) return;

    T results[ROWS];
#pragma unroll
    for (u32 row = 0; row < ROWS; ++row) {
        results[row] = adds ? fma(alpha, total.sums[row], beta * b[row_at(row)]) : alpha * total.sums[row];
    }
#pragma unroll
    for (u32 row = 0; row < ROWS; ++row) {
        if (member.job * ROWS + row < matrix.rows) y[member.job * ROWS + row] = results[row];
    }
}
