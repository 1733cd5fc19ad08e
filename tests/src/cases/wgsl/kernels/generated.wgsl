// The skeleton of a generated kernel, which adds `THREADS` and `run`.

@group(0) @binding(0) var<storage> input: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

var<workgroup> lanes: array<u32, THREADS>;
var<workgroup> pairs: array<vec2u, THREADS>;
var<workgroup> counters: array<atomic<u32>, 4>;
var<workgroup> mailbox: u32;

var<private> thread: u32;
var<private> trace: u32;

fn note(value: u32) { trace = (trace ^ (trace >> 15)) * 0x2c1b3c6d + value; }

fn publish(value: u32, shift: u32) {
    workgroupBarrier();
    lanes[(thread + shift % THREADS) % THREADS] += value;
    workgroupBarrier();
}

fn publish_pair(pair: vec2u) {
    workgroupBarrier();
    pairs[THREADS - 1 - thread] ^= pair;
    workgroupBarrier();
}

fn count(counter: u32, amount: u32) {
    workgroupBarrier();
    atomicAdd(&counters[counter % 4], amount);
    workgroupBarrier();
}

fn broadcast(value: u32, sender: u32) -> u32 {
    if thread == sender % THREADS { mailbox = value; }
    return workgroupUniformLoad(&mailbox);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) index: u32) {
    thread = index;
    let id = group.x * THREADS + thread;
    publish(input[id].w, 1);
    note(run(input[id], group.x));
    output[id] = trace + lanes[thread] + dot(pairs[thread], vec2(3, 5)) + atomicLoad(&counters[thread % 4]);
}
