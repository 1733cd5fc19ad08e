// All threads of all groups update the same few words.

struct Totals {
    sum: atomic<u32>,
    debt: atomic<i32>,
    least: atomic<i32>,
    most: atomic<i32>,
    least_unsigned: atomic<u32>,
    most_unsigned: atomic<u32>,
    every: atomic<u32>,
    some: atomic<u32>,
    parity: atomic<u32>,
    product: atomic<u32>,
    tickets: atomic<u32>,
    drawn: array<atomic<u32>>,
}

@group(0) @binding(0) var<storage> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: Totals;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&input) { return; }
    let value = input[id.x];
    atomicAdd(&totals.sum, value);
    atomicSub(&totals.debt, i32(value));
    atomicMin(&totals.least, i32(value));
    atomicMax(&totals.most, i32(value));
    atomicMin(&totals.least_unsigned, value);
    atomicMax(&totals.most_unsigned, value);
    atomicAnd(&totals.every, value | 0xf0f0);
    atomicOr(&totals.some, value & 0xf0f0);
    atomicXor(&totals.parity, value);
    var seen = atomicLoad(&totals.product);
    loop {
        let result = atomicCompareExchangeWeak(&totals.product, seen, seen * (value | 1));
        if result.exchanged { break; }
        seen = result.old_value;
    }
    let ticket = atomicAdd(&totals.tickets, 1u);
    atomicStore(&totals.drawn[ticket], atomicExchange(&totals.drawn[ticket], 0u) + 1);
}
