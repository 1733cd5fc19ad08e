// Counts samples in even bins. The host defines COUNTER_BITS, the width of the counters in scratch, or 0 for
// atomics straight on the result, and CARRY_SLOTS.
//
// Bins that do not fit in one group's scratch are cut into slices. Neighbouring groups read the same
// samples at about the same time, so all but the first find them in L2.

struct Bins {
    double low, step;
    u32 slices, slice_bins;
};

// Whether `x` is below edge `i`, which is computed exactly as the host does.
__device__ inline bool below_edge(const Bins& bins, T x, u32 i) {
    using Edge = Either<IS_FLOAT, T, double>;
    return Edge(x) < Edge(__dadd_rn(bins.low, __dmul_rn(i, bins.step)));
}

constexpr bool NARROW = COUNTER_BITS > 0 && COUNTER_BITS < 32;
constexpr u32 WIDTH = NARROW ? COUNTER_BITS : 32, PER_WORD = 32 / WIDTH, FULL = ~0u >> (32 - WIDTH);

__device__ inline u32 counter(u32 word, u32 bin) { return word >> (bin % PER_WORD * WIDTH) & FULL; }

// The counters of one slice of `len` bins.
struct Slice {
    u32* counters;
    u32 (*carries)[2]; // for each slot, one more than the bin that has claimed it, and its total
    u32* result;
    u32 len;

    // A crowded bin wraps often, and would queue at its word of the result. Wrapping first, it gets a slot.
    __device__ void settle(u32 bin, u32 amount) const {
        u32* slot = carries[bin % CARRY_SLOTS];
        const u32 owner = atomicCAS(slot, 0u, bin + 1);
        if (owner == 0 || owner == bin + 1) atomicAdd(slot + 1, amount);
        else atomicAdd(result + bin, amount);
    }

    // Gives the counter's word as it was.
    __device__ u32 add(u32 bin, u32 amount) const {
        return atomicAdd(counters + bin / PER_WORD, (amount & FULL) << (bin % PER_WORD * WIDTH));
    }

    // Whoever makes a narrow counter wrap sees it in the old word, and settles for what that counter lost,
    // and for the carry that those above it gained.
    __device__ void make_good(u32 bin, u32 amount, u32 old) const {
        u32 owed = (counter(old, bin) + amount) & ~FULL;
        bool carrying = owed != (amount & ~FULL);
#pragma unroll 1
        while (owed != 0) {
            settle(bin++, owed);
            if (!carrying || bin % PER_WORD == 0 || bin == len) break;
            carrying = counter(old, bin) == FULL;
            owed = carrying ? FULL : ~0u;
        }
    }
};

// Atomics on one address run one after another. So a thread that meets a bin twice running takes it for
// a peak, and counts that bin in a register.
struct Tally {
    const Slice slice;
    const Axis& axis;
    const Bins& bins;
    const u32 first_bin;
    u32 peak = ~0u, in_peak = 0;

    // The sample's bin within the slice, or any number that is not one.
    __device__ u32 bin_of(T x) const {
        if constexpr (NEARLY_EVEN) {
            const Axis::Estimate near = axis.estimate(x);
            const bool elsewhere = NARROW && near.edge - first_bin > slice.len;
            if (near.sure || elsewhere) return near.interval - first_bin;
        }
        if (!(x >= axis.first && x <= axis.last)) return ~0u;
        return axis.locate(x, [&](u32 edge) { return below_edge(bins, x, edge); }) - first_bin;
    }

    template <u32 N> __device__ void add(const Pack<N>& samples) {
        u32 found[N];
#pragma unroll
        for (u32 i = 0; i < N; ++i) found[i] = bin_of(samples.items[i]);
        if (found[0] == found[N - 1] && found[0] != peak) {
            flush();
            peak = found[0];
        }
        u32 olds[N];
        bool wraps = false;
#pragma unroll
        for (u32 i = 0; i < N; ++i) {
            if (found[i] == peak) ++in_peak;
            olds[i] = found[i] != peak && found[i] < slice.len ? slice.add(found[i], 1) : 0;
            wraps |= NARROW && counter(olds[i], found[i]) == FULL;
        }
        if (!wraps) return;
#pragma unroll
        for (u32 i = 0; i < N; ++i) slice.make_good(found[i], 1, olds[i]);
    }

    __device__ void flush() {
        if (peak < slice.len) slice.make_good(peak, in_peak, slice.add(peak, in_peak));
        in_peak = 0;
    }
};

// `result` starts at zero.
__global__ void __launch_bounds__(THREADS, RESIDENT)
    histogram(u32* result, const T* samples, u64 len, Axis axis, Bins bins) {
    const u32 first_bin = min(blockIdx.x % bins.slices * bins.slice_bins, axis.intervals);
    const u32 slice_len = min(bins.slice_bins, axis.intervals - first_bin);
#if COUNTER_BITS
    const Slice slice = {counters, carries, result + first_bin, slice_len};
    fill(carries[0], 2 * CARRY_SLOTS, 0u);
    fill(counters, (slice_len * COUNTER_BITS + 31) / 32, 0u);
#else
    const Slice slice = {result, nullptr, result, slice_len};
#endif

    Tally tally = {slice, axis, bins, first_bin};
    stream<LOADS_IN_FLIGHT>(samples, len, blockIdx.x / bins.slices, gridDim.x / bins.slices,
                            [&](u64, const auto& pack) { tally.add(pack); });
    tally.flush();

#if COUNTER_BITS
    __syncthreads();
    for (u32 bin = threadIdx.x; bin < slice_len; bin += THREADS) {
        if (const u32 count = counter(counters[bin / PER_WORD], bin)) atomicAdd(slice.result + bin, count);
    }
    for (u32 slot = threadIdx.x; slot < CARRY_SLOTS; slot += THREADS) {
        if (const u32 owner = carries[slot][0]) atomicAdd(slice.result + owner - 1, carries[slot][1]);
    }
#endif
}
