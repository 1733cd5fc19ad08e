// Copies words.

@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

@compute @workgroup_size(THREADS)
fn copy(place: Place) {
    let len = arrayLength(&input);
    let i = item_of(place, 0u, 4u) + THREADS * vec4u(0u, 1u, 2u, 3u);
    let at = min(i, vec4u(len - 1u));
    let words = vec4(input[at.x], input[at.y], input[at.z], input[at.w]);
    if i.x < len { output[i.x] = words.x; }
    if i.y < len { output[i.y] = words.y; }
    if i.z < len { output[i.z] = words.z; }
    if i.w < len { output[i.w] = words.w; }
}
