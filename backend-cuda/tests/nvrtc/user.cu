// A kernel as a user writes one: the whole device header, and scratch of every shape.

__device__ unsigned linear_group() { return blockIdx.x + gridDim.x * blockIdx.y; }

__global__ void user(float3* points, unsigned len, float* sums) {
    onchip::fill(&taken, 1, 0u);
    const unsigned count = onchip::load_tile(tile, points, len, linear_group());
    const float x = threadIdx.x < count ? tile[threadIdx.x].x : 0.0f;
    const float most = onchip::reduce(x, partials, onchip::Max{});
    const int slot = onchip::claim_slot(&taken, 32);
    if (slot >= 0) table[slot][threadIdx.x % 33] = most;
    tile[threadIdx.x].y = onchip::scan(x, partials).exclusive;
    onchip::store_tile(points, tile, count, linear_group());
    onchip::store(sums, table[0], 32 * 33);
#ifdef BROKEN
    missing();
#endif
}
