//! The built-in operations.
//!
//! Each is a method of [`Device`](crate::Device) that gives a builder from this module. Set its options, and
//! end with one of:
//!
//! | Method | Does |
//! |---|---|
//! | `run()` | Enqueues the operation, and gives its result in a new buffer. |
//! | `run_into(output)` | Enqueues it into your buffer. A warm call allocates, compiles and waits for nothing. |
//! | `plan()` | Runs nothing, and gives the [`Outline`](crate::Outline): the method, and where scratch would go. |
//!
//! Those that update a buffer of yours, such as `axpby`, `fill` and `scatter`, take it as their last argument,
//! and have no `run_into`.
//!
//! ```
//! let device = onchip::Device::best()?;
//! let matrix = device.upload(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
//! let mut sums = device.sum(&matrix).rows(2).run()?;
//! assert_eq!(sums.to_vec()?, [6.0, 15.0]);
//!
//! device.max(&matrix).rows(2).run_into(&mut sums)?;
//! assert_eq!(sums.to_vec()?, [3.0, 6.0]);
//! # Ok::<(), onchip::Error>(())
//! ```
//!
//! Arrays are row-major. A matrix has `rows` and then `columns`. Whatever has coordinates takes `x` first: an
//! image's `width` and `height`, its centre, a point, a grid of cells.
//!
//! All operations promise these:
//!
//! - The same call on the same device gives the same bits on every run, whatever the placement. Weighted
//!   histograms and radial means keep the right to differ in their last bits.
//! - Counts, indices, minima and maxima are the same on every backend.
//! - A float sum is within 10⁻⁵ (`f32`) or 10⁻¹³ (`f64`) of the sum of its terms' magnitudes, at any length.
//! - Empty input is ordinary input, and a range may start at any element.
//! - A call that is refused leaves its outputs untouched.

mod call;
mod cells;
mod coefficient;
mod elementwise;
mod fill;
mod histogram;
mod interp;
mod matrix;
mod movement;
mod points;
mod product;
mod radial_mean;
mod reduce;
mod scan;
mod slots;
mod sort;

pub use cells::{CellGrid, CellList, MakeCellList, PointsToCells};
pub use coefficient::Coefficient;
pub use elementwise::{Axpby, Elementwise};
pub use fill::{CopySlice, Fill};
pub use histogram::{Bins, Histogram, WeightedHistogram};
pub use interp::{Interp, Radial, Table};
pub use matrix::{Csr, Dense, Matrix};
pub use movement::{Gather, Scatter};
pub use points::{Deinterleave, Interleave, Transform, TransformInPlace};
pub use product::Product;
pub use radial_mean::{RadialMean, RingMeans, Rings, RingsBuilder};
pub use reduce::Reduce;
pub use scan::Scan;
pub use slots::{ClaimSlots, Lost, Slots};
pub use sort::Sort;
