//! The checker: watches the interpreter run a kernel, and keeps what it finds.
//!
//! Whether two accesses race depends on the barriers between them, never on the order in which the
//! interpreter happened to make them, so one run stands for every schedule that takes the same branches.

mod fault;
mod history;
mod report;
mod warp;
mod watcher;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use onchip_core::Result;
use onchip_core::wgsl::Kernel;
use parking_lot::Mutex;
pub use report::{Finding, Kind, Report, Severity};
use watcher::Watcher;

use crate::interpret::Grid;

/// A launch that was checked, with all that it takes to run it again.
#[derive(Debug, Clone)]
pub struct Recording {
    /// The kernel.
    pub kernel: Kernel,
    /// The groups along each axis.
    pub grid: [u32; 3],
    /// What each of the kernel's bindings held at the start.
    pub arguments: Vec<Vec<u32>>,
    /// Where in the source each barrier starts that a group reached.
    pub barriers: Vec<usize>,
}

/// The settings and results of a checker, which its device shares.
#[derive(Debug)]
pub struct Log {
    step_limit: AtomicU64,
    report: Mutex<Report>,
    recorder: OnceLock<Sender<Recording>>,
}

impl Log {
    /// An empty log.
    pub fn new(step_limit: u64) -> Self {
        Self { step_limit: step_limit.into(), report: Mutex::default(), recorder: OnceLock::new() }
    }

    /// Sets the most steps that one run of a loop or a call may take.
    pub fn set_step_limit(&self, steps: u64) {
        self.step_limit.store(steps, Ordering::Relaxed);
    }

    /// What has been found so far.
    pub fn report(&self) -> Report {
        self.report.lock().clone()
    }

    /// Sends each later launch to the receiver that the first call gives.
    pub fn record(&self) -> Receiver<Recording> {
        let (sender, receiver) = channel();
        self.recorder.get_or_init(|| sender);
        receiver
    }

    /// Runs a launch, and adds what it shows.
    pub(crate) fn check(&self, grid: Grid<'_>) -> Result<()> {
        let kernel = &grid.program.kernel;
        let recorder =
            self.recorder.get().map(|to| (to, grid.bindings.iter().map(|words| words.to_vec()).collect()));
        let mut watcher = Watcher::new(grid, self.step_limit.load(Ordering::Relaxed))?;
        grid.observe(&mut watcher)?;
        if let Some((to, arguments)) = recorder {
            let barriers = watcher.barriers_reached();
            // It fails only if nobody listens any more.
            _ = to.send(Recording { kernel: kernel.clone(), grid: grid.size, arguments, barriers });
        }
        let mut report = self.report.lock();
        for (fault, count) in watcher.finish()? {
            report.add(kernel.file(), fault.describe(grid), count);
        }
        Ok(())
    }
}
