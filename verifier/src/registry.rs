//! The statements that a verifier takes proofs of.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;

use amalgam_common::backend::{Checkable, Relation, Workload};
use amalgam_common::field::Modulus;
use amalgam_common::interactive::{Claim, Provable};
use amalgam_common::statement::{BitOrder, Instance, Public, Statement};
use amalgam_common::{Digest, Error, Result};
use amalgam_daemon::{Named, read_folder};
use amalgam_proto::v1::StatementInfo;
use tonic::Status;

/// Statements by digest, each open to any public values or pinned to some.
#[derive(Default)]
pub struct Registry {
    statements: HashMap<Digest, Listed>,
    names: BTreeMap<String, StatementInfo>,
}

struct Listed {
    workload: Workload,
    /// By the digest of the pinned values. Copies of a statement under different names may each pin
    /// their own. An open statement has only `None`.
    entries: HashMap<Option<Digest>, Entry>,
}

/// What a claim is about.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) subject: Subject,
}

#[derive(Clone)]
pub(crate) enum Subject {
    Statement(Arc<Statement>, Option<Arc<Public>>),
    Relation(Arc<dyn Provable + Send + Sync>),
}

impl Entry {
    pub(crate) fn is_pinned(&self) -> bool {
        !matches!(self.subject, Subject::Statement(_, None))
    }
}

fn info(
    name: &str,
    (statement, pin): (Digest, Option<Digest>),
    format: &str,
    workload: &Workload,
) -> StatementInfo {
    StatementInfo {
        name: name.into(),
        statement: statement.to_string(),
        public_digest: pin.map(|pin| pin.to_string()).unwrap_or_default(),
        format: format.into(),
        field: workload.modulus().to_string(),
    }
}

impl Registry {
    /// Reads each statement `NAME.*` in `folder`, pinned to the values in `NAME.public.*` or `NAME.ins` if there
    /// are any. Any fault is an error, so that no slip leaves a statement open to all values.
    pub fn load(folder: &Path, order: BitOrder) -> Result<Self> {
        let mut registry = Self::default();
        for Named { name, statement, pinned } in read_folder(folder, order)? {
            registry.insert(&name, statement, pinned)?;
        }
        Ok(registry)
    }

    /// Whether it has no statement.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Adds a statement. With `pinned` values, it is taken with no others.
    pub fn insert(&mut self, name: &str, statement: Statement, pinned: Option<Public>) -> Result<()> {
        let (info, pin) =
            (self.describe(name, &statement, pinned.as_ref())?, pinned.as_ref().map(Public::digest));
        let listed = Listed { workload: statement.workload(), entries: HashMap::new() };
        let entries = &mut self.statements.entry(statement.digest()).or_insert(listed).entries;
        let statement = match entries.values().next() {
            Some(Entry { subject: Subject::Statement(shared, _), .. }) => shared.clone(),
            _ => statement.into(),
        };
        let subject = Subject::Statement(statement, pinned.map(Arc::new));
        entries.entry(pin).or_insert(Entry { name: name.into(), subject });
        self.names.insert(name.into(), info);
        Ok(())
    }

    /// The entry that [`insert`](Self::insert) would make, if it conflicts with no other.
    pub(crate) fn describe(
        &self,
        name: &str,
        statement: &Statement,
        pinned: Option<&Public>,
    ) -> Result<StatementInfo> {
        pinned.map(|public| Instance::new(statement, public, None)).transpose()?;
        let digests = (statement.digest(), pinned.map(Public::digest));
        let info = info(name, digests, statement.format(), &statement.workload());
        if self.names.get(name).is_some_and(|other| *other != info) {
            return Err(Error::Usage(format!(
                "the name {name} belongs to another statement, or to other public values"
            )));
        }
        match self.statements.get(&digests.0).and_then(|listed| listed.entries.values().next()) {
            Some(other) if other.is_pinned() != pinned.is_some() => Err(Error::Usage(format!(
                "{name} is the same statement as {}, and only one of the two has pinned public values",
                other.name
            ))),
            _ => Ok(info),
        }
    }

    /// Adds a relation written in Rust, with its public values and without a witness. A prover's
    /// relation must have the same [digest](Relation::digest), which no other entry may have.
    pub fn insert_relation(
        &mut self,
        name: &str,
        relation: impl Relation + Send + Sync + 'static,
    ) -> Result<()> {
        let ([digest, public], workload) = (relation.digests()?, relation.workload()?);
        if self.statements.contains_key(&digest) || self.has_name(name) {
            return Err(Error::Usage(format!("{name} has the same digest or name as another statement")));
        }
        self.names.insert(name.into(), info(name, (digest, Some(public)), "relation", &workload));
        let entry = Entry { name: name.into(), subject: Subject::Relation(Arc::new(relation)) };
        self.statements.insert(digest, Listed { workload, entries: [(Some(public), entry)].into() });
        Ok(())
    }

    pub(crate) fn has_name(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// The name under which verdicts on this statement with this pin go.
    pub(crate) fn name_of(&self, statement: Digest, pin: Option<Digest>) -> Option<&str> {
        Some(&self.statements.get(&statement)?.entries.get(&pin)?.name)
    }

    pub(crate) fn find(&self, claim: &Claim) -> Result<Entry, Status> {
        let unknown = || Status::not_found(format!("no statement has the digest {}", claim.statement()));
        let entries = &self.statements.get(&claim.statement()).ok_or_else(unknown)?.entries;
        let entry = entries.get(&Some(claim.public())).or_else(|| entries.get(&None));
        entry
            .cloned()
            .ok_or_else(|| Status::failed_precondition("the proof's public values are not the pinned ones"))
    }

    pub(crate) fn after(&self, name: &str) -> impl Iterator<Item = &StatementInfo> {
        let start = if name.is_empty() { Bound::Unbounded } else { Bound::Excluded(name) };
        self.names.range::<str, _>((start, Bound::Unbounded)).map(|(_, info)| info)
    }

    pub(crate) fn workloads(&self) -> impl Iterator<Item = &Workload> {
        self.statements.values().map(|listed| &listed.workload)
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = Modulus> {
        self.workloads().map(Workload::modulus)
    }
}

#[cfg(test)]
mod tests {
    use amalgam_common::backend::Backend;
    use amalgam_common::field::F2;

    use super::*;

    struct Inputs(usize);

    impl Relation for Inputs {
        type Field = F2;

        fn field(&self) -> F2 {
            F2
        }

        fn run<B: Backend<Field = F2>>(&self, backend: &mut B) -> Result<()> {
            (0..self.0).try_for_each(|_| backend.input(None).map(drop))
        }
    }

    #[test]
    fn a_relation_needs_a_name_and_a_digest_of_its_own() {
        let mut registry = Registry::default();
        let mut insert = |(name, inputs)| registry.insert_relation(name, Inputs(inputs)).is_ok();
        assert_eq!([("a", 1), ("a", 2), ("b", 1), ("b", 2)].map(&mut insert), [true, false, false, true]);
    }
}
