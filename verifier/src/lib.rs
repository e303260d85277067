//! The verifier: a [`Registry`] of statements, and a [`Server`] that takes proofs of them.

mod admission;
mod court;
mod exchange;
mod journal;
mod queries;
mod receipt;
mod record;
mod registration;
mod registry;
mod server;
mod service;
mod signer;
mod store;
mod submission;
mod verdict;

use std::path::PathBuf;
use std::time::Duration;

use amalgam_common::backend::Workload;
use amalgam_common::field::Modulus;
use amalgam_common::interactive::{LEAST_SECURITY, LinkSpeed, Suite, default_security};
use amalgam_common::statement::BitOrder;
use amalgam_common::{Progress, Result, Workers};
use amalgam_daemon::Settings;
use amalgam_proto::DEFAULT_TIMEOUT;

pub use amalgam_common::interactive::Claim;
pub use receipt::{Receipt, ReceiptKey};
pub use record::Record;
pub use registry::Registry;
pub use server::Server;
pub use verdict::{Mode, Verdict};

/// How to verify.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// If set, the only context that a proof may have.
    pub context: Option<String>,
    /// The least soundness, in bits, of a proof that is taken: by default 40 for an interactive one over
    /// an odd prime, and otherwise 100. It is never below 40.
    pub security: Option<u32>,
    /// How long a prover may be silent, or how far it may fall behind a rate of 1 kB/s.
    pub timeout: Duration,
    /// The most streams at once. One more is refused.
    pub max_proofs: usize,
    /// The same for one name in a certificate or, where there is none, for one address.
    pub max_proofs_per_client: Option<usize>,
    /// The most memory for the correlations that one stream has prepared ahead of its proofs.
    pub max_prepared_bytes: u64,
    /// The threads that all proofs share for their heavy loops.
    pub workers: Workers,
    /// Updated as a proof goes on, and cancelled when the server stops.
    pub progress: Progress,
    /// A folder for the log of verdicts, the key that signs their receipts, and the statements that are
    /// registered over gRPC. Without one there are none of these.
    pub data: Option<PathBuf>,
    /// An Ed25519 key in PEM form, in place of the one that is made in [`data`](Self::data).
    pub receipt_key: Option<PathBuf>,
    /// Refuses an empty context, and any that the log has an accepted proof of.
    pub once_per_context: bool,
    /// How the log writes the public values of a Bristol circuit.
    pub order: BitOrder,
    /// Roles, limits and metrics.
    pub daemon: Settings,
}

impl Options {
    fn require_reachable(&self, workload: &Workload) -> Result<()> {
        Suite::new(workload, LinkSpeed::Slow, self.security_over(workload.modulus())).map(drop)
    }

    fn security_over(&self, modulus: Modulus) -> u32 {
        self.security.unwrap_or(default_security(modulus)).max(LEAST_SECURITY)
    }
}

impl Default for Options {
    fn default() -> Self {
        let (context, security, workers, progress) = Default::default();
        let (timeout, max_proofs, max_prepared_bytes) = (DEFAULT_TIMEOUT, 32, 128 << 20);
        Self {
            context,
            security,
            timeout,
            max_proofs,
            max_prepared_bytes,
            workers,
            progress,
            max_proofs_per_client: None,
            data: None,
            receipt_key: None,
            once_per_context: false,
            order: BitOrder::LsbFirst,
            daemon: Settings::default(),
        }
    }
}
