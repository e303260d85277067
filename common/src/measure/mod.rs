//! Workloads for the benchmarks, with the provers that the fast ones are timed against. No release
//! keeps these the same. Each sum-check returns a hash of its last challenge, which depends on all of its messages.

mod aurora;

pub use aurora::RandomSystem;

use crate::code::Code;
pub use crate::code::spielman::{ALPHA, BASE_LEN, BETA, RATE, shapes};
use crate::commit::{Scheme, Shape};
use crate::error::{Error, Result};
use crate::field::curves::Bn254;
use crate::field::engine::{self, Plain};
use crate::field::{Engine, Kernels, Scalar};
use crate::poly::eq_table;
use crate::proof::circom::{Applied, Constraints, elements, small_integers};
use crate::statement::Instance;
use crate::sumcheck::stored::StoredGates;
use crate::sumcheck::{Exchange, Gates, Prover, Rounds, Source, gate_terms, textbook};
use crate::symmetric::{Digest, Hasher, Transcript};
use crate::workers::{Effort, Workers};

/// The name of the kernels that this field gets on this CPU.
pub fn engine_name<F: Scalar>() -> &'static str {
    engine::best::<F>().name()
}

/// Builds a Spielman code, and returns what encodes so many rows of that length with it.
pub fn spielman<F: Scalar>(rows: usize, row_len: usize, workers: &Workers) -> Result<impl FnMut(&[F])> {
    let columns = crate::code::spielman::codeword_len(row_len);
    Scheme::new(Shape { code: Code::Spielman, rows, row_len, columns, opened: 0, mask: None }, ["rows"; 2])?
        .into_encoding(workers)
}

fn with_transcript<F: Scalar, R>(prove: impl FnOnce(Exchange<F>) -> Result<R>) -> Result<Digest> {
    let (mut transcript, mut last) = (Transcript::new("measure"), F::NOUGHT);
    prove(&mut |message| {
        transcript.bind_elements("round", message);
        last = transcript.challenge("round");
        last
    })?;
    Ok(Hasher::new("measure").framed(F::bytes(&[last])).digest())
}

/// The sum-check of the product of all `tables`, which fill the cube. The textbook prover uses them up.
pub fn product<F: Scalar>(tables: &mut Vec<Vec<F>>, is_textbook: bool, workers: &Workers) -> Result<Digest> {
    let variables = tables.first().map_or(0, |table| table.len().next_power_of_two().ilog2() as usize);
    let (terms, effort) =
        ([(F::UNIT, (0..tables.len()).collect())], Effort { workers: workers.clone(), low_memory: false });
    with_transcript(|exchange| {
        if is_textbook {
            return Ok(textbook::prove(variables, std::mem::take(tables), &terms, workers, exchange).into());
        }
        let sources = tables.iter().map(|table| Source::Lent(table).into()).collect();
        Prover { engine: &*engine::best(), effort: &effort }.prove(
            Rounds::new(variables, exchange),
            sources,
            &terms,
        )
    })
}

/// The sum-check of the product of two tables. `read` takes a table's number and a place, and writes its values from there on.
pub fn made_product<F: Scalar>(
    variables: usize,
    read: &(dyn Fn(usize, usize, &mut [F]) + Sync),
    low_memory: bool,
    workers: &Workers,
) -> Result<Digest> {
    let tables = [0, 1].map(|table| move |start: usize, out: &mut [F]| read(table, start, out));
    let (sources, effort) = (
        tables.iter().map(|read| Source::Made(1 << variables, read).into()),
        Effort { workers: workers.clone(), low_memory },
    );
    let prover = Prover { engine: &*engine::best(), effort: &effort };
    with_transcript(|exchange| {
        prover.prove(Rounds::new(variables, exchange), sources.collect(), &[(F::UNIT, vec![0, 1])])
    })
}

/// Provers of Spartan's outer sum-check. Each has the techniques of those before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// None.
    Textbook,
    /// Split `eq` with Gruen's factoring.
    SplitEq,
    /// Delayed reduction.
    Delayed,
    /// Vector instructions.
    Vectors,
    /// Three rounds at once on small values. This is what proofs use.
    Batched,
    /// Univariate skip in their place, which sends other messages.
    Skipping,
}

/// `Az`, `Bz` and `Cz` of a circom statement over BN254, as elements and as integers.
pub struct OuterSum(StoredGates<Bn254>);

impl OuterSum {
    /// The instance has its witness, and most of that is small.
    pub fn new(instance: &Instance, workers: &Workers) -> Result<Self> {
        let unfit = || Error::Usage("it takes a circom statement with a witness of small values".into());
        let (r1cs, wires) = instance.statement().r1cs().zip(instance.wires()).ok_or_else(unfit)?;
        let (z, small) =
            (elements(wires, workers)?, small_integers::<Bn254>(wires, workers)?.ok_or_else(unfit)?);
        let applied = Applied { constraints: &Constraints::new(r1cs, workers)?, z: &z, small: Some(&small) };
        let mut stored = StoredGates {
            columns: [(); 3].map(|()| vec![Bn254::NOUGHT; applied.len()]),
            small: vec![[0; 3]; applied.len()],
        };
        (0..).zip(&mut stored.columns).for_each(|(column, out)| applied.read(column, 0, out));
        applied.read_small(0, &mut stored.small);
        Ok(Self(stored))
    }

    /// Only the textbook prover uses up the tables.
    pub fn prove(&mut self, step: Step, workers: &Workers) -> Result<Digest> {
        let (best, effort) = (engine::best(), Effort { workers: workers.clone(), low_memory: false });
        let engine: &dyn Engine<_> = match step {
            Step::SplitEq => &Plain::<false>,
            Step::Delayed => &Plain::<true>,
            _ => &*best,
        };
        let (prover, one) = (Prover { engine, effort: &effort }, Bn254::UNIT);
        let tau = Transcript::new("tau")
            .challenges("tau", self.0.len().next_power_of_two().ilog2().max(3) as usize);
        with_transcript(|exchange| match step {
            Step::Textbook => {
                let tables =
                    std::mem::take(&mut self.0.columns).into_iter().chain([eq_table(&tau)]).collect();
                Ok(textbook::prove(
                    tau.len(),
                    tables,
                    &[(one, vec![0, 1, 3]), (-one, vec![2, 3])],
                    workers,
                    exchange,
                )
                .into())
            }
            Step::Batched => prover.prove_gates(Rounds::weighted(&tau, exchange), &self.0),
            Step::Skipping => prover
                .prove_skipping(&tau[3..], &self.0, exchange)?
                .ok_or_else(|| Error::Usage("too few rows are small".into())),
            _ => {
                let tables = self.0.columns.iter().map(|column| Source::Lent(column).into()).collect();
                prover.prove(Rounds::weighted(&tau, exchange), tables, &gate_terms())
            }
        })
    }
}
