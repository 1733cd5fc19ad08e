//! The caller's device, queue and buffers.

use onchip::interop::ndarray_0_17::ndarray::{Array2, s};
use onchip::interop::wgpu_31::wgpu::BufferUsages;
use onchip::interop::{ndarray_0_17, wgpu_31};
use onchip::{Limits, Policy};

use super::own::{Own, mirror, mirrored};
use crate::cases::{Case, Scope};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

const EVERY_USE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("their_buffers_are_used_in_queue_order", Scope::Device, their_buffers),
        Case::new("our_buffers_outlive_their_handles", Scope::Device, our_buffers),
        Case::new("a_device_without_features_runs_waves", Scope::Device, plain_device),
        Case::new("unusable_handles_are_refused", Scope::Device, unusable_handles),
        Case::new("strided_views_upload_in_pieces", Scope::Device, strided_views),
    ]
}

fn their_buffers(rig: &Rig) -> Outcome {
    let own = Own::open(rig)?;
    let Own { gpu, queue, device } = &own;
    let (first, second) = (own.buffer(1024, EVERY_USE), own.buffer(1024, EVERY_USE));
    let (source, mut output) = (wgpu_31::import(device, &first)?, wgpu_31::import(device, &second)?);
    let before = device.stats();

    // Their write, our kernel, their copy, our kernel: nothing waits in between.
    let data = rig.random(256, |rng| rng.u32(..));
    queue.write_buffer(&first, 0, bytemuck::cast_slice(&data));
    mirror(device, &source, 1, &mut output)?;
    let mut encoder = gpu.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(&second, 0, &first, 0, None);
    queue.submit([encoder.finish()]);
    mirror(device, &source, 2, &mut output)?;

    let after = device.stats();
    assert_eq!((after.allocations, after.waits), (before.allocations, before.waits));
    assert_same(&output.to_vec()?, &mirrored(&mirrored(&data, 1), 2), "mirrored twice");
    Ok(())
}

fn our_buffers(rig: &Rig) -> Outcome {
    let (gpu, queue) = wgpu_31::handles(&rig.device)?;
    let data = rig.random(128, |rng| rng.u32(..));
    let (mut output, target) = (rig.device.zeros(128)?, rig.device.zeros::<u32>(128)?);
    mirror(&rig.device, &rig.device.upload(&data)?, 5, &mut output)?;
    let exported = wgpu_31::export(&output)?.clone();
    drop(output);

    let mut encoder = gpu.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(&exported, 0, wgpu_31::export(&target)?, 0, None);
    queue.submit([encoder.finish()]);
    assert_same(&target.to_vec()?, &mirrored(&data, 5), "their copy");
    Ok(())
}

/// Without immediates, threads that launch one kernel share its buffer of parameters.
fn plain_device(rig: &Rig) -> Outcome {
    let device = Own::open(rig)?.device;
    let limits = device.info().limits;
    assert_eq!((limits.on_chip_bytes, limits.f64), (Limits::WEBGPU.on_chip_bytes, false));
    let device = device.with_policy(Policy::Global).with_spill_limit(2048).with_poison();
    let data = rig.random(64 * 19 + 3, |rng| rng.u32(..));
    let source = device.upload(&data)?;
    let run = |offset: u32| -> Outcome {
        let mut output = device.zeros(64 * 19)?;
        device.time(|| mirror(&device, source.slice(3..)?, offset, &mut output))?;
        assert_same(&output.to_vec()?, &mirrored(&data[3..], offset), "mirrored");
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads =
            [0, 100, 200, 300].map(|first| scope.spawn(move || (first..first + 10).try_for_each(run)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("the thread's results are right"))
    })
}

fn unusable_handles(rig: &Rig) -> Outcome {
    let own = Own::open(rig)?;
    let (device, theirs) = (&own.device, own.buffer(256, EVERY_USE));
    let other_queue = wgpu_31::handles(&rig.device)?.1;
    assert_refused(wgpu_31::device(&own.gpu, other_queue), &["queue", "another"]);
    assert_refused(wgpu_31::import::<u32>(&rig.device, &theirs), &["import", "cannot use the buffer"]);
    assert_refused(wgpu_31::import::<u32>(&rig.oracle, &theirs), &["not a wgpu device"]);
    assert_refused(wgpu_31::export(&rig.oracle.zeros::<u32>(1)?), &["not a wgpu device"]);
    assert_refused(wgpu_31::import::<[f32; 3]>(device, &theirs), &["256 bytes", "[f32; 3]"]);
    assert_refused(wgpu_31::import::<u32>(device, &own.buffer(4, BufferUsages::VERTEX)), &["STORAGE"]);
    assert_refused(
        wgpu_31::import::<u32>(device, &own.buffer(4, BufferUsages::STORAGE))?.to_vec(),
        &["COPY_SRC"],
    );
    assert!(wgpu_31::import::<u32>(device, &own.buffer(0, EVERY_USE))?.to_vec()?.is_empty());

    let (source, mut alias) = (wgpu_31::import(device, &theirs)?, wgpu_31::import(device, &theirs)?);
    assert_refused(mirror(device, &source, 0, &mut alias), &["`source` and `mirrored`", "one buffer"]);
    let mut output = device.zeros(64)?;
    theirs.destroy();
    assert_refused(mirror(device, &source, 0, &mut output), &["destroyed"]);
    assert_refused(source.to_vec(), &["destroyed"]);

    mirror(device, &device.zeros(64)?, 7, &mut output)?;
    assert_same(&output.to_vec()?, &[7; 64], "after the errors");
    Ok(())
}

fn strided_views(rig: &Rig) -> Outcome {
    let matrix = Array2::from_shape_fn((1100, 2001), |(row, column)| (row * 2001 + column) as u32);
    let view = matrix.slice(s![..;-1, ..;2]).reversed_axes();
    let buffer = ndarray_0_17::upload(&rig.device, &view)?;
    assert!(ndarray_0_17::download(&buffer, view.dim())? == view);
    assert_refused(ndarray_0_17::download(&buffer, (usize::MAX, 2)), &["download", "1101100 elements"]);
    Ok(())
}
