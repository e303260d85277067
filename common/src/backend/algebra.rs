//! Polynomials in the wires, as each backend holds them.
//!
//! With `z = 1/Δ`, a key times `z` is `value + tag·z`. So any polynomial in the wires is one in
//! `z`, whose constant coefficient is its value. The prover holds those coefficients, and the
//! verifier the sum at its own `z`. In the clear there is only the value.

use super::{Arithmetic, Element};
use crate::error::Result;
use crate::field::Field;
use crate::symmetric::Seed;

/// Randomness that the prover learns only after it has committed to all values so far.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    pub(crate) seed: Seed,
    /// How often to repeat a test that a false statement passes with a chance of `1/p`.
    pub(crate) repetitions: usize,
}

/// A polynomial of degree `d` is a slice of `width(d)` coefficients. Adding blank ones to its end
/// does not change it.
pub(crate) trait Algebra: Arithmetic {
    type Coefficient: Copy;

    fn width(degree: usize) -> usize;
    fn blank(&self) -> Self::Coefficient;
    /// A wire's value, on a party that knows it: for computing a helper value, and for nothing else.
    fn value(&self, wire: Self::Wire) -> Option<Element<Self>>;
    /// Writes a wire as a polynomial of degree 1.
    fn lift(&mut self, wire: Self::Wire, out: &mut [Self::Coefficient]);
    fn add_coefficients(&mut self, a: Self::Coefficient, b: Self::Coefficient) -> Self::Coefficient;
    fn scale_coefficient(&mut self, a: Self::Coefficient, by: Element<Self>) -> Self::Coefficient;
    /// Writes the product.
    fn convolve(&mut self, a: &[Self::Coefficient], b: &[Self::Coefficient], out: &mut [Self::Coefficient]);
    /// Writes `Σ a[i]·b[i]`, of degree 2, for slices of one length.
    fn dot(&mut self, a: &[Self::Wire], b: &[Self::Wire], out: &mut [Self::Coefficient]);
    /// Claims that the polynomial's value is zero.
    fn vanish(&mut self, polynomial: &[Self::Coefficient], degree: usize) -> Result<()>;
    /// Commits to the polynomial's value, and claims nothing about it.
    fn input_value(&mut self, polynomial: &[Self::Coefficient]) -> Result<Self::Wire>;
    /// Only for a relation that makes no commitment afterwards.
    fn probe(&mut self) -> Result<Probe>;

    /// Adds `wire` to a polynomial of degree 1 or more.
    #[inline(always)]
    fn add_wire(&mut self, polynomial: &mut [Self::Coefficient], wire: Self::Wire) {
        let mut line = [self.blank(); 2];
        self.lift(wire, &mut line[..Self::width(1)]);
        add_into(self, polynomial, &line[..Self::width(1)]);
    }

    /// Claims that the polynomial's value is that of `wire`, and leaves their difference.
    #[inline(always)]
    fn equate(
        &mut self,
        polynomial: &mut [Self::Coefficient],
        degree: usize,
        wire: Self::Wire,
    ) -> Result<()> {
        let zero = self.constant(self.field().zero());
        let negated = self.sub(zero, wire);
        self.add_wire(polynomial, negated);
        self.vanish(polynomial, degree)
    }

    /// A wire with the polynomial's value, for one commitment. The polynomial is spent.
    #[inline(always)]
    fn commit(&mut self, polynomial: &mut [Self::Coefficient], degree: usize) -> Result<Self::Wire> {
        let wire = self.input_value(polynomial)?;
        self.equate(polynomial, degree, wire).map(|()| wire)
    }

    /// Claims that `a·b = c`.
    fn vanish_product(&mut self, a: Self::Wire, b: Self::Wire, c: Self::Wire) -> Result<()> {
        let mut product = [self.blank(); 3];
        let product = &mut product[..Self::width(2)];
        self.dot(&[a], &[b], product);
        self.equate(product, 2, c)
    }

    /// Claims that `wire` is 0 or 1. It is the input that was committed last.
    fn require_bit(&mut self, wire: Self::Wire) -> Result<()> {
        self.vanish_product(wire, wire, wire)
    }
}

/// Adds `term` to `sum`, whose degree is at least as high.
#[inline(always)]
pub(crate) fn add_into<B: Algebra + ?Sized>(
    backend: &mut B,
    sum: &mut [B::Coefficient],
    term: &[B::Coefficient],
) {
    sum.iter_mut().zip(term).for_each(|(sum, &term)| *sum = backend.add_coefficients(*sum, term));
}
