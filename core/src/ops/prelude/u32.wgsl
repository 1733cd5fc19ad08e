alias T = u32;

fn to_sum(x: T) -> Sum {
    return Sum(x, 0u);
}

fn ordered(x: T) -> Key {
    return x;
}

fn from_ordered(key: Key) -> T {
    return key;
}
