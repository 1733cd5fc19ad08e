struct Params { scale: f32, count: u32, offset: vec2i, bias: vec3f }
struct Particle { position: vec3f, id: u32, velocity: vec3f }

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> weights: array<f32, 3>;
@group(1) @binding(4) var<uniform> shift: vec3i;
@group(1) @binding(9) var<storage, read_write> results: array<f32, 8>;

// Takes each kind of small argument.
@compute @workgroup_size(1)
fn small() {
    results = array(
        params.scale, f32(params.count), f32(params.offset.y), params.bias.x, params.bias.z,
        weights[params.count], f32(shift.x), f32(shift.z),
    );
}

@group(0) @binding(0) var<storage> words: array<u32>;
@group(0) @binding(1) var<storage> quads: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> sums: array<vec2u>;

// Takes arrays of three alignments.
@compute @workgroup_size(8)
fn ranges(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&sums) {
        let lengths = arrayLength(&words) + 100 * arrayLength(&quads);
        sums[id.x] += vec2(words[id.x] + dot(quads[id.x], vec4(1, 2, 3, 4)), lengths);
    }
}

@group(2) @binding(0) var<storage, read_write> particles: array<Particle>;
@group(2) @binding(1) var<storage, read_write> bases: array<mat3x3f>;

// Stores three-component vectors next to other data.
@compute @workgroup_size(1)
fn stores(@builtin(global_invocation_id) id: vec3u) {
    let particle = &particles[id.x];
    particle.position += particle.velocity;
    bases[id.x] = mat3x3(particle.position, particle.velocity, vec3(f32(particle.id)));
    bases[id.x][1].y = -1;
}
