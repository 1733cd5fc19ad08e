// Repeats a pattern of up to 16 words.

const ITEMS = 8u;

struct Sizes {
    words: u32,
    period: u32,
}

struct Pattern {
    a: vec4u,
    b: vec4u,
    c: vec4u,
    d: vec4u,
}

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<uniform> pattern: Pattern;
@group(0) @binding(2) var<storage, read_write> output: array<u32>;

@compute @workgroup_size(THREADS)
fn fill(place: Place) {
    for (var turn = 0u; turn < ITEMS; turn++) {
        let i = item_of(place, turn, ITEMS);
        var word = pattern.a.x;
        if sizes.period > 1u {
            let within = i % sizes.period;
            let odd = (within & 4u) != 0u;
            let four = select(select(pattern.a, pattern.b, odd), select(pattern.c, pattern.d, odd), within >= 8u);
            word = four[within % 4u];
        }
        if i < sizes.words {
            output[i] = word;
        }
    }
}
