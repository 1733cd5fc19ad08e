// Records every built-in value of every thread. Each passes through another thread's scratch on its way.

override X: u32;
override Y: u32;
override Z: u32;

struct GroupIds {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) grid: vec3u,
}

@group(0) @binding(0) var<storage, read_write> output: array<array<u32, 12>>;

var<workgroup> locals: array<vec3u, X * Y * Z>;
var<workgroup> globals: array<vec3u, X * Y * Z>;

@compute @workgroup_size(X, Y, Z)
fn main(
    @builtin(local_invocation_id) local: vec3u,
    ids: GroupIds,
    @builtin(global_invocation_id) global: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    locals[thread] = local;
    globals[thread] = global;
    workgroupBarrier();
    let other = X * Y * Z - 1 - thread;
    let group = (ids.group.z * ids.grid.y + ids.group.y) * ids.grid.x + ids.group.x;
    let record = &output[group * X * Y * Z + other];
    for (var axis = 0; axis < 3; axis++) {
        record[axis] = locals[other][axis];
        record[3 + axis] = globals[other][axis];
        record[6 + axis] = ids.group[axis];
        record[9 + axis] = ids.grid[axis];
    }
}
