//! The backend whose wires are shares.

use std::collections::VecDeque;

use super::batch::Batch;
use super::round::Round;
use super::{cost, output_digest, output_hasher, round_weight, undeclared};
use crate::backend::{
    Algebra, Arithmetic, Backend, Probe, Relation, Workload, failed_assertion, missing_witness,
};
use crate::channel::{Coins, Link, Toss};
use crate::error::Result;
use crate::field::{Field, TagField, Value};
use crate::progress::Progress;
use crate::secret::Secrets;
use crate::symmetric::{Coefficients, Hasher};
use crate::vole::{Correlations, vope};

/// The rounds that may wait for the verifier's seed. Over 2^61 - 1 they hold 1.5 million gates,
/// which outlast a round trip of 50 ms.
const WINDOW: usize = 24;

/// Sends a proof of `relation`, which has held in the clear.
pub(crate) fn prove<F: TagField>(
    field: &F,
    link: &mut Link,
    source: &mut dyn Correlations<F::Share>,
    relation: &impl Relation<Field = F::Base>,
    workload: &Workload,
    progress: &Progress,
) -> Result<()> {
    let mut prover = Prover::new(field, link, source, workload, progress);
    relation.run(&mut prover)?;
    prover.finish()
}

pub(super) struct Prover<'a, 'l, F: TagField> {
    pub(super) field: F,
    coins: Coins,
    link: &'a mut Link<'l>,
    source: &'a mut dyn Correlations<F::Share>,
    batch: Batch<'a, F::Share>,
    round: Round<F>,
    round_weight: u64,
    waiting: VecDeque<(Toss, Round<F>)>,
    coefficients: Coefficients<F>,
    /// The coefficients of `z`, `z²` and so on in the combination of the rounds so far.
    sums: Secrets<F::Tag>,
    outputs: Hasher,
}

impl<'a, 'l, F: TagField> Prover<'a, 'l, F> {
    pub(super) fn new(
        field: &F,
        link: &'a mut Link<'l>,
        source: &'a mut dyn Correlations<F::Share>,
        workload: &'a Workload,
        progress: &'a Progress,
    ) -> Self {
        source.order(cost(field.degree(), workload));
        let coins = Coins::for_coefficients(field.coefficient_bits());
        Self {
            field: field.clone(),
            coins,
            link,
            source,
            batch: Batch::new(workload, progress),
            round: Round::new(),
            round_weight: round_weight(coins, field.degree()),
            waiting: VecDeque::new(),
            coefficients: Coefficients::new(),
            sums: Secrets::zeroed(workload.degree),
            outputs: output_hasher(),
        }
    }

    /// Commits to the share that `correct` makes of a random one.
    #[inline(always)]
    fn commit_share(&mut self, correct: impl FnOnce(&F, F::Share) -> F::Share) -> Result<F::Share> {
        if self.batch.is_spent() {
            self.next_batch()?;
        }
        Ok(self.batch.commit(|random| correct(&self.field, random)))
    }

    /// Commits to `correct`'s share as the product of `a` and `b`.
    #[inline(always)]
    pub(super) fn commit_gate(
        &mut self,
        a: F::Share,
        b: F::Share,
        correct: impl FnOnce(&F, F::Share) -> F::Share,
    ) -> Result<F::Share> {
        let c = self.commit_share(correct)?;
        self.batch.push_gate(a, b, c);
        Ok(c)
    }

    pub(super) fn open_output(&mut self, wire: F::Share) {
        self.outputs.update(bytemuck::bytes_of(&self.field.tag(wire)));
    }

    /// Puts a polynomial into the product check as if its value were zero.
    #[inline(always)]
    pub(super) fn open_polynomial(&mut self, polynomial: &[F::Tag], degree: usize) -> Result<()> {
        if degree > self.sums.len() {
            return Err(undeclared("a polynomial of a higher degree"));
        }
        self.round.push(degree, &polynomial[1..]);
        if self.round.weight >= self.round_weight && self.batch.is_spent() {
            self.close_batch()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn next_batch(&mut self) -> Result<()> {
        self.close_batch()?;
        self.batch.renew(self.link, self.source).map(drop)
    }

    fn close_batch(&mut self) -> Result<()> {
        let (random, committed) = self.batch.commitments();
        if !random.is_empty() {
            let mut corrections = vec![0; self.field.corrections_len(random.len())];
            self.field.encode_corrections(random, committed, &mut corrections);
            self.link.send_before(self.coins, &corrections)?;
            // What follows the last batch may take long, and the verifier can do its part meanwhile.
            if self.batch.is_last() {
                self.link.flush()?;
            }
        }
        let (count, gates) = self.batch.close();
        let [cross, products] = self.round.push_gates(count, gates.a.len());
        self.field.gate_terms(gates, cross, products);
        if self.round.weight >= self.round_weight { self.end_round() } else { Ok(()) }
    }

    fn end_round(&mut self) -> Result<()> {
        let toss = self.link.await_toss(self.coins, "products");
        self.waiting.push_back((toss, std::mem::replace(&mut self.round, Round::new())));
        self.fold_rounds(if self.coins == Coins::Sent { WINDOW } else { 0 })
    }

    /// Folds all rounds but the last `keep`. The current round is empty, and takes over their memory.
    fn fold_rounds(&mut self, keep: usize) -> Result<()> {
        while self.waiting.len() > keep
            && let Some((toss, mut round)) = self.waiting.pop_front()
        {
            let seed = self.link.tossed(toss)?;
            round.fold(&self.field, seed, &mut self.coefficients, &mut self.sums, |_, column| column);
            self.round = round;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.batch.require_complete()?;
        self.close_batch()?;
        if self.round.weight > 0 {
            self.end_round()?;
        }
        let mask = vope::coefficients(&self.field, self.link, self.source, self.sums.len() - 1)?;
        self.fold_rounds(0)?;
        let mut answer = Vec::new();
        for (&sum, &mask) in self.sums.iter().rev().zip(mask.iter()) {
            self.field.encode_tag(self.field.add(sum, mask), &mut answer);
        }
        self.link.send(&answer)?;
        let outputs = output_digest(self.outputs, self.link);
        self.link.send(&outputs.0)
    }
}

impl<F: TagField> Arithmetic for Prover<'_, '_, F> {
    type Field = F::Base;
    type Wire = F::Share;

    #[inline(always)]
    fn field(&self) -> &F::Base {
        self.field.base()
    }

    #[inline(always)]
    fn constant(&mut self, value: Value<F>) -> F::Share {
        self.field.constant_share(value)
    }

    #[inline(always)]
    fn add(&mut self, a: F::Share, b: F::Share) -> F::Share {
        self.field.add_shares(a, b)
    }

    #[inline(always)]
    fn sub(&mut self, a: F::Share, b: F::Share) -> F::Share {
        self.field.sub_shares(a, b)
    }

    #[inline]
    fn scale(&mut self, a: F::Share, by: Value<F>) -> F::Share {
        self.field.combine_shares(std::iter::once((by, a)))
    }

    #[inline(always)]
    fn mul(&mut self, a: F::Share, b: F::Share) -> Result<F::Share> {
        self.commit_gate(a, b, |field, random| field.with_product(random, a, b))
    }

    #[inline]
    fn linear_combination(&mut self, terms: impl Iterator<Item = (Value<F>, F::Share)>) -> F::Share {
        self.field.combine_shares(terms)
    }
}

impl<F: TagField> Backend for Prover<'_, '_, F> {
    #[inline]
    fn input(&mut self, value: Option<Value<F>>) -> Result<F::Share> {
        let value = value.ok_or_else(missing_witness)?;
        self.commit_share(|field, random| field.with_value(random, value))
    }

    fn assert_zero(&mut self, wire: F::Share) -> Result<()> {
        // The relation held in the clear, but one that is not repeatable must not leak either.
        if self.field.value(wire) != self.field.base().zero() {
            return Err(failed_assertion());
        }
        self.open_output(wire);
        Ok(())
    }
}

impl<F: TagField> Algebra for Prover<'_, '_, F> {
    type Coefficient = F::Tag;

    #[inline(always)]
    fn width(degree: usize) -> usize {
        degree + 1
    }

    #[inline(always)]
    fn blank(&self) -> F::Tag {
        self.field.zero()
    }

    fn value(&self, wire: F::Share) -> Option<Value<F>> {
        Some(self.field.value(wire))
    }

    #[inline(always)]
    fn lift(&mut self, wire: F::Share, out: &mut [F::Tag]) {
        (out[0], out[1]) = (self.field.embed(self.field.value(wire)), self.field.tag(wire));
    }

    #[inline(always)]
    fn add_coefficients(&mut self, a: F::Tag, b: F::Tag) -> F::Tag {
        self.field.add(a, b)
    }

    #[inline]
    fn scale_coefficient(&mut self, a: F::Tag, by: Value<F>) -> F::Tag {
        self.field.scale(a, by)
    }

    #[inline]
    fn convolve(&mut self, a: &[F::Tag], b: &[F::Tag], out: &mut [F::Tag]) {
        self.field.convolve(a, b, out);
    }

    fn dot(&mut self, a: &[F::Share], b: &[F::Share], out: &mut [F::Tag]) {
        out.copy_from_slice(&self.field.dot_shares(a, b));
    }

    #[inline]
    fn vanish(&mut self, polynomial: &[F::Tag], degree: usize) -> Result<()> {
        if self.field.project(polynomial[0]) != self.field.base().zero() {
            return Err(failed_assertion());
        }
        self.open_polynomial(polynomial, degree)
    }

    #[inline]
    fn input_value(&mut self, polynomial: &[F::Tag]) -> Result<F::Share> {
        self.input(Some(self.field.project(polynomial[0])))
    }

    fn probe(&mut self) -> Result<Probe> {
        self.batch.require_complete()?;
        self.close_batch()?;
        let toss = self.link.await_toss(self.coins, "probe");
        Ok(Probe { seed: self.link.tossed(toss)?, repetitions: self.field.degree() })
    }
}
