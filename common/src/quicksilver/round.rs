//! The polynomials that wait for one draw of coefficients.

use bytemuck::Zeroable;

use crate::backend::Wires;
use crate::field::TagField;
use crate::symmetric::{Coefficients, Seed};

/// The kind of the gates' rows. Any other row's kind is its degree.
pub(super) const GATES: usize = 0;

/// Rows of tags, kept by kind and then by column.
pub(super) struct Round<F: TagField> {
    kinds: Vec<Vec<Wires<F::Tag>>>,
    /// The sum of the rows' degrees.
    pub(super) weight: u64,
}

impl<F: TagField> Round<F> {
    pub(super) fn new() -> Self {
        Self { kinds: Vec::new(), weight: 0 }
    }

    #[inline(always)]
    fn columns(&mut self, kind: usize, width: usize) -> &mut [Wires<F::Tag>] {
        if self.kinds.get(kind).is_none_or(Vec::is_empty) {
            self.add_kind(kind, width);
        }
        &mut self.kinds[kind]
    }

    #[cold]
    fn add_kind(&mut self, kind: usize, width: usize) {
        self.kinds.resize_with(self.kinds.len().max(kind + 1), Vec::new);
        self.kinds[kind].resize_with(width, || Wires::new(Zeroable::zeroed(), 0));
    }

    /// Adds the row of a polynomial. All rows of one degree have one length.
    #[inline(always)]
    pub(super) fn push(&mut self, degree: usize, row: &[F::Tag]) {
        self.weight += degree as u64;
        self.columns(degree, row.len()).iter_mut().zip(row).for_each(|(column, &tag)| column.push(tag));
    }

    /// Makes room for `padded` rows of two tags, of which `count` are gates and the rest zero.
    pub(super) fn push_gates(&mut self, count: usize, padded: usize) -> [&mut [F::Tag]; 2] {
        self.weight += 2 * count as u64;
        let [first, second] = self.columns(GATES, 2) else { unreachable!("gates have two columns") };
        [first.grow(padded), second.grow(padded)]
    }

    /// Weights the rows by independent coefficients, and adds each column's sum to the one of
    /// `sums` that `place` picks by kind and column. The round is then empty.
    pub(super) fn fold(
        &mut self,
        field: &F,
        seed: Seed,
        room: &mut Coefficients<F>,
        sums: &mut [F::Tag],
        place: impl Fn(usize, usize) -> usize,
    ) {
        for (kind, columns) in self.kinds.iter_mut().enumerate() {
            let rows = columns.first().map_or(0, |column| column.len());
            for start in (0..rows).step_by(Coefficients::<F>::CHUNK) {
                let len = Coefficients::<F>::CHUNK.min(rows - start);
                let coefficients = room.get(field, seed.stream(kind as u64), start, len);
                for (i, column) in columns.iter().enumerate() {
                    let sum = &mut sums[place(kind, i)];
                    *sum = field.add(*sum, field.inner_product(&column[start..][..len], coefficients));
                }
            }
            columns.iter_mut().for_each(Wires::clear);
        }
        self.weight = 0;
    }
}
