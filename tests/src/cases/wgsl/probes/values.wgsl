alias Row = array<i32, 3>;

struct Inner { flag: bool, position: vec3f, weight: f32 }
struct Outer { id: u32, parts: array<Inner, 2>, basis: mat3x2f, rows: array<Row, 2> }

const PRIMES = array(2, 3, 5, 7, 11);
const GRID = array(vec2(1, 2), vec2(3, 4));
const UNIT = Inner(true, vec3(1, 2, 3), 4);
const TURN = mat2x2f(0, 1, -1, 0);
const_assert PRIMES[4] == 11;

var<private> blank: Outer;
var<private> preset = Inner(true, vec3(5, 6, 7), 8);
var<private> counts = Row(10, 20, 30);
var<private> mine: u32 = 3;

fn reversed(row: Row) -> Row { return Row(row[2], row[1], row[0]); }

fn heavier(original: Outer) -> Outer {
    var copy = original;
    copy.parts[n(1)].weight += 1;
    return copy;
}

fn constants() {
    show3(vec3(PRIMES[n(3)], GRID[n(1)][n(0)], GRID[n(0)].y)); //= 7, 3, 2
    show_f(UNIT.position[n(2)] + UNIT.weight); //= 7
    show2(vec2i(TURN * vec2(f(3), 4))); //= -4, 3
    show2(vec2i(TURN[n(1)])); //= -1, 0
    show(array(4, 5, 6)[n(1)]); //= 5
}

fn private_variables() {
    show_b(blank.parts[n(1)].flag); //= 0
    show_f(blank.basis[n(2)].y + blank.parts[0].position.z); //= 0
    show3(vec3i(preset.position)); //= 5, 6, 7
    // Each thread of each group has its own.
    counts[n(1)] += 1;
    mine += thread;
    blank.rows[1][n(2)] += 4;
    show3(vec3(counts[1], i32(mine - thread), blank.rows[n(1)][2])); //= 21, 3, 4
}

fn copies_are_deep() {
    var outer = Outer();
    outer.parts[n(1)] = UNIT;
    outer.parts[1].position = vec3(f(9));
    outer.rows[n(0)] = reversed(Row(n(1), 2, 3));
    let other = heavier(outer);
    outer.rows[1] = outer.rows[0];
    outer.rows[0][0] = 8;
    show2(vec2i(vec2(outer.parts[1].weight, other.parts[n(1)].weight))); //= 4, 5
    show3(vec3(outer.rows[1][0], other.rows[n(0)][n(0)], other.rows[1][0])); //= 3, 3, 0
    show(reversed(counts)[n(0)]); //= 30
}

fn vectors() {
    var v = vec4(vec2(n(1), 2), vec2(3, n(4)));
    v[n(2)] = 30;
    v.a += 36;
    v[n(0)]--;
    show4(v); //= 0, 2, 30, 40
    show3(v.wzy.zzx); //= 2, 2, 40
    show((v + 1)[n(3)]); //= 41
    show4(vec4(n(7), v.yz, 8)); //= 7, 2, 30, 8
    v *= 3;
    v >>= vec4(u(1));
    v %= n(7);
    v |= vec4(8);
    show4(v); //= 8, 11, 11, 12
    var flags = vec3(n(1) == 1, false, false);
    flags[n(2)] = true;
    show3(vec3i(flags)); //= 1, 0, 1
}

fn matrices() {
    var m = mat3x3(f(1), 2, 3, 4, 5, 6, 7, 8, 9);
    m[n(1)] = vec3(40, 50, 60);
    m[n(2)][n(0)] = 70;
    m[0].z += 27;
    m *= 2.0;
    m -= mat3x3f();
    show3(vec3i(m * vec3(1, 0, 1))); //= 142, 20, 78
    let fixed = m;
    show_f(fixed[n(1)][n(2)]); //= 120
    var v = vec2(f(1), 2);
    v *= TURN;
    show2(vec2i(v)); //= 2, -1
}

fn probe() {
    constants();
    private_variables();
    copies_are_deep();
    vectors();
    matrices();
    let parts = modf(vec2(f(-2.75), 1.5));
    var split = frexp(f(48));
    split.exp += 1;
    show4(vec4i(vec4(parts.whole, parts.fract * 4))); //= -2, 1, -3, 2
    show2(vec2(i32(split.fract * 4), split.exp)); //= 3, 7
}
