//! A wgpu device as a caller would make it, and a kernel to run on it.

use std::pin::pin;
use std::sync::LazyLock;
use std::task::{Context, Poll, Waker};

use onchip::interop::wgpu_31::{self, wgpu};
use onchip::{Device, Kernel, Slice, SliceMut};

use crate::rig::{Outcome, Rig};

/// The value of one of wgpu's futures, which outside a browser are ready at once.
fn ready<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("a native future is ready"),
    }
}

/// A caller's device, with wgpu's default limits and no features, and ours on it.
pub struct Own {
    pub gpu: wgpu::Device,
    pub queue: wgpu::Queue,
    pub device: Device,
}

impl Own {
    /// Opens the adapter under test once more.
    pub fn open(rig: &Rig) -> Outcome<Self> {
        Self::with_limits(rig, wgpu::Limits::default())
    }

    pub fn with_limits(rig: &Rig, required_limits: wgpu::Limits) -> Outcome<Self> {
        static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(wgpu::Instance::default);
        let adapters = ready(INSTANCE.enumerate_adapters(wgpu::Backends::PRIMARY));
        let adapter = adapters.iter().find(|adapter| adapter.get_info().name == rig.device.info().name);
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (gpu, queue) = ready(adapter.ok_or("the adapter is gone")?.request_device(&descriptor))?;
        Ok(Self { device: wgpu_31::device(&gpu, &queue)?, gpu, queue })
    }

    pub fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.gpu.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }
}

pub static MIRROR: LazyLock<Kernel> =
    LazyLock::new(|| Kernel::wgsl(include_str!("mirror.wgsl")).build().expect("the kernel is valid"));

/// Launches [`MIRROR`].
pub fn mirror<'a>(
    device: &'a Device,
    source: impl Into<Slice<'a, u32>>,
    offset: u32,
    output: impl Into<SliceMut<'a, u32>>,
) -> onchip::Result<()> {
    let source = source.into();
    let launch = device.launch(&MIRROR, source.len() as u32 / 64).value("offset", offset);
    launch.input("source", source).output("mirrored", output).run()
}

/// What [`MIRROR`] gives.
pub fn mirrored(source: &[u32], offset: u32) -> Vec<u32> {
    source.chunks(64).flat_map(|tile| tile.iter().rev().map(|value| value.wrapping_add(offset))).collect()
}
