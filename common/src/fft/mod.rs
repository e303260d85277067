//! Additive FFTs over the binary fields: a polynomial's values on an affine subspace, and back
//! (Badakhshan, Samanta and Gong, "Accelerating Post-quantum Secure zkSNARKs by Optimizing Additive FFT").
//!
//! ```
//! use amalgam_common::Workers;
//! use amalgam_common::fft::{Domain, Fft};
//! use amalgam_common::field::Binary128;
//!
//! let [a, b, c, d] = [3, 5, 7, 11].map(|bits| Binary128::from([bits]));
//! let domain = Domain::cantor(2, Binary128::from([1 << 100]))?;
//! let (fft, mut values, x) = (Fft::new(&domain, Workers::default())?, [a, b, c, d], domain.point(3));
//! fft.evaluate(&mut values)?;
//! assert_eq!(values[3], a + x * (b + x * (c + x * d)));
//! fft.interpolate(&mut values)?;
//! assert_eq!(values, [a, b, c, d]);
//! # Ok::<(), amalgam_common::Error>(())
//! ```
//!
//! All three algorithms end in the same butterflies, in place and in natural order. They differ in the
//! additions that come before or between those.

mod division;
mod domain;
mod leaf;
pub(crate) mod novel;
mod run;
mod scaling;
mod steps;
#[cfg(test)]
mod tests;
mod twiddles;

pub use domain::Domain;

use crate::error::{Error, Result};
use crate::field::Binary;
use crate::workers::Workers;
use run::Run;
use scaling::Scaling;
use steps::Step;
use twiddles::Twiddles;

/// How a transform is computed. All give the same values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Division by sparse vanishing polynomials. It needs [`Domain::cantor`].
    Cantor,
    /// Taylor expansions at `x² + x`. On any basis but Cantor's it also scales the polynomial.
    GaoMateer,
    /// A conversion to the basis of Lin, Chung and Han, and their butterflies. On any basis but Cantor's
    /// that conversion is Gao and Mateer's.
    Lch,
}

/// What is computed once for a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precomputation {
    /// A basis and a shift for each layer: the paper's first level.
    Bases,
    /// A shift for each layer, and 1,024 elements that all domains share. It needs [`Domain::cantor`].
    Table,
    /// Every factor: the paper's general method, and its second level.
    Full,
}

/// The transforms of one domain.
pub struct Fft<const N: usize> {
    log: u32,
    /// Each is followed by its own steps.
    scalings: Vec<(Scaling<N>, Vec<Step>)>,
    steps: Vec<Step>,
    twiddles: Twiddles<N>,
    workers: Workers,
}

impl<const N: usize> Fft<N> {
    /// The fastest for this domain.
    pub fn new(domain: &Domain<N>, workers: Workers) -> Result<Self> {
        // Cantor has more additions than LCH, but takes one pass over memory for each layer.
        let (algorithm, precomputation) = match domain.is_cantor {
            true => (Algorithm::Cantor, Precomputation::Table),
            false => (Algorithm::GaoMateer, Precomputation::Full),
        };
        Self::with(domain, algorithm, precomputation, workers)
    }

    /// Fails if the domain lacks the basis that a choice needs.
    pub fn with(
        domain: &Domain<N>,
        algorithm: Algorithm,
        precomputation: Precomputation,
        workers: Workers,
    ) -> Result<Self> {
        if !domain.is_cantor && (algorithm == Algorithm::Cantor || precomputation == Precomputation::Table) {
            return Err(Error::Usage("Cantor's algorithm and the table need Cantor's basis".into()));
        }
        let (log, layers) = (domain.log(), domain.layers());
        let (mut scalings, mut steps) = (Vec::new(), steps::butterflies(log));
        match algorithm {
            _ if !domain.is_cantor => {
                let is_full = precomputation == Precomputation::Full;
                scalings.extend((0..log).zip(&layers).map(|(round, layer)| {
                    (Scaling::new(layer.scale, round, log, is_full), steps::taylor(round, log))
                }));
            }
            Algorithm::Cantor => steps = steps::cantor(log),
            Algorithm::GaoMateer => steps = steps::gao_mateer(log),
            Algorithm::Lch => steps = steps::lch(log),
        }
        Ok(Self { log, scalings, steps, twiddles: Twiddles::new(layers, precomputation), workers })
    }

    /// Turns a polynomial's coefficients, the constant first, into its value at each of the domain's points.
    pub fn evaluate(&self, values: &mut [Binary<N>]) -> Result<()> {
        let run = self.run(values, false)?;
        for (scaling, steps) in &self.scalings {
            scaling.apply(values, false, &self.workers);
            run.all(steps, values);
        }
        run.all(&self.steps, values);
        Ok(())
    }

    /// Undoes [`evaluate`](Self::evaluate).
    pub fn interpolate(&self, values: &mut [Binary<N>]) -> Result<()> {
        let run = self.run(values, true)?;
        run.all(&self.steps, values);
        for (scaling, steps) in self.scalings.iter().rev() {
            run.all(steps, values);
            scaling.apply(values, true, &self.workers);
        }
        Ok(())
    }

    fn run(&self, values: &[Binary<N>], undoes: bool) -> Result<Run<'_, N>> {
        if values.len() != 1 << self.log {
            return Err(Error::Usage(format!("{} values for a domain of 2^{}", values.len(), self.log)));
        }
        Ok(Run { twiddles: &self.twiddles, undoes, workers: &self.workers })
    }
}
