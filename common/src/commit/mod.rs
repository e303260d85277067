//! The Brakedown commitment to a multilinear polynomial (Golovnev, Lee, Setty, Thaler and Wahby,
//! Crypto 2023), with masks that make an opening reveal the value and nothing else.
//!
//! ```
//! use amalgam_common::commit::{Brakedown, Code};
//! use amalgam_common::{ProofReader, ProofWriter, Transcript, Workers};
//! use ark_bn254::Fr;
//!
//! let scheme = Brakedown::<Fr>::new(2, Code::ReedSolomon, 128, Workers::default())?;
//! let mut writer = ProofWriter::new(Transcript::new("example"));
//! let secret = scheme.commit(&mut writer, &[10, 11, 12, 13].map(Fr::from))?;
//! let value = scheme.open(&mut writer, secret, &[Fr::from(1), Fr::from(5)])?;
//! assert_eq!(value, Fr::from(21));
//!
//! let proof = writer.finish();
//! let mut reader = ProofReader::new(Transcript::new("example"), &proof);
//! let commitment = scheme.receive(&mut reader)?;
//! scheme.verify(&mut reader, commitment, &[Fr::from(1), Fr::from(5)], value)?;
//! reader.finish()?;
//! # Ok::<(), amalgam_common::Error>(())
//! ```

mod coins;
mod matrix;
mod prover;
mod rows;
mod shape;
mod sparse_mask;
pub(crate) mod tensor;
#[cfg(test)]
pub(crate) mod tests;
mod verifier;
#[cfg(test)]
pub(crate) mod view;

pub(crate) use coins::Coins;
pub(crate) use matrix::{Roots, Scheme};
pub(crate) use shape::Shape;

pub use crate::code::Code;
use crate::error::{Error, Result};
use crate::field::{Scalar, Table};
use crate::poly::evaluate;
use crate::soundness::Soundness;
use crate::symmetric::{ProofReader, ProofWriter, Transcript};
use crate::workers::{Effort, Workers};
use tensor::Tensor;

const MAX_VARIABLES: usize = 32;

/// Each set of columns gets this many bits more than the whole, so that up to three add up to less.
pub(crate) const SPARE_BITS: u32 = 2;

/// The parameters and the code for polynomials of one size. Both parties make the same.
pub struct Brakedown<F> {
    tensor: Tensor<F>,
    variables: usize,
    workers: Workers,
}

/// What the prover keeps of a commitment. It opens once, because a second opening would not hide.
pub struct Secret<F: Scalar> {
    committed: prover::Committed<F>,
    values: Table<F>,
    shape: Shape,
}

/// What the verifier keeps of a commitment.
pub struct Commitment(matrix::Roots, Shape);

impl<F: Scalar> Brakedown<F> {
    /// For polynomials in this many variables, with at least `security` bits of soundness. A field
    /// of under 120 bits is refused. One without an FFT can only have the Spielman code, and then
    /// does not [hide](Self::hides).
    pub fn new(variables: usize, code: Code, security: u32, workers: Workers) -> Result<Self> {
        F::require_large()?;
        if variables > MAX_VARIABLES {
            return Err(Error::Usage(format!("{variables} variables: the limit is {MAX_VARIABLES}")));
        }
        let shape =
            |hides| tensor::best_shape::<F>(1 << variables, code, security.min(128) + SPARE_BITS, hides);
        let has_fft = shape(true).mask.is_none_or(|mask| F::twiddles(mask.columns.ilog2()).is_some());
        let scheme = Self { tensor: Tensor::new(shape(has_fft))?, variables, workers };
        scheme.soundness().require(security).map(|_| scheme)
    }

    /// Whether a commitment and its opening reveal only the value.
    pub fn hides(&self) -> bool {
        self.tensor.shape().code == Code::ReedSolomon || self.tensor.shape().mask.is_some()
    }

    /// The chance that an opening to a wrong value passes.
    pub fn soundness(&self) -> Soundness {
        let mut soundness = Soundness::default();
        self.tensor.shape().add_soundness::<F>(&mut soundness);
        soundness.add("the size of the field", 1, F::size_bits());
        soundness
    }

    /// Sends a commitment to the polynomial with these values on the cube. Bit `i` of a value's place is
    /// variable `i`, and the values beyond the end are zero.
    pub fn commit(&self, writer: &mut ProofWriter, values: &[F]) -> Result<Secret<F>> {
        if values.len() as u64 > 1 << self.variables {
            return Err(Error::Usage(format!(
                "{} values are too many for {} variables",
                values.len(),
                self.variables
            )));
        }
        self.bind(writer.transcript());
        let effort = Effort { workers: self.workers.clone(), low_memory: false };
        let committed = self.tensor.commit(writer, &mut Coins::fresh()?, values, &effort)?;
        Ok(Secret { committed, values: Table::copy_of(values)?, shape: self.tensor.shape().clone() })
    }

    /// Reads a commitment.
    pub fn receive(&self, reader: &mut ProofReader) -> Result<Commitment> {
        self.bind(reader.transcript());
        Ok(Commitment(self.tensor.receive(reader)?, self.tensor.shape().clone()))
    }

    /// Sends a proof of the polynomial's value at `point`, and returns that value, which it does not
    /// send. With the Spielman code about one call in 10^10 fails, and the proof must then be begun afresh.
    pub fn open(&self, writer: &mut ProofWriter, secret: Secret<F>, point: &[F]) -> Result<F> {
        let padded = self.padded(&secret.shape, point)?;
        let value = evaluate(&secret.values, point);
        self.bind_claim(writer.transcript(), &secret.committed.roots(), point, value);
        writer.send("blinding value", &[self.tensor.blinding_value(&secret.committed, &padded)]);
        let opened = self.tensor.open(writer, (secret.committed, &secret.values), &padded, &self.workers)?;
        opened
            .map(|_| value)
            .ok_or_else(|| Error::System("no draw of columns would hide the polynomial; commit again".into()))
    }

    /// Reads a proof that the polynomial has `value` at `point`. A wrong one is [`Error::Rejected`].
    pub fn verify(
        &self,
        reader: &mut ProofReader,
        commitment: Commitment,
        point: &[F],
        value: F,
    ) -> Result<()> {
        let padded = self.padded(&commitment.1, point)?;
        self.bind_claim(reader.transcript(), &commitment.0, point, value);
        let blinding: F = reader.receive("blinding value", 1)?[0];
        let [epsilon, product] = self.tensor.verify(reader, &commitment.0, &padded, &self.workers)?;
        if product != blinding + epsilon * value {
            return Err(Error::Rejected("the polynomial has another value".into()));
        }
        Ok(())
    }

    fn bind(&self, transcript: &mut Transcript) {
        transcript.bind("commitment field", &F::identity());
        transcript.bind("commitment variables", &[self.variables as u8]);
        self.tensor.shape().bind(transcript);
    }

    /// An opening may be in another proof than its commitment, so it binds that too.
    fn bind_claim(&self, transcript: &mut Transcript, roots: &Roots, point: &[F], value: F) {
        self.bind(transcript);
        roots.bind(transcript);
        transcript.bind_elements("point and value", &[point, &[value]].concat());
    }

    /// A small polynomial lies at the start of a longer row, where the other variables are 0.
    fn padded(&self, shape: &Shape, point: &[F]) -> Result<Vec<F>> {
        if point.len() != self.variables || shape != self.tensor.shape() {
            return Err(Error::Usage("the point or the commitment is for other parameters".into()));
        }
        Ok(point.iter().copied().chain(std::iter::repeat(F::NOUGHT)).take(tensor::variables(shape)).collect())
    }
}
