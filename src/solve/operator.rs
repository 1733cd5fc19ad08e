//! What a solver needs to know of a matrix.

use crate::ops::{Csr, Dense};
use crate::{Device, Error, Float, Result, Slice, SliceMut};

/// A linear map. [`Dense`] and `&`[`Csr`] are operators, and a kernel of your own can be one.
///
/// ```
/// use onchip::solve::Operator;
/// use onchip::{Device, Result, Slice, SliceMut};
///
/// struct Twice(usize);
///
/// impl Operator<f32> for Twice {
///     fn shape(&self) -> [usize; 2] {
///         [self.0, self.0]
///     }
///
///     fn apply(&mut self, device: &Device, x: Slice<'_, f32>, y: SliceMut<'_, f32>) -> Result<()> {
///         device.axpby(2.0, x, 0.0, y).run()
///     }
/// }
///
/// let device = Device::best()?;
/// let (x, _) = device.cg(Twice(2), &device.upload(&[2.0, 8.0])?).run()?;
/// assert_eq!(x.to_vec()?, [1.0, 4.0]);
/// # Ok::<(), onchip::Error>(())
/// ```
pub trait Operator<T: Float> {
    /// The lengths of `y` and of `x` in [`Operator::apply`]. A solver needs them equal.
    fn shape(&self) -> [usize; 2];

    /// Enqueues `y = A x`. What `y` holds before must not matter.
    ///
    /// # Errors
    /// Any, such as [`Error::other`]; the solver passes it on.
    fn apply(&mut self, device: &Device, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()>;

    /// Enqueues a copy of the diagonal into `output`, for Jacobi and for preconditioned CG.
    ///
    /// # Errors
    /// By default, that the operator has none to give.
    fn diagonal(&mut self, device: &Device, output: SliceMut<'_, T>) -> Result<()> {
        let _ = (device, output);
        Err(Error::invalid("solve", "this method needs the diagonal, and the operator does not give it"))
    }

    /// Replaces each of `sums` with its total over all processes. By default it does nothing.
    ///
    /// To solve across several devices, give each process a block of the rows and of the vectors, gather
    /// `x` in [`Operator::apply`], and all-reduce here. Every process makes the same calls in the same order.
    ///
    /// # Errors
    /// Any, such as [`Error::other`]; the solver passes it on.
    fn all_reduce(&mut self, device: &Device, sums: SliceMut<'_, T>) -> Result<()> {
        let _ = (device, sums);
        Ok(())
    }
}

impl<T: Float, A: Operator<T> + ?Sized> Operator<T> for &mut A {
    fn shape(&self) -> [usize; 2] {
        (**self).shape()
    }

    fn apply(&mut self, device: &Device, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        (**self).apply(device, x, y)
    }

    fn diagonal(&mut self, device: &Device, output: SliceMut<'_, T>) -> Result<()> {
        (**self).diagonal(device, output)
    }

    fn all_reduce(&mut self, device: &Device, sums: SliceMut<'_, T>) -> Result<()> {
        (**self).all_reduce(device, sums)
    }
}

impl<T: Float> Operator<T> for Dense<'_, T> {
    fn shape(&self) -> [usize; 2] {
        [self.rows(), self.columns()]
    }

    fn apply(&mut self, device: &Device, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        device.gemv(*self, x).run_into(y)
    }

    fn diagonal(&mut self, device: &Device, output: SliceMut<'_, T>) -> Result<()> {
        // The diagonal is the one column of a matrix whose rows are one element longer.
        let len = self.rows().min(self.columns());
        let column = Dense::with_leading_dimension(self.data, len, 1, self.leading.saturating_add(1))?;
        device.gemv(column, &device.upload(&[T::of_f64(1.0)])?).run_into(output)
    }
}

impl<T: Float> Operator<T> for &Csr<T> {
    fn shape(&self) -> [usize; 2] {
        [self.rows(), self.columns()]
    }

    fn apply(&mut self, device: &Device, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        device.spmv(self, x).run_into(y)
    }

    fn diagonal(&mut self, device: &Device, output: SliceMut<'_, T>) -> Result<()> {
        device.copy(&self.diagonal, output).run()
    }
}
