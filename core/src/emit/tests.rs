use super::names::Names;
use super::{Parameter, translate};
use crate::backend::{Argument, Launch, Span, Wave};
use crate::native::Dialect;
use crate::wgsl::{Access, Kernel};
use crate::{Limits, Plan, Planner, Policy};

const TILES: &str = include_str!("samples/tiles.wgsl");
const LANGUAGE: &str = include_str!("samples/language.wgsl");

fn planned(source: &str, planner: Planner) -> (Kernel, Plan) {
    let kernel = Kernel::wgsl(source).build().unwrap();
    let plan = planner.plan_kernel(&kernel).unwrap();
    (kernel, plan)
}

fn translated(source: &str, planner: Planner, dialect: Dialect) -> String {
    let (kernel, plan) = planned(source, planner);
    let by_value: Vec<_> =
        kernel.bindings().iter().map(|binding| binding.access() == Access::Uniform).collect();
    translate(&kernel, &plan, &by_value, dialect).unwrap().source
}

fn h100() -> Planner {
    Planner::new(Limits::H100)
}

/// A kernel with this body, over a buffer `data`.
fn with_body(body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
         @compute @workgroup_size(1) fn main() {{ let x = data[0]; {body} }}"
    )
}

#[test]
fn snapshots() {
    let mixed = h100().with_on_chip_limit(1100);
    insta::assert_snapshot!("tiles_on_chip_cuda", translated(TILES, h100(), Dialect::Cuda));
    insta::assert_snapshot!("tiles_mixed_cuda", translated(TILES, mixed, Dialect::Cuda));
    insta::assert_snapshot!("tiles_mixed_opencl", translated(TILES, mixed, Dialect::OpenCl));
    insta::assert_snapshot!("language_cuda", translated(LANGUAGE, h100(), Dialect::Cuda));
    insta::assert_snapshot!("language_opencl", translated(LANGUAGE, h100(), Dialect::OpenCl));
}

#[test]
fn barriers_fence_global_memory_only_if_the_plan_spills() {
    for (planner, spills) in [(h100(), false), (h100().with_policy(Policy::Global), true)] {
        let source = translated(TILES, planner, Dialect::OpenCl);
        let barriers = source.lines().filter(|line| line.contains("barrier("));
        assert_eq!(
            barriers.map(|line| line.contains("CLK_GLOBAL_MEM_FENCE")).collect::<Vec<_>>(),
            [spills; 3]
        );
    }
}

#[test]
fn long_chains_do_not_nest() {
    let sum = format!("data[1] = x{};", " / x".repeat(150));
    let choice = format!("if x == 0 {{ data[1] = 1; }}{}", " else if x == 1 { data[1] = 2; }".repeat(100));
    for body in [sum, choice] {
        let source = translated(&with_body(&body), h100(), Dialect::OpenCl);
        let depths = source.chars().scan(0, |depth, c| {
            *depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
            Some(*depth)
        });
        assert!(depths.max() < Some(16), "{source}");
    }
}

#[test]
fn names_change_only_where_they_must() {
    let mut names = Names::default();
    let wanted =
        ["row", "row", "row_2", "N", "M_PI", "M_PI", "float4", "expf", "vec3f_add", "_x", "δ", "step"];
    let given = [
        "row",
        "row_2",
        "row_2_2",
        "N",
        "M_PI_",
        "M_PI_2_",
        "float4_",
        "expf_",
        "vec3f_add_",
        "x",
        "u3b4",
        "step",
    ];
    assert_eq!(wanted.map(|name| names.claim(name)), given);
}

#[test]
fn another_kernels_plan_is_refused() {
    let (kernel, _) = planned(TILES, h100());
    for other in [with_body(""), TILES.replace("SIDE = 16", "SIDE = 8")] {
        let error = translate(&kernel, &planned(&other, h100()).1, &[false; 4], Dialect::Cuda).unwrap_err();
        assert_eq!(
            error.to_string(),
            "emit: the plan is not this kernel's: it does not place `tile_a` as declared"
        );
    }
}

#[test]
fn a_launch_gives_lengths_and_keeps_its_shape_where_it_can() {
    let (kernel, plan) = planned(LANGUAGE, h100());
    let signature = translate(&kernel, &plan, &[true, false], Dialect::Cuda).unwrap().signature;
    let particles = Span { memory: &(), offset: 64, bytes: 16 + 5 * 32 };
    let arguments = [Argument::Value(&[0; 48]), Argument::Memory(particles)];
    let mut launch =
        Launch { grid: [4, 3, 2], threads: [8, 2, 2], plan: &plan, spill: None, arguments: &arguments };
    let (whole, part) = (Wave { first: 0, groups: 24 }, Wave { first: 20, groups: 4 });

    let word = |parameter| if let Parameter::Word(word) = parameter { Some(word) } else { None };
    let words: Vec<_> = signature.parameters(&launch, part).map(word).collect();
    assert_eq!(words, [None, None, Some(5), Some(20), Some(4), Some(3), Some(2)]);
    assert_eq!(signature.geometry(&launch, whole), ([4, 3, 2], [32, 1, 1]));
    assert_eq!(signature.geometry(&launch, part).0, [4, 1, 1]);
    launch.spill = Some(particles);
    assert_eq!(signature.geometry(&launch, whole).0, [24, 1, 1]);
    (launch.spill, launch.grid) = (None, [1, 70_000, 1]);
    assert_eq!(signature.geometry(&launch, Wave { first: 0, groups: 70_000 }).0, [70_000, 1, 1]);
}
