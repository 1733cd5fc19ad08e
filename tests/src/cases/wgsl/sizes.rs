//! Shaders that are large in one way each, as generated shaders tend to be.

use onchip::{BackendKind, Kernel};

use super::apply;
use crate::cases::{Case, Scope};
use crate::compare::assert_same;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("long_loop", Scope::Device, long_loop).heavy(),
        Case::new("long_expression", Scope::Device, long_expression).heavy(),
        Case::new("long_else_if_chain", Scope::Device, long_else_if_chain).heavy(),
        Case::new("large_tables", Scope::Device, large_tables).heavy(),
        Case::new("large_value", Scope::Device, large_value),
        Case::new("readme_sieve", Scope::Kernel, readme_sieve).heavy(),
    ]
}

/// Checks a function of `x` whose body is `body`.
fn check(rig: &Rig, declarations: &str, body: &str, expected: impl Fn(u32) -> u32) -> Outcome {
    let kernel = Kernel::wgsl(format!(
        "@group(0) @binding(0) var<storage> input: array<u32>;
        @group(0) @binding(1) var<storage, read_write> output: array<u32>;
        {declarations}
        fn work(x: u32) -> u32 {{ {body} }}
        @compute @workgroup_size(4)
        fn main(@builtin(global_invocation_id) id: vec3u) {{ output[id.x] = work(input[id.x]); }}"
    ))
    .build()?;
    let input = [0, 1, 69, 99, 100, 299, 1000, 2046];
    assert_same(&apply(rig, &kernel, 2, &input, input.len())?, &input.map(expected), "results");
    Ok(())
}

/// Some software drivers end a loop after 65,535 turns.
fn long_loop(rig: &Rig) -> Outcome {
    let body = "var y = x; for (var i = 0u; i < 200000 + x; i++) { y = (y ^ i) * 31; } return y;";
    check(rig, "", body, |x| (0..200_000 + x).fold(x, |y, i| (y ^ i).wrapping_mul(31)))
}

/// C compilers limit the nesting of brackets, often to 256.
fn long_expression(rig: &Rig) -> Outcome {
    let terms: String = (1..300).map(|k| format!(" + (x ^ {k})")).collect();
    check(rig, "", &format!("return x{terms};"), |x| (0..300).map(|k| x ^ k).sum())
}

fn long_else_if_chain(rig: &Rig) -> Outcome {
    // lavapipe ignores conditions that are nested about 80 deep.
    let len = if rig.backend() == BackendKind::Wgpu && !rig.device.info().is_gpu { 70 } else { 100 };
    let arms: String = (0..len).map(|k| format!("if x == {k} {{ y = x * {k} + 1; }} else ")).collect();
    let body = format!("var y: u32; {arms} {{ y = 5; }} return y;");
    check(rig, "", &body, |x| if x < len { x * x + 1 } else { 5 })
}

/// WGSL promises that a constructor takes 2,047 elements.
fn large_tables(rig: &Rig) -> Outcome {
    let table = rig.random(2047, |rng| rng.u32(..1 << 30));
    let entries: String = table.iter().map(|entry| format!("{entry}u, ")).collect();
    let declarations = format!("const TABLE = array({entries}); var<private> marks: array<u32, 2048>;");
    let body = "marks[x] += TABLE[x]; return marks[x] + marks[2047 - x] + TABLE[2046 - x];";
    check(rig, &declarations, body, |x| table[x as usize] + table[2046 - x as usize])
}

/// CUDA and OpenCL take only a few kilobytes of parameters.
fn large_value(rig: &Rig) -> Outcome {
    let kernel = Kernel::wgsl(
        "@group(0) @binding(0) var<uniform> table: array<vec4u, 1024>;
        @group(0) @binding(1) var<storage, read_write> output: array<u32>;
        @compute @workgroup_size(64)
        fn main(@builtin(local_invocation_index) i: u32) { output[i] = table[16 * i + 15].w; }",
    )
    .build()?;
    let table: [u32; 4096] = std::array::from_fn(|i| i as u32);
    let mut output = rig.poisoned::<u32>(64)?;
    rig.device.launch(&kernel, 1).value("table", table).output("output", output.output()).run()?;
    assert_same(&output.read()?, &(63..4096).step_by(64).collect::<Vec<_>>(), "every 64th word");
    Ok(())
}

fn readme_sieve(rig: &Rig) -> Outcome {
    let kernel = Kernel::wgsl(include_str!("../../../../examples/kernels/primes.wgsl")).build()?;
    let mut counts = rig.poisoned::<u32>(6)?;
    rig.device_for(&kernel)?.launch(&kernel, 1).output("counts", counts.output()).run()?;
    assert_same(&counts.read()?, &[4, 25, 168, 1229, 9592, 78_498], "primes below each power of ten");
    Ok(())
}
