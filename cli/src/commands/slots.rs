//! `onchip slots`

use std::path::PathBuf;

use onchip::{DType, IndexType};

use super::Outcome;
use crate::array::{Array, Element, checked_size};
use crate::context::{Context, download, upload};
use crate::error::{Result, count, fail};
use crate::input::Input;

#[derive(Debug, clap::Args)]
pub struct Slots {
    /// Each item's cell, from 0
    file: PathBuf,
    /// The number of cells
    #[arg(long, value_name = "N")]
    cells: usize,
    /// The slots in each cell
    #[arg(long, value_name = "K")]
    capacity: usize,
    /// How many cells on each side of its own an item also claims
    #[arg(long, value_name = "R", default_value_t = 0)]
    radius: usize,
    /// Wrap claims around the ends of the grid, instead of clipping them
    #[arg(long)]
    wrap: bool,
}

impl Slots {
    pub fn run(self, context: &mut Context) -> Result<Outcome> {
        checked_size("a table of slots", self.cells, self.capacity)?;
        let input = context.open(&self.file)?;
        match context.dtype(&input) {
            DType::U32 => self.typed::<u32>(input, context),
            _ => self.typed::<i32>(input, context),
        }
    }

    fn typed<I: Element + IndexType>(self, input: Input, context: &mut Context) -> Result<Outcome> {
        let (output, device) = (context.output(None)?, context.device()?);
        let cells = context.read::<I>(input)?.into_vector()?;
        if i32::try_from(cells.values.len()).is_err() {
            fail!("{}: {} items is past the limit of {}", cells.name, cells.values.len(), i32::MAX);
        }
        let cells = upload(&device, cells.values)?;
        let claim = device.slots(&cells, self.cells, self.capacity).radius(self.radius).wrap(self.wrap);
        let slots = context.compute(&device, claim.plan(), || claim.run())?;
        let (Array { shape, values, .. }, lost) =
            (download([self.cells, self.capacity], &slots.items)?, slots.lost.item()?);
        context.write(&output, &Array::new(shape, bytemuck::cast_vec::<u32, i32>(values)))?;

        let mut findings = Vec::new();
        if lost.dropped > 0 {
            let needed = download([self.cells], &slots.counts)?.values.into_iter().max().unwrap_or(0);
            let dropped = count(lost.dropped as usize, "claim");
            findings.push(format!("overflow: {dropped} dropped; `--capacity {needed}` would hold all"));
        }
        if lost.off_grid > 0 {
            findings
                .push(format!("off the grid, and given no slot: {}", count(lost.off_grid as usize, "item")));
        }
        Ok(if findings.is_empty() { Outcome::Success } else { Outcome::Finding(findings.join("\n")) })
    }
}
