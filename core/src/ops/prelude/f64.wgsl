enable wgpu_f64;

alias T = f64;
// The low word, then the high word.
alias Key = vec2u;
// The type in which positions along an axis are estimated.
alias Real = f64;

// Squares of magnitudes between 1 / LARGE and LARGE add up safely; so do the rest, once scaled by RESCALE.
const LARGE = f64(0x1p400);
const RESCALE = f64(0x1p600);

// WGSL cannot spell these two bitcasts, so the front end supplies their bodies.
fn bitcast_to_words(x: f64) -> vec2u {
    return vec2u();
}

fn bitcast_from_words(words: vec2u) -> f64 {
    return f64();
}

fn is_nan(x: T) -> bool {
    let bits = bitcast_to_words(x);
    return ((bits.y & 0x7fffffffu) | min(bits.x, 1u)) > 0x7ff00000u;
}

fn is_finite(x: T) -> bool {
    return (bitcast_to_words(x).y & 0x7fffffffu) < 0x7ff00000u;
}

// The sign, the exponent and the leading digits. Only numbers from +0 to a little under 1 are below NEARLY_ONE.
const NEARLY_ONE = 0x3feffffcu;

fn top_word(x: T) -> u32 {
    return bitcast_to_words(x).y;
}

fn nan() -> T {
    return bitcast_from_words(vec2u(0u, 0x7ff80000u));
}

// The bits of `x`, changed so that they order as the numbers do, with -0 before +0.
fn ordered(x: T) -> Key {
    let bits = bitcast_to_words(x);
    return bits ^ select(vec2u(0u, 0x80000000u), vec2u(0xffffffffu), bits.y >= 0x80000000u);
}

fn from_ordered(key: Key) -> T {
    return bitcast_from_words(key ^ select(vec2u(0xffffffffu), vec2u(0u, 0x80000000u), key.y >= 0x80000000u));
}

fn key_less(a: Key, b: Key) -> bool {
    return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x));
}

// Word `word` of a key, from the least significant.
fn key_word(key: Key, word: u32) -> u32 {
    return select(key.x, key.y, word == 1u);
}
