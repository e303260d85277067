//! A relation over one form of a field, run on a backend over another.

use super::{Algebra, Arithmetic, Backend, Element, Probe, Relation};
use crate::error::Result;
use crate::field::{Field, MAX_LIMBS, Residues};

/// The relation, as one over the field `G`, which has the same modulus.
pub(crate) struct Converted<'a, R, G>(pub(crate) &'a R, pub(crate) G);

impl<R: Relation, G: Field> Relation for Converted<'_, R, G> {
    type Field = G;

    fn field(&self) -> G {
        self.1.clone()
    }

    fn run<B: Backend<Field = G>>(&self, backend: &mut B) -> Result<()> {
        self.0.run(&mut Adapter { from: self.0.field(), to: self.field(), backend })
    }
}

struct Adapter<'a, F, B: Backend> {
    from: F,
    to: B::Field,
    backend: &'a mut B,
}

fn convert<F: Field, G: Field>(from: &F, to: &G, value: F::Element) -> G::Element {
    let mut limbs = [0; MAX_LIMBS];
    from.write_limbs(value, &mut limbs);
    Residues::element(to, &limbs)
}

impl<F: Field, B: Backend> Adapter<'_, F, B> {
    fn convert(&self, value: F::Element) -> Element<B> {
        convert(&self.from, &self.to, value)
    }
}

impl<F: Field, B: Backend> Arithmetic for Adapter<'_, F, B> {
    type Field = F;
    type Wire = B::Wire;

    fn field(&self) -> &F {
        &self.from
    }

    fn constant(&mut self, value: F::Element) -> B::Wire {
        self.backend.constant(self.convert(value))
    }

    fn add(&mut self, a: B::Wire, b: B::Wire) -> B::Wire {
        self.backend.add(a, b)
    }

    fn sub(&mut self, a: B::Wire, b: B::Wire) -> B::Wire {
        self.backend.sub(a, b)
    }

    fn scale(&mut self, a: B::Wire, by: F::Element) -> B::Wire {
        self.backend.scale(a, self.convert(by))
    }

    fn mul(&mut self, a: B::Wire, b: B::Wire) -> Result<B::Wire> {
        self.backend.mul(a, b)
    }

    fn linear_combination(&mut self, terms: impl Iterator<Item = (F::Element, B::Wire)>) -> B::Wire {
        self.backend.linear_combination(terms.map(|(by, wire)| (convert(&self.from, &self.to, by), wire)))
    }
}

impl<F: Field, B: Backend> Backend for Adapter<'_, F, B> {
    fn input(&mut self, value: Option<F::Element>) -> Result<B::Wire> {
        self.backend.input(value.map(|value| self.convert(value)))
    }

    fn assert_zero(&mut self, wire: B::Wire) -> Result<()> {
        self.backend.assert_zero(wire)
    }
}

impl<F: Field, B: Backend> Algebra for Adapter<'_, F, B> {
    type Coefficient = B::Coefficient;

    fn width(degree: usize) -> usize {
        B::width(degree)
    }

    fn blank(&self) -> B::Coefficient {
        self.backend.blank()
    }

    fn value(&self, wire: B::Wire) -> Option<F::Element> {
        self.backend.value(wire).map(|value| convert(&self.to, &self.from, value))
    }

    fn lift(&mut self, wire: B::Wire, out: &mut [B::Coefficient]) {
        self.backend.lift(wire, out);
    }

    fn add_coefficients(&mut self, a: B::Coefficient, b: B::Coefficient) -> B::Coefficient {
        self.backend.add_coefficients(a, b)
    }

    fn scale_coefficient(&mut self, a: B::Coefficient, by: F::Element) -> B::Coefficient {
        self.backend.scale_coefficient(a, self.convert(by))
    }

    fn convolve(&mut self, a: &[B::Coefficient], b: &[B::Coefficient], out: &mut [B::Coefficient]) {
        self.backend.convolve(a, b, out);
    }

    fn dot(&mut self, a: &[B::Wire], b: &[B::Wire], out: &mut [B::Coefficient]) {
        self.backend.dot(a, b, out);
    }

    fn vanish(&mut self, polynomial: &[B::Coefficient], degree: usize) -> Result<()> {
        self.backend.vanish(polynomial, degree)
    }

    fn input_value(&mut self, polynomial: &[B::Coefficient]) -> Result<B::Wire> {
        self.backend.input_value(polynomial)
    }

    fn probe(&mut self) -> Result<Probe> {
        self.backend.probe()
    }
}
