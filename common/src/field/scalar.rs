//! The large fields of the non-interactive arguments. A sum of products is reduced only once (Dao,
//! DeStefano, Bagad, Domb and Thaler, §3.3).

use std::array::from_fn;
use std::fmt::Debug;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use ark_ff::fields::{Fp, MontBackend, MontConfig};
use ark_ff::{AdditiveGroup, BigInt, FftField, Field, PrimeField};
use zeroize::Zeroize;

use super::Engine;
use super::view::Words;
use crate::error::{Error, Result};
use crate::simd::carry::{self, add_row};

/// A hashed challenge from a smaller field could be searched for.
const LEAST_BITS: u32 = 120;

/// An element of a field for sum-checks and commitments: any `ark-ff` prime field in Montgomery form, or
/// a [`Binary`](super::Binary) one.
#[expect(private_bounds, reason = "it seals the trait")]
pub trait Scalar:
    Kernels
    + Copy
    + Eq
    + Debug
    + Send
    + Sync
    + Zeroize
    + 'static
    + Add<Output = Self>
    + AddAssign
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
{
}

impl<F> Scalar for F where
    F: Kernels
        + Copy
        + Eq
        + Debug
        + Send
        + Sync
        + Zeroize
        + 'static
        + Add<Output = Self>
        + AddAssign
        + Sub<Output = Self>
        + Mul<Output = Self>
        + Neg<Output = Self>
{
}

/// What the crate needs of a [`Scalar`]. Nothing here assumes an odd characteristic.
pub(crate) trait Kernels: Words {
    /// A sum of fewer than 2^62 products, not yet reduced.
    type Sum: Copy;

    const NOUGHT: Self;
    const UNIT: Self;
    const NO_SUM: Self::Sum;
    /// The bytes of an encoding, and those of its bits that can be set.
    const BYTES: usize = size_of::<Self>();
    const BITS: u32;
    /// For a field in Montgomery form, its words.
    const PRIME: Option<&'static [u64]>;

    /// Bytes that tell this field from every other.
    fn identity() -> Vec<u8>;
    /// Distinct elements for distinct numbers, starting with 0 and 1.
    fn point(number: u64) -> Self;
    /// `1 / self`, where that is not zero.
    fn reciprocal(self) -> Self;
    /// For the first blocks of each layer of an FFT of `2^log` points, what their butterflies multiply by.
    /// `None` if there is no such FFT.
    fn twiddles(log: u32) -> Option<Vec<Self>>;
    fn accumulate(sum: &mut Self::Sum, a: Self, b: Self);
    fn reduce(sum: Self::Sum) -> Self;
    /// `self + other`, with no branch to mispredict.
    fn plus(self, other: Self) -> Self;
    /// `self - other`, likewise.
    fn minus(self, other: Self) -> Self;
    /// `None` for any bytes that are not an element's.
    fn decode(bytes: &[u8]) -> Option<Self>;

    /// An engine for this field alone.
    fn own_engine() -> Option<Box<dyn Engine<Self>>> {
        None
    }

    /// A uniform element, from as many random bytes as it takes.
    fn sample(mut fill: impl FnMut(&mut [u8])) -> Self {
        let mut bytes = [0; 128];
        let (bytes, used) = (&mut bytes[..Self::BYTES], Self::BITS.div_ceil(8) as usize);
        loop {
            fill(&mut bytes[..used]);
            bytes[used - 1] &= u8::MAX >> (8 * used as u32 - Self::BITS);
            if let Some(element) = Self::decode(bytes) {
                return element;
            }
        }
    }

    /// `Σ a[i]·b[i]`, as far as the shorter goes.
    fn dot(a: &[Self], b: &[Self]) -> Self {
        let mut sum = Self::NO_SUM;
        a.iter().zip(b).for_each(|(&a, &b)| Self::accumulate(&mut sum, a, b));
        Self::reduce(sum)
    }

    /// Their encodings.
    fn bytes(elements: &[Self]) -> &[u8] {
        bytemuck::cast_slice(Self::words(elements))
    }

    /// The field has at least 2^this elements.
    fn size_bits() -> f64 {
        f64::from(Self::BITS - 1)
    }

    fn require_large() -> Result<()> {
        if Self::BITS < LEAST_BITS {
            return Err(Error::Unsupported(format!(
                "a field of {} bits; hashed challenges need {LEAST_BITS}",
                Self::BITS
            )));
        }
        Ok(())
    }
}

/// An element is encoded as it lies in memory: little-endian, times `2^(64·N)`.
impl<C: MontConfig<N>, const N: usize> Kernels for Fp<MontBackend<C, N>, N> {
    /// `2·N + 1` limbs, and spare ones.
    type Sum = [[u64; N]; 3];

    const NOUGHT: Self = Self::ZERO;
    const UNIT: Self = Self::ONE;
    const NO_SUM: Self::Sum = [[0; N]; 3];
    const BITS: u32 = {
        assert!(N <= 16, "a field has at most 1,024 bits");
        Self::MODULUS_BIT_SIZE
    };
    const PRIME: Option<&'static [u64]> = Some(&C::MODULUS.0);

    fn identity() -> Vec<u8> {
        bytemuck::cast_slice(&C::MODULUS.0).into()
    }

    fn point(number: u64) -> Self {
        number.into()
    }

    fn reciprocal(self) -> Self {
        self.inverse().unwrap_or_default()
    }

    /// A block is a polynomial modulo `X^len - ζ²`, and its twiddle is `ζ`.
    fn twiddles(log: u32) -> Option<Vec<Self>> {
        let mut twiddles = (log <= Self::TWO_ADICITY).then(|| vec![Self::ONE])?;
        for order in 2..=log {
            let root = (order..Self::TWO_ADICITY).fold(Self::TWO_ADIC_ROOT_OF_UNITY, |root, _| root.square());
            (0..twiddles.len()).for_each(|i| twiddles.push(twiddles[i] * root));
        }
        Some(twiddles)
    }

    #[inline(always)]
    fn accumulate(sum: &mut Self::Sum, a: Self, b: Self) {
        let (limbs, mut top) = (sum.as_flattened_mut(), false);
        for i in 0..N {
            let carry = add_row(&mut limbs[i..], a.0.0[i], &b.0.0);
            (limbs[i + N], top) = carry::add(limbs[i + N], carry, top);
        }
        limbs[2 * N] += u64::from(top);
    }

    /// One step more than Montgomery's brings any sum below `2·p`, and a product undoes that step.
    #[inline]
    fn reduce(mut sum: Self::Sum) -> Self {
        let (limbs, mut top) = (sum.as_flattened_mut(), false);
        for i in 0..=N {
            let word = limbs[i].wrapping_mul(C::INV);
            let carry = add_row(&mut limbs[i..], word, &C::MODULUS.0);
            (limbs[i + N], top) = carry::add(limbs[i + N], carry, top);
        }
        let reduced = below_twice::<C, N>(from_fn(|j| limbs[N + 1 + j]), top);
        let word = const {
            let mut half = [0; N];
            half[0] = 1 << 32;
            let mut whole = [0; N];
            whole[1 % N] = 1;
            [Self::new(BigInt(half)), Self::new(BigInt(whole))]
        };
        reduced * if N == 1 { word[0].square() } else { word[1] }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let (mut sum, mut carry) = (self.0.0, false);
        for (limb, other) in sum.iter_mut().zip(other.0.0) {
            (*limb, carry) = carry::add(*limb, other, carry);
        }
        below_twice(sum, carry)
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        // From 1 to `p`, so that the sum is still below `2·p`.
        self.plus(Self::new_unchecked(BigInt(carry::difference(C::MODULUS.0, &other.0.0).0)))
    }

    #[inline]
    fn decode(bytes: &[u8]) -> Option<Self> {
        let limbs = BigInt(bytemuck::pod_read_unaligned(bytes));
        (limbs < C::MODULUS).then(|| Self::new_unchecked(limbs))
    }
}

/// The element for a number below `2·p`, of which `top` is the bit above the limbs.
#[inline(always)]
pub(super) fn below_twice<C: MontConfig<N>, const N: usize>(
    limbs: [u64; N],
    top: bool,
) -> Fp<MontBackend<C, N>, N> {
    Fp::new_unchecked(BigInt(match C::MODULUS_HAS_SPARE_BIT {
        true => carry::reduced_once(limbs, const { &C::MODULUS.0 }),
        false => carry::reduced_with_top(limbs, top, &C::MODULUS.0),
    }))
}

/// The fields that statement files are proved over, under the generators that arkworks uses.
pub(crate) mod curves {
    use ark_ff::fields::{Fp256, MontBackend, MontConfig};

    #[derive(MontConfig)]
    #[modulus = "21888242871839275222246405745257275088548364400416034343698204186575808495617"]
    #[generator = "5"]
    pub(crate) struct Bn254Config;
    pub(crate) type Bn254 = Fp256<MontBackend<Bn254Config, 4>>;

    #[derive(MontConfig)]
    #[modulus = "52435875175126190479447740508185965837690552500527637822603658699938581184513"]
    #[generator = "7"]
    pub(crate) struct Bls12381Config;
    pub(crate) type Bls12381 = Fp256<MontBackend<Bls12381Config, 4>>;
}

#[cfg(test)]
pub(crate) mod tests {
    use ark_ff::fields::{Fp128, Fp256};

    use super::*;
    use crate::symmetric::{Bytes, Hasher};

    /// It has no root of unity beyond -1.
    #[derive(MontConfig)]
    #[modulus = "170141183460469231731687303715884105727"]
    #[generator = "43"]
    pub(crate) struct Config127;
    pub(crate) type Fp127 = Fp128<MontBackend<Config127, 2>>;

    #[derive(MontConfig)]
    #[modulus = "115792089210356248762697446949407573530086143415290314195533631308867097853951"]
    #[generator = "6"]
    pub(crate) struct ConfigP256;
    pub(crate) type P256 = Fp256<MontBackend<ConfigP256, 4>>;

    #[derive(MontConfig)]
    #[modulus = "18446744069414584321"]
    #[generator = "7"]
    pub(crate) struct Config64;
    pub(crate) type Fp64 = ark_ff::fields::Fp64<MontBackend<Config64, 1>>;

    /// Repeatable random elements.
    pub(crate) fn scalars<F: Scalar>(seed: u64, len: usize) -> Vec<F> {
        let mut bytes = Bytes::new(Hasher::new("test").with(seed).block());
        (0..len).map(|_| F::sample(|out| bytes.fill(out))).collect()
    }

    /// The element with the largest encoding.
    pub(crate) fn largest<F: Scalar>() -> F {
        -F::decode(&[vec![1], vec![0; F::BYTES - 1]].concat()).unwrap()
    }

    fn times_2_to_the_62<const N: usize>(mut sum: [[u64; N]; 3]) -> [[u64; N]; 3] {
        let mut carry = 0;
        for limb in sum.as_flattened_mut() {
            (*limb, carry) = limb.carrying_mul(1 << 62, carry);
        }
        sum
    }

    fn laws<F: Scalar<Sum = [[u64; N]; 3]>, const N: usize>() {
        let smallest = -largest::<F>();
        let edges = [vec![F::NOUGHT, smallest, -smallest], scalars(3, 9)].concat();
        for (&a, &b) in edges.iter().flat_map(|a| edges.iter().map(move |b| (a, b))) {
            assert_eq!([a.plus(b), a.minus(b)], [a + b, a - b]);
        }
        for (a, b) in [
            (scalars::<F>(1, 300), scalars(2, 300)),
            (vec![-smallest; 70_000], vec![-smallest; 70_000]),
            (vec![], vec![]),
        ] {
            assert_eq!(F::dot(&a, &b), a.iter().zip(&b).fold(F::NOUGHT, |sum, (&a, &b)| sum + a * b));
        }
        assert_eq!(F::decode(F::bytes(&[-smallest])), Some(-smallest));
        // A sum of 2^62 of the largest products.
        let (mut sum, mut expected) = (F::NO_SUM, smallest * smallest);
        F::accumulate(&mut sum, -smallest, -smallest);
        assert_eq!(F::reduce(sum), expected);
        expected = expected * F::point(1 << 62);
        assert_eq!(F::reduce(times_2_to_the_62(sum)), expected);
        assert_eq!(F::decode(&F::identity()), None);
    }

    #[test]
    fn sums_and_encodings_are_right_for_any_number_of_limbs() {
        laws::<curves::Bn254, _>();
        laws::<curves::Bls12381, _>();
        laws::<Fp64, _>();
        laws::<Fp127, _>();
        laws::<P256, _>();
        laws::<ark_bls12_381::Fq, _>();
    }
}
