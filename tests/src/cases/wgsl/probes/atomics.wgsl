struct Queue { ready: bool, len: atomic<u32>, bins: array<atomic<i32>, 2> }

var<workgroup> whole: atomic<i32>;
var<workgroup> natural: array<atomic<u32>, 2 * THREADS>;
var<workgroup> own: array<atomic<i32>, THREADS>;
var<workgroup> queue: Queue;

// With no contention, each operation gives the value from before it.
fn results() {
    let signed = &own[thread];
    show(atomicAdd(signed, n(5))); //= 0
    show(atomicSub(signed, n(8))); //= 5
    show(atomicMax(signed, n(2))); //= -3
    show(atomicMin(signed, n(-7))); //= 2
    show(atomicAnd(signed, n(0xfc))); //= -7
    show(atomicOr(signed, n(0x109))); //= 248
    show(atomicXor(signed, n(0x1f0))); //= 505
    show(atomicExchange(signed, n(2147483647))); //= 9
    atomicAdd(signed, 1);
    show(atomicLoad(signed)); //= -2147483648
    atomicStore(signed, n(-4));
    let refused = atomicCompareExchangeWeak(signed, n(4), 1);
    show3(vec3(refused.old_value, i32(refused.exchanged), atomicLoad(signed))); //= -4, 0, -4

    let unsigned = &natural[THREADS + thread];
    show_u(atomicSub(unsigned, u(1))); //= 0
    show_u(atomicMax(unsigned, u(7))); //= -1
    show_u(atomicMin(unsigned, u(7))); //= -1
    loop {
        let result = atomicCompareExchangeWeak(unsigned, 7u, u(70));
        if result.exchanged || result.old_value != 7 {
            show2(vec2i(vec2(result.old_value, u32(result.exchanged)))); //= 7, 1
            break;
        }
    }
    show_u(atomicLoad(unsigned)); //= 70
}

fn contention() {
    atomicSub(&whole, i32(thread));
    atomicMin(&queue.bins[n(0)], 20 - i32(thread));
    atomicMax(&queue.bins[n(1)], 20 - i32(thread));
    // Each thread draws a different ticket.
    let ticket = atomicAdd(&queue.len, 1u);
    atomicOr(&natural[ticket / 32], 1u << ticket);
    // A float sum, as shaders make it from compare-exchange.
    var seen = 0u;
    loop {
        let result = atomicCompareExchangeWeak(&natural[2], seen, bitcast<u32>(bitcast<f32>(seen) + 1.5));
        if result.exchanged { break; }
        seen = result.old_value;
    }
    if writes() { queue.ready = true; }
    workgroupBarrier();
    show3(vec3(atomicLoad(&whole), atomicLoad(&queue.bins[0]), atomicLoad(&queue.bins[1]))); //= -2016, -43, 20
    show2(vec2i(vec2(atomicLoad(&natural[0]), atomicLoad(&natural[1])))); //= -1, -1
    show_f(bitcast<f32>(atomicLoad(&natural[2]))); //= 96
    show_b(queue.ready); //= 1
    show_u(workgroupUniformLoad(&queue.len)); //= 64
}

fn probe() {
    results();
    contention();
}
