//! What a connection may send before any call of its own has been allowed.
//!
//! HTTP/2 buffers up to its window, and tonic a whole request, before a role is checked. Without a
//! ration, any stranger could park 64 MiB in each connection.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::time::{Sleep, sleep};

use crate::Peer;

/// Enough for a thousand health checks.
const BYTES: usize = 128 << 10;

/// A spent ration only holds reads back at first, since the call that it started may be about to be allowed,
/// and a refusal has to reach its client.
const PAUSE: Duration = Duration::from_millis(5);
const PAUSES: u32 = 400;

#[derive(Default)]
pub(crate) struct Ration {
    used: usize,
    pauses: u32,
    timer: Option<Pin<Box<Sleep>>>,
}

impl Ration {
    pub(crate) fn spend(&mut self, bytes: usize) {
        self.used = self.used.saturating_add(bytes);
    }

    pub(crate) fn allow_read(&mut self, peer: &Peer, context: &mut Context) -> Poll<io::Result<()>> {
        while self.used >= BYTES && !peer.is_known() {
            if self.pauses == PAUSES {
                return Poll::Ready(Err(io::ErrorKind::QuotaExceeded.into()));
            }
            ready!(self.timer.get_or_insert_with(|| Box::pin(sleep(PAUSE))).as_mut().poll(context));
            (self.pauses, self.timer) = (self.pauses + 1, None);
        }
        Poll::Ready(Ok(()))
    }
}
