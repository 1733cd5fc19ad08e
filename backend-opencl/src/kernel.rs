//! An OpenCL kernel object: building it, asking about it, and enqueuing it.

use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};

use ocl::ffi;
use onchip_core::{Error, Result};

use crate::handle::{Handle, describe, number, query, text};
use crate::program::Compiler;
use crate::queue::Queue;
use crate::{Memory, refused};

/// Why a kernel was not built.
pub(crate) enum Failure {
    /// What is wrong with the source.
    Source(String),
    Other(Error),
}

impl Failure {
    pub fn into_error(self, in_source: impl FnOnce(&str) -> Error) -> Error {
        match self {
            Self::Source(log) => in_source(&log),
            Self::Other(error) => error,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// One kernel of a built program.
pub(crate) struct Kernel {
    handle: Handle,
    device: ocl::Device,
}

impl Kernel {
    /// Builds OpenCL C 1.2 source, with these further options, and takes the kernel named `entry`.
    pub fn build(compiler: &Compiler, source: &str, entry: &str, options: &str) -> Result<Self, Failure> {
        let c_string =
            |text: &str| CString::new(text).map_err(|_| Failure::Source("it holds a NUL byte".into()));
        let (source, name) = (c_string(source)?, c_string(entry)?);
        let (options, device) =
            (c_string(&format!("{} {options}", compiler.options))?, compiler.device.as_raw());
        // SAFETY: the context is live, and the one string ends in NUL.
        let program = unsafe {
            Handle::create(ffi::clReleaseProgram, |status| {
                ffi::clCreateProgramWithSource(compiler.context(), 1, &source.as_ptr(), null(), status)
            })
        };
        let program = program.map_err(|status| refused(describe("clCreateProgramWithSource", status)))?;

        // SAFETY: the program and the device are live. Without a callback the call blocks.
        let status =
            unsafe { ffi::clBuildProgram(program.raw(), 1, &device, options.as_ptr(), None, null_mut()) };
        if status != ffi::CL_SUCCESS {
            // SAFETY: as above, and `query` passes room for `size` bytes.
            let log = text(&query("clGetProgramBuildInfo", |size, to, written| unsafe {
                ffi::clGetProgramBuildInfo(
                    program.raw(),
                    device,
                    ffi::CL_PROGRAM_BUILD_LOG,
                    size,
                    to,
                    written,
                )
            })?);
            return Err(Failure::Source(if log.is_empty() {
                describe("clBuildProgram", status)
            } else {
                log
            }));
        }
        // SAFETY: the program is built, and the kernel keeps it alive.
        let handle = unsafe {
            Handle::create(ffi::clReleaseKernel, |status| {
                ffi::clCreateKernel(program.raw(), name.as_ptr(), status)
            })
        };
        let handle = handle.map_err(|status| match status {
            ffi::CL_INVALID_KERNEL_NAME => Failure::Source(format!("`{entry}` is not a `__kernel` function")),
            _ => refused(describe("clCreateKernel", status)).into(),
        })?;
        Ok(Self { handle, device: compiler.device })
    }

    /// One of the `CL_KERNEL_...` numbers that depend on the device.
    pub fn property(&self, name: u32) -> Result<u64> {
        // SAFETY: the kernel and the device are live, and `query` passes room for `size` bytes.
        let answer = query("clGetKernelWorkGroupInfo", |size, to, written| unsafe {
            ffi::clGetKernelWorkGroupInfo(self.handle.raw(), self.device.as_raw(), name, size, to, written)
        });
        Ok(number(&answer?))
    }

    /// The name and the address space of each parameter. It needs the option `-cl-kernel-arg-info`.
    pub fn parameters(&self) -> Result<Vec<(String, u32)>> {
        // SAFETY: the kernel is live, and `query` passes room for `size` bytes.
        let count = query("clGetKernelInfo", |size, to, written| unsafe {
            ffi::clGetKernelInfo(self.handle.raw(), ffi::CL_KERNEL_NUM_ARGS, size, to, written)
        })?;
        let about = |i, name| {
            // SAFETY: as above.
            query("clGetKernelArgInfo", |size, to, written| unsafe {
                ffi::clGetKernelArgInfo(self.handle.raw(), i, name, size, to, written)
            })
        };
        let parameter = |i| {
            let space = number(&about(i, ffi::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?) as u32;
            Ok((text(&about(i, ffi::CL_KERNEL_ARG_NAME)?), space))
        };
        (0..number(&count) as u32).map(parameter).collect()
    }

    /// Starts to set the arguments, from the first.
    pub fn call(&mut self) -> Call<'_> {
        Call { kernel: self, next: 0 }
    }
}

/// A kernel whose arguments are being set.
pub(crate) struct Call<'k> {
    kernel: &'k mut Kernel,
    next: u32,
}

impl Call<'_> {
    /// # Safety
    /// `value` must be null or point to `size` bytes.
    unsafe fn set(&mut self, size: usize, value: *const c_void) -> Result<()> {
        self.next += 1;
        // SAFETY: the kernel is borrowed exclusively, and the driver copies the value before it returns.
        match unsafe { ffi::clSetKernelArg(self.kernel.handle.raw(), self.next - 1, size, value) } {
            ffi::CL_SUCCESS => Ok(()),
            ffi::CL_INVALID_ARG_SIZE => Err(Error::invalid(
                "launch",
                format!("argument {} has {size} bytes, which is not the size of its parameter", self.next),
            )),
            status => Err(refused(describe(&format!("clSetKernelArg for argument {}", self.next), status))),
        }
    }

    /// Sets a parameter that is not a pointer.
    pub fn value(&mut self, bytes: &[u8]) -> Result<()> {
        // SAFETY: it points to that many bytes.
        unsafe { self.set(bytes.len(), bytes.as_ptr().cast()) }
    }

    pub fn buffer(&mut self, memory: &Memory) -> Result<()> {
        let raw = memory.0.raw();
        // SAFETY: it points to a live buffer's handle.
        unsafe { self.set(size_of_val(&raw), (&raw const raw).cast()) }
    }

    /// Sets a `__local` pointer to a block of this size.
    pub fn local(&mut self, bytes: u64) -> Result<()> {
        // SAFETY: it is null.
        unsafe { self.set(bytes.max(1) as usize, null()) }
    }

    /// Enqueues the kernel with the arguments as they are now.
    ///
    /// # Safety
    /// The kernel must stay within its arguments.
    pub unsafe fn enqueue(
        &self,
        queue: &Queue,
        groups: [u32; 3],
        threads: [u32; 3],
        offset: [u32; 3],
    ) -> Result<()> {
        let kernel = self.kernel.handle.raw();
        let [groups, local, offset] =
            [groups, threads, offset].map(|extent| extent.map(|side| side as usize));
        let global = [0, 1, 2].map(|axis| groups[axis].saturating_mul(local[axis]));
        // SAFETY: each array has three elements, and the caller vouches for the kernel.
        let enqueued = queue.enqueue("clEnqueueNDRangeKernel", 0, |queue| unsafe {
            let (offset, global, local) = (offset.as_ptr(), global.as_ptr(), local.as_ptr());
            ffi::clEnqueueNDRangeKernel(queue, kernel, 3, offset, global, local, 0, null(), null_mut())
        });
        // NVIDIA's driver runs larger groups than it admits to, so this limit only explains a refusal.
        if let Err(Error::Driver { .. }) = enqueued {
            let most = self.kernel.property(ffi::CL_KERNEL_WORK_GROUP_SIZE)?;
            let wanted = threads.into_iter().map(u64::from).product();
            Error::check_limit("launch", "threads per group of this kernel", wanted, most)?;
        }
        enqueued
    }
}
