// Counts into the result, except in the bins that get a carry slot.

fn add(slice: Slice, bin: u32, amount: u32) {
    settle(slice, bin, amount);
}

@compute @workgroup_size(GROUP)
fn histogram(place: Place) {
    let slice = Slice(0u, bin_axis.intervals);
    tally_samples(place, slice);
    workgroupBarrier();
    flush_carries(place, slice);
}
