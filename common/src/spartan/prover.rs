//! The party that has the witness.

use zeroize::Zeroizing;

use super::Parameters;
use super::constraints::{Record, Rounds};
use crate::commit::Coins;
use crate::error::Result;
use crate::field::{Scalar, engine};
use crate::progress::Progress;
use crate::rank1::{MOST_PARTS, Matrices, combination};
use crate::sumcheck::{self, Exchange, Prover, Source, Values};
use crate::symmetric::ProofWriter;
use crate::workers::Effort;

/// Progress is told in these parts of the whole time.
const STEPS: u64 = 8;

/// Plays a sum-check's rounds, and returns its tables' last values.
type Play<'a, F> = Box<dyn FnOnce(Prover<F>, Exchange<F>) -> Result<Zeroizing<Vec<F>>> + 'a>;

/// Plays the rounds of `eq(τ, X)·(Az·Bz - Cz)(X)`, and returns the three at their challenges.
type Outer<'a, F> = &'a dyn Fn(Prover<F>, sumcheck::Rounds<F>) -> Result<Zeroizing<Vec<F>>>;

/// `z`, with the prover of the outer sum-check that suits its values.
#[derive(Clone, Copy)]
pub(crate) struct Assignment<'a, F: Scalar> {
    /// With the constant 1.
    pub(crate) public: &'a [F],
    pub(crate) witness: &'a [F],
    pub(crate) outer: Outer<'a, F>,
}

/// Sends an argument that `assignment` satisfies `matrices`.
/// Returns false if no draw of columns would hide the witness: the argument must then be dropped.
pub(crate) fn prove<F: Scalar>(
    writer: &mut ProofWriter,
    coins: &mut Coins<F>,
    parameters: &Parameters,
    matrices: &dyn Matrices<F>,
    assignment: Assignment<F>,
    (effort, progress): (&Effort, &Progress),
) -> Result<bool> {
    let (Assignment { public, witness, .. }, places) = (assignment, parameters.pad_places());
    let (engine, workers) = (&*engine::best(), &effort.workers);
    let (tensor, pad_scheme) = parameters.begin(writer.transcript(), public)?;
    progress.reach(0, STEPS)?;
    let committed = tensor.commit(writer, coins, witness, effort)?;
    progress.reach(5, STEPS)?;
    let random = coins.draw("pad", places.y + 1);
    let (p_a, p_b, y) = (random[places.claims], random[places.claims + 1], random[places.y]);
    let pads = Zeroizing::new([&random[..], &coins.derived("products", vec![p_a * p_b, y * p_b])].concat());
    let pad_blinding = coins.draw("pad blinding row", places.len);
    let committed_pads =
        pad_scheme.commit(writer, coins, &[], [&pads[..], &pad_blinding].concat().into(), effort)?;

    let send = |writer: &mut ProofWriter, label: &str, values: &[F], first_pad: usize| {
        let padded: Vec<_> =
            values.iter().zip(&pads[first_pad..]).map(|(&value, &pad)| value + pad).collect();
        writer.send(label, &padded);
        padded
    };
    let sum_check = |writer: &mut ProofWriter, label: &str, first_pad: usize, play: Play<F>| {
        let mut rounds = Rounds { messages: Vec::new(), point: Vec::new() };
        let values = play(Prover { engine, effort }, &mut |message| {
            rounds.messages.push(send(
                writer,
                label,
                message,
                first_pad + rounds.point.len() * message.len(),
            ));
            *rounds.point.push_mut(writer.transcript().challenge(label))
        });
        values.map(|values| (rounds, values))
    };

    let tau = writer.transcript().challenges("tau", parameters.outer_rounds);
    let (outer, values) = sum_check(
        writer,
        "outer round",
        0,
        Box::new(|prover, exchange| (assignment.outer)(prover, sumcheck::Rounds::weighted(&tau, exchange))),
    )?;
    let claims = send(writer, "claims", &values, places.claims);

    progress.reach(6, STEPS)?;
    let (rho, parts) = (writer.transcript().challenge("rho"), if effort.low_memory { 1 } else { MOST_PARTS });
    let combination = combination(engine, matrices, (&outer.point, rho), (workers, parts))?;
    let public_part = F::dot(&combination, public);
    let tables = vec![Values::Kept(combination.after(public.len())), Source::Lent(witness).into()];
    let (inner, values) = sum_check(
        writer,
        "inner round",
        places.inner,
        Box::new(|prover, exchange| {
            prover.prove(
                sumcheck::Rounds::new(parameters.inner_rounds(), exchange),
                tables,
                &[(F::UNIT, vec![0, 1])],
            )
        }),
    )?;
    let value = send(writer, "value", &values[1..], places.value)[0];

    progress.reach(7, STEPS)?;
    let epsilon_1: F = writer.transcript().challenge("product");
    let product = [epsilon_1, epsilon_1 * p_a + y];
    writer.send("alpha", &product[1..]);

    let blinding =
        send(writer, "blinding value", &[tensor.blinding_value(&committed, &inner.point)], places.blinding)
            [0];
    let Some(opened) = tensor.open(writer, (committed, witness), &inner.point, workers)? else {
        return Ok(false);
    };

    let record = Record {
        tau,
        outer,
        claims,
        rho,
        public_part,
        inner,
        matrix_value: values[0],
        value,
        product,
        blinding,
        opened,
    };
    let combined = record.combined(places, writer.transcript());
    writer.send("pad value", &[F::dot(&combined.weights, &pad_blinding)]);
    let weights = vec![writer.transcript().challenge("pad row"), F::UNIT];
    progress.set(STEPS, STEPS);
    Ok(pad_scheme.open(writer, (committed_pads, &[]), &[weights], workers)?.is_some())
}
