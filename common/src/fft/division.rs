//! Division of one block by a sparse polynomial, and the butterflies that may follow it.
//!
//! The quotient is the high half, once that has taken the terms that land in it. Each place of the
//! remainder then needs it only at lower places. So one pass from the top down can add all terms in
//! registers, and do the butterflies as it goes.

use super::steps::Step;
use crate::field::Binary;
use crate::field::binary::{Factor, Lanes, bulk};
use crate::simd::{Simd, UNROLL, kernel};
use crate::workers::Workers;

/// The bytes that one thread takes at a time.
const CHUNK: usize = 1 << 13;

/// Adds `source`, moved up by each of the step's exponents, to the values from place `start` on.
#[inline(always)]
fn add_shifted_in<S: Simd, const N: usize>(
    simd: S,
    step: Step,
    (target, start): (&mut [Binary<N>], usize),
    source: &[Binary<N>],
) {
    for exponent in step.exponents() {
        let target = target.get_mut(exponent.saturating_sub(start)..).unwrap_or_default();
        bulk::add_in(simd, target, source.get(start.saturating_sub(exponent)..).unwrap_or_default());
    }
}

kernel! {
    fn add_shifted<S, const N>(simd, step: Step, target: (&'a mut [Binary<N>], usize), source: &'a [Binary<N>]) {
        let (head, rest) = target.0.split_at_mut(bulk::unaligned_len(target.0));
        for (start, part) in [(target.1 + head.len(), rest), (target.1, head)] {
            add_shifted_in(simd, step, (part, start), source);
        }
    }
}

/// Takes the quarters of the high half in turn, from the top. No term of a quarter lands in that quarter,
/// so threads can add it all at once to the half that lies below it.
pub(super) fn shared<const N: usize>(step: Step, block: &mut [Binary<N>], undoes: bool, workers: &Workers) {
    let quarter = block.len() / 4;
    for is_top in [!undoes, undoes] {
        let (target, source) =
            block[usize::from(is_top) * quarter..][..3 * quarter].split_at_mut(2 * quarter);
        workers.each_chunk(target, CHUNK / size_of::<Binary<N>>(), |start, target| {
            add_shifted(step, (target, start), source);
        });
    }
}

/// In one pass, with the butterflies if there is a twiddle.
#[inline(always)]
pub(super) fn alone<S: Simd, const N: usize>(
    simd: S,
    step: Step,
    block: &mut [Binary<N>],
    twiddle: Option<Binary<N>>,
    undoes: bool,
) {
    let (half, width) = (block.len() / 2, UNROLL * S::LANES);
    // The places from `head` to `tail` go by groups of vectors. A zero twiddle is not worth their products.
    let head = if half < 4 * width { half } else { bulk::unaligned_len(block) };
    let factor = twiddle.filter(|&twiddle| twiddle != Binary::default());
    let (tail, (low, high)) = (half - (half - head) % width, block.split_at_mut(half));
    for turn in 0..5 {
        match (if undoes { 4 - turn } else { turn }, twiddle) {
            (0, _) => {
                let (target, source) = high.split_at_mut(half / 2);
                for exponent in step.exponents() {
                    bulk::add_in(simd, target, &source[half / 2 - exponent..]);
                }
            }
            // All terms that no group has whole.
            (1, _) => {
                for exponent in step.exponents() {
                    let end = head + exponent.saturating_sub(head).next_multiple_of(width);
                    bulk::add_in(simd, &mut low[exponent..end], high);
                    bulk::add_in(simd, &mut low[tail..], &high[tail - exponent..]);
                }
            }
            (3, _) => groups(simd, step, [&mut low[..tail], &mut high[..tail]], (head, factor), undoes),
            (_, None) => {}
            (turn, Some(twiddle)) => {
                let [early, late] = if factor.is_some() { [tail..half, 0..head] } else { [0..0, 0..half] };
                let places = if turn == 2 { early } else { late };
                bulk::butterflies_in(simd, [&mut low[places.clone()], &mut high[places]], twiddle, undoes);
            }
        }
    }
}

#[inline(always)]
fn groups<S: Simd, const N: usize>(
    simd: S,
    step: Step,
    [low, high]: [&mut [Binary<N>]; 2],
    (head, twiddle): (usize, Option<Binary<N>>),
    undoes: bool,
) {
    let (width, factor) = (UNROLL * S::LANES, Factor::splat(simd, twiddle.unwrap_or_default()));
    let count = (low.len() - head) / width;
    macro_rules! butterflies {
        ($sums:ident, $place:ident, $undoes:literal) => {
            let high = &mut high[$place..][..width];
            for (i, sum) in $sums.iter_mut().enumerate() {
                let (high, other) = (&mut high[i * S::LANES..], *sum);
                let pair = bulk::butterfly([other, Lanes::load(simd, high)], factor, $undoes);
                pair[1].store(high);
                *sum = pair[0];
            }
        };
    }
    for turn in 0..count {
        let place = head + width * if undoes { turn } else { count - 1 - turn };
        let (low, mut sums) = (&mut low[place..][..width], [Lanes::zero(simd); UNROLL]);
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum = Lanes::load(simd, &low[i * S::LANES..]);
        }
        if undoes && twiddle.is_some() {
            butterflies!(sums, place, true);
        }
        for exponent in step.exponents() {
            let Some(from) = place.checked_sub(exponent) else { break };
            let source = &high[from..][..width];
            for (i, sum) in sums.iter_mut().enumerate() {
                *sum = *sum + Lanes::load(simd, &source[i * S::LANES..]);
            }
        }
        if !undoes && twiddle.is_some() {
            butterflies!(sums, place, false);
        }
        for (i, sum) in sums.into_iter().enumerate() {
            sum.store(&mut low[i * S::LANES..]);
        }
    }
}
