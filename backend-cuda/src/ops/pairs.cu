// Puts each entry of a table beside the next, so that no interval's two entries lie in different sectors.
__global__ void __launch_bounds__(THREADS) pair_entries(Pack<2>* pairs, const T* values, u32 entries) {
    const u32 i = blockIdx.x * THREADS + threadIdx.x;
    if (i < entries) pairs[i] = {values[i], values[min(i + 1, entries - 1)]};
}
