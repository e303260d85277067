//! The prover daemon from binding its port to its end.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use amalgam_common::statement::BitOrder;
use amalgam_common::{Error, FileError, Result, Workers};
use amalgam_daemon::{Host, Settings, Shutdown, Work, read_folder};
use amalgam_proto::v1::prover_server::{ProverServer, SERVICE_NAME};
use amalgam_proto::{Address, DECODED_BYTES, DEFAULT_TIMEOUT};
use ring::hmac;
use tonic::service::Routes;

use crate::jobs::Jobs;
use crate::request::{Catalogue, Target};
use crate::service::Service;
use crate::worker::Crew;

const MOST_PROOFS: usize = 1024;

/// How to run a [`Daemon`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DaemonOptions {
    pub(crate) verifiers: Vec<Target>,
    /// The least soundness of any job, in bits.
    pub security: Option<u32>,
    /// How long a client or a verifier may be silent.
    pub timeout: Duration,
    /// The threads that all jobs share for their heavy loops.
    pub workers: Workers,
    /// Whether every proof file is made with less memory and more time.
    pub low_memory: bool,
    /// Whether every proof file treats small values like any others.
    pub no_small_values: bool,
    /// How the values of a Bristol circuit are read.
    pub order: BitOrder,
    /// The most jobs that run at once, from 1 to 1,024. Each has a thread.
    pub max_proofs: usize,
    /// The most jobs that wait. One more is refused.
    pub max_queue: usize,
    /// How often a job dials its verifier before it fails.
    pub attempts: u32,
    /// The longest that a job may take, queueing included.
    pub deadline: Duration,
    /// How long a job is known after it has ended.
    pub keep: Duration,
    /// The most jobs that are known after they have ended.
    pub max_ended: usize,
    /// Roles, limits and metrics.
    pub daemon: Settings,
}

impl Default for DaemonOptions {
    fn default() -> Self {
        Self {
            verifiers: Vec::new(),
            security: None,
            timeout: DEFAULT_TIMEOUT,
            workers: Workers::default(),
            low_memory: false,
            no_small_values: false,
            order: BitOrder::LsbFirst,
            max_proofs: 2,
            max_queue: 64,
            attempts: 8,
            deadline: Duration::from_secs(3600),
            keep: Duration::from_secs(3600),
            max_ended: 1024,
            daemon: Settings::default(),
        }
    }
}

impl DaemonOptions {
    /// Lets jobs name this verifier. The daemon dials no other.
    pub fn add_verifier(&mut self, name: &str, address: Address) -> Result<()> {
        if name.is_empty() || self.verifiers.iter().any(|other| other.name == name) {
            return Err(Error::Usage(format!("each verifier needs a name of its own, and {name:?} is none")));
        }
        self.verifiers.push(Target { name: name.into(), address });
        Ok(())
    }
}

/// A prover daemon with its port bound. It takes witnesses from applications, and proves them.
pub struct Daemon {
    host: Host,
    service: Service,
}

impl Daemon {
    /// Reads a folder of `statements` like a verifier's, and binds `address`.
    pub fn bind(address: &Address, statements: &Path, options: DaemonOptions) -> Result<Self> {
        if !(1..=MOST_PROOFS).contains(&options.max_proofs) {
            let count = options.max_proofs;
            return Err(Error::Usage(format!("{count} proofs at once: it must be from 1 to {MOST_PROOFS}")));
        }
        let named = read_folder(statements, options.order)?;
        if named.is_empty() {
            return Err(FileError::new(statements.display(), "the folder has no statements").into());
        }
        let host = Host::bind(address, &options.daemon, options.timeout)?;
        let hash_key = hmac::Key::generate(hmac::HMAC_SHA256, &ring::rand::SystemRandom::new())
            .map_err(|_| Error::System("the system's random generator failed".into()))?;
        let crew = Arc::new(Crew {
            jobs: Jobs::new(&options, host.metrics()),
            gate: host.gate(),
            retries: host
                .metrics()
                .counters("amalgam_retries", "Attempts that failed and were made again, by cause"),
            working: Mutex::new(0),
            options,
        });
        let daemon = Self {
            host,
            service: Service { crew: crew.clone(), catalogue: Catalogue::new(named), hash_key },
        };
        for _ in 0..crew.options.max_proofs {
            let crew = crew.clone();
            let thread = std::thread::Builder::new().name("job".into()).spawn(move || crew.work());
            thread.map_err(|e| Error::System(format!("cannot start a thread: {e}")))?;
        }
        Ok(daemon)
    }

    /// The address that was bound.
    pub fn address(&self) -> SocketAddr {
        self.host.address()
    }

    /// The address that was bound for metrics.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.host.metrics_address()
    }

    /// Takes jobs until `shutdown`, and then lets those that it has end.
    pub fn serve_until(self, shutdown: &Shutdown) {
        let jobs = self.service.crew.jobs.clone();
        let routes = Routes::new(ProverServer::new(self.service).max_decoding_message_size(DECODED_BYTES));
        self.host.run(SERVICE_NAME, routes, &*jobs, shutdown);
    }
}

/// The workers end with it.
impl Drop for Service {
    fn drop(&mut self) {
        self.crew.jobs.close();
    }
}

impl Work for Jobs {
    fn tend(&self) -> bool {
        Jobs::tend(self);
        true
    }

    fn is_idle(&self) -> bool {
        Jobs::is_idle(self)
    }

    fn cancel(&self) {
        self.close();
    }
}
