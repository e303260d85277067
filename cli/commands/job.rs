//! `amalgam job`, and following a job of a prover daemon.

use std::path::PathBuf;
use std::time::Duration;

use amalgam_common::{Error, Result};
use amalgam_proto::v1::job::State;
use amalgam_proto::v1::prover_client::ProverClient;
use amalgam_proto::v1::{Job, JobId, Mode};
use amalgam_proto::{Connection, Logged, Traffic, printable};
use serde_json::json;
use tonic::Code;

use crate::pending::Pending;
use crate::receipt_file::{Place, Wanted};
use crate::report::{NON_INTERACTIVE, Report, print};
use crate::transport::Transport;
use crate::{progress, proof_file};

pub const PEER: &str = "prover daemon";

#[derive(clap::Args)]
pub struct Args {
    /// What `amalgam prove --prover URL --detach` printed
    id: String,
    /// The prover daemon
    #[arg(long, value_name = "URL")]
    prover: String,
    /// Print where it stands, and do not wait for its end
    #[arg(long, conflicts_with_all = ["out", "receipt"])]
    status: bool,
    /// Stop it, and print where it stands
    #[arg(long, conflicts_with_all = ["out", "receipt", "status"])]
    cancel: bool,
    /// Write its proof to this file
    #[arg(long, value_name = "PROOF")]
    out: Option<PathBuf>,
    #[command(flatten)]
    receipt: Wanted,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    transport: Transport,
}

pub fn run(args: &Args) -> Result<bool> {
    let (file, receipt) = (args.out.as_deref().map(proof_file::create).transpose()?, args.receipt.prepare()?);
    let (connection, id) = (args.transport.connect(&args.prover, PEER)?, JobId { id: args.id.clone() });
    let mut client = ProverClient::new(connection.channel());
    match (args.status, args.cancel) {
        (true, _) => describe(&connection.call(client.get_job(id))?, args.json),
        (_, true) => describe(&connection.call(client.cancel_job(id))?, args.json),
        _ => follow(&connection, id, file, receipt, args.json),
    }
}

/// Prints a line that starts with the id.
pub fn describe(job: &Job, json: bool) -> Result<bool> {
    let (state, reason) =
        (job.state().as_str_name().trim_start_matches("STATE_").to_lowercase(), printable(&job.reason));
    let Job { id, done, total, attempts, seconds, statement, .. } = job;
    match json {
        true => print(json!({
            "job": id, "state": state, "reason": Some(reason).filter(|reason| !reason.is_empty()),
            "statement": statement, "done": done, "total": total, "attempts": attempts, "seconds": seconds,
        })),
        false if job.state() == State::Running && reason.is_empty() => {
            print(format_args!("{} {state} {}%", printable(id), done.saturating_mul(100) / total.max(&1)))
        }
        false => print(format!("{} {state} {reason}", printable(id)).trim_end()),
    }
    .map(|()| true)
}

fn wait(connection: &Connection, id: &JobId) -> Result<Job> {
    let mut snapshots = connection.call(ProverClient::new(connection.channel()).watch_job(id.clone()))?;
    let mut bar = progress::Remote::default();
    while let Some(job) = connection.next(&mut snapshots)? {
        if job.state() >= State::Succeeded {
            return Ok(job);
        }
        bar.show(job.done, job.total);
    }
    Err(Error::Protocol("the watch ended before the job".into()))
}

fn fetch(connection: &Connection, id: JobId, mut file: Pending, len: u64) -> Result<()> {
    let (mut chunks, mut written) =
        (connection.call(ProverClient::new(connection.channel()).fetch_proof(id))?, 0);
    while written <= len
        && let Some(chunk) = connection.next(&mut chunks)?
    {
        file.write(&chunk.data)?;
        written += chunk.data.len() as u64;
    }
    if written == len {
        file.finish()
    } else {
        Err(Error::Protocol("the proof is not as long as the job says".into()))
    }
}

/// Waits for the job's end, and reports it as `amalgam prove` would.
pub fn follow(
    connection: &Connection,
    id: JobId,
    file: Option<Pending>,
    receipt: Place,
    json: bool,
) -> Result<bool> {
    let job = wait(connection, &id)?;
    // A file that did not reach its verifier can still be submitted later.
    if let Some(file) = file.filter(|_| job.proof_bytes > 0 || job.state() == State::Succeeded) {
        fetch(connection, id, file, job.proof_bytes)?;
    }
    let reason = printable(&job.reason);
    let rejection = match (job.state(), Code::from(job.error_code)) {
        (State::Succeeded, _) => None,
        (State::Rejected, _) => Some(reason),
        (State::Cancelled, _) => return Err(Error::Network("the job was cancelled".into())),
        (_, Code::InvalidArgument | Code::Unimplemented) => {
            return Err(Error::Usage(format!("the job failed: {reason}")));
        }
        _ if job.attempts > 1 => {
            return Err(Error::Network(format!("the job failed after {} attempts: {reason}", job.attempts)));
        }
        _ => return Err(Error::Network(format!("the job failed: {reason}"))),
    };
    let (elapsed, bits) = (
        Duration::try_from_secs_f64(job.seconds).unwrap_or_default(),
        Some(job.soundness_bits).filter(|&bits| bits > 0),
    );
    let report = Report::new(rejection, printable(&job.statement), elapsed);
    let report = match job.mode() {
        Mode::NonInteractive => {
            report.sound_to(bits).with("mode", NON_INTERACTIVE).with("proof_bytes", job.proof_bytes)
        }
        _ => {
            let mut traffic = Traffic::default();
            (traffic.sent, traffic.received) = (job.bytes_sent, job.bytes_received);
            report.interactive(bits, traffic)
        }
    };
    let report = report
        .noting(format!("job {}", printable(&job.id)))
        .with("job", job.id)
        .with("attempts", job.attempts);
    receipt.conclude(report, Logged::new(job.verdict_id, job.receipt), json)
}
