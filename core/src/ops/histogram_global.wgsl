// Counts straight into the result.

fn add(bin: u32, count: u32) {
    atomicAdd(&counts[bin], count);
}

@compute @workgroup_size(THREADS)
fn histogram(place: Place) {
    tally_samples(place, 0u);
}
