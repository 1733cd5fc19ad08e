alias T = i32;

fn to_sum(x: T) -> Sum {
    return bitcast<vec2u>(vec2i(x, x >> 31u));
}

fn ordered(x: T) -> Key {
    return bitcast<u32>(x) ^ 0x80000000u;
}

fn from_ordered(key: Key) -> T {
    return bitcast<i32>(key ^ 0x80000000u);
}
