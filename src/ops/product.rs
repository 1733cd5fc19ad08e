//! Matrix-vector products and residuals.

use onchip_core::Region;
use onchip_core::ops::{self, PlainProduct, Update};

use super::call::{Call, finishers};
use super::matrix::Storage;
use super::{Coefficient, Csr, Dense, Matrix};
use crate::{Device, Float, Result, Slice};

/// `y = alpha * A * x + beta * y`, for a dense or a sparse `A`. See [`Device::gemv`], [`Device::spmv`] and
/// [`Device::residual`].
///
/// If `beta` is 0, `y` may hold anything, NaN included; if `alpha` is 0, so may `A` and `x`. A [`Coefficient`]
/// on the device costs a workspace as large as `y`, and one or two passes over it.
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Product<'a, T> {
    call: Call<'a>,
    a: Matrix<'a, T>,
    x: Slice<'a, T>,
    b: Option<Slice<'a, T>>,
    alpha: Coefficient<'a, T>,
    beta: Coefficient<'a, T>,
}

impl<'a, T: Float> Product<'a, T> {
    /// Sets the coefficient of `A * x`: by default 1, and -1 in a residual.
    pub fn alpha(self, alpha: impl Into<Coefficient<'a, T>>) -> Self {
        Self { alpha: alpha.into(), ..self }
    }

    /// Sets the coefficient of the output's present contents, by default 0; or that of a residual's `b`,
    /// by default 1.
    pub fn beta(self, beta: impl Into<Coefficient<'a, T>>) -> Self {
        Self { beta: beta.into(), ..self }
    }

    finishers!(T, zeroed if |product: &Self| product.b.is_none() && !product.beta.is_zero());

    fn output_len(&self) -> usize {
        match self.a.0 {
            Storage::Dense(a) => a.rows(),
            Storage::Sparse(a) => a.rows(),
        }
    }

    fn operation<'s>(&'s self, y: Region<'s>) -> Result<ops::Product<'s>> {
        let call = self.call;
        let (alpha, beta) = (self.alpha.resident(call)?, self.beta.resident(call)?);
        let update = Update {
            dtype: T::DTYPE,
            alpha: alpha.factor,
            x: call.input("x", self.x)?,
            beta: beta.factor,
            b: call.optional("b", self.b)?,
            y,
        };
        let plain = match self.a.0 {
            Storage::Dense(Dense { data, stored, leading, transposed }) => {
                let [rows, columns, leading] = [stored[0], stored[1], leading].map(|size| size as u64);
                PlainProduct::Dense(ops::Gemv {
                    a: call.input("matrix", data)?,
                    rows,
                    columns,
                    leading,
                    transposed,
                    update,
                })
            }
            Storage::Sparse(a) => PlainProduct::Sparse(ops::Spmv {
                offsets: call.input("matrix", &a.offsets)?,
                columns: call.input("matrix", &a.indices)?,
                values: call.input("matrix", &a.values)?,
                width: a.columns() as u64,
                longest_row: a.longest_row,
                tile_rows: call.input("matrix", &a.tile_rows)?,
                update,
            }),
        };
        Ok(ops::Product { plain, alpha, beta })
    }
}

impl Device {
    fn product<'a, T: Float>(
        &'a self,
        name: &'static str,
        a: Matrix<'a, T>,
        x: Slice<'a, T>,
    ) -> Product<'a, T> {
        let [alpha, beta] = [1.0, 0.0].map(T::of_f64).map(Coefficient::from);
        Product { call: self.call(name), a, x, b: None, alpha, beta }
    }

    /// The product of a dense matrix and a vector.
    ///
    /// ```
    /// use onchip::ops::Dense;
    ///
    /// let device = onchip::Device::best()?;
    /// let (data, x) = (device.upload(&[1.0f32, 2.0, 3.0, 4.0])?, device.upload(&[1.0, 10.0])?);
    /// let a = Dense::new(&data, 2, 2)?;
    /// let mut y = device.gemv(a, &x).run()?;
    /// assert_eq!(y.to_vec()?, [21.0, 43.0]);
    ///
    /// device.gemv(a.transposed(), &x).alpha(2.0).beta(-1.0).run_into(&mut y)?;
    /// assert_eq!(y.to_vec()?, [41.0, 41.0]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn gemv<'a, T: Float>(&'a self, a: Dense<'a, T>, x: impl Into<Slice<'a, T>>) -> Product<'a, T> {
        self.product("gemv", a.into(), x.into())
    }

    /// The product of a sparse matrix and a vector. The work is balanced however uneven the rows are.
    ///
    /// ```
    /// use onchip::ops::Csr;
    ///
    /// let device = onchip::Device::best()?;
    /// let a = Csr::new(&device, 3, 2, &[0, 2, 2, 3], &[0, 1, 1], &[1.0f32, 2.0, 3.0])?;
    /// let x = device.upload(&[1.0, 10.0])?;
    /// assert_eq!(device.spmv(&a, &x).run()?.to_vec()?, [21.0, 0.0, 30.0]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn spmv<'a, T: Float>(&'a self, a: &'a Csr<T>, x: impl Into<Slice<'a, T>>) -> Product<'a, T> {
        self.product("spmv", a.into(), x.into())
    }

    /// `b - A * x` in one pass, for a dense or a sparse `A`.
    ///
    /// ```
    /// use onchip::ops::Dense;
    ///
    /// let device = onchip::Device::best()?;
    /// let data = device.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
    /// let (x, b) = (device.upload(&[1.0, 1.0])?, device.upload(&[3.0, 8.0])?);
    /// assert_eq!(device.residual(Dense::new(&data, 2, 2)?, &x, &b).run()?.to_vec()?, [0.0, 1.0]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn residual<'a, T: Float>(
        &'a self,
        a: impl Into<Matrix<'a, T>>,
        x: impl Into<Slice<'a, T>>,
        b: impl Into<Slice<'a, T>>,
    ) -> Product<'a, T> {
        let residual = Product { b: Some(b.into()), ..self.product("residual", a.into(), x.into()) };
        residual.alpha(T::of_f64(-1.0)).beta(T::of_f64(1.0))
    }
}
