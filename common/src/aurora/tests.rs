//! At toy sizes: exact hiding, and for each check a cheat that only it can catch.

use std::collections::HashSet;

use super::constraints::{Combination, Lincheck};
use super::fri::Folded;
use super::*;
use crate::commit::Coins;
use crate::commit::view::{View, cancelling, difference, fixed_transcript, rank};
use crate::error::{Error, Result};
use crate::fft::Algorithm;
use crate::fft::novel::{Transforms, basis_value, basis_values};
use crate::field::binary::{bulk, cantor};
use crate::field::scalar::tests::scalars;
use crate::field::{Binary128, Binary256, Kernels, Table};
use crate::progress::Progress;
use crate::rank1::toy::{PUBLIC_LEN, system, valid};
use crate::symmetric::{ProofReader, ProofWriter, Transcript};
use crate::workers::Workers;

type F = Binary128;

/// The points of `H` and of `L`, and the degree that is tested.
const T: usize = 16;
const POINTS: usize = 128;
const DEGREE: usize = 24;

const TERMS: [&str; 10] = ["A", "B", "C", "w", "r", "h", "rowcheck", "g", "raised g", "u"];

fn toy() -> Parameters {
    Parameters {
        log: T.ilog2(),
        domain_log: POINTS.ilog2(),
        degree: DEGREE,
        queries: 2,
        folds: vec![1, 1, 1],
    }
}

fn write(z: &[F], column: usize, out: &mut [F]) {
    match column {
        3 => out[..16].copy_from_slice(&z[PUBLIC_LEN..]),
        matrix => system().apply(matrix, z, 0, out),
    }
}

fn run(
    parameters: &Parameters,
    writer: &mut ProofWriter,
    coins: &mut Coins<F>,
    z: &[F],
    transforms: Transforms,
) {
    let assignment = Assignment { public: &z[..PUBLIC_LEN], write: &|column, out| write(z, column, out) };
    prove(writer, coins, parameters, (&system(), assignment), (transforms, &Progress::default())).unwrap();
}

fn honest(writer: &mut ProofWriter, coins: &mut Coins<F>, z: &[F]) {
    run(&toy(), writer, coins, z, Transforms::fastest(&Workers::default()));
}

fn verdict(parameters: &Parameters, transcript: Transcript, proof: &[u8]) -> Result<()> {
    let mut reader = ProofReader::new(transcript, proof);
    verify(&mut reader, parameters, (&system::<F>(), &valid(0)[..PUBLIC_LEN]), &Workers::default())?;
    reader.finish()
}

/// The rowcheck makes the view quadratic in the coins, so the test has two steps. The opened values but for those
/// of `u` are affine in the coins, and a shift of those makes them equal for any two witnesses. Then a change
/// of `u` alone makes all the rest equal.
#[test]
fn the_view_hides_the_witness_exactly_and_needs_every_mask() {
    let (view, start) = (View::new(&honest, &valid(0)), toy().last()[0]);
    // After the last polynomial come 2 leaves of 6 pairs, the last of them from `u`, and then the pairs of `h`.
    let opened =
        |values: &Vec<F>| [0..10, 12..22, 24..28].map(|part| values[start..][part].to_vec()).concat();
    let all = view.directions(&valid(0));
    let directions: Vec<_> = all.iter().map(opened).collect();
    assert!(view.directions(&valid(1)).iter().map(opened).eq(directions.iter().cloned()));
    assert_eq!(rank(directions.clone()), 24);

    let (mut secrets, mut rests) = (Vec::new(), Vec::new());
    for seed in 1..25 {
        let (secret, coins) =
            (opened(&view.between(&valid(seed), &valid(0))), scalars(100 + seed, all.len()));
        let shifted =
            cancelling(&secret, &directions).unwrap().into_iter().zip(&coins).map(|(by, &coin)| coin + by);
        let rest = difference(view.at(&valid(seed), shifted.collect()), view.at(&valid(0), coins));
        assert_eq!(opened(&rest), [F::NOUGHT; 24]);
        secrets.push(secret);
        rests.push(rest);
    }
    let is_of_u = |name: &str| name == "mask of FRI";
    assert!(view.hides(&all, |name, _| is_of_u(name), &rests) && !view.hides(&all, |_, _| false, &rests));
    // The toy shows too little of FRI to need all of `u`, but a real proof does.
    assert_eq!(view.coins.iter().filter(|coin| is_of_u(coin.0)).count(), DEGREE);
    assert_eq!(view.coins.len(), DEGREE + 6 * toy().masks());
    for &coin in view.coins.iter().filter(|coin| !is_of_u(coin.0)) {
        assert!(!view.hides(&directions, |name, i| (name, i) != coin, &secrets), "without {coin:?}");
    }
}

#[test]
fn each_opened_leaf_of_the_first_two_oracles_has_a_fresh_salt() {
    let salts = (0..2).flat_map(|_| {
        let mut writer = ProofWriter::new(fixed_transcript());
        honest(&mut writer, &mut Coins::fresh().unwrap(), &valid(0));
        let (log, proof) = (std::mem::take(&mut writer.log), writer.finish());
        let salts = log.into_iter().filter(|(label, _)| label.ends_with("salts"));
        salts.flat_map(move |(_, range)| proof[range].as_chunks::<16>().0.to_vec())
    });
    assert_eq!(salts.collect::<HashSet<_>>().len(), 8);
}

fn value(polynomial: &[F], number: usize) -> F {
    F::dot(polynomial, &basis_values(POINTS, number))
}

/// The polynomial with these values on `L`.
fn interpolated(at: impl Fn(usize) -> F) -> Vec<F> {
    let mut values: Vec<_> = (POINTS..2 * POINTS).map(at).collect();
    Transforms::fastest(&Workers::default()).interpolate(&mut values, 1);
    values
}

/// The [`TERMS`] at a point, straight from their definitions.
fn terms(committed: &[&[F]], lincheck: &Lincheck<1>, number: usize) -> [F; 10] {
    let [a, b, c, w, r, u, h] = std::array::from_fn(|i| value(committed[i], number));
    let vanishing = (0..T).fold(F::UNIT, |all, root| all * (cantor::point(number) - cantor::point(root)));
    let q = value(&lincheck.rows, number) * (a + lincheck.rho * (b + lincheck.rho * c))
        + value(&lincheck.columns, number) * w;
    let g = q + r - vanishing * h - lincheck.sum * basis_value(T - 1, number);
    [a, b, c, w, r, h, (a * b - c) * vanishing.reciprocal(), g, g * basis_value(DEGREE - (T - 1), number), u]
}

/// A prover that departs from the protocol in some of these ways.
#[derive(Clone, Copy, Default)]
struct Cheat {
    /// It adds 1 to so many of the witness's values that the first rows are about.
    broken_rows: usize,
    /// Its witness would be right if every row of `Az` were 1 more.
    expects_more: bool,
    /// It changes the rows of `Az`, `Bz` and `Cz`.
    lie: Option<fn(&mut [[F; 3]; T])>,
    /// It gives this polynomial of the first oracle a term of this degree.
    adds: Option<(usize, usize)>,
    /// It divides what is wrong with the sum by `Z_H` point by point, and puts that into `h`.
    hides_in_h: bool,
    /// It folds the combination as it is, and not what is left of it below the tested degree.
    folds_all: bool,
}

impl Cheat {
    /// The terms whose degree is too high, and the verifier's reason.
    fn outcome(self) -> (Vec<&'static str>, Result<()>) {
        let (parameters, workers, progress) = (toy(), Workers::default(), Progress::default());
        let (transforms, mut z) = (Transforms::fastest(&workers), valid(0));
        z[10..][..self.broken_rows].iter_mut().for_each(|value| *value += F::UNIT);
        (0..4).filter(|_| self.expects_more).for_each(|row| z[10 + row] = z[10 + row] + z[6 + row]);
        let (mut writer, mut coins, public) =
            (ProofWriter::new(Transcript::new("test")), Coins::repeatable(), &z[..PUBLIC_LEN]);
        // Without these masks, a factor of a higher degree leaves the rowcheck's quotient within its own.
        coins.rig = Some(Box::new(|name, values| {
            values
                .iter_mut()
                .filter(|_| ["mask of A", "mask of B"].contains(&name))
                .for_each(|value| *value = F::NOUGHT);
        }));
        let mended = |column: usize, out: &mut [F]| {
            let mut rows = [[F::NOUGHT; 3]; T];
            for matrix in 0..3 {
                write(&z, matrix, out);
                rows.iter_mut().zip(&*out).for_each(|(row, &value)| row[matrix] = value);
            }
            self.lie.into_iter().for_each(|lie| lie(&mut rows));
            write(&z, column, out);
            out.iter_mut().zip(rows).for_each(|(out, row)| *out = row.get(column).copied().unwrap_or(*out));
        };
        let mut polynomials =
            prover::encode(&mut coins, &parameters, &Assignment { public, write: &mended }, transforms)
                .unwrap();
        for polynomial in &mut polynomials {
            *polynomial =
                Table::copy_of(&[polynomial, &[F::NOUGHT; 2 * T][polynomial.len()..]].concat()).unwrap();
        }
        self.adds.into_iter().for_each(|(polynomial, degree)| polynomials[polynomial][degree] += F::UNIT);

        parameters.begin(writer.transcript(), public);
        let ([first, second], effort) = (parameters.oracles(), (transforms, &progress));
        let first = first.commit(&mut writer, &mut coins, polynomials, effort).unwrap();
        let lincheck =
            Lincheck::new(&Lincheck::draw(writer.transcript(), &parameters), (&system(), public), transforms)
                .unwrap();
        let mut h =
            prover::quotient(&parameters, &lincheck, &first.polynomials, transforms).unwrap().to_vec();
        let mut committed: Vec<_> = first.polynomials.iter().map(|own| &own[..]).collect();
        if self.hides_in_h {
            let error = interpolated(|at| terms(&[&committed[..], &[&h]].concat(), &lincheck, at)[7])[T - 1];
            h = interpolated(|at| {
                value(&h, at) + error * basis_value(T - 1, at) * cantor::point(at / T).reciprocal()
            });
        }
        let second =
            second.commit(&mut writer, &mut coins, vec![Table::copy_of(&h).unwrap()], effort).unwrap();
        committed.push(&h);

        let combination = Combination {
            parameters: &parameters,
            lincheck: &lincheck,
            weights: Combination::draw(writer.transcript()),
        };
        let at_points: Vec<_> = (POINTS..2 * POINTS).map(|at| terms(&committed, &lincheck, at)).collect();
        let each: Vec<_> =
            (0..TERMS.len()).map(|term| interpolated(|at| at_points[at - POINTS][term])).collect();
        let mut combined =
            prover::combine(&parameters, &combination, &committed, transforms).unwrap().to_vec();
        if self.folds_all {
            combined.clone_from(&each[9]);
            each.iter()
                .zip(&combination.weights)
                .for_each(|(term, &by)| bulk::add_scaled(&mut combined, by, term));
        }
        let folded = Folded::commit(&mut writer, &mut coins, &parameters, &combined, effort).unwrap();
        let leaves = parameters.positions(writer.transcript());
        [&first, &second].iter().for_each(|oracle| oracle.open(&mut writer, &leaves, &[], &workers).unwrap());
        folded.open(&mut writer, leaves, &workers).unwrap();

        let too_high = TERMS
            .into_iter()
            .zip(each)
            .filter(|(_, term)| term[DEGREE..].iter().any(|&own| own != F::NOUGHT));
        (
            too_high.map(|(name, _)| name).collect(),
            verdict(&parameters, Transcript::new("test"), &writer.finish()),
        )
    }

    /// It is caught at the first fold, or if it folds honestly at the last.
    #[track_caller]
    fn assert_breaks_only(self, term: &'static str) {
        let reasons = [
            not_committed("folded oracle of 2^6"),
            Error::Rejected("the last polynomial differs from the folded values".into()),
        ];
        for (folds_all, reason) in [false, true].into_iter().zip(reasons) {
            assert_eq!(Self { folds_all, ..self }.outcome(), (vec![term], Err(reason)));
        }
    }
}

fn not_committed(oracle: &str) -> Error {
    Error::Rejected(format!("the values of the {oracle} points are not the committed ones"))
}

#[test]
fn the_combination_has_every_term_with_a_weight_of_its_own() {
    for folds_all in [false, true] {
        assert_eq!(Cheat { folds_all, ..Cheat::default() }.outcome(), (vec![], Ok(())));
    }
    let weights = ["a", "b"].map(|name| Combination::<1>::draw(&mut Transcript::new(name))).concat();
    assert_eq!(
        weights.into_iter().map(<[u128; 1]>::from).collect::<HashSet<_>>().len(),
        2 * (TERMS.len() - 1)
    );
}

#[test]
fn a_row_that_does_not_hold_breaks_only_the_rowcheck() {
    Cheat { broken_rows: 1, ..Cheat::default() }.assert_breaks_only("rowcheck");
}

fn true_products(rows: &mut [[F; 3]; T]) {
    rows.iter_mut().for_each(|[a, b, c]| *c = *a * *b);
}

#[test]
fn a_lie_in_any_of_the_three_products_breaks_only_the_degree_of_the_remainder() {
    let lies: [fn(&mut [[F; 3]; T]); 3] = [
        |[[a, b, c], ..]| *a = *c * b.reciprocal(),
        |[[a, b, c], ..]| *b = *c * a.reciprocal(),
        true_products,
    ];
    for lie in lies {
        Cheat { broken_rows: 1, lie: Some(lie), ..Cheat::default() }.assert_breaks_only("raised g");
    }
}

#[test]
fn errors_do_not_cancel_between_rows_or_matrices_or_against_the_sum_of_the_mask() {
    let in_two_matrices: fn(&mut [[F; 3]; T]) = |[[a, b, c], ..]| {
        let error = (*c + *a * *b) * (*b + F::UNIT).reciprocal();
        (*a, *c) = (*a + error, *c + error);
    };
    // The weights `eq(α, ·)` add up to 1, so the same error in every row of `A` is known before `α` is.
    let in_every_row: fn(&mut [[F; 3]; T]) = |rows| rows.iter_mut().for_each(|row| row[0] += F::UNIT);
    let cheats = [
        Cheat { broken_rows: 2, lie: Some(true_products), ..Cheat::default() },
        Cheat { broken_rows: 1, lie: Some(in_two_matrices), ..Cheat::default() },
        Cheat { adds: Some((4, T - 1)), ..Cheat::default() },
        Cheat { expects_more: true, lie: Some(in_every_row), adds: Some((4, T - 1)), ..Cheat::default() },
    ];
    cheats.into_iter().for_each(|cheat| cheat.assert_breaks_only("raised g"));
}

#[test]
fn the_last_polynomial_must_fit_every_query_and_a_query_can_be_anywhere() {
    let mut writer = ProofWriter::new(fixed_transcript());
    honest(&mut writer, &mut Coins::fresh().unwrap(), &valid(0));
    let (log, proof) = (std::mem::take(&mut writer.log), writer.finish());
    let (start, points) =
        (log.iter().find(|(label, _)| label == "last polynomial").unwrap().1.start, toy().last()[1]);
    for root in points..2 * points {
        let mut changed = proof.clone();
        changed[start..]
            .iter_mut()
            .zip(F::bytes(&[cantor::point(root), F::UNIT]))
            .for_each(|(byte, by)| *byte ^= by);
        assert!(
            matches!(verdict(&toy(), fixed_transcript(), &changed), Err(Error::Rejected(m)) if m.contains("last polynomial"))
        );
    }
    let mut transcript = Transcript::new("test");
    assert_eq!(
        (0..500).flat_map(|_| toy().positions(&mut transcript)).collect::<HashSet<_>>(),
        (0..POINTS / 2).collect()
    );
}

#[test]
fn a_lie_that_is_carried_into_the_quotient_breaks_only_its_degree() {
    Cheat { broken_rows: 1, lie: Some(true_products), hides_in_h: true, ..Cheat::default() }
        .assert_breaks_only("h");
}

#[test]
fn each_committed_polynomial_is_tested_on_its_own() {
    for (polynomial, term) in ["A", "B", "C", "w", "r", "u"].into_iter().enumerate() {
        Cheat { adds: Some((polynomial, DEGREE)), ..Cheat::default() }.assert_breaks_only(term);
    }
}

#[test]
fn values_that_fit_each_other_but_not_a_root_are_caught() {
    let mut writer = ProofWriter::new(fixed_transcript());
    honest(&mut writer, &mut Coins::fresh().unwrap(), &valid(0));
    let (log, proof) = (std::mem::take(&mut writer.log), writer.finish());
    let verdicts = log.iter().filter(|(label, _)| label.ends_with("root")).map(|(_, root)| {
        let mut changed = proof.clone();
        changed[root.start] ^= 1;
        verdict(&toy(), fixed_transcript(), &changed)
    });
    let oracles =
        ["first oracle of 2^7", "second oracle of 2^7", "folded oracle of 2^6", "folded oracle of 2^5"];
    assert_eq!(verdicts.collect::<Vec<_>>(), oracles.map(not_committed).map(Err));
}

#[test]
fn both_parties_take_their_steps_in_the_order_of_the_protocol() {
    let opened = ["first", "second", "folded", "folded"]
        .map(|name| format!(">{name} oracle values, >{name} oracle salts, >{name} oracle paths"));
    let expected = format!(
        "=field, =sizes, =folds, =public values, >first oracle root, ?lincheck, >second oracle root, ?combination, ?folds, \
         >folded oracle root, ?folds, >folded oracle root, ?folds, >last polynomial, ?queries, {}",
        opened.join(", ")
    );
    let mut writer = ProofWriter::new(fixed_transcript());
    honest(&mut writer, &mut Coins::fresh().unwrap(), &valid(0));
    let (steps, proof) = (writer.transcript().steps.join(", "), writer.finish());
    let mut reader = ProofReader::new(fixed_transcript(), &proof);
    verify(&mut reader, &toy(), (&system::<F>(), &valid(0)[..PUBLIC_LEN]), &Workers::default()).unwrap();
    assert_eq!([steps, reader.transcript().steps.join(", ")], [expected.clone(), expected]);
}

#[test]
fn the_fft_and_the_threads_change_nothing_that_is_sent() {
    for (len, security, rate_log) in [(16, 40, None), (16, 110, Some(5)), (5_000, 100, None)] {
        let parameters = Parameters::new::<F>(len, security, rate_log).unwrap();
        let proofs = [(Algorithm::Lch, 1), (Algorithm::Cantor, 2), (Algorithm::GaoMateer, 3)].map(
            |(algorithm, threads)| {
                let (mut writer, workers) = (
                    ProofWriter::new(Transcript::new("test")),
                    &Workers::new(threads.try_into().unwrap()).unwrap(),
                );
                run(
                    &parameters,
                    &mut writer,
                    &mut Coins::repeatable(),
                    &valid(0),
                    Transforms { algorithm, workers },
                );
                writer.finish()
            },
        );
        assert!(
            proofs.iter().all(|proof| *proof == proofs[0]) && proofs[0].len() <= parameters.most_bytes::<F>()
        );
        assert_eq!(verdict(&parameters, Transcript::new("test"), &proofs[0]), Ok(()));
    }
}

#[test]
fn the_queries_are_those_of_the_unique_decoding_bound() {
    // At a rate of exactly 1/32 they would be 134. The domain is a power of two, and so the rate is near 1/62.
    let parameters = Parameters::new::<Binary256>(1 << 14, 128, Some(5)).unwrap();
    assert_eq!((parameters.sizes(), parameters.soundness::<Binary256>().bits()), ([1 << 20, 132], 128));
    let at_one_in_32 = |queries| {
        Parameters { degree: 1 << 15, queries, ..parameters.clone() }.soundness::<Binary256>().bits()
    };
    assert_eq!([133, 134].map(at_one_in_32), [127, 128]);
    assert_eq!(Parameters::new::<F>(1 << 14, 128, None), None);
}

#[test]
fn the_parameters_of_version_1_are_the_same_on_every_platform_and_within_their_conditions() {
    // They come from logarithms in floating point, and a proof verifies only under its own.
    let mut transcript = Transcript::new("test");
    for (len, security) in (0..=24).flat_map(|log| (40..=128).map(move |security| (1 << log, security))) {
        let large = Parameters::new::<Binary256>(len, security, None).unwrap();
        for own in Parameters::new::<F>(len, security, None).into_iter().chain([large]) {
            let (t, [last, points]) = (1 << own.log, own.last());
            assert!(
                len <= t
                    && t + 2 * own.masks() <= own.degree
                    && own.degree <= 2 * t
                    && last > 0
                    && 3 * last <= points
            );
            own.begin::<F>(&mut transcript, &[]);
        }
    }
    assert_eq!(transcript.positions("digest", 2, 1 << 30), [439_160_847, 778_182_582]);
}

#[test]
fn the_size_of_the_field_counts_against_the_domain_and_the_lincheck() {
    let soundness = Parameters::new::<Binary256>(1 << 14, 128, Some(5)).unwrap().soundness::<Binary256>();
    assert_eq!(soundness.chances("the size of the field", 256.0), (3 << 20) + 14 + 3);
}
