//! The prover's end of a stream.

use super::provable::Proof;
use super::stream::Stream;
use super::{Claim, Provable, Suite};
use crate::backend::{Satisfied, Workload};
use crate::channel::{Channel, Role};
use crate::error::Result;
use crate::field::with_extension;
use crate::progress::Progress;
use crate::soundness::Soundness;
use crate::vole::{Ladder, Reserve, ferret, wolverine};
use crate::workers::Workers;

/// A prover that has been set up with one verifier.
pub struct Prover(pub(super) Stream, Workers);

impl Prover {
    /// Runs the set-up. Nothing that it sends depends on a statement or a witness.
    pub fn start(channel: &mut dyn Channel, suite: Suite, workers: Workers) -> Result<Self> {
        let stream = Stream::start(channel, Role::Prover, suite, |link, name, tags| {
            Ok(with_extension!(
                tags,
                field => Reserve::of(Ladder::new(wolverine::Prover::start(field, link, name, suite.wolverine())?, suite.plan(), workers.clone())?),
                Reserve::of(Ladder::new(ferret::Prover::start(link, name, suite.ferret())?, suite.plan(), workers.clone())?)
            ))
        });
        Ok(Self(stream?, workers))
    }

    /// The soundness that the next proof would have, counting every check on the stream.
    pub fn soundness(&self, workload: &Workload) -> Soundness {
        self.0.soundness(workload)
    }

    /// Makes `count` correlations for later proofs, with a verifier that does the same.
    pub fn prepare(self, channel: &mut dyn Channel, count: u64) -> Result<Self> {
        Ok(Self(self.0.prepare(channel, count)?, self.1))
    }

    /// Sends a proof of `relation`, which `claim` describes. The verdict is the verifier's to tell.
    pub fn prove(
        self,
        channel: &mut dyn Channel,
        claim: &Claim,
        relation: &Satisfied<impl Provable>,
        progress: &Progress,
    ) -> Result<Self> {
        let run = |Self(stream, workers), channel: &mut dyn Channel, part, workload| {
            let stream = stream.run(channel, claim, workload, |link, tags, supply| {
                relation.relation().prove(Proof { link, tags, supply, delta: (), part, workload, progress })
            });
            stream.map(|stream| Self(stream, workers))
        };
        let others = self.0.others(relation.workload());
        let prover = run(self, channel, 0, relation.workload())?;
        for (part, (suite, workload)) in others {
            run(Self::start(channel, suite, prover.1.clone())?, channel, part, workload)?;
        }
        Ok(prover)
    }
}
