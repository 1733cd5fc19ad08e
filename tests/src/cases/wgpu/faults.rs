//! A lost device, and a caller who never waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use onchip::interop::wgpu_31::{self, wgpu};
use onchip::{BackendKind, Device, Error};

use super::own::{Own, mirror};
use crate::cases::{Case, Scope};
use crate::compare::assert_same;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("a_lost_device_stays_lost", Scope::Device, stays_lost),
        Case::new("a_loss_ends_reads_on_other_threads", Scope::Device, loss_during_reads),
        Case::new("their_loss_callback_stays_theirs", Scope::Device, their_callback),
        Case::new("unawaited_calls_stay_in_order", Scope::Device, unawaited_calls).heavy(),
    ]
}

#[track_caller]
fn assert_lost<T>(result: onchip::Result<T>) {
    let error = result.err();
    assert!(matches!(error, Some(Error::DeviceLost { backend: BackendKind::Wgpu, .. })), "{error:?}");
}

fn stays_lost(rig: &Rig) -> Outcome {
    let device = &Device::open(BackendKind::Wgpu, rig.device.info().index)?;
    let (source, mut output) = (device.zeros(64)?, device.zeros(64)?);
    mirror(device, &source, 1, &mut output)?;
    assert_same(&output.to_vec()?, &[1; 64], "before the loss");

    mirror(device, &source, 2, &mut output)?;
    wgpu_31::handles(device)?.0.destroy();
    for _ in 0..2 {
        assert_lost(output.to_vec());
        assert_lost(mirror(device, &source, 3, &mut output));
        assert_lost(mirror(&device.with_policy(onchip::Policy::Global), &source, 3, &mut output));
        assert_lost(output.write(&[0; 64]));
        assert_lost(device.zeros::<u32>(1));
        assert_lost(device.synchronize());
        assert_lost(device.time(|| Ok(())));
    }
    assert_same(&rig.device.upload(&[4u32])?.to_vec()?, &[4], "on another device");
    Ok(())
}

fn loss_during_reads(rig: &Rig) -> Outcome {
    let Own { gpu, device, .. } = &Own::open(rig)?;
    let (source, started) = (device.zeros(64)?, std::sync::Barrier::new(4));
    let read_until_lost = |mut output: onchip::Buffer<u32>| {
        started.wait();
        (0..).try_for_each(|turn| {
            mirror(device, &source, turn, &mut output)?;
            assert_same(&output.to_vec()?, &[turn; 64], "a read that succeeded");
            Ok(())
        })
    };
    let outputs = [device.zeros(64)?, device.zeros(64)?, device.zeros(64)?];
    std::thread::scope(|scope| {
        let readers = outputs.map(|output| scope.spawn(|| read_until_lost(output)));
        started.wait();
        while device.stats().waits < 50 && !readers.iter().any(|reader| reader.is_finished()) {
            std::thread::yield_now();
        }
        gpu.destroy();
        readers.into_iter().for_each(|reader| assert_lost(reader.join().expect("no read is stale")));
    });
    Ok(())
}

fn their_callback(rig: &Rig) -> Outcome {
    let Own { gpu, queue, .. } = Own::open(rig)?;
    let told = Arc::new(AtomicBool::new(false));
    let tell = told.clone();
    gpu.set_device_lost_callback(move |_, _| tell.store(true, Ordering::Relaxed));
    let device = wgpu_31::device(&gpu, &queue)?;
    gpu.destroy();
    assert_lost(device.synchronize());
    gpu.poll(wgpu::PollType::wait_indefinitely())?;
    assert!(told.load(Ordering::Relaxed));
    Ok(())
}

/// More launches than may be in flight at once, each reading what the last one wrote.
fn unawaited_calls(rig: &Rig) -> Outcome {
    const ROUNDS: u32 = 2500;
    let device = &rig.device;
    let (mut even, mut odd) = (device.zeros(64)?, device.zeros(64)?);
    for _ in 0..ROUNDS {
        mirror(device, &even, 1, &mut odd)?;
        mirror(device, &odd, 2, &mut even)?;
    }
    assert_same(&even.to_vec()?, &[3 * ROUNDS; 64], "after every launch");
    Ok(())
}
