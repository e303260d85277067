//! `amalgam statements` and `amalgam register`.

use std::path::PathBuf;

use amalgam_common::statement::BitOrder;
use amalgam_common::{Error, Result};
use amalgam_proto::v1::file::Role;
use amalgam_proto::v1::verifier_client::VerifierClient;
use amalgam_proto::v1::{ListStatementsRequest, RegisterStatementRequest, Registration, StatementInfo};
use amalgam_proto::{Upload, printable};
use serde_json::json;

use crate::flags::{self, Order};
use crate::report::print;
use crate::transport::Transport;
use crate::upload;

#[derive(clap::Args)]
pub struct List {
    /// The verifier daemon
    #[arg(long, value_name = "URL")]
    verifier: String,
    /// Print each statement as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    transport: Transport,
}

#[derive(clap::Args)]
pub struct Register {
    /// The statement: Bristol, circom .r1cs, SIEVE IR or .poly, gzipped or not
    statement: PathBuf,
    /// Its name in the registry [default: that of the file, without the extension]
    #[arg(long)]
    name: Option<String>,
    /// Pin these public values: JSON or NAME=FILE.npy. May be repeated
    #[arg(long, value_name = "FILE")]
    public: Vec<PathBuf>,
    /// Take proofs of it with whatever public values a prover has
    #[arg(long, conflicts_with = "public")]
    any_public: bool,
    #[command(flatten)]
    order: Order,
    #[command(flatten)]
    to: List,
}

fn show(
    StatementInfo { name, statement, public_digest, format, field }: &StatementInfo,
    json: bool,
) -> Result<()> {
    let pin = Some(public_digest).filter(|digest| !digest.is_empty());
    if json {
        return print(
            json!({"name": name, "statement": statement, "pinned": pin.is_some(), "public_digest": pin, "format": format, "field": field}),
        );
    }
    print(printable(&format!(
        "{statement}  {:6}  {format:15}  {name}",
        if pin.is_some() { "pinned" } else { "open" }
    )))
}

pub fn list(args: &List) -> Result<()> {
    let (connection, mut after_name) = (args.transport.connect(&args.verifier, "verifier")?, String::new());
    loop {
        let request = ListStatementsRequest { after_name: after_name.clone() };
        let page = connection.call(VerifierClient::new(connection.channel()).list_statements(request))?;
        page.statements.iter().try_for_each(|info| show(info, args.json))?;
        match page.statements.last() {
            Some(last) if page.more && last.name > after_name => after_name = last.name.clone(),
            _ => return Ok(()),
        }
    }
}

pub fn register(args: &Register) -> Result<()> {
    if !args
        .public
        .iter()
        .map(|argument| flags::split_variable(argument).1)
        .chain([&*args.statement])
        .all(|path| path.is_file() || !path.exists() && path != "-")
    {
        return Err(Error::Usage("what is registered is read twice, so it must be in regular files".into()));
    }
    // Nothing is sent unless it is what it should be: a slip of the hand could name the witness.
    let statement = flags::read_statement(&args.statement)?;
    flags::demanded_public(&statement, &args.public, args.any_public, args.order)?;
    let file = args.statement.file_name().unwrap_or_default().to_string_lossy();
    let plain = file.strip_suffix(".gz").unwrap_or(&file);
    let name = args.name.as_deref().unwrap_or(plain.rsplit_once('.').map_or(plain, |(stem, _)| stem)).into();
    let (files, bytes) = upload::gather(&[
        (Role::Statement, std::slice::from_ref(&args.statement)),
        (Role::Public, &args.public),
    ])?;
    let header = RegisterStatementRequest::from_header(Registration {
        name,
        files,
        msb_first: args.order.get() == BitOrder::MsbFirst,
    });
    let info = args.to.transport.connect(&args.to.verifier, "verifier")?.upload(
        header,
        ("the files", bytes),
        |channel, chunks| async { VerifierClient::new(channel).register_statement(chunks).await },
    )?;
    show(&info, args.to.json)
}
