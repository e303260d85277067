//! Two values that are added and multiplied in turn. Each product needs the one before.

use crate::backend::{Arithmetic, Backend, Clear, Workload};
use crate::error::Result;
use crate::field::{Field, FieldUser, Modulus};
use crate::secret::random;
use crate::statement::values::{Elements, Variable, Variables};
use crate::symmetric::{Digest, Hasher};

pub(in crate::statement) struct Chain {
    pub(super) products: u64,
}

impl Chain {
    pub(super) fn variables(modulus: Modulus) -> Variables {
        Variables::by_name(modulus, vec![Variable::new("start", &[2])], vec![Variable::new("end", &[])])
    }

    pub(super) fn digest(&self, modulus: Modulus) -> Digest {
        let hasher = Hasher::new("amalgam/statement/chain/1").framed(bytemuck::cast_slice(modulus.limbs()));
        hasher.with(self.products).digest()
    }

    pub(in crate::statement) fn workload(&self, modulus: Modulus) -> Workload {
        Workload::of_gates(modulus, 2 + self.products)
    }

    /// A random start, and the end that goes with it.
    pub(super) fn solve(&self, modulus: Modulus) -> Result<[Elements; 2]> {
        modulus.with_field(self)
    }

    fn end<A: Arithmetic>(&self, backend: &mut A, [mut a, mut b]: [A::Wire; 2]) -> Result<A::Wire> {
        for _ in 0..self.products {
            b = backend.add(b, a);
            a = backend.mul(b, a)?;
        }
        Ok(a)
    }

    pub(in crate::statement) fn run<B: Backend>(
        &self,
        backend: &mut B,
        public: &Elements,
        witness: Option<&Elements>,
    ) -> Result<()> {
        let start = Elements::commit(backend, witness.map(|witness| witness.limbs(0)), 2)?;
        let end = self.end(backend, [start[0], start[1]])?;
        let expected = backend.constant(public.elements(backend.field(), 0)[0]);
        backend.assert_equal(end, expected)
    }
}

impl FieldUser for &Chain {
    type Output = Result<[Elements; 2]>;

    fn with<F: Field>(self, field: F) -> Self::Output {
        let start = random::<[u64; 2]>()?.map(|word| field.integer(word));
        let end = self.end(&mut Clear(field.clone()), start)?;
        Ok([Elements::of(&field, &[&start]), Elements::of(&field, &[&[end]])])
    }
}
