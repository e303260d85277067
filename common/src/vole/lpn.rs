//! Primal LPN with regular noise: the parameter sets, and the sparse public matrix.

use crate::simd::{Block, Kernel, Level, STRIDE, Simd, prefetch};
use crate::symmetric::{Hasher, Keystream, Prg};

/// Table entries summed in each row.
pub(super) const ROW_WEIGHT: usize = 10;

/// A round turns a table of `table_len` correlations into `trees · 2^depth`, with one noisy
/// position in each tree. Using only the first trees is safe; adding more is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Parameters {
    pub(crate) name: &'static str,
    pub(super) table_len: usize,
    pub(super) trees: usize,
    pub(super) depth: usize,
}

pub(super) const LPN_14: Parameters = Parameters { name: "lpn-14", table_len: 3072, trees: 1024, depth: 4 };
pub(super) const LPN_17: Parameters =
    Parameters { name: "lpn-17", table_len: 1 << 13, trees: 2048, depth: 6 };
pub(super) const LPN_20: Parameters =
    Parameters { name: "lpn-20", table_len: 1 << 16, trees: 800, depth: 10 };
pub(super) const LPN_21: Parameters =
    Parameters { name: "lpn-21", table_len: 1 << 17, trees: 1024, depth: 11 };
pub(super) const LPN_24: Parameters =
    Parameters { name: "lpn-24", table_len: 1 << 19, trees: 1600, depth: 13 };

impl Parameters {
    pub(super) fn leaves(self) -> usize {
        1 << self.depth
    }

    /// The trees of a round whose outputs are handed out. The rest make the next round's table.
    pub(super) fn output_trees(self) -> usize {
        self.trees - self.table_len / self.leaves()
    }
}

/// The matrices of a stage's rounds, one after another. They come from a fixed public seed, so
/// that neither party can choose them.
#[derive(Clone, Copy)]
pub(super) struct Matrix(Prg);

/// Each row reads two blocks of the stream: three bytes for each entry, and two spare.
type Row = [u8; 32];

/// Rows generated at a time.
const ROWS: usize = STRIDE / 2;

impl Matrix {
    pub(super) fn new(parameters: Parameters) -> Self {
        Self(Prg::new(Hasher::new("amalgam/lpn-matrix").framed(parameters.name.as_bytes()).block(), 0))
    }

    /// Adds to each of `out` the entries of `table` that its row picks, from `first_row` on. The
    /// table's length is a power of two up to 2^20, or below 2^12. That of `out` is a multiple of
    /// [`STRIDE`].
    pub(super) fn add_rows<T: Copy>(
        self,
        first_row: u64,
        table: &[T],
        out: &mut [T],
        add: impl Fn(&mut T, [&T; ROW_WEIGHT]),
    ) {
        assert!(
            (table.len().is_power_of_two() || table.len() < 1 << 12)
                && table.len() <= 1 << 20
                && out.len().is_multiple_of(STRIDE)
        );
        Level::current().run(AddRows { matrix: self, first_row, table, out, add });
    }
}

struct AddRows<'a, T, A> {
    matrix: Matrix,
    first_row: u64,
    table: &'a [T],
    out: &'a mut [T],
    add: A,
}

impl<T: Copy, A: Fn(&mut T, [&T; ROW_WEIGHT])> Kernel for AddRows<'_, T, A> {
    type Output = ();

    /// The loop waits on the cache, so the fewer instructions a read takes, the more reads are in
    /// flight. A length known at compile time leaves one instruction between an entry and its address.
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let len = self.table.len();
        if const { size_of::<T>() <= 16 } {
            match len {
                0x10000 => return self.with_pick(simd, 1 << 16, |entry| entry % (1 << 16)),
                0x20000 => return self.with_pick(simd, 1 << 17, |entry| entry % (1 << 17)),
                0x80000 => return self.with_pick(simd, 1 << 19, |entry| entry % (1 << 19)),
                _ => {}
            }
        }
        // Scaling 20 bits to fewer than 2^12 entries favours none by more than 1 in 256.
        let (bits, scale) = if len.is_power_of_two() { (len - 1, 1 << 20) } else { ((1 << 20) - 1, len) };
        self.with_pick(simd, len, |entry| ((entry & bits) * scale) >> 20);
    }
}

impl<T: Copy, A: Fn(&mut T, [&T; ROW_WEIGHT])> AddRows<'_, T, A> {
    #[inline(always)]
    fn with_pick<S: Simd>(self, simd: S, len: usize, pick: impl Fn(usize) -> usize) {
        let table = &self.table[..len];
        let mut stream = Keystream::new(simd, self.matrix.0, 2 * self.first_row);
        // The cipher fills one half while the other is read, and so runs in the shadow of the reads.
        let mut halves = [[Block::ZERO; STRIDE]; 2];
        stream.write_stride(&mut halves[0]);
        for (turn, out) in self.out.as_chunks_mut::<ROWS>().0.iter_mut().enumerate() {
            stream.write_stride(&mut halves[(turn + 1) % 2]);
            let rows: &[Row; ROWS] = bytemuck::cast_ref(&halves[turn % 2]);
            for (at, (out, row)) in out.iter_mut().zip(rows).enumerate() {
                // Large items take so long to add that the CPU would not reach the next reads.
                if const { size_of::<T>() > 16 } {
                    let next: &[Row; ROWS] = bytemuck::cast_ref(&halves[(turn + 1) % 2]);
                    for i in 0..ROW_WEIGHT {
                        prefetch(&table[pick(entry(simd, &next[at], i))], 0);
                    }
                }
                let mut entries = [&table[0]; ROW_WEIGHT];
                for (i, slot) in entries.iter_mut().enumerate() {
                    *slot = &table[pick(entry(simd, row, i))];
                }
                (self.add)(out, entries);
            }
        }
    }
}

/// The top 21 bits of the entry's three bytes, with noise above them. Skipping three bits lets the
/// shift cancel against the scaling to items of 8 bytes or more.
#[inline(always)]
fn entry(simd: impl Simd, row: &Row, i: usize) -> usize {
    simd.keep_scalar(bytemuck::pod_read_unaligned(&row[3 * i..3 * i + 4])) as usize >> 3
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub(in crate::vole) fn add_words(sum: &mut u64, entries: [&u64; ROW_WEIGHT]) {
        entries.iter().for_each(|&&entry| *sum = sum.wrapping_add(entry));
    }

    #[test]
    fn the_parameters_are_those_whose_security_was_estimated() {
        let shape = |p: Parameters| (p.trees * p.leaves(), p.table_len, p.trees);
        assert_eq!(shape(LPN_14), (16_384, 3_072, 1_024));
        assert_eq!(shape(LPN_17), (131_072, 8_192, 2_048));
        assert_eq!(shape(LPN_20), (819_200, 65_536, 800));
        assert_eq!(shape(LPN_21), (2_097_152, 131_072, 1_024));
        assert_eq!(shape(LPN_24), (13_107_200, 524_288, 1_600));
        assert_eq!(ROW_WEIGHT, 10);
    }

    #[test]
    fn rows_pick_ten_entries_evenly_from_the_whole_table() {
        let table: Vec<u32> = (0..LPN_24.table_len as u32).collect();
        let picked = std::cell::RefCell::new(Vec::new());
        let record = |_: &mut u32, entries: [&u32; ROW_WEIGHT]| {
            picked.borrow_mut().extend(entries.map(|&entry| entry))
        };
        Matrix::new(LPN_24).add_rows(0, &table, &mut [0; 10_000], record);
        let picked = picked.into_inner();
        assert_eq!(picked.len(), 100_000);
        let is_half = |count: usize| count.abs_diff(50_000) < 1_000;
        for bit in 0..19 {
            assert!(is_half(picked.iter().filter(|&entry| entry >> bit & 1 == 1).count()));
            // Neighbouring entries share no bit of the stream.
            for other in 0..19 {
                assert!(is_half(
                    picked.windows(2).filter(|w| (w[0] >> bit ^ w[1] >> other) & 1 == 1).count()
                ));
            }
        }
    }

    #[test]
    fn rows_pick_evenly_from_a_table_that_is_no_power_of_two() {
        let (table, counts): (Vec<usize>, _) = ((0..3072).collect(), std::cell::RefCell::new(vec![0; 3072]));
        let count = |_: &mut usize, entries: [&usize; ROW_WEIGHT]| {
            entries.iter().for_each(|&&entry| counts.borrow_mut()[entry] += 1)
        };
        Matrix::new(LPN_14).add_rows(0, &table, &mut vec![0; 307_200], count);
        assert!(counts.into_inner().iter().all(|count| (850..1150).contains(count)));
    }

    #[test]
    fn a_row_depends_only_on_its_number() {
        for len in [3072, 1 << 13, 1 << 16, 1 << 17, 1 << 19] {
            let table: Vec<u64> = (0..len).map(|i| i * i).collect();
            let rows = |first_row, count| {
                let mut out = vec![0; count];
                Matrix::new(LPN_20).add_rows(first_row, &table, &mut out, add_words);
                out
            };
            let whole = Level::Portable.force(|| rows(0, 400));
            assert_ne!(whole[..96], whole[304..]);
            crate::testing::at_every_level(|| assert_eq!(rows(304, 96), whole[304..]));
        }
    }
}
