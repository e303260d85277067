use super::*;
use crate::error::{Check, Error, Result};
use crate::testing::{Cheat, HANDSHAKE, assert_correlated, assert_distinct, messages, on_message, run_pair};

/// The shares, and `Δ` with the keys, after one extension for each of `batches`.
fn run(
    parameters: Parameters,
    batches: &[usize],
    cheat: Option<Cheat>,
) -> (Vec<Block>, Result<(Block, Vec<Block>)>) {
    let total = batches.iter().sum();
    let ranges = || batches.iter().scan(0, |end, len| Some(std::mem::replace(end, *end + len)..*end));
    run_pair(
        |link| {
            link.cheat = cheat;
            let mut prover = Prover::start(link, HANDSHAKE, parameters).unwrap();
            let mut shares = vec![Block::ZERO; total];
            ranges().for_each(|range| prover.extend(link, &mut shares[range]).unwrap());
            shares
        },
        |link| {
            let mut verifier = Verifier::start(link, HANDSHAKE, parameters)?;
            let mut keys = vec![Block::ZERO; total];
            ranges().try_for_each(|range| verifier.extend(link, &mut keys[range]))?;
            Ok((verifier.delta(), keys))
        },
    )
}

/// The number of the prover's first message after the set-up.
fn first_correction(parameters: Parameters) -> usize {
    1 + parameters.digits() * (parameters.digit_bits + 1)
}

#[test]
fn extended_ots_are_correlated_and_never_repeat() {
    for parameters in [SOFTSPOKEN_4, SOFTSPOKEN_8] {
        let (shares, verifier) = run(parameters, &[128, 4096, 384], None);
        let (delta, keys) = verifier.unwrap();
        assert_correlated(&shares, &keys, delta);
    }
}

#[test]
fn each_stream_has_its_own_delta() {
    let delta = || run(SOFTSPOKEN_4, &[], None).1.unwrap().0;
    assert_ne!(delta(), delta());
}

#[test]
fn seeds_that_depend_on_delta_fail_the_seed_tree_check() {
    // Both sums of the first tree's last level are off, so whichever sibling the verifier rebuilds is.
    let cheat = on_message(3, |sums| (sums[0], sums[16]) = (sums[0] ^ 1, sums[16] ^ 1));
    assert_eq!(run(SOFTSPOKEN_4, &[], cheat).1, Err(Error::CheckFailed(Check::SeedTrees)));
}

#[test]
fn a_value_that_differs_between_digits_fails_the_extension_check() {
    // The prover would learn a digit of Δ from whether this OT works later. It lies in 31 digits,
    // since a lie in a digit that happens to be zero changes nothing.
    for row in [0, 255, 256 + 127, 256 + 255] {
        let cheat = on_message(first_correction(SOFTSPOKEN_4), move |corrections| {
            corrections.chunks_mut(4 * 16).for_each(|digit| digit[row / 8] ^= 1 << (row % 8));
        });
        assert_eq!(run(SOFTSPOKEN_4, &[256], cheat).1, Err(Error::CheckFailed(Check::OtExtension)));
    }
}

#[test]
fn the_extension_check_hides_the_values() {
    // With no OTs to hash, only the mask can make the opened hash differ from zero.
    let seeds = Seeds::new(SOFTSPOKEN_4, HANDSHAKE, Secrets::random(512).unwrap());
    let opened = &messages(|link| Prover(seeds).extend(link, &mut []).unwrap(), None)[1];
    assert!(opened.len() == 32 && opened.chunks(16).all(|hash| hash != [0; 16]));
}

#[test]
fn the_extension_check_is_drawn_after_the_corrections() {
    // A prover that knew the hash beforehand could pick lies that it maps to zero.
    let opened_hash = |flip: u8| {
        let mut seeds = Secrets::zeroed(512);
        seeds.copy_from_slice(&crate::testing::blocks(1, 512));
        let seeds = Seeds::new(SOFTSPOKEN_4, HANDSHAKE, seeds);
        let sent = messages(
            |link| Prover(seeds).extend(link, &mut [Block::ZERO; 128]).unwrap(),
            on_message(0, move |corrections| corrections[corrections.len() - 1] ^= flip),
        );
        sent[1].clone()
    };
    assert_eq!(opened_hash(0), opened_hash(0));
    assert_ne!(opened_hash(0), opened_hash(1));
}

#[test]
fn one_seed_has_another_stream_in_each_digit() {
    let mut seeds = Secrets::zeroed(SOFTSPOKEN_4.digits() * SOFTSPOKEN_4.leaves());
    seeds.iter_mut().step_by(SOFTSPOKEN_4.leaves()).for_each(|seed| *seed = Block::ONE);
    assert_distinct(&Seeds::new(SOFTSPOKEN_4, HANDSHAKE, seeds).expand(GRANULE).sums);
}

#[test]
fn each_place_of_a_column_but_the_masks_has_a_random_coefficient() {
    let (hash, ()) = run_pair(|link| ColumnHash::draw(link, 4 * HASHES), |_| ());
    assert_distinct(&hash.0.map(|coefficients| coefficients[..3 * HASHES].to_vec()).concat());
}
