//! Slots that are handed out and taken back.

use std::collections::{BTreeMap, BTreeSet};

use super::MAX_WIRES;
use crate::error::{Error, Result};

pub(super) struct Space {
    /// No slot from here on has been handed out.
    top: u32,
    /// Single slots are never cut from holes, which they would soon leave too short.
    singles: Vec<u32>,
    /// The length of each hole by its start, and the same by length.
    holes: BTreeMap<u32, u32>,
    by_len: BTreeSet<(u32, u32)>,
}

/// `top`, unless that is too many slots.
pub(super) fn within_limit(top: u64) -> Result<u32> {
    if top > MAX_WIRES {
        return Err(Error::Usage(format!("more than the limit of {MAX_WIRES} wires are live at once")));
    }
    Ok(top as u32)
}

impl Space {
    pub(super) fn above(top: u32) -> Self {
        Self { top, singles: Vec::new(), holes: BTreeMap::new(), by_len: BTreeSet::new() }
    }

    pub(super) fn top(&self) -> Result<u32> {
        within_limit(self.top.into())
    }

    #[inline(always)]
    pub(super) fn take(&mut self, len: u32) -> Result<u32> {
        if let Some(start) = if len == 1 { self.singles.pop() } else { self.cut(len) } {
            return Ok(start);
        }
        self.top = within_limit(u64::from(self.top) + u64::from(len))?;
        Ok(self.top - len)
    }

    /// From the shortest hole that is long enough.
    fn cut(&mut self, len: u32) -> Option<u32> {
        let &(whole, start) = self.by_len.range((len, 0)..).next()?;
        self.fill(start);
        if whole > len {
            self.dig(start + len, whole - len);
        }
        Some(start)
    }

    #[inline(always)]
    pub(super) fn give_back(&mut self, start: u32, len: u32) {
        if len == 1 { self.singles.push(start) } else { self.dig(start, len) }
    }

    /// Makes a hole, together with those that it touches.
    fn dig(&mut self, start: u32, len: u32) {
        let before = self.holes.range(..start).next_back().filter(|&(at, len)| at + len == start);
        let first = before.map_or(start, |(&at, _)| at);
        let len = self.fill(first) + len + self.fill(start + len);
        self.holes.insert(first, len);
        self.by_len.insert((len, first));
    }

    /// Forgets any hole at `start`, and returns its length.
    fn fill(&mut self, start: u32) -> u32 {
        let len = self.holes.remove(&start).unwrap_or_default();
        self.by_len.remove(&(len, start));
        len
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::*;

    proptest! {
        #[test]
        fn no_slot_is_handed_out_twice(moves in prop::collection::vec((0u32..9, any::<Index>()), 0..200)) {
            let (mut space, mut held) = (Space::above(4), Vec::<(u32, u32)>::new());
            for (len, index) in moves {
                if (1..6).contains(&len) {
                    let start = space.take(len).unwrap();
                    prop_assert!(4 <= start && start + len <= space.top);
                    prop_assert!(held.iter().all(|&(other, its)| other + its <= start || start + len <= other));
                    held.push((start, len));
                } else if !held.is_empty() {
                    let (start, len) = held.swap_remove(index.index(held.len()));
                    space.give_back(start, len);
                }
            }
        }
    }

    #[test]
    fn growing_ranges_reuse_their_slots() {
        let mut space = Space::above(0);
        for len in 2..1000 {
            let start = space.take(len).unwrap();
            space.give_back(start, len);
        }
        assert!(space.top < 2000);
    }
}
