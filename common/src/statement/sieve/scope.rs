//! The wires of one type in a function or at the top level: the rules that they obey, and the steps on them.
//!
//! A broken rule is an [`Error::Usage`], to which the reader adds the file and the line.

use std::collections::BTreeMap;

use super::code::{Counts, FIRST_SLOT, Function};
use super::ranges::{Range, Runs};
use super::step::{Action, Step};
use super::tape::Tape;
use super::{MAX_GATES, MAX_NESTING, MAX_WIRES, Number};
use crate::error::{Error, Result};
use crate::field::Modulus;

/// The runs of wire numbers and the allocations that a scope keeps track of.
const MAX_PIECES: usize = 1 << 26;
const MAX_STEPS: u64 = 1 << 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// No wire of it is set.
    New,
    Open,
    Parameter,
}

pub(super) struct Scope {
    /// Deleted wires are among these too.
    set: Runs,
    deleted: Runs,
    /// The last wire and the state of each, by its first. A wire that was set alone has no entry.
    allocations: BTreeMap<u64, (u64, State)>,
    pub(super) steps: Tape<Step>,
    pub(super) counts: Counts,
    /// The lengths of the parameters, and the wires of all outputs and of all of them.
    pub(super) parameters: Vec<u32>,
    outputs: u64,
    declared: u64,
    /// The highest [`Function::top`] and [`Function::nesting`] of those that it calls.
    pub(super) top: u32,
    pub(super) nesting: u32,
}

#[cold]
fn broken<T>(rule: String) -> Result<T> {
    Err(Error::Usage(rule))
}

pub(super) fn require_within_limits(counts: &Counts, nesting: u32) -> Result<()> {
    if counts.gates > MAX_GATES {
        return broken(format!("this makes more than the limit of 2^{} gates", MAX_GATES.ilog2()));
    }
    if nesting > MAX_NESTING {
        return broken(format!("calls are nested deeper than the limit of {MAX_NESTING}"));
    }
    Ok(())
}

impl Scope {
    pub(super) fn new() -> Self {
        let (set, deleted, allocations, steps, counts, parameters) = Default::default();
        Self {
            set,
            deleted,
            allocations,
            steps,
            counts,
            parameters,
            outputs: 0,
            declared: 0,
            top: FIRST_SLOT,
            nesting: 0,
        }
    }

    /// Adds a parameter. The outputs come first.
    pub(super) fn declare(&mut self, len: u32, is_output: bool) {
        let range = Range { first: self.declared, last: self.declared + u64::from(len) - 1 };
        self.allocations.insert(range.first, (range.last, State::Parameter));
        self.parameters.push(len);
        self.declared = range.last + 1;
        if is_output { self.outputs = self.declared } else { self.set.insert(range) }
    }

    /// The last allocation that overlaps `range`.
    #[inline(always)]
    fn allocation(&self, range: Range) -> Option<(Range, State)> {
        if self.allocations.last_key_value().is_none_or(|(_, &(last, _))| last < range.first) {
            return None;
        }
        let (&first, &(last, state)) = self.allocations.range(..=range.last).next_back()?;
        (last >= range.first).then_some((Range { first, last }, state))
    }

    #[inline(always)]
    fn require_live(&self, range: Range, verb: &str) -> Result<()> {
        if let Some(wire) = self.set.missing_in(range) {
            return broken(format!("wire ${wire} is {verb} before it is set"));
        }
        match self.deleted.any_in(range) {
            Some(wire) => broken(format!("wire ${wire} is {verb} after it was deleted")),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn read(&self, range: Range) -> Result<()> {
        self.require_live(range, "used")?;
        if range.len() > 1 && self.allocation(range).is_none_or(|(own, _)| !contains(own, range)) {
            return scattered(range);
        }
        Ok(())
    }

    #[inline(always)]
    fn require_unset(&self, range: Range, verb: &str) -> Result<()> {
        match self.set.any_in(range) {
            None => Ok(()),
            Some(wire) if self.deleted.any_in(Range::one(wire)).is_some() => {
                broken(format!("wire ${wire} is {verb} after it was deleted"))
            }
            Some(wire) if verb == "set" => broken(format!("wire ${wire} is set twice")),
            Some(wire) => broken(format!("wire ${wire} is {verb} after it was set")),
        }
    }

    /// Comes before the steps that set `range`, and after the check of what those read.
    #[inline(always)]
    fn write(&mut self, range: Range) -> Result<()> {
        self.require_unset(range, "set")?;
        self.set.insert(range);
        match self.allocation(range) {
            Some((own, _)) if !contains(own, range) => scattered(range),
            Some((own, State::New)) => self.open(own),
            None if range.len() > 1 => self.open(range),
            _ => Ok(()),
        }
    }

    fn open(&mut self, range: Range) -> Result<()> {
        if range.len() > MAX_WIRES {
            return broken(format!("{range} has more than the limit of {MAX_WIRES} wires"));
        }
        self.allocations.insert(range.first, (range.last, State::Open));
        self.steps.push(Action::Open.of(range.first, 0, 0))
    }

    fn close(&mut self, first: u64, (last, state): (u64, State)) -> Result<()> {
        if state == State::Open {
            self.steps.push(Action::Close.of(first, 0, (last - first + 1) as u32))
        } else {
            Ok(())
        }
    }

    /// Ends a directive that makes this many gates.
    #[inline(always)]
    fn count(&mut self, gates: u64) -> Result<()> {
        self.counts.gates += gates;
        if self.set.count() + self.deleted.count() + self.allocations.len() > MAX_PIECES {
            return broken(format!(
                "more than the limit of {MAX_PIECES} allocations and gaps between wire numbers"
            ));
        }
        if self.steps.len() > MAX_STEPS {
            return broken(format!("one scope is longer than the limit of {MAX_STEPS} steps"));
        }
        if self.counts.gates > MAX_GATES { require_within_limits(&self.counts, 0) } else { Ok(()) }
    }

    pub(super) fn reserve(&mut self, range: Range) -> Result<()> {
        self.require_unset(range, "allocated")?;
        if let Some((other, _)) = self.allocation(range) {
            return broken(format!("{range} overlaps the allocation {other}"));
        }
        self.allocations.insert(range.first, (range.last, State::New));
        self.count(0)
    }

    pub(super) fn delete(&mut self, range: Range) -> Result<()> {
        self.require_live(range, "deleted")?;
        if range.first < self.outputs {
            return broken(format!("wire ${} is deleted, and it is an output", range.first));
        }
        while let Some((own, state)) = self.allocation(range) {
            if !contains(range, own) {
                return broken(format!("{range} deletes only a part of the allocation {own}"));
            }
            self.allocations.remove(&own.first);
            self.close(own.first, (own.last, state))?;
        }
        self.deleted.insert(range);
        self.count(0)
    }

    /// `@add` or `@mul`.
    #[inline(always)]
    pub(super) fn gate(&mut self, action: Action, to: u64, a: u64, b: u64) -> Result<()> {
        self.read(Range::one(a))?;
        self.read(Range::one(b))?;
        self.write(Range::one(to))?;
        self.counts.products += u64::from(action == Action::Mul);
        self.counts.commitments += u64::from(action == Action::Mul);
        self.steps.push(Step { b, ..action.of(to, a, 0) })?;
        self.count(1)
    }

    /// A constant, or with `a` either `@addc` or `@mulc`.
    pub(super) fn with_constant(
        &mut self,
        action: Action,
        to: u64,
        a: Option<u64>,
        (value, modulus): (Number, &Modulus),
    ) -> Result<()> {
        a.map(|a| self.read(Range::one(a))).transpose()?;
        self.write(Range::one(to))?;
        let (a, limbs) = (a.unwrap_or_default(), modulus.limbs());
        let step = match (action, value) {
            (Action::Constant, [bit @ (0 | 1), 0, 0, 0]) | (Action::Scale, [bit @ 0, 0, 0, 0]) => {
                Action::Bit.of(to, bit, 0)
            }
            (Action::AddConstant, [0, 0, 0, 0]) | (Action::Scale, [1, 0, 0, 0]) => Action::Copy.of(to, a, 1),
            (Action::AddConstant, [1, 0, 0, 0]) => Action::Increment.of(to, a, 0),
            (Action::Scale, _) if value[0] == limbs[0] - 1 && value[1..limbs.len()] == limbs[1..] => {
                Action::Negate.of(to, a, 0)
            }
            _ => {
                (0..limbs.len()).try_for_each(|i| self.steps.push(Action::Limb.of(0, value[i], i as u32)))?;
                action.of(to, a, 0)
            }
        };
        self.steps.push(step)?;
        self.count(1)
    }

    pub(super) fn assert_zero(&mut self, wire: u64, line: u32) -> Result<()> {
        self.read(Range::one(wire))?;
        self.counts.assertions += 1;
        self.steps.push(Action::AssertZero.of(0, wire, line))?;
        self.count(1)
    }

    /// `@public` or `@private`.
    pub(super) fn input(&mut self, action: Action, to: Range, line: u32) -> Result<()> {
        self.write(to)?;
        if action == Action::Public {
            self.counts.public += to.len();
        } else {
            self.counts.private += to.len();
            self.counts.commitments += to.len();
        }
        self.steps.push(action.of(to.first, to.len(), line))?;
        self.count(to.len())
    }

    pub(super) fn copy(&mut self, to: Range, from: &[Range]) -> Result<()> {
        from.iter().try_for_each(|&range| self.read(range))?;
        let len: u64 = from.iter().map(|range| range.len()).sum();
        if len != to.len() {
            return broken(format!("{len} wires are copied to {}", to.len()));
        }
        self.write(to)?;
        let mut next = to.first;
        for range in from {
            self.steps.push(Action::Copy.of(next, range.first, range.len() as u32))?;
            next = next.wrapping_add(range.len());
        }
        self.count(len)
    }

    /// The ranges are as long as the parameters of the function, which is at `index`.
    pub(super) fn call(
        &mut self,
        (index, function): (u32, &Function),
        [outputs, inputs]: [&[Range]; 2],
        line: u32,
    ) -> Result<()> {
        inputs.iter().try_for_each(|&range| self.read(range))?;
        outputs.iter().try_for_each(|&range| self.write(range))?;
        let ranges = || outputs.iter().chain(inputs).zip(&function.parameters).enumerate();
        for (_, (range, own)) in ranges().filter(|(i, (_, own))| *i >= outputs.len() || !own.place.is_slot())
        {
            self.steps.push(Action::Pass.of(bytemuck::cast(own.place), range.first, own.len))?;
        }
        self.steps.push(Action::Call.of(0, index.into(), line))?;
        for (_, (range, own)) in ranges().take(outputs.len()).filter(|(_, (_, own))| own.place.is_slot()) {
            self.steps.push(Action::Take.of(range.first, own.place.offset.into(), own.len))?;
        }
        (self.top, self.nesting) = (self.top.max(function.top), self.nesting.max(function.nesting));
        self.counts.add_calls(function, 1);
        self.count(0)
    }

    pub(super) fn end(&mut self) -> Result<()> {
        let outputs = self.outputs.checked_sub(1).map(|last| Range { first: 0, last });
        if let Some(wire) = outputs.and_then(|outputs| self.set.missing_in(outputs)) {
            return broken(format!("the function ends, and its output ${wire} is not set"));
        }
        (self.set, self.deleted) = Default::default();
        std::mem::take(&mut self.allocations)
            .into_iter()
            .try_for_each(|(first, rest)| self.close(first, rest))
    }
}

fn contains(outer: Range, inner: Range) -> bool {
    outer.first <= inner.first && inner.last <= outer.last
}

fn scattered(range: Range) -> Result<()> {
    broken(format!("{range} is not within one allocation; `@new` makes one before its wires are set"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_takes_no_step_beyond_its_limit() {
        let mut scope = Scope { steps: Tape::pretending(1 << 32), ..Scope::new() };
        scope.reserve(Range::one(0)).unwrap();
        let error = scope.input(Action::Private, Range::one(1), 1).unwrap_err();
        assert!(error.to_string().contains("the limit of 4294967296 steps"), "{error}");
    }
}
