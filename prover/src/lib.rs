//! The client that proves statements to a verifier, and the [`Daemon`] that does so for others.

mod daemon;
mod job;
mod jobs;
mod request;
mod service;
mod session;
mod worker;

use std::io::Read;
use std::time::Duration;

use amalgam_common::backend::{Satisfied, Workload};
use amalgam_common::interactive::{Claim, LinkSpeed, Provable, Suite, default_security};
use amalgam_common::{Progress, Result, Workers};
use amalgam_proto::{Address, DEFAULT_TIMEOUT, Logged, Traffic, v1};

pub use daemon::{Daemon, DaemonOptions};
pub use session::Session;

/// How to prove.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether to save time or traffic.
    pub link: LinkSpeed,
    /// The least soundness, in bits: by default 100 over bits, and 40 over an odd prime. Over an odd
    /// prime it decides the length of the tags.
    pub security: Option<u32>,
    /// How long the verifier may be silent, or how far it may fall behind a rate of 1 kB/s.
    pub timeout: Duration,
    /// The threads to work on.
    pub workers: Workers,
    /// Updated as a proof goes on, which ends if this is cancelled.
    pub progress: Progress,
}

impl Default for Options {
    fn default() -> Self {
        let (link, security, workers, progress) = Default::default();
        Self { link, security, timeout: DEFAULT_TIMEOUT, workers, progress }
    }
}

impl Options {
    fn security_of(&self, workload: &Workload) -> u32 {
        self.security.unwrap_or(default_security(workload.modulus()))
    }
}

/// What came of a proof that the verifier took.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use = "the verifier may have rejected the proof"]
pub struct Outcome {
    /// `None` if the verifier accepted, and otherwise its reason.
    pub rejection: Option<String>,
    /// An attempt at a false statement passes with a chance of at most 2^-`soundness_bits`.
    pub soundness_bits: u32,
    /// What had crossed the stream by the verdict, the set-up and earlier proofs included.
    pub traffic: Traffic,
    /// The verdict's id in the verifier's log, and the text of its receipt, if the verifier has a log.
    pub logged: Option<Logged>,
}

impl Outcome {
    fn of(verdict: &v1::Verdict, soundness_bits: u32, traffic: Traffic) -> Self {
        Self { rejection: verdict.printable_reason(), soundness_bits, traffic, logged: verdict.logged() }
    }
}

/// Proves `relation` to the verifier at `address`, on a stream of its own. The `context` is a nonce
/// or request id, which is bound into the proof and recorded in the verdict. It may be empty.
pub fn prove(
    address: &Address,
    relation: &Satisfied<impl Provable>,
    context: &str,
    options: &Options,
) -> Result<Outcome> {
    let (claim, workload) = (Claim::of(relation.relation(), context)?, relation.workload());
    let suite = Suite::new(workload, options.link, options.security_of(workload))?;
    let mut session = Session::start(address, suite, options)?;
    let outcome = session.prove_claim(&claim, relation)?;
    session.close();
    Ok(outcome)
}

/// Sends the verifier at `address` a proof `file` of `size` bytes. Of the options only the timeout and the
/// progress count. The outcome has the verifier's figure for the soundness, and no traffic.
pub fn submit(address: &Address, file: impl Read, size: u64, options: &Options) -> Result<Outcome> {
    let verdict =
        amalgam_proto::submit(address, "the proof", (file, size), options.timeout, &options.progress)?;
    Ok(Outcome::of(&verdict, verdict.soundness_bits, Traffic::default()))
}
