// Counts in scratch, and adds each group's counts to the result once.

override WORDS: u32;
// The width of a counter.
override BITS: u32;
override PER_WORD = 32u / BITS;
override FULL = 0xffffffffu >> (32u - BITS);

var<workgroup> counters: array<atomic<u32>, WORDS>;

fn counter(word: u32, bin: u32) -> u32 {
    return (word >> (bin % PER_WORD * BITS)) & FULL;
}

// Whoever makes a narrow counter wrap sees it in the old word, and settles for what that counter lost,
// and for the carry that those above it gained. A crowded bin wraps first, and so gets a carry slot.
fn add(slice: Slice, bin: u32, amount: u32) {
    let old = atomicAdd(&counters[bin / PER_WORD], (amount & FULL) << (bin % PER_WORD * BITS));
    let lost = (counter(old, bin) + amount) & ~FULL;
    if lost == 0u {
        return;
    }
    settle(slice, bin, lost);
    var carrying = lost != (amount & ~FULL);
    for (var next = bin + 1u; carrying && next % PER_WORD != 0u && next < slice.len; next++) {
        carrying = counter(old, next) == FULL;
        settle(slice, next, select(0xffffffffu, FULL, carrying));
    }
}

@compute @workgroup_size(GROUP)
fn histogram(place: Place) {
    let first = min(place.group.x % work.slices * work.slice_bins, bin_axis.intervals);
    let slice = Slice(first, min(work.slice_bins, bin_axis.intervals - first));
    tally_samples(place, slice);
    workgroupBarrier();
    for (var bin = place.thread; bin < slice.len; bin += GROUP) {
        let count = counter(atomicLoad(&counters[bin / PER_WORD]), bin);
        if count > 0u {
            atomicAdd(&counts[first + bin], count);
        }
    }
    flush_carries(place, slice);
}
