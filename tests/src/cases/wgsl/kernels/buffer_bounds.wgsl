// Reads and writes buffers at wild indices.

struct Counters { first: atomic<u32>, rest: array<atomic<u32>> }

@group(0) @binding(0) var<storage> indices: array<i32>;
@group(0) @binding(1) var<storage> words: array<u32>;
@group(0) @binding(2) var<uniform> table: array<vec4u, 2>;
@group(0) @binding(3) var<storage, read_write> pairs: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> counters: Counters;
@group(0) @binding(5) var<storage, read_write> seen: array<vec4u>;

@compute @workgroup_size(1)
fn main() {
    for (var k = 0u; k < arrayLength(&indices); k++) {
        let i = indices[k];
        let guarded = select(7, words[u32(i)], u32(i) < arrayLength(&words));
        seen[k] = vec4(words[i], table[i][i], pairs[i].y, guarded);
        pairs[i] = vec2(7);
        pairs[u32(i)][i] = 7;
        atomicExchange(&counters.rest[i], 7u);
    }
}
