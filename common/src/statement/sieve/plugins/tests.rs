//! Over small primes, every choice of helper values is tried.

use std::collections::BTreeSet;

use zeroize::Zeroizing;

use super::super::Number;
use super::super::signature::Wires;
use super::slots::{Gate, Run, Slots};
use super::*;
use crate::backend::failed_assertion;

/// Takes its helper values from `choices`, which it lengthens with zeros.
struct Liar<'a> {
    p: u64,
    wires: Vec<u64>,
    /// Each value, and the bound below which it lies.
    choices: &'a mut Vec<(u64, u64)>,
    used: usize,
}

impl Liar<'_> {
    fn choose(&mut self, to: usize, bound: u64) -> Result<()> {
        self.choices.extend((self.used == self.choices.len()).then_some((0, bound)));
        (self.wires[to], self.used) = (self.choices[self.used].0, self.used + 1);
        Ok(())
    }
}

impl Slots for Liar<'_> {
    fn gates(&mut self, gate: Gate, len: usize, runs: [Run; 3]) -> Result<()> {
        for [to, a, b] in (0..len).map(|i| runs.map(|(first, stride)| first + i * stride)) {
            let (a, b) = (self.wires[a], self.wires[b]);
            self.wires[to] = [a + b, a + self.p - b, a * b, a][gate as usize] % self.p;
        }
        Ok(())
    }

    fn constant(&mut self, _: usize, _: &Number) -> Result<()> {
        unreachable!("only vectors have constants")
    }

    fn scale(&mut self, _: usize, _: usize, _: usize, _: &Number) -> Result<()> {
        unreachable!("only vectors have constants")
    }

    fn dot(&mut self, to: usize, a: usize, b: usize, len: usize) -> Result<()> {
        self.wires[to] = (0..len).map(|i| self.wires[a + i] * self.wires[b + i]).sum::<u64>() % self.p;
        Ok(())
    }

    fn assert_zero(&mut self, a: usize) -> Result<()> {
        self.assert_product([0, 0, a])
    }

    fn assert_product(&mut self, slots: [usize; 3]) -> Result<()> {
        let [a, b, c] = slots.map(|slot| self.wires[slot]);
        if a * b % self.p == c { Ok(()) } else { Err(failed_assertion()) }
    }

    fn helper(&mut self, to: usize, _: Option<Number>) -> Result<()> {
        self.choose(to, self.p)
    }

    fn bit(&mut self, to: usize, _: Option<u64>) -> Result<()> {
        self.choose(to, 2)
    }

    fn value(&self, _: usize) -> Option<Number> {
        None
    }

    fn ratios(&self, _: usize, _: usize, _: usize) -> Option<Zeroizing<Vec<Number>>> {
        None
    }
}

/// All outputs that some helper values get past the assertions.
fn reachable(p: u64, binding: &str, lens: [&[u32]; 2], inputs: &[u64]) -> Vec<Vec<u64>> {
    let (plugin, arguments) = binding.split_once(' ').unwrap();
    let binding = Binding {
        plugin: plugin.into(),
        arguments: arguments.split(' ').map(|word| Argument::Word(word.into())).collect(),
    };
    let Ok(Bound::Gadget(operation)) = look_up(&binding, 0) else { panic!() };
    let [outputs, ins] = lens.map(|lens| lens.iter().map(|&len| Wires { field: 0, len }).collect());
    let (signature, mut program) =
        (Signature { outputs, inputs: ins }, Program::new(Modulus::checked(&p.into()).unwrap()));
    operation.require_fit(&signature, program.modulus).unwrap();
    let function = operation.compile("", &signature, &mut program, &mut |_| Ok(())).unwrap();
    let ((operation, first_slot), mut choices, mut found) =
        (function.plugin.unwrap(), Vec::new(), BTreeSet::new());
    let outputs = FIRST_SLOT as usize..first_slot as usize - inputs.len();
    loop {
        let mut liar = Liar { p, wires: vec![0; function.top as usize], choices: &mut choices, used: 0 };
        liar.wires[1] = 1;
        liar.wires[outputs.end..][..inputs.len()].copy_from_slice(inputs);
        if operation
            .run(&mut Gadgets::new(&mut liar, &program.modulus, first_slot, (&function.parameters, &[0])))
            .is_ok()
        {
            found.insert(liar.wires[outputs.clone()].to_vec());
        }
        while choices.pop_if(|(value, bound)| *value + 1 == *bound).is_some() {}
        let Some((value, _)) = choices.last_mut() else { return found.into_iter().collect() };
        *value += 1;
    }
}

#[test]
fn no_helper_values_lead_to_another_integer() {
    for p in [2, 3, 5, 7, 11, 13, 17] {
        let width = (p - 1u64).ilog2() + 1;
        let run = |name, lens, inputs: &[u64]| {
            reachable(p, &format!("extended_arithmetic_v1 {name}"), lens, inputs)
        };
        let (one, pair, all): (&[u32], &[u32], &[u32]) = (&[1], &[1, 1], &[width]);
        for a in 0..p {
            assert_eq!(
                run("bit_decompose", [all, one], &[a]),
                [(0..width).rev().map(|bit| a >> bit & 1).collect::<Vec<_>>()]
            );
            for b in (0..p).filter(|b| p < 11 || (a + b) % (p - 8) == 0) {
                assert_eq!(run("less_than", [one, pair], &[a, b]), [[u64::from(a < b)]]);
                assert_eq!(run("less_than_equal", [one, pair], &[a, b]), [[u64::from(a <= b)]]);
                let due = Vec::from_iter(a.checked_div(b).map(|q| [q, a % b]));
                assert_eq!(run("division", [pair, pair], &[a, b]), due, "{a} by {b} modulo {p}");
            }
        }
    }
}

#[test]
fn no_helper_values_lead_to_another_case() {
    for (p, width) in [(2, 1), (2, 3), (3, 1), (5, 1), (7, 1)] {
        let values = u64::pow(p, width);
        for (cases, choice) in
            (1..=values.min(5)).flat_map(|cases| (0..values).map(move |choice| (cases, choice)))
        {
            let selector: Vec<_> = (0..width).rev().map(|digit| choice / p.pow(digit) % p).collect();
            let (decoded, items) = (
                Vec::from_iter((0..cases).map(|case| u64::from(case == choice))),
                (0..cases).map(|case| (case + 1) % p),
            );
            let (lens, inputs) = (
                [vec![width], vec![1; cases as usize]].concat(),
                [selector.clone(), items.collect()].concat(),
            );
            for mode in ["strict", "permissive"] {
                let due = |outputs: &[u64]| {
                    Vec::from_iter((choice < cases || mode == "permissive").then(|| outputs.to_vec()))
                };
                assert_eq!(
                    reachable(p, &format!("mux_v1 decode {mode}"), [&[cases as u32], &[width]], &selector),
                    due(&decoded)
                );
                let chosen = if choice < cases { (choice + 1) % p } else { 0 };
                assert_eq!(reachable(p, &format!("mux_v0 {mode}"), [&[1], &lens], &inputs), due(&[chosen]));
            }
        }
    }
}
