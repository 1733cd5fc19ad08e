// What both integer types have.

// 64 bits: the low word, then the high word.
alias Sum = vec2u;

fn add_sums(a: Sum, b: Sum) -> Sum {
    let low = a.x + b.x;
    return Sum(low, a.y + b.y + u32(low < a.x));
}

fn product(a: T, b: T) -> Sum {
    let x = to_sum(a);
    let y = to_sum(b);
    let x_halves = vec2u(x.x & 0xffffu, x.x >> 16u);
    let y_halves = vec2u(y.x & 0xffffu, y.x >> 16u);
    let outer = x_halves * y_halves;
    let middle = x_halves * y_halves.yx;
    let sum = add_sums(Sum(middle.x << 16u, middle.x >> 16u), Sum(middle.y << 16u, middle.y >> 16u));
    return add_sums(sum, Sum(outer.x, outer.y + x.x * y.y + x.y * y.x));
}

fn is_nan(x: T) -> bool {
    return false;
}

// Never reached, since no integer is NaN.
fn nan() -> T {
    return T();
}

fn sort_key(x: T) -> Key {
    return ordered(x);
}

// How far `x` is above `origin`. One below it wraps round, to farther than any above it.
fn above(x: T, origin: T) -> Real {
    return f32(bitcast<u32>(x - origin));
}
