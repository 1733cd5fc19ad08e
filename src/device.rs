//! A handle to an open device.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use onchip_core::{Region, Schedule, Settings};

use crate::dispatch::{AnyEngine, Dispatch};
use crate::{BackendKind, DeviceInfo, Error, Planner, Policy, Result, Slice, Stats};

/// A GPU or the CPU, with one in-order queue.
///
/// Calls enqueue work and return; only reads, [`Device::synchronize`] and [`Device::time`] wait.
///
/// A `Device` is a cheap handle. Its clones, and the handles that the `with_` methods give, share the
/// queue, the buffers and the compiled kernels, and may be used from many threads.
///
/// ```
/// use onchip::{Device, Policy};
///
/// let device = Device::best()?;
/// let numbers = device.upload(&[1u32, 2, 3])?;
/// let spilling = device.with_policy(Policy::Global);
/// assert_eq!(spilling.sum(&numbers).run()?.item()?, 6);
/// # Ok::<(), onchip::Error>(())
/// ```
#[derive(Clone)]
pub struct Device {
    pub(crate) engine: Arc<AnyEngine>,
    settings: Settings,
}

impl Device {
    pub(crate) fn new(engine: impl Into<AnyEngine>) -> Self {
        let engine = Arc::new(engine.into());
        Self { settings: Settings::new(engine.info().limits), engine }
    }

    /// The device's identity and limits.
    pub fn info(&self) -> &DeviceInfo {
        self.engine.info()
    }

    /// The planner that this handle uses.
    pub fn planner(&self) -> Planner {
        self.settings.planner
    }

    fn with_settings(&self, settings: Settings) -> Self {
        Self { engine: self.engine.clone(), settings }
    }

    fn with_planner(&self, planner: Planner) -> Self {
        self.with_settings(Settings { planner, ..self.settings })
    }

    /// A handle that places scratch by `policy`.
    #[must_use]
    pub fn with_policy(&self, policy: Policy) -> Self {
        self.with_planner(self.planner().with_policy(policy))
    }

    /// A handle that gives a group at most `bytes` of on-chip memory, which makes small arrays spill.
    ///
    /// A GPU's own limit still holds. The CPU has none, and takes any size; its default is 48 KiB.
    #[must_use]
    pub fn with_on_chip_limit(&self, bytes: u64) -> Self {
        let mut limits = self.info().limits;
        if self.info().backend == BackendKind::Cpu {
            limits.on_chip_bytes = bytes;
            limits.on_chip_default_bytes = bytes;
        }
        self.with_planner(self.planner().with_limits(limits).with_on_chip_limit(bytes))
    }

    /// A handle whose groups in flight take at most `bytes` of spill memory (256 MiB by default).
    ///
    /// Sorts, cell lists and slots also size their workspace by it, and work in parts if it is too low.
    #[must_use]
    pub fn with_spill_limit(&self, bytes: u64) -> Self {
        self.with_planner(self.planner().with_spill_limit(bytes))
    }

    /// A handle that runs the portable WGSL body of each built-in operation, as OpenCL and wgpu do, in
    /// place of CUDA's tuned kernels or the CPU's reference code.
    #[must_use]
    pub fn with_portable_kernels(&self) -> Self {
        self.with_settings(Settings { portable: true, ..self.settings })
    }

    /// A handle that fills temporaries and spill memory with a pattern before each call.
    #[doc(hidden)]
    #[must_use]
    pub fn with_poison(&self) -> Self {
        self.with_settings(Settings { poison: true, ..self.settings })
    }

    /// Waits for all enqueued work.
    ///
    /// # Errors
    /// [`Error::DeviceLost`] if any of it faulted.
    pub fn synchronize(&self) -> Result<()> {
        self.engine.synchronize()
    }

    /// Runs `work`, waits, and gives the time that the device took over what `work` enqueued.
    ///
    /// # Errors
    /// Whatever `work` or the device gives.
    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let mut work = Some(work);
        self.engine.time(&mut || work.take().map_or(Ok(()), |work| work()))
    }

    /// What the device has done since it was opened, and what it holds now.
    pub fn stats(&self) -> Stats {
        self.engine.stats()
    }

    /// Frees the temporary memory that is kept for later calls.
    pub fn trim(&self) {
        self.engine.trim();
    }

    /// An empty schedule for the call named `operation`.
    pub(crate) fn schedule<'a>(&self, operation: &'static str) -> Schedule<'a> {
        Schedule::new(operation, self.settings, self.engine.kernels())
    }

    pub(crate) fn execute(&self, schedule: Schedule<'_>) -> Result<()> {
        self.engine.execute(schedule)
    }

    /// The memory behind an argument, if it is this device's.
    pub(crate) fn region<'a, T>(
        &self,
        operation: &'static str,
        argument: &str,
        slice: Slice<'a, T>,
    ) -> Result<Region<'a>> {
        if !Arc::ptr_eq(&self.engine, &slice.device.engine) {
            return Err(Error::wrong_device(operation, argument));
        }
        Ok(slice.region)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&format_args!("{}", self.info())).finish()
    }
}
