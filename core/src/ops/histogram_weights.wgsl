// The terms of a weighted histogram: the weights, in order of their bins.

alias Acc = T;

@group(1) @binding(0) var<storage> order: array<u32>;
@group(1) @binding(1) var<storage> weights: array<T>;
@group(1) @binding(2) var<storage, read_write> sums: array<T>;

fn combine(a: Acc, b: Acc) -> Acc {
    return a + b;
}

fn term(entry: u32) -> Acc {
    return weights[order[entry]];
}

fn finish(bin: u32, total: Acc) {
    sums[bin] = total;
}
