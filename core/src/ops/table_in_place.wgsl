// A table that is read where it lies.

fn stage(thread: u32) {}

fn stored_knot(i: u32) -> T {
    return knots[i];
}

fn entry(i: u32) -> T {
    return values[i];
}

fn entry_pair(i: u32) -> vec2<T> {
    return vec2(values[i], values[i + 1u]);
}
