use std::num::NonZeroUsize;

use bytemuck::Zeroable;

use super::*;
use crate::channel::Link;
use crate::error::{Check, Error, Result};
use crate::field::laws::{for_odd_tags, kinds};
use crate::field::{Field, Prime, PrimeTags, TagField};
use crate::testing::{Cheat, HANDSHAKE, assert_authenticated, assert_distinct, draw_all, run_pair};
use crate::vole::ladder::Rows;
use crate::vole::{Correlations, Keys, Ladder, Party};
use crate::workers::Workers;

/// Insecure stages, small enough to go through many rounds quickly.
const TOY: Parameters = Parameters {
    stages: &[
        lpn::Parameters { name: "toy-1", table_len: 48, trees: 20, depth: 4 },
        lpn::Parameters { name: "toy-2", table_len: 256, trees: 7, depth: 7 },
    ],
    ..FASTEST
};

fn ladder<P: Party>(
    field: &impl TagField,
    party: P,
    parameters: Parameters,
    threads: usize,
) -> Result<Ladder<P>> {
    let plan = parameters.plan(field.base().modulus(), field.degree());
    Ladder::new(party, plan, Workers::new(NonZeroUsize::new(threads).unwrap())?)
}

fn assert_honest_run<F: PrimeTags>(field: &F, parameters: Parameters, orders: &[usize], threads: [usize; 2]) {
    let (shares, (delta, keys)) = run_pair(
        |link| {
            let prover = Prover::start(field, link, HANDSHAKE, parameters).unwrap();
            draw_all(link, &mut ladder(field, prover, parameters, threads[0]).unwrap(), orders).unwrap()
        },
        |link| {
            let verifier = Verifier::start(field, link, HANDSHAKE, parameters).unwrap();
            (
                verifier.delta(),
                draw_all(link, &mut ladder(field, verifier, parameters, threads[1]).unwrap(), orders)
                    .unwrap(),
            )
        },
    );
    assert_authenticated(field, &shares, &keys, delta);
}

fn mersenne() -> [(Modulus, usize); 1] {
    [("2**61 - 1".parse().unwrap(), 1)]
}

#[test]
fn many_rounds_and_orders_stay_correlated_in_every_kind_of_field() {
    for_odd_tags!(kinds(), field => assert_honest_run(field, TOY, &[1, 127, 1_000, 0, 6_000, 1], [1, 1]));
}

#[test]
fn every_level_of_the_real_ladders_is_correlated_on_any_number_of_threads() {
    for_odd_tags!(mersenne(), field => {
        let orders = [2_000, 7_000, 40_000, 150_000, 2_500_000];
        let mut plan = FASTEST.plan(field.base().modulus(), 1);
        let tops = orders.map(|count| {
            plan = plan.after(count as u64);
            plan.top
        });
        assert_eq!(tops, [0, 1, 2, 3, 4]);
        assert_honest_run(field, FASTEST, &orders, [3, 1]);
        assert_honest_run(field, LEANEST, &[4_000_000], [1, 2]);
    });
}

const GROUP: Group = Group { level: 1, first_tree: 0, trees: 6, depth: 5 };

/// Takes [`GROUP`] through its steps, and returns its leaves with nothing added. `cheat` sees the
/// messages from the group's opening on.
fn leaves<P: Party>(
    link: &mut Link,
    mut party: P,
    degree: usize,
    cheat: Option<Cheat>,
) -> Result<Vec<P::Item>> {
    let (workers, mut inputs) = (Workers::default(), vec![Zeroable::zeroed(); 2 * (GROUP.trees + degree)]);
    party.extend_base(link, &mut inputs)?;
    let (first, inputs) = inputs.split_at(GROUP.trees + degree);
    // The first group starts the OTs.
    let opened = party.open(link, &workers, Group { level: 2, ..GROUP }, first)?;
    let challenged = party.challenge(link, &workers, opened)?;
    party.settle(link, challenged)?;
    link.cheat = cheat;
    let opened = party.open(link, &workers, GROUP, inputs)?;
    let challenged = party.challenge(link, &workers, opened)?;
    let (settled, mut scratch) = (party.settle(link, challenged)?, party.scratch(GROUP.depth));
    let (mut out, table) = (vec![Zeroable::zeroed(); GROUP.trees << GROUP.depth], [Zeroable::zeroed(); 16]);
    for (tree, out) in out.chunks_mut(1 << GROUP.depth).enumerate() {
        P::expand(&settled, tree, &mut scratch, Rows::of(&table), out);
    }
    Ok(out)
}

type Outcome<F> = (Result<Vec<<F as TagField>::Share>>, Result<Vec<<F as TagField>::Tag>>);

fn one_group<F: PrimeTags>(field: &F, prover: Option<Cheat>, verifier: Option<Cheat>) -> Outcome<F> {
    run_pair(
        |link| {
            Prover::start(field, link, HANDSHAKE, FASTEST)
                .and_then(|party| leaves(link, party, field.degree(), prover))
        },
        |link| {
            Verifier::start(field, link, HANDSHAKE, FASTEST)
                .and_then(|party| leaves(link, party, field.degree(), verifier))
        },
    )
}

#[test]
fn each_tree_has_noise_other_than_zero_in_exactly_one_place() {
    for_odd_tags!(kinds(), field => {
        let mut places = Vec::new();
        for tree in one_group(field, None, None).0.unwrap().chunks(1 << GROUP.depth) {
            let noisy: Vec<_> = (0..tree.len()).filter(|&i| field.value(tree[i]) != field.base().zero()).collect();
            assert_eq!(noisy.len(), 1);
            places.extend(noisy);
        }
        assert!(places.iter().any(|&place| place != places[0]));
    });
}

/// Adds 1 to the element at byte `at` of message number `message`.
fn bump<F: PrimeTags>(field: &F, message: usize, at: usize) -> Option<Cheat> {
    let base = field.base().clone();
    crate::testing::on_message(message, move |bytes| {
        let bytes = &mut bytes[at..][..base.element_len()];
        base.encode(base.add(base.decode(bytes).unwrap(), base.one()), bytes);
    })
}

#[test]
fn a_verifier_that_sends_a_wrong_tree_or_answer_fails_the_noise_tree_check() {
    const SUMS: usize = GROUP.trees * GROUP.depth * 32;
    for_odd_tags!(kinds(), field => {
        // Both sums of a first level and of a last one, so whichever the prover opens is wrong.
        let sums = [0, SUMS - 32].map(|at| crate::testing::on_message(0, move |trees| [at, at + 16].into_iter().for_each(|at| trees[at] ^= 1)));
        for cheat in sums.into_iter().chain([bump(field, 0, SUMS + field.tag_len()), bump(field, 1, 0)]) {
            let (shares, keys) = one_group(field, None, cheat);
            assert_eq!(shares.err(), Some(Error::CheckFailed(Check::NoiseTrees)));
            // The prover has not opened its commitment.
            assert!(matches!(keys, Err(Error::Network(_))));
        }
    });
}

/// The prover's messages for a group: three for the OTs, the noise, the challenge and the opening.
const CHALLENGE: usize = 4;

#[test]
fn a_prover_that_lies_about_its_noise_to_learn_delta_fails_the_tree_opening_check() {
    for_odd_tags!(kinds(), field => {
        let (_, verdict) = run_pair(
            |link| {
                let prover = Prover::start(field, link, HANDSHAKE, FASTEST)?;
                // Its own check fails, and it goes on regardless.
                assert!(leaves(link, prover, field.degree(), bump(field, CHALLENGE, 24)).is_err());
                link.send(&[Block::ONE])
            },
            |link| Verifier::start(field, link, HANDSHAKE, FASTEST).and_then(|party| leaves(link, party, field.degree(), None)),
        );
        assert_eq!(verdict.err(), Some(Error::CheckFailed(Check::TreeOpenings)));
        let other_salt = crate::testing::on_message(CHALLENGE + 1, |salt| salt[0] ^= 1);
        assert_eq!(one_group(field, other_salt, None).1.err(), Some(Error::CheckFailed(Check::TreeOpenings)));
    });
}

#[test]
fn the_noise_in_a_challenge_is_masked_and_its_seed_and_salt_are_fresh() {
    for_odd_tags!(mersenne(), field => {
        let (sent, ()) = run_pair(
            |link| {
                let (mut prover, mask) = (Prover::start(field, link, HANDSHAKE, FASTEST).unwrap(), [field.constant_share(field.base().one())]);
                let (group, seen) = (Group { trees: 0, ..GROUP }, crate::testing::spy(link, None));
                for _ in 0..2 {
                    let opened = prover.open(link, &Workers::default(), group, &mask).unwrap();
                    prover.challenge(link, &Workers::default(), opened).unwrap();
                }
                seen.try_iter().filter(|message| message.len() == 24 + field.tag_len() + 32).collect::<Vec<_>>()
            },
            |link| {
                let mut verifier = Verifier::start(field, link, HANDSHAKE, FASTEST).unwrap();
                for _ in 0..2 {
                    let trees = verifier.open(link, &Workers::default(), Group { trees: 0, ..GROUP }, &[field.zero()]).unwrap();
                    verifier.challenge(link, &Workers::default(), trees).unwrap();
                }
            },
        );
        let (noise, minus_one) = (24..24 + field.tag_len(), field.embed(field.base().neg(field.base().one())));
        assert!(field.equal(field.decode_tag(&sent[0][noise.clone()]).unwrap(), minus_one));
        assert!(sent[0][..noise.start] != sent[1][..noise.start] && sent[0][noise.end..] != sent[1][noise.end..]);
    });
}

#[test]
fn nothing_is_accepted_while_an_opening_is_due() {
    fn draw_some<P: Party>(link: &mut Link, ladder: Result<Ladder<P>>) -> Result<()> {
        let mut ladder = ladder.unwrap();
        ladder.order(600_000);
        ladder.draw(link, &mut [Zeroable::zeroed()]).unwrap();
        ladder.require_checked()
    }
    for_odd_tags!(mersenne(), field => {
        let (_, checked) = run_pair(
            |link| Prover::start(field, link, HANDSHAKE, FASTEST).and_then(|party| draw_some(link, ladder(field, party, FASTEST, 1))),
            |link| Verifier::start(field, link, HANDSHAKE, FASTEST).and_then(|party| draw_some(link, ladder(field, party, FASTEST, 1))),
        );
        assert!(matches!(checked, Err(Error::Usage(m)) if m.contains("fewer")));
    });
}

#[test]
fn a_pad_depends_on_its_key_and_on_its_place() {
    let pad = |level, first_tree, ot, key| {
        Pads::new(HANDSHAKE, Group { level, first_tree, trees: 1, depth: 1 }).of(ot, key)
    };
    let key = Block::ZERO;
    assert_distinct(&[
        pad(0, 0, 0, key),
        pad(1, 0, 0, key),
        pad(0, 1, 0, key),
        pad(0, 0, 1, key),
        pad(0, 0, 0, Block::ONE),
    ]);
}
