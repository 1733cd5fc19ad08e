// Fills a 500 x 500 image from a table indexed by radius. Each of 256 threads stages one of the 1,000
// entries, and neighbouring threads write a column.
@group(0) @binding(0) var<storage, read> table: array<f32>;
@group(0) @binding(1) var<storage, read_write> image: array<f32>;
var<workgroup> staged: array<f32, 1000>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    staged[thread] = table[thread];
    workgroupBarrier();
    if id.x < 500 {
        let radius = u32(length(vec2f(id.xy)));
        image[id.x * 500 + id.y] = staged[radius];
    }
}
