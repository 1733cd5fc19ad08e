//! The passes that fold each row of a matrix into one value. Reductions and gemv share them.

use super::shader::{Shader, THREADS, narrow};
use crate::{Region, Result, Schedule};

pub(super) static WGSL: &str = include_str!("fold.wgsl");

/// The columns that one thread folds in one pass.
const ITEMS: u64 = 64;

/// A strided matrix whose rows are to be folded.
#[derive(Clone, Copy)]
pub(super) struct Fold {
    pub rows: u64,
    pub columns: u64,
    pub row_stride: u64,
    pub column_stride: u64,
    /// The size of the WGSL type `Acc` in an array.
    pub accumulator_bytes: u64,
}

impl Fold {
    /// The threads that share one part of a row.
    fn lanes(&self) -> u64 {
        // Where rows lie side by side in memory, a thread for each row is what coalesces.
        let side_by_side = self.row_stride == 1 && self.rows >= 8;
        if side_by_side && self.rows * self.columns.div_ceil(ITEMS) >= 16 * THREADS {
            return 1;
        }
        // Eight columns for each thread until a team reads whole 32-byte sectors, and then 16.
        self.columns.div_ceil(16).max(self.columns.div_ceil(8).min(8)).next_power_of_two().min(THREADS)
    }

    /// Appends passes of the entry point `fold`, until each row is one value.
    pub fn schedule<'a>(
        mut self,
        schedule: &mut Schedule<'a>,
        shader: impl Fn() -> Shader<'a>,
    ) -> Result<()> {
        let rows = narrow(schedule, self.rows)?;
        let mut earlier = None;
        loop {
            let columns = narrow(schedule, self.columns)?;
            let lanes = self.lanes();
            let parts = self.columns.div_ceil(lanes * ITEMS).max(1);
            let teams = self.rows * parts;
            let partial =
                if parts > 1 { schedule.temporary(teams * self.accumulator_bytes) } else { Region::NONE };
            // A stride that does not fit in 32 bits belongs to a dimension of one, and is never used.
            let [row_stride, column_stride] = [self.row_stride as u32, self.column_stride as u32];
            shader()
                .set("FIRST", earlier.is_none())
                .sizes("shape", [rows, columns, row_stride, column_stride, lanes.ilog2(), parts as u32])
                .bind("earlier", earlier.unwrap_or(Region::NONE))
                .bind("partial", partial)
                .launch_over(schedule, teams, THREADS / lanes)?;
            if parts == 1 {
                return Ok(());
            }
            earlier = Some(partial);
            self = Self { columns: parts, row_stride: 1, column_stride: self.rows, ..self };
        }
    }
}
