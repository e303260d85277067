//! Arguments that several commands share.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use amalgam_common::interactive::LinkSpeed;
use amalgam_common::statement::{BitOrder, Public, Source, Statement, Witness};
use amalgam_common::{Error, FileError, Result, Workers};
use clap::{Args, ValueEnum};

use crate::transport::Transport;

/// Beyond this, the gates that one thread must evaluate in order take most of the time.
const MOST_DEFAULT_THREADS: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// How long a verifier of one proof waits for its prover.
pub const DEFAULT_WAIT: &str = "300";

/// Opens files of values. One may be `-`, and each may be `NAME=FILE`, for one variable.
pub fn open(arguments: &[PathBuf]) -> Result<Vec<Source>> {
    let open = |argument: &PathBuf| match split_variable(argument) {
        (Some(variable), path) => open_one(path).map(|source| source.holding(variable)),
        (None, path) => open_one(path),
    };
    arguments.iter().map(open).collect()
}

/// A file whose own name has a `=` is taken as it is.
pub fn split_variable(argument: &Path) -> (Option<&str>, &Path) {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match argument.to_str().and_then(|text| text.split_once('=')) {
        Some((name, path)) if is_name(name) && !argument.exists() => (Some(name), Path::new(path)),
        _ => (None, argument),
    }
}

pub fn open_one(path: &Path) -> Result<Source> {
    if path == "-" { Source::new("standard input", std::io::stdin()) } else { Source::open(path) }
}

/// The file's name for messages, and its bytes as they are. `-` is standard input.
pub fn open_raw(path: &Path) -> Result<(String, Box<dyn Read>)> {
    if path == "-" {
        return Ok(("standard input".into(), Box::new(std::io::stdin())));
    }
    Ok((
        path.display().to_string(),
        Box::new(File::open(path).map_err(|e| FileError::new(path.display(), e))?),
    ))
}

pub fn read_statement(path: &Path) -> Result<Statement> {
    Statement::read(open_one(path)?)
}

/// The public values that a proof must have, or `None` if `any` will do.
pub fn demanded_public(
    statement: &Statement,
    files: &[PathBuf],
    any: bool,
    order: Order,
) -> Result<Option<Public>> {
    if files.is_empty() && !any && statement.has_public_values() {
        let advice =
            "give --public FILE with the values that the proof must have, or --any-public to take any";
        return Err(Error::Usage(format!("a proof of unknown public values shows nothing: {advice}")));
    }
    (!any).then(|| Public::read(statement, open(files)?, order.get())).transpose()
}

pub fn number(text: &str) -> Result<u64, &'static str> {
    let number = text.replace(['_', ','], "").parse::<f64>().ok().filter(|&n| n >= 1.0 && n.fract() == 0.0);
    number.map(|n| n as u64).ok_or("expected a positive whole number, such as 1000000 or 1e9")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

#[derive(Args, Clone, Copy)]
pub struct Order {
    /// For a Bristol circuit, put each value's most significant bit on wire 0
    #[arg(long)]
    msb_first: bool,
}

impl Order {
    pub fn get(self) -> BitOrder {
        if self.msb_first { BitOrder::MsbFirst } else { BitOrder::LsbFirst }
    }
}

/// A statement with all of its values.
#[derive(Args)]
pub struct Inputs {
    /// The statement: Bristol, circom .r1cs, SIEVE IR or .poly, gzipped or not
    pub statement: PathBuf,
    /// The secret values: JSON, a .wtns or .wit file, or NAME=FILE.npy; - is standard input. May be repeated
    #[arg(long, value_name = "FILE")]
    pub witness: Vec<PathBuf>,
    /// The public values: JSON, an .ins file or NAME=FILE.npy. May be repeated
    #[arg(long, value_name = "FILE")]
    pub public: Vec<PathBuf>,
    #[command(flatten)]
    pub order: Order,
}

impl Inputs {
    pub fn require_one_input(&self) -> Result<()> {
        if self
            .witness
            .iter()
            .chain(&self.public)
            .chain([&self.statement])
            .filter(|path| split_variable(path).1 == "-")
            .count()
            > 1
        {
            return Err(Error::Usage("only one file can come from standard input".into()));
        }
        Ok(())
    }

    pub fn read(&self) -> Result<(Statement, Public, Witness)> {
        self.require_one_input()?;
        let statement = read_statement(&self.statement)?;
        let (public, witness) =
            statement.read_values(open(&self.public)?, open(&self.witness)?, self.order.get())?;
        Ok((statement, public, witness))
    }
}

#[derive(ValueEnum, Clone, Copy)]
pub enum Link {
    /// The least computation: about 1.75 bits an AND gate
    Fast,
    /// The least traffic: about 1.23 bits an AND gate
    Slow,
}

/// What both ends of a connection take.
#[derive(Args)]
pub struct Party {
    /// The least soundness to settle for [default: 40 for an interactive proof over an odd prime, 128
    /// for writing a proof file over one, and otherwise 100]
    #[arg(long, value_name = "BITS")]
    pub security: Option<u32>,
    /// Worker threads [default: one a core, up to 4; for bench, 1]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub transport: Transport,
}

impl Party {
    pub fn workers(&self) -> Result<Workers> {
        let cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Workers::new(self.threads.unwrap_or_else(|| cores().min(MOST_DEFAULT_THREADS)))
    }

    pub fn prover_options(&self, link: Link) -> Result<amalgam_prover::Options> {
        let mut options = amalgam_prover::Options::default();
        (options.security, options.timeout, options.workers) =
            (self.security, self.transport.timeout, self.workers()?);
        options.link = match link {
            Link::Fast => LinkSpeed::Fast,
            Link::Slow => LinkSpeed::Slow,
        };
        Ok(options)
    }

    pub fn verifier_options(&self) -> Result<amalgam_verifier::Options> {
        let mut options = amalgam_verifier::Options::default();
        (options.security, options.timeout, options.workers) =
            (self.security, self.transport.timeout, self.workers()?);
        Ok(options)
    }
}

/// How a proof file is made. Neither changes the file.
#[derive(clap::Args)]
pub struct Effort {
    /// For a proof file, take less memory and more time
    #[arg(long)]
    pub low_memory: bool,
    /// For a proof file, treat small values like any others, so that the time does not show which they are
    #[arg(long)]
    pub no_small_values: bool,
}
