// Linear interpolation in a table. One of two more files defines `stage`, `edge` and `entry`.

// The value outside the knots, if FILL is set; otherwise the nearest entry.
override FILL: bool;

@group(0) @binding(0) var<uniform> knot_axis: Axis;
@group(0) @binding(1) var<uniform> outside: T;
@group(0) @binding(2) var<storage> knots: array<T>;
@group(0) @binding(3) var<storage> values: array<T>;

fn interpolate(x: T) -> T {
    if is_nan(x) {
        return x;
    }
    if !precedes(knot_axis.first, x) {
        return select(entry(0u), outside, FILL && !equals(x, knot_axis.first));
    }
    if !precedes(x, knot_axis.last) {
        return select(entry(knot_axis.intervals), outside, FILL && !equals(x, knot_axis.last));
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
        return (T(1) - share) * left + share * right;
    }
    return left + right;
}
