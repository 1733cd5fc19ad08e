//! Runs schedules on a backend.

mod execute;
mod pool;
mod stats;
mod variant;

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

pub use stats::Stats;
use variant::Variant;

use crate::backend::{Source, Span};
use crate::memory::{LiveBytes, Origin, wrong_device};
use crate::native::NativeKernel;
use crate::{Allocation, Backend, Error, Memo, Plan, Planner, Region, Result, Scratch};

const CACHED_PROGRAMS: usize = 512;

/// A backend, with its program cache, its pool of temporaries and its counters.
pub struct Engine<B: Backend> {
    programs: Memo<Variant, Arc<B::Program>>,
    pool: pool::Pool,
    tickets: OnceLock<Allocation>,
    counters: stats::Counters,
    live_bytes: LiveBytes,
    backend: B,
}

impl<B: Backend> Engine<B> {
    /// An engine on `backend`.
    pub fn new(backend: B) -> Self {
        Self {
            programs: Memo::new(CACHED_PROGRAMS),
            pool: pool::Pool::default(),
            tickets: OnceLock::new(),
            counters: stats::Counters::default(),
            live_bytes: LiveBytes::default(),
            backend,
        }
    }

    /// The backend.
    pub fn backend(&self) -> &B {
        &self.backend
    }

    /// Allocates memory with any contents. If the device is full, it frees the pool and tries again.
    pub fn alloc(&self, bytes: u64) -> Result<Allocation> {
        let memory = match self.backend.alloc(bytes) {
            Err(Error::OutOfMemory { .. }) if self.pool.clear() => self.backend.alloc(bytes),
            first => first,
        }?;
        self.counters.allocations.add(1);
        Ok(self.adopt(memory, bytes))
    }

    /// Takes in `bytes` bytes of memory that the caller allocated on this engine's device.
    pub fn adopt(&self, memory: B::Memory, bytes: u64) -> Allocation {
        Allocation::new(memory, bytes, &self.live_bytes)
    }

    /// The backend's memory behind a region of one of this engine's allocations.
    pub fn span<'a>(&self, region: Region<'a>) -> Result<Span<'a, B::Memory>> {
        match region.origin {
            Origin::Resident(allocation) if !allocation.belongs_to(&self.live_bytes) => Err(wrong_device()),
            _ => region.span(),
        }
    }

    /// Copies `data` to a region of the same size.
    pub fn write(&self, to: Region<'_>, data: &[u8]) -> Result<()> {
        Error::check_len("write", "data", data.len() as u64, to.bytes())?;
        self.upload(self.span(to)?, data)
    }

    fn upload(&self, to: Span<'_, B::Memory>, data: &[u8]) -> Result<()> {
        if !data.is_empty() {
            self.backend.write(to, data)?;
            self.counters.bytes_uploaded.add(to.bytes);
        }
        Ok(())
    }

    /// Waits, and copies a region to `data`, which has the same size.
    pub fn read(&self, from: Region<'_>, data: &mut [u8]) -> Result<()> {
        Error::check_len("read", "data", data.len() as u64, from.bytes())?;
        if !data.is_empty() {
            self.backend.read(self.span(from)?, data)?;
            self.counters.waits.add(1);
            self.counters.bytes_downloaded.add(from.bytes());
        }
        Ok(())
    }

    /// Waits for all enqueued work.
    pub fn synchronize(&self) -> Result<()> {
        self.counters.waits.add(1);
        self.backend.synchronize()
    }

    /// How long the device takes over what `work` enqueues.
    pub fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.counters.waits.add(1);
        self.backend.time(work)
    }

    /// Frees the pooled temporaries.
    pub fn trim(&self) {
        self.pool.clear();
    }

    /// The counters.
    pub fn stats(&self) -> Stats {
        let counters = &self.counters;
        Stats {
            allocations: counters.allocations.get(),
            compilations: counters.compilations.get(),
            launches: counters.launches.get(),
            waits: counters.waits.get(),
            bytes_uploaded: counters.bytes_uploaded.get(),
            bytes_downloaded: counters.bytes_downloaded.get(),
            live_bytes: self.live_bytes.load(Ordering::Relaxed),
            pooled_bytes: self.pool.bytes(),
            cached_programs: self.programs.count() as u64,
        }
    }

    fn program(&self, source: Source<'_>) -> Result<Arc<B::Program>> {
        self.programs.get_or_make(Variant::of(source), || {
            let program = self.backend.compile(source)?;
            self.counters.compilations.add(1);
            Ok(Arc::new(program))
        })
    }

    /// Plans the arrays of a native kernel, leaving room for the on-chip memory that it declares itself.
    ///
    /// Only the compiler knows how much that is, and it can depend on the variant. So this plans,
    /// compiles, and plans again until the room suffices. The room only grows, which ends the loop.
    pub fn plan_native(&self, kernel: &NativeKernel, arrays: &[Scratch], planner: Planner) -> Result<Plan> {
        kernel.check(self.backend.info().backend, arrays)?;
        let mut static_bytes = 0;
        loop {
            let plan = planner.with_static_bytes(static_bytes).plan(arrays)?;
            let needed = self.backend.static_bytes(&*self.program(Source::Native { kernel, plan: &plan })?);
            if needed <= static_bytes {
                return Ok(plan);
            }
            static_bytes = needed;
        }
    }
}
