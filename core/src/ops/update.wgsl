// The end of a matrix-vector product: y = alpha * total + beta * b.

alias Acc = T;

struct Coefficients {
    alpha: T,
    beta: T,
    // What beta multiplies: nothing, which is then never read; `y` itself; or `b`.
    addend: u32,
}

@group(1) @binding(0) var<uniform> coefficients: Coefficients;
@group(1) @binding(1) var<storage> x: array<T>;
@group(1) @binding(2) var<storage> b: array<T>;
@group(1) @binding(3) var<storage, read_write> y: array<T>;

fn identity() -> Acc {
    return Acc();
}

fn combine(left: Acc, right: Acc) -> Acc {
    return left + right;
}

// Left to choose which product to fuse, a compiler may choose differently in each placement.
fn finish(row: u32, total: Acc) {
    var result = coefficients.alpha * total;
    if coefficients.addend == 1u {
        result = fma(coefficients.beta, y[row], result);
    } else if coefficients.addend == 2u {
        result = fma(coefficients.beta, b[row], result);
    }
    y[row] = result;
}
