// Smooths each row 32 times, back and forth between two scratch arrays. One group takes one row.

override COLUMNS: u32;
override THREADS = 256u;
const PASSES = 32;

@group(0) @binding(0) var<storage, read_write> rows: array<f32>;

var<workgroup> front: array<f32, COLUMNS>;
var<workgroup> back: array<f32, COLUMNS>;

fn left(i: u32) -> u32 { return max(i, 1) - 1; }
fn right(i: u32) -> u32 { return min(i + 1, COLUMNS - 1); }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let start = group.x * COLUMNS;
    for (var i = thread; i < COLUMNS; i += THREADS) { front[i] = rows[start + i]; }
    workgroupBarrier();
    for (var done = 0; done < PASSES; done += 2) {
        for (var i = thread; i < COLUMNS; i += THREADS) {
            back[i] = 0.5 * front[i] + 0.25 * (front[left(i)] + front[right(i)]);
        }
        workgroupBarrier();
        for (var i = thread; i < COLUMNS; i += THREADS) {
            front[i] = 0.5 * back[i] + 0.25 * (back[left(i)] + back[right(i)]);
        }
        workgroupBarrier();
    }
    for (var i = thread; i < COLUMNS; i += THREADS) { rows[start + i] = front[i]; }
}
