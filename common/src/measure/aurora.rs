//! Aurora on a random rank-1 constraint system, as in Badakhshan, Samanta and Gong, §6.

use crate::aurora::{self, Assignment, Parameters};
use crate::commit::Coins;
use crate::error::{Error, Result};
use crate::fft::Algorithm;
use crate::fft::novel::Transforms;
use crate::field::{Binary256, Kernels};
use crate::progress::Progress;
use crate::rank1::listed::Listed;
use crate::symmetric::{ProofReader, ProofWriter, Transcript};
use crate::workers::Workers;

/// With the constant 1.
const PUBLIC_LEN: usize = 32;

/// A satisfied system over GF(2^256), with one entry in each row of each matrix, and parameters for 128 bits.
pub struct RandomSystem {
    matrices: Listed<Binary256>,
    z: Vec<Binary256>,
    parameters: Parameters,
}

impl RandomSystem {
    /// With `2^log` constraints and as many columns, at a rate of at most `2^-rate_log` if that is given.
    pub fn new(log: u32, rate_log: Option<u32>) -> Result<Self> {
        let (len, one) = (PUBLIC_LEN.max(1 << log), Binary256::UNIT);
        let z = [&[one], &Coins::fresh()?.draw("z", len - 1)[..]].concat();
        let row = |i: usize| {
            let [a, b, c] = [i, i + 7, 2 * i + 1].map(|column| 1 + column % (len - 1));
            [vec![(a, one)], vec![(b, one)], vec![(c, z[a] * z[b] * z[c].reciprocal())]]
        };
        let parameters = Parameters::new::<Binary256>(len, 128, rate_log);
        let parameters =
            parameters.ok_or_else(|| Error::Usage("no parameters have that size and rate".into()))?;
        Ok(Self { matrices: Listed { rows: (0..len).map(row).collect(), columns: len }, z, parameters })
    }

    /// The points of the codeword domain, and the queries.
    pub fn sizes(&self) -> [usize; 2] {
        self.parameters.sizes()
    }

    /// With every transform on `algorithm`, but for those of 128 points that open the queries.
    pub fn prove(&self, algorithm: Algorithm, workers: &Workers) -> Result<Vec<u8>> {
        let ((public, witness), mut writer) =
            (self.z.split_at(PUBLIC_LEN), ProofWriter::new(Transcript::new("measure")));
        let write = |column: usize, out: &mut [Binary256]| match column {
            3 => out[..witness.len()].copy_from_slice(witness),
            matrix => self.matrices.apply(matrix, &self.z, 0, out),
        };
        let (system, effort) = (
            (&self.matrices as _, Assignment { public, write: &write }),
            (Transforms { algorithm, workers }, &Progress::default()),
        );
        aurora::prove(&mut writer, &mut Coins::fresh()?, &self.parameters, system, effort)
            .map(|()| writer.finish())
    }

    /// Fails unless `proof` is one.
    pub fn verify(&self, proof: &[u8], workers: &Workers) -> Result<()> {
        let mut reader = ProofReader::new(Transcript::new("measure"), proof);
        aurora::verify(&mut reader, &self.parameters, (&self.matrices, &self.z[..PUBLIC_LEN]), workers)?;
        reader.finish()
    }
}
