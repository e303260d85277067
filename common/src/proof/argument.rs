//! The argument for each kind of statement, with the parameters that a header leads to.

use std::marker::PhantomData;

use super::Options;
use super::boolean::of_bits;
use super::circom::{Applied, Constraints, elements, small_integers};
use super::header::{Header, Over, System};
use crate::commit::Coins;
use crate::error::Result;
use crate::field::curves::{Bls12381, Bn254};
use crate::field::{PrimeScalar, Scalar, Table};
use crate::rank1::{Matrices, Weights};
use crate::soundness::Soundness;
use crate::spartan;
use crate::statement::r1cs::R1cs;
use crate::statement::{Instance, Unrolled};
use crate::symmetric::{ProofReader, ProofWriter, Transcript};
use crate::workers::{Effort, Workers};

pub(super) trait Argument {
    fn soundness(&self) -> Soundness;
    /// An upper bound on what [`prove`](Self::prove) returns.
    fn most_bytes(&self) -> usize;
    fn prove(&self, transcript: &Transcript, options: &Options) -> Result<Vec<u8>>;
    fn verify(&self, reader: &mut ProofReader, workers: &Workers) -> Result<()>;
}

/// For a header whose system and code are [supported](super::require_supported). `None` if its field is not for
/// such an instance, or cannot reach its level.
pub(super) fn of<'a>(instance: &Instance<'a>, header: &Header) -> Result<Option<Box<dyn Argument + 'a>>> {
    Ok(match (header.system, header.over, instance.unrolled()?) {
        (System::Spartan, Over::Bn254, None) => Circom::<Bn254>::boxed(instance, header),
        (System::Spartan, Over::Bls12381, None) => Circom::<Bls12381>::boxed(instance, header),
        (System::Spartan, Over::Bn254, Some(list)) => Some(Box::new(Listed::<Bn254>::new(list, header)?)),
        (System::Spartan, Over::Bls12381, Some(list)) => {
            Some(Box::new(Listed::<Bls12381>::new(list, header)?))
        }
        (_, _, Some(list)) => of_bits(list, header),
        (_, _, None) => instance.gate_rows().and_then(|gates| of_bits(gates, header)),
    })
}

/// Starts afresh until a draw of columns hides the witness.
pub(super) fn prove_spartan<F: Scalar>(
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
        let small = if options.uses_small_values() { small_integers::<F>(wires, workers)? } else { None };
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

/// Spartan for the list of a relation's gates, over an odd prime.
struct Listed<F> {
    list: Unrolled,
    constants: Table<F>,
    parameters: spartan::Parameters,
}

impl<F: PrimeScalar> Listed<F> {
    fn new(list: Unrolled, header: &Header) -> Result<Self> {
        let ([rows, columns], constants) = (list.size(), elements(&list.constants, &Workers::default())?);
        Ok(Self {
            list,
            constants,
            parameters: spartan::Parameters::new::<F>(rows, columns - 1, header.code, header.security),
        })
    }
}

impl<F: PrimeScalar> Matrices<F> for Listed<F> {
    fn size(&self) -> [usize; 2] {
        self.list.size()
    }

    fn combined(&self, weights: &Weights<F>) -> Result<Table<F>> {
        self.list.combined_with(&self.constants, weights)
    }
}

impl<F: PrimeScalar> Argument for Listed<F> {
    fn soundness(&self) -> Soundness {
        self.parameters.soundness::<F>()
    }

    fn most_bytes(&self) -> usize {
        self.parameters.most_bytes::<F>()
    }

    fn prove(&self, transcript: &Transcript, options: &Options) -> Result<Vec<u8>> {
        let ([rows, columns], [a, b, c]) = (
            self.size(),
            self.list.applied()?.each_ref().map(|limbs| elements::<F>(limbs, &options.workers)),
        );
        let applied = [a?, b?, c?];
        let read = |column: usize, start: usize, out: &mut [F]| {
            out.copy_from_slice(&applied[column][start..][..out.len()])
        };
        let assignment = spartan::Assignment {
            public: &[F::UNIT],
            witness: &applied[2][..columns - 1],
            outer: &|prover, rounds| prover.prove_columns(rounds, rows, &read),
        };
        prove_spartan(transcript, &self.parameters, self, assignment, options)
    }

    fn verify(&self, reader: &mut ProofReader, workers: &Workers) -> Result<()> {
        spartan::verify(reader, &self.parameters, self, &[F::UNIT], workers)
    }
}
