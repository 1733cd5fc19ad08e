// Each entry point is one case, run as two groups. A comment that starts with `~` names all that the
// checker must say about its line.
struct Particle { position: vec3f, mass: f32 }

@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<storage, read_write> flag: atomic<u32>;
var<workgroup> tile: array<u32, 64>;
var<workgroup> grid: array<array<u32, 8>, 8>;
var<workgroup> particles: array<Particle, 64>;
var<workgroup> one: u32;
var<workgroup> counters: array<atomic<u32>, 64>;

struct Ids {
    @builtin(local_invocation_index) thread: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(global_invocation_id) global: vec3u,
}

@compute @workgroup_size(64)
fn read_after_write(id: Ids) {
    tile[id.thread] = 1; //~ error race
    data[id.global.x] = tile[63 - id.thread]; //~ error race
}

@compute @workgroup_size(64)
fn write_after_read(id: Ids) {
    tile[id.thread] = 1;
    workgroupBarrier();
    let first = tile[0]; //~ error race
    tile[id.thread] = first; //~ error race
}

@compute @workgroup_size(64)
fn last_reader_writes(id: Ids) {
    tile[id.thread] = 1;
    workgroupBarrier();
    let last = tile[63]; //~ error race
    if id.thread == 63 { tile[63] = last; } //~ error race
}

@compute @workgroup_size(64)
fn different_values(id: Ids) {
    one = id.thread; //~ error race
}

@compute @workgroup_size(64)
fn same_value(id: Ids) {
    one = 5; //~ warning race
}

@compute @workgroup_size(64)
fn same_value_then_another(id: Ids) {
    if id.thread < 2 { one = 5; } //~ warning race, error race
    if id.thread == 1 { one = 6; } //~ error race
}

@compute @workgroup_size(64)
fn member_of_a_struct(id: Ids) {
    particles[id.thread] = Particle(); //~ error race, note bank-conflict
    data[id.global.x] = u32(particles[id.thread ^ 1].position.y); //~ error race, note bank-conflict
}

@compute @workgroup_size(64)
fn storage_barrier_leaves_scratch(id: Ids) {
    tile[id.thread] = 1; //~ error race
    storageBarrier();
    data[id.global.x] = tile[63 - id.thread]; //~ error race
}

@compute @workgroup_size(64)
fn workgroup_barrier_leaves_storage(id: Ids) {
    data[id.global.x] = 1; //~ error race
    workgroupBarrier();
    tile[id.thread] = data[id.global.x ^ 1]; //~ error race
}

@compute @workgroup_size(64)
fn storage_barrier_orders_a_group(id: Ids) {
    data[id.global.x] = 1;
    storageBarrier();
    tile[id.thread] = data[id.global.x ^ 1];
}

@compute @workgroup_size(64)
fn no_barrier_orders_groups(id: Ids) {
    tile[id.thread] = data[id.thread]; //~ error race
    storageBarrier();
    if id.group.x == 1 { data[id.thread] = 1; } //~ error race
}

@compute @workgroup_size(1)
fn published_through_a_flag(id: Ids) {
    if id.group.x == 0 { data[0] = 7; } //~ error race
    storageBarrier();
    if atomicAdd(&flag, 1) == 1 { data[1] = data[0]; } //~ error race
}

@compute @workgroup_size(64)
fn uniform_load_is_two_barriers(id: Ids) {
    if id.thread == 3 { one = 1; }
    data[id.global.x] = workgroupUniformLoad(&one);
    if id.thread == 4 { one = 2; }
}

@compute @workgroup_size(64)
fn barrier_in_a_branch(id: Ids) {
    if id.thread < 32 { workgroupBarrier(); } //~ error divergent-barrier
}

@compute @workgroup_size(64)
fn barrier_after_a_return(id: Ids) {
    if id.global.x == 127 { return; }
    workgroupBarrier(); //~ error divergent-barrier
}

@compute @workgroup_size(64)
fn barrier_in_a_ragged_loop(id: Ids) {
    for (var i = id.thread; i < 100; i += 64) {
        workgroupBarrier(); //~ error divergent-barrier
    }
}

@compute @workgroup_size(64)
fn barrier_on_different_turns(id: Ids) {
    for (var turn = 0u; turn < 2; turn++) {
        if turn == id.thread % 2 { workgroupBarrier(); } //~ error divergent-barrier
    }
}

@compute @workgroup_size(64)
fn barrier_through_different_calls(id: Ids) {
    if id.thread < 32 { wait(); } else { wait(); }
}

fn wait() {
    workgroupBarrier(); //~ error divergent-barrier
}

@compute @workgroup_size(64)
fn barrier_in_a_uniform_branch(id: Ids) {
    if id.group.x == 1 { return; }
    for (var i = 0u; i < id.thread; i++) { data[id.thread] += atomicAdd(&flag, 1); }
    workgroupBarrier();
}

@compute @workgroup_size(64)
fn write_past_the_end(id: Ids) {
    tile[id.thread + 1] = id.thread; //~ error out-of-bounds
    data[arrayLength(&data) + id.group.x] = 1; //~ error out-of-bounds
    atomicAdd(&counters[id.thread + 1], 1); //~ error out-of-bounds
}

@compute @workgroup_size(64)
fn read_before_the_start(id: Ids) {
    tile[id.thread] = 1;
    workgroupBarrier();
    data[id.global.x] = select(0, tile[i32(id.thread) - 1], id.thread > 0); //~ warning out-of-bounds
}

@compute @workgroup_size(64)
fn inner_and_private_indices(id: Ids) {
    var own: array<u32, 4>;
    own[id.thread] = 1; //~ error out-of-bounds
    grid[0][id.thread] = own[0]; //~ error out-of-bounds
}

@compute @workgroup_size(64)
fn written_by_the_group_before(id: Ids) {
    if id.group.x == 0 { tile[id.thread] = 1; }
    workgroupBarrier();
    data[id.global.x] = tile[id.thread]; //~ warning unwritten-read
}

@compute @workgroup_size(64)
fn counting_from_zero(id: Ids) {
    atomicAdd(&counters[id.thread % 4], 1);
    workgroupBarrier();
    data[id.global.x] = atomicLoad(&counters[id.thread]);
}

@compute @workgroup_size(64)
fn counting_while_clearing(id: Ids) {
    atomicStore(&counters[id.thread], 0); //~ warning order-dependent
    atomicAdd(&counters[id.thread % 4], 1); //~ warning order-dependent
}

@compute @workgroup_size(64)
fn reading_while_counting(id: Ids) {
    atomicAdd(&counters[id.thread % 4], 1); //~ warning order-dependent
    data[id.global.x] = atomicLoad(&counters[id.thread]); //~ warning order-dependent
}

@compute @workgroup_size(64)
fn emptying_while_counting(id: Ids) {
    data[id.global.x] = atomicExchange(&counters[id.thread], 0); //~ warning order-dependent
    atomicAdd(&counters[id.thread % 4], 1); //~ warning order-dependent
}

@compute @workgroup_size(64)
fn linking_a_list(id: Ids) {
    data[id.global.x] = atomicExchange(&counters[id.thread % 4], id.thread);
}

@compute @workgroup_size(64)
fn adding_floats_by_compare_exchange(id: Ids) {
    loop {
        let old = atomicLoad(&counters[0]);
        if atomicCompareExchangeWeak(&counters[0], old, bitcast<u32>(bitcast<f32>(old) + 1)).exchanged { break; }
    }
    workgroupBarrier();
    data[id.global.x] = atomicLoad(&counters[0]);
}

@compute @workgroup_size(64)
fn strided_storage(id: Ids) {
    let value = data[2 * id.global.x]; //~ note uncoalesced
    data[1001 + id.global.x] = value + data[2000 + id.thread / 32];
}

@compute @workgroup_size(64)
fn endless_outer_loop(id: Ids) {
    while id.thread == 5 { //~ error step-limit
        for (var i = 0; i < 300; i++) {}
    }
}

@compute @workgroup_size(64)
fn endless_inner_loop(id: Ids) {
    for (var i = 0; i < 3; i++) {
        while atomicLoad(&flag) == 0 {} //~ error step-limit
    }
}
