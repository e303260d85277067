//! A list that is written once and read from its end, and that lies in a temporary file if it is long.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use bytemuck::{CheckedBitPattern, NoUninit};

use crate::error::{Error, Result};

/// What is written or read at a time.
pub(super) const BUFFER_BYTES: u64 = 1 << 20;

pub(super) struct Tape<T> {
    /// It has no name, so nothing else can change it and nothing is left behind.
    file: Option<Mutex<File>>,
    blocks: u64,
    /// What follows the file's blocks. That is everything, where no temporary file can be made.
    tail: Vec<T>,
}

impl<T> Default for Tape<T> {
    fn default() -> Self {
        Self { file: None, blocks: 0, tail: Vec::new() }
    }
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::System(format!("the temporary file for a long relation failed, in TMPDIR: {cause}"))
}

impl<T: NoUninit + CheckedBitPattern> Tape<T> {
    const BLOCK: usize = BUFFER_BYTES as usize / size_of::<T>();

    pub(super) fn len(&self) -> u64 {
        self.blocks * Self::BLOCK as u64 + self.tail.len() as u64
    }

    /// One that counts as this long without the disk space, and cannot be read.
    #[cfg(test)]
    pub(super) fn pretending(len: u64) -> Self {
        Self { blocks: len / Self::BLOCK as u64, ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, item: T) -> Result<()> {
        self.tail.push(item);
        if self.tail.len() == Self::BLOCK { self.spill() } else { Ok(()) }
    }

    #[cold]
    fn spill(&mut self) -> Result<()> {
        self.file = self.file.take().or_else(|| tempfile::tempfile().ok().map(Mutex::new));
        if let Some(file) = &mut self.file {
            let file = file.get_mut().unwrap_or_else(PoisonError::into_inner);
            file.write_all(bytemuck::cast_slice(&self.tail)).map_err(failure)?;
            self.blocks += 1;
            self.tail.clear();
        }
        Ok(())
    }

    /// Hands `visit` every item, in blocks from the last to the first.
    pub(super) fn backwards(&self, visit: &mut dyn FnMut(&[T]) -> Result<()>) -> Result<()> {
        self.tail.rchunks(Self::BLOCK).try_for_each(&mut *visit)?;
        let Some(file) = &self.file else { return Ok(()) };
        let mut words = vec![0u64; BUFFER_BYTES as usize / 8];
        for block in (0..self.blocks).rev() {
            let mut read = || -> io::Result<()> {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(block * BUFFER_BYTES))?;
                file.read_exact(bytemuck::cast_slice_mut(&mut words))
            };
            read().map_err(failure)?;
            visit(bytemuck::checked::try_cast_slice(&words).map_err(failure)?)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tape_of_any_length_gives_back_its_items_and_keeps_less_than_a_block() {
        const BLOCK: u64 = Tape::<u64>::BLOCK as u64;
        for len in [0, 1, BLOCK - 1, BLOCK, 3 * BLOCK + 5] {
            let (mut tape, mut found) = (Tape::default(), Vec::new());
            (0..len).for_each(|item| tape.push(item).unwrap());
            let mut visit = |block: &[u64]| {
                found.extend(block.iter().rev().copied());
                Ok(())
            };
            tape.backwards(&mut visit).unwrap();
            assert!(found.into_iter().eq((0..len).rev()) && tape.len() == len);
            assert_eq!(tape.tail.len() as u64, len % BLOCK);
        }
    }
}
