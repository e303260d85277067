//! The party that knows where the noise is.

use bytemuck::bytes_of;

use super::{Parameters, add_row, answer, fold_group, tree};
use crate::channel::{Link, Ticket};
use crate::error::{Check, Result};
use crate::field::TagField;
use crate::field::gf128::Gf128;
use crate::ot::softspoken;
use crate::secret::{Secrets, random, require_equal};
use crate::simd::Block;
use crate::symmetric::Digest;
use crate::vole::ladder::{Group, Party, Rows};
use crate::workers::Workers;

pub(crate) struct Prover {
    base: softspoken::Prover,
    stream: Digest,
}

impl Prover {
    pub(crate) fn start(link: &mut Link, stream: Digest, parameters: Parameters) -> Result<Self> {
        Ok(Self { base: softspoken::Prover::start(link, stream, parameters.base)?, stream })
    }
}

pub(crate) struct Opened {
    group: Group,
    shares: Secrets<Block>,
    trees: Ticket,
}

pub(crate) struct Challenged {
    trees: Trees,
    expected: Secrets<u8>,
    answer: Ticket,
}

/// Trees that have passed their check.
pub(crate) struct Settled(Trees);

struct Trees {
    group: Group,
    keys: Vec<Block>,
    paths: Secrets<u64>,
    side_sums: Secrets<Block>,
}

impl Trees {
    fn grow(&self, tree: usize, leaves: &mut [Block]) {
        let depth = self.group.depth;
        tree::regrow(self.keys[tree], self.paths[tree], &self.side_sums[tree * depth..][..depth], leaves);
    }
}

impl Party for Prover {
    type Item = Block;
    type Opened = Opened;
    type Challenged = Challenged;
    type Settled = Settled;
    type Scratch = ();

    const BASE_GRANULE: usize = softspoken::GRANULE;

    fn extend_base(&mut self, link: &mut Link, out: &mut [Block]) -> Result<()> {
        self.base.extend(link, out)
    }

    fn open(&mut self, link: &mut Link, _: &Workers, group: Group, inputs: &[Block]) -> Result<Opened> {
        let mut shares = Secrets::zeroed(inputs.len());
        shares.copy_from_slice(inputs);
        Ok(Opened { group, shares, trees: link.defer(group.trees * group.depth * size_of::<Block>()) })
    }

    fn challenge(&self, link: &mut Link, workers: &Workers, opened: Opened) -> Result<Challenged> {
        let group = opened.group;
        let (shares, mask) = opened.shares.split_at(group.trees * group.depth);
        // A level's left sum comes under the key of a share. The tag opens it if the share's value
        // is 0, and opens the right sum if it is 1. The path takes the other side.
        let mut side_sums = Secrets::<Block>::zeroed(shares.len());
        link.collect(opened.trees, &mut side_sums)?;
        side_sums.iter_mut().zip(shares).for_each(|(sum, &share)| *sum ^= share);
        let paths = group.paths(shares);
        let trees = Trees { group, keys: group.hash_keys(self.stream), paths, side_sums };

        let seed = random()?;
        let [sum, at_noise] = fold_group(workers, group, seed, |tree, leaves| trees.grow(tree, leaves));
        let masked = at_noise ^ Gf128.pack(mask.iter().map(|&share| share & Block::ONE));
        link.send(&[bytes_of(&seed), bytes_of(&masked)].concat())?;
        link.flush()?;
        let mut expected = Secrets::zeroed(size_of::<Digest>());
        expected.copy_from_slice(&answer(self.stream, group, sum ^ Gf128.pack(mask.iter().copied())).0);
        Ok(Challenged { trees, answer: link.defer(expected.len()), expected })
    }

    fn settle(&self, link: &mut Link, group: Challenged) -> Result<Settled> {
        let mut answer = [0u8; size_of::<Digest>()];
        link.collect(group.answer, &mut answer)?;
        require_equal(&group.expected, &answer, Check::NoiseTrees)?;
        Ok(Settled(group.trees))
    }

    fn scratch(&self, _: usize) {}

    fn expand(group: &Settled, tree: usize, (): &mut (), rows: Rows<Block>, out: &mut [Block]) {
        group.0.grow(tree, out);
        rows.add_to(out, add_row);
    }
}
