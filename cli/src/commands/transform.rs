//! `onchip transform`

use std::path::PathBuf;

use onchip::Float;

use crate::array::{Array, Element, with_float};
use crate::context::{Context, download, upload};
use crate::error::{Result, fail};
use crate::input::Input;

#[derive(Debug, clap::Args)]
pub struct Transform {
    /// N x 3 coordinates
    points: PathBuf,
    /// A 3 x 3, 3 x 4 or affine 4 x 4 matrix; its fourth column is the translation
    matrix: PathBuf,
}

impl Transform {
    pub fn run(self, context: &mut Context) -> Result<()> {
        let (points, matrix) = (context.open(&self.points)?, context.open(&self.matrix)?);
        // The points are the data, so their type holds whatever the matrix has.
        with_float!(context.float_dtype(&points, &[])?, T => Self::typed::<T>(points, matrix, context))
    }

    fn typed<T: Element + Float>(points: Input, matrix: Input, context: &mut Context) -> Result<()> {
        let (output, device) = (context.output(None)?, context.device()?);
        let matrix = affine(&context.read::<T>(matrix)?)?;
        let points = context.read::<T>(points)?;
        if points.shape.last() != Some(&3) {
            fail!(
                "{}: expected rows of 3 coordinates, but it is {}; see `--columns`",
                points.name,
                points.describe()
            );
        }
        let mut coordinates = upload(&device, points.values)?;
        let mut all = coordinates.slice_mut(..)?.cast::<[T; 3]>()?;
        let transform = device.transform_in_place(matrix, &mut all);
        context.compute(&device, transform.plan(), || transform.run())?;
        context.write(&output, &download(points.shape, &coordinates)?)
    }
}

fn affine<T: Element + Float>(matrix: &Array<T>) -> Result<[[T; 4]; 3]> {
    let (name, (rows, columns)) = (&matrix.name, matrix.table());
    if !matches!((rows, columns), (3, 3 | 4) | (4, 4)) {
        fail!("{name}: expected a 3 x 3, 3 x 4 or 4 x 4 matrix, but it is {}", matrix.describe());
    }
    if rows == 4 && matrix.values[12..] != [0.0, 0.0, 0.0, 1.0].map(T::of_f64) {
        fail!("{name}: {}: the matrix is not affine: its last row must be 0 0 0 1", matrix.locate(3));
    }
    let entry =
        |row, column| if column < columns { matrix.values[row * columns + column] } else { T::zeroed() };
    Ok(std::array::from_fn(|row| std::array::from_fn(|column| entry(row, column))))
}
