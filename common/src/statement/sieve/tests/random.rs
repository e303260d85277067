//! Random relations, each beside a plain evaluation of the same gates.

use std::fmt::Write;
use std::rc::Rc;

use super::Case;

const P: u64 = 97;
const LENS: [usize; 5] = [1, 1, 2, 5, 260];

/// Acts on a scope's wires, and on the private values so far.
type Gate = Box<dyn Fn(&mut [u64], &mut Vec<u64>)>;

#[derive(Default)]
struct Scope {
    text: String,
    gates: Vec<Gate>,
    /// The first wire and the length of each allocation that is set and not deleted.
    live: Vec<(usize, usize)>,
    wires: usize,
    /// The lengths of its outputs, and of its inputs.
    parameters: [Vec<usize>; 2],
}

impl Scope {
    fn run(&self, inputs: &[u64], stream: &mut Vec<u64>) -> Vec<u64> {
        let (mut wires, outputs) = (vec![0; self.wires], self.parameters[0].iter().sum());
        wires[outputs..][..inputs.len()].copy_from_slice(inputs);
        self.gates.iter().for_each(|gate| gate(&mut wires, stream));
        wires
    }

    /// Now and then it leaves a gap.
    fn fresh(&mut self, len: usize) -> usize {
        self.wires += len + usize::from(self.wires.is_multiple_of(5));
        self.wires - len
    }

    fn push(&mut self, text: String, gate: impl Fn(&mut [u64], &mut Vec<u64>) + 'static) {
        writeln!(self.text, "{text};").unwrap();
        self.gates.push(Box::new(gate));
    }
}

fn range(first: usize, len: usize) -> String {
    format!("${first} ... ${}", first + len - 1)
}

fn list(lens: &[usize]) -> String {
    lens.iter().map(|len| format!("0:{len}")).collect::<Vec<_>>().join(", ")
}

struct Writer {
    state: u64,
    text: String,
    functions: Vec<Rc<Scope>>,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % bound
    }

    /// The first of `len` wires that may be read.
    fn source(&mut self, scope: &mut Scope, len: usize) -> usize {
        let fitting: Vec<_> = scope.live.iter().filter(|own| own.1 >= len).collect();
        if !fitting.is_empty() {
            let &(first, whole) = fitting[self.below(fitting.len())];
            return first + self.below(whole - len + 1);
        }
        let first = scope.fresh(len);
        scope.live.push((first, len));
        scope.push(format!("{} <- @private()", range(first, len)), move |wires, stream| {
            for wire in &mut wires[first..first + len] {
                *wire = (stream.len() as u64 + 2).pow(2) % P;
                stream.push(*wire);
            }
        });
        first
    }

    fn gate(&mut self, scope: &mut Scope, to: usize) {
        let (a, b, c) = (self.source(scope, 1), self.source(scope, 1), [0, 1, P - 1, 5, 60][self.below(5)]);
        let kind = self.below(8);
        // Runs of gates in which each reads the one before are compiled together.
        let latest = scope.live.last().map_or(a, |own| own.0);
        let [a, b] = [[a, b], [latest, b], [a, latest], [latest, latest]][self.below(7) / 2];
        let text = [
            format!("<{c}>"),
            format!("@addc(${a}, <{c}>)"),
            format!("@mulc(${a}, <{c}>)"),
            format!("@mul(${a}, ${b})"),
            format!("@add(${a}, ${b})"),
        ];
        scope.push(format!("${to} <- {}", text[kind.min(4)]), move |wires, _| {
            let (a, b) = (wires[a], wires[b]);
            wires[to] = [c, a + c, a * c, a * b, a + b][kind.min(4)] % P;
        });
    }

    /// Sets wires of one allocation by gates, copies and calls, from the last to the first.
    fn fill(&mut self, scope: &mut Scope, first: usize, mut len: usize) {
        while len > 0 {
            let callee = self.below(self.functions.len() + 2);
            let piece = match self.functions.get(callee).map(|function| function.parameters[0][0]) {
                Some(piece) if piece <= len && scope.gates.len() < 12 => {
                    self.call(scope, callee, Some(first + len - piece));
                    piece
                }
                _ if self.below(2) == 0 => {
                    self.gate(scope, first + len - 1);
                    1
                }
                _ => {
                    let piece = 1 + self.below(len);
                    let (from, to) = (self.source(scope, piece), first + len - piece);
                    let text = format!("{} <- {}", range(to, piece), range(from, piece));
                    scope.push(text, move |wires, _| wires.copy_within(from..from + piece, to));
                    piece
                }
            };
            len -= piece;
        }
    }

    fn call(&mut self, scope: &mut Scope, index: usize, first_output: Option<usize>) {
        let function = self.functions[index].clone();
        let from: Vec<_> = function.parameters[1].iter().map(|&len| (self.source(scope, len), len)).collect();
        let to = function.parameters[0].iter().enumerate();
        let to: Vec<_> = to
            .map(|(i, &len)| (first_output.filter(|_| i == 0).unwrap_or_else(|| scope.fresh(len)), len))
            .collect();
        scope.live.extend(&to[usize::from(first_output.is_some())..]);
        let [outputs, inputs] = [&to, &from]
            .map(|side| side.iter().map(|&(first, len)| range(first, len)).collect::<Vec<_>>().join(", "));
        scope.push(format!("{outputs} <- @call(f{index}, {inputs})"), move |wires, stream| {
            let inputs: Vec<_> =
                from.iter().flat_map(|&(first, len)| wires[first..first + len].to_vec()).collect();
            let places = to.iter().flat_map(|&(first, len)| first..first + len);
            places.zip(function.run(&inputs, stream)).for_each(|(wire, value)| wires[wire] = value);
        });
    }

    fn directives(&mut self, scope: &mut Scope, count: usize) {
        for _ in 0..count {
            match self.below(8) {
                0 if !scope.live.is_empty() => {
                    let (first, len) = scope.live.swap_remove(self.below(scope.live.len()));
                    scope.push(format!("@delete({})", range(first, len)), |_, _| ());
                }
                1 if !self.functions.is_empty() => {
                    let index = self.below(self.functions.len());
                    self.call(scope, index, None);
                }
                kind => {
                    let len = if kind < 4 { LENS[self.below(5)] } else { 1 };
                    let first = scope.fresh(len);
                    if kind < 4 {
                        scope.push(format!("@new({})", range(first, len)), |_, _| ());
                    }
                    self.fill(scope, first, len);
                    scope.live.push((first, len));
                }
            }
        }
    }

    fn declare(&mut self, scope: Scope) {
        let [outputs, inputs] = scope.parameters.each_ref().map(|lens| list(lens));
        writeln!(
            self.text,
            "@function(f{}, @out: {outputs}, @in: {inputs})\n{}",
            self.functions.len(),
            scope.text
        )
        .unwrap();
        self.functions.push(scope.into());
    }

    fn function(&mut self) {
        let parameters =
            [2, 3].map(|most| (0..1 + self.below(most)).map(|_| LENS[self.below(5)]).collect::<Vec<_>>());
        let mut scope = Scope { parameters: parameters.clone(), ..Default::default() };
        let [outputs, inputs] = parameters.map(|lens| {
            lens.into_iter()
                .map(|len| {
                    scope.wires += len;
                    (scope.wires - len, len)
                })
                .collect::<Vec<_>>()
        });
        scope.live = inputs;
        self.directives(&mut scope, 4);
        for _ in 0..self.below(8) {
            let (to, last) = (scope.fresh(1), scope.live.len().checked_sub(1));
            self.gate(&mut scope, to);
            last.filter(|_| self.below(4) > 0).map(|last| scope.live.remove(last));
            scope.live.push((to, 1));
        }
        outputs.into_iter().for_each(|(first, len)| self.fill(&mut scope, first, len));
        scope.text += "@end";
        self.declare(scope);
    }

    /// A map of the last function.
    fn map(&mut self) {
        let (index, times) = (self.functions.len() - 1, 1 + self.below(3));
        let function = self.functions[index].clone();
        let [outputs, inputs] = function.parameters.clone();
        let shared = self.below(inputs.len());
        let counter = (inputs.len() > 1 && self.below(2) == 0).then_some(shared);
        let own = (0..inputs.len())
            .filter(|&i| Some(i) != counter)
            .map(|i| inputs[i] * if i < shared { 1 } else { times });
        let parameters: [Vec<_>; 2] = [outputs.iter().map(|len| len * times).collect(), own.collect()];
        let mut scope = Scope { wires: parameters.iter().flatten().sum(), parameters, ..Default::default() };
        let text = format!(
            "@plugin(iter_v0, map{}, f{index}, {shared}, {times})",
            counter.map_or("", |_| "_enumerated")
        );
        scope.push(text, move |wires, stream| {
            for round in 0..times {
                let (mut next, mut values) = (times * outputs.iter().sum::<usize>(), Vec::new());
                for (i, &len) in inputs.iter().enumerate() {
                    if Some(i) == counter {
                        values.extend((1..len).map(|_| 0).chain([round as u64]));
                        continue;
                    }
                    values.extend(&wires[next + if i < shared { 0 } else { round * len }..][..len]);
                    next += len * if i < shared { 1 } else { times };
                }
                let (results, mut next) = (function.run(&values, stream), 0);
                for &len in &outputs {
                    wires[times * next + round * len..][..len].copy_from_slice(&results[next..][..len]);
                    next += len;
                }
            }
        });
        self.declare(scope);
    }
}

#[test]
fn random_relations_compute_what_their_gates_say() {
    for seed in 0..300 {
        let (mut writer, mut top) =
            (Writer { state: seed, text: String::new(), functions: Vec::new() }, Scope::default());
        for _ in 0..3 {
            writer.function();
            if writer.below(2) == 0 {
                writer.map();
            }
        }
        writer.directives(&mut top, 25);
        let mut private = Vec::new();
        let (wires, mut body, mut public) = (top.run(&[], &mut private), writer.text + &top.text, Vec::new());
        for (i, wire) in top.live.iter().flat_map(|&(first, len)| first..first + len).enumerate() {
            let (a, b) = (top.wires + 2 * i, top.wires + 2 * i + 1);
            writeln!(body, "${a} <- @public(); ${b} <- @add(${wire}, ${a}); @assert_zero(${b});").unwrap();
            public.push((P - wires[wire]) % P);
        }
        let holds = |public: &[u64]| Case::over("97", &body, public, &private).unwrap().check().map(drop);
        assert_eq!(holds(&public), Ok(()), "seed {seed}");
        public[0] = (public[0] + 1) % P;
        assert!(holds(&public).is_err());
    }
}
