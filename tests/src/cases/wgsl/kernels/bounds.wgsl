// Every array is full of its own tag. One thread reads each at wild indices, and writes the tag there.
// An access that left its array shows as a tag in the wrong place.

const LEN = 5;
const ARRAYS = 8u;

struct Halves { low: array<u32, LEN>, high: array<u32, LEN> }
struct Report { wild: array<array<u32, ARRAYS>, 16>, after: array<array<u32, ARRAYS>, LEN> }

@group(0) @binding(0) var<storage> input: array<i32>;
@group(0) @binding(1) var<storage, read_write> output: array<Report>;

var<workgroup> plain: array<u32, LEN>;
var<workgroup> nested: array<array<vec2u, 2>, LEN>;
var<workgroup> counters: array<atomic<u32>, LEN>;
var<workgroup> halves: Halves;
var<private> kept: array<u32, LEN>;

@compute @workgroup_size(2)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tag = 100 * (group.x + 1);
    let report = &output[group.x];
    var first: array<u32, LEN>;
    var second: array<u32, LEN>;
    for (var i = 0; i < LEN; i++) {
        if thread == 0 {
            plain[i] = tag;
            nested[i] = array(vec2(tag + 1), vec2(tag + 1));
            atomicStore(&counters[i], tag + 2);
            halves.low[i] = tag + 3;
            halves.high[i] = tag + 4;
        }
        kept[i] = tag + 5;
        first[i] = tag + 6;
        second[i] = tag + 7;
    }
    workgroupBarrier();
    if thread == 0 { return; }

    let value = second;
    for (var k = 0u; k < arrayLength(&input); k++) {
        let i = input[k];
        report.wild[k] = array(
            plain[i], nested[u32(i)][i][i], atomicLoad(&counters[i]), halves.low[i], halves.high[u32(i)],
            kept[i], first[u32(i)], value[i],
        );
        plain[u32(i)] = tag;
        nested[LEN - 1][i] = vec2(tag + 1);
        nested[i][1][u32(i)] = tag + 1;
        atomicExchange(&counters[i], tag + 2);
        halves.low[i] = tag + 3;
        halves.high[i] = tag + 4;
        kept[i] = tag + 5;
        first[i] = tag + 6;
        second[u32(i)] = tag + 7;
    }
    for (var i = 0; i < LEN; i++) {
        report.after[i] = array(
            plain[i], nested[i][0].x, atomicLoad(&counters[i]), halves.low[i], halves.high[i],
            kept[i], first[i], second[i],
        );
    }
}
