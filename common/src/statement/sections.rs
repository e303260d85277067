//! The container of circom's binary files: a magic, a version, and numbered sections in any order.

use std::collections::TryReserveError;
use std::fmt::Display;
use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::ops::Range;

use num_bigint::BigUint;

use super::Source;
use crate::error::{Error, FileError, Result};
use crate::field::FILE_LIMBS;

/// The most bytes in all sections together, after decompression.
const MAX_BYTES: u64 = 1 << 33;
const MAX_SECTIONS: u32 = 64;

/// Bytes that are read at a time.
const CHUNK: u64 = 1 << 16;

pub(super) struct Sections {
    file: String,
    /// Those that were not asked for have only their first bytes.
    sections: Vec<(u32, Vec<u8>)>,
    /// Where each lies in the file.
    places: Vec<Range<u64>>,
}

/// They may hold a witness.
impl Drop for Sections {
    fn drop(&mut self) {
        self.sections.iter_mut().for_each(|(_, bytes)| crate::secret::wipe(bytes));
    }
}

/// Adds to bytes that claim to number `claimed` in the end. The room grows eightfold, so that little is copied,
/// and what it leaves behind is wiped.
fn append(bytes: &mut Vec<u8>, chunk: &[u8], claimed: usize) -> Result<(), TryReserveError> {
    let needed = bytes.len() + chunk.len();
    if needed > bytes.capacity() {
        let mut room = claimed;
        while room / 8 >= needed {
            room /= 8;
        }
        let mut larger = Vec::new();
        larger.try_reserve_exact(room)?;
        larger.extend_from_slice(bytes);
        crate::secret::wipe(&mut std::mem::replace(bytes, larger));
    }
    bytes.extend_from_slice(chunk);
    Ok(())
}

impl Sections {
    /// Keeps the `wanted` sections. Memory follows what the file holds, not what it claims.
    pub(super) fn read(mut source: Source, magic: &str, version: u32, wanted: &[u32]) -> Result<Self> {
        let file = source.name().to_owned();
        let fault = |cause: String| Err(FileError::new(&file, cause).into());
        if !source.peek()?.starts_with(magic.as_bytes()) {
            return fault(format!("this is not a circom .{magic} file"));
        }
        let [_, found, count]: [u32; 3] = bytemuck::cast(source.take_array::<12>("its start")?);
        if found != version {
            return Err(Error::Unsupported(format!("{file}: .{magic} files of version {found}")));
        }
        if count > MAX_SECTIONS {
            return fault(format!("{count} sections are more than the limit of {MAX_SECTIONS}"));
        }
        let (mut read, mut total) =
            (Self { file: file.clone(), sections: Vec::new(), places: Vec::new() }, 0u64);
        for _ in 0..count {
            let kind = u32::from_le_bytes(source.take_array("the start of a section")?);
            let len = u64::from_le_bytes(source.take_array("the start of a section")?);
            total = total.saturating_add(len);
            if total > MAX_BYTES {
                return fault(format!(
                    "section {kind} takes the file beyond the limit of {} GiB",
                    MAX_BYTES >> 30
                ));
            }
            if read.all().any(|(other, _)| other == kind) {
                return fault(format!("there are two sections {kind}"));
            }
            let start = read.places.last().map_or(12, |place| place.end) + 12;
            read.places.push(start..start + len);
            let (what, (_, bytes)) = (format!("section {kind}"), read.sections.push_mut((kind, Vec::new())));
            let kept = if wanted.contains(&kind) { len } else { len.min(CHUNK) };
            for start in (0..len).step_by(CHUNK as usize) {
                let chunk = source.take(CHUNK.min(len - start) as usize, &what)?;
                if start < kept && append(bytes, chunk, kept as usize).is_err() {
                    return fault(format!("there is no memory for the {len} bytes of section {kind}"));
                }
            }
        }
        source.require_end("its last section").map(|()| read)
    }

    pub(super) fn file(&self) -> &str {
        &self.file
    }

    /// The number and the first bytes of each.
    pub(super) fn all(&self) -> impl Iterator<Item = (u32, &[u8])> {
        self.sections.iter().map(|(kind, bytes)| (*kind, &**bytes))
    }

    fn find(&self, kind: u32, name: &str) -> Result<usize> {
        let found = self.all().position(|(other, _)| other == kind);
        Ok(found
            .ok_or_else(|| FileError::new(&self.file, format!("section {kind}, the {name}, is missing")))?)
    }

    pub(super) fn get(&self, kind: u32, name: &'static str) -> Result<Section<'_>> {
        Ok(Section { file: &self.file, name, unread: &self.sections[self.find(kind, name)?].1 })
    }

    /// A section that holds no secret, and its length: from `file` if there is one, and else as it was kept.
    pub(super) fn into_stream(mut self, kind: u32, name: &str, file: Option<File>) -> Result<(Source, u64)> {
        let at = self.find(kind, name)?;
        let Range { start, end } = self.places[at];
        let reader: Box<dyn Read> = match file {
            Some(mut file) => {
                file.seek(SeekFrom::Start(start)).map_err(|error| FileError::new(&self.file, error))?;
                Box::new(file)
            }
            None => Box::new(Cursor::new(std::mem::take(&mut self.sections[at].1))),
        };
        Ok((Source::raw(self.file.clone(), reader), end - start))
    }
}

/// A section being read.
pub(super) struct Section<'a> {
    file: &'a str,
    name: &'static str,
    unread: &'a [u8],
}

impl<'a> Section<'a> {
    pub(super) fn fault(&self, cause: impl Display) -> Error {
        FileError::new(self.file, cause).into()
    }

    #[inline]
    pub(super) fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.unread
            .split_off(..len)
            .ok_or_else(|| self.fault(format!("the section of the {} ends too early", self.name)))
    }

    #[inline]
    pub(super) fn u32(&mut self) -> Result<u32> {
        self.take(4).map(bytemuck::pod_read_unaligned)
    }

    /// The bytes of an element, and the prime.
    pub(super) fn prime(&mut self) -> Result<(usize, BigUint)> {
        let width = self.u32()? as usize;
        if width > 8 * FILE_LIMBS {
            return Err(Error::Unsupported(format!(
                "{}: elements of {width} bytes; the limit is 32",
                self.file
            )));
        }
        Ok((width, BigUint::from_bytes_le(self.take(width)?)))
    }

    pub(super) fn require_end(&self) -> Result<()> {
        match self.unread.len() {
            0 => Ok(()),
            extra => Err(self.fault(format!("the section of the {} has {extra} bytes too many", self.name))),
        }
    }
}
