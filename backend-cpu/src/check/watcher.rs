//! Follows one launch, and collects its faults.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use naga::AtomicFunction;
use onchip_core::wgsl::Access as BindingAccess;
use onchip_core::{Error, Result};
use rustc_hash::FxHashSet;

use super::fault::{Fault, Faults, Use};
use super::history::{Clock, Conflict, History, Stamp, Witnesses};
use super::warp::Cost;
use crate::interpret::{Grid, Lanes, Mask, Observer, zeroed};
use crate::program::{Access, Action, Home, Instruction, Program, Variable, preset};

/// A launch is given up past this epoch. What is left is more than a program can use between two steps.
const MAX_EPOCHS: u32 = u32::MAX - (1 << 24);

pub(super) struct Watcher<'a> {
    program: &'a Program,
    group: u32,
    scratch_clock: Clock,
    storage_clock: Clock,
    /// The epoch of storage in which each group started.
    group_starts: Vec<u32>,
    scratch: Vec<History>,
    /// The atomic updates of each word of scratch.
    updates: Vec<Witnesses>,
    /// For each binding, nothing unless the kernel has plain writes to it.
    storage: Vec<Vec<History>>,
    /// The accesses that are [`guesses`].
    guesses: FxHashSet<usize>,
    /// For each access.
    costs: Vec<Cost>,
    /// For each barrier.
    reached: Vec<bool>,
    steps: u64,
    step_limit: u64,
    /// For each loop and call, `steps` when it last began.
    began: Vec<u64>,
    faults: Faults,
}

/// The atomic loads that only give a compare-exchange its first guess. Any value will do for that.
fn guesses(program: &Program) -> FxHashSet<usize> {
    let (mut guesses, mut compared_next) = (FxHashSet::default(), FxHashSet::default());
    for instruction in program.code.iter().rev() {
        match *instruction {
            Instruction::Barrier(_) | Instruction::Return { .. } => compared_next.clear(),
            Instruction::Access(index) => {
                let Access { action, ref place, .. } = program.accesses[index];
                if let Action::Update { function: AtomicFunction::Exchange { compare: Some(_) }, .. } = action
                {
                    compared_next.insert(place.variable);
                } else if compared_next.remove(&place.variable) && action == Action::Load {
                    guesses.insert(index);
                }
            }
            _ => {}
        }
    }
    guesses
}

impl<'a> Watcher<'a> {
    pub fn new(grid: Grid<'a>, step_limit: u64) -> Result<Self> {
        let program = grid.program;
        Error::check_limit(
            "check",
            "accesses in a kernel",
            program.accesses.len() as u64,
            Stamp::MAX_ACCESSES,
        )?;
        let storage = grid.bindings.iter().enumerate().map(|(binding, words)| {
            let mut stores = program
                .accesses
                .iter()
                .filter(|access| access.action == Action::Store && !access.is_atomic());
            let written = stores.any(|access| program.variable(access).home == Home::Binding(binding));
            zeroed(if written { words.len() as u64 } else { 0 })
        });
        Ok(Self {
            program,
            group: 0,
            scratch_clock: Clock::default(),
            storage_clock: Clock::default(),
            group_starts: Vec::new(),
            scratch: zeroed(program.scratch_words.into())?,
            updates: zeroed(program.scratch_words.into())?,
            storage: storage.collect::<Result<_>>()?,
            guesses: guesses(program),
            costs: vec![Cost::default(); program.accesses.len()],
            reached: vec![false; program.barriers.len()],
            steps: 0,
            step_limit,
            began: vec![0; program.repeats.len()],
            faults: Faults::default(),
        })
    }

    /// Where each barrier starts that is written out in the source and was reached.
    pub fn barriers_reached(&self) -> Vec<usize> {
        let barriers = self.program.barriers.iter().zip(&self.reached);
        let reached = barriers.filter(|&(barrier, &reached)| reached && !barrier.implied);
        reached.filter_map(|(barrier, _)| Some(barrier.span.to_range()?.start)).collect()
    }

    /// The faults, each with the number of times that it was seen.
    pub fn finish(self) -> Result<Vec<(Fault, u64)>> {
        Error::check_limit(
            "check",
            "groups and barriers in a launch",
            self.epochs().into(),
            MAX_EPOCHS.into(),
        )?;
        let (program, mut lines) = (self.program, BTreeMap::new());
        for (index, &cost) in self.costs.iter().enumerate().filter(|(_, cost)| cost.requests > 0) {
            let access = &program.accesses[index];
            let line = (program.kernel.file().line(access.span), access.place.variable);
            let (worst, total) = lines.entry(line).or_insert((index, Cost::default()));
            if cost.wasteful > self.costs[*worst].wasteful {
                *worst = index;
            }
            total.add(cost);
        }
        let slow = lines.into_values().filter_map(|(access, cost)| match cost.degree {
            0 => cost.is_uncoalesced().then_some((Fault::Uncoalesced { access, cost }, cost.wasteful)),
            _ => Some((Fault::BankConflict { access, cost }, cost.wasteful)),
        });
        Ok(self.faults.into_list().into_iter().chain(slow).collect())
    }

    fn epochs(&self) -> u32 {
        self.scratch_clock.now.max(self.storage_clock.now)
    }

    fn has_time(&self) -> ControlFlow<()> {
        if self.epochs() > MAX_EPOCHS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// The threads with a subscript out of range.
    fn check_bounds(&mut self, index: usize, lanes: &Lanes<'_>) -> Mask {
        let mut outside = Mask::default();
        for subscript in &self.program.accesses[index].place.subscripts {
            let (row, len) = (lanes.row(subscript.index), lanes.row(subscript.len)[0].get());
            lanes.for_each(|lane| {
                let value = row[lane].get();
                if value >= len && !outside.contains(lane) {
                    outside.insert(lane);
                    let at = Use { access: index, thread: lane as u32, group: self.group };
                    let value = if subscript.signed { value.cast_signed().into() } else { value.into() };
                    self.faults.add(Fault::OutOfBounds { at, index: value, len });
                }
            });
        }
        outside
    }

    /// Checks one thread's plain access to the `size` words from `first` on.
    fn plain(
        &mut self,
        home: Home,
        stamp: Stamp,
        first: u32,
        size: u32,
        stored: Option<impl Fn(u32) -> u32>,
    ) {
        let (clock, histories) = match home {
            Home::Binding(binding) => (self.storage_clock, &mut self.storage[binding]),
            _ => (self.scratch_clock, &mut self.scratch),
        };
        let (mut worst, mut unwritten) = (None::<(u32, Conflict)>, None);
        for (history, word) in histories[first as usize..][..size as usize].iter_mut().zip(0..size) {
            let conflict = match &stored {
                Some(stored) => history.write(clock, stamp, stored(word)),
                None => history.read(clock, stamp),
            };
            if let Some(conflict) = conflict
                && worst.is_none_or(|(_, worst)| worst.same_value && !conflict.same_value)
            {
                worst = Some((first + word, conflict));
            }
            if home == Home::Scratch && !history.is_written(clock) {
                unwritten.get_or_insert(first + word);
            }
        }
        if let Some((word, Conflict { rival, same_value })) = worst {
            self.faults.add(Fault::Race {
                uses: [rival, stamp].map(|stamp| self.use_of(home, stamp)),
                word,
                same_value,
            });
        }
        if let Some(word) = unwritten {
            self.faults.add(Fault::UnwrittenRead { at: self.use_of(home, stamp), word });
        }
    }

    /// Checks one thread's access to an atomic in scratch. Updates may come in any order among
    /// themselves, and so may exchanges. Beside anything else, an exchange is a store.
    fn atomic(&mut self, action: Action, stamp: Stamp, word: u32, value: u32) {
        let (clock, accesses) = (self.scratch_clock, &self.program.accesses);
        let exchanges = |stamp: Stamp| {
            matches!(
                accesses[stamp.access()].action,
                Action::Update { function: AtomicFunction::Exchange { compare: None }, .. }
            )
        };
        let (history, updates) = (&mut self.scratch[word as usize], &mut self.updates[word as usize]);
        let differing = |conflict: Option<Conflict>| {
            conflict.filter(|conflict| !conflict.same_value).map(|conflict| conflict.rival)
        };
        let rival = match action {
            Action::Load => differing(history.read(clock, stamp)).or(updates.rival(clock, stamp)),
            Action::Store => differing(history.write(clock, stamp, value)).or(updates.rival(clock, stamp)),
            _ if exchanges(stamp) => differing(history.write(clock, stamp, value))
                .filter(|&rival| !exchanges(rival))
                .or(updates.rival(clock, stamp)),
            _ => {
                updates.add(clock, stamp);
                history.rival(clock, stamp)
            }
        };
        if let Some(rival) = rival {
            self.faults.add(Fault::OrderDependent {
                uses: [rival, stamp].map(|stamp| self.use_of(Home::Scratch, stamp)),
                word,
            });
        }
    }

    fn use_of(&self, home: Home, stamp: Stamp) -> Use {
        let group = match home {
            Home::Binding(_) => self.group_starts.partition_point(|&start| start <= stamp.epoch) as u32 - 1,
            _ => self.group,
        };
        Use { access: stamp.access(), thread: stamp.thread(), group }
    }
}

impl Observer for Watcher<'_> {
    fn group(&mut self, group: u32) -> ControlFlow<()> {
        self.group = group;
        self.scratch_clock.start_group(false);
        self.storage_clock.start_group(true);
        self.group_starts.push(self.storage_clock.now);
        self.has_time()
    }

    fn access(&mut self, index: usize, lanes: &Lanes<'_>) {
        let (program, outside) = (self.program, self.check_bounds(index, lanes));
        let access @ Access { action, place, .. } = &program.accesses[index];
        let Variable { home, start, .. } = *program.variable(access);
        let (clock, can_conflict) = match home {
            Home::Registers => return,
            Home::Binding(binding)
                if program.kernel.bindings()[binding].access() == BindingAccess::Uniform =>
            {
                return;
            }
            Home::Binding(binding) => (self.storage_clock, !self.storage[binding].is_empty()),
            Home::Scratch => (self.scratch_clock, !self.guesses.contains(&index)),
        };
        let shift = lanes.row(place.shift);
        place.shape.for_each_field(0, &mut |field, size| {
            let offset = place.offset + field;
            match home {
                _ if place.shift == preset::ZERO => {}
                Home::Scratch => self.costs[index].in_scratch(lanes, place.shift, offset - start, size),
                _ => self.costs[index].in_storage(lanes, place.shift, offset, size),
            }
            if !can_conflict || (access.is_atomic() && home != Home::Scratch) {
                return;
            }
            lanes.for_each(|lane| {
                let (stamp, first) = (clock.stamp(index, lane), offset + shift[lane].get());
                let value = |word: u32| lanes.row(access.value + field + word)[lane].get();
                if outside.contains(lane) {
                    // It has been reported, and the element that it was clamped to is not to blame.
                } else if access.is_atomic() {
                    self.atomic(*action, stamp, first, value(0));
                } else {
                    self.plain(home, stamp, first, size, (*action == Action::Store).then_some(value));
                }
            });
        });
    }

    fn barrier(&mut self, barrier: usize) {
        self.reached[barrier] = true;
        let orders = self.program.barriers[barrier].orders;
        if orders.contains(naga::Barrier::WORK_GROUP) {
            self.scratch_clock.tick();
        }
        if orders.contains(naga::Barrier::STORAGE) {
            self.storage_clock.tick();
        }
    }

    fn diverged(&mut self, barrier: usize, arrived: &Mask, exited: &Mask) {
        let absent = Mask::first(self.program.threads()).without(arrived).range().start;
        let (group, arrived, exited) = (self.group, arrived.count(), exited.contains(absent));
        self.faults.add(Fault::DivergentBarrier { barrier, group, arrived, absent: absent as u32, exited });
    }

    fn begin(&mut self, repeat: usize) {
        self.began[repeat] = self.steps;
    }

    fn step(&mut self, repeat: usize) -> ControlFlow<()> {
        self.steps += 1;
        if self.steps - self.began[repeat] > self.step_limit {
            self.faults.add(Fault::StepLimit { repeat, group: self.group, limit: self.step_limit });
            return ControlFlow::Break(());
        }
        self.has_time()
    }
}
