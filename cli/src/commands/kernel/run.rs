//! `onchip run`

use super::arguments::Arguments;
use crate::context::Context;
use crate::error::Result;

#[derive(Debug, clap::Args)]
pub struct Run {
    #[command(flatten)]
    arguments: Arguments,
}

impl Run {
    pub fn run(self, context: &mut Context) -> Result<()> {
        let Self { arguments } = self;
        let kernel = arguments.kernel(context)?;
        let outputs = arguments.outputs(&kernel, context.flags.output.as_deref())?;
        let device = context.device()?;
        let mut buffers = arguments.buffers(&kernel, &device, context)?;
        let launch = buffers.bind(&kernel, device.launch(&kernel, arguments.groups));
        context.compute(&device, launch.plan(), || launch.run())?;
        if outputs.is_empty() {
            context.notes.push("the kernel ran; `--out NAME` prints a result".into());
        }
        buffers.write(&outputs, context)
    }
}
