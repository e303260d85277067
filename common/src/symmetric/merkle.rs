//! Merkle trees whose openings share their paths.

use super::{Digest, Hasher, many};
use crate::workers::Workers;

/// A leaf has its own domain, so that no inner node can pass for one.
pub(super) const LEAF: &str = "amalgam/merkle/leaf";
const NODE: &str = "amalgam/merkle/node";

/// Nodes that one thread takes at a time.
const CHUNK: usize = 512;

pub(crate) fn leaf(salt: &[u8], content: &[u8]) -> Digest {
    let mut hasher = Hasher::new(LEAF);
    hasher.update(salt);
    hasher.update(content);
    hasher.digest()
}

/// So many leaves, whose salt and content together are the `len` bytes that `write` makes of each place.
pub(crate) fn leaves(count: usize, len: usize, write: impl Fn(usize, &mut [u8])) -> Vec<Digest> {
    let mut leaves = vec![Digest([0; 32]); count];
    many::digests(LEAF, len, &mut leaves, write);
    leaves
}

/// The level above this one. The last node of a level of odd length moves up as it is.
pub(crate) fn parents(level: &[Digest], workers: &Workers) -> Vec<Digest> {
    let mut parents: Vec<_> = level.iter().step_by(2).copied().collect();
    workers.each_chunk(&mut parents[..level.len() / 2], CHUNK, |start, parents| {
        many::digests(NODE, 64, parents, |i, out| {
            out[..32].copy_from_slice(&level[2 * (start + i)].0);
            out[32..].copy_from_slice(&level[2 * (start + i) + 1].0);
        });
    });
    parents
}

/// An upper bound on how many nodes an opening of so many of the leaves lacks.
pub(crate) fn most_siblings(leaves: usize, opened: usize) -> usize {
    (0..leaves.next_power_of_two().ilog2()).map(|log| opened.min(leaves.div_ceil(2 << log))).sum()
}

fn node(left: Digest, right: Digest) -> Digest {
    Hasher::new(NODE).with([left.0, right.0]).digest()
}

/// The levels, from the leaves up.
pub(crate) struct Tree(Vec<Vec<Digest>>);

impl Tree {
    /// There is at least one leaf.
    pub(crate) fn new(leaves: Vec<Digest>, workers: &Workers) -> Self {
        let above = |level: &Vec<Digest>| (level.len() > 1).then(|| parents(level, workers));
        Self(std::iter::successors(Some(leaves), above).collect())
    }

    pub(crate) fn root(&self) -> Digest {
        self.0[self.0.len() - 1][0]
    }

    pub(crate) fn node(&self, level: usize, place: usize) -> Digest {
        self.0[level][place]
    }

    /// The nodes that [`root`] asks for, given the leaves at these rising places.
    pub(crate) fn siblings(&self, places: &[usize]) -> Vec<Digest> {
        wanted(self.0[0].len(), places).into_iter().map(|(level, place)| self.node(level, place)).collect()
    }
}

/// The level and the place of each node that the paths from these rising places lack, in order.
pub(crate) fn wanted(leaves: usize, places: &[usize]) -> Vec<(usize, usize)> {
    let (mut wanted, known) = (Vec::new(), places.iter().map(|&place| (place, ())).collect());
    climb(
        leaves,
        known,
        |(), ()| (),
        |level, place| {
            wanted.push((level, place));
            Some(())
        },
    );
    wanted
}

/// The root over some leaves, by rising place, and the nodes that [`wanted`] lists.
pub(crate) fn root(leaves: usize, known: Vec<(usize, Digest)>, siblings: &[[u8; 32]]) -> Option<Digest> {
    let mut siblings = siblings.iter();
    climb(leaves, known, node, |_, _| siblings.next().copied().map(Digest))
}

fn climb<T: Copy>(
    mut len: usize,
    mut known: Vec<(usize, T)>,
    join: impl Fn(T, T) -> T,
    mut sibling: impl FnMut(usize, usize) -> Option<T>,
) -> Option<T> {
    for level in 0..len.next_power_of_two().ilog2() as usize {
        let parent = |children: &[(usize, T)]| {
            let parent = match *children {
                [(_, left), (_, right)] => join(left, right),
                [(place, right), ..] if place % 2 == 1 => join(sibling(level, place - 1)?, right),
                [(place, left), ..] if place + 1 < len => join(left, sibling(level, place + 1)?),
                _ => children[0].1,
            };
            Some((children[0].0 / 2, parent))
        };
        known = known.chunk_by(|a, b| a.0 / 2 == b.0 / 2).map(parent).collect::<Option<_>>()?;
        len = len.div_ceil(2);
    }
    known.first().map(|&(_, root)| root)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_of_any_length_have_the_same_hashes_when_made_together() {
        crate::testing::at_every_level(|| {
            for len in 0..200 {
                let content =
                    |place: usize| (0..len).map(|i| (i * (2 * place + 1)) as u8).collect::<Vec<_>>();
                let found = leaves(len % 37, len, |place, out| out.copy_from_slice(&content(place)));
                assert!((0..len % 37).map(|place| leaf(&[], &content(place))).eq(found));
            }
        });
    }

    #[test]
    fn any_leaves_open_to_the_root_and_no_others_do() {
        for len in 1..10usize {
            let leaves: Vec<_> = (0..len).map(|i| leaf(&[0], &[i as u8])).collect();
            let tree = Tree::new(leaves.clone(), &Workers::default());
            for subset in 1..1 << len {
                let places: Vec<_> = (0..len).filter(|i| subset >> i & 1 == 1).collect();
                let siblings: Vec<_> = tree.siblings(&places).iter().map(|node| node.0).collect();
                let mut known: Vec<_> = places.iter().map(|&place| (place, leaves[place])).collect();
                assert_eq!(root(len, known.clone(), &siblings), Some(tree.root()));
                assert!(places.len() < len || siblings.is_empty());
                known[places.len() / 2].1 = leaf(&[1], &[0]);
                assert_ne!(root(len, known, &siblings), Some(tree.root()));
            }
        }
    }
}
