//! The backend whose wires are keys.

use super::batch::Batch;
use super::round::{GATES, Round};
use super::{cost, most_rounds, output_digest, output_hasher, round_weight, undeclared};
use crate::backend::{Algebra, Arithmetic, Backend, Probe, Relation, Workload};
use crate::channel::{Coins, Link};
use crate::error::{Check, Result};
use crate::field::{TagField, Value};
use crate::progress::Progress;
use crate::secret::{Secrets, require_equal};
use crate::symmetric::{Coefficients, Hasher};
use crate::vole::{Correlations, vope};

/// Receives a proof of `relation`, and succeeds only if it passes both checks. `Δ` is not zero.
pub(crate) fn verify<F: TagField>(
    field: &F,
    link: &mut Link,
    source: &mut dyn Correlations<F::Tag>,
    delta: &F::Tag,
    relation: &impl Relation<Field = F::Base>,
    workload: &Workload,
    progress: &Progress,
) -> Result<()> {
    source.order(cost(field.degree(), workload));
    let (coins, mut powers) = (Coins::for_coefficients(field.coefficient_bits()), Secrets::zeroed(2));
    powers[0] = field.invert(*delta);
    powers[1] = field.mul(powers[0], powers[0]);
    let mut verifier = Verifier {
        field: field.clone(),
        coins,
        link,
        source,
        delta,
        powers,
        degree: workload.degree,
        batch: Batch::new(workload, progress),
        round: Round::new(),
        round_weight: round_weight(coins, field.degree()),
        rounds_left: most_rounds(coins, field.degree(), workload),
        coefficients: Coefficients::new(),
        sums: Secrets::zeroed(3),
        outputs: output_hasher(),
    };
    relation.run(&mut verifier)?;
    verifier.finish()
}

struct Verifier<'a, 'l, F: TagField> {
    field: F,
    coins: Coins,
    link: &'a mut Link<'l>,
    source: &'a mut dyn Correlations<F::Tag>,
    delta: &'a F::Tag,
    /// `z` and `z²`, where `z = 1/Δ`.
    powers: Secrets<F::Tag>,
    degree: usize,
    batch: Batch<'a, F::Tag>,
    round: Round<F>,
    round_weight: u64,
    /// The reported soundness counts no more than these.
    rounds_left: u64,
    coefficients: Coefficients<F>,
    /// `Σ χ·k_c` and `Σ χ·k_a·k_b` over the gates, and the same sum over the other polynomials.
    sums: Secrets<F::Tag>,
    outputs: Hasher,
}

impl<F: TagField> Verifier<'_, '_, F> {
    /// The key of the prover's next commitment.
    #[inline(always)]
    fn commitment(&mut self) -> Result<F::Tag> {
        if self.batch.is_spent() {
            self.next_batch()?;
        }
        Ok(self.batch.take())
    }

    #[cold]
    fn next_batch(&mut self) -> Result<()> {
        self.close_batch()?;
        let keys = self.batch.renew(self.link, self.source)?;
        let mut corrections = vec![0; self.field.corrections_len(keys.len())];
        self.link.receive_before(self.coins, &mut corrections)?;
        self.field.apply_corrections(&corrections, *self.delta, keys)
    }

    fn close_batch(&mut self) -> Result<()> {
        let (count, gates) = self.batch.close();
        let [results, products] = self.round.push_gates(count, gates.a.len());
        results.copy_from_slice(gates.c);
        self.field.products(gates.a, gates.b, products);
        if self.round.weight >= self.round_weight { self.end_round() } else { Ok(()) }
    }

    fn end_round(&mut self) -> Result<()> {
        self.rounds_left = self.rounds_left.checked_sub(1).ok_or_else(|| undeclared("more assertions"))?;
        let seed = self.link.toss(self.coins, "products")?;
        let place = |kind, column| if kind == GATES { column } else { 2 };
        self.round.fold(&self.field, seed, &mut self.coefficients, &mut self.sums, place);
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.batch.require_complete()?;
        self.close_batch()?;
        if self.round.weight > 0 {
            self.end_round()?;
        }
        let (field, delta) = (&self.field, *self.delta);
        let mask = vope::evaluation(field, self.link, self.source, self.degree - 1)?;
        self.source.require_checked()?;
        let mut answer = vec![0; self.degree * field.tag_len()];
        self.link.receive_into(&mut answer)?;
        let zeros = output_digest(self.outputs, self.link);
        let outputs: [u8; 32] = self.link.receive()?;

        let mut opened = field.zero();
        for coefficient in answer.rchunks(field.tag_len()) {
            opened = field.add(field.mul(opened, delta), field.decode_tag(coefficient)?);
        }
        let gates =
            field.sub(field.mul(self.sums[1], self.powers[1]), field.mul(self.sums[0], self.powers[0]));
        let combination = field.mul(field.add(gates, self.sums[2]), field.pow(delta, &self.degree.into()));
        let expected = field.add(combination, mask);
        require_equal(bytemuck::bytes_of(&expected), bytemuck::bytes_of(&opened), Check::Products)?;
        require_equal(&zeros.0, &outputs, Check::Outputs)
    }
}

impl<F: TagField> Arithmetic for Verifier<'_, '_, F> {
    type Field = F::Base;
    type Wire = F::Tag;

    #[inline(always)]
    fn field(&self) -> &F::Base {
        self.field.base()
    }

    #[inline(always)]
    fn constant(&mut self, value: Value<F>) -> F::Tag {
        self.field.constant_key(value, *self.delta)
    }

    #[inline(always)]
    fn add(&mut self, a: F::Tag, b: F::Tag) -> F::Tag {
        self.field.add(a, b)
    }

    #[inline(always)]
    fn sub(&mut self, a: F::Tag, b: F::Tag) -> F::Tag {
        self.field.sub(a, b)
    }

    #[inline]
    fn scale(&mut self, a: F::Tag, by: Value<F>) -> F::Tag {
        self.field.scale(a, by)
    }

    #[inline(always)]
    fn mul(&mut self, a: F::Tag, b: F::Tag) -> Result<F::Tag> {
        let c = self.commitment()?;
        self.batch.push_gate(a, b, c);
        Ok(c)
    }

    #[inline]
    fn linear_combination(&mut self, terms: impl Iterator<Item = (Value<F>, F::Tag)>) -> F::Tag {
        self.field.combine_tags(terms)
    }
}

impl<F: TagField> Backend for Verifier<'_, '_, F> {
    #[inline]
    fn input(&mut self, _: Option<Value<F>>) -> Result<F::Tag> {
        self.commitment()
    }

    fn assert_zero(&mut self, wire: F::Tag) -> Result<()> {
        self.outputs.update(bytemuck::bytes_of(&wire));
        Ok(())
    }
}

impl<F: TagField> Algebra for Verifier<'_, '_, F> {
    type Coefficient = F::Tag;

    #[inline(always)]
    fn width(_: usize) -> usize {
        1
    }

    #[inline(always)]
    fn blank(&self) -> F::Tag {
        self.field.zero()
    }

    fn value(&self, _: F::Tag) -> Option<Value<F>> {
        None
    }

    #[inline]
    fn lift(&mut self, wire: F::Tag, out: &mut [F::Tag]) {
        out[0] = self.field.mul(wire, self.powers[0]);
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
        out[0] = self.field.mul(a[0], b[0]);
    }

    fn dot(&mut self, a: &[F::Tag], b: &[F::Tag], out: &mut [F::Tag]) {
        out[0] = self.field.mul(self.field.inner_product(a, b), self.powers[1]);
    }

    #[inline]
    fn vanish(&mut self, polynomial: &[F::Tag], degree: usize) -> Result<()> {
        if degree > self.degree {
            return Err(undeclared("a polynomial of a higher degree"));
        }
        self.round.push(degree, polynomial);
        if self.round.weight >= self.round_weight && self.batch.is_spent() {
            self.close_batch()
        } else {
            Ok(())
        }
    }

    #[inline]
    fn input_value(&mut self, _: &[F::Tag]) -> Result<F::Tag> {
        self.commitment()
    }

    fn probe(&mut self) -> Result<Probe> {
        self.batch.require_complete()?;
        self.close_batch()?;
        Ok(Probe { seed: self.link.toss(self.coins, "probe")?, repetitions: self.field.degree() })
    }
}
