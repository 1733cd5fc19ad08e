use super::*;
use crate::{DType, Limits, Planner, Reason, Space};

const SWEEP: &str = "override N: u32;
@group(0) @binding(1) var<storage, read_write> data: array<f32>;
var<workgroup> cold: array<f32, N>;
var<workgroup> hot: array<f32, N>;
var<workgroup> same: array<f32, 8>;
var<workgroup> unused: array<f32, 9>;
fn step(i: u32) { hot[i] += 1.0; }
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
    cold[i] = data[i];
    for (var turn = 0; turn < 9; turn++) { step(i); }
    data[i] = cold[i] + hot[i] + same[0];
}";

fn refusal(builder: KernelBuilder) -> String {
    builder.named("k.wgsl").build().unwrap_err().to_string()
}

#[test]
fn overrides_size_the_scratch_arrays() {
    for len in [8, 1 << 20] {
        let kernel = Kernel::wgsl(SWEEP).set("N", len).build().unwrap();
        let sizes: Vec<_> =
            kernel.scratch().iter().map(|a| (a.name(), a.dimensions().product::<u64>())).collect();
        assert_eq!(sizes, [("cold", len as u64), ("hot", len as u64), ("same", 8)]);
        assert!(kernel.module().overrides.is_empty());
    }
}

#[test]
fn an_override_may_follow_an_array_sized_by_an_expression() {
    let source = "override N = 4u; var<workgroup> a: array<u32, 2 * N + 1>; override LATER = 3u;
        @compute @workgroup_size(1) fn main() { a[0] = LATER; }";
    assert_eq!(Kernel::wgsl(source).build().unwrap().scratch()[0].dimensions().product::<u64>(), 9);
}

#[test]
fn the_array_used_in_a_loop_stays_on_chip_unless_told_otherwise() {
    let hot = |builder: KernelBuilder| {
        let plan =
            Planner::new(Limits::H100).plan_kernel(&builder.set("N", 32_768).build().unwrap()).unwrap();
        plan.array("hot").unwrap().space()
    };
    assert_eq!(hot(Kernel::wgsl(SWEEP)), Space::OnChip);
    assert_eq!(hot(Kernel::wgsl(SWEEP).priority("cold", 0)), Space::Global);
    assert_eq!(hot(Kernel::wgsl(SWEEP).pin("hot", Space::Global)), Space::Global);
}

#[test]
fn a_seldom_used_array_makes_way_for_more_threads() {
    let source =
        "override THREADS: u32; var<workgroup> row: array<f32, 40000>; var<workgroup> hot: array<f32, 64>;
        @compute @workgroup_size(THREADS) fn main(@builtin(local_invocation_index) i: u32) {
            row[i] = 1.0;
            for (var a = 0; a < 9; a++) { for (var b = 0; b < 9; b++) { hot[i] += 1.0; } }
        }";
    let reason = |builder: KernelBuilder, threads: u32| {
        let kernel = builder.set("THREADS", threads).build().unwrap();
        Planner::new(Limits::H100).plan_kernel(&kernel).unwrap().arrays()[0].reason()
    };
    let fits = Reason::OptIn { default_bytes: 49_152 };
    assert_eq!(reason(Kernel::wgsl(source), 64), Reason::Occupancy { threads: 64 });
    assert_eq!(reason(Kernel::wgsl(source), 512), fits);
    assert_eq!(reason(Kernel::wgsl(source).priority("row", 1), 64), fits);
    let kernel = Kernel::wgsl(source).set("THREADS", 256).build().unwrap();
    let cramped = Planner::new(Limits::H100).with_on_chip_limit(1024).plan_kernel(&kernel).unwrap();
    assert!(
        cramped.to_string().ends_with("within the spill limit"),
        "L2 is not worth fewer groups:\n{cramped}"
    );
    // One loop may outrun a nest of them, and one of unknown length may do anything.
    for (head, spills) in [("k < 4; k += 2", true), ("k < 1000; k++", false), ("k < i; k++", false)] {
        let source =
            source.replace("row[i] = 1.0;", &format!("for (var k = 0u; {head}) {{ row[i] = 1.0; }}"));
        assert_eq!(reason(Kernel::wgsl(source), 64) != fits, spills, "{head}");
    }
}

#[test]
fn bad_overrides_are_named_with_their_line() {
    let unset = refusal(Kernel::wgsl(SWEEP));
    assert!(unset.contains("override `N` has no default") && unset.contains("k.wgsl:1:"), "{unset}");
    assert!(refusal(Kernel::wgsl(SWEEP).set("M", 1)).contains("no override `M`; there are: `N`"));
    assert!(refusal(Kernel::wgsl(SWEEP).set("N", 1.5)).contains("cannot hold 1.5"));
    assert!(refusal(Kernel::wgsl(SWEEP).set("N", 1u64 << 32)).contains("cannot hold 4294967296"));
    assert!(
        refusal(Kernel::wgsl(SWEEP).set("N", 0))
            .contains("`cold` has no elements, or too many\n  --> k.wgsl:3:")
    );
}

#[test]
fn a_syntax_error_shows_its_line() {
    let message = refusal(Kernel::wgsl("\n\nfn f() { let x = ; }"));
    assert!(message.contains("k.wgsl:3:") && message.contains("let x = ;"), "{message}");
}

#[test]
fn unsupported_features_are_refused_with_their_line() {
    let main = "@compute @workgroup_size(1) fn main";
    for (feature, source) in [
        (
            "textures",
            format!(
                "\n@group(0) @binding(0) var t: texture_2d<f32>;\n{main}() {{ _ = textureDimensions(t); }}"
            ),
        ),
        ("subgroups", format!("{main}() {{\n _ = subgroupAdd(1u); }}")),
        ("f16", format!("enable f16;\nvar<workgroup> h: f16;\n{main}() {{ h = 1h; }}")),
    ] {
        let message = refusal(Kernel::wgsl(source));
        assert!(
            message.contains(&format!("does not support {feature}")) && message.contains("k.wgsl:2:"),
            "{message}"
        );
    }
}

#[test]
fn a_nested_alignment_that_would_be_lost_is_refused() {
    let nest = |attribute| {
        Kernel::wgsl(format!(
            "struct A {{ a: f32, @align(16) b: vec2f }}\nstruct B {{ h: f32, {attribute} a: A }}
             @group(0) @binding(0) var<storage, read_write> b: B;
             @compute @workgroup_size(1) fn main() {{ b.h = b.a.a; }}"
        ))
    };
    let message = refusal(nest(""));
    assert!(message.contains("inheriting `@align`") && message.contains("k.wgsl:2:"), "{message}");
    assert_eq!(nest("@align(16)").build().unwrap().bindings()[0].scalars().nth(1), Some((16, DType::F32)));
}

#[test]
fn one_of_several_entry_points_must_be_chosen() {
    let source = "@compute @workgroup_size(1) fn a() {}\n@compute @workgroup_size(2, 3) fn b() {}";
    assert!(refusal(Kernel::wgsl(source)).contains("choose one of `a`, `b`"));
    assert_eq!(Kernel::wgsl(source).entry("b").build().unwrap().threads(), [2, 3, 1]);
}

#[test]
fn bindings_give_the_padded_layout() {
    let source = "struct S { n: u32, m: mat3x3f, points: array<vec3f> }
        @group(0) @binding(0) var<storage> s: S;
        var<workgroup> flags: array<bool, 10>;
        @compute @workgroup_size(1) fn main() { flags[0] = s.n > 0; }";
    let kernel = Kernel::wgsl(source).build().unwrap();
    let s = kernel.binding("s").unwrap();
    assert_eq!(
        (s.access(), s.dtype(), s.min_bytes(), s.stride(), s.bytes_for(2)),
        (Access::Read, None, 80, Some(16), 96)
    );
    let offsets: Vec<_> = s.scalars().take(14).map(|(at, _)| at).collect();
    assert_eq!(offsets, [0, 16, 20, 24, 32, 36, 40, 48, 52, 56, 64, 68, 72, 80]);
    assert_eq!(s.scalars().next(), Some((0, DType::U32)));
    assert_eq!(kernel.scratch()[0].element().bytes(), 4);
}
