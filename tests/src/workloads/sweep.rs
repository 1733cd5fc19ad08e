//! A user's kernel whose scratch grows with the row: in WGSL, and in CUDA C++.

use crate::rig::Outcome;
use onchip::{Device, ElementType, Kernel, KernelBuilder, NativeKernel, Scratch};
use rayon::prelude::*;

use super::data;
use super::problem::{Check, Problem, Timer, Words, download};

const PASSES: u32 = 32;

pub fn problem(rows: usize, columns: usize, threads: usize) -> Problem {
    Problem { reference: Some(reference), ..Problem::new("sweep", Check::sum(0.0), in_wgsl) }
        .with_input("x.f32", data::uniform(1, rows * columns))
        .with_count("rows", rows)
        .with_count("columns", columns)
        .with_count("passes", PASSES as usize)
        .with_count("threads", threads)
        .moving(rows * columns)
}

/// The columns that `windows.wgsl` smooths at a time.
pub const WINDOW: usize = 512;

/// The same work on each window of long rows, whose staged copy is seldom used.
pub fn windows(rows: usize, columns: usize) -> Problem {
    Problem { solve: by_windows, ..problem(rows * columns / WINDOW, WINDOW, 64) }
        .with_count("staged", columns)
}

fn reference(problem: &Problem) -> Words {
    let mut rows = problem.input::<f32>("x.f32").to_vec();
    rows.par_chunks_mut(problem.count("columns")).for_each(|row| {
        for _ in 0..PASSES {
            let padded = [&row[..1], row, &row[row.len() - 1..]].concat();
            for (value, near) in row.iter_mut().zip(padded.windows(3)) {
                *value = 0.25 * near[0] + 0.5 * near[1] + 0.25 * near[2];
            }
        }
    });
    bytemuck::cast_vec(rows)
}

/// The groups, the columns, and the threads of a group.
fn shape(problem: &Problem, device: &Device) -> [u32; 3] {
    let [rows, columns, threads] = ["rows", "columns", "threads"].map(|name| problem.count(name) as u32);
    [rows, columns, threads.min(device.info().limits.threads_per_group)]
}

fn in_wgsl(problem: &Problem, device: &Device, time: Timer<'_>) -> Outcome<Words> {
    let [rows, columns, threads] = shape(problem, device);
    let kernel = Kernel::wgsl(include_str!("sweep.wgsl"));
    launch(problem, device, time, kernel.set("COLUMNS", columns).set("THREADS", threads), rows)
}

fn by_windows(problem: &Problem, device: &Device, time: Timer<'_>) -> Outcome<Words> {
    let columns = problem.count("staged");
    let kernel = Kernel::wgsl(include_str!("windows.wgsl")).set("COLUMNS", columns as u32);
    launch(problem, device, time, kernel, (problem.count("rows") * WINDOW / columns) as u32)
}

fn launch(
    problem: &Problem,
    device: &Device,
    time: Timer<'_>,
    kernel: KernelBuilder,
    rows: u32,
) -> Outcome<Words> {
    let kernel = kernel.set("PASSES", PASSES).build()?;
    let x = problem.upload::<f32>(device, "x.f32")?;
    let mut y = device.zeros::<f32>(x.len())?;
    time(&mut || device.launch(&kernel, rows).input("x", &x).output("y", &mut y).run())?;
    download(&y)
}

pub fn in_cuda(problem: &Problem, device: &Device, time: Timer<'_>) -> Outcome<Words> {
    let [rows, columns, threads] = shape(problem, device);
    let kernel =
        NativeKernel::cuda(concat!(include_str!("../../peers/sweep.cuh"), include_str!("sweep.cu")), "sweep");
    let x = problem.upload::<f32>(device, "x.f32")?;
    let mut y = device.zeros::<f32>(x.len())?;
    let row = |name| Scratch::array(name, ElementType::F32, columns.into());
    time(&mut || {
        let launch = device.launch_native(&kernel, rows, threads).scratch(row("a")).scratch(row("b"));
        // SAFETY: the arguments match, and a group stays within its own row and its scratch.
        unsafe { launch.input(&x).output(&mut y).value(columns).value(PASSES).run() }
    })?;
    download(&y)
}
