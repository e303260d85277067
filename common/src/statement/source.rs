//! Input files as people save them: gzipped or not, with a byte order mark, in UTF-8 or UTF-16,
//! with any line ends.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use zeroize::Zeroizing;

use crate::error::{Error, FileError, Result};

/// The longest line, and the largest file of values, after decompression.
const MAX_BYTES: usize = 64 << 20;

const CHUNK: usize = 64 << 10;

/// A file being read, with a name for messages. Its buffer is wiped, since it may hold a witness.
pub struct Source {
    name: String,
    variable: Option<String>,
    /// A file that can be read again, and its first bytes as they lie on the disk.
    plain: Option<(File, [u8; 4])>,
    reader: Box<dyn Read>,
    buffer: Zeroizing<Vec<u8>>,
    /// The part of the buffer that has been read from the file and not yet handed out.
    unread: std::ops::Range<usize>,
    line: u64,
}

impl Source {
    /// Opens the file at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        let fault = |e| FileError::new(path.display(), e);
        let (mut file, mut start, mut plain) = (File::open(path).map_err(fault)?, [0; 4], None);
        let is_plain = file.metadata().is_ok_and(|about| about.is_file() && about.len() >= 4);
        if is_plain && file.stream_position().is_ok_and(|position| position == 0) {
            file.read_exact(&mut start).and_then(|()| file.rewind()).map_err(fault)?;
            plain = file.try_clone().ok().map(|file| (file, start));
        }
        Ok(Self { plain, ..Self::new(path.display().to_string(), file)? })
    }

    /// Reads from `reader`, calling it `name`.
    pub fn new(name: impl Into<String>, reader: impl Read + 'static) -> Result<Self> {
        let name = name.into();
        let reader = decode(Box::new(reader)).map_err(|e| FileError::new(&name, e))?;
        Ok(Self::raw(name, reader))
    }

    /// Takes the bytes as they are.
    pub(super) fn raw(name: String, reader: Box<dyn Read>) -> Self {
        Self {
            name,
            variable: None,
            plain: None,
            reader,
            buffer: vec![0; CHUNK].into(),
            unread: 0..0,
            line: 0,
        }
    }

    /// The file itself, if it starts with `magic` on the disk and so is not compressed. It shares its
    /// position with this source, which must be done with first.
    pub(super) fn take_plain(&mut self, magic: &str) -> Option<File> {
        self.plain.take().filter(|(_, start)| start == magic.as_bytes()).map(|(file, _)| file)
    }

    /// Says that the file holds just the value of this variable of a `.poly` statement, as a
    /// `.npy` file does.
    pub fn holding(self, variable: &str) -> Self {
        Self { variable: Some(variable.into()), ..self }
    }

    pub(super) fn variable(&self) -> Option<&str> {
        self.variable.as_deref()
    }

    pub(super) fn require_unnamed(&self) -> Result<()> {
        match &self.variable {
            Some(name) => Err(FileError::new(
                &self.name,
                format!("it is given as {name}, but only a .poly statement has named variables"),
            )
            .into()),
            None => Ok(()),
        }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// The number of the last line handed out.
    pub(super) fn line(&self) -> u64 {
        self.line
    }

    /// A fault in that line.
    pub(super) fn fault(&self, cause: impl std::fmt::Display) -> Error {
        FileError::at(&self.name, self.line.max(1), cause).into()
    }

    /// The first bytes, enough to tell the format, without consuming them.
    pub(super) fn peek(&mut self) -> Result<&[u8]> {
        while self.buffer[self.unread.clone()].trim_ascii_start().len() < 256 && self.read_more()? {}
        Ok(&self.buffer[self.unread.clone()])
    }

    /// The next `len` bytes of a binary file, which are a part of `what`.
    #[inline]
    pub(super) fn take(&mut self, len: usize, what: &str) -> Result<&[u8]> {
        while self.unread.len() < len {
            if !self.read_more()? {
                return Err(FileError::new(&self.name, format!("the file is cut off within {what}")).into());
            }
        }
        self.unread.start += len;
        Ok(&self.buffer[self.unread.start - len..self.unread.start])
    }

    pub(super) fn take_array<const N: usize>(&mut self, what: &str) -> Result<[u8; N]> {
        self.take(N, what).map(bytemuck::pod_read_unaligned)
    }

    /// Fails if a binary file goes on after `what`.
    pub(super) fn require_end(&mut self, what: &str) -> Result<()> {
        if self.unread.is_empty() && !self.read_more()? {
            return Ok(());
        }
        Err(FileError::new(&self.name, format!("the file goes on after {what}")).into())
    }

    /// Moves the next bytes to `out`, for a reader that keeps its own buffer and is at `line`. Returns 0 at the end.
    pub(super) fn read(&mut self, out: &mut [u8], line: u64) -> Result<usize> {
        match self.unread.len().min(out.len()) {
            0 => read_some(&mut self.reader, out, (&self.name, line)),
            len => self.take(len, "").map(|bytes| out[..len].copy_from_slice(bytes)).map(|()| len),
        }
    }

    /// All that is left, up to 64 MiB.
    #[doc(hidden)]
    pub fn rest(&mut self) -> Result<&[u8]> {
        while self.read_more()? {}
        Ok(&self.buffer[self.unread.clone()])
    }

    /// Offers `recognise` the bytes at hand. If they start with a whole line that it takes, it
    /// returns that line's length, its end included.
    #[inline]
    pub(super) fn try_line(&mut self, recognise: impl FnOnce(&[u8]) -> Option<usize>) -> bool {
        let Some(len) = recognise(&self.buffer[self.unread.clone()]) else { return false };
        self.unread.start += len;
        self.line += 1;
        true
    }

    /// The next line, without its end.
    #[inline]
    pub(super) fn next_line(&mut self) -> Result<Option<&[u8]>> {
        let mut searched = 0;
        let (len, skip) = loop {
            let unread = &self.buffer[self.unread.clone()];
            let end = memchr::memchr2(b'\n', b'\r', &unread[searched..]).map(|at| searched + at);
            match end.map(|end| (end, &unread[end..])) {
                Some((end, [b'\r', b'\n', ..])) => break (end, 2),
                Some((end, [b'\n', ..] | [b'\r', _, ..])) => break (end, 1),
                // A carriage return at the end of the buffer may have a line feed after it.
                _ => searched = end.unwrap_or(unread.len()),
            }
            if !self.read_more()? {
                if self.unread.is_empty() {
                    return Ok(None);
                }
                break (searched, self.unread.len() - searched);
            }
        };
        let start = self.unread.start;
        self.unread.start += len + skip;
        self.line += 1;
        Ok(Some(&self.buffer[start..start + len]))
    }

    /// Returns false at the end of the file.
    fn read_more(&mut self) -> Result<bool> {
        let len = self.unread.len();
        if len > MAX_BYTES {
            let cause = format!("more than the limit of {} MiB in one piece", MAX_BYTES >> 20);
            return Err(FileError::at(&self.name, self.line + 1, cause).into());
        }
        if len == self.buffer.len() {
            let mut larger = Zeroizing::new(vec![0; (2 * len).min(MAX_BYTES + 1)]);
            larger[..len].copy_from_slice(&self.buffer);
            self.buffer = larger;
        } else if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
        }
        let read = read_some(&mut self.reader, &mut self.buffer[len..], (&self.name, self.line + 1))?;
        self.unread = 0..len + read;
        Ok(read > 0)
    }
}

/// Returns 0 at the end of the file.
fn read_some(reader: &mut dyn Read, out: &mut [u8], (name, line): (&str, u64)) -> Result<usize> {
    loop {
        match reader.read(out) {
            Err(e) if e.kind() == io::ErrorKind::Interrupted => {}
            result => {
                return result.map_err(|e| FileError::at(name, line, format!("cannot read: {e}")).into());
            }
        }
    }
}

/// Takes off the compression and the text encoding.
fn decode(reader: Box<dyn Read>) -> io::Result<Box<dyn Read>> {
    let (start, reader) = look_ahead(reader)?;
    let (start, mut reader) = if start.starts_with(&[0x1f, 0x8b]) {
        look_ahead(Box::new(MultiGzDecoder::new(reader)))?
    } else {
        (start, reader)
    };
    let (mark, utf16): (usize, Option<Unit>) = match start[..] {
        [0xef, 0xbb, 0xbf] => (3, None),
        [0xff, 0xfe, ..] => (2, Some(u16::from_le_bytes)),
        [0xfe, 0xff, ..] => (2, Some(u16::from_be_bytes)),
        [b'\t'..=b'~', 0, ..] => (0, Some(u16::from_le_bytes)),
        [0, b'\t'..=b'~', ..] => (0, Some(u16::from_be_bytes)),
        _ => (0, None),
    };
    reader.read_exact(&mut [0; 3][..mark])?;
    Ok(match utf16 {
        Some(unit) => Box::new(Utf16 { reader, unit }),
        None => reader,
    })
}

/// The first three bytes, and a reader that still starts with them.
fn look_ahead(mut reader: Box<dyn Read>) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut start = Vec::new();
    reader.by_ref().take(3).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(io::Cursor::new(start).chain(reader))))
}

/// UTF-16 as ASCII. No format gives other characters a meaning, so they become question marks.
struct Utf16 {
    reader: Box<dyn Read>,
    unit: Unit,
}

/// Reads a code unit in the file's byte order.
type Unit = fn([u8; 2]) -> u16;

impl Read for Utf16 {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut bytes = Zeroizing::new(Vec::with_capacity(2 * out.len()));
        self.reader.by_ref().take(2 * out.len() as u64).read_to_end(&mut bytes)?;
        let (units, []) = bytes.as_chunks() else {
            return Err(io::Error::other("the UTF-16 text ends in half a character"));
        };
        for (out, &unit) in out.iter_mut().zip(units) {
            *out = u8::try_from((self.unit)(unit)).ok().filter(u8::is_ascii).unwrap_or(b'?');
        }
        Ok(units.len())
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::io::Write;

    use super::*;

    pub(in crate::statement) fn source(bytes: impl AsRef<[u8]>) -> Source {
        Source::new("test", io::Cursor::new(bytes.as_ref().to_vec())).unwrap()
    }

    fn lines(mut source: Source) -> Result<Vec<String>> {
        let mut lines = Vec::new();
        while let Some(line) = source.next_line()? {
            lines.push(String::from_utf8_lossy(line).into_owned());
        }
        Ok(lines)
    }

    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_lines() {
        let utf16 =
            |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        let files = [
            b"a b\n\nc".to_vec(),
            b"a b\r\n\r\nc\r\n".to_vec(),
            b"a b\r\rc\r".to_vec(),
            "\u{feff}a b\n\nc\n".into(),
            utf16("\u{feff}a b\r\n\r\nc", u16::to_le_bytes),
            utf16("\u{feff}a b\n\nc", u16::to_be_bytes),
            utf16("a b\n\nc", u16::to_le_bytes),
        ];
        for file in files {
            let (head, tail) = file.split_at(3);
            for file in [file.clone(), gzip(&file), [gzip(head), gzip(tail)].concat()] {
                assert_eq!(lines(source(file)).unwrap(), ["a b", "", "c"]);
            }
        }
    }

    #[test]
    fn lines_may_cross_and_exceed_the_buffer() {
        for len in [CHUNK - 2, CHUNK - 1, CHUNK, 3 * CHUNK] {
            let long = "x".repeat(len);
            assert_eq!(lines(source(format!("{long}\r\ny"))).unwrap(), [&long, "y"]);
        }
    }

    #[test]
    fn an_endless_line_and_a_cut_archive_are_errors() {
        let endless = Source::new("test", io::repeat(b'1')).unwrap();
        assert!(lines(endless).unwrap_err().to_string().contains("limit of 64 MiB"));
        let archive = gzip("1 2 3\n".repeat(100_000).as_bytes());
        assert!(
            lines(source(&archive[..archive.len() - 5])).unwrap_err().to_string().contains("cannot read")
        );
    }
}
