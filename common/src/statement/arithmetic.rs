//! A system of equations over a prime field with its values, as a relation.

use super::benchmark::Chain;
use super::poly::PolynomialSet;
use super::r1cs::R1cs;
use super::sieve::Sieve;
use super::values::{Elements, Variables};
use crate::backend::{Backend, Relation, RelationUser, Workload};
use crate::error::Result;
use crate::field::{Field, FieldUser, Modulus};

pub(super) enum System {
    R1cs(R1cs),
    Polynomials(PolynomialSet),
    Chain(Chain),
    Sieve(Sieve),
}

impl System {
    pub(super) fn workload(&self, modulus: Modulus) -> Workload {
        match self {
            Self::R1cs(r1cs) => r1cs.workload(modulus),
            Self::Polynomials(set) => set.workload.clone(),
            Self::Chain(chain) => chain.workload(modulus),
            Self::Sieve(sieve) => sieve.workload(),
        }
    }
}

/// "I know values that, with these public ones, satisfy the system." Its field is known only at run
/// time, so it is a relation only once it has been paired with the field's type.
#[derive(Clone, Copy)]
pub(super) struct Equations<'a> {
    pub(super) variables: &'a Variables,
    pub(super) system: &'a System,
    pub(super) public: &'a Elements,
    pub(super) witness: Option<&'a Elements>,
}

impl Equations<'_> {
    /// The fields that it is over, each with a relation of its own.
    pub(super) fn parts(self) -> usize {
        if let System::Sieve(sieve) = self.system { sieve.counts.len() } else { 1 }
    }

    /// The parts count as in its [`Workload`].
    pub(super) fn visit(self, part: usize, user: impl RelationUser) -> Result<()> {
        let index = if let System::Sieve(sieve) = self.system { sieve.order()[part] } else { 0 };
        self.variables.modulus_of(index).with_field((self, index, user))
    }
}

impl<U: RelationUser> FieldUser for (Equations<'_>, usize, U) {
    type Output = Result<()>;

    fn with<F: Field>(self, field: F) -> Result<()> {
        self.2.with(&Over(self.0, field, self.1))
    }
}

/// With the place of the field among those of the system.
struct Over<'a, F>(Equations<'a>, F, usize);

impl<F: Field> Relation for Over<'_, F> {
    type Field = F;

    fn field(&self) -> F {
        self.1.clone()
    }

    fn run<B: Backend<Field = F>>(&self, backend: &mut B) -> Result<()> {
        let Equations { variables, system, public, witness } = self.0;
        match system {
            System::R1cs(r1cs) => r1cs.run(backend, public, witness),
            System::Polynomials(set) => set.run(backend, variables, public, witness),
            System::Chain(chain) => chain.run(backend, public, witness),
            System::Sieve(sieve) => sieve.part(self.2).run(
                backend,
                public.limbs(self.2),
                witness.map(|witness| witness.limbs(self.2)),
            ),
        }
    }
}
