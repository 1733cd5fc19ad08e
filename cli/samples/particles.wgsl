// Moves particles, and counts those that end above the floor.

struct Step {
    turns: u32,
    velocity: vec3f,
    floor: i32,
}

struct Tally {
    above: atomic<u32>,
    floor: f32,
}

@group(0) @binding(0) var<uniform> motion: Step;
@group(0) @binding(1) var<storage, read_write> positions: array<vec3f>;
@group(1) @binding(0) var<storage, read_write> tally: Tally;
@group(1) @binding(1) var<storage, read_write> corners: array<vec2u, 2>;

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0 {
        tally.floor = f32(motion.floor) / 10;
        corners[1] += vec2(1, 2);
    }
    if id.x < arrayLength(&positions) {
        positions[id.x] += f32(motion.turns) * motion.velocity;
        if positions[id.x].z > f32(motion.floor) {
            atomicAdd(&tally.above, 1u);
        }
    }
}
