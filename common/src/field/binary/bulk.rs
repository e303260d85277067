//! Arithmetic on slices of binary elements. Each goes as far as the shorter of its operands.

use super::{Binary, Factor, Lanes, Sum};
use crate::simd::{Simd, kernel};

/// The terms of a combination that are read side by side. The CPU fetches no more streams ahead.
const STREAMS: usize = 8;

/// Runs `$body` on the next elements of two slices, a vector's worth at a time, and then on the rest.
macro_rules! side_by_side {
    ($S:ident, $a:ident.$chunks:ident.$rest:ident, $b:ident.$b_chunks:ident.$b_rest:ident, $body:block) => {
        let (mut first, mut second) = ($a.$chunks($S::LANES), $b.$b_chunks($S::LANES));
        for ($a, $b) in first.by_ref().zip(second.by_ref()) $body
        let ($a, $b) = (first.$rest(), second.$b_rest());
        if !$a.is_empty() $body
    };
    ($S:ident, mut $a:ident, mut $b:ident, $body:block) => {
        let len = $a.len().min($b.len());
        let ($a, $b) = (&mut $a[..len], &mut $b[..len]);
        side_by_side!($S, $a.chunks_exact_mut.into_remainder, $b.chunks_exact_mut.into_remainder, $body);
    };
    ($S:ident, mut $a:ident, $b:ident, $body:block) => {
        let len = $a.len().min($b.len());
        let ($a, $b) = (&mut $a[..len], &$b[..len]);
        side_by_side!($S, $a.chunks_exact_mut.into_remainder, $b.chunks_exact.remainder, $body);
    };
}

kernel! {
    pub(super) fn product<S, const N>(simd, a: &'a Binary<N>, b: &'a Binary<N>) -> Binary<N> {
        (Lanes::splat(simd, *a) * Lanes::splat(simd, *b)).first()
    }
}

kernel! {
    pub(super) fn dot<S, const N>(simd, a: &'a [Binary<N>], b: &'a [Binary<N>]) -> Binary<N> {
        let (len, mut sum) = (a.len().min(b.len()), Sum::new(simd));
        let (a, b) = (&a[..len], &b[..len]);
        side_by_side!(S, a.chunks_exact.remainder, b.chunks_exact.remainder, {
            sum.add(Lanes::load(simd, a), Lanes::load(simd, b));
        });
        sum.reduce().total()
    }
}

/// The elements before the first that starts a cache line, if any does.
#[inline(always)]
pub(crate) fn unaligned_len<const N: usize>(elements: &[Binary<N>]) -> usize {
    (elements.as_ptr().addr().wrapping_neg() % 64 / size_of::<Binary<N>>()).min(elements.len())
}

#[inline(always)]
pub(crate) fn add_in<S: Simd, const N: usize>(simd: S, out: &mut [Binary<N>], from: &[Binary<N>]) {
    let len = out.len().min(from.len());
    let (mut out, mut from) = (out[..len].chunks_exact_mut(S::LANES), from[..len].chunks_exact(S::LANES));
    for (out, from) in out.by_ref().zip(from.by_ref()) {
        (Lanes::load(simd, out) + Lanes::load(simd, from)).store(out);
    }
    // Sums of shifted slices often leave a rest, which is quicker one at a time than padded.
    out.into_remainder().iter_mut().zip(from.remainder()).for_each(|(out, &from)| *out += from);
}

kernel! {
    pub(crate) fn add<S, const N>(simd, out: &'a mut [Binary<N>], from: &'a [Binary<N>]) {
        add_in(simd, out, from);
    }
}

kernel! {
    pub(crate) fn multiply<S, const N>(simd, out: &'a mut [Binary<N>], by: &'a [Binary<N>]) {
        side_by_side!(S, mut out, by, {
            (Lanes::load(simd, out) * Lanes::load(simd, by)).store(out);
        });
    }
}

kernel! {
    /// Multiplies each `run` elements by the next of `factors`.
    pub(crate) fn scale_runs<S, const N>(simd, out: &'a mut [Binary<N>], run: usize, factors: &'a [Binary<N>]) {
        for (out, &factor) in out.chunks_mut(run).zip(factors) {
            let factor = Factor::splat(simd, factor);
            for out in out.chunks_mut(S::LANES) {
                (Lanes::load(simd, out) * factor).store(out);
            }
        }
    }
}

pub(crate) fn scale<const N: usize>(out: &mut [Binary<N>], by: Binary<N>) {
    scale_runs(out, usize::MAX, &[by]);
}

kernel! {
    /// `out[i] += Σ weights[t]·from[i·stride + t·step]`, where what lies beyond `from` is zero.
    pub(crate) fn add_combination<S, const N>(
        simd, out: &'a mut [Binary<N>], weights: &'a [Binary<N>], from: &'a [Binary<N>], stride: usize, step: usize,
    ) {
        for (first, weights) in (0..).step_by(STREAMS).zip(weights.chunks(STREAMS)) {
            for (i, out) in out.chunks_mut(S::LANES).enumerate() {
                let (mut sum, mut place) = (Sum::new(simd), i * S::LANES * stride + first * step);
                for &weight in weights {
                    if place >= from.len() {
                        break;
                    }
                    sum.add(Lanes::splat(simd, weight), Lanes::load_spaced(simd, &from[place..], stride));
                    place += step;
                }
                (Lanes::load(simd, out) + sum.reduce()).store(out);
            }
        }
    }
}

/// `out += by·from`.
pub(crate) fn add_scaled<const N: usize>(out: &mut [Binary<N>], by: Binary<N>, from: &[Binary<N>]) {
    let len = out.len().min(from.len());
    add_combination(&mut out[..len], &[by], from, 1, 0);
}

/// The butterfly of an additive FFT: `low += twiddle·high` and then `high += low`, or what undoes that.
#[inline(always)]
pub(crate) fn butterfly<S: Simd, const N: usize>(
    [low, high]: [Lanes<S, N>; 2],
    twiddle: Factor<S, N>,
    undoes: bool,
) -> [Lanes<S, N>; 2] {
    if undoes {
        let high = high + low;
        [low + high * twiddle, high]
    } else {
        let low = low + high * twiddle;
        [low, high + low]
    }
}

#[inline(always)]
pub(crate) fn butterflies_in<S: Simd, const N: usize>(
    simd: S,
    [low, high]: [&mut [Binary<N>]; 2],
    twiddle: Binary<N>,
    undoes: bool,
) {
    if twiddle == Binary::default() {
        return add_in(simd, high, low);
    }
    let twiddle = Factor::splat(simd, twiddle);
    macro_rules! all {
        ($undoes:literal) => {{
            side_by_side!(S, mut low, mut high, {
                let [a, b] = butterfly([Lanes::load(simd, low), Lanes::load(simd, high)], twiddle, $undoes);
                a.store(low);
                b.store(high);
            });
        }};
    }
    if undoes { all!(true) } else { all!(false) }
}

kernel! {
    pub(crate) fn butterflies<S, const N>(simd, halves: [&'a mut [Binary<N>]; 2], twiddle: Binary<N>, undoes: bool) {
        let (head, [low, high]) = (unaligned_len(halves[0]), halves);
        let ((low_head, low), (high_head, high)) = (low.split_at_mut(head), high.split_at_mut(head));
        for halves in [[low_head, high_head], [low, high]] {
            butterflies_in(simd, halves, twiddle, undoes);
        }
    }
}
