// Linear interpolation in a table. One more file defines `stage`, `stored_knot`, `entry` and `entry_pair`,
// and another `guess_four`.

// Whether arithmetic gives every knot with no rounding, so that none need be read.
override COMPUTED: bool;

struct Settings {
    step: T,
    // The value outside the knots, if `fills` is set; otherwise it is the nearest entry.
    outside: T,
    fills: u32,
}

@group(0) @binding(0) var<uniform> knot_axis: Axis;
@group(0) @binding(1) var<uniform> settings: Settings;
@group(0) @binding(2) var<storage> knots: array<T>;
@group(0) @binding(3) var<storage> values: array<T>;

fn edge(i: u32) -> T {
    if COMPUTED {
        return knot_axis.first + T(i) * settings.step;
    }
    return stored_knot(i);
}

fn interpolate(x: T) -> T {
    if is_nan(x) {
        return x;
    }
    if !precedes(knot_axis.first, x) {
        return select(entry(0u), settings.outside, settings.fills != 0u && !equals(x, knot_axis.first));
    }
    if !precedes(x, knot_axis.last) {
        return select(entry(knot_axis.intervals), settings.outside, settings.fills != 0u && !equals(x, knot_axis.last));
    }
    let i = locate(knot_axis, x);
    let knot = edge(i);
    let left = entry(i);
    if equals(x, knot) {
        return left;
    }
    let right = entry(i + 1u);
    let share = (x - knot) / (edge(i + 1u) - knot);
    // A device that flushes subnormals may find no distance between the knots.
    if !is_finite(share) {
        return left;
    }
    if is_finite(right - left) {
        return left + share * (right - left);
    }
    if is_finite(left) && is_finite(right) {
        // The trip through a key keeps a compiler from turning this back into the form that overflowed.
        return from_ordered(ordered((T(1) - share) * left)) + share * right;
    }
    return left + right;
}

struct Interval {
    knots: vec2<T>,
    entries: vec2<T>,
}

struct Attempt {
    value: T,
    // One less than the top word of how far `x` is through the interval. At a knot that wraps, so that the
    // entry is returned as it is.
    share: u32,
}

// Interpolates in a guessed interval, with no branch.
fn attempt(x: T, guessed: Interval) -> Attempt {
    let knot = guessed.knots.x;
    let pair = guessed.entries;
    let share = select((x - knot) / (guessed.knots.y - knot), (x - knot) * knot_axis.scale, COMPUTED);
    return Attempt(pair.x + share * (pair.y - pair.x), top_word(share) - 1u);
}

fn is_right(tried: Attempt) -> bool {
    return (tried.share < NEARLY_ONE) & is_finite(tried.value);
}

fn interpolate_four(x: vec4<T>) -> vec4<T> {
    let guessed = guess_four(x);
    let a = attempt(x.x, guessed[0]);
    let b = attempt(x.y, guessed[1]);
    let c = attempt(x.z, guessed[2]);
    let d = attempt(x.w, guessed[3]);
    var y = vec4(a.value, b.value, c.value, d.value);
    if !is_right(Attempt(y.x + y.y + y.z + y.w, max(max(a.share, b.share), max(c.share, d.share)))) {
        if !is_right(a) { y.x = interpolate(x.x); }
        if !is_right(b) { y.y = interpolate(x.y); }
        if !is_right(c) { y.z = interpolate(x.z); }
        if !is_right(d) { y.w = interpolate(x.w); }
    }
    return y;
}
