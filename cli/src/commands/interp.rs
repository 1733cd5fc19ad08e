//! `onchip interp` and `onchip radial`

use std::path::PathBuf;

use onchip::ops::Table;
use onchip::{Device, Float};

use crate::args::parse;
use crate::array::{Array, Element, checked_size, with_float};
use crate::context::{Context, download, upload};
use crate::error::{Error, Result, fail};
use crate::input::Input;
use crate::output::Picture;

#[derive(Debug, clap::Args)]
pub struct Interp {
    /// One column of values, at knots 0, 1, 2, ...; or two, of knots and values
    table: PathBuf,
    /// The points to look up, in any shape; outside the knots the nearest value holds
    queries: PathBuf,
}

impl Interp {
    pub fn run(self, context: &mut Context) -> Result<()> {
        let (table, queries) = (context.open(&self.table)?, context.open(&self.queries)?);
        with_float!(context.float_dtype(&table, &[&queries])?, T => Self::typed::<T>(table, queries, context))
    }

    fn typed<T: Element + Float>(table: Input, queries: Input, context: &mut Context) -> Result<()> {
        let (output, device) = (context.output(None)?, context.device()?);
        let table = upload_table(&device, context.read::<T>(table)?)?;
        let Array { shape, values, .. } = context.read::<T>(queries)?;
        let queries = upload(&device, values)?;
        let interp = device.interp(&table, &queries);
        let values = context.compute(&device, interp.plan(), || interp.run())?;
        context.write(&output, &download(shape, &values)?)
    }
}

#[derive(Debug, clap::Args)]
pub struct Radial {
    /// One column of values, at radii 0, 1, 2, ...; or two, of radii and values
    table: PathBuf,
    /// The image's width and height
    #[arg(long, value_name = "WxH", value_parser = parse::size)]
    size: [usize; 2],
    /// The centre's column and row, from 0 [default: the middle]
    #[arg(long, value_name = "X,Y", value_parser = parse::pair, allow_hyphen_values = true)]
    center: Option<[f64; 2]>,
    /// A pixel's side, in the unit of the radii
    #[arg(long, value_name = "S", default_value = "1", value_parser = parse::positive, allow_hyphen_values = true)]
    pixel_size: f64,
}

impl Radial {
    pub fn run(self, context: &mut Context) -> Result<()> {
        checked_size("an image", self.size[0], self.size[1])?;
        let table = context.open(&self.table)?;
        with_float!(context.float_dtype(&table, &[])?, T => self.typed::<T>(table, context))
    }

    fn typed<T: Element + Float>(self, table: Input, context: &mut Context) -> Result<()> {
        let (output, device) = (context.output(Some(Picture::Image))?, context.device()?);
        let table = upload_table(&device, context.read::<T>(table)?)?;
        let [width, height] = self.size;
        let radial = device.radial(&table, width, height).pixel_size(self.pixel_size);
        let radial = self.center.into_iter().fold(radial, |radial, [x, y]| radial.center(x, y));
        let image = context.compute(&device, radial.plan(), || radial.run())?;
        context.write(&output, &download([height, width], &image)?)
    }
}

fn upload_table<T: Element + Float>(device: &Device, array: Array<T>) -> Result<Table<T>> {
    let name = &array.name;
    let table = match array.table() {
        (_, 1) => Table::even(device, T::of_f64(0.0), T::of_f64(1.0), &array.values),
        (_, 2) => {
            let (knots, values): (Vec<T>, Vec<T>) =
                array.values.chunks(2).map(|row| (row[0], row[1])).unzip();
            // The library would refuse these too, but knows no lines.
            let is_sound =
                |row: usize| knots[row].into().is_finite() && (row == 0 || knots[row - 1] < knots[row]);
            if let Some(row) = (0..knots.len()).find(|&row| !is_sound(row)) {
                let (place, knot, dtype) = (array.locate(row), knots[row], T::DTYPE);
                fail!(
                    "{name}: {place}: knots must be finite and increase as {dtype}, but knot {row} is {knot:?}"
                );
            }
            Table::new(device, &knots, &values)
        }
        _ => fail!(
            "{name}: expected one column of values, or two of knots and values, but it is {}; see `--columns`",
            array.describe()
        ),
    };
    table.map_err(|error| Error::from(error).within(name))
}
