//! The verifier's end of a stream.

use super::provable::Proof;
use super::stream::{Stream, other_field};
use super::{Claim, Provable, Suite};
use crate::channel::{Channel, Role};
use crate::error::{Check, Error, Result};
use crate::field::with_extension;
use crate::progress::Progress;
use crate::secret::Secrets;
use crate::vole::{Keys, Ladder, Reserve, Supply, ferret, wolverine};
use crate::workers::Workers;

/// A verifier that has been set up with one prover, and has accepted all its proofs so far.
pub struct Verifier {
    stream: Stream,
    delta: Secrets<u8>,
    workers: Workers,
}

/// The end of a proof.
#[non_exhaustive]
pub struct Decision {
    /// If the proof is accepted, the verifier for the next one, and otherwise the check that failed.
    pub outcome: Result<Verifier, Check>,
    /// An attempt at a false statement passes with a chance of at most 2^-`soundness_bits`. That
    /// counts every check on the stream.
    pub soundness_bits: u32,
}

fn supply<P: Keys + 'static>(
    party: P,
    suite: Suite,
    workers: Workers,
    delta: &mut Secrets<u8>,
) -> Result<Box<dyn Supply>>
where
    Ladder<P>: Send,
{
    *delta = Secrets::zeroed(size_of::<P::Item>());
    delta.copy_from_slice(bytemuck::bytes_of(&party.delta()));
    Ladder::new(party, suite.plan(), workers).map(Reserve::of)
}

impl Verifier {
    /// Draws a fresh `Δ` and runs the set-up.
    pub fn start(channel: &mut dyn Channel, suite: Suite, workers: Workers) -> Result<Self> {
        let mut delta = Secrets::zeroed(0);
        let stream = Stream::start(channel, Role::Verifier, suite, |link, name, tags| {
            with_extension!(
                tags,
                field => supply(wolverine::Verifier::start(field, link, name, suite.wolverine())?, suite, workers.clone(), &mut delta),
                supply(ferret::Verifier::start(link, name, suite.ferret())?, suite, workers.clone(), &mut delta)
            )
        })?;
        Ok(Self { stream, delta, workers })
    }

    /// The memory that prepared correlations would take, with `count` more.
    pub fn prepared_bytes(&self, count: u64) -> u64 {
        self.stream.supply.bytes_with(count)
    }

    /// Makes `count` correlations for later proofs, with a prover that does the same.
    pub fn prepare(self, channel: &mut dyn Channel, count: u64) -> Result<Self> {
        Ok(Self { stream: self.stream.prepare(channel, count)?, ..self })
    }

    /// Receives a proof of `relation`, which `claim` describes. It is [`Error::Refused`] before it
    /// starts if it is over another field, or would have fewer than `security` bits of soundness.
    pub fn verify(
        self,
        channel: &mut dyn Channel,
        claim: &Claim,
        relation: &dyn Provable,
        security: u32,
        progress: &Progress,
    ) -> Result<Decision> {
        let (stream, workload) = (&self.stream, &relation.workload()?);
        if workload.modulus != stream.suite.modulus {
            return Err(Error::Refused(other_field().to_string()));
        }
        let soundness_bits = stream.soundness(workload).bits();
        if soundness_bits < security {
            return Err(Error::Refused(format!(
                "the proof would have {soundness_bits} bits of security, and it needs {security}"
            )));
        }
        let run = |Self { stream, delta, workers }, channel: &mut dyn Channel, part, workload| {
            let stream = stream.run(channel, claim, workload, |link, tags, supply| {
                relation.verify(Proof { link, tags, supply, delta: &delta, part, workload, progress })
            });
            stream.map(|stream| Self { stream, delta, workers })
        };
        let others = stream.others(workload);
        let result = run(self, channel, 0, workload).and_then(|verifier| {
            for (part, (suite, workload)) in others {
                run(Self::start(channel, suite, verifier.workers.clone())?, channel, part, workload)?;
            }
            Ok(verifier)
        });
        let outcome = match result {
            Ok(verifier) => Ok(verifier),
            Err(Error::CheckFailed(check)) => Err(check),
            Err(error) => return Err(error),
        };
        Ok(Decision { outcome, soundness_bits })
    }
}
