// Each thread takes its own way through a loop, a switch and a call, then all meet at a barrier.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> counts: array<u32, 100>;

fn advance(n: ptr<function, u32>) -> bool {
    if *n == 1 { return false; }
    switch *n % 2 {
        case 0u: { *n /= 2; }
        default: { *n = 3 * *n + 1; }
    }
    return true;
}

@compute @workgroup_size(100)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    var n = id.x + 1;
    while advance(&n) { counts[thread]++; }
    workgroupBarrier();
    out[id.x] = counts[99 - thread];
}
