//! Buffers, errors and resources.

use onchip::ops::{Bins, Csr, Dense, Table};
use onchip::{BackendKind, Buffer, Device, Error, Policy};

use super::{Case, Scope};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    let case = |name: &str, run| Case::new(format!("device::{name}"), Scope::Device, run);
    vec![
        case("transfers_start_at_any_element", transfers_start_at_any_element),
        case("refusals_name_the_cause_and_write_nothing", refusals_name_the_cause_and_write_nothing),
        case("out_of_memory_is_an_error", out_of_memory_is_an_error).heavy(),
        case("a_warm_call_allocates_compiles_and_waits_for_nothing", a_warm_call_is_free),
        case("eight_threads_share_a_device", eight_threads_share_a_device).heavy(),
        case("many_calls_leak_nothing", many_calls_leak_nothing).heavy(),
        case("more_than_2_32_elements", more_than_2_32_elements).only(&[BackendKind::Cuda]).needs_gpu(),
    ]
}

fn transfers_start_at_any_element(rig: &Rig) -> Outcome {
    let data: Vec<u32> = (0..1000).collect();
    let mut buffer = rig.device.upload(&data)?;
    assert_same(&buffer.slice(3..777)?.to_vec()?, &data[3..777], "a range");
    buffer.slice_mut(1..=2)?.write(&[7, 8])?;
    assert_eq!(buffer.slice(..4)?.to_vec()?, [0, 7, 8, 3]);
    assert_eq!(buffer.slice(1..7)?.cast::<[u32; 3]>()?.slice(1..)?.item()?, [4, 5, 6]);
    assert_same(&rig.device.zeros::<f32>(1001)?.to_vec()?, &[0.0; 1001], "zeros");
    assert!(rig.device.upload::<f32>(&[])?.to_vec()?.is_empty());

    assert_refused(buffer.slice(999..1001), &["999..1001", "1000 elements"]);
    assert_refused(buffer.slice(1..3)?.cast::<u64>(), &["offset 4", "u64"]);
    assert_refused(buffer.write(&[1]), &["1 elements, expected 1000"]);
    assert_refused(buffer.item(), &["1000 elements, expected 1"]);
    assert_refused(rig.device.zeros::<()>(1), &["size zero"]);

    let pairs = buffer.cast::<[u32; 2]>()?;
    assert_eq!((pairs.len(), pairs.slice(1..2)?.item()?), (500, [8, 3]));
    assert_refused(pairs.cast::<[u32; 3]>(), &["4000 bytes", "[u32; 3]"]);
    Ok(())
}

fn refusals_name_the_cause_and_write_nothing(rig: &Rig) -> Outcome {
    let (device, other) = (&rig.device, rig.private_device()?);
    let (ours, theirs) = (device.upload(&[1.0f32, 2.0])?, other.upload(&[1.0f32, 2.0])?);
    let mut output = device.upload(&[9.0])?;
    let wrong = device.dot(&ours, &theirs).run_into(&mut output);
    assert!(matches!(wrong, Err(Error::WrongDevice { operation: "dot", argument, .. }) if argument == "y"));
    assert_refused(other.sum(&theirs).run_into(&mut output), &["`output` belongs to another device"]);
    assert_refused(
        device.interp(&Table::even(&other, 0.0, 1.0, &[1.0])?, &ours).run(),
        &["`table` belongs to another"],
    );
    let short = device.sum(&ours).rows(2).run_into(&mut output);
    let Err(Error::Shape { operation, argument, expected, found, .. }) = short else { panic!("{short:?}") };
    assert_eq!((operation, &*argument, expected, found), ("sum", "output", 2, 1));
    assert_eq!(output.item()?, 9.0);
    let allocations = other.stats().allocations;
    assert_refused(other.sum(&theirs).rows(1 << 30).run(), &["2 elements do not make"]);
    assert_eq!(other.stats().allocations, allocations);
    assert_eq!(device.sum(&ours).run()?.item()?, 3.0);
    Ok(())
}

fn out_of_memory_is_an_error(rig: &Rig) -> Outcome {
    for len in [1 << 45, usize::MAX] {
        let refused = rig.device.zeros::<f32>(len);
        assert!(matches!(refused, Err(Error::OutOfMemory { .. } | Error::Limit { .. })), "{refused:?}");
    }
    assert_eq!(rig.device.sum(&rig.device.upload(&[1u32, 2])?).run()?.item()?, 3);
    Ok(())
}

fn a_warm_call_is_free(rig: &Rig) -> Outcome {
    let device = rig.private_device()?;
    let (x, cells) = (
        device.upload(&rig.random(20_000, |rng| rng.f32()))?,
        device.upload(&rig.random(5000, |rng| rng.u32(..300)))?,
    );
    let (table, bins) = (Table::even(&device, 0.0, 0.1, &[1.0; 11])?, Bins::new(&device, 300, 0.0..=1.0)?);
    let csr = Csr::from_triplets(&device, 300, 300, (0..300).map(|i| (i, i, 2.0)))?;
    let (mut floats, mut counts, mut slots) =
        (device.zeros(20_000)?, device.zeros(300)?, device.slots(&cells, 300, 8).run()?);
    for device in [device.clone(), device.with_policy(Policy::Global)] {
        // Lengths are run-time values, so a warm call may have another.
        let mut calls = |len: usize| -> onchip::Result<()> {
            let (part, vector) = (x.slice(..len)?, x.slice(..300)?);
            device.sum(part).run_into(floats.slice_mut(..1)?)?;
            device.interp(&table, part).run_into(floats.slice_mut(..len)?)?;
            device.radial(&table, len / 100, 100).run_into(floats.slice_mut(..len)?)?;
            device.inclusive_scan(part).run_into(floats.slice_mut(..len)?)?;
            device.histogram(&bins, part).run_into(&mut counts)?;
            device
                .residual(Dense::new(x.slice(..9000)?, 30, 300)?, vector, x.slice(..30)?)
                .run_into(floats.slice_mut(..30)?)?;
            device.spmv(&csr, vector).run_into(floats.slice_mut(..300)?)?;
            device.spmv(&csr, vector).alpha(x.slice(..1)?).run_into(floats.slice_mut(..300)?)?;
            device.axpby(x.slice(..1)?, part, 1.0, floats.slice_mut(..len)?).run()?;
            device.slots(&cells, 300, 8).radius(1).run_into(
                &mut slots.items,
                &mut slots.counts,
                &mut slots.lost,
            )
        };
        calls(20_000)?;
        let cold = device.stats();
        calls(19_900)?;
        calls(17_000)?;
        let warm = device.stats();
        assert_eq!(
            (warm.allocations, warm.compilations, warm.waits),
            (cold.allocations, cold.compilations, cold.waits)
        );
        assert_eq!(
            (warm.bytes_uploaded, warm.bytes_downloaded),
            (cold.bytes_uploaded, cold.bytes_downloaded)
        );
        assert!(warm.launches > cold.launches || rig.backend() == BackendKind::Cpu);
    }
    Ok(())
}

fn eight_threads_share_a_device(rig: &Rig) -> Outcome {
    let work = |device: Device, thread: u32| -> Outcome {
        for turn in 0..12 {
            let data: Vec<u32> = (0..17_000 + 997 * turn).map(|i| (i * 7 + thread) % 300).collect();
            let x = device.upload(&data)?;
            let (sum, list) = (device.sum(&x).run()?, device.cell_list(&x, 300).run()?);
            let mut sorted = data.clone();
            sorted.sort_unstable();
            assert_same(&device.gather(&x, &list.order).run()?.to_vec()?, &sorted, "sorted");
            assert_eq!(sum.item()?, data.iter().map(|&x| u64::from(x)).sum());
        }
        Ok(())
    };
    let device = |thread| rig.device.with_policy([Policy::Auto, Policy::Global][thread as usize % 2]);
    let threads: Vec<_> = (0..8)
        .map(|thread| (device(thread), thread))
        .map(|(device, thread)| std::thread::spawn(move || work(device, thread)))
        .collect();
    threads.into_iter().try_for_each(|thread| thread.join().map_err(|_| "a thread got a wrong answer")?)
}

fn many_calls_leak_nothing(rig: &Rig) -> Outcome {
    let device = rig.private_device()?;
    let ones: Buffer<u32> = device.upload(&vec![1; 40_000])?;
    let fast = device.info().is_gpu || rig.backend() == BackendKind::Cpu;
    // The first call may set up memory that lasts as long as the device.
    device.sum(&ones).run()?;
    device.trim();
    let held = device.stats().live_bytes;
    for call in 0..if fast { 100_000 } else { 2000 } {
        let len = if call % 50 == 0 { rig.rng().usize(..=40_000) } else { rig.rng().usize(..200) };
        let sum = device.sum(ones.slice(..len)?).run()?;
        if call % 499 == 0 {
            assert_eq!(sum.item()?, len as u64);
        }
    }
    let stats = device.stats();
    assert_eq!(stats.live_bytes - stats.pooled_bytes, held);
    assert!(stats.pooled_bytes < 1 << 20 && stats.compilations < 10, "{stats:?}");
    device.trim();
    assert_eq!(device.stats().live_bytes, held);
    Ok(())
}

/// It needs 34 GiB of device memory.
fn more_than_2_32_elements(rig: &Rig) -> Outcome {
    let (device, len) = (rig.private_device()?, (1 << 32) + 5);
    let mut x = device.zeros::<f32>(len)?;
    for (at, value) in [(3, 1.0), (1 << 31, 2.0), (len - 2, 4.0)] {
        x.slice_mut(at..=at)?.write(&[value])?;
    }
    assert_eq!(device.sum(&x).run()?.item()?, 7.0);
    assert_eq!(device.argmax(&x).run()?.item()?, len as u64 - 2);
    assert_refused(device.with_portable_kernels().sum(&x).run(), &["4294967301", "past the limit"]);

    let doubled = device.interp(&Table::even(&device, 0.0, 8.0, &[0.0, 16.0])?, &x).run()?;
    assert_eq!(doubled.slice(len - 3..)?.to_vec()?, [0.0, 8.0, 0.0]);
    let lift = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 2.0], [0.0, 0.0, 1.0, 3.0]];
    device.transform_in_place(lift, x.slice_mut(..)?.cast::<[f32; 3]>()?).run()?;
    assert_eq!(x.slice(len - 3..)?.to_vec()?, [1.0, 6.0, 3.0]);
    Ok(())
}
