//! Aurora (Ben-Sasson, Chiesa, Riabzev, Spooner, Virza and Ward, Eurocrypt 2019) over a binary field, in
//! zero knowledge, after §2.4, §5 and Appendix C of Badakhshan, Samanta and Gong.
//!
//! `H` is the first `t` of Cantor's points, and `L` a longer coset that avoids it. The prover commits to the
//! values on `L` of random polynomials that are `Az`, `Bz`, `Cz` and `w` on `H`. The *rowcheck* is that
//! `(f_A·f_B - f_C) / Z_H` is a polynomial. The *lincheck* is that a random combination of the first three is
//! the same combination of the matrices, applied to `z`. That is a sum over `H`, which the *univariate
//! sum-check* turns into the degree of a remainder `g`. FRI then tests one random combination of all these
//! polynomials, with a mask. docs/aurora.md has every step.

mod constraints;
mod fri;
mod oracle;
mod parameters;
mod prover;
#[cfg(test)]
mod tests;
mod verifier;

pub(crate) use parameters::Parameters;
pub(crate) use prover::{Assignment, prove};
pub(crate) use verifier::verify;

/// The polynomials of the first oracle: `f_A`, `f_B`, `f_C`, `f_w`, the sum-check's mask `r`, and FRI's mask `u`.
const FIRST: usize = 6;

/// With the quotient `h`, which is the second oracle.
const COMMITTED: usize = FIRST + 1;
