//! The sizes of a commitment to a matrix, and what they cost and give.

use crate::code::{Code, spielman};
use crate::field::Scalar;
use crate::soundness::Soundness;
use crate::symmetric::{Transcript, merkle};

/// The bytes of a column's salt.
pub(super) const SALT: usize = 16;

/// The sets of columns that are drawn, at most, for one that peels.
pub(super) const DRAWS: usize = 4;

/// The highest rate of a Reed–Solomon code, its random coefficients included.
const MOST_RATE: f64 = 0.3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) code: Code,
    pub(crate) rows: usize,
    /// The message of a row, without its random coefficients.
    pub(crate) row_len: usize,
    pub(crate) columns: usize,
    /// The columns that are opened.
    pub(crate) opened: usize,
    /// For a Spielman code that hides, the commitment to the cells of its mask.
    pub(crate) mask: Option<Box<Shape>>,
}

/// The bits that each opened column of a Spielman code gives, within a third of its distance.
fn spielman_bits() -> f64 {
    -(1.0 - spielman::DISTANCE / 3.0).log2()
}

/// The same for Reed–Solomon, within half of it.
fn reed_solomon_bits(coefficients: usize, columns: usize) -> f64 {
    -((1.0 + coefficients as f64 / columns as f64) / 2.0).log2()
}

impl Shape {
    /// The shortest code within the rate, and the fewest columns that a cheat passes with a chance of
    /// at most 2^-`bits`. It always hides.
    pub(crate) fn reed_solomon(rows: usize, row_len: usize, bits: u32) -> Self {
        let fits = |columns: usize| {
            let most = ((MOST_RATE * columns as f64) as usize).checked_sub(row_len)?;
            let opened = (1..=most).find(|&opened| {
                opened as f64 * reed_solomon_bits(row_len + opened, columns) >= bits.into()
            })?;
            Some(Self { code: Code::ReedSolomon, rows, row_len, columns, opened, mask: None })
        };
        (1..usize::BITS).find_map(|log| fits(1 << log)).expect("some code is long enough")
    }

    /// `None` if the code would be shorter than four times the opened columns.
    pub(crate) fn spielman(rows: usize, row_len: usize, bits: u32, hides: bool) -> Option<Self> {
        let draws = if hides { DRAWS.ilog2() } else { 0 };
        let (columns, opened) =
            (spielman::codeword_len(row_len), (f64::from(bits + draws) / spielman_bits()).ceil() as usize);
        let cells = ((135 * opened).div_ceil(100) + 32).next_multiple_of(3);
        let mask = hides.then(|| Self::reed_solomon(rows, cells, bits).into());
        (columns >= 4 * opened).then_some(Self { code: Code::Spielman, rows, row_len, columns, opened, mask })
    }

    /// The random coefficients that come before a row's message.
    pub(super) fn randoms(&self) -> usize {
        if self.code == Code::ReedSolomon { self.opened } else { 0 }
    }

    /// An upper bound on the bytes of the root and of an opening of this many combinations of rows.
    pub(crate) fn most_bytes<F: Scalar>(&self, combinations: usize) -> usize {
        let siblings = merkle::most_siblings(self.columns, self.opened);
        let elements = combinations * (self.randoms() + self.row_len) + self.opened * self.rows;
        let mask = self.mask.as_ref().map_or(0, |mask| mask.most_bytes::<F>(combinations));
        32 + elements * F::BYTES + self.opened * SALT + 32 * siblings + mask
    }

    pub(crate) fn add_soundness<F: Scalar>(&self, soundness: &mut Soundness) {
        let (draws, bits) = match self.code {
            Code::ReedSolomon => (1, reed_solomon_bits(self.row_len + self.opened, self.columns)),
            Code::Spielman => (if self.mask.is_some() { DRAWS as u64 } else { 1 }, spielman_bits()),
        };
        soundness.add("the opened columns", draws, self.opened as f64 * bits);
        soundness.add("the size of the field", self.columns as u64, F::size_bits());
        self.mask.iter().for_each(|mask| mask.add_soundness::<F>(soundness));
    }

    pub(crate) fn bind(&self, transcript: &mut Transcript) {
        let numbers = [self.rows, self.row_len, self.columns, self.opened, self.mask.is_some().into()];
        transcript.bind("code", self.code.to_string().as_bytes());
        transcript.bind("shape", bytemuck::bytes_of(&numbers.map(|number| number as u64)));
        self.mask.iter().for_each(|mask| mask.bind(transcript));
    }
}
