//! A statement together with its values.

use std::sync::Arc;

use super::arithmetic::{Equations, System};
use super::boolean::{Boolean, Function};
use super::schedule::Schedule;
use super::values::{PublicValues, SecretValues, foreign};
use super::{Body, GateRows, Public, Statement, Unrolled, Witness};
use crate::backend::{Checkable, Evaluate, InTheClear, RelationUser, Workload};
use crate::error::{Error, Result};
use crate::symmetric::Digest;

/// A statement, its public values and, on the prover, a witness: something to check or to prove.
#[derive(Clone)]
pub struct Instance<'a> {
    statement: &'a Statement,
    public: &'a Public,
    kind: Kind<'a>,
    schedule: Option<Arc<Schedule>>,
}

#[derive(Clone, Copy)]
enum Kind<'a> {
    Boolean(Boolean<'a>),
    Equations(Equations<'a>),
}

impl<'a> Instance<'a> {
    /// The highest degree for [`with_degree`](Self::with_degree).
    pub const MAX_DEGREE: usize = 16;

    /// Fails unless `public` was read for `statement`, and `witness` for `public`.
    pub fn new(statement: &'a Statement, public: &'a Public, witness: Option<&'a Witness>) -> Result<Self> {
        if public.statement != statement.digest
            || witness.is_some_and(|witness| witness.statement != statement.digest)
        {
            return Err(foreign());
        }
        let (bits, elements) = match witness.map(|witness| &witness.values) {
            Some(SecretValues::Bits(bits)) => (Some(bits), None),
            Some(SecretValues::Elements(elements)) => (None, Some(elements)),
            None => (None, None),
        };
        let kind = match (&statement.body, &public.values) {
            (Body::Boolean(layout, function), PublicValues::Bits(public))
                if bits.is_none_or(|bits| bits.completes(public)) =>
            {
                Kind::Boolean(Boolean { layout, function, schedule: None, public, witness: bits })
            }
            (Body::Arithmetic(variables, system), PublicValues::Elements(_, public)) => {
                Kind::Equations(Equations { variables, system, public, witness: elements })
            }
            _ => return Err(foreign()),
        };
        Ok(Self { statement, public, kind, schedule: None })
    }

    /// Has a Boolean circuit proved with fewer commitments: a product stays uncommitted while the
    /// degree stays within `degree`. With 1, as without this call, every product is committed.
    /// Other statements are polynomials already, and take only 1.
    pub fn with_degree(self, degree: usize) -> Result<Self> {
        Self::check_degree(degree)?;
        let schedule = match self.kind {
            _ if degree == 1 => None,
            Kind::Boolean(Boolean { function: Function::Circuit(circuit), .. }) => {
                Some(Schedule::new(circuit, degree).into())
            }
            _ => {
                return Err(Error::Usage(format!(
                    "a degree applies to Bristol circuits, and not to a {} statement",
                    self.statement.format
                )));
            }
        };
        Ok(Self { schedule, ..self })
    }

    pub(crate) fn check_degree(degree: usize) -> Result<()> {
        if !(1..=Self::MAX_DEGREE).contains(&degree) {
            return Err(Error::Usage(format!(
                "a degree of {degree}: it must be from 1 to {}",
                Self::MAX_DEGREE
            )));
        }
        Ok(())
    }

    /// What [`with_degree`](Self::with_degree) has set.
    pub fn degree(&self) -> usize {
        self.schedule.as_ref().map_or(1, |schedule| schedule.degree)
    }

    /// The statement.
    pub fn statement(&self) -> &'a Statement {
        self.statement
    }

    /// The public values.
    pub fn public(&self) -> &'a Public {
        self.public
    }

    /// The limbs of a circom witness.
    pub(crate) fn wires(&self) -> Option<&'a [u64]> {
        if let Kind::Equations(equations) = self.kind {
            equations.witness.map(|wires| wires.limbs(0))
        } else {
            None
        }
    }

    /// For a list of gates.
    pub(crate) fn gate_rows(&self) -> Option<GateRows<'a>> {
        match self.kind {
            Kind::Boolean(Boolean {
                layout, function: Function::Circuit(circuit), public, witness, ..
            }) => Some(GateRows { layout, circuit, public, witness }),
            _ => None,
        }
    }

    /// For a SIEVE IR relation over one field, whose [size](Statement::unrolled_sizes) allows it.
    pub(crate) fn unrolled(&self) -> Result<Option<Unrolled>> {
        let Kind::Equations(Equations { system: System::Sieve(sieve), public, witness, .. }) = self.kind
        else {
            return Ok(None);
        };
        sieve.part(0).unroll(public.limbs(0), witness.map(|witness| witness.limbs(0))).map(Some)
    }

    /// Hands `user` the relation that a proof runs for a `part`: 0, or one for each other field of its workload.
    pub(crate) fn visit(&self, part: usize, user: impl RelationUser) -> Result<()> {
        match self.kind {
            Kind::Boolean(boolean) => user.with(&Boolean { schedule: self.schedule.as_deref(), ..boolean }),
            Kind::Equations(equations) => equations.visit(part, user),
        }
    }
}

impl Evaluate for Instance<'_> {
    fn evaluate(&self) -> Result<()> {
        let parts = if let Kind::Equations(equations) = self.kind { equations.parts() } else { 1 };
        (0..parts).try_for_each(|part| Self { schedule: None, ..*self }.visit(part, InTheClear))
    }
}

impl Checkable for Instance<'_> {
    fn digests(&self) -> Result<[Digest; 2]> {
        Ok([self.statement.digest, self.public.digest()])
    }

    fn workload(&self) -> Result<Workload> {
        match self.kind {
            Kind::Boolean(boolean) => Boolean { schedule: self.schedule.as_deref(), ..boolean }.workload(),
            Kind::Equations(_) => Ok(self.statement.workload()),
        }
    }
}
