//! `map` and `map_enumerated`: a loop around one call, with a register that moves along each list.

use super::super::code::{Counts, Function, Kind, Place, Program};
use super::super::signature::{Argument, Signature, Wires};
use super::super::space::within_limit;
use crate::error::Result;

#[derive(Clone, Copy)]
pub(in super::super) struct Map {
    /// The inputs that every call gets whole.
    shared: u64,
    times: u64,
    is_enumerated: bool,
}

/// What a parameter of the function that is called stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in super::super) enum Role {
    Output,
    Shared,
    Counter,
    Element,
}

impl Map {
    /// With the name of the function that it calls.
    pub(super) fn named<'a>(name: &str, arguments: &'a [Argument]) -> Option<(&'a str, Self)> {
        let (
            "map" | "map_enumerated",
            [Argument::Word(callee), Argument::Number([shared, 0, 0, 0]), Argument::Number([times, 0, 0, 0])],
        ) = (name, arguments)
        else {
            return None;
        };
        Some((callee, Self { shared: *shared, times: *times, is_enumerated: name != "map" }))
    }

    /// The length of the map's own parameter for one of `len` wires.
    fn own_len(&self, role: Role, len: u32) -> Option<u64> {
        match role {
            Role::Counter => None,
            Role::Shared => Some(len.into()),
            Role::Output | Role::Element => Some(self.times.saturating_mul(len.into())),
        }
    }

    /// Those of the callee's parameters, if the map's `own` signature goes with them.
    pub(in super::super) fn roles(&self, own: &Signature, callee: &Signature) -> Result<Vec<Role>, String> {
        let of_input = |i: usize| match (i as u64).cmp(&self.shared) {
            std::cmp::Ordering::Less => Role::Shared,
            std::cmp::Ordering::Equal if self.is_enumerated => Role::Counter,
            _ => Role::Element,
        };
        let roles: Vec<_> = callee
            .outputs
            .iter()
            .map(|_| Role::Output)
            .chain((0..callee.inputs.len()).map(of_input))
            .collect();
        let due = callee
            .all()
            .zip(&roles)
            .filter_map(|(Wires { field, len }, &role)| Some((field, self.own_len(role, len)?)));
        if self.shared.saturating_add(self.is_enumerated.into()) > callee.inputs.len() as u64
            || own.outputs.len() != callee.outputs.len()
            || !own.all().map(|wires| (wires.field, wires.len.into())).eq(due)
        {
            let Self { shared, times, .. } = self;
            return Err(format!(
                "a map has the ranges of the function that it calls, without any counter, and all but the first {shared} inputs {times} times as long"
            ));
        }
        Ok(roles)
    }

    /// Adds the loop's body to `program`, and returns the map. The callee is at `index` there, with these `roles`.
    pub(in super::super) fn compile(
        &self,
        (name, line): (&str, u32),
        index: u32,
        roles: &[Role],
        program: &mut Program,
    ) -> Result<Function> {
        let (function, mut counts) = (&program.functions[index as usize], Counts::default());
        let Function { ref parameters, mut top, nesting, counts: each, .. } = *function;
        counts.add_calls(function, self.times);
        let callee: Vec<_> = parameters.iter().copied().zip(roles.iter().copied()).collect();
        let lens = callee
            .iter()
            .filter_map(|(parameter, role)| self.own_len(*role, parameter.len).map(|len| len as u32));
        let parameters = program.parameters(lens, &mut top);
        let (mut code, mut before, mut after) = (Vec::new(), Vec::new(), Vec::new());
        let mut own = parameters.iter().map(|parameter| parameter.place);
        for (parameter, role) in callee {
            let start =
                if role == Role::Counter { Place::slot(0) } else { own.next().expect("it has the others") };
            if role == Role::Shared {
                parameter.pass(start, &mut before);
                continue;
            }
            let (register, stride) =
                (program.register(), if role == Role::Counter { 1 } else { parameter.len });
            code.push(start.bind(register));
            let mut place = Place { register, offset: 0 };
            if role == Role::Counter {
                before.push(Kind::Digits.of(top, place.register, parameter.len));
                (place, top) = (Place::slot(top), within_limit(u64::from(top) + u64::from(parameter.len))?);
                counts.gates = counts.gates.saturating_add(self.times.saturating_mul(parameter.len.into()));
            }
            if role == Role::Output && parameter.place.is_slot() {
                place.copy(parameter.place, parameter.len, &mut after);
            } else {
                parameter.pass(place, &mut before);
            }
            after.push(Kind::Bind.of(register, register, stride));
        }
        let top = within_limit(top.into())?;
        let body = before.into_iter().chain([Kind::Call.of(index, 0, line)]).chain(after).rev().collect();
        let body = Function {
            name: String::new(),
            code: body,
            parameters: Vec::new(),
            plugin: None,
            top,
            nesting,
            counts: each,
        };
        code.extend((self.times > 0).then(|| Kind::Repeat.of_wide(program.add(body), self.times)));
        code.reverse();
        Ok(Function { name: name.into(), code, parameters, plugin: None, top, nesting: nesting + 1, counts })
    }
}
