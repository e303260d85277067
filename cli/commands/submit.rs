//! `amalgam submit`.

use std::io::Read;
use std::path::PathBuf;
use std::time::Instant;

use amalgam_common::proof::ProofFile;
use amalgam_common::{FileError, Result};

use crate::receipt_file::Wanted;
use crate::report::Report;
use crate::transport::Transport;
use crate::upload;

/// More than any header takes.
const START: u64 = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// The proof file, or - for standard input
    proof: PathBuf,
    /// The verifier daemon
    #[arg(long, value_name = "URL")]
    verifier: String,
    #[command(flatten)]
    receipt: Wanted,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    transport: Transport,
}

pub fn run(args: &Args) -> Result<bool> {
    let (start, address, receipt) =
        (Instant::now(), args.transport.address(&args.verifier)?, args.receipt.prepare()?);
    // Nothing is sent unless it is a proof: a slip of the hand could name the witness.
    let ((name, mut file, size), mut first) = (upload::sized(&args.proof)?, Vec::new());
    file.by_ref().take(START).read_to_end(&mut first).map_err(|e| FileError::new(&name, e))?;
    let header = ProofFile::open(&name, &first[..])?.header().clone();
    let verdict = amalgam_proto::submit(
        &address,
        &name,
        (first.chain(file), size),
        args.transport.timeout,
        &Default::default(),
    )?;
    let soundness_bits = verdict.accepted.then_some(verdict.soundness_bits);
    let report = Report::new(verdict.printable_reason(), header.statement, start.elapsed())
        .of_file(&header, soundness_bits);
    receipt.conclude(report, verdict.logged(), args.json)
}
