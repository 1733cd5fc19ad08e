//! A stream, and the first fault that it has seen.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cudarc::driver::sys::{self, CUevent_flags, CUresult, CUstream};
use cudarc::driver::{CudaStream, DriverError, result};
use onchip_core::{BackendKind, Error, Result};

use crate::driver::{Driver, describe};
use crate::refused;

/// The one stream of a device. Memory and programs each hold it, which keeps their context alive.
#[derive(Debug)]
pub(crate) struct Queue {
    stream: Arc<CudaStream>,
    lost: OnceLock<String>,
}

impl Queue {
    pub fn new(stream: Arc<CudaStream>) -> Self {
        Self { stream, lost: OnceLock::new() }
    }

    pub fn stream(&self) -> &Arc<CudaStream> {
        &self.stream
    }

    /// Calls the driver with the stream's context current on this thread. `doing` completes "could not".
    pub fn call<T>(&self, doing: &str, call: impl FnOnce(CUstream) -> Result<T, DriverError>) -> Result<T> {
        self.check()?;
        self.bind().and_then(|()| call(self.stream.cu_stream())).map_err(|error| {
            if is_sticky(error.0) {
                lost(self.lost.get_or_init(|| describe(error)))
            } else {
                refused(format!("could not {doing}: {}", describe(error)))
            }
        })
    }

    /// Fails if the device is lost.
    pub fn check(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |reason| Err(lost(reason)))
    }

    /// As [`Queue::call`], for a destructor, which has nobody to tell.
    pub fn release(&self, doing: &str, call: impl FnOnce(CUstream) -> Result<(), DriverError>) {
        if let Err(error) = self.call(doing, call) {
            log::debug!("{error}");
        }
    }

    /// cudarc's own `bind_to_thread` would also take an error that it keeps for the stream's owner.
    fn bind(&self) -> Result<(), DriverError> {
        let context = self.stream.context().cu_ctx();
        if result::ctx::get_current()? == Some(context) {
            return Ok(());
        }
        // SAFETY: the stream keeps its context alive.
        unsafe { result::ctx::set_current(context) }
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.call("wait for the device", |stream| unsafe { result::stream::synchronize(stream) })
    }

    /// The time between two events, one on each side of what `work` enqueues.
    pub fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        let elapsed_time = Driver::get()?.elapsed_time;
        let (start, end) = (Event::new(self)?, Event::new(self)?);
        start.record()?;
        work()?;
        end.record()?;
        let mut milliseconds = 0.0;
        // SAFETY: both events are alive and recorded.
        self.call("read the clock", |_| unsafe {
            result::event::synchronize(end.raw)?;
            elapsed_time(&mut milliseconds, start.raw, end.raw).result()
        })?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1e3).unwrap_or_default())
    }
}

fn lost(reason: &str) -> Error {
    Error::device_lost(BackendKind::Cuda, reason)
}

/// Whether the error leaves the context unusable.
fn is_sticky(code: CUresult) -> bool {
    use CUresult::*;
    matches!(
        code,
        CUDA_ERROR_ILLEGAL_ADDRESS
            | CUDA_ERROR_MISALIGNED_ADDRESS
            | CUDA_ERROR_INVALID_ADDRESS_SPACE
            | CUDA_ERROR_ILLEGAL_INSTRUCTION
            | CUDA_ERROR_INVALID_PC
            | CUDA_ERROR_HARDWARE_STACK_ERROR
            | CUDA_ERROR_ASSERT
            | CUDA_ERROR_LAUNCH_FAILED
            | CUDA_ERROR_LAUNCH_TIMEOUT
            | CUDA_ERROR_ECC_UNCORRECTABLE
            | CUDA_ERROR_NVLINK_UNCORRECTABLE
            | CUDA_ERROR_CONTAINED
            | CUDA_ERROR_TENSOR_MEMORY_LEAK
            | CUDA_ERROR_CONTEXT_IS_DESTROYED
            | CUDA_ERROR_DEINITIALIZED
    )
}

struct Event<'a> {
    queue: &'a Queue,
    raw: sys::CUevent,
}

impl<'a> Event<'a> {
    fn new(queue: &'a Queue) -> Result<Self> {
        let raw =
            queue.call("create an event", |_| result::event::create(CUevent_flags::CU_EVENT_DEFAULT))?;
        Ok(Self { queue, raw })
    }

    fn record(&self) -> Result<()> {
        // SAFETY: the event and the stream are alive, in one context.
        self.queue.call("record an event", |stream| unsafe { result::event::record(self.raw, stream) })
    }
}

impl Drop for Event<'_> {
    fn drop(&mut self) {
        // SAFETY: the event is destroyed once. The driver defers that if it is still pending.
        self.queue.release("destroy an event", |_| unsafe { result::event::destroy(self.raw) });
    }
}
