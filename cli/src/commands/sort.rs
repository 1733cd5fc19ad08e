//! `onchip sort`

use std::path::PathBuf;

use crate::array::{Element, with_type};
use crate::context::{Context, download, upload};
use crate::error::Result;
use crate::input::Input;

#[derive(Debug, clap::Args)]
pub struct Sort {
    /// The rows; a vector, or a table of one column, is sorted as a whole
    file: PathBuf,
    /// Give the indices, from 0, that put each row in order
    #[arg(long)]
    indices: bool,
}

impl Sort {
    pub fn run(self, context: &mut Context) -> Result<()> {
        let input = context.open(&self.file)?;
        with_type!(context.dtype(&input), T => self.typed::<T>(input, context))
    }

    fn typed<T: Element>(self, input: Input, context: &mut Context) -> Result<()> {
        let (output, device) = (context.output(None)?, context.device()?);
        let array = context.read::<T>(input)?;
        let rows = array.shape.iter().rev().skip(1).product();
        let x = upload(&device, array.values)?;
        if self.indices {
            let argsort = device.argsort(&x).rows(rows);
            let indices = context.compute(&device, argsort.plan(), || argsort.run())?;
            context.write(&output, &download(array.shape, &indices)?)
        } else {
            let sort = device.sort(&x).rows(rows);
            let sorted = context.compute(&device, sort.plan(), || sort.run())?;
            context.write(&output, &download(array.shape, &sorted)?)
        }
    }
}
