//! The commands, each with its own flags.

mod completions;
mod devices;
mod histogram;
mod interp;
mod kernel;
mod linear;
mod plan;
mod reduce;
mod slots;
mod sort;
mod transform;

use crate::context::Context;
use crate::error::Result;

/// How a command that did its work ends.
pub enum Outcome {
    Success,
    /// The result was written, and this is wrong with it.
    Finding(String),
}

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List each backend's devices and limits, or why it has none
    Devices(devices::Devices),
    /// Show where scratch arrays would go, and why
    Plan(plan::Plan),
    /// Run a WGSL kernel
    Run(kernel::Run),
    /// Find races and other scratch bugs in a WGSL kernel, without a GPU
    Check(kernel::Check),
    /// Print the source that is generated for a WGSL kernel and its plan
    Emit(kernel::Emit),
    /// Sum a file, or find its least or greatest value
    Reduce(reduce::Reduce),
    /// Compute b - A x
    Residual(linear::Residual),
    /// Interpolate a table linearly
    Interp(interp::Interp),
    /// Fill an image from a table indexed by radius
    Radial(interp::Radial),
    /// List the items that claim each cell, with -1 in empty slots
    Slots(slots::Slots),
    /// Map 3-D points through a matrix
    Transform(transform::Transform),
    /// Count the samples in even bins
    Histogram(histogram::Histogram),
    /// Sort each row
    Sort(sort::Sort),
    /// Solve A x = b
    Solve(linear::Solve),
    /// Print a shell's completion script
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, context: &mut Context) -> Result<Outcome> {
        match self {
            Self::Check(command) => return command.run(context),
            Self::Slots(command) => return command.run(context),
            Self::Solve(command) => return command.run(context),
            Self::Devices(command) => command.run(context)?,
            Self::Plan(command) => command.run(context)?,
            Self::Run(command) => command.run(context)?,
            Self::Emit(command) => command.run(context)?,
            Self::Reduce(command) => command.run(context)?,
            Self::Residual(command) => command.run(context)?,
            Self::Interp(command) => command.run(context)?,
            Self::Radial(command) => command.run(context)?,
            Self::Transform(command) => command.run(context)?,
            Self::Histogram(command) => command.run(context)?,
            Self::Sort(command) => command.run(context)?,
            Self::Completions(command) => command.run(context)?,
        }
        Ok(Outcome::Success)
    }
}
