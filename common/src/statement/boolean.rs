//! A Boolean function with its values, as a relation.

use super::benchmark::{Feistel, Iterated};
use super::circuit::Circuit;
use super::netlist::Layout;
use super::schedule::Schedule;
use super::values::bits;
use crate::backend::{Backend, Relation, Wires, Workload};
use crate::error::Result;
use crate::field::F2;

pub(super) enum Function {
    Circuit(Circuit),
    Feistel(Feistel),
    Iterated(Iterated),
}

impl Function {
    pub(super) fn and_gates(&self) -> u64 {
        match self {
            Self::Circuit(circuit) => circuit.and_gates(),
            Self::Feistel(feistel) => feistel.and_gates(),
            Self::Iterated(iterated) => iterated.and_gates(),
        }
    }

    pub(super) fn free_gates(&self) -> u64 {
        match self {
            Self::Circuit(circuit) => circuit.free_gates(),
            Self::Feistel(feistel) => 2 * feistel.and_gates(),
            Self::Iterated(iterated) => iterated.free_gates(),
        }
    }
}

/// "I know inputs that, with these public ones, give these outputs."
#[derive(Clone, Copy)]
pub(super) struct Boolean<'a> {
    pub(super) layout: &'a Layout,
    pub(super) function: &'a Function,
    /// For a circuit whose products are not all committed.
    pub(super) schedule: Option<&'a Schedule>,
    pub(super) public: &'a bits::Public,
    pub(super) witness: Option<&'a bits::Witness>,
}

impl Boolean<'_> {
    pub(super) fn workload(&self) -> Result<Workload> {
        if self.schedule.is_some() {
            return Workload::of(self);
        }
        let inputs = self.layout.inputs.iter().zip(&self.public.inputs);
        let secret: usize = inputs.filter(|(_, public)| public.is_none()).map(|(width, _)| width).sum();
        Ok(Workload::new(&F2, secret as u64 + self.function.and_gates()))
    }

    fn inputs<B: Backend<Field = F2>>(&self, backend: &mut B) -> Result<Wires<B::Wire>> {
        let mut wires = Wires::new(backend.constant(false), self.layout.input_wires());
        let mut next = wires.iter_mut();
        let mut secrets = self.witness.into_iter().flat_map(bits::Witness::bits);
        for (&width, public) in self.layout.inputs.iter().zip(&self.public.inputs) {
            for (i, wire) in next.by_ref().take(width).enumerate() {
                *wire = match public {
                    Some(bits) => backend.constant(bits[i]),
                    None => backend.input(secrets.next())?,
                };
            }
        }
        Ok(wires)
    }

    /// Names the wire, but not what it holds, which is the witness's doing.
    fn wrong_output(&self, wire: usize) -> String {
        let places = self
            .layout
            .outputs
            .iter()
            .enumerate()
            .flat_map(|(output, &width)| (0..width).map(move |bit| (output, bit)));
        let (output, bit) = { places }.nth(wire).unwrap_or_default();
        let origin = match self.function {
            Function::Circuit(circuit) => circuit.origin_of_output(wire),
            Function::Feistel(_) | Function::Iterated(_) => None,
        };
        let origin = origin.map(|origin| format!(" ({origin})")).unwrap_or_default();
        format!("bit {bit} of output {output}{origin} differs from the public value")
    }
}

impl Relation for Boolean<'_> {
    type Field = F2;

    fn field(&self) -> F2 {
        F2
    }

    fn run<B: Backend<Field = F2>>(&self, backend: &mut B) -> Result<()> {
        let (inputs, expected) = (self.inputs(backend)?, self.public.outputs.iter().flatten().copied());
        let outputs = match (self.function, self.schedule) {
            (Function::Circuit(circuit), Some(schedule)) => {
                return schedule.run(backend, circuit, &inputs, expected, |wire| self.wrong_output(wire));
            }
            (Function::Circuit(circuit), None) => circuit.run(backend, &inputs)?,
            (Function::Feistel(feistel), _) => feistel.run(backend, &inputs)?,
            (Function::Iterated(iterated), _) => iterated.run(backend, inputs)?,
        };
        for (wire, value) in expected.enumerate() {
            let value = backend.constant(value);
            backend
                .assert_equal(outputs[wire], value)
                .map_err(|error| error.placed(|| self.wrong_output(wire)))?;
        }
        Ok(())
    }
}
