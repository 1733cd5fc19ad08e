// One pass of a stable radix sort, within a group. The host defines DIGIT_BITS, from 6 to 8, and ITEMS, the
// elements that one thread takes.

using u16 = unsigned short;

constexpr u32 DIGITS = 1 << DIGIT_BITS;

// Calls `visit(turn, index)` for this thread's elements. Each warp takes a run of them, 32 at a time.
template <class Visit> __device__ inline void each_turn(Visit visit) {
    const u32 first = threadIdx.x / WARP * ITEMS * WARP + threadIdx.x % WARP;
#pragma unroll
    for (u32 turn = 0; turn < ITEMS; ++turn) visit(turn, first + turn * WARP);
}

// Reads this thread's elements of an array of `len`. Those past its end are zero.
// The compiler would put off each `__ldg` until its value is needed, and so wait for them one by one.
template <class Element>
__device__ inline void read_turns(Element (&held)[ITEMS], const Element* from, u32 len) {
    const u32 first = threadIdx.x / WARP * ITEMS * WARP + threadIdx.x % WARP;
    const int left = len - first;
    from += first;
#pragma unroll
    for (int turn = 0; turn < ITEMS; ++turn)
        held[turn] = turn * int(WARP) < left ? __ldcg(from + turn * WARP) : 0;
}

// Keys order as the values do, except that -0 equals +0 and every NaN comes last.
__device__ inline Bits key_of(T value) {
    constexpr Bits SIGN = Bits(1) << (8 * sizeof(T) - 1);
    const Bits bits = bit_cast<Bits>(value);
    if constexpr (IS_FLOAT) return value != value ? ~Bits(0) : bits & SIGN ? 0 - bits : bits | SIGN;
    else return T(-1) > T(0) ? bits : bits ^ SIGN;
}

// The lanes of this warp that hold the same digit. Votes are faster than `__match_any_sync` when many differ.
__device__ inline u32 lanes_with(u32 digit) {
    u32 same = ALL_LANES;
#pragma unroll
    for (u32 bit = 0; bit < DIGIT_BITS; ++bit) same &= lanes_agreeing(digit, 1 << bit);
    return same;
}

// Each warp's count of each digit. An element's place is the `start` of its digit plus its `rank`.
struct Counters {
    // A lane's share of one warp's counters. Two share a word, and no sum carries between them.
    static constexpr u32 WORDS = DIGITS / WARP / 2;
    struct alignas(4 * WORDS) Share {
        u32 words[WORDS];
    };

    u16 (*all)[DIGITS];
    u16* own = all[threadIdx.x / WARP];
    const u32 lane = threadIdx.x % WARP;

    __device__ Share load(u32 warp) const {
        Share share;
        memcpy(&share, reinterpret_cast<const Share*>(all[warp]) + lane, sizeof(Share));
        return share;
    }
    __device__ void store(u32 warp, Share share) const {
        memcpy(reinterpret_cast<Share*>(all[warp]) + lane, &share, sizeof(Share));
    }

    __device__ void clear() const {
        store(threadIdx.x / WARP, {});
        __syncwarp();
    }

    // For a whole warp. The elements with the same digit that the warp has met before this one.
    __device__ u32 rank(u32 digit) const {
        const u32 same = lanes_with(digit), earlier = own[digit];
        const u32 lower = same & ((1u << lane) - 1);
        __syncwarp();
        if (lower == 0) own[digit] = earlier + __popc(same);
        __syncwarp();
        return earlier + __popc(lower);
    }

    // Collective. The first warp turns counts into starts, in the order digit, warp.
    __device__ void accumulate() const {
        __syncthreads();
        if (threadIdx.x < WARP) {
            Share next = {};
            const auto add = [&](Share counts) {
#pragma unroll
                for (u32 i = 0; i < WORDS; ++i) next.words[i] += counts.words[i];
            };
#pragma unroll 4
            for (u32 warp = 0; warp < blockDim.x / WARP; ++warp) add(load(warp));

            // Times this, a word's low half is added to its high half.
            constexpr u32 BOTH = 0x10001;
            u32 total = 0;
#pragma unroll
            for (u32 i = 0; i < WORDS; ++i) {
                const u32 pair = next.words[i];
                next.words[i] = total * BOTH + (pair << 16);
                total += pair * BOTH >> 16;
            }
            const u32 before = warp_inclusive_sum(total) - total;
#pragma unroll
            for (u32 i = 0; i < WORDS; ++i) next.words[i] += before * BOTH;

#pragma unroll 4
            for (u32 warp = 0; warp < blockDim.x / WARP; ++warp) {
                const Share counts = load(warp);
                store(warp, next);
                add(counts);
            }
        }
        __syncthreads();
    }

    // Where this warp's elements with a digit start, and where the group's do.
    __device__ u32 start(u32 digit) const { return own[digit]; }
    __device__ u32 group_start(u32 digit) const { return all[0][digit]; }
};
