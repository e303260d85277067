//! The files of a relation's public and private values.

use zeroize::Zeroizing;

use super::code::{Counts, Kind, Op};
use super::header::Header;
use super::tokens::Tokens;
use super::{Part, Sieve};
use crate::error::{Error, Result};
use crate::statement::Source;

type Limbs = Zeroizing<Vec<u64>>;

fn taken(counts: &Counts, is_public: bool) -> u64 {
    if is_public { counts.public } else { counts.private }
}

impl Sieve {
    /// The limbs of each part's values. A stream may be absent if it is empty.
    pub(in crate::statement) fn read_streams(
        &self,
        sources: Vec<Source>,
        is_public: bool,
    ) -> Result<Vec<Limbs>> {
        let (side, kind) = if is_public { ("public", "public_input") } else { ("private", "private_input") };
        let mut streams = vec![Limbs::default(); self.parts.len()];
        // For each part, the file that has ended it, and the line there.
        let mut ends: Vec<Option<(Tokens, u32)>> = self.parts.iter().map(|_| None).collect();
        for source in sources {
            source.require_unnamed()?;
            let mut tokens = Tokens::new(source, None);
            let [own] = &Header::read(&mut tokens, kind)?.types[..] else {
                return Err(tokens.fault("a stream has one `@type`"));
            };
            let index = own
                .prime()
                .ok()
                .and_then(|own| self.parts.iter().position(|part| part.program.modulus == own));
            if tokens.peek() == b'<' {
                let index = index.ok_or_else(|| {
                    tokens
                        .fault("a value is left over: the relation uses no field with this stream's modulus")
                })?;
                if let Some((other, _)) = ends[index].as_ref().filter(|_| !streams[index].is_empty()) {
                    return Err(
                        tokens.fault(format!("{} is a {side} stream for the same modulus", other.name()))
                    );
                }
                streams[index] = self.parts[index].read_values(&mut tokens, is_public)?;
                ends[index] = None;
            }
            let line = tokens.line();
            if tokens.peek() != b'@' || tokens.keyword()? != b"end" {
                return Err(tokens.fault("expected a value, as in `< 5 >;`, or `@end`"));
            }
            tokens.finish()?;
            if let Some(index) = index {
                ends[index].get_or_insert((tokens, line));
            }
        }
        for ((part, limbs), end) in self.parts.iter().zip(&streams).zip(ends) {
            let (modulus, due) = (part.program.modulus, taken(&part.counts, is_public));
            let found = (limbs.len() / modulus.limbs().len()) as u64;
            if found < due {
                let (line, rest) = (
                    part.line_that_takes(found, is_public)?,
                    format!("of the relation finds no value: it takes {due} in all"),
                );
                return Err(match end {
                    Some((tokens, end)) => {
                        tokens.fault_at(end, format!("the stream ends after {found}, and line {line} {rest}"))
                    }
                    None => Error::Usage(format!(
                        "no {side} stream is given for the modulus {modulus}, so line {line} {rest}"
                    )),
                });
            }
        }
        Ok(streams)
    }
}

impl Part {
    fn read_values(&self, tokens: &mut Tokens, is_public: bool) -> Result<Limbs> {
        let (modulus, due, mut limbs) =
            (self.program.modulus, taken(&self.counts, is_public), Limbs::default());
        let stride = modulus.limbs().len();
        let most = usize::try_from(due).unwrap_or(usize::MAX).saturating_mul(stride);
        while tokens.eat(b'<') {
            if limbs.len() == most {
                return Err(
                    tokens.fault(format!("a value is left over: the relation takes {due} from this stream"))
                );
            }
            let value = tokens.number()?.filter(|value| modulus.exceeds(value));
            let value = value
                .ok_or_else(|| tokens.fault("a value is not below the modulus; values are never reduced"))?;
            tokens.expect(b">;")?;
            if limbs.len() == limbs.capacity() {
                // A vector that grew by itself would leave its old memory unwiped.
                let mut larger = Limbs::default();
                larger
                    .try_reserve_exact(most.min(4 * limbs.len() + 1024 * stride))
                    .map_err(|e| tokens.fault(e))?;
                larger.extend_from_slice(&limbs);
                limbs = larger;
            }
            limbs.extend_from_slice(&value[..stride]);
        }
        Ok(limbs)
    }

    /// The line of the gate that takes the value behind `before` others, found without running a gate.
    fn line_that_takes(&self, mut before: u64, is_public: bool) -> Result<u32> {
        let mut line = None;
        self.main.backwards(&mut |code| {
            line = line.or_else(|| self.search(code, &mut before, is_public));
            Ok(())
        })?;
        Ok(line.unwrap_or_default())
    }

    fn search<'a>(&'a self, mut code: &'a [Op], before: &mut u64, is_public: bool) -> Option<u32> {
        loop {
            let op = code.split_off_last()?;
            let callee = || &self.program.functions[op.to as usize];
            let (each, times) = match op.kind {
                Kind::Public | Kind::Private if (op.kind == Kind::Public) == is_public => (op.a.into(), 1),
                Kind::Call => (taken(&callee().counts, is_public), 1),
                Kind::Repeat => (taken(&callee().counts, is_public), op.wide()),
                _ => continue,
            };
            match before.checked_sub(each * times) {
                Some(left) => *before = left,
                None if matches!(op.kind, Kind::Public | Kind::Private) => return Some(op.b),
                None => (*before, code) = (*before % each, &callee().code),
            }
        }
    }
}
