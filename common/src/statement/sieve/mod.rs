//! SIEVE IR 2.x text, compiled to code for a small machine.
//!
//! Without conversions no gate joins two fields, so a relation falls into one [`Part`] for each field
//! that it uses. A scope is compiled in two passes. The reader checks each directive and leaves
//! [steps](step) on wires. A pass backwards then sees each wire's last use first, and so gives it a slot
//! only for as long as it is live. The steps and the code of the top level go to a [tape](tape), so
//! no memory grows with a flat file.

mod allocate;
mod code;
mod declarations;
mod header;
mod machine;
mod plugins;
mod ranges;
mod read;
mod scope;
mod signature;
mod space;
mod step;
mod streams;
mod tape;
#[cfg(test)]
mod tests;
mod tokens;
mod unrolled;

pub(super) use read::read;
pub(crate) use unrolled::Unrolled;

use code::{Counts, Op, Program};
use tape::Tape;

use crate::backend::Workload;
use crate::field::{FILE_LIMBS, Modulus};

/// The gates of a function or of a relation, in one field.
const MAX_GATES: u64 = 1 << 44;
/// The calls that are under way at once.
const MAX_NESTING: u32 = 1 << 10;
/// The wires of a range, and those that are live at once in one field.
const MAX_WIRES: u64 = 1 << 28;
/// The functions of a relation, and the items of any list.
const MAX_ITEMS: usize = 1 << 20;

type Number = [u64; FILE_LIMBS];

/// What a SIEVE IR relation does in one of its fields, with every call counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GateCounts {
    /// The field's prime.
    pub modulus: Modulus,
    /// One for each wire that is set, each assertion and each call, within plugins too.
    pub gates: u64,
    /// The `@mul` gates.
    pub products: u64,
    /// The values that it takes from the public stream.
    pub public: u64,
    /// The values that it takes from the private stream.
    pub private: u64,
    /// The values that an interactive proof commits to.
    pub commitments: u64,
}

/// A relation.
pub(super) struct Sieve {
    /// In the order of their types. There is at least one.
    parts: Vec<Part>,
    pub(super) counts: Vec<GateCounts>,
}

/// All that a relation does in one field.
pub(super) struct Part {
    program: Program,
    /// The top level, from its end to its start.
    main: Tape<Op>,
    slots: usize,
    counts: Counts,
}

/// Whether a file that starts so can only be SIEVE IR, which alone has comments with slashes.
pub(super) fn looks_like_one(start: &[u8]) -> bool {
    [&b"version"[..], b"//", b"/*"]
        .iter()
        .any(|own| start.get(..own.len()).is_some_and(|start| start.eq_ignore_ascii_case(own)))
}

impl Sieve {
    fn new(parts: Vec<Part>) -> Self {
        let counts = |part: &Part| {
            let Counts { gates, products, public, private, commitments, .. } = part.counts;
            GateCounts { modulus: part.program.modulus, gates, products, public, private, commitments }
        };
        Self { counts: parts.iter().map(counts).collect(), parts }
    }

    pub(super) fn part(&self, index: usize) -> &Part {
        &self.parts[index]
    }

    /// The parts as a proof takes them. The first sets the level for the rest, which bits always exceed.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.parts.len()).collect();
        order.sort_by_key(|&i| (self.counts[i].modulus == Modulus::TWO, !self.counts[i].commitments));
        order
    }

    pub(super) fn workload(&self) -> Workload {
        let mut all: Vec<_> = self.order().into_iter().map(|i| self.parts[i].workload()).collect();
        let first = all.remove(0);
        Workload { others: all, ..first }
    }

    pub(super) fn unrolled_sizes(&self) -> Vec<[u64; 2]> {
        self.parts.iter().map(Part::unrolled_size).collect()
    }

    /// The memory that its public streams and its wires take in the clear.
    pub(super) fn clear_bytes(&self) -> u64 {
        let bytes = |part: &Part| {
            let values = part.counts.public + part.slots as u64;
            values * 8 * part.program.modulus.limbs().len() as u64 + tape::BUFFER_BYTES
        };
        self.parts.iter().map(bytes).sum()
    }
}

impl Part {
    /// No plugin asserts more than a few polynomials for each commitment, so it needs no breaks.
    fn workload(&self) -> Workload {
        let Counts { gates, commitments, polynomials, moves, .. } = self.counts;
        Workload {
            asserted: 2 * polynomials,
            operations: gates.saturating_sub(commitments) / 4 + moves / 16,
            kept: self.slots as u64,
            ..Workload::of_gates(self.program.modulus, commitments)
        }
    }
}
