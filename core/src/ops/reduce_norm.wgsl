// The fold of a Euclidean norm. Small, middling and large values have their squares summed apart, each at
// a scale where nothing overflows or underflows.

alias Acc = vec3<T>;

@group(0) @binding(3) var<storage> input: array<T>;
@group(0) @binding(4) var<storage, read_write> output: array<T>;

fn identity() -> Acc {
    return Acc();
}

fn combine(a: Acc, b: Acc) -> Acc {
    return a + b;
}

fn term(index: u32, column: u32) -> Acc {
    let x = abs(input[index]);
    let small = precedes(x, T(1) / LARGE);
    let large = precedes(LARGE, x);
    let scaled = x * select(select(T(1), RESCALE, small), T(1) / RESCALE, large);
    return select(Acc(), Acc(scaled * scaled), vec3(small, !small & !large, large));
}

fn hypotenuse(a: T, b: T) -> T {
    if !is_finite(a) || !is_finite(b) || min(a, b) == T() {
        return a + b;
    }
    let ratio = min(a, b) / max(a, b);
    return max(a, b) * sqrt(T(1) + ratio * ratio);
}

// Some devices take a root through its reciprocal, which makes NaN of infinity.
fn root(x: T) -> T {
    return select(x, sqrt(x), is_finite(x) & (x > T()));
}

fn finish(row: u32, total: Acc) {
    let rest = hypotenuse(root(total.x) * (T(1) / RESCALE), root(total.y));
    output[row] = hypotenuse(rest, root(total.z) * RESCALE);
}
