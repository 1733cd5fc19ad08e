use naga::valid::{Capabilities, ValidationFlags, Validator};
use onchip_core::{Limits, Planner, Policy};

use super::*;

const REVERSE: &str = include_str!("kernels/reverse.wgsl");
const FLAGS: &str = include_str!("kernels/flags.wgsl");

fn planned(source: &str, planner: Planner) -> (Kernel, Plan) {
    let kernel = Kernel::wgsl(source).build().unwrap();
    let plan = planner.plan_kernel(&kernel).unwrap();
    (kernel, plan)
}

fn webgpu() -> Planner {
    Planner::new(Limits::WEBGPU)
}

/// The emitted source, which must itself be a valid kernel with `on_chip` workgroup variables.
fn emitted(source: &str, planner: Planner, on_chip: usize) -> String {
    let (kernel, plan) = planned(source, planner);
    let text = emit_wgsl(&kernel, &plan).unwrap();
    assert_eq!(Kernel::wgsl(&text).build().unwrap().scratch().len(), on_chip);
    text
}

#[test]
fn on_chip_scratch_is_zeroed_and_clamped() {
    insta::assert_snapshot!(emitted(REVERSE, webgpu(), 2));
}

#[test]
fn a_mixed_plan_fences_both_spaces() {
    insta::assert_snapshot!(emitted(REVERSE, webgpu().with_on_chip_limit(64), 1));
}

#[test]
fn bools_spill_as_words() {
    insta::assert_snapshot!(emitted(FLAGS, webgpu().with_policy(Policy::Global), 0));
}

#[test]
fn another_kernels_plan_is_refused() {
    let error = emit_wgsl(&planned(REVERSE, webgpu()).0, &planned(FLAGS, webgpu()).1).unwrap_err();
    assert!(error.to_string().contains("the plan was made for other arrays"), "{error}");
}

#[test]
fn values_are_immediates_where_they_can_be() {
    let immediate = |ty: &str, read: &str, immediate_bytes| {
        let source = format!(
            "struct Pair {{ a: f32, b: vec3f }}
             @group(0) @binding(0) var<uniform> given: {ty};
             @group(0) @binding(1) var<uniform> after: f32;
             @group(0) @binding(2) var<storage, read_write> out: array<f32>;
             @compute @workgroup_size(1) fn main() {{ out[0] = {read} + after; }}"
        );
        let (kernel, plan) = planned(&source, webgpu());
        let target = Target { immediate_bytes, ..Target::PLAIN };
        let (module, interface) = rewrite(&kernel, &plan, &[true, true, false], target).unwrap();
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
        interface.parameters.immediate
    };
    assert!(immediate("f32", "given", 128));
    assert!(immediate("Pair", "given.b.z", 128));
    assert!(!immediate("Pair", "given.b.z", 64));
    assert!(!immediate("f32", "given", 0));
    assert!(!immediate("array<vec4f, 2>", "given[1].x", 128));
    assert!(!immediate("mat3x3f", "given[1].x", 256));
}
