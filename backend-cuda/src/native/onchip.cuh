// Group-wide building blocks, which every CUDA C++ kernel sees in namespace onchip.
//
// They work in groups of any size and shape, on scratch in either space. Those marked "Collective"
// hold a barrier, so every thread of the group must call them, with the same pointers and lengths.

namespace onchip {

constexpr unsigned WARP = 32;

// This thread's linear index in its group.
__device__ inline unsigned thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// The number of threads in the group.
__device__ inline unsigned group_threads() { return blockDim.x * blockDim.y * blockDim.z; }

struct Sum {
    template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};

struct Min {
    template <class T> __device__ T operator()(T a, T b) const { return b < a ? b : a; }
};

struct Max {
    template <class T> __device__ T operator()(T a, T b) const { return a < b ? b : a; }
};

namespace detail {

// A thread's place in its warp. The last warp of a group may be short.
struct Warp {
    unsigned index = thread_rank() / WARP;
    unsigned lane = thread_rank() % WARP;
    unsigned lanes = min(WARP, group_threads() - index * WARP);
    unsigned mask = ~0u >> (WARP - lanes);
    unsigned count = (group_threads() + WARP - 1) / WARP;
};

// Applies a shuffle of 32-bit words to a value of any plain type.
template <class T, class Shuffle> __device__ inline T shuffled(T value, Shuffle shuffle) {
    constexpr unsigned WORDS = (sizeof(T) + 3) / 4;
    unsigned words[WORDS] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned i = 0; i < WORDS; ++i) words[i] = shuffle(words[i]);
    memcpy(&value, words, sizeof(T));
    return value;
}

template <class T> __device__ inline T shuffle_up(unsigned mask, T value, unsigned lanes) {
    return shuffled(value, [=](unsigned word) { return __shfl_up_sync(mask, word, lanes); });
}

template <class T> __device__ inline T shuffle_down(unsigned mask, T value, unsigned lanes) {
    return shuffled(value, [=](unsigned word) { return __shfl_down_sync(mask, word, lanes); });
}

// Combines the values of lanes 0 to `warp.lane`, in order.
template <class T, class Op> __device__ inline T warp_scan(const Warp& warp, T value, Op op) {
#pragma unroll
    for (unsigned step = 1; step < WARP; step *= 2) {
        const T before = shuffle_up(warp.mask, value, step);
        if (warp.lane >= step) value = op(before, value);
    }
    return value;
}

// Each thread has several loads in flight before its first store.
template <class Unit> __device__ inline void copy_as(void* to, const void* from, size_t bytes) {
    constexpr unsigned LOADS = sizeof(Unit) < 16 ? 8 : 4;
    const size_t len = bytes / sizeof(Unit);
    const unsigned threads = group_threads();
#pragma unroll 1
    for (size_t first = thread_rank(); first < len; first += LOADS * threads) {
        const unsigned left = len - first < LOADS * threads ? len - first : LOADS * threads;
        const Unit* source = static_cast<const Unit*>(from) + first;
        Unit* target = static_cast<Unit*>(to) + first;
        Unit units[LOADS] = {};
#pragma unroll
        for (unsigned i = 0; i < LOADS; ++i) {
            if (i * threads < left) units[i] = source[i * threads];
        }
#pragma unroll
        for (unsigned i = 0; i < LOADS; ++i) {
            if (i * threads < left) target[i * threads] = units[i];
        }
    }
}

// Neighbouring threads move neighbouring words, whatever the element type, so access is coalesced.
template <class T> __device__ inline void copy(T* to, const T* from, size_t len) {
    const size_t bytes = len * sizeof(T);
    if constexpr (alignof(T) < 4) {
        copy_as<unsigned char>(to, from, bytes);
    } else {
        const bool aligned = (reinterpret_cast<size_t>(to) | reinterpret_cast<size_t>(from)) % 16 == 0;
        const size_t wide = aligned ? bytes / 16 * 16 : 0;
        copy_as<uint4>(to, from, wide);
        copy_as<unsigned>(reinterpret_cast<char*>(to) + wide, reinterpret_cast<const char*>(from) + wide,
                          bytes - wide);
    }
}

} // namespace detail

// Collective. Copies `len` elements into scratch, where every thread can then read them.
template <class T> __device__ inline void load(T* scratch, const T* from, size_t len) {
    __syncthreads();
    detail::copy(scratch, from, len);
    __syncthreads();
}

// Collective. Copies `len` elements out of scratch, once every thread has written its part.
template <class T> __device__ inline void store(T* to, const T* scratch, size_t len) {
    load(to, scratch, len);
}

// Collective. Sets `len` elements of scratch to `value`.
template <class T, class V> __device__ inline void fill(T* scratch, size_t len, V value) {
    __syncthreads();
    for (size_t i = thread_rank(); i < len; i += group_threads()) scratch[i] = value;
    __syncthreads();
}

// Collective. Stages tile number `index` of an array of `len` packed points, such as float3, and
// gives the number of points in it. A tile has one point for each thread.
template <class Point>
__device__ inline unsigned load_tile(Point* tile, const Point* points, size_t len, size_t index) {
    const size_t first = index * group_threads() < len ? index * group_threads() : len;
    const unsigned count = len - first < group_threads() ? len - first : group_threads();
    load(tile, points + first, count);
    return count;
}

// Collective. Writes the first `count` points of a tile to tile number `index` of `points`.
template <class Point>
__device__ inline void store_tile(Point* points, const Point* tile, unsigned count, size_t index) {
    store(points + index * group_threads(), tile, count);
}

// Collective. Combines one value from each thread, in the order of their ranks, and gives every
// thread the result. `op` must be associative. `partials` is scratch with an element for each warp.
template <class T, class Op = Sum> __device__ inline T reduce(T value, T* partials, Op op = {}) {
    const detail::Warp warp;
    value = detail::warp_scan(warp, value, op);
    if (warp.lane == warp.lanes - 1) partials[warp.index] = value;
    __syncthreads();
    T total = partials[0];
#pragma unroll 4
    for (unsigned i = 1; i < warp.count; ++i) total = op(total, partials[i]);
    __syncthreads();
    return total;
}

template <class T> struct Scanned {
    T exclusive; // of the threads before this one
    T inclusive; // of those and this one
    T total;     // of the whole group
};

// Collective. The running combination of one value from each thread. `op` and `partials` are as in
// `reduce`, and `start` is combined in first.
template <class T, class Op = Sum>
__device__ inline Scanned<T> scan(T value, T* partials, Op op = {}, T start = {}) {
    const detail::Warp warp;
    const T within = detail::warp_scan(warp, value, op);
    const T previous = detail::shuffle_up(warp.mask, within, 1);
    if (warp.lane == warp.lanes - 1) partials[warp.index] = within;
    __syncthreads();
    T before = start, total = start;
#pragma unroll 4
    for (unsigned i = 0; i < warp.count; ++i) {
        if (i == warp.index) before = total;
        total = op(total, partials[i]);
    }
    __syncthreads();
    return {warp.lane == 0 ? before : op(before, previous), op(before, within), total};
}

// Takes a free slot of `capacity`, or gives -1 if there is none. `count` starts at zero and ends as
// the number of claims, so overflow shows. No claim is lost, but their order varies between runs.
__device__ inline int claim_slot(unsigned* count, unsigned capacity) {
    const unsigned slot = atomicAdd(count, 1u);
    return slot < capacity ? static_cast<int>(slot) : -1;
}

} // namespace onchip
