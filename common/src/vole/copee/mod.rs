//! The first correlations over an odd prime: COPEe with a consistency check (Weng, Yang, Katz and
//! Wang, "Wolverine", S&P 2021), on digits of `Δ` where that takes single bits.
//!
//! For a digit `d` of `k` bits the prover has `2^k` streams `t_i` of field elements, and the
//! verifier all but `t_d`. Then `Σ (d - i)·t_i = d·Σ t_i - Σ i·t_i` is a correlation under `d`, and
//! the verifier does not need the stream that it lacks. This is SoftSpokenOT's small-field VOLE, as
//! Baum et al. carry it to large fields ("VOLE-in-the-head", Crypto 2023). The prover sends
//! corrections that make the values of all digits equal, one element a digit and not one a bit, and
//! both parties weight the digits by their places in `Δ`.
//!
//! The *base correlation check* holds the prover to one value in all digits. It opens a random
//! linear hash of the values, masked by correlations that are then dropped, and the same hash of
//! each digit's tags. To pass with another value in one digit it must guess that digit.

mod prover;
#[cfg(test)]
mod tests;
mod verifier;

pub(super) use prover::Prover;
pub(super) use verifier::Verifier;

use bytemuck::Zeroable;

use crate::field::{Field, Modulus, Prime, PrimeTags, Value};
use crate::secret::Secrets;
use crate::simd::{Block, kernel};
use crate::soundness::{Soundness, TagSize};
use crate::symmetric::{Coefficients, Digest, Hasher, Prg, Seed};

/// The most correlations that are made and checked at once.
pub(super) const BATCH: usize = 1 << 13;

/// `Δ` needs no more entropy than this: 128 bits, and room for 2^16 guesses. Over BN254 that halves
/// the digits.
const MOST_DELTA_BITS: usize = 144;

/// Random blocks that are summed at a time.
const CHUNK: usize = 512;

/// The trade between traffic and time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Parameters {
    pub(super) name: &'static str,
    digit_bits: usize,
}

pub(super) const COPEE_4: Parameters = Parameters { name: "copee-4", digit_bits: 4 };
pub(super) const COPEE_8: Parameters = Parameters { name: "copee-8", digit_bits: 8 };

/// The bits of each coordinate of `Δ`: few enough for distinct digits to give distinct elements.
pub(super) fn coordinate_bits(modulus: Modulus, degree: usize) -> usize {
    (modulus.bits() as usize - 1).min(MOST_DELTA_BITS.div_ceil(degree))
}

impl Parameters {
    /// The bits of each digit of each coordinate, lowest first.
    pub(super) fn widths(self, modulus: Modulus, degree: usize) -> Vec<usize> {
        let bits = coordinate_bits(modulus, degree);
        let widths: Vec<_> =
            (0..bits).step_by(self.digit_bits).map(|at| self.digit_bits.min(bits - at)).collect();
        widths.repeat(degree)
    }

    /// A check misses a cheat only if two digits with different values hash to the same.
    pub(super) fn add_soundness(
        self,
        modulus: Modulus,
        size: TagSize,
        checks: u64,
        soundness: &mut Soundness,
    ) {
        let digits = self.widths(modulus, size.degree).len() as u64;
        soundness.add(
            "the base correlation checks",
            checks * digits * (digits - 1) / 2,
            size.coefficient_bits,
        );
    }
}

/// The seeds of all digits, and how far they have been expanded.
struct Seeds<F: PrimeTags> {
    field: F,
    widths: Vec<usize>,
    seeds: Secrets<Block>,
    nonce: u64,
    position: u64,
}

/// For each digit in turn, `Σ t_i` and `-Σ i·t_i` of each correlation.
struct Expansion<F: PrimeTags> {
    sums: Secrets<Value<F>>,
    tags: Secrets<Value<F>>,
}

kernel! {
    /// Adds each 32-bit word to its own sum, after adding that sum so far to `weighted`.
    fn add_words<S>(_simd, words: &'a [u32], sums: &'a mut [u64], weighted: &'a mut [u64]) {
        for ((&word, sum), weighted) in words.iter().zip(sums).zip(weighted) {
            *weighted += *sum;
            *sum += u64::from(word);
        }
    }
}

impl<F: PrimeTags> Seeds<F> {
    fn new(field: &F, widths: Vec<usize>, stream: Digest, seeds: Secrets<Block>) -> Self {
        let [nonce, _] = Hasher::new("amalgam/copee/nonce").with(stream.0).block().halves();
        Self { field: field.clone(), widths, seeds, nonce, position: 0 }
    }

    /// An element of a stream is a long integer. Those are summed word by word, and reduced once.
    fn expand(&mut self, len: usize) -> Expansion<F> {
        let (base, blocks) = (self.field.base(), F::Base::SAMPLE_BLOCKS);
        let places =
            std::iter::successors(Some(base.one()), |&place| Some(base.mul(place, base.integer(1 << 32))));
        let places: Vec<_> = places.take(4 * blocks).collect();
        let reduce = |words: &[u64]| {
            let mut sum = Zeroable::zeroed();
            words
                .iter()
                .zip(&places)
                .for_each(|(&word, &place)| F::Base::accumulate_word(&mut sum, word, place));
            base.reduce(sum)
        };
        let [mut sums, mut tags] = [(); 2].map(|()| Secrets::zeroed(self.widths.len() * len));
        let (mut random, mut words) = (Secrets::zeroed(CHUNK), Secrets::zeroed(2 * 4 * CHUNK));
        let mut seeds = &self.seeds[..];
        for (digit, &width) in self.widths.iter().enumerate() {
            let own = seeds.split_off(..1 << width).expect("each digit has its seeds");
            for start in (0..len).step_by(CHUNK / blocks) {
                let count = (CHUNK / blocks).min(len - start);
                words.fill(0);
                let ((plain, weighted), random) =
                    (words.split_at_mut(4 * CHUNK), &mut random[..count * blocks]);
                for &seed in own.iter().rev() {
                    Prg::new(seed, self.nonce ^ digit as u64)
                        .fill(self.position + (start * blocks) as u64, random);
                    add_words(bytemuck::cast_slice(random), plain, weighted);
                }
                let words = plain.chunks(4 * blocks).zip(weighted.chunks(4 * blocks)).take(count);
                for (at, (plain, weighted)) in (digit * len + start..).zip(words) {
                    (sums[at], tags[at]) = (reduce(plain), base.neg(reduce(weighted)));
                }
            }
        }
        self.position += (len * blocks) as u64;
        Expansion { sums, tags }
    }

    /// The tag whose digits hold `item(0)`, `item(1)` and so on.
    fn join(&self) -> impl Fn(&dyn Fn(usize) -> Value<F>) -> F::Tag {
        let (base, digits) = (self.field.base(), self.widths.len() / self.field.degree());
        let radix = base.integer(1 << self.widths[0]);
        let places: Vec<_> = std::iter::successors(Some(base.one()), |&place| Some(base.mul(place, radix)))
            .take(digits)
            .collect();
        move |item| {
            self.field
                .tag_from(|i| base.sum_of_products((0..digits).map(|j| (places[j], item(i * digits + j)))))
        }
    }
}

/// The linear hash of the check, drawn once the corrections are fixed.
struct ColumnHash<F: PrimeTags>(Vec<F::Tag>);

impl<F: PrimeTags> ColumnHash<F> {
    fn new(field: &F, seed: Seed, len: usize) -> Self {
        Self(Coefficients::new().get(field, seed.stream(0), 0, len).to_vec())
    }

    /// The column ends in one mask for each coordinate.
    fn of(&self, field: &F, column: &[Value<F>]) -> F::Tag {
        let (hashed, masks) = column.split_at(self.0.len());
        let hash = field.combine_tags(hashed.iter().copied().zip(self.0.iter().copied()));
        field.add(hash, field.tag_from(|i| masks[i]))
    }

    /// One digest of the hashes of all digits' columns, each less `offset` of its digit.
    fn digest(&self, field: &F, columns: &[Value<F>], offset: impl Fn(usize) -> F::Tag) -> Digest {
        let columns = columns.chunks(self.0.len() + field.degree()).enumerate();
        let hashes = columns.map(|(digit, column)| field.sub(self.of(field, column), offset(digit)));
        hashes.fold(Hasher::new("amalgam/copee/check"), Hasher::with).digest()
    }
}
