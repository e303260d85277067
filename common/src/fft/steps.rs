//! The algorithms, as lists of steps.

/// Something that is done to each *block* of a layer: each `2·half` values, where `half` is `2^layer`.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) layer: u32,
    /// Division by `x^half` plus `x^(2^i)` for each bit `i` that is set here, which leaves the remainder in
    /// the low half and the quotient in the high one. With no bit set, it is butterflies instead.
    pub(super) terms: u32,
}

impl Step {
    fn butterflies(layer: u32) -> Self {
        Self { layer, terms: 0 }
    }

    /// The exponents of the divisor's lower terms. None is above `half / 2`.
    #[inline(always)]
    pub(super) fn exponents(self) -> impl Iterator<Item = usize> {
        let rests = std::iter::successors(Some(self.terms), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| 1 << rest.trailing_zeros())
    }
}

/// From coefficients in the basis of Lin, Chung and Han to values. This is also Gao and Mateer's
/// Aggregate: with the basis taken from its first element on, that needs no bit reversal.
pub(super) fn butterflies(log: u32) -> Vec<Step> {
    (0..log).rev().map(Step::butterflies).collect()
}

/// Algorithm 3. By Lucas's theorem, the vanishing polynomial of `2^layer` points has the term `x^(2^i)`
/// if `layer` has every bit of `i`.
pub(super) fn cantor(log: u32) -> Vec<Step> {
    let division = |layer: u32| {
        let terms = (0..layer).filter(|i| i & layer == *i).map(|i| 1 << i).sum();
        (terms != 0).then_some(Step { layer, terms })
    };
    (0..log).rev().flat_map(|layer| division(layer).into_iter().chain([Step::butterflies(layer)])).collect()
}

/// The expansion at `x^(2^bits) + x` of polynomials whose exponents are the bits `low..high` of a place.
fn expansion(low: u32, high: u32, bits: u32) -> Vec<Step> {
    (low + bits..high).rev().map(|layer| Step { layer, terms: 1 << (layer - bits) }).collect()
}

/// Algorithm 9: a round's Taylor expansions at `x² + x`.
pub(super) fn taylor(round: u32, log: u32) -> Vec<Step> {
    expansion(round, log, 1)
}

/// Algorithms 4 and 5 on Cantor's basis, where nothing is scaled.
pub(super) fn gao_mateer(log: u32) -> Vec<Step> {
    (0..log).flat_map(|round| taylor(round, log)).chain(butterflies(log)).collect()
}

/// From powers of `x` to the basis of Lin, Chung and Han, in O(n log n log log n) additions.
pub(super) fn conversion(log: u32) -> Vec<Step> {
    lch(log).into_iter().filter(|step| step.terms != 0).collect()
}

/// That conversion and the butterflies. Steps on different bits of a place commute, so the high bits have
/// their butterflies first, and no block comes into the cache twice.
pub(super) fn lch(log: u32) -> Vec<Step> {
    /// The vanishing polynomial of `2^bits` points has only two terms where `bits` is a power of two, and
    /// splits the problem.
    fn of_bits(low: u32, high: u32) -> Vec<Step> {
        let Some(bits) = (high - low).saturating_sub(1).checked_ilog2().map(|log| 1 << log) else {
            return (low..high).map(Step::butterflies).collect();
        };
        [expansion(low, high, bits), of_bits(low + bits, high), of_bits(low, low + bits)].concat()
    }
    of_bits(0, log)
}
