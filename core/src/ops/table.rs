//! A resident table of knots and values.

use super::axis::{self, Axis, MAX_INTERVALS};
use super::shader::{Shader, THREADS, bucket, fits_on_chip, full_grid};
use crate::{Arg, Error, Float, Policy, Region, Result, Schedule, Scratch};

static TABLE: &str = include_str!("table.wgsl");
static STAGED: &str = include_str!("table_staged.wgsl");
static IN_PLACE: &str = include_str!("table_in_place.wgsl");

/// The outputs that a thread of `interp` or `radial` computes in each turn of its loop.
const ITEMS: u64 = 4;

/// A function given by its values at increasing knots, and linear between them.
#[derive(Debug, Clone, Copy)]
pub struct Table<'a> {
    /// The summary of the knots, which are finite. A table of one entry has no intervals.
    pub axis: Axis,
    /// If set, knot `i` is exactly `fma(i, step, axis.first)` in the table's type.
    pub step: Option<f64>,
    /// The knots.
    pub knots: Region<'a>,
    /// The value at each knot, which may be infinite or NaN.
    pub values: Region<'a>,
    /// The value outside the knots. Without it, the nearest entry.
    pub outside: Option<f64>,
}

impl<'a> Table<'a> {
    /// Knot `i` of an even table, rounded once.
    pub fn even_knot<T: Float>(first: T, step: T, i: usize) -> T {
        let (first, step): (f64, f64) = (first.into(), step.into());
        match T::DTYPE.bytes() {
            4 if i <= 1 << f32::MANTISSA_DIGITS => {
                T::from_f64((i as f32).mul_add(step as f32, first as f32).into())
            }
            _ => T::from_f64((i as f64).mul_add(step, first)),
        }
    }

    /// Checks the knots for `values` values, and gives their summary and their `step` if they have one.
    pub fn check_knots<T: Float>(knots: &[T], values: usize, step: Option<T>) -> Result<(Axis, Option<f64>)> {
        const NAME: &str = "table";
        Error::check_len(NAME, "knots", knots.len() as u64, values as u64)?;
        Error::check_limit(NAME, "entries", values as u64, MAX_INTERVALS)?;
        let Some(&first) = knots.first() else {
            return Err(Error::invalid(NAME, "a table needs at least one entry"));
        };
        axis::check_increasing(NAME, "knot", T::DTYPE, knots.iter().map(|&knot| knot.into()))?;
        let axis = Axis::measure(knots);
        axis::check_span(NAME, &axis)?;
        let step = step.unwrap_or(T::from_f64((axis.last - axis.first) / f64::from(axis.intervals.max(1))));
        let even = values <= 1 << f32::MANTISSA_DIGITS
            && knots.iter().enumerate().all(|(i, &knot)| knot == Self::even_knot(first, step, i));
        Ok((axis, even.then_some(step.into())))
    }

    /// The number of entries.
    pub fn entries(&self) -> u64 {
        u64::from(self.axis.intervals) + 1
    }

    /// The kernel `entry` of `file`, with the table staged or in place, and its groups for `outputs` lookups.
    pub(super) fn shader(
        &self,
        schedule: &mut Schedule<'a>,
        entry: &'static str,
        file: &'static str,
        outputs: u64,
    ) -> (Shader<'a>, u64) {
        let dtype = self.axis.dtype;
        let capacity = bucket(self.entries());
        let bytes = capacity * dtype.bytes();
        let tiles = outputs.div_ceil(THREADS * ITEMS);
        let staging_groups = tiles.min(full_grid(schedule, 2 * bytes));
        let unstaged = match schedule.policy() {
            Policy::Global => Some("the policy asks for global memory"),
            _ if !fits_on_chip(schedule, &[bytes, bytes]) => Some("the table does not fit on chip"),
            Policy::Auto if outputs < 4 * self.entries() * staging_groups => {
                Some("too few lookups to repay a copy for each group")
            }
            _ => None,
        };
        let shader = |access| Shader::new(dtype, entry, &[axis::WGSL, TABLE, access, file]);
        let (shader, groups) = match unstaged {
            None => {
                schedule.describe("each group stages the table on chip, then looks up many values");
                (shader(STAGED).set("CAPACITY", capacity as u32), staging_groups)
            }
            Some(because) => {
                schedule.describe("threads read the table where it lies");
                let buffer = |name| Scratch::array(name, dtype, self.entries());
                (
                    shader(IN_PLACE).in_place(buffer("knots"), because).in_place(buffer("values"), because),
                    tiles,
                )
            }
        };
        let shader = shader
            .bind("knot_axis", self.axis.uniform(0, false))
            .bind(
                "outside",
                Arg::number(dtype, self.outside.unwrap_or(0.0)).and(&[self.outside.is_some().into()]),
            )
            .bind("knots", self.knots)
            .bind("values", self.values);
        (shader, groups)
    }
}
