//! Whole proofs, from the files that a user would have.

use std::path::Path;

use amalgam_common::backend::Satisfied;
use amalgam_common::proof::{self, Code, Demands, Options, ProofFile, System};
use amalgam_common::statement::{
    BitOrder, Example, ExampleFile, Instance, Outline, Public, Source, Statement, Witness,
};

use super::workers;
use crate::Outcome;
use crate::comparisons::Setting;
use crate::sample::{SECONDS, Sample};

fn write(folder: &Path, files: Vec<ExampleFile>) -> Outcome<()> {
    Ok(files.into_iter().try_for_each(|file| std::fs::write(folder.join(file.extension), file.bytes))?)
}

pub fn write_sha256(folder: &Path) -> Outcome<()> {
    let message: Vec<_> = (0..ExampleFile::sha256_len_within(1 << 20)).map(|_| rand::random()).collect();
    write(folder, ExampleFile::sha256_r1cs(&message)?)
}

pub fn write_squarings(folder: &Path) -> Outcome<()> {
    write(folder, ExampleFile::squarings_r1cs(1 << 18)?)
}

/// A Bristol circuit for a preimage of 2 KiB.
pub fn write_preimage(folder: &Path) -> Outcome<()> {
    let message: Vec<_> = (0..2048).map(|_| rand::random()).collect();
    write(folder, Example::sha256(&message)?.files)
}

pub fn load(setting: &Setting) -> Outcome<(Statement, Public, Witness)> {
    let open = |name: &str| Source::open(&setting.folder.join(name));
    let (statement, public, witness) = match setting.folder.join("r1cs").exists() {
        true => (open("r1cs")?, Vec::new(), open("wtns")?),
        false => (open("txt")?, vec![open("public.json")?], open("witness.json")?),
    };
    let statement = Statement::read(statement)?;
    let (public, witness) = statement.read_values(public, vec![witness], BitOrder::default())?;
    Ok((statement, public, witness))
}

pub fn default(setting: &Setting) -> Outcome<Sample> {
    prove(setting, |_| ())
}

pub fn spielman(setting: &Setting) -> Outcome<Sample> {
    prove(setting, |options| options.code = Some(Code::Spielman))
}

pub fn aurora(setting: &Setting) -> Outcome<Sample> {
    prove(setting, |options| options.system = System::Aurora)
}

pub fn low_memory(setting: &Setting) -> Outcome<Sample> {
    prove(setting, |options| options.low_memory = true)
}

pub fn no_small_values(setting: &Setting) -> Outcome<Sample> {
    prove(setting, |options| options.no_small_values = true)
}

/// The time of proving has the building of the code's tables, which the verifier then finds ready.
fn prove(setting: &Setting, choose: fn(&mut Options)) -> Outcome<Sample> {
    let (mut sample, mut options) = (Sample::default(), Options::default());
    options.workers = workers(setting)?;
    choose(&mut options);
    let (statement, public, witness) = sample.time("load", || load(setting))?;
    let instance =
        sample.time("check", || Satisfied::check(Instance::new(&statement, &public, Some(&witness))?))?;
    let proof = sample.time(SECONDS, || proof::prove(&instance, "", &options))?;
    let mut demands = Demands::new(Some(&public), Some(""));
    (demands.security, demands.workers) = (proof.header.security, options.workers);
    sample.time("verify", || ProofFile::open("proof", &proof.bytes[..])?.verify(&statement, &demands))?;
    sample.add("proof bytes", proof.bytes.len() as f64);
    if let Outline::Constraints { constraints, .. } = statement.outline() {
        sample.add("constraints", constraints as f64);
    }
    Ok(sample)
}
