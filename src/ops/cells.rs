//! Grids of cells, and the items in each.

use onchip_core::Region;
use onchip_core::ops::{self, CellAxis};

use super::call::{Call, finishers, unallocated};
use crate::{Buffer, Device, Float, IndexType, Outline, Result, Slice, SliceMut};

/// A box of `D` dimensions, from 1 to 3, divided into up to 2²⁹ equal cells, on a device.
///
/// Along each axis the faces lie where the edges of [`Bins`](super::Bins) would, and a point on a face is in
/// the cell above it. Cell `(x, y, z)` has the number `x + nx * (y + ny * z)`.
#[derive(Debug)]
pub struct CellGrid<T, const D: usize> {
    axes: Vec<CellAxis>,
    faces: Buffer<T>,
}

impl<T: Float, const D: usize> CellGrid<T, D> {
    /// A box from `lower` to `upper` with `cells` cells along each axis. A point outside is in the nearest cell.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) unless the faces are finite and increase.
    pub fn new(device: &Device, lower: [f64; D], upper: [f64; D], cells: [usize; D]) -> Result<Self> {
        device.schedule("cell grid").check_dtype(T::DTYPE)?;
        let (axes, faces) = CellAxis::make::<T>(&lower, &upper, &cells)?;
        Ok(Self { axes, faces: device.upload(&faces)? })
    }

    /// Makes these axes periodic: a point outside the box wraps into it, from any distance.
    #[must_use]
    pub fn periodic(mut self, axes: [bool; D]) -> Self {
        self.axes.iter_mut().zip(axes).for_each(|(along, periodic)| along.periodic = periodic);
        self
    }

    /// The number of cells.
    pub fn count(&self) -> usize {
        self.axes.iter().map(|along| along.axis.intervals as usize).product()
    }
}

/// The cell of each point. See [`Device::points_to_cells`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct PointsToCells<'a, T, const N: usize> {
    call: Call<'a>,
    axes: &'a [CellAxis],
    faces: Slice<'a, T>,
    points: Slice<'a, [T; N]>,
    skipped: Option<Slice<'a, u32>>,
}

impl<'a, T: Float, const N: usize> PointsToCells<'a, T, N> {
    /// Adds the number of points without a cell to `counter`, a buffer of one element.
    pub fn count_skipped(self, counter: impl Into<SliceMut<'a, u32>>) -> Self {
        Self { skipped: Some(counter.into().0), ..self }
    }

    finishers!(u32);

    fn output_len(&self) -> usize {
        self.points.len()
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::PointsToCells<'s>> {
        Ok(ops::PointsToCells {
            axes: self.axes,
            faces: self.call.input("grid", self.faces)?,
            components: N as u64,
            points: self.call.input("points", self.points)?,
            output,
            skipped: self.call.optional("counter", self.skipped)?,
        })
    }
}

/// The result of [`Device::cell_list`]: cell `c` holds the items `order[offsets[c]..offsets[c + 1]]`.
#[derive(Debug)]
#[non_exhaustive]
pub struct CellList {
    /// Where each cell's items start in `order`, and lastly where the items off the grid start.
    pub offsets: Buffer<u32>,
    /// Every item once: by cell, and ascending within a cell.
    pub order: Buffer<u32>,
}

impl CellList {
    /// The cell of a point that has none. It is off every grid.
    pub const NO_CELL: u32 = ops::NO_CELL;
}

/// The items of each cell. See [`Device::cell_list`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct MakeCellList<'a, I> {
    call: Call<'a>,
    cells: Slice<'a, I>,
    cell_count: usize,
}

impl<I: IndexType> MakeCellList<'_, I> {
    /// Enqueues the operation, and gives its results in new buffers.
    ///
    /// # Errors
    /// A size past a limit, or no memory for the results.
    pub fn run(self) -> Result<CellList> {
        self.call.check(self.unallocated()?)?;
        let offsets = self.call.allocate(self.cell_count + 1, false)?;
        let mut list = CellList { offsets, order: self.call.allocate(self.cells.len(), false)? };
        self.run_into(&mut list.offsets, &mut list.order)?;
        Ok(list)
    }

    /// Enqueues the operation, with the fields of [`CellList`] going to these buffers.
    ///
    /// # Errors
    /// An output of the wrong length, or a size past a limit.
    pub fn run_into<'o>(
        self,
        offsets: impl Into<SliceMut<'o, u32>>,
        order: impl Into<SliceMut<'o, u32>>,
    ) -> Result<()> {
        self.call
            .run(self.operation(self.call.output("offsets", offsets)?, self.call.output("order", order)?)?)
    }

    /// How the operation would run, and where its scratch would go.
    ///
    /// # Errors
    /// A size past a limit.
    pub fn plan(&self) -> Result<Outline> {
        self.call.plan(self.unallocated()?)
    }

    fn unallocated(&self) -> Result<ops::CellList<'_>> {
        self.operation(
            unallocated::<u32>(self.cell_count.saturating_add(1)),
            unallocated::<u32>(self.cells.len()),
        )
    }

    fn operation<'s>(&'s self, offsets: Region<'s>, order: Region<'s>) -> Result<ops::CellList<'s>> {
        Ok(ops::CellList {
            cells: self.call.input("cells", self.cells)?,
            cell_count: self.cell_count as u64,
            offsets,
            order,
        })
    }
}

impl Device {
    /// The cell of each point. A point's first `D` components are its coordinates, and it may have more.
    ///
    /// A point with a NaN coordinate, or an infinite one on a periodic axis, gets [`CellList::NO_CELL`].
    ///
    /// ```
    /// use onchip::ops::CellGrid;
    ///
    /// let device = onchip::Device::best()?;
    /// let grid = CellGrid::new(&device, [0.0; 2], [4.0; 2], [4, 2])?.periodic([true, false]);
    /// let points = device.upload(&[[1.0f32, 2.0], [-0.5, -9.0]])?;
    /// assert_eq!(device.points_to_cells(&grid, &points).run()?.to_vec()?, [5, 3]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn points_to_cells<'a, T: Float, const D: usize, const N: usize>(
        &'a self,
        grid: &'a CellGrid<T, D>,
        points: impl Into<Slice<'a, [T; N]>>,
    ) -> PointsToCells<'a, T, N> {
        let (axes, faces) = (&grid.axes, (&grid.faces).into());
        PointsToCells {
            call: self.call("points_to_cells"),
            axes,
            faces,
            points: points.into(),
            skipped: None,
        }
    }

    /// Sorts items by their cell, stably. Items whose cell is not below `cell_count` are listed apart, last.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let cells = device.upload(&[2, 0, -1, 2])?;
    /// let list = device.cell_list(&cells, 3).run()?;
    /// assert_eq!((list.offsets.to_vec()?, list.order.to_vec()?), (vec![0, 1, 1, 3], vec![1, 0, 3, 2]));
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn cell_list<'a, I: IndexType>(
        &'a self,
        cells: impl Into<Slice<'a, I>>,
        cell_count: usize,
    ) -> MakeCellList<'a, I> {
        MakeCellList { call: self.call("cell_list"), cells: cells.into(), cell_count }
    }
}
