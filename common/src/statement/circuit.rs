//! A circuit ready to run: its wires share as few slots as their lifetimes allow.

use super::netlist::{FIRST_INPUT, Gate, Netlist, ONE, ZERO};
use crate::backend::{Arithmetic, Wires};
use crate::error::Result;
use crate::field::F2;

pub(super) struct Circuit {
    pub(super) gates: Vec<Gate>,
    /// For each AND gate, the number of XOR gates since the last.
    runs: Vec<u32>,
    pub(super) slots: usize,
    pub(super) inputs: Vec<u32>,
    pub(super) outputs: Vec<u32>,
    origins: Option<Origins>,
}

/// Where in a file the output wires come from.
pub(super) struct Origins {
    pub(super) first_wire: u64,
    /// The file's number for a wire, and the line that sets it.
    pub(super) lines: Vec<(u64, u64)>,
}

/// Hands out slots on a walk from the last gate to the first, on which a wire is first met at its
/// last use, and last met where it is set.
struct Slots {
    of_node: Vec<u32>,
    free: Vec<u32>,
    count: u32,
}

impl Slots {
    const NONE: u32 = u32::MAX;

    fn new(nodes: usize) -> Self {
        let mut of_node = vec![Self::NONE; nodes];
        of_node[..2].copy_from_slice(&[ZERO, ONE]);
        Self { of_node, free: Vec::new(), count: 2 }
    }

    fn of(&mut self, node: u32) -> u32 {
        let slot = &mut self.of_node[node as usize];
        if *slot == Self::NONE {
            *slot = self.free.pop().unwrap_or(self.count);
            self.count = self.count.max(*slot + 1);
        }
        *slot
    }
}

impl Circuit {
    pub(super) fn new(netlist: Netlist, origins: Option<Origins>) -> Self {
        let mut slots = Slots::new(netlist.nodes());
        let Netlist { mut gates, outputs, first_gate, .. } = netlist;
        let outputs = outputs.into_iter().map(|node| slots.of(node)).collect();
        for gate in gates.iter_mut().rev() {
            let result = slots.of(gate.result());
            slots.free.push(result);
            *gate = Gate::new(gate.is_and(), slots.of(gate.a), slots.of(gate.b), result);
        }
        let inputs = (FIRST_INPUT..first_gate).map(|node| slots.of(node)).collect();
        let mut runs: Vec<_> = gates.split(|gate| gate.is_and()).map(|run| run.len() as u32).collect();
        runs.pop();
        Self { gates, runs, slots: slots.count as usize, inputs, outputs, origins }
    }

    pub(super) fn and_gates(&self) -> u64 {
        self.runs.len() as u64
    }

    pub(super) fn free_gates(&self) -> u64 {
        self.gates.len() as u64 - self.and_gates()
    }

    /// The gates with node numbers in place of slots, and the number of the first. All constants
    /// and inputs are node 0.
    pub(super) fn by_node(&self) -> (Vec<Gate>, u32) {
        let mut nodes = vec![0; self.slots];
        let gate = |(node, gate): (u32, &Gate)| {
            let renumbered = Gate::new(gate.is_and(), nodes[gate.a as usize], nodes[gate.b as usize], node);
            nodes[gate.result() as usize] = node;
            renumbered
        };
        ((1..).zip(&self.gates).map(gate).collect(), 1)
    }

    /// For a message: where output wire number `wire` is in the file.
    pub(super) fn origin_of_output(&self, wire: usize) -> Option<String> {
        let origins = self.origins.as_ref()?;
        let wire = origins.first_wire + wire as u64;
        Some(match origins.lines.iter().find(|(set, _)| *set == wire) {
            Some((_, line)) => format!("wire {wire}, set on line {line}"),
            None => format!("wire {wire}, an input"),
        })
    }

    /// The output wires for these input wires.
    pub(super) fn run<A: Arithmetic<Field = F2>>(
        &self,
        backend: &mut A,
        inputs: &[A::Wire],
    ) -> Result<Wires<A::Wire>> {
        let zero = backend.constant(false);
        let mut storage = Wires::new(zero, self.slots);
        let slots = &mut *storage;
        slots[ONE as usize] = backend.constant(true);
        for (&slot, &wire) in self.inputs.iter().zip(inputs) {
            slots[slot as usize] = wire;
        }
        let mut rest = &self.gates[..];
        for &run in &self.runs {
            let (sums, [gate, later @ ..]) = rest.split_at(run as usize) else { break };
            add_all(backend, sums, slots);
            slots[gate.result() as usize] = backend.mul(slots[gate.a as usize], slots[gate.b as usize])?;
            rest = later;
        }
        add_all(backend, rest, slots);
        let mut outputs = Wires::new(zero, self.outputs.len());
        for (wire, &slot) in outputs.iter_mut().zip(&self.outputs) {
            *wire = slots[slot as usize];
        }
        Ok(outputs)
    }
}

#[inline(always)]
fn add_all<A: Arithmetic>(backend: &mut A, gates: &[Gate], slots: &mut [A::Wire]) {
    for gate in gates {
        slots[gate.result() as usize] = backend.add(slots[gate.a as usize], slots[gate.b as usize]);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::super::netlist::Layout;
    use super::*;
    use crate::backend::Clear;

    #[test]
    fn a_long_chain_needs_few_slots() {
        let mut netlist = Netlist::new(Layout { inputs: vec![2], outputs: vec![1] });
        let last = (0..10_000).fold((2, 3), |(a, b), i| (b, netlist.push(i % 2 == 0, a, b).unwrap())).1;
        netlist.outputs.push(last);
        assert_eq!(Circuit::new(netlist, None).slots, 4);
    }

    proptest! {
        #[test]
        fn sharing_slots_does_not_change_the_result(
            inputs: Vec<bool>, gates: Vec<(bool, Index, Index)>, outputs: Vec<Index>,
        ) {
            let mut netlist = Netlist::new(Layout { inputs: vec![inputs.len()], outputs: vec![outputs.len()] });
            let mut values = [&[false, true], &inputs[..]].concat();
            for (is_and, a, b) in gates {
                let (a, b) = (a.index(values.len()), b.index(values.len()));
                netlist.push(is_and, a as u32, b as u32).unwrap();
                values.push(if is_and { values[a] & values[b] } else { values[a] ^ values[b] });
            }
            netlist.outputs = outputs.iter().map(|output| output.index(values.len()) as u32).collect();
            let expected: Vec<_> = outputs.iter().map(|output| *output.get(&values)).collect();
            prop_assert_eq!(&*Circuit::new(netlist, None).run(&mut Clear(F2), &inputs).unwrap(), expected);
        }
    }
}
