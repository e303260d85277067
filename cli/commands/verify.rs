//! `amalgam verify`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use amalgam_common::interactive::Claim;
use amalgam_common::proof::Demands;
use amalgam_common::statement::{BitOrder, Public, Statement};
use amalgam_common::{Error, Result};
use amalgam_proto::{Address, Traffic};
use amalgam_verifier::{Options, Registry, Server};

use crate::flags::{self, Order, Party};
use crate::report::{Report, print};
use crate::{progress, proof_file};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("mode").required(true))]
pub struct Args {
    /// The statement: Bristol, circom .r1cs, SIEVE IR or .poly, gzipped or not
    statement: PathBuf,
    /// The proof file, or - for standard input
    #[arg(group = "mode")]
    proof: Option<PathBuf>,
    /// Take an interactive proof here: HOST:PORT. Port 0 picks a free port
    #[arg(long, value_name = "ADDR", group = "mode")]
    listen: Option<String>,
    /// The public values that the proof must have: JSON, an .ins file or NAME=FILE.npy. May be repeated
    #[arg(long, value_name = "FILE")]
    public: Vec<PathBuf>,
    /// Take whatever public values the prover has, and print them
    #[arg(long, conflicts_with = "public")]
    any_public: bool,
    #[command(flatten)]
    order: Order,
    /// The context that the proof must have [default: none]
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,
    /// Give up if no prover calls for this long
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds, default_value = flags::DEFAULT_WAIT)]
    wait: Duration,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    party: Party,
}

pub fn run(args: &Args) -> Result<bool> {
    let (start, address) =
        (Instant::now(), args.listen.as_ref().map(|text| args.party.transport.address(text)).transpose()?);
    let statement = progress::show("reading", None, || flags::read_statement(&args.statement))?;
    let pinned = flags::demanded_public(&statement, &args.public, args.any_public, args.order)?;
    let context = args.context.clone().unwrap_or_default();
    Claim::check_context(&context)?;
    let Some(address) = address else {
        return check_file(args, &statement, Demands::new(pinned.as_ref(), Some(&context)), start)?
            .print(args.json);
    };
    let mut options = args.party.verifier_options()?;
    options.context = Some(context);
    let name = args.statement.file_name().unwrap_or_default().to_string_lossy();
    let task = Task { name: &name, statement, pinned, order: args.order.get() };
    task.take_one(&address, options, args.wait)?.print(args.json)
}

fn check_file(args: &Args, statement: &Statement, mut demands: Demands, start: Instant) -> Result<Report> {
    (demands.security, demands.workers) =
        (args.party.security.unwrap_or(demands.security), args.party.workers()?);
    let (loaded, file) = (start.elapsed(), proof_file::open(args.proof.as_deref().unwrap_or("-".as_ref()))?);
    let header = file.header().clone();
    let (rejection, accepted) = match progress::show("verifying", None, || file.verify(statement, &demands)) {
        Ok(accepted) => (None, Some(accepted)),
        Err(Error::Rejected(reason)) => (Some(reason), None),
        Err(error) => return Err(error),
    };
    let report = Report::new(rejection, statement.digest(), start.elapsed());
    let report =
        report.of_file(&header, accepted.as_ref().map(|accepted| accepted.soundness_bits)).with_costs(loaded);
    Ok(match accepted.filter(|_| args.any_public) {
        Some(accepted) => report.with_public(&accepted.public.to_json(args.order.get())),
        None => report,
    })
}

/// The one statement that a process is to verify.
pub struct Task<'a> {
    pub name: &'a str,
    pub statement: Statement,
    pub pinned: Option<Public>,
    pub order: BitOrder,
}

impl Task<'_> {
    pub fn take_one(self, address: &Address, options: Options, wait: Duration) -> Result<Report> {
        let (digest, progress, start) = (self.statement.digest(), options.progress.clone(), Instant::now());
        let mut registry = Registry::default();
        registry.insert(self.name, self.statement, self.pinned)?;
        let server = Server::bind(address, registry, options)?;
        print(format_args!("listening on {}", server.address()))?;
        let reason = match progress::show("verifying", Some(&progress), || server.serve_one(wait)) {
            Ok(verdict) => return Ok(Report::of_verdict(&verdict, self.order, u64::MAX)),
            // The prover came with another claim, or cheated in the set-up: this one is not proved.
            Err(Error::Refused(reason)) => reason,
            Err(Error::CheckFailed(check)) => format!("the {check} failed"),
            Err(error @ Error::Unsupported(_)) => return Err(Error::Protocol(error.to_string())),
            Err(error) => return Err(error),
        };
        Ok(Report::new(Some(reason), digest, start.elapsed()).interactive(None, Traffic::default()))
    }
}
