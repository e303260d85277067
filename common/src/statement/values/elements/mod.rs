//! Values that are field elements. They are kept as integers, so that no type names their field.

mod circom;
mod named;
pub(in crate::statement) mod npy;
mod number;
mod streams;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;

use zeroize::Zeroizing;

use crate::backend::{Backend, Wires};
use crate::channel::Channel;
use crate::error::{Error, Result};
use crate::field::{Field, Modulus, Residues};
use crate::statement::Source;
use crate::statement::arithmetic::System;

/// Elements that are encoded or decoded at a time.
const CHUNK: usize = 1 << 13;

/// An array of field elements that a statement declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    name: String,
    shape: Vec<usize>,
}

impl Variable {
    pub(in crate::statement) fn new(name: &str, shape: &[usize]) -> Self {
        Self { name: name.into(), shape: shape.into() }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The length of each axis. A single element has none.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub(in crate::statement) fn len(&self) -> usize {
        self.shape.iter().product()
    }
}

/// As it is declared: `x`, or `A[2, 3]`.
impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.shape.is_empty() {
            f.write_str(&self.name)
        } else {
            write!(f, "{}{:?}", self.name, self.shape)
        }
    }
}

/// How files give the values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::statement) enum Naming {
    /// By name, in JSON objects and `.npy` files.
    ByName,
    /// One public variable in a JSON list, and one of all wires in a `.wtns` file.
    Circom,
    /// On each side one variable for each of these fields, in SIEVE IR's streams.
    Streams(Vec<Modulus>),
}

/// All that a statement declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::statement) struct Variables {
    pub(in crate::statement) modulus: Modulus,
    pub(in crate::statement) naming: Naming,
    pub(in crate::statement) private: Vec<Variable>,
    pub(in crate::statement) public: Vec<Variable>,
}

impl Variables {
    pub(in crate::statement) fn by_name(
        modulus: Modulus,
        private: Vec<Variable>,
        public: Vec<Variable>,
    ) -> Self {
        Self { modulus, naming: Naming::ByName, private, public }
    }

    pub(in crate::statement) fn public_len(&self) -> usize {
        self.public.iter().map(Variable::len).sum()
    }

    /// The field of a variable, by its place on its side.
    pub(in crate::statement) fn modulus_of(&self, variable: usize) -> Modulus {
        if let Naming::Streams(moduli) = &self.naming { moduli[variable] } else { self.modulus }
    }

    pub(in crate::statement) fn public_arrays(&self) -> impl Iterator<Item = (&Variable, Modulus)> {
        self.public.iter().enumerate().map(|(i, variable)| (variable, self.modulus_of(i)))
    }

    /// The values of one side, for the `system` that declares them.
    pub(super) fn read(&self, system: &System, is_public: bool, sources: Vec<Source>) -> Result<Elements> {
        match (system, &self.naming) {
            (System::Sieve(sieve), _) => streams::read(self, sieve, is_public, sources),
            (_, Naming::Circom) if is_public => circom::read_public(self, sources),
            (_, Naming::Circom) => circom::read_witness(self, sources),
            _ => named::read(self, is_public, sources),
        }
    }

    /// Of a circom witness, the public wires. They follow wire 0.
    pub(super) fn public_wires(&self, wires: &Elements) -> Elements {
        let stride = self.modulus.limbs().len();
        Elements(vec![wires.0[0][stride..][..stride * self.public_len()].to_vec().into()])
    }

    pub(super) fn public_json(&self, elements: &Elements) -> String {
        let arrays = self.public_arrays().zip(&elements.0);
        let arrays = arrays.map(|((variable, modulus), limbs)| {
            (&variable.name, number::array_json(modulus, &variable.shape, limbs))
        });
        match self.naming {
            Naming::Circom => arrays.map(|(_, array)| array).collect(),
            _ => format!(
                "{{{}}}",
                arrays.map(|(name, array)| format!("\"{name}\": {array}")).collect::<Vec<_>>().join(", ")
            ),
        }
    }

    /// Reads what [`Elements::encode`] gives. Memory is taken as the values arrive.
    pub(super) fn receive_public(&self, channel: &mut dyn Channel) -> Result<Elements> {
        let receive = |(variable, modulus): (&Variable, Modulus)| {
            let (stride, width, mut limbs) = (modulus.limbs().len(), modulus.bytes(), Vec::new());
            for start in (0..variable.len()).step_by(CHUNK) {
                let mut bytes = vec![0; CHUNK.min(variable.len() - start) * width];
                channel.receive(&mut bytes)?;
                for bytes in bytes.chunks(width) {
                    let number = number::from_bytes(modulus, bytes);
                    let number = number
                        .ok_or_else(|| Error::Protocol("a public value is not below the modulus".into()))?;
                    limbs.extend_from_slice(&number[..stride]);
                }
            }
            Ok(limbs.into())
        };
        self.public_arrays().map(receive).collect::<Result<_>>().map(Elements)
    }
}

/// For each variable, its entries in row-major order, each below the modulus and with as many limbs.
#[derive(Clone, PartialEq, Eq)]
pub(in crate::statement) struct Elements(Vec<Zeroizing<Vec<u64>>>);

/// It may be a witness.
impl fmt::Debug for Elements {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Elements").finish_non_exhaustive()
    }
}

impl Elements {
    pub(in crate::statement) fn of<F: Field>(field: &F, variables: &[&[F::Element]]) -> Self {
        let stride = field.modulus().limbs().len();
        let limbs = |elements: &&[F::Element]| {
            let mut limbs = Zeroizing::new(vec![0; stride * elements.len()]);
            limbs
                .chunks_mut(stride)
                .zip(*elements)
                .for_each(|(limbs, &element)| field.write_limbs(element, limbs));
            limbs
        };
        Self(variables.iter().map(limbs).collect())
    }

    pub(in crate::statement) fn limbs(&self, variable: usize) -> &[u64] {
        &self.0[variable]
    }

    /// A public variable's entries.
    pub(in crate::statement) fn elements<F: Field>(&self, field: &F, variable: usize) -> Vec<F::Element> {
        self.0[variable]
            .chunks_exact(field.modulus().limbs().len())
            .map(|limbs| field.element(limbs))
            .collect()
    }

    /// Commits to `len` secret values, which the prover has in `limbs`.
    pub(in crate::statement) fn commit<B: Backend>(
        backend: &mut B,
        limbs: Option<&[u64]>,
        len: usize,
    ) -> Result<Wires<B::Wire>> {
        let mut wires = Wires::new(backend.constant(backend.field().zero()), len);
        Self::commit_into(backend, limbs, &mut wires).map(|()| wires)
    }

    pub(in crate::statement) fn commit_into<B: Backend>(
        backend: &mut B,
        limbs: Option<&[u64]>,
        wires: &mut [B::Wire],
    ) -> Result<()> {
        let mut values = limbs.unwrap_or_default().chunks_exact(backend.field().modulus().limbs().len());
        for wire in wires {
            *wire = backend.input(values.next().map(|limbs| backend.field().element(limbs)))?;
        }
        Ok(())
    }

    /// All public entries in pieces, each entry little-endian in as many bytes as its modulus has.
    pub(super) fn encode<'a>(&'a self, variables: &'a Variables) -> impl Iterator<Item = Cow<'a, [u8]>> {
        let pieces = self.0.iter().zip(variables.public_arrays()).flat_map(|(limbs, (_, modulus))| {
            let (stride, width) = (modulus.limbs().len(), modulus.bytes());
            limbs.chunks(CHUNK * stride).map(move |limbs| (limbs, stride, width))
        });
        pieces.map(|(limbs, stride, width)| {
            let bytes: &[u8] = bytemuck::cast_slice(limbs);
            if width == 8 * stride {
                return bytes.into();
            }
            bytes.chunks(8 * stride).flat_map(|entry| &entry[..width]).copied().collect::<Vec<_>>().into()
        })
    }
}
