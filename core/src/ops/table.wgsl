// Linear interpolation in a table. One of two more files defines `stage`, `edge` and `entry`.

// The value outside the knots, if it is given; otherwise the nearest entry.
struct Outside {
    value: T,
    given: u32,
}

@group(0) @binding(0) var<uniform> knot_axis: Axis;
@group(0) @binding(1) var<uniform> outside: Outside;
@group(0) @binding(2) var<storage> knots: array<T>;
@group(0) @binding(3) var<storage> values: array<T>;

fn interpolate(x: T) -> T {
    if is_nan(x) {
        return x;
    }
    if !precedes(knot_axis.first, x) {
        return select(entry(0u), outside.value, outside.given != 0u && !equals(x, knot_axis.first));
    }
    if !precedes(x, knot_axis.last) {
        return select(entry(knot_axis.intervals), outside.value, outside.given != 0u && !equals(x, knot_axis.last));
    }
    let i = locate(knot_axis, x);
    let knot = edge(i);
    let left = entry(i);
    if equals(x, knot) {
        return left;
    }
    let right = entry(i + 1u);
    let share = (x - knot) / (edge(i + 1u) - knot);
    if is_finite(right - left) {
        return left + share * (right - left);
    }
    if is_finite(left) && is_finite(right) {
        // The trip through a key keeps a compiler from turning this back into the form that overflowed.
        return from_ordered(ordered((T(1) - share) * left)) + share * right;
    }
    return left + right;
}
