//! A standard function as a list of gates, run on its own output by the interpreter of Bristol files.

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use sha2::{Digest as _, Sha256};

use crate::backend::{Arithmetic, Wires};
use crate::error::Result;
use crate::field::F2;
use crate::statement::circuit::Circuit;
use crate::statement::gadgets::{self, Byte};
use crate::statement::{CircuitBuilder, Node};
use crate::symmetric::{Digest, Hasher};

#[derive(Clone, Copy)]
pub(super) enum Round {
    /// The digest of the state.
    Sha256,
    /// From a key and a block to their ciphertext and that key.
    Aes128,
}

pub(in crate::statement) struct Iterated {
    round: Round,
    circuit: Circuit,
    times: u64,
}

impl Iterated {
    /// The size of the state.
    pub(super) const BYTES: usize = 32;

    /// As many rounds as it takes to have `products`.
    pub(super) fn new(round: Round, products: u64) -> Result<Self> {
        let (mut builder, inputs) = CircuitBuilder::new(&[8 * Self::BYTES])?;
        let state: Vec<Byte<Node>> = inputs[0].as_chunks().0.iter().rev().copied().collect();
        let next: Vec<_> = match round {
            Round::Sha256 => gadgets::sha256(&mut builder, &state)?.into(),
            Round::Aes128 => {
                let [key, block] = [0, 16].map(|start| std::array::from_fn(|i| state[start + i]));
                [gadgets::aes128(&mut builder, key, block)?, key].concat()
            }
        };
        let outputs: Vec<_> = next.into_iter().rev().flatten().collect();
        let circuit = Circuit::new(builder.finish(&[&outputs])?, None);
        Ok(Self { round, times: products.div_ceil(circuit.and_gates()), circuit })
    }

    pub(in crate::statement) fn and_gates(&self) -> u64 {
        self.times * self.circuit.and_gates()
    }

    pub(in crate::statement) fn free_gates(&self) -> u64 {
        self.times * self.circuit.free_gates()
    }

    pub(super) fn digest(&self) -> Digest {
        Hasher::new("amalgam/statement/iterated/1").with([self.round as u64, self.times]).digest()
    }

    /// By other implementations of the functions.
    pub(super) fn output(&self, input: [u8; Self::BYTES]) -> [u8; Self::BYTES] {
        (0..self.times).fold(input, |state, _| match self.round {
            Round::Sha256 => Sha256::digest(state).into(),
            Round::Aes128 => {
                let [key, block]: [[u8; 16]; 2] = bytemuck::cast(state);
                let mut block = block.into();
                aes::Aes128Enc::new(&key.into()).encrypt_block(&mut block);
                bytemuck::cast::<[[u8; 16]; 2], _>([block.into(), key])
            }
        })
    }

    pub(in crate::statement) fn run<A: Arithmetic<Field = F2>>(
        &self,
        backend: &mut A,
        inputs: Wires<A::Wire>,
    ) -> Result<Wires<A::Wire>> {
        (0..self.times).try_fold(inputs, |state, _| self.circuit.run(backend, &state))
    }
}
