// Each float of each binding holds its own offset, in words.

struct Packed { position: vec3f, mass: f32, spin: vec2f }
struct Spaced { a: f32, @align(16) b: f32, @size(20) c: f32, d: vec2f, e: f32 }
struct Nested { head: f32, @align(16) inner: Spaced, tail: f32, grid: array<array<f32, 3>, 2> }
struct Matrices { a: f32, m2: mat2x2f, m3: mat3x3f, m32: mat3x2f, m23: mat2x3f, z: f32 }
struct Triple { x: f32, y: f32, z: f32 }
struct Open { count: f32, items: array<vec3f> }
struct Settings { gain: f32, m2: mat2x2f, m3: mat3x3f, taps: array<vec4f, 2>, parts: array<Packed, 2> }

@group(0) @binding(0) var<storage> packed: array<Packed>;
@group(0) @binding(5) var<storage, read> nested: Nested;
@group(1) @binding(0) var<storage> matrices: array<Matrices, 2>;
@group(1) @binding(1) var<storage> triples: array<Triple>;
@group(2) @binding(7) var<storage> open: Open;
@group(2) @binding(2) var<uniform> settings: Settings;

fn structs() {
    show3(vec3i(packed[n(1)].position)); //= 8, 9, 10
    show_f(packed[1].mass); //= 11
    let whole = packed[n(2)];
    show3(vec3i(vec3(whole.mass, whole.spin))); //= 19, 20, 21
    show_f(triples[n(5)].y); //= 16
    show3(vec3i(vec3(nested.inner.a, nested.inner.b, nested.inner.c))); //= 4, 8, 9
    let copy = nested;
    show4(vec4i(vec4(copy.inner.d, copy.inner.e, copy.tail))); //= 14, 15, 16, 20
    show2(vec2i(vec2(nested.grid[n(1)][n(0)], copy.grid[n(1)][n(2)]))); //= 24, 26
}

fn matrices_in_storage() {
    show4(vec4i(vec4(matrices[0].m2[0], matrices[0].m2[n(1)]))); //= 2, 3, 4, 5
    show3(vec3i(matrices[0].m3[n(2)])); //= 16, 17, 18
    show3(vec3i(matrices[0].m3 * vec3(1, 1, 0))); //= 20, 22, 24
    show_f(matrices[0].m32[n(2)][n(1)]); //= 25
    var copy = matrices[n(1)];
    show4(vec4i(vec4(copy.m23[1], copy.z))); //= 72, 73, 74, 76
}

fn runtime_sized_arrays() {
    show3(vec3i(open.items[n(2)])); //= 12, 13, 14
    show_f(open.items[n(3)][n(1)] + open.count); //= 17
    show3(vec3i(vec3(arrayLength(&packed), arrayLength(&triples), arrayLength(&open.items)))); //= 30, 80, 59
    let items = &open.items;
    show_f((*items)[arrayLength(items) - 1].z); //= 238
}

fn uniforms() {
    show2(vec2i(settings.m2[n(1)])); //= 4, 5
    show2(vec2i(settings.m2 * vec2(1, 1))); //= 6, 8
    show_f(settings.m3[n(1)][n(2)]); //= 14
    show_f(settings.taps[n(1)][n(3)]); //= 27
    let copy = settings;
    show3(vec3i(vec3(copy.m2[1].x, copy.parts[n(1)].mass, settings.parts[n(1)].spin.y))); //= 4, 39, 41
}

fn probe() {
    structs();
    matrices_in_storage();
    runtime_sized_arrays();
    uniforms();
}
