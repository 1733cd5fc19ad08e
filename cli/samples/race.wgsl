// Each thread reads its neighbour's element, and no barrier says that it has been written.

@group(0) @binding(0) var<storage, read_write> data: array<u32>;

var<workgroup> tile: array<u32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) thread: u32) {
    tile[thread] = data[thread] + thread;
    data[thread] = tile[(thread + 1) % 8];
}
