// The softmax of each row, which is read once, four values at a time, and kept in scratch.

override QUADS: u32;
const THREADS = 64u;

@group(0) @binding(0) var<storage> input: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> output: array<vec4f>;

var<workgroup> row: array<vec4f, QUADS>;
var<workgroup> partial: array<f32, THREADS>;

fn reduce(thread: u32, value: f32, is_sum: bool) -> f32 {
    partial[thread] = value;
    for (var half = THREADS / 2; half > 0; half /= 2) {
        workgroupBarrier();
        if thread < half {
            let pair = vec2(partial[thread], partial[thread + half]);
            partial[thread] = select(max(pair.x, pair.y), pair.x + pair.y, is_sum);
        }
    }
    return workgroupUniformLoad(&partial[0]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    var most = vec4(-3.402823e+38f);
    for (var i = thread; i < QUADS; i += THREADS) {
        row[i] = input[group.x * QUADS + i];
        most = max(most, row[i]);
    }
    let peak = reduce(thread, max(max(most.x, most.y), max(most.z, most.w)), false);
    var sum = 0.0;
    for (var i = thread; i < QUADS; i += THREADS) {
        row[i] = exp(row[i] - peak);
        sum += dot(row[i], vec4(1));
    }
    let total = reduce(thread, sum, true);
    for (var i = thread; i < QUADS; i += THREADS) { output[group.x * QUADS + i] = row[i] / total; }
}
