//! Amalgam's sides.

pub mod binary;
pub mod commitment;
pub mod proof;
pub mod sumcheck;

use amalgam_common::Workers;
use ark_ff::PrimeField;
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::Outcome;
use crate::comparisons::Setting;

fn workers(setting: &Setting) -> Outcome<Workers> {
    Ok(Workers::new(setting.threads.try_into()?)?)
}

/// The same in every process.
fn elements<F: PrimeField>(seed: u64, len: usize) -> Vec<F> {
    let mut random = StdRng::seed_from_u64(seed);
    (0..len).map(|_| F::rand(&mut random)).collect()
}
