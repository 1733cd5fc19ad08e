// Stable radix sorts: of a row in scratch, or one pass over rows in global memory.
//
// In a pass each tile counts its digits. One scan of those counts, in the order row, digit, tile, gives
// the place where each tile's elements of each digit start.

#ifdef SORT_ROWS
// A group sorts one row. `output` takes the elements, or as `u32` their columns if the host sets
// INDICES. Only `order` moves. It and `keys` have room for ITEMS elements of each thread.
__global__ void __launch_bounds__(THREADS, RESIDENT)
    sort_rows(T* output, const T* input, u32 columns) {
    static_assert(DIGIT_BITS == 8);
    const u64 first = u64(blockIdx.x) * columns;
    const auto stage = [&](auto convert) {
        T held[ITEMS];
        read_turns(held, input + first, columns);
        each_turn([&](u32 turn, u32 at) { keys[at] = at < columns ? convert(held[turn]) : ~Bits(0); });
    };
    stage([](T element) { return key_of(element); });
    each_turn([&](u32, u32 at) { order[at] = at; });

    const Counters counters = {digit_counts};
#pragma unroll 1
    for (u32 pass = 0; pass < sizeof(T); ++pass) {
        const unsigned char* digits = reinterpret_cast<unsigned char*>(keys) + pass;
        // Each word holds a rank of 10 bits, an index of 14 bits, and a digit.
        constexpr u32 RANK = 1 << 22;
        u32 held[ITEMS];
        counters.clear();
        each_turn([&](u32 turn, u32 at) {
            const u32 index = order[at], digit = digits[index * sizeof(T)];
            held[turn] = opaque(counters.rank(digit) * RANK + index * DIGITS + digit);
        });
        counters.accumulate();
        each_turn([&](u32 turn, u32) {
            order[counters.start(held[turn] % DIGITS) + held[turn] / RANK] = held[turn] % RANK / DIGITS;
        });
        __syncthreads();
    }

    if (!INDICES) {
        stage([](T element) { return bit_cast<Bits>(element); });
        __syncthreads();
    }
#pragma unroll 4
    for (u32 at = threadIdx.x; at < columns; at += blockDim.x) {
        if (INDICES) reinterpret_cast<u32*>(output)[first + at] = order[at];
        else output[first + at] = bit_cast<T>(keys[order[at]]);
    }
}
#endif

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
    const Place place(rows, blockIdx.x);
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
__global__ void __launch_bounds__(THREADS, TILES)
    move_digits(Rows rows, Digit digit, const T* input, const u32* starts, const u32* indices, T* output,
                u32* moved_indices) {
    const Place place(rows, blockIdx.x);
    T held[ITEMS];
    read_turns(held, input + place.first, place.len);
    const u32 start = threadIdx.x < DIGITS ? __ldg(starts + place.counter) : 0;

    // Padding has the last digit, and so stays at the end.
    const Counters counters = {digit_counts};
    u32 places[ITEMS];
    counters.clear();
    each_turn([&](u32 turn, u32 at) {
        const u32 own = at < place.len ? digit(held[turn]) : DIGITS - 1;
        places[turn] = opaque(counters.rank(own) * DIGITS + own);
    });
    counters.accumulate();
    if (threadIdx.x < DIGITS) shifts[threadIdx.x] = start - counters.group_start(threadIdx.x);
    each_turn([&](u32 turn, u32) {
        places[turn] = counters.start(places[turn] % DIGITS) + places[turn] / DIGITS;
        elements[places[turn]] = held[turn];
    });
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
