// The product of two square matrices, tile by tile.

const SIDE = 16u;

@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage> a: array<f32>;
@group(0) @binding(2) var<storage> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> product: array<f32>;

var<workgroup> tile_a: array<array<f32, SIDE>, SIDE>;
var<workgroup> tile_b: array<f32, SIDE * SIDE>;

@compute @workgroup_size(SIDE, SIDE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) at: vec3u) {
    var sum = 0.0;
    for (var start = 0u; start < n; start += SIDE) {
        tile_a[at.y][at.x] = a[id.y * n + start + at.x];
        tile_b[at.y * SIDE + at.x] = b[(start + at.y) * n + id.x];
        workgroupBarrier();
        for (var k = 0u; k < SIDE; k++) {
            sum += tile_a[at.y][k] * tile_b[k * SIDE + at.x];
        }
        workgroupBarrier();
    }
    if id.x < n && id.y < n {
        product[id.y * n + id.x] = sum;
    }
}
