//! A circuit with its XOR gates folded into the gates beside them.
//!
//! A gate's time goes into storing its result and loading that again, so fewer and wider steps are faster.
//! The products keep their order and their factors, and so a party's messages do not show which form it runs.

use super::netlist::{FIRST_INPUT, Gate, ONE, ZERO};
use super::slots::Slots;
use crate::backend::Arithmetic;
use crate::error::Result;

/// A sum of two terms is computed again by each of its readers, if there are at most this many.
const MOST_READERS: u8 = 2;

pub(super) struct Fused {
    /// The slots of three terms, and of their sum.
    sums: Vec<[u32; 4]>,
    products: Vec<Product>,
    pub(super) slots: usize,
    pub(super) inputs: Vec<u32>,
    pub(super) outputs: Vec<u32>,
}

/// `(a + b)·(c + d) + e`.
struct Product {
    /// The sums since the last product.
    sums: u32,
    terms: [u32; 5],
    result: u32,
}

/// A sum or a product, on nodes. The terms that it has no use for are zero.
struct Step {
    is_product: bool,
    terms: [u32; 5],
    result: u32,
}

struct Planner {
    steps: Vec<Step>,
    /// For each node so far, the number of the step that sets it.
    set_by: Vec<Option<u32>>,
    /// For each node, the gates that read it. An output has the most that there can be.
    readers: Vec<u8>,
}

impl Planner {
    /// The two terms of a sum that its readers had better compute themselves.
    fn unfolded(&self, node: u32) -> Option<[u32; 2]> {
        let Step { is_product: false, terms: [a, b, ZERO, ..], .. } =
            self.steps[self.set_by[node as usize]? as usize]
        else {
            return None;
        };
        (self.readers[node as usize] <= MOST_READERS).then_some([a, b])
    }

    /// Takes the gate that sets the next node.
    fn take(&mut self, gate: &Gate) {
        let (is_product, result) = (gate.is_and(), gate.result());
        let mut operands = [gate.a, gate.b];
        let terms = if is_product {
            let [[a, b], [c, d]] = operands.map(|node| self.unfolded(node).unwrap_or([node, ZERO]));
            [a, b, c, d, ZERO]
        } else {
            operands.sort_by_key(|&node| self.set_by[node as usize]);
            let [early, late] = operands;
            // Nothing else needs this product, and the other term is ready before it.
            if let Some(at) = self.set_by[late as usize].filter(|_| self.readers[late as usize] == 1)
                && let step @ Step { is_product: true, terms: [.., ZERO], .. } = &mut self.steps[at as usize]
            {
                (step.terms[4], step.result) = (early, result);
                return self.set_by.push(Some(at));
            }
            match (self.unfolded(late), self.unfolded(early)) {
                (Some([a, b]), _) => [a, b, early, ZERO, ZERO],
                (_, Some([a, b])) => [a, b, late, ZERO, ZERO],
                _ => [early, late, ZERO, ZERO, ZERO],
            }
        };
        self.set_by.push(Some(self.steps.len() as u32));
        self.steps.push(Step { is_product, terms, result });
    }
}

impl Fused {
    /// From gates, inputs and outputs on this many slots.
    pub(super) fn new(gates: &[Gate], slots: usize, inputs: &[u32], outputs: &[u32]) -> Self {
        let (mut held, first_gate) = (vec![ZERO; slots], FIRST_INPUT + inputs.len() as u32);
        let mut readers = vec![0u8; first_gate as usize + gates.len()];
        held[ONE as usize] = ONE;
        inputs.iter().zip(FIRST_INPUT..).for_each(|(&slot, node)| held[slot as usize] = node);
        let on_nodes = |(gate, node): (&Gate, u32)| {
            let [a, b] = [gate.a, gate.b].map(|slot| held[slot as usize]);
            for read in [a, b] {
                readers[read as usize] = readers[read as usize].saturating_add(1);
            }
            held[gate.result() as usize] = node;
            Gate::new(gate.is_and(), a, b, node)
        };
        let gates: Vec<_> = gates.iter().zip(first_gate..).map(on_nodes).collect();
        let outputs: Vec<_> = outputs.iter().map(|&slot| held[slot as usize]).collect();
        outputs.iter().for_each(|&node| readers[node as usize] = u8::MAX);
        let mut planner = Planner { steps: Vec::new(), set_by: vec![None; first_gate as usize], readers };
        gates.into_iter().for_each(|gate| planner.take(&gate));
        Self::placed(planner, first_gate, &outputs)
    }

    /// Gives the nodes slots, and drops the sums that nothing reads any more.
    fn placed(planner: Planner, first_gate: u32, outputs: &[u32]) -> Self {
        let (mut slots, mut sums, mut products) =
            (Slots::new(planner.set_by.len()), Vec::new(), Vec::<Product>::new());
        let outputs = outputs.iter().map(|&node| slots.of(node)).collect();
        for step in planner.steps.into_iter().rev() {
            if !step.is_product && !slots.is_read(step.result) {
                continue;
            }
            let (result, terms) = (slots.set(step.result), step.terms.map(|node| slots.of(node)));
            if step.is_product {
                products.push(Product { sums: 0, terms, result });
            } else {
                sums.push([terms[0], terms[1], terms[2], result]);
                products.last_mut().into_iter().for_each(|next| next.sums += 1);
            }
        }
        sums.reverse();
        products.reverse();
        let inputs = (FIRST_INPUT..first_gate).map(|node| slots.of(node)).collect();
        Self { sums, products, slots: slots.count(), inputs, outputs }
    }

    /// Runs it on slots that hold the constants and the inputs.
    pub(super) fn run<A: Arithmetic>(&self, backend: &mut A, slots: &mut [A::Wire]) -> Result<()> {
        let mut rest = &self.sums[..];
        for product in &self.products {
            let sums;
            (sums, rest) = rest.split_at(product.sums as usize);
            add_all(backend, sums, slots);
            let term = |i: usize| slots[product.terms[i] as usize];
            let (left, right) = (backend.add(term(0), term(1)), backend.add(term(2), term(3)));
            let both = backend.mul(left, right)?;
            slots[product.result as usize] = backend.add(both, term(4));
        }
        add_all(backend, rest, slots);
        Ok(())
    }
}

#[inline(always)]
fn add_all<A: Arithmetic>(backend: &mut A, sums: &[[u32; 4]], slots: &mut [A::Wire]) {
    for &[a, b, c, result] in sums {
        let two = backend.add(slots[a as usize], slots[b as usize]);
        slots[result as usize] = backend.add(two, slots[c as usize]);
    }
}
