//! Working with [`wgpu`] 31: your device and queue, your buffers, and ours.
//!
//! Each call of ours is submitted before it returns, so it runs after what you have submitted to the queue
//! and before what you submit next. Nothing here is `unsafe`, because wgpu checks each use of a buffer.
//!
//! ```no_run
//! use onchip::interop::wgpu_31::{self, wgpu};
//!
//! fn total(gpu: &wgpu::Device, queue: &wgpu::Queue, masses: &wgpu::Buffer) -> onchip::Result<f32> {
//!     let device = wgpu_31::device(gpu, queue)?;
//!     let masses = wgpu_31::import::<f32>(&device, masses)?;
//!     Ok(masses.to_vec()?.iter().sum())
//! }
//! ```

use onchip_core::Engine;
use onchip_wgpu::Wgpu;
pub use onchip_wgpu::wgpu;

use crate::dispatch::AnyEngine;
use crate::{Buffer, Device, Error, Pod, Result};

/// The features that onchip uses if your device was requested with them: `f64`, cheaper launches and
/// timing on the device. Request those that your adapter has.
pub const FEATURES: wgpu::Features = Wgpu::USEFUL_FEATURES;

/// A [`Device`] that works on your device and queue. Make one and clone it, since it holds the compiled
/// kernels.
///
/// It has the limits that you requested, and wgpu's defaults are low: 16 KiB on chip and 128 MiB in one
/// argument. Your error handler and your callback for a lost device stay yours. Its index is given as 0.
///
/// # Errors
/// [`Error::Invalid`] if the queue is another device's, and [`Error::Unavailable`] for a software driver
/// that cuts loops short.
pub fn device(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Device> {
    Ok(Device::new(Engine::new(Wgpu::share(device, queue)?)))
}

/// The wgpu device and queue behind a [`Device`].
///
/// # Errors
/// [`Error::Invalid`] if the device is of another backend.
pub fn handles(device: &Device) -> Result<(&wgpu::Device, &wgpu::Queue)> {
    Ok(engine("handles", device)?.backend().raw())
}

/// Your buffer as one of ours, without a copy. Both handles keep it alive.
///
/// It needs the `STORAGE` usage. Reads and copies from it also need `COPY_SRC`; writes, copies and zeros
/// into it, which some operations make, `COPY_DST`; and a `var<uniform>` needs `UNIFORM`. A call that finds
/// a usage missing, or the buffer mapped or destroyed, gives an error.
///
/// # Errors
/// [`Error::Invalid`] if the buffer lacks `STORAGE`, is another device's or is not a whole number of `T`.
pub fn import<T: Pod>(device: &Device, buffer: &wgpu::Buffer) -> Result<Buffer<T>> {
    let (engine, bytes) = (engine("import", device)?, buffer.size());
    if bytes.checked_rem(size_of::<T>() as u64) != Some(0) {
        let ty = std::any::type_name::<T>();
        return Err(Error::invalid("import", format!("{bytes} bytes are not an array of {ty}")));
    }
    engine.backend().check_buffer("import", buffer)?;
    Ok(Buffer::new(engine.adopt(buffer.clone(), bytes), device))
}

/// The wgpu buffer behind one of ours. Its elements start at offset 0, and a clone keeps it alive.
///
/// One that onchip allocated can be bound as storage or a uniform, copied, and drawn from as vertices,
/// indices or indirect arguments. Its size is rounded up to whole 4-byte words, and is at least one.
///
/// # Errors
/// [`Error::Invalid`] if the buffer is of another backend.
pub fn export<T>(buffer: &Buffer<T>) -> Result<&wgpu::Buffer> {
    Ok(engine("export", buffer.device())?.span(buffer.allocation.region())?.memory)
}

fn engine<'a>(operation: &'static str, device: &'a Device) -> Result<&'a Engine<Wgpu>> {
    match &*device.engine {
        AnyEngine::Wgpu(engine) => Ok(engine),
        _ => Err(Error::invalid(operation, format!("{} is not a wgpu device", device.info()))),
    }
}
