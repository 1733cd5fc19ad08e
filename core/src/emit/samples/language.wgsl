// A little of each part of the language that C spells differently.

struct Particle {
    position: vec3f,
    charge: i32,
    speed: vec2f,
}

struct Particles {
    moved: atomic<u32>,
    items: array<Particle>,
}

@group(0) @binding(0) var<uniform> rotation: mat3x3f;
@group(0) @binding(1) var<storage, read_write> particles: Particles;

const WEIGHTS = array(0.25, 0.5, 0.25);

var<workgroup> any_moved: bool;
var<private> seed: u32 = 7;

fn advance(state: ptr<function, i32>) -> i32 {
    seed = seed * 1664525 + 1013904223;
    *state = *state * 3 / i32(seed >> 28);
    return *state % 4;
}

@compute @workgroup_size(8, 2, 2)
fn main(@builtin(local_invocation_index) i: u32) {
    var particle = particles.items[i];
    var state = particle.charge;
    loop {
        let float = state + advance(&state);
        switch float {
            case 0, 1: { continue; }
            default: { particle.position[float] *= WEIGHTS[i]; }
        }
        continuing {
            break if float < 2 || i32(particle.speed.x) > state;
        }
    }
    particle.position = normalize(rotation * particle.position.zyx);
    if i == 0 {
        any_moved = atomicCompareExchangeWeak(&particles.moved, 0, arrayLength(&particles.items)).exchanged;
    }
    if workgroupUniformLoad(&any_moved) {
        particles.items[i] = particle;
    }
}
