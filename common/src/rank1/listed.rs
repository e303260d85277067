//! Matrices over any field that are lists of their entries, for tests and benchmarks.

use super::{Matrices, Weights};
use crate::error::Result;
use crate::field::{Scalar, Table};

pub(crate) struct Listed<F> {
    /// In each matrix, the columns that a row has and its entries there.
    pub(crate) rows: Vec<[Vec<(usize, F)>; 3]>,
    pub(crate) columns: usize,
}

impl<F: Scalar> Listed<F> {
    /// `Az`, `Bz` or `Cz` from row `start` on.
    pub(crate) fn apply(&self, matrix: usize, z: &[F], start: usize, out: &mut [F]) {
        for (out, row) in out.iter_mut().zip(&self.rows[start..]) {
            *out = row[matrix].iter().fold(F::NOUGHT, |sum, &(column, entry)| sum + entry * z[column]);
        }
    }
}

impl<F: Scalar> Matrices<F> for Listed<F> {
    fn size(&self) -> [usize; 2] {
        [self.rows.len(), self.columns]
    }

    fn combined(&self, weights: &Weights<F>) -> Result<Table<F>> {
        weights.sum_of_rows(self.columns, |start, weights, sums| {
            for (matrix, weights) in weights.iter().enumerate() {
                for (row, &by) in self.rows[start..].iter().zip(weights) {
                    row[matrix].iter().for_each(|&(column, entry)| sums[column] += by * entry);
                }
            }
        })
    }
}
