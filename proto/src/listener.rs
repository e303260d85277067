//! A port, and the server on it.

use std::net::{SocketAddr, TcpListener};
use std::time::Duration;

use amalgam_common::{Error, Result};
use futures_util::stream::poll_fn;
use tokio::runtime::Runtime;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_rustls::TlsAcceptor;
use tonic::service::Routes;
use tonic::transport::Server;

use crate::Address;
use crate::tuning::{CONNECTION_WINDOW, FRAME_BYTES, STREAM_WINDOW, runtime};

/// The calls that one connection may have open.
const MAX_STREAMS: u32 = 256;

/// Streams that a peer may break before its connection ends. tonic's default lifts hyper's limit, and
/// the resets for a peer that does not read would then queue without end.
const MAX_RESETS: usize = 1024;

/// Connections that the kernel holds until they are accepted.
const BACKLOG: i32 = 1024;

/// A bound port. Connections queue on it until it is served.
pub struct Listener {
    listener: tokio::net::TcpListener,
    tls: Option<TlsAcceptor>,
    idle: Duration,
    address: SocketAddr,
    runtime: Runtime,
}

impl Listener {
    /// Binds `address`. Port 0 picks a free port. A connection is closed once it has had no
    /// call, and nothing has crossed it, for `idle`.
    pub fn bind(address: &Address, idle: Duration) -> Result<Self> {
        let tls = address.tls().map(|tls| tls.server().map(TlsAcceptor::from)).transpose()?;
        let (sockets, runtime) = (address.resolve()?, runtime()?);
        let bind = || {
            let listener = TcpListener::bind(&sockets[..])?;
            listener.set_nonblocking(true)?;
            let _ = socket2::SockRef::from(&listener).listen(BACKLOG);
            let _context = runtime.enter();
            Ok((listener.local_addr()?, tokio::net::TcpListener::from_std(listener)?))
        };
        let (address, listener) =
            bind().map_err(|e: std::io::Error| Error::Network(format!("cannot listen on {address}: {e}")))?;
        Ok(Self { listener, tls, idle, address, runtime })
    }

    /// The address that was bound.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Runs `future` on the runtime that will serve.
    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }

    /// Serves `routes` in the background: as gRPC, and with `web` also over HTTP/1.
    pub fn serve(self, routes: Routes, web: bool) -> Serving {
        let ((stop, stopped), (sockets, mut accepted)) = (oneshot::channel::<()>(), mpsc::channel(1));
        let incoming =
            poll_fn(move |context| accepted.poll_recv(context).map(|next| next.map(std::io::Result::Ok)));
        let server = Server::builder()
            .accept_http1(web)
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_frame_size(FRAME_BYTES)
            .max_concurrent_streams(MAX_STREAMS)
            .http2_max_local_error_reset_streams(Some(MAX_RESETS))
            .serve_with_incoming_shutdown(routes.prepare(), incoming, async { _ = stopped.await });
        let acceptor = self.runtime.spawn(crate::accept::accept(self.listener, self.tls, self.idle, sockets));
        let server = self.runtime.spawn(async { _ = server.await });
        Serving { stop, acceptor, server, runtime: self.runtime }
    }
}

/// A server that runs until this is dropped.
pub struct Serving {
    stop: oneshot::Sender<()>,
    acceptor: JoinHandle<()>,
    server: JoinHandle<()>,
    runtime: Runtime,
}

impl Serving {
    /// Runs `future` beside the server.
    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }

    /// Closes the port, and gives open calls `grace` to end. Unless `is_unused`, threads may still
    /// be waiting on the runtime, which then has to outlive them.
    pub fn close(self, grace: Duration, is_unused: bool) {
        self.acceptor.abort();
        drop(self.stop);
        let _ = self.runtime.block_on(async { tokio::time::timeout(grace, self.server).await });
        if !is_unused {
            std::mem::forget(self.runtime);
        }
    }
}
