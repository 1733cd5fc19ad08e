//! Finds the devices, and reads their limits.

use std::ptr::null_mut;
use std::sync::LazyLock;

use ocl::{Device, DeviceType, Platform, ffi};
use onchip_core::{BackendKind, DeviceInfo, Limits, Result};

use crate::handle::{number, text};
use crate::unavailable;

const COMPUTE_CAPABILITY_MAJOR_NV: u32 = 0x4000;
const COMPUTE_CAPABILITY_MINOR_NV: u32 = 0x4001;
const DOUBLE_FP_CONFIG: u32 = 0x1032;

/// NVIDIA's driver puts a byte of its own in each kernel's local memory, and pads after it and after the
/// kernel's own arrays.
const NVIDIA_RESERVED_BYTES: u64 = 64;

/// Some drivers count a launch's threads in 32 bits.
const THREADS_PER_WAVE: u32 = u32::MAX;

/// A device that can run our kernels.
#[derive(Debug, Clone)]
pub(crate) struct Found {
    pub platform: Platform,
    pub device: Device,
    pub info: DeviceInfo,
}

/// Some drivers fail if several threads make their first call at once.
static FOUND: LazyLock<Result<Vec<Found>>> = LazyLock::new(search);

/// The OpenCL devices, GPUs first.
///
/// # Errors
/// [`Error::Unavailable`](onchip_core::Error::Unavailable) if there are none.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(found()?.iter().map(|found| found.info.clone()).collect())
}

pub(crate) fn found() -> Result<&'static [Found]> {
    FOUND.as_deref().map_err(Clone::clone)
}

fn search() -> Result<Vec<Found>> {
    // With no platform, ocl would wait ten seconds for one to appear.
    let mut count = 0;
    // SAFETY: it asks only for the count, and `count` outlives the call.
    if unsafe { ffi::clGetPlatformIDs(0, null_mut(), &mut count) } != ffi::CL_SUCCESS || count == 0 {
        return Err(unavailable("no OpenCL driver is installed"));
    }
    let (mut all, mut reason) = (Vec::new(), unavailable("the installed OpenCL drivers have no device"));
    for platform in ocl::core::get_platform_ids().map_err(unavailable)?.into_iter().map(Platform::new) {
        // A driver without its hardware fails here, which says nothing about the others.
        for device in Device::list(platform, Some(DeviceType::ALL)).unwrap_or_default() {
            match describe(device) {
                Ok(info) => all.push(Found { platform, device, info }),
                Err(error) => reason = error,
            }
        }
    }
    all.sort_by_key(|found| !found.info.is_gpu);
    all.iter_mut().enumerate().for_each(|(index, found)| found.info.index = index);
    if all.is_empty() { Err(reason) } else { Ok(all) }
}

/// A numeric property, or 0 if the device does not have it.
pub(crate) fn property(device: Device, name: u32) -> u64 {
    device.info_raw(name).map_or(0, |bytes| number(&bytes))
}

fn text_property(device: Device, name: u32) -> String {
    text(&device.info_raw(name).unwrap_or_default())
}

/// The identity and limits of a device, with index 0.
pub(crate) fn describe(device: Device) -> Result<DeviceInfo> {
    let (name, version) =
        (text_property(device, ffi::CL_DEVICE_NAME), text_property(device, ffi::CL_DEVICE_VERSION));
    let lacks = [
        (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1"), "has no OpenCL 1.2"),
        (property(device, ffi::CL_DEVICE_AVAILABLE) == 0, "is not available"),
        (property(device, ffi::CL_DEVICE_COMPILER_AVAILABLE) == 0, "has no compiler"),
        (property(device, ffi::CL_DEVICE_ENDIAN_LITTLE) == 0, "is big-endian"),
    ];
    if let Some((_, why)) = lacks.into_iter().find(|(lacks, _)| *lacks) {
        return Err(unavailable(format!("{name} {why}")));
    }
    // Simulators claim to be of every type.
    let kinds = property(device, ffi::CL_DEVICE_TYPE) & (ffi::CL_DEVICE_TYPE_GPU | ffi::CL_DEVICE_TYPE_CPU);
    Ok(DeviceInfo::new(BackendKind::OpenCl, 0, name, kinds == ffi::CL_DEVICE_TYPE_GPU, limits(device)))
}

/// The local memory that is kept out of the device's limits for the driver's own use.
pub(crate) fn reserved_bytes(device: Device) -> u64 {
    if compute_capability(device).is_some() { NVIDIA_RESERVED_BYTES } else { 0 }
}

fn compute_capability(device: Device) -> Option<(u64, u64)> {
    text_property(device, ffi::CL_DEVICE_EXTENSIONS).contains("cl_nv_device_attribute_query").then(|| {
        (property(device, COMPUTE_CAPABILITY_MAJOR_NV), property(device, COMPUTE_CAPABILITY_MINOR_NV))
    })
}

fn limits(device: Device) -> Limits {
    let small = |value: u64| value.clamp(1, u32::MAX.into()) as u32;
    let sides = device.info_raw(ffi::CL_DEVICE_MAX_WORK_ITEM_SIZES).unwrap_or_default();
    let widest = sides.get(..size_of::<usize>()).map_or(1, number);
    let on_chip = property(device, ffi::CL_DEVICE_LOCAL_MEM_SIZE).saturating_sub(reserved_bytes(device));

    let multiprocessors = small(property(device, ffi::CL_DEVICE_MAX_COMPUTE_UNITS));
    let mut limits = estimates(compute_capability(device), multiprocessors);
    limits.on_chip_bytes = on_chip;
    limits.on_chip_default_bytes = on_chip;
    limits.on_chip_granule = 1;
    limits.on_chip_bytes_per_multiprocessor = limits.on_chip_bytes_per_multiprocessor.max(on_chip);
    limits.multiprocessors = multiprocessors;
    limits.threads_per_group = small(property(device, ffi::CL_DEVICE_MAX_WORK_GROUP_SIZE).min(widest));
    limits.threads_per_multiprocessor = limits.threads_per_multiprocessor.max(limits.threads_per_group);
    limits.groups_per_wave = THREADS_PER_WAVE / limits.threads_per_group;
    limits.binding_bytes = property(device, ffi::CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    limits.binding_alignment = 1;
    limits.f64 = property(device, DOUBLE_FP_CONFIG) != 0;
    limits
}

/// What OpenCL does not tell: what a multiprocessor holds, and the size of L2. (The cache size that GPUs
/// give is that of L1.) NVIDIA's cards are taken to be like a known one of their generation.
fn estimates(compute_capability: Option<(u64, u64)>, multiprocessors: u32) -> Limits {
    let mut like = match compute_capability {
        Some((7, 5)) => Limits::T4,
        Some((8, 0)) => Limits::A100,
        Some((8, 9) | (12, _)) => Limits::RTX_4090,
        Some((9 | 10, _)) => Limits::H100,
        _ => Limits::WEBGPU,
    };
    like.l2_bytes = like.l2_bytes * u64::from(multiprocessors.min(like.multiprocessors))
        / u64::from(like.multiprocessors);
    like
}
