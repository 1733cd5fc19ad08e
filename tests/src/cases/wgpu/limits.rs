//! What wgpu limits: words, offsets, sizes, numbers of bindings and groups.

use std::fmt::Write;

use onchip::interop::wgpu_31::wgpu;
use onchip::{Device, Error, Kernel, Policy};

use super::own::{MIRROR, Own, mirror, mirrored};
use crate::cases::{Case, Scope};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Guarded, Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("partial_words_are_refused", Scope::Device, partial_words),
        Case::new("large_transfers_go_in_pieces", Scope::Device, large_transfers).heavy(),
        Case::new("sub_ranges_start_at_any_element", Scope::Device, sub_ranges),
        Case::new("the_largest_binding_starts_anywhere", Scope::Device, largest_binding),
        Case::new("too_many_buffers_are_refused", Scope::Device, too_many_buffers),
        Case::new("large_uniforms_and_values", Scope::Device, large_uniforms),
        Case::new("wide_waves_fold_into_rows", Scope::Device, folded_waves),
        Case::new("pointers_to_parts_are_passed", Scope::Device, pointers_to_parts),
        Case::new("reused_slices_start_at_zero", Scope::Kernel, reused_slices),
        Case::new("time_covers_the_work", Scope::Device, time_covers_the_work),
    ]
}

fn partial_words(rig: &Rig) -> Outcome {
    assert_refused(rig.device.upload(&[1u8, 2, 3]), &["4-byte words", "3 bytes"]);
    assert_refused(rig.device.zeros::<u16>(5), &["4-byte words", "10 bytes"]);
    let mut bytes = rig.device.upload(&[1u8, 2, 3, 4, 5, 6, 7, 8])?;
    assert_refused(bytes.slice(1..5)?.to_vec(), &["read", "offset 1"]);
    assert_refused(bytes.slice_mut(2..6)?.write(&[0; 4]), &["write", "offset 2"]);
    assert_eq!(bytes.to_vec()?, [1, 2, 3, 4, 5, 6, 7, 8]);
    assert!(rig.device.upload::<u8>(&[])?.to_vec()?.is_empty());
    Ok(())
}

fn large_transfers(rig: &Rig) -> Outcome {
    let data: Vec<u32> = (0..(9 << 20) + 5).collect();
    let mut buffer = rig.device.zeros(data.len() + 3)?;
    buffer.slice_mut(3..)?.write(&data)?;
    assert!(buffer.slice(4..)?.to_vec()? == data[1..]);
    Ok(())
}

/// Runs `edges.wgsl` over `len` elements of `WORDS` words, from each of `starts`.
fn check_edges<const WORDS: usize>(device: &Device, len: usize, starts: &[usize]) -> Outcome {
    let source = format!("{}struct Element {{ words: array<u32, {WORDS}> }}", include_str!("edges.wgsl"));
    let kernel = Kernel::wgsl(source).build()?;
    for &start in starts {
        let mut expected: Vec<_> = (0..len as u32).map(|i| [i + 10; WORDS]).collect();
        let (mut items, mut seen) = (Guarded::new(device, &expected, start)?, device.zeros::<u32>(4)?);
        device.launch(&kernel, 1).output("items", items.output()).output("seen", &mut seen).run()?;
        let last = expected[len - 1][0];
        assert_eq!(seen.to_vec()?, [len as u32, 10, last, last], "{WORDS} words from element {start}");
        expected[0][0] = 1;
        expected[len - 1][WORDS - 1] = 2;
        assert_same(&items.read()?, &expected, "items");
    }
    Ok(())
}

fn sub_ranges(rig: &Rig) -> Outcome {
    // The default alignment of 256 bytes is coarser than most drivers need.
    for device in [&rig.device, &Own::open(rig)?.device] {
        let starts = [0, 1, 2, 21, 22, 63, 64, 65, 130];
        check_edges::<1>(device, 1, &starts)?;
        check_edges::<3>(device, 5, &starts)?;
        check_edges::<10>(device, 70, &starts)?;
    }
    Ok(())
}

fn largest_binding(rig: &Rig) -> Outcome {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() };
    let device = &Own::with_limits(rig, limits)?.device;
    assert_eq!(device.info().limits.binding_bytes, 4096);
    check_edges::<1>(device, 1024, &[0, 1, 63])?;
    check_edges::<3>(device, 341, &[0, 1, 63])?;

    let data = rig.random(1089, |rng| rng.u32(..));
    let (source, mut output) = (device.upload(&data)?, device.zeros(1024)?);
    mirror(device, source.slice(1..1025)?, 9, &mut output)?;
    assert_refused(mirror(device, &source, 0, &mut output), &["4356 bytes in one binding", "4096"]);
    assert_same(&output.to_vec()?, &mirrored(&data[1..1025], 9), "mirrored");
    assert!(matches!(device.zeros::<u8>(1 << 29), Err(Error::OutOfMemory { bytes: 0x2000_0000, .. })));
    Ok(())
}

/// Eight storage buffers are the default limit, and spill memory is a ninth.
fn too_many_buffers(rig: &Rig) -> Outcome {
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    let mut source = String::new();
    for (group, name) in names.iter().enumerate() {
        writeln!(source, "@group({group}) @binding(0) var<storage> {name}: u32;")?;
    }
    let sum = names.join(" + ");
    writeln!(
        source,
        "@group(9) @binding(5000) var<storage, read_write> total: u32; var<workgroup> sum: u32;"
    )?;
    writeln!(source, "@compute @workgroup_size(1) fn main() {{ sum += {sum}; total = sum; }}")?;
    let kernel = Kernel::wgsl(source).build()?;

    let device = Own::open(rig)?.device;
    let (three, mut total) = (device.upload(&[3u32])?, device.zeros::<u32>(1)?);
    let mut run = |device: &Device| {
        let launch = device.launch(&kernel, 1).output("total", &mut total);
        names.iter().fold(launch, |launch, name| launch.input(name, &three)).run()
    };
    run(&device)?;
    assert_refused(run(&device.with_policy(Policy::Global)), &["9 storage buffers", "limit of 8"]);
    assert_eq!(total.item()?, 21);
    Ok(())
}

/// A uniform too large for a uniform buffer, and values that cannot be immediates.
fn large_uniforms(rig: &Rig) -> Outcome {
    let kernel = Kernel::wgsl(include_str!("uniforms.wgsl")).build()?;
    let table: Vec<u32> = (0..4 * 5000).collect();
    for device in [&rig.device, &Own::open(rig)?.device] {
        let (table, mut picked) = (device.upload(&table)?, device.zeros::<u32>(4)?);
        let launch = device.launch(&kernel, 1).input("table", &table).output("picked", &mut picked);
        let launch = launch.value("rows", [0u32, 4999, 17, 5000]).value("extra", 100_000u32);
        launch.value("turn", [1.0f32, 2.0, 3.0, 4.0]).run()?;
        assert_eq!(picked.to_vec()?, [100_001, 119_999, 100_073, 120_003]);
    }
    Ok(())
}

/// With rows of at most 7 groups, most dispatches have spare groups and large grids take several waves.
fn folded_waves(rig: &Rig) -> Outcome {
    let limits = wgpu::Limits { max_compute_workgroups_per_dimension: 7, ..Default::default() };
    let device = Own::with_limits(rig, limits)?.device.with_poison();
    let kernel = Kernel::wgsl(include_str!("visits.wgsl")).build()?;
    for device in [device.with_policy(Policy::Global), device] {
        for grid in [[7, 1, 1], [9, 1, 1], [49, 1, 1], [50, 1, 1], [1, 1, 23], [11, 5, 3]] {
            let groups = grid.iter().product::<u32>() as usize;
            // A spare group that ran would count itself twice, or in the elements at the end.
            let mut visits = device.zeros::<u32>(groups + 7)?;
            device.launch(&kernel, grid).output("visits", &mut visits).run()?;
            assert_same(&visits.to_vec()?, &[vec![1; groups], vec![0; 7]].concat(), &format!("{grid:?}"));
        }
    }
    Ok(())
}

fn pointers_to_parts(rig: &Rig) -> Outcome {
    let (kernel, mut seen) = (Kernel::wgsl(include_str!("parts.wgsl")).build()?, rig.device.zeros::<u32>(4)?);
    rig.device.launch(&kernel, 1).output("seen", &mut seen).run()?;
    assert_eq!(seen.to_vec()?, [113, 10, 6, 103]);
    Ok(())
}

fn reused_slices(rig: &Rig) -> Outcome {
    let device = rig.device_for(&MIRROR)?.with_spill_limit(1024);
    let data = rig.random(64 * 300, |rng| rng.u32(..));
    let (source, mut output) = (rig.guarded(&data)?, rig.poisoned(data.len())?);
    mirror(&device, source.input(), 0, output.output())?;
    assert_same(&output.read()?, &mirrored(&data, 0), "mirrored");
    Ok(())
}

/// The device's clock is read in the right unit: its interval lies within the host's, around a pause.
fn time_covers_the_work(rig: &Rig) -> Outcome {
    let (source, mut output) = (rig.device.zeros(64)?, rig.device.zeros(64)?);
    let pause = std::time::Duration::from_millis(50);
    let start = std::time::Instant::now();
    let time = rig.device.time(|| {
        mirror(&rig.device, &source, 1, &mut output)?;
        rig.device.synchronize()?;
        std::thread::sleep(pause);
        mirror(&rig.device, &source, 2, &mut output)
    })?;
    assert!(pause * 9 / 10 <= time && time <= start.elapsed() * 11 / 10, "{time:?}");
    Ok(())
}
