//! Receipts on disk.

use std::path::{Path, PathBuf};

use amalgam_common::{Error, Result};
use amalgam_proto::Logged;
use amalgam_verifier::Receipt;

use crate::flags;
use crate::pending::Pending;
use crate::report::Report;

pub fn open(path: &Path) -> Result<Receipt> {
    Receipt::parse(&path.display().to_string(), flags::open_one(path)?.rest()?)
}

/// Whether `path` is a regular file that names itself a receipt.
pub fn is_one(path: &Path) -> bool {
    let is_marked = |mut source: amalgam_common::statement::Source| {
        source.rest().is_ok_and(|text| {
            text.trim_ascii_start().starts_with(b"{")
                && String::from_utf8_lossy(text).contains("\"amalgam_receipt\"")
        })
    };
    path.metadata().is_ok_and(|file| file.is_file() && file.len() < 1 << 20)
        && flags::open_one(path).is_ok_and(is_marked)
}

#[derive(clap::Args)]
pub struct Wanted {
    /// Write the verifier's signed receipt to this file
    #[arg(long, value_name = "FILE")]
    receipt: Option<PathBuf>,
}

/// The place for a receipt, if one is wanted.
pub struct Place<'a>(Option<Pending<'a>>);

impl Wanted {
    pub fn is_wanted(&self) -> bool {
        self.receipt.is_some()
    }

    /// Fails before any proof if the file could not be written.
    pub fn prepare(&self) -> Result<Place<'_>> {
        self.receipt.as_deref().map(|path| Pending::create(path, "a receipt", is_one)).transpose().map(Place)
    }
}

impl Place<'_> {
    /// Prints `report` with the verdict's id, and then writes the receipt, so that a failure to do that
    /// does not hide the verdict.
    pub fn conclude(self, report: Report, logged: Option<Logged>, json: bool) -> Result<bool> {
        let accepted = report.logged(logged.as_ref().map(|logged| logged.id)).print(json)?;
        match (self.0, logged) {
            (Some(mut file), Some(Logged { receipt, .. })) => {
                file.write((receipt + "\n").as_bytes()).and_then(|()| file.finish())?
            }
            (Some(_), None) if accepted => {
                return Err(Error::Refused(
                    "it gives no receipts, since it was started without --data".into(),
                ));
            }
            (Some(_), None) => eprintln!("no receipt was written, since no verifier has logged this verdict"),
            (None, _) => {}
        }
        Ok(accepted)
    }
}
