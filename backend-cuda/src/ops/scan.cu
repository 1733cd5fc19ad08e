// Prefix sums of 32-bit integers in one pass over memory.
//
// A group publishes the total of its tile, then adds up those of the tiles before it until it meets one
// that has published its whole prefix. Groups take tiles in the order in which they start, so none waits
// for a group that is not running.

constexpr u32 WARP_LEN = WARP * PACK * LOADS_IN_FLIGHT;
constexpr u32 TILE = THREADS / WARP * WARP_LEN;

// A tile's status is one word, so that its sum and its kind appear together. Zero is no news.
constexpr u64 OWN_TOTAL = 1ull << 32, WHOLE_PREFIX = 2ull << 32;

// For one warp. Gives the sum of all tiles before `tile`.
__device__ inline u32 look_back(volatile u64* status, u32 tile, u32 total) {
    const u32 lane = threadIdx.x;
    if (lane == 0) status[tile] = OWN_TOTAL | total;
    u32 before = 0;
    for (u32 end = tile, complete = 0; !complete; end -= WARP) {
        u64 news = lane < end ? 0 : WHOLE_PREFIX;
        while (news == 0) news = status[end - 1 - lane];
        complete = __ballot_sync(ALL_LANES, news >= WHOLE_PREFIX);
        if (!(complete & ((1u << lane) - 1))) before += u32(news);
    }
#pragma unroll
    for (u32 step = 1; step < WARP; step *= 2) before += __shfl_xor_sync(ALL_LANES, before, step);
    if (lane == 0) status[tile] = WHOLE_PREFIX | (before + total);
    return before;
}

// `status` starts at zero: a count of the tiles taken, then a word for each tile.
__global__ void __launch_bounds__(THREADS, RESIDENT)
    scan_tiles(u32* output, const u32* input, u64* status, u64 len, u32 inclusive, u32 ahead) {
    if (threadIdx.x == 0) notice = atomicAdd(status, 1ull);
    __syncthreads();
    const u32 tile = notice, warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    const u32 count = min(len - u64(tile) * TILE, u64(TILE));
    const bool packed = count == TILE && starts_pack(input) && starts_pack(output);
    const u32 first = warp * WARP_LEN + lane * PACK;
    // A group waits for the slowest load of all the tiles before its own, so those had better come from L2.
    if (u64(tile + ahead + 1) * TILE <= len) prefetch(input + u64(tile + ahead) * TILE, TILE);
    input += u64(tile) * TILE + first;
    output += u64(tile) * TILE + first;

    Pack<> packs[LOADS_IN_FLIGHT] = {};
    const auto each = [&](auto visit) {
#pragma unroll
        for (u32 i = 0; i < LOADS_IN_FLIGHT; ++i) visit(packs[i], i * WARP * PACK);
    };
    const auto each_item = [&](auto visit) {
        each([&](Pack<>& pack, u32 at) {
#pragma unroll
            for (u32 j = 0; j < PACK; ++j) {
                if (first + at + j < count) visit(pack.items[j], at + j);
            }
        });
    };
    if (packed) each([&](Pack<>& pack, u32 at) { pack = read_pack(input + at); });
    else each_item([&](u32& item, u32 at) { item = __ldg(input + at); });

    // Each warp scans its own elements in registers.
    u32 warp_total = 0;
    each([&](Pack<>& pack, u32) {
        const u32 own = pack.items[0] + pack.items[1] + pack.items[2] + pack.items[3];
        const u32 through = warp_inclusive_sum(own);
        u32 sum = warp_total + through - own;
#pragma unroll
        for (u32 j = 0; j < PACK; ++j) {
            const u32 next = sum + pack.items[j];
            pack.items[j] = inclusive ? next : sum;
            sum = next;
        }
        warp_total += __shfl_sync(ALL_LANES, through, WARP - 1);
    });
    if (lane == 0) partials[warp] = warp_total;
    __syncthreads();

    u32 before = 0, total = 0;
#pragma unroll
    for (u32 other = 0; other < THREADS / WARP; ++other) {
        if (other == warp) before = total;
        total += partials[other];
    }
    if (warp == 0) {
        const u32 before_tile = look_back(status + 1, tile, total);
        if (lane == 0) notice = before_tile;
    }
    __syncthreads();
    before += notice;

    each([&](Pack<>& pack, u32) {
#pragma unroll
        for (u32 j = 0; j < PACK; ++j) pack.items[j] += before;
    });
    if (packed) each([&](Pack<>& pack, u32 at) { *reinterpret_cast<Pack<>*>(output + at) = pack; });
    else each_item([&](u32& item, u32 at) { output[at] = item; });
}
