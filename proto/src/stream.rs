//! A gRPC stream as blocking calls, for a thread that the runtime does not own.

use std::pin::Pin;
use std::time::{Duration, Instant};

use amalgam_common::channel::{Channel, UNREAD_BYTES};
use amalgam_common::{Error, Progress, Result};
use bytes::{Buf, Bytes};
use futures_util::StreamExt;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tonic::Status;

use crate::status::{from_status, stalled};
use crate::tuning::{MESSAGE_BYTES, QUEUE, wait};
use crate::v1::{ProveRequest, ProveResponse, SubmitProofRequest, Verdict};
use crate::{Connection, Frame};

/// The wait that one byte of traffic makes up for: a peer must keep up 1 kB/s.
const CREDIT_PER_BYTE: Duration = Duration::from_millis(1);

/// The wait that one product of words makes up for: some ten times what it takes.
const CREDIT_PER_PRODUCT: Duration = Duration::from_nanos(100);

/// The most that a verifier allows for arithmetic, in timeouts. The estimate grows with the length of
/// the tags, which the prover picks.
const MOST_ALLOWED_TIMEOUTS: u32 = 20;

const CLOSE_WAIT: Duration = Duration::from_millis(20);

/// The prover's end of a `Prove` stream.
pub type ProverStream = Stream<ProveRequest, ProveResponse>;

/// The verifier's end of a `Prove` stream.
pub type VerifierStream = Stream<ProveResponse, ProveRequest>;

/// The verifier's end of a `SubmitProof` call. It reads as the file, and sends nothing.
pub type Submission = Stream<ProveResponse, SubmitProofRequest>;

/// Messages as tonic takes and gives them.
pub(crate) type Messages<T> = Pin<Box<dyn futures_util::Stream<Item = Result<T, Status>> + Send>>;

/// The bytes of a stream's gRPC messages, with their framing but not that of HTTP/2.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// To the peer.
    pub sent: u64,
    /// From the peer.
    pub received: u64,
}

/// One end of a stream. It fails once the peer has been silent for the timeout, or has fallen that
/// far behind a trickle.
pub struct Stream<Out, In> {
    outgoing: mpsc::Sender<Result<Out, Status>>,
    incoming: Messages<In>,
    queued: Vec<u8>,
    unread: Bytes,
    timeout: Duration,
    /// What is left of the timeout. Waiting uses it up, and traffic restores it.
    patience: Duration,
    /// What the current proof's arithmetic adds to that, once.
    allowance: Duration,
    most_allowance: Duration,
    /// One that came where data was due.
    early_verdict: Option<Verdict>,
    traffic: Traffic,
    has_stalled: bool,
    progress: Progress,
    runtime: Handle,
    /// A client's connection lives as long as its stream. It is last, so that it is dropped last.
    pub(crate) connection: Option<Connection>,
}

fn framed_len(message: &impl Frame) -> u64 {
    5 + message.encoded_len() as u64
}

impl<Out: Frame, In: Frame> Stream<Out, In> {
    /// `connect` gets the outgoing messages, and gives the incoming ones.
    pub(crate) fn new(
        runtime: Handle,
        timeout: Duration,
        progress: &Progress,
        connect: impl FnOnce(mpsc::Receiver<Result<Out, Status>>) -> Messages<In>,
    ) -> Self {
        let (outgoing, queue) = mpsc::channel(QUEUE);
        let incoming = connect(queue);
        let (queued, unread, allowance, traffic) = Default::default();
        Self {
            outgoing,
            incoming,
            queued,
            unread,
            timeout,
            patience: timeout,
            allowance,
            most_allowance: Duration::MAX,
            early_verdict: None,
            traffic,
            runtime,
            has_stalled: false,
            progress: progress.clone(),
            connection: None,
        }
    }

    /// What has crossed so far.
    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Sends a message after all data so far.
    pub fn send_message(&mut self, message: Out) -> Result<()> {
        self.flush()?;
        self.push(message)
    }

    /// The next message, or `None` if the peer has closed the stream. All data must have been read.
    pub fn next_message(&mut self) -> Result<Option<In>> {
        self.require_drained()?;
        self.flush()?;
        self.pull()
    }

    /// As [`next_message`](Self::next_message), where the peer owes one.
    pub fn expect_message(&mut self) -> Result<In> {
        self.next_message()?.ok_or_else(Self::closed)
    }

    /// Fails if the peer has sent more data than the protocol has read.
    pub fn require_drained(&self) -> Result<()> {
        match self.unread.len() {
            0 => Ok(()),
            extra => Err(Error::Protocol(format!("the {} sent {extra} bytes too many", In::SENDER))),
        }
    }

    /// Gives the peer the whole timeout again, as after a proof that it has completed.
    pub fn restore_patience(&mut self) {
        (self.patience, self.allowance) = (self.timeout, Duration::ZERO);
    }

    fn closed() -> Error {
        Error::Network(format!("the {} went away before the proof was complete", In::SENDER))
    }

    fn stall(&mut self) -> Error {
        self.has_stalled = true;
        let more = match self.allowance.as_secs() {
            0 => String::new(),
            seconds => format!(", and {seconds}s more for its arithmetic"),
        };
        Error::Network(format!("timed out after waiting {:?} for the {}{more}", self.timeout, In::SENDER))
    }

    /// Accounts for a wait that began at `start`, and moved `bytes`.
    fn settle(&mut self, start: Instant, bytes: u64) {
        let credit = CREDIT_PER_BYTE.saturating_mul(bytes.try_into().unwrap_or(u32::MAX));
        let waited = start.elapsed();
        self.patience = self
            .patience
            .saturating_sub(waited.saturating_sub(self.allowance))
            .saturating_add(credit)
            .min(self.timeout);
        self.allowance = self.allowance.saturating_sub(waited);
    }

    fn pull(&mut self) -> Result<Option<In>> {
        let start = Instant::now();
        let limit = self.patience.saturating_add(self.allowance);
        let next = wait(&self.runtime, &self.progress, limit, self.incoming.next())?;
        let message =
            next.ok_or_else(|| self.stall())?.transpose().map_err(|status| match &self.connection {
                Some(connection) => connection.explain(&status),
                None => from_status(In::SENDER, &status),
            })?;
        let bytes = message.as_ref().map_or(0, framed_len);
        self.traffic.received += bytes;
        self.settle(start, bytes);
        Ok(message)
    }

    fn pull_data(&mut self) -> Result<Bytes> {
        self.pull_data_or_end()?.ok_or_else(Self::closed)
    }

    fn pull_data_or_end(&mut self) -> Result<Option<Bytes>> {
        let message = self.pull()?;
        self.early_verdict = message.as_ref().and_then(In::verdict).cloned();
        match message.map(In::into_data).transpose()? {
            Some(data) if data.is_empty() => Err(Error::Protocol("a data message is empty".into())),
            data => Ok(data),
        }
    }

    fn push(&mut self, message: Out) -> Result<()> {
        let (start, bytes) = (Instant::now(), framed_len(&message));
        let limit = self.patience.saturating_add(self.allowance);
        let sent = wait(&self.runtime, &self.progress, limit, self.outgoing.send(Ok(message)))?;
        if sent.ok_or_else(|| self.stall())?.is_ok() {
            self.traffic.sent += bytes;
            self.settle(start, bytes);
            return Ok(());
        }
        // The peer has stopped reading, and the end of what it had sent says why.
        let mut skipped = 0;
        while skipped <= UNREAD_BYTES {
            skipped += self.pull_data()?.len();
        }
        Err(Self::closed())
    }
}

impl ProverStream {
    /// The whole verdict, after a call has failed with [`Error::Rejected`].
    pub fn take_early_verdict(&mut self) -> Option<Verdict> {
        self.early_verdict.take()
    }

    /// Tells the verifier that no proof follows, and waits briefly for it to end the call, so that
    /// it sees a clean end and not a lost connection.
    pub fn close(self) {
        let Self { outgoing, mut incoming, runtime, connection, .. } = self;
        drop(outgoing);
        let _ = runtime.block_on(async { timeout(CLOSE_WAIT, incoming.next()).await });
        drop((incoming, connection));
    }
}

impl<In: Frame> Stream<ProveResponse, In> {
    /// The verifier's end of a call, and the response for tonic. It waits for the prover's first
    /// message, so that a call that says nothing never gets a thread. It must be made on the runtime
    /// that serves the call, and used off it.
    pub async fn accept(
        mut requests: tonic::Streaming<In>,
        patience: Duration,
        progress: &Progress,
    ) -> Result<(Self, Messages<ProveResponse>), Status> {
        let first = timeout(patience, requests.message()).await.map_err(|_| stalled(patience))??;
        let first = first.ok_or_else(|| Status::invalid_argument("the call has no message"))?;
        let mut response = None;
        let mut stream = Self::new(Handle::current(), patience, progress, |mut queue| {
            response = Some(futures_util::stream::poll_fn(move |context| queue.poll_recv(context)));
            Box::pin(futures_util::stream::iter([Ok(first)]).chain(requests))
        });
        stream.most_allowance = patience.saturating_mul(MOST_ALLOWED_TIMEOUTS);
        Ok((stream, Box::pin(response.expect("`new` calls `connect`"))))
    }

    /// Whether the prover has used up the timeout.
    pub fn has_stalled(&self) -> bool {
        self.has_stalled
    }

    /// Ends the stream with `status`. A prover that has gone, or is not reading, does not get it.
    pub fn abort(self, status: Status) {
        let _ = self.outgoing.try_send(Err(status));
    }
}

impl<Out: Frame, In: Frame> Channel for Stream<Out, In> {
    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        for part in bytes.chunks(MESSAGE_BYTES) {
            if self.queued.len() + part.len() > MESSAGE_BYTES {
                self.flush()?;
            }
            self.queued.extend_from_slice(part);
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        if self.queued.is_empty() {
            return Ok(());
        }
        let data = std::mem::take(&mut self.queued);
        self.push(Out::from_data(data.into()))
    }

    fn expect_work(&mut self, products: u64) {
        let estimate = Duration::from_secs_f64(CREDIT_PER_PRODUCT.as_secs_f64() * products as f64);
        self.allowance = estimate.min(self.most_allowance);
    }

    fn receive(&mut self, mut bytes: &mut [u8]) -> Result<()> {
        while bytes.len() > self.unread.len() {
            let (now, later) = bytes.split_at_mut(self.unread.len());
            self.unread.copy_to_slice(now);
            bytes = later;
            self.flush()?;
            self.unread = self.pull_data()?;
        }
        self.unread.copy_to_slice(bytes);
        Ok(())
    }
}

/// The peer's data up to its end. An error has this crate's own inside.
impl<Out: Frame, In: Frame> std::io::Read for Stream<Out, In> {
    fn read(&mut self, bytes: &mut [u8]) -> std::io::Result<usize> {
        if self.unread.is_empty() {
            self.unread = self.pull_data_or_end().map_err(std::io::Error::other)?.unwrap_or_default();
        }
        let len = bytes.len().min(self.unread.len());
        self.unread.copy_to_slice(&mut bytes[..len]);
        Ok(len)
    }
}
