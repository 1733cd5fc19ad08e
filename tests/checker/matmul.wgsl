// The product of a matrix of 256 columns and one of 256 x 256, in tiles of 16 x 16.
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
var<workgroup> a_tile: array<array<f32, 16>, 16>;
var<workgroup> b_tile: array<array<f32, 16>, 16>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    var sum = 0.0;
    for (var first = 0u; first < 256; first += 16) {
        a_tile[thread.y][thread.x] = a[id.y * 256 + first + thread.x];
        b_tile[thread.y][thread.x] = b[(first + thread.y) * 256 + id.x];
        workgroupBarrier();
        for (var k = 0u; k < 16; k++) {
            sum += a_tile[thread.y][k] * b_tile[k][thread.x];
        }
        workgroupBarrier();
    }
    out[id.y * 256 + id.x] = sum;
}
