// Rotates packed 12-byte points through a tile, so that loads and stores are coalesced.
// A stride of three words in the tile has no bank conflicts.
@group(0) @binding(0) var<storage, read> points: array<f32>;
@group(0) @binding(1) var<storage, read_write> rotated: array<f32>;
var<workgroup> tile: array<f32, 3 * 64>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = group.x * 3 * 64;
    for (var i = thread; i < 3 * 64; i += 64) {
        tile[i] = points[first + i];
    }
    workgroupBarrier();
    let x = tile[3 * thread];
    tile[3 * thread] = -tile[3 * thread + 1];
    tile[3 * thread + 1] = x;
    workgroupBarrier();
    for (var i = thread; i < 3 * 64; i += 64) {
        rotated[first + i] = tile[i];
    }
}
