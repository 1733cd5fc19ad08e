// Work on packed three-component points. The host defines TILE, the points of one group, and TILES,
// the groups that a multiprocessor should hold.
//
// A tile moves between global memory and scratch as plain words, which coalesces. In scratch each
// thread takes whole points, and their stride of three words meets no bank twice.

struct Point {
    T x, y, z;
};

// The points of one group.
struct Range {
    u64 first;
    u32 count;

    __device__ Range(u64 len, u32 group) : first(u64(group) * TILE), count(min(len - first, u64(TILE))) {}

    // Calls `visit(turn, i)` for each point `i` of the tile that is this thread's.
    template <class Visit> __device__ void each(Visit visit) const {
#pragma unroll
        for (u32 turn = 0; turn < TILE / THREADS; ++turn) {
            if (turn * THREADS + threadIdx.x < count) visit(turn, turn * THREADS + threadIdx.x);
        }
    }
};

#ifdef TRANSFORM
struct Row {
    T x, y, z, shift;

    __device__ T operator()(Point p) const { return fma(z, p.z, fma(y, p.y, fma(x, p.x, shift))); }
};

struct Affine {
    Row x, y, z;
};

// `output` may be `input`.
__global__ void __launch_bounds__(THREADS, TILES)
    transform(u64 len, Point* output, const Point* input, Affine map) {
    const Range range(len, blockIdx.x);
    load(tile, input + range.first, range.count);
    range.each([&](u32, u32 i) { tile[i] = {map.x(tile[i]), map.y(tile[i]), map.z(tile[i])}; });
    store(output + range.first, tile, range.count);
}
#endif

#ifdef INTERLEAVE
__global__ void __launch_bounds__(THREADS, TILES)
    interleave(u64 len, Point* output, const T* x, const T* y, const T* z) {
    const Range range(len, blockIdx.x);
    Point points[TILE / THREADS] = {};
    range.each([&](u32 turn, u32 i) {
        points[turn] = {x[range.first + i], y[range.first + i], z[range.first + i]};
    });
    range.each([&](u32 turn, u32 i) { tile[i] = points[turn]; });
    store(output + range.first, tile, range.count);
}
#endif

#ifdef DEINTERLEAVE
__global__ void __launch_bounds__(THREADS, TILES)
    deinterleave(u64 len, const Point* input, T* x, T* y, T* z) {
    const Range range(len, blockIdx.x);
    load(tile, input + range.first, range.count);
    range.each([&](u32, u32 i) {
        const Point point = tile[i];
        x[range.first + i] = point.x;
        y[range.first + i] = point.y;
        z[range.first + i] = point.z;
    });
}
#endif
