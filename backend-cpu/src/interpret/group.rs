//! Runs the threads of one group.
//!
//! Threads that are at the same instruction form a strand, and the strand that is earliest in the
//! program runs first. So threads that part at a branch meet again where its arms end, and a barrier
//! in uniform control flow is reached by one strand that holds the whole group.
//!
//! That order would never end a loop that waits for a later strand. A strand that keeps reading atomics
//! therefore steps aside until the others have run as far as they can.

use std::ops::ControlFlow;

use super::{Lanes, Mask, Observer, Words, access};
use crate::program::{Home, Instruction, Program};

/// How many reads of atomics a strand makes before it steps aside.
const PATIENCE: u32 = 16;

#[derive(Clone, Copy)]
struct Strand {
    at: usize,
    threads: Mask,
}

/// The state of a group that is running.
pub(super) struct Group<'a, 'o> {
    program: &'a Program,
    lanes: Lanes<'a>,
    scratch: Words<'a>,
    bindings: &'a [Words<'a>],
    observer: Option<&'a mut (dyn Observer + 'o)>,
    /// The strands that can run, the earliest last.
    ready: Vec<Strand>,
    aside: Vec<Strand>,
    /// The strands that wait at a barrier, with the barrier.
    blocked: Vec<(usize, Strand)>,
    /// Whether no strand has yet been overtaken by one that was further on.
    in_step: bool,
    /// Whether a strand has stepped aside, so that a barrier may be reached in instalments.
    staggered: bool,
    polls: u32,
}

impl<'a, 'o> Group<'a, 'o> {
    pub fn new(
        program: &'a Program,
        lanes: Lanes<'a>,
        scratch: Words<'a>,
        bindings: &'a [Words<'a>],
        observer: Option<&'a mut (dyn Observer + 'o)>,
    ) -> Self {
        let (ready, aside, blocked, staggered, polls) = Default::default();
        Self {
            program,
            lanes,
            scratch,
            bindings,
            observer,
            ready,
            aside,
            blocked,
            in_step: true,
            staggered,
            polls,
        }
    }

    /// Runs until every thread has exited, or the observer calls a halt.
    pub fn run(mut self) -> ControlFlow<()> {
        self.run_strand(self.program.entry)?;
        while let Some(strand) = self.next_strand() {
            self.lanes.activate(strand.threads, self.in_step);
            self.run_strand(strand.at)?;
        }
        ControlFlow::Continue(())
    }

    /// Runs the active threads from `at`, until they stop or catch up with another strand.
    fn run_strand(&mut self, mut at: usize) -> ControlFlow<()> {
        let program = self.program;
        while self.ready.last().is_none_or(|next| at < next.at) {
            at += 1;
            match program.code[at - 1] {
                Instruction::Compute(ref compute) => compute(&self.lanes),
                Instruction::Access(index) => self.access(index),
                Instruction::Jump(label) => at = program.labels[label],
                Instruction::Branch { condition, otherwise } => {
                    let leaving = self.lanes.matching(condition, 0);
                    if leaving == *self.lanes.active() {
                        at = program.labels[otherwise];
                    } else if !leaving.is_empty() {
                        self.split_off(Strand { at: program.labels[otherwise], threads: leaving });
                    }
                }
                Instruction::Call { entry, link } => {
                    self.lanes.fill(link, at as u32);
                    at = entry;
                }
                Instruction::Return { link } => loop {
                    at = self.lanes.row(link)[self.lanes.active().range().start].get() as usize;
                    if self.in_step {
                        break;
                    }
                    let threads = self.lanes.matching(link, at as u32);
                    if threads == *self.lanes.active() {
                        break;
                    }
                    self.split_off(Strand { at, threads });
                },
                Instruction::Barrier(barrier) if self.lanes.active().count() == program.threads() => {
                    self.pass(barrier)
                }
                Instruction::Barrier(barrier) => {
                    self.block(barrier, self.here(at));
                    return ControlFlow::Continue(());
                }
                Instruction::Begin(repeat) => {
                    if let Some(observer) = &mut self.observer {
                        observer.begin(repeat);
                    }
                }
                Instruction::Step(repeat) => {
                    if let Some(observer) = &mut self.observer {
                        observer.step(repeat)?;
                    }
                    if self.loses_patience() {
                        (self.in_step, self.staggered) = (false, true);
                        self.aside.push(self.here(at));
                        return ControlFlow::Continue(());
                    }
                }
                Instruction::Exit => return ControlFlow::Continue(()),
            }
        }
        self.make_ready(self.here(at));
        ControlFlow::Continue(())
    }

    fn here(&self, at: usize) -> Strand {
        Strand { at, threads: *self.lanes.active() }
    }

    fn loses_patience(&mut self) -> bool {
        self.polls >= PATIENCE && {
            self.polls = 0;
            !(self.ready.is_empty() && self.aside.is_empty())
        }
    }

    fn access(&mut self, index: usize) {
        let access = &self.program.accesses[index];
        if let Some(observer) = &mut self.observer {
            observer.access(index, &self.lanes);
        }
        self.polls = self.polls.saturating_add(access.polls().into());
        match self.program.variable(access).home {
            Home::Registers => access::in_registers(access, &self.lanes),
            Home::Scratch => access::in_memory(access, &self.lanes, self.scratch),
            Home::Binding(binding) => access::in_memory(access, &self.lanes, self.bindings[binding]),
        }
    }

    /// Sends some of the active threads elsewhere.
    fn split_off(&mut self, strand: Strand) {
        self.lanes.activate(self.lanes.active().without(&strand.threads), self.in_step);
        self.make_ready(strand);
    }

    fn make_ready(&mut self, strand: Strand) {
        match self.ready.binary_search_by(|other| strand.at.cmp(&other.at)) {
            Ok(same) => self.ready[same].threads = self.ready[same].threads.union(&strand.threads),
            Err(position) => self.ready.insert(position, strand),
        }
    }

    /// Takes the whole group through a barrier.
    fn pass(&mut self, barrier: usize) {
        if let Some(observer) = &mut self.observer {
            observer.barrier(barrier);
        }
        self.polls = 0;
    }

    fn block(&mut self, barrier: usize, strand: Strand) {
        self.in_step = false;
        match self.blocked.iter_mut().find(|(other, _)| *other == barrier).filter(|_| self.staggered) {
            Some((_, earlier)) => earlier.threads = earlier.threads.union(&strand.threads),
            None => self.blocked.push((barrier, strand)),
        }
    }

    fn next_strand(&mut self) -> Option<Strand> {
        if self.ready.is_empty() && self.aside.is_empty() {
            self.unblock();
        }
        if self.ready.is_empty() {
            std::mem::take(&mut self.aside).into_iter().for_each(|strand| self.make_ready(strand));
        }
        self.ready.pop()
    }

    /// Lets go of the threads at barriers, now that no others can arrive.
    fn unblock(&mut self) {
        let blocked = std::mem::take(&mut self.blocked);
        let exited = |threads: Mask, (_, strand): &(usize, Strand)| threads.without(&strand.threads);
        let exited = blocked.iter().fold(Mask::first(self.program.threads()), exited);
        if let Some(observer) = self.observer.as_mut().filter(|_| blocked.len() > 1 || !exited.is_empty()) {
            blocked
                .iter()
                .for_each(|(barrier, strand)| observer.diverged(*barrier, &strand.threads, &exited));
        }
        for (barrier, strand) in blocked {
            self.pass(barrier);
            self.make_ready(strand);
        }
    }
}
