//! One module for each command.

mod bench;
mod bench_files;
mod certs;
mod check;
mod demo;
mod example;
mod health;
mod inspect;
mod job;
mod prove;
mod prover;
mod receipt;
mod registry;
mod submit;
mod verdicts;
mod verifier;
mod verify;

use amalgam_common::{Error, Result};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Watch one process prove to another that it knows a SHA-256 preimage
    Demo,
    /// Write a ready statement with its public values and witness
    Example(example::Args),
    /// Show a statement's format, size, inputs and digest, or what a proof or a receipt says of itself
    Inspect(inspect::Args),
    /// Evaluate a statement in the clear, and name the first output, constraint or line that fails
    Check(check::Args),
    /// Prove a statement to a verifier or into a file, here or through a prover daemon
    Prove(prove::Args),
    /// Check a proof file, or take one interactive proof, and exit with the verdict
    Verify(verify::Args),
    /// Send a proof file to a verifier daemon
    Submit(submit::Args),
    /// Run the verifier daemon
    Verifier(verifier::Args),
    /// Run the prover daemon
    Prover(prover::Args),
    /// Wait for a job of a prover daemon, look at it, or cancel it
    Job(job::Args),
    /// List, get or watch the verdicts of a verifier daemon
    Verdicts(verdicts::Args),
    /// Check a verifier's signed receipt, offline
    Receipt(receipt::Args),
    /// List the statements of a verifier daemon
    Statements(registry::List),
    /// Add a statement to a running verifier daemon
    Register(registry::Register),
    /// Ask either daemon whether it takes work
    Health(health::Args),
    /// Make an authority and certificates for a trial of mutual TLS
    Certs(certs::Args),
    /// Print a script that completes these commands in a shell
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
    /// Measure this host, or a real link
    Bench(bench::Args),
}

impl Command {
    /// Returns false if the statement is false or the proof is rejected.
    pub fn run(self, mut grammar: clap::Command) -> Result<bool> {
        if matches!(
            self,
            Self::Check(_) | Self::Prove(_) | Self::Verify(_) | Self::Verifier(_) | Self::Prover(_)
        ) {
            crate::core_dumps::forbid()
                .map_err(|e| Error::System(format!("cannot turn off core dumps: {e}")))?;
        }
        match self {
            Self::Demo => demo::run(),
            Self::Example(args) => example::run(&args).map(|()| true),
            Self::Inspect(args) => inspect::run(&args).map(|()| true),
            Self::Check(args) => check::run(&args),
            Self::Prove(args) => prove::run(&args),
            Self::Verify(args) => verify::run(&args),
            Self::Submit(args) => submit::run(&args),
            Self::Verifier(args) => verifier::run(&args).map(|()| true),
            Self::Prover(args) => prover::run(&args).map(|()| true),
            Self::Job(args) => job::run(&args),
            Self::Verdicts(args) => verdicts::run(&args),
            Self::Receipt(args) => receipt::run(&args),
            Self::Statements(args) => registry::list(&args).map(|()| true),
            Self::Register(args) => registry::register(&args).map(|()| true),
            Self::Health(args) => health::run(&args),
            Self::Certs(args) => certs::run(&args).map(|()| true),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut grammar, "amalgam", &mut script);
                crate::report::print(String::from_utf8_lossy(&script)).map(|()| true)
            }
            Self::Bench(args) => bench::run(args),
        }
    }
}
