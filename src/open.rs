//! Finding and opening devices.

use onchip_core::Engine;

use crate::{BackendKind, Device, DeviceInfo, Error, Result};

/// Names the backend, and optionally the device, that [`Device::best`] opens.
const BACKEND_VARIABLE: &str = "ONCHIP_BACKEND";

fn left_out(backend: BackendKind) -> Error {
    Error::unavailable(backend, format!("onchip was built without the `{backend}` feature"))
}

impl Device {
    /// Opens the best device: CUDA, else a GPU through wgpu or OpenCL, else the CPU. It never chooses a
    /// software GPU driver.
    ///
    /// The environment variable `ONCHIP_BACKEND` overrides the choice, as `wgpu` or `cuda:1`.
    ///
    /// # Errors
    /// Only if `ONCHIP_BACKEND` names a device that cannot be opened: that never falls back.
    pub fn best() -> Result<Self> {
        let choice = std::env::var_os(BACKEND_VARIABLE).unwrap_or_default();
        let choice = choice.to_string_lossy();
        if !matches!(choice.trim(), "" | "auto") {
            let invalid = || {
                let expected = "auto, cuda, opencl, wgpu or cpu, with an optional index as in cuda:1";
                Error::invalid("open", format!("{BACKEND_VARIABLE} is `{choice}`; expected {expected}"))
            };
            let (backend, index) = choice.trim().split_once(':').unwrap_or((choice.trim(), "0"));
            return Self::open(
                backend.parse().map_err(|_| invalid())?,
                index.parse().map_err(|_| invalid())?,
            );
        }
        let first_gpu = |backend| {
            let gpu = Self::list(backend).and_then(|devices| {
                devices
                    .iter()
                    .find(|info| info.is_gpu)
                    .map(|info| Self::open(backend, info.index))
                    .transpose()
            });
            gpu.inspect_err(|error| log::info!("{error}")).ok().flatten()
        };
        let gpu = [BackendKind::Cuda, BackendKind::Wgpu, BackendKind::OpenCl].into_iter().find_map(first_gpu);
        Ok(gpu.unwrap_or_else(Self::cpu))
    }

    /// Opens the CPU, which is always there.
    pub fn cpu() -> Self {
        Self::new(Engine::new(onchip_cpu::Cpu::default()))
    }

    /// Opens device `index` of a backend, in the order of [`Device::list`]. It may be a software driver.
    ///
    /// Each call gives a device of its own, with its own queue and buffers; clone one to share it.
    ///
    /// # Errors
    /// [`Error::Unavailable`], with the reason.
    pub fn open(backend: BackendKind, index: usize) -> Result<Self> {
        let count = Self::list(backend)?.len();
        if index >= count {
            return Err(Error::unavailable(backend, format!("there is no device {index}: it has {count}")));
        }
        match backend {
            BackendKind::Cpu => Ok(Self::cpu()),
            #[cfg(feature = "cuda")]
            BackendKind::Cuda => Ok(Self::new(Engine::new(onchip_cuda::Cuda::open(index)?))),
            #[cfg(feature = "opencl")]
            BackendKind::OpenCl => Ok(Self::new(Engine::new(onchip_opencl::OpenCl::open(index)?))),
            #[cfg(feature = "wgpu")]
            BackendKind::Wgpu => Ok(Self::new(Engine::new(onchip_wgpu::Wgpu::open(index)?))),
            _ => Err(left_out(backend)),
        }
    }

    /// The devices of a backend, GPUs first. The list is never empty.
    ///
    /// # Errors
    /// [`Error::Unavailable`], with the reason why the backend has no device.
    pub fn list(backend: BackendKind) -> Result<Vec<DeviceInfo>> {
        match backend {
            BackendKind::Cpu => onchip_cpu::devices(),
            #[cfg(feature = "cuda")]
            BackendKind::Cuda => onchip_cuda::devices(),
            #[cfg(feature = "opencl")]
            BackendKind::OpenCl => onchip_opencl::devices(),
            #[cfg(feature = "wgpu")]
            BackendKind::Wgpu => onchip_wgpu::devices(),
            _ => Err(left_out(backend)),
        }
    }
}
