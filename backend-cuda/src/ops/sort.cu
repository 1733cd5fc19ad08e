// Stable radix sorts: of a row in scratch, or one pass over rows in global memory.
//
// In a pass each tile counts its digits. One scan of those counts, in the order row, digit, tile, gives
// the place where each tile's elements of each digit start.

#ifdef SORT_ROWS
// A group sorts one row. `output` takes the elements, or as `u32` their columns if `indices` is set.
__global__ void __launch_bounds__(THREADS, RESIDENT)
    sort_rows(T* output, const T* input, u32 columns, u32 indices) {
    const u64 first = u64(blockIdx.x) * columns;
    load(elements, input + first, columns);
    const Tile row = {elements, columns, order, counters, partials};
#pragma unroll 1
    for (u32 shift = 0; shift < 8 * sizeof(T); shift += DIGIT_BITS) row.sort({shift, ~0u}, shift > 0);
    for (u32 i = threadIdx.x; i < columns; i += blockDim.x) {
        if (indices) reinterpret_cast<u32*>(output)[first + i] = order[i];
        else output[first + i] = elements[order[i]];
    }
}
#endif

#if defined(COUNT_DIGITS) || defined(MOVE_DIGITS)
static_assert(THREADS == DIGITS);
constexpr u32 TILE = ITEMS * THREADS;

struct Rows {
    u32 columns, tiles; // of each row
};

// A group's tile.
struct Place {
    u32 column, first, len;
    u32 counter; // of this thread's digit

    __device__ Place(Rows rows, u32 group) {
        const u32 row = group / rows.tiles, tile = group % rows.tiles;
        column = tile * TILE;
        first = row * rows.columns + column;
        len = min(rows.columns - column, TILE);
        counter = (row * DIGITS + threadIdx.x) * rows.tiles + tile;
    }
};
#endif

#ifdef COUNT_DIGITS
__global__ void __launch_bounds__(THREADS, RESIDENT)
    count_digits(Rows rows, Digit digit, const T* input, u32* counts) {
    const Place place(rows, blockIdx.x);
    input += place.first + threadIdx.x;
    T held[ITEMS] = {};
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) {
        if (i * THREADS + threadIdx.x < place.len) held[i] = __ldg(input + i * THREADS);
    }
    tally[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll
    for (u32 i = 0; i < ITEMS; ++i) {
        if (i * THREADS + threadIdx.x < place.len) atomicAdd(tally + digit(held[i]), 1u);
    }
    __syncthreads();
    counts[place.counter] = tally[threadIdx.x];
}
#endif

#ifdef MOVE_DIGITS
// Which of the arrays there are. Without indices to read, an element's index is its column.
struct Moves {
    u32 writes_elements, reads_indices, writes_indices;
};

// The tile is sorted in scratch first, so that neighbouring threads write neighbouring places. The host
// defines TILES, the groups that a multiprocessor should hold.
__global__ void __launch_bounds__(THREADS, TILES)
    move_digits(Rows rows, Digit digit, const T* input, const u32* starts, const u32* indices, T* output,
                u32* moved_indices, Moves moves) {
    const Place place(rows, blockIdx.x);
    const u32 start = starts[place.counter];
    if (moves.reads_indices) load(staged_indices, indices + place.first, place.len);
    load(elements, input + place.first, place.len);
    const Tile tile = {elements, place.len, order, counters, partials};
    shifts[threadIdx.x] = start - tile.sort(digit, false);
    __syncthreads();

#pragma unroll 4
    for (u32 i = threadIdx.x; i < place.len; i += THREADS) {
        const u32 index = order[i];
        const T element = elements[index];
        const u32 to = shifts[digit(element)] + i;
        if (moves.writes_elements) output[to] = element;
        if (moves.writes_indices)
            moved_indices[to] = moves.reads_indices ? staged_indices[index] : place.column + index;
    }
}
#endif

#ifdef FIND_OFFSETS
// Where each of `cells` cells, and then what lies past them, starts among the sorted cells of the items.
__global__ void __launch_bounds__(THREADS)
    find_offsets(u32* offsets, const u32* sorted, u32 items, u32 cells) {
    const u32 cell = blockIdx.x * THREADS + threadIdx.x;
    if (cell > cells) return;
    u32 low = 0, high = items;
    while (low < high) {
        const u32 middle = low + (high - low) / 2;
        if (__ldg(sorted + middle) < cell) low = middle + 1;
        else high = middle;
    }
    offsets[cell] = low;
}
#endif
