// Reverses each row of `data` through a scratch copy of the row. One group takes one row.

override WIDTH: u32 = 4;
const THREADS = 64u;

@group(0) @binding(0) var<storage, read_write> data: array<f32>;

var<workgroup> row: array<f32, WIDTH>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let start = group.x * WIDTH;
    for (var i = thread; i < WIDTH; i += THREADS) {
        row[i] = data[start + i];
    }
    workgroupBarrier();
    for (var i = thread; i < WIDTH; i += THREADS) {
        data[start + i] = row[WIDTH - 1 - i];
    }
}
