//! Finds scratch-memory bugs in WGSL kernels, without a GPU.
//!
//! A [`Checker`] lends a CPU [`Device`] that watches every access of every launch. Run your code on it
//! as on any other device, then read the [`Report`]. It judges the inputs that it ran: a branch that no
//! thread took is not checked.
//!
//! ```
//! use onchip::Kernel;
//! use onchip::check::{Checker, Kind};
//!
//! let reverse = Kernel::wgsl(
//!     "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
//!      var<workgroup> tile: array<u32, 64>;
//!
//!      @compute @workgroup_size(64)
//!      fn main(@builtin(local_invocation_index) thread: u32) {
//!          tile[thread] = data[thread];
//!          data[thread] = tile[63 - thread];
//!      }",
//! )
//! .build()?;
//! let checker = Checker::new();
//! let mut data = checker.device().upload(&[7u32; 64])?;
//! checker.device().launch(&reverse, 1).output("data", &mut data).run()?;
//!
//! let report = checker.report();
//! let finding = &report.findings()[0];
//! assert_eq!((finding.kind(), finding.variable(), finding.lines()), (Kind::Race, Some("tile"), &[6, 7][..]));
//! # Ok::<(), onchip::Error>(())
//! ```

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use onchip_core::Engine;
use onchip_cpu::Cpu;
use onchip_cpu::check::Log;
#[doc(hidden)]
pub use onchip_cpu::check::Recording;
pub use onchip_cpu::check::{Finding, Kind, Report, Severity};

use crate::Device;

/// A CPU device that checks each launch, and what it has found.
#[derive(Debug)]
pub struct Checker {
    device: Device,
    log: Arc<Log>,
}

impl Checker {
    /// The step limit of a new checker.
    pub const DEFAULT_STEP_LIMIT: u64 = 1_000_000;

    /// A checker that has found nothing yet.
    pub fn new() -> Self {
        let log = Arc::new(Log::new(Self::DEFAULT_STEP_LIMIT));
        Self { device: Device::new(Engine::new(Cpu::checked(log.clone()))).with_portable_kernels(), log }
    }

    /// Sets how many steps one run of a loop or a call may take in one group, with all that it contains.
    /// A step is a turn of a loop, or a call.
    ///
    /// Past the limit the launch stops, with a finding of [`Kind::StepLimit`].
    #[must_use]
    pub fn with_step_limit(self, steps: u64) -> Self {
        self.log.set_step_limit(steps);
        self
    }

    /// The device to launch on. Built-in operations run their portable WGSL bodies, and are checked too.
    ///
    /// A finding does not make a launch fail.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// What all launches so far have shown.
    pub fn report(&self) -> Report {
        self.log.report()
    }

    /// Keeps each launch from now on, for tests that run it again.
    #[doc(hidden)]
    pub fn record(&self) -> Receiver<Recording> {
        self.log.record()
    }
}

impl Default for Checker {
    fn default() -> Self {
        Self::new()
    }
}
