//! What the interpreter must get right beyond the language itself.

use onchip::{Error, Kernel};

use super::on_cpu;
use crate::cases::Case;
use crate::compare::assert_same;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        on_cpu("interpreter::threads_part_and_meet", threads_part_and_meet),
        on_cpu("interpreter::threads_take_turns_at_a_lock", threads_take_turns_at_a_lock),
        on_cpu("interpreter::a_group_waits_for_the_one_before", a_group_waits_for_the_one_before),
        on_cpu("interpreter::calls_are_not_inlined", calls_are_not_inlined),
        on_cpu("interpreter::large_private_arrays", large_private_arrays),
    ]
}

/// Runs a kernel whose one binding is `out`, an array of `len` zeros.
fn run(rig: &Rig, source: &str, groups: u32, len: usize) -> onchip::Result<Vec<u32>> {
    let kernel = Kernel::wgsl(source).build()?;
    let mut out = rig.device.upload(&vec![0u32; len])?;
    rig.device.launch(&kernel, groups).output("out", &mut out).run()?;
    out.to_vec()
}

fn threads_part_and_meet(rig: &Rig) -> Outcome {
    let steps = |mut n: u32| {
        let mut steps = 0;
        while n != 1 {
            (n, steps) = (if n.is_multiple_of(2) { n / 2 } else { 3 * n + 1 }, steps + 1);
        }
        steps
    };
    let expected: Vec<_> = (0..300).map(|i| steps(i / 100 * 100 + 100 - i % 100)).collect();
    assert_same(&run(rig, include_str!("kernels/collatz.wgsl"), 3, 300)?, &expected, "steps");
    Ok(())
}

fn threads_take_turns_at_a_lock(rig: &Rig) -> Outcome {
    assert_same(&run(rig, include_str!("kernels/lock.wgsl"), 2, 2 * 96)?, &[96 * 97 / 2; 2 * 96], "totals");
    Ok(())
}

fn a_group_waits_for_the_one_before(rig: &Rig) -> Outcome {
    let expected: Vec<_> = (1..=50).collect();
    assert_same(&run(rig, include_str!("kernels/chain.wgsl"), 50, 50)?, &expected, "links");
    Ok(())
}

fn calls_are_not_inlined(rig: &Rig) -> Outcome {
    let level = |i| {
        format!("fn f{i}(x: u32) -> u32 {{ if x > 0 {{ return f{0}(x) + 1; }} return f{0}(7); }}\n", i - 1)
    };
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
         fn f0(x: u32) -> u32 {{ return x; }}
         {}
         @compute @workgroup_size(2)
         fn main(@builtin(local_invocation_index) t: u32) {{ out[t] = f60(t); }}",
        (1..=60).map(level).collect::<String>()
    );
    assert_same(&run(rig, &source, 1, 2)?, &[7 + 59, 1 + 60], "depths");
    Ok(())
}

fn large_private_arrays(rig: &Rig) -> Outcome {
    let source = |len: u32| {
        format!(
            "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
             @compute @workgroup_size(4)
             fn main(@builtin(global_invocation_id) id: vec3u) {{
                 var table: array<u32, {len}>;
                 table[{len} - 1 - id.x % 4] += id.x;
                 out[id.x] = table[{len} - 1 - id.x % 4] + table[id.x + {len}];
             }}"
        )
    };
    assert_same(&run(rig, &source(1 << 20), 2, 8)?, &[0, 1, 2, 3, 8, 5, 6, 7], "elements");
    let refusal = run(rig, &source(1 << 28), 2, 8);
    assert!(
        matches!(&refusal, Err(Error::Kernel { message, .. }) if message.contains("4 GiB")),
        "{refusal:?}"
    );
    Ok(())
}
