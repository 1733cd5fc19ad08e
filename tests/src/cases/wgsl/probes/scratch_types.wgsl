struct Body { position: vec3f, id: u32, @align(32) spin: vec2i }
struct Node { bodies: array<Body, 2>, basis: mat3x3f, depth: i32 }

var<workgroup> single: i32;
var<workgroup> points: array<vec3f, 5>;
var<workgroup> odd: array<u32, 3>;
var<workgroup> wide: vec4u;
var<workgroup> cube: array<array<array<i32, 2>, 3>, 4>;
var<workgroup> nodes: array<Node, 2>;
var<workgroup> turn: mat2x2f;
var<workgroup> twin: array<u32, 3>;

fn sum(list: array<u32, 3>) -> u32 { return list[0] + list[1] + list[2]; }

fn starts_at_zero() {
    show4(vec4(single, i32(sum(odd) + sum(twin)), i32(wide.w), cube[n(3)][2][1])); //= 0, 0, 0, 0
    show4(vec4i(vec4(points[n(4)].z, nodes[1].basis[2].z, turn[1].y, f32(nodes[1].depth)))); //= 0, 0, 0, 0
}

fn write_parts() {
    single = n(-5);
    points[n(1)] = vec3(1, 2, 3);
    points[n(0)] = vec3(7);
    points[n(1)][n(2)] += 27;
    odd = array(u(1), 2, 3);
    wide = vec4(u(9));
    wide[n(2)] = 4;
    cube[n(3)][n(1)] = array(31, 32);
    nodes[0].bodies[n(1)].id = 11;
    nodes[0].bodies[n(1)].position = points[1];
    nodes[0].bodies[1].spin.y = -8;
    nodes[0].basis[n(2)] = vec3(4, 5, 6);
    nodes[0].depth = 2;
    turn = mat2x2(f(1), 2, 3, 4);
}

fn read_parts() {
    show(single); //= -5
    show4(vec4i(vec4(points[0].z, points[n(1)]))); //= 7, 1, 2, 30
    show4(vec4i(wide.wzyx)); //= 9, 4, 9, 9
    show3(vec3(cube[3][1][n(0)], cube[3][n(1)][1], cube[3][2][0])); //= 31, 32, 0
    let body = nodes[n(0)].bodies[1];
    show3(vec3(i32(body.position.z), i32(body.id), body.spin.y)); //= 30, 11, -8
    show2(vec2i(turn * vec2(1, 1))); //= 4, 6
}

fn write_wholes() {
    twin = odd;
    odd[0] = 100;
    nodes[n(1)] = nodes[0];
    nodes[0] = Node();
    var local = cube;
    local[0] = local[3];
    cube = local;
    let place = &points[n(4)];
    *place = nodes[1].basis[2];
    place.y *= 10;
    turn *= turn;
}

fn read_wholes() {
    show2(vec2i(vec2(sum(twin), sum(odd)))); //= 6, 105
    show4(vec4(nodes[0].depth, nodes[1].depth, nodes[1].bodies[1].spin.y, cube[0][1][1])); //= 0, 2, -8, 32
    show3(vec3i(points[4])); //= 4, 50, 6
    show_f(turn[n(1)][n(1)]); //= 22
}

fn probe() {
    starts_at_zero();
    workgroupBarrier();
    if writes() { write_parts(); }
    workgroupBarrier();
    read_parts();
    workgroupBarrier();
    if thread == 0 { write_wholes(); }
    workgroupBarrier();
    read_wholes();
}
