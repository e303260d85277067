//! Runs a part's code on a backend.

use std::fmt::Write;

use super::code::{Kind, ONE, Op, Program};
use super::plugins::{Gadgets, OnBackend};
use super::{Number, Part};
use crate::backend::{Backend, Wires};
use crate::error::Result;
use crate::field::{Field, Residues};

/// A call that is under way.
#[derive(Clone, Copy)]
struct Frame<'a> {
    call: &'a Op,
    /// What the caller has yet to run.
    rest: &'a [Op],
    /// How often the callee runs again.
    again: u64,
}

/// All that lasts from one operation to the next, but the wires.
struct Machine<'a> {
    program: &'a Program,
    registers: Vec<usize>,
    constant: Number,
    /// The limbs that are left in each stream.
    public: &'a [u64],
    private: &'a [u64],
}

impl Part {
    /// The streams have as many values as it takes.
    #[inline(never)]
    pub(in crate::statement) fn run<B: Backend>(
        &self,
        backend: &mut B,
        public: &[u64],
        private: Option<&[u64]>,
    ) -> Result<()> {
        let mut wires = Wires::try_new(backend.constant(backend.field().zero()), self.slots)?;
        wires[ONE as usize] = backend.constant(backend.field().one());
        let (program, private) = (&self.program, private.unwrap_or_default());
        let registers = vec![0; program.registers as usize];
        let mut machine = Machine { program, registers, constant: Number::default(), public, private };
        self.main.backwards(&mut |code| machine.run(backend, &mut wires, code))
    }
}

/// The `result` of `op`, plus any addends that follow it.
#[inline(always)]
fn with_addends<B: Backend>(
    backend: &mut B,
    wires: &[B::Wire],
    result: B::Wire,
    op: &Op,
    code: &mut &[Op],
) -> B::Wire {
    if op.is(Kind::Addends)
        && let Some(next) = code.split_off_last()
    {
        let addends = backend.add(wires[next.a as usize], wires[next.b as usize]);
        return backend.add(result, addends);
    }
    result
}

impl<'a> Machine<'a> {
    #[inline(never)]
    fn run<'c, B: Backend>(
        &mut self,
        backend: &mut B,
        wires: &mut [B::Wire],
        mut code: &'c [Op],
    ) -> Result<()>
    where
        'a: 'c,
    {
        let (functions, mut frames) = (&self.program.functions[..], Vec::<Frame>::new());
        loop {
            while let Some(op) = code.split_off_last() {
                let (to, a, b) = (op.to as usize, op.a as usize, op.b as usize);
                if op.is(Kind::Add) {
                    let sum = backend.add(wires[a], wires[b]);
                    wires[to] = with_addends(backend, wires, sum, op, &mut code);
                } else if op.is(Kind::Mul) {
                    let product = backend.mul(wires[a], wires[b])?;
                    wires[to] = with_addends(backend, wires, product, op, &mut code);
                } else if op.is(Kind::Move) {
                    wires[to] = wires[a];
                } else if op.is(Kind::Moves) {
                    (wires[to], wires[to + 1]) = (wires[a], wires[a + 1]);
                    if b > 2 {
                        wires.copy_within(a..a + b, to);
                    }
                } else if op.is(Kind::Call) {
                    let again = if op.kind == Kind::Call { 0 } else { op.wide() - 1 };
                    frames.push(Frame { call: op, rest: code, again });
                    code = &functions[to].code;
                } else if op.is(Kind::Sub) {
                    wires[to] = backend.sub(wires[a], wires[b]);
                } else if let Err(error) = self.other(backend, wires, op) {
                    return Err(error.placed(|| self.trace(op, &frames)));
                }
            }
            let Some(frame) = frames.last_mut() else { return Ok(()) };
            if frame.again > 0 {
                frame.again -= 1;
                code = &functions[frame.call.to as usize].code;
            } else {
                code = frame.rest;
                frames.pop();
            }
        }
    }

    #[inline(never)]
    fn other<B: Backend>(&mut self, backend: &mut B, wires: &mut [B::Wire], op: &Op) -> Result<()> {
        let (to, a, b, registers) = (op.to as usize, op.a as usize, op.b as usize, &mut self.registers[..]);
        let modulus = &self.program.modulus;
        let constant = |backend: &B| backend.field().element(&self.constant[..modulus.limbs().len()]);
        match op.kind {
            Kind::Limb => self.constant[to] = op.wide(),
            Kind::Constant => wires[to] = backend.constant(constant(backend)),
            Kind::Scale => wires[to] = backend.scale(wires[a], constant(backend)),
            Kind::AssertZero => backend.assert_zero(wires[a])?,
            Kind::Bind => registers[to] = registers[a] + b,
            Kind::Load => wires[to] = wires[registers[a] + b],
            Kind::Store => wires[registers[a] + b] = wires[to],
            Kind::Copy => wires.copy_within(registers[a]..registers[a] + b, registers[to]),
            Kind::Public | Kind::Private => {
                let stream = if op.kind == Kind::Public { &mut self.public } else { &mut self.private };
                let stride = modulus.limbs().len();
                for wire in &mut wires[registers[to]..][..a] {
                    let value = stream.split_off(..stride).map(|limbs| backend.field().element(limbs));
                    *wire = if op.kind == Kind::Public {
                        backend.constant(value.expect("the public stream was read for this part"))
                    } else {
                        backend.input(value)?
                    };
                }
            }
            Kind::Digits => {
                let mut rest = registers[a] as u64;
                for wire in wires[to..to + b].iter_mut().rev() {
                    *wire = backend.constant(backend.field().integer(rest));
                    rest = if let [prime] = modulus.limbs() { rest / prime } else { 0 };
                }
            }
            Kind::Plugin => {
                let function = &self.program.functions[to];
                let (operation, first_slot) = function.plugin.as_ref().expect("a plugin's function has one");
                let mut slots = OnBackend { backend, wires };
                operation.run(&mut Gadgets::new(
                    &mut slots,
                    modulus,
                    *first_slot,
                    (&function.parameters, registers),
                ))?;
            }
            _ => {
                unreachable!("the main loop runs these")
            }
        }
        Ok(())
    }

    /// Says that `op` has failed, and how it was reached.
    #[cold]
    fn trace(&self, op: &Op, frames: &[Frame]) -> String {
        let functions = &self.program.functions;
        let mut text = match functions.get(op.to as usize).and_then(|function| function.plugin.as_ref()) {
            Some((operation, _)) if op.kind == Kind::Plugin => operation.failure().into(),
            _ => format!("the assertion at line {} does not hold", op.b),
        };
        for Frame { call, again, .. } in frames.iter().rev() {
            let _ = match call.kind {
                Kind::Call => {
                    write!(text, ", in {} (called at line {})", functions[call.to as usize].name, call.b)
                }
                _ => write!(text, " for element {}", call.wide() - 1 - again),
            };
        }
        text
    }
}
