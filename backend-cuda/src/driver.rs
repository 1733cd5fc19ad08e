//! Loading the driver, and asking it about devices.

use std::ffi::c_void;
use std::sync::OnceLock;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{DriverError, result};
use onchip_core::{BackendKind, DeviceInfo, Limits, Result};

use crate::unavailable;

/// Every driver function that this crate reaches, by itself or through cudarc. CUDA 11.2 has them all.
const FUNCTIONS: &str = "
    cuInit cuDriverGetVersion cuGetErrorName cuGetErrorString
    cuDeviceGet cuDeviceGetCount cuDeviceGetName cuDeviceGetAttribute cuDeviceTotalMem_v2
    cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuCtxGetCurrent cuCtxSetCurrent cuCtxSynchronize
    cuStreamCreate cuStreamDestroy_v2 cuStreamSynchronize
    cuMemPoolCreate cuMemPoolDestroy cuMemPoolSetAttribute cuMemPoolTrimTo
    cuMemAllocFromPoolAsync cuMemFreeAsync cuMemAlloc_v2 cuMemFree_v2 cuPointerGetAttributes
    cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyDtoDAsync_v2 cuMemsetD8Async
    cuModuleLoadData cuModuleUnload cuModuleGetFunction cuFuncGetAttribute cuFuncSetAttribute cuLaunchKernel
    cuEventCreate cuEventDestroy_v2 cuEventRecord cuEventSynchronize cuEventElapsedTime";

/// The device of the software driver that the test suite runs on where there is no GPU.
const SIMULATOR: &str = "CUDA simulator";

/// The driver, loaded and started.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Driver {
    /// The newest major version of CUDA whose code it runs.
    pub major: i32,
    /// cudarc binds only a later version of this function, which drivers before 12.8 lack.
    pub elapsed_time: unsafe extern "C" fn(*mut f32, sys::CUevent, sys::CUevent) -> CUresult,
}

impl Driver {
    pub fn get() -> Result<Self> {
        static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
        DRIVER.get_or_init(Self::load).clone()
    }

    fn load() -> Result<Self> {
        // SAFETY: loading NVIDIA's library runs nothing but its own initializers.
        let Some(library) = (unsafe { sys::is_culib_present().then(|| sys::culib()) }) else {
            return Err(unavailable("no NVIDIA driver was found (libcuda.so.1 or nvcuda.dll)"));
        };
        let lacks = |name| unavailable(format!("the NVIDIA driver is too old: it lacks {name}"));
        for name in FUNCTIONS.split_whitespace() {
            // SAFETY: the address is not used.
            unsafe { library.get::<*const c_void>(name) }.map_err(|_| lacks(name))?;
        }
        let name = "cuEventElapsedTime";
        // SAFETY: the field has the function's type, and cudarc never unloads the library.
        let elapsed_time = *unsafe { library.get(name) }.map_err(|_| lacks(name))?;

        let mut version = 0;
        // SAFETY: the pointer is to an `int`.
        let started = result::init().and_then(|()| unsafe { sys::cuDriverGetVersion(&mut version) }.result());
        started.map_err(|error| unavailable(format!("the driver does not start: {}", describe(error))))?;
        Ok(Self { major: version / 1000, elapsed_time })
    }
}

/// The driver's words for an error, and its name.
pub(crate) fn describe(error: DriverError) -> String {
    match (error.error_string(), error.error_name()) {
        (Ok(words), Ok(name)) => format!("{} ({})", words.to_string_lossy(), name.to_string_lossy()),
        _ => format!("error {}", error.0 as u32),
    }
}

/// The CUDA devices, in the driver's order. The list is never empty.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Driver::get()?;
    let listed = result::device::get_count()
        .and_then(|count| (0..count).map(|index| Ok(Card::query(index as usize)?.info)).collect());
    let devices: Vec<_> = listed.map_err(|error| unavailable(describe(error)))?;
    if devices.is_empty() {
        return Err(unavailable("the driver has no device"));
    }
    Ok(devices)
}

/// What the driver tells of one device.
pub(crate) struct Card {
    pub info: DeviceInfo,
    /// The compute capability, as 90 for 9.0.
    pub architecture: u32,
    pub memory_bytes: u64,
}

impl Card {
    pub fn query(index: usize) -> Result<Self, DriverError> {
        let device = result::device::get(index.try_into().unwrap_or(i32::MAX))?;
        // SAFETY: `device` came from the driver.
        let get = |attribute| unsafe { result::device::get_attribute(device, attribute) }.map(|n| n as u32);
        let bytes = |attribute| get(attribute).map(u64::from);

        // The fields left as they are hold for every CUDA device.
        let mut limits = Limits::H100;
        limits.on_chip_default_bytes = bytes(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?;
        limits.on_chip_bytes = bytes(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
            .max(limits.on_chip_default_bytes);
        limits.on_chip_bytes_per_multiprocessor =
            bytes(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?;
        limits.on_chip_driver_bytes = bytes(Attribute::CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)?;
        limits.multiprocessors = get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        limits.threads_per_group = get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?;
        limits.threads_per_multiprocessor =
            get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
        limits.groups_per_multiprocessor = get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)?;
        limits.l2_bytes = bytes(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?;

        let name = result::device::get_name(device)?;
        let is_gpu = name != SIMULATOR;
        Ok(Self {
            info: DeviceInfo::new(BackendKind::Cuda, index, name, is_gpu, limits),
            architecture: 10 * get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                + get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            // SAFETY: `device` came from the driver.
            memory_bytes: unsafe { result::device::total_mem(device) }? as u64,
        })
    }
}
