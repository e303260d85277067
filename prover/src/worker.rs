//! Running jobs: reading the witness, proving, and trying again.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use amalgam_common::backend::Satisfied;
use amalgam_common::interactive::Suite;
use amalgam_common::proof;
use amalgam_common::statement::{Instance, Outline, Public, Statement, Witness};
use amalgam_common::{Error, Progress, Result};
use amalgam_daemon::{Files, Gate, Labelled, Reservation, lock};
use amalgam_proto::v1::file::Role;
use amalgam_proto::{STREAM_BYTES, is_beyond_limit};
use tonic::Status;

use crate::job::{Job, Proof};
use crate::jobs::{Ending, Jobs, Task};
use crate::request::{Method, Request, Target};
use crate::{DaemonOptions, Options, Outcome};

/// The pause after the first failed attempt. It doubles up to the second.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

const POLL: Duration = Duration::from_millis(20);

/// What the daemon's worker threads share.
pub(crate) struct Crew {
    pub(crate) jobs: Arc<Jobs>,
    pub(crate) gate: Arc<Gate>,
    pub(crate) options: DaemonOptions,
    pub(crate) retries: Labelled<1>,
    /// The jobs that have their memory, and so will give it back.
    pub(crate) working: Mutex<usize>,
}

fn ending(error: Error) -> Ending {
    let status = match error {
        Error::Unsatisfied(_) => return Ending::Rejected(format!("{error}; nothing was sent")),
        Error::Cancelled => return Ending::Stopped,
        Error::Usage(_) | Error::File(_) => Status::invalid_argument,
        Error::Unsupported(_) => Status::unimplemented,
        Error::Refused(_) => Status::failed_precondition,
        Error::Busy(_) => Status::resource_exhausted,
        Error::Network(_) => Status::unavailable,
        Error::Protocol(_) | Error::CheckFailed(_) => Status::aborted,
        _ => Status::internal,
    };
    Ending::Failed(status(error.to_string()))
}

fn pause(progress: &Progress, length: Duration) -> Result<()> {
    let start = Instant::now();
    while progress.require_wanted().is_ok() && start.elapsed() < length {
        std::thread::sleep(POLL);
    }
    progress.require_wanted()
}

/// Drops the files, so that only the parsed witness is left.
fn read(request: &Request, files: Files) -> Result<(Public, Witness)> {
    let (statement, order) = (&request.named.statement, request.order);
    let (public, witness) =
        (files.sources(Role::Public, "public file")?, files.sources(Role::Witness, "witness file")?);
    match &request.named.pinned {
        Some(pinned) if public.is_empty() && request.takes_pin => {
            Ok((pinned.clone(), Witness::read(statement, pinned, witness, order)?))
        }
        _ => statement.read_values(public, witness, order),
    }
}

/// What a relation's private streams take while they are read, which no verifier holds.
fn stream_bytes(statement: &Statement) -> u64 {
    let Outline::Gates { fields, .. } = statement.outline() else { return 0 };
    fields.iter().map(|own| 16 * own.private * u64::from(own.modulus.bits().div_ceil(64))).sum()
}

impl Crew {
    /// Runs jobs until the daemon stops.
    pub(crate) fn work(&self) {
        while let Some(Task { job, request, files }) = self.jobs.next() {
            match self.wait_for_memory(&job, &request) {
                Ok(memory) => {
                    let run =
                        AssertUnwindSafe(|| self.run(&job, &request, files, memory).unwrap_or_else(ending));
                    let ending =
                        catch_unwind(run).unwrap_or(Ending::Failed(Status::internal("the prover failed")));
                    self.jobs.end(&job, ending);
                    *lock(&self.working) -= 1;
                }
                Err(ending) => self.jobs.end(&job, ending),
            }
        }
    }

    fn options(&self, request: &Request, progress: Progress) -> Options {
        let link =
            if let Method::Interactive { link, .. } = request.method { link } else { Default::default() };
        Options {
            link,
            security: request.security,
            timeout: self.options.timeout,
            workers: self.options.workers.clone(),
            progress,
        }
    }

    fn wait_for_memory(&self, job: &Job, request: &Request) -> Result<Reservation, Ending> {
        let (statement, options) = (&request.named.statement, self.options(request, job.progress()));
        let bytes = match &request.method {
            &Method::Interactive { degree, link, .. } => {
                let workload = statement.workload();
                let suite = Suite::new(&workload, link, options.security_of(&workload)).map_err(ending)?;
                suite.working_bytes(&workload).saturating_add(statement.working_bytes(degree))
            }
            Method::File { options, .. } => proof::working_bytes(statement, options).map_err(ending)?[0],
        };
        let bytes = bytes.saturating_add(stream_bytes(statement));
        loop {
            let mut working = lock(&self.working);
            let may_get_room = *working > 0 || self.jobs.has_new_file();
            match self.jobs.reserve(&self.gate, bytes.saturating_add(STREAM_BYTES)) {
                Ok(memory) => {
                    *working += 1;
                    return Ok(memory);
                }
                Err(refusal) if may_get_room && !is_beyond_limit(&refusal) => drop(working),
                Err(refusal) => return Err(Ending::Failed(refusal)),
            }
            pause(&options.progress, POLL).map_err(ending)?;
        }
    }

    fn run(&self, job: &Job, request: &Request, files: Files, mut memory: Reservation) -> Result<Ending> {
        job.progress().require_wanted()?;
        let ((public, witness), context) = (read(request, files)?, &request.context);
        let instance = Instance::new(&request.named.statement, &public, Some(&witness))?;
        let outcome = match &request.method {
            Method::Interactive { verifier, degree, .. } => {
                let instance = Satisfied::check(instance.with_degree(*degree)?)?;
                self.persist(job, verifier, || {
                    crate::prove(&verifier.address, &instance, context, &self.options(request, job.restart()))
                })?
            }
            Method::File { verifier, options } => {
                let mut options = options.clone();
                (options.security, options.progress) = (request.security, job.progress());
                let proof = proof::prove(&Satisfied::check(instance)?, context, &options)?;
                drop(witness);
                memory.shrink_to(proof.bytes.len() as u64);
                let file = Arc::new(Proof { bytes: proof.bytes, _memory: memory });
                *lock(&job.proof) = Some(file.clone());
                job.state.send_modify(|job| {
                    (job.proof_bytes, job.soundness_bits) = (file.bytes.len() as u64, proof.soundness_bits)
                });
                let Some(verifier) = verifier else { return Ok(Ending::Succeeded) };
                let (bytes, options) = (&file.bytes[..], self.options(request, options.progress));
                self.persist(job, verifier, || {
                    crate::submit(&verifier.address, bytes, bytes.len() as u64, &options)
                })?
            }
        };
        job.state.send_modify(|job| {
            (job.soundness_bits, job.bytes_sent, job.bytes_received) =
                (outcome.soundness_bits, outcome.traffic.sent, outcome.traffic.received);
            let logged = outcome.logged.unwrap_or_default();
            (job.verdict_id, job.receipt) = (logged.id, logged.receipt);
        });
        Ok(outcome.rejection.map_or(Ending::Succeeded, Ending::Rejected))
    }

    /// Makes attempts, each with a connection and coins of its own, while the network fails or the
    /// verifier is busy. A verifier that has failed a check never gets another try at the witness.
    fn persist(
        &self,
        job: &Job,
        verifier: &Target,
        attempt: impl Fn() -> Result<Outcome>,
    ) -> Result<Outcome> {
        let (mut attempts, mut longest) = (0, FIRST_PAUSE);
        loop {
            attempts += 1;
            job.state.send_modify(|job| job.attempts = attempts);
            let (cause, error) = match attempt() {
                Err(error @ Error::Network(_)) if attempts < self.options.attempts => ("network", error),
                Err(error @ Error::Busy(_)) if attempts < self.options.attempts => ("busy", error),
                outcome => return outcome,
            };
            self.retries.get_or_create(&[("cause", cause)]).inc();
            tracing::warn!(job = job.id, verifier = verifier.name, attempts, "will try again: {error}");
            job.state.send_modify(|job| job.reason = error.to_string());
            // The jitter keeps the provers of a verifier that comes back from all calling at once.
            let jitter = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX);
            pause(&job.progress(), longest.mul_f64(1.0 - jitter / 2.0))?;
            longest = LONGEST_PAUSE.min(2 * longest);
        }
    }
}
