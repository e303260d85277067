//! A checked directive, or a piece of one, whose wires have no slots yet.

use bytemuck::{CheckedBitPattern, NoUninit};

/// Unless it says otherwise, `to`, `a` and `b` are wires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u32)]
pub(super) enum Action {
    Add,
    Mul,
    Negate,
    /// `to` is `a` plus 1.
    Increment,
    /// `to` is the number `a`, which is 0 or 1.
    Bit,
    /// Limb `n` of the constant is the number `a`.
    Limb,
    Constant,
    AddConstant,
    Scale,
    /// `a` is zero, says line `n`.
    AssertZero,
    /// `n` wires go from `a` to `to`.
    Copy,
    /// A number `a` of values of a stream go to `to`, says line `n`.
    Public,
    Private,
    /// The `n` wires from `a` are the argument for the parameter whose place is `to`.
    Pass,
    /// The `n` wires from `to` are the result in the slots from `a`.
    Take,
    /// Function `a` runs, says line `n`.
    Call,
    /// No wire of the allocation at `to` is set before this.
    Open,
    /// None of the allocation of `n` wires at `to` is used after this.
    Close,
}

#[derive(Clone, Copy, Debug, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub(super) struct Step {
    pub(super) action: Action,
    pub(super) n: u32,
    pub(super) to: u64,
    pub(super) a: u64,
    pub(super) b: u64,
}

impl Action {
    pub(super) fn of(self, to: u64, a: u64, n: u32) -> Step {
        Step { action: self, n, to, a, b: 0 }
    }
}
