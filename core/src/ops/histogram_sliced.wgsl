// Counts in scratch, and adds each group's counts to the result once.

override CAPACITY: u32;

var<workgroup> slice: array<atomic<u32>, CAPACITY>;

fn add(bin: u32, count: u32) {
    atomicAdd(&slice[bin], count);
}

@compute @workgroup_size(THREADS)
fn histogram(place: Place) {
    let first_bin = place.group.x % work.slices * work.slice_bins;
    tally_samples(place, first_bin);
    workgroupBarrier();
    for (var bin = place.thread; bin < work.slice_bins; bin += THREADS) {
        let count = atomicLoad(&slice[bin]);
        if count > 0u {
            atomicAdd(&counts[first_bin + bin], count);
        }
    }
}
