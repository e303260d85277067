//! A circuit ready to run: its wires share as few slots as their lifetimes allow.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::fused::Fused;
use super::netlist::{FIRST_INPUT, Gate, Netlist, ONE};
use super::slots::Slots;
use crate::backend::{Arithmetic, Wires};
use crate::error::Result;
use crate::field::F2;

/// Fusing takes as long as several runs, so the two of a single proof go without it.
const PLAIN_RUNS: u64 = 2;

/// A circuit of more gates is not worth the memory of a second form.
const MOST_FUSED: usize = 1 << 22;

pub(super) struct Circuit {
    pub(super) gates: Vec<Gate>,
    /// For each AND gate, the number of XOR gates since the last.
    runs: Vec<u32>,
    pub(super) slots: usize,
    pub(super) inputs: Vec<u32>,
    pub(super) outputs: Vec<u32>,
    origins: Option<Origins>,
    times_run: AtomicU64,
    fused: OnceLock<Fused>,
}

/// Where in a file the output wires come from.
pub(super) struct Origins {
    pub(super) first_wire: u64,
    /// The file's number for a wire, and the line that sets it.
    pub(super) lines: Vec<(u64, u64)>,
}

impl Circuit {
    pub(super) fn new(netlist: Netlist, origins: Option<Origins>) -> Self {
        let mut slots = Slots::new(netlist.nodes());
        let Netlist { mut gates, outputs, first_gate, .. } = netlist;
        let outputs = outputs.into_iter().map(|node| slots.of(node)).collect();
        for gate in gates.iter_mut().rev() {
            let result = slots.set(gate.result());
            *gate = Gate::new(gate.is_and(), slots.of(gate.a), slots.of(gate.b), result);
        }
        let inputs = (FIRST_INPUT..first_gate).map(|node| slots.of(node)).collect();
        let mut runs: Vec<_> = gates.split(|gate| gate.is_and()).map(|run| run.len() as u32).collect();
        runs.pop();
        Self {
            gates,
            runs,
            slots: slots.count(),
            inputs,
            outputs,
            origins,
            times_run: 0.into(),
            fused: OnceLock::new(),
        }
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

    /// The memory that a run may still take to fuse it.
    pub(super) fn fusing_bytes(&self) -> u64 {
        let is_due = self.gates.len() <= MOST_FUSED && self.fused.get().is_none();
        if is_due { 80 * (self.gates.len() + self.inputs.len()) as u64 } else { 0 }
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
        let is_busy = self.times_run.fetch_add(1, Ordering::Relaxed) >= PLAIN_RUNS;
        let fused = (is_busy && self.gates.len() <= MOST_FUSED).then(|| {
            self.fused.get_or_init(|| Fused::new(&self.gates, self.slots, &self.inputs, &self.outputs))
        });
        let (count, from, to) = match fused {
            Some(fused) => (fused.slots, &fused.inputs, &fused.outputs),
            None => (self.slots, &self.inputs, &self.outputs),
        };
        let zero = backend.constant(false);
        let mut slots = Wires::new(zero, count);
        slots[ONE as usize] = backend.constant(true);
        for (&slot, &wire) in from.iter().zip(inputs) {
            slots[slot as usize] = wire;
        }
        match fused {
            Some(fused) => fused.run(backend, &mut slots)?,
            None => self.run_gates(backend, &mut slots)?,
        }
        let mut outputs = Wires::new(zero, to.len());
        for (wire, &slot) in outputs.iter_mut().zip(to) {
            *wire = slots[slot as usize];
        }
        Ok(outputs)
    }

    fn run_gates<A: Arithmetic>(&self, backend: &mut A, slots: &mut [A::Wire]) -> Result<()> {
        let mut rest = &self.gates[..];
        for &run in &self.runs {
            let (sums, [gate, later @ ..]) = rest.split_at(run as usize) else { break };
            add_all(backend, sums, slots);
            slots[gate.result() as usize] = backend.mul(slots[gate.a as usize], slots[gate.b as usize])?;
            rest = later;
        }
        add_all(backend, rest, slots);
        Ok(())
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

    /// Like a verifier, it knows of no relation between a product and its factors.
    struct Recorder(Vec<[u64; 2]>);

    fn unrelated(number: usize) -> u64 {
        crate::testing::blocks(number as u64, 1)[0].halves()[0]
    }

    impl Arithmetic for Recorder {
        type Field = F2;
        type Wire = u64;

        fn field(&self) -> &F2 {
            &F2
        }

        fn constant(&mut self, value: bool) -> u64 {
            value.into()
        }

        fn add(&mut self, a: u64, b: u64) -> u64 {
            a ^ b
        }

        fn scale(&mut self, a: u64, by: bool) -> u64 {
            a * u64::from(by)
        }

        fn mul(&mut self, a: u64, b: u64) -> Result<u64> {
            self.0.push([a, b]);
            Ok(unrelated(100 + self.0.len()))
        }
    }

    proptest! {
        #[test]
        fn fusing_changes_no_factor_and_no_output(
            inputs in 1..20usize, gates: Vec<(u8, Index, Index)>, outputs in prop::collection::vec(any::<Index>(), 0..8),
        ) {
            let mut netlist = Netlist::new(Layout { inputs: vec![inputs], outputs: vec![outputs.len()] });
            for (kind, a, b) in gates {
                let (nodes, reach) = (netlist.nodes(), [3, 8, 200][usize::from(kind) / 3 % 3]);
                let [a, b] = [a, b].map(|back| (nodes - 1 - back.index(nodes.min(reach))) as u32);
                netlist.push(kind % 3 == 0, a, b).unwrap();
            }
            netlist.outputs = outputs.iter().map(|output| output.index(netlist.nodes()) as u32).collect();
            let (circuit, inputs) = (Circuit::new(netlist, None), Vec::from_iter((0..inputs).map(unrelated)));
            let [plain, _, fused] = [false, false, true].map(|is_fused| {
                let mut recorder = Recorder(Vec::new());
                let outputs = circuit.run(&mut recorder, &inputs).unwrap().to_vec();
                assert_eq!(circuit.fusing_bytes() == 0, is_fused);
                (recorder.0, outputs)
            });
            prop_assert_eq!(plain, fused);
        }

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
