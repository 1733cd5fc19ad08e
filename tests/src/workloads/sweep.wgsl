// Each group smooths one row many times, between two scratch arrays.

override COLUMNS: u32;
override PASSES: u32;
override THREADS: u32;

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;

var<workgroup> a: array<f32, COLUMNS>;
var<workgroup> b: array<f32, COLUMNS>;

@compute @workgroup_size(THREADS)
fn sweep(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = group.x * COLUMNS;
    for (var i = thread; i < COLUMNS; i += THREADS) {
        a[i] = x[first + i];
    }
    workgroupBarrier();
    for (var done = 0u; done < PASSES; done += 2u) {
        for (var i = thread; i < COLUMNS; i += THREADS) {
            b[i] = 0.25 * a[max(i, 1u) - 1u] + 0.5 * a[i] + 0.25 * a[min(i + 1u, COLUMNS - 1u)];
        }
        workgroupBarrier();
        for (var i = thread; i < COLUMNS; i += THREADS) {
            a[i] = 0.25 * b[max(i, 1u) - 1u] + 0.5 * b[i] + 0.25 * b[min(i + 1u, COLUMNS - 1u)];
        }
        workgroupBarrier();
    }
    for (var i = thread; i < COLUMNS; i += THREADS) {
        y[first + i] = a[i];
    }
}
