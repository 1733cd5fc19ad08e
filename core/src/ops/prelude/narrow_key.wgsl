// The sort key of a 32-bit type.

alias Key = u32;
// The type in which positions along an axis are estimated.
alias Real = f32;

fn key_less(a: Key, b: Key) -> bool {
    return a < b;
}

// Word `word` of a key, from the least significant.
fn key_word(key: Key, word: u32) -> u32 {
    return key;
}
