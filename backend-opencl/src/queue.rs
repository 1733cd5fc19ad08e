//! The command queue, and what its failures mean.

use std::mem::ManuallyDrop;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use ocl::ffi::{self, CL_SUCCESS, cl_command_queue, cl_int};
use onchip_core::{BackendKind, Error, Result};
use parking_lot::Mutex;

use crate::handle::{Handle, describe, number, query};
use crate::refused;

/// The most bytes that wait on the host for their writes to run. Past it, a write waits for the queue.
const MAX_STAGED_BYTES: usize = 4 << 20;
/// What a staged write counts for at least, since the driver keeps a command for each.
const MIN_STAGED_BYTES: usize = 4 << 10;

/// Copies of the data of writes that may not have run yet.
#[derive(Default)]
struct Staged {
    copies: Vec<Vec<u8>>,
    bytes: usize,
}

/// An in-order queue that stays lost once work on it has faulted.
pub(crate) struct Queue {
    inner: ManuallyDrop<ocl::Queue>,
    lost: OnceLock<String>,
    staged: Mutex<Staged>,
}

impl Queue {
    pub fn new(queue: ocl::Queue) -> Self {
        Self { inner: ManuallyDrop::new(queue), lost: OnceLock::new(), staged: Mutex::default() }
    }

    pub fn inner(&self) -> &ocl::Queue {
        &self.inner
    }

    /// The error that lost the queue, if it is lost.
    pub fn check_alive(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |reason| Err(self.lose(reason.clone())))
    }

    fn lose(&self, reason: String) -> Error {
        Error::device_lost(BackendKind::OpenCl, self.lost.get_or_init(|| reason))
    }

    /// The error for a failed call, which needed `bytes` bytes of device memory.
    ///
    /// Drivers give the same status for a request that is too large and for an earlier kernel's fault.
    /// Only after a fault does the queue also fail to finish.
    pub fn failure(&self, call: &str, status: cl_int, bytes: u64) -> Error {
        match (self.finish(), status) {
            (Err(lost), _) => lost,
            (_, ffi::CL_MEM_OBJECT_ALLOCATION_FAILURE | ffi::CL_OUT_OF_HOST_MEMORY) if bytes > 0 => {
                Error::out_of_memory(bytes)
            }
            _ => refused(describe(call, status)),
        }
    }

    /// Enqueues a command that uses `bytes` bytes of device memory, and has the driver start on it.
    pub fn enqueue(
        &self,
        call: &str,
        bytes: u64,
        command: impl FnOnce(cl_command_queue) -> cl_int,
    ) -> Result<()> {
        self.check_alive()?;
        let status = match command(self.inner.as_ptr()) {
            // SAFETY: the queue is live.
            CL_SUCCESS => unsafe { ffi::clFlush(self.inner.as_ptr()) },
            status => status,
        };
        if status == CL_SUCCESS { Ok(()) } else { Err(self.failure(call, status, bytes)) }
    }

    /// Runs a command that waits for all earlier ones. If it fails, their results cannot be trusted.
    pub fn wait(&self, call: &str, command: impl FnOnce(cl_command_queue) -> cl_int) -> Result<()> {
        self.check_alive()?;
        let staged = std::mem::take(&mut *self.staged.lock());
        let status = command(self.inner.as_ptr());
        if status == CL_SUCCESS {
            return Ok(());
        }
        // The driver may still hold pointers to them.
        std::mem::forget(staged);
        Err(self.lose(describe(call, status)))
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        self.wait("clFinish", |queue| unsafe { ffi::clFinish(queue) })
    }

    /// Writes `data` to a buffer. A small write goes through a copy, so that it need not wait.
    pub fn write(&self, buffer: &Handle, offset: usize, data: &[u8]) -> Result<()> {
        const CALL: &str = "clEnqueueWriteBuffer";
        let write = |queue, blocking, from: &[u8]| {
            let (to, len, from) = (buffer.raw(), from.len(), from.as_ptr().cast());
            // SAFETY: the driver checks the range. Unless the call blocks, `from` is kept until a later wait.
            unsafe {
                ffi::clEnqueueWriteBuffer(queue, to, blocking, offset, len, from, 0, null(), null_mut())
            }
        };
        let weight = data.len().max(MIN_STAGED_BYTES);
        if self.staged.lock().bytes + weight > MAX_STAGED_BYTES {
            // In OpenCL 1.2 a blocking write may return before earlier commands have read their copies.
            return self.wait(CALL, |queue| match write(queue, ffi::CL_TRUE, data) {
                // SAFETY: the queue is live.
                CL_SUCCESS => unsafe { ffi::clFinish(queue) },
                status => status,
            });
        }
        self.enqueue(CALL, data.len() as u64, |queue| {
            let copy = data.to_vec();
            let status = write(queue, ffi::CL_FALSE, &copy);
            let mut staged = self.staged.lock();
            staged.copies.push(copy);
            staged.bytes += weight;
            status
        })
    }

    /// An event for the end of the work so far.
    pub fn mark(&self) -> Result<Handle> {
        let mut event = null_mut();
        // SAFETY: the queue is live, and `event` outlives the call.
        let mark = |queue| unsafe { ffi::clEnqueueMarkerWithWaitList(queue, 0, null(), &mut event) };
        self.enqueue("clEnqueueMarkerWithWaitList", 0, mark)?;
        // SAFETY: the call succeeded, so this is an event with one reference.
        Ok(unsafe { Handle::new(event, ffi::clReleaseEvent) })
    }
}

/// The device's clock in nanoseconds when a mark was reached, if the queue keeps times.
pub(crate) fn time_of(mark: &Handle) -> Option<u64> {
    let answer = query("clGetEventProfilingInfo", |size, to, written| {
        // SAFETY: the event is live, and `query` passes room for `size` bytes.
        unsafe { ffi::clGetEventProfilingInfo(mark.raw(), ffi::CL_PROFILING_COMMAND_END, size, to, written) }
    });
    answer.ok().map(|bytes| number(&bytes)).filter(|&time| time > 0)
}

impl Drop for Queue {
    fn drop(&mut self) {
        // Staged copies must outlive their writes, and ocl panics if a lost queue cannot be released.
        if self.finish().is_ok() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.inner) };
        } else {
            std::mem::forget(std::mem::take(self.staged.get_mut()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::OpenCl;

    /// What NVIDIA's driver gives after a kernel has used a bad address.
    const ILLEGAL_ADDRESS: cl_int = -9999;

    fn queue() -> Queue {
        Queue::new(OpenCl::open(0).expect("these tests need an OpenCL device").queue().clone())
    }

    #[test]
    fn a_refused_command_leaves_the_queue_usable() {
        let queue = queue();
        let full = queue.enqueue("fill", 40, |_| ffi::CL_MEM_OBJECT_ALLOCATION_FAILURE);
        assert_eq!(full, Err(Error::out_of_memory(40)));
        let refusal = queue.enqueue("launch", 0, |_| ffi::CL_OUT_OF_RESOURCES).unwrap_err();
        assert_eq!(refusal.to_string(), "opencl: launch gave CL_OUT_OF_RESOURCES");
        queue.mark().unwrap();
    }

    #[test]
    fn a_failed_wait_loses_the_queue_for_good() {
        for status in [ILLEGAL_ADDRESS, ffi::CL_OUT_OF_RESOURCES, -12_345] {
            let queue = queue();
            let lost = queue.wait("read", |_| status).unwrap_err();
            assert!(matches!(&lost, Error::DeviceLost { reason, .. } if reason.starts_with("read gave")));
            assert_eq!(queue.finish(), Err(lost.clone()));
            assert_eq!(queue.enqueue("fill", 0, |_| panic!("it ran on a lost queue")), Err(lost));
        }
    }
}
