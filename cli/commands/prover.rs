//! `amalgam prover`.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use amalgam_common::{Error, Result};
use amalgam_daemon::Role;
use amalgam_prover::{Daemon, DaemonOptions};

use crate::flags::{Effort, Order, Party, seconds};
use crate::operation::{Operation, announce};

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen: HOST:PORT. Port 0 picks a free port
    #[arg(long, value_name = "ADDR")]
    listen: String,
    /// A folder of statements. NAME.public.json has the public values for jobs that bring none
    #[arg(long, value_name = "DIR")]
    statements: PathBuf,
    /// A verifier that jobs may name: NAME=URL, or just the URL. No other is dialled. May be repeated
    #[arg(long, value_name = "NAME=URL", value_delimiter = ',')]
    verifier: Vec<String>,
    /// The authorities to trust for verifiers [default: --tls-ca]
    #[arg(long, value_name = "FILE")]
    verifier_ca: Option<PathBuf>,
    /// The certificate to show to verifiers [default: --tls-cert]
    #[arg(long, value_name = "FILE")]
    verifier_cert: Option<PathBuf>,
    /// Its private key
    #[arg(long, value_name = "FILE")]
    verifier_key: Option<PathBuf>,
    /// Who may submit jobs: names in certificates, or * for anyone who can connect
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_submit: Vec<String>,
    #[command(flatten)]
    order: Order,
    #[command(flatten)]
    effort: Effort,
    /// The most jobs to run at once
    #[arg(long, value_name = "N", default_value = DaemonOptions::default().max_proofs.to_string())]
    max_proofs: NonZeroUsize,
    /// The most jobs that wait
    #[arg(long, value_name = "N", default_value = DaemonOptions::default().max_queue.to_string())]
    max_queue: NonZeroUsize,
    /// How often a job dials a verifier that is busy or out of reach
    #[arg(long, value_name = "N", default_value = DaemonOptions::default().attempts.to_string())]
    attempts: NonZeroU32,
    /// The longest that a job may take, queueing included
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = DaemonOptions::default().deadline.as_secs().to_string())]
    deadline: Duration,
    /// How long a job is known after it has ended
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = DaemonOptions::default().keep.as_secs().to_string())]
    keep: Duration,
    /// The most jobs that are known after they have ended
    #[arg(long, value_name = "N", default_value = DaemonOptions::default().max_ended.to_string())]
    max_ended: NonZeroUsize,
    #[command(flatten)]
    party: Party,
    #[command(flatten)]
    operation: Operation,
}

pub fn run(args: &Args) -> Result<()> {
    let (transport, mut options) = (&args.party.transport, DaemonOptions::default());
    let address = transport.address(&args.listen)?;
    options.daemon = args.operation.start(transport, &[(Role::Submit, &args.allow_submit)])?;
    (options.security, options.timeout, options.workers) =
        (args.party.security, transport.timeout, args.party.workers()?);
    (options.max_proofs, options.max_queue, options.max_ended) =
        (args.max_proofs.get(), args.max_queue.get(), args.max_ended.get());
    (options.attempts, options.deadline, options.keep, options.order) =
        (args.attempts.get(), args.deadline, args.keep, args.order.get());
    (options.low_memory, options.no_small_values) = (args.effort.low_memory, args.effort.no_small_values);
    if args.verifier_cert.is_some() != args.verifier_key.is_some() {
        return Err(Error::Usage("--verifier-cert and --verifier-key go together".into()));
    }
    let outward = transport
        .with(args.verifier_ca.as_deref(), args.verifier_cert.as_deref().zip(args.verifier_key.as_deref()));
    for verifier in &args.verifier {
        let (name, url) = verifier.split_once('=').unwrap_or((verifier, verifier));
        options.add_verifier(name.trim(), outward.side_address(url.trim())?)?;
    }
    let daemon = Daemon::bind(&address, &args.statements, options)?;
    let shutdown = announce(daemon.address(), daemon.metrics_address())?;
    daemon.serve_until(&shutdown);
    Ok(())
}
