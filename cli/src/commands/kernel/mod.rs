//! The commands that take a WGSL kernel.

mod arguments;
mod check;
mod emit;
mod layout;
mod run;

use std::path::Path;

pub use check::Check;
pub use emit::Emit;
use onchip::Kernel;
pub use run::Run;

use crate::args::parse;
use crate::context::Context;
use crate::error::{Result, fail};

/// What makes one kernel of a WGSL file.
#[derive(Debug, clap::Args)]
pub struct Choices {
    /// The entry point, if the file has several
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// Set an override
    #[arg(long, value_name = "OVERRIDE=VALUE", value_parser = parse::setting)]
    set: Vec<(String, f64)>,
}

impl Choices {
    pub fn build(&self, path: &Path, context: &mut Context) -> Result<Kernel> {
        if let Some(name) = repeated(&self.set) {
            fail!("`--set` gives `{name}` twice");
        }
        let stream = context.stream(path)?;
        let name = stream.name.clone();
        let source =
            stream.into_text(Kernel::MAX_SOURCE_BYTES as u64).map_err(|error| error.within(&name))?;
        let builder =
            self.entry.iter().fold(Kernel::wgsl(source).named(name), |builder, entry| builder.entry(entry));
        Ok(self.set.iter().fold(builder, |builder, (name, value)| builder.set(name, *value)).build()?)
    }
}

/// The first name that is given twice.
fn repeated<T>(pairs: &[(String, T)]) -> Option<&str> {
    let mut seen = std::collections::HashSet::new();
    pairs.iter().map(|(name, _)| name.as_str()).find(|&name| !seen.insert(name))
}
