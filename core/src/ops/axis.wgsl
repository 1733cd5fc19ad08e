// Finds the interval of increasing edges that holds a value. The operation defines `edge(i)`.

struct Axis {
    first: T,
    last: T,
    // `above(x, first) * scale` is within `margin` of the interval that holds `x`.
    scale: Real,
    margin: Real,
    intervals: u32,
    // The estimated interval is at most this far from the true one.
    reach: u32,
    // The index of the axis's first edge.
    base: u32,
    periodic: u32,
}

struct Estimate {
    // Not below `intervals` for a value off the axis.
    interval: u32,
    sure: bool,
}

// Where arithmetic puts any value. Arithmetic differs between devices, so it is not sure near an edge.
fn estimate(axis: Axis, x: T) -> Estimate {
    let position = above(x, axis.first) * axis.scale;
    let whole = floor(position);
    // Adding 2^23 leaves a whole number in the low bits, and turns the negative and NaN into large ones.
    let interval = bitcast<u32>(f32(whole) + 0x1p23f) - 0x4b000000u;
    let sure = abs(position - whole - Real(0.5)) < Real(0.5) - axis.margin;
    return Estimate(interval, sure);
}

// The last interval whose left edge is not above `x`, for `x` from `first` to `last`, by the host's edges.
fn locate(axis: Axis, x: T) -> u32 {
    if axis.margin < Real(0.25) {
        // Only the nearest edge can be in doubt.
        let nearest = min(u32(f32(round(above(x, axis.first) * axis.scale))), axis.intervals);
        return min(nearest - u32(precedes(x, edge(axis.base + nearest))), axis.intervals - 1u);
    }
    let near = min(u32(f32(above(x, axis.first) * axis.scale)), axis.intervals - 1u);
    var low = near - min(near, axis.reach);
    var high = min(near + axis.reach, axis.intervals - 1u);
    while low < high {
        let middle = (low + high + 1u) >> 1u;
        if precedes(x, edge(axis.base + middle)) {
            high = middle - 1u;
        } else {
            low = middle;
        }
    }
    return low;
}
