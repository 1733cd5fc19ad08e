// Reads and writes both ends of a sub-range, and past them. The host declares `Element`.

@group(0) @binding(0) var<storage, read_write> items: array<Element>;
@group(0) @binding(1) var<storage, read_write> seen: array<u32, 4>;

@compute @workgroup_size(1)
fn edges() {
    let len = arrayLength(&items);
    seen = array(len, items[0].words[0], items[len].words[0], items[i32(len) - i32(len) - 1].words[0]);
    items[0].words[0] = 1u;
    items[len + 3u].words[len + 100u] = 2u;
}
