//! `amalgam verdicts`.

use amalgam_common::{Error, Result};
use amalgam_proto::Logged;
use amalgam_proto::v1::verifier_client::VerifierClient;
use amalgam_proto::v1::{
    GetVerdictRequest, ListVerdictsRequest, VerdictFilter, VerdictRecord, WatchVerdictsRequest,
};
use amalgam_verifier::Receipt;

use crate::receipt_file::Wanted;
use crate::report::{Report, is_read};
use crate::transport::Transport;

#[derive(clap::Args)]
#[command(mut_arg("receipt", |arg| arg.requires("id")))]
pub struct Args {
    /// The verifier daemon
    #[arg(long, value_name = "URL")]
    verifier: String,
    /// Only this verdict, and exit with it
    #[arg(long, conflicts_with_all = ["after", "limit", "watch", "statement", "context", "prover"])]
    id: Option<u64>,
    #[command(flatten)]
    receipt: Wanted,
    /// Only those with a higher id [default: 0, and with --watch the latest]
    #[arg(long, value_name = "ID")]
    after: Option<u64>,
    /// Stop after this many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Wait for new ones
    #[arg(long)]
    watch: bool,
    /// Only those on the statement with this name or digest
    #[arg(long, value_name = "NAME")]
    statement: Option<String>,
    /// Only those with this context
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,
    /// Only those from the certificate with this name
    #[arg(long, value_name = "NAME")]
    prover: Option<String>,
    /// Print each as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    transport: Transport,
}

fn report(verdict: &VerdictRecord) -> Result<Report> {
    let receipt = Receipt::parse("a verdict", verdict.receipt.as_bytes())
        .map_err(|error| Error::Protocol(error.to_string()))?;
    Ok(Report::of_record(receipt.unverified()))
}

pub fn run(args: &Args) -> Result<bool> {
    let (receipt, connection) =
        (args.receipt.prepare()?, args.transport.connect(&args.verifier, "verifier")?);
    let mut client = VerifierClient::new(connection.channel());
    if let Some(id) = args.id {
        let verdict = connection.call(client.get_verdict(GetVerdictRequest { id }))?;
        return receipt.conclude(report(&verdict)?, Logged::new(id, verdict.receipt), args.json);
    }
    let filter = Some(VerdictFilter {
        statement: args.statement.clone(),
        context: args.context.clone(),
        prover: args.prover.clone(),
    });
    let mut left = args.limit.unwrap_or(u64::MAX);
    // Nothing is left to do once the reader has gone.
    let show = |verdict: &VerdictRecord, left: u64| {
        is_read(report(verdict)?.logged(Some(verdict.id)).line(args.json))
            .map(|is_read| if is_read { left.saturating_sub(1) } else { 0 })
    };
    if args.watch {
        let mut verdicts =
            connection.call(client.watch_verdicts(WatchVerdictsRequest { after_id: args.after, filter }))?;
        while left > 0 {
            let ended = || Error::Network("the verifier ended the watch".into());
            left = show(&connection.next(&mut verdicts)?.ok_or_else(ended)?, left)?;
        }
        return Ok(true);
    }
    let mut after_id = args.after.unwrap_or(0);
    while left > 0 {
        let request =
            ListVerdictsRequest { after_id, page_size: left.min(1000) as u32, filter: filter.clone() };
        let page = connection.call(client.list_verdicts(request))?;
        left = page.verdicts.iter().try_fold(left, |left, verdict| show(verdict, left))?;
        match page.verdicts.last() {
            Some(last) if page.more && last.id > after_id => after_id = last.id,
            _ => break,
        }
    }
    Ok(true)
}
