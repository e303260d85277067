//! The party that knows `Δ` and every leaf.

use super::leaves::Leaves;
use super::{Pads, Parameters, commitment, ot_count, ot_stream, tree};
use crate::channel::Link;
use crate::error::{Check, Result};
use crate::field::PrimeTags;
use crate::ot::softspoken;
use crate::secret::{Secrets, require_equal, wipe};
use crate::simd::Block;
use crate::symmetric::{Digest, Seed};
use crate::vole::copee;
use crate::vole::ladder::{Group, Keys, MAX_DEPTH, Party, Rows};
use crate::workers::Workers;

pub(crate) struct Verifier<F: PrimeTags> {
    field: F,
    base: copee::Verifier<F>,
    parameters: Parameters,
    /// Started with the first tree, so that a small proof does not pay for its base OTs.
    ots: Option<softspoken::Verifier>,
    stream: Digest,
}

impl<F: PrimeTags> Verifier<F> {
    pub(crate) fn start(field: &F, link: &mut Link, stream: Digest, parameters: Parameters) -> Result<Self> {
        let base = copee::Verifier::start(field, link, stream, parameters.base)?;
        Ok(Self { field: field.clone(), base, parameters, ots: None, stream })
    }
}

impl<F: PrimeTags> Keys for Verifier<F> {
    fn delta(&self) -> F::Tag {
        self.base.delta()
    }
}

pub(crate) struct Trees<F: PrimeTags> {
    field: F,
    group: Group,
    keys: Vec<Block>,
    roots: Secrets<Block>,
    /// The key of the check's mask.
    mask: Secrets<F::Tag>,
}

/// Trees whose check lacks only the prover's opening.
pub(crate) struct Answered<F: PrimeTags> {
    trees: Trees<F>,
    commitment: [u8; 32],
    sum: Vec<u8>,
}

impl<F: PrimeTags> Trees<F> {
    /// Returns the sums of both sides of each level.
    fn grow(&self, tree: usize, leaves: &mut Leaves<F>) -> [[Block; 2]; MAX_DEPTH] {
        let sums = self.grow_blocks(tree, leaves);
        leaves.convert(self.keys[tree]);
        sums
    }

    fn grow_blocks(&self, tree: usize, leaves: &mut Leaves<F>) -> [[Block; 2]; MAX_DEPTH] {
        let mut sums = [[Block::ZERO; 2]; MAX_DEPTH];
        tree::grow(self.keys[tree], self.roots[tree], &mut sums[..self.group.depth], &mut leaves.blocks);
        sums
    }
}

impl<F: PrimeTags> Party for Verifier<F> {
    type Item = F::Tag;
    type Opened = Trees<F>;
    type Challenged = Answered<F>;
    type Settled = Trees<F>;
    type Scratch = Leaves<F>;

    const BASE_GRANULE: usize = 1;

    fn extend_base(&mut self, link: &mut Link, out: &mut [F::Tag]) -> Result<()> {
        self.base.extend(link, out)
    }

    fn open(
        &mut self,
        link: &mut Link,
        workers: &Workers,
        group: Group,
        inputs: &[F::Tag],
    ) -> Result<Trees<F>> {
        let extension = match self.ots.take() {
            Some(extension) => extension,
            None => softspoken::Verifier::start(link, ot_stream(self.stream), self.parameters.ots)?,
        };
        let (extension, mut ots) = (self.ots.insert(extension), Secrets::zeroed(ot_count(group)));
        extension.extend(link, &mut ots)?;
        let (field, ot_delta) = (&self.field, extension.delta());

        let (mut noise, mut corrections) =
            (Secrets::zeroed(group.trees), vec![0; field.corrections_len(group.trees)]);
        noise.copy_from_slice(&inputs[..group.trees]);
        link.receive_into(&mut corrections)?;
        field.apply_corrections(&corrections, self.base.delta(), &mut noise)?;

        let mut mask = Secrets::zeroed(1);
        mask[0] = field.pack(inputs[group.trees..].iter().copied());
        let (keys, roots) = (group.hash_keys(self.stream), Secrets::random(group.trees)?);
        let (trees, pads) =
            (Trees { field: field.clone(), group, keys, roots, mask }, Pads::new(self.stream, group));
        let parts = workers.map_ranges(group.trees, |range| {
            let (mut leaves, mut sealed, mut offsets) =
                (Leaves::new(field, group.depth), Vec::new(), Vec::new());
            for tree in range {
                for (i, &[left, right]) in
                    (tree * group.depth..).zip(&trees.grow(tree, &mut leaves)[..group.depth])
                {
                    let pair = [left ^ pads.of(i, ots[i]), right ^ pads.of(i, ots[i] ^ ot_delta)];
                    sealed.extend_from_slice(bytemuck::bytes_of(&pair));
                }
                field.encode_tag(field.sub(noise[tree], field.total(&leaves.tags)), &mut offsets);
            }
            (sealed, offsets)
        });
        let (sealed, offsets): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        link.send(&[sealed, offsets].concat().concat())?;
        link.flush().map(|()| trees)
    }

    fn challenge(&self, link: &mut Link, workers: &Workers, trees: Trees<F>) -> Result<Answered<F>> {
        let (field, mut masked_noise) = (&self.field, vec![0; self.field.tag_len()]);
        let seed: Seed = link.receive()?;
        link.receive_into(&mut masked_noise)?;
        let (commitment, masked_noise) = (link.receive()?, field.decode_tag(&masked_noise)?);
        let mut parts = workers.map_ranges(trees.group.trees, |range| {
            let mut leaves = Leaves::new(field, trees.group.depth);
            range.fold(field.zero(), |sum, tree| {
                trees.grow(tree, &mut leaves);
                field.add(sum, leaves.fold(seed.stream(tree as u64)))
            })
        });
        let (noise, mut sum) = (field.add(trees.mask[0], field.mul(masked_noise, self.delta())), Vec::new());
        field.encode_tag(field.sub(field.total(&parts), noise), &mut sum);
        wipe(&mut parts);
        link.send(&sum)?;
        link.flush().map(|()| Answered { trees, commitment, sum })
    }

    fn settle(&self, link: &mut Link, group: Answered<F>) -> Result<Trees<F>> {
        let expected = commitment(self.stream, group.trees.group, link.receive()?, &group.sum);
        require_equal(&expected.0, &group.commitment, Check::TreeOpenings).map(|()| group.trees)
    }

    fn scratch(&self, depth: usize) -> Leaves<F> {
        Leaves::new(&self.field, depth)
    }

    fn expand(group: &Trees<F>, tree: usize, leaves: &mut Leaves<F>, rows: Rows<F::Tag>, out: &mut [F::Tag]) {
        group.grow_blocks(tree, leaves);
        leaves.convert_into(group.keys[tree], out);
        rows.add_to(
            out,
            #[inline(always)]
            |key, others| group.field.add_eleven_tags(key, others),
        );
        group.field.tighten(out);
    }
}
