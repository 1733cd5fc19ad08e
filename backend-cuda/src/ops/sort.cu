// Stable sorts of rows: runs of a row are sorted in scratch, and then merged in pairs.
//
// The host defines which outputs there are: WRITES_ELEMENTS, and WRITES_INDICES for their columns.

// Each row is cut into `per_row` runs of `len` elements, of which the last may have fewer.
struct Runs {
    u32 columns, len, per_row;
};

// One run.
struct Run {
    u32 column, len;
    u64 first;

    __device__ Run(Runs runs, u32 index)
        : column(index % runs.per_row * runs.len), len(min(runs.len, runs.columns - column)),
          first(u64(index / runs.per_row) * runs.columns + column) {}
};

#ifdef SORT_RUNS
// A group sorts a run. Only `order` moves. It and `keys` have room for ITEMS elements of each thread.
__global__ void __launch_bounds__(THREADS, RESIDENT)
    sort_runs(Runs runs, const T* input, T* output, u32* indices) {
    static_assert(DIGIT_BITS == 8);
    const Run run(runs, blockIdx.x);
    const auto stage = [&](auto convert) {
        T held[ITEMS];
        read_turns(held, input + run.first, run.len);
        each_turn([&](u32 turn, u32 at) { keys[at] = at < run.len ? convert(held[turn]) : ~Bits(0); });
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

    if (WRITES_ELEMENTS) {
        stage([](T element) { return bit_cast<Bits>(element); });
        __syncthreads();
    }
#pragma unroll 4
    for (u32 at = threadIdx.x; at < run.len; at += blockDim.x) {
        if (WRITES_INDICES) indices[run.first + at] = run.column + order[at];
        if (WRITES_ELEMENTS) output[run.first + at] = bit_cast<T>(keys[order[at]]);
    }
}
#endif

#if defined(SPLIT_MERGES) || defined(MERGE_RUNS)
constexpr u32 TILE = ITEMS * THREADS;

// Whether `a` has a lower key than `b`.
__device__ inline bool precedes(T a, T b) { return !(a >= b) && a == a; }

// How many of the first `count` elements of a merge come from `left`, which wins ties.
__device__ inline u32 from_left(const T* left, u32 left_len, const T* right, u32 right_len, u32 count) {
    u32 low = count - min(count, right_len), high = min(count, left_len);
    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (precedes(right[count - 1 - middle], left[middle])) high = middle;
        else low = middle + 1;
    }
    return low;
}

// A tile of one of the `merged` runs, whose halves are sorted. The last run's last tiles may be empty.
struct Tile {
    Run run;
    u32 left_len, begin, end;

    __device__ Tile(Runs merged, u32 index) : run(merged, index / ((merged.len + TILE - 1) / TILE)) {
        left_len = min(merged.len / 2, run.len);
        begin = min(index % ((merged.len + TILE - 1) / TILE) * TILE, run.len);
        end = min(begin + TILE, run.len);
    }
};
#endif

#ifdef SPLIT_MERGES
// Finds where each tile starts in its left half.
__global__ void __launch_bounds__(THREADS) split_merges(Runs merged, const T* input, u32* splits, u32 tiles) {
    const u32 index = blockIdx.x * THREADS + threadIdx.x;
    if (index >= tiles) return;
    const Tile tile(merged, index);
    const T* left = input + tile.run.first;
    splits[index] =
        from_left(left, tile.left_len, left + tile.left_len, tile.run.len - tile.left_len, tile.begin);
}
#endif

#ifdef MERGE_RUNS
// A group stages what its tile takes from each half, and each thread merges ITEMS neighbouring elements.
// That is odd, so that the threads write different banks.
__global__ void __launch_bounds__(THREADS, RESIDENT)
    merge_runs(Runs merged, const T* input, const u32* splits, const u32* indices, T* output,
               u32* moved_indices) {
    const Tile tile(merged, blockIdx.x);
    const u32 len = tile.end - tile.begin;
    if (len == 0) return;
    const u32 left_begin = splits[blockIdx.x];
    const u32 lefts = (tile.end == tile.run.len ? tile.left_len : splits[blockIdx.x + 1]) - left_begin;
    const auto each = [&](auto visit) {
#pragma unroll
        for (u32 turn = 0; turn < ITEMS; ++turn) visit(turn, turn * THREADS + threadIdx.x);
    };

    T held[ITEMS];
    u32 held_indices[ITEMS];
    const u32 right_shift = tile.left_len + (tile.begin - left_begin) - lefts;
    each([&](u32 turn, u32 at) {
        at = min(at, len - 1);
        const u64 from = tile.run.first + (at + (at < lefts ? left_begin : right_shift));
        held[turn] = __ldg(input + from);
        if (WRITES_INDICES) held_indices[turn] = __ldg(indices + from);
    });
    each([&](u32 turn, u32 at) {
        elements[at] = held[turn];
        if (WRITES_INDICES) staged_indices[at] = held_indices[turn];
    });
    __syncthreads();

    const u32 before = min(threadIdx.x * ITEMS, len);
    u32 left = from_left(elements, lefts, elements + lefts, len - lefts, before),
        right = lefts + before - left;
    T next_left = elements[min(left, TILE - 1)], next_right = elements[min(right, TILE - 1)];
#pragma unroll
    for (u32 turn = 0; turn < ITEMS; ++turn) {
        const bool takes_right = (right < len) & ((left >= lefts) | precedes(next_right, next_left));
        const u32 source = takes_right ? right++ : left++;
        sources[threadIdx.x * ITEMS + turn] = source;
        const T next = elements[min(source + 1, TILE - 1)];
        next_left = takes_right ? next_left : next;
        next_right = takes_right ? next : next_right;
    }
    __syncthreads();

    const u64 first = tile.run.first + tile.begin;
    each([&](u32, u32 at) {
        if (WRITES_ELEMENTS && at < len) output[first + at] = elements[sources[at]];
        if (WRITES_INDICES && at < len) moved_indices[first + at] = staged_indices[sources[at]];
    });
}
#endif
