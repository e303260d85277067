//! How far a proof has come, and whether it is to go on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};

/// Counters that a running proof updates and another thread may watch. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// The steps so far. In an interactive proof a step is a committed value.
    pub fn done(&self) -> u64 {
        self.0.done.load(Relaxed)
    }

    /// The steps of the whole proof, or 0 before it has begun.
    pub fn total(&self) -> u64 {
        self.0.total.load(Relaxed)
    }

    /// Has every proof that uses these counters end soon, with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Fails once [`cancel`](Self::cancel) has been called.
    #[doc(hidden)]
    pub fn require_wanted(&self) -> Result<()> {
        if self.0.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Records a step of work that no channel could interrupt.
    pub(crate) fn reach(&self, done: u64, total: u64) -> Result<()> {
        self.set(done, total);
        self.require_wanted()
    }

    pub(crate) fn set(&self, done: u64, total: u64) {
        self.0.done.store(done, Relaxed);
        self.0.total.store(total, Relaxed);
    }
}
