//! What the machine runs.
//!
//! No function calls itself, so each has slots of its own, above those of all that it calls, and a gate
//! names its slots outright. A short parameter is copied in or out. A long one stays where it is, and
//! a *register* of the function holds its first slot.

use bytemuck::{CheckedBitPattern, NoUninit};

use super::plugins::Operation;
use crate::field::Modulus;

/// The slots that always hold these.
pub(super) const ZERO: u32 = 0;
pub(super) const ONE: u32 = 1;
/// The slots, and the registers, that any few operations in a row may use.
pub(super) const SPARE_SLOTS: [u32; 2] = [2, 3];
pub(super) const SPARE_REGISTERS: [u32; 2] = [1, 2];
pub(super) const FIRST_SLOT: u32 = 4;

/// The longest parameter that is copied.
pub(super) const MOST_COPIED: u32 = 256;

/// Unless it says otherwise, `to`, `a` and `b` are slots. The common kinds each have a bit: testing
/// for those in turn is much faster than the jump through a table that comparing them compiles to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u32)]
pub(super) enum Kind {
    Add = 1,
    Mul = 2,
    Move = 4,
    /// `b` slots go from `a` to `to`.
    Moves = 8,
    /// Function `to` runs, says line `b`.
    Call = 16,
    Sub = 32,
    /// It never runs alone, but follows an `AddOn` or a `MulOn`, whose result gains its `a` and its `b`.
    Addends = 64,
    AddOn = 65,
    MulOn = 66,
    /// Limb `to` of the machine's constant becomes [`Op::wide`].
    Limb = 0x100,
    /// `to` is that constant.
    Constant = 0x200,
    /// `to` is `a` times that constant.
    Scale = 0x300,
    /// `a` is zero, says line `b`.
    AssertZero = 0x400,
    /// Register `to` is register `a` plus `b`.
    Bind = 0x500,
    /// `to` is the slot at register `a` plus `b`.
    Load = 0x600,
    /// That slot is `to`.
    Store = 0x700,
    /// `b` slots go from register `a` to register `to`.
    Copy = 0x800,
    /// `a` values of a stream go to register `to`, says line `b`.
    Public = 0x900,
    Private = 0xa00,
    /// The `b` slots from `to` are the last digits of register `a`, in the base of the prime.
    Digits = 0xb00,
    /// Function `to` runs [`Op::wide`] times, at least once.
    Repeat = 0xd10,
    /// The plugin of function `to` runs.
    Plugin = 0xc00,
}

#[derive(Clone, Copy, Debug, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub(super) struct Op {
    pub(super) kind: Kind,
    pub(super) to: u32,
    pub(super) a: u32,
    pub(super) b: u32,
}

impl Kind {
    pub(super) fn of(self, to: u32, a: u32, b: u32) -> Op {
        Op { kind: self, to, a, b }
    }

    pub(super) fn of_wide(self, to: u32, wide: u64) -> Op {
        self.of(to, wide as u32, (wide >> 32) as u32)
    }
}

impl Op {
    /// For a kind that has a bit. A `Repeat` is a `Call` too, and an `AddOn` both `Add` and `Addends`.
    #[inline(always)]
    pub(super) fn is(&self, kind: Kind) -> bool {
        self.kind as u32 & kind as u32 != 0
    }

    pub(super) fn wide(self) -> u64 {
        u64::from(self.b) << 32 | u64::from(self.a)
    }
}

/// The slot at a register plus an offset. Register 0 is always 0.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Place {
    pub(super) register: u32,
    pub(super) offset: u32,
}

impl Place {
    pub(super) fn slot(offset: u32) -> Self {
        Self { register: 0, offset }
    }

    pub(super) fn is_slot(self) -> bool {
        self.register == 0
    }

    /// Has `register` point here.
    pub(super) fn bind(self, register: u32) -> Op {
        Kind::Bind.of(register, self.register, self.offset)
    }

    /// Appends the code that copies `len` slots here.
    pub(super) fn copy(self, from: Self, len: u32, code: &mut Vec<Op>) {
        let [to_register, from_register] = SPARE_REGISTERS;
        match (len, self.is_slot(), from.is_slot()) {
            (_, true, true) => {
                code.push(if len == 1 { Kind::Move } else { Kind::Moves }.of(self.offset, from.offset, len))
            }
            (1, true, false) => code.push(Kind::Load.of(self.offset, from.register, from.offset)),
            (1, false, true) => code.push(Kind::Store.of(from.offset, self.register, self.offset)),
            _ => code.extend([
                self.bind(to_register),
                from.bind(from_register),
                Kind::Copy.of(to_register, from_register, len),
            ]),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Parameter {
    pub(super) place: Place,
    pub(super) len: u32,
}

impl Parameter {
    /// Appends the code that gives it the wires at `from`, ahead of a call.
    pub(super) fn pass(self, from: Place, code: &mut Vec<Op>) {
        if self.place.is_slot() {
            self.place.copy(from, self.len, code)
        } else {
            code.push(from.bind(self.place.register))
        }
    }
}

/// What a piece of code does, with all that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Counts {
    pub(super) gates: u64,
    pub(super) products: u64,
    pub(super) public: u64,
    pub(super) private: u64,
    pub(super) commitments: u64,
    /// The polynomials of degree 2 that an interactive proof asserts.
    pub(super) polynomials: u64,
    /// The products within dot products, but for one of each. Only a proof file commits to them.
    pub(super) terms: u64,
    /// The wires asserted to be zero, and the products asserted to be a wire.
    pub(super) assertions: u64,
    /// The wires that calls copy.
    pub(super) moves: u64,
}

impl Counts {
    /// Adds `times` calls of `function`. No count but that of the moves exceeds that of the gates.
    pub(super) fn add_calls(&mut self, function: &Function, times: u64) {
        let other = &function.counts;
        let copied =
            function.parameters.iter().map(|own| if own.place.is_slot() { own.len.into() } else { 1 });
        for (own, other) in [
            (&mut self.gates, other.gates + 1),
            (&mut self.products, other.products),
            (&mut self.public, other.public),
            (&mut self.private, other.private),
            (&mut self.commitments, other.commitments),
            (&mut self.polynomials, other.polynomials),
            (&mut self.terms, other.terms),
            (&mut self.assertions, other.assertions),
            (&mut self.moves, other.moves.saturating_add(copied.sum())),
        ] {
            *own = own.saturating_add(other.saturating_mul(times));
        }
    }
}

/// What a function does in one field.
pub(super) struct Function {
    /// It is empty for the body of a loop.
    pub(super) name: String,
    /// From its end to its start.
    pub(super) code: Vec<Op>,
    /// The outputs, and then the inputs.
    pub(super) parameters: Vec<Parameter>,
    /// With the first of the slots that it may use.
    pub(super) plugin: Option<(Operation, u32)>,
    /// The slots below this are its own and its callees'.
    pub(super) top: u32,
    /// The most calls that are under way at once, its own included.
    pub(super) nesting: u32,
    pub(super) counts: Counts,
}

/// The functions over one field.
pub(super) struct Program {
    pub(super) modulus: Modulus,
    pub(super) functions: Vec<Function>,
    pub(super) registers: u32,
}

impl Program {
    pub(super) fn new(modulus: Modulus) -> Self {
        Self { modulus, functions: Vec::new(), registers: 1 + SPARE_REGISTERS.len() as u32 }
    }

    pub(super) fn add(&mut self, function: Function) -> u32 {
        self.functions.push(function);
        self.functions.len() as u32 - 1
    }

    pub(super) fn register(&mut self) -> u32 {
        self.registers += 1;
        self.registers - 1
    }

    /// Parameters of these lengths. Those that are copied get the slots from `top` on, which it raises.
    pub(super) fn parameters(&mut self, lens: impl Iterator<Item = u32>, top: &mut u32) -> Vec<Parameter> {
        let parameter = |len| {
            let place = if len > MOST_COPIED {
                Place { register: self.register(), offset: 0 }
            } else {
                *top += len;
                Place::slot(*top - len)
            };
            Parameter { place, len }
        };
        lens.map(parameter).collect()
    }
}
