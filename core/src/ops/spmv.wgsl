// The terms of a sparse matrix-vector product.

@group(0) @binding(4) var<storage> columns: array<u32>;
@group(0) @binding(5) var<storage> values: array<T>;

fn term(entry: u32) -> Acc {
    return values[entry] * x[columns[entry]];
}

// The rest is for a matrix whose rows have about the same length: at most LANES * TURNS entries.
override LANES: u32 = 1u;
override TURNS: u32 = 1u;

// A team of LANES threads sums each row, with all of its loads in flight at once.
@compute @workgroup_size(THREADS)
fn sum_short_rows(place: Place) {
    let lane = place.thread % LANES;
    let row = place.group.x * (THREADS / LANES) + place.thread / LANES;
    let start = offsets[min(row, line.rows)];
    let end = offsets[min(row + 1u, line.rows)];
    var total = Acc();
    if start < end {
        for (var turn = 0u; turn < TURNS; turn++) {
            let entry = start + turn * LANES + lane;
            let at = min(entry, end - 1u);
            total = select(total, fma(values[at], x[columns[at]], total), entry < end);
        }
    }
    if LANES > 1u {
        tree[place.thread] = total;
        workgroupBarrier();
        for (var other = 1u; other < LANES && lane == 0u; other++) {
            total += tree[place.thread + other];
        }
    }
    if lane == 0u && row < line.rows {
        finish(row, total);
    }
}
