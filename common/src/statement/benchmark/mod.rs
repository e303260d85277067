//! Circuits of any size that take no memory, for measuring.

mod chain;
mod feistel;
mod iterated;

pub(super) use chain::Chain;
pub(super) use feistel::Feistel;
pub(super) use iterated::Iterated;

use super::arithmetic::System;
use super::boolean::Function;
use super::netlist::Layout;
use super::values::{SecretValues, bits};
use super::{Body, Public, Statement, Witness};
use crate::error::{Error, Result};
use crate::field::Modulus;
use crate::secret::random;
use iterated::Round;

const MAX_GATES: u64 = 1 << 40;

/// What `amalgam bench` proves.
#[derive(Clone, Copy, Debug)]
pub enum Benchmark {
    /// Gates that are made as they are needed: over bits two XOR gates for each product, and over an
    /// odd prime one addition.
    Synthetic(Modulus),
    /// A list of gates for SHA-256, run on its own digest again and again.
    Sha256,
    /// The same for AES-128 with its key schedule. Each ciphertext is the next key.
    Aes128,
}

impl Benchmark {
    /// The statement with this many products, or with the fewest whole runs of a list that have as many.
    pub fn statement(self, products: u64) -> Result<Statement> {
        if products > MAX_GATES {
            return Err(Error::Usage(format!("a benchmark has at most {MAX_GATES} gates")));
        }
        let boolean =
            |wires, function| Body::Boolean(Layout { inputs: vec![wires], outputs: vec![wires] }, function);
        let iterated = |round| {
            let iterated = Iterated::new(round, products)?;
            Ok::<_, Error>((iterated.digest(), boolean(8 * Iterated::BYTES, Function::Iterated(iterated))))
        };
        let (digest, body) = match self {
            Self::Synthetic(Modulus::TWO) => {
                let feistel = Feistel { and_gates: products };
                (feistel.digest(), boolean(8 * Feistel::BYTES, Function::Feistel(feistel)))
            }
            Self::Synthetic(modulus) => {
                let chain = Chain { products };
                (
                    chain.digest(modulus),
                    Body::Arithmetic(Chain::variables(modulus).into(), System::Chain(chain)),
                )
            }
            Self::Sha256 => iterated(Round::Sha256)?,
            Self::Aes128 => iterated(Round::Aes128)?,
        };
        Ok(Statement { format: "benchmark", digest, body })
    }

    /// The same with a random witness, and the output that goes with it.
    pub fn solved(self, products: u64) -> Result<(Statement, Public, Witness)> {
        let statement = self.statement(products)?;
        let of_bytes = |input: &[u8], output: &[u8]| {
            let (public, witness) = bits::from_bytes(&[(false, input)], output);
            (Public::of_bits(&statement, public), witness.of(&statement))
        };
        let (public, witness) = match &statement.body {
            Body::Arithmetic(variables, _) => {
                let [start, end] = Chain { products }.solve(variables.modulus)?;
                let witness = Witness { statement: statement.digest, values: SecretValues::Elements(start) };
                (Public::of_elements(&statement, variables, end), witness)
            }
            Body::Boolean(_, Function::Iterated(iterated)) => {
                let input = random()?;
                let output = iterated.output(input);
                of_bytes(&input, &output)
            }
            Body::Boolean(..) => {
                let input = random()?;
                let output = Feistel { and_gates: products }.output(input);
                of_bytes(&input, &output)
            }
        };
        Ok((statement, public, witness))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{Checkable, Satisfied};
    use crate::statement::Instance;

    #[test]
    fn the_gates_compute_what_words_and_the_standards_do() {
        let synthetic = [0, 1, 63, 64, 65, 128, 10_000]
            .map(|gates| (Benchmark::Synthetic(Modulus::TWO), gates, 128 + gates..=128 + gates));
        let lists = [
            (Benchmark::Aes128, 15_000, 256 + 3 * 7200..=256 + 3 * 7200),
            (Benchmark::Sha256, 50_000, 60_000..=70_000),
        ];
        for (benchmark, gates, commitments) in synthetic.into_iter().chain(lists) {
            let (statement, public, witness) = benchmark.solved(gates).unwrap();
            let instance = Instance::new(&statement, &public, Some(&witness)).unwrap();
            assert!(commitments.contains(&instance.workload().unwrap().commitments()));
            assert!(Satisfied::check(instance).is_ok(), "{benchmark:?} with {gates} gates");
        }
    }
}
