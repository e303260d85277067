//! GF(2^128), modulo x^128 + x^7 + x^2 + x + 1. Bit `i` of a block is the coefficient of x^i.

mod shares;

use crate::simd::{Block, STRIDE, Simd, kernel};

/// GF(2^128) as the field of tags for bits.
#[derive(Clone, Copy)]
pub(crate) struct Gf128;

/// x^128, reduced.
const OVERFLOW: u64 = 0x87;

fn times_x(a: Block) -> Block {
    let a = u128::from(a);
    Block::from(a << 1) ^ (Block::new(OVERFLOW, 0) & Block::mask(a >> 127 == 1))
}

/// `a·x^64`, reduced.
#[inline(always)]
pub(super) fn times_x64<S: Simd>(s: S, a: S::Vector) -> S::Vector {
    let raised = s.and(s.swap_halves(a), s.splat(Block::HIGH_HALF));
    s.xor(raised, s.clmul::<0x01>(a, s.splat(Block::new(OVERFLOW, 0))))
}

/// A sum of products in each lane, not yet reduced, in Karatsuba's form:
/// `low + (low + middle + high)·x^64 + high·x^128`.
#[derive(Clone, Copy)]
pub(crate) struct Products<S: Simd> {
    simd: S,
    low: S::Vector,
    middle: S::Vector,
    high: S::Vector,
}

impl<S: Simd> Products<S> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self { simd, low: simd.zero(), middle: simd.zero(), high: simd.zero() }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, a: S::Vector, b: S::Vector) {
        let s = self.simd;
        self.low = s.xor(self.low, s.clmul::<0x00>(a, b));
        self.middle =
            s.xor(self.middle, s.clmul::<0x00>(s.xor(a, s.swap_halves(a)), s.xor(b, s.swap_halves(b))));
        self.high = s.xor(self.high, s.clmul::<0x11>(a, b));
    }

    /// The low 128 bits, and the high ones.
    #[inline(always)]
    pub(super) fn halves(&self) -> [S::Vector; 2] {
        let s = self.simd;
        let middle = s.swap_halves(s.xor(self.middle, s.xor(self.low, self.high)));
        [
            s.xor(self.low, s.and(middle, s.splat(Block::HIGH_HALF))),
            s.xor(self.high, s.and(middle, s.splat(Block::LOW_HALF))),
        ]
    }

    #[inline(always)]
    pub(super) fn reduce(&self) -> S::Vector {
        let middle = self.simd.xor(self.middle, self.simd.xor(self.low, self.high));
        let upper = self.simd.xor(middle, times_x64(self.simd, self.high));
        self.simd.xor(self.low, times_x64(self.simd, upper))
    }

    /// The sum over all lanes, reduced.
    #[inline(always)]
    pub(crate) fn total(&self) -> Block {
        self.simd.sum(self.reduce())
    }
}

/// The reduced product in each lane.
#[inline(always)]
fn mul<S: Simd>(simd: S, a: S::Vector, b: S::Vector) -> S::Vector {
    let mut product = Products::new(simd);
    product.add(a, b);
    product.reduce()
}

kernel! {
    /// `Σ a[i]·b[i]`, for slices of one length.
    pub(crate) fn inner_product<S>(simd, a: &'a [Block], b: &'a [Block]) -> Block {
        assert_eq!(a.len(), b.len());
        let mut sum = Products::new(simd);
        let (a, b) = (a.chunks_exact(S::LANES), b.chunks_exact(S::LANES));
        let (mut a_rest, mut b_rest) = ([Block::ZERO; STRIDE], [Block::ZERO; STRIDE]);
        a_rest[..a.remainder().len()].copy_from_slice(a.remainder());
        b_rest[..b.remainder().len()].copy_from_slice(b.remainder());
        sum.add(simd.load(&a_rest), simd.load(&b_rest));
        for (a, b) in a.zip(b) {
            sum.add(simd.load(a), simd.load(b));
        }
        sum.total()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::TagField;
    use crate::testing::{at_every_level, blocks};

    fn schoolbook(a: Block, b: Block) -> Block {
        (0..128).rfold(Block::ZERO, |sum, i| times_x(sum) ^ (a & Block::mask(b.bit(i))))
    }

    #[test]
    fn the_modulus_is_the_one_of_gcm() {
        assert_eq!(Gf128.mul(Block::from(1 << 127), Block::from(2)), Block::from(0x87));
    }

    #[test]
    fn products_match_the_schoolbook_at_every_level() {
        let edges = [0, 1, 2, 1 << 63, 1 << 64, 1 << 127, u64::MAX.into(), u128::MAX].map(Block::from);
        let values = [&edges[..], &blocks(1, 12)].concat();
        at_every_level(|| {
            for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                assert_eq!(Gf128.mul(a, b), schoolbook(a, b));
            }
        });
    }

    #[test]
    fn inner_products_of_any_length_match_the_schoolbook() {
        at_every_level(|| {
            for len in 0..20 {
                let (a, b) = (blocks(2, len), blocks(3, len));
                let expected = a.iter().zip(&b).fold(Block::ZERO, |sum, (&a, &b)| sum ^ schoolbook(a, b));
                assert_eq!(inner_product(&a, &b), expected);
            }
        });
    }

    #[test]
    fn packing_weights_items_by_powers_of_x() {
        let items = blocks(4, 128);
        let powers: Vec<_> = (0..128).map(|i| Block::from(1 << i)).collect();
        assert_eq!(Gf128.pack(items.iter().copied()), inner_product(&items, &powers));
    }
}
