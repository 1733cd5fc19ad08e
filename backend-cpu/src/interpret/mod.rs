//! Runs a compiled kernel over a grid.
//!
//! A kernel runs as it was written: the plan makes no difference.

mod access;
mod arguments;
mod group;
mod lanes;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use access::Words;
pub(crate) use arguments::with_bindings;
use bytemuck::Zeroable;
use group::Group;
pub(crate) use lanes::{Lanes, Mask, Word};
use onchip_core::{Error, Result};
use rayon::prelude::*;

use crate::program::{Program, preset};

/// Fewer groups run at once where their registers and scratch would together take more than this.
const WORKING_BYTES: u64 = 1 << 30;

/// Is told what each group does. Numbers are indices into the lists of the [`Program`].
pub(crate) trait Observer {
    /// The group with this linear index starts.
    fn group(&mut self, group: u32) -> ControlFlow<()>;
    /// The active threads are about to make an access.
    fn access(&mut self, access: usize, lanes: &Lanes<'_>);
    /// Threads leave a barrier.
    fn barrier(&mut self, barrier: usize);
    /// Only `arrived` wait at a barrier. Of the others, `exited` have ended and the rest wait elsewhere.
    fn diverged(&mut self, barrier: usize, arrived: &Mask, exited: &Mask);
    /// A loop or a call starts.
    fn begin(&mut self, repeat: usize);
    /// That loop has made a turn, or that call has returned.
    fn step(&mut self, repeat: usize) -> ControlFlow<()>;
}

/// `len` zeros, whose pages cost nothing until they are touched.
pub(crate) fn zeroed<T: Zeroable>(len: u64) -> Result<Vec<T>> {
    let zeros = usize::try_from(len).ok().and_then(|len| bytemuck::try_zeroed_vec(len).ok());
    zeros.ok_or(Error::out_of_memory(len.saturating_mul(size_of::<T>() as u64)))
}

/// The position in `extent` of a linear index.
pub(crate) fn position(index: u32, [x, y, _]: [u32; 3]) -> [u32; 3] {
    [index % x, index / x % y, index / x / y]
}

/// One launch.
#[derive(Clone, Copy)]
pub(crate) struct Grid<'a> {
    pub program: &'a Program,
    pub size: [u32; 3],
    pub bindings: &'a [Words<'a>],
}

impl Grid<'_> {
    fn groups(self) -> u32 {
        self.size.iter().product()
    }

    /// Runs the groups on every core. They start in order, so one may wait for those before it.
    pub fn run(self) -> Result<()> {
        let (groups, bytes) = (
            self.groups().into(),
            4 * (self.program.register_words() + u64::from(self.program.scratch_words)),
        );
        let count = (rayon::current_num_threads() as u64).min(groups).min(WORKING_BYTES / bytes).max(1);
        let mut workers = (0..count).map(|_| Worker::new(self)).collect::<Result<Vec<_>>>()?;
        let next = AtomicU64::new(0);
        workers.par_iter_mut().for_each(|worker| {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            _ = claims
                .take_while(|&group| group < groups)
                .try_for_each(|group| worker.run(group as u32, None));
        });
        Ok(())
    }

    /// Runs the groups one after another, until the observer calls a halt.
    pub fn observe(self, observer: &mut dyn Observer) -> Result<()> {
        let mut worker = Worker::new(self)?;
        _ = (0..self.groups()).try_for_each(|group| {
            observer.group(group)?;
            worker.run(group, Some(observer))
        });
        Ok(())
    }
}

/// The memory in which one core runs one group after another.
struct Worker<'a> {
    grid: Grid<'a>,
    registers: Vec<u32>,
    scratch: Vec<u32>,
    used: bool,
}

impl<'a> Worker<'a> {
    fn new(grid: Grid<'a>) -> Result<Self> {
        let (registers, scratch) =
            (zeroed(grid.program.register_words())?, zeroed(grid.program.scratch_words.into())?);
        Ok(Self { grid, registers, scratch, used: false })
    }

    fn run(&mut self, group: u32, observer: Option<&mut (dyn Observer + '_)>) -> ControlFlow<()> {
        let Grid { program, size, bindings } = self.grid;
        let lanes = Lanes::new(&mut self.registers, program.threads());
        if std::mem::replace(&mut self.used, true) {
            self.scratch.fill(0);
        } else {
            lanes.row(preset::THREAD).iter().zip(0..).for_each(|(lane, thread)| lane.set(thread));
            (preset::GRID..).zip(size).for_each(|(register, side)| lanes.fill(register, side));
            (preset::BINDING_WORDS..)
                .zip(bindings)
                .for_each(|(register, words)| lanes.fill(register, words.len() as u32));
            program.setup.iter().for_each(|compute| compute(&lanes));
        }
        (preset::GROUP..).zip(position(group, size)).for_each(|(register, id)| lanes.fill(register, id));
        Group::new(program, lanes, Words::shared(&mut self.scratch), bindings, observer).run()
    }
}
