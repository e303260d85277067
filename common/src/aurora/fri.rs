//! FRI (Ben-Sasson, Bentov, Horesh and Riabzev, ICALP 2018): a function on `L` is near a polynomial of low degree.
//!
//! A *fold* writes `f(x) = f_0(x² + x) + x·f_1(x² + x)`, and goes on with `f_0 + β·(f_1 - f_0)` on half as many
//! points. In the novel basis `f_0` and `f_1` are the even and the odd coefficients. After every few folds the
//! prover commits, and after the last it sends the polynomial. The value that a query has folded its way to is
//! never sent: the verifier puts it into the next leaf itself, so that the Merkle path is the check.

use super::Parameters;
use super::oracle::{Oracle, Shape, parents};
use crate::commit::Coins;
use crate::error::{Error, Result};
use crate::fft::novel::{Transforms, basis_values};
use crate::field::binary::cantor;
use crate::field::{Binary, Kernels, Table, engine};
use crate::progress::Progress;
use crate::symmetric::{Digest, ProofReader, ProofWriter, Transcript};
use crate::workers::Workers;

/// The prover's layers after the first.
pub(super) struct Folded<const N: usize>(Vec<(Shape, Oracle<N>)>);

/// What the verifier keeps of them.
pub(super) struct Received<const N: usize> {
    roots: Vec<Digest>,
    /// For each layer, with the first.
    challenges: Vec<Vec<Binary<N>>>,
    last: Vec<Binary<N>>,
}

fn challenges<const N: usize>(transcript: &mut Transcript, folds: u32) -> Vec<Binary<N>> {
    transcript.challenges("folds", folds as usize)
}

fn fold_coefficients<const N: usize>(
    coefficients: &[Binary<N>],
    challenges: &[Binary<N>],
) -> Result<Table<Binary<N>>> {
    let (engine, mut folded) = (engine::best(), None::<Table<_>>);
    for &challenge in challenges {
        let from = folded.as_deref().unwrap_or(coefficients);
        let mut half = Table::zeroed(from.len().div_ceil(2))?;
        engine.fold(&mut half, &engine.factors(&[challenge]), from);
        folded = Some(half);
    }
    folded.map_or_else(|| Table::copy_of(coefficients), Ok)
}

/// Folds the values on a coset down to one.
fn fold_values<const N: usize>(values: &[Binary<N>], coset: usize, challenges: &[Binary<N>]) -> Binary<N> {
    let halve = |values: Vec<Binary<N>>, &challenge: &Binary<N>| {
        let pairs = (coset * values.len()..).step_by(2).zip(values.as_chunks().0);
        let fold = |(number, &[at_x, at_next]): (usize, &[Binary<N>; 2])| {
            let odd = at_x + at_next;
            let even = at_x + cantor::point(number) * odd;
            even + challenge * (odd - even)
        };
        pairs.map(fold).collect()
    };
    challenges.iter().fold(values.to_vec(), halve)[0]
}

impl<const N: usize> Folded<N> {
    /// The first layer has the values of the polynomial with these coefficients.
    pub(super) fn commit(
        writer: &mut ProofWriter,
        coins: &mut Coins<Binary<N>>,
        parameters: &Parameters,
        coefficients: &[Binary<N>],
        effort: (Transforms, &Progress),
    ) -> Result<Self> {
        let mut next =
            fold_coefficients(coefficients, &challenges(writer.transcript(), parameters.folds[0]))?;
        let mut layers = Vec::new();
        for shape in parameters.layers() {
            let oracle = shape.commit(writer, coins, vec![next], effort)?;
            next = fold_coefficients(&oracle.polynomials[0], &challenges(writer.transcript(), shape.fold))?;
            layers.push((shape, oracle));
        }
        writer.send("last polynomial", &next[..parameters.last()[0]]);
        Ok(Self(layers))
    }

    /// Follows the queries to these leaves of the first layer.
    pub(super) fn open(
        self,
        writer: &mut ProofWriter,
        mut places: Vec<usize>,
        workers: &Workers,
    ) -> Result<()> {
        for (shape, oracle) in self.0 {
            let leaves = parents(&places, shape.fold);
            oracle.open(writer, &leaves, &places, workers)?;
            places = leaves;
        }
        Ok(())
    }
}

impl<const N: usize> Received<N> {
    pub(super) fn new(reader: &mut ProofReader, parameters: &Parameters) -> Result<Self> {
        let (mut roots, mut drawn) = (Vec::new(), vec![challenges(reader.transcript(), parameters.folds[0])]);
        for shape in parameters.layers() {
            roots.push(shape.receive(reader)?);
            drawn.push(challenges(reader.transcript(), shape.fold));
        }
        Ok(Self { roots, challenges: drawn, last: reader.receive("last polynomial", parameters.last()[0])? })
    }

    /// The first layer has `values` in these `leaves`.
    pub(super) fn verify(
        self,
        reader: &mut ProofReader,
        parameters: &Parameters,
        leaves: &[usize],
        values: &[Binary<N>],
    ) -> Result<()> {
        let fold = |shape: &Shape, leaves: &[usize], values: &[Binary<N>], challenges: &[Binary<N>]| {
            let folded =
                |(&leaf, values)| (leaf, fold_values(values, shape.coset(shape.fold, leaf), challenges));
            leaves.iter().zip(values.chunks(1 << shape.fold)).map(folded).collect::<Vec<_>>()
        };
        let mut known = fold(&parameters.oracles()[1], leaves, values, &self.challenges[0]);
        for ((shape, &root), challenges) in parameters.layers().zip(&self.roots).zip(&self.challenges[1..]) {
            let leaves = parents(&known.iter().map(|known| known.0).collect::<Vec<_>>(), shape.fold);
            known = fold(&shape, &leaves, &shape.verify(reader, root, &leaves, &known)?, challenges);
        }
        let [len, points] = parameters.last();
        if known
            .iter()
            .any(|&(place, value)| Binary::dot(&self.last, &basis_values(len, points + place)) != value)
        {
            return Err(Error::Rejected("the last polynomial differs from the folded values".into()));
        }
        Ok(())
    }
}
