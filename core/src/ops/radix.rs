//! A stable radix sort of `u32` pairs within rows. Cell lists and wide sorts share it.

use super::Scan;
use super::shader::{Shader, THREADS, narrow};
use crate::{DType, Region, Result, Schedule};

pub(super) static GROUP_SUMS: &str = include_str!("group_sums.wgsl");
static RADIX: &str = include_str!("radix.wgsl");

const DIGIT_BITS: u32 = 8;

/// Keys and their values.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a> {
    pub keys: Region<'a>,
    pub values: Region<'a>,
}

/// The temporaries for sorting up to a number of rows of one length.
pub(super) struct Radix<'a> {
    columns: u64,
    max_key: u32,
    items: u64,
    spare: Pairs<'a>,
    counts: Region<'a>,
    starts: Region<'a>,
}

impl<'a> Radix<'a> {
    /// The bytes of temporaries for one row.
    pub fn workspace(schedule: &Schedule<'_>, columns: u64, max_key: u32) -> u64 {
        let tiles = columns.div_ceil(items(schedule.planner().on_chip_limit(), 1, columns) * THREADS);
        ((8 * tiles) << DIGIT_BITS) + if passes(max_key) > 1 { 8 * columns } else { 0 }
    }

    /// For up to `rows` rows. Keys above `max_key` sort as equal to it.
    pub fn new(schedule: &mut Schedule<'a>, rows: u64, columns: u64, max_key: u32) -> Result<Self> {
        narrow(schedule, rows * columns)?;
        let items = items(schedule.planner().on_chip_limit(), rows, columns);
        let counters = narrow(schedule, (rows * columns.div_ceil(items * THREADS)) << DIGIT_BITS)?;
        let [counts, starts] = [(); 2].map(|()| schedule.temporary(4 * u64::from(counters)));
        let [keys, values] = [(); 2].map(|()| match passes(max_key) {
            1 => Region::NONE,
            _ => schedule.temporary(4 * rows * columns),
        });
        Ok(Self { columns, max_key, items, spare: Pairs { keys, values }, counts, starts })
    }

    /// Where pairs may be put that are to be sorted into `sorted`.
    pub fn entrance(&mut self, schedule: &mut Schedule<'a>, sorted: Pairs<'a>) -> Pairs<'a> {
        if self.spare.keys.bytes() == 0 {
            let [keys, values] = [(); 2].map(|()| schedule.temporary(4 * self.columns));
            self.spare = Pairs { keys, values };
        }
        if passes(self.max_key).is_multiple_of(2) { sorted } else { self.spare }
    }

    /// Sorts into `sorted`. Without `values`, each key's value is its column. A single row may be short.
    ///
    /// With an even number of passes, the input may be `sorted` itself.
    pub fn sort(
        &self,
        schedule: &mut Schedule<'a>,
        mut keys: Region<'a>,
        mut values: Option<Region<'a>>,
        sorted: Pairs<'a>,
    ) -> Result<()> {
        let columns = self.columns.min(keys.count(4));
        let tiles_per_row = columns.div_ceil(self.items * THREADS);
        let tiles = keys.count(4 * columns) * tiles_per_row;
        let [counts, starts] =
            [self.counts, self.starts].map(|region| region.slice(0, (4 * tiles) << DIGIT_BITS));
        let passes = passes(self.max_key);
        for pass in 0..passes {
            // The two buffers take turns so that the last pass writes the result.
            let to = if (passes - pass) % 2 == 1 { sorted } else { self.spare };
            let sizes = [columns as u32, tiles_per_row as u32, pass * DIGIT_BITS, self.max_key];
            let shader = |entry| {
                let shader =
                    Shader::new(DType::U32, entry, &[GROUP_SUMS, RADIX]).set("ITEMS", self.items as u32);
                shader.sizes("digit", sizes).bind("keys", keys).bind("counts", counts)
            };
            shader("count_digits").launch(schedule, tiles)?;
            schedule.add(Scan { dtype: DType::U32, inclusive: false, input: counts, output: starts })?;
            shader("move_pairs")
                .set("FIRST", values.is_none())
                .bind("values", values.unwrap_or(Region::NONE))
                .bind("starts", starts)
                .bind("sorted_keys", to.keys)
                .bind("sorted_values", to.values)
                .launch(schedule, tiles)?;
            (keys, values) = (to.keys, Some(to.values));
        }
        Ok(())
    }
}

/// The pairs of a thread: an odd number, for which each of several rows makes few tiles, all nearly full.
fn items(room: u64, rows: u64, columns: u64) -> u64 {
    // Their scratch takes 16 KiB, which is all that WebGPU guarantees, and 26 KiB.
    const LEAST: u64 = 5;
    const MOST: u64 = 15;
    let most = if room >= 26 << 10 { MOST } else { LEAST };
    let tiles = columns.div_ceil(most * THREADS);
    if rows > 1 { columns.div_ceil(tiles * THREADS).max(LEAST) | 1 } else { most }
}

fn passes(max_key: u32) -> u32 {
    max_key.max(1).ilog2() / DIGIT_BITS + 1
}
