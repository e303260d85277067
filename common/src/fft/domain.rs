//! Affine subspaces, and what each layer of an FFT sees of one.

use crate::error::{Error, Result};
use crate::field::binary::cantor;
use crate::field::{Binary, Kernels};

/// Twice the number of a point must still be one of Cantor's.
const MOST_DIMENSIONS: usize = cantor::DIMENSION as usize - 1;

/// An affine subspace of up to 31 dimensions: a shift, plus each sum of some elements of a basis.
#[derive(Clone, Debug)]
pub struct Domain<const N: usize> {
    shift: Binary<N>,
    basis: Vec<Binary<N>>,
    pub(super) is_cantor: bool,
}

/// Layer 0 has the domain itself, and each later one the image of the last under `x² + x`. Each is
/// divided by the first element of its basis, so that the points of a pair differ by 1.
pub(super) struct Layer<const N: usize> {
    /// What it was divided by.
    pub(super) scale: Binary<N>,
    pub(super) shift: Binary<N>,
    /// Without that 1.
    pub(super) basis: Vec<Binary<N>>,
}

fn require_small(dimensions: usize) -> Result<()> {
    if dimensions > MOST_DIMENSIONS {
        return Err(Error::Usage(format!("{dimensions} dimensions: the limit is {MOST_DIMENSIONS}")));
    }
    Ok(())
}

/// `shift`, plus those of `basis` that the bits of `number` pick.
#[inline(always)]
pub(super) fn pick<const N: usize>(shift: Binary<N>, basis: &[Binary<N>], number: usize) -> Binary<N> {
    (0..).zip(basis).filter(|(i, _)| number >> i & 1 == 1).fold(shift, |sum, (_, &element)| sum + element)
}

impl<const N: usize> Domain<N> {
    /// With the first elements of Cantor's special basis, on which transforms are fastest.
    pub fn cantor(dimensions: usize, shift: Binary<N>) -> Result<Self> {
        require_small(dimensions)?;
        Ok(Self { shift, basis: (0..dimensions).map(|i| cantor::point(1 << i)).collect(), is_cantor: true })
    }

    /// Fails unless `basis` is independent over bits.
    pub fn new(basis: &[Binary<N>], shift: Binary<N>) -> Result<Self> {
        require_small(basis.len())?;
        let domain = Self { shift, basis: basis.into(), is_cantor: false };
        if domain.layers().iter().any(|layer| layer.scale == Binary::NOUGHT) {
            return Err(Error::Usage("some elements of the basis add up to zero".into()));
        }
        Ok(domain)
    }

    /// The shift, plus element `i` of the basis for each bit `i` of `number`.
    pub fn point(&self, number: usize) -> Binary<N> {
        pick(self.shift, &self.basis, number)
    }

    pub(super) fn log(&self) -> u32 {
        self.basis.len() as u32
    }

    pub(super) fn layers(&self) -> Vec<Layer<N>> {
        let (mut shift, mut basis, mut layers) = (self.shift, self.basis.clone(), Vec::new());
        while let Some((&scale, rest)) = basis.split_first() {
            let layer = if self.is_cantor {
                Layer { scale, shift, basis: rest.into() }
            } else {
                let by = scale.reciprocal();
                Layer { scale, shift: shift * by, basis: rest.iter().map(|&element| element * by).collect() }
            };
            shift = layer.shift.squared_plus_self();
            basis = match self.is_cantor {
                true => basis[..rest.len()].into(),
                false => layer.basis.iter().map(|element| element.squared_plus_self()).collect(),
            };
            layers.push(layer);
        }
        layers
    }
}
