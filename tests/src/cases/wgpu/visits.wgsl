// Each group counts itself at its place in the grid.

@group(0) @binding(0) var<storage, read_write> visits: array<atomic<u32>>;

var<workgroup> once: u32;

@compute @workgroup_size(1)
fn visit(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) grid: vec3u) {
    once += 1u;
    atomicAdd(&visits[group.x + grid.x * (group.y + grid.y * group.z)], once);
}
