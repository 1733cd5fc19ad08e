// Keeps bools in scratch: alone, in vectors, in structs and in arrays that are moved whole.

struct Mark {
    seen: bool,
    weight: f32,
    sides: vec3<bool>,
    history: array<bool, 2>,
}

struct Ids {
    @builtin(global_invocation_id) global: vec3u,
    @builtin(num_workgroups) grid: vec3u,
}

struct Report {
    total: u32,
    items: array<u32>,
}

@group(0) @binding(0) var<storage, read_write> report: Report;

var<workgroup> marks: array<array<Mark, 3>, 2>;
var<workgroup> done: bool;

@compute @workgroup_size(2, 2)
fn mark(ids: Ids) {
    let at = ids.global.xy;
    marks[at.x][at.y] = Mark(true, 1.0, vec3(false), array(true, false));
    done = ids.grid.x > 1u;
    if workgroupUniformLoad(&done) {
        let other = marks[at.y][at.x];
        report.items[0] = u32(other.history[at.x]) << at.y;
        report.total = arrayLength(&report.items);
    }
}
