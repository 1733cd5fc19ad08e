// One warp writes elements that lie STRIDE apart. The test declares `Element`.
override STRIDE: u32;
@group(0) @binding(0) var<storage, read_write> data: array<Element>;
var<workgroup> tile: array<Element, 32 * STRIDE>;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) thread: u32) {
    tile[thread * STRIDE] = Element();
    data[thread * STRIDE] = Element();
}
