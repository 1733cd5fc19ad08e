//! Working with [`ocl`] 0.19: your queue, your buffers, and ours.
//!
//! Our calls go on the queue in order with yours, so neither side needs to wait for the other.
//!
//! ```no_run
//! use onchip::interop::ocl_0_19::{self, ocl};
//!
//! fn total(queue: &ocl::Queue, masses: &ocl::Buffer<f32>) -> onchip::Result<f32> {
//!     let device = ocl_0_19::device(queue)?;
//!     let masses = ocl_0_19::import(&device, masses)?;
//!     Ok(masses.to_vec()?.iter().sum())
//! }
//! ```

use onchip_core::Engine;
use onchip_opencl::OpenCl;
pub use onchip_opencl::ocl;

use crate::dispatch::AnyEngine;
use crate::{BackendKind, Buffer, Device, Error, Pod, Result};

/// A [`Device`] that works on your queue. Make one and clone it, since it holds the compiled kernels.
///
/// [`Device::time`] uses the device's clock if the queue has profiling enabled, and otherwise the host's.
/// Dropping the last handle and buffer waits for the queue.
///
/// # Errors
/// [`Error::Invalid`] for an out-of-order queue, and [`Error::Unavailable`] for a device before OpenCL 1.2.
pub fn device(queue: &ocl::Queue) -> Result<Device> {
    Ok(Device::new(Engine::new(OpenCl::share(queue)?)))
}

/// The queue behind a [`Device`].
///
/// # Errors
/// [`Error::Invalid`] if the device is of another backend.
pub fn queue(device: &Device) -> Result<&ocl::Queue> {
    Ok(engine("queue", device)?.backend().queue())
}

/// Your buffer as one of ours, without a copy. Both handles keep it alive.
///
/// As with two clones of an `ocl::Buffer`, it is for you to order work on other queues, and not to give one
/// call the same memory as both an input and an output.
///
/// # Errors
/// [`Error::Invalid`] if the buffer is of another context, or has flags that forbid kernels or the host to
/// read or to write it.
pub fn import<T: Pod + ocl::OclPrm>(device: &Device, buffer: &ocl::Buffer<T>) -> Result<Buffer<T>> {
    let engine = engine("import", device)?;
    let memory = engine.backend().import(buffer.as_core())?;
    Ok(Buffer::new(engine.adopt(memory, (buffer.len() * size_of::<T>()) as u64), device))
}

/// One of our buffers as an `ocl::Buffer`, without a copy. Both handles keep it alive.
///
/// # Errors
/// [`Error::Invalid`] if the buffer is of another backend, or is empty, which an `ocl::Buffer` cannot be.
pub fn export<T: Pod + ocl::OclPrm>(buffer: &Buffer<T>) -> Result<ocl::Buffer<T>> {
    let engine = engine("export", buffer.device())?;
    if buffer.is_empty() {
        return Err(Error::invalid("export", "the buffer is empty, and ocl has no empty buffers"));
    }
    // ocl cannot wrap existing memory, but its memory can be replaced. Drivers allocate on first use.
    let builder = ocl::Buffer::builder().queue(engine.backend().queue().clone()).len(buffer.len());
    let refused = |error: ocl::Error| Error::driver(BackendKind::OpenCl, error.to_string());
    let mut exported = builder.build().map_err(refused)?;
    *exported = engine.span(buffer.allocation.region())?.memory.to_mem();
    Ok(exported)
}

fn engine<'a>(operation: &'static str, device: &'a Device) -> Result<&'a Engine<OpenCl>> {
    match &*device.engine {
        AnyEngine::OpenCl(engine) => Ok(engine),
        _ => Err(Error::invalid(operation, format!("{} is not an OpenCL device", device.info()))),
    }
}
