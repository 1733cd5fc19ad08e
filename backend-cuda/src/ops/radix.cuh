// A stable sort of a tile in scratch by one 8-bit digit. The host defines ITEMS, the most elements that
// one thread takes. A group has at least a thread for each digit.

using u16 = unsigned short;

constexpr u32 DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS;

// Which digit of each element's key a pass sorts by. Keys above `max_key` count as that.
struct Digit {
    u32 shift, max_key;

    // Keys order as the values do, except that -0 equals +0 and every NaN comes last.
    __device__ u32 operator()(T value) const {
        constexpr Bits SIGN = Bits(1) << (8 * sizeof(T) - 1);
        const Bits bits = bit_cast<Bits>(value);
        Bits key;
        if constexpr (IS_FLOAT) key = value != value ? ~Bits(0) : bits & SIGN ? 0 - bits : bits | SIGN;
        else key = min(T(-1) > T(0) ? bits : bits ^ SIGN, Bits(max_key));
        return u32(key >> shift) % DIGITS;
    }
};

// The lanes of this warp that hold the same digit. Votes are faster than `__match_any_sync` when many differ.
__device__ inline u32 lanes_with(u32 digit) {
    u32 differ = 0;
#pragma unroll
    for (u32 bit = 0; bit < DIGIT_BITS; ++bit) {
        const int at_top = digit << (31 - bit);
        differ |= __ballot_sync(ALL_LANES, at_top < 0) ^ (at_top >> 31);
    }
    return ~differ;
}

// The scratch of a sort. `order` has room for `len` rounded up to whole turns of the group.
struct Tile {
    const T* elements;
    u32 len;
    u16* order;
    u16 (*counters)[DIGITS]; // for each warp
    u32* partials;

    // Collective. Leaves in `order` the indices of the elements by `digit`; ties keep the order that was
    // there if `again` is set, and else that of their indices. Tells thread d where digit d starts.
    __device__ u32 sort(Digit digit_of, bool again) const {
        const u32 warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
        const u32 turns = (len + blockDim.x - 1) / blockDim.x;
        u16* own = counters[warp];
        for (u32 digit = lane; digit < DIGITS; digit += WARP) own[digit] = 0;
        __syncwarp();

        // Each warp ranks a run of elements among those of their digit. Padding has the last digit.
        // Each word holds a rank of 10 bits, a digit, and an index of 14 bits.
        constexpr u32 INDICES = 1 << 14;
        u32 held[ITEMS];
#pragma unroll
        for (u32 turn = 0; turn < ITEMS; ++turn) {
            if (turn >= turns) continue;
            const u32 at = (warp * turns + turn) * WARP + lane, index = again ? order[at] : at;
            const u32 digit = index < len ? digit_of(elements[index]) : DIGITS - 1;
            const u32 same = lanes_with(digit), earlier = own[digit];
            const u32 lower = __popc(same & ((1u << lane) - 1));
            __syncwarp();
            if (lower == 0) own[digit] = earlier + __popc(same);
            __syncwarp();
            held[turn] = ((earlier + lower) * DIGITS + digit) * INDICES + index;
        }
        __syncthreads();

        // Counts become starts, in the order digit, warp.
        const u32 warps = threadIdx.x < DIGITS ? blockDim.x / WARP : 0;
        u32 count = 0;
        for (u32 other = 0; other < warps; ++other) count += counters[other][threadIdx.x];
        const u32 start = scan(count, partials).exclusive;
        for (u32 other = 0, next = start; other < warps; ++other) {
            const u32 counted = counters[other][threadIdx.x];
            counters[other][threadIdx.x] = next;
            next += counted;
        }
        __syncthreads();

#pragma unroll
        for (u32 turn = 0; turn < ITEMS; ++turn) {
            if (turn >= turns) continue;
            order[own[held[turn] / INDICES % DIGITS] + held[turn] / INDICES / DIGITS] = held[turn] % INDICES;
        }
        __syncthreads();
        return start;
    }
};
