//! The flags that all commands share. Each command's own are beside its code.

pub mod parse;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use onchip::{BackendKind, DType, Policy};

use crate::input::Separator;
use crate::input::number::Mark;

/// Accepts the names of `choices`, and offers them in help and completions.
pub fn one_of<T: Clone + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let (names, values): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
    PossibleValuesParser::new(names.clone()).try_map(move |name| {
        names.iter().position(|known| *known == name).map(|index| values[index].clone()).ok_or("unknown")
    })
}

/// `--backend`: a backend, or the best.
#[derive(Debug, Clone, Copy)]
pub struct Backend(pub Option<BackendKind>);

fn backends() -> impl Iterator<Item = (&'static str, Backend)> {
    let named = BackendKind::ALL.iter().map(|&kind| (kind.name(), Backend(Some(kind))));
    [("auto", Backend(None))].into_iter().chain(named)
}

const POLICIES: [(&str, Policy); 3] =
    [("auto", Policy::Auto), ("on-chip", Policy::OnChip), ("global", Policy::Global)];
const DTYPES: [DType; 4] = [DType::F32, DType::F64, DType::U32, DType::I32];

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Common options", next_display_order = 100)]
pub struct Common {
    /// Where to run; auto takes a real GPU, else the CPU, unless ONCHIP_BACKEND is set
    #[arg(long, global = true, default_value = "auto", value_parser = one_of(backends()))]
    pub backend: Backend,
    /// The device's index within its backend, as `onchip devices` lists it
    #[arg(long, global = true, value_name = "N")]
    pub device: Option<usize>,
    /// Where scratch arrays go
    #[arg(long, global = true, default_value = "auto", value_parser = one_of(POLICIES))]
    pub scratch: Policy,
    /// The most on-chip memory for one group, such as 49152 or 48KiB
    #[arg(long, global = true, value_name = "BYTES", value_parser = parse::bytes)]
    pub on_chip_limit: Option<u64>,
    /// Print the device, the plan and the time on standard error
    #[arg(long, global = true)]
    pub explain: bool,
    /// The type to compute in [default: a .npy file's own, else f64]
    #[arg(long, global = true, value_parser = one_of(DTYPES.map(|dtype| (dtype.name(), dtype))))]
    pub dtype: Option<DType>,
    /// The columns to read from the first file: header names, or numbers from 1
    #[arg(long, global = true, value_name = "A[,B...]", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// The line of the first file's header, or 0 for none [default: detected]
    #[arg(long, global = true, value_name = "LINE")]
    pub header: Option<usize>,
    /// What separates the columns of text tables [default: detected]
    #[arg(long, global = true)]
    pub separator: Option<Separator>,
    /// The decimal mark of text tables [default: detected]
    #[arg(long, global = true, value_name = "MARK")]
    pub decimal: Option<Mark>,
    /// Write the result to a .npy, .csv, .tsv, .txt, .bin or .png file
    #[arg(short, long, global = true, value_name = "FILE")]
    pub output: Option<PathBuf>,
}
