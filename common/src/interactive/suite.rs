//! The choices that a stream's handshake fixes.

use crate::backend::Workload;
use crate::error::{Error, Result};
use crate::field::{Modulus, Tags};
use crate::quicksilver::{self, Checks};
use crate::soundness::{Soundness, TagSize};
use crate::symmetric::{Digest, Hasher};
use crate::vole::{Plan, ferret, wolverine};

/// Changes whenever the messages of an existing suite do.
const PROTOCOL: &str = "quicksilver-1";

/// No setting takes either party below this many bits.
pub const LEAST_SECURITY: u32 = 40;

/// Whether to save time or traffic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkSpeed {
    /// The least computation: about 1.75 bits an AND gate.
    #[default]
    Fast,
    /// The least traffic: about 1.23 bits an AND gate.
    Slow,
}

/// A protocol version, a field, a tag field and parameter sets that go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suite {
    pub(super) modulus: Modulus,
    pub(super) tag_degree: usize,
    link: LinkSpeed,
}

/// A [`Suite`] as it is sent. It holds only names, so a peer cannot propose weaker numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SuiteNames {
    /// The protocol and its version.
    pub protocol: String,
    /// The field of the statements.
    pub field: String,
    /// The field of the tags.
    pub tags: String,
    /// The base protocol, any OT extension beside it, and the LPN stages.
    pub parameters: Vec<String>,
}

/// The bits of soundness that a proof has unless a party asks otherwise: 100 over bits, and 40 over
/// an odd prime.
pub fn default_security(modulus: Modulus) -> u32 {
    if modulus == Modulus::TWO { 100 } else { LEAST_SECURITY }
}

impl Suite {
    /// The suite with the shortest tags that give `workload` this many bits of soundness, and never
    /// fewer than 40: short tags would also let a cheating verifier past the prover's check.
    pub fn new(workload: &Workload, link: LinkSpeed, security: u32) -> Result<Self> {
        let security = security.max(LEAST_SECURITY);
        let mut suites = Self::all(workload.modulus, link);
        let longest = suites.next_back().expect("each field has tags");
        match suites.find(|suite| suite.soundness(workload).bits() >= security) {
            Some(suite) => Ok(suite),
            None => longest.soundness(workload).require(security).map(|_| longest),
        }
    }

    fn all(modulus: Modulus, link: LinkSpeed) -> impl DoubleEndedIterator<Item = Self> {
        Tags::degrees(modulus).map(move |tag_degree| Self { modulus, tag_degree, link })
    }

    /// The suite that has exactly these names, over one of `fields`. For another field the error is
    /// [`Error::Refused`], so that no number from a peer is ever computed with.
    pub fn named(names: &SuiteNames, fields: impl IntoIterator<Item = Modulus>) -> Result<Self> {
        let SuiteNames { protocol, field, tags, parameters } = names;
        let short = |text: String| text.escape_debug().take(400).collect();
        let modulus = fields.into_iter().find(|&modulus| field_name(modulus, 1) == *field);
        let modulus = modulus
            .ok_or_else(|| Error::Refused(short(format!("no statement is over the field {field}"))))?;
        let mut suites =
            [LinkSpeed::Fast, LinkSpeed::Slow].into_iter().flat_map(|link| Self::all(modulus, link));
        suites.find(|suite| suite.names() == *names).ok_or_else(|| {
            Error::Unsupported(short(format!("{protocol} with {} and tags in {tags}", parameters.join(", "))))
        })
    }

    /// Its names.
    pub fn names(self) -> SuiteNames {
        let parameters = match self.modulus {
            Modulus::TWO => self.ferret().names().map(String::from).collect(),
            _ => self.wolverine().names().map(String::from).collect(),
        };
        let (field, tags) = (field_name(self.modulus, 1), field_name(self.modulus, self.tag_degree));
        SuiteNames { protocol: PROTOCOL.into(), field, tags, parameters }
    }

    /// The modulus of its statements.
    pub fn modulus(self) -> Modulus {
        self.modulus
    }

    /// The soundness of a stream whose only proof has this workload.
    pub fn soundness(self, workload: &Workload) -> Soundness {
        self.with_others(self.own_soundness(workload), workload)
    }

    fn own_soundness(self, workload: &Workload) -> Soundness {
        let plan = self.plan().after(quicksilver::cost(self.tag_degree, workload));
        self.soundness_of(&plan, Checks::default().after(self.tag_size(), workload))
    }

    /// The suites for the other fields of `workload`, which both parties derive: each has the shortest tags
    /// that are as sound as the `first` field's proof, or else the longest.
    pub(super) fn others(self, first: &Soundness, workload: &Workload) -> Vec<Self> {
        let suite = |other: &Workload| {
            let longest = Self::all(other.modulus, self.link).next_back().expect("each field has tags");
            Self::new(other, self.link, first.bits()).unwrap_or(longest)
        };
        workload.others.iter().map(suite).collect()
    }

    /// A statement is false only if its part in one field is, so the weakest of their proofs counts.
    pub(super) fn with_others(self, first: Soundness, workload: &Workload) -> Soundness {
        let others = self.others(&first, workload).into_iter().zip(&workload.others);
        others
            .map(|(suite, other)| suite.soundness(other))
            .fold(first, |a, b| if b.bits() < a.bits() { b } else { a })
    }

    /// A generous estimate of the memory that one party holds for a proof of this workload.
    pub fn working_bytes(self, workload: &Workload) -> u64 {
        let plan = self.plan().after(quicksilver::cost(self.tag_degree, workload));
        let items = plan.held_items().saturating_add(workload.kept);
        let others = self.others(&self.own_soundness(workload), workload).into_iter().zip(&workload.others);
        items
            .saturating_mul(Tags::share_bytes(self.modulus, self.tag_degree))
            .saturating_add(plan.held_bytes())
            .saturating_add(others.map(|(suite, other)| suite.working_bytes(other)).max().unwrap_or(0))
    }

    /// The soundness of a stream that has come as far as `plan` and `checks`.
    pub(super) fn soundness_of(self, plan: &Plan, checks: Checks) -> Soundness {
        let mut soundness = Soundness::default();
        match self.modulus {
            Modulus::TWO => self.ferret().add_soundness(plan, &mut soundness),
            _ => self.wolverine().add_soundness(self.modulus, self.tag_size(), plan, &mut soundness),
        }
        checks.add_soundness(self.tag_size(), &mut soundness);
        soundness
    }

    pub(super) fn ferret(self) -> ferret::Parameters {
        ferret::Parameters::new(self.link == LinkSpeed::Slow)
    }

    pub(super) fn wolverine(self) -> wolverine::Parameters {
        wolverine::Parameters::new(self.link == LinkSpeed::Slow, self.tag_degree)
    }

    pub(super) fn plan(self) -> Plan {
        match self.modulus {
            Modulus::TWO => self.ferret().plan(),
            _ => self.wolverine().plan(self.modulus, self.tag_degree),
        }
    }

    pub(super) fn tag_size(self) -> TagSize {
        if self.modulus == Modulus::TWO {
            ferret::TAG_SIZE
        } else {
            wolverine::tag_size(self.modulus, self.tag_degree)
        }
    }

    pub(super) fn digest(self) -> Digest {
        let SuiteNames { protocol, field, tags, parameters } = self.names();
        let names = [protocol, field, tags].into_iter().chain(parameters);
        names.fold(Hasher::new("amalgam/suite"), |hasher, name| hasher.framed(name.as_bytes())).digest()
    }
}

fn field_name(modulus: Modulus, degree: usize) -> String {
    if degree == 1 { format!("GF({modulus})") } else { format!("GF({modulus}^{degree})") }
}
