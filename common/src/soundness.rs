//! Soundness as a sum of named error terms, so that the weakest shows.

use crate::error::{Error, Result};

/// The hash and the cipher allow no more.
const MOST_BITS: u32 = 128;

/// How large a field of tags is.
#[derive(Clone, Copy)]
pub(crate) struct TagSize {
    /// Its degree over the field of values.
    pub(crate) degree: usize,
    /// No value of a random coefficient has a chance above 2^-this.
    pub(crate) coefficient_bits: f64,
    /// The same for `Δ`.
    pub(crate) delta_bits: f64,
}

/// An upper bound on the chance that one attempt at a false statement is accepted. Where challenges
/// come from a hash, a prover can also make attempts offline, each for at least one hash evaluation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Soundness {
    terms: Vec<(&'static str, f64)>,
}

impl Soundness {
    /// Adds a term of `chances` in 2^`bits`.
    pub(crate) fn add(&mut self, name: &'static str, chances: u64, bits: f64) {
        self.terms.push((name, chances as f64 * (-bits).exp2()));
    }

    /// The whole bits of security: the error is at most 2^-bits.
    pub fn bits(&self) -> u32 {
        let error: f64 = self.terms.iter().map(|(_, error)| error).sum();
        MOST_BITS.min((-error.log2()).floor() as u32)
    }

    /// [`bits`](Self::bits), unless that is less than `security`.
    #[doc(hidden)]
    pub fn require(&self, security: u32) -> Result<u32> {
        match self.bits() {
            bits if bits >= security => Ok(bits),
            bits => Err(Error::Usage(format!(
                "{security} bits of security cannot be reached: the proof has {bits}, limited by {}",
                self.weakest()
            ))),
        }
    }

    /// The name of the largest term.
    fn weakest(&self) -> &'static str {
        if self.bits() == MOST_BITS {
            return "the hash and the cipher";
        }
        let largest = self.terms.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        largest.map_or("nothing", |(name, _)| name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Soundness {
        /// The terms of this name together, as chances in 2^`bits`.
        pub(crate) fn chances(&self, name: &str, bits: f64) -> u64 {
            let terms = self.terms.iter().filter(|(own, _)| *own == name);
            terms.map(|(_, error)| error * bits.exp2()).sum::<f64>().round() as u64
        }
    }

    #[test]
    fn terms_add_up_and_round_down() {
        let mut soundness = Soundness::default();
        soundness.add("small", 1, 128.0);
        soundness.add("large", 3, 128.0);
        assert_eq!((soundness.bits(), soundness.weakest()), (126, "large"));
        soundness.add("one more", 1, 128.0);
        assert_eq!(soundness.require(125), Ok(125));
        assert!(soundness.require(126).is_err());
    }
}
