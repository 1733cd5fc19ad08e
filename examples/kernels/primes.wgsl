// Counts the primes below 10, 100, ... 1,000,000 with a sieve that one group keeps in workgroup memory.
// The sieve takes 4 MB, and no GPU has that much on chip.

const LIMIT = 1000000u;
const DECADES = 6u;
const THREADS = 256u;

@group(0) @binding(0) var<storage, read_write> counts: array<u32, DECADES>;

var<workgroup> composite: array<bool, LIMIT>;
var<workgroup> found: array<atomic<u32>, DECADES>;

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    for (var p = 2u; p * p < LIMIT; p++) {
        if workgroupUniformLoad(&composite[p]) { continue; }
        for (var n = p * (p + thread); n < LIMIT; n += p * THREADS) { composite[n] = true; }
    }
    workgroupBarrier();

    // Each thread keeps a running count of its share of the numbers.
    var n = 2 + thread;
    var count = 0u;
    var end = 10u;
    for (var decade = 0u; decade < DECADES; decade++) {
        for (; n < end; n += THREADS) { count += u32(!composite[n]); }
        atomicAdd(&found[decade], count);
        end *= 10;
    }
    workgroupBarrier();
    if thread < DECADES { counts[thread] = atomicLoad(&found[thread]); }
}
