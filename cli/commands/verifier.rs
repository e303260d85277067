//! `amalgam verifier`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use amalgam_common::{FileError, Result};
use amalgam_daemon::Role;
use amalgam_verifier::{Options, Registry, Server};

use crate::flags::{Order, Party};
use crate::operation::{Operation, announce};
use crate::report::{MOST_LOGGED_BITS, Report};

#[derive(clap::Args)]
pub struct Args {
    /// Where to listen: HOST:PORT. Port 0 picks a free port
    #[arg(long, value_name = "ADDR")]
    listen: String,
    /// A folder of statements. NAME.public.json pins the public values of NAME
    #[arg(long, value_name = "DIR")]
    statements: PathBuf,
    /// Keep the log of verdicts, the key for receipts and registered statements in this folder
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Sign receipts with this Ed25519 key in PEM form [default: one that is made in --data]
    #[arg(long, value_name = "FILE")]
    receipt_key: Option<PathBuf>,
    /// Accept each context only once, and no proof without one
    #[arg(long)]
    once_per_context: bool,
    #[command(flatten)]
    order: Order,
    /// The most proofs to take at once
    #[arg(long, value_name = "N", default_value = Options::default().max_proofs.to_string())]
    max_proofs: NonZeroUsize,
    /// The same for each client [default: no further limit]
    #[arg(long, value_name = "N")]
    max_proofs_per_client: Option<NonZeroUsize>,
    /// Who may send proofs: names in certificates, or * for anyone who can connect
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_prove: Vec<String>,
    /// Who may read all verdicts
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_read: Vec<String>,
    /// Who may register statements
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow_register: Vec<String>,
    /// Print each verdict as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    party: Party,
    #[command(flatten)]
    operation: Operation,
}

pub fn run(args: &Args) -> Result<()> {
    let roles = [
        (Role::Prove, &*args.allow_prove),
        (Role::Read, &args.allow_read),
        (Role::Register, &args.allow_register),
    ];
    let (address, mut options) =
        (args.party.transport.address(&args.listen)?, args.party.verifier_options()?);
    let (order, json) = (args.order.get(), args.json);
    options.daemon = args.operation.start(&args.party.transport, &roles)?;
    options.max_proofs = args.max_proofs.get();
    options.max_proofs_per_client = args.max_proofs_per_client.map(NonZeroUsize::get);
    (options.data, options.receipt_key) = (args.data.clone(), args.receipt_key.clone());
    (options.once_per_context, options.order) = (args.once_per_context, order);
    let registry = Registry::load(&args.statements, order)?;
    if registry.is_empty() && args.data.is_none() {
        return Err(FileError::new(args.statements.display(), "the folder has no statements").into());
    }
    let server = Server::bind(&address, registry, options)?;
    let shutdown = announce(server.address(), server.metrics_address())?;
    server.serve_until(&shutdown, move |verdict| {
        let line = Report::of_verdict(verdict, order, MOST_LOGGED_BITS).line(json);
        if let Err(error) = writeln!(std::io::stdout(), "{line}") {
            tracing::error!("cannot print this verdict ({error}): {line}");
        }
    });
    Ok(())
}
