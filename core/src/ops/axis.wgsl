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

// The last interval whose left edge is not above `x`, for `x` from `first` to `last`.
//
// Arithmetic differs between devices, so it only estimates. Near an edge, the host's edges decide.
fn locate(axis: Axis, x: T) -> u32 {
    let position = above(x, axis.first) * axis.scale;
    let guess = min(u32(f32(position)), axis.intervals - 1u);
    let fraction = position - Real(guess);
    if axis.reach == 1u && fraction > axis.margin && fraction < Real(1) - axis.margin {
        return guess;
    }
    var low = guess - min(guess, axis.reach);
    var high = min(guess + axis.reach, axis.intervals - 1u);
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
