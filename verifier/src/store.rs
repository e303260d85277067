//! The SQLite database of a verifier's data folder.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use amalgam_common::{Error, FileError, Result};
use amalgam_proto::v1::VerdictFilter;
use rusqlite::{Connection, OptionalExtension, ToSql, params};

use crate::Record;

/// "Amlg".
const APPLICATION: u32 = 0x416d_6c67;

/// Entry `i` leads from version `i` of the schema to the next. None may change once it is released.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE log (name TEXT NOT NULL, ballast BLOB);
    INSERT INTO log (name) VALUES (lower(hex(randomblob(16))));
    CREATE TABLE verdicts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        accepted INTEGER NOT NULL,
        time INTEGER NOT NULL,
        name TEXT NOT NULL,
        statement TEXT NOT NULL,
        context TEXT NOT NULL,
        prover TEXT NOT NULL,
        receipt TEXT NOT NULL
    );
    CREATE INDEX verdicts_by_context ON verdicts (context);
    CREATE TABLE statements (name TEXT PRIMARY KEY, file BLOB NOT NULL, pinned BLOB);
"];

/// A page has about this many bytes at most, and is found among this many verdicts at most.
const PAGE_BYTES: usize = 1 << 20;
const PAGE_SPAN: u64 = 20_000;

pub(crate) struct Store {
    database: Connection,
    name: String,
    /// Keeps a second daemon out, which would have other registered statements and miss verdicts.
    _lock: File,
}

/// The receipts of some verdicts.
pub(crate) struct Page {
    pub(crate) receipts: Vec<String>,
    /// No other verdict up to this id matches.
    pub(crate) until: u64,
}

/// Whether a filter takes `text` for a digest, and not for a name.
pub(crate) fn is_digest(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl Store {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let fault = |e| FileError::new(folder.display(), e);
        let lock = std::fs::create_dir_all(folder)
            .and_then(|()| File::create(folder.join("lock")))
            .map_err(fault)?;
        lock.try_lock()
            .map_err(|_| FileError::new(folder.display(), "another verifier is using this folder"))?;
        let path = folder.join("verdicts.db");
        let fault = |e: rusqlite::Error| Error::from(FileError::new(path.display(), e));
        let database = Connection::open(&path).map_err(fault)?;
        let number = |sql| database.query_row(sql, [], |row| row.get::<_, u32>(0)).map_err(fault);
        let (application, version) =
            (number("PRAGMA application_id")?, number("PRAGMA user_version")? as usize);
        if application != APPLICATION && (version > 0 || number("SELECT count(*) FROM sqlite_schema")? > 0) {
            return Err(FileError::new(path.display(), "it is another program's database").into());
        }
        if version > MIGRATIONS.len() {
            return Err(Error::Unsupported(format!(
                "{}: version {version} of the log, from a later Amalgam",
                path.display()
            )));
        }
        let prepare = || {
            database.busy_timeout(Duration::from_secs(5))?;
            // With FULL, a commit returns only once it is on the disk. macOS also needs fullfsync.
            database.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;
                 PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 8388608",
            )?;
            for (next, sql) in (1..).zip(MIGRATIONS).skip(version) {
                database.execute_batch(&format!(
                    "BEGIN; {sql} PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {next}; COMMIT"
                ))?;
            }
            database.query_row("SELECT name FROM log", [], |row| row.get(0))
        };
        Ok(Self { name: prepare().map_err(fault)?, database, _lock: lock })
    }

    /// The highest id that a verdict has ever had.
    pub(crate) fn last_id(&self) -> rusqlite::Result<u64> {
        let sql = "SELECT seq FROM sqlite_sequence WHERE name = 'verdicts'";
        Ok(self.database.prepare_cached(sql)?.query_row([], |row| row.get(0)).optional()?.unwrap_or(0))
    }

    pub(crate) fn has_accepted(&self, context: &str) -> rusqlite::Result<bool> {
        self.database
            .prepare_cached("SELECT 1 FROM verdicts WHERE context = ? AND accepted")?
            .exists([context])
    }

    /// Gives `record` its place, and stores it with the receipt that `sign` makes.
    pub(crate) fn append(
        &mut self,
        mut record: Record,
        sign: impl FnOnce(&Record) -> String,
    ) -> rusqlite::Result<(u64, String)> {
        (record.id, record.log) = (self.last_id()? + 1, self.name.clone());
        let (receipt, prover) = (sign(&record), record.prover.as_deref().unwrap_or_default());
        let Record { id, time, name, statement, context, .. } = &record;
        self.database
            .prepare_cached("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(params![id, record.is_accepted(), time, name, statement, context, prover, receipt])?;
        Ok((record.id, receipt))
    }

    pub(crate) fn receipt(&self, id: u64) -> rusqlite::Result<Option<String>> {
        let mut query = self.database.prepare_cached("SELECT receipt FROM verdicts WHERE id = ?")?;
        query.query_row([id.min(i64::MAX as u64)], |row| row.get(0)).optional()
    }

    /// Up to `most` verdicts after the id `after`. Each call is short, since proofs wait for it.
    pub(crate) fn page(&self, after: u64, filter: &VerdictFilter, most: usize) -> rusqlite::Result<Page> {
        let last = self.last_id()?;
        let (start, span) = (after.min(last), if filter.context.is_some() { last } else { PAGE_SPAN });
        let end = last.min(start + span);
        let mut sql = "SELECT id, receipt FROM verdicts WHERE id > ? AND id <= ?".to_owned();
        let mut values: Vec<&dyn ToSql> = vec![&start, &end];
        let by_digest = filter.statement.as_deref().is_some_and(is_digest);
        for (test, value) in [
            (if by_digest { "statement = lower(?)" } else { "name = ?" }, &filter.statement),
            ("context = ?", &filter.context),
            ("prover = ?", &filter.prover),
        ] {
            if let Some(value) = value {
                sql += &format!(" AND {test}");
                values.push(value);
            }
        }
        let mut query = self.database.prepare_cached(&(sql + " ORDER BY id"))?;
        let (mut rows, mut receipts, mut bytes) = (query.query(&values[..])?, Vec::new(), 0);
        while let Some(row) = rows.next()? {
            if receipts.len() == most || bytes > PAGE_BYTES {
                return Ok(Page { receipts, until: row.get::<_, u64>(0)? - 1 });
            }
            let receipt: String = row.get(1)?;
            bytes += receipt.len();
            receipts.push(receipt);
        }
        Ok(Page { receipts, until: end.max(after) })
    }

    /// Succeeds if there is room for a good many verdicts. The space is theirs afterwards.
    pub(crate) fn probe(&mut self) -> rusqlite::Result<()> {
        let _ = self.database.execute_batch("PRAGMA wal_checkpoint(RESTART)");
        self.database
            .execute_batch("UPDATE log SET ballast = randomblob(262144); UPDATE log SET ballast = NULL")
    }

    pub(crate) fn add_statement(
        &mut self,
        name: &str,
        file: &[u8],
        pinned: Option<&[u8]>,
    ) -> rusqlite::Result<()> {
        self.database
            .execute("INSERT INTO statements VALUES (?, ?, ?)", params![name, file, pinned])
            .map(drop)
    }

    /// Hands `take` each name with its file and its pinned values, oldest first.
    pub(crate) fn statements(
        &self,
        mut take: impl FnMut(String, Vec<u8>, Option<Vec<u8>>) -> Result<()>,
    ) -> Result<()> {
        let fault = |e| Error::System(format!("cannot read the registered statements: {e}"));
        let mut query = self
            .database
            .prepare("SELECT name, file, pinned FROM statements ORDER BY rowid")
            .map_err(fault)?;
        let mut rows = query.query_map([], |row| row.try_into()).map_err(fault)?;
        rows.try_for_each(|row| row.map_err(fault).and_then(|(name, file, pinned)| take(name, file, pinned)))
    }
}
