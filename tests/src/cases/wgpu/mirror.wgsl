// Each group reverses its 64 elements through scratch that it expects to be zero, and adds `offset`.

@group(0) @binding(0) var<uniform> offset: u32;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(1) @binding(0) var<storage, read_write> mirrored: array<u32>;

var<workgroup> tile: array<u32, 64>;
var<workgroup> last: u32;

@compute @workgroup_size(64)
fn mirror(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    tile[thread] += source[id.x];
    if thread == 0u {
        last += 63u;
    }
    workgroupBarrier();
    mirrored[id.x] = tile[last - thread] + offset;
}
