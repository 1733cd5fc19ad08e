//! `onchip emit`

use std::path::PathBuf;

use onchip::BackendKind;
use onchip::emit::{self, Target};

use super::Choices;
use crate::args::one_of;
use crate::commands::plan::Hardware;
use crate::context::Context;
use crate::error::Result;

#[derive(Debug, clap::Args)]
pub struct Emit {
    /// The WGSL file
    #[arg(value_name = "KERNEL.wgsl")]
    kernel: PathBuf,
    /// The language to generate
    #[arg(long, value_parser = one_of(Target::ALL.iter().map(|&target| (target.name(), target))))]
    target: Target,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    hardware: Hardware,
}

impl Emit {
    pub fn run(self, context: &mut Context) -> Result<()> {
        let kernel = self.choices.build(&self.kernel, context)?;
        let backend = match self.target {
            Target::Cuda => Some(BackendKind::Cuda),
            Target::OpenCl => Some(BackendKind::OpenCl),
            Target::Wgsl => Some(BackendKind::Wgpu),
            _ => None,
        };
        let plan = self.hardware.planner(backend, context)?.plan_kernel(&kernel)?;
        context.explain(&plan);
        context.print(emit::source(&kernel, &plan, self.target)?.trim_end())
    }
}
