// Finds where each of `cells` cells, and then what lies past them, starts among the sorted cells of the
// items. Those may be a part that follows `first` others; a cell that starts before it keeps its offset.
//
// Each step of a search waits for memory. Where the cells are few, LANES threads share a search, and so cut
// its range into LANES + 1 parts at a step.
__global__ void __launch_bounds__(THREADS)
    find_offsets(u32* offsets, const u32* sorted, u32 first, u32 items, u32 cells) {
    const u32 cell = blockIdx.x * (THREADS / LANES) + threadIdx.x / LANES, lane = threadIdx.x % LANES;
    const u32 team = ALL_LANES >> (WARP - LANES) << (threadIdx.x % WARP - lane);
    if (cell > cells) return;
    u32 low = 0, high = items;
    while (low < high) {
        const u32 step = (high - low) / (LANES + 1) + 1, probe = low + (lane + 1) * step - 1;
        const bool below = probe < high && __ldg(sorted + probe) < cell;
        low += step * (LANES == 1 ? below : __popc(__ballot_sync(team, below) & team));
        high = min(high, low + step - 1);
    }
    if (lane == 0 && (low > 0 || first == 0)) offsets[cell] = first + low;
}
