// Counts samples into a slice of the bins. Another file defines `add` and the entry point.

const NO_BIN = 0xffffffffu;

// The threads of a group.
override GROUP: u32 = THREADS;

struct Work {
    samples: u32,
    // Neighbouring groups read the same samples, and each counts its own slice of the bins.
    slices: u32,
    slice_bins: u32,
}

struct Slice {
    first: u32,
    len: u32,
}

@group(0) @binding(0) var<uniform> bin_axis: Axis;
@group(0) @binding(1) var<uniform> work: Work;
@group(0) @binding(2) var<storage> edges: array<T>;
@group(0) @binding(3) var<storage> samples: array<T>;
@group(0) @binding(4) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> bins: array<u32>;

// Atomics on one address run one after another. So a thread that meets a bin twice running takes it for a
// peak, and counts that bin by itself.
var<private> peak: u32 = NO_BIN;
var<private> in_peak: u32;

fn edge(i: u32) -> T {
    return edges[i];
}

// The bin of `x`, or a number that is not below `intervals`.
fn bin_of(x: T) -> u32 {
    let near = estimate(bin_axis, x);
    if near.sure {
        return near.interval;
    }
    if precedes(x, bin_axis.first) || precedes(bin_axis.last, x) {
        return NO_BIN;
    }
    return locate(bin_axis, x);
}

fn release(slice: Slice) {
    if peak < slice.len {
        add(slice, peak, in_peak);
    }
    in_peak = 0u;
}

fn tally_one(slice: Slice, bin: u32) {
    in_peak += u32(bin == peak);
    if (bin != peak) & (bin < slice.len) {
        add(slice, bin, 1u);
    }
}

fn tally(slice: Slice, x: vec4<T>) {
    let found = vec4(bin_of(x.x), bin_of(x.y), bin_of(x.z), bin_of(x.w)) - slice.first;
    if (found.x == found.w) & (found.x != peak) {
        release(slice);
        peak = found.x;
    }
    tally_one(slice, found.x);
    tally_one(slice, found.y);
    tally_one(slice, found.z);
    tally_one(slice, found.w);
}

fn four_samples(first: u32) -> vec4<T> {
    return vec4(samples[first], samples[first + GROUP], samples[first + 2u * GROUP], samples[first + 3u * GROUP]);
}

fn tally_samples(place: Place, slice: Slice) {
    let reader = place.group.x / work.slices;
    let readers = place.groups.x / work.slices;
    let tiles = work.samples / (8u * GROUP);
    for (var tile = reader; tile < tiles; tile += readers) {
        // All eight loads are in flight before the first count.
        let early = four_samples(8u * tile * GROUP + place.thread);
        let late = four_samples((8u * tile + 4u) * GROUP + place.thread);
        tally(slice, early);
        tally(slice, late);
    }
    for (var i = (8u * tiles + reader) * GROUP + place.thread; i < work.samples; i += readers * GROUP) {
        tally_one(slice, bin_of(samples[i]) - slice.first);
    }
    release(slice);
}

// The first step of a weighted histogram.
@compute @workgroup_size(THREADS)
fn find_bins(place: Place) {
    let i = item_of(place, 0u, 1u);
    if i < work.samples {
        let bin = bin_of(samples[i]);
        bins[i] = select(NO_BIN, bin, bin < bin_axis.intervals);
    }
}
