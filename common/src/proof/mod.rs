//! A whole non-interactive proof, and its file: a [`Header`], the public
//! values, and the argument. A file has exactly one valid encoding.

mod argument;
mod boolean;
pub(crate) mod circom;
#[cfg(test)]
mod circuit_tests;
mod header;
mod support;
#[cfg(test)]
mod tests;

use std::io::Read;

pub use header::{Header, System};
pub use support::{require_supported, working_bytes};

use crate::backend::{Checkable, Satisfied};
pub use crate::code::Code;
use crate::error::{Error, Result};
use crate::field::Modulus;
use crate::progress::Progress;
use crate::statement::{Instance, Public, Statement};
use crate::symmetric::{ProofReader, Transcript};
use crate::workers::Workers;
use header::{LEVELS, Over, read_error};

/// What a verifier asks for unless it is told otherwise, and what GF(2^128) gives a circuit of any size.
const USUAL_SECURITY: u32 = 100;

/// How to prove.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The argument. Aurora is for Boolean circuits.
    pub system: System,
    /// By default it is Reed–Solomon, which is also the only one for Aurora.
    pub code: Option<Code>,
    /// The least soundness, in bits: by default 128, or 100 for a Boolean circuit, and never below 40.
    pub security: Option<u32>,
    /// Whether to stream the sum-checks and encode the witness twice, for less memory and more time.
    /// Aurora has no such choice.
    pub low_memory: bool,
    /// Whether to treat small values like any others, so that the time does not show which they are.
    pub no_small_values: bool,
    /// The threads to work on.
    pub workers: Workers,
    /// Updated between the phases of the proof, which is also when it can be cancelled.
    pub progress: Progress,
}

impl Options {
    fn uses_small_values(&self) -> bool {
        !self.no_small_values && !self.low_memory
    }
}

/// What a verifier asks of a proof.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Demands<'a> {
    /// The public values that it must have. With `None` any pass, and a proof shows little until the
    /// caller has looked at them.
    pub public: Option<&'a Public>,
    /// The context that it must have. With `None` any passes.
    pub context: Option<&'a str>,
    /// The least soundness, in bits.
    pub security: u32,
    /// The threads to work on.
    pub workers: Workers,
}

impl<'a> Demands<'a> {
    /// These public values and this context, and 100 bits.
    pub fn new(public: Option<&'a Public>, context: Option<&'a str>) -> Self {
        Self { public, context, security: USUAL_SECURITY, workers: Workers::default() }
    }
}

/// A proof that has been made.
#[non_exhaustive]
pub struct Proof {
    /// What it says of itself.
    pub header: Header,
    /// Forging it takes at least 2^`soundness_bits` hashes.
    pub soundness_bits: u32,
    /// The whole file.
    pub bytes: Vec<u8>,
}

/// What an accepted proof has shown.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Accepted {
    /// The public values that it is about.
    pub public: Public,
    /// As the verifier has computed it.
    pub soundness_bits: u32,
}

fn require_reachable(security: u32) -> Result<()> {
    if security > *LEVELS.end() {
        return Err(Error::Usage(format!(
            "{security} bits of security cannot be reached: the hash allows {}",
            LEVELS.end()
        )));
    }
    Ok(())
}

/// The header covers the statement, the public values and the context.
fn transcript(header: &Header) -> Transcript {
    let mut transcript = Transcript::new(match header.system {
        System::Spartan => "amalgam/spartan-brakedown/1",
        System::Aurora => "amalgam/aurora/1",
    });
    transcript.bind("header", &header.encode());
    transcript
}

/// Proves `instance`. The `context` is a nonce or request id that is bound into the proof.
pub fn prove(instance: &Satisfied<Instance>, context: &str, options: &Options) -> Result<Proof> {
    let instance = instance.relation();
    require_supported(instance.statement(), options)?;
    let modulus = instance.statement().workload().modulus();
    let usual = if modulus == Modulus::TWO { USUAL_SECURITY } else { *LEVELS.end() };
    let security = options.security.unwrap_or(usual).max(*LEVELS.start());
    require_reachable(security)?;
    crate::context::check(context)?;
    let (code, digests) = (options.code.unwrap_or(Code::ReedSolomon), instance.digests()?);
    let mut headers = Over::each_for(modulus)
        .map(|over| Header::new((options.system, over, code), security, digests, context));
    let found = headers.find_map(|header| Some((argument::of(instance, &header).transpose()?, header)));
    let (argument, header) = found.ok_or_else(|| {
        Error::Usage(format!("{security} bits of security cannot be reached for this statement"))
    })?;
    let argument = argument?;
    let soundness_bits = argument.soundness().require(security).map_err(|error| match error {
        Error::Usage(cause) if header.over == Over::Binary128 => {
            Error::Usage(format!("{cause}. Aurora reaches every level"))
        }
        other => other,
    })?;
    let bytes =
        [header.encode(), instance.public().to_bytes(), argument.prove(&transcript(&header), options)?]
            .concat();
    Ok(Proof { header, soundness_bits, bytes })
}

/// A proof file of which only the header has been read.
pub struct ProofFile<R> {
    name: String,
    header: Header,
    reader: R,
}

impl<R: Read> ProofFile<R> {
    /// Reads the header from `reader`, which is called `name` in messages.
    pub fn open(name: &str, mut reader: R) -> Result<Self> {
        Ok(Self { name: name.into(), header: Header::read(name, &mut reader)?, reader })
    }

    /// What it says of itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Verifies it against `statement`, whose size bounds how much is read. A proof that is wrong in
    /// any way, or is not within `demands`, is [`Error::Rejected`].
    pub fn verify(self, statement: &Statement, demands: &Demands) -> Result<Accepted> {
        let header = &self.header;
        require_supported(statement, &Options::default())?;
        require_reachable(demands.security)?;
        let mismatch = match () {
            () if header.statement != statement.digest()
                || header.modulus != statement.workload().modulus() =>
            {
                "is of another statement"
            }
            () if demands.public.is_some_and(|public| public.digest() != header.public) => {
                "has other public values"
            }
            () if demands.context.is_some_and(|context| context != header.context) => "has another context",
            () => return self.verify_body(statement, demands),
        };
        Err(Error::Rejected(format!("the proof {mismatch}")))
    }

    fn verify_body(self, statement: &Statement, demands: &Demands) -> Result<Accepted> {
        let (Self { name, header, mut reader }, mut body) = (self, Vec::new());
        let mut read_up_to = |body: &mut Vec<u8>, len: usize| {
            let mut rest = reader.by_ref().take(len.saturating_sub(body.len()) as u64);
            rest.read_to_end(body).map_err(|error| read_error(&name, error))
        };
        // Which inputs of a circuit are public decides the size of the rest.
        read_up_to(&mut body, statement.most_public_bytes())?;
        let mut unread = &body[..];
        let public =
            Public::from_bytes(statement, &mut unread).ok().filter(|public| public.digest() == header.public);
        let public = public.ok_or_else(|| {
            Error::Rejected("the public values do not have the digest in the header".into())
        })?;
        let made_with = Options { system: header.system, code: Some(header.code), ..Default::default() };
        let instance = Instance::new(statement, &public, None)?;
        let argument = require_supported(statement, &made_with)
            .map_or(Ok(None), |()| argument::of(&instance, &header))?;
        let argument = argument.ok_or_else(|| {
            Error::Rejected("no proof of this statement has that system, field, code and level".into())
        })?;
        let (soundness_bits, security) = (argument.soundness().bits(), demands.security);
        if soundness_bits < security {
            return Err(Error::Rejected(format!(
                "the proof has {soundness_bits} bits of security, and it needs {security}"
            )));
        }
        let start = body.len() - unread.len();
        let most = start + argument.most_bytes();
        read_up_to(&mut body, most + 1)?;
        if body.len() > most {
            return Err(Error::Rejected("the file is longer than any proof of this statement".into()));
        }
        let mut reader = ProofReader::new(transcript(&header), &body[start..]);
        argument.verify(&mut reader, &demands.workers).and_then(|()| reader.finish())?;
        drop(argument);
        Ok(Accepted { public, soundness_bits })
    }
}
