//! The sum-check protocol, for sums of products of multilinear polynomials, in any characteristic.
//!
//! It reduces a claim about a sum over the cube to one about the value at a random point, which the
//! caller must then check. Round `i` fixes variable `i`, which is bit `i` of a value's place. Its
//! message is the round's polynomial at 0 and at the field's points 2 to `degree`. The value at 1 is
//! what the running claim leaves. On its own the protocol hides nothing.
//!
//! The provers follow "Speeding Up Sum-Check Proving", by Dao, DeStefano, Bagad, Domb and Thaler.
//!
//! ```
//! use amalgam_common::sumcheck::{self, Products};
//! use amalgam_common::{ProofReader, ProofWriter, Transcript, Workers};
//! use ark_bn254::Fr;
//!
//! // 1·5 + 2·6 + 3·7 + 4·8
//! let tables = [[1, 2, 3, 4], [5, 6, 7, 8]].map(|table| table.map(Fr::from).to_vec());
//! let products = Products::new(2, tables.into(), vec![(Fr::from(1), vec![0, 1])])?;
//! let mut writer = ProofWriter::new(Transcript::new("example"));
//! let proved = sumcheck::prove(&mut writer, products, Fr::from(70), &Workers::default())?;
//!
//! let proof = writer.finish();
//! let mut reader = ProofReader::new(Transcript::new("example"), &proof);
//! let (point, value) = sumcheck::verify(&mut reader, 2, 2, Fr::from(70))?;
//! assert!(point == proved.point && value == proved.values[0] * proved.values[1]);
//! reader.finish()?;
//! # Ok::<(), amalgam_common::Error>(())
//! ```

mod bits;
#[cfg(test)]
mod equivalence;
mod gates;
mod grid;
mod products;
mod prover;
mod rounds;
#[cfg(any(test, feature = "measure"))]
mod skip;
mod small;
#[cfg(any(test, feature = "measure"))]
pub(crate) mod stored;
mod sweep;
mod tables;
#[cfg(test)]
mod tests;
#[cfg(any(test, feature = "measure"))]
pub(crate) mod textbook;

pub(crate) use gates::Gates;
#[cfg(any(test, feature = "measure"))]
pub(crate) use gates::gate_terms;
pub use products::Products;
pub(crate) use prover::Prover;
pub(crate) use rounds::{Exchange, Rounds};
pub(crate) use tables::{Source, Values};

use crate::error::{Error, Result};
use crate::field::{Scalar, engine};
use crate::poly::Nodes;
use crate::symmetric::{ProofReader, ProofWriter, Transcript};
use crate::workers::{Effort, Workers};

/// The most variables, and the highest degree.
const MAX_VARIABLES: usize = 40;
const MAX_DEGREE: usize = 1 << 10;

/// Where a sum-check has ended.
#[non_exhaustive]
pub struct Proved<F> {
    /// The random point.
    pub point: Vec<F>,
    /// Each table's polynomial at that point.
    pub values: Vec<F>,
}

/// Proves that `products` add up to `sum` over the cube. The transcript must already bind the
/// polynomials, by commitments or otherwise. A field of under 120 bits is refused.
pub fn prove<F: Scalar>(
    writer: &mut ProofWriter,
    products: Products<F>,
    sum: F,
    workers: &Workers,
) -> Result<Proved<F>> {
    let variables = products.variables();
    begin(writer.transcript(), variables, products.degree(), sum)?;
    let (mut point, effort) = (Vec::new(), Effort { workers: workers.clone(), low_memory: false });
    let mut exchange = |message: &[F]| {
        writer.send("sum-check round", message);
        *point.push_mut(writer.transcript().challenge("sum-check challenge"))
    };
    let tables = products.tables.iter().map(|table| Source::Lent(table).into()).collect();
    let prover = Prover { engine: &*engine::best(), effort: &effort };
    let values = prover.prove(Rounds::new(variables, &mut exchange), tables, &products.terms)?.to_vec();
    Ok(Proved { point, values })
}

/// Reads a proof that a polynomial of this `degree` in each of its `variables` adds up to `sum`.
/// Returns a point, and the value that it must have there for that to be true.
pub fn verify<F: Scalar>(
    reader: &mut ProofReader,
    variables: usize,
    degree: usize,
    sum: F,
) -> Result<(Vec<F>, F)> {
    begin(reader.transcript(), variables, degree, sum)?;
    let (mut point, mut claim) = (Vec::new(), sum);
    for _ in 0..variables {
        let message = reader.receive("sum-check round", degree)?;
        point.push(reader.transcript().challenge("sum-check challenge"));
        let (of_claim, of_message) = round_weights(degree, point[point.len() - 1]);
        claim = claim * of_claim + F::dot(&message, &of_message);
    }
    Ok((point, claim))
}

/// The next claim is linear in the running one and in the round's message. These are their weights.
pub(crate) fn round_weights<F: Scalar>(degree: usize, challenge: F) -> (F, Vec<F>) {
    let mut weights = Nodes::first(degree).weights(challenge);
    let at_one = weights.remove(1);
    weights[0] = weights[0] - at_one;
    (at_one, weights)
}

fn begin<F: Scalar>(transcript: &mut Transcript, variables: usize, degree: usize, sum: F) -> Result<()> {
    F::require_large()?;
    require_size(variables, degree)?;
    transcript.bind("sum-check field", &F::identity());
    transcript.bind("sum-check size", bytemuck::bytes_of(&[variables as u64, degree as u64]));
    transcript.bind_elements("sum-check claim", &[sum]);
    Ok(())
}

fn require_size(variables: usize, degree: usize) -> Result<()> {
    if variables > MAX_VARIABLES || !(1..=MAX_DEGREE).contains(&degree) {
        return Err(Error::Usage(format!(
            "a sum-check has at most {MAX_VARIABLES} variables, and a degree from 1 to {MAX_DEGREE}"
        )));
    }
    Ok(())
}
