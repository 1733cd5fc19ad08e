//! Fits the centre and width of a ring to a noisy 2,048 x 2,048 image, reading back one number a step.
//!
//! It writes `ring_fit.png` to the temporary directory: the image on the left, and the fit on the right.
//!
//! `cargo run --release --example ring_fit [-- --small]`

use std::error::Error;

use onchip::ops::{Rings, Table};
use onchip::{Buffer, Device};

/// The centre's column and row, and the width, in pixels.
type Ring = [f64; 3];

/// Draws rings of one radius.
struct Model {
    side: usize,
    radius: f64,
    profile: Table<f32>,
    image: Buffer<f32>,
}

impl Model {
    fn draw(&mut self, device: &Device, [x, y, width]: Ring) -> onchip::Result<()> {
        let bell = |r: usize| (-0.5 * ((r as f64 - self.radius) / width).powi(2)).exp() as f32;
        self.profile.values_mut().write(&(0..self.side).map(bell).collect::<Vec<_>>())?;
        device.radial(&self.profile, self.side, self.side).center(x, y).run_into(&mut self.image)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let side = if std::env::args().any(|argument| argument == "--small") { 256 } else { 2048 };
    let in_pixels = |ring: Ring| ring.map(|share| share * side as f64);
    let device = Device::best()?;
    let profile = Table::even(&device, 0.0, 1.0, &vec![0.0; side])?;
    let mut model = Model { side, radius: 0.3 * side as f64, profile, image: device.zeros(side * side)? };

    let truth = in_pixels([0.52, 0.47, 0.02]);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut measured = device.upload(&(0..side * side).map(|_| rng.f32() - 0.5).collect::<Vec<_>>())?;
    model.draw(&device, truth)?;
    device.axpby(1.0, &model.image, 1.0, &mut measured).run()?;

    let (before, mut steps, mut squares) = (device.stats(), 0, device.zeros(1)?);
    let fit = minimize(in_pixels([0.5, 0.5, 0.04]), 0.01 * side as f64, |ring| {
        steps += 1;
        model.draw(&device, ring)?;
        device.axpby(-1.0, &measured, 1.0, &mut model.image).run()?;
        device.dot(&model.image, &model.image).run_into(&mut squares)?;
        squares.item()
    })?;
    let downloaded = device.stats().bytes_downloaded - before.bytes_downloaded;
    println!("{}\ntrue {truth:.2?}\nfit  {fit:.2?}", device.info());
    println!("{steps} steps read back {downloaded} bytes");
    assert!(fit.iter().zip(truth).all(|(fit, truth)| (fit - truth).abs() < 0.25));
    assert_eq!(downloaded, 4 * steps);

    // Around the right centre, the mean over rings recovers the profile from the noise.
    let rings = Rings::over(side, side).center(fit[0], fit[1]).count(side * 2 / 5).build(&device)?;
    let means = device.radial_mean(&rings, &measured).run()?.means;
    let brightest = device.argmax(&means).run()?.item()?;
    println!("the brightest ring is at radius {brightest}");
    assert!((brightest as f64 - model.radius).abs() < truth[2] / 2.0);

    model.draw(&device, fit)?;
    save(side, &measured.to_vec()?, &model.image.to_vec()?)
}

/// A compass search: steps along any axis that lowers the loss, and halves the step when none does.
fn minimize(
    mut best: Ring,
    mut step: f64,
    mut loss: impl FnMut(Ring) -> onchip::Result<f32>,
) -> onchip::Result<Ring> {
    let mut least = loss(best)?;
    while step > 0.02 {
        let start = best;
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let mut trial = best;
            trial[axis] += sign * step;
            let found = loss(trial)?;
            if found < least {
                (best, least) = (trial, found);
            }
        }
        if best == start {
            step /= 2.0;
        }
    }
    Ok(best)
}

fn save(side: usize, left: &[f32], right: &[f32]) -> Result<(), Box<dyn Error>> {
    let pixel = |i: usize| if i % side < side / 2 { left[i] } else { right[i] };
    let grays: Vec<u8> = (0..side * side).map(|i| ((pixel(i) + 0.5) * 127.5) as u8).collect();
    let path = std::env::temp_dir().join("ring_fit.png");
    let mut png =
        png::Encoder::new(std::fs::File::create(&path)?, side as u32, side as u32).write_header()?;
    png.write_image_data(&grays)?;
    png.finish()?;
    println!("wrote {}", path.display());
    Ok(())
}
