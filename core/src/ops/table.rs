//! A resident table of knots and values.

use super::axis::{self, Axis, MAX_INTERVALS};
use super::shader::{Shader, THREADS, bucket, fits_on_chip, full_grid};
use super::windows::{self, Windows};
use crate::{Arg, DType, Error, Float, Policy, Region, Result, Schedule, Scratch};

static TABLE: &str = include_str!("table.wgsl");
static SEARCH: &str = include_str!("table_search.wgsl");
static STAGED: &str = include_str!("table_staged.wgsl");
pub(super) static IN_PLACE: &str = include_str!("table_in_place.wgsl");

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
                T::of_f64((i as f32).mul_add(step as f32, first as f32).into())
            }
            _ => T::of_f64((i as f64).mul_add(step, first)),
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
        let step = step.unwrap_or(T::of_f64((axis.last - axis.first) / f64::from(axis.intervals.max(1))));
        let even = values <= 1 << f32::MANTISSA_DIGITS
            && knots.iter().enumerate().all(|(i, &knot)| knot == Self::even_knot(first, step, i));
        Ok((axis, even.then_some(step.into())))
    }

    /// The number of entries.
    pub fn entries(&self) -> u64 {
        u64::from(self.axis.intervals) + 1
    }

    /// The step, if no knot is rounded. WGSL does not say whether `fma` rounds once or twice.
    fn exact_step(&self) -> Option<f64> {
        let Axis { dtype, first, last, .. } = self.axis;
        let digits = if dtype == DType::F64 { f64::MANTISSA_DIGITS } else { f32::MANTISSA_DIGITS };
        // The type holds every multiple of this up to the greatest number that the arithmetic meets.
        let greatest = first.abs().max(last.abs()).max(last - first);
        let unit = (greatest.log2().floor() + 1.0 - f64::from(digits)).exp2();
        self.step.filter(|step| unit > 1e-30 && step % unit == 0.0 && first % unit == 0.0)
    }

    fn is_nearly_even(&self) -> bool {
        self.axis.margin < 0.5 && self.axis.intervals > 0
    }

    /// The entries that a group would stage, and the bytes of its knots and of its values.
    fn staging(&self) -> (u64, [u64; 2]) {
        let capacity = bucket(self.entries());
        let knots = if self.exact_step().is_some() { 1 } else { capacity };
        (capacity, [knots, capacity].map(|len| len * self.axis.dtype.bytes()))
    }

    /// Whether scattered lookups would search the knots in global memory.
    pub(super) fn wants_windows(&self, schedule: &Schedule<'a>) -> bool {
        schedule.policy() != Policy::Global
            && !self.is_nearly_even()
            && !fits_on_chip(schedule, &self.staging().1)
    }

    /// The kernel `entry` of `file`, with the table staged or in place, and its groups for `outputs` lookups
    /// in `tiles` tiles.
    pub(super) fn shader(
        &self,
        schedule: &mut Schedule<'a>,
        entry: &'static str,
        file: &'static str,
        (outputs, tiles): (u64, u64),
        windows: Option<Windows<'a>>,
    ) -> (Shader<'a>, u64) {
        let dtype = self.axis.dtype;
        let (capacity, bytes) = self.staging();
        // Many short groups even out the multiprocessors, so long as each looks up far more than it stages.
        let short_groups = outputs / (8 * capacity.max(1024));
        let staging_groups = full_grid(schedule, THREADS, bytes.iter().sum()).max(short_groups).min(tiles);
        let unstaged = match schedule.policy() {
            Policy::Global => Some("the policy asks for global memory"),
            _ if !fits_on_chip(schedule, &bytes) => Some("the table does not fit on chip"),
            Policy::Auto if outputs < 4 * self.entries() * staging_groups => {
                Some("too few lookups to repay a copy for each group")
            }
            _ => None,
        };
        let shader = |access| match windows {
            Some(windows) => self
                .kernel(entry, [access, windows::WGSL, file])
                .bind("parts", windows.parts())
                .bind("windows", windows.entries),
            None => self.kernel(entry, [access, SEARCH, file]).set("NEARLY_EVEN", self.is_nearly_even()),
        };
        match unstaged {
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
        }
    }

    /// The kernel `entry` of `files`, with what `table.wgsl` declares.
    pub(super) fn kernel(&self, entry: &'static str, [access, guess, file]: [&'static str; 3]) -> Shader<'a> {
        let (dtype, step) = (self.axis.dtype, self.exact_step());
        let settings = Arg::numbers(dtype, &[step, self.outside].map(|number| number.unwrap_or(0.0)));
        Shader::new(dtype, entry, &[axis::WGSL, TABLE, access, guess, file])
            .bind("knot_axis", self.axis.uniform(0, false))
            .set("COMPUTED", step.is_some())
            .bind("settings", settings.and(&[self.outside.is_some().into()]))
            .bind("knots", self.knots)
            .bind("values", self.values)
    }
}
