//! The argument for each kind of statement, with the parameters that a header leads to.

use std::marker::PhantomData;

use super::Options;
use super::circom::{Applied, Constraints, elements, small_integers};
use super::header::{Header, Over, System};
use crate::commit::Coins;
use crate::error::Result;
use crate::fft::novel::Transforms;
use crate::field::curves::{Bls12381, Bn254};
use crate::field::{Binary, Binary128, Kernels, PrimeScalar, Scalar, Table};
use crate::rank1::Matrices;
use crate::soundness::Soundness;
use crate::statement::r1cs::R1cs;
use crate::statement::{GateRows, Instance};
use crate::symmetric::{ProofReader, ProofWriter, Transcript};
use crate::workers::{Effort, Workers};
use crate::{aurora, spartan};

/// Values that one thread takes at a time.
const CHUNK: usize = 1 << 14;

pub(super) trait Argument {
    fn soundness(&self) -> Soundness;
    /// An upper bound on what [`prove`](Self::prove) returns.
    fn most_bytes(&self) -> usize;
    fn prove(&self, transcript: &Transcript, options: &Options) -> Result<Vec<u8>>;
    fn verify(&self, reader: &mut ProofReader, workers: &Workers) -> Result<()>;
}

/// For a header whose system and code are [supported](super::require_supported). `None` if its field is not for
/// such an instance, or cannot reach its level.
pub(super) fn of<'a>(instance: &Instance<'a>, header: &Header) -> Option<Box<dyn Argument + 'a>> {
    match (header.system, header.over) {
        (System::Spartan, Over::Bn254) => Circom::<Bn254>::boxed(instance, header),
        (System::Spartan, Over::Bls12381) => Circom::<Bls12381>::boxed(instance, header),
        (System::Spartan, Over::Binary128) => {
            let gates = instance.gate_rows()?;
            let (rows, len) = (gates.rows(), gates.witness_len());
            Some(Box::new(Gates(
                gates,
                spartan::Parameters::new::<Binary128>(rows, len, header.code, header.security),
            )))
        }
        (System::Aurora, Over::Binary128) => Aurora::<1>::boxed(instance, header),
        (System::Aurora, Over::Binary256) => Aurora::<2>::boxed(instance, header),
        _ => None,
    }
}

/// Starts afresh until a draw of columns hides the witness.
fn prove_spartan<F: Scalar>(
    transcript: &Transcript,
    parameters: &spartan::Parameters,
    matrices: &dyn Matrices<F>,
    assignment: spartan::Assignment<F>,
    options: &Options,
) -> Result<Vec<u8>> {
    let effort =
        (&Effort { workers: options.workers.clone(), low_memory: options.low_memory }, &options.progress);
    loop {
        let mut writer = ProofWriter::new(transcript.clone());
        if spartan::prove(&mut writer, &mut Coins::fresh()?, parameters, matrices, assignment, effort)? {
            return Ok(writer.finish());
        }
    }
}

/// Spartan for a circom statement.
struct Circom<'a, F> {
    r1cs: &'a R1cs,
    public: &'a [u64],
    wires: Option<&'a [u64]>,
    parameters: spartan::Parameters,
    field: PhantomData<F>,
}

impl<'a, F: PrimeScalar> Circom<'a, F> {
    fn boxed(instance: &Instance<'a>, header: &Header) -> Option<Box<dyn Argument + 'a>> {
        let r1cs = instance.statement().r1cs()?;
        let parameters = spartan::Parameters::new::<F>(
            r1cs.constraints() as usize,
            r1cs.secret_wires(),
            header.code,
            header.security,
        );
        Some(Box::new(Self {
            r1cs,
            public: instance.public().limbs(),
            wires: instance.wires(),
            parameters,
            field: PhantomData,
        }))
    }
}

impl<F: PrimeScalar> Argument for Circom<'_, F> {
    fn soundness(&self) -> Soundness {
        self.parameters.soundness::<F>()
    }

    fn most_bytes(&self) -> usize {
        self.parameters.most_bytes::<F>()
    }

    fn prove(&self, transcript: &Transcript, options: &Options) -> Result<Vec<u8>> {
        let (wires, workers) = (self.wires.ok_or_else(crate::backend::missing_witness)?, &options.workers);
        let (constraints, z) = (&Constraints::<F>::new(self.r1cs, workers)?, elements(wires, workers)?);
        let is_plain = options.no_small_values || options.low_memory;
        let small = if is_plain { None } else { small_integers::<F>(wires, workers)? };
        let ((public, witness), applied) =
            (z.split_at(1 + self.r1cs.public), Applied { constraints, z: &z, small: small.as_deref() });
        let assignment = spartan::Assignment {
            public,
            witness,
            outer: &|prover, rounds| prover.prove_gates(rounds, &applied),
        };
        let argument = prove_spartan(transcript, &self.parameters, constraints, assignment, options);
        z.discard(workers);
        argument
    }

    fn verify(&self, reader: &mut ProofReader, workers: &Workers) -> Result<()> {
        let public = [&[F::UNIT], &*elements(self.public, workers)?].concat();
        spartan::verify(
            reader,
            &self.parameters,
            &Constraints::<F>::new(self.r1cs, workers)?,
            &public,
            workers,
        )
    }
}

/// Spartan for a Boolean circuit.
struct Gates<'a>(GateRows<'a>, spartan::Parameters);

impl Argument for Gates<'_> {
    fn soundness(&self) -> Soundness {
        self.1.soundness::<Binary128>()
    }

    fn most_bytes(&self) -> usize {
        self.1.most_bytes::<Binary128>()
    }

    fn prove(&self, transcript: &Transcript, options: &Options) -> Result<Vec<u8>> {
        let (rows, mut witness) = (self.0.applied()?, Table::zeroed(self.0.witness_len())?);
        options.workers.each_chunk(&mut witness, CHUNK, |start, out| rows.read(2, start, out));
        let assignment = spartan::Assignment {
            public: &[Binary128::UNIT],
            witness: &witness,
            outer: &|prover, rounds| prover.prove_bits(rounds, &rows),
        };
        let argument = prove_spartan(transcript, &self.1, &self.0, assignment, options);
        witness.discard(&options.workers);
        argument
    }

    fn verify(&self, reader: &mut ProofReader, workers: &Workers) -> Result<()> {
        spartan::verify(reader, &self.1, &self.0, &[Binary128::UNIT], workers)
    }
}

/// Aurora for a Boolean circuit.
struct Aurora<'a, const N: usize>(GateRows<'a>, aurora::Parameters);

impl<'a, const N: usize> Aurora<'a, N> {
    fn boxed(instance: &Instance<'a>, header: &Header) -> Option<Box<dyn Argument + 'a>> {
        let gates = instance.gate_rows()?;
        Some(Box::new(Self(
            gates,
            aurora::Parameters::new::<Binary<N>>(gates.rows(), header.security, None)?,
        )))
    }
}

impl<const N: usize> Argument for Aurora<'_, N> {
    fn soundness(&self) -> Soundness {
        self.1.soundness::<Binary<N>>()
    }

    fn most_bytes(&self) -> usize {
        self.1.most_bytes::<Binary<N>>()
    }

    fn prove(&self, transcript: &Transcript, options: &Options) -> Result<Vec<u8>> {
        let (rows, mut writer) = (self.0.applied()?, ProofWriter::new(transcript.clone()));
        let assignment = aurora::Assignment {
            public: &[Binary::<N>::UNIT],
            write: &|column, out| rows.read(column.min(2), 0, out),
        };
        let effort = (Transforms::fastest(&options.workers), &options.progress);
        aurora::prove(&mut writer, &mut Coins::fresh()?, &self.1, (&self.0, assignment), effort)?;
        Ok(writer.finish())
    }

    fn verify(&self, reader: &mut ProofReader, workers: &Workers) -> Result<()> {
        aurora::verify(reader, &self.1, (&self.0, &[Binary::<N>::UNIT]), workers)
    }
}
