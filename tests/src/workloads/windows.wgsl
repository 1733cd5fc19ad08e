// Each group stages a long row, and smooths one window of it at a time.

const WINDOW = 512u;
const THREADS = 64u;

override COLUMNS: u32;
override PASSES: u32;

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;

var<workgroup> row: array<f32, COLUMNS>;
var<workgroup> a: array<f32, WINDOW>;
var<workgroup> b: array<f32, WINDOW>;

@compute @workgroup_size(THREADS)
fn windows(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var i = thread; i < COLUMNS; i += THREADS) {
        row[i] = x[group.x * COLUMNS + i];
    }
    for (var start = 0u; start < COLUMNS; start += WINDOW) {
        for (var i = thread; i < WINDOW; i += THREADS) {
            a[i] = row[start + i];
        }
        workgroupBarrier();
        for (var done = 0u; done < PASSES; done += 2u) {
            for (var i = thread; i < WINDOW; i += THREADS) {
                b[i] = 0.25 * a[max(i, 1u) - 1u] + 0.5 * a[i] + 0.25 * a[min(i + 1u, WINDOW - 1u)];
            }
            workgroupBarrier();
            for (var i = thread; i < WINDOW; i += THREADS) {
                a[i] = 0.25 * b[max(i, 1u) - 1u] + 0.5 * b[i] + 0.25 * b[min(i + 1u, WINDOW - 1u)];
            }
            workgroupBarrier();
        }
        for (var i = thread; i < WINDOW; i += THREADS) {
            y[group.x * COLUMNS + start + i] = a[i];
        }
    }
}
