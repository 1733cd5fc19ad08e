// What every tuned kernel starts with. The host defines T, the element type, THREADS and SPILLS.

using namespace onchip;

using u32 = unsigned;
using u64 = unsigned long long;

// Leaves a thread 64 registers. Unbounded, the compiler spills some to make room for more groups.
// Scratch in global memory takes a few more for its addresses, so then a group fewer is asked for.
[[maybe_unused]] constexpr u32 RESIDENT = 1024 / THREADS - (SPILLS && THREADS < 1024);

[[maybe_unused]] constexpr u32 ALL_LANES = ~0u;
[[maybe_unused]] constexpr bool IS_FLOAT = T(0.5) != T(0);

template <bool FIRST, class A, class B> struct Choice {
    using Type = A;
};
template <class A, class B> struct Choice<false, A, B> {
    using Type = B;
};
template <bool FIRST, class A, class B> using Either = typename Choice<FIRST, A, B>::Type;

// An unsigned integer as wide as T.
using Bits = Either<sizeof(T) == 4, u32, u64>;

template <class To, class From> __device__ inline To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof(To));
    return to;
}

// The elements in 16 bytes, the most that a thread moves with one instruction.
constexpr u32 PACK = 16 / sizeof(T);

template <u32 N = PACK> struct alignas(N * sizeof(T)) Pack {
    T items[N];
};

// Reads N aligned elements that no thread of this launch writes. If ONCE is set, caches drop them first.
template <u32 N = PACK, bool ONCE = false> __device__ inline Pack<N> read_pack(const T* from) {
    const auto* word = reinterpret_cast<const Either<N == PACK, uint4, Bits>*>(from);
    return bit_cast<Pack<N>>(ONCE ? __ldcs(word) : __ldg(word));
}

template <bool ONCE, u32 N> __device__ inline void write_pack(T* to, Pack<N> pack) {
    using Word = Either<N == PACK, uint4, Bits>;
    if (ONCE) __stcs(reinterpret_cast<Word*>(to), bit_cast<Word>(pack));
    else *reinterpret_cast<Pack<N>*>(to) = pack;
}

__device__ inline bool starts_pack(const T* at) { return reinterpret_cast<u64>(at) % 16 == 0; }

// For a whole warp. The sum of the values of this lane and those below it.
__device__ inline u32 warp_inclusive_sum(u32 value) {
#pragma unroll
    for (u32 step = 1; step < WARP; step *= 2) {
        const u32 earlier = __shfl_up_sync(ALL_LANES, value, step);
        if (threadIdx.x % WARP >= step) value += earlier;
    }
    return value;
}

// An array as a head, whole aligned packs, and a tail.
struct Split {
    u32 head;
    u64 packs;
    u32 tail;

    __device__ Split(const T* data, u64 len) {
        const u32 to_boundary = (0 - reinterpret_cast<u64>(data)) % 16 / sizeof(T);
        head = len < to_boundary ? len : to_boundary;
        packs = (len - head) / PACK;
        tail = (len - head) % PACK;
    }

    // The index of element `i` of the head followed by the tail.
    __device__ u64 loose(u32 i) const { return i < head ? i : i + packs * PACK; }
};

// Calls `visit(index, pack)` for this thread's share of an array that `groups` groups read together.
// The loads of one tile are in flight while the tile before it is visited.
template <u32 LOADS, bool ONCE = false, class Visit>
__device__ inline void stream(const T* data, u64 len, u32 group, u32 groups, Visit visit) {
    const Split split(data, len);
    if (group == 0 && threadIdx.x < split.head + split.tail) {
        const u64 index = split.loose(threadIdx.x);
        visit(index, read_pack<1>(data + index));
    }

    // A warp reads consecutive packs, so that a thread's loads are a constant apart.
    const u64 step = u64(groups) * blockDim.x * LOADS;
    u64 first = (u64(group) * blockDim.x + threadIdx.x / WARP * WARP) * LOADS + threadIdx.x % WARP;
    Pack<> next[LOADS] = {};
    const auto fetch = [&](u64 pack) {
        const u32 left = pack < split.packs ? min(split.packs - pack, u64(LOADS * WARP)) : 0;
        const T* from = data + split.head + pack * PACK;
#pragma unroll
        for (u32 i = 0; i < LOADS; ++i) {
            if (i * WARP < left) next[i] = read_pack<PACK, ONCE>(from + i * WARP * PACK);
        }
        return left;
    };
    for (u32 next_left = fetch(first); first - threadIdx.x % WARP < split.packs; first += step) {
        Pack<> current[LOADS];
#pragma unroll
        for (u32 i = 0; i < LOADS; ++i) current[i] = next[i];
        const u32 left = next_left;
        next_left = fetch(first + step);
#pragma unroll
        for (u32 i = 0; i < LOADS; ++i) {
            if (i * WARP < left) visit(split.head + (first + i * WARP) * PACK, current[i]);
            // Lanes that part in a loop with an atomic may otherwise never join again.
            __syncwarp();
        }
    }
}
