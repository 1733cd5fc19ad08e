enable wgpu_f64;

alias T = f64;
// The low word, then the high word.
alias Key = vec2u;
// The type in which positions along an axis are estimated.
alias Real = f64;

// Squares of magnitudes between 1 / LARGE and LARGE add up safely; so do the rest, once scaled by RESCALE.
const LARGE = f64(0x1p400);
const RESCALE = f64(0x1p600);

fn is_nan(x: T) -> bool {
    let bits = bitcast<vec2u>(x);
    return ((bits.y & 0x7fffffffu) | min(bits.x, 1u)) > 0x7ff00000u;
}

fn is_finite(x: T) -> bool {
    return (bitcast<vec2u>(x).y & 0x7fffffffu) < 0x7ff00000u;
}

fn nan() -> T {
    // A constant expression may not be NaN.
    var bits = vec2u(0u, 0x7ff80000u);
    return bitcast<f64>(bits);
}

// The bits of `x`, changed so that they order as the numbers do, with -0 before +0.
fn ordered(x: T) -> Key {
    let bits = bitcast<vec2u>(x);
    return bits ^ select(vec2u(0u, 0x80000000u), vec2u(0xffffffffu), bits.y >= 0x80000000u);
}

fn from_ordered(key: Key) -> T {
    return bitcast<f64>(key ^ select(vec2u(0xffffffffu), vec2u(0u, 0x80000000u), key.y >= 0x80000000u));
}

fn key_less(a: Key, b: Key) -> bool {
    return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x));
}

// Word `word` of a key, from the least significant.
fn key_word(key: Key, word: u32) -> u32 {
    return select(key.x, key.y, word == 1u);
}
