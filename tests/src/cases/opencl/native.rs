//! OpenCL C kernels with named scratch.

use onchip::{Device, ElementType, NativeKernel, Policy, Scratch, Space};

use super::{kernel, reopened, run};
use crate::cases::{Case, Scope};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Guarded, Outcome, Placing, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("native::any_length", Scope::Kernel, any_length),
        Case::new("native::ids_across_waves", Scope::Kernel, ids_across_waves),
        Case::new("native::many_types", Scope::Kernel, many_types),
        Case::new("native::around_the_limit", Scope::Device, around_the_limit),
        Case::new("native::lengths_do_not_recompile", Scope::Device, lengths_do_not_recompile),
        Case::new("native::spill_memory_is_bounded", Scope::Device, spill_memory_is_bounded).heavy(),
    ]
}

/// Runs `rows.cl` and checks its output. It gives the spaces of the two arrays.
fn rows(rig: &Rig, device: &Device, groups: u32, n: usize) -> Outcome<Vec<Space>> {
    let kernel = kernel(include_str!("kernels/rows.cl"), "rows");
    let data = rig.random(groups as usize * n, |rng| rng.u32(..1 << 30));
    let (input, weight) = (Guarded::new(device, &data, 1)?, Guarded::new(device, &[5u32], 2)?);
    let mut output = Guarded::new(device, &vec![0u32; data.len()], 3)?;
    let launch = device
        .launch_native(&kernel, groups, 64)
        .scratch(Scratch::array("row", ElementType::U32, n as u64))
        .scratch(Scratch::array("reversed", ElementType::U32, n as u64))
        .input(input.input())
        .input(weight.input())
        .output(output.output())
        .value(n as u32);
    let plan = run(rig, launch)?;
    let of_row =
        |row: &[u32]| (0..n).map(|i| row[n - 1 - i] + row[n - 1 - (i + 1) % n] + 5).collect::<Vec<_>>();
    let expected: Vec<_> = data.chunks(n.max(1)).flat_map(of_row).collect();
    assert_same(&output.read()?, &expected, &format!("{groups} rows of {n}"));
    Ok(plan.arrays().iter().map(|array| array.space()).collect())
}

fn any_length(rig: &Rig) -> Outcome {
    // Three slices at a time, for rows of 300.
    let device = rig.device.with_spill_limit(4 << 10);
    for n in rig.sizes(&[0, 1, 300], &[63, 65, 192, 193, 5000, 200_000]) {
        let spaces = rows(rig, &device, 7, n)?;
        if (rig.placing, n) == (Placing::Mixed, 300) {
            assert_eq!(spaces, [Space::OnChip, Space::Global]);
        }
    }
    Ok(())
}

fn around_the_limit(rig: &Rig) -> Outcome {
    let most = rig.device.info().limits.on_chip_bytes as usize / 8;
    assert_eq!(rows(rig, &rig.device, 2, most)?, [Space::OnChip; 2]);
    assert_eq!(rows(rig, &rig.device, 2, most + 1)?, [Space::OnChip, Space::Global]);
    Ok(())
}

fn lengths_do_not_recompile(rig: &Rig) -> Outcome {
    let device = reopened(rig)?;
    [10, 20, 333].into_iter().try_for_each(|n| rows(rig, &device, 2, n).map(drop))?;
    assert_eq!(device.stats().compilations, 1);
    Ok(())
}

fn ids_across_waves(rig: &Rig) -> Outcome {
    let kernel = kernel(include_str!("kernels/ids.cl"), "ids");
    let device = rig.device.with_spill_limit(7 * 2048);
    for (grid, threads) in [([5, 3, 2], [4, 2, 3]), ([17, 1, 1], [5, 1, 1]), ([1, 1, 9], [1, 3, 1])] {
        let size = [0, 1, 2].map(|axis| grid[axis] * threads[axis]);
        let of_thread = |thread: u32| {
            let id = [thread % size[0], thread / size[0] % size[1], thread / size[0] / size[1]];
            let first = [0, 1, 2].map(|axis| id[axis] - id[axis] % threads[axis]);
            let axes = (0..3).flat_map(move |a| [id[a] / threads[a], grid[a], id[a], size[a], 0]);
            axes.chain([first[0] + size[0] * (first[1] + size[1] * first[2])])
        };
        let expected: Vec<u32> = (0..size.iter().product()).flat_map(of_thread).collect();
        let mut output = rig.poisoned::<u32>(expected.len())?;
        let launch = device.launch_native(&kernel, grid, threads);
        let plan =
            run(rig, launch.scratch(Scratch::array("owner", ElementType::U32, 512)).output(output.output()))?;
        assert!(rig.placing == Placing::OnChip || plan.groups_per_wave() <= 7, "{plan}");
        assert_same(&output.read()?, &expected, &format!("{grid:?} groups of {threads:?}"));
    }
    Ok(())
}

fn many_types(rig: &Rig) -> Outcome {
    let kernel = kernel(include_str!("kernels/types.cl"), "types");
    let mut data = rig.guarded(&(0..258).collect::<Vec<u32>>())?;
    let launch = rig
        .device
        .launch_native(&kernel, 1, [16, 16])
        .scratch(Scratch::array("bytes", ElementType::U8, 3))
        .scratch(Scratch::value("single", ElementType::U32))
        .scratch(Scratch::array("pairs", ElementType::new("Pair", 16, 8), 3))
        .scratch(Scratch::array("wide", ElementType::F32, 3).aligned(128))
        .scratch(Scratch::array("tile", ElementType::U32, 16).by(33))
        .output(data.output());
    let plan = run(rig, launch)?;
    assert!(plan.static_bytes() >= 64, "{plan}");
    let transposed = (0..256).map(|i| i % 16 * 16 + i / 16);
    assert_same(
        &data.read()?,
        &transposed.chain([1000 + 3 - 20 + 200 + 10_000, 0]).collect::<Vec<_>>(),
        "data",
    );
    Ok(())
}

/// Slices for all groups at once would take 52 GB.
fn spill_memory_is_bounded(rig: &Rig) -> Outcome {
    const GROUPS: u32 = 100_000;
    let source = "__kernel void ends(__global uint* sums, uint last) {
        big[get_local_id(0) * last] = get_global_id(0);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) sums[get_group_id(0)] = big[0] + big[last];
    }";
    let (kernel, device) = (NativeKernel::opencl(source, "ends"), reopened(rig)?.with_policy(Policy::Global));
    let mut sums = device.zeros::<u32>(GROUPS as usize)?;
    let launch =
        device.launch_native(&kernel, GROUPS, 2).scratch(Scratch::array("big", ElementType::U32, 1 << 17));
    // SAFETY: the arguments match, and `big` has `last + 1` elements.
    unsafe { launch.output(&mut sums).value((1u32 << 17) - 1).run() }?;
    assert_same(&sums.to_vec()?, &(0..GROUPS).map(|group| 4 * group + 1).collect::<Vec<_>>(), "sums");
    assert!(device.stats().pooled_bytes <= 256 << 20, "{:?}", device.stats());

    let too_wide =
        device.launch_native(&kernel, [1, 70_000], 2).scratch(Scratch::array("big", ElementType::U32, 1));
    // SAFETY: it is refused.
    assert_refused(unsafe { too_wide.output(&mut sums).value(0u32).run() }, &["70000", "65535"]);
    Ok(())
}
