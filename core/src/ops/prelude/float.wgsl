// What both float types have.

alias Sum = T;

fn to_sum(x: T) -> Sum {
    return x;
}

fn add_sums(a: Sum, b: Sum) -> Sum {
    return a + b;
}

fn product(a: T, b: T) -> Sum {
    return a * b;
}

// As `ordered`, but -0 equals +0 and every NaN comes last.
fn sort_key(x: T) -> Key {
    let zero = ordered(T());
    let key = ordered(x);
    return select(select(key, zero, all(key == ~zero)), ~Key(), is_nan(x));
}

// How far `x` is above `origin`.
fn above(x: T, origin: T) -> Real {
    return x - origin;
}
