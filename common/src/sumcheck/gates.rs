//! The sum of `eq(τ, X)·(A·B - C)(X)`, which is zero if every gate holds.

use zeroize::Zeroizing;

use super::products::Term;
use super::prover::Prover;
use super::rounds::Rounds;
use super::small::{BATCHED, SmallRows};
use super::tables::{Source, Values};
use crate::error::Result;
use crate::field::{PrimeScalar, Scalar};

/// Rows of three values each. None is asked for beyond their end.
pub(crate) trait Gates<F>: Sync {
    fn len(&self) -> usize;
    /// `A`, `B` or `C` of the rows from `start` on.
    fn read(&self, column: usize, start: usize, out: &mut [F]);
    /// Whether it is worth trying [`read_small`](Self::read_small).
    fn may_be_small(&self) -> bool;
    /// All three as integers. Any may be [`LARGE`](crate::field::small::LARGE) instead.
    fn read_small(&self, start: usize, out: &mut [[i64; 3]]);
}

pub(crate) fn gate_terms<F: Scalar>() -> [Term<F>; 2] {
    [(F::UNIT, vec![0, 1]), (-F::UNIT, vec![2])]
}

impl<F: PrimeScalar> Prover<'_, F> {
    /// Returns `A`, `B` and `C` at the challenges. Where most rows are small, and memory allows it, the
    /// first rounds are played together, on integers.
    pub(crate) fn prove_gates(
        self,
        mut rounds: Rounds<F>,
        gates: &dyn Gates<F>,
    ) -> Result<Zeroizing<Vec<F>>> {
        let workers = &self.effort.workers;
        if gates.may_be_small()
            && !self.effort.low_memory
            && rounds.variables >= BATCHED
            && let Some(small) = SmallRows::find(gates, SmallRows::<F>::MOST_BITS, workers)?
        {
            let tables = small.play(&mut rounds)?;
            return self.prove(rounds, tables.map(Values::Kept).into(), &gate_terms());
        }
        self.prove_columns(rounds, gates.len(), &|column, start, out| gates.read(column, start, out))
    }
}

impl<F: Scalar> Prover<'_, F> {
    /// The same in the field throughout, for `len` rows of which `read` is [`Gates::read`].
    pub(crate) fn prove_columns(
        self,
        rounds: Rounds<F>,
        len: usize,
        read: &(dyn Fn(usize, usize, &mut [F]) + Sync),
    ) -> Result<Zeroizing<Vec<F>>> {
        let columns = [0, 1, 2].map(|column| move |start: usize, out: &mut [F]| read(column, start, out));
        self.prove(rounds, columns.iter().map(|read| Source::Made(len, read).into()).collect(), &gate_terms())
    }
}
