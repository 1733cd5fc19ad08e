// Each way to reach one element of an array whose head may be on chip while the rest is not.

const THREADS = 1024u;
const LEN = 1500u;

@group(0) @binding(0) var<storage, read_write> output: array<T>;

// The arrays on either side of the row are spilled.
var<workgroup> before: array<u32, 3>;
var<workgroup> row: array<T, LEN>;
var<workgroup> after: array<u32, 3>;
var<workgroup> base: u32;

fn mirrored(i: u32) -> T {
    return row[LEN - 1u - i];
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        before[2] += group.x + 1u;
        after[2] += before[2];
        base = after[2] - 1u;
    }
    workgroupBarrier();
    var i = thread;
    loop {
        // The pointer keeps its index, and adding shows an element that did not start at zero.
        let element = &row[i];
        i += THREADS;
        *element += T(base + i - THREADS);
        continuing {
            *element *= T(2);
            break if i >= LEN;
        }
    }
    let ends = workgroupUniformLoad(&row[1]) + workgroupUniformLoad(&row[LEN - 1u]);
    for (i = thread; i < LEN && row[i] >= T(); i += THREADS) {
        // An index out of range reaches the last element.
        output[group.x * LEN + i] = T(3) * row[i] + mirrored(i) + ends + row[LEN + i];
    }
}
