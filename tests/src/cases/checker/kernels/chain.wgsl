// Each group waits for the one before it, as a single-pass scan does.
@group(0) @binding(0) var<storage, read_write> out: array<atomic<u32>>;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    var before = 0u;
    while group.x > 0 && before == 0 { before = atomicLoad(&out[group.x - 1]); }
    atomicStore(&out[group.x], before + 1);
}
