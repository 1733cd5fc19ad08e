// The fold of a minimum or a maximum, or of its index. The least key wins, and NaN has the least of all.

struct Acc {
    key: Key,
    column: u32,
}

struct Wanted {
    maximum: u32,
    absolute: u32,
    index: u32,
}

@group(0) @binding(3) var<uniform> wanted: Wanted;
@group(0) @binding(4) var<storage> input: array<T>;
@group(0) @binding(5) var<storage, read_write> values: array<T>;
@group(0) @binding(6) var<storage, read_write> indices: array<vec2u>;

fn identity() -> Acc {
    return Acc(~Key(), 0xffffffffu);
}

fn combine(a: Acc, b: Acc) -> Acc {
    let b_wins = key_less(b.key, a.key) | (all(a.key == b.key) & (b.column < a.column));
    return Acc(select(a.key, b.key, b_wins), select(a.column, b.column, b_wins));
}

fn term(index: u32, column: u32) -> Acc {
    let x = input[index];
    // Even a `select` of floats may flush subnormals, so this stays with keys. That of -x is the complement.
    let own = ordered(x);
    let key = select(own, ~own, wanted.absolute != 0u && key_less(own, ~own));
    return Acc(select(select(key, ~key, wanted.maximum != 0u), Key(), is_nan(x)), column);
}

fn finish(row: u32, total: Acc) {
    if wanted.index != 0u {
        indices[row] = vec2u(total.column, 0u);
    } else {
        let key = select(total.key, ~total.key, wanted.maximum != 0u);
        values[row] = from_ordered(select(key, ordered(nan()), is_nan(from_ordered(key))));
    }
}
