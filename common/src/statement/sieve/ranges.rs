//! Sets of wire numbers, whose memory follows their gaps and not their size.

use std::collections::BTreeMap;
use std::fmt;

/// The wires from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Range {
    pub(super) first: u64,
    pub(super) last: u64,
}

impl Range {
    pub(super) fn one(wire: u64) -> Self {
        Self { first: wire, last: wire }
    }

    /// One too few for the range of all wires.
    pub(super) fn len(self) -> u64 {
        (self.last - self.first).saturating_add(1)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${} ... ${}", self.first, self.last)
    }
}

/// Runs that neither overlap nor touch. The highest is apart, since most wires extend it.
#[derive(Default)]
pub(super) struct Runs {
    highest: Option<Range>,
    /// The last wire of each other run, by its first.
    lower: BTreeMap<u64, u64>,
}

impl Runs {
    pub(super) fn count(&self) -> usize {
        self.lower.len()
    }

    /// The last run that starts at or before `wire`.
    #[inline(always)]
    fn up_to(&self, wire: u64) -> Option<Range> {
        let highest = self.highest?;
        if highest.first <= wire { Some(highest) } else { self.lower_up_to(wire) }
    }

    #[inline(never)]
    fn lower_up_to(&self, wire: u64) -> Option<Range> {
        self.lower.range(..=wire).next_back().map(|(&first, &last)| Range { first, last })
    }

    /// A wire of `range` that it has.
    #[inline(always)]
    pub(super) fn any_in(&self, range: Range) -> Option<u64> {
        self.up_to(range.last).filter(|run| run.last >= range.first).map(|run| run.first.max(range.first))
    }

    /// The first wire of `range` that it lacks.
    #[inline(always)]
    pub(super) fn missing_in(&self, range: Range) -> Option<u64> {
        match self.up_to(range.first) {
            Some(run) if run.last >= range.last => None,
            Some(run) if run.last >= range.first => Some(run.last + 1),
            _ => Some(range.first),
        }
    }

    /// It has none of them yet.
    #[inline(always)]
    pub(super) fn insert(&mut self, range: Range) {
        match &mut self.highest {
            Some(highest) if highest.last.checked_add(1) == Some(range.first) => highest.last = range.last,
            _ => self.insert_apart(range),
        }
    }

    #[inline(never)]
    fn insert_apart(&mut self, mut range: Range) {
        self.lower.extend(self.highest.map(|run| (run.first, run.last)));
        let after = range.last.checked_add(1).and_then(|next| self.lower.remove(&next));
        let before = self.lower_up_to(range.first).filter(|run| run.last + 1 == range.first);
        (range.first, range.last) = (before.unwrap_or(range).first, after.unwrap_or(range.last));
        self.lower.insert(range.first, range.last);
        self.highest = self.lower.pop_last().map(|(first, last)| Range { first, last });
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn runs_agree_with_a_set_at_both_ends_of_the_numbers(
            is_high: bool, ranges in prop::collection::vec((0u64..60, 0u64..4), 0..80),
        ) {
            let (mut runs, mut set, base) = (Runs::default(), BTreeSet::new(), if is_high { u64::MAX - 62 } else { 0 });
            for (first, more) in ranges {
                let range = Range { first: base + first, last: base + first + more };
                let mut wires = range.first..=range.last;
                prop_assert_eq!(runs.missing_in(range), wires.clone().find(|wire| !set.contains(wire)));
                match runs.any_in(range) {
                    Some(wire) => prop_assert!(set.contains(&wire) && wires.contains(&wire)),
                    None => {
                        prop_assert!(wires.all(|wire| set.insert(wire)));
                        runs.insert(range);
                    }
                }
                let starts = set.iter().filter(|&&wire| wire == 0 || !set.contains(&(wire - 1)));
                prop_assert_eq!(runs.count() + 1, starts.count());
            }
        }
    }
}
