//! A Boolean circuit as `Az ∘ Bz = Cz` over a binary field, with no matrix ever written down.
//!
//! `z` is 1, the secret inputs, and the results of the AND gates. Public values are constants. The rows are
//! `w·w = w` for each secret input, `a·b = w` for each AND gate, and `(wire + expected)·1 = 0` for each output
//! wire. The first kind leaves only bits for the inputs, and sums and products of bits are bits. `Cz` is the
//! witness itself. A pass forwards over the gates applies the matrices, and one backwards their transposes.

use super::circuit::Circuit;
use super::netlist::{Layout, ONE};
use super::values::bits;
use crate::error::Result;
use crate::field::{Binary, Kernels, Table};
use crate::rank1::{BitRows, Matrices, Weights};
use crate::secret::Secrets;
use crate::simd::prefetch;

/// How many gates ahead a pass asks for. The CPU alone stops at the end of each page.
const AHEAD: isize = 256;

#[derive(Clone, Copy)]
pub(crate) struct GateRows<'a> {
    pub(super) layout: &'a Layout,
    pub(super) circuit: &'a Circuit,
    pub(super) public: &'a bits::Public,
    pub(super) witness: Option<&'a bits::Witness>,
}

impl GateRows<'_> {
    /// The slot of each input wire, with its value if that is public.
    fn inputs(&self) -> impl DoubleEndedIterator<Item = (usize, Option<bool>)> {
        let values = self.layout.inputs.iter().zip(&self.public.inputs);
        let values =
            values.flat_map(|(&width, bits)| (0..width).map(move |i| bits.as_ref().map(|bits| bits[i])));
        self.circuit.inputs.iter().map(|&slot| slot as usize).zip(values.collect::<Vec<_>>())
    }

    /// The slot of each output wire, with its expected value.
    fn outputs(&self) -> impl DoubleEndedIterator<Item = (usize, bool)> {
        self.circuit.outputs.iter().map(|&slot| slot as usize).zip(self.public.outputs.concat())
    }

    pub(crate) fn witness_len(&self) -> usize {
        let inputs = self.layout.inputs.iter().zip(&self.public.inputs);
        let secret: usize = inputs.filter(|(_, public)| public.is_none()).map(|(width, _)| width).sum();
        secret + self.circuit.and_gates() as usize
    }

    pub(crate) fn rows(&self) -> usize {
        self.witness_len() + self.circuit.outputs.len()
    }

    /// `Az`, `Bz` and `Cz`. No branch and no address depends on the witness.
    pub(crate) fn applied(&self) -> Result<BitRows> {
        let mut secrets = self.witness.ok_or_else(crate::backend::missing_witness)?.bits().map(u8::from);
        let (mut applied, mut slots) =
            (BitRows::zeroed(self.rows())?, Secrets::<u8>::zeroed(self.circuit.slots));
        let (rows, slots, mut next) = (applied.bytes_mut(), &mut *slots, 0);
        slots[ONE as usize] = 1;
        for (slot, public) in self.inputs() {
            slots[slot] = public.map(u8::from).or_else(|| secrets.next()).unwrap_or_default();
            if public.is_none() {
                (rows[next], next) = (BitRows::row(slots[slot], slots[slot], slots[slot]), next + 1);
            }
        }
        for gate in &self.circuit.gates {
            prefetch(gate, AHEAD);
            let (a, b) = (slots[gate.a as usize], slots[gate.b as usize]);
            if gate.is_and() {
                slots[gate.result() as usize] = a & b;
                (rows[next], next) = (BitRows::row(a, b, a & b), next + 1);
            } else {
                slots[gate.result() as usize] = a ^ b;
            }
        }
        for (row, (slot, expected)) in rows[next..].iter_mut().zip(self.outputs()) {
            *row = BitRows::row(slots[slot] ^ u8::from(expected), 1, 0);
        }
        Ok(applied)
    }
}

impl<const N: usize> Matrices<Binary<N>> for GateRows<'_> {
    fn size(&self) -> [usize; 2] {
        [self.rows(), 1 + self.witness_len()]
    }

    /// A slot gathers the weights of all that reads its wire, until the pass comes to where that is set.
    fn combined(&self, weights: &Weights<Binary<N>>) -> Result<Table<Binary<N>>> {
        let mut rows = weights.backwards();
        let (mut table, mut slots) =
            (Table::zeroed(1 + self.witness_len())?, vec![Binary::NOUGHT; self.circuit.slots]);
        let (sums, mut next, mut constant) = (&mut *table, self.witness_len(), Binary::NOUGHT);
        let if_set = |bit: bool, weight| if bit { weight } else { Binary::NOUGHT };
        for (slot, expected) in self.outputs().rev() {
            let [a, b, _] = rows.next();
            slots[slot] += a;
            constant += b + if_set(expected, a);
        }
        for gate in self.circuit.gates.iter().rev() {
            prefetch(gate, -AHEAD);
            let gathered = std::mem::take(&mut slots[gate.result() as usize]);
            let [mut a, mut b] = [gathered; 2];
            if gate.is_and() {
                let c;
                [a, b, c] = rows.next();
                (sums[next], next) = (gathered + c, next - 1);
            }
            slots[gate.a as usize] += a;
            slots[gate.b as usize] += b;
        }
        for (slot, public) in self.inputs().rev() {
            match public {
                Some(bit) => constant += if_set(bit, slots[slot]),
                None => {
                    (sums[next], next) = (rows.next().into_iter().fold(slots[slot], Binary::plus), next - 1)
                }
            }
        }
        sums[0] = constant + slots[ONE as usize];
        Ok(table)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::super::netlist::Netlist;
    use super::*;
    use crate::field::scalar::tests::scalars;
    use crate::field::{Binary128, engine};
    use crate::rank1::combination;
    use crate::rank1::listed::Listed;
    use crate::workers::Workers;

    proptest! {
        #[test]
        fn both_passes_agree_with_the_matrices_written_out(
            secret: [u8; 2], public: u8, expected: u8, outputs: [Index; 8],
            gates in prop::collection::vec(any::<(bool, Index, Index)>(), 0..700),
        ) {
            let (public, witness) = bits::from_bytes(&[(false, &secret[..1]), (true, &[public]), (false, &secret[1..])], &[expected]);
            let mut netlist = Netlist::new(Layout { inputs: vec![8; 3], outputs: vec![8] });
            // Each node is a set of columns, and the wire for a set is the XOR of `z` there.
            let (mut nodes, mut z, mut rows) = (vec![vec![], vec![0]], vec![true], Vec::new());
            let sum = |a: &Vec<usize>, b: &Vec<usize>| [(a, b), (b, a)].into_iter().flat_map(|(a, b)| a.iter().filter(|column| !b.contains(column))).copied().collect::<Vec<_>>();
            let mut secrets = witness.bits();
            for bit in public.inputs.iter().flat_map(|bits| (0..8).map(move |i| bits.as_ref().map(|bits| bits[i]))) {
                nodes.push(bit.map_or(vec![z.len()], |bit| nodes[usize::from(bit)].clone()));
                if bit.is_none() {
                    rows.push([(); 3].map(|()| vec![z.len()]));
                    z.extend(secrets.next());
                }
            }
            for (is_and, a, b) in gates {
                let [a, b] = [a, b].map(|node| node.index(nodes.len()));
                netlist.push(is_and, a as u32, b as u32).unwrap();
                nodes.push(if is_and { vec![z.len()] } else { sum(&nodes[a], &nodes[b]) });
                if is_and {
                    rows.push([nodes[a].clone(), nodes[b].clone(), vec![z.len()]]);
                    z.push([a, b].iter().all(|&node| nodes[node].iter().fold(false, |sum, &column| sum ^ z[column])));
                }
            }
            netlist.outputs = outputs.map(|node| node.index(nodes.len()) as u32).into();
            for (&node, &bit) in netlist.outputs.iter().zip(&public.outputs[0]) {
                rows.push([sum(&nodes[node as usize], &nodes[usize::from(bit)]), vec![0], vec![]]);
            }
            let entries = |columns: Vec<usize>| columns.into_iter().map(|column| (column, Binary128::UNIT)).collect();
            let listed = Listed { rows: rows.into_iter().map(|row| row.map(entries)).collect(), columns: z.len() };

            let (layout, circuit) = (netlist.layout.clone(), Circuit::new(netlist, None));
            let gates = GateRows { layout: &layout, circuit: &circuit, public: &public, witness: Some(&witness) };
            let z: Vec<_> = z.into_iter().map(|bit| Binary::of_bit(bit.into())).collect();
            let [mut found, mut expected] = [(); 2].map(|()| vec![Binary::NOUGHT; listed.rows.len()]);
            for matrix in 0..3 {
                gates.applied().unwrap().read(matrix, 0, &mut found);
                listed.apply(matrix, &z, 0, &mut expected);
                prop_assert_eq!(&found, &expected);
            }
            let combined = |matrices: &dyn Matrices<Binary128>| {
                combination(&*engine::best(), matrices, (&scalars(1, 10), scalars(2, 1)[0]), (&Workers::default(), 1)).unwrap().to_vec()
            };
            prop_assert_eq!(combined(&gates), combined(&listed));
        }
    }
}
