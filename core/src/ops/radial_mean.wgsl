// The terms of a radial mean: the pixels, in order of their rings.

struct Acc {
    sum: T,
    weight: T,
    count: u32,
}

override WEIGHTED: bool;

@group(1) @binding(0) var<storage> pixels: array<u32>;
@group(1) @binding(1) var<storage> image: array<T>;
@group(1) @binding(2) var<storage> weights: array<T>;
@group(1) @binding(3) var<storage, read_write> means: array<T>;
@group(1) @binding(4) var<storage, read_write> counts: array<u32>;

fn combine(a: Acc, b: Acc) -> Acc {
    return Acc(a.sum + b.sum, a.weight + b.weight, a.count + b.count);
}

fn term(entry: u32) -> Acc {
    let pixel = pixels[entry];
    let value = image[pixel];
    var weight = T(1);
    if WEIGHTED {
        weight = weights[pixel];
    }
    if is_nan(value) || is_nan(weight) || equals(weight, T()) {
        return Acc();
    }
    return Acc(weight * value, weight, 1u);
}

fn finish(ring: u32, total: Acc) {
    means[ring] = select(total.sum / total.weight, nan(), total.count == 0u);
    counts[ring] = total.count;
}
