//! A run without values, which measures a relation or hashes its calls.

use super::{Algebra, Arithmetic, Backend, Probe, Relation, Workload};
use crate::error::{Error, Result};
use crate::field::{Field, MAX_LIMBS};
use crate::symmetric::{Digest, Hasher};

/// So many coefficients within [`BREAK_COMMITMENTS`] commitments call for a break.
const BREAK_COEFFICIENTS: u64 = 1 << 17;
const BREAK_COMMITMENTS: u64 = 1 << 10;

pub(super) fn workload<R: Relation>(relation: &R) -> Result<Workload> {
    Survey::<_, false>::of(relation).map(|survey| survey.workload)
}

pub(super) fn digest<R: Relation + ?Sized>(relation: &R) -> Result<Digest> {
    let mut survey = Survey::<_, true>::of(relation)?;
    survey.hasher.update(&survey.unhashed);
    Ok(survey.hasher.digest())
}

/// The first byte of a call in the digest. Users store digests, so the numbers never change.
#[derive(Clone, Copy)]
enum Call {
    Constant = 0,
    Input = 1,
    Add = 2,
    Scale = 3,
    Mul = 4,
    AssertZero = 5,
    Product = 6,
    Vanish = 7,
    InputValue = 8,
}

/// Its wires, and its coefficients, are the numbers of the calls that made them.
struct Survey<F, const HASH: bool> {
    field: F,
    workload: Workload,
    /// The commitments and the asserted degrees at the start of the stretch that may need a break.
    mark: (u64, u64),
    calls: u64,
    hasher: Hasher,
    unhashed: Vec<u8>,
    element_len: usize,
}

impl<F: Field, const HASH: bool> Survey<F, HASH> {
    fn of<R: Relation<Field = F> + ?Sized>(relation: &R) -> Result<Self> {
        let field = relation.field();
        let modulus = field.modulus();
        let mut survey = Self {
            workload: Workload::new(&field, 0),
            field,
            mark: (0, 0),
            calls: 0,
            hasher: Hasher::new("amalgam/statement/relation/1").framed(bytemuck::cast_slice(modulus.limbs())),
            unhashed: Vec::new(),
            element_len: modulus.bytes(),
        };
        relation.run(&mut survey).map(|()| survey)
    }

    #[inline(always)]
    fn record<const N: usize>(&mut self, call: Call, operands: [u64; N], value: Option<F::Element>) -> u64 {
        if !HASH {
            return 0;
        }
        self.unhashed.push(call as u8);
        self.unhashed.extend_from_slice(bytemuck::cast_slice(&operands));
        if let Some(value) = value {
            let mut limbs = [0; MAX_LIMBS];
            self.field.write_limbs(value, &mut limbs);
            self.unhashed.extend_from_slice(&bytemuck::bytes_of(&limbs)[..self.element_len]);
        }
        if self.unhashed.len() >= 1 << 14 {
            self.hasher.update(&self.unhashed);
            self.unhashed.clear();
        }
        self.calls += 1;
        self.calls
    }
}

impl<F: Field, const HASH: bool> Arithmetic for Survey<F, HASH> {
    type Field = F;
    type Wire = u64;

    fn field(&self) -> &F {
        &self.field
    }

    fn constant(&mut self, value: F::Element) -> u64 {
        self.record(Call::Constant, [], Some(value))
    }

    fn add(&mut self, a: u64, b: u64) -> u64 {
        self.record(Call::Add, [a, b], None)
    }

    fn scale(&mut self, a: u64, by: F::Element) -> u64 {
        self.record(Call::Scale, [a], Some(by))
    }

    fn mul(&mut self, a: u64, b: u64) -> Result<u64> {
        self.workload.commitments += 1;
        Ok(self.record(Call::Mul, [a, b], None))
    }
}

impl<F: Field, const HASH: bool> Backend for Survey<F, HASH> {
    fn input(&mut self, _: Option<F::Element>) -> Result<u64> {
        self.workload.commitments += 1;
        Ok(self.record(Call::Input, [], None))
    }

    fn assert_zero(&mut self, wire: u64) -> Result<()> {
        self.record(Call::AssertZero, [wire], None);
        Ok(())
    }
}

impl<F: Field, const HASH: bool> Algebra for Survey<F, HASH> {
    type Coefficient = u64;

    /// To count the prover's operations, it takes as many coefficients.
    fn width(degree: usize) -> usize {
        if HASH { 1 } else { degree + 1 }
    }

    fn blank(&self) -> u64 {
        0
    }

    fn value(&self, _: u64) -> Option<F::Element> {
        None
    }

    fn lift(&mut self, wire: u64, out: &mut [u64]) {
        out[0] = wire;
    }

    fn add_coefficients(&mut self, a: u64, b: u64) -> u64 {
        self.add(a, b)
    }

    fn scale_coefficient(&mut self, a: u64, by: F::Element) -> u64 {
        self.scale(a, by)
    }

    fn convolve(&mut self, a: &[u64], b: &[u64], out: &mut [u64]) {
        self.workload.operations += (a.len() * b.len()) as u64;
        out[0] = self.record(Call::Product, [a[0], b[0]], None);
    }

    fn dot(&mut self, a: &[u64], b: &[u64], out: &mut [u64]) {
        self.workload.operations += 4 * a.len() as u64;
        out[0] = a.iter().zip(b).fold(self.blank(), |sum, (&a, &b)| {
            let product = self.record(Call::Product, [a, b], None);
            self.add(sum, product)
        });
    }

    fn vanish(&mut self, polynomial: &[u64], degree: usize) -> Result<()> {
        let Workload { commitments, asserted, breaks, degree: highest, .. } = &mut self.workload;
        if *commitments - self.mark.0 >= BREAK_COMMITMENTS {
            self.mark = (*commitments, *asserted);
        }
        (*highest, *asserted) = (degree.max(*highest), *asserted + degree as u64);
        if *asserted - self.mark.1 >= BREAK_COEFFICIENTS {
            breaks.extend((breaks.last() != Some(commitments)).then_some(*commitments));
            self.mark = (*commitments, *asserted);
        }
        self.record(Call::Vanish, [polynomial[0], degree as u64], None);
        Ok(())
    }

    fn input_value(&mut self, polynomial: &[u64]) -> Result<u64> {
        self.workload.commitments += 1;
        Ok(self.record(Call::InputValue, [polynomial[0]], None))
    }

    fn probe(&mut self) -> Result<Probe> {
        Err(Error::Usage("a relation that draws a probe must state its own workload".into()))
    }
}
