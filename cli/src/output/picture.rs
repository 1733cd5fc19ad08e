//! Results as 8-bit grey PNG files.

use std::io::{self, Write};

use super::Cell;
use crate::array::Array;

const CHART_WIDTH: usize = 1024;
const CHART_HEIGHT: usize = 512;
const BAR: u8 = 48;
const PAPER: u8 = 255;

/// How a result is drawn.
#[derive(Debug, Clone, Copy)]
pub enum Picture {
    /// A pixel for each element: black at the finite minimum and for NaN, white at the finite maximum.
    Image,
    /// A bar for each element. Where bars share a pixel, the tallest shows.
    Bars,
}

impl Picture {
    pub(super) fn write<T: Cell>(self, array: &Array<T>, out: &mut dyn Write) -> io::Result<()> {
        let [low, high] = array.finite_range().unwrap_or_default();
        match self {
            Self::Image => {
                let (height, width) = array.table();
                encode(width, height, out, |row, column| {
                    (share(array.values[row * width + column].level(), low, high) * 255.0).round() as u8
                })
            }
            Self::Bars => {
                let height =
                    |level| (share(level, low.min(0.0), high.max(0.0)) * CHART_HEIGHT as f64).ceil() as usize;
                let bins = array.values.len();
                let span = |column: usize| {
                    let first = column * bins / CHART_WIDTH;
                    let shown = first..((column + 1) * bins / CHART_WIDTH).max(first + 1).min(bins);
                    let tops = array.values[shown].iter().map(|value| height(value.level()));
                    let (bottom, top) =
                        tops.fold((height(0.0), height(0.0)), |(a, b), top| (a.min(top), b.max(top)));
                    bottom..top
                };
                let spans: Vec<_> = (0..CHART_WIDTH).map(span).collect();
                encode(CHART_WIDTH, CHART_HEIGHT, out, |row, column| {
                    if spans[column].contains(&(CHART_HEIGHT - 1 - row)) { BAR } else { PAPER }
                })
            }
        }
    }
}

/// How far `level` is from `low` towards `high`. Halving first keeps the differences finite.
fn share(level: f64, low: f64, high: f64) -> f64 {
    ((level / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)).clamp(0.0, 1.0)
}

fn encode(
    width: usize,
    height: usize,
    out: &mut dyn Write,
    grey: impl Fn(usize, usize) -> u8,
) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(png::ColorType::Grayscale);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer()?;
    for row in 0..height {
        stream.write_all(&(0..width).map(|column| grey(row, column)).collect::<Vec<_>>())?;
    }
    stream.finish()?;
    Ok(writer.finish()?)
}
