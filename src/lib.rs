//! Zero-knowledge proofs between two hosts, or in a [file](proof), from Rust.
//!
//! Write a [`Relation`](backend::Relation) once. The verifier puts it in a
//! [`Registry`](verifier::Registry), and the prover, which alone has the witness, checks it and
//! [proves](prover::prove) it. The folder `examples` has whole programs.

pub use amalgam_common::interactive::{LinkSpeed, Provable};
pub use amalgam_common::{
    Check, Digest, Error, FileError, Progress, ProofReader, ProofWriter, Result, Soundness, Transcript,
    Workers, backend, commit, fft, field, sumcheck,
};
pub use amalgam_daemon::{Access, Role, Settings, Shutdown};
pub use amalgam_proto::{Address, Logged, Tls, Traffic};
pub use {amalgam_prover as prover, amalgam_verifier as verifier};

/// Proof files: making one, and verifying it.
pub mod proof {
    pub use amalgam_common::proof::{
        Accepted, Code, Demands, Header, Options, Proof, ProofFile, System, prove,
    };
}

/// Statements: what is to be proved, read from a file or built in Rust, with their values.
pub mod statement {
    pub use amalgam_common::statement::{
        BitOrder, CircuitBuilder, Instance, Netlist, Node, Public, Source, Statement, Witness, gadgets,
    };
}

/// The manual's code, compiled and run as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
