// Makes the windows of a table, and guesses intervals from them.

struct Parts {
    // The parts in one unit of the axis.
    scale: T,
    count: u32,
}

@group(1) @binding(0) var<uniform> parts: Parts;
// For each part, four knots and then their values.
@group(1) @binding(1) var<storage> windows: array<vec4<T>>;
@group(1) @binding(2) var<storage, read_write> new_windows: array<vec4<T>>;

@compute @workgroup_size(THREADS)
fn make_windows(place: Place) {
    let part = item_of(place, 0u, 1u);
    if part < parts.count {
        let start = min(knot_axis.first + T(part) / parts.scale, knot_axis.last);
        let i = min(locate(knot_axis, start), knot_axis.intervals - 3u);
        new_windows[2u * part] = vec4(knots[i], knots[i + 1u], knots[i + 2u], knots[i + 3u]);
        new_windows[2u * part + 1u] = vec4(values[i], values[i + 1u], values[i + 2u], values[i + 3u]);
    }
}

fn guess(x: T) -> Interval {
    let part = min(u32(f32((x - knot_axis.first) * parts.scale)), parts.count - 1u);
    let k = windows[2u * part];
    let v = windows[2u * part + 1u];
    return Interval(select(select(k.zw, k.yz, x < k.z), k.xy, x < k.y), select(select(v.zw, v.yz, x < k.z), v.xy, x < k.y));
}

fn guess_four(x: vec4<T>) -> array<Interval, 4> {
    return array(guess(x.x), guess(x.y), guess(x.z), guess(x.w));
}
