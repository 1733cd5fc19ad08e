use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::Limits;
use crate::wgsl::Kernel;

const F32: ElementType = ElementType::F32;

fn spaces(plan: &Plan) -> Vec<Space> {
    plan.arrays().iter().map(Placement::space).collect()
}

fn sweep(columns: u64) -> Plan {
    let rows = [Scratch::array("a", F32, columns), Scratch::array("b", F32, columns)];
    Planner::new(Limits::H100).with_threads(1024).plan(&rows).unwrap()
}

#[test]
fn two_rows_go_from_default_through_opt_in_and_mixed_to_global() {
    assert_eq!(sweep(2048).arrays()[1].reason(), Reason::Fits);
    assert_eq!(sweep(28_000).arrays()[1].reason(), Reason::OptIn { default_bytes: 49_152 });
    assert_eq!(spaces(&sweep(32_768)), [Space::OnChip, Space::Global]);
    assert_eq!(sweep(32_768).arrays()[1].reason(), Reason::Displaced { left: 101_376 });
    assert_eq!(sweep(131_072).arrays()[0].reason(), Reason::TooLarge { available: 232_448 });
}

#[test]
fn the_advertised_maximum_fits_and_one_more_byte_does_not() {
    let plan = |len| Planner::new(Limits::H100).plan(&[Scratch::array("a", ElementType::U8, len)]).unwrap();
    assert!(!plan(232_448).spills());
    assert!(plan(232_449).spills());
}

#[test]
fn static_bytes_and_their_padding_count() {
    let planner = Planner::new(Limits::H100).with_on_chip_limit(1024).with_static_bytes(4);
    let plan = |len| planner.plan(&[Scratch::array("a", ElementType::F64, len)]).unwrap();
    assert!(!plan(127).spills());
    assert!(plan(128).spills());
}

#[test]
fn webgpu_rounds_each_variable_to_16_bytes() {
    let arrays = [Scratch::value("flag", ElementType::U32), Scratch::array("a", F32, 4093)];
    assert_eq!(spaces(&Planner::new(Limits::WEBGPU).plan(&arrays).unwrap()), [Space::OnChip, Space::Global]);
}

#[test]
fn priority_beats_declaration_order() {
    let arrays = [Scratch::array("cold", F32, 40_000), Scratch::array("hot", F32, 40_000).with_priority(1)];
    assert_eq!(spaces(&Planner::new(Limits::H100).plan(&arrays).unwrap()), [Space::Global, Space::OnChip]);
}

#[test]
fn an_unmet_pin_names_the_bytes() {
    let error = Planner::new(Limits::T4).plan(&[Scratch::array("a", F32, 20_000).pinned(Space::OnChip)]);
    assert_eq!(error, Err(Error::DoesNotFit { array: "a".into(), wanted: 80_000, available: 65_536 }));
}

#[test]
fn unsound_declarations_are_refused() {
    let refusal = |arrays: &[Scratch]| Planner::new(Limits::H100).plan(arrays).unwrap_err().to_string();
    let half = |name| Scratch::array(name, ElementType::U8, u64::MAX / 2 + 1);
    assert!(refusal(&[Scratch::array("a", F32, u64::MAX)]).contains("`a` is over 2^64 bytes"));
    assert!(refusal(&[half("a"), half("b")]).contains("together"));
    assert!(refusal(&[Scratch::value("a", F32), Scratch::value("a", F32)]).contains("two scratch arrays"));
    assert!(refusal(&[Scratch::value("a", F32).aligned(24)]).contains("alignment 24"));
    assert!(refusal(&[Scratch::value("a", ElementType::new("odd", 6, 4))]).contains("6 bytes"));
}

#[test]
fn what_a_launch_would_refuse_is_refused() {
    let webgpu = Planner::new(Limits::WEBGPU);
    assert!(webgpu.with_threads(257).plan(&[]).unwrap_err().to_string().contains("257 threads per group"));
    for (planner, most) in [(webgpu, 1 << 25), (Planner::new(Limits::H100), 1 << 28)] {
        assert_eq!(planner.plan(&[Scratch::array("a", F32, most)]).unwrap().slice_stride(), 4 * most);
        assert!(matches!(planner.plan(&[Scratch::array("a", F32, most + 1)]), Err(Error::Limit { .. })));
    }
}

#[test]
fn waves_stay_in_l2_only_where_every_multiprocessor_stays_busy() {
    let planner = Planner::new(Limits::H100).with_threads(1024).with_policy(Policy::Global);
    let wave = |len| planner.plan(&[Scratch::array("a", F32, len)]).unwrap().groups_per_wave();
    assert_eq!(wave(65_536), 132);
    assert_eq!(wave(262_144), 256);
    let small_groups = planner.with_threads(64).plan(&[Scratch::array("a", F32, 65_536)]).unwrap();
    assert_eq!(small_groups.groups_per_wave(), 1024);
}

#[test]
fn a_plan_prints_as_a_table() {
    let expected = "\
array  type        space    offset   bytes  reason
a      f32[32768]  on-chip       0  131072  fits by opting in above 49152 bytes
b      f32[32768]  global        0  131072  only 101376 bytes are left after arrays of higher priority or declared earlier
on chip: 131072 of 232448 bytes; resident groups per multiprocessor: 1
global: 131072 bytes per group; waves of up to 264 groups, so that their slices stay in L2";
    assert_eq!(sweep(32_768).to_string(), expected);
}

#[test]
fn an_array_a_little_too_large_keeps_its_head_on_chip() {
    let kernel = |threads: u32, len: u32, also: &str| {
        let source = format!(
            "var<workgroup> a: array<f32, {len}>; var<workgroup> b: array<f32, {len}>;
             @compute @workgroup_size({threads}) fn main() {{ a[0] = a[1] + b[2]; {also} }}"
        );
        Kernel::wgsl(source).build().unwrap()
    };
    let head = |planner: Planner, threads, len, also| {
        let plan = planner.plan_kernel(&kernel(threads, len, also)).unwrap();
        assert!(plan.on_chip_bytes() <= planner.on_chip_limit());
        plan.arrays().iter().map(Placement::head_bytes).collect::<Vec<_>>()
    };
    let h100 = Planner::new(Limits::H100);
    let with_large_l2 = Planner::new(Limits { l2_bytes: 1 << 30, ..Limits::H100 });
    assert_eq!(head(h100, 1024, 60_000, ""), [227 << 10, 0]);
    assert_eq!(head(with_large_l2, 1024, 80_000, ""), [227 << 10, 0]);
    assert_eq!(head(Planner::new(Limits::T4), 256, 17_000, ""), [64 << 10, 0]);
    for (why, heads) in [
        ("another array has the chip", head(h100, 1024, 30_000, "")),
        ("under two thirds would fit", head(with_large_l2, 1024, 90_000, "")),
        ("the rest would miss L2", head(h100, 1024, 70_000, "")),
        ("too few threads", head(h100, 256, 60_000, "")),
        ("copied whole", head(h100, 1024, 60_000, "b = a;")),
        ("the policy", head(h100.with_policy(Policy::Global), 1024, 60_000, "")),
        ("no opting in", head(Planner::new(Limits::WEBGPU), 256, 5000, "")),
    ] {
        assert_eq!(heads, [0, 0], "{why}");
    }

    let kernel = kernel(1024, 60_000, "");
    assert_eq!(
        h100.plan_kernel(&kernel).unwrap().groups_per_wave(),
        132,
        "the rest of each slice fits in L2"
    );
    let for_native_code = h100.with_threads(1024).plan(kernel.scratch()).unwrap();
    assert_eq!(for_native_code.on_chip_bytes(), 0);
}

fn any_arrays() -> impl Strategy<Value = Vec<Scratch>> {
    let types = prop::sample::select(vec!["u8", "u16", "f32", "f64", "float3", "float4"]);
    let len = prop_oneof![0..40u64, 0..4000u64, 0..80_000u64];
    prop::collection::vec((types, len, 0..8u32, -2..3i32, 0..8u8), 0..8).prop_map(|arrays| {
        let declare = |(i, (ty, len, align, priority, pin)): (usize, (&str, u64, u32, i32, u8))| {
            let array = Scratch::array(format!("a{i}"), ty.parse::<ElementType>().unwrap(), len);
            let array = array.aligned(1 << align).with_priority(priority);
            if pin == 0 { array.pinned(Space::Global) } else { array }
        };
        arrays.into_iter().enumerate().map(declare).collect()
    })
}

fn any_planner() -> impl Strategy<Value = Planner> {
    let limits = prop::sample::select(vec![Limits::H100, Limits::T4, Limits::RTX_4090, Limits::WEBGPU]);
    (limits, 200..300_000u64, 0..200u64, 0..1u64 << 29).prop_map(|(limits, on_chip, own, spill)| {
        Planner::new(limits).with_on_chip_limit(on_chip).with_static_bytes(own).with_spill_limit(spill)
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 1000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn arrays_are_aligned_disjoint_and_within_bounds(arrays in any_arrays(), planner in any_planner()) {
        let plan = planner.plan(&arrays).unwrap();
        prop_assert!(plan.on_chip_bytes() + plan.static_bytes() <= planner.on_chip_limit());
        for (i, a) in plan.arrays().iter().enumerate() {
            let total = if a.space() == Space::OnChip { plan.on_chip_bytes() } else { plan.global_bytes_per_group() };
            prop_assert_eq!(a.offset() % arrays[i].align(), 0);
            prop_assert!(a.offset() + a.bytes() <= total);
            prop_assert!(arrays[i].pin().is_none_or(|pin| pin == a.space()));
            for b in plan.arrays()[..i].iter().filter(|b| b.space() == a.space()) {
                prop_assert!(a.offset() + a.bytes() <= b.offset() || b.offset() + b.bytes() <= a.offset());
            }
        }
    }

    #[test]
    fn no_spilled_array_would_still_fit(arrays in any_arrays(), planner in any_planner()) {
        let plan = planner.plan(&arrays).unwrap();
        let pinned: Vec<_> = plan.arrays().iter().map(|a| a.scratch().clone().pinned(a.space())).collect();
        for i in (0..arrays.len()).filter(|&i| arrays[i].pin().is_none() && spaces(&plan)[i] == Space::Global) {
            let mut moved = pinned.clone();
            moved[i] = arrays[i].clone().pinned(Space::OnChip);
            let refused = matches!(planner.plan(&moved), Err(Error::DoesNotFit { .. }));
            prop_assert!(refused);
        }
    }

    #[test]
    fn spill_memory_is_bounded_whatever_the_grid(arrays in any_arrays(), planner in any_planner()) {
        let plan = planner.plan(&arrays).unwrap();
        prop_assert!(plan.groups_per_wave() >= 1);
        prop_assert!(plan.slice_stride() >= plan.global_bytes_per_group());
        prop_assert!(plan.spill_bytes(u64::MAX) <= planner.spill_limit.max(plan.slice_stride()));
    }
}
