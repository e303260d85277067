//! Statements that come over gRPC, and are kept in the data folder.

use std::io::Cursor;

use amalgam_common::statement::{BitOrder, Public, Source, Statement};
use amalgam_common::{Error, Result};
use amalgam_daemon::{Files, lock};
use amalgam_proto::beyond_limit;
use amalgam_proto::v1::file::Role;
use amalgam_proto::v1::{Registration, StatementInfo};
use tonic::Status;

use crate::Registry;
use crate::court::Court;
use crate::journal::Journal;
use crate::store::is_digest;

const MAX_NAME: usize = 128;

/// The memory that is set aside for each byte of the files. It bounds a statement that is not gzipped,
/// but for SIEVE IR's functions, which only their own limit does.
const BYTES_PER_BYTE: u64 = 4;

/// Adds the statements that were registered before.
pub(crate) fn restore(journal: &Journal, registry: &mut Registry) -> Result<()> {
    lock(&journal.store).statements(|name, file, pinned| {
        let statement =
            Statement::read(Source::new(format!("the registered statement {name}"), Cursor::new(file))?)?;
        let pinned = pinned.map(|bytes| Public::from_bytes(&statement, &mut &bytes[..])).transpose()?;
        tracing::info!(name, statement = %statement.digest(), "restored");
        registry
            .insert(&name, statement, pinned)
            .map_err(|error| Error::Usage(format!("among the registered statements: {error}")))
    })
}

pub(crate) fn require_well_formed(Registration { name, files, .. }: &Registration) -> Result<(), Status> {
    if !(1..=MAX_NAME).contains(&name.len())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    {
        return Err(Status::invalid_argument(format!(
            "a name has 1 to {MAX_NAME} letters, digits, dots, hyphens and underscores"
        )));
    }
    if is_digest(name) {
        return Err(Status::invalid_argument("a name of 64 hex digits would pass for a digest"));
    }
    if files.iter().filter(|file| file.role() == Role::Statement).count() != 1 {
        return Err(Status::invalid_argument("exactly one of the files must be a statement"));
    }
    Ok(())
}

fn read(court: &Court, header: &Registration, files: &Files) -> Result<(Statement, Option<Public>)> {
    let statement = Statement::read(files.sources(Role::Statement, "statement")?.swap_remove(0))?;
    court.options.require_reachable(&statement.workload())?;
    let order = if header.msb_first { BitOrder::MsbFirst } else { BitOrder::LsbFirst };
    let pins = Some(files.sources(Role::Public, "public file")?).filter(|pins| !pins.is_empty());
    let pinned = pins.map(|pins| Public::read(&statement, pins, order)).transpose()?;
    Ok((statement, pinned))
}

/// `header` is well formed. The statement is on the disk before any proof of it is taken.
pub(crate) fn register(court: &Court, header: &Registration, files: &Files) -> Result<StatementInfo, Status> {
    let (journal, name) = (court.journal()?, &header.name);
    let memory = court.gate.reserve(BYTES_PER_BYTE * files.bytes().len() as u64)?;
    let (statement, pinned) = read(court, header, files).map_err(|error| match error {
        Error::Unsupported(_) => Status::unimplemented(error.to_string()),
        _ => Status::invalid_argument(error.to_string()),
    })?;
    let (mut registry, taken) =
        (lock(&court.registry), |error: Error| Status::already_exists(error.to_string()));
    let info = registry.describe(name, &statement, pinned.as_ref()).map_err(taken)?;
    if registry.has_name(name) {
        return Ok(info);
    }
    if let Some(other) = registry.name_of(statement.digest(), pinned.as_ref().map(Public::digest)) {
        return Err(Status::already_exists(format!("the same is registered as {other}")));
    }
    let (file, values) =
        (files.first(Role::Statement).unwrap_or_default(), pinned.as_ref().map(Public::to_bytes));
    lock(&journal.store).add_statement(name, file, values.as_deref()).map_err(|error| {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::TooBig) => beyond_limit("it stores files of up to 10^9 bytes".into()),
            _ => journal.fail(&error),
        }
    })?;
    registry.insert(name, statement, pinned).map_err(taken)?;
    memory.keep();
    Ok(info)
}
