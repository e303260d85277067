//! Cantor's special basis: `β_0 = 1`, and `S(β_i) = β_(i-1)` where `S(x) = x² + x` (Badakhshan, Samanta
//! and Gong, "Accelerating Post-quantum Secure zkSNARKs by Optimizing Additive FFT", §2.2 and §3).
//!
//! A *point* is the sum of the `β_i` that the bits of its number pick. So `S` halves a point's number, and
//! `S^m` vanishes on the first `2^m` points. Proof files depend on which basis this is.

use std::sync::LazyLock;

use super::Binary;
use crate::field::{Kernels, Words};

/// The numbers of points are below 2^this.
pub(crate) const DIMENSION: u32 = 32;

/// The whole basis, from the highest power of `x` that is the last element of one. In a field of `2^k`
/// bits, `S` taken `2^k - 1` times is the trace, and so half of all elements are.
pub(super) fn basis<const N: usize>() -> Vec<Binary<N>> {
    let bits = Binary::<N>::BITS as usize;
    let chain = |power: usize| {
        let last = Binary::from(std::array::from_fn(|i| u128::from(i == power / 128) << (power % 128)));
        let mut chain: Vec<_> =
            std::iter::successors(Some(last), |element| Some(element.squared_plus_self()))
                .take(bits)
                .collect();
        chain.reverse();
        chain
    };
    (0..bits)
        .rev()
        .map(chain)
        .find(|chain| chain[0] == Binary::UNIT)
        .expect("the trace is not zero on a basis")
}

/// Each sum of `shift` and some of `basis`, at the place whose bits say which.
pub(crate) fn span<const N: usize>(shift: Binary<N>, basis: &[Binary<N>]) -> Vec<Binary<N>> {
    let mut span = vec![shift];
    basis.iter().for_each(|&element| (0..span.len()).for_each(|i| span.push(span[i] + element)));
    span
}

/// For each byte of a number, the points that have no other (§3.5).
#[derive(Clone, Copy)]
pub(crate) struct Points<const N: usize>(&'static [Binary<N>; 1024]);

fn table<const N: usize>() -> Vec<u64> {
    let spans = basis::<N>()[..DIMENSION as usize]
        .chunks(8)
        .flat_map(|eight| span(Binary::NOUGHT, eight))
        .collect::<Vec<_>>();
    Binary::words(&spans).into()
}

impl<const N: usize> Points<N> {
    pub(crate) fn get() -> Self {
        static TABLES: [LazyLock<Vec<u64>>; 2] = [LazyLock::new(table::<1>), LazyLock::new(table::<2>)];
        Self(Binary::of_words(&TABLES[N - 1]).try_into().expect("it has four parts"))
    }

    #[inline(always)]
    pub(crate) fn at(self, number: usize) -> Binary<N> {
        let [a, b, c, d] = (number as u32).to_le_bytes().map(usize::from);
        self.0[a] + self.0[256 + b] + self.0[512 + c] + self.0[768 + d]
    }
}

pub(crate) fn point<const N: usize>(number: usize) -> Binary<N> {
    Points::get().at(number)
}
