//! What a gadget is written with: its arguments, slots for its own use, and gates that return their slots.

use super::super::code::{self, Parameter};
use super::slots::{Gate, Slots};
use crate::error::Result;
use crate::field::Modulus;

pub(super) const ZERO: usize = code::ZERO as usize;
pub(super) const ONE: usize = code::ONE as usize;

pub(in super::super) struct Gadgets<'a> {
    pub(super) slots: &'a mut dyn Slots,
    pub(super) modulus: &'a Modulus,
    pub(super) parameters: &'a [Parameter],
    /// A count has none.
    registers: &'a [usize],
    top: usize,
}

impl<'a> Gadgets<'a> {
    pub(in super::super) fn new(
        slots: &'a mut dyn Slots,
        modulus: &'a Modulus,
        first_slot: u32,
        (parameters, registers): (&'a [Parameter], &'a [usize]),
    ) -> Self {
        Self { slots, modulus, parameters, registers, top: first_slot as usize }
    }

    /// The first slot that it has not used.
    pub(super) fn top(&self) -> usize {
        self.top
    }

    pub(super) fn is_binary(&self) -> bool {
        *self.modulus == Modulus::TWO
    }

    /// The first slot of a parameter.
    pub(super) fn argument(&self, index: usize) -> usize {
        let place = self.parameters[index].place;
        self.registers.get(place.register as usize).unwrap_or(&0) + place.offset as usize
    }

    pub(super) fn len(&self, index: usize) -> usize {
        self.parameters[index].len as usize
    }

    /// The first of `len` slots of no particular value.
    pub(super) fn fresh(&mut self, len: usize) -> usize {
        self.top += len;
        self.top - len
    }

    pub(super) fn set(&mut self, to: usize, gate: Gate, a: usize, b: usize) -> Result<()> {
        self.slots.gates(gate, 1, [(to, 0), (a, 0), (b, 0)])
    }

    pub(super) fn copy(&mut self, to: usize, from: usize) -> Result<()> {
        self.set(to, Gate::Move, from, from)
    }

    pub(super) fn gate(&mut self, gate: Gate, a: usize, b: usize) -> Result<usize> {
        let to = self.fresh(1);
        self.set(to, gate, a, b).map(|()| to)
    }

    /// `start`, with each of `len` slots from `first` added, subtracted or multiplied in.
    pub(super) fn fold(&mut self, gate: Gate, start: usize, first: usize, len: usize) -> Result<usize> {
        let to = self.gate(Gate::Move, start, start)?;
        self.slots.gates(gate, len, [(to, 0), (to, 0), (first, 1)]).map(|()| to)
    }

    pub(super) fn assert_equal(&mut self, a: usize, b: usize) -> Result<()> {
        let difference = self.gate(Gate::Sub, a, b)?;
        self.slots.assert_zero(difference)
    }

    /// Claims of two runs of `len` slots that wherever the `cause` is zero, so is the `effect`. The
    /// prover shows that each effect is a multiple of its cause.
    pub(super) fn assert_zeros_follow(&mut self, causes: usize, effects: usize, len: usize) -> Result<()> {
        let (ratios, ratio) = (self.slots.ratios(effects, causes, len), self.fresh(1));
        (0..len).try_for_each(|i| {
            self.slots.helper(ratio, ratios.as_ref().map(|ratios| ratios[i]))?;
            self.slots.assert_product([causes + i, ratio, effects + i])
        })
    }
}
