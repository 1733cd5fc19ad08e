// The terms of a sparse matrix-vector product.

@group(0) @binding(4) var<storage> columns: array<u32>;
@group(0) @binding(5) var<storage> values: array<T>;

fn term(entry: u32) -> Acc {
    return values[entry] * x[columns[entry]];
}
