//! The words, numbers and signs of a file, and their hash. No message quotes a number, which may be a witness's.

use std::fmt::Display;

use num_bigint::BigUint;
use zeroize::Zeroizing;

use super::Number;
use crate::error::{Error, FileError, Result};
use crate::statement::Source;
use crate::symmetric::{Digest, Hasher};

/// The longest word or number. More than this is at hand whenever a token starts.
const LONGEST: usize = 4096;
const AHEAD: usize = LONGEST + 8;
const CHUNK: usize = 64 << 10;

pub(super) struct Tokens {
    source: Source,
    /// Zeros follow the end of the file.
    buffer: Zeroizing<Vec<u8>>,
    at: usize,
    end: usize,
    /// From here on, too little is at hand.
    low: usize,
    line: u32,
    /// Why the text seems to end.
    broken: Option<Error>,
    hasher: Option<Hasher>,
    unhashed: Record,
}

/// The tokens since the buffer was last filled. It has room for the most that those can be.
struct Record {
    bytes: Zeroizing<Vec<u8>>,
    len: usize,
}

impl Record {
    /// Adds the first `len` of `bytes`. A copy of a fixed size needs no call.
    #[inline(always)]
    fn push(&mut self, bytes: &[u8], len: usize) {
        self.bytes[self.len..][..bytes.len()].copy_from_slice(bytes);
        self.len += len;
    }

    fn drain_into(&mut self, hasher: &mut Option<Hasher>) {
        let bytes = &self.bytes[..std::mem::take(&mut self.len)];
        hasher.iter_mut().for_each(|hasher| hasher.update(bytes));
    }
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Tokens {
    pub(super) fn new(source: Source, hasher: Option<Hasher>) -> Self {
        let (buffer, unhashed) =
            (vec![0; CHUNK + AHEAD].into(), Record { bytes: vec![0; 3 * CHUNK].into(), len: 0 });
        Self { source, buffer, at: 0, end: 0, low: 0, line: 1, broken: None, hasher, unhashed }
    }

    pub(super) fn name(&self) -> &str {
        self.source.name()
    }

    /// The line of the next token.
    #[inline(always)]
    pub(super) fn line(&mut self) -> u32 {
        self.peek();
        self.line
    }

    #[cold]
    pub(super) fn fault_at(&self, line: u32, cause: impl Display) -> Error {
        self.broken.clone().unwrap_or_else(|| FileError::at(self.name(), line.into(), cause).into())
    }

    pub(super) fn fault(&self, cause: impl Display) -> Error {
        self.fault_at(self.line, cause)
    }

    #[cold]
    pub(super) fn expected(&mut self, what: impl Display) -> Error {
        let found = match self.peek() {
            0 if self.at >= self.end => "the end of the file".into(),
            b'0'..=b'9' => "a number".into(),
            byte if is_letter(byte) => "a word".into(),
            byte => format!("`{}`", byte.escape_ascii()),
        };
        self.fault(format!("expected {what}, and found {found}"))
    }

    #[cold]
    fn refill(&mut self) {
        self.unhashed.drain_into(&mut self.hasher);
        self.buffer.copy_within(self.at..self.end, 0);
        (self.at, self.end) = (0, self.end - self.at);
        while self.end <= AHEAD {
            match self.source.read(&mut self.buffer[self.end..CHUNK], self.line.into()) {
                Ok(len @ 1..) => self.end += len,
                last => {
                    self.buffer[self.end..].fill(0);
                    (self.broken, self.low) = (last.err(), usize::MAX);
                    return;
                }
            }
        }
        self.low = self.end - AHEAD;
    }

    #[inline(always)]
    fn byte(&mut self) -> u8 {
        if self.at >= self.low {
            self.refill();
        }
        self.buffer[self.at]
    }

    /// Passes a byte that may end a line.
    #[inline(always)]
    fn pass(&mut self, byte: u8) {
        self.at += 1;
        if byte == b'\n' || byte == b'\r' && self.buffer[self.at] != b'\n' {
            self.line = self.line.saturating_add(1);
        }
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline(always)]
    pub(super) fn peek(&mut self) -> u8 {
        loop {
            match self.byte() {
                b' ' => self.at += 1,
                byte @ b'\t'..=b'\r' => self.pass(byte),
                b'/' if self.pass_comment() => {}
                byte => return byte,
            }
        }
    }

    #[inline(never)]
    fn pass_comment(&mut self) -> bool {
        let (kind @ (b'/' | b'*'), line) = (self.buffer[self.at + 1], self.line) else { return false };
        self.at += 2;
        loop {
            match (kind, self.byte()) {
                (b'/', b'\n') => return true,
                // Editors would show what follows as a line of its own, and other tools would skip it.
                (b'/', b'\r') if !b"\r\n\0".contains(&self.buffer[self.at + 1]) => {
                    return self.break_off(
                        line,
                        "a `//` comment must end in a line feed, and not in a carriage return alone",
                    );
                }
                (b'*', b'*') if self.buffer[self.at + 1] == b'/' => {
                    self.at += 2;
                    return true;
                }
                (_, byte) if self.at < self.end => self.pass(byte),
                (b'/', _) => return true,
                _ => return self.break_off(line, "this comment is never closed"),
            }
        }
    }

    /// Has the text end here.
    fn break_off(&mut self, line: u32, cause: &str) -> bool {
        (self.broken, self.end, self.low) = (Some(self.fault_at(line, cause)), self.at, usize::MAX);
        self.buffer[self.at..].fill(0);
        true
    }

    /// Takes a sign, if it is next.
    #[inline(always)]
    pub(super) fn eat(&mut self, sign: u8) -> bool {
        let is_next = self.peek() == sign;
        if is_next {
            self.at += 1;
            self.unhashed.push(&[sign], 1);
        }
        is_next
    }

    #[inline(always)]
    pub(super) fn expect<const N: usize>(&mut self, signs: &[u8; N]) -> Result<()> {
        for &sign in signs {
            if !self.eat(sign) {
                return Err(self.expected(format_args!("`{}`", sign as char)));
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn is_at_word(&mut self) -> bool {
        is_letter(self.peek())
    }

    /// A name, whose parts `.` or `::` may join.
    #[inline]
    pub(super) fn word(&mut self) -> Result<&[u8]> {
        if !self.is_at_word() {
            return Err(self.expected("a word"));
        }
        let (text, mut len) = (&self.buffer[self.at..self.at + AHEAD], 1);
        while len <= LONGEST {
            len += match text[len..] {
                [byte, ..] if is_in_word(byte) => 1,
                [b'.', byte, ..] if is_letter(byte) => 2,
                [b':', b':', byte, ..] if is_letter(byte) => 3,
                _ => {
                    self.at += len;
                    if len <= 16 {
                        self.unhashed.push(&text[..16], len)
                    } else {
                        self.unhashed.push(&text[..len], len)
                    }
                    self.unhashed.push(b" ", 1);
                    return Ok(&text[..len]);
                }
            };
        }
        Err(self.too_long())
    }

    pub(super) fn text(&mut self) -> Result<String> {
        self.word().map(|word| String::from_utf8_lossy(word).into())
    }

    /// Takes `@` and returns the word behind it.
    #[inline]
    pub(super) fn keyword(&mut self) -> Result<&[u8]> {
        self.expect(b"@")?;
        self.word()
    }

    fn too_long(&self) -> Error {
        self.fault(format!("a word or number is longer than the limit of {LONGEST} characters"))
    }

    #[inline(always)]
    pub(super) fn is_at_number(&mut self) -> bool {
        self.peek().is_ascii_digit()
    }

    /// A number below 2^64.
    #[inline(always)]
    pub(super) fn integer(&mut self) -> Result<u64> {
        if let Some(value) = self.short_decimal() {
            return Ok(value);
        }
        match self.any_number()? {
            Some([value, 0, 0, 0]) => Ok(value),
            _ => Err(self.fault("this number must be below 2^64")),
        }
    }

    /// A number, or `None` for one of more than 256 bits.
    #[inline]
    pub(super) fn number(&mut self) -> Result<Option<Number>> {
        self.short_decimal().map_or_else(|| self.any_number(), |value| Ok(Some([value, 0, 0, 0])))
    }

    #[inline(always)]
    fn short_decimal(&mut self) -> Option<u64> {
        self.peek();
        let (text, mut value, mut len) = (self.buffer[self.at..].first_chunk::<20>()?, 0u64, 0);
        while len < 19 && text[len].is_ascii_digit() {
            (value, len) = (10 * value + u64::from(text[len] - b'0'), len + 1);
        }
        if len == 0 || is_in_word(text[len]) || len > 1 && text[0] == b'0' {
            return None;
        }
        self.at += len;
        let bytes = 8 - value.leading_zeros() as usize / 8;
        self.unhashed.push(&[b'#', bytes as u8, 0, 0], 3);
        self.unhashed.push(&value.to_le_bytes(), bytes);
        Some(value)
    }

    #[inline(never)]
    fn any_number(&mut self) -> Result<Option<Number>> {
        if !self.is_at_number() {
            return Err(self.expected("a number"));
        }
        let text = &self.buffer[self.at..][..=LONGEST];
        let text = &text[..text.iter().position(|&byte| !is_in_word(byte)).ok_or_else(|| self.too_long())?];
        let (radix, digits) = match text {
            [b'0', b'x' | b'X', digits @ ..] => (16, digits),
            [b'0', b'o' | b'O', digits @ ..] => (8, digits),
            [b'0', b'b' | b'B', digits @ ..] => (2, digits),
            [b'0', _, ..] => return Err(self.fault("a number has a leading zero, and no 0x, 0o or 0b")),
            _ => (10, text),
        };
        let malformed = || self.fault(format!("a number is not in base {radix}"));
        let (mut number, mut overflow) = (Number::default(), 0);
        for digits in Some(digits).filter(|digits| !digits.is_empty()).ok_or_else(malformed)?.chunks(15) {
            let (mut carry, mut scale) = (0, 1);
            for &digit in digits {
                let digit = char::from(digit).to_digit(radix).ok_or_else(malformed)?;
                (carry, scale) = (carry * u64::from(radix) + u64::from(digit), scale * u64::from(radix));
            }
            number.iter_mut().for_each(|limb| (*limb, carry) = limb.carrying_mul(scale, carry));
            overflow |= carry;
        }
        if self.hasher.is_some() {
            let large = (overflow != 0)
                .then(|| BigUint::parse_bytes(digits, radix).unwrap_or_default().to_bytes_le());
            let bytes = large.as_deref().unwrap_or(bytemuck::bytes_of(&number));
            let len = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |top| top + 1);
            self.unhashed.push(&[b'#', len as u8, (len >> 8) as u8], 3);
            self.unhashed.push(bytes, len);
        }
        self.at += text.len();
        Ok((overflow == 0).then_some(number))
    }

    /// Takes any tokens up to `sign`, and that too.
    pub(super) fn skip_through(&mut self, sign: u8) -> Result<()> {
        while !self.eat(sign) {
            match self.peek() {
                b'0'..=b'9' => drop(self.number()?),
                byte if is_letter(byte) => drop(self.word()?),
                byte if b"$(),-.:;<>@".contains(&byte) => drop(self.eat(byte)),
                _ => return Err(self.expected(format_args!("`{}`", sign as char))),
            }
        }
        Ok(())
    }

    /// Fails unless the file ends here. Returns the digest of its tokens, if it has a hasher.
    pub(super) fn finish(&mut self) -> Result<Option<Digest>> {
        self.peek();
        if self.at < self.end || self.broken.is_some() {
            return Err(self.fault("the file goes on after its last `@end`"));
        }
        self.unhashed.drain_into(&mut self.hasher);
        Ok(self.hasher.take().map(Hasher::digest))
    }
}
