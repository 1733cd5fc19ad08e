// Folds each row of a strided matrix into one value, or into one value for each part of the row.
//
// The operation defines the type `Acc`, `identity()`, `combine(a, b)`, `term(index, column)` and
// `finish(row, total)`. No thread adds more than 16 values in a chain, so rounding errors grow only with
// the logarithm of the row's length.

struct Fold {
    rows: u32,
    columns: u32,
    row_stride: u32,
    column_stride: u32,
    // A team of 2^lane_bits threads folds one part of one row.
    lane_bits: u32,
    parts: u32,
}

// Whether this pass reads the operation's input, or the totals of an earlier pass.
override FIRST: bool;

const ITEMS = 64u;

@group(0) @binding(0) var<uniform> shape: Fold;
@group(0) @binding(1) var<storage> earlier: array<Acc>;
@group(0) @binding(2) var<storage, read_write> partial: array<Acc>;

var<workgroup> tree: array<Acc, THREADS>;

fn fetch(row: u32, column: u32) -> Acc {
    let index = row * shape.row_stride + column * shape.column_stride;
    if FIRST {
        return term(index, column);
    }
    return earlier[index];
}

// Folds every `lanes`-th column from `start` up to `end`, with four loads in flight.
fn fold_lane(row: u32, start: u32, end: u32, lanes: u32) -> Acc {
    var total = identity();
    var column = start;
    for (; column + 3u * lanes < end; column += 4u * lanes) {
        let a = fetch(row, column);
        let b = fetch(row, column + lanes);
        let c = fetch(row, column + 2u * lanes);
        let d = fetch(row, column + 3u * lanes);
        total = combine(total, combine(combine(a, b), combine(c, d)));
    }
    for (; column < end; column += lanes) {
        total = combine(total, fetch(row, column));
    }
    return total;
}

@compute @workgroup_size(THREADS)
fn fold(place: Place) {
    let lanes = 1u << shape.lane_bits;
    let lane = place.thread & (lanes - 1u);
    let team = place.group.x * (THREADS >> shape.lane_bits) + (place.thread >> shape.lane_bits);
    let part = team / shape.rows;
    let row = team - part * shape.rows;

    var total = identity();
    if part < shape.parts {
        let start = part * lanes * ITEMS;
        total = fold_lane(row, start + lane, min(start + lanes * ITEMS, shape.columns), lanes);
    }

    // The upper half of the team hands its totals to the lower half, until one lane has them all.
    for (var half = lanes >> 1u; half > 0u; half >>= 1u) {
        if lane >= half && lane < 2u * half {
            tree[place.thread] = total;
        }
        workgroupBarrier();
        if lane < half {
            total = combine(total, tree[place.thread + half]);
        }
    }

    if lane == 0u && part < shape.parts {
        if shape.parts == 1u {
            finish(row, total);
        } else {
            partial[team] = total;
        }
    }
}
