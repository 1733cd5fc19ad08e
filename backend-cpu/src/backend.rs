//! The host's cores as a device. Work runs as it is enqueued.

use std::sync::Arc;

use onchip_core::backend::{Launch, Source, Span};
use onchip_core::ops::Kernels;
use onchip_core::{Backend, BackendKind, DeviceInfo, Error, Limits, Result};

use crate::check::Log;
use crate::compile::compile;
use crate::interpret::{Grid, with_bindings};
use crate::memory::{self, Memory};
use crate::program::Program;

/// The host's cores.
#[derive(Debug)]
pub struct Cpu {
    info: DeviceInfo,
    /// Where launches are checked, if they are.
    log: Option<Arc<Log>>,
}

/// The one CPU device.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(vec![Cpu::default().info])
}

impl Default for Cpu {
    fn default() -> Self {
        let cores = rayon::current_num_threads();
        // The CPU has no on-chip memory. It plans as a small GPU would, so that plans mean something.
        let mut limits = Limits::T4;
        limits.on_chip_bytes = limits.on_chip_default_bytes;
        limits.multiprocessors = cores as u32;
        limits.l2_bytes = 0;
        Self {
            info: DeviceInfo::new(BackendKind::Cpu, 0, format!("CPU, {cores} threads"), false, limits),
            log: None,
        }
    }
}

impl Cpu {
    /// A device that checks each launch, and tells `log`.
    pub fn checked(log: Arc<Log>) -> Self {
        Self { log: Some(log), ..Self::default() }
    }
}

impl Backend for Cpu {
    type Memory = Memory;
    type Program = Program;

    const KERNELS: &'static dyn Kernels = &crate::ops::Oracle;
    const NEEDS_SPILL_MEMORY: bool = false;

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn alloc(&self, bytes: u64) -> Result<Memory> {
        Memory::zeroed(bytes)
    }

    fn write(&self, to: Span<'_, Memory>, data: &[u8]) -> Result<()> {
        memory::write(to)?.copy_from_slice(data);
        Ok(())
    }

    fn read(&self, from: Span<'_, Memory>, data: &mut [u8]) -> Result<()> {
        data.copy_from_slice(&memory::read(from)?);
        Ok(())
    }

    fn copy(&self, from: Span<'_, Memory>, to: Span<'_, Memory>) -> Result<()> {
        self.write(to, &memory::read(from)?)
    }

    fn zero(&self, to: Span<'_, Memory>) -> Result<()> {
        memory::write(to)?.fill(0u8);
        Ok(())
    }

    fn compile(&self, source: Source<'_>) -> Result<Program> {
        match source {
            Source::Wgsl { kernel, .. } => compile(kernel),
            Source::Native { .. } => Err(Error::unsupported("launch", "native kernels")),
        }
    }

    unsafe fn launch(&self, program: &Program, launch: &Launch<'_, Memory>) -> Result<()> {
        with_bindings(&program.kernel, launch.arguments, |bindings| {
            let grid = Grid { program, size: launch.grid, bindings };
            self.log.as_ref().map_or_else(|| grid.run(), |log| log.check(grid))
        })
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
}
