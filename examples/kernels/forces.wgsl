// Lennard-Jones forces in a periodic box. One thread takes one particle, and searches the 27 cells around
// its own. The cell list is stable, so every run adds the same terms in the same order.

struct Space { size: vec3f, cutoff: f32, cells: vec3u }

@group(0) @binding(0) var<uniform> space: Space;
@group(0) @binding(1) var<storage> cells: array<u32>;
@group(0) @binding(2) var<storage> offsets: array<u32>;
@group(0) @binding(3) var<storage> order: array<u32>;
// The positions in the order of the cell list.
@group(0) @binding(4) var<storage> sorted: array<vec3f>;
@group(0) @binding(5) var<storage, read_write> forces: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> energies: array<f32>;
// How many neighbours each particle has, and the sum of their numbers.
@group(0) @binding(7) var<storage, read_write> neighbors: array<vec2u>;

// The energy of a pair, and its force over its distance, from the square of that distance.
fn pair(squared: f32) -> vec2f {
    let inverse = 1 / squared;
    let sixth = inverse * inverse * inverse;
    return vec2(4 * sixth * (sixth - 1), 24 * sixth * (2 * sixth - 1) * inverse);
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&order) { return; }
    let particle = order[id.x];
    let position = sorted[id.x];
    let strides = vec3(1, space.cells.x, space.cells.x * space.cells.y);
    let home = cells[particle] / strides % space.cells;
    let reach = space.cutoff * space.cutoff;
    let energy_at_cutoff = pair(reach).x;

    var force = vec3f();
    var energy = 0.0;
    var seen = vec2u();
    for (var k = 0u; k < 27; k++) {
        let cell = dot((home + space.cells + k / vec3(1, 3, 9) % 3 - 1) % space.cells, strides);
        for (var other = offsets[cell]; other < offsets[cell + 1]; other++) {
            var apart = position - sorted[other];
            apart -= space.size * round(apart / space.size);
            let squared = dot(apart, apart);
            if squared >= reach || other == id.x { continue; }
            let terms = pair(squared);
            energy += 0.5 * (terms.x - energy_at_cutoff);
            force += terms.y * apart;
            seen += vec2(1, order[other]);
        }
    }
    forces[particle] = vec4(force, 0);
    energies[particle] = energy;
    neighbors[particle] = seen;
}
