// The negative five-point Laplacian of a square grid, which is zero outside.

@group(0) @binding(0) var<uniform> side: u32;
@group(0) @binding(1) var<storage> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;

// An index below zero wraps, and so is outside too.
fn at(column: u32, row: u32) -> f32 {
    if max(column, row) >= side { return 0; }
    return x[row * side + column];
}

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if max(id.x, id.y) >= side { return; }
    let around = at(id.x - 1, id.y) + at(id.x + 1, id.y) + at(id.x, id.y - 1) + at(id.x, id.y + 1);
    y[id.y * side + id.x] = 4 * at(id.x, id.y) - around;
}
