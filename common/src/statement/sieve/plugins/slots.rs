//! All that a gadget can do, with a backend behind it or only a count.

use zeroize::Zeroizing;

use super::super::Number;
use super::super::code::Counts;
use crate::backend::{Backend, Wires};
use crate::error::Result;
use crate::field::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in super::super) enum Gate {
    Add,
    Sub,
    Mul,
    /// The first operand.
    Move,
}

/// A first slot, and the distance to each next one.
pub(super) type Run = (usize, usize);

pub(in super::super) trait Slots {
    /// `len` gates in turn, on the result and the two operands.
    fn gates(&mut self, gate: Gate, len: usize, runs: [Run; 3]) -> Result<()>;
    fn constant(&mut self, to: usize, value: &Number) -> Result<()>;
    fn scale(&mut self, to: usize, a: usize, len: usize, by: &Number) -> Result<()>;
    /// It costs an interactive proof one commitment.
    fn dot(&mut self, to: usize, a: usize, b: usize, len: usize) -> Result<()>;
    fn assert_zero(&mut self, a: usize) -> Result<()>;
    /// Claims that the product of the first two is the third.
    fn assert_product(&mut self, slots: [usize; 3]) -> Result<()>;
    /// Commits to a helper value, and claims nothing about it.
    fn helper(&mut self, to: usize, value: Option<Number>) -> Result<()>;
    /// The same, and claims that it is 0 or 1.
    fn bit(&mut self, to: usize, value: Option<u64>) -> Result<()>;
    /// On a party that knows it.
    fn value(&self, a: usize) -> Option<Number>;
    /// The quotients of two runs of values, in which a divisor of 0 counts as 1, on a party that knows them.
    fn ratios(&self, dividends: usize, divisors: usize, len: usize) -> Option<Zeroizing<Vec<Number>>>;
}

pub(in super::super) struct OnBackend<'a, B: Backend> {
    pub(in super::super) backend: &'a mut B,
    pub(in super::super) wires: &'a mut [B::Wire],
}

fn element<F: Field>(field: &F, number: &Number) -> F::Element {
    field.element(&number[..field.modulus().limbs().len()])
}

fn number<F: Field>(field: &F, element: F::Element) -> Number {
    let mut number = Number::default();
    field.write_limbs(element, &mut number);
    number
}

impl<B: Backend> Slots for OnBackend<'_, B> {
    fn gates(&mut self, gate: Gate, len: usize, runs: [Run; 3]) -> Result<()> {
        for i in 0..len {
            let [to, a, b] = runs.map(|(first, stride)| first + i * stride);
            let (a, b) = (self.wires[a], self.wires[b]);
            self.wires[to] = match gate {
                Gate::Add => self.backend.add(a, b),
                Gate::Sub => self.backend.sub(a, b),
                Gate::Mul => self.backend.mul(a, b)?,
                Gate::Move => a,
            };
        }
        Ok(())
    }

    fn constant(&mut self, to: usize, value: &Number) -> Result<()> {
        self.wires[to] = self.backend.constant(element(self.backend.field(), value));
        Ok(())
    }

    fn scale(&mut self, to: usize, a: usize, len: usize, by: &Number) -> Result<()> {
        let by = element(self.backend.field(), by);
        (0..len).for_each(|i| self.wires[to + i] = self.backend.scale(self.wires[a + i], by));
        Ok(())
    }

    fn dot(&mut self, to: usize, a: usize, b: usize, len: usize) -> Result<()> {
        let mut sum = [self.backend.blank(); 3];
        let sum = &mut sum[..B::width(2)];
        self.backend.dot(&self.wires[a..a + len], &self.wires[b..b + len], sum);
        self.backend.commit(sum, 2).map(|wire| self.wires[to] = wire)
    }

    fn assert_zero(&mut self, a: usize) -> Result<()> {
        self.backend.assert_zero(self.wires[a])
    }

    fn assert_product(&mut self, [a, b, c]: [usize; 3]) -> Result<()> {
        self.backend.assert_product(self.wires[a], self.wires[b], self.wires[c])
    }

    fn helper(&mut self, to: usize, value: Option<Number>) -> Result<()> {
        let value = value.map(|value| element(self.backend.field(), &value));
        self.backend.input(value).map(|wire| self.wires[to] = wire)
    }

    fn bit(&mut self, to: usize, value: Option<u64>) -> Result<()> {
        let value = value.map(|bit| self.backend.field().integer(bit));
        self.wires[to] = self.backend.input(value)?;
        self.backend.require_bit(self.wires[to])
    }

    fn value(&self, a: usize) -> Option<Number> {
        self.backend.value(self.wires[a]).map(|value| number(self.backend.field(), value))
    }

    fn ratios(&self, dividends: usize, divisors: usize, len: usize) -> Option<Zeroizing<Vec<Number>>> {
        let field = self.backend.field();
        let mut values =
            self.backend.value(self.wires[divisors]).map(|_| Wires::new(field.zero(), 3 * len))?;
        for (value, slot) in
            values.iter_mut().zip((dividends..dividends + len).chain(divisors..divisors + len))
        {
            *value = self.backend.value(self.wires[slot])?;
        }
        Some(ratios(field, &mut values))
    }
}

/// `values` has the dividends, as many divisors, and as much room. There is one inversion in all, and
/// no branch on a value.
#[inline(never)]
pub(super) fn ratios<F: Field>(field: &F, values: &mut [F::Element]) -> Zeroizing<Vec<Number>> {
    let len = values.len() / 3;
    let mut product = field.one();
    for i in len..2 * len {
        let is_zero = number(field, values[i]).into_iter().fold(0, |any, limb| any | limb) == 0;
        values[i] = field.add(values[i], field.integer(is_zero.into()));
        (values[len + i], product) = (product, field.mul(product, values[i]));
    }
    let exponent = field.modulus().number() - 2u8;
    let mut inverse = (0..exponent.bits()).rfold(field.one(), |power, bit| {
        let square = field.mul(power, power);
        if exponent.bit(bit) { field.mul(square, product) } else { square }
    });
    let mut ratios = Zeroizing::new(vec![Number::default(); len]);
    for i in (0..len).rev() {
        ratios[i] = number(field, field.mul(values[i], field.mul(inverse, values[2 * len + i])));
        inverse = field.mul(inverse, values[len + i]);
    }
    ratios
}

pub(super) struct Counter<'a> {
    pub(super) counts: Counts,
    pub(super) spend: &'a mut dyn FnMut(usize) -> Result<()>,
}

impl Counter<'_> {
    fn add(&mut self, gates: usize, commitments: usize, polynomials: u64) -> Result<()> {
        self.counts.gates += gates as u64;
        self.counts.commitments += commitments as u64;
        self.counts.polynomials += polynomials;
        (self.spend)(1)
    }
}

impl Slots for Counter<'_> {
    fn gates(&mut self, gate: Gate, len: usize, _: [Run; 3]) -> Result<()> {
        self.add(len, if gate == Gate::Mul { len } else { 0 }, 0)
    }

    fn constant(&mut self, _: usize, _: &Number) -> Result<()> {
        self.add(1, 0, 0)
    }

    fn scale(&mut self, _: usize, _: usize, len: usize, _: &Number) -> Result<()> {
        self.add(len, 0, 0)
    }

    fn dot(&mut self, _: usize, _: usize, _: usize, len: usize) -> Result<()> {
        self.counts.terms += len as u64 - 1;
        self.add(2 * len - 1, 1, 1)
    }

    fn assert_zero(&mut self, _: usize) -> Result<()> {
        self.counts.assertions += 1;
        self.add(1, 0, 0)
    }

    fn assert_product(&mut self, _: [usize; 3]) -> Result<()> {
        self.counts.assertions += 1;
        self.add(1, 0, 1)
    }

    fn helper(&mut self, _: usize, _: Option<Number>) -> Result<()> {
        self.add(1, 1, 0)
    }

    fn bit(&mut self, _: usize, _: Option<u64>) -> Result<()> {
        self.add(1, 1, 1)
    }

    fn value(&self, _: usize) -> Option<Number> {
        None
    }

    fn ratios(&self, _: usize, _: usize, _: usize) -> Option<Zeroizing<Vec<Number>>> {
        None
    }
}
