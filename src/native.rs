//! Launching a kernel in CUDA C++ or OpenCL C.

use bytemuck::Pod;
use onchip_core::Arg;

use crate::dispatch::Dispatch;
use crate::{Device, Extent, NativeKernel, Plan, Result, Scratch, Slice, SliceMut};

const NAME: &str = "launch";

/// A launch of a [`NativeKernel`], whose arguments are given in order. See [`Device::launch_native`].
#[derive(Debug)]
#[must_use = "a launch does nothing until `run` is called"]
pub struct NativeLaunch<'a> {
    device: &'a Device,
    kernel: &'a NativeKernel,
    grid: Extent,
    threads: Extent,
    scratch: Vec<Scratch>,
    /// The arguments, or the first error among them.
    arguments: Result<Vec<Arg<'a>>>,
}

impl Device {
    /// Prepares to run a CUDA C++ or OpenCL C kernel over `groups` groups of `threads` threads.
    ///
    /// The kernel's body sees each [scratch array](NativeLaunch::scratch) under its name, in whichever
    /// space the plan gives it. Lengths are launch values: only a change of placement recompiles.
    ///
    /// ```no_run
    /// use onchip::{Device, ElementType, NativeKernel, Scratch};
    ///
    /// let kernel = NativeKernel::cuda(
    ///     "__global__ void reverse(float* data, unsigned n) {
    ///          data += size_t(blockIdx.x) * n;
    ///          for (unsigned i = threadIdx.x; i < n; i += blockDim.x) row[i] = data[i];
    ///          __syncthreads();
    ///          for (unsigned i = threadIdx.x; i < n; i += blockDim.x) data[i] = row[n - 1 - i];
    ///      }",
    ///     "reverse",
    /// );
    /// let device = Device::best()?;
    /// let n = 100_000u32;
    /// let mut data = device.zeros::<f32>(64 * n as usize)?;
    /// let launch = device.launch_native(&kernel, 64, 256);
    /// let launch = launch.scratch(Scratch::array("row", ElementType::F32, n.into())).output(&mut data).value(n);
    /// // SAFETY: the arguments match, and each group stays within its row of `data` and within `row`.
    /// unsafe { launch.run() }?;
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn launch_native<'a>(
        &'a self,
        kernel: &'a NativeKernel,
        groups: impl Into<Extent>,
        threads: impl Into<Extent>,
    ) -> NativeLaunch<'a> {
        let (grid, threads) = (groups.into(), threads.into());
        NativeLaunch { device: self, kernel, grid, threads, scratch: Vec::new(), arguments: Ok(Vec::new()) }
    }
}

impl<'a> NativeLaunch<'a> {
    /// Declares a scratch array. Like shared memory, it starts with any contents.
    pub fn scratch(mut self, array: Scratch) -> Self {
        self.scratch.push(array);
        self
    }

    fn with(self, arg: Result<Arg<'a>>) -> Self {
        let arguments = self.arguments.and_then(|mut arguments| {
            arguments.push(arg?);
            Ok(arguments)
        });
        Self { arguments, ..self }
    }

    /// Passes a pointer to a buffer that the kernel only reads.
    pub fn input<T: Pod>(self, buffer: impl Into<Slice<'a, T>>) -> Self {
        let region = self.device.region(NAME, "input", buffer.into());
        self.with(region.map(Arg::from))
    }

    /// Passes a pointer to a buffer that the kernel may write.
    pub fn output<T: Pod>(self, buffer: impl Into<SliceMut<'a, T>>) -> Self {
        let region = self.device.region(NAME, "output", buffer.into().0);
        self.with(region.map(Arg::from))
    }

    /// Passes a value.
    pub fn value<T: Pod>(self, value: T) -> Self {
        self.with(Ok(Arg::value(value)))
    }

    /// Where this device puts the scratch arrays, and why.
    ///
    /// This compiles the kernel, to learn how much on-chip memory it declares by itself.
    ///
    /// # Errors
    /// [`Error::Kernel`](crate::Error::Kernel) with the compiler's messages,
    /// [`Error::Unsupported`](crate::Error::Unsupported) on a device of another backend, and
    /// [`Error::DoesNotFit`](crate::Error::DoesNotFit) if a pin or the policy cannot be met.
    pub fn plan(&self) -> Result<Plan> {
        let threads = self.threads.sides(NAME, "threads")?.into_iter().fold(1, u32::saturating_mul);
        self.device.engine.plan_native(
            self.kernel,
            &self.scratch,
            self.device.planner().with_threads(threads),
        )
    }

    /// Enqueues the launch.
    ///
    /// # Safety
    /// The arguments must match the kernel's parameters in number, order and type. The kernel must stay
    /// within its buffers and scratch arrays, and must not write to an [input](NativeLaunch::input).
    ///
    /// # Errors
    /// Those of [`NativeLaunch::plan`]. A fault in the kernel shows later, as
    /// [`Error::DeviceLost`](crate::Error::DeviceLost).
    pub unsafe fn run(self) -> Result<()> {
        let plan = self.plan()?;
        let (grid, threads) = (self.grid.sides(NAME, "groups")?, self.threads.sides(NAME, "threads")?);
        let mut schedule = self.device.schedule(NAME);
        // SAFETY: the caller vouches for the kernel and its arguments.
        unsafe { schedule.launch_native(self.kernel.clone(), plan, grid, threads, self.arguments?) }?;
        self.device.execute(schedule)
    }
}
