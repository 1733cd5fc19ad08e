//! `onchip histogram`

use std::path::PathBuf;

use onchip::DType;
use onchip::ops::Bins;

use crate::args::parse;
use crate::array::{Array, Element, with_float, with_type};
use crate::context::{Context, download, upload};
use crate::error::{Result, count, fail};
use crate::input::Input;
use crate::output::Picture;

/// The library's limit, which holds here before any file is read.
const MAX_BINS: i64 = Bins::<f32>::MAX_COUNT as i64;

#[derive(Debug, clap::Args)]
pub struct Histogram {
    /// The samples, in any shape
    file: PathBuf,
    /// The number of even bins
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_BINS))]
    bins: u32,
    /// The first edge and the last [default: the finite minimum and maximum]
    #[arg(long, value_name = "LO,HI", value_parser = parse::pair, allow_hyphen_values = true)]
    range: Option<[f64; 2]>,
    /// Sum a weight for each sample, instead of counting
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
}

impl Histogram {
    pub fn run(self, context: &mut Context) -> Result<()> {
        let input = context.open(&self.file)?;
        with_type!(context.dtype(&input), T => self.typed::<T>(input, context))
    }

    fn typed<T: Element>(self, input: Input, context: &mut Context) -> Result<()> {
        let weights = self.weights.as_deref().map(|path| context.open(path)).transpose()?;
        let (output, device) = (context.output(Some(Picture::Bars))?, context.device()?);
        let samples = context.read::<T>(input)?;
        let [low, high] = self.range.map_or_else(|| finite_range(&samples), Ok)?;
        let bins = Bins::new(&device, self.bins as usize, low..=high)?;
        context.explain(format_args!("range: {low:?} to {high:?}"));
        let Array { name, values, .. } = samples;
        let samples = upload(&device, values)?;
        let histogram = device.histogram(&bins, &samples);
        let Some(weights) = weights else {
            let counts = context.compute(&device, histogram.plan(), || histogram.run())?;
            return context.write(&output, &download([bins.count()], &counts)?);
        };
        let dtype = context.flags.dtype.filter(|dtype| dtype.is_float()).unwrap_or(weights.dtype());
        with_float!(if device.info().limits.f64 { dtype } else { DType::F32 }, W => {
            let weights = context.read::<W>(weights)?;
            if weights.values.len() != samples.len() {
                let found = count(weights.values.len(), "value");
                fail!("{}: it has {found}, but {name} has {}", weights.name, samples.len());
            }
            let weights = upload(&device, weights.values)?;
            let histogram = histogram.weights(&weights);
            let sums = context.compute(&device, histogram.plan(), || histogram.run())?;
            context.write(&output, &download([bins.count()], &sums)?)
        })
    }
}

/// As NumPy does, a single value gets half a unit on each side.
fn finite_range<T: Element>(samples: &Array<T>) -> Result<[f64; 2]> {
    match samples.finite_range() {
        Some([low, high]) if low == high => Ok([low - 0.5, high + 0.5]),
        Some(range) => Ok(range),
        None => fail!("{}: there is no finite value to take the range from; give `--range`", samples.name),
    }
}
