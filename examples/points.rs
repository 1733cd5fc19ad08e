//! Moves packed 12-byte points, and takes them apart and puts them together, with no padding to 16 bytes.
//!
//! `cargo run --example points`

use onchip::Device;

/// A quarter turn about z, and then 10 up.
const TURN_AND_LIFT: [[f32; 4]; 3] = [[0.0, -1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 10.0]];

fn main() -> onchip::Result<()> {
    let device = Device::best()?;
    let cloud: Vec<[f32; 3]> = (0..100_003).map(|i| [1, 2, 3].map(|k| (3 * i + k) as f32)).collect();
    let mut points = device.upload(&cloud)?;

    // A range may start at any point: this one leaves the first alone.
    let transform = device.transform_in_place(TURN_AND_LIFT, points.slice_mut(1..)?);
    println!("{}\n{}", device.info(), transform.plan()?);
    transform.run()?;
    let moved = points.to_vec()?;
    assert_eq!(moved[0], cloud[0]);
    assert!(moved.iter().zip(&cloud).skip(1).all(|(&moved, &[x, y, z])| moved == [-y, x, z + 10.0]));
    println!("{:?} went to {:?}", cloud[1], moved[1]);

    let [x, y, z] = device.deinterleave(&points).run()?;
    println!("the highest point is number {}", device.argmax(&z).run()?.item()?);
    assert!(device.interleave(&x, &y, &z).run()?.to_vec()? == moved);
    Ok(())
}
