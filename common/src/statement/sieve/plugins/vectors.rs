//! Sums and products of vectors. None has a helper value.

use super::super::Number;
use super::super::signature::Argument;
use super::slots::Gate;
use super::{Gadgets, require_lengths};
use crate::error::Result;
use crate::field::Modulus;

#[derive(Clone, Copy, Debug)]
pub(in super::super) enum Vectors {
    Pairs(Gate),
    Constant(Gate, Number),
    Scalar(Gate),
    Fold(Gate),
    Dot,
}

impl Vectors {
    pub(super) fn named(name: &str, arguments: &[Argument]) -> Option<Self> {
        let gate = if name.starts_with("add") || name == "sum" { Gate::Add } else { Gate::Mul };
        Some(match (name, arguments) {
            ("add" | "mul", []) => Self::Pairs(gate),
            ("addc" | "mulc", &[Argument::Number(value)]) => Self::Constant(gate, value),
            ("add_scalar" | "mul_scalar", []) | ("addc" | "mulc", []) => Self::Scalar(gate),
            ("sum" | "product", []) => Self::Fold(gate),
            ("dotproduct" | "dotprod", []) => Self::Dot,
            _ => return None,
        })
    }

    pub(super) fn require_fit(
        &self,
        outputs: &[u32],
        inputs: &[u32],
        modulus: Modulus,
    ) -> Result<(), String> {
        let len = inputs.first().copied().unwrap_or(1);
        let due: [&[u32]; 2] = match self {
            Self::Constant(_, value) if !modulus.exceeds(value) => {
                return Err("its constant is not below the modulus".into());
            }
            Self::Pairs(_) => [&[len], &[len, len]],
            Self::Constant(..) => [&[len], &[len]],
            Self::Scalar(_) => [&[len], &[len, 1]],
            Self::Fold(_) => [&[1], &[len]],
            Self::Dot => [&[1], &[len, len]],
        };
        require_lengths([outputs, inputs], due)
    }

    pub(super) fn run(&self, gadgets: &mut Gadgets) -> Result<()> {
        let (to, a, len) = (gadgets.argument(0), gadgets.argument(1), gadgets.len(1));
        let b = gadgets.argument(gadgets.parameters.len() - 1);
        match *self {
            Self::Pairs(gate) => gadgets.slots.gates(gate, len, [(to, 1), (a, 1), (b, 1)]),
            Self::Scalar(gate) => gadgets.slots.gates(gate, len, [(to, 1), (a, 1), (b, 0)]),
            Self::Constant(Gate::Mul, value) => gadgets.slots.scale(to, a, len, &value),
            Self::Constant(gate, value) => {
                let constant = gadgets.fresh(1);
                gadgets.slots.constant(constant, &value)?;
                gadgets.slots.gates(gate, len, [(to, 1), (a, 1), (constant, 0)])
            }
            Self::Fold(gate) => gadgets.fold(gate, a, a + 1, len - 1).and_then(|all| gadgets.copy(to, all)),
            Self::Dot => gadgets.slots.dot(to, a, b, len),
        }
    }
}
