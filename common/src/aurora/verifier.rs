//! The party that has only the public values.

use super::Parameters;
use super::constraints::{Combination, Lincheck};
use super::fri::Received;
use crate::error::Result;
use crate::fft::novel::Transforms;
use crate::field::{Binary, Kernels};
use crate::rank1::Matrices;
use crate::symmetric::ProofReader;
use crate::workers::Workers;

/// Reads an argument that some witness satisfies `matrices`, with `public` at the start of `z`.
pub(crate) fn verify<const N: usize>(
    reader: &mut ProofReader,
    parameters: &Parameters,
    (matrices, public): (&dyn Matrices<Binary<N>>, &[Binary<N>]),
    workers: &Workers,
) -> Result<()> {
    parameters.begin(reader.transcript(), public);
    let [first, second] = parameters.oracles();
    let first_root = first.receive(reader)?;

    let challenges = Lincheck::draw(reader.transcript(), parameters);
    let second_root = second.receive(reader)?;

    let weights = Combination::draw(reader.transcript());
    let folded = Received::new(reader, parameters)?;

    let leaves = parameters.positions(reader.transcript());
    let opened =
        [first.verify(reader, first_root, &leaves, &[])?, second.verify(reader, second_root, &leaves, &[])?];
    // This is most of the work, and a file that is not even well formed should not cost it.
    let lincheck = &Lincheck::new(&challenges, (matrices, public), Transforms::fastest(workers))?;
    let combination = Combination { parameters, lincheck, weights };
    let combined_at = |i: usize| {
        let [of_first, of_second] = [(&first, &opened[0]), (&second, &opened[1])]
            .map(|(shape, values)| &values[i * shape.leaf_len()..][..shape.leaf_len()]);
        let (mut values, coset) = ([of_first, of_second].concat(), first.coset(first.fold, leaves[i]));
        let mut room = vec![Binary::NOUGHT; Combination::<N>::room_len(1 << first.fold)];
        combination
            .apply(&mut values, coset, &mut room, Transforms::fastest(&Workers::default()))
            .map(<[_]>::to_vec)
    };
    let parts = workers.map_ranges(leaves.len(), |some| some.map(combined_at).collect::<Vec<_>>());
    let combined = parts.into_iter().flatten().collect::<Result<Vec<_>>>()?;
    folded.verify(reader, parameters, &leaves, &combined.concat())
}
