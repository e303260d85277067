//! The arithmetic of demand: which stages an order needs, and how much of each.
//!
//! Level 0 is the base protocol and level `i` is stage `i - 1`. A stage takes its first table, and
//! whatever its trees and their checks consume, from the level below.

use super::lpn;

/// The leaves of the trees that share one check.
const GROUP_LEAVES: usize = 1 << 18;

/// A field's stages, and what they cost.
#[derive(Clone, Copy)]
pub(super) struct Recipe {
    pub(super) stages: &'static [lpn::Parameters],
    /// The most correlations that the base protocol makes and checks at once.
    pub(super) base_batch: usize,
    /// The base protocol's traffic for one correlation.
    pub(super) base_bits: u64,
    /// A tree's traffic for each of its levels, and beside that.
    pub(super) level_bits: u64,
    pub(super) tree_bits: u64,
    /// The correlations that a tree of a given depth consumes.
    pub(super) tree_inputs: fn(usize) -> usize,
    /// The correlations that mask the check of one group.
    pub(super) check_inputs: usize,
}

/// What has been ordered from each level of one stream. Both parties hold the same plan.
#[derive(Clone)]
pub(crate) struct Plan {
    pub(super) recipe: Recipe,
    /// The level that serves the proof.
    pub(super) top: usize,
    /// Outputs ordered from each level.
    pub(super) ordered: Vec<u64>,
    base_batches: u64,
    groups: u64,
}

pub(super) fn group_trees(stage: lpn::Parameters) -> usize {
    (GROUP_LEAVES / stage.leaves()).max(1)
}

impl Plan {
    pub(super) fn new(recipe: Recipe) -> Self {
        Self { recipe, top: 0, ordered: vec![0; recipe.stages.len() + 1], base_batches: 0, groups: 0 }
    }

    /// The plan after an order of `count` more, served by the level that sends least. A stream
    /// never climbs down again.
    pub(crate) fn after(&self, count: u64) -> Self {
        let served_by = |top| {
            let mut plan = Self { top, ..self.clone() };
            plan.order(top, count);
            plan
        };
        let higher = (self.top + 1..self.ordered.len()).map(served_by);
        higher
            .fold(served_by(self.top), |best, plan| if plan.traffic() < best.traffic() { plan } else { best })
    }

    /// An upper bound on the batches, and so the checks, of the base protocol.
    pub(super) fn base_batches(&self) -> u64 {
        self.base_batches
    }

    /// An upper bound on the groups of trees, and so on their checks.
    pub(super) fn groups(&self) -> u64 {
        self.groups
    }

    /// The correlations that a party holds at once: a base batch with its scratch space, and for each
    /// stage in use two tables and a group of leaves.
    pub(crate) fn held_items(&self) -> u64 {
        let stages = self.recipe.stages[..self.top].iter().map(|stage| 2 * stage.table_len + GROUP_LEAVES);
        4 * self.ordered[0].min(self.recipe.base_batch as u64) + stages.sum::<usize>() as u64
    }

    /// What it holds beside those: a base batch's corrections in four forms, trees in flight, and the
    /// slack of huge pages.
    pub(crate) fn held_bytes(&self) -> u64 {
        let batch = self.ordered[0].min(self.recipe.base_batch as u64);
        4 * batch * self.recipe.base_bits / 8 + ((2 + 12 * self.top as u64) << 20)
    }

    /// The trees that `level` must grow for all that has been ordered from it.
    pub(super) fn trees(&self, level: usize) -> u64 {
        let stage = self.recipe.stages[level - 1];
        let outputs = self.ordered[level].div_ceil(stage.leaves() as u64);
        let tables = outputs.saturating_sub(1) / stage.output_trees() as u64;
        outputs + tables * (stage.trees - stage.output_trees()) as u64
    }

    fn order(&mut self, level: usize, count: u64) {
        if level == 0 {
            self.ordered[0] += count;
            self.base_batches += count.div_ceil(self.recipe.base_batch as u64);
            return;
        }
        let (stage, before) = (self.recipe.stages[level - 1], self.trees(level));
        self.ordered[level] += count;
        let added = self.trees(level) - before;
        let table = if before == 0 && added > 0 { stage.table_len as u64 } else { 0 };
        let trees = added * (self.recipe.tree_inputs)(stage.depth) as u64;
        let groups = added.div_ceil(group_trees(stage) as u64);
        self.groups += groups;
        self.order(level - 1, table + trees + groups * self.recipe.check_inputs as u64);
    }

    /// In bits, leaving out what is the same for every choice.
    fn traffic(&self) -> u128 {
        let stages = self.recipe.stages.iter().zip(1..);
        let bits =
            |stage: &lpn::Parameters| self.recipe.tree_bits + self.recipe.level_bits * stage.depth as u64;
        let trees = stages.map(|(stage, level)| u128::from(self.trees(level)) * u128::from(bits(stage)));
        u128::from(self.ordered[0]) * u128::from(self.recipe.base_bits) + trees.sum::<u128>()
    }
}
