//! A statement small enough for linear algebra on a whole proof.

use super::listed::Listed;
use crate::field::Scalar;
use crate::field::scalar::tests::scalars;

/// Over `z = (1, x, w)`, with 16 values in `w`, four constraints `(w_i + x)·w_(4+i) = w_(8+i) + 1`.
pub(crate) fn system<F: Scalar>() -> Listed<F> {
    let row = |i: usize| [vec![2 + i, 1], vec![6 + i], vec![10 + i, 0]];
    let entries = |columns: Vec<usize>| columns.into_iter().map(|column| (column, F::UNIT)).collect();
    Listed { rows: (0..4).map(|i| row(i).map(entries)).collect(), columns: 18 }
}

pub(crate) const PUBLIC_LEN: usize = 2;

/// One of the many that satisfy it, for the same public value.
pub(crate) fn valid<F: Scalar>(seed: u64) -> Vec<F> {
    let mut z = [vec![F::UNIT, F::point(7)], scalars(seed, 16)].concat();
    (0..4).for_each(|i| z[10 + i] = (z[2 + i] + z[1]) * z[6 + i] - z[0]);
    z
}

pub(crate) fn invalid<F: Scalar>() -> Vec<F> {
    let mut z = valid(0);
    z[11] += F::UNIT;
    z
}
