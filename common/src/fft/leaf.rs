//! The lowest layers, whose blocks are too short for vectors. Neighbouring *leaves* are transposed, so
//! that each has a lane, and every step is then on whole vectors.

use super::run::Run;
use super::steps::Step;
use crate::field::Binary;
use crate::field::binary::{Factor, Lanes, bulk};
use crate::simd::{MAX_LANES, Simd};

const MOST_LOG: u32 = 6;

/// A leaf in a block of `2^log` values has 2^this. With 0, no step is done in leaves.
#[inline(always)]
pub(super) fn log<S: Simd>(log: u32) -> u32 {
    let lanes = S::LANES.ilog2();
    if lanes > 0 && log >= 2 * lanes { MOST_LOG.min(log - lanes) } else { 0 }
}

/// Of a square of the first `LANES` of them.
#[inline(always)]
fn transposed<S: Simd, const N: usize>([a, b, c, d]: [Lanes<S, N>; MAX_LANES]) -> [Lanes<S, N>; MAX_LANES] {
    if S::LANES == 2 {
        let [a, b] = a.zip(b);
        return [a, b, c, d];
    }
    let ([ac, later_ac], [bd, later_bd]) = (a.zip(c), b.zip(d));
    let ([a, b], [c, d]) = (ac.zip(bd), later_ac.zip(later_bd));
    [a, b, c, d]
}

/// What a layer's twiddles differ by, which is the same in every leaf because they are affine.
#[derive(Clone, Copy)]
struct Differences<S: Simd, const N: usize> {
    /// From the first lane's.
    of_lanes: Lanes<S, N>,
    /// From a block to the next, by how many ones its number ends in.
    onwards: [Factor<S, N>; MOST_LOG as usize],
}

/// Takes `steps`, which stay within leaves, on block `number`.
#[inline(always)]
pub(super) fn run<S: Simd, const N: usize>(
    simd: S,
    run: Run<N>,
    steps: &[Step],
    values: &mut [Binary<N>],
    number: usize,
) {
    let (log, zero) = (log::<S>(values.len().ilog2()), Lanes::zero(simd));
    let mut room = [zero; 1 << MOST_LOG];
    let (leaves, first) = (&mut room[..1 << log], number * (values.len() >> log));
    let mut differences =
        [Differences { of_lanes: zero, onwards: [Factor::new(zero); MOST_LOG as usize] }; MOST_LOG as usize];
    for layer in steps.iter().filter(|step| step.terms == 0).map(|step| step.layer) {
        let (Differences { of_lanes, onwards }, bits) = (&mut differences[layer as usize], log - layer - 1);
        let from_first = |block: usize| run.twiddles.at(layer, block) + run.twiddles.at(layer, 0);
        *of_lanes = Lanes::load(simd, &[0, 1, 2, 3].map(|lane| from_first((lane % S::LANES) << bits)));
        for (ones, difference) in onwards[..bits as usize].iter_mut().enumerate() {
            *difference = Factor::splat(simd, from_first((2 << ones) - 1));
        }
    }
    for (group, values) in values.chunks_exact_mut(S::LANES << log).enumerate() {
        for (i, out) in leaves.chunks_exact_mut(S::LANES).enumerate() {
            let mut square = [zero; MAX_LANES];
            for (leaf, row) in square[..S::LANES].iter_mut().enumerate() {
                *row = Lanes::load(simd, &values[(leaf << log) + i * S::LANES..][..S::LANES]);
            }
            out.copy_from_slice(&transposed(square)[..S::LANES]);
        }
        for &step in steps {
            if step.terms == 0 {
                let first = (first + group * S::LANES) << (log - step.layer - 1);
                butterflies(simd, run, step.layer, leaves, (first, &differences[step.layer as usize]));
            } else {
                divide(step, leaves, run.undoes);
            }
        }
        for (i, columns) in leaves.chunks_exact(S::LANES).enumerate() {
            let mut square = [zero; MAX_LANES];
            square[..S::LANES].copy_from_slice(columns);
            for (leaf, row) in transposed(square)[..S::LANES].iter().enumerate() {
                row.store(&mut values[(leaf << log) + i * S::LANES..][..S::LANES]);
            }
        }
    }
}

/// Evaluates `$body` with the constant `$half` set to `2^$layer`, so that its loops unroll.
macro_rules! for_layer {
    ($layer:expr, $half:ident, $body:block) => {
        for_layer!($layer, $half, $body, 0 1 2 3 4)
    };
    ($layer:expr, $half:ident, $body:block, $($each:literal)*) => {
        match $layer {
            $($each => { const $half: usize = 1 << $each; $body })*
            _ => { const $half: usize = 1 << (MOST_LOG - 1); $body }
        }
    };
}

#[inline(always)]
fn butterflies<S: Simd, const N: usize>(
    simd: S,
    run: Run<N>,
    layer: u32,
    leaves: &mut [Lanes<S, N>],
    (first, differences): (usize, &Differences<S, N>),
) {
    let mut twiddle = Factor::new(Lanes::splat(simd, run.twiddles.at(layer, first)) + differences.of_lanes);
    for (i, block) in leaves.chunks_exact_mut(2 << layer).enumerate() {
        let (low, high) = block.split_at_mut(1 << layer);
        for (low, high) in low.iter_mut().zip(high) {
            [*low, *high] = bulk::butterfly([*low, *high], twiddle, run.undoes);
        }
        twiddle = twiddle + differences.onwards[i.trailing_ones() as usize];
    }
}

#[inline(always)]
fn divide<S: Simd, const N: usize>(step: Step, leaves: &mut [Lanes<S, N>], undoes: bool) {
    for_layer!(step.layer, HALF, {
        for start in if undoes { [0, HALF / 2] } else { [HALF / 2, 0] } {
            for exponent in step.exponents() {
                for block in leaves.chunks_exact_mut(2 * HALF) {
                    let (target, source) = block[start..].split_at_mut(HALF);
                    for (target, &source) in
                        target[exponent..][..HALF / 2].iter_mut().zip(&source[..HALF / 2])
                    {
                        *target = *target + source;
                    }
                }
            }
        }
    })
}
