//! The `onchip` program: a thin layer over the library, plus the file formats.

mod args;
mod array;
mod commands;
mod context;
mod error;
mod input;
mod output;
mod progress;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Command, Outcome};
use crate::context::{Context, report};

/// Plan, check and run GPU kernels and operations on files.
#[derive(Debug, Parser)]
#[command(name = "onchip", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: args::Common,
}

const AFTER_HELP: &str = "Files are .npy, Matrix Market or text tables; `-` is standard input.\n\
    Exit status: 0 success; 1 a finding, an overflow or no convergence; 2 bad usage, bad input or a device failure.";

fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    let mut context = Context::new(common);
    let outcome = command.run(&mut context);
    context.progress.finish();
    if outcome.is_ok() {
        context.notes.iter().for_each(|note| report(format_args!("note: {note}")));
    }
    match outcome {
        Ok(Outcome::Success) => ExitCode::SUCCESS,
        Ok(Outcome::Finding(finding)) => {
            report(finding);
            ExitCode::from(1)
        }
        Err(error) => {
            report(format_args!("error: {error}"));
            ExitCode::from(2)
        }
    }
}
