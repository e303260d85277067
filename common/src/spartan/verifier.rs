//! The party that has only the public values.

use super::constraints::{Record, Rounds};
use super::{INNER_DEGREE, OUTER_DEGREE, Parameters};
use crate::commit::{Roots, Scheme};
use crate::error::{Error, Result};
use crate::field::{Scalar, engine};
use crate::poly::evaluate;
use crate::rank1::{MOST_PARTS, Matrices, combination};
use crate::symmetric::ProofReader;
use crate::workers::Workers;

/// Reads an argument that some witness satisfies `matrices`, with `public` at the start of `z`.
pub(crate) fn verify<F: Scalar>(
    reader: &mut ProofReader,
    parameters: &Parameters,
    matrices: &dyn Matrices<F>,
    public: &[F],
    workers: &Workers,
) -> Result<()> {
    let (record, pad_scheme, pad_roots) = read_record(reader, parameters, matrices, public, workers)?;
    let combined = record.combined(parameters.pad_places(), reader.transcript());
    let blinding: F = reader.receive("pad value", 1)?[0];
    let epsilon_3: F = reader.transcript().challenge("pad row");
    let row = pad_scheme.verify(reader, &pad_roots, &[vec![epsilon_3, F::UNIT]], workers)?;
    if F::dot(&combined.weights, &row) + epsilon_3 * combined.constant != blinding {
        return Err(Error::Rejected("the sum-checks do not hold".into()));
    }
    Ok(())
}

/// Reads all up to the opening of the witness, and checks that opening.
pub(super) fn read_record<F: Scalar>(
    reader: &mut ProofReader,
    parameters: &Parameters,
    matrices: &dyn Matrices<F>,
    public: &[F],
    workers: &Workers,
) -> Result<(Record<F>, Scheme<F>, Roots)> {
    let (tensor, pad_scheme) = parameters.begin(reader.transcript(), public)?;
    let (roots, pad_roots) = (tensor.receive(reader)?, pad_scheme.receive(reader)?);

    let tau = reader.transcript().challenges("tau", parameters.outer_rounds);
    let outer = read_rounds(reader, "outer round", tau.len(), OUTER_DEGREE)?;
    let claims = reader.receive("claims", 3)?;

    let rho = reader.transcript().challenge("rho");
    let inner = read_rounds(reader, "inner round", parameters.inner_rounds(), INNER_DEGREE)?;
    let value = reader.receive("value", 1)?[0];

    let product = [reader.transcript().challenge("product"), reader.receive("alpha", 1)?[0]];

    let blinding = reader.receive("blinding value", 1)?[0];
    let opened = tensor.verify(reader, &roots, &inner.point, workers)?;

    let combination = combination(&*engine::best(), matrices, (&outer.point, rho), (workers, MOST_PARTS))?;
    let (public_part, matrix_value) =
        (F::dot(&combination, public), evaluate(&combination[public.len()..], &inner.point));
    Ok((
        Record {
            tau,
            outer,
            claims,
            rho,
            public_part,
            inner,
            matrix_value,
            value,
            product,
            blinding,
            opened,
        },
        pad_scheme,
        pad_roots,
    ))
}

fn read_rounds<F: Scalar>(
    reader: &mut ProofReader,
    label: &str,
    count: usize,
    degree: usize,
) -> Result<Rounds<F>> {
    let mut rounds = Rounds { messages: Vec::new(), point: Vec::new() };
    for _ in 0..count {
        rounds.messages.push(reader.receive(label, degree)?);
        rounds.point.push(reader.transcript().challenge(label));
    }
    Ok(rounds)
}
