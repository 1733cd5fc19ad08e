//! Finds software drivers that end long loops early and report nothing.

use onchip_core::backend::{Argument, Launch, Source, Span};
use onchip_core::wgsl::Kernel;
use onchip_core::{Backend, Planner, Result};

use crate::Wgpu;
use crate::adapters::unavailable;

/// Several times the 65,535 turns at which old versions of lavapipe stop.
const TURNS: u32 = 300_000;

pub(crate) fn check_loops(backend: &Wgpu) -> Result<()> {
    let kernel = &Kernel::wgsl(include_str!("probe.wgsl")).named("probe.wgsl").build()?;
    let plan = &Planner::new(backend.info().limits).plan_kernel(kernel)?;
    let program = backend.compile(Source::Wgsl { kernel, plan, by_value: &[false] })?;

    let mut probe = [TURNS, 0, 1];
    let bytes = size_of_val(&probe) as u64;
    let span = Span { memory: &backend.alloc(bytes)?, offset: 0, bytes };
    backend.write(span, bytemuck::cast_slice(&probe))?;
    let arguments = &[Argument::Memory(span)];
    program
        .launch(&backend.queue, &Launch { grid: [1; 3], threads: [1; 3], plan, spill: None, arguments })?;
    backend.read(span, bytemuck::cast_slice_mut(&mut probe))?;

    let [_, made, _] = probe;
    if made == TURNS {
        return Ok(());
    }
    let wgpu::AdapterInfo { name, driver_info, .. } = backend.queue.device.adapter_info();
    Err(unavailable(format!(
        "{name} ({driver_info}) cuts loops short: one of {TURNS} turns made {made}, so its results cannot \
         be trusted; install a newer driver"
    )))
}
