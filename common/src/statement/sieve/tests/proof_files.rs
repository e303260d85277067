//! The list of gates as matrices, and its proofs.

use super::*;
use crate::error::Error;
use crate::field::curves::Bn254;
use crate::field::scalar::tests::scalars;
use crate::field::{Binary128, Scalar, engine};
use crate::poly::eq_table;
use crate::proof::circom::elements;
use crate::proof::{Code, Demands, Options, ProofFile, System, prove, require_supported};
use crate::rank1::{Matrices, Weights, combination};
use crate::statement::Unrolled;
use crate::workers::Workers;

fn verdict(case: &Case, bytes: &[u8]) -> Result<()> {
    let demands = Demands { security: 40, ..Demands::new(Some(&case.1), Some("job")) };
    ProofFile::open("test", bytes)?.verify(&case.0, &demands).map(drop)
}

#[test]
fn every_plugin_is_proved_in_a_file_over_each_field() {
    let choices = [
        (System::Spartan, Code::ReedSolomon),
        (System::Spartan, Code::Spielman),
        (System::Aurora, Code::ReedSolomon),
    ];
    for modulus in ["2", BN254, BLS12_381] {
        let mut all = uses(modulus);
        all.reverse();
        all.sort_by_key(|own| own.0);
        all.dedup_by_key(|own| own.0);
        let nothing = ["$0 <- <1>;", "$0 <- <0>; @assert_zero($0);"]
            .map(|body| Case::over::<u8>(modulus, body, &[], &[]).unwrap());
        for (i, case) in all.iter().map(|own| own.case(modulus)).chain(nothing).enumerate() {
            let wanted = |&(system, code): &(System, Code)| {
                if system == System::Aurora {
                    modulus == "2"
                } else {
                    code == Code::ReedSolomon || i % 9 == 0
                }
            };
            for (system, code) in choices.into_iter().filter(wanted) {
                let options = Options {
                    system,
                    code: Some(code),
                    security: Some(40),
                    low_memory: i % 2 == 1,
                    ..Default::default()
                };
                assert_eq!(
                    verdict(&case, &prove(&case.check().unwrap(), "job", &options).unwrap().bytes),
                    Ok(())
                );
            }
        }
    }
}

struct Over<'a, F>(&'a Unrolled, &'a [F]);

impl<F: Scalar> Matrices<F> for Over<'_, F> {
    fn size(&self) -> [usize; 2] {
        self.0.size()
    }

    fn combined(&self, weights: &Weights<F>) -> Result<crate::field::Table<F>> {
        self.0.combined_with(self.1, weights)
    }
}

/// Checks the pass backwards against the one forwards, and returns whether every row holds.
fn rows_hold<F: Scalar>(list: Over<F>, [a, b, c]: [Vec<F>; 3]) -> bool {
    let (point, rho) = (scalars::<F>(1, 13), scalars::<F>(2, 1)[0]);
    let combined = combination(&*engine::best(), &list, (&point, rho), (&Workers::default(), 1)).unwrap();
    let backwards =
        combined[1..].iter().zip(&c).fold(combined[0], |sum, (&weight, &value)| sum + weight * value);
    let forwards = eq_table(&point).into_iter().take(a.len()).enumerate();
    assert!(
        backwards
            == forwards.fold(F::NOUGHT, |sum, (i, weight)| sum + weight * (a[i] + rho * (b[i] + rho * c[i])))
    );
    (0..a.len()).all(|i| a[i] * b[i] == c[i])
}

#[test]
fn both_passes_agree_and_a_false_output_breaks_a_row() {
    for (modulus, is_true) in [("2", true), ("2", false), (BN254, true), (BN254, false)] {
        for mut own in uses(modulus) {
            own.4[0] = (&own.4[0] + u8::from(!is_true)) % modulus.parse::<BigUint>().unwrap();
            let case = own.case(modulus);
            let [list, blind] = [Some(&case.2), None].map(|witness| {
                Instance::new(&case.0, &case.1, witness).unwrap().unrolled().unwrap().unwrap()
            });
            let columns = list.applied().unwrap().each_ref();
            let holds = if modulus == "2" {
                let bits =
                    columns.map(|limbs| limbs.iter().map(|&bit| Binary128::of_bit(bit as u8)).collect());
                rows_hold(Over(&blind, &[]), bits)
            } else {
                let elements =
                    |limbs: &[u64]| elements::<Bn254>(limbs, &Workers::default()).unwrap().to_vec();
                rows_hold(Over(&blind, &elements(&blind.constants)), columns.map(|limbs| elements(limbs)))
            };
            assert_eq!(holds, is_true, "{}", own.0);
        }
    }
}

#[test]
fn an_input_over_bits_and_a_bit_of_a_decomposition_are_squared_in_their_rows() {
    let decomposition = uses(BN254).into_iter().find(|own| own.0.ends_with("decompose")).unwrap();
    // Both have the value 0, so a row with the constant 1 in B would show.
    for (case, rows) in [
        (Case::over("2", "$0 <- @private();", &[], &[0]).unwrap(), 0..1),
        (decomposition.case(BN254), 4..4 * 255),
    ] {
        let list = case.check().unwrap().relation().unrolled().unwrap().unwrap();
        assert!(list.applied().unwrap()[1][rows].iter().all(|&limb| limb == 0));
    }
}

#[test]
fn other_fields_several_fields_and_too_many_gates_have_no_file() {
    let huge = "@function(f) $0 <- <1>; @end @function(g) @plugin(iter_v0, map, f, 0, 300000000); @call(g);";
    for (moduli, body, cause) in [
        (&[M61][..], "$0 <- <1>;", "over the prime"),
        (&[BN254, "2"], "$0 <- <1>; $0 <- 1: <1>;", "several fields"),
        (&["2"], huge, "more than"),
    ] {
        let statement = Statement::read(source(relation(moduli, body))).unwrap();
        assert!(
            matches!(require_supported(&statement, &Options::default()), Err(Error::Unsupported(m)) if m.contains(cause))
        );
    }
}

#[test]
fn files_of_version_1_still_verify_and_only_with_their_public_values() {
    for (modulus, file) in [
        ("2", &include_bytes!("../../../proof/fixtures/sieve-bits-1.proof")[..]),
        (BN254, include_bytes!("../../../proof/fixtures/sieve-bn254-1.proof")),
    ] {
        let mut case = every_plugin(modulus);
        assert_eq!(verdict(&case, file), Ok(()));
        let demanding = ProofFile::open("test", file).unwrap().verify(&case.0, &Demands::new(None, None));
        assert!(matches!(demanding, Err(Error::Rejected(m)) if m.contains("it needs 100")));
        let (digest, mut values) = (case.1.digest().0, case.1.to_bytes());
        values[0] ^= 1;
        case.1 = Public::from_bytes(&case.0, &mut &values[..]).unwrap();
        let at = file.windows(32).position(|window| window == digest).unwrap();
        let start = at + 32 + 2 + "job".len();
        let changed =
            [&file[..at], &case.1.digest().0, &file[at + 32..start], &values, &file[start + values.len()..]];
        assert!(
            matches!(verdict(&case, &changed.concat()), Err(Error::Rejected(m)) if !m.contains("public"))
        );
    }
}
