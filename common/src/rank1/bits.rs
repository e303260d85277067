//! `Az`, `Bz` and `Cz` where all three are bits.

use crate::error::Result;
use crate::field::Binary;
use crate::secret::SecretPages;

/// A byte for each row, whose lowest bit is from `A`, the next from `B` and the third from `C`.
pub(crate) struct BitRows(SecretPages<u8>);

impl BitRows {
    pub(crate) fn zeroed(rows: usize) -> Result<Self> {
        SecretPages::zeroed(rows).map(Self)
    }

    #[inline(always)]
    pub(crate) fn row(a: u8, b: u8, c: u8) -> u8 {
        a | b << 1 | c << 2
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }

    /// One of the three from row `start` on, as far as there are rows.
    pub(crate) fn read<const N: usize>(&self, column: usize, start: usize, out: &mut [Binary<N>]) {
        out.iter_mut().zip(&self.0[start..]).for_each(|(out, row)| *out = Binary::of_bit(row >> column));
    }
}
