// Where each of `cells` cells, and then what lies past them, starts among the sorted cells of the items.
__global__ void __launch_bounds__(THREADS)
    find_offsets(u32* offsets, const u32* sorted, u32 items, u32 cells) {
    const u32 cell = blockIdx.x * THREADS + threadIdx.x;
    if (cell > cells) return;
    u32 low = 0, high = items;
    while (low < high) {
        const u32 middle = low + (high - low) / 2;
        if (__ldg(sorted + middle) < cell) low = middle + 1;
        else high = middle;
    }
    offsets[cell] = low;
}
