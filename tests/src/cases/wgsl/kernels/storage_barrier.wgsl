// Rotates each group's part of a buffer in place, one element a turn.

@group(0) @binding(0) var<uniform> turns: u32;
@group(0) @binding(1) var<storage, read_write> data: array<u32>;

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let start = group.x * 128;
    for (var turn = 0u; turn < turns; turn++) {
        let next = data[start + (thread + 1) % 128];
        storageBarrier();
        data[start + thread] = next;
        storageBarrier();
    }
}
