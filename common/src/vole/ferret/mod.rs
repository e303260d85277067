//! Subfield VOLE over bits: Ferret (Yang, Weng, Lan, Zhang and Wang, CCS 2020) on SoftSpokenOT,
//! with the half-trees of Guo et al. (Eurocrypt 2023).
//!
//! For each tree the verifier holds leaves `v`, and the prover the same but for `Δ` added at one
//! secret position `α`. A verifier could send trees that break this for some `α` only, and learn
//! the noise, and so the witness, from what the prover does next. Ferret's check prevents that:
//! for coefficients `χ` of the prover's choice, `Σ χ·v` must differ from the prover's sum by
//! exactly `(Σ χ_α)·Δ`. The prover sends `Σ χ_α` masked by 128 correlations, and the verifier
//! answers with a hash of what the prover's sum must then be.

mod prover;
#[cfg(test)]
mod tests;
mod tree;
mod verifier;

pub(crate) use prover::Prover;
pub(crate) use verifier::Verifier;

use super::ladder::Group;
use super::lpn::{self, LPN_20, LPN_21, LPN_24};
use super::plan::{Plan, Recipe};
use crate::ot::softspoken::{self, SOFTSPOKEN_4, SOFTSPOKEN_8};
use crate::secret::{Secrets, wipe};
use crate::simd::Block;
use crate::soundness::{Soundness, TagSize};
use crate::symmetric::{Digest, Hasher, Seed};
use crate::workers::Workers;

/// The correlations that mask one check: they pack into one element of GF(2^128).
const MASK: usize = 128;

/// A choice of base protocol and stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Parameters {
    base: softspoken::Parameters,
    stages: &'static [lpn::Parameters],
}

/// The table of `lpn-21` stays in the cache, for 0.74 bits a correlation.
const FASTEST: Parameters = Parameters { base: SOFTSPOKEN_4, stages: &[LPN_20, LPN_21] };

/// 0.21 bits a correlation.
const LEANEST: Parameters = Parameters { base: SOFTSPOKEN_8, stages: &[LPN_20, LPN_24] };

/// `Δ` is odd.
pub(crate) const TAG_SIZE: TagSize = TagSize { degree: 128, coefficient_bits: 128.0, delta_bits: 127.0 };

impl Parameters {
    /// Those that compute least, or with `lean` send least.
    pub(crate) fn new(lean: bool) -> Self {
        if lean { LEANEST } else { FASTEST }
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.base.name).chain(self.stages.iter().map(|stage| stage.name))
    }

    /// The plan of a stream from which nothing has been ordered.
    pub(crate) fn plan(self) -> Plan {
        let base_bits = self.base.bits_per_ot();
        Plan::new(Recipe {
            stages: self.stages,
            base_batch: 1 << 16,
            base_bits,
            level_bits: 128,
            tree_bits: 0,
            tree_inputs: |depth| depth,
            check_inputs: MASK,
        })
    }

    /// Only the base protocol has a check that protects the verifier.
    pub(crate) fn add_soundness(self, plan: &Plan, soundness: &mut Soundness) {
        self.base.add_soundness(plan.base_batches(), soundness);
    }
}

#[inline(always)]
fn add_row(sum: &mut Block, entries: [&Block; lpn::ROW_WEIGHT]) {
    *sum = entries.iter().fold(*sum, |sum, &&entry| sum ^ entry);
}

/// Grows each of a group's trees with `grow`, and sums [`tree::fold`] over them.
fn fold_group(
    workers: &Workers,
    group: Group,
    seed: Seed,
    grow: impl Fn(usize, &mut [Block]) + Sync,
) -> [Block; 2] {
    let add = |a: [Block; 2], b: [Block; 2]| [a[0] ^ b[0], a[1] ^ b[1]];
    let mut parts = workers.map_ranges(group.trees, |trees| {
        Secrets::with_scratch(1 << group.depth, |leaves| {
            trees.fold([Block::ZERO; 2], |sums, tree| {
                grow(tree, leaves);
                add(sums, tree::fold(seed.stream(tree as u64), leaves))
            })
        })
    });
    let sums = parts.iter().copied().fold([Block::ZERO; 2], add);
    wipe(&mut parts);
    sums
}

fn answer(stream: Digest, group: Group, sum: Block) -> Digest {
    let hasher = Hasher::new("amalgam/noise-tree/check").with(stream.0);
    hasher.with([group.level as u64, group.first_tree]).with(sum).digest()
}
