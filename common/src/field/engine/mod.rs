//! Arithmetic on many elements at once, with the best instructions that the CPU has for the field.
//!
//! An engine works on *packs*: [`Engine::lanes`] elements in a layout of its own, in
//! [`Engine::pack_len`] words. Packs lie in memory that starts on a cache line, and words that are all
//! zero are a pack of zeros. Every engine gives the same elements.

mod clmul;
#[cfg(target_arch = "x86_64")]
mod numbers;
#[cfg(target_arch = "x86_64")]
mod packed;
mod plain;
#[cfg(test)]
mod tests;

pub(super) use clmul::Clmul;
pub(crate) use plain::Plain;

use super::Scalar;
pub(crate) use crate::simd::limbs::MOST_LANES;

/// The layers of butterflies that packs can pass before they must [settle](Engine::settle).
pub(crate) const LAZY_LAYERS: u32 = 15;

/// Elements in the form in which one engine multiplies by them.
pub(crate) struct Constants(Vec<u64>);

impl Constants {
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

/// A sparse matrix, kept by output so that each is one sum with one reduction.
pub(crate) struct Sparse {
    /// Where each output's edges start, and where the last one's end.
    pub(crate) starts: Vec<usize>,
    pub(crate) inputs: Vec<u32>,
    /// From [`Engine::weights`].
    pub(crate) weights: Constants,
}

/// Packs that go in are settled, and so are those that come out, unless a method says otherwise. A sum
/// has fewer than 2^29 terms. What lies beyond the end of a slice of elements is zero.
pub(crate) trait Engine<F>: Send + Sync {
    #[cfg_attr(not(any(test, feature = "measure")), expect(dead_code))]
    fn name(&self) -> &'static str;
    /// A power of two from 2 to [`MOST_LANES`].
    fn lanes(&self) -> usize;
    fn pack_len(&self) -> usize;

    /// Lane `l` of pack `i` becomes `lanes[l][i·stride]`.
    fn load(&self, packs: &mut [u64], lanes: [&[F]; MOST_LANES], stride: usize);
    /// Writes the first `height` lanes of each pack, one pack after another.
    fn store(&self, packs: &[u64], out: &mut [F], height: usize);

    fn add(&self, packs: &mut [u64], other: &[u64]);
    /// `packs` becomes `other - packs`.
    fn subtract_from(&self, packs: &mut [u64], other: &[u64]);
    fn multiply(&self, packs: &mut [u64], other: &[u64]);
    /// The sum of the products in all lanes, with one reduction.
    fn dot(&self, a: &[u64], b: &[u64]) -> F;

    /// For sums of products.
    fn weights(&self, elements: &[F]) -> Constants;
    /// `out[i] = Σ weights[t]·from[i·stride + t·step]`, over `terms` weights.
    fn combine(&self, out: &mut [F], weights: (&Constants, usize), from: &[F], stride_and_step: [usize; 2]);
    /// The words of a pack in the form that is read at random. With no fewer, that is the pack as it is.
    fn squeezed_len(&self) -> usize {
        self.pack_len()
    }
    fn squeeze(&self, out: &mut [u64], packs: &[u64]) {
        out.copy_from_slice(packs);
    }
    /// Outputs of `matrix` from `first` on, for the squeezed packs of `input`.
    fn gather(&self, out: &mut [u64], matrix: &Sparse, first: usize, input: &[u64]);

    /// For single products. They take more room than weights, and fewer multiplications.
    fn factors(&self, elements: &[F]) -> Constants;
    /// `out[i] = from[2i] + by[0]·(from[2i + 1] - from[2i])`.
    fn fold(&self, out: &mut [F], by: &Constants, from: &[F]);
    /// `low + t·high` and `low - t·high`, where `t` is `twiddles[block]`. They need not be settled. In a
    /// binary field the second is `low + (t + 1)·high`.
    fn butterflies(&self, low: &mut [u64], high: &mut [u64], twiddles: &Constants, block: usize);
    /// Butterflies between the halves of `packs` as `block`, and so on down to single packs, with the
    /// halves of block `b` as blocks `2·b` and `2·b + 1`.
    fn layers(&self, packs: &mut [u64], twiddles: &Constants, block: usize);
    /// Finishes the reductions that butterflies have put off.
    fn settle(&self, packs: &mut [u64]);
}

impl<F: Scalar> dyn Engine<F> + '_ {
    /// Fills `packs` with every `stride`th element of `from`.
    pub(crate) fn load_spaced(&self, packs: &mut [u64], from: &[F], stride: usize) {
        self.load(packs, spaced(from, stride), stride * self.lanes());
    }

    /// `out[i] = by·from[i]`.
    pub(crate) fn scale(&self, out: &mut [F], by: F, from: &[F]) {
        self.combine(out, (&self.weights(&[by]), 1), from, [1, 0]);
    }
}

/// `from`, and what is left of it after each `stride`.
#[inline(always)]
fn spaced<T>(from: &[T], stride: usize) -> [&[T]; MOST_LANES] {
    std::array::from_fn(|lane| from.get(lane * stride..).unwrap_or_default())
}

/// Every engine for this field that `is_allowed` at its level, slowest first.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn available<F: Scalar>(is_allowed: impl Fn(&str) -> bool) -> Vec<Box<dyn Engine<F>>> {
    let plain: Box<dyn Engine<F>> = Box::new(Plain::<true>);
    let engines = [
        Some(plain),
        F::own_engine(),
        #[cfg(target_arch = "x86_64")]
        is_allowed("avx2").then(packed::avx2).flatten(),
        #[cfg(target_arch = "x86_64")]
        is_allowed("avx512").then(packed::ifma).flatten(),
    ];
    engines.into_iter().flatten().collect()
}

pub(crate) fn best<F: Scalar>() -> Box<dyn Engine<F>> {
    available(crate::simd::limbs::is_allowed).pop().expect("there is always the plain one")
}
