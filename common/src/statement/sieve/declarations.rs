//! The types and the functions of a relation, as far as it has been read.

use std::collections::HashMap;
use std::rc::Rc;

use super::allocate::allocate;
use super::code::{Function, Program};
use super::header::{Header, Obstacle};
use super::plugins::{self, Bound, iter};
use super::scope::{Scope, require_within_limits};
use super::signature::{Binding, Signature};
use super::tape::Tape;
use super::{MAX_ITEMS, Part, Sieve};
use crate::error::{Error, Result};
use crate::field::Modulus;

/// The size of all functions together, in operations of 16 bytes.
const MAX_CODE: u64 = 1 << 27;
/// The fields that gates work in. Each may keep a file open.
const MAX_FIELDS: usize = 16;

/// Why a directive cannot be compiled.
pub(super) enum Stop {
    /// It is wrong wherever it stands.
    Fault(Error),
    /// It does no harm in a function that is never called.
    Obstacle(Obstacle),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

/// For each type that a function works in, its place in that type's program.
pub(super) type Body = Vec<(usize, u32)>;

pub(super) struct Declared {
    pub(super) signature: Signature,
    pub(super) body: Result<Body, Obstacle>,
}

/// A scope for each type that has come up.
pub(super) type Scopes = Vec<Option<Box<Scope>>>;

pub(super) struct Declarations {
    pub(super) header: Header,
    /// For each type that has been asked for.
    programs: Vec<Option<Result<Program, Obstacle>>>,
    functions: HashMap<Vec<u8>, Rc<Declared>>,
    /// What is left of [`MAX_CODE`].
    room: u64,
}

fn spend(room: &mut u64, count: usize) -> Result<()> {
    let cause =
        || Error::Usage(format!("the functions are longer than the limit of {MAX_CODE} steps in all"));
    room.checked_sub(count as u64).map(|left| *room = left).ok_or_else(cause)
}

impl Declarations {
    pub(super) fn new(header: Header) -> Self {
        Self {
            programs: header.types.iter().map(|_| None).collect(),
            header,
            functions: HashMap::new(),
            room: MAX_CODE,
        }
    }

    pub(super) fn scopes(&self) -> Scopes {
        self.header.types.iter().map(|_| None).collect()
    }

    #[inline(always)]
    pub(super) fn program(&mut self, field: usize) -> Result<&mut Program, Stop> {
        if self.programs[field].is_none() {
            self.start_program(field)?;
        }
        let program = self.programs[field].as_mut().expect("it has been started");
        program.as_mut().map_err(|obstacle| Stop::Obstacle(obstacle.clone()))
    }

    #[cold]
    fn start_program(&mut self, field: usize) -> Result<()> {
        self.programs[field] = Some(self.header.types[field].prime().map(Program::new));
        if self.programs.iter().flatten().flatten().count() > MAX_FIELDS {
            return Err(Error::Usage(format!("gates work in more than the limit of {MAX_FIELDS} fields")));
        }
        Ok(())
    }

    pub(super) fn function(&self, name: &[u8]) -> Result<Rc<Declared>> {
        self.functions.get(name).cloned().ok_or_else(|| {
            Error::Usage(format!("no function {} is declared before this", name.escape_ascii()))
        })
    }

    pub(super) fn declare(&mut self, name: String, function: Declared) -> Result<()> {
        spend(&mut self.room, 32 + name.len() / 4 + function.signature.all().count())?;
        if self.functions.len() == MAX_ITEMS {
            return Err(Error::Usage(format!("more than the limit of {MAX_ITEMS} functions")));
        }
        match self.functions.insert(name.clone().into(), function.into()) {
            Some(_) => Err(Error::Usage(format!("the function {name} is declared twice"))),
            None => Ok(()),
        }
    }

    fn add(&mut self, field: usize, function: Function) -> Result<(usize, u32), Stop> {
        require_within_limits(&function.counts, function.nesting)?;
        spend(&mut self.room, 32 + function.name.len() / 16 + function.parameters.len())?;
        Ok((field, self.program(field)?.add(function)))
    }

    /// Compiles a function whose `@end` has come.
    pub(super) fn compile(&mut self, name: &str, scopes: Scopes) -> Result<Body, Stop> {
        let mut body = Body::new();
        for (field, mut scope) in used(scopes) {
            scope.end()?;
            let (mut top, mut code) = (scope.top, Vec::new());
            let parameters = self.program(field)?.parameters(scope.parameters.iter().copied(), &mut top);
            let top = allocate(&scope.steps, Some(&parameters), top, &mut |ops| {
                spend(&mut self.room, ops.len()).map(|()| code.extend_from_slice(ops))
            })?;
            let (name, nesting, counts) = (name.into(), scope.nesting + 1, scope.counts);
            body.push(
                self.add(field, Function { name, code, parameters, plugin: None, top, nesting, counts })?,
            );
        }
        Ok(body)
    }

    /// Compiles a function that a plugin stands for.
    pub(super) fn bind(
        &mut self,
        (name, line): (&str, u32),
        signature: &Signature,
        binding: &Binding,
    ) -> Result<Body, Stop> {
        let bound = plugins::look_up(binding, line).map_err(Stop::Obstacle)?;
        let invalid =
            |cause| Stop::Obstacle(Obstacle::invalid(line, format!("the function {name}: {cause}")));
        if !self.header.plugins.contains(&binding.plugin) {
            return Err(invalid(format!("the header lacks `@plugin {};`", binding.plugin)));
        }
        match bound {
            Bound::Gadget(operation) => {
                let field = signature.all().next().map_or(0, |wires| wires.field);
                operation.require_fit(signature, self.program(field)?.modulus).map_err(invalid)?;
                let mut room = self.room;
                let function = operation
                    .compile(name, signature, self.program(field)?, &mut |steps| spend(&mut room, steps))?;
                self.room = room;
                Ok(vec![self.add(field, function)?])
            }
            Bound::Map(callee, map) => {
                let callee = self.function(callee.as_bytes()).map_err(|error| invalid(error.to_string()))?;
                let callee_body = callee.body.clone().map_err(Stop::Obstacle)?;
                spend(&mut self.room, 8 * callee.signature.all().count() + 32 * callee_body.len())?;
                let roles = map.roles(signature, &callee.signature).map_err(invalid)?;
                let compile = |(field, index)| {
                    let roles = callee.signature.all().zip(&roles).filter(|(wires, _)| wires.field == field);
                    let roles: Vec<iter::Role> = roles.map(|(_, &role)| role).collect();
                    let function = map.compile((name, line), index, &roles, self.program(field)?)?;
                    self.add(field, function)
                };
                callee_body.into_iter().map(compile).collect()
            }
        }
    }

    /// Compiles the top level.
    pub(super) fn finish(mut self, scopes: Scopes) -> Result<Sieve> {
        let mut parts = Vec::<Part>::new();
        for (field, mut scope) in used(scopes) {
            let Some(Ok(program)) = self.programs[field].take() else {
                unreachable!("a step needs a program")
            };
            if parts.iter().any(|part| part.program.modulus == program.modulus) {
                return Err(Error::Usage(format!(
                    "two types that are used have the modulus {}",
                    program.modulus
                )));
            }
            scope.end()?;
            let mut main = Tape::default();
            let top = allocate(&scope.steps, None, scope.top, &mut |ops| {
                ops.iter().try_for_each(|&op| main.push(op))
            })?;
            parts.push(Part { program, main, slots: top as usize, counts: scope.counts });
        }
        if parts.is_empty() {
            let (Scope { top, counts, .. }, program) = (Scope::new(), Program::new(Modulus::TWO));
            parts.push(Part { program, main: Tape::default(), slots: top as usize, counts });
        }
        Ok(Sieve::new(parts))
    }
}

/// A type is not used by `@new` alone.
fn used(scopes: Scopes) -> impl Iterator<Item = (usize, Box<Scope>)> {
    let scopes = scopes.into_iter().enumerate().filter_map(|(field, scope)| Some((field, scope?)));
    scopes.filter(|(_, scope)| scope.steps.len() > 0 || !scope.parameters.is_empty())
}
