// Repeats a pattern of up to 16 words.

const ITEMS = 8u;

struct Sizes {
    words: u32,
    period: u32,
}

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<uniform> pattern: array<vec4u, 4>;
@group(0) @binding(2) var<storage, read_write> output: array<u32>;

@compute @workgroup_size(THREADS)
fn fill(place: Place) {
    for (var turn = 0u; turn < ITEMS; turn++) {
        let i = item_of(place, turn, ITEMS);
        var word = pattern[0].x;
        if sizes.period > 1u {
            let within = i % sizes.period;
            word = pattern[within / 4u][within % 4u];
        }
        if i < sizes.words {
            output[i] = word;
        }
    }
}
