//! The party that knows `Δ` and every leaf.

use super::{Parameters, add_row, answer, fold_group, tree};
use crate::channel::Link;
use crate::error::Result;
use crate::field::TagField;
use crate::field::gf128::Gf128;
use crate::ot::softspoken;
use crate::secret::Secrets;
use crate::simd::Block;
use crate::symmetric::Digest;
use crate::vole::ladder::{Group, Keys, MAX_DEPTH, Party, Rows};
use crate::workers::Workers;

pub(crate) struct Verifier {
    base: softspoken::Verifier,
    stream: Digest,
}

impl Verifier {
    pub(crate) fn start(link: &mut Link, stream: Digest, parameters: Parameters) -> Result<Self> {
        Ok(Self { base: softspoken::Verifier::start(link, stream, parameters.base)?, stream })
    }
}

impl Keys for Verifier {
    fn delta(&self) -> Block {
        self.base.delta()
    }
}

pub(crate) struct Trees {
    group: Group,
    keys: Vec<Block>,
    roots: Secrets<Block>,
    /// `Δ`, and the key of the check's mask.
    secrets: Secrets<Block>,
}

impl Trees {
    /// Returns the sums of the levels' left halves.
    fn grow(&self, tree: usize, leaves: &mut [Block]) -> [Block; MAX_DEPTH] {
        let mut left_sums = [Block::ZERO; MAX_DEPTH];
        tree::grow(
            self.keys[tree],
            self.roots[tree],
            self.secrets[0],
            &mut left_sums[..self.group.depth],
            leaves,
        );
        left_sums
    }
}

impl Party for Verifier {
    type Item = Block;
    type Opened = Trees;
    type Challenged = Trees;
    type Settled = Trees;
    type Scratch = ();

    const BASE_GRANULE: usize = softspoken::GRANULE;

    fn extend_base(&mut self, link: &mut Link, out: &mut [Block]) -> Result<()> {
        self.base.extend(link, out)
    }

    fn open(&mut self, link: &mut Link, workers: &Workers, group: Group, inputs: &[Block]) -> Result<Trees> {
        let (pads, mask) = inputs.split_at(group.trees * group.depth);
        let mut secrets = Secrets::zeroed(2);
        secrets.copy_from_slice(&[self.delta(), Gf128.pack(mask.iter().copied())]);
        let trees = Trees {
            group,
            keys: group.hash_keys(self.stream),
            roots: Secrets::random(group.trees)?,
            secrets,
        };
        let parts = workers.map_ranges(group.trees, |range| {
            let mut message = Vec::with_capacity(range.len() * group.depth);
            Secrets::with_scratch(1 << group.depth, |leaves| {
                for tree in range {
                    let pads = &pads[tree * group.depth..][..group.depth];
                    message.extend(trees.grow(tree, leaves).iter().zip(pads).map(|(&sum, &pad)| sum ^ pad));
                }
            });
            message
        });
        link.send(&parts.concat())?;
        link.flush()?;
        Ok(trees)
    }

    fn challenge(&self, link: &mut Link, workers: &Workers, trees: Trees) -> Result<Trees> {
        let (seed, masked_noise) = (link.receive()?, link.receive()?);
        let [sum, _] = fold_group(workers, trees.group, seed, |tree, leaves| _ = trees.grow(tree, leaves));
        // Only a hash goes out: a prover that lied about the noise would read Δ from the sum.
        let sum = sum ^ trees.secrets[1] ^ Gf128.mul(masked_noise, self.delta());
        link.send(&answer(self.stream, trees.group, sum).0)?;
        link.flush()?;
        Ok(trees)
    }

    fn settle(&self, _: &mut Link, trees: Trees) -> Result<Trees> {
        Ok(trees)
    }

    fn scratch(&self, _: usize) {}

    fn expand(group: &Trees, tree: usize, (): &mut (), rows: Rows<Block>, out: &mut [Block]) {
        group.grow(tree, out);
        rows.add_to(out, add_row);
    }
}
