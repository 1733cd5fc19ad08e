// The fold of a sum, a dot product or a 1-norm.

alias Acc = Sum;

override DOT: bool;

@group(0) @binding(3) var<uniform> absolute: u32;
@group(0) @binding(4) var<storage> input: array<T>;
@group(0) @binding(5) var<storage> other: array<T>;
@group(0) @binding(6) var<storage, read_write> output: array<Sum>;

fn identity() -> Acc {
    return Acc();
}

fn combine(a: Acc, b: Acc) -> Acc {
    return add_sums(a, b);
}

fn term(index: u32, column: u32) -> Acc {
    let x = input[index];
    if DOT {
        return product(x, other[index]);
    }
    return to_sum(select(x, abs(x), absolute != 0u));
}

fn finish(row: u32, total: Acc) {
    output[row] = total;
}
