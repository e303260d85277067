//! What the butterflies of each block multiply by: the first point of its pair in its layer (§3.5, §4.5).

use super::Precomputation;
use super::domain::{Layer, pick};
use crate::field::Binary;
use crate::field::binary::cantor::{Points, span};

pub(super) enum Twiddles<const N: usize> {
    Bases(Vec<Layer<N>>),
    /// Each layer's shift. On Cantor's basis the layers differ in nothing else.
    Table(Vec<Binary<N>>, Points<N>),
    Full(Vec<Vec<Binary<N>>>),
}

impl<const N: usize> Twiddles<N> {
    pub(super) fn new(layers: Vec<Layer<N>>, precomputation: Precomputation) -> Self {
        match precomputation {
            Precomputation::Bases => Self::Bases(layers),
            Precomputation::Table => {
                Self::Table(layers.iter().map(|layer| layer.shift).collect(), Points::get())
            }
            Precomputation::Full => {
                Self::Full(layers.iter().map(|layer| span(layer.shift, &layer.basis)).collect())
            }
        }
    }

    /// For the `2^log` points of Cantor's from the number `coset·2^log` on.
    pub(super) fn of_coset(log: u32, coset: usize) -> Self {
        let points = Points::get();
        Self::Table((0..log).map(|layer| points.at(coset << (log - layer))).collect(), points)
    }

    /// It is affine in the bits of `block`.
    #[inline(always)]
    pub(super) fn at(&self, layer: u32, block: usize) -> Binary<N> {
        match self {
            Self::Bases(layers) => pick(layers[layer as usize].shift, &layers[layer as usize].basis, block),
            Self::Table(shifts, points) => shifts[layer as usize] + points.at(2 * block),
            Self::Full(layers) => layers[layer as usize][block],
        }
    }
}
