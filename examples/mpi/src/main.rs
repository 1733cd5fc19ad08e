//! A histogram of sharded samples, and conjugate gradients over blocks of rows, with one device a rank.
//!
//! Each rank also does the whole of both jobs alone, and compares.
//!
//! ```sh
//! cargo build && mpirun -n 2 target/debug/onchip-mpi-example
//! ```

use std::ops::Range;

use mpi::collective::SystemOperation;
use mpi::datatype::PartitionMut;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use onchip::ops::{Bins, Csr};
use onchip::solve::Operator;
use onchip::{Buffer, Device, Result, Slice, SliceMut};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let universe = mpi::initialize().ok_or("MPI is already initialised")?;
    let world = universe.world();
    if let Err(error) = run(&world) {
        // Returning would leave the other ranks waiting for this one.
        eprintln!("rank {}: {error}", world.rank());
        world.abort(1);
    }
    Ok(())
}

fn run(world: &SimpleCommunicator) -> Outcome {
    // The ranks on one host take its devices in turn.
    let best = Device::best()?.info().clone();
    let devices = Device::list(best.backend)?.iter().filter(|info| info.is_gpu == best.is_gpu).count();
    let device = Device::open(best.backend, world.split_shared(0).rank() as usize % devices)?;
    println!("rank {} of {}: {}", world.rank(), world.size(), device.info());
    histogram(world, &device)?;
    solve(world, &device)
}

/// The part of `0..len` that belongs to `rank`.
fn share(world: &SimpleCommunicator, rank: i32, len: usize) -> Range<usize> {
    let start = |rank: i32| len * rank as usize / world.size() as usize;
    start(rank)..start(rank + 1)
}

fn histogram(world: &SimpleCommunicator, device: &Device) -> Outcome {
    const SAMPLES: usize = 1_000_003;
    let bins = Bins::new(device, 50_000, -1.0..=1.0)?;
    let count = |range: Range<usize>| {
        let samples = device.upload(&range.map(|i| (i as f32).sin()).collect::<Vec<_>>())?;
        device.histogram(&bins, &samples).run()?.to_vec()
    };
    let (mine, mut counts) = (count(share(world, world.rank(), SAMPLES))?, vec![0u32; bins.count()]);
    world.all_reduce_into(&mine, &mut counts, SystemOperation::sum());

    if counts != count(0..SAMPLES)? || counts.iter().sum::<u32>() as usize != SAMPLES {
        return Err("the sharded histogram differs from that of one process".into());
    }
    if world.rank() == 0 {
        println!("histogram: all {} counts equal those of one process", counts.len());
    }
    Ok(())
}

/// This rank's rows of a matrix. The solver sees only this rank's part of each vector.
struct RowBlock<'a> {
    world: &'a SimpleCommunicator,
    rows: Csr<f64>,
    whole_x: Buffer<f64>,
}

impl Operator<f64> for RowBlock<'_> {
    fn shape(&self) -> [usize; 2] {
        [self.rows.rows(); 2]
    }

    fn apply(&mut self, device: &Device, x: Slice<'_, f64>, y: SliceMut<'_, f64>) -> Result<()> {
        let mut whole = vec![0.0; self.whole_x.len()];
        let shares = (0..self.world.size()).map(|rank| share(self.world, rank, whole.len()));
        let (counts, starts): (Vec<_>, Vec<_>) = shares.map(|s| (s.len() as i32, s.start as i32)).unzip();
        self.world.all_gather_varcount_into(&x.to_vec()?, &mut PartitionMut::new(&mut whole, counts, starts));
        self.whole_x.write(&whole)?;
        device.spmv(&self.rows, &self.whole_x).run_into(y)
    }

    fn all_reduce(&mut self, _: &Device, mut sums: SliceMut<'_, f64>) -> Result<()> {
        let mut totals = vec![0.0; sums.len()];
        self.world.all_reduce_into(&sums.to_vec()?, &mut totals, SystemOperation::sum());
        sums.write(&totals)
    }
}

const SIDE: usize = 61;
const UNKNOWNS: usize = SIDE * SIDE;

/// These rows of a 2-D Poisson problem: the matrix, and the right-hand side.
fn poisson(device: &Device, rows: Range<usize>) -> Result<(Csr<f64>, Buffer<f64>)> {
    let entries = |(local, i): (u32, usize)| {
        let beside = [i.wrapping_sub(1), i + 1].into_iter().filter(move |j| j / SIDE == i / SIDE);
        let around = beside.chain([i.wrapping_sub(SIDE), i + SIDE]).filter(|&j| j < UNKNOWNS);
        around.map(move |j| (local, j as u32, -1.0)).chain([(local, i as u32, 4.0)])
    };
    let a = Csr::from_triplets(device, rows.len(), UNKNOWNS, (0..).zip(rows.clone()).flat_map(entries))?;
    Ok((a, device.upload(&rows.map(|i| (i % 7) as f64).collect::<Vec<_>>())?))
}

fn solve(world: &SimpleCommunicator, device: &Device) -> Outcome {
    let mine = share(world, world.rank(), UNKNOWNS);
    let (rows, b) = poisson(device, mine.clone())?;
    let block = RowBlock { world, rows, whole_x: device.zeros(UNKNOWNS)? };
    let (x, sharded) = device.cg(block, &b).tolerance(1e-10).run()?;

    let (a, b) = poisson(device, 0..UNKNOWNS)?;
    let (expected, alone) = device.cg(&a, &b).tolerance(1e-10).run()?;
    let close = |(x, expected): (f64, f64)| (x / expected - 1.0).abs() < 1e-7;
    let agree = x.to_vec()?.into_iter().zip(expected.slice(mine)?.to_vec()?).all(close);
    if !(agree && sharded.converged() && alone.converged()) {
        return Err(format!("the solutions differ: sharded CG {sharded}; one process {alone}").into());
    }
    if world.rank() == 0 {
        println!("sharded CG {sharded}\none process {alone}");
    }
    Ok(())
}
