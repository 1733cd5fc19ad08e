// Counts samples into a slice of the bins. One of two more files defines `add` and the entry point.

const NO_BIN = 0xffffffffu;
const TILE = 4u * THREADS;

struct Work {
    samples: u32,
    // Neighbouring groups read the same samples, and each counts its own slice of the bins.
    slices: u32,
    slice_bins: u32,
}

@group(0) @binding(0) var<uniform> bin_axis: Axis;
@group(0) @binding(1) var<uniform> work: Work;
@group(0) @binding(2) var<storage> edges: array<T>;
@group(0) @binding(3) var<storage> samples: array<T>;
@group(0) @binding(4) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(5) var<storage, read_write> bins: array<u32>;

// Each thread holds back the count of the bin that it meets most, found by majority vote. Peaked data
// then does not queue at one counter.
var<private> held_bin: u32;
var<private> held_count: u32;
var<private> held_lead: u32;

fn edge(i: u32) -> T {
    return edges[i];
}

fn bin_of(x: T) -> u32 {
    if precedes(x, bin_axis.first) || precedes(bin_axis.last, x) {
        return NO_BIN;
    }
    return locate(bin_axis, x);
}

fn release() {
    if held_count > 0u {
        add(held_bin, held_count);
    }
}

fn tally(x: T, first_bin: u32) {
    let bin = bin_of(x) - first_bin;
    if bin >= work.slice_bins {
        return;
    }
    if bin == held_bin {
        held_count++;
        held_lead++;
    } else if held_lead > 0u {
        held_lead--;
        add(bin, 1u);
    } else {
        release();
        held_bin = bin;
        held_count = 1u;
    }
}

fn tally_samples(place: Place, first_bin: u32) {
    let step = place.groups.x / work.slices;
    for (var tile = place.group.x / work.slices; tile <= (work.samples - 1u) / TILE; tile += step) {
        let i = tile * TILE + place.thread + THREADS * vec4u(0u, 1u, 2u, 3u);
        // All four loads are in flight before the first count.
        let at = min(i, vec4u(work.samples - 1u));
        let x = vec4(samples[at.x], samples[at.y], samples[at.z], samples[at.w]);
        for (var turn = 0u; turn < 4u; turn++) {
            if i[turn] < work.samples {
                tally(x[turn], first_bin);
            }
        }
    }
    release();
}

// The first step of a weighted histogram.
@compute @workgroup_size(THREADS)
fn find_bins(place: Place) {
    let i = item_of(place, 0u, 1u);
    if i < work.samples {
        bins[i] = bin_of(samples[i]);
    }
}
