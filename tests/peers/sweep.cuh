// The body of the sweep kernel, which the version by hand and onchip's native version share.

__device__ __forceinline__ void smooth(const float* from, float* to, unsigned columns) {
    for (unsigned i = threadIdx.x; i < columns; i += blockDim.x) {
        to[i] = 0.25f * from[max(i, 1u) - 1] + 0.5f * from[i] + 0.25f * from[min(i + 1, columns - 1)];
    }
    __syncthreads();
}

/// Smooths one row `passes` times, between the scratch arrays `a` and `b`.
__device__ __forceinline__ void sweep_row(const float* x, float* y, float* a, float* b, unsigned columns,
                                          unsigned passes) {
    for (unsigned i = threadIdx.x; i < columns; i += blockDim.x) a[i] = x[i];
    __syncthreads();
    for (unsigned done = 0; done < passes; done += 2) {
        smooth(a, b, columns);
        smooth(b, a, columns);
    }
    for (unsigned i = threadIdx.x; i < columns; i += blockDim.x) y[i] = a[i];
}
