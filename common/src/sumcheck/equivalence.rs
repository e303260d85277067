//! Each fast prover sends what the textbook's does, with every engine and on any number of threads.

use proptest::collection::vec;
use proptest::prelude::*;

use super::products::Term;
use super::small::{GROUP, SmallRows};
use super::stored::StoredGates;
use super::*;
use crate::field::Binary128;
use crate::field::curves::{Bls12381, Bn254};
use crate::field::scalar::tests::{Fp127, P256, scalars};
use crate::field::small::LARGE;
use crate::field::{Kernels, Table};
use crate::poly::{eq, eq_table, evaluate};

/// The messages, and then the last values.
fn record<F: Scalar>(prove: impl FnOnce(Exchange<F>) -> Vec<F>) -> Vec<Vec<F>> {
    let mut messages = Vec::new();
    let values = prove(&mut |message| {
        messages.push(message.to_vec());
        scalars(messages.len() as u64, 1)[0]
    });
    [messages, vec![values]].concat()
}

fn expected<F: Scalar>(
    variables: usize,
    tables: &[Vec<F>],
    terms: &[Term<F>],
    tau: Option<&[F]>,
) -> Vec<Vec<F>> {
    let weighted =
        |(by, factors): &Term<F>| (*by, factors.iter().copied().chain(tau.map(|_| tables.len())).collect());
    let (all, terms): (_, Vec<_>) =
        (tables.iter().cloned().chain(tau.map(eq_table)).collect(), terms.iter().map(weighted).collect());
    record(|exchange| {
        textbook::prove(variables, all, &terms, &Workers::default(), exchange)[..tables.len()].into()
    })
}

fn each_prover<F: Scalar>(threads: usize, test: impl Fn(Prover<F>)) {
    let workers = Workers::new(threads.try_into().unwrap()).unwrap();
    for engine in engine::available(|_| true) {
        for low_memory in [false, true] {
            test(Prover { engine: &*engine, effort: &Effort { workers: workers.clone(), low_memory } });
        }
    }
}

/// `lens` are in 255ths of the cube. With a `weighting`, its low bits put zeros and ones into `τ`.
fn products_agree<F: Scalar>(
    variables: usize,
    lens: &[u8],
    factors: &[Vec<usize>],
    weighting: Option<u64>,
    threads: usize,
) {
    let tables: Vec<Vec<F>> =
        (0..).zip(lens).map(|(seed, &len)| scalars(seed, (usize::from(len) << variables) / 255)).collect();
    let terms: Vec<_> = scalars(9, factors.len()).into_iter().zip(factors.iter().cloned()).collect();
    let tau = weighting.map(|bits| {
        let pick =
            |(i, random)| [F::NOUGHT, F::UNIT].get(bits as usize >> (3 * i) & 7).copied().unwrap_or(random);
        scalars(7, variables).into_iter().enumerate().map(pick).collect::<Vec<_>>()
    });
    let expected = expected(variables, &tables, &terms, tau.as_deref());
    let read = |start: usize, out: &mut [F]| out.copy_from_slice(&tables[0][start..][..out.len()]);
    each_prover(threads, |prover| {
        let kept = Values::Kept(Table::copy_of(&tables[2]).unwrap());
        let values = vec![Source::Made(tables[0].len(), &read).into(), Source::Lent(&tables[1]).into(), kept];
        let found = record(|exchange| {
            let rounds = match &tau {
                Some(tau) => Rounds::weighted(tau, exchange),
                None => Rounds::new(variables, exchange),
            };
            prover.prove(rounds, values, &terms).unwrap().to_vec()
        });
        assert!(found == expected, "{}, low memory {}", prover.engine.name(), prover.effort.low_memory);
    });
}

/// Rows that hold, with `a` and `b` of up to so many bits and either sign, and often at that bound. Of
/// the `odd` ones some do not hold, some have a value of full width, and some one just beyond the bound.
fn gates(len: usize, bits: [u32; 2], odd: &[usize]) -> StoredGates<Bn254> {
    let random = crate::testing::blocks(len as u64, len);
    let row = |words: &[i64; 2]| {
        let [a, b] = [0, 1].map(|i| match words[i] & 3 {
            0 => words[i].signum() * ((1 << bits[i]) - 1),
            _ => words[i] % (1 << bits[i]),
        });
        [a, b, a * b]
    };
    let mut small: Vec<_> = bytemuck::cast_slice(&random).iter().map(row).collect();
    let mut columns = [0, 1, 2].map(|i| small.iter().map(|row| Bn254::from(row[i])).collect::<Vec<_>>());
    for (kind, at) in odd.iter().filter(|_| len > 0).map(|odd| (odd / len % 3, odd % len)) {
        let (wide, beyond) = (scalars::<Bn254>(at as u64, 1)[0], 1 << SmallRows::<Bn254>::MOST_BITS);
        let integers = if kind == 0 { [2, 3, 7] } else { [-beyond, 1, -beyond] };
        let values = if kind == 1 { [wide, wide, wide * wide] } else { integers.map(Bn254::from) };
        small[at] = if kind == 1 { [LARGE; 3] } else { integers };
        (0..3).for_each(|i| columns[i][at] = values[i]);
    }
    StoredGates { columns, small }
}

fn gates_agree(gates: &StoredGates<Bn254>, threads: usize) {
    let tau = scalars(7, gates.len().next_power_of_two().ilog2() as usize);
    let expected = expected(tau.len(), &gates.columns, &gate_terms(), Some(&tau));
    each_prover(threads, |prover| {
        assert!(
            record(|exchange| prover.prove_gates(Rounds::weighted(&tau, exchange), gates).unwrap().to_vec())
                == expected
        );
    });
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_sum_of_products_has_the_textbooks_messages(
        variables in 0..13usize,
        lens in vec(prop_oneof![Just(255u8), any::<u8>()], 3),
        factors in vec(vec(0..3usize, 1..5), 1..4),
        weighting: Option<u64>,
        threads in 1..4usize,
        field in 0..5usize,
    ) {
        let agree = [products_agree::<Bn254>, products_agree::<Bls12381>, products_agree::<Fp127>, products_agree::<P256>, products_agree::<Binary128>];
        agree[field](variables, &lens, &factors, weighting, threads);
    }

    #[test]
    fn gates_have_the_textbooks_messages_whichever_rows_are_small(
        len in prop_oneof![0..40usize, 0..5_000usize],
        bits in (0..59u32).prop_flat_map(|first| [first..first + 1, 0..59 - first]),
        odd in prop_oneof![vec(any::<usize>(), 0..4), vec(any::<usize>(), 0..400)],
        threads in 1..4usize,
    ) {
        gates_agree(&gates(len, bits, &odd), threads);
    }
}

#[test]
fn products_of_every_degree_up_to_33_and_wide_windows_have_the_textbooks_messages() {
    for degree in 1..=33 {
        let factors = [(0..degree).map(|i| i % 3).collect()];
        products_agree::<Bn254>(5, &[255; 3], &factors, (degree % 2 == 0).then_some(!0), 1);
        products_agree::<Binary128>(4, &[255; 3], &factors, None, 1);
    }
    products_agree::<Bn254>(18, &[255, 200, 9], &[vec![0, 1], vec![2]], Some(!0), 2);
    products_agree::<Binary128>(16, &[255; 3], &[vec![0, 1]], None, 2);
    products_agree::<Fp127>(18, &[255; 3], &[vec![0, 1, 2, 0]], None, 2);
}

#[test]
fn small_values_are_right_at_each_bound_and_are_used_unless_many_rows_are_large() {
    // Signs that alternate along every axis give the steepest slopes, and one digit holds values of 24 bits.
    for bits in [[24, 24], [25, 25], [29, 29], [58, 0], [58, 1]] {
        let row = |i: usize| {
            let [a, b] = bits.map(|bits| {
                ((1i64 << bits) - 1) * if (i % GROUP).count_ones().is_multiple_of(2) { 1 } else { -1 }
            });
            [a, b, a * b]
        };
        let small: Vec<_> = (0..2_048).map(row).collect();
        let gates = StoredGates {
            columns: [0, 1, 2].map(|i| small.iter().map(|row| row[i].into()).collect()),
            small,
        };
        assert!(
            SmallRows::find(&gates, SmallRows::<Bn254>::MOST_BITS, &Workers::default()).unwrap().is_some()
        );
        gates_agree(&gates, 2);
    }
    let is_used = |large: usize| {
        let gates = gates(800, [1, 1], &(0..large).map(|i| i * GROUP).collect::<Vec<_>>());
        SmallRows::find(&gates, 58, &Workers::default()).unwrap().is_some()
    };
    assert_eq!([25, 26].map(is_used), [true, false]);
}

#[test]
fn a_univariate_skip_convinces_its_verifier_only_if_every_gate_holds() {
    let cases = [([1, 1], vec![]), ([21, 22], vec![]), ([43, 0], vec![3_000, 4_010]), ([1, 1], vec![77])];
    for (bits, odd) in cases {
        let (gates, tau) = (gates(2_000, bits, &odd), scalars(7, 8));
        each_prover(2, |prover| {
            let sent =
                record(|exchange| prover.prove_skipping(&tau, &gates, exchange).unwrap().unwrap().to_vec());
            let challenges: Vec<Bn254> = (1..=9).map(|round| scalars(round, 1)[0]).collect();
            let claim = sent[1..9].iter().zip(&challenges[1..]).fold(
                skip::claim(&sent[0], challenges[0]),
                |claim, (message, &challenge)| {
                    let (of_claim, of_message) = round_weights(3, challenge);
                    claim * of_claim + Bn254::dot(message, &of_message)
                },
            );
            let [a, b, c] = gates.columns.each_ref().map(|column| {
                let groups =
                    column.chunks(GROUP).map(|rows| Bn254::dot(rows, &skip::row_weights(challenges[0])));
                evaluate(&groups.collect::<Vec<_>>(), &challenges[1..])
            });
            assert_eq!(sent[9], [a, b, c]);
            assert_eq!(claim == eq(&tau, &challenges[1..]) * (a * b - c), odd != [77]);
        });
    }
}
