// Guesses intervals by arithmetic, or else by a search of the knots.

// Whether most guesses by arithmetic are right.
override NEARLY_EVEN: bool;

fn interval(i: u32) -> Interval {
    return Interval(vec2(edge(i), edge(i + 1u)), entry_pair(i));
}

fn estimated(x: T) -> Interval {
    return interval(min(estimate(knot_axis, x).interval, knot_axis.intervals - 1u));
}

fn guess_four(x: vec4<T>) -> array<Interval, 4> {
    if NEARLY_EVEN {
        return array(estimated(x.x), estimated(x.y), estimated(x.z), estimated(x.w));
    }
    if knot_axis.intervals == 0u {
        // An interval with these entries is never taken for right.
        let none = Interval(vec2(T(0), T(1)), vec2(nan()));
        return array(none, none, none, none);
    }
    // Each interval is from `low` to `low + more`. The searches advance together, so that their loads overlap.
    let last = knot_axis.intervals - 1u;
    let near = min(vec4u(vec4f((x - knot_axis.first) * knot_axis.scale)), vec4(last));
    var more = min(2u * knot_axis.reach, last);
    var low = min(near - min(near, vec4(knot_axis.reach)), vec4(last - more));
    for (; more > 0u; more /= 2u) {
        let middle = low + (more + 1u) / 2u;
        low = select(middle, low, x < vec4(edge(middle.x), edge(middle.y), edge(middle.z), edge(middle.w)));
    }
    return array(interval(low.x), interval(low.y), interval(low.z), interval(low.w));
}
