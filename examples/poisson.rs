//! The potential of two opposite charges in a grounded square, by conjugate gradients.
//!
//! There is no matrix: the operator is a kernel of our own, `kernels/laplacian.wgsl`. A `Csr` or a `Dense`
//! matrix would go in the same place.
//!
//! `cargo run --release --example poisson [-- --small]`

use onchip::solve::Operator;
use onchip::{Device, Kernel, Result, Slice, SliceMut};

const TOLERANCE: f64 = 1e-4;
const CHECK_EVERY: usize = 50;

struct Laplacian {
    kernel: Kernel,
    side: u32,
}

impl Operator<f32> for Laplacian {
    fn shape(&self) -> [usize; 2] {
        [self.side.pow(2) as usize; 2]
    }

    fn apply(&mut self, device: &Device, x: Slice<'_, f32>, y: SliceMut<'_, f32>) -> Result<()> {
        let groups = [self.side.div_ceil(32), self.side.div_ceil(8)];
        device.launch(&self.kernel, groups).value("side", self.side).input("x", x).output("y", y).run()
    }
}

fn main() -> Result<()> {
    let side = if std::env::args().any(|argument| argument == "--small") { 90 } else { 1024 };
    let device = Device::best()?;
    let kernel = Kernel::wgsl(include_str!("kernels/laplacian.wgsl")).build()?;
    let mut charges = vec![0.0; side * side];
    let positive = side / 2 * side + side / 3;
    (charges[positive], charges[positive + side / 3]) = (1.0, -1.0);
    let b = device.upload(&charges)?;

    let solve = device.cg(Laplacian { kernel, side: side as u32 }, &b);
    let before = device.stats();
    let (x, convergence) = solve.tolerance(TOLERANCE).check_every(CHECK_EVERY).run()?;
    let after = device.stats();
    let (reads, bytes) = (after.waits - before.waits, after.bytes_downloaded - before.bytes_downloaded);
    println!("{}\n{convergence}\n{reads} reads, of {bytes} bytes in all", device.info());
    assert!(convergence.converged());
    // One read for each batch of iterations, of two numbers an iteration; and a few to start and to end.
    assert!(reads as usize <= convergence.iterations / CHECK_EVERY + 8);
    assert!(bytes <= reads * 8 * (CHECK_EVERY as u64 + 1));

    let potential = x.to_vec()?;
    let at = |column: usize, row: usize| {
        if column.max(row) < side { f64::from(potential[row * side + column]) } else { 0.0 }
    };
    let error = |i: usize| {
        let (column, row) = (i % side, i / side);
        let across = at(column.wrapping_sub(1), row) + at(column + 1, row);
        let along = at(column, row.wrapping_sub(1)) + at(column, row + 1);
        f64::from(charges[i]) - (4.0 * at(column, row) - across - along)
    };
    let residual = ((0..side * side).map(|i| error(i).powi(2)).sum::<f64>() / 2.0).sqrt();
    println!("potential at the positive charge {:.4}; residual in f64 {residual:.3e}", potential[positive]);
    // The solver measured it in `f32`.
    assert!(residual < 1.1 * TOLERANCE);
    Ok(())
}
