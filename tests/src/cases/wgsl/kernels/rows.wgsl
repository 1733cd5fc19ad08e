// Each group fills two arrays of any length, and sums what other threads wrote.

override LEN: u32;
const THREADS = 64u;

@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

var<workgroup> ramp: array<u32, LEN>;
var<workgroup> mirror: array<u32, LEN>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Adding, where a store would do, shows any element that did not start at zero.
    for (var i = thread; i < LEN; i += THREADS) { ramp[i] += input[group.x] + i; }
    workgroupBarrier();
    for (var i = thread; i < LEN; i += THREADS) { mirror[i] += ramp[LEN - 1 - i] ^ i; }
    workgroupBarrier();
    var sum = 0u;
    for (var i = thread; i < LEN; i += THREADS) { sum += mirror[LEN - 1 - i] * (i + 1); }
    output[group.x * THREADS + thread] = sum;
}
