//! Exact tests of hiding, by linear algebra on all that a prover sends.

use std::cell::RefCell;
use std::rc::Rc;

use super::Coins;
use crate::field::Scalar;
use crate::symmetric::{ProofWriter, Transcript};

pub(crate) fn fixed_transcript() -> Transcript {
    let mut transcript = Transcript::new("test");
    transcript.is_fixed = true;
    transcript
}

type Prover<'a, F> = &'a dyn Fn(&mut ProofWriter, &mut Coins<F>, &[F]);

/// A prover's view as an affine function of its coins, with the challenges held fixed.
pub(crate) struct View<'a, F> {
    prover: Prover<'a, F>,
    /// The name of each coin, and its place within its draw.
    pub(crate) coins: Vec<(&'static str, usize)>,
}

impl<'a, F: Scalar> View<'a, F> {
    pub(crate) fn new(prover: Prover<'a, F>, witness: &[F]) -> Self {
        let mut view = Self { prover, coins: Vec::new() };
        view.coins = view.run(witness, Vec::new()).1;
        view
    }

    /// The field elements that it sends with these coins and then zeros, and the coins that it draws.
    fn run(&self, witness: &[F], values_of_coins: Vec<F>) -> (Vec<F>, Vec<(&'static str, usize)>) {
        let (drawn, mut coins) = (Rc::new(RefCell::new(Vec::new())), Coins::fresh().unwrap());
        let log = drawn.clone();
        coins.rig = Some(Box::new(move |name, values| {
            for (i, value) in values.iter_mut().enumerate() {
                *value = values_of_coins.get(log.borrow().len()).copied().unwrap_or(F::NOUGHT);
                log.borrow_mut().push((name, i));
            }
        }));
        let mut writer = ProofWriter::new(fixed_transcript());
        (self.prover)(&mut writer, &mut coins, witness);
        // Hashes and salts are left out, and so is the one message that the others determine.
        let is_kept =
            |label: &str| !["root", "salts", "paths", "pad value"].iter().any(|part| label.ends_with(part));
        let (log, proof) = (std::mem::take(&mut writer.log), writer.finish());
        let kept = log
            .into_iter()
            .filter(|(label, _)| is_kept(label))
            .flat_map(|(_, range)| proof[range].chunks(F::BYTES));
        (kept.map(|bytes| F::decode(bytes).unwrap()).collect(), drawn.take())
    }

    pub(crate) fn at(&self, witness: &[F], coins: Vec<F>) -> Vec<F> {
        self.run(witness, coins).0
    }

    /// How the view changes with each coin.
    pub(crate) fn directions(&self, witness: &[F]) -> Vec<Vec<F>> {
        (0..self.coins.len())
            .map(|coin| difference(self.at(witness, unit(coin, coin + 1)), self.at(witness, Vec::new())))
            .collect()
    }

    pub(crate) fn between(&self, witness: &[F], other: &[F]) -> Vec<F> {
        difference(self.at(witness, Vec::new()), self.at(other, Vec::new()))
    }

    /// Whether the `directions` of the coins that `is_on` keeps span all of `secrets`.
    pub(crate) fn hides(
        &self,
        directions: &[Vec<F>],
        is_on: impl Fn(&'static str, usize) -> bool,
        secrets: &[Vec<F>],
    ) -> bool {
        let masks: Vec<_> = directions
            .iter()
            .zip(&self.coins)
            .filter(|(_, coin)| is_on(coin.0, coin.1))
            .map(|(mask, _)| mask.clone())
            .collect();
        rank(masks.clone()) == rank([masks, secrets.to_vec()].concat())
    }
}

pub(crate) fn difference<F: Scalar>(a: Vec<F>, b: Vec<F>) -> Vec<F> {
    a.into_iter().zip(b).map(|(a, b)| a - b).collect()
}

fn unit<F: Scalar>(place: usize, len: usize) -> Vec<F> {
    (0..len).map(|i| F::point((i == place).into())).collect()
}

/// Clears the first `len` entries of the first vector as far as the others can, and returns their rank there.
fn eliminate<F: Scalar>(mut vectors: Vec<Vec<F>>, len: usize) -> (Vec<F>, usize) {
    let mut rank = 0;
    while vectors.len() > 1
        && let Some(pivot) = vectors.pop()
    {
        let Some(at) = pivot.iter().take(len).position(|&entry| entry != F::NOUGHT) else { continue };
        let inverse = pivot[at].reciprocal();
        for vector in
            vectors.iter_mut().filter(|vector| vector.get(at).is_some_and(|&entry| entry != F::NOUGHT))
        {
            let factor = vector[at] * inverse;
            vector.iter_mut().zip(&pivot).for_each(|(entry, &term)| *entry = *entry - factor * term);
        }
        rank += 1;
    }
    (vectors.swap_remove(0), rank)
}

pub(crate) fn rank<F: Scalar>(vectors: Vec<Vec<F>>) -> usize {
    eliminate([vec![Vec::new()], vectors].concat(), usize::MAX).1
}

/// The weights with which `vectors` cancel `target`, if there are any.
pub(crate) fn cancelling<F: Scalar>(target: &[F], vectors: &[Vec<F>]) -> Option<Vec<F>> {
    let marked = |(i, vector): (usize, &[F])| [vector, &unit(i, vectors.len() + 1)[1..]].concat();
    let all = [target].into_iter().chain(vectors.iter().map(|vector| &vector[..])).enumerate().map(marked);
    let mut rest = eliminate(all.collect(), target.len()).0;
    let weights = rest.split_off(target.len());
    rest.iter().all(|&entry| entry == F::NOUGHT).then_some(weights)
}
