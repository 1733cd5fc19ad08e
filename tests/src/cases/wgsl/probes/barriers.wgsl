struct Range { start: i32, end: i32 }

var<workgroup> lanes: array<i32, THREADS>;
var<workgroup> token: i32;
var<workgroup> range: Range;
var<workgroup> table: array<vec2i, 2>;

// The value of the thread `distance` places on.
fn pass_round(value: i32, distance: u32) -> i32 {
    lanes[thread] = value;
    workgroupBarrier();
    let received = lanes[(thread + distance) % THREADS];
    workgroupBarrier();
    return received;
}

fn group_sum(value: i32) -> i32 {
    var sum = value;
    for (var distance = 1u; distance < THREADS; distance *= 2) {
        sum += pass_round(sum, distance);
    }
    return sum;
}

fn sum_unless(skip: bool, value: i32) -> i32 {
    if skip { return -1; }
    return group_sum(value);
}

fn in_helpers() {
    let me = i32(thread);
    show(group_sum(me)); //= 2016
    // The first result is held across the barriers of the second call.
    show(group_sum(1) + group_sum(group_sum(2))); //= 8256
    show2(vec2(sum_unless(zero == 0, me), sum_unless(zero == 1, 3))); //= -1, 192
    var held = array(me, 2 * me);
    show((pass_round(held[n(1)], 33) - held[1] + 128) % 128); //= 66
}

fn in_control_flow() {
    var value = i32(thread);
    for (var turn = zero; turn < 9; turn++) {
        if turn == 1 { continue; }
        if turn == 4 { break; }
        switch turn {
            case 2: { value = pass_round(value, 10); }
            default: { value = pass_round(value, 1); }
        }
    }
    show((value - i32(thread) + 64) % 64); //= 12
    var turns = zero;
    loop {
        if thread == u32(turns) { token += 5; }
        continuing {
            workgroupBarrier();
            turns++;
            break if turns == 40;
        }
    }
    show(token); //= 200
    workgroupBarrier();
}

// `workgroupUniformLoad` is a barrier both before and after its load.
fn uniform_loads() {
    if writes() {
        token = 3;
        range = Range(4, 9);
        table[1] = vec2(6, 7);
    }
    while workgroupUniformLoad(&token) > 0 {
        show(1); //= 1, 1, 1
        if thread == 0 { token--; }
    }
    let bounds = workgroupUniformLoad(&range);
    if thread == 0 { range.end = 20; }
    show2(vec2(bounds.start, bounds.end)); //= 4, 9
    show(workgroupUniformLoad(&range.end)); //= 20
    show2(workgroupUniformLoad(&table[zero + 1])); //= 6, 7
    show(workgroupUniformLoad(&table)[1].y); //= 7
    // It orders all scratch, and not only the variable that it loads.
    lanes[thread] = 1000 + i32(thread);
    _ = workgroupUniformLoad(&token);
    show(lanes[THREADS - 1 - thread] + i32(thread)); //= 1063
}

fn probe() {
    in_helpers();
    in_control_flow();
    uniform_loads();
}
