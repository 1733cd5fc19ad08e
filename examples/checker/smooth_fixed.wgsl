// Smooths each row in a temporary array. The array is scratch at any size: where it does not fit on
// chip, onchip moves it and widens the barrier.
override COLUMNS: u32 = 1000;
@group(0) @binding(0) var<storage, read_write> rows: array<f32>;
var<workgroup> copy: array<f32, COLUMNS>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = group.x * COLUMNS;
    for (var i = thread; i < COLUMNS; i += 256) {
        copy[i] = rows[row + i];
    }
    workgroupBarrier();
    for (var i = thread; i < COLUMNS; i += 256) {
        rows[row + i] = (copy[i] + copy[(i + 1) % COLUMNS]) / 2;
    }
}
