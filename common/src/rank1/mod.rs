//! What the arguments need of a statement `Az ∘ Bz = Cz`: a random combination of its matrices' rows.

mod bits;
#[cfg(any(test, feature = "measure"))]
pub(crate) mod listed;
#[cfg(test)]
pub(crate) mod toy;

pub(crate) use bits::BitRows;

use crate::error::Result;
use crate::field::{Engine, Scalar, Table};
use crate::poly::{SplitEq, eq_table};
use crate::workers::Workers;

/// The rows whose weights are made at a time are 2^this.
const BLOCK_BITS: usize = 8;

/// The most threads that each keep a table as long as `z` while the matrices are combined.
pub(crate) const MOST_PARTS: usize = 4;

/// `A`, `B` and `C`, over `z`: the constant 1 and any public values, and then the witness.
pub(crate) trait Matrices<F>: Sync {
    /// The rows, and the length of `z`.
    fn size(&self) -> [usize; 2];
    /// The sum of all rows of all three, times their weights.
    fn combined(&self, weights: &Weights<F>) -> Result<Table<F>>;
}

/// For row `i` of `A`, `B` and `C`: `eq(point, i)` times 1, `ρ` and `ρ²`.
pub(crate) struct Weights<'a, F> {
    engine: &'a dyn Engine<F>,
    inner: Vec<F>,
    outer: SplitEq<F>,
    rho: F,
    rows: usize,
    workers: &'a Workers,
    most_parts: usize,
}

/// `eq(point, ·)ᵀ·(A + ρ·B + ρ²·C)`.
pub(crate) fn combination<F: Scalar>(
    engine: &dyn Engine<F>,
    matrices: &dyn Matrices<F>,
    (point, rho): (&[F], F),
    (workers, most_parts): (&Workers, usize),
) -> Result<Table<F>> {
    let ((low, high), rows) = (point.split_at(point.len().min(BLOCK_BITS)), matrices.size()[0]);
    let (inner, outer) = (eq_table(low), SplitEq::new(high));
    matrices.combined(&Weights { engine, inner, outer, rho, rows, workers, most_parts })
}

/// The weights of each row, from the last to the first.
pub(crate) struct Backwards<'a, F> {
    weights: &'a Weights<'a, F>,
    blocks: usize,
    block: [Vec<F>; 3],
    left: usize,
}

impl<F: Scalar> Backwards<'_, F> {
    #[inline(always)]
    pub(crate) fn next(&mut self) -> [F; 3] {
        if self.left == 0 {
            self.blocks -= 1;
            self.weights.block(self.blocks, &mut self.block);
            self.left = self.block[0].len();
        }
        self.left -= 1;
        [self.block[0][self.left], self.block[1][self.left], self.block[2][self.left]]
    }
}

impl<F: Scalar> Weights<'_, F> {
    pub(crate) fn backwards(&self) -> Backwards<'_, F> {
        Backwards { weights: self, blocks: self.blocks(), block: Default::default(), left: 0 }
    }

    fn blocks(&self) -> usize {
        self.rows.div_ceil(self.inner.len())
    }

    /// Sets `out` to each matrix's weights for a block of rows, and returns the first of those rows.
    fn block(&self, block: usize, out: &mut [Vec<F>; 3]) -> usize {
        let (start, mut by) = (block * self.inner.len(), self.outer.at(block));
        for weights in out {
            weights.resize(self.inner.len().min(self.rows - start), F::NOUGHT);
            self.engine.scale(weights, by, &self.inner);
            by = by * self.rho;
        }
        start
    }

    /// For matrices whose rows can be read in any order. `add_rows` takes a block's first row and its
    /// weights. A few threads each add up some blocks in a table of their own.
    pub(crate) fn sum_of_rows(
        &self,
        columns: usize,
        add_rows: impl Fn(usize, &[Vec<F>; 3], &mut [F]) + Sync,
    ) -> Result<Table<F>> {
        let (blocks, workers) = (self.blocks(), self.workers);
        let count = workers.count().min(self.most_parts).min(blocks).max(1);
        let mut parts = (0..count).map(|_| Table::zeroed(columns)).collect::<Result<Vec<_>>>()?;
        workers.each_chunk(&mut parts, 1, |part, sums| {
            let mut weights = Default::default();
            for block in blocks * part / count..blocks * (part + 1) / count {
                add_rows(self.block(block, &mut weights), &weights, &mut sums[0]);
            }
        });
        let mut total = parts.swap_remove(0);
        for part in parts {
            workers.each_chunk(&mut total, 1 << 12, |start, total: &mut [F]| {
                total.iter_mut().zip(&part[start..]).for_each(|(total, &part)| *total = total.plus(part));
            });
            part.discard(workers);
        }
        Ok(total)
    }
}
