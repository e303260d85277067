//! What both ends of a stream keep from one proof to the next.

use std::any::Any;

use bytemuck::Pod;

use super::{Claim, Suite};
use crate::backend::Workload;
use crate::channel::{Channel, Link, Role};
use crate::error::{Error, Result};
use crate::field::{Modulus, Tags};
use crate::quicksilver::{self, Checks};
use crate::secret::random;
use crate::soundness::Soundness;
use crate::symmetric::{Digest, Hasher};
use crate::vole::{Reserve, Supply};

/// The most correlations that are prepared at once.
const MAX_PREPARED: u64 = 1 << 32;

pub(super) struct Stream {
    pub(super) suite: Suite,
    pub(super) tags: Tags,
    pub(super) supply: Box<dyn Supply>,
    role: Role,
    checks: Checks,
    pub(super) history: Digest,
}

impl Stream {
    /// Exchanges nonces, for a name of the stream that neither party chose alone, and runs `set_up`.
    pub(super) fn start(
        channel: &mut dyn Channel,
        role: Role,
        suite: Suite,
        set_up: impl FnOnce(&mut Link, Digest, &Tags) -> Result<Box<dyn Supply>>,
    ) -> Result<Self> {
        let (ours, mut theirs) = (random::<[u8; 32]>()?, [0; 32]);
        channel.send(&ours)?;
        channel.flush()?;
        let tags = Tags::new(suite.modulus, suite.tag_degree);
        channel.receive(&mut theirs)?;
        let nonces = if role == Role::Prover { [ours, theirs] } else { [theirs, ours] };
        let name = Hasher::new("amalgam/stream").with(suite.digest().0).with(nonces).digest();
        let mut link = Link::new(channel, role, name);
        let supply = set_up(&mut link, name, &tags)?;
        Ok(Self { suite, tags, supply, role, checks: Checks::default(), history: link.close()? })
    }

    /// The soundness that the next proof would have, counting every check under this `Δ`.
    pub(super) fn soundness(&self, workload: &Workload) -> Soundness {
        self.suite.with_others(self.own_soundness(workload), workload)
    }

    /// For each other field of the next proof: its part, its suite and its workload. Each runs after the
    /// first, on a stream that is set up for it alone and on the same channel.
    pub(super) fn others<'a>(
        &self,
        workload: &'a Workload,
    ) -> impl Iterator<Item = (usize, (Suite, &'a Workload))> + use<'a> {
        (1..)
            .zip(self.suite.others(&self.own_soundness(workload), workload).into_iter().zip(&workload.others))
    }

    fn own_soundness(&self, workload: &Workload) -> Soundness {
        let plan = self.supply.plan_after(quicksilver::cost(self.suite.tag_degree, workload));
        self.suite.soundness_of(&plan, self.checks.after(self.suite.tag_size(), workload))
    }

    pub(super) fn prepare(mut self, channel: &mut dyn Channel, count: u64) -> Result<Self> {
        if !(1..=MAX_PREPARED).contains(&count) {
            return Err(Error::Usage(format!(
                "{count} correlations: from 1 to {MAX_PREPARED} can be prepared at once"
            )));
        }
        let history = Hasher::new("amalgam/prepare").with(self.history.0).with(count).digest();
        let mut link = Link::new(channel, self.role, history);
        self.supply.prepare(&mut link, count as usize)?;
        Ok(Self { history: link.close()?, ..self })
    }

    /// Runs `proof` on a link that is bound to `claim`.
    pub(super) fn run(
        mut self,
        channel: &mut dyn Channel,
        claim: &Claim,
        workload: &Workload,
        proof: impl FnOnce(&mut Link, &Tags, &mut dyn Supply) -> Result<()>,
    ) -> Result<Self> {
        if workload.modulus != self.suite.modulus {
            return Err(other_field());
        }
        let tag_products = if self.suite.modulus == Modulus::TWO { 1 } else { self.suite.tag_degree.pow(2) };
        channel.expect_work(
            workload.operations.saturating_mul((tag_products * self.suite.modulus.limbs().len()) as u64),
        );
        let mut link = claim.link(channel, self.role, self.history);
        proof(&mut link, &self.tags, &mut *self.supply)?;
        Ok(Self {
            checks: self.checks.after(self.suite.tag_size(), workload),
            history: link.close()?,
            ..self
        })
    }
}

pub(super) fn other_field() -> Error {
    Error::Usage("the statement is over another field than the stream".into())
}

/// The supply as one of shares or keys of the type `T`.
pub(super) fn typed<T: Pod>(supply: &mut dyn Supply) -> Result<&mut Reserve<T>> {
    (supply as &mut dyn Any).downcast_mut().ok_or_else(other_field)
}
