//! Compiles one variant of a kernel into a pipeline.

use std::borrow::Cow;

use naga::{AddressSpace, StorageAccess};
use onchip_core::wgsl::{Kernel, with_deep_stack};
use onchip_core::{Error, Plan, Result};
use parking_lot::Mutex;
use wgpu::{BufferBindingType, BufferUsages, Features};

use crate::queue::Queue;
use crate::rewrite::{Interface, Target, rewrite};

/// A compiled variant of a kernel.
#[derive(Debug)]
pub struct Program {
    pub(crate) kernel: Kernel,
    pub(crate) interface: Interface,
    pub(crate) layout: wgpu::BindGroupLayout,
    pub(crate) pipeline: wgpu::ComputePipeline,
    /// Holds the parameters unless they are immediates. It is locked from a write to the submission.
    pub(crate) parameters: Option<Mutex<wgpu::Buffer>>,
}

impl Program {
    pub(crate) fn compile(queue: &Queue, kernel: &Kernel, plan: &Plan, by_value: &[bool]) -> Result<Self> {
        let (features, limits) = (queue.device.features(), &queue.limits);
        let target = Target {
            immediate_bytes: if features.contains(Features::IMMEDIATES) {
                limits.max_immediate_size
            } else {
                0
            },
            uniform_bytes: limits.max_uniform_buffer_binding_size,
            coherent: features.contains(Features::MEMORY_DECORATION_COHERENT),
        };
        with_deep_stack(|| {
            let (module, interface) = rewrite(kernel, plan, by_value, target)?;
            let entries = layout_entries(&module, limits)?;
            let bytes = interface.parameters.bytes;
            let parameters = (!interface.parameters.immediate)
                .then(|| queue.alloc(bytes.into(), BufferUsages::UNIFORM | BufferUsages::COPY_DST))
                .transpose()?;
            let immediate_size = if parameters.is_some() { 0 } else { bytes };
            let built = queue.guard(0, || Ok(build(&queue.device, kernel, module, &entries, immediate_size)));
            let (layout, pipeline) = built.map_err(|error| match error {
                Error::Driver { reason, .. } => {
                    kernel.file().error(naga::Span::UNDEFINED, format!("wgpu refused the kernel: {reason}"))
                }
                other => other,
            })?;
            let parameters = parameters.map(Mutex::new);
            Ok(Self { kernel: kernel.clone(), interface, layout, pipeline, parameters })
        })
    }
}

/// One entry for each buffer of a rewritten module, if the device can bind that many.
fn layout_entries(module: &naga::Module, limits: &wgpu::Limits) -> Result<Vec<wgpu::BindGroupLayoutEntry>> {
    let (mut entries, mut uniforms) = (Vec::new(), 0);
    for (_, global) in module.global_variables.iter() {
        let Some(naga::ResourceBinding { binding, .. }) = global.binding else { continue };
        let ty = if let AddressSpace::Storage { access } = global.space {
            BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) }
        } else {
            uniforms += 1;
            BufferBindingType::Uniform
        };
        let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let visibility = wgpu::ShaderStages::COMPUTE;
        entries.push(wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
    }
    let check = |what, count, most: u32| Error::check_limit("launch", what, count, most.into());
    let storage = entries.len() as u64 - uniforms;
    check("storage buffers, spill memory included,", storage, limits.max_storage_buffers_per_shader_stage)?;
    check("uniform buffers, parameters included,", uniforms, limits.max_uniform_buffers_per_shader_stage)?;
    Ok(entries)
}

fn build(
    device: &wgpu::Device,
    kernel: &Kernel,
    module: naga::Module,
    entries: &[wgpu::BindGroupLayoutEntry],
    immediate_size: u32,
) -> (wgpu::BindGroupLayout, wgpu::ComputePipeline) {
    let label = Some(kernel.entry());
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    // wgpu counts the turns of every loop, since a compiler may drop bounds checks around an endless one.
    // The extra exit also keeps loops from being unrolled.
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: !kernel.is_builtin(),
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: only the built-in kernels go without a check, and all of their loops end.
    let shader = unsafe {
        device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label, source }, checks)
    };
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
    let bind_group_layouts = &[Some(&layout)];
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts,
        immediate_size,
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: Some(&pipeline_layout),
        module: &shader,
        entry_point: None,
        // The module zeroes its scratch with all threads, where wgpu may use only one.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    });
    (layout, pipeline)
}
