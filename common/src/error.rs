//! Errors, split by who is at fault.

use std::fmt;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something failed. No variant ever holds a value from a witness.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The caller asked for something that cannot be done.
    #[error("{0}")]
    Usage(String),
    /// A file is missing or malformed.
    #[error(transparent)]
    File(#[from] FileError),
    /// A feature that this version lacks.
    #[error("unsupported: {0}")]
    Unsupported(String),
    /// This host could not supply randomness, memory or a thread.
    #[error("{0}")]
    System(String),
    /// The witness does not satisfy the statement.
    #[error("the statement is false: {0}")]
    Unsatisfied(String),
    /// The peer failed a cryptographic check.
    #[error("the peer failed the {0}")]
    CheckFailed(Check),
    /// The verifier rejected the proof.
    #[error("the verifier rejected the proof: {0}")]
    Rejected(String),
    /// The peer would not take the proof, or the request.
    #[error("the peer refused: {0}")]
    Refused(String),
    /// The peer is at one of its limits, and may take the same request later.
    #[error("the peer refused for now: {0}")]
    Busy(String),
    /// The work was stopped with [`Progress::cancel`](crate::Progress::cancel).
    #[error("the proof was cancelled")]
    Cancelled,
    /// The peer sent something that the protocol does not allow.
    #[error("the peer broke the protocol: {0}")]
    Protocol(String),
    /// The peer is absent, went away or stalled.
    #[error("{0}")]
    Network(String),
}

impl Error {
    /// Says where a statement is false, if that is what this is.
    pub(crate) fn placed(self, place: impl FnOnce() -> String) -> Self {
        if matches!(self, Self::Unsatisfied(_)) { Self::Unsatisfied(place()) } else { self }
    }

    /// The same as the fault of a file.
    pub(crate) fn in_file(self, file: &str) -> Self {
        match self {
            Self::Unsupported(feature) => Self::Unsupported(format!("{file}: {feature}")),
            other => FileError::new(file, other).into(),
        }
    }
}

/// A check by which one party catches the other cheating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Check {
    /// The verifier's check of the prover's seed trees.
    SeedTrees,
    /// The verifier's check that the prover used one value in all columns of each extended OT.
    OtExtension,
    /// The same for each of the first correlations over an odd prime.
    BaseCorrelations,
    /// The prover's check of the verifier's noise trees.
    NoiseTrees,
    /// The verifier's check that the prover knew its answer about the noise trees beforehand.
    TreeOpenings,
    /// The verifier's check of the committed products and the asserted polynomials.
    Products,
    /// The verifier's check of the wires asserted to be zero.
    Outputs,
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SeedTrees => "seed tree check",
            Self::OtExtension => "OT extension check",
            Self::BaseCorrelations => "base correlation check",
            Self::NoiseTrees => "noise tree check",
            Self::TreeOpenings => "tree opening check",
            Self::Products => "product check",
            Self::Outputs => "output check",
        })
    }
}

/// A fault in a file: which file, where, and why.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct FileError {
    file: String,
    line: Option<u64>,
    cause: String,
}

impl FileError {
    /// A fault in a file as a whole.
    #[doc(hidden)]
    pub fn new(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { file: file.to_string(), line: None, cause: cause.to_string() }
    }

    pub(crate) fn at(file: impl fmt::Display, line: u64, cause: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::new(file, cause) }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}: line {line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}
