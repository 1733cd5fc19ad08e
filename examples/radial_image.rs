//! Fills a 500 x 500 image from a table of 1,000 entries, indexed by radius.
//!
//! Written by hand, each of 256 threads stages one entry, and every pixel past radius 256 is wrong.
//!
//! `cargo run --example radial_image`

use onchip::Device;
use onchip::ops::Table;

const SIDE: usize = 500;

fn main() -> onchip::Result<()> {
    let device = Device::best()?;
    // Entry `i` is `i`, so each pixel should equal its own radius.
    let values: Vec<f32> = (0..1000u16).map(f32::from).collect();
    let table = Table::even(&device, 0.0, 1.0, &values)?;

    let radial = device.radial(&table, SIDE, SIDE).center(0.0, 0.0);
    println!("{}\n{}", device.info(), radial.plan()?);
    let image = radial.run()?.to_vec()?;

    for (i, pixel) in image.iter().enumerate() {
        let radius = f32::hypot((i / SIDE) as f32, (i % SIDE) as f32);
        assert!((pixel - radius).abs() < 1e-3, "pixel {i} is {pixel}, at radius {radius}");
    }
    for (row, column) in [(160, 199), (161, 200), (499, 499)] {
        println!("pixel ({row}, {column}) = {:.3}", image[row * SIDE + column]);
    }
    Ok(())
}
