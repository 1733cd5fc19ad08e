//! Finding adapters, opening them, and describing them to the planner.

use std::sync::LazyLock;

use onchip_core::{BackendKind, DeviceInfo, Error, Limits, Result};
use wgpu::{Adapter, AdapterInfo, Backends, DeviceType, Features};

/// The features that are used where an adapter has them. None is required.
pub(crate) const USEFUL_FEATURES: Features = Features::SHADER_F64
    .union(Features::IMMEDIATES)
    .union(Features::TIMESTAMP_QUERY)
    .union(Features::MEMORY_DECORATION_COHERENT)
    .union(Features::MEMORY_DECORATION_VOLATILE);

/// A wave is one dispatch of several rows. This keeps its threads countable in 31 bits.
const GROUPS_PER_WAVE: u32 = 1 << 21;

static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // A debug build would load the validation layers. `WGPU_VALIDATION=1` still asks for them.
    descriptor.flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(descriptor.with_env())
});

pub(crate) fn unavailable(reason: impl Into<String>) -> Error {
    Error::unavailable(BackendKind::Wgpu, reason)
}

/// The adapters that can compute, GPUs first.
fn adapters() -> Result<Vec<Adapter>> {
    if wgpu::Instance::enabled_backend_features().is_empty() {
        return Err(unavailable("this platform has no Vulkan, Metal or Direct3D 12"));
    }
    let mut adapters = pollster::block_on(INSTANCE.enumerate_adapters(Backends::PRIMARY));
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
    });
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu => 2,
        DeviceType::Other | DeviceType::Cpu => 3,
    });
    if adapters.is_empty() {
        return Err(unavailable("no Vulkan, Metal or Direct3D 12 driver with a device is installed"));
    }
    Ok(adapters)
}

/// The devices that wgpu finds, GPUs first.
///
/// # Errors
/// [`Error::Unavailable`] if there is none.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    let info = |(index, adapter): (usize, &Adapter)| {
        describe(index, &adapter.get_info(), &adapter.limits(), adapter.features())
    };
    Ok(adapters()?.iter().enumerate().map(info).collect())
}

/// Opens an adapter with its own limits, which are far above wgpu's defaults.
pub(crate) fn request(index: usize) -> Result<(wgpu::Device, wgpu::Queue)> {
    let adapters = adapters()?;
    let adapter = adapters
        .get(index)
        .ok_or_else(|| unavailable(format!("there is no device {index}: it has {}", adapters.len())))?;
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("onchip"),
        required_features: adapter.features() & USEFUL_FEATURES,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    pollster::block_on(adapter.request_device(&descriptor))
        .map_err(|error| unavailable(format!("{} did not open: {error}", adapter.get_info().name)))
}

pub(crate) fn describe(
    index: usize,
    adapter: &AdapterInfo,
    reported: &wgpu::Limits,
    features: Features,
) -> DeviceInfo {
    let mut limits = Limits::WEBGPU;
    limits.on_chip_bytes = reported.max_compute_workgroup_storage_size.into();
    limits.on_chip_default_bytes = limits.on_chip_bytes;
    limits.threads_per_group =
        reported.max_compute_invocations_per_workgroup.min(reported.max_compute_workgroup_size_x);
    limits.groups_per_wave =
        reported.max_compute_workgroups_per_dimension.saturating_pow(2).min(GROUPS_PER_WAVE);
    // naga's types, and so a kernel's byte offsets, stop short of 2 GiB.
    let binding_bytes = reported.max_storage_buffer_binding_size.min(reported.max_buffer_size);
    limits.binding_bytes = binding_bytes.min(i32::MAX as u64) & !3;
    limits.binding_alignment =
        reported.min_storage_buffer_offset_alignment.max(reported.min_uniform_buffer_offset_alignment).into();
    limits.f64 = features.contains(Features::SHADER_F64);

    // No API tells how wide a device is. Too many groups cost little and too few leave it idle, so each
    // kind of device is taken to be a large one of its kind.
    let is_gpu = !matches!(adapter.device_type, DeviceType::Cpu | DeviceType::Other);
    (limits.multiprocessors, limits.threads_per_multiprocessor) = match adapter.device_type {
        DeviceType::DiscreteGpu => (128, 2048),
        _ if is_gpu => (32, 1024),
        _ => (std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32), 1024),
    };
    limits.on_chip_bytes_per_multiprocessor = 4 * limits.on_chip_bytes;
    DeviceInfo::new(BackendKind::Wgpu, index, adapter.name.clone(), is_gpu, limits)
}
