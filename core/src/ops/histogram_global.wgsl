// Counts straight into the result.

fn add(slice: Slice, bin: u32, amount: u32) {
    atomicAdd(&counts[bin], amount);
}

@compute @workgroup_size(GROUP)
fn histogram(place: Place) {
    tally_samples(place, Slice(0u, bin_axis.intervals));
}
