// y = alpha * f(x, other) + beta * y, with coefficients that may be ratios of scalars on the device.

const ITEMS = 4u;

const HAS_NUMERATOR = 1u;
const HAS_DENOMINATOR = 2u;
const GUARDED = 4u;

struct Work {
    count: u32,
    alpha_flags: u32,
    beta_flags: u32,
}

// f is x itself, x * other, or x / other.
override COMBINATION: u32;

@group(0) @binding(0) var<uniform> work: Work;
@group(0) @binding(1) var<uniform> factors: vec2<T>;
@group(0) @binding(2) var<storage> alpha_numerator: array<T>;
@group(0) @binding(3) var<storage> alpha_denominator: array<T>;
@group(0) @binding(4) var<storage> beta_numerator: array<T>;
@group(0) @binding(5) var<storage> beta_denominator: array<T>;
@group(0) @binding(6) var<storage> x: array<T>;
@group(0) @binding(7) var<storage> other: array<T>;
@group(0) @binding(8) var<storage, read_write> y: array<T>;

fn coefficient(factor: T, flags: u32, top: T, bottom: T) -> T {
    let numerator = select(T(1), top, (flags & HAS_NUMERATOR) != 0u);
    let denominator = select(T(1), bottom, (flags & HAS_DENOMINATOR) != 0u);
    let value = factor * (numerator / denominator);
    let undefined = equals(numerator, T()) && equals(denominator, T());
    let unsafe_step = (flags & GUARDED) != 0u && !(precedes(T(), denominator) && is_finite(value));
    return select(value, T(), equals(factor, T()) || undefined || unsafe_step);
}

fn combined(i: u32) -> T {
    switch COMBINATION {
        case 1u: {
            return x[i] * other[i];
        }
        case 2u: {
            return x[i] / other[i];
        }
        default: {
            return x[i];
        }
    }
}

@compute @workgroup_size(THREADS)
fn elementwise(place: Place) {
    let alpha = coefficient(factors.x, work.alpha_flags, alpha_numerator[0], alpha_denominator[0]);
    let beta = coefficient(factors.y, work.beta_flags, beta_numerator[0], beta_denominator[0]);
    for (var turn = 0u; turn < ITEMS; turn++) {
        let i = item_of(place, turn, ITEMS);
        if i >= work.count {
            return;
        }
        // A zero coefficient does not read its operand, which may hold NaN.
        if equals(alpha, T()) && equals(beta, T()) {
            y[i] = T();
        } else if equals(beta, T()) {
            y[i] = alpha * combined(i);
        } else if equals(alpha, T()) {
            y[i] = beta * y[i];
        } else {
            y[i] = alpha * combined(i) + beta * y[i];
        }
    }
}
