fn classify(x: i32) -> i32 {
    if x < 0 {
        return -1;
    } else if x == 0 {
        return 0;
    } else if x < 10 {
        if x == 5 { return 50; }
    } else {
        return 2;
    }
    return 1;
}

fn choose(x: i32) -> i32 {
    switch x {
        case 1, 2: { return 12; }
        case -2147483648: { return 99; }
        case 4, default, 5: { return 45; }
        case -3: {}
        case 6: {
            if x > 0 { break; }
            return 60;
        }
    }
    return 7;
}

fn first_factors(product: i32) -> vec2i {
    for (var a = 2; a < product; a++) {
        var b = a;
        loop {
            switch sign(a * b - product) {
                case 0: { return vec2(a, b); }
                default: {}
            }
            continuing {
                b++;
                break if a * b > product;
            }
        }
    }
    return vec2(1, product);
}

fn leaves_a_loop(start: i32) -> i32 {
    var x = start;
    loop {
        if x > 100 { return x; }
        x *= 3;
    }
    return -1;
}

fn count_from_zero() -> i32 {
    var count: i32;
    count++;
    return count;
}

fn branches() {
    show4(vec4(classify(n(-4)), classify(n(0)), classify(n(5)), classify(n(6)))); //= -1, 0, 50, 1
    show(classify(n(10))); //= 2
    show4(vec4(choose(n(1)), choose(n(2)), choose(n(3)), choose(n(5)))); //= 12, 12, 45, 45
    show3(vec3(choose(n(-3)), choose(n(6)), choose(n(-2147483648)))); //= 7, 7, 99
    switch u(0xffffffff) {
        case 0xffffffffu: { show(1); } //= 1
        default: { show(2); }
    }
    switch n(3) {
        default: { show(3); } //= 3
    }
    show2(first_factors(n(35))); //= 5, 7
    show2(first_factors(n(13))); //= 1, 13
    show(leaves_a_loop(n(2))); //= 162
}

fn switches_in_loops() {
    // `break` leaves the switch, and `continue` goes to the loop's next turn.
    for (var i = n(0); i < 5; i++) {
        switch i {
            case 0: { break; }
            case 1: { continue; }
            case 2: {
                switch i + n(1) {
                    case 3: { continue; }
                    default: {}
                }
                show(-1);
            }
            case 3: {
                for (var j = 0; j < 9; j++) {
                    if j == n(2) { break; }
                    if j == n(0) { continue; }
                    show(30 + j);
                }
            }
            default: { show(40); }
        }
        show(i); //= 0, 31, 3, 40, 4
    }
    var turns = 0;
    while turns < n(3) {
        turns++;
        switch turns {
            default: {
                if turns == 2 { continue; }
            }
        }
        show(turns); //= 1, 3
    }
}

fn continuing_blocks() {
    // `continue` runs the block, which sees what the body declared.
    var i = n(0);
    loop {
        let twice = 2 * i;
        var note = twice + 1;
        if i == 1 { continue; }
        note += 100;
        continuing {
            show2(vec2(twice, note)); //= 0, 101, 2, 3, 4, 105
            i++;
            break if twice >= 4;
        }
    }
    // The condition is evaluated after the block, unless a `let` took it earlier.
    var late = n(0);
    loop {
        continuing {
            late++;
            break if late == 3;
        }
    }
    var early = n(0);
    loop {
        let done = early == 3;
        continuing {
            early++;
            break if done;
        }
    }
    show2(vec2(late, early)); //= 3, 4
    // `break` skips the block, which may hold a loop of its own.
    var total = 0;
    var turn = n(0);
    loop {
        if turn == 3 { break; }
        continuing {
            for (var k = 0; k < 9; k++) {
                if k == 1 { continue; }
                if k == 3 { break; }
                total += 10 + k;
            }
            turn++;
        }
    }
    show(total); //= 66
}

fn variables_restart() {
    for (var turn = n(0); turn < 3; turn++) {
        var plain: i32;
        var given = 7;
        var list: array<i32, 3>;
        var pair: vec2i;
        var flag: bool;
        plain += 1;
        given += 1;
        list[turn] += 5;
        pair.y += 2;
        flag = !flag;
        show(plain + 10 * given + 100 * (list[0] + list[1] + list[2])); //= 581, 581, 581
        if turn == 2 { show3(vec3(pair.y, i32(flag), count_from_zero() + count_from_zero())); } //= 2, 1, 2
    }
}

fn scopes() {
    let x = n(1);
    {
        let x = x + 10;
        {
            var x = x * 2;
            x++;
            show(x); //= 23
        }
        show(x); //= 11
    }
    for (var x = x + 4; x < 6; x++) {
        let x = x * 100;
        show(x); //= 500
    }
    show(x); //= 1
}

fn probe() {
    branches();
    switches_in_loops();
    continuing_blocks();
    variables_restart();
    scopes();
    // A counter may wrap, and the loop still ends.
    var turns = 0;
    for (var i = n(2147483645); i > 0; i++) { turns++; }
    show(turns); //= 3
    if n(1) == 1 { return; }
    show(-1);
}
