struct Pair { first: i32, second: i32 }

var<private> clock: i32;

fn tick() -> i32 {
    clock++;
    return clock;
}

fn ticks(result: bool) -> bool {
    clock++;
    return result;
}

fn digits(a: i32, b: i32, c: i32) -> i32 { return 100 * a + 10 * b + c; }

fn bump(place: ptr<function, i32>) -> i32 {
    *place += 1;
    return *place;
}

fn operands_go_left_to_right() {
    clock = n(0);
    show(digits(tick(), tick(), tick())); //= 123
    show(tick() - tick()); //= -1
    show3(vec3(clock, tick(), clock)); //= 5, 6, 6
    let pair = Pair(tick(), tick());
    show2(vec2(pair.first, pair.second)); //= 7, 8
    show(select(tick(), tick(), ticks(false))); //= 9
    show(clock); //= 11
    _ = tick();
    tick();
    show(clock); //= 13
    var x = n(1);
    show(digits(x, bump(&x), x)); //= 122
}

fn conditions_stop_early() {
    clock = n(0);
    show_b(n(0) == 1 && ticks(true)); //= 0
    show_b(n(1) == 1 || ticks(false)); //= 1
    show(clock); //= 0
    show_b((ticks(false) || ticks(true)) && (ticks(true) || ticks(true))); //= 1
    show(clock); //= 3
    show_b(ticks(false) & ticks(true)); //= 0
    show_b(ticks(true) | ticks(true)); //= 1
    show(clock); //= 7
    if ticks(true) { show(clock); } else if ticks(true) { show(-1); } //= 8
    while tick() < 12 {}
    show(clock); //= 12
    switch tick() {
        case 1, 2: { show(-1); }
        case 13: { show(clock); } //= 13
        default: { show(-2); }
    }
}

fn places_are_found_once() {
    clock = n(0);
    var list: array<i32, 6>;
    list[tick()] = tick();
    list[tick()] += 7;
    list[tick()]++;
    show4(vec4(list[1], list[3], list[4], clock)); //= 2, 7, 1, 4
    var i = n(0);
    let place = &list[i];
    i = 5;
    *place = 9;
    show2(vec2(list[0], list[5])); //= 9, 0
}

fn loads_happen_where_they_are_written() {
    var a = n(1);
    var b = n(2);
    let old = a;
    let sum = a + b;
    a = b;
    b = old;
    show3(vec3(a, b, sum)); //= 2, 1, 3
    var list = array(n(1), n(2), n(3));
    let before = list;
    list = array(list[2], list[0], list[1]);
    show4(vec4(list[0], list[1], list[2], before[n(0)])); //= 3, 1, 2, 1
    var v = vec3(n(1), n(2), n(3));
    v = v.zxy;
    show3(v); //= 3, 1, 2
    var pair = Pair(n(1), n(2));
    pair = Pair(pair.second, pair.first);
    show2(vec2(pair.first, pair.second)); //= 2, 1
    var m = mat2x2(f(1), 2, 3, 4);
    m = m * m;
    m = transpose(m);
    show4(vec4i(vec4(m[0], m[1]))); //= 7, 15, 10, 22
    let at_start = a;
    for (var turn = 0; turn < n(3); turn++) { a += at_start; }
    show(a); //= 8
}

fn probe() {
    operands_go_left_to_right();
    conditions_stop_early();
    places_are_found_once();
    loads_happen_where_they_are_written();
}
