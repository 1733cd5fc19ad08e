// The terms of a dense matrix-vector product.

@group(0) @binding(3) var<storage> a: array<T>;

fn term(index: u32, column: u32) -> Acc {
    return a[index] * x[column];
}
