alias T = f32;

// Squares of magnitudes between 1 / LARGE and LARGE add up safely; so do the rest, once scaled by RESCALE.
const LARGE = 0x1p40f;
const RESCALE = 0x1p86f;

fn is_nan(x: T) -> bool {
    return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn is_finite(x: T) -> bool {
    return (bitcast<u32>(x) & 0x7fffffffu) < 0x7f800000u;
}

// The sign, the exponent and the leading digits. Only numbers from +0 to a little under 1 are below NEARLY_ONE.
const NEARLY_ONE = 0x3f7fffe0u;

fn top_word(x: T) -> u32 {
    return bitcast<u32>(x);
}

fn nan() -> T {
    // A constant expression may not be NaN.
    var bits = 0x7fc00000u;
    return bitcast<f32>(bits);
}

// The bits of `x`, changed so that they order as the numbers do, with -0 before +0.
fn ordered(x: T) -> Key {
    return bitcast<u32>(x) ^ (bitcast<u32>(bitcast<i32>(x) >> 31u) | 0x80000000u);
}

fn from_ordered(key: Key) -> T {
    return bitcast<f32>(key ^ select(0xffffffffu, 0x80000000u, key >= 0x80000000u));
}
