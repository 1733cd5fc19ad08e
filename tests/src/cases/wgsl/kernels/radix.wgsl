// Sorts each group's keys, four bits a turn. A key's rank comes from bit masks of who shares its digit.

const THREADS = 128u;
const WORDS = THREADS / 32;
const DIGITS = 16u;

@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

var<workgroup> keys: array<u32, THREADS>;
var<workgroup> holders: array<array<atomic<u32>, WORDS>, DIGITS>;
var<workgroup> counts: array<u32, DIGITS>;

// How many of the threads below `end` hold `digit`.
fn holders_before(digit: u32, end: u32) -> u32 {
    var count = 0u;
    for (var word = 0u; 32 * word < end; word++) {
        count += countOneBits(extractBits(atomicLoad(&holders[digit][word]), 0, end - 32 * word));
    }
    return count;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    var key = input[id.x];
    for (var shift = 0u; shift < 32; shift += 4) {
        let digit = (key >> shift) % DIGITS;
        atomicOr(&holders[digit][thread / 32], 1u << (thread % 32));
        workgroupBarrier();
        if thread < DIGITS { counts[thread] = holders_before(thread, THREADS); }
        workgroupBarrier();
        var rank = holders_before(digit, thread);
        for (var lower = 0u; lower < digit; lower++) { rank += counts[lower]; }
        keys[rank] = key;
        workgroupBarrier();
        key = keys[thread];
        if thread < DIGITS * WORDS { atomicStore(&holders[thread / WORDS][thread % WORDS], 0u); }
        workgroupBarrier();
    }
    output[id.x] = key;
}
