//! The engine for any field and any CPU. A pack is two elements as they are.

use super::{Constants, Engine, MOST_LANES, Sparse};
use crate::field::Scalar;

const LANES: usize = 2;

/// Unless it `DELAYS`, a dot product reduces each term. That is only for comparison.
pub(crate) struct Plain<const DELAYS: bool>;

fn pairwise<F: Scalar>(packs: &mut [u64], other: &[u64], operation: impl Fn(F, F) -> F) {
    F::of_words_mut(packs).iter_mut().zip(F::of_words(other)).for_each(|(a, &b)| *a = operation(*a, b));
}

#[inline(always)]
fn at<F: Scalar>(from: &[F], place: usize) -> F {
    from.get(place).copied().unwrap_or(F::NOUGHT)
}

/// For packs of so many elements as they are.
pub(super) fn load<F: Scalar, const LANES: usize>(
    packs: &mut [u64],
    lanes: [&[F]; MOST_LANES],
    stride: usize,
) {
    let packs = F::of_words_mut(packs).as_chunks_mut::<LANES>().0;
    // Lanes that are read side by side are fetched side by side.
    let lanes: [_; LANES] = std::array::from_fn(|lane| lanes[lane]);
    let shortest = lanes.iter().map(|lane| lane.len()).min().unwrap_or(0);
    let (full, rest) = packs.split_at_mut(packs.len().min(shortest.div_ceil(stride.max(1))));
    let cut = lanes.map(|lane| &lane[..shortest]);
    for (i, pack) in full.iter_mut().enumerate() {
        pack.iter_mut().zip(cut).for_each(|(element, lane)| *element = lane[i * stride]);
    }
    for (i, pack) in (full.len()..).zip(rest) {
        pack.iter_mut().zip(lanes).for_each(|(element, lane)| *element = at(lane, i * stride));
    }
}

pub(super) fn store<F: Scalar, const LANES: usize>(packs: &[u64], out: &mut [F], height: usize) {
    if height == LANES {
        let len = out.len().min(packs.len() / F::WORDS);
        return out[..len].copy_from_slice(&F::of_words(packs)[..len]);
    }
    for (out, pack) in out.chunks_exact_mut(height).zip(F::of_words(packs).chunks_exact(LANES)) {
        out.copy_from_slice(&pack[..height]);
    }
}

fn butterflies<F: Scalar>(low: &mut [F], high: &mut [F], twiddle: F) {
    for (low, high) in low.iter_mut().zip(high) {
        let term = *high * twiddle;
        let other = if F::PRIME.is_some() { term } else { term.plus(*high) };
        (*low, *high) = (low.plus(term), low.minus(other));
    }
}

impl<F: Scalar, const DELAYS: bool> Engine<F> for Plain<DELAYS> {
    fn name(&self) -> &'static str {
        "scalar"
    }

    fn lanes(&self) -> usize {
        LANES
    }

    fn pack_len(&self) -> usize {
        LANES * F::WORDS
    }

    fn load(&self, packs: &mut [u64], lanes: [&[F]; MOST_LANES], stride: usize) {
        load::<F, LANES>(packs, lanes, stride);
    }

    fn store(&self, packs: &[u64], out: &mut [F], height: usize) {
        store::<F, LANES>(packs, out, height);
    }

    fn add(&self, packs: &mut [u64], other: &[u64]) {
        pairwise(packs, other, F::plus);
    }

    fn subtract_from(&self, packs: &mut [u64], other: &[u64]) {
        pairwise(packs, other, |own, other: F| other.minus(own));
    }

    fn multiply(&self, packs: &mut [u64], other: &[u64]) {
        pairwise(packs, other, F::mul);
    }

    fn dot(&self, a: &[u64], b: &[u64]) -> F {
        let (a, b) = (F::of_words(a), F::of_words(b));
        if DELAYS { F::dot(a, b) } else { a.iter().zip(b).fold(F::NOUGHT, |sum, (&a, &b)| sum.plus(a * b)) }
    }

    fn weights(&self, elements: &[F]) -> Constants {
        Constants(F::words(elements).into())
    }

    fn combine(
        &self,
        out: &mut [F],
        (weights, _): (&Constants, usize),
        from: &[F],
        [stride, step]: [usize; 2],
    ) {
        let weights = F::of_words(&weights.0);
        for (i, out) in out.iter_mut().enumerate() {
            if let [weight] = *weights {
                *out = weight * at(from, i * stride);
                continue;
            }
            let mut sum = F::NO_SUM;
            for (term, &weight) in weights.iter().enumerate() {
                F::accumulate(&mut sum, weight, at(from, i * stride + term * step));
            }
            *out = F::reduce(sum);
        }
    }

    fn gather(&self, out: &mut [u64], matrix: &Sparse, first: usize, input: &[u64]) {
        let (weights, input) = (F::of_words(&matrix.weights.0), F::of_words(input).as_chunks::<LANES>().0);
        let out = F::of_words_mut(out).as_chunks_mut::<LANES>().0;
        for (out, ends) in out.iter_mut().zip(matrix.starts[first..].windows(2)) {
            *out = std::array::from_fn(|lane| {
                let mut sum = F::NO_SUM;
                for (&from, &weight) in matrix.inputs[ends[0]..ends[1]].iter().zip(&weights[ends[0]..]) {
                    F::accumulate(&mut sum, weight, input[from as usize][lane]);
                }
                F::reduce(sum)
            });
        }
    }

    fn factors(&self, elements: &[F]) -> Constants {
        self.weights(elements)
    }

    fn fold(&self, out: &mut [F], by: &Constants, from: &[F]) {
        let by = F::of_words(&by.0)[0];
        for (i, out) in out.iter_mut().enumerate() {
            let low = at(from, 2 * i);
            *out = low.plus(by * at(from, 2 * i + 1).minus(low));
        }
    }

    fn butterflies(&self, low: &mut [u64], high: &mut [u64], twiddles: &Constants, block: usize) {
        butterflies(F::of_words_mut(low), F::of_words_mut(high), F::of_words(&twiddles.0)[block]);
    }

    fn layers(&self, packs: &mut [u64], twiddles: &Constants, block: usize) {
        let (elements, twiddles) = (F::of_words_mut(packs), F::of_words(&twiddles.0));
        for layer in 0..(elements.len() / LANES).ilog2() {
            let len = elements.len() >> layer;
            for (part, &twiddle) in elements.chunks_exact_mut(len).zip(&twiddles[block << layer..]) {
                let (low, high) = part.split_at_mut(len / 2);
                butterflies(low, high, twiddle);
            }
        }
    }

    fn settle(&self, _: &mut [u64]) {}
}
