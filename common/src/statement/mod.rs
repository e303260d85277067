//! Statements: what is to be proved, read from a file or built in Rust, with their values.

mod arithmetic;
pub(crate) mod benchmark;
mod boolean;
mod bristol;
mod builder;
mod circuit;
mod example;
mod fused;
pub mod gadgets;
mod gate_rows;
mod instance;
mod json;
mod netlist;
mod optimiser;
mod poly;
pub(crate) mod r1cs;
mod schedule;
mod sections;
mod shape;
mod sieve;
mod slots;
mod source;
mod values;

use std::sync::Arc;

pub use builder::{CircuitBuilder, Node};
pub use example::{Example, ExampleFile, Role};
pub(crate) use gate_rows::GateRows;
pub use instance::Instance;
pub use netlist::Netlist;
pub use sieve::GateCounts;
pub(crate) use sieve::Unrolled;
pub use source::Source;
pub use values::{BitOrder, Public, Variable, Witness};

use arithmetic::System;
use boolean::Function;
use circuit::Circuit;
use netlist::Layout;
use values::Variables;

use crate::backend::Workload;
use crate::error::{Error, FileError, Result};
use crate::field::Modulus;
use crate::symmetric::Digest;

/// "I know secret values that, with these public ones, satisfy this circuit or these equations."
pub struct Statement {
    format: &'static str,
    digest: Digest,
    body: Body,
}

enum Body {
    Boolean(Layout, Function),
    Arithmetic(Arc<Variables>, System),
}

/// What a statement consists of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Outline<'a> {
    /// A Boolean circuit.
    #[non_exhaustive]
    Circuit {
        /// The number of wires in each input.
        inputs: &'a [usize],
        /// The number of wires in each output.
        outputs: &'a [usize],
        /// The number of AND gates.
        and_gates: u64,
        /// The number of XOR and NOT gates, which cost no traffic.
        free_gates: u64,
    },
    /// A rank-1 constraint system.
    #[non_exhaustive]
    Constraints {
        /// The number of constraints.
        constraints: u64,
        /// The number of wires, with the constant and the public ones.
        wires: u64,
        /// The number of outputs and public inputs.
        public: u64,
    },
    /// Equations between arrays.
    #[non_exhaustive]
    Polynomials {
        /// The secret arrays.
        private: &'a [Variable],
        /// The public arrays.
        public: &'a [Variable],
        /// The number of equations.
        assertions: u64,
        /// The highest degree among them.
        degree: usize,
    },
    /// A SIEVE IR relation.
    #[non_exhaustive]
    Gates {
        /// What it does in each field that it uses.
        fields: &'a [GateCounts],
    },
}

impl Statement {
    /// Reads a statement, telling its format from its content.
    pub fn read(mut source: Source) -> Result<Self> {
        let is_flatbuffer = source.peek()?.get(8..12) == Some(b"siev") && source.peek()?[7] == 0;
        let start = source.peek()?.trim_ascii_start();
        let values = [
            (&b"{"[..], "JSON"),
            (b"[", "JSON"),
            (b"\x89AMALGAM", "a proof"),
            (b"wtns", "a circom witness"),
            (values::npy::MAGIC, "a NumPy array"),
        ];
        if let Some((_, kind)) = values.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(FileError::new(source.name(), format!("this is {kind}, and not a statement")).into());
        }
        if is_flatbuffer {
            return Err(Error::Unsupported(format!(
                "{}: the binary form of SIEVE IR; its text is read",
                source.name()
            )));
        }
        if sieve::looks_like_one(start) {
            let (sieve, digest) = sieve::read(source)?;
            let body = Body::Arithmetic(Variables::of_streams(&sieve.counts).into(), System::Sieve(sieve));
            return Ok(Self { format: "sieve-ir", digest, body });
        }
        if start.starts_with(b"pragma circom") {
            return Err(FileError::new(
                source.name(),
                "this is circom source; compile it with `circom --r1cs`",
            )
            .into());
        }
        if start.starts_with(b"r1cs") {
            let (r1cs, variables, digest) = r1cs::read(source)?;
            return Ok(Self {
                format: "circom",
                digest,
                body: Body::Arithmetic(variables.into(), System::R1cs(r1cs)),
            });
        }
        if poly::looks_like_one(start) {
            let (set, variables, digest) = poly::read(source)?;
            return Ok(Self {
                format: "poly",
                digest,
                body: Body::Arithmetic(variables.into(), System::Polynomials(set)),
            });
        }
        let parsed = bristol::read(source)?;
        Ok(Self::from_netlist(parsed.format, parsed.netlist, parsed.origins))
    }

    fn from_netlist(format: &'static str, netlist: Netlist, origins: Option<circuit::Origins>) -> Self {
        let (layout, digest) = (netlist.layout.clone(), netlist.digest());
        Self {
            format,
            digest,
            body: Body::Boolean(layout, Function::Circuit(Circuit::new(netlist, origins))),
        }
    }

    /// The name of the format that it was read from.
    pub fn format(&self) -> &'static str {
        self.format
    }

    /// SHA-256 of the parsed form. Spacing, comments and compression do not affect it.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Its field and the size of its proof, if every input of a circuit is secret.
    pub fn workload(&self) -> Workload {
        match &self.body {
            Body::Boolean(layout, function) => {
                Workload::of_gates(Modulus::TWO, layout.input_wires() as u64 + function.and_gates())
            }
            Body::Arithmetic(variables, system) => system.workload(variables.modulus),
        }
    }

    /// A generous estimate of the memory that its values take in a proof at this `degree`, beside what
    /// [`Suite::working_bytes`](crate::interactive::Suite::working_bytes) counts.
    #[doc(hidden)]
    pub fn working_bytes(&self, degree: usize) -> u64 {
        match &self.body {
            Body::Boolean(_, Function::Circuit(circuit)) => {
                let planning =
                    if degree > 1 { 64 * circuit.gates.len() as u64 } else { circuit.fusing_bytes() };
                planning + 32 * (circuit.slots * degree + circuit.inputs.len() + circuit.outputs.len()) as u64
            }
            Body::Boolean(..) => 0,
            Body::Arithmetic(_, System::Sieve(sieve)) => 2 * sieve.clear_bytes(),
            Body::Arithmetic(variables, _) => {
                let values = 2 * (variables.public_len() as u64).saturating_add(self.workload().kept);
                values.saturating_mul(8 * variables.modulus.limbs().len() as u64)
            }
        }
    }

    /// Whether it has outputs or public variables, without which a proof would say little.
    #[doc(hidden)]
    pub fn has_public_values(&self) -> bool {
        match &self.body {
            Body::Boolean(layout, _) => layout.output_wires() > 0,
            Body::Arithmetic(variables, _) => variables.public_len() > 0,
        }
    }

    pub(crate) fn r1cs(&self) -> Option<&r1cs::R1cs> {
        if let Body::Arithmetic(_, System::R1cs(r1cs)) = &self.body { Some(r1cs) } else { None }
    }

    /// For a SIEVE IR relation, the rank-1 constraints and at most the nodes of each part's list of gates.
    pub(crate) fn unrolled_sizes(&self) -> Option<Vec<[u64; 2]>> {
        if let Body::Arithmetic(_, System::Sieve(sieve)) = &self.body {
            Some(sieve.unrolled_sizes())
        } else {
            None
        }
    }

    /// For a list of gates, its rank-1 constraints if every input is secret, and the wires that are live at once.
    pub(crate) fn gate_list_size(&self) -> Option<[usize; 2]> {
        let Body::Boolean(layout, Function::Circuit(circuit)) = &self.body else { return None };
        Some([layout.input_wires() + circuit.and_gates() as usize + layout.output_wires(), circuit.slots])
    }

    /// An upper bound on the length of [`Public::to_bytes`].
    pub(crate) fn most_public_bytes(&self) -> usize {
        match &self.body {
            Body::Boolean(layout, _) => {
                (layout.inputs.len() + layout.input_wires() + layout.output_wires()) / 8 + 2
            }
            Body::Arithmetic(variables, _) => {
                variables.public_arrays().map(|(variable, modulus)| variable.len() * modulus.bytes()).sum()
            }
        }
    }

    /// What it consists of.
    #[doc(hidden)]
    pub fn outline(&self) -> Outline<'_> {
        match &self.body {
            Body::Boolean(Layout { inputs, outputs }, function) => Outline::Circuit {
                inputs,
                outputs,
                and_gates: function.and_gates(),
                free_gates: function.free_gates(),
            },
            Body::Arithmetic(_, System::R1cs(r1cs)) => Outline::Constraints {
                constraints: r1cs.constraints(),
                wires: r1cs.wires as u64,
                public: r1cs.public as u64,
            },
            Body::Arithmetic(_, System::Sieve(sieve)) => Outline::Gates { fields: &sieve.counts },
            Body::Arithmetic(variables, system) => {
                let (assertions, degree) = match system {
                    System::Polynomials(set) => (set.assertions(), set.degree),
                    _ => (self.workload().commitments() - 2, 2),
                };
                Outline::Polynomials {
                    private: &variables.private,
                    public: &variables.public,
                    assertions,
                    degree,
                }
            }
        }
    }
}

impl From<Netlist> for Statement {
    fn from(netlist: Netlist) -> Self {
        Self::from_netlist("built", netlist, None)
    }
}
