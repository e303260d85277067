//! Reed–Solomon by FFT. A message is a polynomial's coefficients, and position `j` of its codeword
//! the value at `ω` to the power of `j` with its bits reversed.
//!
//! In a binary field the same steps are the additive FFT of Lin, Chung and Han: the coefficients are in
//! their basis, and position `j` is the sum of those elements of Cantor's basis that its bits pick.

use super::encoder::{Sink, Work};
use crate::error::{Error, Result};
use crate::field::engine::{Constants, LAZY_LAYERS};
use crate::field::{Engine, Scalar};

/// Columns below which a block is not worth another thread.
const SERIAL: usize = 1 << 10;

/// Columns that stay in the first level of the cache.
const LEAF: usize = 1 << 6;

pub(super) struct ReedSolomon {
    /// One for each block.
    twiddles: Constants,
}

/// A polynomial modulo the one that vanishes on `len` columns, in as many packs.
#[derive(Clone, Copy)]
struct Block {
    /// Among the blocks of its length, in the order of their columns.
    number: usize,
    /// The coefficients from here on count as zero, which spares most products of the first layers.
    used: usize,
    /// The layers since its packs were last settled.
    layers: u32,
}

impl ReedSolomon {
    /// `len` is a power of two.
    pub(super) fn new<F: Scalar>(engine: &dyn Engine<F>, len: usize) -> Result<Self> {
        let no_fft =
            || Error::Unsupported(format!("a Reed–Solomon code of length {len} in a field without that FFT"));
        let twiddles = F::twiddles(len.ilog2()).ok_or_else(no_fft)?;
        Ok(Self { twiddles: engine.factors(&twiddles) })
    }

    pub(super) fn bytes(&self) -> usize {
        self.twiddles.bytes()
    }

    pub(super) fn encode<F, T: Send>(
        &self,
        work: &Work<F, T>,
        packs: &mut [u64],
        used: usize,
        sink: Sink<T>,
    ) {
        self.split(work, Block { number: 0, used, layers: 0 }, packs, sink);
    }

    /// Reduces a block to its remainders for each half of its columns, depth first. One with
    /// no wanted column is left out, which halves the work for the columns of an opening.
    fn split<F, T: Send>(
        &self,
        work: &Work<F, T>,
        mut block: Block,
        packs: &mut [u64],
        Sink { wanted, out }: Sink<T>,
    ) {
        let (engine, pack) = (work.engine, work.engine.pack_len());
        let len = packs.len() / pack;
        let count = wanted.map_or(len, <[_]>::len);
        if count == 0 {
            return;
        }
        let is_leaf = len <= LEAF && block.used == len && count == len;
        if block.layers + if is_leaf { len.ilog2() } else { 1 } > LAZY_LAYERS {
            engine.settle(&mut packs[..block.used * pack]);
            block.layers = 0;
        }
        if is_leaf {
            debug_assert!(block.layers + len.ilog2() <= LAZY_LAYERS);
            engine.layers(packs, &self.twiddles, block.number);
            engine.settle(packs);
            return (work.finish)(block.number * len, packs, out);
        }
        let (mixed, used) = (block.used.saturating_sub(len / 2), block.used.min(len / 2));
        let (low, high) = packs.split_at_mut(len / 2 * pack);
        self.layer(work, block.number, &mut low[..used * pack], &mut high[..used * pack], mixed * pack);
        let half = |side: usize, packs: &mut [u64], sink: Sink<T>| {
            let (number, layers) = (2 * block.number + side, block.layers + u32::from(mixed > 0));
            self.split(work, Block { number, used, layers }, packs, sink);
        };
        let (before, after) = wanted
            .map(|wanted| wanted.split_at(wanted.partition_point(|&j| j < block.number * len + len / 2)))
            .unzip();
        let (early, late) = out.split_at_mut(out.len() / count * before.map_or(len / 2, <[_]>::len));
        work.workers.join_if(
            len > SERIAL,
            || half(0, low, Sink { wanted: before, out: early }),
            || half(1, high, Sink { wanted: after, out: late }),
        );
    }

    /// Butterflies on the first `mixed` words. Beyond them `high` counts as zero.
    fn layer<F, T>(&self, work: &Work<F, T>, block: usize, low: &mut [u64], high: &mut [u64], mixed: usize) {
        let pack = work.engine.pack_len();
        if low.len() <= SERIAL * pack {
            work.engine.butterflies(&mut low[..mixed], &mut high[..mixed], &self.twiddles, block);
            return high[mixed..].copy_from_slice(&low[mixed..]);
        }
        let middle = low.len() / pack / 2 * pack;
        let ((low, later_low), (high, later_high)) = (low.split_at_mut(middle), high.split_at_mut(middle));
        work.workers.join(
            || self.layer(work, block, low, high, mixed.min(middle)),
            || self.layer(work, block, later_low, later_high, mixed.saturating_sub(middle)),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::encoder::tests::codewords;
    use crate::code::{Code, Encoder};
    use crate::field::binary::cantor;
    use crate::field::curves::Bls12381;
    use crate::field::scalar::tests::{Fp127, scalars};
    use crate::field::{Binary128, Kernels};

    #[test]
    fn a_codeword_is_the_polynomials_values() {
        for (len, coefficients) in [(2usize, 1), (16, 5), (16, 16), (64, 33), (256, 65), (1 << 17, 33_000)] {
            let rows = [1, 2].map(|seed| scalars::<Bls12381>(seed, coefficients));
            let (found, root) = (
                codewords(Code::ReedSolomon, len, &rows),
                <Bls12381 as ark_ff::FftField>::get_root_of_unity(len as u64).unwrap(),
            );
            for at in (0..len).rev().step_by(len / 256 * 9 + 1) {
                let x = ark_ff::Field::pow(&root, [at.reverse_bits() as u64 >> (usize::BITS - len.ilog2())]);
                let values =
                    rows.iter().map(|row| row.iter().rfold(Bls12381::NOUGHT, |sum, &term| sum * x + term));
                assert!(values.eq(found[2 * at..][..2].iter().copied()));
            }
        }
        // Every product is zero, so the last column grows by the most in each layer, beyond what limbs hold.
        let constant = [vec![Bls12381::UNIT], vec![Bls12381::NOUGHT; (1 << 19) - 1]].concat();
        assert!(
            codewords(Code::ReedSolomon, 1 << 19, &[constant]).iter().all(|&value| value == Bls12381::UNIT)
        );
        assert!(matches!(Encoder::<Fp127>::shared(Code::ReedSolomon, 1, 4), Err(Error::Unsupported(_))));
    }

    #[test]
    fn in_a_binary_field_it_is_the_values_on_cantors_subspace() {
        for (len, coefficients) in [(2usize, 1), (16, 5), (16, 16), (256, 65), (1 << 13, 2_100)] {
            let row = scalars::<Binary128>(1, coefficients);
            let found = codewords(Code::ReedSolomon, len, std::slice::from_ref(&row));
            for at in (0..len).rev().step_by(len / 256 * 9 + 1) {
                // The basis is the products of x, S(x), S(S(x)) and so on, where S(x) = x² + x.
                let (mut basis, mut x) = (vec![Binary128::UNIT], cantor::point::<1>(at));
                while basis.len() < coefficients {
                    (0..basis.len()).for_each(|i| basis.push(basis[i] * x));
                    x = x * x + x;
                }
                assert_eq!(found[at], Binary128::dot(&row, &basis));
            }
        }
    }
}
