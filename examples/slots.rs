//! Each item takes a free slot in each of the cells within 3 of its position.
//!
//! Written by hand, `if (slot == 0) slot = id` races: items vanish, and the order changes from run to run.
//!
//! `cargo run --example slots`

use onchip::Device;
use onchip::ops::Slots;

const CELLS: usize = 1000;
const CAPACITY: usize = 32;
const RADIUS: usize = 3;

fn main() -> onchip::Result<()> {
    let device = Device::best()?;
    let mut rng = fastrand::Rng::with_seed(3);
    let positions: Vec<u32> = (0..4000).map(|_| rng.u32(..CELLS as u32)).collect();
    let cells = device.upload(&positions)?;

    let claim = device.slots(&cells, CELLS, CAPACITY).radius(RADIUS);
    println!("{}\n{}", device.info(), claim.plan()?);
    let slots = claim.run()?;

    // The result is that of taking the items one at a time, in order.
    let (items, counts) = (slots.items.to_vec()?, slots.counts.to_vec()?);
    let mut dropped = 0;
    for (cell, found) in items.chunks(CAPACITY).enumerate() {
        let is_near = |&item: &u32| cell.abs_diff(positions[item as usize] as usize) <= RADIUS;
        let mut expected: Vec<u32> = (0..positions.len() as u32).filter(is_near).collect();
        assert_eq!(counts[cell] as usize, expected.len());
        dropped += expected.len().saturating_sub(CAPACITY) as u64;
        expected.resize(CAPACITY, Slots::EMPTY);
        assert_eq!(found, expected);
    }
    assert_eq!(slots.lost.item()?.dropped, dropped);
    println!("cell 0 holds {:?}", &items[..CAPACITY.min(counts[0] as usize)]);
    println!("{dropped} claims found their cell full");
    Ok(())
}
