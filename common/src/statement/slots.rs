//! Places for a circuit's wires, which are shared as far as their lifetimes allow.

use super::netlist::{ONE, ZERO};

/// Hands out slots on a walk from the last gate to the first, on which a wire is first met at its
/// last use, and last met where it is set.
pub(super) struct Slots {
    of_node: Vec<u32>,
    free: Vec<u32>,
    count: u32,
}

impl Slots {
    const NONE: u32 = u32::MAX;

    pub(super) fn new(nodes: usize) -> Self {
        let mut of_node = vec![Self::NONE; nodes];
        of_node[..2].copy_from_slice(&[ZERO, ONE]);
        Self { of_node, free: Vec::new(), count: 2 }
    }

    pub(super) fn of(&mut self, node: u32) -> u32 {
        let slot = &mut self.of_node[node as usize];
        if *slot == Self::NONE {
            *slot = self.free.pop().unwrap_or(self.count);
            self.count = self.count.max(*slot + 1);
        }
        *slot
    }

    /// The slot of a node where it is set, which is free before that.
    pub(super) fn set(&mut self, node: u32) -> u32 {
        let slot = self.of(node);
        self.free.push(slot);
        slot
    }

    pub(super) fn is_read(&self, node: u32) -> bool {
        self.of_node[node as usize] != Self::NONE
    }

    pub(super) fn count(&self) -> usize {
        self.count as usize
    }
}
