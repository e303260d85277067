//! `amalgam prove`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use amalgam_common::proof::{self, Code, System};
use amalgam_common::statement::{BitOrder, Instance};
use amalgam_common::{Error, Result};
use amalgam_proto::v1::file::Role;
use amalgam_proto::v1::prover_client::ProverClient;
use amalgam_proto::v1::{JobId, JobSpec, Mode, SubmitJobRequest};
use amalgam_proto::{Traffic, Upload};
use clap::{ArgGroup, ValueEnum};

use super::check::evaluate;
use super::job;
use crate::flags::{self, Effort, Inputs, Link, Party};
use crate::receipt_file::Wanted;
use crate::report::Report;
use crate::{progress, proof_file, upload};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("mode").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Prove interactively to this verifier. With --prover, it is a name or URL from that daemon's configuration
    #[arg(long, value_name = "URL", group = "mode")]
    verifier: Option<String>,
    /// Write a proof that anyone can check to this file
    #[arg(long, value_name = "PROOF", group = "mode", conflicts_with_all = ["degree", "link"])]
    out: Option<PathBuf>,
    /// Have this prover daemon make the proof. STATEMENT may then be a name in its folder
    #[arg(long, value_name = "URL", group = "mode")]
    prover: Option<String>,
    /// With --prover, make a proof file as with --out, but leave it with the daemon, which sends it to any --verifier
    #[arg(long, requires = "prover", conflicts_with_all = ["degree", "link"])]
    non_interactive: bool,
    /// With --prover, a key under which the same request gets the same job
    #[arg(long, value_name = "TEXT", requires = "prover")]
    idempotency_key: Option<String>,
    /// With --prover, how long the job may take
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds, requires = "prover")]
    deadline: Option<Duration>,
    /// With --prover, print the job's id for `amalgam job`, and do not wait
    #[arg(long, requires = "prover", conflicts_with_all = ["out", "receipt"])]
    detach: bool,
    #[command(flatten)]
    receipt: Wanted,
    /// For a proof file, the code of the commitment [default: reed-solomon]
    #[arg(long)]
    code: Option<CodeName>,
    /// For a proof file, the argument: spartan, or for a Boolean circuit aurora, whose proofs are smaller and
    /// slower to make [default: spartan]
    #[arg(long)]
    system: Option<String>,
    #[command(flatten)]
    effort: Effort,
    /// A nonce or request id to bind into the proof and its verdict
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    context: String,
    /// For a Bristol circuit, leave products uncommitted up to this degree, from 1 to 16. A higher
    /// one sends less and computes more
    #[arg(long, value_name = "D", default_value_t = 1)]
    degree: usize,
    /// Whether to save time or traffic
    #[arg(long, default_value = "fast")]
    link: Link,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    party: Party,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum CodeName {
    /// The smaller proof and the faster verifier
    ReedSolomon,
    /// Encoded in linear time, for a proof five times as large
    Spielman,
}

impl Args {
    fn makes_file(&self) -> bool {
        self.out.is_some() || self.non_interactive
    }

    fn system(&self) -> Result<System> {
        self.system.as_deref().map_or(Ok(System::default()), str::parse)
    }

    fn code(&self) -> Option<Code> {
        self.code.map(|code| match code {
            CodeName::ReedSolomon => Code::ReedSolomon,
            CodeName::Spielman => Code::Spielman,
        })
    }
}

pub fn run(args: &Args) -> Result<bool> {
    let misuse = |cause: &str| Err(Error::Usage(cause.into()));
    args.system()?;
    match (&args.prover, &args.out, &args.verifier) {
        _ if !args.makes_file() && (args.code.is_some() || args.system.is_some()) => {
            misuse("--code and --system cannot be used with an interactive proof")
        }
        _ if !args.makes_file() && args.effort.low_memory => {
            misuse("--low-memory is for proof files; an interactive proof always streams")
        }
        (_, _, None) if args.makes_file() && args.receipt.is_wanted() => {
            misuse("only a verifier gives a receipt")
        }
        (Some(url), ..) => through_daemon(args, url),
        (None, Some(path), None) => to_file(args, path)?.print(args.json),
        (None, None, Some(url)) => to_verifier(args, url),
        _ => misuse("--out cannot be used with --verifier; `amalgam submit` sends a proof file"),
    }
}

fn through_daemon(args: &Args, url: &str) -> Result<bool> {
    let Inputs { statement, witness, public, order } = &args.inputs;
    args.inputs.require_one_input()?;
    let (file, receipt) = (args.out.as_deref().map(proof_file::create).transpose()?, args.receipt.prepare()?);
    let address = args.party.transport.address(url)?;
    // A digest, unlike a name, makes sure that the daemon has this very statement.
    let is_name = !(statement.exists() && !statement.is_dir() || statement == Path::new("-"))
        && statement.components().count() == 1;
    let statement = match is_name {
        true => statement.to_string_lossy().into(),
        false => progress::show("reading", None, || flags::read_statement(statement))?.digest().to_string(),
    };
    let (files, bytes) = upload::gather(&[(Role::Public, public), (Role::Witness, witness)])?;
    let spec = JobSpec {
        statement,
        files,
        mode: if args.makes_file() { Mode::NonInteractive } else { Mode::Interactive }.into(),
        verifier: args.verifier.clone().unwrap_or_default(),
        context: args.context.clone(),
        idempotency_key: args.idempotency_key.clone().unwrap_or_default(),
        deadline_seconds: args.deadline.unwrap_or_default().as_secs_f64(),
        security: args.party.security.unwrap_or(0),
        msb_first: order.get() == BitOrder::MsbFirst,
        degree: args.degree.try_into().unwrap_or(u32::MAX),
        slow_link: matches!(args.link, Link::Slow),
        code: args.code().map(|code| code.to_string()).unwrap_or_default(),
        system: args.system.clone().unwrap_or_default(),
        low_memory: args.effort.low_memory,
        no_small_values: args.effort.no_small_values,
    };
    let connection = amalgam_proto::Connection::open(&address, job::PEER, args.party.transport.timeout)?;
    let job = connection.upload(
        SubmitJobRequest::from_header(spec),
        ("the files", bytes),
        |channel, chunks| async { ProverClient::new(channel).submit_job(chunks).await },
    )?;
    if args.detach {
        job::describe(&job, args.json)
    } else {
        job::follow(&connection, JobId { id: job.id }, file, receipt, args.json)
    }
}

fn to_verifier(args: &Args, url: &str) -> Result<bool> {
    let receipt = args.receipt.prepare()?;
    let (start, address, options) =
        (Instant::now(), args.party.transport.address(url)?, args.party.prover_options(args.link)?);
    let (statement, public, witness) = progress::show("reading", None, || args.inputs.read())?;
    let (rejection, soundness_bits, traffic, logged) =
        match evaluate(Instance::new(&statement, &public, Some(&witness))?.with_degree(args.degree)?)? {
            Ok(instance) => {
                let prove = || amalgam_prover::prove(&address, &instance, &args.context, &options);
                let outcome = progress::show("proving", Some(&options.progress), prove)?;
                (outcome.rejection, Some(outcome.soundness_bits), outcome.traffic, outcome.logged)
            }
            Err(cause) => (Some(format!("{cause}; nothing was sent")), None, Traffic::default(), None),
        };
    let report =
        Report::new(rejection, statement.digest(), start.elapsed()).interactive(soundness_bits, traffic);
    receipt.conclude(report, logged, args.json)
}

fn to_file(args: &Args, path: &Path) -> Result<Report> {
    let (start, mut options) = (Instant::now(), proof::Options::default());
    (options.security, options.workers) = (args.party.security, args.party.workers()?);
    (options.system, options.code) = (args.system()?, args.code());
    (options.low_memory, options.no_small_values) = (args.effort.low_memory, args.effort.no_small_values);
    let (statement, public, witness) = progress::show("reading", None, || args.inputs.read())?;
    proof::require_supported(&statement, &options)?;
    let (loaded, mut file) = (start.elapsed(), proof_file::create(path)?);
    let instance = match evaluate(Instance::new(&statement, &public, Some(&witness))?)? {
        Ok(instance) => instance,
        Err(cause) => {
            return Ok(Report::new(
                Some(format!("{cause}; nothing was written")),
                statement.digest(),
                start.elapsed(),
            ));
        }
    };
    let proof = progress::show("proving", Some(&options.progress), || {
        proof::prove(&instance, &args.context, &options)
    })?;
    file.write(&proof.bytes).and_then(|()| file.finish())?;
    let report = Report::new(None, statement.digest(), start.elapsed())
        .of_file(&proof.header, Some(proof.soundness_bits));
    Ok(report.with_costs(loaded).written(path, proof.bytes.len()))
}
