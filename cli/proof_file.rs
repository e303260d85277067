//! Proof files on disk.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use amalgam_common::Result;
use amalgam_common::proof::{Header, ProofFile};

use crate::flags::open_raw;
use crate::pending::Pending;

/// Whether `path` is a regular file that starts as a proof does.
pub fn is_one(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(16).read_to_end(&mut start)).is_ok()
        && Header::is_start_of_one(&start)
}

pub fn open(path: &Path) -> Result<ProofFile<Box<dyn Read>>> {
    open_raw(path).and_then(|(name, reader)| ProofFile::open(&name, reader))
}

pub fn create(path: &Path) -> Result<Pending<'_>> {
    Pending::create(path, "a proof", is_one)
}
