//! AES-128 in counter mode.

use bytemuck::{Pod, Zeroable};

use super::Digest;
use crate::simd::{Block, STRIDE, Simd, UNROLL, kernel};

/// A seekable stream: block `i` is `AES(seed, (i, nonce))`.
#[derive(Clone, Copy)]
pub(crate) struct Prg {
    seed: Block,
    nonce: u64,
}

impl Prg {
    pub(crate) fn new(seed: Block, nonce: u64) -> Self {
        Self { seed, nonce }
    }

    /// Writes the blocks from number `start` on.
    pub(crate) fn fill(self, start: u64, out: &mut [Block]) {
        fill(self, start, out);
    }
}

/// What the coefficients of a check are drawn from. A cheat can pick errors that cancel under about as many
/// seeds as the check has rows, so there must be far more seeds than the cipher has keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Seed([u64; 3]);

impl Seed {
    pub(crate) fn of(digest: Digest) -> Self {
        bytemuck::pod_read_unaligned(&digest.0[..size_of::<Self>()])
    }

    /// Its stream of this number.
    pub(crate) fn stream(self, number: u64) -> Prg {
        let [low, high, nonce] = self.0;
        Prg::new(Block::new(low, high), nonce.wrapping_add(number))
    }
}

/// A [`Prg`] inside a kernel.
pub(crate) struct Keystream<S: Simd> {
    simd: S,
    key: S::AesKey,
    counters: S::Vector,
}

impl<S: Simd> Keystream<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S, prg: Prg, start: u64) -> Self {
        let counters = simd.by_lane(|lane| Block::new(start + lane, prg.nonce));
        Self { simd, key: simd.aes_key(prg.seed), counters }
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> [S::Vector; UNROLL] {
        let step = self.simd.splat(Block::new(S::LANES as u64, 0));
        let mut vectors = [self.counters; UNROLL];
        for vector in &mut vectors {
            *vector = self.counters;
            self.counters = self.simd.add_halves(self.counters, step);
        }
        self.simd.encrypt(&self.key, &mut vectors);
        vectors
    }

    /// Writes the next blocks.
    #[inline(always)]
    pub(crate) fn write_stride(&mut self, out: &mut [Block; STRIDE]) {
        for out in out.chunks_exact_mut(UNROLL * S::LANES) {
            for (i, vector) in self.next().into_iter().enumerate() {
                self.simd.store(vector, &mut out[i * S::LANES..]);
            }
        }
    }
}

kernel! {
    fn fill<S>(simd, prg: Prg, start: u64, out: &'a mut [Block]) {
        let mut stream = Keystream::new(simd, prg, start);
        let (strides, rest) = out.as_chunks_mut();
        for stride in strides {
            stream.write_stride(stride);
        }
        if !rest.is_empty() {
            let mut last = [Block::ZERO; STRIDE];
            stream.write_stride(&mut last);
            rest.copy_from_slice(&last[..rest.len()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{aes, at_every_level};

    #[test]
    fn the_cipher_is_aes_128() {
        // FIPS-197, appendix C.1.
        let block = |hex: u128| Block::from(hex.swap_bytes());
        let [start, nonce] = block(0x00112233445566778899aabbccddeeff).halves();
        at_every_level(|| {
            let mut out = [Block::ZERO];
            Prg::new(block(0x000102030405060708090a0b0c0d0e0f), nonce).fill(start, &mut out);
            assert_eq!(out, [block(0x69c4e0d86a7b0430d8cdb78070b4c55a)]);
        });
    }

    #[test]
    fn the_coefficients_of_a_check_depend_on_each_of_192_bits_and_on_the_streams_number() {
        let first = |bit: usize, number| {
            let (mut digest, mut out) = (Digest([0; 32]), [Block::ZERO]);
            digest.0[bit / 8] ^= 1 << (bit % 8);
            Seed::of(digest).stream(number).fill(0, &mut out);
            u128::from(out[0])
        };
        let all = (0..=192).map(|bit| first(bit, 0)).chain([first(0, 1)]);
        assert_eq!(all.collect::<std::collections::HashSet<_>>().len(), 194);
    }

    #[test]
    fn any_window_holds_the_encrypted_counters() {
        let seed = Block::new(3, 4);
        at_every_level(|| {
            for len in [0, 1, 15, 16, 17, 50] {
                let mut out = vec![Block::ZERO; len];
                Prg::new(seed, 9).fill(5, &mut out);
                assert_eq!(out, (5..).take(len).map(|i| aes(seed, Block::new(i, 9))).collect::<Vec<_>>());
            }
        });
    }
}
