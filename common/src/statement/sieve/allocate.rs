//! The pass from a scope's last step to its first, which gives each wire a slot from its last use
//! back to where it is set. The wires of an allocation lie together, and are live together.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hasher};

use super::code::{Kind, ONE, Op, Parameter, Place, SPARE_REGISTERS, SPARE_SLOTS, ZERO};
use super::space::Space;
use super::step::{Action, Step};
use super::tape::Tape;
use crate::error::Result;
use crate::secret::random;

/// A quick hash of wire numbers. It has a random key, so that no file can make them collide.
#[derive(Clone, Copy)]
struct Keyed([u64; 2]);

impl BuildHasher for Keyed {
    type Hasher = Self;

    fn build_hasher(&self) -> Self {
        *self
    }
}

impl Hasher for Keyed {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline(always)]
    fn write_u64(&mut self, word: u64) {
        self.0[0] ^= word;
        for by in [self.0[1] | 1, 0x9e37_79b9_7f4a_7c15] {
            let (low, high) = self.0[0].carrying_mul(by, 0);
            self.0[0] = low ^ high;
        }
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0[0]
    }
}

struct Allocator {
    space: Space,
    singles: HashMap<u64, u32, Keyed>,
    /// By their first wires: their lengths, and their places once they are used.
    allocations: BTreeMap<u64, (u32, Option<Place>)>,
    /// From the last to the first.
    code: Vec<Op>,
    /// Whether a gate may take in the additions that follow it. Such a pair must not straddle a tape's blocks.
    fuses: bool,
    /// The slots that the step at hand reads for the last time, and the same for the step that follows it.
    dying: [[u32; 2]; 2],
}

/// Hands `emit` the code for `steps` in pieces, from its end to its start. It takes slots from `top` on,
/// and returns the first that it leaves. The `parameters` of a function are its first wires.
pub(super) fn allocate(
    steps: &Tape<Step>,
    parameters: Option<&[Parameter]>,
    top: u32,
    emit: &mut dyn FnMut(&[Op]) -> Result<()>,
) -> Result<u32> {
    let allocations = parameters.unwrap_or_default().iter().scan(0, |next, parameter| {
        *next += u64::from(parameter.len);
        Some((*next - u64::from(parameter.len), (parameter.len, Some(parameter.place))))
    });
    let (allocations, singles) = (allocations.collect(), HashMap::with_hasher(Keyed(random()?)));
    let mut allocator = Allocator {
        space: Space::above(top),
        singles,
        allocations,
        code: Vec::new(),
        fuses: parameters.is_some(),
        dying: [[ZERO; 2]; 2],
    };
    steps.backwards(&mut |steps| {
        for step in steps.iter().rev() {
            let end = allocator.code.len();
            allocator.step(step)?;
            allocator.code[end..].reverse();
            allocator.fuse(end);
        }
        emit(&allocator.code).map(|()| allocator.code.clear())
    })?;
    allocator.space.top()
}

impl Allocator {
    #[inline(always)]
    fn in_allocation(&mut self, wire: u64) -> Result<Option<Place>> {
        if self
            .allocations
            .last_key_value()
            .is_none_or(|(&first, &(len, _))| wire.saturating_sub(first) >= len.into())
        {
            return Ok(None);
        }
        let found = self.allocations.range_mut(..=wire).next_back();
        let Some((first, (len, place))) = found.filter(|(first, (len, _))| wire - **first < u64::from(*len))
        else {
            return Ok(None);
        };
        let start = match *place {
            Some(start) => start,
            None => *place.insert(Place::slot(self.space.take(*len)?)),
        };
        Ok(Some(Place { offset: start.offset + (wire - first) as u32, ..start }))
    }

    /// The place of a wire that is read.
    #[inline(always)]
    fn source(&mut self, wire: u64) -> Result<Place> {
        if let Some(place) = self.in_allocation(wire)? {
            return Ok(place);
        }
        use std::collections::hash_map::Entry;
        Ok(Place::slot(match self.singles.entry(wire) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                self.dying[0] = [*entry.insert(self.space.take(1)?), self.dying[0][0]];
                self.dying[0][0]
            }
        }))
    }

    /// The place of a wire that is set. If it stands alone, the same step may read another from its slot.
    #[inline(always)]
    fn target(&mut self, wire: u64) -> Result<Place> {
        if let Some(place) = self.in_allocation(wire)? {
            return Ok(place);
        }
        let slot = self.singles.remove(&wire).inspect(|&slot| self.space.give_back(slot, 1));
        Ok(Place::slot(slot.unwrap_or(SPARE_SLOTS[0])))
    }

    /// A slot with a wire that is read, which is the `spare` one if the wire is behind a register.
    #[inline(always)]
    fn operand(&mut self, wire: u64, spare: usize) -> Result<u32> {
        let place = self.source(wire)?;
        if place.is_slot() {
            return Ok(place.offset);
        }
        Place::slot(SPARE_SLOTS[spare]).copy(place, 1, &mut self.code);
        Ok(SPARE_SLOTS[spare])
    }

    #[inline(always)]
    fn gate(&mut self, step: &Step) -> Result<()> {
        let (place, [spare, other]) = (self.target(step.to)?, SPARE_SLOTS);
        let to = if place.is_slot() { place.offset } else { spare };
        let op = match step.action {
            Action::Add => Kind::Add.of(to, self.operand(step.a, 0)?, self.operand(step.b, 1)?),
            Action::Mul => Kind::Mul.of(to, self.operand(step.a, 0)?, self.operand(step.b, 1)?),
            Action::Negate => Kind::Sub.of(to, ZERO, self.operand(step.a, 0)?),
            Action::Increment => Kind::Add.of(to, ONE, self.operand(step.a, 0)?),
            Action::Scale => Kind::Scale.of(to, self.operand(step.a, 0)?, 0),
            Action::AddConstant => {
                self.code.push(Kind::Constant.of(other, 0, 0));
                Kind::Add.of(to, self.operand(step.a, 0)?, other)
            }
            Action::Bit => Kind::Move.of(to, if step.a == 0 { ZERO } else { ONE }, 0),
            _ => Kind::Constant.of(to, 0, 0),
        };
        self.code.push(op);
        if !place.is_slot() {
            place.copy(Place::slot(to), 1, &mut self.code);
        }
        Ok(())
    }

    /// Ends a step whose code starts at `start`. If that is one gate, and only the addition that follows it reads
    /// its result, the two become one, which halves the time of a run of additions.
    #[inline(always)]
    fn fuse(&mut self, start: usize) {
        let ([own, dying], is_alone) = (self.dying, self.code.len() == start + 1);
        self.dying = [[ZERO; 2], if is_alone { own } else { [ZERO; 2] }];
        let ([.., next, gate], true) = (&self.code[..], self.fuses && is_alone) else { return };
        let kind = match gate.kind {
            _ if !dying.contains(&gate.to) || next.a == next.b => return,
            Kind::Add => Kind::AddOn,
            Kind::Mul => Kind::MulOn,
            _ => return,
        };
        let (other, fused) = (next.a ^ next.b ^ gate.to, kind.of(next.to, gate.a, gate.b));
        match (next.kind, &mut self.code[..]) {
            (Kind::Add, [.., next, gate]) => (*next, *gate) = (Kind::Addends.of(0, other, ZERO), fused),
            (Kind::AddOn, [.., addends, next, _]) if addends.b == ZERO => {
                (addends.b, *next) = (other, fused);
                self.code.pop();
            }
            _ => {}
        }
    }

    /// Appends a step's code in the order in which it runs.
    #[inline(always)]
    fn step(&mut self, step: &Step) -> Result<()> {
        let &Step { action, n, to, a, .. } = step;
        match action {
            Action::Limb => self.code.push(Kind::Limb.of_wide(n, a)),
            Action::AssertZero => {
                let slot = self.operand(a, 0)?;
                self.code.push(Kind::AssertZero.of(0, slot, n));
            }
            Action::Copy => self.target(to)?.copy(self.source(a)?, n, &mut self.code),
            Action::Public | Action::Private => {
                let kind = if action == Action::Public { Kind::Public } else { Kind::Private };
                let (place, register) = (self.target(to)?, SPARE_REGISTERS[0]);
                self.code.extend([place.bind(register), kind.of(register, a as u32, n)]);
            }
            Action::Pass => {
                Parameter { place: bytemuck::cast(to), len: n }.pass(self.source(a)?, &mut self.code)
            }
            Action::Take => self.target(to)?.copy(Place::slot(a as u32), n, &mut self.code),
            Action::Call => self.code.push(Kind::Call.of(a as u32, 0, n)),
            Action::Open => {
                if let Some((len, Some(place))) = self.allocations.remove(&to) {
                    self.space.give_back(place.offset, len);
                }
            }
            Action::Close => drop(self.allocations.insert(to, (n, None))),
            _ => self.gate(step)?,
        }
        Ok(())
    }
}
