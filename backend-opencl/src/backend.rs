//! An OpenCL device as a [`Backend`].

use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ocl::core::{CommandQueueInfo, CommandQueueInfoResult, Mem, MemInfo, MemInfoResult};
use ocl::{CommandQueueProperties, Context, ffi};
use onchip_core::backend::{Launch, Source, Span};
use onchip_core::{Backend, DeviceInfo, Error, Result};

use crate::discovery::{self, property};
use crate::handle::{Handle, check};
use crate::program::{Compiler, Program};
use crate::queue::{Queue, time_of};
use crate::{refused, unavailable};

/// OpenCL has no empty buffers.
const LEAST_BYTES: u64 = 4;

/// An OpenCL buffer.
#[derive(Debug)]
pub struct Memory(pub(crate) Handle);

impl Memory {
    /// Another reference to the buffer.
    pub fn to_mem(&self) -> Mem {
        // SAFETY: the buffer is live.
        unsafe { Mem::from_raw_copied_ptr(self.0.raw()) }
    }
}

/// An OpenCL device and its queue.
pub struct OpenCl {
    info: DeviceInfo,
    memory_bytes: u64,
    compiler: Compiler,
    queue: Arc<Queue>,
}

impl OpenCl {
    /// Opens device `index` of [`devices`](crate::devices), with a context and a queue of its own.
    pub fn open(index: usize) -> Result<Self> {
        let found = discovery::found()?
            .get(index)
            .ok_or_else(|| unavailable(format!("there is no device {index}")))?;
        let context = Context::builder().platform(found.platform).devices(found.device).build();
        let profiling = Some(CommandQueueProperties::PROFILING_ENABLE);
        let queue = context.and_then(|context| ocl::Queue::new(&context, found.device, profiling));
        Self::share(&queue.map_err(unavailable)?)
    }

    /// Works on the caller's queue, which must be in order.
    pub fn share(queue: &ocl::Queue) -> Result<Self> {
        if let CommandQueueInfoResult::Properties(flags) =
            queue.info(CommandQueueInfo::Properties).map_err(refused)?
            && flags.contains(CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE)
        {
            return Err(Error::invalid(
                "open",
                "the queue runs commands out of order; onchip needs them in order",
            ));
        }
        let device = ocl::Device::from(queue.as_core().device().map_err(refused)?);
        let info = match discovery::found()?.iter().find(|found| found.device == device) {
            Some(found) => found.info.clone(),
            None => discovery::describe(device)?,
        };
        Ok(Self {
            info,
            memory_bytes: property(device, ffi::CL_DEVICE_GLOBAL_MEM_SIZE),
            compiler: Compiler::new(queue, device)?,
            queue: Arc::new(Queue::new(queue.clone())),
        })
    }

    /// The queue.
    pub fn queue(&self) -> &ocl::Queue {
        self.queue.inner()
    }

    /// Another reference to a buffer of the caller's, if it is in the queue's context and can be read and
    /// written.
    pub fn import(&self, buffer: &Mem) -> Result<Memory> {
        let info = |name| ocl::core::get_mem_object_info(buffer, name).map_err(refused);
        let ours = self.compiler.context();
        if !matches!(info(MemInfo::Context)?, MemInfoResult::Context(its) if its.as_ptr() == ours) {
            return Err(Error::invalid("import", "the buffer belongs to another context"));
        }
        let restricted = ocl::flags::MEM_READ_ONLY
            | ocl::flags::MEM_WRITE_ONLY
            | ocl::flags::MEM_HOST_READ_ONLY
            | ocl::flags::MEM_HOST_WRITE_ONLY
            | ocl::flags::MEM_HOST_NO_ACCESS;
        if matches!(info(MemInfo::Flags)?, MemInfoResult::Flags(flags) if flags.intersects(restricted)) {
            return Err(Error::invalid("import", "the buffer's flags forbid reading or writing it"));
        }
        // SAFETY: the buffer is live.
        check("clRetainMemObject", unsafe { ffi::clRetainMemObject(buffer.as_ptr()) })?;
        // SAFETY: the reference that was just added is ours.
        Ok(Memory(unsafe { Handle::new(buffer.as_ptr(), ffi::clReleaseMemObject) }))
    }

    fn create_buffer(&self, bytes: u64) -> Result<Memory> {
        let size = usize::try_from(bytes).ok().filter(|_| bytes <= self.memory_bytes);
        let size = size.ok_or(Error::out_of_memory(bytes))?;
        // SAFETY: the context is live, and no host memory is involved.
        let buffer = unsafe {
            Handle::create(ffi::clReleaseMemObject, |status| {
                ffi::clCreateBuffer(self.compiler.context(), ffi::CL_MEM_READ_WRITE, size, null_mut(), status)
            })
        };
        buffer.map(Memory).map_err(|status| self.queue.failure("clCreateBuffer", status, bytes))
    }
}

impl Backend for OpenCl {
    type Memory = Memory;
    type Program = Program;

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn alloc(&self, bytes: u64) -> Result<Memory> {
        self.queue.check_alive()?;
        // Drivers allocate on first use, so use the buffer now: later is too late to refuse a call.
        let memory = self.create_buffer(bytes.max(LEAST_BYTES)).and_then(|memory| {
            self.zero(Span { memory: &memory, offset: 0, bytes: LEAST_BYTES })?;
            Ok(memory)
        });
        // Drivers have several ways to say that a buffer is too large.
        memory.map_err(|error| {
            if matches!(error, Error::DeviceLost { .. }) { error } else { Error::out_of_memory(bytes) }
        })
    }

    fn write(&self, to: Span<'_, Memory>, data: &[u8]) -> Result<()> {
        self.queue.write(&to.memory.0, to.offset as usize, data)
    }

    fn read(&self, from: Span<'_, Memory>, data: &mut [u8]) -> Result<()> {
        let (buffer, offset, len, to) =
            (from.memory.0.raw(), from.offset as usize, data.len(), data.as_mut_ptr());
        // SAFETY: the call blocks, and `to` has room for `len` bytes.
        self.queue.wait("clEnqueueReadBuffer", |queue| unsafe {
            ffi::clEnqueueReadBuffer(
                queue,
                buffer,
                ffi::CL_TRUE,
                offset,
                len,
                to.cast(),
                0,
                null(),
                null_mut(),
            )
        })
    }

    fn copy(&self, from: Span<'_, Memory>, to: Span<'_, Memory>) -> Result<()> {
        let (source, target) = (from.memory.0.raw(), to.memory.0.raw());
        let [from, at, len] = [from.offset, to.offset, to.bytes].map(|bytes| bytes as usize);
        // SAFETY: the buffers are live, and the driver checks the ranges.
        self.queue.enqueue("clEnqueueCopyBuffer", to.bytes, |queue| unsafe {
            ffi::clEnqueueCopyBuffer(queue, source, target, from, at, len, 0, null(), null_mut())
        })
    }

    fn zero(&self, to: Span<'_, Memory>) -> Result<()> {
        let (buffer, offset, len, zeros) =
            (to.memory.0.raw(), to.offset as usize, to.bytes as usize, [0u8; 4]);
        let unit = if (offset | len).is_multiple_of(zeros.len()) { zeros.len() } else { 1 };
        // SAFETY: the buffer is live, and the driver copies the pattern before it returns.
        self.queue.enqueue("clEnqueueFillBuffer", to.bytes, |queue| unsafe {
            ffi::clEnqueueFillBuffer(
                queue,
                buffer,
                zeros.as_ptr().cast(),
                unit,
                offset,
                len,
                0,
                null(),
                null_mut(),
            )
        })
    }

    fn compile(&self, source: Source<'_>) -> Result<Program> {
        self.queue.check_alive()?;
        self.compiler.compile(&self.queue, source)
    }

    fn static_bytes(&self, program: &Program) -> u64 {
        program.static_bytes()
    }

    unsafe fn launch(&self, program: &Program, launch: &Launch<'_, Memory>) -> Result<()> {
        // SAFETY: the caller's conditions are those of `Program::launch`.
        unsafe { program.launch(&self.queue, launch) }
    }

    fn synchronize(&self) -> Result<()> {
        self.queue.finish()
    }

    /// A caller's queue may keep no times, and then the host's clock stands in.
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.queue.finish()?;
        let (start, started) = (self.queue.mark()?, Instant::now());
        work()?;
        let end = self.queue.mark()?;
        self.queue.finish()?;
        let on_device = time_of(&start).and_then(|start| time_of(&end)?.checked_sub(start));
        Ok(on_device.map_or_else(|| started.elapsed(), Duration::from_nanos))
    }
}
