//! The whole stack, with one party cheating where only one check can notice.

use super::stream::typed;
use super::*;
use crate::backend::{Relation, Satisfied, Workload};
use crate::channel::memory::MemoryChannel;
use crate::error::{Check, Error};
use crate::field::gf128::Gf128;
use crate::field::laws::{Fp97, for_tags, kinds};
use crate::field::{Ark, F2, Field, Mersenne61, Modulus, TagField};
use crate::progress::Progress;
use crate::quicksilver::tests::{Repeated, cheat};
use crate::simd::Level;
use crate::testing::{assert_distinct, on_message, run_on_channels};
use crate::workers::Workers;

fn claim(context: &str) -> Claim {
    Claim::new(Digest([1; 32]), Digest([2; 32]), 1, context).unwrap()
}

fn suite(field: &impl Field, link: LinkSpeed) -> Suite {
    Suite::new(&Workload::new(field, 1 << 22), link, default_security(field.modulus())).unwrap()
}

fn fast() -> Suite {
    suite(&F2, LinkSpeed::Fast)
}

/// Prepares correlations if `prepared` is not 0, proves each relation in turn on one stream, and
/// returns the bytes sent after each step.
fn prove_all<R: Provable + Clone>(
    mut channel: MemoryChannel,
    suite: Suite,
    claim: &Claim,
    prepared: u64,
    relations: &[R],
) -> Result<Vec<usize>> {
    let mut prover = Prover::start(&mut channel, suite, Workers::default())?;
    if prepared > 0 {
        prover = prover.prepare(&mut channel, prepared)?;
    }
    let mut sent = vec![channel.bytes_sent];
    for relation in relations {
        prover =
            prover.prove(&mut channel, claim, &Satisfied::check(relation.clone())?, &Progress::default())?;
        sent.push(channel.bytes_sent);
    }
    Ok(sent)
}

/// The same for the verifier, which also returns each proof's soundness.
fn verify_all(
    mut channel: MemoryChannel,
    suite: Suite,
    prepared: u64,
    relations: &[impl Provable],
) -> Result<(Vec<usize>, Vec<u32>)> {
    let mut verifier = Verifier::start(&mut channel, suite, Workers::default())?;
    if prepared > 0 {
        verifier = verifier.prepare(&mut channel, prepared)?;
    }
    let (mut sent, mut bits) = (vec![channel.bytes_sent], Vec::new());
    for relation in relations {
        let decision = verifier.verify(&mut channel, &claim(""), relation, 0, &Progress::default())?;
        verifier = decision.outcome.map_err(Error::CheckFailed)?;
        sent.push(channel.bytes_sent);
        bits.push(decision.soundness_bits);
    }
    Ok((sent, bits))
}

/// The bytes that both parties have sent after the set-up and after each proof.
fn traffic<F: Field>(suite: Suite, prepared: u64, relations: &[Repeated<F>]) -> Vec<usize> {
    let public: Vec<_> = relations.iter().map(Repeated::public).collect();
    let (proved, verified) = run_on_channels(
        |channel| prove_all(channel, suite, &claim(""), prepared, relations),
        |channel| verify_all(channel, suite, prepared, &public),
    );
    proved.unwrap().iter().zip(verified.unwrap().0).map(|(a, b)| a + b).collect()
}

/// The verdict on `relation` for the prover's `instance` of it.
pub(crate) fn verdict_on<R: Provable + Clone + Sync>(instance: &R, relation: &R) -> Result<()> {
    let [proved, verified] = outcomes(instance, relation);
    proved.and(verified)
}

/// The same, whatever becomes of the prover.
pub(crate) fn verifiers_verdict<R: Provable + Clone + Sync>(instance: &R, relation: &R) -> Result<()> {
    outcomes(instance, relation)[1].clone()
}

fn outcomes<R: Provable + Clone + Sync>(instance: &R, relation: &R) -> [Result<()>; 2] {
    let suite = Suite::new(&relation.workload().unwrap(), LinkSpeed::Fast, 40).unwrap();
    let (proved, verified) = run_on_channels(
        |channel| prove_all(channel, suite, &claim(""), 0, std::slice::from_ref(instance)),
        |channel| verify_all(channel, suite, 0, std::slice::from_ref(relation)),
    );
    [proved.map(drop), verified.map(drop)]
}

/// The verdict on a prover that does the set-up honestly and then runs `rest`.
fn verdict(
    suite: Suite,
    relation: impl Provable + Send,
    rest: impl FnOnce(&mut Link, &mut Prover) -> Result<()> + Send,
) -> Result<()> {
    let prover = |mut channel: MemoryChannel| {
        let mut prover = Prover::start(&mut channel, suite, Workers::default())?;
        let mut link = claim("").link(&mut channel, Role::Prover, prover.0.history);
        rest(&mut link, &mut prover).and_then(|()| link.close())
    };
    run_on_channels(prover, |channel| verify_all(channel, suite, 0, &[relation])).1.map(drop)
}

/// Runs a [`cheat`] on `relation`, with the correlations of a real stream.
fn cheat_with<F: TagField>(
    field: &F,
    link: &mut Link,
    prover: &mut Prover,
    relation: &impl Relation<Field = F::Base>,
    workload: &Workload,
    lies: &[(usize, bool)],
) -> Result<()> {
    cheat(field, link, typed(&mut *prover.0.supply)?, relation, workload, lies)
}

#[test]
fn proofs_of_every_size_share_one_stream() {
    fn run(field: &impl Field) {
        let relations = [0, 5, 30_000, 150_000, 1, 2_500_000, 70]
            .map(|gates| Repeated::mixed(field, gates, gates % 7, 2 + gates % 4));
        for link in [LinkSpeed::Fast, LinkSpeed::Slow] {
            assert!(traffic(suite(field, link), 0, &relations).is_sorted());
        }
    }
    run(&F2);
    run(&Mersenne61);
}

#[test]
fn any_ark_field_proves() {
    fn run(field: &impl Field) {
        assert!(
            traffic(suite(field, LinkSpeed::Fast), 0, &[Repeated::mixed(field, 9_000, 3, 4)]).is_sorted()
        );
    }
    run(&Ark::<Fp97>::new());
    run(&Ark::<ark_bn254::Fr>::new());
    run(&Ark::<ark_bls12_381::Fq>::new());
}

#[test]
fn a_long_proof_stays_within_its_traffic() {
    // Long enough to fill the pipeline of groups, and to renew the largest table.
    const GATES: usize = 30_000_000;
    fn bits(field: &impl Field, link: LinkSpeed) -> f64 {
        8.0 * traffic(suite(field, link), 0, &[Repeated::holding(field, GATES)])[1] as f64 / GATES as f64
    }
    let found = [bits(&F2, LinkSpeed::Fast), bits(&F2, LinkSpeed::Slow), bits(&Mersenne61, LinkSpeed::Fast)];
    assert!(
        found.iter().zip([1.84, 1.29, 8.0 * 8.3]).all(|(&bits, most)| bits < most),
        "{found:?} bits a gate"
    );
}

#[test]
fn prepared_correlations_leave_a_proof_only_its_own_messages() {
    let relations = [100_000, 50_000, 80_000].map(|gates| Repeated::holding(&Mersenne61, gates));
    let sent = traffic(suite(&Mersenne61, LinkSpeed::Fast), 200_000, &relations);
    // The commitments, the answer, the hash of the outputs, and a seed for each round.
    assert_eq!(
        [sent[1] - sent[0], sent[2] - sent[1]],
        [8 * 100_002 + 16 + 32 + 2 * 24, 8 * 50_002 + 16 + 32 + 24]
    );
    // The third runs out, and makes the rest.
    assert!(sent[3] - sent[2] > 8 * 80_002 + 1000);
}

#[test]
fn the_parties_may_use_different_instructions() {
    fn run(field: &impl Field) {
        let (suite, relations) = (suite(field, LinkSpeed::Fast), [Repeated::mixed(field, 120_000, 5, 3)]);
        for level in Level::available() {
            let (proved, verified) = run_on_channels(
                |channel| level.force(|| prove_all(channel, suite, &claim(""), 0, &relations)),
                |channel| Level::Portable.force(|| verify_all(channel, suite, 0, &relations)),
            );
            assert_eq!(proved.and(verified).map(drop), Ok(()), "{level:?}");
        }
    }
    run(&F2);
    run(&Mersenne61);
    run(&Ark::<ark_bn254::Fr>::new());
}

#[test]
fn a_proof_fails_under_any_other_claim() {
    fn run(field: &impl Field) {
        let (suite, relations, other) =
            (suite(field, LinkSpeed::Fast), [Repeated::holding(field, 10)], Digest([3; 32]));
        for changed in [
            claim("x"),
            Claim { statement: other, ..claim("") },
            Claim { public: other, ..claim("") },
            Claim { degree: 2, ..claim("") },
        ] {
            let (_, verified) = run_on_channels(
                |channel| prove_all(channel, suite, &changed, 0, &relations),
                |channel| verify_all(channel, suite, 0, &relations),
            );
            assert!(matches!(verified, Err(Error::CheckFailed(_))));
        }
    }
    run(&F2);
    run(&Mersenne61);
}

#[test]
fn a_false_witness_is_stopped_by_the_output_check_and_one_bent_product_by_the_product_check() {
    for_tags!(kinds(), field => {
        let mut suite = suite(field.base(), LinkSpeed::Fast);
        suite.tag_degree = field.degree();
        let relation = Repeated::mixed(field.base(), 9_000, 2, 3).short_by(1);
        for (lies, check) in [(&[][..], Check::Outputs), (&[(7_777, true)], Check::Products), (&[(9_001, true)], Check::Products)] {
            let result = verdict(suite, relation.public(), |link, prover| cheat_with(field, link, prover, &relation, &Workload::of(&relation)?, lies));
            assert_eq!(result, Err(Error::CheckFailed(check)));
        }
    });
}

#[test]
fn only_the_extension_check_stops_a_prover_that_lies_in_an_unused_ot() {
    // The proof uses 140 of 256 OTs. The lie is in OT 200, and the statement is true.
    let relation = Repeated::holding(&F2, 10);
    let result = verdict(fast(), relation, |link, prover| {
        link.cheat = on_message(0, |corrections| corrections.chunks_mut(64).for_each(|digit| digit[25] ^= 1));
        cheat_with(&Gf128, link, prover, &relation, &Workload::of(&relation)?, &[])
    });
    assert_eq!(result, Err(Error::CheckFailed(Check::OtExtension)));
}

#[test]
fn suites_are_known_by_their_exact_names_and_only_for_known_fields() {
    let fields = [Modulus::TWO, Mersenne61.modulus(), Ark::<Fp97>::new().modulus()];
    let small = suite(&Ark::<Fp97>::new(), LinkSpeed::Slow);
    for suite in [fast(), suite(&F2, LinkSpeed::Slow), suite(&Mersenne61, LinkSpeed::Fast), small] {
        assert_eq!(Suite::named(&suite.names(), fields), Ok(suite));
    }
    assert_eq!(fast().names().parameters, ["softspoken-4", "lpn-20", "lpn-21"]);
    assert_eq!(small.names().parameters, ["copee-8", "softspoken-8", "lpn-14", "lpn-17", "lpn-20", "lpn-24"]);
    for names in [
        SuiteNames { tags: "GF(2^40)".into(), ..fast().names() },
        SuiteNames { tags: "GF(97^99)".into(), ..small.names() },
    ] {
        assert!(
            matches!(Suite::named(&names, fields), Err(Error::Unsupported(m)) if m.contains(&names.tags))
        );
    }
    assert!(
        matches!(Suite::named(&small.names(), [Modulus::TWO]), Err(Error::Refused(m)) if m.contains("GF(97)"))
    );
}

#[test]
fn security_raises_the_degree_of_the_tags() {
    let degree = |prime: &str, security| {
        Suite::new(&Workload::of_gates(prime.parse().unwrap(), 1_000_000), LinkSpeed::Fast, security)
            .map(|suite| suite.tag_degree)
    };
    assert_eq!([40, 60, 100, 128].map(|security| degree("2**61 - 1", security)), [1, 2, 2, 3].map(Ok));
    assert_eq!(
        ["97", "2**31 - 1", "goldilocks", "bn254"].map(|prime| degree(prime, 40)),
        [8, 2, 1, 1].map(Ok)
    );
    assert_eq!([degree("bn254", 128), degree("97", 128)], [Ok(1), Ok(24)]);
    assert_eq!(degree("97", 1), degree("97", 40));
    for (prime, security) in [("bn254", 129), ("2", 125), ("3", 110)] {
        assert!(matches!(degree(prime, security), Err(Error::Usage(m)) if m.contains("cannot be reached")));
    }
}

#[test]
fn soundness_counts_every_check() {
    let bits = |field: Modulus, gates| {
        let workload = Workload::of_gates(field, gates);
        Suite::new(&workload, LinkSpeed::Fast, 40).unwrap().soundness(&workload).bits()
    };
    // 23 rounds, and 3 guesses at a Δ of 127 bits.
    assert_eq!(bits(Modulus::TWO, 23_000), (128.0 - f64::log2(23.0 + 6.0)) as u32);
    assert_eq!([100_000_000, 100_000_000_000].map(|gates| bits(Modulus::TWO, gates)), [111, 101]);
    // 105 pairs of digits, one round, and 3 guesses at Δ.
    assert_eq!(bits(Mersenne61.modulus(), 100), (60.0 - f64::log2(105.0 + 1.0 + 3.0)) as u32);
    // 1,526 rounds, and 410 groups of trees.
    assert_eq!(bits(Mersenne61.modulus(), 100_000_000), 49);

    let relations = [Repeated::holding(&F2, 1); 8];
    let (_, verified) = run_on_channels(
        |channel| prove_all(channel, fast(), &claim(""), 0, &relations),
        |channel| verify_all(channel, fast(), 0, &relations),
    );
    assert_eq!(verified.unwrap().1, [125, 124, 123, 123, 122, 122, 122, 122]);
}

#[test]
fn a_verifier_refuses_tags_that_are_too_short_and_another_field() {
    let suite = suite(&Mersenne61, LinkSpeed::Fast);
    let refusal = |relation: &(dyn Provable + Sync), security| {
        let verifier = |mut channel: MemoryChannel| {
            Verifier::start(&mut channel, suite, Workers::default())?
                .verify(&mut channel, &claim(""), relation, security, &Progress::default())
                .map(drop)
        };
        run_on_channels(
            |mut channel| Prover::start(&mut channel, suite, Workers::default()).map(drop),
            verifier,
        )
        .1
    };
    assert!(
        matches!(refusal(&Repeated::holding(&Mersenne61, 1), 54), Err(Error::Refused(m)) if m.contains("53 bits"))
    );
    assert!(matches!(refusal(&Repeated::holding(&Mersenne61, 1), 53), Err(Error::Network(_))));
    assert!(
        matches!(refusal(&Repeated::holding(&F2, 1), 0), Err(Error::Refused(m)) if m.contains("another field"))
    );
}

#[test]
fn terms_that_are_too_small_to_show_in_the_bits_are_counted_too() {
    let soundness =
        |workload: Workload| Suite::new(&workload, LinkSpeed::Fast, 40).unwrap().soundness(&workload);
    assert_eq!(soundness(Workload::new(&F2, 100)).chances("the OT extension checks", 256.0), 496);
    let long = soundness(Workload { probes: true, ..Workload::new(&Mersenne61, 100_000_000) });
    let groups = long.chances("the tree opening checks", 60.0);
    assert!((100_000_000 >> 18..120_000_000 >> 18).contains(&groups), "{groups}");
    assert_eq!(long.chances("the OT extension checks", 256.0), 496 * groups);
    assert_eq!(long.chances("the random tests of matrix products", 60.0), 1);
    assert_eq!([Modulus::TWO, Mersenne61.modulus()].map(default_security), [100, 40]);
}

#[test]
fn each_stream_has_fresh_nonces_and_each_step_a_new_history() {
    let nonce = || {
        let listen = |mut channel: MemoryChannel| {
            let mut nonce = [0; 32];
            crate::channel::Channel::receive(&mut channel, &mut nonce).map(|()| nonce).unwrap()
        };
        run_on_channels(
            |mut channel| Verifier::start(&mut channel, fast(), Workers::default()).map(drop),
            listen,
        )
        .1
    };
    assert_ne!(nonce(), nonce());

    let relation = Repeated::holding(&F2, 1);
    let histories = |mut channel: MemoryChannel| {
        let started = Prover::start(&mut channel, fast(), Workers::default())?;
        assert_eq!(started.soundness(&Workload::of(&relation)?).bits(), 125);
        let (first, prepared) = (started.0.history, started.prepare(&mut channel, 10)?);
        let second = prepared.0.history;
        let proved =
            prepared.prove(&mut channel, &claim(""), &Satisfied::check(relation)?, &Progress::default())?;
        Ok::<_, Error>([first.0, second.0, proved.0.history.0])
    };
    assert_distinct(
        &run_on_channels(histories, |channel| verify_all(channel, fast(), 10, &[relation])).0.unwrap(),
    );
}
