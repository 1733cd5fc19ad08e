//! `onchip completions`

use clap::CommandFactory;

use crate::Cli;
use crate::context::Context;
use crate::error::Result;

#[derive(Debug, clap::Args)]
pub struct Completions {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, context: &Context) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "onchip", &mut script);
        context.print(String::from_utf8_lossy(&script).trim_end())
    }
}
