//! GF(2^128) and GF(2^256) as scalars, on carry-less multiplication.

pub(crate) mod bulk;
pub(crate) mod cantor;
mod lanes;
#[cfg(test)]
mod tests;

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

#[cfg(test)]
pub(crate) use lanes::counted;
pub(crate) use lanes::{Factor, Lanes, Sum};

use super::engine::Clmul;
use super::{Engine, Kernels, Words};

/// A polynomial over bits, of a degree below `128·N`. Bit `i` is the coefficient of `x^i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Binary<const N: usize>([[u64; 2]; N]);

/// GF(2^128), modulo `x^128 + x^7 + x^2 + x + 1`.
pub type Binary128 = Binary<1>;

/// GF(2^256), modulo `x^256 + x^10 + x^5 + x^2 + 1`.
pub type Binary256 = Binary<2>;

impl<const N: usize> Binary<N> {
    /// `x^(128·N)`, reduced.
    const OVERFLOW: u64 = match N {
        1 => 0x87,
        2 => 0x425,
        _ => panic!("a binary field has 128 or 256 bits"),
    };

    const fn of(word: u64) -> Self {
        let mut words = [[0; 2]; N];
        words[0][0] = word;
        Self(words)
    }

    /// 0 or 1, with no branch.
    #[inline(always)]
    pub(crate) fn of_bit(bit: u8) -> Self {
        Self::of(u64::from(bit & 1))
    }

    /// `x² + x`, which is linear over bits.
    pub(crate) fn squared_plus_self(self) -> Self {
        self * self + self
    }
}

/// The lowest bits come first.
impl<const N: usize> From<[u128; N]> for Binary<N> {
    fn from(bits: [u128; N]) -> Self {
        Self(bits.map(bytemuck::cast))
    }
}

impl<const N: usize> From<Binary<N>> for [u128; N] {
    fn from(element: Binary<N>) -> Self {
        element.0.map(bytemuck::cast)
    }
}

impl<const N: usize> Default for Binary<N> {
    fn default() -> Self {
        Self::NOUGHT
    }
}

impl<const N: usize> zeroize::DefaultIsZeroes for Binary<N> {}

impl<const N: usize> AddAssign for Binary<N> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()).for_each(|(a, b)| *a ^= b);
    }
}

impl<const N: usize> Add for Binary<N> {
    type Output = Self;

    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

impl<const N: usize> Sub for Binary<N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.plus(other)
    }
}

impl<const N: usize> Neg for Binary<N> {
    type Output = Self;

    fn neg(self) -> Self {
        self
    }
}

impl<const N: usize> Mul for Binary<N> {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        bulk::product(&self, &other)
    }
}

impl<const N: usize> Kernels for Binary<N> {
    type Sum = Self;

    const NOUGHT: Self = Self::of(0);
    const UNIT: Self = Self::of(1);
    const NO_SUM: Self = Self::NOUGHT;
    const BITS: u32 = 128 * N as u32;
    const PRIME: Option<&'static [u64]> = None;

    /// The modulus. No prime's words have this length.
    fn identity() -> Vec<u8> {
        [Self::bytes(&[Self::of(Self::OVERFLOW)]), &[1]].concat()
    }

    fn point(number: u64) -> Self {
        Self::of(number)
    }

    /// `self^(2 + 4 + … + 2^(BITS - 1))`.
    fn reciprocal(self) -> Self {
        let squares = std::iter::successors(Some(self), |&power| Some(power * power));
        squares.take(Self::BITS as usize).skip(1).fold(Self::UNIT, Self::mul)
    }

    /// A block is a coset of Cantor's subspace, and its twiddle is the vanishing polynomial of half of
    /// that subspace at the coset's first point.
    fn twiddles(log: u32) -> Option<Vec<Self>> {
        (log <= cantor::DIMENSION).then(|| (0..1 << log).step_by(2).map(cantor::point).collect())
    }

    fn accumulate(sum: &mut Self, a: Self, b: Self) {
        *sum += a * b;
    }

    fn reduce(sum: Self) -> Self {
        sum
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self + other
    }

    #[inline]
    fn decode(bytes: &[u8]) -> Option<Self> {
        Some(Self(bytemuck::pod_read_unaligned(bytes)))
    }

    fn own_engine() -> Option<Box<dyn Engine<Self>>> {
        Some(Box::new(Clmul))
    }

    fn dot(a: &[Self], b: &[Self]) -> Self {
        bulk::dot(a, b)
    }

    fn size_bits() -> f64 {
        (64 * Self::WORDS) as f64
    }
}
