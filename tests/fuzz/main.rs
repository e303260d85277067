//! Every parser on changed files, and both parties on changed messages.
//! None may panic, hang or take memory that a small file has only claimed.
//!
//! The changes are seeded. `AMALGAM_FUZZ_ROUNDS` and `AMALGAM_FUZZ_SEED` make a longer run, or another.

mod memory;
mod mutate;
mod peers;
mod seeds;

use std::collections::HashSet;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use amalgam::backend::Satisfied;
use amalgam::proof::{self, Code, Demands, ProofFile, System};
use amalgam::statement::{BitOrder, Instance, Public, Source, Statement, Witness};
use amalgam::verifier::{Receipt, ReceiptKey};
use amalgam::{Error, Result};
use amalgam_common::statement::{Outline, Role};
use mutate::Mutator;
use seeds::File;

const MOST_BYTES: usize = 64 << 20;
const MOST_SECONDS: u64 = 20;
/// Inputs that have led to a new outcome are kept, and changed further.
const MOST_KEPT: usize = 500;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Runs `target` on changes to `seed`, which it must accept. A slow one takes one round for each `cost`.
fn fuzz(seed: Vec<File>, cost: u64, target: impl Fn(&[File]) -> Result<()>) {
    assert_eq!(target(&seed), Ok(()));
    let (mut mutator, mut kept, mut outcomes) =
        (Mutator(setting("AMALGAM_FUZZ_SEED", 0)), vec![seed], HashSet::new());
    for _ in 0..setting("AMALGAM_FUZZ_ROUNDS", 4000) / cost {
        let bound = [1, kept.len()][mutator.below(2)];
        let mut files = kept[mutator.below(bound)].clone();
        let which = mutator.below(files.len()) * mutator.below(2);
        mutator.change(&mut files[which].2, &kept[0][which].2);
        let start = Instant::now();
        let (result, bytes) = memory::peak_of(|| catch_unwind(AssertUnwindSafe(|| target(&files))));
        let (seconds, shown) = (start.elapsed().as_secs(), files[which].2.escape_ascii());
        assert!(
            result.is_ok() && bytes <= MOST_BYTES && seconds < MOST_SECONDS,
            "{bytes} bytes and {seconds} s for file {which}: {shown}"
        );
        let outcome: String =
            format!("{result:?}").chars().filter(char::is_ascii_alphabetic).take(70).collect();
        if outcomes.insert(outcome) && kept.len() < MOST_KEPT && files[which].2.len() < 1 << 20 {
            kept.push(files);
        }
    }
    assert!(outcomes.len() > 3, "the changes reach too little: {outcomes:?}");
}

fn sources(files: &[File], role: Role) -> Result<Vec<Source>> {
    let open = |(_, variable, bytes): &File| {
        let source = Source::new("fuzz", Cursor::new(bytes.clone()))?;
        Ok(if let Some(name) = variable { source.holding(name) } else { source })
    };
    files.iter().filter(|file| file.0 == role).map(open).collect()
}

fn read(files: &[File]) -> Result<(Statement, Public, Witness)> {
    let statement = Statement::read(sources(files, Role::Statement)?.remove(0))?;
    let (public, witness) = statement.read_values(
        sources(files, Role::Public)?,
        sources(files, Role::Witness)?,
        BitOrder::default(),
    )?;
    Ok((statement, public, witness))
}

/// What `amalgam check` does, unless the statement says that this takes long.
fn check(files: &[File]) -> Result<()> {
    let (statement, public, witness) = read(files)?;
    assert_eq!(Public::from_bytes(&statement, &mut &public.to_bytes()[..]).as_ref(), Ok(&public));
    let is_long = matches!(statement.outline(), Outline::Gates { fields, .. } if fields.iter().any(|own| own.gates > 1 << 20));
    if is_long || statement.working_bytes(1) > MOST_BYTES as u64 / 2 {
        return Err(Error::Usage("it is large".into()));
    }
    Satisfied::check(Instance::new(&statement, &public, Some(&witness))?).map(drop)
}

#[test]
fn bristol_files() {
    fuzz(seeds::bristol(), 1, check);
    fuzz(seeds::old_bristol(), 2, check);
}

#[test]
fn circom_files() {
    fuzz(seeds::circom(), 1, check);
}

#[test]
fn polynomial_sets_and_arrays() {
    fuzz(seeds::poly(), 1, check);
    fuzz(seeds::arrays(), 2, check);
}

#[test]
fn sieve_files() {
    fuzz(seeds::sieve(), 1, check);
}

#[test]
fn proof_files() {
    for (seed, system, code, cost) in [
        (seeds::bristol(), System::Spartan, Code::ReedSolomon, 8),
        (seeds::bristol(), System::Aurora, Code::ReedSolomon, 8),
        (seeds::circom(), System::Spartan, Code::ReedSolomon, 8),
        (seeds::circom(), System::Spartan, Code::Spielman, 40),
    ] {
        let ((statement, public, witness), mut options) = (read(&seed).unwrap(), proof::Options::default());
        (options.system, options.code, options.security) = (system, Some(code), Some(40));
        let instance = Satisfied::check(Instance::new(&statement, &public, Some(&witness)).unwrap()).unwrap();
        let valid = proof::prove(&instance, "job", &options).unwrap().bytes;
        // The start is a file of its own, so that it gets its share of the changes.
        let parts = [&valid[..128], &valid[128..]].map(|part| (Role::Statement, None, part.to_vec()));
        fuzz(parts.into(), cost, |parts| {
            let (file, mut demands) = ([&parts[0].2[..], &parts[1].2].concat(), Demands::new(None, None));
            demands.security = 0;
            ProofFile::open("fuzz", &file[..])?.verify(&statement, &demands).map(|_| assert!(file == valid))
        });
    }
}

#[test]
fn receipts() {
    let (text, key) = (
        include_bytes!("../processes/fixtures/receipt-1.json"),
        include_bytes!("../processes/fixtures/receipt-1.pub"),
    );
    let valid = format!("{:?}", Receipt::parse("fuzz", text).unwrap().unverified());
    fuzz([&text[..], key].map(|file| (Role::Statement, None, file.to_vec())).into(), 2, |files| {
        let key = ReceiptKey::parse(&files[1].2).ok_or(Error::Usage("no key".into()))?;
        Receipt::parse("fuzz", &files[0].2)?
            .verify(key)
            .map(|record| assert_eq!(format!("{record:?}"), valid))
    });
}

#[test]
fn a_section_takes_the_memory_that_it_fills_and_not_what_it_claims() {
    for which in [Role::Statement, Role::Witness] {
        let mut files = seeds::circom();
        let (.., bytes) = files.iter_mut().find(|file| file.0 == which).unwrap();
        bytes[16..24].copy_from_slice(&(3u64 << 30).to_le_bytes());
        bytes.resize(1 << 18, 0);
        let (result, bytes) = memory::peak_of(|| check(&files));
        assert!(result.is_err() && bytes < 8 << 20, "{result:?} in {bytes} bytes");
    }
}
