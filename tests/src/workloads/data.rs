//! Seeded inputs, the same on any number of cores.

use fastrand::Rng;
use rayon::prelude::*;

/// `len` values drawn by `draw`.
pub fn random<T: Default + Clone + Send>(
    seed: u64,
    len: usize,
    draw: impl Fn(&mut Rng) -> T + Sync,
) -> Vec<T> {
    let mut values = vec![T::default(); len];
    values.par_chunks_mut(1 << 16).enumerate().for_each(|(index, chunk)| {
        let mut rng = Rng::with_seed(seed << 32 | index as u64).fork();
        chunk.fill_with(|| draw(&mut rng));
    });
    values
}

/// A multiple of 2⁻²⁴ in [0, 1).
pub fn unit(rng: &mut Rng) -> f32 {
    (rng.u32(..) >> 8) as f32 / (1 << 24) as f32
}

pub fn uniform(seed: u64, len: usize) -> Vec<f32> {
    random(seed, len, unit)
}

pub fn below(seed: u64, len: usize, end: usize) -> Vec<u32> {
    random(seed, len, |rng| rng.u32(..end as u32))
}

/// A square matrix in compressed sparse rows.
pub struct Sparse {
    pub offsets: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f32>,
}

/// The five-point Laplacian on a square grid.
pub fn laplacian(side: usize) -> Sparse {
    let mut matrix = Sparse { offsets: vec![0], columns: Vec::new(), values: Vec::new() };
    for row in 0..side * side {
        let (y, x) = (row / side, row % side);
        let stencil = [
            (y > 0).then(|| row - side),
            (x > 0).then(|| row - 1),
            Some(row),
            (x + 1 < side).then_some(row + 1),
            (y + 1 < side).then_some(row + side),
        ];
        for column in stencil.into_iter().flatten() {
            matrix.columns.push(column as u32);
            matrix.values.push(if column == row { 4.0 } else { -1.0 });
        }
        matrix.offsets.push(matrix.columns.len() as u32);
    }
    matrix
}

/// Rows of these lengths, with random values and random columns in ascending order.
pub fn scattered(lengths: &[u32]) -> Sparse {
    let mut offsets = vec![0];
    lengths.iter().for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
    let entries = offsets[lengths.len()] as usize;
    let mut columns = below(11, entries, lengths.len());
    let mut rest = &mut columns[..];
    let rows: Vec<_> = lengths.iter().filter_map(|&length| rest.split_off_mut(..length as usize)).collect();
    rows.into_par_iter().for_each(<[u32]>::sort_unstable);
    Sparse { offsets, columns, values: uniform(12, entries) }
}

/// Row lengths from 4 to 100,000 with a Pareto distribution of shape 1.3.
pub fn pareto_lengths(rows: usize) -> Vec<u32> {
    random(13, rows, |rng| (4.0 * (1.0 - rng.f64()).powf(-1.0 / 1.3)).min(rows.min(100_000) as f64) as u32)
}
