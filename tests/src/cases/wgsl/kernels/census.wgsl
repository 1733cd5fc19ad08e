// Each group adds its number, plus one, to its own element.

@group(0) @binding(0) var<storage, read_write> output: array<u32>;

var<workgroup> halves: array<u32, 2>;

fn number(group: vec3u, grid: vec3u) -> u32 { return (group.z * grid.y + group.y) * grid.x + group.x; }

@compute @workgroup_size(2)
fn with_scratch(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let me = number(group, grid);
    halves[thread] += select(me, 1, thread == 0);
    workgroupBarrier();
    if thread == 0 { output[me] += halves[0] + halves[1]; }
}

@compute @workgroup_size(1)
fn without_scratch(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    output[number(id, grid)] += number(id, grid) + 1;
}
