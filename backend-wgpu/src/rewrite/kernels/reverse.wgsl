// Reverses each row and scales it, through two arrays.

struct Shape {
    scale: f32,
}

@group(0) @binding(3) var<storage, read> rows: array<f32>;
@group(1) @binding(0) var<uniform> shape: Shape;
@group(2) @binding(7) var<storage, read_write> reversed: array<f32>;

var<workgroup> row: array<f32, 1024>;
var<workgroup> arrived: atomic<u32>;

fn mirrored(column: i32) -> f32 {
    return row[1023 - column] * shape.scale;
}

@compute @workgroup_size(256)
fn reverse(@builtin(workgroup_id) place: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var column = lane; column < 1024u; column += 256u) {
        row[column] = rows[(place.x << 10u) + column];
    }
    atomicAdd(&arrived, 1u);
    workgroupBarrier();
    for (var column = lane; column < 1024u; column += 256u) {
        reversed[(place.x << 10u) + column] = mirrored(i32(column));
    }
}
