//! A relation as `Az ∘ Bz = Cz`, by the list of all the gates that it runs. No matrix is written down.
//!
//! `z` is 1 and then the witness, and public values are constants. Each value `w` of the witness has a
//! row, in order, so that `Cz` starts with the witness: `a·b = w` for a product, `w·w = w` for a bit,
//! which every input over GF(2) must be, and `w·1 = w` for any other input. A row for each assertion follows.
//! Running the relation applies the matrices, and a pass backwards over the list their transposes.

use super::Part;
use crate::backend::{Algebra, Arithmetic, Backend, Probe};
use crate::error::{Error, Result};
use crate::field::{Binary, Field, FieldUser, Modulus, Scalar, Table};
use crate::rank1::{BitRows, Matrices, Weights};
use crate::secret::SecretPages;

/// The first two nodes. Each gate makes the next.
const ZERO: u32 = 0;
const ONE: u32 = 1;

#[derive(Clone, Copy)]
enum Gate {
    Add(u32, u32),
    Sub(u32, u32),
    /// A node, and a place among the constants.
    Scale(u32, u32),
    /// A value of the witness, and the nodes that its row multiplies. It may be one of those itself.
    Row(u32, u32),
}

pub(crate) struct Unrolled {
    gates: Vec<Gate>,
    /// The nodes of `a·b = c`.
    assertions: Vec<[u32; 3]>,
    witness_len: usize,
    /// Limbs, as are the next.
    pub(crate) constants: Vec<u64>,
    /// `Az`, `Bz` and `Cz`, on the prover.
    applied: Option<[SecretPages<u64>; 3]>,
}

impl Part {
    /// The rows, and an upper bound on the nodes.
    pub(super) fn unrolled_size(&self) -> [u64; 2] {
        [self.counts.commitments + self.counts.terms + self.counts.assertions, 2 * self.counts.gates + 2]
    }

    /// Its nodes fit in 32 bits, and it holds for `private`, if that is given.
    pub(in crate::statement) fn unroll(&self, public: &[u64], private: Option<&[u64]>) -> Result<Unrolled> {
        self.program.modulus.with_field((self, public, private))
    }
}

impl FieldUser for (&Part, &[u64], Option<&[u64]>) {
    type Output = Result<Unrolled>;

    fn with<F: Field>(self, field: F) -> Result<Unrolled> {
        let ((part, public, private), stride) = (self, field.modulus().limbs().len());
        let column = || SecretPages::zeroed(stride * part.unrolled_size()[0] as usize);
        let applied = if private.is_some() { Some([column()?, column()?, column()?]) } else { None };
        let witness_len = (part.counts.commitments + part.counts.terms) as usize;
        let list = Unrolled {
            gates: Vec::new(),
            assertions: Vec::new(),
            witness_len,
            constants: Vec::new(),
            applied,
        };
        let mut recorder = Recorder { field, stride, rows: 0, list };
        part.run(&mut recorder, public, private)?;
        assert!(
            recorder.rows == witness_len && recorder.list.assertions.len() as u64 == part.counts.assertions
        );
        Ok(recorder.list)
    }
}

impl Unrolled {
    pub(crate) fn size(&self) -> [usize; 2] {
        [self.witness_len + self.assertions.len(), 1 + self.witness_len]
    }

    pub(crate) fn applied(&self) -> Result<&[SecretPages<u64>; 3]> {
        self.applied.as_ref().ok_or_else(crate::backend::missing_witness)
    }

    /// The same over GF(2).
    pub(crate) fn applied_bits(&self) -> Result<BitRows> {
        let ([a, b, c], mut rows) = (self.applied()?, BitRows::zeroed(self.size()[0])?);
        for (row, ((&a, &b), &c)) in rows.bytes_mut().iter_mut().zip(a.iter().zip(&**b).zip(&**c)) {
            *row = BitRows::row(a as u8, b as u8, c as u8);
        }
        Ok(rows)
    }

    /// [`Matrices::combined`], given its constants as elements. A node gathers the weights of all that reads it.
    pub(crate) fn combined_with<F: Scalar>(&self, constants: &[F], weights: &Weights<F>) -> Result<Table<F>> {
        let (mut table, mut gathered) =
            (Table::zeroed(1 + self.witness_len)?, Table::<F>::zeroed(2 + self.gates.len())?);
        let (mut rows, mut next, nodes) = (weights.backwards(), self.witness_len, &mut *gathered);
        for row in self.assertions.iter().rev() {
            row.iter().zip(rows.next()).for_each(|(&node, weight)| nodes[node as usize] += weight);
        }
        for (i, &gate) in self.gates.iter().enumerate().rev() {
            let own = nodes[2 + i];
            match gate {
                Gate::Add(a, b) | Gate::Sub(a, b) => {
                    nodes[a as usize] += own;
                    nodes[b as usize] += if let Gate::Add(..) = gate { own } else { -own };
                }
                Gate::Scale(a, by) => nodes[a as usize] += own * constants[by as usize],
                Gate::Row(a, b) => {
                    let [for_a, for_b, for_c] = rows.next();
                    nodes[a as usize] += for_a;
                    nodes[b as usize] += for_b;
                    (table[next], next) = (nodes[2 + i] + for_c, next - 1);
                }
            }
        }
        table[0] = nodes[ONE as usize];
        Ok(table)
    }
}

/// For a relation over GF(2), which has no constants but the first two nodes.
impl<const N: usize> Matrices<Binary<N>> for Unrolled {
    fn size(&self) -> [usize; 2] {
        self.size()
    }

    fn combined(&self, weights: &Weights<Binary<N>>) -> Result<Table<Binary<N>>> {
        self.combined_with(&[], weights)
    }
}

/// The backend that makes the list. Its wires are nodes with their values, which mean nothing on the verifier.
struct Recorder<F> {
    field: F,
    stride: usize,
    /// The values of the witness so far.
    rows: usize,
    list: Unrolled,
}

type Wire<F> = (u32, <F as Field>::Element);

impl<F: Field> Recorder<F> {
    fn next_node(&self) -> u32 {
        2 + self.list.gates.len() as u32
    }

    fn push(&mut self, gate: Gate, value: F::Element) -> Wire<F> {
        self.list.gates.push(gate);
        (self.next_node() - 1, value)
    }

    fn apply(&mut self, row: usize, values: [F::Element; 3]) {
        for (column, value) in self.list.applied.iter_mut().flatten().zip(values) {
            self.field.write_limbs(value, &mut column[row * self.stride..][..self.stride]);
        }
    }

    fn row(&mut self, a: Wire<F>, b: Wire<F>, value: F::Element) -> Wire<F> {
        self.apply(self.rows, [a.1, b.1, value]);
        self.rows += 1;
        self.push(Gate::Row(a.0, b.0), value)
    }

    fn product(&mut self, a: Wire<F>, b: Wire<F>) -> Wire<F> {
        self.row(a, b, self.field.mul(a.1, b.1))
    }
}

impl<F: Field> Arithmetic for Recorder<F> {
    type Field = F;
    type Wire = Wire<F>;

    fn field(&self) -> &F {
        &self.field
    }

    fn constant(&mut self, value: F::Element) -> Wire<F> {
        self.scale((ONE, self.field.one()), value)
    }

    fn add(&mut self, a: Wire<F>, b: Wire<F>) -> Wire<F> {
        self.push(Gate::Add(a.0, b.0), self.field.add(a.1, b.1))
    }

    fn sub(&mut self, a: Wire<F>, b: Wire<F>) -> Wire<F> {
        self.push(Gate::Sub(a.0, b.0), self.field.sub(a.1, b.1))
    }

    fn scale(&mut self, a: Wire<F>, by: F::Element) -> Wire<F> {
        if by == self.field.zero() || by == self.field.one() {
            return if by == self.field.one() { a } else { (ZERO, by) };
        }
        let start = self.list.constants.len();
        self.list.constants.resize(start + self.stride, 0);
        self.field.write_limbs(by, &mut self.list.constants[start..]);
        self.push(Gate::Scale(a.0, (start / self.stride) as u32), self.field.mul(a.1, by))
    }

    fn mul(&mut self, a: Wire<F>, b: Wire<F>) -> Result<Wire<F>> {
        Ok(self.product(a, b))
    }
}

impl<F: Field> Backend for Recorder<F> {
    fn input(&mut self, value: Option<F::Element>) -> Result<Wire<F>> {
        let own = (self.next_node(), value.unwrap_or(self.field.zero()));
        Ok(self.row(
            own,
            if self.field.modulus() == Modulus::TWO { own } else { (ONE, self.field.one()) },
            own.1,
        ))
    }

    fn assert_zero(&mut self, wire: Wire<F>) -> Result<()> {
        self.vanish_product(wire, (ONE, self.field.one()), self.blank())
    }
}

/// A polynomial is the wire with its value, so each of its products has a row.
impl<F: Field> Algebra for Recorder<F> {
    type Coefficient = Wire<F>;

    fn width(_: usize) -> usize {
        1
    }

    fn blank(&self) -> Wire<F> {
        (ZERO, self.field.zero())
    }

    fn value(&self, wire: Wire<F>) -> Option<F::Element> {
        self.list.applied.is_some().then_some(wire.1)
    }

    fn lift(&mut self, wire: Wire<F>, out: &mut [Wire<F>]) {
        out[0] = wire;
    }

    fn add_coefficients(&mut self, a: Wire<F>, b: Wire<F>) -> Wire<F> {
        self.add(a, b)
    }

    fn scale_coefficient(&mut self, a: Wire<F>, by: F::Element) -> Wire<F> {
        self.scale(a, by)
    }

    fn convolve(&mut self, a: &[Wire<F>], b: &[Wire<F>], out: &mut [Wire<F>]) {
        out[0] = self.product(a[0], b[0]);
    }

    fn dot(&mut self, a: &[Wire<F>], b: &[Wire<F>], out: &mut [Wire<F>]) {
        out[0] = a.iter().zip(b).fold(self.blank(), |sum, (&a, &b)| {
            let product = self.product(a, b);
            self.add(sum, product)
        });
    }

    fn vanish(&mut self, polynomial: &[Wire<F>], _: usize) -> Result<()> {
        self.assert_zero(polynomial[0])
    }

    fn input_value(&mut self, polynomial: &[Wire<F>]) -> Result<Wire<F>> {
        self.input(Some(polynomial[0].1))
    }

    fn probe(&mut self) -> Result<Probe> {
        Err(Error::Usage("a proof file has no probes".into()))
    }

    fn commit(&mut self, polynomial: &mut [Wire<F>], _: usize) -> Result<Wire<F>> {
        Ok(polynomial[0])
    }

    fn vanish_product(&mut self, a: Wire<F>, b: Wire<F>, c: Wire<F>) -> Result<()> {
        self.apply(self.list.witness_len + self.list.assertions.len(), [a.1, b.1, c.1]);
        self.list.assertions.push([a.0, b.0, c.0]);
        Ok(())
    }

    /// The input's own row says so.
    fn require_bit(&mut self, wire: Wire<F>) -> Result<()> {
        assert_eq!(wire.0 + 1, self.next_node());
        self.list.gates.pop();
        self.rows -= 1;
        self.row(wire, wire, wire.1);
        Ok(())
    }
}
