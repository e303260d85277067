//! Spartan's two sum-checks (Setty, Crypto 2020) over a Brakedown commitment, in zero knowledge.
//!
//! The outer sum-check reduces `Az ∘ Bz = Cz` to the values `a`, `b` and `c` of those three at a
//! random point, and the inner one reduces these to the value `v` of the witness at another.
//!
//! As published, every message of both would leak the witness. Here each is sent plus a *pad* of its
//! own, from a vector `p` that is committed beforehand. The verifier cannot then check the messages
//! directly, but all that it would check comes down to five equations that are linear in `p`. It
//! checks one random combination of them on a blinded opening of `p`. docs/proof-files.md has every step.

mod constraints;
mod prover;
#[cfg(test)]
mod tests;
mod verifier;

pub(crate) use prover::{Assignment, prove};
pub(crate) use verifier::verify;

use crate::commit::tensor::{self, Tensor};
use crate::commit::{Code, SPARE_BITS, Scheme, Shape};
use crate::error::Result;
use crate::field::Scalar;
use crate::soundness::Soundness;
use crate::symmetric::Transcript;

const OUTER_DEGREE: usize = 3;
const INNER_DEGREE: usize = 2;

/// All that follows from the size of a statement, a code and a level of security.
#[derive(Clone)]
pub(crate) struct Parameters {
    outer_rounds: usize,
    witness: Shape,
    pads: Shape,
}

/// Where each pad lies in `p`.
#[derive(Clone, Copy)]
struct Pads {
    /// Those of `a`, `b` and `c`. The outer rounds come before them.
    claims: usize,
    inner: usize,
    value: usize,
    blinding: usize,
    /// A random `y`, and the products `p_a·p_b` and `y·p_b`.
    y: usize,
    len: usize,
}

impl Pads {
    fn new(outer_rounds: usize, inner_rounds: usize) -> Self {
        let claims = OUTER_DEGREE * outer_rounds;
        let value = claims + 3 + INNER_DEGREE * inner_rounds;
        Self { claims, inner: claims + 3, value, blinding: value + 1, y: value + 2, len: value + 5 }
    }
}

impl Parameters {
    pub(crate) fn new<F: Scalar>(constraints: usize, witness_len: usize, code: Code, security: u32) -> Self {
        let (outer_rounds, bits) = (constraints.next_power_of_two().ilog2() as usize, security + SPARE_BITS);
        let witness = tensor::best_shape::<F>(witness_len, code, bits, true);
        let pads = Shape::reed_solomon(2, Pads::new(outer_rounds, tensor::variables(&witness)).len, bits);
        Self { outer_rounds, witness, pads }
    }

    fn inner_rounds(&self) -> usize {
        tensor::variables(&self.witness)
    }

    fn pad_places(&self) -> Pads {
        Pads::new(self.outer_rounds, self.inner_rounds())
    }

    pub(crate) fn soundness<F: Scalar>(&self) -> Soundness {
        let mut soundness = Soundness::default();
        self.witness.add_soundness::<F>(&mut soundness);
        self.pads.add_soundness::<F>(&mut soundness);
        let roots = (OUTER_DEGREE + 1) * self.outer_rounds + INNER_DEGREE * self.inner_rounds() + 8;
        soundness.add("the size of the field", roots as u64, F::size_bits());
        soundness
    }

    /// An upper bound on the bytes of an argument.
    pub(crate) fn most_bytes<F: Scalar>(&self) -> usize {
        self.witness.most_bytes::<F>(2) + self.pads.most_bytes::<F>(1) + self.pad_places().len * F::BYTES
    }

    /// Binds the parameters and the public values, and builds the commitments' codes.
    fn begin<F: Scalar>(&self, transcript: &mut Transcript, public: &[F]) -> Result<(Tensor<F>, Scheme<F>)> {
        F::require_large()?;
        transcript.bind("field", &F::identity());
        transcript.bind("outer rounds", &[self.outer_rounds as u8]);
        self.witness.bind(transcript);
        self.pads.bind(transcript);
        transcript.bind_elements("public values", public);
        Ok((Tensor::new(self.witness.clone())?, Scheme::new(self.pads.clone(), ["pads"; 2])?))
    }
}
