//! `onchip reduce`

use std::path::PathBuf;

use onchip::{Device, Pod, ops};

use crate::array::{Element, with_type};
use crate::context::{Context, download, upload};
use crate::error::{Result, fail};
use crate::input::Input;
use crate::output::{Cell, Output};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Op {
    Sum,
    Min,
    Max,
    Argmin,
    Argmax,
}

#[derive(Debug, clap::Args)]
pub struct Reduce {
    /// The values
    file: PathBuf,
    /// The reduction; indices count from 0, row by row
    #[arg(long)]
    op: Op,
    /// Give one value for each row
    #[arg(long)]
    rows: bool,
}

/// Where the results go, and their shape.
struct Results<'a> {
    context: &'a Context,
    device: &'a Device,
    output: Output,
    shape: Vec<usize>,
}

impl Reduce {
    pub fn run(self, context: &mut Context) -> Result<()> {
        let input = context.open(&self.file)?;
        with_type!(context.dtype(&input), T => self.typed::<T>(input, context))
    }

    fn typed<T: Element<Sum: Cell>>(self, input: Input, context: &mut Context) -> Result<()> {
        let (output, device) = (context.output(None)?, context.device()?);
        let is_npy = input.is_npy();
        let array = context.read::<T>(input)?;
        let shape = match array.shape[..] {
            _ if !self.rows => Vec::new(),
            // A table of one column still has rows, where a NumPy vector is one.
            [rows] if !is_npy => vec![rows],
            [ref outer @ .., _] => outer.to_vec(),
            [] => Vec::new(),
        };
        if array.values.is_empty() && self.op != Op::Sum && !shape.contains(&0) {
            fail!("{}: there are no values, so there is no least or greatest", array.name);
        }
        let x = upload(&device, array.values)?;
        let results = Results { context, device: &device, output, shape };
        match self.op {
            Op::Sum => results.write(device.sum(&x)),
            Op::Min => results.write(device.min(&x)),
            Op::Max => results.write(device.max(&x)),
            Op::Argmin => results.write(device.argmin(&x)),
            Op::Argmax => results.write(device.argmax(&x)),
        }
    }
}

impl Results<'_> {
    fn write<T: Element, R: Pod + Cell>(self, reduce: ops::Reduce<'_, T, R>) -> Result<()> {
        let reduce = reduce.rows(self.shape.iter().product());
        let values = self.context.compute(self.device, reduce.plan(), || reduce.run())?;
        self.context.write(&self.output, &download(self.shape, &values)?)
    }
}
