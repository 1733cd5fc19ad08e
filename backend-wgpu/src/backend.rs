//! A wgpu device as a [`Backend`].

use std::fmt;
use std::time::Duration;

use onchip_core::backend::{Launch, Source, Span};
use onchip_core::ops::Kernels;
use onchip_core::{Backend, DeviceInfo, Error, Result};
use wgpu::{Buffer, BufferUsages};

use crate::queue::Queue;
use crate::transfer::{Reader, USAGES};
use crate::{Program, adapters, kernels, probe, timing};

/// A device that wgpu drives.
pub struct Wgpu {
    info: DeviceInfo,
    reader: Reader,
    pub(crate) queue: Queue,
}

impl Wgpu {
    /// The features that are used if the device has them.
    pub const USEFUL_FEATURES: wgpu::Features = adapters::USEFUL_FEATURES;

    /// Opens device `index` of [`devices`](crate::devices).
    ///
    /// # Errors
    /// [`Error::Unavailable`] if there is no such device, or if its driver cuts loops short.
    pub fn open(index: usize) -> Result<Self> {
        let (device, queue) = adapters::request(index)?;
        Self::new(index, device, queue)
    }

    /// Works on the caller's device, within the limits and features that it was requested with.
    ///
    /// # Errors
    /// [`Error::Invalid`] for another device's queue, and [`Error::Unavailable`] if the driver cuts loops
    /// short.
    pub fn share(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        let own = device.as_core().and_then(|device| device.get_queue());
        if own.map(wgpu::Queue::from_core).as_ref() != Some(queue) {
            return Err(Error::invalid("open", "the queue belongs to another wgpu device"));
        }
        Self::new(0, device.clone(), queue.clone())
    }

    fn new(index: usize, device: wgpu::Device, queue: wgpu::Queue) -> Result<Self> {
        let info = adapters::describe(index, &device.adapter_info(), &device.limits(), device.features());
        let backend = Self { info, reader: Reader::default(), queue: Queue::new(device, queue)? };
        if !backend.info.is_gpu {
            probe::check_loops(&backend)?;
        }
        Ok(backend)
    }

    /// The device and its queue.
    pub fn raw(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.queue.device, &self.queue.raw)
    }

    /// Checks that kernels on this device can use a buffer of the caller's.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it lacks the `STORAGE` usage, is destroyed or is another device's.
    pub fn check_buffer(&self, operation: &'static str, buffer: &Buffer) -> Result<()> {
        if !buffer.usage().contains(BufferUsages::STORAGE) {
            let reason = format!("the buffer needs the STORAGE usage, and has {:?}", buffer.usage());
            return Err(Error::invalid(operation, reason));
        }
        // Only wgpu knows whose it is, and tells when it is used.
        let state = wgpu::BufferUses::STORAGE_READ_ONLY;
        let transition = std::iter::once(wgpu::BufferTransition { buffer, state });
        let used =
            self.queue.submit(0, |encoder| encoder.transition_resources(transition, std::iter::empty()));
        used.map_err(|error| match error {
            Error::Driver { reason, .. } => {
                Error::invalid(operation, format!("this device cannot use the buffer: {reason}"))
            }
            other => other,
        })
    }
}

impl Backend for Wgpu {
    type Memory = Buffer;
    type Program = Program;

    const KERNELS: &'static dyn Kernels = &kernels::Own;

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn alloc(&self, bytes: u64) -> Result<Buffer> {
        self.queue.alloc(bytes, USAGES)
    }

    fn write(&self, to: Span<'_, Buffer>, data: &[u8]) -> Result<()> {
        self.queue.write(to, data)
    }

    fn read(&self, from: Span<'_, Buffer>, data: &mut [u8]) -> Result<()> {
        self.reader.read(&self.queue, from, data)
    }

    fn copy(&self, from: Span<'_, Buffer>, to: Span<'_, Buffer>) -> Result<()> {
        self.queue.copy(from, to)
    }

    fn zero(&self, to: Span<'_, Buffer>) -> Result<()> {
        self.queue.zero(to)
    }

    fn compile(&self, source: Source<'_>) -> Result<Program> {
        match source {
            Source::Wgsl { kernel, plan, by_value } => Program::compile(&self.queue, kernel, plan, by_value),
            Source::Native { .. } => Err(Error::unsupported("launch", "native kernels")),
        }
    }

    unsafe fn launch(&self, program: &Program, launch: &Launch<'_, Buffer>) -> Result<()> {
        program.launch(&self.queue, launch)
    }

    fn flush(&self) -> Result<()> {
        self.queue.flush()
    }

    fn synchronize(&self) -> Result<()> {
        self.queue.wait()
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        timing::time(&self.queue, &self.reader, work)
    }
}

impl fmt::Debug for Wgpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wgpu").field("info", &self.info).finish_non_exhaustive()
    }
}
