//! Ranks 64 rows of 128,256 logits, and of fewer.
//!
//! A sort that needs its row on chip fails at some width, often 8,193. This one changes its plan.
//!
//! `cargo run --release --example argsort [-- --small]`

use onchip::Device;

fn main() -> onchip::Result<()> {
    let rows = if std::env::args().any(|argument| argument == "--small") { 2 } else { 64 };
    // The CPU's own sort has no scratch to plan, so there the plans of a GPU's portable kernels are shown.
    let device = Device::best()?;
    let planned = if device.info().is_gpu { device.clone() } else { device.with_portable_kernels() };
    println!("{}", device.info());

    let mut rng = fastrand::Rng::with_seed(4);
    for columns in [1_024, 8_192, 8_193, 32_000, 128_256] {
        // With 16 bits each, as a model gives them, many logits are equal.
        let logits: Vec<f32> = (0..rows * columns).map(|_| f32::from(rng.i16(..)) / 1024.0).collect();
        let input = device.upload(&logits)?;
        println!("\n{columns} columns: {}", planned.argsort(&input).rows(rows).plan()?);

        let before = device.stats();
        let order = device.argsort(&input).rows(rows).run()?;
        let after = device.stats();
        assert_eq!((after.bytes_downloaded, after.waits), (before.bytes_downloaded, before.waits));

        for (row, order) in logits.chunks(columns).zip(order.to_vec()?.chunks(columns)) {
            // Strictly ascending pairs are sorted, stable, and a permutation.
            assert!(order.iter().map(|&i| (row[i as usize], i)).is_sorted_by(|a, b| a < b));
        }
    }
    Ok(())
}
