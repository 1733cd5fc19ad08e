//! The same problems in `f64`, and on sub-ranges that start at an odd element.

use crate::rig::Outcome;
use onchip::ops::{Bins, Dense, Table};
use onchip::{Buffer, Device, Float, SliceMut};

use super::problem::{Problem, Timer, Words};

/// The problem with every array converted to `T`, and `SKIP` elements into its buffer.
pub fn restated<T: Float, const SKIP: usize>(problem: Problem) -> Problem {
    let extra_bytes = problem.extra_bytes + problem.bytes() * (size_of::<T>() / 4 - 1);
    Problem { solve: solve::<T, SKIP>, extra_bytes, ..problem }
}

fn solve<T: Float, const SKIP: usize>(problem: &Problem, device: &Device, time: Timer<'_>) -> Outcome<Words> {
    let converted = |file| problem.input::<f32>(file).iter().map(|&x| T::of_f64(x.into()));
    let upload =
        |file| device.upload(&[T::of_f64(0.0); SKIP].into_iter().chain(converted(file)).collect::<Vec<_>>());
    let buffer = upload(problem.inputs[0].0)?;
    let x = buffer.slice(SKIP..)?;
    let bits = |value: T| (value.as_f64() as f32).to_bits();
    match problem.job {
        "rows" => {
            let rows = problem.count("rows");
            timed::<T, SKIP>(device, time, rows, bits, |sums| device.sum(x).rows(rows).run_into(sums))
        }
        "residual" => {
            let [vector, b] = ["x.f32", "b.f32"].map(upload);
            let (vector, b) = (vector?, b?);
            let (vector, b) = (vector.slice(SKIP..)?, b.slice(SKIP..)?);
            let a = Dense::new(x, b.len(), vector.len())?;
            timed::<T, SKIP>(device, time, b.len(), bits, |y| device.residual(a, vector, b).run_into(y))
        }
        "interp" => {
            let [knots, values] = ["knots.f32", "values.f32"].map(|file| converted(file).collect::<Vec<_>>());
            let table = Table::new(device, &knots, &values)?;
            timed::<T, SKIP>(device, time, x.len(), bits, |values| device.interp(&table, x).run_into(values))
        }
        "histogram" => {
            let bins = Bins::new(device, problem.count("bins"), 0.0..=1.0)?;
            timed::<u32, SKIP>(device, time, bins.count(), u32::from, |counts| {
                device.histogram(&bins, x).run_into(counts)
            })
        }
        "argsort" => {
            let rows = problem.count("rows");
            timed::<u32, SKIP>(device, time, x.len(), u32::from, |order| {
                device.argsort(x).rows(rows).run_into(order)
            })
        }
        "transform" => {
            let matrix =
                problem.input::<[[f32; 4]; 3]>("matrix.f32")[0].map(|row| row.map(|x| T::of_f64(x.into())));
            timed::<T, SKIP>(device, time, x.len(), bits, |moved| {
                device.transform(matrix, x.cast()?).run_into(moved.cast()?)
            })
        }
        other => Err(format!("`{other}` has no other layout").into()),
    }
}

/// Times a call that writes `len` elements, `SKIP` into a buffer, and downloads them as words.
fn timed<U: onchip::Pod, const SKIP: usize>(
    device: &Device,
    time: Timer<'_>,
    len: usize,
    word: impl Fn(U) -> u32,
    call: impl Fn(SliceMut<'_, U>) -> onchip::Result<()>,
) -> Outcome<Words> {
    let mut output: Buffer<U> = device.zeros(SKIP + len)?;
    time(&mut || call(output.slice_mut(SKIP..)?))?;
    Ok(output.slice(SKIP..)?.to_vec()?.into_iter().map(word).collect())
}
