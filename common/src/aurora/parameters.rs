//! The sizes of an argument, and what they cost and give (§5 and Appendix B).

use std::ops::RangeInclusive;

use super::FIRST;
use super::oracle::Shape;
use crate::field::Scalar;
use crate::soundness::Soundness;
use crate::symmetric::Transcript;

/// `L` has at most 2^this points.
const MOST_DOMAIN_LOG: u32 = 30;

/// The logarithms of the inverse rates that are tried. A test of degrees needs a rate below a third.
const RATES: RangeInclusive<u32> = 2..=7;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Parameters {
    /// `H` has 2^this points, and `L` the next.
    pub(super) log: u32,
    pub(super) domain_log: u32,
    /// The coefficients of the polynomial that FRI tests.
    pub(super) degree: usize,
    pub(super) queries: usize,
    /// How often each of FRI's layers is halved. The first is the first two oracles.
    pub(super) folds: Vec<u32>,
}

impl Parameters {
    /// The most rows, and the longest witness.
    pub(crate) const MOST_LEN: usize = 1 << 24;

    /// Those with the smallest proof for so many rows or secrets, at a rate of at most `2^-rate_log` if that
    /// is given. `None` if the field is too small for that `security`.
    pub(crate) fn new<F: Scalar>(len: usize, security: u32, rate_log: Option<u32>) -> Option<Self> {
        let least = len.next_power_of_two().ilog2();
        // A small statement is padded until its masks fit.
        let candidates = (least..=least.max(12)).flat_map(|log| {
            let domains = log + RATES.start()..=(log + RATES.end()).min(MOST_DOMAIN_LOG);
            domains.flat_map(move |domain_log| {
                schedules(log).filter_map(move |folds| Self::fitted::<F>(log, domain_log, folds, security))
            })
        });
        let is_fit = |own: &Self| rate_log.is_none_or(|log| own.degree << log <= 1 << own.domain_log);
        candidates.filter(is_fit).min_by_key(Self::likely_bytes::<F>)
    }

    /// With the fewest queries that a cheat passes with a chance of at most `2^-security`, all told.
    fn fitted<F: Scalar>(log: u32, domain_log: u32, folds: Vec<u32>, security: u32) -> Option<Self> {
        let mut own = Self { log, domain_log, degree: 0, queries: security as usize, folds };
        loop {
            own.queries += 1;
            own.degree = ((1 << log) + 2 * own.masks()).next_multiple_of(1 << own.folds.iter().sum::<u32>());
            // With a few bits to spare in the queries, it is the field that falls short.
            if own.degree > 2 << log
                || 3 * own.degree > 1 << domain_log
                || own.query_bits() > f64::from(security + 4)
            {
                return None;
            }
            if own.query_bits() >= security.into() && own.soundness::<F>().bits() >= security {
                return Some(own);
            }
        }
    }

    /// A word at the unique-decoding distance `(1 - ρ)/2` or beyond passes a query with at most the chance
    /// `(1 + ρ)/2`.
    fn query_bits(&self) -> f64 {
        let rate = self.degree as f64 / f64::from(self.domain_log).exp2();
        self.queries as f64 * -((1.0 + rate) / 2.0).log2()
    }

    /// The points of `L`, and the queries.
    #[cfg(any(test, feature = "measure"))]
    pub(crate) fn sizes(&self) -> [usize; 2] {
        [1 << self.domain_log, self.queries]
    }

    /// `b`: the points of `L` that are opened, and so the random coefficients of a mask.
    pub(super) fn masks(&self) -> usize {
        self.queries << self.folds[0]
    }

    /// The first oracle, and the second.
    pub(super) fn oracles(&self) -> [Shape; 2] {
        [("first oracle", FIRST), ("second oracle", 1)].map(|(name, width)| Shape {
            name,
            log: self.domain_log,
            fold: self.folds[0],
            width,
            is_salted: true,
        })
    }

    /// FRI's layers after the first. They show only the masked polynomial, and need no salts.
    pub(super) fn layers(&self) -> impl Iterator<Item = Shape> {
        (1..self.folds.len()).map(|i| Shape {
            name: "folded oracle",
            log: self.domain_log - self.folds[..i].iter().sum::<u32>(),
            fold: self.folds[i],
            width: 1,
            is_salted: false,
        })
    }

    /// The coefficients of FRI's last polynomial, and the points of its domain.
    pub(super) fn last(&self) -> [usize; 2] {
        [self.degree, 1 << self.domain_log].map(|len| len >> self.folds.iter().sum::<u32>())
    }

    fn bytes<F: Scalar>(&self, of_oracle: impl Fn(&Shape) -> usize) -> usize {
        self.oracles().into_iter().chain(self.layers()).map(|shape| of_oracle(&shape)).sum::<usize>()
            + self.last()[0] * F::BYTES
    }

    /// The verifier knows one value in each leaf of a folded oracle.
    fn likely_bytes<F: Scalar>(&self) -> usize {
        self.bytes::<F>(|shape| shape.likely_bytes::<F>(self.queries))
            - self.layers().count() * self.queries * F::BYTES
    }

    /// An upper bound on the bytes of an argument.
    pub(crate) fn most_bytes<F: Scalar>(&self) -> usize {
        self.bytes::<F>(|shape| shape.most_bytes::<F>(self.queries))
    }

    pub(crate) fn soundness<F: Scalar>(&self) -> Soundness {
        let mut soundness = Soundness::default();
        soundness.add("the queries", 1, self.query_bits());
        // `|L|` for the combination, twice that for all folds, and the degree of the lincheck in its challenges.
        soundness.add(
            "the size of the field",
            (3 << self.domain_log) + u64::from(self.log) + 3,
            F::size_bits(),
        );
        soundness
    }

    /// Binds the parameters and the public values.
    pub(super) fn begin<F: Scalar>(&self, transcript: &mut Transcript, public: &[F]) {
        let sizes = [self.log.into(), self.domain_log.into(), self.degree as u64, self.queries as u64];
        transcript.bind("field", &F::identity());
        transcript.bind("sizes", bytemuck::bytes_of(&sizes));
        transcript.bind("folds", bytemuck::cast_slice(&self.folds));
        transcript.bind_elements("public values", public);
    }

    /// The leaves of the first two oracles that are opened.
    pub(super) fn positions(&self, transcript: &mut Transcript) -> Vec<usize> {
        transcript.positions("queries", self.queries, 1 << (self.domain_log - self.folds[0]))
    }
}

/// The folds that are tried: one or two in the first layer, and the same number in each later one.
fn schedules(log: u32) -> impl Iterator<Item = Vec<u32>> {
    (1..=2).flat_map(move |first| {
        (2..=5).flat_map(move |later| {
            (0..=log.saturating_sub(first) / later)
                .map(move |layers| [vec![first], vec![later; layers as usize]].concat())
        })
    })
}
