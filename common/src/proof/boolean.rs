//! The arguments for a circuit over bits.

use super::Options;
use super::argument::{Argument, prove_spartan};
use super::header::{Header, Over, System};
use crate::commit::Coins;
use crate::error::Result;
use crate::fft::novel::Transforms;
use crate::field::{Binary, Binary128, Binary256, Kernels, Table};
use crate::rank1::{BitRows, Matrices};
use crate::soundness::Soundness;
use crate::statement::{GateRows, Unrolled};
use crate::symmetric::{ProofReader, ProofWriter, Transcript};
use crate::workers::Workers;
use crate::{aurora, spartan};

/// Values that one thread takes at a time.
const CHUNK: usize = 1 << 14;

/// Matrices of bits, whose only public value is 1, and whose `Cz` starts with the witness.
pub(super) trait Circuit: Matrices<Binary128> + Matrices<Binary256> {
    fn bit_rows(&self) -> Result<BitRows>;
}

impl Circuit for GateRows<'_> {
    fn bit_rows(&self) -> Result<BitRows> {
        self.applied()
    }
}

impl Circuit for Unrolled {
    fn bit_rows(&self) -> Result<BitRows> {
        self.applied_bits()
    }
}

fn size(circuit: &impl Circuit) -> [usize; 2] {
    Matrices::<Binary128>::size(circuit)
}

/// `None` if the header's field is not for bits, or cannot reach its level.
pub(super) fn of_bits<'a>(circuit: impl Circuit + 'a, header: &Header) -> Option<Box<dyn Argument + 'a>> {
    let ([rows, columns], &Header { code, security, .. }) = (size(&circuit), header);
    Some(match (header.system, header.over) {
        (System::Spartan, Over::Binary128) => Box::new(Spartan(
            circuit,
            spartan::Parameters::new::<Binary128>(rows, columns - 1, code, security),
        )),
        (System::Aurora, Over::Binary128) => {
            Box::new(Aurora::<_, 1>(circuit, aurora::Parameters::new::<Binary128>(rows, security, None)?))
        }
        (System::Aurora, Over::Binary256) => {
            Box::new(Aurora::<_, 2>(circuit, aurora::Parameters::new::<Binary256>(rows, security, None)?))
        }
        _ => return None,
    })
}

/// Spartan for a Boolean circuit.
struct Spartan<C>(C, spartan::Parameters);

impl<C: Circuit> Argument for Spartan<C> {
    fn soundness(&self) -> Soundness {
        self.1.soundness::<Binary128>()
    }

    fn most_bytes(&self) -> usize {
        self.1.most_bytes::<Binary128>()
    }

    fn prove(&self, transcript: &Transcript, options: &Options) -> Result<Vec<u8>> {
        let (rows, mut witness) = (self.0.bit_rows()?, Table::zeroed(size(&self.0)[1] - 1)?);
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
struct Aurora<C, const N: usize>(C, aurora::Parameters);

impl<C: Circuit + Matrices<Binary<N>>, const N: usize> Argument for Aurora<C, N> {
    fn soundness(&self) -> Soundness {
        self.1.soundness::<Binary<N>>()
    }

    fn most_bytes(&self) -> usize {
        self.1.most_bytes::<Binary<N>>()
    }

    fn prove(&self, transcript: &Transcript, options: &Options) -> Result<Vec<u8>> {
        let (rows, mut writer) = (self.0.bit_rows()?, ProofWriter::new(transcript.clone()));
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
