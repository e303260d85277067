//! The hashes of many leaves of one length, which grow side by side.

use bytemuck::{Pod, Zeroable};

use super::Digest;
use super::merkle::LEAF;
use crate::error::Result;
use crate::secret::{SecretPages, Secrets};
use crate::simd::sha256::{INITIAL_STATE, TOGETHER, compress};
use crate::workers::Workers;

/// Leaves that one thread takes at a time.
const CHUNK: usize = 256;

/// The hash of one leaf so far.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Leaf {
    words: [u32; 8],
    len: u64,
    /// What has not yet filled a block.
    rest: [u8; 64],
}

/// Some bytes, how far apart the leaves' shares of them start, and how long those are.
type Part<'a> = (&'a [u8], usize, usize);

impl Leaf {
    /// Shares `bytes` out equally among some of the leaves, in order.
    pub(crate) fn extend(leaves: &mut [Self], bytes: &[u8]) {
        Self::absorb(leaves, 0, &[(bytes, bytes.len() / leaves.len(), bytes.len() / leaves.len())]);
    }

    /// The first of `leaves` takes the share with the number `first`.
    fn absorb(leaves: &mut [Self], first: usize, parts: &[Part]) {
        let (before, added) = (leaves[0].len as usize % 64, parts.iter().map(|part| part.2).sum::<usize>());
        let whole = (before + added) / 64;
        let mut blocks = Secrets::<[u8; 64]>::zeroed(TOGETHER * (whole + 1));
        let mut states = [INITIAL_STATE; TOGETHER];
        for (start, group) in (first..).step_by(TOGETHER).zip(leaves.chunks_mut(TOGETHER)) {
            for ((share, leaf), blocks) in (start..).zip(&*group).zip(blocks.chunks_mut(whole + 1)) {
                blocks[0] = leaf.rest;
                let mut free = &mut blocks.as_flattened_mut()[before..];
                for &(bytes, stride, len) in parts {
                    let now;
                    (now, free) = free.split_at_mut(len);
                    now.copy_from_slice(&bytes[share * stride..][..len]);
                }
                states[share - start] = leaf.words;
            }
            compress(&mut states, &blocks, whole, group.len());
            for ((leaf, &words), blocks) in group.iter_mut().zip(&states).zip(blocks.chunks(whole + 1)) {
                *leaf = Self { words, len: leaf.len + added as u64, rest: blocks[whole] };
            }
        }
    }
}

/// It gives the digests of [`merkle::leaf`](super::merkle::leaf).
pub(crate) struct Leaves(SecretPages<Leaf>);

impl Leaves {
    /// One leaf for each `salt_len` bytes of `salts`.
    pub(crate) fn new(salts: &[u8], salt_len: usize, workers: &Workers) -> Result<Self> {
        let mut leaves = SecretPages::<Leaf>::zeroed(salts.len() / salt_len)?;
        let domain = [&(LEAF.len() as u64).to_le_bytes(), LEAF.as_bytes()].concat();
        workers.each_chunk(&mut leaves, CHUNK, |first, leaves| {
            leaves.iter_mut().for_each(|leaf| leaf.words = INITIAL_STATE);
            Leaf::absorb(leaves, first, &[(&domain, 0, domain.len()), (salts, salt_len, salt_len)]);
        });
        Ok(Self(leaves))
    }

    /// To be [extended](Leaf::extend), all by as much.
    pub(crate) fn each(&mut self) -> &mut [Leaf] {
        &mut self.0
    }

    /// Each of `parts` is shared out equally among the leaves, in order.
    pub(crate) fn extend<'a>(&mut self, parts: impl Iterator<Item = &'a [u8]>, workers: &Workers) {
        let parts: Vec<_> =
            parts.map(|part| (part, part.len() / self.0.len(), part.len() / self.0.len())).collect();
        workers.each_chunk(&mut self.0, CHUNK, |first, leaves| Leaf::absorb(leaves, first, &parts));
    }

    pub(crate) fn finish(mut self, workers: &Workers) -> Vec<Digest> {
        let len = self.0[0].len;
        let zeros = vec![0; ((len + 9).next_multiple_of(64) - len - 9) as usize];
        let padding = [&[0x80], &zeros[..], &(8 * len).to_be_bytes()].concat();
        workers.each_chunk(&mut self.0, CHUNK, |_, leaves| {
            Leaf::absorb(leaves, 0, &[(&padding, 0, padding.len())])
        });
        self.0.iter().map(|leaf| Digest(bytemuck::cast(leaf.words.map(u32::to_be_bytes)))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symmetric::merkle::leaf;
    use crate::testing::blocks;

    #[test]
    fn leaves_that_grow_in_any_steps_have_the_hashes_of_whole_ones() {
        let (random, workers) = (blocks(1, 1 << 14), Workers::new(2.try_into().unwrap()).unwrap());
        let bytes: &[u8] = bytemuck::cast_slice(&random);
        for (count, len) in (0..150).map(|len| (1 + len % 37, len)).chain([(601, 300)]) {
            let lens = [16, len, 32, 64];
            let parts = [0, 1, 2, 3].map(|i| &bytes[i..][..count * lens[i]]);
            let mut leaves = Leaves::new(parts[0], 16, &workers).unwrap();
            leaves.extend(parts[1..3].iter().copied(), &workers);
            Leaf::extend(leaves.each(), parts[3]);
            let whole = |j: usize| [1, 2, 3].map(|i| &parts[i][j * lens[i]..][..lens[i]]).concat();
            assert!(
                (0..count).map(|j| leaf(&parts[0][16 * j..][..16], &whole(j))).eq(leaves.finish(&workers))
            );
        }
    }
}
