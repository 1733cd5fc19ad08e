override WIDTH: u32;
override DOUBLE = 2 * WIDTH;
@id(7) override GAIN = 1.5;
override OFFSET = -3;
override MIRROR = false;
override UNUSED: u32;

@group(0) @binding(0) var<storage> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;

var<workgroup> first: array<f32, WIDTH>;
var<workgroup> second: array<f32, DOUBLE + 1>;
var<private> bias = f32(OFFSET) * GAIN;

fn source(thread: u32) -> u32 {
    if MIRROR { return WIDTH - 1 - thread; }
    return thread;
}

@compute @workgroup_size(WIDTH)
fn main(@builtin(local_invocation_index) thread: u32) {
    first[thread] = input[thread] * GAIN;
    second[DOUBLE - thread] = bias;
    workgroupBarrier();
    output[thread] = first[source(thread)] + second[WIDTH + 1 + thread];
}
