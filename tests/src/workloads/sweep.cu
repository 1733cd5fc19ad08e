// The host declares the scratch arrays `a` and `b`.
__global__ void sweep(const float* x, float* y, unsigned columns, unsigned passes) {
    const size_t first = size_t(blockIdx.x) * columns;
    sweep_row(x + first, y + first, a, b, columns, passes);
}
