use super::view::{View, fixed_transcript};
use super::*;
use crate::code::spielman;
use crate::field::curves::{Bls12381, Bn254};
use crate::field::scalar::tests::{Fp64, Fp127, scalars};
use crate::field::{Binary128, Binary256};

/// Insecure shapes, small enough for linear algebra on their whole view.
pub(crate) fn toy(code: Code, rows: usize, row_len: usize) -> Shape {
    match code {
        Code::ReedSolomon => {
            Shape { code, rows, row_len, columns: (4 * row_len).next_power_of_two(), opened: 2, mask: None }
        }
        Code::Spielman => {
            let mask = Some(toy(Code::ReedSolomon, rows, 9).into());
            Shape { code, rows, row_len, columns: spielman::codeword_len(row_len), opened: 2, mask }
        }
    }
}

fn an_opening_hides_every_difference_between_matrices_and_needs_each_mask<F: Scalar>() {
    // Only from rows of 32 on is the Spielman code more than its base case.
    for (code, randoms, variables) in
        [(Code::ReedSolomon, "witness", 4), (Code::Spielman, "cells", 4), (Code::Spielman, "cells", 7)]
    {
        let len = 1 << variables;
        let (tensor, point) = (Tensor::<F>::new(toy(code, 6, len / 4)).unwrap(), scalars(1, variables));
        let open = |writer: &mut ProofWriter, coins: &mut Coins<F>, values: &[F]| {
            let committed = tensor.commit(writer, coins, values, &Effort::default()).unwrap();
            tensor.open(writer, (committed, values), &point, &Workers::default()).unwrap().unwrap();
        };
        let (view, unit) = (View::new(&open, &[]), |at: usize| {
            (0..len).map(|i| F::point((i == at).into())).collect::<Vec<_>>()
        });
        let (directions, secrets) =
            (view.directions(&[]), (0..len).map(|at| view.between(&unit(at), &[])).collect::<Vec<_>>());
        assert_eq!(directions, view.directions(&scalars(2, len)));
        assert!(view.hides(&directions, |_, _| true, &secrets));
        for mask in ["first blinding row", "second blinding row", randoms] {
            assert!(!view.hides(&directions, |name, _| name != mask, &secrets), "{code} without the {mask}");
        }
    }
}

fn the_random_coefficients_hide_the_cells_of_a_mask<F: Scalar>() {
    // The cells' own commitment, of which the last row is random and blinds the one combination.
    let scheme = Scheme::<F>::new(toy(Code::ReedSolomon, 3, 9), ["mask"; 2]).unwrap();
    let open = |writer: &mut ProofWriter, coins: &mut Coins<F>, cells: &[F]| {
        let blinding = coins.draw("blinding", 9);
        let committed = scheme.commit(writer, coins, cells, blinding, &Effort::default()).unwrap();
        scheme.open(writer, (committed, cells), &[scalars(1, 3)], &Workers::default()).unwrap().unwrap();
    };
    let (view, cells) = (View::new(&open, &scalars(0, 18)), |seed| scalars(seed, 18));
    let (directions, secrets) = (
        view.directions(&cells(0)),
        (1..19).map(|seed| view.between(&cells(seed), &cells(0))).collect::<Vec<_>>(),
    );
    assert!(
        view.hides(&directions, |_, _| true, &secrets)
            && !view.hides(&directions, |name, _| name != "mask", &secrets)
    );
}

fn salts_are_fresh_for_every_column_and_every_commitment<F: Scalar>() {
    let (scheme, mut salts) =
        (Scheme::<F>::new(toy(Code::Spielman, 3, 4), ["witness", "mask"]).unwrap(), Vec::new());
    for _ in 0..2 {
        let mut writer = ProofWriter::new(fixed_transcript());
        let committed = scheme
            .commit(&mut writer, &mut Coins::fresh().unwrap(), &[], Vec::new().into(), &Effort::default())
            .unwrap();
        scheme.open(&mut writer, (committed, &[]), &[scalars(1, 3)], &Workers::default()).unwrap().unwrap();
        let (log, proof) = (std::mem::take(&mut writer.log), writer.finish());
        salts.extend(
            log.into_iter()
                .filter(|(label, _)| label.ends_with("salts"))
                .flat_map(|(_, range)| proof[range].as_chunks::<16>().0.to_vec()),
        );
    }
    assert_eq!(salts.iter().collect::<std::collections::HashSet<_>>().len(), 8);
}

fn columns_that_do_not_peel_are_neither_opened_nor_accepted<F: Scalar>() {
    // With one cell in each third, any two positions share all their cells.
    let shape = Shape { mask: Some(toy(Code::ReedSolomon, 3, 3).into()), ..toy(Code::Spielman, 3, 4) };
    let (scheme, weights, workers) =
        (Scheme::<F>::new(shape, ["witness", "mask"]).unwrap(), [scalars(1, 3)], Workers::default());
    let mut writer = ProofWriter::new(Transcript::new("test"));
    let committed = scheme
        .commit(&mut writer, &mut Coins::fresh().unwrap(), &[], vec![F::UNIT; 12].into(), &Effort::default())
        .unwrap();
    assert!(
        scheme.open(&mut writer, (committed, &[]), &weights, &workers).unwrap().is_none()
            && writer.log.iter().all(|(label, _)| !label.ends_with("columns"))
    );
    // The soundness charges for four.
    assert_eq!(writer.transcript().steps.iter().filter(|step| *step == "?witness positions").count(), 4);
    let proof = writer.finish();
    let mut reader = ProofReader::new(Transcript::new("test"), &proof);
    let roots = scheme.receive(&mut reader).unwrap();
    assert_eq!(
        scheme.verify(&mut reader, &roots, &weights, &workers),
        Err(Error::Rejected("no draw of columns peels".into()))
    );
}

fn round_trip<F: Scalar>(variables: usize, len: usize, code: Code, security: u32) -> bool {
    let scheme =
        Brakedown::<F>::new(variables, code, security, Workers::new(2.try_into().unwrap()).unwrap()).unwrap();
    let (values, point, mut writer) =
        (scalars(1, len), scalars(2, variables), ProofWriter::new(Transcript::new("test")));
    let secret = scheme.commit(&mut writer, &values).unwrap();
    let (value, proof) = (scheme.open(&mut writer, secret, &point).unwrap(), writer.finish());
    assert!(
        value == F::dot(&values, &crate::poly::eq_table(&point))
            && proof.len() <= scheme.tensor.shape().most_bytes::<F>(2) + F::BYTES
    );
    let verify = |value| {
        let mut reader = ProofReader::new(Transcript::new("test"), &proof);
        let commitment = scheme.receive(&mut reader)?;
        scheme.verify(&mut reader, commitment, &point, value).and_then(|()| reader.finish())
    };
    assert!(verify(value).is_ok() && matches!(verify(value + F::UNIT), Err(Error::Rejected(_))));
    scheme.hides()
}

#[test]
fn any_large_field_commits_and_those_with_an_fft_hide() {
    for code in [Code::ReedSolomon, Code::Spielman] {
        assert!(
            round_trip::<Bn254>(0, 1, code, 128)
                && round_trip::<Bn254>(5, 20, code, 100)
                && round_trip::<Bls12381>(16, 50_000, code, 128)
                && round_trip::<Binary128>(16, 50_000, code, 100)
                && round_trip::<Binary256>(7, 100, code, 128)
        );
    }
    assert!(!round_trip::<Fp127>(15, 1 << 15, Code::Spielman, 100));
    let refusal = |result: Result<()>, cause: &str| assert!(result.unwrap_err().to_string().contains(cause));
    refusal(
        Brakedown::<Fp127>::new(4, Code::ReedSolomon, 100, Workers::default()).map(drop),
        "without that FFT",
    );
    refusal(
        Brakedown::<Fp127>::new(4, Code::Spielman, 128, Workers::default()).map(drop),
        "limited by the size of the field",
    );
    refusal(
        Brakedown::<Fp64>::new(4, Code::Spielman, 40, Workers::default()).map(drop),
        "a field of 64 bits",
    );
}

fn a_prover_that_claims_another_value_for_honest_rows_is_rejected<F: Scalar>() {
    // With fixed challenges the rows and columns pass, and only the last equation is left.
    let (scheme, point) =
        (Brakedown::<F>::new(2, Code::ReedSolomon, 40, Workers::default()).unwrap(), scalars(1, 2));
    let mut writer = ProofWriter::new(fixed_transcript());
    let secret = scheme.commit(&mut writer, &scalars(2, 4)).unwrap();
    let (value, proof) = (scheme.open(&mut writer, secret, &point).unwrap(), writer.finish());
    let mut reader = ProofReader::new(fixed_transcript(), &proof);
    let commitment = scheme.receive(&mut reader).unwrap();
    assert_eq!(
        scheme.verify(&mut reader, commitment, &point, value + F::UNIT),
        Err(Error::Rejected("the polynomial has another value".into()))
    );
}

#[test]
fn the_opened_columns_are_those_of_the_proven_bounds() {
    assert_eq!(
        Shape::reed_solomon(1, (1 << 20) - 189, 128),
        Shape {
            code: Code::ReedSolomon,
            rows: 1,
            row_len: (1 << 20) - 189,
            columns: 1 << 22,
            opened: 189,
            mask: None
        }
    );
    // 3,758 at a distance of exactly 0.07, and 59 more for the draws.
    assert_eq!(
        [false, true].map(|hides| Shape::spielman(1, 1 << 14, 128, hides).unwrap().opened),
        [3_755, 3_814]
    );
    assert_eq!(Shape::spielman(1, 1 << 13, 128, false), None);
}

fn an_opening_in_a_later_proof_binds_its_roots_and_its_claim<F: Scalar>() {
    let scheme = Brakedown::<F>::new(2, Code::Spielman, 40, Workers::default()).unwrap();
    let ([mut first, mut second], point) =
        ([(); 2].map(|()| ProofWriter::new(Transcript::new("test"))), scalars(1, 2));
    let secret = scheme.commit(&mut first, &scalars(2, 4)).unwrap();
    let value = scheme.open(&mut second, secret, &point).unwrap();
    let steps = second.transcript().steps.join(", ");
    let start = "=commitment field, =commitment variables, =code, =shape, =code, =shape, =root, =root, =point and value, \
                 >blinding value, ?evaluation, ?proximity";
    assert!(steps.starts_with(start), "{steps}");
    let [first, second] = [first, second].map(ProofWriter::finish);
    let commitment = scheme.receive(&mut ProofReader::new(Transcript::new("test"), &first)).unwrap();
    assert_eq!(
        scheme.verify(&mut ProofReader::new(Transcript::new("test"), &second), commitment, &point, value),
        Ok(())
    );
}

crate::testing::in_both_characteristics!(
    an_opening_hides_every_difference_between_matrices_and_needs_each_mask,
    the_random_coefficients_hide_the_cells_of_a_mask,
    salts_are_fresh_for_every_column_and_every_commitment,
    columns_that_do_not_peel_are_neither_opened_nor_accepted,
    a_prover_that_claims_another_value_for_honest_rows_is_rejected,
    an_opening_in_a_later_proof_binds_its_roots_and_its_claim,
);
