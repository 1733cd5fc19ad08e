// Reduces each row of a packed matrix with one team. The host defines KIND.

using Fold = kinds::KIND;
using State = Fold::State;
using Result = decltype(Fold::result(State{}));

// Folds up to LOADS packs of N elements that lie `stride` apart, starting at column `first`. All are
// requested before any is used. Unless the batch is FULL, those from `first + left` on are left out.
template <u32 N, u32 LOADS, bool FULL>
__device__ inline State fold_batch(const T* a, const T* b, u64 first, u32 stride, u32 left) {
    Pack<N> from_a[LOADS] = {}, from_b[LOADS] = {};
#pragma unroll
    for (u32 i = 0; i < LOADS; ++i) {
        if (!FULL && i * stride >= left) continue;
        from_a[i] = read_pack<N>(a + first + i * stride);
        if (Fold::PAIRED) from_b[i] = read_pack<N>(b + first + i * stride);
    }
    Fold::Batch batch = {};
#pragma unroll
    for (u32 i = 0; i < LOADS; ++i) {
        if (!FULL && i * stride >= left) break;
#pragma unroll
        for (u32 j = 0; j < N; ++j) {
            batch = Fold::take(batch, from_a[i].items[j], from_b[i].items[j], i * stride + j);
        }
    }
    return Fold::close(batch, first);
}

// Folds a member's share of the columns from `begin` to `end`, which are whole packs of N.
template <u32 N, u32 LOADS>
__device__ inline State fold_columns(const T* a, const T* b, u64 begin, u64 end, const Member& member) {
    const u32 stride = member.size * N;
    State total = {};
    u64 first = begin + member.rank * N;
#pragma unroll 1
    for (; first + (LOADS - 1) * stride < end; first += LOADS * stride) {
        total = Fold::merge(total, fold_batch<N, LOADS, true>(a, b, first, stride, 0));
    }
    if (first >= end) return total;
    return Fold::merge(total, fold_batch<N, LOADS, false>(a, b, first, stride, end - first));
}

__device__ inline State fold_row(const T* a, const T* b, u64 columns, const Member& member, bool packed) {
    if (!packed) return fold_columns<1, 2 * LOADS_IN_FLIGHT>(a, b, 0, columns, member);
    const Split split(a, columns);
    State total = fold_columns<PACK, LOADS_IN_FLIGHT>(a, b, split.head, columns - split.tail, member);
#pragma unroll 1
    for (u32 i = member.rank; i < split.head + split.tail; i += member.size) {
        total = Fold::merge(total, fold_batch<1, 1, true>(a, b, split.loose(i), 0, 0));
    }
    return total;
}

// If `packed` is set, `a` and `b` are equally far from a 16-byte boundary.
__global__ void __launch_bounds__(THREADS, RESIDENT)
    reduce_rows(Result* output, const T* a, const T* b, u64 columns, u32 packed, Teams teams, State* parts,
                u32* tickets) {
    const Member member(teams, blockIdx.x);
    State total = {};
    if (member.job < teams.jobs) {
        total = fold_row(a + member.job * columns, b + member.job * columns, columns, member, packed);
    }
    const auto merge = [](State left, State right) { return Fold::merge(left, right); };
    if (gather(total, teams, member, partials, parts, tickets, merge))
        output[member.job] = Fold::result(total);
}
