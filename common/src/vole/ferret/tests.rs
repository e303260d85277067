use std::num::NonZeroUsize;

use super::*;
use crate::channel::Link;
use crate::error::{Check, Error, Result};
use crate::testing::{Cheat, HANDSHAKE, assert_correlated, blocks, draw_all, on_message, run_pair, spy};
use crate::vole::{Correlations, Keys as _, Ladder, Party};

/// Insecure stages, small enough to go through many rounds and a full pipeline quickly.
const TOY: Parameters = Parameters {
    base: SOFTSPOKEN_4,
    stages: &[
        lpn::Parameters { name: "toy-1", table_len: 1 << 8, trees: 20, depth: 6 },
        lpn::Parameters { name: "toy-2", table_len: 1 << 10, trees: 7, depth: 9 },
    ],
};

/// `Δ`, and the keys under it.
type Keys = (Block, Vec<Block>);

/// What each party gets. The verifier cheats after the set-up.
fn run(
    parameters: Parameters,
    orders: &[usize],
    threads: [usize; 2],
    cheat: Option<Cheat>,
) -> (Result<Vec<Block>>, Result<Keys>) {
    let workers = |party: usize| Workers::new(NonZeroUsize::new(threads[party]).unwrap()).unwrap();
    run_pair(
        |link| {
            let prover = Prover::start(link, HANDSHAKE, parameters)?;
            draw_all(link, &mut Ladder::new(prover, parameters.plan(), workers(0))?, orders)
        },
        |link| {
            let verifier = Verifier::start(link, HANDSHAKE, parameters)?;
            let delta = verifier.delta();
            link.cheat = cheat;
            Ok((delta, draw_all(link, &mut Ladder::new(verifier, parameters.plan(), workers(1))?, orders)?))
        },
    )
}

fn assert_honest_run(parameters: Parameters, orders: &[usize], threads: [usize; 2]) {
    let (shares, verifier) = run(parameters, orders, threads, None);
    let (delta, keys) = verifier.unwrap();
    assert_correlated(&shares.unwrap(), &keys, delta);
}

#[test]
fn the_work_is_sized_to_the_order() {
    for parameters in [FASTEST, LEANEST] {
        let top = |count| parameters.plan().after(count).top;
        assert_eq!([top(1), top(25_000), top(150_000), top(3_000_000), top(1 << 40)], [0, 0, 1, 2, 2]);
    }
    // The last round stops early: one round hands out 960 trees and keeps 64.
    let trees = |count| FASTEST.plan().after(count).trees(2);
    assert_eq!([trees(960 * 2048), trees(960 * 2048 + 1)], [960, 1025]);
}

#[test]
fn every_level_of_the_real_ladders_is_correlated() {
    assert_honest_run(FASTEST, &[70_000, 100_000, 2_100_000], [1, 1]);
    assert_honest_run(LEANEST, &[5_000, 200_000, 2_000_000], [1, 1]);
}

#[test]
fn many_rounds_and_orders_stay_correlated() {
    assert_honest_run(TOY, &[1, 127, 3_000, 0, 50_000, 1, 511, 600_000], [1, 1]);
}

#[test]
fn the_parties_may_use_different_thread_counts() {
    assert_honest_run(FASTEST, &[2_100_000], [3, 1]);
    assert_honest_run(TOY, &[700_000], [1, 2]);
}

#[test]
fn drawing_more_than_was_ordered_is_an_error() {
    let draw = |link: &mut Link| {
        let prover = Prover::start(link, HANDSHAKE, FASTEST)?;
        Ladder::new(prover, FASTEST.plan(), Workers::default())?.draw(link, &mut [Block::ZERO])
    };
    let (result, _) = run_pair(draw, |link| Verifier::start(link, HANDSHAKE, FASTEST).is_ok());
    assert!(matches!(result, Err(Error::Usage(_))));
}

#[test]
fn a_verifier_that_sends_a_wrong_tree_fails_the_noise_tree_check() {
    // One group of 98 trees of 10 levels: the first level, a middle one, and the last tree's last.
    for block in [0, 15, 979] {
        let cheat = on_message(0, move |trees| trees[16 * block + 5] ^= 1);
        assert_eq!(run(FASTEST, &[100_000], [1, 1], cheat).0, Err(Error::CheckFailed(Check::NoiseTrees)));
    }
}

#[test]
fn every_group_is_checked() {
    // Any one of the verifier's messages is a group of trees, or the answer for one.
    for message in 0..8 {
        let cheat = on_message(message, |bytes| bytes[7] ^= 1);
        assert_eq!(run(FASTEST, &[700_000], [1, 1], cheat).0, Err(Error::CheckFailed(Check::NoiseTrees)));
    }
}

#[test]
fn each_tree_has_a_fresh_root_and_each_check_a_fresh_seed_and_a_mask() {
    // With zero pads the roots show, and with no trees only the mask is left of the noise.
    let group = |trees| Group { level: 1, first_tree: 0, trees, depth: 6 };
    let (workers, mask) = (Workers::default(), blocks(1, MASK));
    let (challenges, (delta, trees)) = run_pair(
        |link| {
            let mut prover = Prover::start(link, HANDSHAKE, FASTEST).unwrap();
            let seen = spy(link, None);
            for _ in 0..2 {
                let opened = prover.open(link, &workers, group(0), &mask).unwrap();
                prover.challenge(link, &workers, opened).unwrap();
            }
            seen.try_iter().collect::<Vec<_>>()
        },
        |link| {
            let mut verifier = Verifier::start(link, HANDSHAKE, FASTEST).unwrap();
            let seen = spy(link, None);
            for _ in 0..2 {
                verifier.open(link, &workers, group(2), &[Block::ZERO; 12 + MASK]).unwrap();
            }
            (verifier.delta(), seen.try_iter().flatten().collect::<Vec<_>>())
        },
    );
    let mask_bits = mask.iter().rfold(0u128, |bits, share| bits << 1 | u128::from(share.lowest_bit()));
    assert!(challenges.iter().all(|challenge| challenge[24..] == mask_bits.to_le_bytes()));
    assert_ne!(challenges[0][..24], challenges[1][..24]);

    let roots = trees.chunks(6 * 16).map(|tree| bytemuck::pod_read_unaligned::<u128>(&tree[..16]));
    let distinct: std::collections::HashSet<_> = roots.chain([0, delta.into()]).collect();
    assert_eq!(distinct.len(), 4 + 2);
}
