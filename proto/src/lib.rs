//! Amalgam's gRPC messages, and the transport: connections with or without TLS, and a blocking
//! [`Channel`](amalgam_common::channel::Channel) over a `Prove` stream.

mod accept;
mod address;
mod connection;
mod listener;
mod messages;
mod peer;
mod places;
mod ration;
mod socket;
mod status;
mod stream;
mod tls;
mod tuning;
mod upload;

/// The messages and services of the package `amalgam.v1`.
#[allow(missing_docs, clippy::doc_overindented_list_items)]
pub mod v1 {
    tonic::include_proto!("amalgam.v1");

    /// The package as the reflection service describes it.
    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
}

pub use address::Address;
pub use connection::{Connection, dial};
pub use listener::{Listener, Serving};
pub use messages::{Frame, Logged, Upload};
pub use peer::{Call, Peer};
pub use status::{beyond_limit, is_beyond_limit, printable, stalled, to_status};
pub use stream::{ProverStream, Stream, Submission, Traffic, VerifierStream};
pub use tls::Tls;
pub use tuning::{DECODED_BYTES, MESSAGE_BYTES, STREAM_BYTES};
pub use upload::{Requests, submit};

/// How long a party waits for its peer, unless told otherwise.
pub const DEFAULT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(30);
