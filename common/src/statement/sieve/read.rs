//! The grammar of a relation's body.

use super::declarations::{Body, Declarations, Declared, Scopes, Stop};
use super::header::{Header, Obstacle};
use super::ranges::Range;
use super::scope::Scope;
use super::signature::{Binding, Signature, too_many, type_index};
use super::step::Action;
use super::tokens::Tokens;
use super::{MAX_ITEMS, Sieve};
use crate::error::{Error, Result};
use crate::statement::Source;
use crate::symmetric::{Digest, Hasher};

/// What comes in place of a gate.
#[derive(PartialEq, Eq)]
enum Found {
    Gate,
    Function,
    Plugin,
    End,
}

struct Reader {
    tokens: Tokens,
    declarations: Declarations,
    /// That of the directive at hand.
    line: u32,
    /// Whether any gate has been read since the last signature.
    has_gates: bool,
    /// Its ranges, on the left and on the right.
    outputs: Vec<Range>,
    inputs: Vec<Range>,
}

pub(in crate::statement) fn read(source: Source) -> Result<(Sieve, Digest)> {
    let mut tokens = Tokens::new(source, Some(Hasher::new("amalgam/statement/sieve/1")));
    let declarations = Declarations::new(Header::read(&mut tokens, "circuit")?);
    let mut scopes = declarations.scopes();
    let mut reader =
        Reader { tokens, declarations, line: 0, has_gates: false, outputs: Vec::new(), inputs: Vec::new() };
    let result = reader.top_level(&mut scopes);
    let Reader { mut tokens, declarations, line, .. } = reader;
    let placed = |tokens: &Tokens, stop| match stop {
        Stop::Fault(Error::Usage(rule)) => tokens.fault_at(line, rule),
        Stop::Fault(error) => error,
        Stop::Obstacle(obstacle) => obstacle.met_at(tokens.name(), line),
    };
    result.map_err(|stop| placed(&tokens, stop))?;
    let digest = tokens.finish()?.expect("it has a hasher");
    Ok((declarations.finish(scopes).map_err(|error| placed(&tokens, error.into()))?, digest))
}

#[inline(always)]
fn scope(scopes: &mut Scopes, field: usize) -> &mut Scope {
    scopes[field].get_or_insert_with(|| Scope::new().into())
}

#[inline(always)]
fn wire(tokens: &mut Tokens) -> Result<u64> {
    tokens.expect(b"$")?;
    tokens.integer()
}

#[inline(always)]
fn range(tokens: &mut Tokens) -> Result<Range> {
    let first = wire(tokens)?;
    if !tokens.eat(b'.') {
        return Ok(Range::one(first));
    }
    tokens.expect(b"..")?;
    let range = Range { first, last: wire(tokens)? };
    if range.last < first {
        Err(tokens.fault(format!("the range {range} runs backwards")))
    } else {
        Ok(range)
    }
}

#[inline(always)]
fn ranges(tokens: &mut Tokens, list: &mut Vec<Range>) -> Result<()> {
    while list.len() < MAX_ITEMS {
        list.push(range(tokens)?);
        if !tokens.eat(b',') {
            return Ok(());
        }
    }
    Err(too_many(tokens))
}

fn unknown(word: &[u8]) -> Stop {
    Error::Usage(format!("`@{}` is no directive, or cannot stand here", word.escape_ascii())).into()
}

impl Reader {
    fn top_level(&mut self, scopes: &mut Scopes) -> Result<(), Stop> {
        loop {
            match self.gates(scopes)? {
                Found::Function => self.function()?,
                Found::End => return Ok(()),
                _ => return Err(unknown(b"plugin")),
            }
        }
    }

    /// Reads up to the next thing that is no gate.
    #[inline(never)]
    fn gates(&mut self, scopes: &mut Scopes) -> Result<Found, Stop> {
        loop {
            self.line = self.tokens.line();
            self.outputs.clear();
            self.inputs.clear();
            match self.tokens.peek() {
                b'$' => self.assignment(scopes)?,
                b'@' => match self.directive(scopes)? {
                    Found::Gate => {}
                    other => return Ok(other),
                },
                b'0'..=b'9' => {
                    self.field()?;
                    range(&mut self.tokens)?;
                    self.tokens.expect(b"<-")?;
                    let is_conversion = self.tokens.keyword()? == b"convert";
                    return Err(if is_conversion {
                        self.conversion()
                    } else {
                        self.tokens.fault("only `@convert` has a type before its wires").into()
                    });
                }
                _ => return Err(self.tokens.expected("a gate or `@end`").into()),
            }
            self.tokens.expect(b";")?;
            self.has_gates = true;
        }
    }

    fn conversion(&self) -> Stop {
        Stop::Obstacle(Obstacle::unsupported(self.line, "the gate @convert".into()))
    }

    fn function(&mut self) -> Result<(), Stop> {
        let line = self.line;
        self.tokens.expect(b"(")?;
        let name = self.tokens.text()?;
        let signature = Signature::read(&mut self.tokens, self.declarations.header.types.len())?;
        let body = match self.body(&name, &signature) {
            Ok(body) => Ok(body),
            Err(Stop::Obstacle(obstacle)) => Err(obstacle),
            Err(fault) => return Err(fault),
        };
        self.line = line;
        Ok(self.declarations.declare(name, Declared { signature, body })?)
    }

    /// Reads the whole of it, even if it has an obstacle.
    fn body(&mut self, name: &str, signature: &Signature) -> Result<Body, Stop> {
        let (mut scopes, start) = (self.declarations.scopes(), self.tokens.line());
        for (i, wires) in signature.all().enumerate() {
            scope(&mut scopes, wires.field).declare(wires.len, i < signature.outputs.len());
        }
        self.has_gates = false;
        match self.gates(&mut scopes) {
            Ok(Found::End) => self.declarations.compile(name, scopes),
            Ok(Found::Plugin) if !self.has_gates => {
                let binding = Binding::read(&mut self.tokens)?;
                self.declarations.bind((name, start), signature, &binding)
            }
            Ok(found) => Err(unknown(if found == Found::Plugin { b"plugin" } else { b"function" })),
            Err(Stop::Obstacle(obstacle)) => loop {
                self.tokens.skip_through(b'@')?;
                match self.tokens.word()? {
                    b"end" => return Err(Stop::Obstacle(obstacle)),
                    b"function" => return Err(unknown(b"function")),
                    _ => {}
                }
            },
            Err(fault) => Err(fault),
        }
    }

    /// The type that may stand before the operands, with its colon.
    #[inline(always)]
    fn field(&mut self) -> Result<usize> {
        if !self.tokens.is_at_number() {
            return Ok(0);
        }
        let field = type_index(&mut self.tokens, self.declarations.header.types.len())?;
        self.tokens.expect(b":").map(|()| field)
    }

    /// The same, if gates can run in it.
    #[inline(always)]
    fn used_field(&mut self) -> Result<usize, Stop> {
        let field = self.field()?;
        self.declarations.program(field).map(|_| field)
    }

    /// One that sets no wire.
    fn directive(&mut self, scopes: &mut Scopes) -> Result<Found, Stop> {
        match self.tokens.keyword()? {
            b"assert_zero" => {
                self.tokens.expect(b"(")?;
                scope(scopes, self.used_field()?).assert_zero(wire(&mut self.tokens)?, self.line)?;
            }
            b"call" => return self.call(scopes).map(|()| Found::Gate),
            word @ (b"new" | b"delete") => {
                let change = if word == b"new" { Scope::reserve } else { Scope::delete };
                self.tokens.expect(b"(")?;
                change(scope(scopes, self.field()?), range(&mut self.tokens)?)?;
            }
            b"function" => return Ok(Found::Function),
            b"plugin" => return Ok(Found::Plugin),
            b"end" => return Ok(Found::End),
            word => return Err(unknown(word)),
        }
        self.tokens.expect(b")")?;
        Ok(Found::Gate)
    }

    #[inline(always)]
    fn only_range(&self) -> Result<Range> {
        match self.outputs[..] {
            [range] => Ok(range),
            _ => Err(Error::Usage("only `@call` sets several ranges".into())),
        }
    }

    #[inline(always)]
    fn only_wire(&self) -> Result<u64> {
        let range = self.only_range()?;
        if range.len() == 1 {
            Ok(range.first)
        } else {
            Err(Error::Usage(format!("this gate sets one wire, and not {range}")))
        }
    }

    #[inline(always)]
    fn assignment(&mut self, scopes: &mut Scopes) -> Result<(), Stop> {
        ranges(&mut self.tokens, &mut self.outputs)?;
        self.tokens.expect(b"<-")?;
        if self.tokens.peek() != b'@' {
            let field = self.used_field()?;
            if self.tokens.peek() == b'<' {
                return self.with_constant(scopes, field, Action::Constant, None);
            }
            ranges(&mut self.tokens, &mut self.inputs)?;
            return Ok(scope(scopes, field).copy(self.only_range()?, &self.inputs)?);
        }
        let action = match self.tokens.keyword()? {
            b"add" => Action::Add,
            b"mul" => Action::Mul,
            b"addc" => Action::AddConstant,
            b"mulc" => Action::Scale,
            b"public" => Action::Public,
            b"private" => Action::Private,
            b"call" => return self.call(scopes),
            b"convert" => return Err(self.conversion()),
            word => return Err(unknown(word)),
        };
        self.tokens.expect(b"(")?;
        if let Action::Public | Action::Private = action {
            let types = self.declarations.header.types.len();
            let field = if self.tokens.is_at_number() { type_index(&mut self.tokens, types)? } else { 0 };
            self.declarations.program(field)?;
            scope(scopes, field).input(action, self.only_range()?, self.line)?;
        } else {
            let (field, a) = (self.used_field()?, wire(&mut self.tokens)?);
            self.tokens.expect(b",")?;
            if let Action::Add | Action::Mul = action {
                scope(scopes, field).gate(action, self.only_wire()?, a, wire(&mut self.tokens)?)?;
            } else {
                self.with_constant(scopes, field, action, Some(a))?;
            }
        }
        Ok(self.tokens.expect(b")")?)
    }

    fn with_constant(
        &mut self,
        scopes: &mut Scopes,
        field: usize,
        action: Action,
        a: Option<u64>,
    ) -> Result<(), Stop> {
        self.tokens.expect(b"<")?;
        let (to, modulus) = (self.only_wire()?, &self.declarations.program(field)?.modulus);
        let value = self.tokens.number()?.filter(|value| modulus.exceeds(value));
        let value = value.ok_or_else(|| self.tokens.fault("a constant is not below the modulus"))?;
        scope(scopes, field).with_constant(action, to, a, (value, modulus))?;
        Ok(self.tokens.expect(b">")?)
    }

    /// Reads from the opening bracket through the closing one.
    fn call(&mut self, scopes: &mut Scopes) -> Result<(), Stop> {
        self.tokens.expect(b"(")?;
        let callee = self.declarations.function(self.tokens.word()?)?;
        let body = callee.body.as_ref().map_err(|obstacle| Stop::Obstacle(obstacle.clone()))?;
        if self.tokens.eat(b',') {
            ranges(&mut self.tokens, &mut self.inputs)?;
        }
        self.tokens.expect(b")")?;
        let sides = [
            ("output", &self.outputs, &callee.signature.outputs),
            ("input", &self.inputs, &callee.signature.inputs),
        ];
        for (side, ranges, due) in sides {
            if ranges.len() != due.len() {
                return Err(Error::Usage(format!(
                    "the function has {} {side} ranges, and this call {}",
                    due.len(),
                    ranges.len()
                ))
                .into());
            }
            if let Some((range, due)) =
                ranges.iter().zip(due).find(|(range, due)| range.len() != u64::from(due.len))
            {
                return Err(Error::Usage(format!("the {side} {range} must have {} wires", due.len)).into());
            }
        }
        for &(field, index) in body {
            let function = (index, &self.declarations.program(field)?.functions[index as usize]);
            if body.len() == 1 {
                return Ok(scope(scopes, field).call(function, [&self.outputs, &self.inputs], self.line)?);
            }
            let [outputs, inputs] = sides.map(|(_, ranges, due)| {
                ranges
                    .iter()
                    .zip(due)
                    .filter(|(_, due)| due.field == field)
                    .map(|(&range, _)| range)
                    .collect::<Vec<_>>()
            });
            scope(scopes, field).call(function, [&outputs, &inputs], self.line)?;
        }
        Ok(())
    }
}
