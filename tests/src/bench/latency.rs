//! What small calls cost, by the host's clock.

use std::time::Instant;

use onchip::ops::Table;
use onchip::{Buffer, Device, Kernel};
use onchip_tests::rig::Outcome;

use crate::peer::PeerTime;
use crate::report::Row;
use crate::timing::median;
use onchip_tests::workloads::jobs;
use onchip_tests::workloads::problem::{Check, download};

pub type Latency = fn(&Device) -> Outcome<Vec<Row>>;

pub const ALL: [(&str, Latency); 2] = [("launch", launch), ("radial-small", radial_small)];

/// The median microseconds of a warm call. After each `calls` calls comes `wait`, which is not timed.
fn host_time(calls: u32, mut call: impl FnMut() -> Outcome, wait: impl Fn() -> Outcome) -> Outcome<f64> {
    let mut sample = |_| {
        let start = Instant::now();
        (0..calls).try_for_each(|_| call())?;
        let us = 1e6 * start.elapsed().as_secs_f64() / f64::from(calls);
        wait().map(|()| us)
    };
    sample(0)?;
    Ok(median((0..9).map(sample).collect::<Outcome<_>>()?))
}

/// Few enough that the driver's queue never fills.
const LAUNCHES: u32 = 200;

/// Enqueues a kernel that works out 2 x 3 from two buffers into a third.
type Multiply<'a> = &'a dyn Fn(&Buffer<f32>, &Buffer<f32>, &mut Buffer<f32>) -> onchip::Result<()>;

fn launch_time(device: &Device, multiply: Multiply<'_>) -> Outcome<f64> {
    let (x, y, mut z) = (device.upload(&[2.0])?, device.upload(&[3.0])?, device.zeros(1)?);
    let us = host_time(LAUNCHES, || Ok(multiply(&x, &y, &mut z)?), || Ok(device.synchronize()?))?;
    Check::Exact.ours(&download(&z)?, &[6f32.to_bits()])?;
    Ok(us)
}

/// The host's time to enqueue a WGSL kernel, a CUDA C++ kernel and built-ins: a plain one, and one with many
/// arguments in each language.
fn launch(device: &Device) -> Outcome<Vec<Row>> {
    let kernel = Kernel::wgsl(include_str!("multiply.wgsl")).build()?;
    let triple = Table::even(device, 0.0, 1.0, &[0.0, 3.0, 6.0, 9.0])?;
    let row = |id, multiply: Multiply<'_>| {
        Row::new(id, device.info(), launch_time(device, multiply).map_err(|error| error.to_string()))
    };
    let rows = vec![
        row("launch/dot", &|x, y, z| device.dot(x, y).run_into(z)),
        row("launch/interp", &|x, _, z| device.interp(&triple, x).run_into(z)),
        row("launch/multiply", &|x, y, z| device.multiply(x, y).run_into(z)),
        row("launch/wgsl", &|x, y, z| {
            device.launch(&kernel, 1).input("x", x).input("y", y).output("z", z).run()
        }),
    ];
    #[cfg(feature = "cuda")]
    if device.info().backend == onchip::BackendKind::Cuda {
        let kernel = onchip::NativeKernel::cuda(include_str!("multiply.cu"), "multiply");
        let native = row("launch/native", &|x, y, z| {
            // SAFETY: the kernel takes three buffers, and uses one element of each.
            unsafe { device.launch_native(&kernel, 1, 1).input(x).input(y).output(z).run() }
        });
        let bare =
            PeerTime { library: "cudarc", method: "no event tracking".into(), us: bare_launch_time()? };
        return Ok(rows.into_iter().chain([native]).map(|row| row.beside(bare.clone())).collect());
    }
    Ok(rows)
}

#[cfg(feature = "cuda")]
fn bare_launch_time() -> Outcome<f64> {
    use onchip::interop::cudarc_0_19::cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};
    use onchip::interop::cudarc_0_19::cudarc::nvrtc::compile_ptx;

    let context = CudaContext::new(0)?;
    // SAFETY: the buffers are used on one stream, and outlive its work.
    unsafe { context.disable_event_tracking() };
    let stream = context.new_stream()?;
    let kernel = context.load_module(compile_ptx(include_str!("multiply.cu"))?)?.load_function("multiply")?;
    let (x, y, mut z) =
        (stream.clone_htod(&[2f32])?, stream.clone_htod(&[3f32])?, stream.alloc_zeros::<f32>(1)?);
    let one_thread = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
    let call = || {
        // SAFETY: the kernel takes three buffers, and uses one element of each.
        unsafe { stream.launch_builder(&kernel).arg(&x).arg(&y).arg(&mut z).launch(one_thread) }?;
        Ok(())
    };
    let us = host_time(LAUNCHES, call, || Ok(stream.synchronize()?))?;
    Check::Exact.ours(bytemuck::cast_slice(&stream.clone_dtoh(&z)?), &[6f32.to_bits()])?;
    Ok(us)
}

/// A 500 x 500 image, from a table on the host to pixels on the host, beside the CPU backend on one thread.
fn radial_small(device: &Device) -> Outcome<Vec<Row>> {
    const SIDE: usize = 500;
    let problem = jobs::radial(SIDE);
    let (expected, pixel_size) = (problem.expected()?, problem.number("pixel_size"));
    let time = |device: &Device| -> Outcome<f64> {
        let (mut table, mut image) = (jobs::even_table(&problem, device)?, device.zeros(SIDE * SIDE)?);
        let mut pixels = vec![0f32; SIDE * SIDE];
        let call = || {
            table.values_mut().write(problem.input("values.f32"))?;
            device.radial(&table, SIDE, SIDE).pixel_size(pixel_size).run_into(&mut image)?;
            Ok(image.read(&mut pixels)?)
        };
        let us = host_time(1, call, || Ok(()))?;
        problem.check.ours(bytemuck::cast_slice(&pixels), &expected)?;
        Ok(us)
    };
    let one_thread =
        rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| time(&Device::cpu()))?;
    let cpu = PeerTime { library: "onchip CPU", method: "one thread".into(), us: one_thread };
    Ok(vec![Row {
        target: Some(1.0),
        ..Row::new("radial-small", device.info(), Ok(time(device)?)).beside(cpu)
    }])
}
