//! 1,000 steps of 100,000 Lennard-Jones particles in a periodic box, with no download in the loop.
//!
//! Built-in operations make the cell list and move the particles. The forces come from a kernel of our own,
//! `kernels/forces.wgsl`. The full size is meant for a GPU.
//!
//! `cargo run --release --example lennard_jones [-- --small]`

use onchip::bytemuck::{Pod, Zeroable};
use onchip::ops::{CellGrid, CellList};
use onchip::{Buffer, Device, Kernel, Result};

const SPACING: f32 = 1.1;
const CUTOFF: f32 = 2.5;
const TIME_STEP: f32 = 0.004;

/// A `vec3f` with its padding.
type Vector = [f32; 4];

#[derive(Clone, Copy, Pod, Zeroable)]
#[bytemuck(crate = "onchip::bytemuck")]
#[repr(C)]
struct Space {
    size: [f32; 3],
    cutoff: f32,
    cells: [u32; 4],
}

struct System {
    device: Device,
    kernel: Kernel,
    space: Space,
    grid: CellGrid<f32, 3>,
    cells: Buffer<u32>,
    list: CellList,
    positions: Buffer<Vector>,
    sorted: Buffer<Vector>,
    velocities: Buffer<Vector>,
    forces: Buffer<Vector>,
    energies: Buffer<f32>,
    neighbors: Buffer<[u32; 2]>,
}

impl System {
    /// Particles on a cubic lattice, with random velocities.
    fn new(device: &Device, lattice: [usize; 3]) -> Result<Self> {
        let ([nx, ny, _], len) = (lattice, lattice.iter().product());
        let site = |i: usize| [i % nx, i / nx % ny, i / nx / ny, 0].map(|k| k as f32 * SPACING);
        let mut rng = fastrand::Rng::with_seed(7);
        let velocity = |_| [3.0, 3.0, 3.0, 0.0].map(|range| range * (rng.f32() - 0.5));
        let size = lattice.map(|sites| sites as f32 * SPACING);
        let [x, y, z] = size.map(|side| (side / CUTOFF) as u32);
        let grid = CellGrid::new(device, [0.0; 3], size.map(f64::from), [x, y, z].map(|n| n as usize))?;
        let cells = device.zeros::<u32>(len)?;
        let mut system = Self {
            device: device.clone(),
            kernel: Kernel::wgsl(include_str!("kernels/forces.wgsl")).build()?,
            space: Space { size, cutoff: CUTOFF, cells: [x, y, z, 0] },
            list: device.cell_list(&cells, grid.count()).run()?,
            grid: grid.periodic([true; 3]),
            cells,
            positions: device.upload(&(0..len).map(site).collect::<Vec<_>>())?,
            sorted: device.zeros(len)?,
            velocities: device.upload(&(0..len).map(velocity).collect::<Vec<_>>())?,
            forces: device.zeros(len)?,
            energies: device.zeros(len)?,
            neighbors: device.zeros(len)?,
        };
        system.find_forces()?;
        Ok(system)
    }

    fn find_forces(&mut self) -> Result<()> {
        let Self { device, list, .. } = self;
        device.points_to_cells(&self.grid, &self.positions).run_into(&mut self.cells)?;
        device.cell_list(&self.cells, self.grid.count()).run_into(&mut list.offsets, &mut list.order)?;
        device.gather(&self.positions, &list.order).run_into(&mut self.sorted)?;
        device
            .launch(&self.kernel, self.cells.len().div_ceil(128))
            .value("space", self.space)
            .input("cells", &self.cells)
            .input("offsets", &list.offsets)
            .input("order", &list.order)
            .input("sorted", &self.sorted)
            .output("forces", &mut self.forces)
            .output("energies", &mut self.energies)
            .output("neighbors", &mut self.neighbors)
            .run()
    }

    /// One step of velocity Verlet.
    fn step(&mut self) -> Result<()> {
        advance(&mut self.velocities, &self.forces, TIME_STEP / 2.0)?;
        advance(&mut self.positions, &self.velocities, TIME_STEP)?;
        self.find_forces()?;
        advance(&mut self.velocities, &self.forces, TIME_STEP / 2.0)
    }

    fn energy_per_particle(&self) -> Result<f32> {
        let velocities = self.velocities.slice(..)?.cast::<f32>()?;
        let kinetic = self.device.dot(velocities, velocities).run()?.item()? / 2.0;
        Ok((kinetic + self.device.sum(&self.energies).run()?.item()?) / self.energies.len() as f32)
    }

    /// Compares the neighbours of the first 1,500 particles with those found by trying every pair.
    fn check_neighbors(&self) -> Result<()> {
        let (positions, size) = (self.positions.to_vec()?, self.space.size);
        for (i, found) in self.neighbors.to_vec()?.into_iter().enumerate().take(1500) {
            let (mut expected, mut is_certain) = ([0, 0], true);
            for (j, other) in positions.iter().enumerate().filter(|&(j, _)| j != i) {
                let apart = |k: usize| (positions[i][k] - other[k] + size[k] / 2.0).rem_euclid(size[k]);
                let distance = (0..3).map(|k| (apart(k) - size[k] / 2.0).powi(2)).sum::<f32>().sqrt();
                // A pair that is at the cutoff, to within rounding, may count either way.
                is_certain &= (distance - CUTOFF).abs() > 2e-5;
                if distance < CUTOFF {
                    expected = [expected[0] + 1, expected[1] + j as u32];
                }
            }
            assert!(found == expected || !is_certain, "particle {i} has {found:?}, expected {expected:?}");
        }
        Ok(())
    }
}

/// `values += time * rates`
fn advance(values: &mut Buffer<Vector>, rates: &Buffer<Vector>, time: f32) -> Result<()> {
    rates.device().axpby(time, rates.slice(..)?.cast()?, 1.0, values.slice_mut(..)?.cast()?).run()
}

fn simulate(device: &Device, lattice: [usize; 3], steps: usize) -> Result<System> {
    let mut system = System::new(device, lattice)?;
    let (start, before) = (system.energy_per_particle()?, device.stats());
    (0..steps).try_for_each(|_| system.step())?;
    let (after, end) = (device.stats(), system.energy_per_particle()?);
    println!("{steps} steps of {} particles: energy each {start:.5} -> {end:.5}", system.positions.len());
    assert_eq!((after.bytes_downloaded, after.waits), (before.bytes_downloaded, before.waits));
    assert!((end / start - 1.0).abs() < 1e-3, "the energy drifted");
    Ok(system)
}

fn main() -> Result<()> {
    let small = std::env::args().any(|argument| argument == "--small");
    let (lattice, steps) = if small { ([12, 10, 10], 40) } else { ([50, 50, 40], 1000) };
    let device = Device::best()?;
    println!("{}", device.info());

    let (first, second) = (simulate(&device, lattice, steps)?, simulate(&device, lattice, steps)?);
    let bits = |system: &System| system.positions.slice(..)?.cast::<u32>()?.to_vec();
    assert!(bits(&first)? == bits(&second)?, "two runs differ");
    first.check_neighbors()?;
    println!("both runs gave the same bits, and the neighbours equal those found by brute force");
    Ok(())
}
