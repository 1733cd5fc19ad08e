//! Items that claim slots in the cells near their own.

use bytemuck::{Pod, Zeroable};
use onchip_core::{Region, ops};

use super::call::{Call, unallocated};
use crate::{Buffer, Device, IndexType, Outline, Result, Slice, SliceMut};

/// What found no slot.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Lost {
    /// The claims on cells that were full.
    pub dropped: u64,
    /// The items whose own cell is off the grid. They claim nothing.
    pub off_grid: u64,
}

/// The result of [`Device::slots`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Slots {
    /// `capacity` slots for each cell: its items in ascending order, then [`Slots::EMPTY`].
    pub items: Buffer<u32>,
    /// The claims on each cell, dropped ones included.
    pub counts: Buffer<u32>,
    /// One element, which tells what found no slot.
    pub lost: Buffer<Lost>,
}

impl Slots {
    /// What a slot holds if no item took it. As an `i32` it is -1.
    pub const EMPTY: u32 = ops::EMPTY_SLOT;
}

/// The items near each cell. See [`Device::slots`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct ClaimSlots<'a, I> {
    call: Call<'a>,
    cells: Slice<'a, I>,
    cell_count: usize,
    capacity: usize,
    radius: usize,
    wrap: bool,
}

impl<I: IndexType> ClaimSlots<'_, I> {
    /// Lets each item also claim the `radius` cells on each side of its own. The default is 0.
    pub fn radius(self, radius: usize) -> Self {
        Self { radius, ..self }
    }

    /// Whether claims off one end of the grid wrap to the other; by default they are clipped. An item
    /// never claims a cell twice.
    pub fn wrap(self, wrap: bool) -> Self {
        Self { wrap, ..self }
    }

    /// Enqueues the operation, and gives its results in new buffers.
    ///
    /// # Errors
    /// A size past a limit, or no memory for the results.
    pub fn run(self) -> Result<Slots> {
        self.call.check(self.unallocated()?)?;
        let mut slots = Slots {
            items: self.call.allocate(self.cell_count * self.capacity, false)?,
            counts: self.call.allocate(self.cell_count, false)?,
            lost: self.call.allocate(1, false)?,
        };
        self.run_into(&mut slots.items, &mut slots.counts, &mut slots.lost)?;
        Ok(slots)
    }

    /// Enqueues the operation, with the fields of [`Slots`] going to these buffers.
    ///
    /// # Errors
    /// An output of the wrong length, or a size past a limit.
    pub fn run_into<'o>(
        self,
        items: impl Into<SliceMut<'o, u32>>,
        counts: impl Into<SliceMut<'o, u32>>,
        lost: impl Into<SliceMut<'o, Lost>>,
    ) -> Result<()> {
        let call = self.call;
        call.run(self.operation([
            call.output("items", items)?,
            call.output("counts", counts)?,
            call.output("lost", lost)?,
        ])?)
    }

    /// How the operation would run, and where its scratch would go.
    ///
    /// # Errors
    /// A size past a limit.
    pub fn plan(&self) -> Result<Outline> {
        self.call.plan(self.unallocated()?)
    }

    fn unallocated(&self) -> Result<ops::Slots<'_>> {
        let [items, counts] =
            [self.cell_count.saturating_mul(self.capacity), self.cell_count].map(unallocated::<u32>);
        self.operation([items, counts, unallocated::<Lost>(1)])
    }

    fn operation<'s>(&'s self, [slots, counts, lost]: [Region<'s>; 3]) -> Result<ops::Slots<'s>> {
        let [cell_count, capacity, radius] =
            [self.cell_count, self.capacity, self.radius].map(|size| size as u64);
        Ok(ops::Slots {
            cells: self.call.input("cells", self.cells)?,
            cell_count,
            capacity,
            radius,
            wrap: self.wrap,
            slots,
            counts,
            lost,
        })
    }
}

impl Device {
    /// Lets item `i` claim one of the `capacity` slots in each cell within a radius of `cells[i]`.
    ///
    /// There is no race: a cell lists its items in ascending order, and when it is full the lowest stay.
    ///
    /// ```
    /// use onchip::ops::Slots;
    ///
    /// let device = onchip::Device::best()?;
    /// let cells = device.upload(&[1, 1, 2, 1])?;
    /// let slots = device.slots(&cells, 3, 2).run()?;
    /// assert_eq!(slots.items.to_vec()?, [Slots::EMPTY, Slots::EMPTY, 0, 1, 2, Slots::EMPTY]);
    /// assert_eq!((slots.counts.to_vec()?, slots.lost.item()?.dropped), (vec![0, 3, 1], 1));
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn slots<'a, I: IndexType>(
        &'a self,
        cells: impl Into<Slice<'a, I>>,
        cell_count: usize,
        capacity: usize,
    ) -> ClaimSlots<'a, I> {
        ClaimSlots {
            call: self.call("slots"),
            cells: cells.into(),
            cell_count,
            capacity,
            radius: 0,
            wrap: false,
        }
    }
}
