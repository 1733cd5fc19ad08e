//! Accurate sums that repeat exactly, however many cores share them.

use std::ops::Range;

use onchip_core::Number;

use super::GRAIN;

/// Splits a range in halves down to pieces for `leaf`, and joins the results. The tree depends on the
/// range alone.
pub(super) fn pairwise<A: Send>(
    range: Range<usize>,
    leaf: &(impl Fn(Range<usize>) -> A + Sync),
    join: &(impl Fn(A, A) -> A + Sync),
) -> A {
    if range.len() <= 1024 {
        return leaf(range);
    }
    let middle = range.start + range.len() / 2;
    let left = || pairwise(range.start..middle, leaf, join);
    let right = || pairwise(middle..range.end, leaf, join);
    let (left, right) = if range.len() > 4 * GRAIN { rayon::join(left, right) } else { (left(), right()) };
    join(left, right)
}

/// The sum of `term(a[i], b[i])`. Eight running sums let the compiler use vector instructions.
pub(super) fn sum_pairs<A: Copy + Sync, B: Copy + Sync>(
    a: &[A],
    b: &[B],
    term: impl Fn(A, B) -> f64 + Sync,
) -> f64 {
    let one_by_one = |sum: f64, a: &[A], b: &[B]| a.iter().zip(b).fold(sum, |sum, (&a, &b)| sum + term(a, b));
    // Most sparse rows are this short, and the running sums would cost them more than their terms.
    if a.len() < 8 {
        return one_by_one(0.0, a, b);
    }
    let leaf = |range: Range<usize>| {
        let ((a, a_rest), (b, b_rest)) = (a[range.clone()].as_chunks::<8>(), b[range].as_chunks::<8>());
        let mut sums = [0.0; 8];
        for (a, b) in a.iter().zip(b) {
            (0..8).for_each(|lane| sums[lane] += term(a[lane], b[lane]));
        }
        one_by_one(sums.iter().sum(), a_rest, b_rest)
    };
    pairwise(0..a.len(), &leaf, &|left, right| left + right)
}

/// The sum of `term(x)` over the values.
pub(super) fn sum_of<T: Number>(values: &[T], term: impl Fn(f64) -> f64 + Sync) -> f64 {
    sum_pairs(values, values, |x, _| term(x.as_f64()))
}

/// A running sum that carries its rounding error along (Neumaier's method).
#[derive(Clone, Copy, Default)]
pub(super) struct Running {
    sum: f64,
    error: f64,
}

impl Running {
    pub fn add(&mut self, x: f64) {
        let sum = self.sum + x;
        self.error += if self.sum.abs() >= x.abs() { (self.sum - sum) + x } else { (x - sum) + self.sum };
        self.sum = sum;
    }

    pub fn total(self) -> f64 {
        if self.sum.is_finite() { self.sum + self.error } else { self.sum }
    }
}
