//! Increasing edges, and how to estimate which interval holds a value.
//!
//! Histograms, tables and cell grids all look values up among edges that the host computed. A device
//! estimates the interval by arithmetic, and reads edges only where the estimate leaves doubt.

use crate::{Arg, DType, Error, Number, Result};

pub(super) static WGSL: &str = include_str!("axis.wgsl");

/// The most intervals on one axis.
pub const MAX_INTERVALS: u64 = 1 << 26;

/// A summary of edges that do not decrease.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Axis {
    /// The type of the edges and of the values looked up.
    pub dtype: DType,
    /// The least value on the axis. It is exact in `dtype`, as is `last`.
    pub first: f64,
    /// The greatest value on the axis.
    pub last: f64,
    /// The number of intervals.
    pub intervals: u32,
    /// The position of `x` is `(x - first) * scale`: in `f64` for `f64`, otherwise in `f32`, with each
    /// step rounded to nearest and with integers subtracted exactly.
    pub scale: f64,
    /// The position of edge `i` is within this of `i`. It is infinite if positions cannot be computed.
    pub margin: f64,
}

impl Axis {
    /// Measures how far the edges are from even. There is at least one edge.
    pub(super) fn measure<T: Number>(edges: &[T]) -> Self {
        let real = |x: f64| if T::DTYPE == DType::F64 { x } else { f64::from(x as f32) };
        let at = |edge: Option<&T>| edge.map_or(0.0, |&edge| edge.as_f64());
        let (first, last, intervals) = (at(edges.first()), at(edges.last()), edges.len().saturating_sub(1));
        let scale = real(intervals as f64 / real(last - first));
        let usable = if T::DTYPE == DType::F64 { scale.is_normal() } else { (scale as f32).is_normal() };
        let deviation =
            |(i, &edge): (usize, &T)| (real(real(edge.as_f64() - first) * scale) - i as f64).abs();
        let margin =
            if usable { edges.iter().enumerate().map(deviation).fold(0.0, f64::max) } else { f64::INFINITY };
        Self {
            dtype: T::DTYPE,
            first,
            last,
            intervals: intervals as u32,
            scale: if usable { scale } else { 0.0 },
            margin,
        }
    }

    /// The WGSL struct `Axis`, whose edges start at index `base`.
    pub(super) fn uniform(&self, base: u32, periodic: bool) -> Arg<'static> {
        let (real, epsilon, tiny) = match self.dtype {
            DType::F64 => (DType::F64, f64::EPSILON, f64::MIN_POSITIVE),
            _ => (DType::F32, f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        };
        // A device may round towards zero and flush subnormals.
        let intervals = f64::from(self.intervals);
        let margin = (self.margin + 3.0 * epsilon * intervals + 3.0 * tiny * self.scale).min(intervals + 1.0);
        // The kernel truncates the position by way of `f32`.
        let reach = (margin + f64::from(f32::EPSILON) * intervals) as u32 + 1;
        // `estimate` has 23 bits for an interval, and must not be sure of more.
        let margin = if self.intervals < 1 << 23 { margin } else { margin.max(0.5) };
        let ends = Arg::numbers(self.dtype, &[self.first, self.last]);
        ends.then(Arg::numbers(real, &[self.scale, margin])).and(&[
            self.intervals,
            reach,
            base,
            periodic.into(),
        ])
    }
}

/// Edge `i` of `intervals` even intervals is `low + i * ((high - low) / intervals)`, and the last is `high`.
pub(super) fn even_edges(
    operation: &'static str,
    low: f64,
    high: f64,
    intervals: u64,
) -> Result<impl Iterator<Item = f64> + Clone> {
    if intervals == 0 {
        return Err(Error::invalid(operation, "there must be at least one interval"));
    }
    Error::check_limit(operation, "intervals", intervals, MAX_INTERVALS)?;
    if !(low < high && (high - low).is_finite()) {
        return Err(Error::invalid(
            operation,
            format!("the range {low} to {high} is not finite and increasing"),
        ));
    }
    let step = (high - low) / intervals as f64;
    Ok((0..intervals).map(move |i| low + i as f64 * step).chain([high]))
}

/// Refuses edges that are not finite and increasing, naming the first at fault.
pub(super) fn check_increasing(
    operation: &'static str,
    what: &str,
    dtype: DType,
    edges: impl Iterator<Item = f64>,
) -> Result<()> {
    let show = |x: f64| if dtype == DType::F32 { format!("{:?}", x as f32) } else { format!("{x:?}") };
    let mut previous = f64::NEG_INFINITY;
    for (i, edge) in edges.enumerate() {
        if !edge.is_finite() {
            return Err(Error::invalid(
                operation,
                format!("{what} {i} is {edge} in {dtype}; {what}s must be finite"),
            ));
        }
        if edge <= previous {
            let (edge, previous) = (show(edge), show(previous));
            return Err(Error::invalid(
                operation,
                format!("{what}s must increase in {dtype}, but {what} {i} is {edge} after {previous}"),
            ));
        }
        previous = edge;
    }
    Ok(())
}

/// Refuses float edges whose whole span overflows their type.
pub(super) fn check_span(operation: &'static str, axis: &Axis) -> Result<()> {
    let span = axis.last - axis.first;
    if span.is_finite() && (axis.dtype == DType::F64 || (span as f32).is_finite()) {
        return Ok(());
    }
    Err(Error::invalid(
        operation,
        format!("the distance from {:e} to {:e} overflows {}", axis.first, axis.last, axis.dtype),
    ))
}
