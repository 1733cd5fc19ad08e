// One warp reads elements that lie STRIDE apart. It is the kernel's only read of scratch.
override STRIDE: u32;
@group(0) @binding(0) var<storage, read_write> out: array<f32>;
var<workgroup> tile: array<f32, 32 * STRIDE>;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) thread: u32) {
    for (var i = thread; i < 32 * STRIDE; i += 32u) {
        tile[i] = f32(i);
    }
    workgroupBarrier();
    out[thread] = tile[thread * STRIDE];
}
