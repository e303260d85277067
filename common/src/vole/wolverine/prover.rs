//! The party that knows the noise, and where it is.

use bytemuck::{bytes_of, cast_slice, cast_slice_mut};

use super::leaves::Leaves;
use super::{Pads, Parameters, commitment, ot_count, ot_stream, tree};
use crate::channel::{Link, Ticket};
use crate::error::{Check, Result};
use crate::field::{Field, Prime, PrimeTags, Value};
use crate::ot::softspoken;
use crate::secret::{Secrets, require_equal, wipe};
use crate::simd::{Block, Kernel, Level, Simd};
use crate::symmetric::{Digest, Prg, Seed};
use crate::vole::copee;
use crate::vole::ladder::{Group, Party, Rows};
use crate::workers::Workers;

pub(crate) struct Prover<F: PrimeTags> {
    field: F,
    base: copee::Prover<F>,
    parameters: Parameters,
    /// Started with the first tree, so that a small proof does not pay for its base OTs.
    ots: Option<softspoken::Prover>,
    stream: Digest,
}

impl<F: PrimeTags> Prover<F> {
    pub(crate) fn start(field: &F, link: &mut Link, stream: Digest, parameters: Parameters) -> Result<Self> {
        let base = copee::Prover::start(field, link, stream, parameters.base)?;
        Ok(Self { field: field.clone(), base, parameters, ots: None, stream })
    }

    /// Uniform values other than zero.
    fn noise(&self, count: usize) -> Result<Secrets<Value<F>>> {
        let (base, mut noise, mut filled) = (self.field.base(), Secrets::zeroed(count), 0);
        while filled < count {
            let mut drawn = Secrets::zeroed(count - filled);
            base.sample(&Secrets::random(drawn.len() * F::Base::SAMPLE_BLOCKS)?, &mut drawn);
            for &value in drawn.iter().filter(|&&value| value != base.zero()) {
                noise[filled] = value;
                filled += 1;
            }
        }
        Ok(noise)
    }
}

pub(crate) struct Opened<F: PrimeTags> {
    group: Group,
    ots: Secrets<Block>,
    /// The noise of each tree, and then the check's mask.
    shares: Secrets<F::Share>,
    trees: Ticket,
}

pub(crate) struct Challenged<F: PrimeTags> {
    trees: Settled<F>,
    salt: Secrets<Block>,
    expected: Secrets<u8>,
    answer: Ticket,
}

/// Trees. They are handed out only once they have passed their check.
pub(crate) struct Settled<F: PrimeTags> {
    field: F,
    group: Group,
    keys: Vec<Block>,
    paths: Secrets<u64>,
    side_sums: Secrets<Block>,
    /// For each tree, the bits that turn the leaf at the end of the path into the noisy share.
    patches: Secrets<F::Share>,
}

impl<F: PrimeTags> Settled<F> {
    fn grow(&self, tree: usize, leaves: &mut Leaves<F>) {
        let depth = self.group.depth;
        tree::regrow(
            self.keys[tree],
            self.paths[tree],
            &self.side_sums[tree * depth..][..depth],
            &mut leaves.blocks,
        );
        leaves.convert(self.keys[tree]);
    }

    /// Completes a tree from its noise and the verifier's `offset`. Returns its patch, its
    /// `Σ χ·tag` and its `χ_α·β`.
    fn fold(
        &self,
        tree: usize,
        prg: Prg,
        noise: F::Share,
        offset: F::Tag,
        leaves: &mut Leaves<F>,
    ) -> (F::Share, [F::Tag; 2]) {
        let (field, path) = (&self.field, self.paths[tree]);
        self.grow(tree, leaves);
        let missing = field.sub(field.sub(field.tag(noise), offset), field.total(&leaves.tags));
        let (sum, blank) = (leaves.fold(prg), leaves.blank(self.keys[tree]));
        let pair = leaves.coefficients.get(field, prg, path as usize & !1, 2);
        let at_noise =
            field.add(pair[0], field.scale(field.sub(pair[1], pair[0]), field.base().integer(path & 1)));

        let mut patch = [F::share(field.add(blank, missing), field.value(noise))];
        let before = F::share(blank, field.base().zero());
        cast_slice_mut::<_, u8>(&mut patch)
            .iter_mut()
            .zip(bytes_of(&before))
            .for_each(|(byte, before)| *byte ^= before);
        (patch[0], [field.add(sum, field.mul(at_noise, missing)), field.scale(at_noise, field.value(noise))])
    }
}

/// Makes shares of zero from `tags`, and adds the bits of `patch` to the one at `path`.
struct Patch<'a, F: PrimeTags> {
    tags: &'a [F::Tag],
    path: u64,
    patch: F::Share,
    out: &'a mut [F::Share],
}

impl<F: PrimeTags> Kernel for Patch<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        let patch = [self.patch];
        for (i, (out, &tag)) in (0u64..).zip(self.out.iter_mut().zip(self.tags)) {
            let mask = std::hint::select_unpredictable(i == self.path, u64::MAX, 0);
            let mut share = [F::share(tag, bytemuck::Zeroable::zeroed())];
            for (word, patch) in
                cast_slice_mut::<_, u64>(&mut share).iter_mut().zip(cast_slice::<_, u64>(&patch))
            {
                *word ^= patch & mask;
            }
            *out = share[0];
        }
    }
}

impl<F: PrimeTags> Party for Prover<F> {
    type Item = F::Share;
    type Opened = Opened<F>;
    type Challenged = Challenged<F>;
    type Settled = Settled<F>;
    type Scratch = Leaves<F>;

    const BASE_GRANULE: usize = 1;

    fn extend_base(&mut self, link: &mut Link, out: &mut [F::Share]) -> Result<()> {
        self.base.extend(link, out)
    }

    fn open(&mut self, link: &mut Link, _: &Workers, group: Group, inputs: &[F::Share]) -> Result<Opened<F>> {
        let extension = match self.ots.take() {
            Some(extension) => extension,
            None => softspoken::Prover::start(link, ot_stream(self.stream), self.parameters.ots)?,
        };
        let mut ots = Secrets::zeroed(ot_count(group));
        self.ots.insert(extension).extend(link, &mut ots)?;

        let (field, mut shares) = (&self.field, Secrets::zeroed(inputs.len()));
        shares.copy_from_slice(inputs);
        for (share, &noise) in shares.iter_mut().zip(self.noise(group.trees)?.iter()) {
            *share = field.with_value(*share, noise);
        }
        let mut corrections = vec![0; field.corrections_len(group.trees)];
        field.encode_corrections(&inputs[..group.trees], &shares[..group.trees], &mut corrections);
        link.send(&corrections)?;
        link.flush()?;
        let trees = link.defer(group.trees * (group.depth * size_of::<[Block; 2]>() + field.tag_len()));
        Ok(Opened { group, ots, shares, trees })
    }

    fn challenge(&self, link: &mut Link, workers: &Workers, opened: Opened<F>) -> Result<Challenged<F>> {
        let (field, group, levels) = (&self.field, opened.group, opened.group.trees * opened.group.depth);
        let mut message = vec![0u8; levels * size_of::<[Block; 2]>() + group.trees * field.tag_len()];
        link.collect(opened.trees, &mut message)?;
        let (sealed, offsets) = message.split_at(levels * size_of::<[Block; 2]>());
        let offsets = offsets
            .chunks(field.tag_len())
            .map(|bytes| field.decode_tag(bytes))
            .collect::<Result<Vec<_>>>()?;

        // An OT's value says which side's sum its pad opens. The path takes the other side.
        let (pads, mut side_sums) = (Pads::new(self.stream, group), Secrets::zeroed(levels));
        for (i, (&sealed, &ot)) in sealed.as_chunks::<32>().0.iter().zip(opened.ots.iter()).enumerate() {
            let [left, right]: [Block; 2] = bytemuck::cast(sealed);
            side_sums[i] = pads.of(i, ot) ^ left ^ ((left ^ right) & Block::mask(ot.lowest_bit()));
        }
        let (keys, paths) = (group.hash_keys(self.stream), group.paths(&opened.ots));
        let mut trees =
            Settled { field: field.clone(), group, keys, paths, side_sums, patches: Secrets::zeroed(0) };

        let (seed, salt) = (crate::secret::random::<Seed>()?, Secrets::random(1)?);
        let mut parts = workers.map_ranges(group.trees, |range| {
            let mut leaves = Leaves::new(field, group.depth);
            let fold = |tree| {
                trees.fold(tree, seed.stream(tree as u64), opened.shares[tree], offsets[tree], &mut leaves)
            };
            range.map(fold).unzip::<_, _, Vec<_>, Vec<_>>()
        });
        let [mask, mask_tag] = field.pack_shares(&opened.shares[group.trees..]);
        let (mut sum, mut at_noise) = (field.sub(field.zero(), mask_tag), field.sub(field.zero(), mask));
        trees.patches = Secrets::zeroed(group.trees);
        let folded = parts.iter().flat_map(|(patches, sums)| patches.iter().zip(sums));
        for (slot, (&patch, sums)) in trees.patches.iter_mut().zip(folded) {
            (*slot, sum, at_noise) = (patch, field.add(sum, sums[0]), field.add(at_noise, sums[1]));
        }
        for (patches, sums) in &mut parts {
            wipe(patches);
            wipe(sums);
        }

        let (mut masked, mut encoded) = (Vec::new(), zeroize::Zeroizing::new(Vec::new()));
        field.encode_tag(at_noise, &mut masked);
        field.encode_tag(sum, &mut encoded);
        let mut expected = Secrets::zeroed(encoded.len());
        expected.copy_from_slice(&encoded);
        link.send(
            &[bytes_of(&seed), &masked, &commitment(self.stream, group, salt[0], &expected).0].concat(),
        )?;
        link.flush()?;
        Ok(Challenged { trees, salt, answer: link.defer(expected.len()), expected })
    }

    fn settle(&self, link: &mut Link, group: Challenged<F>) -> Result<Settled<F>> {
        let mut answer = vec![0u8; group.expected.len()];
        link.collect(group.answer, &mut answer)?;
        require_equal(&group.expected, &answer, Check::NoiseTrees)?;
        link.send(&group.salt)?;
        link.flush().map(|()| group.trees)
    }

    fn scratch(&self, depth: usize) -> Leaves<F> {
        Leaves::new(&self.field, depth)
    }

    fn expand(
        group: &Settled<F>,
        tree: usize,
        leaves: &mut Leaves<F>,
        rows: Rows<F::Share>,
        out: &mut [F::Share],
    ) {
        group.grow(tree, leaves);
        Level::current().run(Patch::<F> {
            tags: &leaves.tags,
            path: group.paths[tree],
            patch: group.patches[tree],
            out,
        });
        rows.add_to(
            out,
            #[inline(always)]
            |share, others| group.field.add_eleven_shares(share, others),
        );
        group.field.tighten(out);
    }
}
