//! The engine for the binary fields, at whichever level the CPU has. A pack is elements as they are.

use super::{Constants, Engine, MOST_LANES, Sparse, plain};
use crate::field::binary::{Factor, Lanes, Sum, bulk};
use crate::field::{Binary, Kernels, Words};
use crate::simd::{kernel, prefetch};

const LANES: usize = 8;

/// How many elements ahead a fold asks for.
const AHEAD: isize = 128;

pub(crate) struct Clmul;

kernel! {
    fn gather<S, const N>(simd, out: &'a mut [Binary<N>], matrix: &'a Sparse, first: usize, input: &'a [Binary<N>]) {
        let (weights, input) = (Binary::of_words(&matrix.weights.0), input.as_chunks::<LANES>().0);
        for (out, ends) in out.as_chunks_mut::<LANES>().0.iter_mut().zip(matrix.starts[first..].windows(2)) {
            for lane in (0..LANES).step_by(2 * S::LANES) {
                let mut sums = [Sum::new(simd); 2];
                for (&from, &weight) in matrix.inputs[ends[0]..ends[1]].iter().zip(&weights[ends[0]..]) {
                    let (weight, pack) = (Lanes::splat(simd, weight), &input[from as usize][lane..]);
                    sums[0].add(Lanes::load(simd, pack), weight);
                    sums[1].add(Lanes::load(simd, &pack[S::LANES..]), weight);
                }
                sums[0].reduce().store(&mut out[lane..]);
                sums[1].reduce().store(&mut out[lane + S::LANES..]);
            }
        }
    }
}

kernel! {
    fn fold<S, const N>(simd, out: &'a mut [Binary<N>], by: Binary<N>, from: &'a [Binary<N>]) {
        let (by, mut from) = (Factor::splat(simd, by), from.chunks(S::LANES));
        for out in out.chunks_mut(S::LANES) {
            let first = from.next().unwrap_or_default();
            if let Some(element) = first.first() {
                prefetch(element, AHEAD);
                prefetch(element, AHEAD + S::LANES as isize);
            }
            let first = Lanes::load(simd, first);
            let [low, high] = first.unzip(Lanes::load(simd, from.next().unwrap_or_default()));
            (low + (low + high) * by).store(out);
        }
    }
}

kernel! {
    fn layers<S, const N>(simd, elements: &'a mut [Binary<N>], twiddles: &'a [Binary<N>], block: usize) {
        for layer in 0..(elements.len() / LANES).ilog2() {
            let len = elements.len() >> layer;
            for (part, &twiddle) in elements.chunks_exact_mut(len).zip(&twiddles[block << layer..]) {
                bulk::butterflies_in(simd, part.split_at_mut(len / 2).into(), twiddle, false);
            }
        }
    }
}

impl<const N: usize> Engine<Binary<N>> for Clmul {
    fn name(&self) -> &'static str {
        "clmul"
    }

    fn lanes(&self) -> usize {
        LANES
    }

    fn pack_len(&self) -> usize {
        LANES * Binary::<N>::WORDS
    }

    fn load(&self, packs: &mut [u64], lanes: [&[Binary<N>]; MOST_LANES], stride: usize) {
        plain::load::<_, LANES>(packs, lanes, stride);
    }

    fn store(&self, packs: &[u64], out: &mut [Binary<N>], height: usize) {
        plain::store::<_, LANES>(packs, out, height);
    }

    fn add(&self, packs: &mut [u64], other: &[u64]) {
        bulk::add::<N>(Binary::of_words_mut(packs), Binary::of_words(other));
    }

    fn subtract_from(&self, packs: &mut [u64], other: &[u64]) {
        Engine::<Binary<N>>::add(self, packs, other);
    }

    fn multiply(&self, packs: &mut [u64], other: &[u64]) {
        bulk::multiply::<N>(Binary::of_words_mut(packs), Binary::of_words(other));
    }

    fn dot(&self, a: &[u64], b: &[u64]) -> Binary<N> {
        Binary::dot(Binary::of_words(a), Binary::of_words(b))
    }

    fn weights(&self, elements: &[Binary<N>]) -> Constants {
        Constants(Binary::words(elements).into())
    }

    fn combine(
        &self,
        out: &mut [Binary<N>],
        (weights, _): (&Constants, usize),
        from: &[Binary<N>],
        [stride, step]: [usize; 2],
    ) {
        out.fill(Binary::NOUGHT);
        bulk::add_combination(out, Binary::of_words(&weights.0), from, stride, step);
    }

    fn gather(&self, out: &mut [u64], matrix: &Sparse, first: usize, input: &[u64]) {
        gather::<N>(Binary::of_words_mut(out), matrix, first, Binary::of_words(input));
    }

    fn factors(&self, elements: &[Binary<N>]) -> Constants {
        self.weights(elements)
    }

    fn fold(&self, out: &mut [Binary<N>], by: &Constants, from: &[Binary<N>]) {
        fold(out, Binary::of_words(&by.0)[0], from);
    }

    fn butterflies(&self, low: &mut [u64], high: &mut [u64], twiddles: &Constants, block: usize) {
        bulk::butterflies::<N>(
            [low, high].map(Binary::of_words_mut),
            Binary::of_words(&twiddles.0)[block],
            false,
        );
    }

    fn layers(&self, packs: &mut [u64], twiddles: &Constants, block: usize) {
        layers::<N>(Binary::of_words_mut(packs), Binary::of_words(&twiddles.0), block);
    }

    fn settle(&self, _: &mut [u64]) {}
}
