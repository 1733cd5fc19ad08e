//! Compiles and launches the variants of WGSL and native kernels.

use std::sync::Arc;

use ocl::ffi::{self, cl_context};
use onchip_core::backend::{Launch, Source};
use onchip_core::emit::{Parameter, Signature, translate};
use onchip_core::native::Dialect;
use onchip_core::{Error, Result};
use parking_lot::Mutex;

use crate::handle::{Handle, check};
use crate::kernel::{Failure, Kernel};
use crate::native::Interface;
use crate::queue::Queue;
use crate::{Memory, discovery};

/// Oclgrind cannot run some of what its optimiser and its inliner produce, and runs some of it wrongly.
const OCLGRIND_OPTIONS: &str = "-cl-std=CL1.2 -cl-opt-disable -DONCHIP_INLINE=static";

/// What a launch needs to know of a kernel's parameters.
enum Parameters {
    Wgsl(Signature),
    Native(Interface),
}

/// A compiled variant of a kernel.
pub struct Program {
    /// A kernel holds the arguments of one launch at a time.
    kernel: Mutex<Kernel>,
    parameters: Parameters,
    queue: Arc<Queue>,
}

impl Drop for Program {
    /// OpenCL lets a kernel be released before its launches end, but NVIDIA's driver (580) then uses freed memory.
    fn drop(&mut self) {
        // If the wait fails the queue is lost, which the next call reports.
        _ = self.queue.finish();
    }
}

/// Builds kernels for one device.
pub(crate) struct Compiler {
    context: Handle,
    pub device: ocl::Device,
    /// Local memory that the driver may take beside what the device's limits offer.
    pub reserved_bytes: u64,
    /// The alignment of every buffer.
    pub buffer_align: u64,
    /// What every build is given.
    pub options: &'static str,
}

impl Compiler {
    /// A compiler in the context of a queue.
    pub fn new(queue: &ocl::Queue, device: ocl::Device) -> Result<Self> {
        let context = queue.context_ptr().map_err(crate::refused)?;
        // SAFETY: the queue keeps its context alive.
        check("clRetainContext", unsafe { ffi::clRetainContext(context) })?;
        // SAFETY: the reference that was just added is ours.
        let context = unsafe { Handle::new(context, ffi::clReleaseContext) };
        let is_oclgrind = device.name().is_ok_and(|name| name.starts_with("Oclgrind"));
        Ok(Self {
            context,
            device,
            reserved_bytes: discovery::reserved_bytes(device),
            buffer_align: discovery::property(device, ffi::CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
            options: if is_oclgrind { OCLGRIND_OPTIONS } else { "-cl-std=CL1.2" },
        })
    }

    pub fn context(&self) -> cl_context {
        self.context.raw()
    }

    pub fn compile(&self, queue: &Arc<Queue>, source: Source<'_>) -> Result<Program> {
        let (kernel, parameters) = match source {
            Source::Wgsl { kernel, plan, by_value } => {
                let translation = translate(kernel, plan, by_value, Dialect::OpenCl)?;
                let built = Kernel::build(self, &translation.source, &translation.entry, "-w").map_err(
                    |failure| {
                        failure.into_error(|log| {
                            let message =
                                format!("the OpenCL driver cannot compile `{}`:\n{log}", kernel.entry());
                            Error::kernel(kernel.file().name(), message)
                        })
                    },
                )?;
                (built, Parameters::Wgsl(translation.signature))
            }
            Source::Native { kernel, plan } => {
                let (built, interface) = Interface::build(self, kernel, plan)
                    .map_err(|failure: Failure| failure.into_error(|log| kernel.error(log)))?;
                (built, Parameters::Native(interface))
            }
        };
        Ok(Program { kernel: Mutex::new(kernel), parameters, queue: queue.clone() })
    }
}

impl Program {
    pub(crate) fn static_bytes(&self) -> u64 {
        match &self.parameters {
            Parameters::Wgsl(_) => 0,
            Parameters::Native(interface) => interface.static_bytes,
        }
    }

    /// # Safety
    /// As for [`Backend::launch`](onchip_core::Backend::launch).
    pub(crate) unsafe fn launch(&self, queue: &Queue, launch: &Launch<'_, Memory>) -> Result<()> {
        queue.check_alive()?;
        let mut kernel = self.kernel.lock();
        let signature = match &self.parameters {
            Parameters::Wgsl(signature) => signature,
            // SAFETY: the caller vouches for the kernel and its arguments.
            Parameters::Native(interface) => return unsafe { interface.launch(&mut kernel, queue, launch) },
        };
        for wave in launch.waves() {
            let mut call = kernel.call();
            for parameter in signature.parameters(launch, wave) {
                match parameter {
                    Parameter::Memory(span) => {
                        call.buffer(span.memory)?;
                        call.value(&span.offset.to_ne_bytes())?;
                    }
                    Parameter::Bytes(bytes) => call.value(bytes)?,
                    Parameter::Word(word) => call.value(&word.to_ne_bytes())?,
                }
            }
            let (groups, threads) = signature.geometry(launch, wave);
            // SAFETY: these are the translation's own parameters, and it stays within the lengths among them.
            unsafe { call.enqueue(queue, groups, threads, [0; 3]) }?;
        }
        Ok(())
    }
}
