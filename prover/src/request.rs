//! What a `JobSpec` asks for, checked against the daemon's configuration.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use amalgam_common::interactive::{Claim, LinkSpeed};
use amalgam_common::proof::{self, Code};
use amalgam_common::statement::{BitOrder, Instance};
use amalgam_daemon::Named;
use amalgam_proto::v1::{JobSpec, Mode};
use amalgam_proto::{Address, printable};
use tonic::Status;

use crate::DaemonOptions;

const MAX_KEY: usize = 256;

/// The statements of the daemon's folder, by name and by digest.
pub(crate) struct Catalogue(HashMap<String, Arc<Named>>);

impl Catalogue {
    pub(crate) fn new(statements: Vec<Named>) -> Self {
        let (mut all, statements) =
            (HashMap::new(), statements.into_iter().map(Arc::new).collect::<Vec<_>>());
        for named in &statements {
            all.entry(named.statement.digest().to_string()).or_insert_with(|| named.clone());
        }
        all.extend(statements.into_iter().map(|named| (named.name.clone(), named)));
        Self(all)
    }

    fn get(&self, name: &str) -> Option<&Arc<Named>> {
        self.0.get(name).or_else(|| {
            self.0.get(&name.to_ascii_lowercase()).filter(|named| named.name != name.to_ascii_lowercase())
        })
    }

    /// Whether `name` leaves no doubt about which pinned values are meant.
    fn is_clear(&self, name: &str, named: &Named) -> bool {
        named.name == name
            || self.0.values().all(|other| {
                other.statement.digest() != named.statement.digest() || other.pinned == named.pinned
            })
    }
}

/// A verifier that the daemon may dial.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub(crate) name: String,
    pub(crate) address: Address,
}

pub(crate) enum Method {
    Interactive { verifier: Target, degree: usize, link: LinkSpeed },
    File { verifier: Option<Target>, options: proof::Options },
}

pub(crate) struct Request {
    pub(crate) named: Arc<Named>,
    /// Whether the pinned values stand in for missing ones.
    pub(crate) takes_pin: bool,
    pub(crate) method: Method,
    pub(crate) context: String,
    pub(crate) security: Option<u32>,
    pub(crate) order: BitOrder,
    pub(crate) deadline: Duration,
}

fn invalid(cause: impl ToString) -> Status {
    Status::invalid_argument(cause.to_string())
}

/// A job names a verifier, and never supplies its address.
fn target(name: &str, verifiers: &[Target]) -> Result<Option<Target>, Status> {
    let bare = name.split_once("://").map_or(name, |(_, rest)| rest).trim_end_matches('/');
    let by_address = || verifiers.iter().find(|target| target.address.to_string().eq_ignore_ascii_case(bare));
    match verifiers.iter().find(|target| target.name == name).or_else(by_address) {
        None if !name.is_empty() => {
            Err(Status::not_found(format!("its configuration has no verifier {}", printable(name))))
        }
        found => Ok(found.cloned()),
    }
}

fn method(spec: &JobSpec, named: &Named, daemon: &DaemonOptions) -> Result<Method, Status> {
    let verifiers = &daemon.verifiers[..];
    let verifier = target(&spec.verifier, verifiers)?;
    if Mode::try_from(spec.mode)
        .map_err(|_| Status::unimplemented(format!("unsupported: mode {}", spec.mode)))?
        == Mode::NonInteractive
    {
        let unsupported = |error: amalgam_common::Error| Status::unimplemented(printable(&error.to_string()));
        let code = [Code::ReedSolomon, Code::Spielman].into_iter().find(|code| code.to_string() == spec.code);
        if spec.degree > 1 || spec.slow_link || code.is_none() != spec.code.is_empty() {
            return Err(invalid(
                "a proof file has no degree or link, and its code is reed-solomon or spielman",
            ));
        }
        let mut options = proof::Options::default();
        (options.code, options.workers) = (code, daemon.workers.clone());
        options.low_memory = spec.low_memory || daemon.low_memory;
        options.no_small_values = spec.no_small_values || daemon.no_small_values;
        if !spec.system.is_empty() {
            options.system = spec.system.parse().map_err(unsupported)?;
        }
        proof::require_supported(&named.statement, &options).map_err(unsupported)?;
        return Ok(Method::File { verifier, options });
    }
    if !spec.code.is_empty() || !spec.system.is_empty() || spec.degree as usize > Instance::MAX_DEGREE {
        return Err(invalid(format!(
            "an interactive proof has no code or system, and a degree of at most {}",
            Instance::MAX_DEGREE
        )));
    }
    let verifier = match (verifier, verifiers) {
        (Some(verifier), _) => verifier,
        (None, [only]) => only.clone(),
        (None, all) => {
            return Err(invalid(format!(
                "its configuration has {} verifiers, and the job names none",
                all.len()
            )));
        }
    };
    let link = if spec.slow_link { LinkSpeed::Slow } else { LinkSpeed::Fast };
    Ok(Method::Interactive { verifier, degree: spec.degree.max(1) as usize, link })
}

impl Request {
    pub(crate) fn new(
        spec: &JobSpec,
        catalogue: &Catalogue,
        options: &DaemonOptions,
    ) -> Result<Self, Status> {
        let unknown =
            || Status::not_found(format!("its folder has no statement {}", printable(&spec.statement)));
        let named = catalogue.get(&spec.statement).ok_or_else(unknown)?.clone();
        Claim::check_context(&spec.context).map_err(invalid)?;
        if spec.idempotency_key.len() > MAX_KEY {
            return Err(invalid(format!("the idempotency key is longer than {MAX_KEY} bytes")));
        }
        let deadline = match spec.deadline_seconds {
            0.0 => options.deadline,
            seconds if seconds > 0.0 => {
                Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX).min(options.deadline)
            }
            _ => return Err(invalid("the deadline is not a positive number of seconds")),
        };
        Ok(Self {
            method: method(spec, &named, options)?,
            takes_pin: catalogue.is_clear(&spec.statement, &named),
            named,
            context: spec.context.clone(),
            security: Some(spec.security).filter(|&bits| bits > 0).max(options.security),
            order: if spec.msb_first { BitOrder::MsbFirst } else { options.order },
            deadline,
        })
    }

    pub(crate) fn verifier(&self) -> Option<&Target> {
        match &self.method {
            Method::Interactive { verifier, .. } => Some(verifier),
            Method::File { verifier, .. } => verifier.as_ref(),
        }
    }

    pub(crate) fn mode(&self) -> Mode {
        if let Method::File { .. } = self.method { Mode::NonInteractive } else { Mode::Interactive }
    }
}
