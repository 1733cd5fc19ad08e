// r = b - A x, with one group and one sum for each row; `r` starts as b. The last steps of the sum
// have no barriers, in the belief that 32 threads move as one.
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> r: array<f32>;
var<workgroup> sums: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) row: vec3u, @builtin(local_invocation_index) thread: u32) {
    var sum = 0.0;
    for (var i = thread; i < arrayLength(&x); i += 64) {
        sum += a[row.x * arrayLength(&x) + i] * x[i];
    }
    sums[thread] = sum;
    workgroupBarrier();
    for (var half = 32u; half > 0; half /= 2) {
        if thread < half {
            sums[thread] += sums[thread + half];
        }
    }
    if thread == 0 {
        r[row.x] -= sums[0];
    }
}
