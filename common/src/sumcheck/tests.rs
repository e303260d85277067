use std::num::NonZeroUsize;

use super::*;
use crate::field::Binary128;
use crate::field::Kernels;
use crate::field::curves::Bn254;
use crate::field::scalar::tests::{Fp64, Fp127, scalars};
use crate::poly::evaluate;

/// Whether the verifier's final claim holds, for a sum that is off by `error`.
fn holds<F: Scalar>(variables: usize, len: usize, degree: usize, threads: usize, error: F) -> bool {
    let tables: Vec<Vec<F>> = (0..3).map(|seed| scalars(seed, len - seed as usize % 2 * (len / 3))).collect();
    let terms: Vec<_> = scalars::<F>(9, 3)
        .into_iter()
        .zip([(0..degree).map(|i| i % 3).collect(), vec![1], vec![2; degree.div_ceil(2)]])
        .collect();
    let polynomial = |value: &dyn Fn(&[F]) -> F| {
        terms.iter().fold(F::NOUGHT, |sum, (by, factors)| {
            sum + factors.iter().fold(*by, |product, &table| product * value(&tables[table]))
        })
    };
    let sum =
        (0..len).fold(error, |sum, x| sum + polynomial(&|table| table.get(x).copied().unwrap_or(F::NOUGHT)));

    let (mut writer, workers) = (
        ProofWriter::new(Transcript::new("test")),
        Workers::new(NonZeroUsize::new(threads).unwrap()).unwrap(),
    );
    let proved =
        prove(&mut writer, Products::new(variables, tables.clone(), terms.clone()).unwrap(), sum, &workers)
            .unwrap();
    let proof = writer.finish();
    assert_eq!(proof.len(), variables * degree * F::BYTES);
    let mut reader = ProofReader::new(Transcript::new("test"), &proof);
    let (point, value) = verify(&mut reader, variables, degree, sum).unwrap();
    assert!(point == proved.point && tables.iter().map(|table| evaluate(table, &point)).eq(proved.values));
    value == polynomial(&|table| evaluate(table, &point))
}

#[test]
fn true_sums_hold_and_false_ones_do_not_in_any_characteristic() {
    fn run<F: Scalar>() {
        for (variables, len, degree, threads) in
            [(0, 1, 1, 1), (1, 2, 1, 1), (3, 8, 2, 3), (6, 37, 3, 2), (7, 5, 4, 1), (4, 16, 33, 1)]
        {
            assert!(
                holds(variables, len, degree, threads, F::NOUGHT)
                    && !holds(variables, len, degree, threads, F::UNIT)
            );
        }
    }
    run::<Bn254>();
    run::<Fp127>();
    run::<Binary128>();
}

#[test]
fn a_small_field_and_a_malformed_polynomial_are_refused() {
    let mut reader = ProofReader::new(Transcript::new("test"), &[]);
    assert!(
        matches!(verify(&mut reader, 0, 1, Fp64::UNIT), Err(Error::Unsupported(m)) if m.contains("64 bits"))
    );
    let products = Products::new(0, vec![vec![Fp64::UNIT]], vec![(Fp64::UNIT, vec![0])]).unwrap();
    assert!(
        prove(&mut ProofWriter::new(Transcript::new("test")), products, Fp64::UNIT, &Workers::default())
            .is_err()
    );
    for (len, factors) in [(3, vec![0]), (2, vec![1]), (2, vec![])] {
        assert!(Products::new(1, vec![scalars::<Bn254>(0, len)], vec![(Bn254::UNIT, factors)]).is_err());
    }
}

#[test]
fn the_claim_is_bound_before_any_challenge() {
    let (proof, one) = (vec![0; 32], Bn254::UNIT);
    let mut reader = ProofReader::new(Transcript::new("test"), &proof);
    let (point, _) = verify(&mut reader, 1, 1, one).unwrap();
    let steps = "=sum-check field, =sum-check size, =sum-check claim, >sum-check round, ?sum-check challenge";
    assert_eq!(reader.transcript().steps.join(", "), steps);
    assert_ne!(
        verify(&mut ProofReader::new(Transcript::new("test"), &proof), 1, 1, one + one).unwrap().0,
        point
    );
}
