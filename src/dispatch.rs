//! One type for the engines of all backends in this build.
//!
//! Operations are not named here: they reach an engine as a [`Schedule`].

use std::time::Duration;

use enum_dispatch::enum_dispatch;
use onchip_core::native::NativeKernel;
use onchip_core::ops::Kernels;
use onchip_core::{
    Allocation, Backend, DeviceInfo, Engine, Plan, Planner, Region, Result, Schedule, Scratch, Stats,
};

#[enum_dispatch]
pub(crate) trait Dispatch {
    fn info(&self) -> &DeviceInfo;
    fn kernels(&self) -> &'static dyn Kernels;
    fn alloc(&self, bytes: u64) -> Result<Allocation>;
    fn write(&self, to: Region<'_>, data: &[u8]) -> Result<()>;
    fn read(&self, from: Region<'_>, data: &mut [u8]) -> Result<()>;
    fn plan_native(&self, kernel: &NativeKernel, arrays: &[Scratch], planner: Planner) -> Result<Plan>;
    fn execute(&self, schedule: Schedule<'_>) -> Result<()>;
    fn synchronize(&self) -> Result<()>;
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration>;
    fn trim(&self);
    fn stats(&self) -> Stats;
}

#[enum_dispatch(Dispatch)]
#[allow(clippy::large_enum_variant, reason = "there is one for each open device, behind an `Arc`")]
pub(crate) enum AnyEngine {
    Cpu(Engine<onchip_cpu::Cpu>),
    #[cfg(feature = "cuda")]
    Cuda(Engine<onchip_cuda::Cuda>),
    #[cfg(feature = "opencl")]
    OpenCl(Engine<onchip_opencl::OpenCl>),
    #[cfg(feature = "wgpu")]
    Wgpu(Engine<onchip_wgpu::Wgpu>),
}

impl<B: Backend> Dispatch for Engine<B> {
    fn info(&self) -> &DeviceInfo {
        self.backend().info()
    }

    fn kernels(&self) -> &'static dyn Kernels {
        B::KERNELS
    }

    fn alloc(&self, bytes: u64) -> Result<Allocation> {
        Engine::alloc(self, bytes)
    }

    fn write(&self, to: Region<'_>, data: &[u8]) -> Result<()> {
        Engine::write(self, to, data)
    }

    fn read(&self, from: Region<'_>, data: &mut [u8]) -> Result<()> {
        Engine::read(self, from, data)
    }

    fn plan_native(&self, kernel: &NativeKernel, arrays: &[Scratch], planner: Planner) -> Result<Plan> {
        Engine::plan_native(self, kernel, arrays, planner)
    }

    fn execute(&self, schedule: Schedule<'_>) -> Result<()> {
        Engine::execute(self, schedule)
    }

    fn synchronize(&self) -> Result<()> {
        Engine::synchronize(self)
    }

    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        Engine::time(self, work)
    }

    fn trim(&self) {
        Engine::trim(self);
    }

    fn stats(&self) -> Stats {
        Engine::stats(self)
    }
}
