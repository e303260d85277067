//! All-but-one OTs, from Roy, "SoftSpokenOT" (Crypto 2022).
//!
//! For a *digit* of `k` bits the prover grows a tree of `2^k` seeds. Through `k` base OTs the
//! verifier learns all but the one that its secret digit names. The *seed tree check* holds the
//! prover to one set of seeds, whatever the digit. No branch or index depends on a digit.

use super::base;
use crate::channel::Link;
use crate::error::{Check, Result};
use crate::secret::{Secrets, require_equal};
use crate::simd::Block;
use crate::symmetric::{Digest, Hasher};

/// The prover's side, for digits of these numbers of bits: the seeds of each in turn.
pub(crate) fn plant(link: &mut Link, stream: Digest, widths: &[usize]) -> Result<Secrets<Block>> {
    let pads = base::send(link, stream, widths.iter().sum())?;
    let mut seeds = Secrets::zeroed(widths.iter().map(|width| 1 << width).sum());
    let (mut later_pads, mut later_seeds) = (&pads[..], &mut seeds[..]);
    for (digit, &width) in widths.iter().enumerate() {
        let tree = SeedTree { stream, digit };
        let (pads, nodes);
        (pads, later_pads) = later_pads.split_at(width);
        (nodes, later_seeds) = later_seeds.split_at_mut(1 << width);
        nodes[..2].copy_from_slice(&pads[0]);
        for (level, pads) in pads.iter().enumerate().skip(1) {
            let parents = 1 << level;
            tree.grow_level(nodes, parents);
            let side =
                |i: usize| nodes[i * parents..][..parents].iter().fold(pads[i], |sum, &node| sum ^ node);
            link.send(&[side(0), side(1)])?;
        }
        let prints = tree.split_leaves(nodes);
        link.send(&sum_prints(&prints))?;
        link.send(&hash_prints(&prints).0)?;
    }
    link.flush().map(|()| seeds)
}

/// The verifier's side: the same seeds, but that each of `digits` names a meaningless one.
pub(crate) fn puncture(
    link: &mut Link,
    stream: Digest,
    widths: &[usize],
    digits: &[u8],
) -> Result<Secrets<Block>> {
    // On each level it learns the side that the path to the unknown seed does not take.
    let mut choices = Secrets::zeroed(widths.iter().sum());
    let sides =
        widths.iter().zip(digits).flat_map(|(&width, digit)| (0..width).map(move |i| !digit >> i & 1));
    choices.iter_mut().zip(sides).for_each(|(choice, side)| *choice = side);
    let pads = base::receive(link, stream, &choices)?;
    let mut seeds = Secrets::zeroed(widths.iter().map(|width| 1 << width).sum());
    let (mut later_pads, mut later_seeds) = (&pads[..], &mut seeds[..]);
    for (digit, (&width, &hole)) in widths.iter().zip(digits).enumerate() {
        let tree = SeedTree { stream, digit };
        let (pads, nodes);
        (pads, later_pads) = later_pads.split_at(width);
        (nodes, later_seeds) = later_seeds.split_at_mut(1 << width);
        rebuild_tree(link, tree, hole.into(), pads, nodes)?;
        check_tree(link, hole.into(), tree.split_leaves(nodes))?;
    }
    Ok(seeds)
}

/// The hashes of one digit's seed tree. Each takes the node's place, so that one guess at a hidden
/// node cannot be tested against all of them at once.
#[derive(Clone, Copy)]
struct SeedTree {
    stream: Digest,
    digit: usize,
}

impl SeedTree {
    fn hash(self, domain: &str, place: usize, node: Block) -> [Block; 2] {
        Hasher::new(domain).with(self.stream.0).with([self.digit as u16, place as u16]).with(node).blocks()
    }

    /// Replaces the first `parents` nodes by their children: those of `j` are `j` and `j + parents`.
    fn grow_level(self, nodes: &mut [Block], parents: usize) {
        for j in 0..parents {
            [nodes[j], nodes[j + parents]] = self.hash("amalgam/seed-tree", parents + j, nodes[j]);
        }
    }

    /// Replaces each leaf by its seed, and returns a collision-resistant fingerprint of each.
    fn split_leaves(self, leaves: &mut [Block]) -> Secrets<[Block; 2]> {
        let mut prints = Secrets::zeroed(leaves.len());
        for (j, leaf) in leaves.iter_mut().enumerate() {
            prints[j] = self.hash("amalgam/seed-tree/print", j, *leaf);
            *leaf = self.hash("amalgam/seed-tree/seed", j, *leaf)[0];
        }
        prints
    }
}

fn sum_prints(prints: &[[Block; 2]]) -> [Block; 2] {
    prints.iter().fold([Block::ZERO; 2], |sum, print| [sum[0] ^ print[0], sum[1] ^ print[1]])
}

fn hash_prints(prints: &[[Block; 2]]) -> Digest {
    Hasher::new("amalgam/seed-tree/check").framed(bytemuck::cast_slice(prints)).digest()
}

/// Fills in every leaf but number `hole`, which gets a meaningless value.
fn rebuild_tree(
    link: &mut Link,
    tree: SeedTree,
    hole: usize,
    pads: &[Block],
    nodes: &mut [Block],
) -> Result<()> {
    nodes[..2].fill(pads[0]);
    for (level, &pad) in pads.iter().enumerate().skip(1) {
        let parents = 1 << level;
        tree.grow_level(nodes, parents);
        let [left, right]: [Block; 2] = link.receive()?;
        let sibling = (hole ^ parents) & (2 * parents - 1);
        // The sibling is all that is wrong on its side, so the side's sum shows by how much.
        let mut error = pad ^ left ^ ((left ^ right) & Block::mask(sibling & parents != 0));
        for (j, &node) in nodes[..2 * parents].iter().enumerate() {
            error ^= node & Block::mask((j ^ sibling) & parents == 0);
        }
        for (j, node) in nodes[..2 * parents].iter_mut().enumerate() {
            *node ^= error & Block::mask(j == sibling);
        }
    }
    Ok(())
}

/// The sum of all fingerprints gives the missing one; their hash then binds the prover to all.
fn check_tree(link: &mut Link, hole: usize, mut prints: Secrets<[Block; 2]>) -> Result<()> {
    let (sum, hash): ([Block; 2], [u8; 32]) = (link.receive()?, link.receive()?);
    let error = sum_prints(&[sum, sum_prints(&prints)]);
    for (j, print) in prints.iter_mut().enumerate() {
        *print = sum_prints(&[*print, error.map(|half| half & Block::mask(j == hole))]);
    }
    require_equal(&hash_prints(&prints).0, &hash, Check::SeedTrees)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{HANDSHAKE, assert_distinct};

    #[test]
    fn one_node_has_other_children_in_each_place() {
        let mut children = Vec::new();
        for (digit, parents) in (0..2).flat_map(|digit| [2, 4, 8].map(|parents| (digit, parents))) {
            let mut nodes = vec![Block::ONE; 2 * parents];
            SeedTree { stream: HANDSHAKE, digit }.grow_level(&mut nodes, parents);
            children.extend(nodes);
        }
        assert_distinct(&children);
    }
}
