//! Polynomials in the *novel* basis of Lin, Chung and Han, on cosets of Cantor's subspaces.
//!
//! Its polynomial `X_j` is the product of `S^i(x)` over the bits `i` of `j`. It is monic and has the degree
//! `j`, and from `j = 2^m` on it vanishes on the first `2^m` points. *Coset* `c` of the size `2^m` is the
//! points from the number `c·2^m` on.

use super::run::Run;
use super::twiddles::Twiddles;
use super::{Algorithm, steps};
use crate::error::Result;
use crate::field::binary::{bulk, cantor};
use crate::field::{Binary, Kernels, Table};
use crate::workers::Workers;

/// `X_j` at the point with this number.
pub(crate) fn basis_value<const N: usize>(j: usize, number: usize) -> Binary<N> {
    (0..usize::BITS).filter(|i| j >> i & 1 == 1).fold(Binary::UNIT, |all, i| all * cantor::point(number >> i))
}

/// The same for each `j` below `count`.
pub(crate) fn basis_values<const N: usize>(count: usize, mut number: usize) -> Vec<Binary<N>> {
    let mut values = vec![Binary::UNIT];
    while values.len() < count {
        let len = values.len();
        values.extend_from_within(..len.min(count - len));
        bulk::scale(&mut values[len..], cantor::point(number));
        number /= 2;
    }
    values
}

/// The algorithm that transforms run on. LCH needs no conversion for these polynomials, and the others do.
#[derive(Clone, Copy)]
pub(crate) struct Transforms<'a> {
    pub(crate) algorithm: Algorithm,
    pub(crate) workers: &'a Workers,
}

/// A polynomial, ready to be evaluated on cosets of one size.
pub(crate) struct Extension<'a, const N: usize> {
    transforms: Transforms<'a>,
    log: u32,
    coefficients: &'a [Binary<N>],
    /// The same with each `2^log` of them converted to powers of `x`, if the algorithm takes those.
    converted: Option<Table<Binary<N>>>,
}

impl<'a> Transforms<'a> {
    pub(crate) fn fastest(workers: &'a Workers) -> Self {
        Self { algorithm: Algorithm::Lch, workers }
    }

    fn transform<const N: usize>(self, values: &mut [Binary<N>], coset: usize, undoes: bool) {
        let log = values.len().ilog2();
        let steps = match self.algorithm {
            Algorithm::Cantor => steps::cantor(log),
            Algorithm::GaoMateer => steps::gao_mateer(log),
            Algorithm::Lch => steps::butterflies(log),
        };
        Run { twiddles: &Twiddles::of_coset(log, coset), undoes, workers: self.workers }.all(&steps, values);
    }

    /// To the novel basis, or from it.
    fn convert<const N: usize>(self, values: &mut [Binary<N>], undoes: bool) {
        let run = Run { twiddles: &Twiddles::of_coset(0, 0), undoes, workers: self.workers };
        run.all(&steps::conversion(values.len().ilog2()), values);
    }

    /// Turns the values on a coset into coefficients.
    pub(crate) fn interpolate<const N: usize>(self, values: &mut [Binary<N>], coset: usize) {
        self.transform(values, coset, true);
        if self.algorithm != Algorithm::Lch {
            self.convert(values, false);
        }
    }

    pub(crate) fn extension<const N: usize>(
        self,
        coefficients: &'a [Binary<N>],
        log: u32,
    ) -> Result<Extension<'a, N>> {
        let mut converted = None;
        if self.algorithm != Algorithm::Lch {
            let table = converted.insert(Table::zeroed(coefficients.len().next_multiple_of(1 << log))?);
            table[..coefficients.len()].copy_from_slice(coefficients);
            table.chunks_mut(1 << log).for_each(|block| self.convert(block, true));
        }
        Ok(Extension { transforms: self, log, coefficients, converted })
    }

    /// Writes a polynomial's values on a coset as long as `out`.
    pub(crate) fn evaluate<const N: usize>(
        self,
        coefficients: &'a [Binary<N>],
        coset: usize,
        out: &mut [Binary<N>],
    ) -> Result<()> {
        self.extension(coefficients, out.len().ilog2()).map(|extension| extension.evaluate(coset, out))
    }
}

/// Writes `X_j` on a coset as long as `out`.
pub(crate) fn evaluate_basis<const N: usize>(
    j: usize,
    coset: usize,
    out: &mut [Binary<N>],
    workers: &Workers,
) {
    out.fill(Binary::NOUGHT);
    out[j % out.len()] = basis_value(j / out.len(), coset);
    Transforms::fastest(workers).transform(out, coset, false);
}

impl<const N: usize> Extension<'_, N> {
    pub(crate) fn evaluate(&self, coset: usize, out: &mut [Binary<N>]) {
        debug_assert_eq!(out.len(), 1 << self.log);
        let all = self.converted.as_deref().unwrap_or(self.coefficients);
        let (low, high) = all.split_at(all.len().min(out.len()));
        out[..low.len()].copy_from_slice(low);
        out[low.len()..].fill(Binary::NOUGHT);
        // On the coset, `X_(k·2^log)` is a constant: `X_k` at the point with the coset's number.
        let (weights, len) = (basis_values(all.len().div_ceil(out.len()), coset), out.len());
        bulk::add_combination(&mut out[..high.len().min(len)], &weights[1..], high, 1, len);
        self.transforms.transform(out, coset, false);
    }
}
