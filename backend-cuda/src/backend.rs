//! A CUDA device, as the engine sees it.

use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::sys::{self, CUpointer_attribute};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result};
use onchip_core::backend::{Launch, Source, Span};
use onchip_core::ops::Kernels;
use onchip_core::{Backend, DeviceInfo, Error, Result};
use parking_lot::Mutex;

use crate::driver::{Card, Driver, describe};
use crate::memory::Heap;
use crate::ops::Tuned;
use crate::queue::Queue;
use crate::{Compiler, Memory, Program, unavailable};

/// The handle that names a different stream on each thread.
const PER_THREAD_STREAM: usize = 2;

/// An NVIDIA GPU, driven through one stream.
#[derive(Debug)]
pub struct Cuda {
    info: DeviceInfo,
    compiler: Compiler,
    queue: Arc<Queue>,
    heap: Arc<Heap>,
    /// Held over the waves of a launch: another thread's kernel between them would find tickets in use.
    launching: Mutex<()>,
}

impl Cuda {
    /// Opens device `index` of [`devices`](crate::devices), on a new stream in its primary context.
    pub fn open(index: usize) -> Result<Self> {
        Driver::get()?;
        let stream = CudaContext::new(index).and_then(|context| context.new_stream());
        Self::on_stream(stream.map_err(|error| does_not_open(index, error))?)
    }

    /// A device that enqueues all its work on `stream`.
    pub fn on_stream(stream: Arc<CudaStream>) -> Result<Self> {
        let driver = Driver::get()?;
        if stream.cu_stream().addr() == PER_THREAD_STREAM {
            return Err(Error::invalid(
                "open",
                "the per-thread stream is not one queue; pass another stream",
            ));
        }
        let index = stream.context().ordinal();
        let card = Card::query(index).map_err(|error| does_not_open(index, error))?;
        let compiler = Compiler::new(card.architecture)?;
        if compiler.major > driver.major {
            let (nvrtc, driver) = (compiler.major, driver.major);
            return Err(unavailable(format!(
                "NVRTC is of CUDA {nvrtc} and the driver of CUDA {driver}; update the driver, or use NVRTC {driver}"
            )));
        }
        let queue = Arc::new(Queue::new(stream));
        let heap = Arc::new(Heap::new(queue.clone(), card.memory_bytes)?);
        Ok(Self { info: card.info, compiler, queue, heap, launching: Mutex::new(()) })
    }

    /// The stream that all work is enqueued on.
    pub fn stream(&self) -> &Arc<CudaStream> {
        self.queue.stream()
    }
}

fn does_not_open(index: usize, error: DriverError) -> Error {
    unavailable(format!("device {index} does not open: {}", describe(error)))
}

/// Whether the driver knows this host memory, and so would read it after a copy has returned.
fn is_pinned(data: &[u8]) -> Result<bool, DriverError> {
    let (mut attribute, mut kind) = (CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 0u32);
    let mut answer = (&raw mut kind).cast();
    // SAFETY: there is one attribute, whose value is an `unsigned`, and the address is only looked up.
    unsafe { sys::cuPointerGetAttributes(1, &mut attribute, &mut answer, data.as_ptr().addr() as u64) }
        .result()?;
    Ok(kind != 0)
}

impl Backend for Cuda {
    type Memory = Memory;
    type Program = Program;

    const KERNELS: &'static dyn Kernels = &Tuned;

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn alloc(&self, bytes: u64) -> Result<Memory> {
        self.heap.alloc(bytes)
    }

    fn write(&self, to: Span<'_, Memory>, data: &[u8]) -> Result<()> {
        // SAFETY: the engine checked the range. The driver stages ordinary host memory before it returns,
        // and the wait covers pinned memory.
        self.queue.call("copy to the device", |stream| unsafe {
            let pinned = is_pinned(data)?;
            result::memcpy_htod_async(Memory::address_of(to), data, stream)?;
            if pinned { result::stream::synchronize(stream) } else { Ok(()) }
        })
    }

    fn read(&self, from: Span<'_, Memory>, data: &mut [u8]) -> Result<()> {
        // SAFETY: the engine checked the range, and the wait ends the copy while `data` is borrowed.
        self.queue.call("copy from the device", |stream| unsafe {
            result::memcpy_dtoh_async(data, Memory::address_of(from), stream)?;
            result::stream::synchronize(stream)
        })
    }

    fn copy(&self, from: Span<'_, Memory>, to: Span<'_, Memory>) -> Result<()> {
        let (source, target) = (Memory::address_of(from), Memory::address_of(to));
        // SAFETY: the engine checked both ranges.
        self.queue.call("copy on the device", |stream| unsafe {
            result::memcpy_dtod_async(target, source, from.bytes as usize, stream)
        })
    }

    fn zero(&self, to: Span<'_, Memory>) -> Result<()> {
        // SAFETY: the engine checked the range.
        self.queue.call("clear memory", |stream| unsafe {
            result::memset_d8_async(Memory::address_of(to), 0, to.bytes as usize, stream)
        })
    }

    fn compile(&self, source: Source<'_>) -> Result<Program> {
        self.queue.check()?;
        Program::load(&self.queue, self.compiler.compile(source)?, self.info.limits.on_chip_bytes)
    }

    fn static_bytes(&self, program: &Program) -> u64 {
        program.static_bytes()
    }

    unsafe fn launch(&self, program: &Program, launch: &Launch<'_, Memory>) -> Result<()> {
        let _alone = self.launching.lock();
        // SAFETY: the caller gives the same promise.
        unsafe { program.launch(launch) }
    }

    fn synchronize(&self) -> Result<()> {
        self.queue.synchronize()
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.queue.time(work)
    }
}
