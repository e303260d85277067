//! From `f(x)` to `f(s·x)`, which Gao and Mateer need in each round unless the basis is Cantor's.

use crate::field::binary::bulk;
use crate::field::{Binary, Kernels};
use crate::workers::Workers;

/// Values that one thread takes at a time.
const CHUNK: usize = 1 << 10;

pub(super) struct Scaling<const N: usize> {
    /// The `2^round` polynomials of a round are interleaved.
    round: u32,
    /// `s` and `1/s`.
    factors: [Binary<N>; 2],
    /// All their powers, at the second level of precomputation.
    powers: Option<[Vec<Binary<N>>; 2]>,
}

/// The first `count` of them, which is a power of two.
fn powers<const N: usize>(mut base: Binary<N>, count: usize) -> Vec<Binary<N>> {
    let mut powers = vec![Binary::UNIT];
    while powers.len() < count {
        let len = powers.len();
        powers.extend_from_within(..);
        bulk::scale(&mut powers[len..], base);
        base = base * base;
    }
    powers
}

impl<const N: usize> Scaling<N> {
    pub(super) fn new(scale: Binary<N>, round: u32, log: u32, keeps_powers: bool) -> Self {
        let factors = [scale, scale.reciprocal()];
        Self {
            round,
            factors,
            powers: keeps_powers.then(|| factors.map(|by| powers(by, 1 << (log - round)))),
        }
    }

    pub(super) fn apply(&self, values: &mut [Binary<N>], undoes: bool, workers: &Workers) {
        let (run, side) = (1 << self.round, usize::from(undoes));
        let (runs, by) = ((CHUNK.min(values.len()) / run).max(1), self.factors[side]);
        // Without the table, a power is one of the first times that of its chunk.
        let computed = self.powers.is_none().then(|| {
            let first = powers(by, runs);
            let of_chunks = powers(first[runs - 1] * by, values.len() / run / runs);
            (first, of_chunks)
        });
        workers.each_chunk(values, runs * run, |start, values| {
            let mut own = Vec::new();
            if let Some((first, of_chunks)) = &computed {
                own.clone_from(first);
                bulk::scale(&mut own, of_chunks[start / run / runs]);
            }
            let factors = self.powers.as_ref().map_or(&own[..], |powers| &powers[side][start / run..]);
            // The constant terms stay as they are.
            let skipped = usize::from(start == 0);
            match (&mut values[skipped * run..], &factors[skipped..]) {
                (values, factors) if run == 1 => bulk::multiply(values, factors),
                (values, factors) => bulk::scale_runs(values, run, factors),
            }
        });
    }
}
