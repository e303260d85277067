//! The calls that read the log. SQLite blocks, so they do that off the network thread.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use amalgam_daemon::Client;
use amalgam_proto::v1::{
    ListVerdictsRequest, ListVerdictsResponse, VerdictFilter, VerdictRecord, WatchVerdictsRequest,
};
use futures_util::stream::try_unfold;
use tokio::sync::watch;
use tonic::Status;
use tonic::codegen::BoxStream;

use crate::court::Court;

const DEFAULT_PAGE: u32 = 100;
const MOST_PAGE: u32 = 1000;

/// What a watcher that does not read has waiting in memory.
const WATCH_PAGE: usize = 16;

/// How often a watcher looks whether the daemon has stopped.
const POLL: Duration = Duration::from_millis(200);

pub(crate) async fn blocking<T: Send + 'static>(
    court: &Arc<Court>,
    work: impl FnOnce(&Court) -> Result<T, Status> + Send + 'static,
) -> Result<T, Status> {
    // Work that has been spawned runs even if its call is dropped, so the wait comes first.
    let (turn, court) = (court.readers.clone().acquire_owned().await, court.clone());
    let done = tokio::task::spawn_blocking(move || (work(&court), turn).0).await;
    done.map_err(|_| Status::internal("the verifier failed; its log says why"))?
}

pub(crate) fn list(court: &Court, request: ListVerdictsRequest) -> Result<ListVerdictsResponse, Status> {
    let (journal, filter) = (court.journal()?, request.filter.unwrap_or_default());
    let most = if request.page_size == 0 { DEFAULT_PAGE } else { request.page_size.min(MOST_PAGE) };
    let (verdicts, until) = journal.page(request.after_id, &filter, most as usize)?;
    Ok(ListVerdictsResponse {
        more: !verdicts.is_empty() && !journal.page(until, &filter, 1)?.0.is_empty(),
        verdicts,
    })
}

/// It reads from the log itself, so however slow it is, it misses nothing and holds up no proof.
struct Watcher {
    court: Arc<Court>,
    filter: VerdictFilter,
    last_id: watch::Receiver<u64>,
    until: u64,
    unsent: VecDeque<VerdictRecord>,
}

impl Watcher {
    async fn next(mut self) -> Result<Option<(VerdictRecord, Self)>, Status> {
        loop {
            if let Some(verdict) = self.unsent.pop_front() {
                return Ok(Some((verdict, self)));
            }
            // This comes first, so that the verdicts of the proofs that are drained are still told.
            let has_stopped = self.court.options.progress.require_wanted().is_err();
            if *self.last_id.borrow_and_update() > self.until {
                let (after, filter) = (self.until, self.filter.clone());
                let page =
                    blocking(&self.court, move |court| court.journal()?.page(after, &filter, WATCH_PAGE))
                        .await?;
                (self.unsent, self.until) = (page.0.into(), page.1);
            } else if has_stopped {
                return Err(Status::unavailable("the verifier has shut down"));
            } else {
                let _ = tokio::time::timeout(POLL, self.last_id.changed()).await;
            }
        }
    }
}

pub(crate) fn watch(
    court: &Arc<Court>,
    request: WatchVerdictsRequest,
    client: Client,
) -> Result<BoxStream<VerdictRecord>, Status> {
    let (last_id, filter) = (court.journal()?.watch(), request.filter.unwrap_or_default());
    let until = request.after_id.unwrap_or_else(|| *last_id.borrow());
    let watcher = Watcher { court: court.clone(), filter, last_id, until, unsent: VecDeque::new() };
    court.gate.stream(client, try_unfold(watcher, Watcher::next))
}
