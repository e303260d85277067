//! Correlated OTs from 128 base OTs: Roy, "SoftSpokenOT" (Crypto 2022), with the repetition code
//! and both of its checks against a malicious party.
//!
//! `Δ` is cut into *digits* of `k` bits. For each digit the prover has `2^k` seeds, and the
//! verifier all but the one that the digit names ([`seed_trees`](super::seed_trees)). Expanded and summed, the seeds
//! give `k` columns of a correlation `key = tag + value·Δ`, with values of the digit's own; the
//! prover sends corrections that make the values of all digits equal. That costs `128/k - 1` bits
//! and `2^k/k` AES blocks an OT.
//!
//! The *OT extension check* holds the prover to one value for each OT: it opens a random linear
//! hash of every column, masked by 256 OTs that are then dropped.

mod prover;
#[cfg(test)]
mod tests;
mod transpose;
mod verifier;

pub(crate) use prover::Prover;
pub(crate) use verifier::Verifier;

use crate::channel::Link;
use crate::field::gf128;
use crate::secret::Secrets;
use crate::simd::Block;
use crate::soundness::Soundness;
use crate::symmetric::{Digest, Hasher, Prg};

/// OTs are made in multiples of this.
pub(crate) const GRANULE: usize = 128;

const COLUMNS: usize = 128;

/// Independent hashes in the check. With one, its many pairs of digits would leave 119 bits.
const HASHES: usize = 2;

/// The trade between traffic and time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Parameters {
    pub(crate) name: &'static str,
    digit_bits: usize,
}

pub(crate) const SOFTSPOKEN_4: Parameters = Parameters { name: "softspoken-4", digit_bits: 4 };
pub(crate) const SOFTSPOKEN_8: Parameters = Parameters { name: "softspoken-8", digit_bits: 8 };

impl Parameters {
    fn digits(self) -> usize {
        COLUMNS / self.digit_bits
    }

    fn widths(self) -> Vec<usize> {
        vec![self.digit_bits; self.digits()]
    }

    fn leaves(self) -> usize {
        1 << self.digit_bits
    }

    pub(crate) fn bits_per_ot(self) -> u64 {
        self.digits() as u64 - 1
    }

    /// A check misses a cheat only if two digits with different values hash to the same.
    pub(crate) fn add_soundness(self, checks: u64, soundness: &mut Soundness) {
        let pairs = (self.digits() * (self.digits() - 1) / 2) as u64;
        soundness.add("the OT extension checks", checks * pairs, 128.0 * HASHES as f64);
    }
}

fn xor_into(sum: &mut [Block], blocks: &[Block]) {
    sum.iter_mut().zip(blocks).for_each(|(sum, &block)| *sum ^= block);
}

/// The seeds of all digits, and how far they have been expanded.
struct Seeds {
    parameters: Parameters,
    seeds: Secrets<Block>,
    nonce: u64,
    position: u64,
}

/// One batch before its corrections, with `height` blocks to a column. The last ones mask the check.
struct Expansion {
    height: usize,
    /// For each digit, the sum of its seeds' streams.
    sums: Secrets<Block>,
    /// For each bit of each digit, the sum of the streams whose number has that bit set.
    columns: Secrets<Block>,
}

impl Seeds {
    fn new(parameters: Parameters, stream: Digest, seeds: Secrets<Block>) -> Self {
        let [nonce, _] = Hasher::new("amalgam/seed-tree/nonce").with(stream.0).block().halves();
        Self { parameters, seeds, nonce, position: 0 }
    }

    fn expand(&mut self, ots: usize) -> Expansion {
        assert!(ots.is_multiple_of(GRANULE));
        let height = ots / GRANULE + HASHES;
        let Parameters { digit_bits, .. } = self.parameters;
        let mut sums = Secrets::zeroed(self.parameters.digits() * height);
        let mut columns = Secrets::zeroed(COLUMNS * height);
        let mut blocks = Secrets::zeroed(height);
        let digits = sums.chunks_mut(height).zip(columns.chunks_mut(digit_bits * height));
        for (digit, (seeds, (sum, columns))) in
            (0..).zip(self.seeds.chunks(self.parameters.leaves()).zip(digits))
        {
            // In Gray code order one bit flips at each step. Adding the running sum to that bit's
            // column at every flip leaves there the streams that were added while it was set.
            for step in 0..seeds.len() {
                Prg::new(seeds[step ^ (step >> 1)], self.nonce ^ digit).fill(self.position, &mut blocks);
                xor_into(sum, &blocks);
                let flipped = ((step + 1).trailing_zeros() as usize).min(digit_bits - 1);
                xor_into(&mut columns[flipped * height..][..height], sum);
            }
        }
        self.position += height as u64;
        Expansion { height, sums, columns }
    }
}

/// The linear hash of the OT extension check, drawn once the corrections are fixed.
struct ColumnHash([Vec<Block>; HASHES]);

impl ColumnHash {
    fn draw(link: &mut Link, height: usize) -> Self {
        let seed = link.challenge("ot-extension");
        Self(std::array::from_fn(|i| {
            let mut coefficients = vec![Block::ZERO; height];
            seed.stream(i as u64).fill(0, &mut coefficients[..height - HASHES]);
            coefficients[height - HASHES + i] = Block::ONE;
            coefficients
        }))
    }

    fn of(&self, column: &[Block]) -> [Block; HASHES] {
        self.0.each_ref().map(|coefficients| gf128::inner_product(coefficients, column))
    }

    /// One digest of the hashes of all columns, each plus `offset` under the `mask` of its number.
    fn digest(&self, columns: &[Block], offset: [Block; HASHES], mask: impl Fn(usize) -> Block) -> Digest {
        let mut hasher = Hasher::new("amalgam/ot-extension/check");
        for (i, column) in columns.chunks(self.0[0].len()).enumerate() {
            let mut hash = self.of(column);
            xor_into(&mut hash, &offset.map(|offset| offset & mask(i)));
            hasher = hasher.with(hash);
        }
        hasher.digest()
    }
}
