// One pass of a stable radix sort over rows in global memory.
//
// Each tile counts its digits. One scan of those counts, in the order row, digit, tile, gives
// the place where each tile's elements of each digit start.

#if defined(COUNT_DIGITS) || defined(MOVE_DIGITS)
static_assert(THREADS >= DIGITS);
constexpr u32 TILE = ITEMS * THREADS;

// Which digit of each element's key a pass sorts by. Integers above `max_key` count as that.
struct Digit {
    u32 shift, max_key;

    __device__ u32 operator()(T value) const {
        const Bits key = IS_FLOAT ? key_of(value) : min(key_of(value), Bits(max_key));
        return u32(key >> shift) % DIGITS;
    }
};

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
    // Going backwards starts with what the last pass left in L2, and leaves there what the next starts with.
    const Place place(rows, gridDim.x - 1 - blockIdx.x);
    T held[ITEMS];
    read_turns(held, input + place.first, place.len);
    if (threadIdx.x < DIGITS) tally[threadIdx.x] = 0;
    __syncthreads();
    each_turn([&](u32 turn, u32 at) {
        if (at < place.len) atomicAdd(tally + digit(held[turn]), 1u);
    });
    __syncthreads();
    if (threadIdx.x < DIGITS) counts[place.counter] = tally[threadIdx.x];
}
#endif

#ifdef MOVE_DIGITS
// The tile is sorted in scratch first, so that neighbouring threads write neighbouring places. The host
// defines TILES, the groups that a multiprocessor should hold, and which arrays there are: WRITES_ELEMENTS,
// READS_INDICES and WRITES_INDICES. Without indices to read, an element's index is its column.
__global__ void __launch_bounds__(THREADS, SPILLS ? 1 : TILES)
    move_digits(Rows rows, Digit digit, const T* input, const u32* starts, const u32* indices, T* output,
                u32* moved_indices) {
    const Place place(rows, blockIdx.x);
    T held[ITEMS];
    read_turns(held, input + place.first, place.len);

    // There are no registers for the indices yet.
    if (READS_INDICES) prefetch(indices + place.first, place.len);

    // Padding has the last digit, and so stays at the end.
    const Counters counters = {digit_counts};
    u32 places[ITEMS];
    counters.clear();
    each_turn([&](u32 turn, u32 at) {
        const u32 own = at < place.len ? digit(held[turn]) : DIGITS - 1;
        places[turn] = opaque(counters.rank(own) * DIGITS + own);
    });
    const u32 start = threadIdx.x < DIGITS ? __ldg(starts + place.counter) : 0;
    counters.accumulate();
    each_turn([&](u32 turn, u32) {
        places[turn] = counters.start(places[turn] % DIGITS) + places[turn] / DIGITS;
        elements[places[turn]] = held[turn];
    });
    if (threadIdx.x < DIGITS) shifts[threadIdx.x] = start - counters.group_start(threadIdx.x);
    if constexpr (WRITES_INDICES) {
        u32 own[ITEMS];
        if constexpr (READS_INDICES) read_turns(own, indices + place.first, place.len);
        else each_turn([&](u32 turn, u32 at) { own[turn] = place.column + at; });
        each_turn([&](u32 turn, u32) { staged_indices[places[turn]] = own[turn]; });
    }
    __syncthreads();

    each_turn([&](u32 turn, u32) {
        const u32 i = turn * THREADS + threadIdx.x;
        const u32 to = shifts[digit(elements[i])] + i;
        if (WRITES_ELEMENTS && i < place.len) output[to] = elements[i];
        if (WRITES_INDICES && i < place.len) moved_indices[to] = staged_indices[i];
    });
}
#endif
