//! The random seeds with which the verifier tests the prover.

use super::{Link, Ticket};
use crate::error::Result;
use crate::secret::random;
use crate::symmetric::Seed;

/// Where a seed comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coins {
    /// From a hash of all that the prover has sent (Fiat–Shamir), so that nobody waits.
    Hashed,
    /// From the verifier, once it has what the seed is to test.
    Sent,
}

impl Coins {
    /// A prover can try hashes offline, which only coefficients of 128 random bits withstand.
    pub(crate) fn for_coefficients(bits: f64) -> Self {
        if bits >= 128.0 { Self::Hashed } else { Self::Sent }
    }
}

/// A seed that the prover will need.
pub(crate) enum Toss {
    Known(Seed),
    Due(Ticket),
}

impl Link<'_> {
    /// The verifier's side: a seed for all that it has received.
    pub(crate) fn toss(&mut self, coins: Coins, label: &str) -> Result<Seed> {
        if coins == Coins::Hashed {
            return Ok(self.challenge(label));
        }
        let seed = random()?;
        self.send(&[seed])?;
        self.flush().map(|()| seed)
    }

    /// The prover's side, which does not wait yet.
    pub(crate) fn await_toss(&mut self, coins: Coins, label: &str) -> Toss {
        match coins {
            Coins::Hashed => Toss::Known(self.challenge(label)),
            Coins::Sent => Toss::Due(self.defer(size_of::<Seed>())),
        }
    }

    pub(crate) fn tossed(&mut self, toss: Toss) -> Result<Seed> {
        let mut seed = [bytemuck::Zeroable::zeroed()];
        match toss {
            Toss::Known(known) => Ok(known),
            Toss::Due(ticket) => self.collect(ticket, &mut seed).map(|()| seed[0]),
        }
    }
}
