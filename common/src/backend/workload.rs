//! What both parties must know of a proof before it starts.

use super::{Relation, survey};
use crate::error::Result;
use crate::field::{Field, Modulus};

/// The field and the size of a proof, which decide its parameters and its soundness.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Workload {
    pub(crate) modulus: Modulus,
    pub(crate) commitments: u64,
    /// No polynomial has a higher degree. It is at least 2, the degree of a gate.
    pub(crate) degree: usize,
    /// The degrees of all asserted polynomials, gates apart, add up to no more than this.
    pub(crate) asserted: u64,
    /// An estimate of the products that a party computes on polynomials, and so without sending.
    pub(crate) operations: u64,
    /// The most wires and coefficients that a statement file has a party keep at once.
    pub(crate) kept: u64,
    /// Whether it draws a [`Probe`](super::Probe).
    pub(crate) probes: bool,
    /// Rising counts of commitments after each of which come so many polynomials that the prover
    /// must send its corrections at once, for those to be checked and dropped.
    pub(crate) breaks: Vec<u64>,
    /// For a statement over several fields, the parts in the others. Each has a set-up of its own.
    pub(crate) others: Vec<Workload>,
}

impl Workload {
    /// That of this many inputs and products in `field`.
    pub fn new(field: &impl Field, commitments: u64) -> Self {
        Self::of_gates(field.modulus(), commitments)
    }

    /// That of `relation`, found by running it without any arithmetic.
    pub fn of(relation: &impl Relation) -> Result<Self> {
        survey::workload(relation)
    }

    /// The same as [`Workload::new`], for a field that is known by its modulus.
    #[doc(hidden)]
    pub fn of_gates(modulus: Modulus, commitments: u64) -> Self {
        Self {
            modulus,
            commitments,
            degree: 2,
            asserted: 0,
            operations: 0,
            kept: 0,
            probes: false,
            breaks: Vec::new(),
            others: Vec::new(),
        }
    }

    /// The field's modulus. For a statement over several fields, it is that of the one that is proved first.
    pub fn modulus(&self) -> Modulus {
        self.modulus
    }

    /// The values that the prover commits to, for one element of traffic each.
    pub fn commitments(&self) -> u64 {
        self.commitments
    }
}
