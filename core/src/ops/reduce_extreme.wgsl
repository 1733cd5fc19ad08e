// The fold of a minimum or a maximum, or of its index. The least key wins, and NaN has the least of all.

struct Acc {
    key: Key,
    column: u32,
}

override MAXIMUM: bool;
override ABSOLUTE: bool;
override INDEX: bool;

@group(0) @binding(3) var<storage> input: array<T>;
@group(0) @binding(4) var<storage, read_write> values: array<T>;
@group(0) @binding(5) var<storage, read_write> indices: array<vec2u>;

fn identity() -> Acc {
    return Acc(~Key(), 0xffffffffu);
}

fn combine(a: Acc, b: Acc) -> Acc {
    let b_wins = key_less(b.key, a.key) | (INDEX & all(a.key == b.key) & (b.column < a.column));
    return Acc(select(a.key, b.key, b_wins), select(a.column, b.column, b_wins));
}

fn term(index: u32, column: u32) -> Acc {
    let x = input[index];
    let key = ordered(select(x, abs(x), ABSOLUTE));
    return Acc(select(select(key, ~key, MAXIMUM), Key(), is_nan(x)), column);
}

fn finish(row: u32, total: Acc) {
    if INDEX {
        indices[row] = vec2u(total.column, 0u);
    } else {
        let x = from_ordered(select(total.key, ~total.key, MAXIMUM));
        values[row] = select(x, nan(), is_nan(x));
    }
}
