// Smooths each row `passes` times, back and forth between the scratch arrays `a` and `b`.
__device__ void smooth(float* to, const float* from, unsigned columns) {
    for (unsigned i = threadIdx.x; i < columns; i += blockDim.x) {
        const float left = from[i == 0 ? i : i - 1], right = from[i + 1 == columns ? i : i + 1];
        to[i] = 0.25f * (left + right) + 0.5f * from[i];
    }
    __syncthreads();
}

#ifdef SWEEP
__global__ void sweep(float* rows, unsigned columns, unsigned passes) {
    float* row = rows + size_t(blockIdx.x) * columns;
    onchip::load(a, row, columns);
    for (unsigned pass = 0; pass < passes; pass += 2) {
        smooth(b, a, columns);
        smooth(a, b, columns);
    }
    onchip::store(row, a, columns);
}
#endif

#ifdef WHEREABOUTS
__device__ __noinline__ unsigned linear_group() {
    return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

// Writes each group's index and the grid's size, by way of scratch and another thread.
extern "C" __global__ void whereabouts(unsigned* out) {
    const dim3 grid = gridDim;
    const unsigned seen[6] = {blockIdx.x, blockIdx.y, blockIdx.z, grid.x, grid.y, grid.z};
    const unsigned thread = onchip::thread_rank();
    notes[5 - thread] = seen[5 - thread];
    __syncthreads();
    out[6 * linear_group() + thread] = notes[thread];
}
#endif

#ifdef FILL
// Fills all of `big` and of its own array with numbers that differ by group, then sums them.
__global__ void fill(unsigned* sums, unsigned len) {
#if OWN_WORDS
    __shared__ unsigned own[OWN_WORDS];
    for (unsigned i = threadIdx.x; i < OWN_WORDS; i += blockDim.x) own[i] = i;
#endif
    for (unsigned i = threadIdx.x; i < len; i += blockDim.x) big[i] = i + blockIdx.x;
    __syncthreads();
    unsigned sum = 0;
    for (unsigned i = threadIdx.x; i < len; i += blockDim.x) sum += big[len - 1 - i];
#if OWN_WORDS
    for (unsigned i = threadIdx.x; i < OWN_WORDS; i += blockDim.x) sum += own[OWN_WORDS - 1 - i];
#endif
    atomicAdd(sums + blockIdx.x, sum);
}
#endif

#ifdef SHAPES
struct Pair {
    double weight;
    int label;
};

// Transposes a 20 x 20 tile, and adds to it what other threads left in arrays of other kinds.
__global__ void shapes(float* out, const float* in) {
    const unsigned x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[20 * y + x];
    if (y == 0) bytes[x] = x;
    if (y == 1) pairs[x] = {0.5 * x, int(x)};
    if (y == 2 && x < 5) reinterpret_cast<float4*>(wide)[x] = make_float4(1, 2, 3, 4);
    if (x == 3 && y == 3) offset = make_float3(100, 200, 300);
    __syncthreads();
    out[20 * y + x] = tile[x][y] + bytes[y] + float(pairs[y].weight) + pairs[y].label + wide[y] + offset.z;
}
#endif
