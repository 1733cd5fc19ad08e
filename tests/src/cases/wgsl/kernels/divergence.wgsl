// Neighbouring threads take different paths, for different numbers of turns, and meet at barriers.

@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

var<workgroup> steps: array<u32, 96>;

fn collatz(start: u32) -> u32 {
    var x = start;
    var count = 0u;
    loop {
        switch x % 4 {
            case 0, 2: {
                x /= 2;
                continue;
            }
            case 1: {
                if x == 1 { return count; }
            }
            default: {}
        }
        x = 3 * x + 1;
        continuing {
            count++;
            break if count == 100;
        }
    }
    return 1000;
}

@compute @workgroup_size(96)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    steps[thread] = collatz(input[id.x]);
    workgroupBarrier();
    let other = steps[95 - thread];
    output[id.x] = other;
    if other % 2 == 0 { return; }
    output[id.x] += collatz(other);
}
