use super::*;
use crate::error::{Check, Error, Result};
use crate::field::TagField;
use crate::field::laws::{for_odd_tags, kinds};
use crate::testing::{
    Cheat, HANDSHAKE, assert_authenticated, assert_distinct, blocks, on_message, run_pair, spy,
};

/// The verifier's result, after one extension for each of `batches`. The prover cheats after the set-up.
fn run<F: PrimeTags>(
    field: &F,
    parameters: Parameters,
    batches: &[usize],
    cheat: Option<Cheat>,
) -> Result<()> {
    let (shares, verifier) = run_pair(
        |link| {
            let (mut prover, mut all) = (Prover::start(field, link, HANDSHAKE, parameters)?, Vec::new());
            link.cheat = cheat;
            for &len in batches {
                let mut shares = vec![Zeroable::zeroed(); len];
                prover.extend(link, &mut shares)?;
                all.extend(shares);
            }
            Ok::<_, Error>(all)
        },
        |link| {
            let (mut verifier, mut all) = (Verifier::start(field, link, HANDSHAKE, parameters)?, Vec::new());
            for &len in batches {
                let mut keys = vec![field.zero(); len];
                verifier.extend(link, &mut keys)?;
                all.extend(keys);
            }
            Ok((verifier.delta(), all))
        },
    );
    verifier.map(|(delta, keys)| assert_authenticated(field, &shares.unwrap(), &keys, delta))
}

#[test]
fn correlations_hold_and_never_repeat() {
    for_odd_tags!(kinds(), field => {
        assert_eq!(run(field, COPEE_4, &[1, 600, 17], None), Ok(()));
        assert_eq!(run(field, COPEE_8, &[40], None), Ok(()));
    });
}

/// Gives correlation `row` another value in every digit but the first. A lie in a digit that
/// happens to be zero would change nothing.
fn lie<F: PrimeTags>(field: &F, len: usize, row: usize) -> Option<Cheat> {
    let (base, width) = (field.base().clone(), field.base().element_len());
    let column = (len + field.degree()) * width;
    on_message(0, move |corrections| {
        for bytes in corrections.chunks_mut(column).map(|column| &mut column[row * width..][..width]) {
            base.encode(base.add(base.decode(bytes).unwrap(), base.one()), bytes);
        }
    })
}

#[test]
fn a_value_that_differs_between_digits_fails_the_base_correlation_check() {
    for_odd_tags!(kinds(), field => {
        // The first, the last, and the last mask.
        for row in [0, 19, 19 + field.degree()] {
            assert_eq!(run(field, COPEE_4, &[20], lie(field, 20, row)), Err(Error::CheckFailed(Check::BaseCorrelations)));
        }
    });
}

#[test]
fn a_correction_that_is_not_below_the_modulus_is_refused() {
    for_odd_tags!(kinds(), field => {
        let width = field.base().element_len();
        let result = run(field, COPEE_4, &[3], on_message(0, move |corrections| corrections[..width].fill(0xff)));
        assert!(matches!(result, Err(Error::Protocol(_))));
    });
}

#[test]
fn the_check_hides_the_values_and_delta_is_fresh_and_as_long_as_claimed() {
    for_odd_tags!(kinds(), field => {
        let exchange = || run_pair(
            |link| {
                let mut prover = Prover::start(field, link, HANDSHAKE, COPEE_4).unwrap();
                let seen = spy(link, None);
                prover.extend(link, &mut []).unwrap();
                seen.try_iter().nth(1).unwrap()
            },
            |link| {
                let mut verifier = Verifier::start(field, link, HANDSHAKE, COPEE_4).unwrap();
                verifier.extend(link, &mut []).map(|()| verifier.delta()).unwrap()
            },
        );
        // With nothing to hash, only the mask can make the opened hash differ from zero.
        let ((opened, delta), (_, other)) = (exchange(), exchange());
        assert!(opened.iter().any(|&byte| byte != 0) && !field.equal(delta, other));
        let (modulus, degree) = (field.base().modulus(), field.degree());
        let claimed = crate::vole::wolverine::tag_size(modulus, degree).delta_bits;
        assert!([COPEE_4, COPEE_8].iter().all(|base| base.widths(modulus, degree).iter().sum::<usize>() as f64 == claimed));
    });
}

#[test]
fn a_value_is_the_sum_of_whole_samples_and_no_block_serves_twice() {
    fn run<F: PrimeTags>(field: &F) {
        let (base, all, mut seeds) = (field.base(), blocks(1, 8), Secrets::zeroed(8));
        seeds.copy_from_slice(&all);
        let (mut seeds, mut first) = (Seeds::new(field, vec![1; 4], HANDSHAKE, seeds), 0);
        let mut one = Zeroable::zeroed();
        F::Base::accumulate_word(&mut one, 1, base.one());
        let sample = |stream: Prg, number: usize| {
            let mut blocks = vec![Block::ZERO; F::Base::SAMPLE_BLOCKS];
            stream.fill((number * blocks.len()) as u64, &mut blocks);
            bytemuck::cast_slice::<_, u32>(&blocks).iter().rfold(base.zero(), |high, &word| {
                base.add(base.mul(high, base.integer(1 << 32)), base.integer(word.into()))
            })
        };
        for len in [CHUNK + 3, 5] {
            for (at, &sum) in seeds.expand(len).sums.iter().enumerate() {
                let (digit, number) = (at / len, first + at % len);
                let [a, b] =
                    [0, 1].map(|i| sample(Prg::new(all[2 * digit + i], seeds.nonce ^ digit as u64), number));
                assert!(sum == base.mul(base.reduce(one), base.add(a, b)));
            }
            first += len;
        }
    }
    for_odd_tags!(kinds(), field => { run(field); });
}

#[test]
fn each_digit_has_a_place_of_its_own_in_delta() {
    for_odd_tags!(kinds(), field => {
        let (base, degree) = (field.base(), field.degree());
        assert!(coordinate_bits(base.modulus(), degree) < base.modulus().bits() as usize);
        let seeds = Seeds::new(field, COPEE_4.widths(base.modulus(), degree), HANDSHAKE, Secrets::zeroed(0));
        let alone = |digit| seeds.join()(&|at| base.integer((at == digit).into()));
        assert_distinct(&(0..=seeds.widths.len()).map(alone).collect::<Vec<_>>());
    });
}
