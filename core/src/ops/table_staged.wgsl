// A table that each group copies into scratch.

override CAPACITY: u32;
override KNOTS = select(CAPACITY, 1u, COMPUTED);

var<workgroup> staged_knots: array<T, KNOTS>;
var<workgroup> staged_values: array<T, CAPACITY>;

fn stage(thread: u32) {
    for (var i = thread; i <= knot_axis.intervals; i += THREADS) {
        if !COMPUTED {
            staged_knots[i] = knots[i];
        }
        staged_values[i] = values[i];
    }
    workgroupBarrier();
}

fn stored_knot(i: u32) -> T {
    return staged_knots[i];
}

fn entry(i: u32) -> T {
    return staged_values[i];
}

fn entry_pair(i: u32) -> vec2<T> {
    // This changes nothing, but shows a compiler that neither index needs a check.
    let at = min(i, CAPACITY - 2u);
    return vec2(staged_values[at], staged_values[at + 1u]);
}
