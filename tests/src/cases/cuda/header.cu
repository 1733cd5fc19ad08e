#ifdef LOOK_UP
// Reads a table backwards, so that every entry comes from another thread's load.
__global__ void look_up(ELEMENT* out, const ELEMENT* in, unsigned len) {
    onchip::load(table, in, len);
    for (unsigned i = onchip::thread_rank(); i < len; i += onchip::group_threads()) {
        out[i] = table[len - 1 - i];
    }
}
#endif

#ifdef COMBINE
// x -> scale * x + shift. Composing these is associative but not commutative.
struct Map {
    unsigned scale, shift;
};

__global__ void combine(Map* out, const Map* in) {
    const auto then = [](Map a, Map b) { return Map{a.scale * b.scale, a.shift * b.scale + b.shift}; };
    const unsigned thread = onchip::thread_rank();
    const Map mine = in[thread];
    const Map total = onchip::reduce(mine, maps, then);
    const auto scanned = onchip::scan(mine, maps, then, Map{1, 0});
    const unsigned sum = onchip::reduce(mine.shift, partials);
    const unsigned largest = onchip::reduce(mine.shift, partials, onchip::Max{});
    out += 5 * thread;
    out[0] = scanned.exclusive;
    out[1] = scanned.inclusive;
    out[2] = scanned.total;
    out[3] = total;
    out[4] = {sum, largest};
}
#endif

#ifdef CLAIM
// Thread t claims one of 8 slots in cell t % 16.
__global__ void claim(unsigned* out_slots, unsigned* out_counts) {
    onchip::fill(counts, 16, 0u);
    onchip::fill(&slots[0][0], 16 * 8, ~0u);
    const unsigned cell = threadIdx.x % 16;
    const int slot = onchip::claim_slot(&counts[cell], 8);
    if (slot >= 0) slots[cell][slot] = threadIdx.x;
    onchip::store(out_slots, &slots[0][0], 16 * 8);
    onchip::store(out_counts, counts, 16);
}
#endif

#ifdef ROTATE
__global__ void rotate(float3* out, const float3* in, unsigned len) {
    const unsigned count = onchip::load_tile(tile, in, len, blockIdx.x);
    if (threadIdx.x < count) {
        const float3 point = tile[threadIdx.x];
        tile[threadIdx.x] = make_float3(point.y, point.z, point.x);
    }
    onchip::store_tile(out, tile, count, blockIdx.x);
}
#endif
