//! The start of a proof file. docs/proof-files.md has its layout.

use std::fmt;
use std::io::{ErrorKind, Read};
use std::str::FromStr;

use crate::code::Code;
use crate::error::{Error, FileError, Result};
use crate::field::Modulus;
use crate::symmetric::Digest;

/// Its first byte is no text, and no other format's.
const MAGIC: &[u8; 8] = b"\x89AMALGAM";
const VERSION: u16 = 1;

/// A code's number in a file is its place here, counting from 1, and so is a system's and a field's.
const CODES: [Code; 2] = [Code::ReedSolomon, Code::Spielman];
const SYSTEMS: [System; 2] = [System::Spartan, System::Aurora];
const FIELDS: [Over; 4] = [Over::Bn254, Over::Bls12381, Over::Binary128, Over::Binary256];

pub(super) const LEVELS: std::ops::RangeInclusive<u32> = 40..=128;

/// The argument of a proof file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum System {
    /// Sum-checks over a Brakedown commitment: the faster prover.
    #[default]
    Spartan,
    /// For Boolean circuits: the smaller proof.
    Aurora,
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Spartan => "spartan",
            Self::Aurora => "aurora",
        })
    }
}

impl FromStr for System {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = SYSTEMS.into_iter().find(|system| system.to_string() == name);
        found.ok_or_else(|| Error::Unsupported(format!("the system {name:?}; there are spartan and aurora")))
    }
}

/// The field of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Over {
    Bn254,
    Bls12381,
    Binary128,
    Binary256,
}

impl Over {
    /// The fields that a statement over `modulus` can be proved in, the smaller first.
    pub(super) fn each_for(modulus: Modulus) -> impl Iterator<Item = Self> {
        FIELDS.into_iter().filter(move |over| over.modulus() == modulus)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Bn254 => "bn254",
            Self::Bls12381 => "bls12-381",
            Self::Binary128 => "GF(2^128)",
            Self::Binary256 => "GF(2^256)",
        }
    }

    fn modulus(self) -> Modulus {
        Modulus::named(self.name()).unwrap_or(Modulus::TWO)
    }
}

/// What a proof file says of itself. None of it is to be believed before the proof is verified.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The version of the format.
    pub version: u16,
    /// The argument.
    pub system: System,
    pub(super) over: Over,
    /// The statement's field.
    pub modulus: Modulus,
    /// The code of the witness's commitment. Aurora's is always Reed–Solomon.
    pub code: Code,
    /// The bits of soundness that the parameters were chosen for.
    pub security: u32,
    /// The statement's digest.
    pub statement: Digest,
    /// The digest of the public values.
    pub public: Digest,
    /// A nonce or request id that the proof is good for.
    pub context: String,
}

impl Header {
    pub(super) fn new(
        (system, over, code): (System, Over, Code),
        security: u32,
        [statement, public]: [Digest; 2],
        context: &str,
    ) -> Self {
        let modulus = over.modulus();
        Self {
            version: VERSION,
            system,
            over,
            modulus,
            code,
            security,
            statement,
            public,
            context: context.into(),
        }
    }

    /// Whether a file that starts with these bytes is meant as a proof.
    #[doc(hidden)]
    pub fn is_start_of_one(start: &[u8]) -> bool {
        start.starts_with(MAGIC)
    }

    /// The name of the field that the argument is in. For a Boolean circuit that extends the statement's.
    #[doc(hidden)]
    pub fn field_name(&self) -> &'static str {
        self.over.name()
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let choices = [
            number(&SYSTEMS, self.system),
            number(&FIELDS, self.over),
            number(&CODES, self.code),
            self.security as u8,
        ];
        let len = self.context.len() as u16;
        [
            MAGIC,
            &self.version.to_le_bytes()[..],
            &choices,
            &self.statement.0,
            &self.public.0,
            &len.to_le_bytes(),
            self.context.as_bytes(),
        ]
        .concat()
    }

    /// Reads it from the file called `name`.
    pub(super) fn read(name: &str, reader: &mut impl Read) -> Result<Self> {
        let fault = |cause: &str| Error::from(FileError::new(name, cause));
        let mut take = |len: usize| {
            let mut bytes = vec![0; len];
            reader.read_exact(&mut bytes).map(|()| bytes).map_err(|error| match error.kind() {
                ErrorKind::UnexpectedEof => fault("it ends before the header of a proof would"),
                _ => read_error(name, error),
            })
        };
        if take(MAGIC.len())? != MAGIC {
            return Err(fault("this is not a proof file"));
        }
        let unsupported = |what: &str, number: u16| {
            Error::Unsupported(format!("{name}: proofs with the {what} number {number}"))
        };
        let version = bytemuck::pod_read_unaligned(&take(2)?);
        if version != VERSION {
            return Err(unsupported("version", version));
        }
        let [system, field, code, security]: [u8; 4] = bytemuck::pod_read_unaligned(&take(4)?);
        let place = |number: u8| usize::from(number).wrapping_sub(1);
        let system = *SYSTEMS.get(place(system)).ok_or_else(|| unsupported("system", system.into()))?;
        let over = *FIELDS.get(place(field)).ok_or_else(|| unsupported("field", field.into()))?;
        let code = *CODES.get(place(code)).ok_or_else(|| unsupported("code", code.into()))?;
        let digests: [[u8; 32]; 2] = bytemuck::pod_read_unaligned(&take(64)?);
        let len = usize::from(bytemuck::pod_read_unaligned::<u16>(&take(2)?));
        if !LEVELS.contains(&security.into()) || len > crate::context::MAX_BYTES {
            return Err(fault("the header's security or its context's length is out of range"));
        }
        let context =
            String::from_utf8(take(len)?).map_err(|_| fault("the header's context is not UTF-8"))?;
        Ok(Self::new((system, over, code), security.into(), digests.map(Digest), &context))
    }
}

fn number<T: PartialEq>(all: &[T], one: T) -> u8 {
    all.iter().position(|other| *other == one).map_or(0, |place| place as u8 + 1)
}

/// A reader over a network may fail with this crate's own error inside.
pub(super) fn read_error(name: &str, error: std::io::Error) -> Error {
    error.downcast().unwrap_or_else(|error| FileError::new(name, error).into())
}
