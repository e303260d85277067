//! The hash (SHA-256), the pseudorandom generator (AES-128 in counter mode), and what is built on them.

mod bytes;
mod coefficients;
mod hash;
mod leaves;
mod many;
pub(crate) mod merkle;
mod prg;
mod transcript;

pub(crate) use bytes::{Bytes, below};
pub(crate) use coefficients::Coefficients;
pub use hash::Digest;
pub(crate) use hash::Hasher;
pub(crate) use leaves::{Leaf, Leaves};
pub(crate) use prg::{Keystream, Prg, Seed};
pub use transcript::{ProofReader, ProofWriter, Transcript};
