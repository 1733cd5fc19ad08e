//! Launching a WGSL kernel.

use bytemuck::Pod;
use onchip_core::Arg;
use onchip_core::wgsl::Given;

use crate::{Device, Extent, Kernel, Plan, Result, Slice, SliceMut};

const NAME: &str = "launch";

/// A launch of a WGSL [`Kernel`], whose arguments are bound by name. See [`Device::launch`].
#[derive(Debug)]
#[must_use = "a launch does nothing until `run` is called"]
pub struct Launch<'a> {
    device: &'a Device,
    kernel: &'a Kernel,
    grid: Extent,
    /// The arguments, or the first error among them.
    arguments: Result<Vec<Given<'a>>>,
}

impl Device {
    /// Prepares to run a WGSL kernel over a grid of up to 2³² − 1 groups.
    ///
    /// Workgroup memory starts at zero in every group, wherever the plan puts it. An index out of range
    /// stays within its own array.
    ///
    /// ```
    /// use onchip::{Device, Kernel};
    ///
    /// let kernel = Kernel::wgsl(
    ///     "@group(0) @binding(0) var<uniform> factor: f32;
    ///      @group(0) @binding(1) var<storage, read_write> data: array<f32>;
    ///
    ///      @compute @workgroup_size(2)
    ///      fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= factor; }",
    /// )
    /// .build()?;
    /// let device = Device::best()?;
    /// let mut data = device.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    /// device.launch(&kernel, 2).value("factor", 10.0f32).output("data", &mut data).run()?;
    /// assert_eq!(data.to_vec()?, [10.0, 20.0, 30.0, 40.0]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn launch<'a>(&'a self, kernel: &'a Kernel, groups: impl Into<Extent>) -> Launch<'a> {
        Launch { device: self, kernel, grid: groups.into(), arguments: Ok(Vec::new()) }
    }
}

impl<'a> Launch<'a> {
    fn with<T: Pod>(self, name: &'a str, arg: Result<Arg<'a>>, writable: bool) -> Self {
        let arguments = self.arguments.and_then(|mut arguments| {
            arguments.push(Given::new::<T>(name, arg?, writable));
            Ok(arguments)
        });
        Self { arguments, ..self }
    }

    /// Binds a buffer to a uniform or read-only storage variable.
    pub fn input<T: Pod>(self, name: &'a str, buffer: impl Into<Slice<'a, T>>) -> Self {
        let region = self.device.region(NAME, name, buffer.into());
        self.with::<T>(name, region.map(Arg::from), false)
    }

    /// Binds a buffer to a `read_write` storage variable. The kernel sees its present contents.
    pub fn output<T: Pod>(self, name: &'a str, buffer: impl Into<SliceMut<'a, T>>) -> Self {
        let region = self.device.region(NAME, name, buffer.into().0);
        self.with::<T>(name, region.map(Arg::from), true)
    }

    /// Binds a value from the host, laid out as WGSL lays out the variable, to a uniform or read-only
    /// storage variable.
    pub fn value<T: Pod>(self, name: &'a str, value: T) -> Self {
        self.with::<T>(name, Ok(Arg::value(value)), false)
    }

    /// Where this device puts the kernel's scratch arrays, and why.
    ///
    /// # Errors
    /// [`Error::DoesNotFit`](crate::Error::DoesNotFit) if a pin or the policy cannot be met.
    pub fn plan(&self) -> Result<Plan> {
        self.device.planner().plan_kernel(self.kernel)
    }

    /// Enqueues the launch.
    ///
    /// # Errors
    /// [`Error::Kernel`](crate::Error::Kernel), with the variable's line, for an argument that is missing,
    /// unknown, of the wrong type or too short; a grid that is negative or too large; and the errors of
    /// [`Launch::plan`].
    pub fn run(self) -> Result<()> {
        let plan = self.plan()?;
        let arguments = self.kernel.bind(self.arguments?)?;
        let mut schedule = self.device.schedule(NAME);
        schedule.launch(self.kernel.clone(), plan, self.grid.sides(NAME, "groups")?, arguments)?;
        self.device.execute(schedule)
    }
}
