//! Elements as the integers from 0 to `p - 1`: their bits, their order and their division.
//! Bits lie with the highest first, and there are as many as `p - 1` has.

use std::hint::select_unpredictable;

use super::super::Number;
use super::super::signature::Argument;
use super::gadgets::{Gadgets, ONE, ZERO};
use super::require_lengths;
use super::slots::Gate;
use crate::error::Result;
use crate::field::Modulus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in super::super) enum Integers {
    Less,
    AtMost,
    Division,
    Bits,
}

fn width(modulus: &Modulus) -> usize {
    if *modulus == Modulus::TWO { 1 } else { modulus.bits() as usize }
}

fn bit_of(limbs: &[u64], bit: usize) -> u64 {
    limbs[bit / 64] >> (bit % 64) & 1
}

impl Integers {
    pub(super) fn named(name: &str, arguments: &[Argument]) -> Option<Self> {
        let all = [
            ("less_than", Self::Less),
            ("less_than_equal", Self::AtMost),
            ("division", Self::Division),
            ("bit_decompose", Self::Bits),
        ];
        all.into_iter().find(|(own, _)| *own == name && arguments.is_empty()).map(|(_, operation)| operation)
    }

    pub(super) fn require_fit(self, outputs: &[u32], inputs: &[u32], modulus: Modulus) -> Result<(), String> {
        let due: [&[u32]; 2] = match self {
            Self::Less | Self::AtMost => [&[1], &[1, 1]],
            Self::Division => [&[1, 1], &[1, 1]],
            Self::Bits => [&[width(&modulus) as u32], &[1]],
        };
        require_lengths([outputs, inputs], due)
    }

    pub(super) fn run(self, gadgets: &mut Gadgets) -> Result<()> {
        let last = gadgets.parameters.len() - 1;
        let [to, a, b] = [0, last - 1, last].map(|index| gadgets.argument(index));
        match self {
            Self::Less => less(gadgets, a, b).and_then(|is_less| gadgets.copy(to, is_less)),
            Self::AtMost => less(gadgets, b, a).and_then(|is_more| gadgets.set(to, Gate::Sub, ONE, is_more)),
            Self::Bits if gadgets.is_binary() => gadgets.copy(to, b),
            Self::Bits => {
                let bits = decompose(gadgets, b)?;
                gadgets.slots.gates(Gate::Move, gadgets.len(0), [(to, 1), (bits, 1), (ZERO, 0)])
            }
            Self::Division => {
                let [quotient, remainder] = if gadgets.is_binary() {
                    gadgets.assert_equal(b, ONE).map(|()| [a, ZERO])
                } else {
                    divide(gadgets, a, b)
                }?;
                gadgets.copy(to, quotient).and_then(|()| gadgets.copy(gadgets.argument(1), remainder))
            }
        }
    }
}

/// Commits to the bits of `value`, and returns them and the element that they add up to.
fn commit_bits(gadgets: &mut Gadgets, value: Option<Number>) -> Result<[usize; 2]> {
    let width = width(gadgets.modulus);
    let (bits, sum) = (gadgets.fresh(width), gadgets.gate(Gate::Move, ZERO, ZERO)?);
    for i in 0..width {
        gadgets.slots.bit(bits + i, value.map(|value| bit_of(&value, width - 1 - i)))?;
        gadgets.set(sum, Gate::Add, sum, sum)?;
        gadgets.set(sum, Gate::Add, sum, bits + i)?;
    }
    Ok([bits, sum])
}

/// The bits of `a`, for an odd prime. Those of `a + p` add up to it too, so they must be at most `p - 1`:
/// wherever that has a run of zeros, and they have every 1 that it has above the run, they have zeros too.
/// No count of bits reaches `p`, so one is zero in the field only if it is zero.
fn decompose(gadgets: &mut Gadgets, a: usize) -> Result<usize> {
    let ([bits, sum], modulus) = (commit_bits(gadgets, gadgets.slots.value(a))?, gadgets.modulus);
    gadgets.assert_equal(sum, a)?;
    let (width, mut runs) = (width(modulus), 0);
    let is_one = |i: usize| i + 1 < width && bit_of(modulus.limbs(), width - 1 - i) == 1;
    let (lacking, excess, so_far) =
        (gadgets.fresh(width / 2), gadgets.fresh(width / 2), gadgets.gate(Gate::Move, ZERO, ZERO)?);
    for i in 0..width {
        if is_one(i) {
            gadgets.set(so_far, Gate::Add, so_far, ONE)?;
            gadgets.set(so_far, Gate::Sub, so_far, bits + i)?;
        } else if is_one(i - 1) {
            gadgets.copy(lacking + runs, so_far)?;
            gadgets.copy(excess + runs, bits + i)?;
            runs += 1;
        } else {
            gadgets.set(excess + runs - 1, Gate::Add, excess + runs - 1, bits + i)?;
        }
    }
    gadgets.assert_zeros_follow(lacking, excess, runs).map(|()| bits)
}

fn xor(gadgets: &mut Gadgets, a: usize, b: usize) -> Result<usize> {
    let difference = gadgets.gate(Gate::Sub, a, b)?;
    gadgets.gate(Gate::Mul, difference, difference)
}

/// 1 if `a < b`, and otherwise 0.
fn less(gadgets: &mut Gadgets, a: usize, b: usize) -> Result<usize> {
    if gadgets.is_binary() {
        let not_a = gadgets.gate(Gate::Sub, ONE, a)?;
        return gadgets.gate(Gate::Mul, not_a, b);
    }
    let bits = [decompose(gadgets, a)?, decompose(gadgets, b)?];
    wraps(gadgets, [a, b], bits)
}

/// The same, given their bits. In the field `a - b` gains `p` exactly then, which changes its parity.
fn wraps(gadgets: &mut Gadgets, [a, b]: [usize; 2], [a_bits, b_bits]: [usize; 2]) -> Result<usize> {
    let (difference, lowest) = (gadgets.gate(Gate::Sub, a, b)?, width(gadgets.modulus) - 1);
    let (bits, parity) = (decompose(gadgets, difference)?, xor(gadgets, a_bits + lowest, b_bits + lowest)?);
    xor(gadgets, parity, bits + lowest)
}

/// `q` and `r` with `a = q·b + r` and `r < b`, for an odd prime of `l` bits. The equation must hold for the
/// integers too. No two bits of `q` and `b` have a product of `2^l` or more, so `q·b + r < 2^(l+1) < 4p`.
/// The two sides then differ by at most `3p`, and they are equal if they are equal modulo 4.
fn divide(gadgets: &mut Gadgets, a: usize, b: usize) -> Result<[usize; 2]> {
    let (width, values) = (width(gadgets.modulus), gadgets.slots.value(a).zip(gadgets.slots.value(b)));
    let [q_bits, q] = commit_bits(gadgets, values.map(|(a, b)| quotient(&a, &b, width)))?;
    let (b_bits, high) = (decompose(gadgets, b)?, gadgets.gate(Gate::Move, ZERO, ZERO)?);
    for bit in 1..width {
        gadgets.set(high, Gate::Add, high, b_bits + bit - 1)?;
        gadgets.slots.assert_product([q_bits + width - 1 - bit, high, ZERO])?;
    }
    let product = gadgets.gate(Gate::Mul, q, b)?;
    let r = gadgets.gate(Gate::Sub, a, product)?;
    let r_bits = decompose(gadgets, r)?;
    let is_less = wraps(gadgets, [r, b], [r_bits, b_bits])?;
    gadgets.assert_equal(is_less, ONE)?;

    let a_bits = decompose(gadgets, a)?;
    let [[a0, a1], [b0, b1], [q0, q1], [r0, r1]] =
        [a_bits, b_bits, q_bits, r_bits].map(|bits| [bits + width - 1, bits + width - 2]);
    let units = gadgets.gate(Gate::Mul, q0, b0)?;
    let (first, mut second) = (xor(gadgets, units, r0)?, r1);
    for (x, y) in [(q0, b1), (q1, b0), (units, r0)] {
        let twos = gadgets.gate(Gate::Mul, x, y)?;
        second = xor(gadgets, second, twos)?;
    }
    gadgets.assert_equal(first, a0)?;
    gadgets.assert_equal(second, a1).map(|()| [q, r])
}

/// Long division of integers of `width` bits, with no branch on either.
fn quotient(a: &Number, b: &Number, width: usize) -> Number {
    let [mut quotient, mut rest] = [Number::default(); 2];
    for bit in (0..width).rev() {
        let (mut carry, mut borrow, mut less) = (bit_of(a, bit), false, Number::default());
        for i in 0..rest.len() {
            (rest[i], carry) = (rest[i] << 1 | carry, rest[i] >> 63);
            (less[i], borrow) = rest[i].borrowing_sub(b[i], borrow);
        }
        rest = std::array::from_fn(|i| select_unpredictable(borrow, rest[i], less[i]));
        quotient[bit / 64] |= u64::from(!borrow) << (bit % 64);
    }
    quotient
}
