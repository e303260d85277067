//! All that comes before `@begin`, in a relation or a stream.

use std::rc::Rc;

use num_bigint::BigUint;

use super::Number;
use super::tokens::Tokens;
use crate::error::{Error, FileError, Result};
use crate::field::Modulus;

const MAX_TYPES: usize = 256;

/// Something that a relation may declare, but cannot use.
#[derive(Clone)]
pub(super) struct Obstacle {
    line: u32,
    cause: Rc<str>,
    is_unsupported: bool,
}

impl Obstacle {
    pub(super) fn unsupported(line: u32, feature: String) -> Self {
        Self { line, cause: feature.into(), is_unsupported: true }
    }

    pub(super) fn invalid(line: u32, cause: String) -> Self {
        Self { line, cause: cause.into(), is_unsupported: false }
    }

    /// The error for the directive at `line`, which leads to it.
    pub(super) fn met_at(self, file: &str, line: u32) -> Error {
        let route = if line == self.line { String::new() } else { format!(", and line {line} uses it") };
        let fault = FileError::at(file, self.line.into(), format!("{}{route}", self.cause));
        if self.is_unsupported { Error::Unsupported(fault.to_string()) } else { fault.into() }
    }
}

pub(super) struct Type {
    line: u32,
    /// The modulus of a field, or else what the type is called.
    pub(super) modulus: Result<Number, String>,
}

impl Type {
    pub(super) fn prime(&self) -> Result<Modulus, Obstacle> {
        let number = self.modulus.as_ref().map_err(|name| Obstacle::unsupported(self.line, name.clone()))?;
        Modulus::checked(&BigUint::from_bytes_le(bytemuck::bytes_of(number)))
            .map_err(|error| Obstacle::invalid(self.line, error.to_string()))
    }

    fn read(tokens: &mut Tokens, line: u32) -> Result<Self> {
        let modulus = if tokens.peek() == b'@' {
            if tokens.keyword()? != b"plugin" {
                return Err(tokens.fault("expected `@plugin`"));
            }
            tokens.expect(b"(")?;
            Err(format!("a type of the plugin {}", tokens.text()?))
        } else {
            match tokens.word()? {
                b"field" => tokens.number()?.ok_or("a field of more than 256 bits".into()),
                b"ext_field" => Err("the type ext_field".into()),
                b"ring" => Err("the type ring".into()),
                _ => return Err(tokens.fault("a type is `field`, `ext_field`, `ring` or `@plugin`")),
            }
        };
        if modulus.is_ok() { tokens.expect(b";") } else { tokens.skip_through(b';') }?;
        Ok(Self { line, modulus })
    }
}

pub(super) struct Header {
    pub(super) types: Vec<Type>,
    pub(super) plugins: Vec<String>,
}

impl Header {
    /// That of a file which must be of this `kind`: `circuit`, `public_input` or `private_input`.
    pub(super) fn read(tokens: &mut Tokens, kind: &str) -> Result<Self> {
        read_version(tokens)?;
        let describe = |kind: &str| match kind {
            "circuit" => Some("a relation"),
            "public_input" => Some("a public stream"),
            "private_input" => Some("a private stream"),
            _ => None,
        };
        let found = tokens.text()?;
        if found != kind {
            let (found, due) =
                (describe(&found).unwrap_or("another resource"), describe(kind).unwrap_or(kind));
            return Err(tokens.fault(format!("this is {found}, and not {due}, which says `{kind};` here")));
        }
        tokens.expect(b";")?;
        let mut header = Self { types: Vec::new(), plugins: Vec::new() };
        while header.types.len() <= MAX_TYPES && header.plugins.len() <= MAX_TYPES {
            let line = tokens.line();
            match tokens.keyword()? {
                b"type" => header.types.push(Type::read(tokens, line)?),
                b"plugin" => {
                    header.plugins.push(tokens.text()?);
                    tokens.expect(b";")?;
                }
                b"convert" => tokens.skip_through(b';')?,
                b"begin" if header.types.is_empty() => return Err(tokens.fault("no `@type` is declared")),
                b"begin" => return Ok(header),
                _ => return Err(tokens.fault("expected `@plugin`, `@type`, `@convert` or `@begin`")),
            }
        }
        Err(tokens.fault(format!("more than the limit of {MAX_TYPES} types, or of as many plugins")))
    }
}

fn read_version(tokens: &mut Tokens) -> Result<()> {
    if !tokens.is_at_word() || tokens.word()? != b"version" {
        return Err(tokens.fault("a SIEVE IR file starts with `version`"));
    }
    let (line, major) = (tokens.line(), tokens.integer()?);
    if major != 2 {
        let feature = format!("SIEVE IR version {major}, whose grammar is not that of version 2");
        return Err(Obstacle::unsupported(line, feature).met_at(tokens.name(), line));
    }
    for _ in 0..2 {
        tokens.expect(b".")?;
        tokens.integer()?;
    }
    if tokens.eat(b'-') { tokens.skip_through(b';') } else { tokens.expect(b";") }
}
