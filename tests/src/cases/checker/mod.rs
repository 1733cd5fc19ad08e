//! The WGSL checker, and the interpreter under it.

mod examples;
mod findings;
mod interpreter;
mod mutation;

use onchip::{Access, BackendKind, Device, Kernel};

use super::{Case, Scope};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    [interpreter::cases(), findings::cases(), examples::cases(), mutation::cases()].concat()
}

fn on_cpu(name: &str, run: fn(&Rig) -> Outcome) -> Case {
    Case::new(name, Scope::Device, run).only(&[BackendKind::Cpu])
}

/// Launches a kernel, and waits. Each of its bindings starts with the words of one of `arguments`.
fn launch(device: &Device, kernel: &Kernel, grid: [u32; 3], arguments: &[Vec<u32>]) -> Outcome {
    // Bytes suit a binding of any type.
    let buffers = arguments.iter().map(|words| device.upload(bytemuck::cast_slice::<u32, u8>(words)));
    let mut buffers = buffers.collect::<Result<Vec<_>, _>>()?;
    let mut launch = device.launch(kernel, grid);
    for (binding, buffer) in kernel.bindings().iter().zip(&mut buffers) {
        launch = match binding.access() {
            Access::ReadWrite => launch.output(binding.name(), buffer),
            _ => launch.input(binding.name(), &*buffer),
        };
    }
    launch.run()?;
    Ok(device.synchronize()?)
}
