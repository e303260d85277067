//! Amalgam's protocols and mathematics. Nothing here opens a socket or reads a clock: a protocol is
//! blocking code over a [`channel::Channel`].
//!
//! A module imports only from the rows below its own.
//!
//! | row | modules |
//! |---|---|
//! | 7 | `measure` |
//! | 6 | [`interactive`], [`proof`] |
//! | 5 | `quicksilver`, `spartan`, `aurora` |
//! | 4 | `vole`, [`statement`], [`commit`], [`sumcheck`] |
//! | 3 | `ot`, [`backend`], `code`, `rank1` |
//! | 2 | [`channel`], `poly`, [`fft`], and below them `symmetric` |
//! | 1 | [`field`], `soundness` |
//! | 0 | `simd`, `secret`, `progress`, `context`; below them `workers`; below that `error` |

// The lower layers hold much that only the interactive mode uses.
#![cfg_attr(not(feature = "interactive"), allow(dead_code, unused_imports, unused_macros))]

mod aurora;
pub mod backend;
pub mod channel;
mod code;
pub mod commit;
mod context;
mod error;
pub mod fft;
pub mod field;
#[cfg(feature = "interactive")]
pub mod interactive;
#[cfg(feature = "measure")]
pub mod measure;
#[cfg(feature = "interactive")]
mod ot;
mod poly;
mod progress;
pub mod proof;
#[cfg(feature = "interactive")]
mod quicksilver;
mod rank1;
mod secret;
mod simd;
mod soundness;
mod spartan;
pub mod statement;
pub mod sumcheck;
mod symmetric;
#[cfg(test)]
mod testing;
#[cfg(feature = "interactive")]
mod vole;
mod workers;

pub use error::{Check, Error, FileError, Result};
pub use progress::Progress;
pub use simd::simd_level;
pub use soundness::Soundness;
pub use statement::benchmark::Benchmark;
pub use symmetric::{Digest, ProofReader, ProofWriter, Transcript};
pub use workers::Workers;
