//! Takes steps depth first, so that a block does all that it can while it is in the cache.

use super::steps::Step;
use super::twiddles::Twiddles;
use super::{division, leaf};
use crate::field::binary::bulk;
use crate::field::{Binary, Words};
use crate::secret::Secrets;
use crate::simd::kernel;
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

kernel! {
    /// Takes steps on block `number` one after another, each on all of its parts.
    fn in_order<S, const N>(simd, run: Run<'a, N>, steps: &'a [Step], values: &'a mut [Binary<N>], number: usize) {
        let (log, mut rest) = (values.len().ilog2(), steps);
        let leaf_log = leaf::log::<S>(log);
        while let Some(&step) = rest.first() {
            let in_leaves = rest.iter().take_while(|step| step.layer < leaf_log).count();
            if in_leaves > 0 {
                leaf::run(simd, run, &rest[..in_leaves], values, number);
                rest = &rest[in_leaves..];
                continue;
            }
            let now;
            (now, rest) = rest.split_at(if rest.get(1).is_some_and(|&next| run.joins(step, next)) { 2 } else { 1 });
            let (first, divisor) = (number << (log - step.layer - 1), now.iter().find(|step| step.terms != 0));
            let has_butterflies = now.iter().any(|step| step.terms == 0);
            for (i, block) in values.chunks_exact_mut(2 << step.layer).enumerate() {
                let twiddle = has_butterflies.then(|| run.twiddles.at(step.layer, first + i));
                if let Some(&divisor) = divisor {
                    division::alone(simd, divisor, block, twiddle, run.undoes);
                } else if let Some(twiddle) = twiddle {
                    bulk::butterflies_in(simd, block.split_at_mut(1 << step.layer).into(), twiddle, run.undoes);
                }
            }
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

    /// Whether they are a division and its butterflies.
    fn joins(self, step: Step, next: Step) -> bool {
        let [division, butterflies] = if self.undoes { [next, step] } else { [step, next] };
        step.layer == next.layer && division.terms != 0 && butterflies.terms == 0
    }

    fn block(self, steps: &[Step], values: &mut [Binary<N>], number: usize) {
        if size_of_val(values) <= NEAR {
            return self.aligned(steps, values, number);
        }
        let (half, is_worth) = (values.len() / 2, values.len() > SERIAL);
        let is_own = |step: &Step| 1 << step.layer == half;
        let is_alone = self.workers.count() == 1 || values.len() <= SHARED;
        for steps in steps.chunk_by(|a, b| is_own(a) == is_own(b) && (is_alone || !is_own(a))) {
            match *steps {
                [step, ..] if is_own(&step) && is_alone && steps.iter().any(|step| step.terms != 0) => {
                    in_order(self, steps, values, number);
                }
                [step] if is_own(&step) && step.terms != 0 => {
                    division::shared(step, values, self.undoes, self.workers);
                }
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
            return in_order(self, steps, values, number);
        }
        Secrets::with_scratch(NEAR / 8, |words| {
            let copy = Binary::of_words_mut(words);
            copy.copy_from_slice(values);
            in_order(self, steps, copy, number);
            values.copy_from_slice(copy);
        });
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
