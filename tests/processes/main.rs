//! The product as users run it: real processes on real loopback sockets.

mod agreement;
mod bad_peers;
mod commands;
mod corpus;
mod daemon;
mod faults;
mod fields;
mod harness;
mod jobs;
mod limits;
mod load;
mod log;
mod operation;
mod peer;
mod proof_files;
mod receipts;
mod registration;
mod relay;
mod saved_files;
mod sessions;
mod sieve;
mod tls;
