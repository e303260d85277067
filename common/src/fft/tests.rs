use proptest::prelude::*;

use super::novel::{Transforms, basis_value, basis_values};
use super::*;
use crate::field::binary::{cantor, counted};
use crate::field::scalar::tests::scalars;
use crate::field::{Binary128, Kernels};
use crate::simd::Level;
use crate::testing::at_every_level;

const ALGORITHMS: [Algorithm; 3] = [Algorithm::Cantor, Algorithm::GaoMateer, Algorithm::Lch];
const PRECOMPUTATIONS: [Precomputation; 3] =
    [Precomputation::Bases, Precomputation::Table, Precomputation::Full];

/// Checks every transform that the domain has, and returns how many those are.
fn check<const N: usize>(domain: &Domain<N>, seed: u64, workers: &Workers) -> usize {
    let coefficients = scalars::<Binary<N>>(seed, 1 << domain.log());
    let choices =
        ALGORITHMS.into_iter().flat_map(|algorithm| PRECOMPUTATIONS.map(|level| (algorithm, level)));
    let ffts = choices.flat_map(|(algorithm, level)| Fft::with(domain, algorithm, level, workers.clone()));
    let transform = |fft: Fft<N>| {
        let mut values = coefficients.clone();
        fft.evaluate(&mut values).unwrap();
        let mut back = values.clone();
        fft.interpolate(&mut back).unwrap();
        assert!(back == coefficients);
        values
    };
    let (values, others) = (transform(Fft::new(domain, workers.clone()).unwrap()), ffts.map(transform));
    // All points of a small domain, and some of a large one.
    for at in (0..values.len()).rev().step_by(if values.len() > 128 { values.len() / 8 + 1 } else { 1 }) {
        let x = domain.point(at);
        assert_eq!(values[at], coefficients.iter().rfold(Binary::NOUGHT, |sum, &term| sum * x + term));
    }
    others.map(|other| assert!(other == values)).count()
}

fn check_both_bases<const N: usize>(log: usize, seed: u64, is_shifted: bool, workers: &Workers) {
    let shift = if is_shifted { scalars(!seed, 1)[0] } else { Binary::NOUGHT };
    assert_eq!(check::<N>(&Domain::cantor(log, shift).unwrap(), seed, workers), 9);
    assert_eq!(check::<N>(&Domain::new(&scalars(seed ^ 1, log), shift).unwrap(), seed, workers), 4);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]
    #[test]
    fn every_transform_is_direct_evaluation_and_inverts(log in 0usize..12, seed: u64, is_shifted: bool) {
        at_every_level(|| {
            check_both_bases::<1>(log, seed, is_shifted, &Workers::default());
            check_both_bases::<2>(log, seed, is_shifted, &Workers::default());
        });
    }
}

#[test]
fn so_does_every_size_on_several_threads() {
    let workers = Workers::new(3.try_into().unwrap()).unwrap();
    (0..=17).for_each(|log| check_both_bases::<1>(log, 1, true, &workers));
    (0..=16).for_each(|log| check_both_bases::<2>(log, 2, log % 2 == 0, &workers));
}

#[test]
fn the_values_may_start_anywhere_in_a_line_of_the_cache() {
    let (coefficients, shift) = (scalars::<Binary128>(1, 1 << 12), scalars(2, 1)[0]);
    for (algorithm, shift) in ALGORITHMS.into_iter().flat_map(|one| [(one, shift), (one, Binary::NOUGHT)]) {
        let domain = Domain::cantor(12, shift).unwrap();
        let fft = Fft::with(&domain, algorithm, Precomputation::Table, Workers::default()).unwrap();
        let mut expected = coefficients.clone();
        Level::Portable.force(|| fft.evaluate(&mut expected)).unwrap();
        at_every_level(|| {
            let mut room = vec![Binary::NOUGHT; (1 << 12) + 3];
            for start in 0..4 {
                let values = &mut room[start..][..1 << 12];
                values.copy_from_slice(&coefficients);
                fft.evaluate(values).unwrap();
                assert!(*values == expected);
                fft.interpolate(values).unwrap();
                assert!(*values == coefficients);
            }
        });
    }
}

#[test]
fn the_operations_are_those_of_the_papers_formulas() {
    let count = |domain: Result<Domain<1>>, algorithm| {
        let domain = domain.unwrap();
        let fft = Fft::with(&domain, algorithm, Precomputation::Full, Workers::default()).unwrap();
        let mut values = scalars(1, 1 << domain.log());
        // With one lane, nothing is padded.
        let mut count = |transform: fn(&Fft<1>, &mut [Binary128]) -> Result<()>| {
            Level::Portable.force(|| counted::operations(|| transform(&fft, &mut values).unwrap()))
        };
        let forward = count(Fft::evaluate);
        assert_eq!(count(Fft::interpolate), forward);
        forward
    };
    let shift = scalars(2, 1)[0];
    assert_eq!(count(Domain::cantor(4, shift), Algorithm::Cantor), [104, 32]);
    for m in 1..=14usize {
        let (n, weights) = (1 << m, (0..m).map(|r| 1 << r.count_ones()).sum::<usize>());
        let taylor = (n * m * m + 3 * n * m) / 4;
        // On a subspace, the first twiddle of each layer is zero.
        for (shift, saved) in [(shift, 0), (Binary::NOUGHT, n - 1)] {
            let found = [
                count(Domain::cantor(m, shift), Algorithm::Cantor),
                count(Domain::cantor(m, shift), Algorithm::GaoMateer),
                count(Domain::new(&scalars(3, m), shift), Algorithm::GaoMateer),
            ];
            let expected =
                [[n * (m + weights) / 2, n * m / 2], [taylor, n * m / 2], [taylor, 3 * n * m / 2 + 1 - n]];
            assert_eq!(found, expected.map(|counts| counts.map(|count| count - saved)), "at 2^{m}");
        }
    }
}

#[test]
fn novel_polynomials_of_any_length_have_their_values_on_any_coset() {
    let workers = Workers::default();
    for (algorithm, (len, log, coset)) in ALGORITHMS.into_iter().flat_map(|algorithm| {
        [(0, 1, 1), (5, 4, 0), (77, 3, 1_000), (4_100, 12, 37)].map(|size| (algorithm, size))
    }) {
        let (transforms, coefficients) =
            (Transforms { algorithm, workers: &workers }, scalars::<Binary128>(1, len));
        let mut values = scalars(2, 1 << log);
        transforms.evaluate(&coefficients, coset, &mut values).unwrap();
        let expected = |coefficients: &[Binary128], at: usize| {
            Binary::dot(coefficients, &basis_values(8_192, (coset << log) + at))
        };
        assert!((0..1 << log).step_by(1 + len / 50).all(|at| values[at] == expected(&coefficients, at)));
        let last = values[(1 << log) - 1];
        transforms.interpolate(&mut values, coset);
        assert_eq!(last, expected(&values, (1 << log) - 1));
    }
    let x = cantor::point::<1>(1_234);
    assert_eq!(
        [basis_value(5, 1_234), basis_values(6, 1_234)[5]],
        [x * x.squared_plus_self().squared_plus_self(); 2]
    );
}

#[test]
fn bad_domains_and_lengths_are_refused() {
    let [a, b, zero] = [5, 9, 0].map(Binary128::point);
    assert!(Domain::new(&[a, b, a + b], zero).is_err() && Domain::new(&[zero], a).is_err());
    assert!(Domain::cantor(32, zero).is_err() && Domain::new(&scalars(1, 32), zero).is_err());
    let fft = Fft::new(&Domain::cantor(2, zero).unwrap(), Workers::default()).unwrap();
    assert!(fft.evaluate(&mut [a; 3]).is_err() && fft.interpolate(&mut [a; 8]).is_err());
}
