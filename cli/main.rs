//! The `amalgam` command: arguments, progress and printing.

mod child;
mod commands;
mod config;
mod core_dumps;
mod flags;
mod operation;
mod pending;
mod progress;
mod proof_file;
mod receipt_file;
mod report;
mod transport;
mod upload;

use std::io::Write;
use std::process::ExitCode;

use amalgam_common::{Error, Result};
use clap::{CommandFactory, FromArgMatches, Parser};

const EXIT_CODES: &str = "\
Exit codes:
  0  true, or accepted
  1  false, or rejected
  2  bad usage, a bad file, or an unsupported feature
  3  the peer or the network failed, or the peer refused";

/// Prove that you know a secret that satisfies a circuit, and reveal nothing else.
///
/// Start with `amalgam demo`.
#[derive(Parser)]
#[command(name = "amalgam", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn run() -> Result<bool> {
    let grammar = config::with_environment(Cli::command());
    let matches = grammar.clone().get_matches_from(config::arguments(&grammar)?);
    amalgam_common::simd_level()?;
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command.run(grammar)
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: {error}");
            ExitCode::from(match error {
                Error::Unsatisfied(_) | Error::Rejected(_) => 1,
                Error::CheckFailed(_)
                | Error::Refused(_)
                | Error::Busy(_)
                | Error::Protocol(_)
                | Error::Network(_) => 3,
                _ => 2,
            })
        }
    }
}
