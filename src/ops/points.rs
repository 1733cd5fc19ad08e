//! Packed three-component points.

use onchip_core::{Region, ops};

use super::call::{Call, finishers, unallocated};
use crate::{Buffer, Device, Float, Outline, Result, Slice, SliceMut};

/// An affine map of points. See [`Device::transform`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Transform<'a, T> {
    call: Call<'a>,
    matrix: [[T; 4]; 3],
    points: Slice<'a, [T; 3]>,
}

fn transform<'s, T: Float>(
    matrix: [[T; 4]; 3],
    input: Option<Region<'s>>,
    output: Region<'s>,
) -> ops::Transform<'s> {
    ops::Transform { dtype: T::DTYPE, matrix: matrix.map(|row| row.map(T::into)), input, output }
}

impl<T: Float> Transform<'_, T> {
    finishers!([T; 3]);

    fn output_len(&self) -> usize {
        self.points.len()
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::Transform<'s>> {
        Ok(transform(self.matrix, Some(self.call.input("points", self.points)?), output))
    }
}

/// An affine map that overwrites its points. See [`Device::transform_in_place`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` is called"]
pub struct TransformInPlace<'a, T> {
    call: Call<'a>,
    matrix: [[T; 4]; 3],
    points: SliceMut<'a, [T; 3]>,
}

impl<T: Float> TransformInPlace<'_, T> {
    finishers!(in place);

    fn operation(&self) -> Result<ops::Transform<'_>> {
        Ok(transform(self.matrix, None, self.call.input("points", &self.points)?))
    }
}

/// Three arrays packed into points. See [`Device::interleave`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Interleave<'a, T> {
    call: Call<'a>,
    planes: [Slice<'a, T>; 3],
}

impl<T: Float> Interleave<'_, T> {
    finishers!([T; 3]);

    fn output_len(&self) -> usize {
        self.planes[0].len()
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::Interleave<'s>> {
        let [x, y, z] = self.planes;
        let planes = [self.call.input("x", x)?, self.call.input("y", y)?, self.call.input("z", z)?];
        Ok(ops::Interleave { dtype: T::DTYPE, planes, output })
    }
}

/// Points unpacked into three arrays. See [`Device::deinterleave`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Deinterleave<'a, T> {
    call: Call<'a>,
    points: Slice<'a, [T; 3]>,
}

impl<T: Float> Deinterleave<'_, T> {
    /// Enqueues the operation, and gives the x, y and z components in new buffers.
    ///
    /// # Errors
    /// A size past a limit, or no memory for the results.
    pub fn run(self) -> Result<[Buffer<T>; 3]> {
        self.call.check(self.unallocated()?)?;
        let plane = || self.call.allocate(self.points.len(), false);
        let [mut x, mut y, mut z] = [plane()?, plane()?, plane()?];
        self.run_into(&mut x, &mut y, &mut z)?;
        Ok([x, y, z])
    }

    /// Enqueues the operation, with the components going to these buffers.
    ///
    /// # Errors
    /// An output without one element for each point, or a size past a limit.
    pub fn run_into<'o>(
        self,
        x: impl Into<SliceMut<'o, T>>,
        y: impl Into<SliceMut<'o, T>>,
        z: impl Into<SliceMut<'o, T>>,
    ) -> Result<()> {
        self.call.run(self.operation([
            self.call.output("x", x)?,
            self.call.output("y", y)?,
            self.call.output("z", z)?,
        ])?)
    }

    /// How the operation would run, and where its scratch would go.
    ///
    /// # Errors
    /// A size past a limit.
    pub fn plan(&self) -> Result<Outline> {
        self.call.plan(self.unallocated()?)
    }

    fn unallocated(&self) -> Result<ops::Deinterleave<'_>> {
        self.operation([unallocated::<T>(self.points.len()); 3])
    }

    fn operation<'s>(&'s self, planes: [Region<'s>; 3]) -> Result<ops::Deinterleave<'s>> {
        Ok(ops::Deinterleave { dtype: T::DTYPE, input: self.call.input("points", self.points)?, planes })
    }
}

impl Device {
    /// Maps each packed point `p` to `matrix * (p, 1)`: the last column of `matrix` is the translation.
    ///
    /// [`Slice::cast`] turns a flat array of scalars into points.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let points = device.upload(&[[1.0f32, 2.0, 3.0]])?;
    /// let swap_and_lift = [[0.0, 1.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 10.0]];
    /// assert_eq!(device.transform(swap_and_lift, &points).run()?.to_vec()?, [[2.0, 1.0, 13.0]]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn transform<'a, T: Float>(
        &'a self,
        matrix: [[T; 4]; 3],
        points: impl Into<Slice<'a, [T; 3]>>,
    ) -> Transform<'a, T> {
        Transform { call: self.call("transform"), matrix, points: points.into() }
    }

    /// As [`Device::transform`], with each point replaced by its image.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let mut points = device.upload(&[[1.0f32, 2.0, 3.0]])?;
    /// let double = [[2.0, 0.0, 0.0, 0.0], [0.0, 2.0, 0.0, 0.0], [0.0, 0.0, 2.0, 0.0]];
    /// device.transform_in_place(double, &mut points).run()?;
    /// assert_eq!(points.to_vec()?, [[2.0, 4.0, 6.0]]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn transform_in_place<'a, T: Float>(
        &'a self,
        matrix: [[T; 4]; 3],
        points: impl Into<SliceMut<'a, [T; 3]>>,
    ) -> TransformInPlace<'a, T> {
        TransformInPlace { call: self.call("transform_in_place"), matrix, points: points.into() }
    }

    /// Packs three arrays of equal length into points.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let planes = device.upload(&[1.0f32, 4.0, 2.0, 5.0, 3.0, 6.0])?;
    /// let points = device.interleave(planes.slice(..2)?, planes.slice(2..4)?, planes.slice(4..)?).run()?;
    /// assert_eq!(points.to_vec()?, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn interleave<'a, T: Float>(
        &'a self,
        x: impl Into<Slice<'a, T>>,
        y: impl Into<Slice<'a, T>>,
        z: impl Into<Slice<'a, T>>,
    ) -> Interleave<'a, T> {
        Interleave { call: self.call("interleave"), planes: [x.into(), y.into(), z.into()] }
    }

    /// Unpacks points into one array for each component.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let points = device.upload(&[[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]])?;
    /// let [_, y, _] = device.deinterleave(&points).run()?;
    /// assert_eq!(y.to_vec()?, [2.0, 5.0]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn deinterleave<'a, T: Float>(&'a self, points: impl Into<Slice<'a, [T; 3]>>) -> Deinterleave<'a, T> {
        Deinterleave { call: self.call("deinterleave"), points: points.into() }
    }
}
