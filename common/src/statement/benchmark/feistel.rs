//! A Feistel network with the round function of the Simon cipher, on two 64-bit words. Every gate
//! feeds the output.

use crate::backend::{Arithmetic, Wires};
use crate::error::Result;
use crate::field::F2;
use crate::symmetric::{Digest, Hasher};

const WORD: usize = 64;

/// A round has 64 AND gates, but the last may have fewer.
pub(in crate::statement) struct Feistel {
    pub(super) and_gates: u64,
}

impl Feistel {
    /// The size of the state.
    pub(super) const BYTES: usize = 2 * WORD / 8;

    pub(in crate::statement) fn and_gates(&self) -> u64 {
        self.and_gates
    }

    pub(super) fn digest(&self) -> Digest {
        Hasher::new("amalgam/statement/benchmark/1").with(self.and_gates).digest()
    }

    /// The number of gates in each round.
    fn rounds(&self) -> impl Iterator<Item = usize> {
        (0..self.and_gates).step_by(WORD).map(|done| (self.and_gates - done).min(WORD as u64) as usize)
    }

    /// As big-endian bytes, computed on whole words.
    pub(super) fn output(&self, input: [u8; Self::BYTES]) -> [u8; Self::BYTES] {
        let input = u128::from_be_bytes(input);
        let (mut x, mut y) = (input as u64, (input >> WORD) as u64);
        for gates in self.rounds() {
            let mixed = (x.rotate_left(1) & x.rotate_left(8)) ^ x.rotate_left(2);
            (x, y) = (y ^ (mixed & u64::MAX >> (WORD - gates)), x);
        }
        (u128::from(y) << WORD | u128::from(x)).to_be_bytes()
    }

    pub(in crate::statement) fn run<A: Arithmetic<Field = F2>>(
        &self,
        backend: &mut A,
        inputs: &[A::Wire],
    ) -> Result<Wires<A::Wire>> {
        // Each word lies behind a copy of its top 8 bits, which turns rotations into offsets.
        const PADDED: usize = 8 + WORD;
        let zero = backend.constant(false);
        let mut state = Wires::new(zero, 2 * PADDED);
        let [x, y] = state.as_chunks_mut::<PADDED>().0 else { unreachable!("the state is two words") };
        let (mut x, mut y) = (x, y);
        x[8..].copy_from_slice(&inputs[..WORD]);
        y[8..].copy_from_slice(&inputs[WORD..]);
        for gates in self.rounds() {
            x.copy_within(WORD.., 0);
            for i in 0..gates {
                let product = backend.mul(x[i + 7], x[i])?;
                let mixed = backend.add(product, x[i + 6]);
                y[i + 8] = backend.add(y[i + 8], mixed);
            }
            std::mem::swap(&mut x, &mut y);
        }
        let mut outputs = Wires::new(zero, 2 * WORD);
        outputs[..WORD].copy_from_slice(&x[8..]);
        outputs[WORD..].copy_from_slice(&y[8..]);
        Ok(outputs)
    }
}
