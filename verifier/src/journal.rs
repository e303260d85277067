//! The log of verdicts as the daemon uses it: signed, watched, and wary of a full disk.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use amalgam_common::{Error, Result};
use amalgam_daemon::lock;
use amalgam_proto::v1::{VerdictFilter, VerdictRecord};
use tokio::sync::watch;
use tonic::Status;

use crate::signer::Signer;
use crate::store::Store;
use crate::{Options, Receipt, Record};

/// How often a log that could not be written is tried again.
const RETRY: Duration = Duration::from_secs(1);

pub(crate) struct Journal {
    pub(crate) store: Mutex<Store>,
    signer: Signer,
    once_per_context: bool,
    last_id: watch::Sender<u64>,
    /// When a write last failed, unless one has since shown room.
    failed: Mutex<Option<Instant>>,
}

fn unreadable(error: impl std::fmt::Display) -> Status {
    tracing::error!("cannot read the log: {error}");
    Status::internal("the verifier cannot read its log")
}

fn unwritable() -> Status {
    Status::resource_exhausted("the verifier cannot write to its disk, which may be full")
}

fn message(receipt: String) -> Result<VerdictRecord, Status> {
    Ok(Receipt::parse("a verdict", receipt.as_bytes())
        .map_err(unreadable)?
        .unverified()
        .clone()
        .message(receipt))
}

impl Journal {
    pub(crate) fn open(folder: &Path, options: &Options) -> Result<Self> {
        let store = Store::open(folder)?;
        let last_id = store.last_id().map_err(|e| Error::System(format!("cannot read the log: {e}")))?;
        let signer = Signer::open(folder, options.receipt_key.as_deref(), last_id == 0)?;
        tracing::info!(verdicts = last_id, receipt_key = %signer.key(), "opened the log");
        let (store, last_id, failed) = (store.into(), watch::Sender::new(last_id), Mutex::default());
        Ok(Self { store, signer, once_per_context: options.once_per_context, last_id, failed })
    }

    /// Fails if a verdict on a proof with this context would have to be withheld.
    pub(crate) fn admit(&self, context: &str) -> Result<(), Status> {
        self.require_writable()?;
        if self.once_per_context { self.require_unused(&lock(&self.store), context) } else { Ok(()) }
    }

    pub(crate) fn require_writable(&self) -> Result<(), Status> {
        lock(&self.failed).map_or(Ok(()), |_| Err(unwritable()))
    }

    /// Only an acceptance uses a context up, so that a false proof cannot spoil another's.
    fn require_unused(&self, store: &Store, context: &str) -> Result<(), Status> {
        if context.is_empty() {
            return Err(Status::failed_precondition("it takes each context once, so a proof must have one"));
        }
        if store.has_accepted(context).map_err(unreadable)? {
            return Err(Status::already_exists("it has already accepted a proof with this context"));
        }
        Ok(())
    }

    /// Returns the id and the receipt once both are on the disk.
    pub(crate) fn append(&self, record: Record) -> Result<(u64, String), Status> {
        let mut store = lock(&self.store);
        if self.once_per_context && record.is_accepted() {
            self.require_unused(&store, &record.context)?;
        }
        let logged =
            store.append(record, |record| self.signer.sign(record)).map_err(|error| self.fail(&error))?;
        self.last_id.send_replace(logged.0);
        Ok(logged)
    }

    pub(crate) fn fail(&self, error: &rusqlite::Error) -> Status {
        if lock(&self.failed).replace(Instant::now()).is_none() {
            tracing::error!("cannot write to the log, and so takes no proofs: {error}");
        }
        unwritable()
    }

    /// Tries a log that has failed again, now and then.
    pub(crate) fn tend(&self) {
        if lock(&self.failed).is_some_and(|failed| failed.elapsed() >= RETRY) {
            let has_room = lock(&self.store).probe().is_ok();
            *lock(&self.failed) = (!has_room).then(Instant::now);
            if has_room {
                tracing::info!("the log can be written again");
            }
        }
    }

    /// The id of the last verdict, now and from now on.
    pub(crate) fn watch(&self) -> watch::Receiver<u64> {
        self.last_id.subscribe()
    }

    pub(crate) fn get(&self, id: u64) -> Result<VerdictRecord, Status> {
        let receipt = lock(&self.store).receipt(id).map_err(unreadable)?;
        message(receipt.ok_or_else(|| Status::not_found(format!("no verdict has the id {id}")))?)
    }

    /// The first verdicts after `after`, and the id up to which there is no other. There are none
    /// only if the log has no more.
    pub(crate) fn page(
        &self,
        mut after: u64,
        filter: &VerdictFilter,
        most: usize,
    ) -> Result<(Vec<VerdictRecord>, u64), Status> {
        loop {
            let page = lock(&self.store).page(after, filter, most).map_err(unreadable)?;
            if !page.receipts.is_empty() || page.until == after {
                return Ok((page.receipts.into_iter().map(message).collect::<Result<_, _>>()?, page.until));
            }
            after = page.until;
            std::thread::yield_now();
        }
    }
}
