//! From a relation and a stream, whose types are each known only at run time, to the QuickSilver
//! that is compiled for the two.

use super::stream::{other_field, typed};
use crate::backend::{Checkable, Converted, Relation, RelationUser, Workload};
use crate::channel::Link;
use crate::error::Result;
use crate::field::{Residues, TagField, TagUser, Tags};
use crate::progress::Progress;
use crate::quicksilver;
use crate::secret::Secrets;
use crate::statement::{Instance, Public};
use crate::vole::Supply;

/// A [`Relation`], or the [`Instance`] of a statement file.
#[expect(private_bounds, reason = "it seals the trait")]
pub trait Provable: Checkable + Run {
    /// The values that a verifier may ask for. A relation has its own in it, as constants.
    #[doc(hidden)]
    fn public_values(&self) -> Option<&Public>;
    /// What [`Instance::with_degree`] has set, and 1 for a relation.
    #[doc(hidden)]
    fn gate_degree(&self) -> usize;
}

pub(crate) trait Run {
    fn prove(&self, proof: Proof<'_, '_, ()>) -> Result<()>;
    fn verify(&self, proof: Proof<'_, '_, &[u8]>) -> Result<()>;
}

/// One party's part of a proof. The verifier's `delta` is the bytes of `Δ`.
pub(crate) struct Proof<'a, 'l, D> {
    pub(super) link: &'a mut Link<'l>,
    pub(super) tags: &'a Tags,
    pub(super) supply: &'a mut dyn Supply,
    pub(super) delta: D,
    /// Which field of the statement it is for, and that field's workload.
    pub(super) part: usize,
    pub(super) workload: &'a Workload,
    pub(super) progress: &'a Progress,
}

trait Side {
    fn run<T: TagField>(self, field: &T, relation: &impl Relation<Field = T::Base>) -> Result<()>;
}

impl Side for Proof<'_, '_, ()> {
    fn run<T: TagField>(self, field: &T, relation: &impl Relation<Field = T::Base>) -> Result<()> {
        quicksilver::prove(field, self.link, typed(self.supply)?, relation, self.workload, self.progress)
    }
}

impl Side for Proof<'_, '_, &[u8]> {
    fn run<T: TagField>(self, field: &T, relation: &impl Relation<Field = T::Base>) -> Result<()> {
        let (keys, mut delta) = (typed(self.supply)?, Secrets::zeroed(1));
        delta[0] = bytemuck::pod_read_unaligned(self.delta);
        quicksilver::verify(field, self.link, keys, &delta[0], relation, self.workload, self.progress)
    }
}

impl<D> RelationUser for Proof<'_, '_, D>
where
    Self: Side,
{
    fn with<R: Relation>(self, relation: &R) -> Result<()> {
        R::Field::with_tags(self.tags, Paired(self, relation))
    }
}

struct Paired<'a, S, R>(S, &'a R);

impl<S: Side, R: Relation> TagUser<R::Field> for Paired<'_, S, R> {
    type Output = Result<()>;

    fn direct<T: TagField<Base = R::Field>>(self, tags: &T) -> Result<()> {
        self.0.run(tags, self.1)
    }

    fn converted<T: TagField>(self, tags: &T) -> Result<()> {
        self.0.run(tags, &Converted(self.1, tags.base().clone()))
    }

    fn mismatch() -> Result<()> {
        Err(other_field())
    }
}

impl<R: Relation> Provable for R {
    fn public_values(&self) -> Option<&Public> {
        None
    }

    fn gate_degree(&self) -> usize {
        1
    }
}

impl<R: Relation> Run for R {
    fn prove(&self, proof: Proof<'_, '_, ()>) -> Result<()> {
        proof.with(self)
    }

    fn verify(&self, proof: Proof<'_, '_, &[u8]>) -> Result<()> {
        proof.with(self)
    }
}

impl Provable for Instance<'_> {
    fn public_values(&self) -> Option<&Public> {
        Some(self.public())
    }

    fn gate_degree(&self) -> usize {
        self.degree()
    }
}

impl Run for Instance<'_> {
    fn prove(&self, proof: Proof<'_, '_, ()>) -> Result<()> {
        self.visit(proof.part, proof)
    }

    fn verify(&self, proof: Proof<'_, '_, &[u8]>) -> Result<()> {
        self.visit(proof.part, proof)
    }
}
