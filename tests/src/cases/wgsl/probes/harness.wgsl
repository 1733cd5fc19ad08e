
// What follows each probe.

const THREADS = 64u;
override SHOWN: u32;

@group(3) @binding(0) var<uniform> zero: i32;
@group(3) @binding(1) var<storage, read_write> shown: array<i32>;

var<private> thread: u32;
var<private> next_shown: u32;

// Values that no compiler can know.
fn n(value: i32) -> i32 { return value + zero; }
fn u(value: u32) -> u32 { return value + u32(zero); }
fn f(value: f32) -> f32 { return value + f32(zero); }

// Whether this thread is the one that writes what all will read.
fn writes() -> bool { return thread == THREADS - 1; }

fn show(value: i32) {
    shown[next_shown] = value;
    next_shown++;
}

fn show_u(value: u32) { show(i32(value)); }
fn show_f(value: f32) { show(i32(value)); }
fn show_b(value: bool) { show(i32(value)); }
fn show2(value: vec2i) { show(value.x); show(value.y); }
fn show3(value: vec3i) { show2(value.xy); show(value.z); }
fn show4(value: vec4i) { show3(value.xyz); show(value.w); }

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) index: u32) {
    thread = index;
    next_shown = id.x * SHOWN;
    probe();
}
