//! One kernel whose temporary arrays are on chip for small problems and in global memory for large ones.
//!
//! The kernel is written once, in `kernels/sweep.wgsl`. Only the plan changes with the width of a row.
//!
//! `cargo run --release --example sweep [-- --small]`

use onchip::{Device, Kernel};

fn main() -> onchip::Result<()> {
    let rows = if std::env::args().any(|argument| argument == "--small") { 2 } else { 256 };
    let device = Device::best()?;
    println!("{}", device.info());

    for columns in [2_048, 28_000, 32_768, 131_072] {
        let kernel = Kernel::wgsl(include_str!("kernels/sweep.wgsl")).set("COLUMNS", columns).build()?;
        let input: Vec<f32> = (0..rows * columns).map(|i| (i % 1009) as f32 / 1009.0).collect();
        let mut data = device.upload(&input)?;

        let launch = device.launch(&kernel, rows).output("rows", &mut data);
        println!("\n{columns} columns\n{}", launch.plan()?);
        launch.run()?;

        let last_row = (rows - 1) * columns;
        let (found, expected) = (data.slice(last_row..)?.to_vec()?, smooth(input[last_row..].to_vec()));
        assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5));
    }
    Ok(())
}

/// What the kernel does to one row.
fn smooth(mut row: Vec<f32>) -> Vec<f32> {
    for _ in 0..32 {
        let padded = [&row[..1], &row, &row[row.len() - 1..]].concat();
        row = padded.windows(3).map(|near| 0.5 * near[1] + 0.25 * (near[0] + near[2])).collect();
    }
    row
}
