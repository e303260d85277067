//! The parameters of a function, and the plugin that may stand for its body.

use super::tokens::Tokens;
use super::{MAX_ITEMS, MAX_WIRES, Number};
use crate::error::Result;

/// A parameter's type, by its index, and its number of wires.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Wires {
    pub(super) field: usize,
    pub(super) len: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Signature {
    pub(super) outputs: Vec<Wires>,
    pub(super) inputs: Vec<Wires>,
}

/// An index into `types` many.
#[inline(always)]
pub(super) fn type_index(tokens: &mut Tokens, types: usize) -> Result<usize> {
    match tokens.integer()? {
        index if index < types as u64 => Ok(index as usize),
        index => Err(tokens.fault(format!("there is no type {index}: the header declares {types}, from 0"))),
    }
}

pub(super) fn too_many(tokens: &Tokens) -> crate::Error {
    tokens.fault(format!("a list has more than the limit of {MAX_ITEMS} items"))
}

impl Signature {
    /// Reads from the function's name through the closing bracket.
    pub(super) fn read(tokens: &mut Tokens, types: usize) -> Result<Self> {
        let (mut signature, mut are_inputs) = (Self::default(), None);
        while {
            tokens.eat(b',');
            !tokens.eat(b')')
        } {
            if tokens.peek() == b'@' {
                are_inputs = match (tokens.keyword()?, are_inputs) {
                    (b"out", None) => Some(false),
                    (b"in", None | Some(false)) => Some(true),
                    _ => return Err(tokens.fault("a function has `@out` and then `@in`, each at most once")),
                };
                tokens.eat(b':');
            }
            let are_inputs = are_inputs.ok_or_else(|| tokens.expected("`@out`, `@in` or `)`"))?;
            let field = type_index(tokens, types)?;
            tokens.expect(b":")?;
            let len @ 1..=MAX_WIRES = tokens.integer()? else {
                return Err(tokens.fault(format!("a parameter has from 1 wire to the limit of {MAX_WIRES}")));
            };
            if signature.all().count() == MAX_ITEMS {
                return Err(too_many(tokens));
            }
            let side = if are_inputs { &mut signature.inputs } else { &mut signature.outputs };
            side.push(Wires { field, len: len as u32 });
        }
        Ok(signature)
    }

    /// The outputs, and then the inputs.
    pub(super) fn all(&self) -> impl Iterator<Item = Wires> + Clone {
        self.outputs.iter().chain(&self.inputs).copied()
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Argument {
    Word(String),
    Number(Number),
    /// What no plugin here takes.
    Other,
}

/// `@plugin(name, operation, ...);`.
pub(super) struct Binding {
    pub(super) plugin: String,
    pub(super) arguments: Vec<Argument>,
}

impl Binding {
    /// More than any plugin here takes.
    const MOST_ARGUMENTS: usize = 8;

    /// Reads from the opening bracket on.
    pub(super) fn read(tokens: &mut Tokens) -> Result<Self> {
        tokens.expect(b"(")?;
        let mut binding = Self { plugin: tokens.text()?, arguments: Vec::new() };
        while !tokens.eat(b')') {
            tokens.expect(b",")?;
            if tokens.peek() == b'@' || binding.arguments.len() == Self::MOST_ARGUMENTS {
                binding.arguments.push(Argument::Other);
                tokens.skip_through(b')')?;
                break;
            }
            binding.arguments.push(if tokens.is_at_word() {
                Argument::Word(tokens.text()?)
            } else {
                tokens.number()?.map_or(Argument::Other, Argument::Number)
            });
        }
        tokens.expect(b";").map(|()| binding)
    }
}
