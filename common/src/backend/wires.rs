//! Storage for wires that leaves no secret behind.

use std::ops::{Deref, DerefMut};

use crate::error::{Error, Result};

/// Wires, or coefficients, that are overwritten with a public one before their memory is given up.
pub(crate) struct Wires<W: Copy> {
    /// Those from `len` on are out of use, and may still hold secrets.
    wires: Vec<W>,
    len: usize,
    blank: W,
}

impl<W: Copy> Wires<W> {
    pub(crate) fn new(blank: W, len: usize) -> Self {
        Self { wires: vec![blank; len], len, blank }
    }

    /// The same for a length that a file has chosen.
    pub(crate) fn try_new(blank: W, len: usize) -> Result<Self> {
        let mut wires = Vec::new();
        wires
            .try_reserve_exact(len)
            .map_err(|e| Error::System(format!("cannot allocate {len} wires: {e}")))?;
        wires.resize(len, blank);
        Ok(Self { wires, len, blank })
    }

    /// Appends `count` wires of no particular value, and returns them.
    #[inline(always)]
    pub(crate) fn grow(&mut self, count: usize) -> &mut [W] {
        if self.len + count > self.wires.len() {
            self.move_to(self.len + count.max(self.len));
        }
        self.len += count;
        &mut self.wires[self.len - count..self.len]
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, wire: W) {
        self.grow(1)[0] = wire;
    }

    /// Empties it, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    #[cold]
    fn move_to(&mut self, capacity: usize) {
        let mut larger = Self::new(self.blank, capacity);
        larger[..self.len].copy_from_slice(self);
        larger.len = self.len;
        *self = larger;
    }
}

impl<W: Copy> Deref for Wires<W> {
    type Target = [W];

    #[inline(always)]
    fn deref(&self) -> &[W] {
        &self.wires[..self.len]
    }
}

impl<W: Copy> DerefMut for Wires<W> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [W] {
        &mut self.wires[..self.len]
    }
}

impl<W: Copy> Drop for Wires<W> {
    fn drop(&mut self) {
        self.wires.fill(self.blank);
        zeroize::optimization_barrier(&*self.wires);
    }
}
