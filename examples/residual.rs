//! `r = b - A x`, where each row is one sum over a group, and the norm of `r`.
//!
//! Written by hand, threads add to one float at once, or the last warp skips its barriers, or the arrays
//! that share one allocation get misaligned offsets. Here the planner lays them out.
//!
//! `cargo run --example residual`

use onchip::Device;
use onchip::ops::Dense;

const ROWS: usize = 333;
const COLUMNS: usize = 2501;

fn main() -> onchip::Result<()> {
    let device = Device::best()?;
    let mut rng = fastrand::Rng::with_seed(5);
    // Sums of small integers are exact in any order, so a single lost term shows.
    let mut random = |len: usize| (0..len).map(|_| f32::from(rng.i8(-9..=9))).collect::<Vec<_>>();
    let (a, x, expected) = (random(ROWS * COLUMNS), random(COLUMNS), random(ROWS));
    let product = |row: &[f32]| row.iter().zip(&x).map(|(a, x)| a * x).sum::<f32>();
    let b: Vec<f32> = a.chunks(COLUMNS).zip(&expected).map(|(row, r)| product(row) + r).collect();

    let (a, x, b) = (device.upload(&a)?, device.upload(&x)?, device.upload(&b)?);
    let residual = device.residual(Dense::new(&a, ROWS, COLUMNS)?, &x, &b);
    println!("{}\n{}", device.info(), residual.plan()?);
    let r = residual.run()?;
    let norm = device.norm_l2(&r).run()?.item()?;

    assert_eq!(r.to_vec()?, expected);
    assert!((norm / expected.iter().map(|r| r * r).sum::<f32>().sqrt() - 1.0).abs() < 1e-5);
    println!("|b - A x| = {norm}");
    Ok(())
}
