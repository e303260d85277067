//! Takes steps depth first, so that a block does all that it can while it is in the cache.

use super::leaf;
use super::steps::Step;
use super::twiddles::Twiddles;
use crate::field::binary::bulk;
use crate::field::{Binary, Words};
use crate::secret::Secrets;
use crate::simd::{Simd, kernel};
use crate::workers::Workers;

/// The bytes of a block that stays in the first level of the cache.
const NEAR: usize = 1 << 14;

/// Values below which work is not worth another thread.
const SERIAL: usize = 1 << 12;

/// The same for one division.
const SHARED: usize = 8 * SERIAL;

#[derive(Clone, Copy)]
pub(super) struct Run<'a, const N: usize> {
    pub(super) twiddles: &'a Twiddles<N>,
    /// Whether the steps are taken backwards, each undone.
    pub(super) undoes: bool,
    pub(super) workers: &'a Workers,
}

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

/// A division takes the quarters of a block's high half in turn, from the top. No term of a quarter
/// lands in that quarter, so each is added all at once to the half that lies below it.
#[inline(always)]
fn stage<T>(block: &mut [T], is_top: bool) -> (&mut [T], &[T]) {
    let quarter = block.len() / 4;
    let (target, source) = block[usize::from(is_top) * quarter..][..3 * quarter].split_at_mut(2 * quarter);
    (target, source)
}

kernel! {
    /// A division and then butterflies, in one pass over a long block. Once the quotient is complete, each
    /// place of the remainder needs it only at lower places, so the pass goes from the top down.
    fn divide_with_butterflies<S, const N>(simd, step: Step, block: &'a mut [Binary<N>], twiddle: Binary<N>, undoes: bool) {
        let (half, each) = (block.len() / 2, NEAR / 4 / size_of::<Binary<N>>());
        let (head, (low, high)) = (bulk::unaligned_len(block), block.split_at_mut(half));
        if !undoes {
            complete_quotient(simd, step, high);
        }
        let bounds = |part: usize| [part, part + 1].map(|part| (head + part * each).saturating_sub(each).min(half));
        for turn in 0..=half / each {
            let [start, end] = bounds(if undoes { turn } else { half / each - turn });
            if !undoes {
                add_shifted_in(simd, step, (&mut low[start..end], start), high);
            }
            bulk::butterflies_in(simd, [&mut low[start..end], &mut high[start..end]], twiddle, undoes);
            if undoes {
                add_shifted_in(simd, step, (&mut low[start..end], start), high);
            }
        }
        if undoes {
            complete_quotient(simd, step, high);
        }
    }
}

/// The part of a division that stays in the high half of its block.
#[inline(always)]
fn complete_quotient<S: Simd, const N: usize>(simd: S, step: Step, high: &mut [Binary<N>]) {
    let (target, source) = high.split_at_mut(high.len() / 2);
    for exponent in step.exponents() {
        bulk::add_in(simd, target, &source[source.len() - exponent..]);
    }
}

kernel! {
    /// All steps on block `number`, which fits the cache.
    fn near<S, const N>(simd, run: Run<'a, N>, steps: &'a [Step], values: &'a mut [Binary<N>], number: usize) {
        let (log, mut rest) = (values.len().ilog2(), steps);
        let leaf_log = leaf::log::<S>(log);
        while let Some(&step) = rest.first() {
            let in_leaves = rest.iter().take_while(|step| step.layer < leaf_log).count();
            if in_leaves > 0 {
                leaf::run(simd, run, &rest[..in_leaves], values, number);
                rest = &rest[in_leaves..];
                continue;
            }
            let first = number << (log - step.layer - 1);
            for (i, block) in values.chunks_exact_mut(2 << step.layer).enumerate() {
                if step.terms == 0 {
                    let twiddle = run.twiddles.at(step.layer, first + i);
                    bulk::butterflies_in(simd, block.split_at_mut(1 << step.layer).into(), twiddle, run.undoes);
                    continue;
                }
                for is_top in [!run.undoes, run.undoes] {
                    let (target, source) = stage(block, is_top);
                    add_shifted_in(simd, step, (target, 0), source);
                }
            }
            rest = &rest[1..];
        }
    }
}

impl<const N: usize> Run<'_, N> {
    pub(super) fn all(self, steps: &[Step], values: &mut [Binary<N>]) {
        if self.undoes {
            self.block(&steps.iter().rev().copied().collect::<Vec<_>>(), values, 0);
        } else {
            self.block(steps, values, 0);
        }
    }

    fn block(self, steps: &[Step], values: &mut [Binary<N>], number: usize) {
        if size_of_val(values) <= NEAR {
            return self.aligned(steps, values, number);
        }
        let (half, is_worth) = (values.len() / 2, values.len() > SERIAL);
        let is_own = |step: &Step| 1 << step.layer == half;
        // One pass for two steps goes in order, so it is not for blocks that threads share.
        let is_alone = self.workers.count() == 1 || values.len() <= SHARED;
        let are_paired = |a: &Step, b: &Step| {
            let [division, butterflies] = if self.undoes { [b, a] } else { [a, b] };
            is_alone && division.terms != 0 && butterflies.terms == 0
        };
        for steps in steps.chunk_by(|a, b| is_own(a) == is_own(b) && (!is_own(a) || are_paired(a, b))) {
            match *steps {
                [a, b] if is_own(&a) => {
                    let twiddle = self.twiddles.at(a.layer, number);
                    divide_with_butterflies(if self.undoes { b } else { a }, values, twiddle, self.undoes);
                }
                [step] if is_own(&step) && step.terms != 0 => self.divide(step, values),
                [step] if is_own(&step) => {
                    self.butterflies(values.split_at_mut(half).into(), self.twiddles.at(step.layer, number));
                }
                _ => {
                    let (low, high) = values.split_at_mut(half);
                    self.workers.join_if(
                        is_worth,
                        || self.block(steps, low, 2 * number),
                        || self.block(steps, high, 2 * number + 1),
                    );
                }
            }
        }
    }

    /// Many steps repay a copy in which no vector straddles two lines of the cache.
    fn aligned(self, steps: &[Step], values: &mut [Binary<N>], number: usize) {
        if values.as_ptr().addr().is_multiple_of(64) || size_of_val(values) < NEAR || steps.len() < 8 {
            return near(self, steps, values, number);
        }
        Secrets::with_scratch(NEAR / 8, |words| {
            let copy = Binary::of_words_mut(words);
            copy.copy_from_slice(values);
            near(self, steps, copy, number);
            values.copy_from_slice(copy);
        });
    }

    fn divide(self, step: Step, values: &mut [Binary<N>]) {
        let serial = Workers::default();
        let workers = if values.len() > SHARED { self.workers } else { &serial };
        for is_top in [!self.undoes, self.undoes] {
            let (target, source) = stage(values, is_top);
            workers.each_chunk(target, NEAR / 2 / size_of::<Binary<N>>(), |start, target| {
                add_shifted(step, (target, start), source);
            });
        }
    }

    fn butterflies(self, [low, high]: [&mut [Binary<N>]; 2], twiddle: Binary<N>) {
        if low.len() <= SERIAL {
            return bulk::butterflies([low, high], twiddle, self.undoes);
        }
        let middle = low.len() / 2;
        let ((low, later_low), (high, later_high)) = (low.split_at_mut(middle), high.split_at_mut(middle));
        self.workers.join(
            || self.butterflies([low, high], twiddle),
            || self.butterflies([later_low, later_high], twiddle),
        );
    }
}
