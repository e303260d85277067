//! As many elements as a vector has lanes, for kernels.

use std::ops::{Add, Mul};

use super::Binary;
use crate::field::gf128::{Products, times_x64};
use crate::field::{Kernels, Words};
use crate::simd::{Block, MAX_LANES, Simd};

/// Vector `i` has block `i` of each element.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd, const N: usize>(S, [S::Vector; N]);

#[cold]
#[inline(never)]
fn padded<const N: usize>(from: &[Binary<N>], stride: usize) -> [Binary<N>; MAX_LANES] {
    std::array::from_fn(|lane| from.get(lane * stride).copied().unwrap_or_default())
}

#[cold]
#[inline(never)]
fn copy_start<const N: usize>(from: &[Binary<N>], out: &mut [Binary<N>]) {
    out.copy_from_slice(&from[..out.len()]);
}

impl<S: Simd, const N: usize> Lanes<S, N> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, element: Binary<N>) -> Self {
        let mut vectors = [simd.zero(); N];
        for (vector, [low, high]) in vectors.iter_mut().zip(element.0) {
            *vector = simd.splat(Block::new(low, high));
        }
        Self(simd, vectors)
    }

    #[inline(always)]
    pub(crate) fn zero(simd: S) -> Self {
        Self(simd, [simd.zero(); N])
    }

    /// The first elements, and zeros for those that are missing.
    #[inline(always)]
    pub(crate) fn load(simd: S, from: &[Binary<N>]) -> Self {
        Self::load_spaced(simd, from, 1)
    }

    /// The same with every `stride`th.
    #[inline(always)]
    pub(crate) fn load_spaced(simd: S, from: &[Binary<N>], stride: usize) -> Self {
        let copy;
        let words = Binary::words(if from.len() >= S::LANES && (stride == 1 || S::LANES == 1) {
            &from[..S::LANES]
        } else {
            copy = padded(from, stride);
            &copy[..S::LANES]
        });
        let mut vectors = [simd.load_words(words); N];
        if N == 2 {
            [vectors[0], vectors[N - 1]] = simd.unzip(vectors[0], simd.load_words(&words[2 * S::LANES..]));
        }
        Self(simd, vectors)
    }

    /// Writes as many as there is room for.
    #[inline(always)]
    pub(crate) fn store(self, out: &mut [Binary<N>]) {
        if out.len() >= S::LANES {
            return self.store_all(out);
        }
        let mut all = [Binary::NOUGHT; MAX_LANES];
        self.store_all(&mut all);
        copy_start(&all, out);
    }

    #[inline(always)]
    fn store_all(self, out: &mut [Binary<N>]) {
        let (Self(simd, mut vectors), words) = (self, Binary::words_mut(&mut out[..S::LANES]));
        if N == 2 {
            [vectors[0], vectors[N - 1]] = simd.zip(vectors[0], vectors[N - 1]);
        }
        for (i, vector) in vectors.into_iter().enumerate() {
            simd.store_words(vector, &mut words[2 * S::LANES * i..]);
        }
    }

    #[inline(always)]
    pub(crate) fn first(self) -> Binary<N> {
        let mut all = [Binary::NOUGHT; MAX_LANES];
        self.store_all(&mut all);
        all[0]
    }

    /// The sum of all lanes.
    #[inline(always)]
    pub(crate) fn total(self) -> Binary<N> {
        let mut all = [Binary::NOUGHT; MAX_LANES];
        self.store_all(&mut all);
        all[0] + all[1] + all[2] + all[3]
    }

    /// The elements of both in turn.
    #[inline(always)]
    pub(crate) fn zip(mut self, mut other: Self) -> [Self; 2] {
        for i in 0..N {
            [self.1[i], other.1[i]] = self.0.zip(self.1[i], other.1[i]);
        }
        [self, other]
    }

    /// The elements at even places, and those at odd ones.
    #[inline(always)]
    pub(crate) fn unzip(mut self, mut other: Self) -> [Self; 2] {
        for i in 0..N {
            [self.1[i], other.1[i]] = self.0.unzip(self.1[i], other.1[i]);
        }
        [self, other]
    }

    /// Zero in each lane whose bit is not set, with no branch. Lane 0 has the bit `first` of `bits`, a
    /// multiple of the lanes, and the others follow it.
    #[inline(always)]
    pub(crate) fn masked(mut self, bits: u64, first: usize) -> Self {
        let simd = self.0;
        let own = simd.by_lane(|lane| Block::new(1 << first << lane, 1 << first << lane));
        let mask = simd.equal_halves(simd.and(simd.splat(Block::new(bits, bits)), own), own);
        for vector in &mut self.1 {
            *vector = simd.and(*vector, mask);
        }
        self
    }
}

impl<S: Simd, const N: usize> Add for Lanes<S, N> {
    type Output = Self;

    #[inline(always)]
    fn add(mut self, other: Self) -> Self {
        #[cfg(test)]
        counted::note(0, S::LANES);
        for i in 0..N {
            self.1[i] = self.0.xor(self.1[i], other.1[i]);
        }
        self
    }
}

impl<S: Simd, const N: usize> Mul for Lanes<S, N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        #[cfg(test)]
        counted::note(1, S::LANES);
        let mut sum = Sum::new(self.0);
        sum.add(self, other);
        sum.reduce()
    }
}

/// Lanes that many others are multiplied by. In GF(2^128) they come with their product by `x^64`, which
/// leaves one step of the reduction and one shuffle of three.
#[derive(Clone, Copy)]
pub(crate) struct Factor<S: Simd, const N: usize>(Lanes<S, N>, S::Vector);

impl<S: Simd, const N: usize> Factor<S, N> {
    #[inline(always)]
    pub(crate) fn new(lanes: Lanes<S, N>) -> Self {
        Self(lanes, times_x64(lanes.0, lanes.1[0]))
    }

    #[inline(always)]
    pub(crate) fn splat(simd: S, element: Binary<N>) -> Self {
        Self::new(Lanes::splat(simd, element))
    }
}

impl<S: Simd, const N: usize> Add for Factor<S, N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.0.0.xor(self.1, other.1))
    }
}

impl<S: Simd, const N: usize> Mul<Factor<S, N>> for Lanes<S, N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, Factor(by, raised): Factor<S, N>) -> Self {
        if N == 2 {
            return self * by;
        }
        #[cfg(test)]
        counted::note(1, S::LANES);
        let (s, a, by) = (self.0, self.1[0], by.1[0]);
        let low = s.xor(s.clmul::<0x00>(a, by), s.clmul::<0x01>(a, raised));
        let high = s.xor(s.clmul::<0x10>(a, by), s.clmul::<0x11>(a, raised));
        Self(s, [s.xor(low, times_x64(s, high)); N])
    }
}

/// A sum of products in each lane, not yet reduced. Elements of two blocks take Karatsuba's three
/// products: of the low blocks, of the high ones, and of their sums.
#[derive(Clone, Copy)]
pub(crate) struct Sum<S: Simd, const N: usize>(S, [Products<S>; 3]);

impl<S: Simd, const N: usize> Sum<S, N> {
    #[inline(always)]
    pub(crate) fn new(simd: S) -> Self {
        Self(simd, [Products::new(simd); 3])
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, Lanes(simd, a): Lanes<S, N>, Lanes(_, b): Lanes<S, N>) {
        self.1[0].add(a[0], b[0]);
        if N == 2 {
            self.1[1].add(a[N - 1], b[N - 1]);
            self.1[2].add(simd.xor(a[0], a[N - 1]), simd.xor(b[0], b[N - 1]));
        }
    }

    #[inline(always)]
    pub(crate) fn reduce(&self) -> Lanes<S, N> {
        let (s, overflow) = (self.0, self.0.splat(Block::new(Binary::<N>::OVERFLOW, 0)));
        if N == 1 {
            return Lanes(s, [self.1[0].reduce(); N]);
        }
        let (low, high, mixed) = (self.1[0].halves(), self.1[1].halves(), self.1[2].halves());
        let shared = s.xor(low[1], high[0]);
        let mut blocks = [
            low[0],
            s.xor(shared, s.xor(mixed[0], low[0])),
            s.xor(shared, s.xor(mixed[1], high[1])),
            high[1],
        ];
        // The top block spills a few bits into the one below it, and so goes first.
        for top in [3, 2] {
            let upper = s.swap_halves(s.clmul::<0x01>(blocks[top], overflow));
            let lower =
                s.xor(s.clmul::<0x00>(blocks[top], overflow), s.and(upper, s.splat(Block::HIGH_HALF)));
            blocks[top - 1] = s.xor(blocks[top - 1], s.and(upper, s.splat(Block::LOW_HALF)));
            blocks[top - 2] = s.xor(blocks[top - 2], lower);
        }
        let mut vectors = [blocks[0]; N];
        vectors[N - 1] = blocks[1];
        Lanes(s, vectors)
    }
}

#[cfg(test)]
pub(crate) mod counted {
    thread_local! {
        static COUNTS: [std::cell::Cell<usize>; 2] = const { [const { std::cell::Cell::new(0) }; 2] };
    }

    #[inline(always)]
    pub(super) fn note(operation: usize, count: usize) {
        COUNTS.with(|counts| counts[operation].update(|before| before + count));
    }

    /// The additions and the multiplications that kernels do for `work`, on this thread.
    pub(crate) fn operations(work: impl FnOnce()) -> [usize; 2] {
        let take = || COUNTS.with(|counts| counts.each_ref().map(std::cell::Cell::take));
        take();
        work();
        take()
    }
}
