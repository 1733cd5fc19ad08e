//! The registers of a group, seen through the set of threads that are active.

use std::cell::Cell;
use std::ops::Range;

use naga::Scalar;

use crate::program::Register;

/// A set of the up to 1,024 threads of a group.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Mask([u64; 16]);

impl Mask {
    /// Threads `0..count`.
    pub fn first(count: usize) -> Self {
        Self(std::array::from_fn(|word| !u64::MAX.unbounded_shl(count.saturating_sub(word * 64) as u32)))
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn contains(&self, thread: usize) -> bool {
        self.0[thread / 64] >> (thread % 64) & 1 != 0
    }

    pub fn insert(&mut self, thread: usize) {
        self.0[thread / 64] |= 1 << (thread % 64);
    }

    pub fn count(&self) -> usize {
        self.0.iter().filter(|&&word| word != 0).map(|word| word.count_ones() as usize).sum()
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// The shortest range that holds every thread of the set.
    pub fn range(&self) -> Range<usize> {
        let occupied = |word: &u64| *word != 0;
        let (Some(first), Some(last)) = (self.0.iter().position(occupied), self.0.iter().rposition(occupied))
        else {
            return 0..0;
        };
        first * 64 + self.0[first].trailing_zeros() as usize
            ..last * 64 + 64 - self.0[last].leading_zeros() as usize
    }
}

/// The one or two registers that hold a scalar.
type Rows<'a> = [&'a [Cell<u32>]; 2];

/// A Rust type that stands for a WGSL scalar.
pub(crate) trait Word: Copy + 'static {
    const SCALAR: Scalar;
    fn get(rows: Rows<'_>, lane: usize) -> Self;
    fn set(self, rows: Rows<'_>, lane: usize);
}

macro_rules! one_word {
    ($type:ty, $scalar:ident, $from_bits:expr, $to_bits:expr) => {
        impl Word for $type {
            const SCALAR: Scalar = Scalar::$scalar;

            fn get([row, _]: Rows<'_>, lane: usize) -> Self {
                $from_bits(row[lane].get())
            }

            fn set(self, [row, _]: Rows<'_>, lane: usize) {
                row[lane].set($to_bits(self));
            }
        }
    };
}

one_word!(u32, U32, u32::from, u32::from);
one_word!(i32, I32, u32::cast_signed, i32::cast_unsigned);
one_word!(f32, F32, f32::from_bits, f32::to_bits);
one_word!(bool, BOOL, |bits| bits != 0, u32::from);

impl Word for f64 {
    const SCALAR: Scalar = Scalar::F64;

    fn get([low, high]: Rows<'_>, lane: usize) -> Self {
        Self::from_bits(u64::from(high[lane].get()) << 32 | u64::from(low[lane].get()))
    }

    fn set(self, [low, high]: Rows<'_>, lane: usize) {
        low[lane].set(self.to_bits() as u32);
        high[lane].set((self.to_bits() >> 32) as u32);
    }
}

/// The registers of a group. Each is a row with one lane for each thread.
pub(crate) struct Lanes<'a> {
    cells: &'a [Cell<u32>],
    threads: usize,
    active: Mask,
    range: Range<usize>,
    /// Whether all of `range` is active.
    dense: bool,
    /// Whether to compute values for all of `range`, active or not, which lets the loop be vectorised.
    sweep: bool,
}

impl<'a> Lanes<'a> {
    /// The registers, with every thread active.
    pub fn new(words: &'a mut [u32], threads: usize) -> Self {
        let cells = Cell::from_mut(words).as_slice_of_cells();
        Self { cells, threads, active: Mask::first(threads), range: 0..threads, dense: true, sweep: true }
    }

    pub fn active(&self) -> &Mask {
        &self.active
    }

    /// Changes the active threads.
    ///
    /// `in_step` promises that the others wait further on in the program. A value that is computed here
    /// is then out of scope for them, and their lanes of it may be overwritten.
    pub fn activate(&mut self, active: Mask, in_step: bool) {
        let count = active.count();
        self.active = active;
        self.range = active.range();
        self.dense = count == self.range.len();
        self.sweep = self.dense || (in_step && count * 4 >= self.range.len());
    }

    /// A register, for all threads.
    pub fn row(&self, register: Register) -> &'a [Cell<u32>] {
        &self.cells[register as usize * self.threads..][..self.threads]
    }

    /// Calls `visit` with each active thread, in order.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(usize)) {
        if self.dense {
            return self.range.clone().for_each(visit);
        }
        for word in self.words() {
            let mut bits = self.active.0[word];
            while bits != 0 {
                visit(word * 64 + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }

    /// The words of the mask that have active threads.
    fn words(&self) -> Range<usize> {
        self.range.start / 64..self.range.end.div_ceil(64)
    }

    /// The active threads in which a register has this value.
    pub fn matching(&self, register: Register, value: u32) -> Mask {
        let (row, mut mask) = (&self.row(register)[..self.range.end], self.active);
        for word in self.words() {
            let lanes = &row[word * 64..row.len().min(word * 64 + 64)];
            // Most branches go one way for all threads, and counting is vectorised.
            mask.0[word] &=
                match lanes.iter().fold(0u32, |count, lane| count.wrapping_add((lane.get() == value).into()))
                {
                    0 => 0,
                    count if count as usize == lanes.len() => u64::MAX,
                    _ => lanes.iter().rev().fold(0, |bits, lane| bits << 1 | u64::from(lane.get() == value)),
                };
        }
        mask
    }

    /// Sets a register, for the active threads only.
    pub fn fill(&self, to: Register, value: u32) {
        let to = self.row(to);
        if self.dense {
            to[self.range.clone()].iter().for_each(|lane| lane.set(value));
        } else {
            self.for_each(|lane| to[lane].set(value));
        }
    }

    /// Copies a register, for the active threads only.
    pub fn assign(&self, to: Register, from: Register) {
        self.apply(self.dense, to, [from], |[word]: [u32; 1]| word);
    }

    /// Computes a value.
    pub fn map<const N: usize, A: Word, R: Word>(
        &self,
        to: Register,
        from: [Register; N],
        f: impl Fn([A; N]) -> R,
    ) {
        self.apply(self.sweep, to, from, f);
    }

    #[inline]
    fn apply<const N: usize, A: Word, R: Word>(
        &self,
        sweep: bool,
        to: Register,
        from: [Register; N],
        f: impl Fn([A; N]) -> R,
    ) {
        let (start, len) = (self.range.start, self.range.len());
        let row = |register: Register| &self.cells[register as usize * self.threads + start..][..len];
        let to = [row(to), row(to + u32::from(R::SCALAR.width == 8))];
        let mut rows = [to; N];
        for (rows, from) in rows.iter_mut().zip(from) {
            *rows = [row(from), row(from + u32::from(A::SCALAR.width == 8))];
        }
        if sweep {
            for lane in 0..len {
                f(std::array::from_fn(|i| A::get(rows[i], lane))).set(to, lane);
            }
        } else {
            self.for_each(|lane| {
                f(std::array::from_fn(|i| A::get(rows[i], lane - start))).set(to, lane - start)
            });
        }
    }
}
