//! The built-in operations as problems: their data, and the call that is timed.

use crate::rig::Outcome;
use onchip::ops::{Bins, Csr, Dense, Table};
use onchip::{Device, Pod};

use super::data::{self, Sparse};
use super::problem::{Check, Problem, Timer, Words, download};

/// Times a call that writes `len` elements, and downloads them.
fn timed<T: Pod>(
    device: &Device,
    time: Timer<'_>,
    len: usize,
    call: impl Fn(&mut onchip::Buffer<T>) -> onchip::Result<()>,
) -> Outcome<Words> {
    let mut output = device.zeros(len)?;
    time(&mut || call(&mut output))?;
    download(&output)
}

pub fn copy(len: usize) -> Problem {
    Problem::new("copy", Check::Exact, |problem, device, time| {
        let x = problem.upload::<f32>(device, "x.f32")?;
        timed(device, time, x.len(), |y| device.copy(&x, y).run())
    })
    .with_input("x.f32", data::uniform(1, len))
    .moving(len)
}

pub fn sum(len: usize) -> Problem {
    Problem::new("sum", Check::sum(0.0), |problem, device, time| {
        let x = problem.upload::<f32>(device, "x.f32")?;
        timed(device, time, 1, |sum| device.sum(&x).run_into(sum))
    })
    .with_input("x.f32", data::uniform(1, len))
}

pub fn argmax(len: usize) -> Problem {
    Problem::new("argmax", Check::Exact, |problem, device, time| {
        let x = problem.upload::<f32>(device, "x.f32")?;
        let mut index = device.zeros(1)?;
        time(&mut || device.argmax(&x).run_into(&mut index))?;
        Ok(vec![index.item()?.try_into()?])
    })
    .with_input("x.f32", data::uniform(1, len))
}

pub fn dot(len: usize) -> Problem {
    Problem::new("dot", Check::sum(0.0), |problem, device, time| {
        let (x, y) = (problem.upload::<f32>(device, "x.f32")?, problem.upload(device, "y.f32")?);
        timed(device, time, 1, |dot| device.dot(&x, &y).run_into(dot))
    })
    .with_input("x.f32", data::uniform(1, len))
    .with_input("y.f32", data::uniform(2, len))
}

fn with_rows(problem: Problem, rows: usize, columns: usize) -> Problem {
    problem
        .with_input("x.f32", data::uniform(1, rows * columns))
        .with_count("rows", rows)
        .with_count("columns", columns)
}

pub fn rows(rows: usize, columns: usize) -> Problem {
    let problem = Problem::new("rows", Check::sum(0.0), |problem, device, time| {
        let (x, rows) = (problem.upload::<f32>(device, "x.f32")?, problem.count("rows"));
        timed(device, time, rows, |sums| device.sum(&x).rows(rows).run_into(sums))
    });
    with_rows(problem, rows, columns).moving(rows)
}

pub fn argsort(rows: usize, columns: usize) -> Problem {
    let problem = Problem::new("argsort", Check::Exact, |problem, device, time| {
        let (x, rows) = (problem.upload::<f32>(device, "x.f32")?, problem.count("rows"));
        timed(device, time, x.len(), |order| device.argsort(&x).rows(rows).run_into(order))
    });
    with_rows(problem, rows, columns).moving(rows * columns)
}

pub fn residual(rows: usize, columns: usize) -> Problem {
    // The terms' magnitudes sum to b + Ax, which is at most |b - Ax| + 2.
    Problem::new("residual", Check::sum(2.0), |problem, device, time| {
        let [a, x, b] = ["a.f32", "x.f32", "b.f32"].map(|file| problem.upload::<f32>(device, file));
        let (a, x, b) = (a?, x?, b?);
        let a = Dense::new(&a, b.len(), x.len())?;
        timed(device, time, b.len(), |residual| device.residual(a, &x, &b).run_into(residual))
    })
    .with_input("a.f32", data::uniform(1, rows * columns))
    .with_input("x.f32", data::uniform(2, columns))
    .with_input("b.f32", data::uniform(3, rows))
    .moving(rows)
}

/// The product of a matrix's transpose and a vector.
pub fn transposed(rows: usize, columns: usize) -> Problem {
    Problem::new("transposed", Check::sum(0.0), |problem, device, time| {
        let (a, x) = (problem.upload::<f32>(device, "a.f32")?, problem.upload(device, "x.f32")?);
        let a = Dense::new(&a, x.len(), a.len() / x.len())?.transposed();
        timed(device, time, a.rows(), |y| device.gemv(a, &x).run_into(y))
    })
    .with_input("a.f32", data::uniform(1, rows * columns))
    .with_input("x.f32", data::uniform(2, rows))
    .moving(columns)
}

fn counting(len: usize) -> Vec<f32> {
    (0..len).map(|i| i as f32).collect()
}

/// The table of a problem whose knots are 0, 1, 2, ...
pub fn even_table(problem: &Problem, device: &Device) -> onchip::Result<Table<f32>> {
    Table::even(device, 0.0, 1.0, problem.input("values.f32"))
}

/// The queries are uniform from 0 to the last knot.
fn interp_over(len: usize, knots: Vec<f32>) -> Problem {
    let last = knots[knots.len() - 1];
    interp_at(data::random(1, len, |rng| last * data::unit(rng)), knots)
}

fn interp_at(queries: Vec<f32>, knots: Vec<f32>) -> Problem {
    let len = queries.len();
    Problem::new("interp", Check::sum(1.0), |problem, device, time| {
        let knots = problem.input::<f32>("knots.f32");
        let table = if knots == counting(knots.len()) {
            even_table(problem, device)?
        } else {
            Table::new(device, knots, problem.input("values.f32"))?
        };
        let queries = problem.upload(device, "queries.f32")?;
        timed(device, time, queries.len(), |values| device.interp(&table, &queries).run_into(values))
    })
    .with_input("queries.f32", queries)
    .with_input("values.f32", data::uniform(2, knots.len()))
    .with_input("knots.f32", knots)
    .moving(len)
}

pub fn interp(len: usize, knots: usize) -> Problem {
    interp_over(len, counting(knots))
}

/// The gaps between knots are from 0.25 to 1.75.
pub fn interp_uneven(len: usize, knots: usize) -> Problem {
    let mut knot = -1.0;
    let next = |random: f32| {
        knot += 0.25 + 1.5 * random;
        knot
    };
    interp_over(len, data::uniform(3, knots).into_iter().map(next).collect())
}

/// The knots and the queries are spread evenly over six decades.
pub fn interp_log(len: usize, knots: usize) -> Problem {
    let at = |share: f64| 1e6f64.powf(share) as f32;
    let knots = (0..knots).map(|i| at(i as f64 / (knots - 1) as f64)).collect();
    interp_at(data::random(1, len, |rng| at(rng.f64())), knots)
}

/// A smooth table of 1,000 knots, which just reaches the corners.
pub fn radial(side: usize) -> Problem {
    let knots = counting(1000);
    Problem::new("radial", Check::sum(1.0), |problem, device, time| {
        let (table, side) = (even_table(problem, device)?, problem.count("side"));
        let pixel_size = problem.number("pixel_size");
        timed(device, time, side * side, |image| {
            device.radial(&table, side, side).pixel_size(pixel_size).run_into(image)
        })
    })
    .with_input("values.f32", knots.iter().map(|radius| (radius / 100.0).cos()).collect())
    .with_input("knots.f32", knots)
    .with_count("side", side)
    .with_number("pixel_size", 1400.0 / side as f64)
    .moving(side * side)
}

pub fn transform(points: usize) -> Problem {
    Problem::new("transform", Check::sum(0.0), |problem, device, time| {
        let points = problem.upload::<[f32; 3]>(device, "points.f32")?;
        let matrix = problem.input("matrix.f32")[0];
        timed(device, time, points.len(), |moved| device.transform(matrix, &points).run_into(moved))
    })
    .with_input("points.f32", data::uniform(1, 3 * points))
    .with_input("matrix.f32", data::uniform(2, 12))
    .moving(3 * points)
}

pub fn deinterleave(points: usize) -> Problem {
    Problem::new("deinterleave", Check::Exact, |problem, device, time| {
        let points = problem.upload::<[f32; 3]>(device, "points.f32")?;
        let plane = || device.zeros(points.len());
        let (mut x, mut y, mut z) = (plane()?, plane()?, plane()?);
        time(&mut || device.deinterleave(&points).run_into(&mut x, &mut y, &mut z))?;
        Ok([download(&x)?, download(&y)?, download(&z)?].concat())
    })
    .with_input("points.f32", data::uniform(1, 3 * points))
    .moving(3 * points)
}

/// The output is the table of slots, then the counts.
pub fn slots(items: usize, cells: usize) -> Problem {
    const CAPACITY: usize = 64;
    Problem::new("slots", Check::Exact, |problem, device, time| {
        let (cell, cells) = (problem.upload::<u32>(device, "cell.u32")?, problem.count("cells"));
        let (mut table, mut counts, mut lost) =
            (device.zeros(cells * CAPACITY)?, device.zeros(cells)?, device.zeros(1)?);
        let radius = problem.count("radius");
        time(&mut || {
            device.slots(&cell, cells, CAPACITY).radius(radius).run_into(&mut table, &mut counts, &mut lost)
        })?;
        Ok([download(&table)?, download(&counts)?].concat())
    })
    .with_input("cell.u32", data::below(1, items, cells))
    .with_count("cells", cells)
    .with_count("capacity", CAPACITY)
    .with_count("radius", 3)
    .moving(cells * (CAPACITY + 1))
}

/// The output is the offsets, then the order.
pub fn cells(items: usize, cells: usize) -> Problem {
    Problem::new("cells", Check::Exact, |problem, device, time| {
        let (cell, cells) = (problem.upload::<u32>(device, "cell.u32")?, problem.count("cells"));
        let (mut offsets, mut order) = (device.zeros(cells + 1)?, device.zeros(cell.len())?);
        time(&mut || device.cell_list(&cell, cells).run_into(&mut offsets, &mut order))?;
        Ok([download(&offsets)?, download(&order)?].concat())
    })
    .with_input("cell.u32", data::below(1, items, cells))
    .with_count("cells", cells)
    .moving(items + cells + 1)
}

/// Samples in [0, 1), of which the share `peak` lie in the middle of one bin.
pub fn histogram(len: usize, bins: usize, peak: f32) -> Problem {
    let middle = ((bins / 3) as f32 + 0.5) / bins as f32;
    histogram_of(
        data::random(1, len, |rng| if data::unit(rng) < peak { middle } else { data::unit(rng) }),
        bins,
    )
}

/// Samples that all lie in `crowded` neighbouring bins.
pub fn crowded_histogram(len: usize, bins: usize, crowded: usize) -> Problem {
    histogram_of(data::random(1, len, |rng| 0.25 + data::unit(rng) * crowded as f32 / bins as f32), bins)
}

fn histogram_of(samples: Vec<f32>, bins: usize) -> Problem {
    Problem::new("histogram", Check::Counts, |problem, device, time| {
        let (x, bins) =
            (problem.upload::<f32>(device, "x.f32")?, Bins::new(device, problem.count("bins"), 0.0..=1.0)?);
        timed(device, time, bins.count(), |counts| device.histogram(&bins, &x).run_into(counts))
    })
    .with_input("x.f32", samples)
    .with_count("bins", bins)
    .moving(bins)
}

pub fn scan(len: usize) -> Problem {
    Problem::new("scan", Check::Exact, |problem, device, time| {
        let x = problem.upload::<u32>(device, "x.u32")?;
        timed(device, time, x.len(), |sums| device.inclusive_scan(&x).run_into(sums))
    })
    .with_input("x.u32", data::below(1, len, 256))
    .moving(len)
}

pub fn float_scan(len: usize) -> Problem {
    Problem::new("float-scan", Check::sum(0.0), |problem, device, time| {
        let x = problem.upload::<f32>(device, "x.f32")?;
        timed(device, time, x.len(), |sums| device.inclusive_scan(&x).run_into(sums))
    })
    .with_input("x.f32", data::uniform(1, len))
    .moving(len)
}

fn with_matrix(problem: Problem, Sparse { offsets, columns, values }: Sparse) -> Problem {
    problem
        .with_input("offsets.u32", offsets)
        .with_input("columns.u32", columns)
        .with_input("values.f32", values)
}

fn csr(problem: &Problem, device: &Device) -> onchip::Result<Csr<f32>> {
    let offsets = problem.input("offsets.u32");
    let rows = offsets.len() - 1;
    Csr::new(device, rows, rows, offsets, problem.input("columns.u32"), problem.input("values.f32"))
}

pub fn spmv(matrix: Sparse) -> Problem {
    let rows = matrix.offsets.len() - 1;
    // Only the Laplacian's terms cancel, and their magnitudes sum to at most 8.
    let slack = if matrix.values.iter().any(|&value| value < 0.0) { 8.0 } else { 0.0 };
    let problem = Problem::new("spmv", Check::sum(slack), |problem, device, time| {
        let (a, x) = (csr(problem, device)?, problem.upload(device, "x.f32")?);
        timed(device, time, a.rows(), |y| device.spmv(&a, &x).run_into(y))
    });
    with_matrix(problem, matrix).with_input("x.f32", data::uniform(1, rows)).moving(rows)
}

/// A fixed number of iterations on the Laplacian, too few to converge. The output is the last iterate.
pub fn cg(side: usize) -> Problem {
    let (matrix, rows, iterations) = (data::laplacian(side), side * side, (side / 2).min(100));
    // An iteration reads the matrix once, and reads or writes a vector eleven times.
    let matrix_words = 2 * matrix.values.len() + rows;
    let words = iterations * (matrix_words + 11 * rows) - matrix_words;
    let problem =
        Problem::new("cg", Check::Close { tolerance: 1e-3, slack: 1.0 }, |problem, device, time| {
            let (a, b) = (csr(problem, device)?, problem.upload(device, "b.f32")?);
            let (mut x, iterations) = (device.zeros(b.len())?, problem.count("iterations"));
            let mut done = 0;
            time(&mut || {
                device.fill(0.0, &mut x).run()?;
                done = device
                    .cg(&a, &b)
                    .tolerance(1e-12)
                    .max_iterations(iterations)
                    .run_into(&mut x)?
                    .iterations;
                Ok(())
            })?;
            if done != iterations {
                return Err(format!("it stopped after {done} of {iterations} iterations").into());
            }
            download(&x)
        });
    with_matrix(problem, matrix)
        .with_input("b.f32", data::uniform(1, rows))
        .with_count("iterations", iterations)
        .moving(words)
}
