//! Evaluation in the clear.

use super::{Algebra, Arithmetic, Backend, Probe, Relation, RelationUser, failed_assertion, missing_witness};
use crate::error::Result;
use crate::field::{Field, Modulus, Tags};
use crate::secret::random;

/// A false statement passes a random test in the clear with a chance of at most 2^-this.
const PROBE_BITS: f64 = 120.0;

fn repetitions(modulus: Modulus) -> usize {
    (PROBE_BITS / modulus.log2()).ceil() as usize
}

/// The most repetitions that any backend asks for in a [`Probe`].
pub(crate) fn most_repetitions(modulus: Modulus) -> usize {
    repetitions(modulus).max(*Tags::degrees(modulus).end())
}

/// Runs a relation in the clear.
pub(crate) struct InTheClear;

impl RelationUser for InTheClear {
    fn with<R: Relation>(self, relation: &R) -> Result<()> {
        relation.run(&mut Clear(relation.field()))
    }
}

/// The backend whose wires are plain values.
pub(crate) struct Clear<F>(pub(crate) F);

impl<F: Field> Arithmetic for Clear<F> {
    type Field = F;
    type Wire = F::Element;

    #[inline(always)]
    fn field(&self) -> &F {
        &self.0
    }

    #[inline(always)]
    fn constant(&mut self, value: F::Element) -> F::Element {
        value
    }

    #[inline(always)]
    fn add(&mut self, a: F::Element, b: F::Element) -> F::Element {
        self.0.add(a, b)
    }

    #[inline(always)]
    fn sub(&mut self, a: F::Element, b: F::Element) -> F::Element {
        self.0.sub(a, b)
    }

    #[inline(always)]
    fn scale(&mut self, a: F::Element, by: F::Element) -> F::Element {
        self.0.mul(a, by)
    }

    #[inline(always)]
    fn mul(&mut self, a: F::Element, b: F::Element) -> Result<F::Element> {
        Ok(self.0.mul(a, b))
    }

    #[inline(always)]
    fn linear_combination(&mut self, terms: impl Iterator<Item = (F::Element, F::Element)>) -> F::Element {
        self.0.sum_of_products(terms)
    }
}

impl<F: Field> Backend for Clear<F> {
    #[inline(always)]
    fn input(&mut self, value: Option<F::Element>) -> Result<F::Element> {
        value.ok_or_else(missing_witness)
    }

    #[inline(always)]
    fn assert_zero(&mut self, wire: F::Element) -> Result<()> {
        if wire == self.0.zero() { Ok(()) } else { Err(failed_assertion()) }
    }
}

impl<F: Field> Algebra for Clear<F> {
    type Coefficient = F::Element;

    fn width(_: usize) -> usize {
        1
    }

    fn blank(&self) -> F::Element {
        self.0.zero()
    }

    fn value(&self, wire: F::Element) -> Option<F::Element> {
        Some(wire)
    }

    fn lift(&mut self, wire: F::Element, out: &mut [F::Element]) {
        out[0] = wire;
    }

    fn add_coefficients(&mut self, a: F::Element, b: F::Element) -> F::Element {
        self.0.add(a, b)
    }

    fn scale_coefficient(&mut self, a: F::Element, by: F::Element) -> F::Element {
        self.0.mul(a, by)
    }

    fn convolve(&mut self, a: &[F::Element], b: &[F::Element], out: &mut [F::Element]) {
        out[0] = self.0.mul(a[0], b[0]);
    }

    fn dot(&mut self, a: &[F::Element], b: &[F::Element], out: &mut [F::Element]) {
        out[0] = self.0.sum_of_products(a.iter().copied().zip(b.iter().copied()));
    }

    fn vanish(&mut self, polynomial: &[F::Element], _: usize) -> Result<()> {
        self.assert_zero(polynomial[0])
    }

    fn input_value(&mut self, polynomial: &[F::Element]) -> Result<F::Element> {
        Ok(polynomial[0])
    }

    fn probe(&mut self) -> Result<Probe> {
        Ok(Probe { seed: random()?, repetitions: repetitions(self.0.modulus()) })
    }
}
