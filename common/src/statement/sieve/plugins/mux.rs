//! A choice among cases. The selector is decoded into a vector with a 1 at its value and zeros
//! elsewhere, and each output wire is that vector's dot product with the cases' wires.

use subtle::ConstantTimeEq;

use super::super::signature::Argument;
use super::gadgets::{Gadgets, ONE, ZERO};
use super::slots::Gate;
use crate::error::Result;
use crate::field::Modulus;

#[derive(Clone, Copy, Debug)]
pub(in super::super) struct Mux {
    /// Whether a selector that is out of range fails, or gives zeros.
    is_strict: bool,
    only_decodes: bool,
    /// The ranges of the output, and of each case.
    pub(super) outputs: usize,
}

impl Mux {
    pub(super) fn named(name: &str, arguments: &[Argument]) -> Option<Self> {
        let (mode, only_decodes) = match (name, arguments) {
            ("decode", [Argument::Word(mode)]) => (mode.as_str(), true),
            (mode, []) => (mode, false),
            _ => return None,
        };
        ["strict", "permissive"].contains(&mode).then_some(Self {
            is_strict: mode == "strict",
            only_decodes,
            outputs: 1,
        })
    }

    pub(super) fn require_fit(
        &self,
        outputs: &[u32],
        inputs: &[u32],
        modulus: Modulus,
    ) -> Result<(), String> {
        let (width, cases) = match (outputs, inputs) {
            (&[cases], &[width]) if self.only_decodes => (width, cases as usize),
            _ if self.only_decodes => return Err("a decoder has one output, and a selector".into()),
            ([_, ..], [width, cases @ ..])
                if !cases.is_empty() && cases.chunks(outputs.len()).all(|case| case == outputs) =>
            {
                (*width, cases.len() / outputs.len())
            }
            _ => {
                return Err(
                    "a mux has a selector, and then cases that each have the ranges of its outputs".into()
                );
            }
        };
        let values = match modulus.limbs() {
            [2] => 1 << width.min(63),
            _ if width > 1 => return Err("a selector has one wire, except over bits".into()),
            &[prime] => prime,
            _ => u64::MAX,
        };
        if cases as u64 > values {
            Err(format!("it has {cases} cases, and its selector only {values} values"))
        } else {
            Ok(())
        }
    }

    pub(super) fn run(&self, gadgets: &mut Gadgets) -> Result<()> {
        if self.only_decodes {
            return self.decode(gadgets, gadgets.argument(0), gadgets.len(0));
        }
        let cases = (gadgets.parameters.len() - 1) / self.outputs - 1;
        let (chosen, column) = (gadgets.fresh(cases), gadgets.fresh(cases));
        self.decode(gadgets, chosen, cases)?;
        for output in 0..self.outputs {
            for wire in 0..gadgets.len(output) {
                for case in 0..cases {
                    gadgets.copy(
                        column + case,
                        gadgets.argument((1 + case) * self.outputs + 1 + output) + wire,
                    )?;
                }
                gadgets.slots.dot(gadgets.argument(output) + wire, chosen, column, cases)?;
            }
        }
        Ok(())
    }

    fn decode(&self, gadgets: &mut Gadgets, chosen: usize, cases: usize) -> Result<()> {
        let selector = gadgets.argument(self.outputs);
        if gadgets.is_binary() {
            decode_bits(gadgets, (selector, gadgets.len(self.outputs)), chosen, cases)?;
            let none = gadgets.fold(Gate::Sub, ONE, chosen, cases)?;
            return if self.is_strict { gadgets.slots.assert_zero(none) } else { Ok(()) };
        }
        if self.is_strict && cases == 1 {
            return gadgets.copy(chosen, ONE).and_then(|()| gadgets.slots.assert_zero(selector));
        }
        // A strict vector adds up to 1, so its first entry follows from the others.
        let (value, derived) = (gadgets.slots.value(selector), usize::from(self.is_strict));
        for case in derived..cases {
            let is_chosen =
                value.map(|value| [value.ct_eq(&[case as u64, 0, 0, 0]).unwrap_u8().into(), 0, 0, 0]);
            gadgets.slots.helper(chosen + case, is_chosen)?;
        }
        let (rest, distances) =
            (gadgets.fold(Gate::Sub, ONE, chosen + derived, cases - derived)?, gadgets.fresh(cases));
        if self.is_strict {
            gadgets.copy(chosen, rest)?;
        }
        gadgets.copy(distances, selector)?;
        gadgets.slots.gates(Gate::Sub, cases - 1, [(distances + 1, 1), (distances, 1), (ONE, 0)])?;
        (0..cases)
            .try_for_each(|case| gadgets.slots.assert_product([chosen + case, distances + case, ZERO]))?;
        if self.is_strict {
            return Ok(());
        }
        // Only the selector's own entry can now be other than zero. It is 1 if the selector is in range.
        let is_outside = gadgets.fold(Gate::Mul, distances, distances + 1, cases - 1)?;
        gadgets.assert_zeros_follow(is_outside, rest, 1)
    }
}

/// Each bit, from the highest, splits the vector for the bits before it in two.
fn decode_bits(
    gadgets: &mut Gadgets,
    (selector, width): (usize, usize),
    chosen: usize,
    cases: usize,
) -> Result<()> {
    let (prefixes, upper) =
        (|bits: usize| 1 + (cases - 1).unbounded_shr((width - bits) as u32), gadgets.fresh(1));
    gadgets.copy(chosen, ONE)?;
    for bit in 0..width {
        for prefix in (0..prefixes(bit)).rev() {
            gadgets.set(
                upper,
                if bit == 0 { Gate::Move } else { Gate::Mul },
                selector + bit,
                chosen + prefix,
            )?;
            gadgets.set(chosen + 2 * prefix, Gate::Sub, chosen + prefix, upper)?;
            if 2 * prefix + 1 < prefixes(bit + 1) {
                gadgets.copy(chosen + 2 * prefix + 1, upper)?;
            }
        }
    }
    Ok(())
}
