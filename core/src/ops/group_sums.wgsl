// Prefix sums over the threads of a group.

const BLOCK = 16u;

// A word for each thread, and after each block of them their total.
var<workgroup> sums: array<u32, THREADS + THREADS / BLOCK>;

struct Sums {
    before: u32,
    total: u32,
}

// The sums of `own` over the threads before this one, and over all. Two calls need no barrier between them:
// until the first one here, a thread writes only the word that it alone read last.
fn sum_over_threads(thread: u32, own: u32) -> Sums {
    sums[thread + thread / BLOCK] = own;
    workgroupBarrier();
    if thread < THREADS / BLOCK {
        var sum = 0u;
        for (var i = 0u; i < BLOCK; i++) {
            let next = sum + sums[thread * (BLOCK + 1u) + i];
            sums[thread * (BLOCK + 1u) + i] = sum;
            sum = next;
        }
        sums[thread * (BLOCK + 1u) + BLOCK] = sum;
    }
    workgroupBarrier();
    var result = Sums(sums[thread + thread / BLOCK], 0u);
    for (var block = 0u; block < THREADS / BLOCK; block++) {
        let sum = sums[block * (BLOCK + 1u) + BLOCK];
        result.before += select(0u, sum, block < thread / BLOCK);
        result.total += sum;
    }
    return result;
}
