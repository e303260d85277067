//! Accepting connections, so that neither silent ones nor strangers can keep a client out.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, Sleep, sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tonic::transport::server::Connected;

use crate::Peer;
use crate::places::{Place, Places};
use crate::ration::Ration;
use crate::socket::{Bytestream, Socket, Watcher, tune};

/// With [`MAX_NEWCOMERS`], well within the usual limit of 1,024 descriptors.
const MAX_CONNECTIONS: usize = 512;

/// Connections that have no place among the above yet. One more displaces the oldest.
const MAX_NEWCOMERS: usize = 256;

/// The pause after a failure to accept, which would otherwise repeat at once.
const BACK_OFF: Duration = Duration::from_millis(100);

/// How long a client whose handshake has failed gets to read why.
const LINGER: Duration = Duration::from_secs(1);

/// Hands connections to `sockets` for as long as it is polled.
pub(crate) async fn accept(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    idle: Duration,
    sockets: mpsc::Sender<Socket<Idle>>,
) {
    let (places, mut newcomers) = (Arc::new(Places::new(MAX_CONNECTIONS)), VecDeque::<JoinHandle<_>>::new());
    loop {
        let Ok((stream, address)) = listener.accept().await else {
            sleep(BACK_OFF).await;
            continue;
        };
        newcomers.retain(|newcomer| !newcomer.is_finished());
        if newcomers.len() >= MAX_NEWCOMERS {
            newcomers.pop_front().inspect(JoinHandle::abort);
        }
        let (tls, places, sockets) = (tls.clone(), places.clone(), sockets.clone());
        newcomers.push_back(tokio::spawn(timeout(idle, async move {
            let (stream, peer) = greet(stream, address, tls).await?;
            let (place, timer) = (places.take(&peer).await?, Box::pin(sleep(idle)));
            let (active, ration) = (Instant::now(), Ration::default());
            let watcher = Idle { peer, had_calls: false, idle, active, timer, place, ration };
            sockets.send(Socket { stream, watcher }).await.ok()
        })));
        tokio::task::yield_now().await;
    }
}

async fn greet(
    stream: TcpStream,
    address: SocketAddr,
    tls: Option<TlsAcceptor>,
) -> Option<(Box<dyn Bytestream>, Peer)> {
    tune(&stream);
    let Some(tls) = tls else { return Some((Box::new(stream), Peer::new(address, None))) };
    match tls.accept(stream).into_fallible().await {
        Ok(stream) => {
            let certificate = stream.get_ref().1.peer_certificates().and_then(|chain| chain.first());
            let peer = Peer::new(address, certificate.map(|certificate| &**certificate));
            Some((Box::new(stream), peer))
        }
        Err((error, mut stream)) => {
            // The rest are probes of the port, and clients that went away.
            if error.kind() == io::ErrorKind::InvalidData {
                tracing::warn!(peer = %address, "the TLS handshake failed: {error}");
            }
            // Closing with unread bytes would reset the connection, and the alert could be lost.
            let _ = stream.shutdown().await;
            let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
            None
        }
    }
}

/// Fails a connection once it has had no call, and nothing has crossed it, for `idle`, once a
/// newcomer needs its place, or once it has spent a stranger's ration.
pub(crate) struct Idle {
    peer: Peer,
    /// When the timer last fired. The answer of a call that has just ended is still to be written.
    had_calls: bool,
    idle: Duration,
    active: Instant,
    timer: Pin<Box<Sleep>>,
    place: Place,
    ration: Ration,
}

impl Watcher for Idle {
    fn watch<T>(&mut self, context: &mut Context, outcome: Poll<io::Result<T>>) -> Poll<io::Result<T>> {
        if self.place.is_lost(context) {
            return Poll::Ready(Err(io::ErrorKind::ConnectionAborted.into()));
        }
        if outcome.is_ready() {
            self.active = Instant::now();
            return outcome;
        }
        while self.timer.as_mut().poll(context).is_ready() {
            let has_calls = self.peer.has_calls();
            if std::mem::replace(&mut self.had_calls, has_calls) || has_calls {
                self.active = Instant::now();
            }
            let Some(left) = self.idle.checked_sub(self.active.elapsed()) else {
                return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
            };
            self.timer.set(sleep(left));
        }
        Poll::Pending
    }

    fn see(&mut self, received: &[u8]) {
        self.ration.spend(received.len());
    }

    fn allow_read(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        self.ration.allow_read(&self.peer, context)
    }
}

impl Connected for Socket<Idle> {
    type ConnectInfo = Peer;

    fn connect_info(&self) -> Peer {
        self.watcher.peer.clone()
    }
}
