//! The plugins that need no protocol of their own.
//!
//! `iter` becomes code. Each of the others is a gadget on [`Slots`], which any backend can stand behind,
//! and so can a counter. A gadget may commit to helper values, and then proves them right.

mod gadgets;
mod integers;
pub(super) mod iter;
mod mux;
mod slots;
#[cfg(test)]
mod tests;
mod vectors;

pub(super) use gadgets::Gadgets;
pub(super) use slots::OnBackend;

use integers::Integers;
use iter::Map;
use mux::Mux;
use slots::Counter;
use vectors::Vectors;

use super::code::{FIRST_SLOT, Function, Kind, Program};
use super::header::Obstacle;
use super::signature::{Argument, Binding, Signature};
use super::space::within_limit;
use crate::error::Result;
use crate::field::Modulus;

#[derive(Clone, Copy, Debug)]
pub(super) enum Operation {
    Mux(Mux),
    Vectors(Vectors),
    Integers(Integers),
}

pub(super) enum Bound<'a> {
    Gadget(Operation),
    /// With the name of the function that it calls.
    Map(&'a str, Map),
}

/// What a binding at `line` stands for.
pub(super) fn look_up(Binding { plugin, arguments }: &Binding, line: u32) -> Result<Bound<'_>, Obstacle> {
    let (name, rest) = match &arguments[..] {
        [Argument::Word(name), rest @ ..] => (name.as_str(), rest),
        all => ("", all),
    };
    let bound = match plugin.as_str() {
        "mux_v0" | "mux_v1" => Mux::named(name, rest).map(Operation::Mux).map(Bound::Gadget),
        "vectors_v1" | "wizkit_vectors" => {
            Vectors::named(name, rest).map(Operation::Vectors).map(Bound::Gadget)
        }
        "extended_arithmetic_v1" => Integers::named(name, rest).map(Operation::Integers).map(Bound::Gadget),
        "iter_v0" => Map::named(name, rest).map(|(callee, map)| Bound::Map(callee, map)),
        _ => return Err(Obstacle::unsupported(line, format!("the plugin {plugin}"))),
    };
    bound.ok_or_else(|| {
        Obstacle::unsupported(
            line,
            format!("the operation `{name}` of the plugin {plugin}, with these arguments"),
        )
    })
}

impl Operation {
    /// Otherwise says what it takes.
    pub(super) fn require_fit(&self, signature: &Signature, modulus: Modulus) -> Result<(), String> {
        if signature.all().zip(signature.all().skip(1)).any(|(a, b)| a.field != b.field) {
            return Err("its plugin takes wires of one type".into());
        }
        let [outputs, inputs] = [&signature.outputs, &signature.inputs]
            .map(|side| side.iter().map(|wires| wires.len).collect::<Vec<_>>());
        match self {
            Self::Mux(mux) => mux.require_fit(&outputs, &inputs, modulus),
            Self::Vectors(vectors) => vectors.require_fit(&outputs, &inputs, modulus),
            Self::Integers(integers) => integers.require_fit(&outputs, &inputs, modulus),
        }
    }

    /// The next function of `program`, for a signature that fits. `spend` is told of each step that
    /// it takes to count the gates.
    pub(super) fn compile(
        mut self,
        name: &str,
        signature: &Signature,
        program: &mut Program,
        spend: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<Function> {
        if let Self::Mux(mux) = &mut self {
            mux.outputs = signature.outputs.len();
        }
        let mut first_slot = FIRST_SLOT;
        let parameters = program.parameters(signature.all().map(|wires| wires.len), &mut first_slot);
        let mut counter = Counter { counts: Default::default(), spend };
        let mut gadgets = Gadgets::new(&mut counter, &program.modulus, first_slot, (&parameters, &[]));
        self.run(&mut gadgets)?;
        let (top, code) = (
            within_limit(gadgets.top() as u64)?,
            vec![Kind::Plugin.of(program.functions.len() as u32, 0, 0)],
        );
        let (name, plugin) = (name.into(), Some((self, first_slot)));
        Ok(Function { name, code, parameters, plugin, top, nesting: 1, counts: counter.counts })
    }

    pub(super) fn run(&self, gadgets: &mut Gadgets) -> Result<()> {
        match self {
            Self::Mux(mux) => mux.run(gadgets),
            Self::Vectors(vectors) => vectors.run(gadgets),
            Self::Integers(integers) => integers.run(gadgets),
        }
    }

    /// The only way in which it fails for an honest prover.
    pub(super) fn failure(&self) -> &'static str {
        if let Self::Mux(_) = self { "a strict selector is out of range" } else { "a divisor is zero" }
    }
}

/// Fails unless the outputs and the inputs have the lengths that are `due`.
fn require_lengths(found: [&[u32]; 2], due: [&[u32]; 2]) -> Result<(), String> {
    if found == due {
        Ok(())
    } else {
        Err(format!("its plugin takes outputs of {:?} wires and inputs of {:?}", due[0], due[1]))
    }
}
