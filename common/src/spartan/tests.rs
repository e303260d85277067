//! At toy sizes: exact hiding, and for each check a cheat that only it can catch.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::*;
use crate::commit::Coins;
use crate::commit::tests::toy;
use crate::commit::view::{View, fixed_transcript};
use crate::error::Error;
use crate::field::Binary128;
use crate::field::curves::Bn254;
use crate::rank1::toy::{PUBLIC_LEN, invalid, system, valid};
use crate::symmetric::{ProofReader, ProofWriter};
use crate::workers::Workers;

const CODES: [Code; 2] = [Code::ReedSolomon, Code::Spielman];

fn parameters(code: Code) -> Parameters {
    Parameters {
        outer_rounds: 2,
        witness: toy(code, 6, 4),
        pads: toy(Code::ReedSolomon, 2, Pads::new(2, 4).len),
    }
}

fn run<F: Scalar>(code: Code, writer: &mut ProofWriter, coins: &mut Coins<F>, z: &[F]) {
    let (system, (public, witness)) = (system(), z.split_at(PUBLIC_LEN));
    let read = |matrix, start, out: &mut [F]| system.apply(matrix, z, start, out);
    let assignment =
        Assignment { public, witness, outer: &|prover, rounds| prover.prove_columns(rounds, 4, &read) };
    assert!(
        prove(
            writer,
            coins,
            &parameters(code),
            &system,
            assignment,
            (&Default::default(), &Default::default())
        )
        .unwrap()
    );
}

fn the_view_hides_the_witness_exactly_and_needs_every_mask<F: Scalar>() {
    for code in CODES {
        let prover = |writer: &mut ProofWriter, coins: &mut Coins<F>, z: &[F]| run(code, writer, coins, z);
        let view = View::new(&prover, &valid(0));
        let directions = view.directions(&valid(0));
        assert_eq!(directions, view.directions(&valid(1)));
        // The products of pads are no masks, but secrets that must be hidden too.
        let products = directions
            .iter()
            .zip(&view.coins)
            .filter(|(_, coin)| coin.0 == "products")
            .map(|(secret, _)| secret.clone());
        let secrets: Vec<_> =
            (1..25).map(|seed| view.between(&valid(seed), &valid(0))).chain(products).collect();
        let hides = |is_off: &dyn Fn(&str, usize) -> bool| {
            view.hides(&directions, |name, i| name != "products" && !is_off(name, i), &secrets)
        };
        assert!(secrets.len() == 26 && hides(&|_, _| false), "{code}");

        let columns = if code == Code::Spielman { "cells" } else { "witness" };
        for mask in ["first blinding row", "second blinding row", "pad blinding row", "pads", columns] {
            assert!(!hides(&|name, _| name == mask), "{code} without the {mask}");
        }
        // The first outer value is 0 for every valid witness. The last pad is `y`.
        for pad in 1..=parameters(code).pad_places().y {
            assert!(!hides(&|name, i| (name, i) == ("pad", pad)), "{code} without pad {pad}");
        }
    }
}

/// A proof under fixed challenges, which a cheat can then mend message by message.
#[derive(Clone)]
struct Forgery<F> {
    code: Code,
    proof: Vec<u8>,
    log: Vec<(String, Range<usize>)>,
    /// `p`, and its blinding row.
    pads: [Vec<F>; 2],
}

impl<F: Scalar> Forgery<F> {
    /// From the honest prover, with `errors` added to the two products of pads.
    fn new(code: Code, z: &[F], errors: [F; 2]) -> Self {
        let (pads, mut coins) = (Rc::new(RefCell::new([Vec::new(), Vec::new()])), Coins::fresh().unwrap());
        let seen = pads.clone();
        coins.rig = Some(Box::new(move |name, values| {
            values
                .iter_mut()
                .zip(errors)
                .filter(|_| name == "products")
                .for_each(|(value, error)| *value += error);
            match name {
                "pad" | "products" => seen.borrow_mut()[0].extend(&*values),
                "pad blinding row" => seen.borrow_mut()[1].extend(&*values),
                _ => {}
            }
        }));
        let mut writer = ProofWriter::new(fixed_transcript());
        run(code, &mut writer, &mut coins, z);
        Self { code, log: std::mem::take(&mut writer.log), proof: writer.finish(), pads: pads.take() }
    }

    fn of(code: Code, z: &[F]) -> Self {
        Self::new(code, z, [F::NOUGHT; 2])
    }

    /// Adds `amount` to element `place` of the messages with this label, taken together.
    fn plus(&self, label: &str, place: usize, amount: F) -> Self {
        let mut starts = self
            .log
            .iter()
            .filter(|(own, _)| own == label)
            .flat_map(|(_, range)| range.clone().step_by(F::BYTES));
        let (start, mut changed) = (starts.nth(place).unwrap(), self.clone());
        let sum = F::decode(&self.proof[start..][..F::BYTES]).unwrap() + amount;
        changed.proof[start..][..F::BYTES].copy_from_slice(F::bytes(&[sum]));
        changed
    }

    /// The five constraints at the committed pads, and `⟨c, s⟩`. The opening of the witness passes.
    fn residues(&self) -> Vec<F> {
        let (mut reader, parameters) =
            (ProofReader::new(fixed_transcript(), &self.proof), parameters(self.code));
        let (record, ..) = verifier::read_record(
            &mut reader,
            &parameters,
            &system::<F>(),
            &valid(0)[..PUBLIC_LEN],
            &Workers::default(),
        )
        .unwrap();
        let residues = record
            .constraints(parameters.pad_places())
            .map(|own| own.constant + F::dot(&own.weights, &self.pads[0]));
        let combined = record.combined(parameters.pad_places(), reader.transcript());
        [
            &residues[..],
            &[F::dot(&combined.weights, &self.pads[1]) - reader.receive::<F>("pad value", 1).unwrap()[0]],
        ]
        .concat()
    }

    /// Lies in one element so that `residue` becomes zero.
    fn mending(&self, residue: usize, label: &str, place: usize) -> Self {
        let before = self.residues()[residue];
        let slope = self.plus(label, place, F::UNIT).residues()[residue] - before;
        let mended = self.plus(label, place, -before * slope.reciprocal());
        if residue == 5 { mended } else { mended.mending(5, "pad value", 0) }
    }

    fn verdict(&self) -> Result<()> {
        let mut reader = ProofReader::new(fixed_transcript(), &self.proof);
        verify(
            &mut reader,
            &parameters(self.code),
            &system::<F>(),
            &valid(0)[..PUBLIC_LEN],
            &Workers::default(),
        )
        .and_then(|()| reader.finish())
    }

    #[track_caller]
    fn assert_breaks_only(&self, constraint: usize) {
        let broken: Vec<_> = self
            .residues()
            .iter()
            .enumerate()
            .filter(|(_, residue)| **residue != F::NOUGHT)
            .map(|(i, _)| i)
            .collect();
        assert_eq!((broken, self.verdict()), (vec![constraint], rejected("the sum-checks do not hold")));
    }
}

fn rejected(reason: &str) -> Result<()> {
    Err(Error::Rejected(reason.into()))
}

fn a_lie_that_is_carried_on_breaks_the_next_constraint_and_no_other<F: Scalar>() {
    for code in CODES {
        assert_eq!(Forgery::<F>::of(code, &valid(3)).verdict(), Ok(()));
        let plain = Forgery::<F>::of(code, &invalid());
        plain.assert_breaks_only(0);
        let through_c = plain.mending(0, "claims", 2);
        through_c.assert_breaks_only(1);
        let through_v = through_c.mending(1, "value", 0);
        through_v.assert_breaks_only(4);
        // It would go through σ too, were that sent after the challenge that it is tested with.
        assert_eq!(through_v.mending(4, "blinding value", 0).verdict(), Ok(()));
    }
}

fn a_wrong_product_of_pads_breaks_one_of_its_two_constraints<F: Scalar>() {
    for code in CODES {
        let wrong = Forgery::<F>::new(code, &valid(0), [F::NOUGHT, F::UNIT]);
        wrong.assert_breaks_only(3);
        wrong.mending(3, "alpha", 0).assert_breaks_only(2);
    }
}

fn record_of<F: Scalar>(reader: &mut ProofReader, code: Code) -> super::constraints::Record<F> {
    let (public, workers) = (&valid(0)[..2], &Workers::default());
    verifier::read_record(reader, &parameters(code), &system::<F>(), public, workers).unwrap().0
}

fn a_lie_that_is_carried_into_a_row_is_caught_by_its_columns<F: Scalar>() {
    for code in CODES {
        let through_v = Forgery::<F>::of(code, &invalid()).mending(0, "claims", 2).mending(1, "value", 0);
        // The same change of `⟨u1, q2⟩` as the lie needs, in the row's first entry.
        let mut reader = ProofReader::new(fixed_transcript(), &through_v.proof);
        let record = record_of::<F>(&mut reader, code);
        let amount =
            through_v.residues()[4] * crate::poly::eq_table(&record.inner.point[..2])[0].reciprocal();
        let (first, row_len) = if code == Code::ReedSolomon { (2, 6) } else { (0, 4) };
        assert_eq!(
            through_v.plus("witness row", first, amount).verdict(),
            rejected("row 1 of the witness differs from the opened columns")
        );

        let honest = Forgery::<F>::of(code, &valid(0));
        assert_eq!(
            honest.plus("witness row", row_len, F::UNIT).verdict(),
            rejected("row 2 of the witness differs from the opened columns")
        );

        // The pad of `v` has a weight in the combined constraint, so its entry can absorb any error.
        let (plain, places) = (Forgery::<F>::of(code, &invalid()), parameters(code).pad_places());
        let mut reader = ProofReader::new(fixed_transcript(), &plain.proof);
        let record = record_of::<F>(&mut reader, code);
        let combined = record.combined(places, reader.transcript());
        let epsilon_3: F =
            reader.receive::<F>("pad value", 1).map(|_| reader.transcript().challenge("pad row")).unwrap();
        let error = epsilon_3 * (combined.constant + F::dot(&combined.weights, &plain.pads[0]));
        let through_row =
            plain.plus("pads row", 2 + places.value, -error * combined.weights[places.value].reciprocal());
        assert_eq!(through_row.verdict(), rejected("row 1 of the pads differs from the opened columns"));
    }
}

fn a_lie_in_the_masks_combination_is_caught_by_the_masks_columns<F: Scalar>() {
    // Each position has one cell from each third. So this changes the cells and no position's mask.
    let honest = Forgery::<F>::of(Code::Spielman, &valid(0));
    for row in 0..2 {
        let lie = (0..6).fold(honest.clone(), |lie, cell| {
            lie.plus("mask row", 11 * row + 2 + cell, if cell < 3 { F::UNIT } else { -F::UNIT })
        });
        assert_eq!(
            lie.verdict(),
            rejected(&format!("row {} of the mask differs from the opened columns", row + 1))
        );
    }
}

fn columns_that_fit_the_rows_but_not_the_root_are_caught<F: Scalar>() {
    for (code, name) in [
        (Code::ReedSolomon, "witness"),
        (Code::Spielman, "witness"),
        (Code::Spielman, "mask"),
        (Code::ReedSolomon, "pads"),
    ] {
        let mut forgery = Forgery::<F>::of(code, &valid(0));
        let (_, root) = forgery.log.iter().find(|(label, _)| *label == format!("{name} root")).unwrap();
        forgery.proof[root.start] ^= 1;
        assert_eq!(
            forgery.verdict(),
            rejected(&format!("the opened columns of the {name} are not the committed ones"))
        );
    }
}

fn errors_in_two_constraints_do_not_cancel<F: Scalar>() {
    for code in CODES {
        let (plain, total) = (Forgery::<F>::of(code, &invalid()), |forgery: &Forgery<F>| {
            forgery.residues()[..5].iter().fold(F::NOUGHT, |sum, &own| sum + own)
        });
        let slope = total(&plain.plus("claims", 2, F::UNIT)) - total(&plain);
        let balanced = plain.plus("claims", 2, -total(&plain) * slope.reciprocal());
        assert_eq!(
            (total(&balanced), balanced.verdict()),
            (F::NOUGHT, rejected("the sum-checks do not hold"))
        );
    }
}

fn every_element_that_is_sent_differs_between_two_proofs<F: Scalar>() {
    for code in CODES {
        let [first, second] = [(); 2].map(|()| Forgery::<F>::of(code, &valid(0)));
        for (label, range) in first.log.iter().filter(|(label, _)| !label.ends_with("paths")) {
            let mut pairs =
                first.proof[range.clone()].chunks(F::BYTES).zip(second.proof[range.clone()].chunks(F::BYTES));
            assert!(pairs.all(|(a, b)| a != b), "{label}");
        }
    }
}

fn both_parties_take_their_steps_in_the_order_of_the_protocol<F: Scalar>() {
    let opened = |name: &str| format!(">{name} columns, >{name} salts, >{name} paths");
    for code in CODES {
        let mask = |steps: &str| if code == Code::Spielman { format!("{steps}, ") } else { String::new() };
        let expected = [
            format!(
                "=field, =outer rounds, =code, =shape, {}=code, =shape, =public values",
                mask("=code, =shape")
            ),
            format!("{}>witness root, >pads root, ?tau", mask(">mask root")),
            [">outer round, ?outer round"; 2].join(", "),
            ">claims, ?rho".into(),
            [">inner round, ?inner round"; 4].join(", "),
            ">value, ?product, >alpha, >blinding value, ?evaluation, ?proximity, >witness row, >witness row"
                .into(),
            format!("{}?witness positions", mask(">mask row, >mask row")),
            format!("{}{}", mask("?mask positions"), opened("witness")),
            format!(
                "{}?constraints, >pad value, ?pad row, >pads row, ?pads positions",
                mask(&opened("mask"))
            ),
            opened("pads"),
        ];
        let mut writer = ProofWriter::new(fixed_transcript());
        run::<F>(code, &mut writer, &mut Coins::fresh().unwrap(), &valid(0));
        let (steps, proof) = (writer.transcript().steps.clone(), writer.finish());
        let mut reader = ProofReader::new(fixed_transcript(), &proof);
        verify(&mut reader, &parameters(code), &system::<F>(), &valid(0)[..PUBLIC_LEN], &Workers::default())
            .unwrap();
        assert_eq!(
            [steps.join(", "), reader.transcript().steps.join(", ")],
            [expected.join(", "), expected.join(", ")]
        );
    }
}

#[test]
fn the_parameters_of_version_1_are_the_same_on_every_platform() {
    // They come from logarithms in floating point, and a proof verifies only under its own.
    let mut transcript = Transcript::new("test");
    for (code, security) in
        CODES.into_iter().flat_map(|code| (40..=128).map(move |security| (code, security)))
    {
        for len in (0..=26).step_by(2).map(|log| 1 << log) {
            let parameters = Parameters::new::<Bn254>(len, len, code, security);
            [parameters.witness, parameters.pads].iter().for_each(|shape| shape.bind(&mut transcript));
        }
    }
    assert_eq!(transcript.positions("digest", 2, 1 << 30), [67_891_228, 1_013_137_208]);
    for (code, security) in
        CODES.into_iter().flat_map(|code| (40..=128).map(move |security| (code, security)))
    {
        for len in (0..=28).step_by(2).map(|log| 1 << log) {
            let parameters = Parameters::new::<Binary128>(len, len, code, security);
            assert!(security != 100 || parameters.soundness::<Binary128>().bits() >= 100);
            [parameters.witness, parameters.pads].iter().for_each(|shape| shape.bind(&mut transcript));
        }
    }
    assert_eq!(transcript.positions("digest", 2, 1 << 30), [651_537_728, 720_655_157]);
}

#[test]
fn real_parameters_reach_their_security_within_the_size_targets() {
    for (code, most) in [(Code::ReedSolomon, 2_000_000), (Code::Spielman, 8_500_000)] {
        assert!(Parameters::new::<Bn254>(1 << 20, 1 << 20, code, 128).most_bytes::<Bn254>() < most);
        for (len, security) in [(0, 128), (1, 40), (1000, 100), (1 << 20, 128), (1 << 26, 128)] {
            let bits = Parameters::new::<Bn254>(len, len, code, security).soundness::<Bn254>().bits();
            assert!((security..=security + 1).contains(&bits), "{bits} bits for {security}");
        }
    }
}

#[test]
fn the_size_of_the_field_counts_against_each_commitment_and_each_round() {
    let parameters = Parameters::new::<Binary128>(1 << 10, 1 << 13, Code::ReedSolomon, 100);
    let columns = parameters.witness.columns + parameters.pads.columns;
    let chances = parameters.soundness::<Binary128>().chances("the size of the field", 128.0);
    assert_eq!(chances as usize, columns + 4 * 10 + 2 * 13 + 8);
}

crate::testing::in_both_characteristics!(
    the_view_hides_the_witness_exactly_and_needs_every_mask,
    a_lie_that_is_carried_on_breaks_the_next_constraint_and_no_other,
    a_wrong_product_of_pads_breaks_one_of_its_two_constraints,
    a_lie_that_is_carried_into_a_row_is_caught_by_its_columns,
    a_lie_in_the_masks_combination_is_caught_by_the_masks_columns,
    columns_that_fit_the_rows_but_not_the_root_are_caught,
    errors_in_two_constraints_do_not_cancel,
    every_element_that_is_sent_differs_between_two_proofs,
    both_parties_take_their_steps_in_the_order_of_the_protocol,
);
