//! What the verifier decided.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use amalgam_common::interactive::Claim;
use amalgam_common::statement::Public;
use amalgam_proto::{Logged, Traffic};

/// How a proof came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// On a `Prove` stream.
    Interactive,
    /// As a file.
    NonInteractive,
}

impl Mode {
    /// `interactive` or `non-interactive`.
    pub fn name(self) -> &'static str {
        if self == Self::Interactive { "interactive" } else { "non-interactive" }
    }
}

/// The decision on one proof.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    /// `None` if the proof is accepted, and otherwise the check that it failed.
    pub rejection: Option<String>,
    /// How it came.
    pub mode: Mode,
    /// The name of the statement, or of its pinned values, in the registry.
    pub name: String,
    /// The digests and the context that the proof is bound to.
    pub claim: Claim,
    /// The public values of a statement file. A relation has its own in it, and those of a rejected
    /// file are not kept.
    pub public: Option<Arc<Public>>,
    /// Whether the registry fixed them. If not, the prover chose them.
    pub pinned: bool,
    /// An attempt at a false statement passes with a chance of at most 2^-`soundness_bits`. It is
    /// 0 for a file that is rejected.
    pub soundness_bits: u32,
    /// The name in the prover's certificate.
    pub prover: Option<String>,
    /// Its id in the log, and the text of its receipt, if there is a log.
    pub logged: Option<Logged>,
    /// When the decision was made.
    pub time: SystemTime,
    /// How long the stream had been open then.
    pub elapsed: Duration,
    /// What had crossed the stream then.
    pub traffic: Traffic,
}
