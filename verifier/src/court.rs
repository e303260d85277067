//! What all calls of one verifier share, and the two ends of each proof: admitting it, and recording
//! its verdict.

use std::sync::{Arc, Mutex};

use amalgam_common::Error;
use amalgam_common::interactive::Claim;
use amalgam_daemon::{Gate, Labelled, Metrics, lock};
use amalgam_proto::{Logged, to_status, v1};
use prometheus_client::metrics::histogram::Histogram;
use tokio::sync::Semaphore;
use tonic::Status;

use crate::journal::Journal;
use crate::registry::Entry;
use crate::{Options, Record, Registry, Verdict};

/// As many as the runtime has threads for blocking work.
const READERS: usize = 4;

/// Why a call ended early: for the verifier's caller, and for the prover.
pub(crate) struct Failure {
    pub(crate) error: Error,
    pub(crate) status: Status,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { status: to_status(&error), error }
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        Self { error: Error::Refused(status.message().into()), status }
    }
}

pub(crate) struct Court {
    pub(crate) registry: Mutex<Registry>,
    pub(crate) journal: Option<Journal>,
    pub(crate) gate: Arc<Gate>,
    pub(crate) options: Options,
    /// Turns at reading the log, or the registry.
    pub(crate) readers: Arc<Semaphore>,
    verdicts: Labelled<2>,
    durations: Labelled<1, Histogram>,
}

impl Court {
    pub(crate) fn new(
        registry: Registry,
        journal: Option<Journal>,
        (gate, metrics): (Arc<Gate>, &Metrics),
        options: Options,
    ) -> Self {
        let verdicts = metrics.counters("amalgam_verdicts", "Verdicts, by mode and outcome");
        let durations = metrics.durations("amalgam_proof_seconds", "From the start of a stream to a verdict");
        let readers = Semaphore::new(READERS).into();
        Self { registry: registry.into(), journal, gate, options, readers, verdicts, durations }
    }

    pub(crate) fn journal(&self) -> Result<&Journal, Status> {
        let absent = || Status::failed_precondition("it stores nothing, since it was started without --data");
        self.journal.as_ref().ok_or_else(absent)
    }

    /// Fails unless a new proof could get a verdict.
    pub(crate) fn require_ready(&self) -> Result<(), Status> {
        self.gate.require_open()?;
        self.journal.as_ref().map_or(Ok(()), Journal::require_writable)
    }

    /// The entry that `claim` is about, if its context is allowed.
    pub(crate) fn admit(&self, claim: &Claim) -> Result<Entry, Status> {
        let entry = lock(&self.registry).find(claim)?;
        if self.options.context.as_ref().is_some_and(|context| context != claim.context()) {
            return Err(Status::failed_precondition("the proof's context is not the expected one"));
        }
        self.journal.as_ref().map_or(Ok(()), |journal| journal.admit(claim.context())).map(|()| entry)
    }

    /// Stores `verdict`, and only then gives what the prover is told.
    pub(crate) fn record(&self, verdict: &mut Verdict) -> Result<v1::Verdict, Status> {
        if let Some(journal) = &self.journal {
            let (id, receipt) = journal.append(Record::of(verdict, self.options.order))?;
            verdict.logged = Logged::new(id, receipt);
        }
        let (Logged { id, receipt, .. }, accepted) =
            (verdict.logged.clone().unwrap_or_default(), verdict.rejection.is_none());
        let (mode, outcome) = (("mode", verdict.mode.name()), if accepted { "accepted" } else { "rejected" });
        self.verdicts.get_or_create(&[mode, ("verdict", outcome)]).inc();
        self.durations.get_or_create(&[mode]).observe(verdict.elapsed.as_secs_f64());
        tracing::debug!(id, name = verdict.name, mode = mode.1, prover = verdict.prover, "{outcome}");
        let reason = verdict.rejection.clone().unwrap_or_default();
        Ok(v1::Verdict { accepted, reason, soundness_bits: verdict.soundness_bits, id, receipt })
    }
}
