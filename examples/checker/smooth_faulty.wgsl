// Smooths each row in a temporary array. The array outgrew the chip and was moved to a buffer by
// hand, but the barrier still fences workgroup memory.
override COLUMNS: u32 = 1000;
@group(0) @binding(0) var<storage, read_write> rows: array<f32>;
@group(0) @binding(1) var<storage, read_write> copy: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = group.x * COLUMNS;
    for (var i = thread; i < COLUMNS; i += 256) {
        copy[row + i] = rows[row + i];
    }
    workgroupBarrier();
    for (var i = thread; i < COLUMNS; i += 256) {
        rows[row + i] = (copy[row + i] + copy[row + (i + 1) % COLUMNS]) / 2;
    }
}
