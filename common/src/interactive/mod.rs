//! A whole interactive proof: the set-up of a stream, and the proofs that share it.
//!
//! The parties first agree on a [`Suite`] by its [`SuiteNames`]. [`Prover::start`] and
//! [`Verifier::start`] then run the base OTs, which fix a fresh `Δ`. Each proof consumes the party
//! and gives it back only on success, so after any failure `Δ` and all correlations are gone.

mod provable;
mod prover;
mod stream;
mod suite;
#[cfg(test)]
pub(crate) mod tests;
mod verifier;

pub use provable::Provable;
pub use prover::Prover;
pub use suite::{LEAST_SECURITY, LinkSpeed, Suite, SuiteNames, default_security};
pub use verifier::{Decision, Verifier};

use crate::channel::{Channel, Link, Role};
use crate::error::Result;
use crate::statement::Instance;
use crate::symmetric::{Digest, Hasher};

/// What a proof is about. Every challenge depends on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    statement: Digest,
    public: Digest,
    degree: usize,
    context: String,
}

impl Claim {
    /// A claim about the statement and the public values that have these digests, with gates
    /// proved at `degree`.
    #[doc(hidden)]
    pub fn new(statement: Digest, public: Digest, degree: usize, context: &str) -> Result<Self> {
        Self::check_context(context)?;
        Instance::check_degree(degree)?;
        Ok(Self { statement, public, degree, context: context.into() })
    }

    /// The claim that `relation` holds.
    #[doc(hidden)]
    pub fn of(relation: &dyn Provable, context: &str) -> Result<Self> {
        let [statement, public] = relation.digests()?;
        Self::new(statement, public, relation.gate_degree(), context)
    }

    /// Fails if no claim can have this context.
    #[doc(hidden)]
    pub fn check_context(context: &str) -> Result<()> {
        crate::context::check(context)
    }

    /// The digest of the statement.
    pub fn statement(&self) -> Digest {
        self.statement
    }

    /// The digest of the public values.
    pub fn public(&self) -> Digest {
        self.public
    }

    /// What [`Instance::with_degree`] has set.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// A nonce or request id that the proof is good for.
    pub fn context(&self) -> &str {
        &self.context
    }

    /// The link for a proof of this claim, on a stream with that `history`.
    fn link<'a>(&self, channel: &'a mut dyn Channel, role: Role, history: Digest) -> Link<'a> {
        let hasher = Hasher::new("amalgam/claim").with([history.0, self.statement.0, self.public.0]);
        Link::new(channel, role, hasher.with(self.degree as u64).framed(self.context.as_bytes()).digest())
    }
}
