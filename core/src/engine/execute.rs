//! Turns a schedule into calls on the backend.

use std::cmp::Reverse;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Engine;
use super::pool::Pool;
use crate::backend::{Argument, Launch, Span};
use crate::memory::Origin;
use crate::schedule::{Dispatch, Step};
use crate::{Allocation, Arg, Backend, Region, Result, Schedule};

/// As a float of either width this is NaN, and as an index it is out of range.
const POISON: u8 = 0xff;

type Temporaries = SmallVec<[Option<Allocation>; 4]>;

impl<B: Backend> Engine<B> {
    /// Compiles and allocates all that the schedule needs, then enqueues its steps.
    pub fn execute(&self, mut schedule: Schedule<'_>) -> Result<()> {
        let mut programs = SmallVec::<[_; 4]>::new();
        for dispatch in schedule.dispatches() {
            programs.push(dispatch.with_source(|source| self.program(source))?);
        }
        if schedule.uses_tickets && self.tickets.get().is_none() {
            let tickets = self.alloc(Schedule::TICKET_BYTES)?;
            self.backend.zero(self.span(tickets.region())?)?;
            self.tickets.get_or_init(|| tickets);
        }
        let spill = (B::NEEDS_SPILL_MEMORY && schedule.spill_bytes > 0).then(|| schedule.spill_memory());

        let mut temporaries = Temporaries::new();
        let result = self.reserve(&schedule, &mut temporaries).and_then(|()| {
            Call { engine: self, temporaries: &temporaries, spill }
                .run(std::mem::take(&mut schedule.steps), &programs)
        });
        let flushed = self.backend.flush();
        self.pool.give_back(temporaries.iter_mut().filter_map(Option::take));
        result.and(flushed)
    }

    /// The largest temporaries choose first, so that a small one never takes what a large one needs.
    fn reserve(&self, schedule: &Schedule<'_>, temporaries: &mut Temporaries) -> Result<()> {
        let largest = self.backend.info().limits.binding_bytes;
        let mut wanted: SmallVec<[_; 4]> = schedule.temporaries.iter().copied().enumerate().collect();
        wanted.sort_unstable_by_key(|&(_, bytes)| Reverse(bytes));
        temporaries.resize_with(wanted.len(), || None);
        for (index, bytes) in wanted {
            let fresh = || self.alloc(Pool::bucket(bytes).min(largest.max(bytes)));
            let temporary = temporaries[index].insert(self.pool.take(bytes).map_or_else(fresh, Ok)?);
            if schedule.settings.poison && bytes > 0 {
                let span = self.span(temporary.region().slice(0, bytes.next_multiple_of(4)))?;
                self.backend.write(span, &vec![POISON; span.bytes as usize])?;
            }
        }
        Ok(())
    }
}

/// The memory of one call.
struct Call<'c, B: Backend> {
    engine: &'c Engine<B>,
    temporaries: &'c [Option<Allocation>],
    spill: Option<Region<'c>>,
}

impl<'c, B: Backend> Call<'c, B> {
    fn span(&self, region: Region<'c>) -> Result<Span<'c, B::Memory>> {
        let allocation = match region.origin {
            Origin::Temporary(index) => self.temporaries.get(index).and_then(Option::as_ref),
            Origin::Tickets => self.engine.tickets.get(),
            Origin::Resident(_) | Origin::Unallocated => None,
        };
        allocation.map_or_else(|| self.engine.span(region), |allocation| region.span_in(allocation))
    }

    fn run(&self, steps: Vec<Step<'_>>, programs: &[Arc<B::Program>]) -> Result<()> {
        let backend = &self.engine.backend;
        let mut launched = 0;
        for step in steps {
            match step {
                Step::Dispatch(dispatch) => {
                    self.launch(&dispatch, &programs[launched])?;
                    launched += 1;
                }
                Step::Zero(region) => backend.zero(self.span(region)?)?,
                Step::Copy { from, to } => backend.copy(self.span(from)?, self.span(to)?)?,
                Step::Write { to, data } => self.engine.upload(self.span(to)?, &data)?,
                Step::Host(work) => work()?,
            }
        }
        Ok(())
    }

    fn launch(&self, dispatch: &Dispatch<'_>, program: &B::Program) -> Result<()> {
        let mut arguments = Vec::with_capacity(dispatch.args.len());
        for arg in &dispatch.args {
            arguments.push(match arg {
                Arg::Memory(region) => Argument::Memory(self.span(*region)?),
                Arg::Value(bytes) => Argument::Value(bytes),
            });
        }
        let spill =
            self.spill.filter(|_| dispatch.plan.spills()).map(|spill| self.span(spill)).transpose()?;
        let Dispatch { grid, threads, ref plan, .. } = *dispatch;
        self.engine.counters.launches.add(1);
        // SAFETY: `program` was compiled from this dispatch. `Schedule::launch` matched a WGSL kernel's
        // arguments to its bindings, and the caller of `Schedule::launch_native` vouched for a native one.
        unsafe {
            self.engine.backend.launch(program, &Launch { grid, threads, plan, spill, arguments: &arguments })
        }
    }
}
