// The thread that takes the lock leaves the loop, and the others spin until it has let go.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> lock: atomic<u32>;
var<workgroup> total: atomic<u32>;

fn acquire() {
    while !atomicCompareExchangeWeak(&lock, 0, 1).exchanged {}
}

fn add(amount: u32) {
    acquire();
    atomicStore(&total, atomicLoad(&total) + amount);
    atomicStore(&lock, 0);
}

@compute @workgroup_size(96)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread % 3 == 0 {
        add(thread);
        add(1);
    } else {
        add(thread + 1);
    }
    workgroupBarrier();
    out[id.x] = atomicLoad(&total);
}
