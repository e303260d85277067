//! Zero-knowledge proofs between two hosts, or in a [file](proof), from Rust.
//!
//! Write a [`Relation`](backend::Relation) once. The verifier puts it in a
//! [`Registry`](verifier::Registry), and the prover, which alone has the witness, checks it and
//! [proves](prover::prove) it. The folder `examples` has whole programs.

pub use amalgam_common::interactive::{LinkSpeed, Provable};
pub use amalgam_common::{
    Check, Digest, Error, FileError, Progress, ProofReader, ProofWriter, Result, Soundness, Transcript,
    Workers, backend, commit, fft, field, proof, statement, sumcheck,
};
pub use amalgam_daemon::{Access, Role, Settings, Shutdown};
pub use amalgam_proto::{Address, Tls, Traffic, submit};
pub use {amalgam_prover as prover, amalgam_verifier as verifier};

/// The manual's code, compiled and run as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
