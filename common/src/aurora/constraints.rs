//! What both parties make of the committed polynomials, point by point.

use super::{COMMITTED, Parameters};
use crate::error::Result;
use crate::fft::novel::{Transforms, evaluate_basis};
use crate::field::binary::{bulk, cantor};
use crate::field::{Binary, Kernels, Table, engine};
use crate::rank1::{MOST_PARTS, Matrices, combination};
use crate::symmetric::Transcript;

/// Cosets below this size are cut out of one of this size, which fills vectors.
const LEAST_LEN: usize = 32;

/// `Σ_H q = sum`, where `q = rows·(f_A + ρ·f_B + ρ²·f_C) + columns·f_w`.
pub(super) struct Lincheck<const N: usize> {
    pub(super) rho: Binary<N>,
    /// On `H` it is `c·eq(α, ·)`. The challenge `c` leaves the mask's own sum no way to cancel an error.
    pub(super) rows: Table<Binary<N>>,
    /// On `H` it is `A + ρ·B + ρ²·C` combined by those weights, in the witness's columns.
    pub(super) columns: Table<Binary<N>>,
    /// The same in the other columns, applied to the public values.
    pub(super) sum: Binary<N>,
}

impl<const N: usize> Lincheck<N> {
    /// `c`, `ρ` and `α`.
    pub(super) fn draw(transcript: &mut Transcript, parameters: &Parameters) -> Vec<Binary<N>> {
        transcript.challenges("lincheck", parameters.log as usize + 2)
    }

    pub(super) fn new(
        challenges: &[Binary<N>],
        (matrices, public): (&dyn Matrices<Binary<N>>, &[Binary<N>]),
        transforms: Transforms,
    ) -> Result<Self> {
        let (scale, rho, alpha, log) = (challenges[0], challenges[1], &challenges[2..], challenges.len() - 2);
        let [mut rows, mut columns] = [Table::zeroed(1 << log)?, Table::zeroed(1 << log)?];
        rows[0] = scale;
        for (i, &coordinate) in alpha.iter().enumerate() {
            let (low, high) = rows[..2 << i].split_at_mut(1 << i);
            bulk::add_scaled(high, coordinate, low);
            bulk::add(low, high);
        }
        let combined =
            combination(&*engine::best(), matrices, (alpha, rho), (transforms.workers, MOST_PARTS))?;
        bulk::add_scaled(&mut columns, scale, &combined[public.len()..]);
        [&mut rows, &mut columns].into_iter().for_each(|values| transforms.interpolate(values, 0));
        Ok(Self { rho, rows, columns, sum: scale * Binary::dot(&combined, public) })
    }
}

/// The polynomial that FRI tests: `u`, plus a random multiple of each other committed polynomial, of the
/// rowcheck's quotient, of `g`, and of `g` raised to the tested degree.
///
/// `g = q + r - Z_H·h - sum·X_(t-1)`. Of the novel basis only `X_(t-1)` has a sum over `H`, which is 1. So `g` can
/// have fewer than `t - 1` coefficients only if `q + r` has the right sum. Its raised copy tests for that. No other
/// degree matters to soundness.
pub(super) struct Combination<'a, const N: usize> {
    pub(super) parameters: &'a Parameters,
    pub(super) lincheck: &'a Lincheck<N>,
    pub(super) weights: Vec<Binary<N>>,
}

/// Writes a polynomial's values on a coset of this length into `room`, and returns them.
fn values_on<'a, const N: usize>(
    transforms: Transforms,
    polynomial: &[Binary<N>],
    (coset, len): (usize, usize),
    room: &'a mut [Binary<N>],
) -> Result<&'a mut [Binary<N>]> {
    let parts = room.len() / len;
    transforms.evaluate(polynomial, coset / parts, room)?;
    Ok(&mut room[coset % parts * len..][..len])
}

impl<const N: usize> Combination<'_, N> {
    /// The weights.
    pub(super) fn draw(transcript: &mut Transcript) -> Vec<Binary<N>> {
        transcript.challenges("combination", COMMITTED + 2)
    }

    /// The elements that [`apply`](Self::apply) needs to spare, for a coset of this length.
    pub(super) fn room_len(len: usize) -> usize {
        len.max(LEAST_LEN)
    }

    /// Takes each committed polynomial's values on a coset in `L` that is no longer than `H`, one polynomial
    /// after another. It uses them up, and returns the combination there.
    pub(super) fn apply<'b>(
        &self,
        values: &'b mut [Binary<N>],
        coset: usize,
        room: &mut [Binary<N>],
        transforms: Transforms,
    ) -> Result<&'b [Binary<N>]> {
        let (len, log, lincheck) = (values.len() / COMMITTED, self.parameters.log, self.lincheck);
        let mut parts = values.chunks_mut(len);
        let [a, b, c, w, r, u, h] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        for (&weight, part) in self.weights.iter().zip([&a, &b, &c, &w, &r, &h]) {
            bulk::add_scaled(u, weight, part);
        }
        let [of_rowcheck, of_g, of_raised] = [0, 1, 2].map(|i| self.weights[COMMITTED - 1 + i]);
        let vanishing = cantor::point((coset * len) >> log);

        let g = r;
        bulk::add_scaled(g, vanishing, h);
        bulk::multiply(w, values_on(transforms, &lincheck.columns, (coset, len), room)?);
        bulk::add(g, w);
        w.copy_from_slice(a);
        bulk::add_scaled(w, lincheck.rho, b);
        bulk::add_scaled(w, lincheck.rho * lincheck.rho, c);
        bulk::multiply(w, values_on(transforms, &lincheck.rows, (coset, len), room)?);
        bulk::add(g, w);
        evaluate_basis((1 << log) - 1, coset, w, transforms.workers);
        bulk::add_scaled(g, lincheck.sum, w);
        bulk::add_scaled(u, of_g, g);

        evaluate_basis(self.parameters.degree + 1 - (1 << log), coset, w, transforms.workers);
        bulk::multiply(g, w);
        bulk::add_scaled(u, of_raised, g);

        bulk::multiply(a, b);
        bulk::add(a, c);
        bulk::add_scaled(u, of_rowcheck * vanishing.reciprocal(), a);
        Ok(u)
    }
}
