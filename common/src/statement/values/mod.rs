//! The values of a statement: bits for a Boolean circuit, and field elements for the others.

pub(super) mod bits;
mod elements;

use std::fmt;
use std::sync::Arc;

pub use bits::BitOrder;
pub use elements::Variable;
pub(super) use elements::{Elements, Naming, Variables, npy};

use super::{Body, Source, Statement};
use crate::channel::{Buffer, Channel};
use crate::error::{Error, FileError, Result};
use crate::symmetric::{Digest, Hasher};

/// The public values of one statement. For a Boolean circuit they also say which inputs are public.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Public {
    pub(super) statement: Digest,
    pub(super) values: PublicValues,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum PublicValues {
    Bits(bits::Public),
    Elements(Arc<Variables>, Arc<Elements>),
}

/// The secret values of one statement. It is wiped when dropped, and prints as nothing.
pub struct Witness {
    pub(super) statement: Digest,
    pub(super) values: SecretValues,
}

pub(super) enum SecretValues {
    Bits(bits::Witness),
    Elements(Elements),
}

impl Public {
    pub(super) fn of_bits(statement: &Statement, bits: bits::Public) -> Self {
        Self { statement: statement.digest, values: PublicValues::Bits(bits) }
    }

    pub(super) fn of_elements(statement: &Statement, variables: &Arc<Variables>, elements: Elements) -> Self {
        Self {
            statement: statement.digest,
            values: PublicValues::Elements(variables.clone(), elements.into()),
        }
    }

    /// Reads all public values of `statement`, which may be spread over files. `order` matters only
    /// for a Boolean circuit.
    pub fn read(statement: &Statement, sources: Vec<Source>, order: BitOrder) -> Result<Self> {
        Ok(match &statement.body {
            Body::Boolean(layout, _) => Self::of_bits(statement, bits::Public::read(layout, sources, order)?),
            Body::Arithmetic(variables, system) => {
                Self::of_elements(statement, variables, variables.read(system, true, sources)?)
            }
        })
    }

    /// The values as one line of JSON, which [`Public::read`] takes.
    pub fn to_json(&self, order: BitOrder) -> String {
        match &self.values {
            PublicValues::Bits(bits) => bits.to_json(order),
            PublicValues::Elements(variables, elements) => variables.public_json(elements),
        }
    }

    /// The limbs of a circom statement's values.
    pub(crate) fn limbs(&self) -> &[u64] {
        if let PublicValues::Elements(_, elements) = &self.values { elements.limbs(0) } else { &[] }
    }

    /// The size of the values, in bits.
    pub fn bits(&self) -> u64 {
        match &self.values {
            PublicValues::Bits(bits) => bits.wires() as u64,
            PublicValues::Elements(variables, _) => variables
                .public_arrays()
                .map(|(variable, modulus)| variable.len() as u64 * u64::from(modulus.bits()))
                .sum(),
        }
    }

    /// SHA-256 of the statement's digest and of all the values.
    pub fn digest(&self) -> Digest {
        let start = |domain| Hasher::new(domain).with(self.statement.0);
        match &self.values {
            PublicValues::Bits(bits) => start("amalgam/public/boolean/1").framed(&bits.encode()).digest(),
            PublicValues::Elements(variables, elements) => {
                let mut hasher = start("amalgam/public/elements/1");
                elements.encode(variables).for_each(|bytes| hasher.update(&bytes));
                hasher.digest()
            }
        }
    }

    /// Sends the values to a peer that calls [`Public::receive`].
    #[doc(hidden)]
    pub fn send(&self, channel: &mut dyn Channel) -> Result<()> {
        match &self.values {
            PublicValues::Bits(bits) => channel.send(&bits.encode()),
            PublicValues::Elements(variables, elements) => {
                elements.encode(variables).try_for_each(|bytes| channel.send(&bytes))
            }
        }
    }

    /// What [`Public::send`] sends, which is also how proof files hold the values.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut buffer = Buffer::default();
        self.send(&mut buffer).expect("a buffer takes all");
        buffer.written
    }

    /// Takes what [`Public::to_bytes`] gave off the start of `bytes`.
    #[doc(hidden)]
    pub fn from_bytes(statement: &Statement, bytes: &mut &[u8]) -> Result<Self> {
        let mut buffer = Buffer { written: Vec::new(), unread: bytes };
        Self::receive(statement, &mut buffer).inspect(|_| *bytes = buffer.unread)
    }

    /// Receives values for `statement`, which alone decides how much is read.
    #[doc(hidden)]
    pub fn receive(statement: &Statement, channel: &mut dyn Channel) -> Result<Self> {
        Ok(match &statement.body {
            Body::Boolean(layout, _) => Self::of_bits(statement, bits::Public::receive(layout, channel)?),
            Body::Arithmetic(variables, _) => {
                Self::of_elements(statement, variables, variables.receive_public(channel)?)
            }
        })
    }
}

impl Witness {
    /// Reads every value of `statement` that `public` lacks. They may be spread over files.
    pub fn read(
        statement: &Statement,
        public: &Public,
        sources: Vec<Source>,
        order: BitOrder,
    ) -> Result<Self> {
        let values = match (&statement.body, &public.values) {
            (Body::Boolean(layout, _), PublicValues::Bits(public)) => {
                SecretValues::Bits(bits::Witness::read(layout, public, sources, order)?)
            }
            (Body::Arithmetic(variables, system), _) => {
                SecretValues::Elements(variables.read(system, false, sources)?)
            }
            _ => return Err(foreign()),
        };
        Ok(Self { statement: statement.digest, values })
    }
}

impl fmt::Debug for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Witness").finish_non_exhaustive()
    }
}

impl Statement {
    /// Reads the public values and the witness. For a circom statement `public` may be empty, and
    /// the public values are then those in the witness.
    pub fn read_values(
        &self,
        public: Vec<Source>,
        witness: Vec<Source>,
        order: BitOrder,
    ) -> Result<(Public, Witness)> {
        if let Body::Arithmetic(variables, system) = &self.body
            && variables.naming == Naming::Circom
            && public.is_empty()
        {
            let wires = variables.read(system, false, witness)?;
            let public = Public::of_elements(self, variables, variables.public_wires(&wires));
            return Ok((public, Witness { statement: self.digest, values: SecretValues::Elements(wires) }));
        }
        let public = Public::read(self, public, order)?;
        Witness::read(self, &public, witness, order).map(|witness| (public, witness))
    }
}

pub(super) fn foreign() -> Error {
    Error::Usage("these values were not read for this statement".into())
}

/// A value that none of `files` has.
fn missing(files: &[String], kind: &str, cause: String) -> Error {
    match files {
        [] => Error::Usage(format!("no {kind} file is given, so {cause}")),
        _ => FileError::new(files.join(", "), cause).into(),
    }
}
