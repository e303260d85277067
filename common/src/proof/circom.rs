//! A circom statement as the matrices of an argument, and its wires as their assignment.

use crate::error::Result;
use crate::field::small::LARGE;
use crate::field::{PrimeScalar, Table, engine};
use crate::rank1::{Matrices, Weights};
use crate::secret::SecretPages;
use crate::statement::r1cs::{MINUS_ONE, ONE, R1cs};
use crate::sumcheck::Gates;
use crate::workers::Workers;

/// Values that one thread takes at a time.
const CHUNK: usize = 1 << 12;

/// The elements for the words of integers below the modulus.
pub(crate) fn elements<F: PrimeScalar>(integers: &[u64], workers: &Workers) -> Result<Table<F>> {
    // Taken as an element, an integer is itself over Montgomery's radix.
    let (from, engine) = (F::of_words(integers), engine::best());
    let radix = (0..2 * F::WORDS).fold(F::UNIT, |power, _| power * F::point(1 << 32));
    let mut table = Table::zeroed(from.len())?;
    workers.each_chunk(&mut table, CHUNK, |start, out| engine.scale(out, radix, &from[start..]));
    Ok(table)
}

/// The same as small integers, unless most of a sample is large.
pub(crate) fn small_integers<F: PrimeScalar>(
    integers: &[u64],
    workers: &Workers,
) -> Result<Option<SecretPages<i64>>> {
    let from = |start: usize| integers[start * F::WORDS..].chunks_exact(F::WORDS);
    let sample = from(0).step_by((from(0).len() / CHUNK) | 1);
    if 2 * sample.clone().filter(|words| F::small_of(words) == LARGE).count() > sample.len() {
        return Ok(None);
    }
    let mut small = SecretPages::zeroed(from(0).len())?;
    workers.each_chunk(&mut small, CHUNK, |start, out| {
        out.iter_mut().zip(from(start)).for_each(|(out, words)| *out = F::small_of(words));
    });
    Ok(Some(small))
}

pub(crate) struct Constraints<'a, F> {
    r1cs: &'a R1cs,
    coefficients: Table<F>,
    small: Vec<i64>,
}

impl<'a, F: PrimeScalar> Constraints<'a, F> {
    pub(crate) fn new(r1cs: &'a R1cs, workers: &Workers) -> Result<Self> {
        let small = r1cs.coefficients.iter().map(|words| F::small_of(words)).collect();
        Ok(Self { r1cs, coefficients: elements(r1cs.coefficients.as_flattened(), workers)?, small })
    }

    #[inline(always)]
    fn times(&self, coefficient: u32, value: F) -> F {
        match coefficient {
            ONE => value,
            MINUS_ONE => F::NOUGHT.minus(value),
            place => match self.small[place as usize] {
                LARGE => value * self.coefficients[place as usize],
                small => value.times(small),
            },
        }
    }

    /// `Az`, `Bz` or `Cz` from row `start` on.
    fn apply(&self, matrix: usize, z: &[F], start: usize, out: &mut [F]) {
        for (out, row) in out.iter_mut().zip(self.r1cs.rows_from(start)) {
            *out = F::NOUGHT;
            for terms in row[matrix].chunk_by(|a, b| a.coefficient == b.coefficient) {
                let sum = terms[1..]
                    .iter()
                    .fold(z[terms[0].wire as usize], |sum, term| sum.plus(z[term.wire as usize]));
                *out = out.plus(self.times(terms[0].coefficient, sum));
            }
        }
    }

    /// All three over the integers. Any of them, as of `z`, may be [`LARGE`].
    fn apply_small(&self, z: &[i64], start: usize, out: &mut [[i64; 3]]) {
        for (out, row) in out.iter_mut().zip(self.r1cs.rows_from(start)) {
            for (out, terms) in out.iter_mut().zip(row) {
                let sum = terms.iter().try_fold(0i64, |sum, term| {
                    let (by, value) = (self.small[term.coefficient as usize], z[term.wire as usize]);
                    sum.checked_add(by.checked_mul(value).filter(|_| by.min(value) != LARGE)?)
                });
                *out = sum.unwrap_or(LARGE);
            }
        }
    }

    /// Adds each matrix's rows from `start` on, times their `weights`.
    fn add_rows(&self, start: usize, weights: &[Vec<F>; 3], sums: &mut [F]) {
        for (i, row) in (0..weights[0].len()).zip(self.r1cs.rows_from(start)) {
            for matrix in 0..3 {
                // Terms with one coefficient lie together, and share its product.
                let (weight, mut coefficient) = (weights[matrix][i], ONE);
                let mut product = weight;
                for term in row[matrix] {
                    if term.coefficient != coefficient {
                        (coefficient, product) = (term.coefficient, self.times(term.coefficient, weight));
                    }
                    sums[term.wire as usize] = sums[term.wire as usize].plus(product);
                }
            }
        }
    }
}

impl<F: PrimeScalar> Matrices<F> for Constraints<'_, F> {
    fn size(&self) -> [usize; 2] {
        [self.r1cs.constraints() as usize, self.r1cs.wires]
    }

    fn combined(&self, weights: &Weights<F>) -> Result<Table<F>> {
        weights.sum_of_rows(self.r1cs.wires, |start, weights, sums| self.add_rows(start, weights, sums))
    }
}

/// `Az`, `Bz` and `Cz`.
pub(crate) struct Applied<'a, F> {
    pub(crate) constraints: &'a Constraints<'a, F>,
    pub(crate) z: &'a [F],
    /// The same as integers, if many of them are small.
    pub(crate) small: Option<&'a [i64]>,
}

impl<F: PrimeScalar> Gates<F> for Applied<'_, F> {
    fn len(&self) -> usize {
        self.constraints.size()[0]
    }

    fn read(&self, column: usize, start: usize, out: &mut [F]) {
        self.constraints.apply(column, self.z, start, out);
    }

    fn may_be_small(&self) -> bool {
        self.small.is_some()
    }

    fn read_small(&self, start: usize, out: &mut [[i64; 3]]) {
        self.constraints.apply_small(self.small.unwrap_or_default(), start, out);
    }
}
