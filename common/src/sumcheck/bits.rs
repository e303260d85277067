//! The first four rounds for gates whose values are bits, in a binary field.
//!
//! On `{0, 1, ∞}⁴` a *group* of 16 rows is still bits, because a slope is an XOR. So 64 groups are extended
//! and multiplied at once in machine words, and a bit then only picks whether its group's weight is added.
//! No branch and no address depends on a value.

use zeroize::Zeroizing;

use super::gates::gate_terms;
use super::prover::Prover;
use super::rounds::{Grid, Rounds, corner};
use super::tables::Values;
use crate::error::Result;
use crate::field::binary::{Lanes, Sum};
use crate::field::{Binary, Kernels, Table};
use crate::poly::{SplitEq, eq_table};
use crate::rank1::BitRows;
use crate::secret::wipe;
use crate::simd::kernel;

const BATCHED: usize = 4;
const GROUP: usize = 1 << BATCHED;
const POINTS: usize = 3usize.pow(BATCHED as u32);

/// The rows of as many groups as a word has bits.
const BLOCK: usize = 64 * GROUP;

/// Bit `g` of word `i` is row `i` of group `g`, in one column of up to a block of rows.
#[inline(always)]
fn planes(rows: &[u8], column: usize) -> [u64; GROUP] {
    let (mut bytes, (whole, rest)) = ([[0u8; GROUP]; 8], rows.as_chunks::<GROUP>());
    let mut add = |number: usize, group: &[u8]| {
        (bytes[number / 8].iter_mut().zip(group))
            .for_each(|(byte, row)| *byte |= (row >> column & 1) << (number % 8));
    };
    whole.iter().enumerate().for_each(|(number, group)| add(number, group));
    if !rest.is_empty() {
        add(whole.len(), rest);
    }
    std::array::from_fn(|i| u64::from_le_bytes(bytes.map(|eighth| eighth[i])))
}

/// Visits the points 0, 1 and 2 of each line of the grid, one axis after another.
#[inline(always)]
fn each_line(mut visit: impl FnMut([usize; 3])) {
    for step in (0..BATCHED).map(|axis| 3usize.pow(axis as u32)) {
        for start in (0..POINTS).step_by(3 * step) {
            (start..start + step).for_each(|zero| visit([zero, zero + step, zero + 2 * step]));
        }
    }
}

/// `A·B - C` of a block at each point. `C` is linear in each variable, so it adds nothing where one is ∞.
#[inline(always)]
fn products(rows: &[u8], [a, b]: &mut [[u64; POINTS]; 2]) {
    for (column, grid) in [&mut *a, b].into_iter().enumerate() {
        (0..).zip(planes(rows, column)).for_each(|(bits, plane)| grid[corner(bits, 3)] = plane);
        each_line(|[zero, one, slope]| grid[slope] = grid[zero] ^ grid[one]);
    }
    a.iter_mut().zip(b).for_each(|(a, b)| *a &= *b);
    (0..).zip(planes(rows, 2)).for_each(|(bits, plane)| a[corner(bits, 3)] ^= plane);
}

kernel! {
    /// For each point, the sum over the groups of the blocks from `first` on, each with its weight.
    fn sums<S, const N>(
        simd, rows: &'a [u8], first: usize, inner: &'a [Binary<N>; 64], outer: &'a SplitEq<Binary<N>>,
    ) -> Zeroizing<[Binary<N>; POINTS]> {
        let (mut sums, mut grids) = ([Sum::new(simd); POINTS], [[0; POINTS]; 2]);
        for (block, rows) in (first..).zip(rows.chunks(BLOCK)) {
            products(rows, &mut grids);
            let scale = Lanes::splat(simd, outer.at(block));
            for (sum, &bits) in sums.iter_mut().zip(&grids[0]) {
                let mut picked = Lanes::zero(simd);
                for i in 0..64 / S::LANES {
                    picked = picked + Lanes::load(simd, &inner[i * S::LANES..]).masked(bits, i * S::LANES);
                }
                sum.add(picked, scale);
            }
        }
        wipe(&mut grids);
        let mut totals = Zeroizing::new([Binary::NOUGHT; POINTS]);
        for (total, sum) in totals.iter_mut().zip(&sums) {
            *total = sum.reduce().total();
        }
        totals
    }
}

kernel! {
    /// Each group of a column, combined by `weights`.
    fn fold<S, const N>(simd, out: &'a mut [Binary<N>], weights: &'a [Binary<N>], rows: &'a [u8], column: usize) {
        for (out, rows) in out.chunks_mut(64).zip(rows.chunks(BLOCK)) {
            let planes = planes(rows, column);
            for (i, out) in out.chunks_mut(S::LANES).enumerate() {
                let mut sum = Lanes::zero(simd);
                for (&plane, &weight) in planes.iter().zip(&weights[..GROUP]) {
                    sum = sum + Lanes::splat(simd, weight).masked(plane, i * S::LANES);
                }
                sum.store(out);
            }
        }
    }
}

impl<const N: usize> Prover<'_, Binary<N>> {
    /// Plays the rounds of `eq(τ, X)·(A·B - C)(X)`, and returns `A`, `B` and `C` at their challenges.
    pub(crate) fn prove_bits(
        self,
        mut rounds: Rounds<Binary<N>>,
        bits: &BitRows,
    ) -> Result<Zeroizing<Vec<Binary<N>>>> {
        let (rows, workers) = (bits.bytes(), &self.effort.workers);
        let Some(tau) = rounds.tau.and_then(|tau| tau.get(BATCHED..)) else {
            return self
                .prove_columns(rounds, rows.len(), &|column, start, out| bits.read(column, start, out));
        };
        let (low, high) = tau.split_at(tau.len().min(6));
        let (inner, outer, mut grid) = (eq_table(low), SplitEq::new(high), Grid::new(Binary::UNIT, 2));
        let inner = std::array::from_fn(|group| inner.get(group).copied().unwrap_or_default());
        let parts = workers.map_ranges(rows.len().div_ceil(BLOCK), |blocks| {
            sums(
                &rows[blocks.start * BLOCK..rows.len().min(blocks.end * BLOCK)],
                blocks.start,
                &inner,
                &outer,
            )
        });
        let total = |point: usize| parts.iter().fold(Binary::NOUGHT, |sum, part| sum + part[point]);
        grid.values = (0..POINTS).map(total).collect::<Vec<_>>().into();
        let (x, values) = (Binary::point(2), &mut grid.values);
        each_line(|[zero, one, two]| {
            values[two] =
                values[zero] + x * (values[zero] + values[one]) + x.squared_plus_self() * values[two];
        });

        let weights = eq_table(&rounds.play(&mut [grid], BATCHED));
        let column = |column: usize| {
            let mut table = Table::zeroed(rows.len().div_ceil(GROUP))?;
            workers.each_chunk(&mut table, BLOCK, |start, out| {
                fold(out, &weights, &rows[start * GROUP..], column)
            });
            Ok(Values::Kept(table))
        };
        self.prove(rounds, (0..3).map(column).collect::<Result<_>>()?, &gate_terms())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::scalar::tests::scalars;
    use crate::field::{Binary128, engine};
    use crate::sumcheck::textbook;
    use crate::testing::{at_every_level, blocks};
    use crate::workers::{Effort, Workers};

    #[test]
    fn the_messages_are_the_textbooks_whether_or_not_the_gates_hold() {
        at_every_level(|| {
            for (len, threads) in
                [(0usize, 1), (1, 1), (8, 1), (9, 1), (17, 2), (1_024, 1), (1_031, 2), (20_000, 3)]
            {
                let mut bits = BitRows::zeroed(len).unwrap();
                bits.bytes_mut()
                    .iter_mut()
                    .zip(blocks(1, len))
                    .for_each(|(row, random)| *row = random.halves()[0] as u8 & 7);
                let variables = len.next_power_of_two().ilog2() as usize;
                let (tau, challenges) =
                    (scalars::<Binary128>(2, variables), scalars::<Binary128>(3, variables));
                let effort = Effort {
                    workers: Workers::new(threads.try_into().unwrap()).unwrap(),
                    low_memory: threads == 3,
                };
                let [mut fast, mut slow] = [(); 2].map(|()| Vec::new());
                let exchange = |seen: &mut Vec<_>, message: &[_]| {
                    seen.extend_from_slice(message);
                    challenges[seen.len() / 3 - 1]
                };
                let prover = Prover { engine: &*engine::best(), effort: &effort };
                let values = prover
                    .prove_bits(Rounds::weighted(&tau, &mut |message| exchange(&mut fast, message)), &bits);
                let column = |column: usize| {
                    let mut values = vec![Binary::NOUGHT; 1 << variables];
                    bits.read(column, 0, &mut values);
                    values
                };
                let (tables, one) = ((0..3).map(column).chain([eq_table(&tau)]).collect(), Binary::UNIT);
                let terms = [(one, vec![0, 1, 3]), (one, vec![2, 3])];
                let expected = textbook::prove(variables, tables, &terms, &effort.workers, &mut |message| {
                    exchange(&mut slow, message)
                });
                assert_eq!((&fast, &values.unwrap()[..]), (&slow, &expected[..3]), "{len} rows");
            }
        });
    }
}
