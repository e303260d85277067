use std::cell::Cell;

use super::batch::SIZE;
use super::prover::Prover;
use super::*;
use crate::backend::{Algebra, Arithmetic, Backend, Element, Polynomials, Probe, Relation};
use crate::channel::Link;
use crate::error::{Check, Result};
use crate::field::gf128::Gf128;
use crate::field::laws::{delta, for_tags, kinds};
use crate::field::{F2, Field, Mersenne61, TagField, Tags};
use crate::progress::Progress;
use crate::testing::{messages, on_message, run_pair, spy};
use crate::vole::Correlations;
use crate::vole::ideal::Ideal;

/// "I know `x` and `y` such that `gates` times `x·y`, and `powers` times `x^(degree-1)·y`, add up to
/// `output`." Each power is a polynomial whose value is committed.
#[derive(Clone, Copy)]
pub(crate) struct Repeated<F: Field> {
    field: F,
    pub(crate) witness: Option<[u64; 2]>,
    gates: usize,
    powers: usize,
    degree: usize,
    pub(crate) output: u64,
}

impl<F: Field> Repeated<F> {
    pub(crate) fn holding(field: &F, gates: usize) -> Self {
        Self::mixed(field, gates, 0, 2)
    }

    pub(crate) fn mixed(field: &F, gates: usize, powers: usize, degree: usize) -> Self {
        Self {
            field: field.clone(),
            witness: Some([1; 2]),
            gates,
            powers,
            degree,
            output: (gates + powers) as u64,
        }
    }

    /// A false one that `lies` products, each too large by 1, would make true.
    pub(crate) fn short_by(self, lies: u64) -> Self {
        Self { output: self.output + lies, ..self }
    }

    pub(crate) fn public(&self) -> Self {
        Self { witness: None, ..self.clone() }
    }
}

impl<F: Field> Relation for Repeated<F> {
    type Field = F;

    fn field(&self) -> F {
        self.field.clone()
    }

    fn run<B: Backend<Field = F>>(&self, backend: &mut B) -> Result<()> {
        let x = backend.input(self.witness.map(|[x, _]| self.field.integer(x)))?;
        let y = backend.input(self.witness.map(|[_, y]| self.field.integer(y)))?;
        let mut rest = backend.constant(self.field.integer(self.output));
        for _ in 0..self.gates {
            let product = backend.mul(x, y)?;
            rest = backend.sub(rest, product);
        }
        for _ in 0..self.powers {
            let mut polynomials = Polynomials::new(backend, self.degree)?;
            let (x, y) = (polynomials.variable(x), polynomials.variable(y));
            let power = (1..self.degree).try_fold(y, |power, _| polynomials.mul(power, x))?;
            let power = polynomials.commit(power)?;
            rest = backend.sub(rest, power);
        }
        backend.assert_zero(rest)
    }
}

/// A prover that changes some products and committed polynomials by 1, and opens whatever it has.
struct Cheater<'a, 'l, F: TagField> {
    prover: Prover<'a, 'l, F>,
    /// Which of them, and whether to add the 1 or subtract it.
    lies: &'a [(usize, bool)],
    count: usize,
    /// Inputs, by their places among all inputs, and the values that it commits to instead.
    forged: &'a [(usize, u64)],
    inputs: usize,
}

impl<F: TagField> Cheater<'_, '_, F> {
    fn bent(&mut self, value: Element<Self>) -> Element<Self> {
        let (field, lie) = (self.prover.field(), self.lies.iter().find(|(at, _)| *at == self.count));
        self.count += 1;
        lie.map_or(
            value,
            |&(_, is_up)| if is_up { field.add(value, field.one()) } else { field.sub(value, field.one()) },
        )
    }
}

impl<F: TagField> Arithmetic for Cheater<'_, '_, F> {
    type Field = F::Base;
    type Wire = F::Share;

    fn field(&self) -> &F::Base {
        self.prover.field()
    }

    fn constant(&mut self, value: Element<Self>) -> F::Share {
        self.prover.constant(value)
    }

    fn add(&mut self, a: F::Share, b: F::Share) -> F::Share {
        self.prover.add(a, b)
    }

    fn scale(&mut self, a: F::Share, by: Element<Self>) -> F::Share {
        self.prover.scale(a, by)
    }

    fn mul(&mut self, a: F::Share, b: F::Share) -> Result<F::Share> {
        let value = self.bent(self.field().mul(self.prover.field.value(a), self.prover.field.value(b)));
        self.prover.commit_gate(a, b, |field, random| field.with_value(random, value))
    }
}

impl<F: TagField> Backend for Cheater<'_, '_, F> {
    fn input(&mut self, value: Option<Element<Self>>) -> Result<F::Share> {
        let forged = self.forged.iter().find(|(at, _)| *at == self.inputs);
        self.inputs += 1;
        self.prover.input(forged.map(|&(_, value)| self.field().integer(value)).or(value))
    }

    fn assert_zero(&mut self, wire: F::Share) -> Result<()> {
        self.prover.open_output(wire);
        Ok(())
    }
}

impl<F: TagField> Algebra for Cheater<'_, '_, F> {
    type Coefficient = F::Tag;

    fn width(degree: usize) -> usize {
        degree + 1
    }

    fn blank(&self) -> F::Tag {
        self.prover.blank()
    }

    fn value(&self, wire: F::Share) -> Option<Element<Self>> {
        self.prover.value(wire)
    }

    fn lift(&mut self, wire: F::Share, out: &mut [F::Tag]) {
        self.prover.lift(wire, out);
    }

    fn add_coefficients(&mut self, a: F::Tag, b: F::Tag) -> F::Tag {
        self.prover.add_coefficients(a, b)
    }

    fn scale_coefficient(&mut self, a: F::Tag, by: Element<Self>) -> F::Tag {
        self.prover.scale_coefficient(a, by)
    }

    fn convolve(&mut self, a: &[F::Tag], b: &[F::Tag], out: &mut [F::Tag]) {
        self.prover.convolve(a, b, out);
    }

    fn dot(&mut self, a: &[F::Share], b: &[F::Share], out: &mut [F::Tag]) {
        self.prover.dot(a, b, out);
    }

    fn vanish(&mut self, polynomial: &[F::Tag], degree: usize) -> Result<()> {
        self.prover.open_polynomial(polynomial, degree)
    }

    fn input_value(&mut self, polynomial: &[F::Tag]) -> Result<F::Share> {
        let value = self.bent(self.prover.field.project(polynomial[0]));
        self.input(Some(value))
    }

    fn probe(&mut self) -> Result<Probe> {
        self.prover.probe()
    }
}

/// Proves `relation` without asking whether it holds, and with `lies` as [`Cheater`] has them.
pub(crate) fn cheat<F: TagField>(
    field: &F,
    link: &mut Link,
    source: &mut dyn Correlations<F::Share>,
    relation: &impl Relation<Field = F::Base>,
    workload: &Workload,
    lies: &[(usize, bool)],
) -> Result<()> {
    let progress = Progress::default();
    let mut cheater = Cheater {
        prover: Prover::new(field, link, source, workload, &progress),
        lies,
        count: 0,
        forged: &[],
        inputs: 0,
    };
    relation.run(&mut cheater)?;
    cheater.prover.finish()
}

/// The verdict on a prover of `relation` that has `lies` and `forged` inputs as [`Cheater`] has them.
pub(crate) fn verdict_on_forgery<R: Relation<Field = Mersenne61> + Sync>(
    [secret, public]: [&R; 2],
    lies: &[(usize, bool)],
    forged: &[(usize, u64)],
) -> Result<()> {
    let (field, workload, progress) = (&short_tags(), &Workload::of(public)?, &Progress::default());
    let prove = |link: &mut Link| {
        let mut source = Ideal::shares(field);
        let prover = Prover::new(field, link, &mut source, workload, progress);
        let mut cheater = Cheater { prover, lies, count: 0, forged, inputs: 0 };
        secret.run(&mut cheater).and_then(|()| cheater.prover.finish())
    };
    let (proved, verdict) = run_pair(prove, |link| check(field, link, public));
    proved.and(verdict)
}

fn honest<F: TagField>(field: &F, link: &mut Link, relation: &impl Relation<Field = F::Base>) -> Result<()> {
    prove(field, link, &mut Ideal::shares(field), relation, &Workload::of(relation)?, &Progress::default())
}

fn check<F: TagField>(field: &F, link: &mut Link, relation: &impl Relation<Field = F::Base>) -> Result<()> {
    verify(
        field,
        link,
        &mut Ideal::keys(field),
        &delta(field),
        relation,
        &Workload::of(relation)?,
        &Progress::default(),
    )
}

/// The verdict on an honest prover, or with `lies` on a [`Cheater`].
fn verdict<F: TagField>(
    field: &F,
    relation: &Repeated<F::Base>,
    lies: Option<&[(usize, bool)]>,
) -> Result<()> {
    let (proved, verdict) = run_pair(
        |link| match lies {
            None => honest(field, link, relation),
            Some(lies) => {
                cheat(field, link, &mut Ideal::shares(field), relation, &Workload::of(relation)?, lies)
            }
        },
        |link| check(field, link, &relation.public()),
    );
    proved.and(verdict)
}

const PRODUCTS: Result<()> = Err(Error::CheckFailed(Check::Products));

fn short_tags() -> impl TagField<Base = Mersenne61> {
    let Tags::Mersenne(field) = Tags::new(Mersenne61.modulus(), 1) else { unreachable!() };
    field
}

#[test]
fn true_statements_pass_around_every_batch_boundary() {
    for_tags!(kinds(), field => {
        for gates in [0, 1, 15, 16, 17, SIZE - 3, SIZE - 2, SIZE - 1, 3 * SIZE + 5] {
            assert_eq!(verdict(field, &Repeated::holding(field.base(), gates), None), Ok(()), "{gates} gates");
        }
        for (gates, powers, degree) in [(0, 1, 2), (5, 3, 3), (SIZE - 5, 9, 8), (0, SIZE + 1, 2), (1, 1, 40)] {
            assert_eq!(verdict(field, &Repeated::mixed(field.base(), gates, powers, degree), None), Ok(()));
        }
    });
}

#[test]
fn a_wrong_product_or_polynomial_that_makes_the_output_right_fails_the_product_check() {
    for_tags!(kinds(), field => {
        let (gates, relation) = (SIZE + 101, Repeated::mixed(field.base(), SIZE + 101, 4, 5).short_by(1));
        for lie in [0, SIZE - 3, SIZE - 2, gates - 1, gates, gates + 3] {
            assert_eq!(verdict(field, &relation, Some(&[(lie, true)])), PRODUCTS, "product {lie}");
        }
    });
}

#[test]
fn two_lies_do_not_cancel() {
    // They would if they shared a coefficient: as neighbours, or in the same place of two chunks, two
    // batches, or the gates and the polynomials.
    for_tags!(kinds(), field => {
        let relation = Repeated::mixed(field.base(), 2 * SIZE + 8, 2, 2);
        for [a, b] in [[0, 1], [0, 16], [0, 512], [2, SIZE + 2], [0, 2 * SIZE + 8], [2 * SIZE - 2, 2 * SIZE + 8], [2 * SIZE + 8, 2 * SIZE + 9]] {
            assert_eq!(verdict(field, &relation, Some(&[(a, true), (b, false)])), PRODUCTS, "products {a} and {b}");
        }
    });
}

#[test]
fn with_short_tags_every_round_is_checked_under_its_own_seed() {
    // More rounds than the prover's window holds.
    let (field, round) = (&short_tags(), 1 << 16);
    let relation = Repeated::holding(&Mersenne61, 26 * round);
    assert_eq!(verdict(field, &relation, None), Ok(()));
    for [a, b] in [[2 * round, 3 * round], [5, 26 * round - 1]] {
        assert_eq!(verdict(field, &relation, Some(&[(a, true), (b, false)])), PRODUCTS);
    }
}

#[test]
fn right_products_with_a_wrong_output_fail_the_output_check() {
    for_tags!(kinds(), field => {
        let relation = Repeated::mixed(field.base(), 3, 1, 3).short_by(1);
        assert_eq!(verdict(field, &relation, Some(&[])), Err(Error::CheckFailed(Check::Outputs)));
    });
}

/// "I know `len` values, and `assertions` times over, the first to the power `degree` is itself."
struct Powers<F> {
    field: F,
    len: usize,
    assertions: usize,
    degree: usize,
}

impl<F: Field> Relation for Powers<F> {
    type Field = F;

    fn field(&self) -> F {
        self.field.clone()
    }

    fn run<B: Backend<Field = F>>(&self, backend: &mut B) -> Result<()> {
        let x = backend.input(Some(self.field.zero()))?;
        for _ in 0..self.assertions {
            let mut polynomials = Polynomials::new(backend, self.degree)?;
            let x = polynomials.variable(x);
            let power = (1..self.degree).try_fold(x, |power, _| polynomials.mul(power, x))?;
            polynomials.assert_equal(power, x)?;
        }
        (1..self.len).try_for_each(|_| backend.input(Some(self.field.one())).map(drop))
    }
}

/// The prover's messages in an accepted proof.
fn sent<F: TagField>(field: &F, relation: &(impl Relation<Field = F::Base> + Sync)) -> Vec<Vec<u8>> {
    let (messages, ()) = run_pair(
        |link| {
            let seen = spy(link, None);
            honest(field, link, relation).map(|()| seen.try_iter().collect()).unwrap()
        },
        |link| check(field, link, relation).unwrap(),
    );
    messages
}

#[test]
fn n_values_and_degree_d_cost_n_elements_and_d_tags_whatever_the_terms() {
    for_tags!(kinds(), field => {
        for (assertions, degree) in [(1, 2), (1, 7), (300, 7)] {
            let lengths: Vec<_> = sent(field, &Powers { field: Clone::clone(field.base()), len: 100, assertions, degree }).iter().map(Vec::len).collect();
            assert_eq!(lengths, [field.corrections_len(100), degree * field.tag_len(), 32]);
        }
    });
}

#[test]
fn a_long_run_of_polynomials_breaks_its_batch() {
    let relation = Powers { field: Mersenne61, len: 100, assertions: 100_000, degree: 3 };
    assert_eq!(Workload::of(&relation).unwrap().breaks, [1]);
    assert_eq!(
        sent(&short_tags(), &relation).iter().map(Vec::len).collect::<Vec<_>>(),
        [8, 99 * 8, 3 * 8, 32]
    );
}

#[test]
fn every_coefficient_of_the_answer_is_masked() {
    // With no polynomials, only the mask can make the answer differ from zero.
    for_tags!(kinds(), field => {
        let (relation, progress) = (Repeated::holding(field.base(), 0), Progress::default());
        let workload = Workload { degree: 5, ..Workload::of(&relation).unwrap() };
        let answer = &messages(|link| prove(field, link, &mut Ideal::shares(field), &relation, &workload, &progress).unwrap(), None)[1];
        assert_eq!(answer.chunks(field.tag_len()).filter(|tag| tag.iter().any(|&byte| byte != 0)).count(), 5);
    });
}

#[test]
fn hashed_coefficients_are_drawn_after_the_corrections_that_they_test() {
    // A prover that knew them beforehand could pick wrong products that cancel. Only the wire
    // changes here, not the shares.
    let answer = |batch: usize, byte: usize, flip: u8| {
        let cheat = on_message(batch, move |corrections| corrections[byte] ^= flip);
        messages(|link| honest(&Gf128, link, &Repeated::holding(&F2, 2 * SIZE - 2)).unwrap(), cheat)[2]
            .clone()
    };
    assert_eq!(answer(0, 0, 0), answer(1, 0, 0));
    for (batch, byte) in [(0, 0), (0, SIZE / 8 - 1), (1, 0), (1, SIZE / 8 - 1)] {
        assert_ne!(answer(batch, byte, 1), answer(0, 0, 0));
    }
}

#[test]
fn tags_under_128_bits_get_a_fresh_seed_and_only_after_the_corrections() {
    assert_eq!([127.9, 128.0].map(Coins::for_coefficients), [Coins::Sent, Coins::Hashed]);
    let (field, relation) = (&short_tags(), Repeated::holding(&Mersenne61, 10));
    let seeds = |corrections: usize| {
        let prover = |link: &mut Link| link.send(&vec![0u64; corrections]).unwrap();
        let verifier = |link: &mut Link| {
            let seen = spy(link, None);
            assert!(check(field, link, &relation.public()).is_err());
            seen.try_iter().collect::<Vec<_>>()
        };
        run_pair(prover, verifier).1
    };
    assert!(seeds(11).is_empty() && seeds(12).len() == 1 && seeds(12) != seeds(12));
}

#[test]
fn an_answer_that_is_not_below_the_modulus_is_refused() {
    let (field, relation) = (&short_tags(), Repeated::holding(&Mersenne61, 10));
    let prover = |link: &mut Link| {
        link.cheat = on_message(1, |answer| answer[7] |= 0x20);
        honest(field, link, &relation)
    };
    assert!(matches!(
        run_pair(prover, |link| check(field, link, &relation.public())).1,
        Err(Error::Protocol(_))
    ));
}

#[test]
fn a_proof_without_gates_is_bound_to_its_transcript() {
    let relation = Repeated::holding(&F2, 0);
    let prover = |link: &mut Link| {
        link.challenge("something that the verifier did not see");
        honest(&Gf128, link, &relation)
    };
    assert_eq!(
        run_pair(prover, |link| check(&Gf128, link, &relation)).1,
        Err(Error::CheckFailed(Check::Outputs))
    );
}

/// A relation that runs as `first` once and as `later` from then on.
struct Unreliable {
    first: Cell<Option<Repeated<F2>>>,
    later: Repeated<F2>,
}

impl Relation for Unreliable {
    type Field = F2;

    fn field(&self) -> F2 {
        F2
    }

    fn run<B: Backend<Field = F2>>(&self, backend: &mut B) -> Result<()> {
        self.first.take().unwrap_or(self.later).run(backend)
    }
}

#[test]
fn a_relation_that_changes_between_runs_gets_no_answer() {
    let first = Repeated::mixed(&F2, 2, 1, 3);
    let prove = |later| {
        run_pair(|link| honest(&Gf128, link, &Unreliable { first: Some(first).into(), later }), |_| ()).0
    };
    assert!(matches!(prove(first.short_by(1)), Err(Error::Unsatisfied(_))));
    for (gates, degree, word) in [(3, 3, "more"), (1, 3, "fewer"), (2, 4, "higher degree")] {
        assert!(
            matches!(prove(Repeated::mixed(&F2, gates, 1, degree)), Err(Error::Usage(m)) if m.contains(word))
        );
    }
}

#[test]
fn a_prover_never_answers_for_a_false_polynomial() {
    let (field, workload, progress) = (&short_tags(), Workload::new(&Mersenne61, 1), Progress::default());
    let sent = messages(
        |link| {
            let mut shares = Ideal::shares(field);
            let mut prover = Prover::new(field, link, &mut shares, &workload, &progress);
            let two = prover.input(Some(2.into())).unwrap();
            assert!(matches!(prover.assert_product(two, two, two), Err(Error::Unsatisfied(_))));
        },
        None,
    );
    assert!(sent.is_empty());
}

/// A supply whose last check is never ended.
struct Unchecked<T>(Ideal<T>);

impl<T: Copy> Correlations<T> for Unchecked<T> {
    fn order(&mut self, count: u64) {
        self.0.order(count);
    }

    fn draw(&mut self, link: &mut Link, out: &mut [T]) -> Result<()> {
        self.0.draw(link, out)
    }

    fn require_checked(&self) -> Result<()> {
        Err(Error::Usage("unchecked".into()))
    }
}

#[test]
fn a_verifier_accepts_nothing_with_commitments_left_over_or_a_check_open() {
    let (relation, progress) = (Repeated::holding(&F2, 2), Progress::default());
    let workload = Workload::of(&relation).unwrap();
    for (gates, cause) in [(1, "fewer"), (2, "unchecked")] {
        let (_, verdict) = run_pair(
            |link| honest(&Gf128, link, &relation),
            |link| {
                let (mut keys, own) =
                    (Unchecked(Ideal::keys(&Gf128)), Repeated::holding(&F2, gates).public());
                verify(&Gf128, link, &mut keys, &delta(&Gf128), &own, &workload, &progress)
            },
        );
        assert!(matches!(verdict, Err(Error::Usage(m)) if m.contains(cause)));
    }
}

/// A relation that asks for randomness before it has committed to anything.
struct Hasty;

impl Relation for Hasty {
    type Field = F2;

    fn field(&self) -> F2 {
        F2
    }

    fn run<B: Backend<Field = F2>>(&self, backend: &mut B) -> Result<()> {
        backend.probe().and(Err(Error::Usage("it got its probe".into())))
    }
}

#[test]
fn no_probe_is_drawn_while_a_commitment_is_due() {
    let (workload, progress) = (Workload::new(&F2, 1), Progress::default());
    let (proved, verdict) = run_pair(
        |link| prove(&Gf128, link, &mut Ideal::shares(&Gf128), &Hasty, &workload, &progress),
        |link| verify(&Gf128, link, &mut Ideal::keys(&Gf128), &delta(&Gf128), &Hasty, &workload, &progress),
    );
    assert!(
        [proved, verdict].iter().all(|result| matches!(result, Err(Error::Usage(m)) if m.contains("fewer")))
    );
}
