//! `amalgam bench r1cs` and `bristol`. Each proof is made and verified by processes of their own, as a user's is.

use std::num::NonZeroUsize;
use std::path::Path;
use std::process::Command;

use amalgam_common::statement::{Example, ExampleFile};
use amalgam_common::{Error, Result};
use serde_json::{Value, json};

use crate::progress;
use crate::report::{bytes, count, print};

pub struct Settings {
    pub is_bristol: bool,
    /// The constraints, or the bytes of a preimage.
    pub size: Option<u64>,
    pub threads: NonZeroUsize,
    pub security: Option<u32>,
    pub json: bool,
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::System(format!("the benchmark failed: {cause}"))
}

/// What this program prints for these arguments, in `folder`.
fn run_self(folder: &Path, words: &str) -> Result<Value> {
    let mut command = Command::new(std::env::current_exe().map_err(failed)?);
    let output =
        command.args(words.split_whitespace()).arg("--json").current_dir(folder).output().map_err(failed)?;
    if !output.status.success() {
        return Err(failed(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim()));
    }
    serde_json::from_slice(&output.stdout).map_err(failed)
}

/// The system and the code of each kind of file. The last is only for Boolean circuits.
const CHOICES: [[&str; 2]; 3] =
    [["spartan", "reed-solomon"], ["spartan", "spielman"], ["aurora", "reed-solomon"]];

/// Aurora's limit on constraints allows little more.
const MOST_MESSAGE: usize = 1 << 15;

/// What each statement's witness is called, and its size.
fn statements(settings: &Settings) -> Vec<(&'static str, usize)> {
    let size = settings.size.map(|size| size as usize);
    match (settings.is_bristol, size) {
        (true, Some(size)) => vec![("preimage", size)],
        (true, None) => vec![("aes key", 16), ("preimage", 32), ("preimage", 256), ("preimage", 2048)],
        (false, _) => {
            let sizes = size.map_or((16..=22).step_by(2).map(|log| 1 << log).collect(), |size| vec![size]);
            sizes.into_iter().flat_map(|size| [("bits", size), ("full-width", size)]).collect()
        }
    }
}

fn build(witness: &str, size: usize) -> Result<Vec<ExampleFile>> {
    match witness {
        "aes key" => Example::aes128([1; 16], [2; 16]).map(|example| example.files),
        "preimage" if size > MOST_MESSAGE => {
            Err(Error::Usage(format!("a preimage has at most {MOST_MESSAGE} bytes")))
        }
        "preimage" => Example::sha256(&vec![b'a'; size]).map(|example| example.files),
        "bits" => ExampleFile::sha256_r1cs(&vec![b'a'; ExampleFile::sha256_len_within(size.min(1 << 25))]),
        _ => ExampleFile::squarings_r1cs(size),
    }
}

pub fn run(settings: &Settings) -> Result<bool> {
    let (folder, mut rows) = (tempfile::tempdir().map_err(failed)?, Vec::new());
    let (size_name, heading) =
        if settings.is_bristol { ("and_gates", "AND gates") } else { ("constraints", "constraints") };
    if !settings.json {
        print(format_args!(
            "witness     {heading:>11}  system   code            load     prove    verify        proof  prover's memory  verifier's"
        ))?;
    }
    for (witness, size) in statements(settings) {
        let files = progress::show("building", None, || build(witness, size))?;
        for (file, name) in files.iter().zip(["statement", "public", "witness"]) {
            std::fs::write(folder.path().join(name), &file.bytes).map_err(failed)?;
        }
        let size = run_self(folder.path(), "inspect statement")?[size_name].clone();
        for &[system, code] in &CHOICES[..2 + usize::from(settings.is_bristol)] {
            let figures =
                progress::show("proving", None, || measure(folder.path(), [system, code], settings))?;
            let row =
                rows.push_mut(json!({"witness": witness, size_name: size, "system": system, "code": code}));
            figures.into_iter().for_each(|(name, value)| row[name] = value);
            if !settings.json {
                print(line(row, size_name))?;
            }
        }
    }
    if settings.json {
        print(json!({"verdict": "accepted", "threads": settings.threads.get(), "rows": rows}))?;
    }
    Ok(true)
}

fn measure(
    folder: &Path,
    [system, code]: [&str; 2],
    settings: &Settings,
) -> Result<[(&'static str, Value); 7]> {
    let security = settings.security.map(|bits| format!("--security {bits}")).unwrap_or_default();
    let flags = format!("--public public --threads {} {security}", settings.threads);
    let proved = run_self(
        folder,
        &format!("prove statement --witness witness --out proof --system {system} --code {code} {flags}"),
    )?;
    let verified = run_self(folder, &format!("verify statement proof {flags}"))?;
    let after_loading = |report: &Value| {
        report["seconds"].as_f64().zip(report["load_seconds"].as_f64()).map(|(all, load)| all - load)
    };
    Ok([
        ("load_seconds", proved["load_seconds"].clone()),
        ("prove_seconds", after_loading(&proved).into()),
        ("verify_seconds", after_loading(&verified).into()),
        ("proof_bytes", proved["proof_bytes"].clone()),
        ("soundness_bits", verified["soundness_bits"].clone()),
        ("prover_peak_memory_bytes", proved["peak_memory_bytes"].clone()),
        ("verifier_peak_memory_bytes", verified["peak_memory_bytes"].clone()),
    ])
}

fn line(row: &Value, size_name: &str) -> String {
    let text = |name: &str| row[name].as_str().unwrap_or_default();
    let seconds = |name: &str| format!("{:.3} s", row[name].as_f64().unwrap_or_default());
    let size = |name: &str| row[name].as_u64().map_or("unknown".into(), |number| bytes(number).to_string());
    format!(
        "{:10}  {:>11}  {:7}  {:12} {:>7}  {:>8}  {:>8}  {:>11}  {:>15}  {:>10}",
        text("witness"),
        count(row[size_name].as_u64().unwrap_or_default()).to_string(),
        text("system"),
        text("code"),
        seconds("load_seconds"),
        seconds("prove_seconds"),
        seconds("verify_seconds"),
        size("proof_bytes"),
        size("prover_peak_memory_bytes"),
        size("verifier_peak_memory_bytes"),
    )
}
