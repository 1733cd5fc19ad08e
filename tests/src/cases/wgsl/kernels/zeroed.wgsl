// Each group reports what it finds in its scratch, and leaves all of it dirty for the next.

const THREADS = 32u;
const LEN = 77u;

struct Entry { key: u32, point: vec3f, used: bool }

@group(0) @binding(0) var<storage, read_write> output: array<u32>;

var<workgroup> words: array<u32, LEN>;
var<workgroup> entries: array<Entry, LEN>;
var<workgroup> counters: array<atomic<u32>, LEN>;
var<workgroup> last: u32;

@compute @workgroup_size(THREADS / 4, 2, 2)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // No barrier comes first, and no thread reads the elements that it is likely to have cleared.
    var found = last;
    for (var k = thread; k < LEN; k += THREADS) {
        let i = LEN - 1 - k;
        let entry = entries[i];
        found |= words[i] | entry.key | u32(entry.used) | atomicExchange(&counters[i], ~0u);
        found |= bitcast<u32>(entry.point.x) | bitcast<u32>(entry.point.z);
        words[i] = ~0u;
        entries[i] = Entry(~0u, vec3(-1), true);
    }
    workgroupBarrier();
    if thread == 0 { last = ~0u; }
    workgroupBarrier();
    // Reading the dirt back keeps a compiler from dropping the stores.
    let dirt = last & words[thread] & entries[thread].key;
    output[group.x * THREADS + thread] = found | ~dirt;
}
