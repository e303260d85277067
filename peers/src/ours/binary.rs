//! Additive FFTs, and Aurora on a random system. Their peers are in C and C++, and are run by hand.

use amalgam_common::fft::{Algorithm, Domain, Fft, Precomputation};
use amalgam_common::field::Binary128;
use amalgam_common::measure::RandomSystem;

use super::workers;
use crate::Outcome;
use crate::comparisons::Setting;
use crate::sample::{SECONDS, Sample};

const FFT_LOG: usize = 20;

/// The size of the paper's comparison, and the logarithm of its inverse rate.
const AURORA_LOG: u32 = 14;
pub const PAPERS_RATE: Option<u32> = Some(5);

fn random(len: usize) -> Vec<Binary128> {
    (0..len).map(|_| [rand::random()].into()).collect()
}

/// On Cantor's basis with a random shift.
pub fn fft(setting: &Setting, algorithm: Algorithm, precomputation: Precomputation) -> Outcome<Sample> {
    let domain = Domain::cantor(FFT_LOG, random(1)[0])?;
    transform(&Fft::with(&domain, algorithm, precomputation, workers(setting)?)?)
}

/// Gao–Mateer on a random basis.
pub fn general_fft(setting: &Setting, precomputation: Precomputation) -> Outcome<Sample> {
    let domain = Domain::new(&random(FFT_LOG), random(1)[0])?;
    transform(&Fft::with(&domain, Algorithm::GaoMateer, precomputation, workers(setting)?)?)
}

/// The timed transforms follow one that warms the caches.
fn transform(fft: &Fft<1>) -> Outcome<Sample> {
    let (mut sample, coefficients) = (Sample::default(), random(1 << FFT_LOG));
    let mut values = coefficients.clone();
    fft.evaluate(&mut values)?;
    sample.time("inverse", || fft.interpolate(&mut values))?;
    if values != coefficients {
        return Err("the inverse did not undo the transform".into());
    }
    sample.time(SECONDS, || fft.evaluate(&mut values))?;
    Ok(sample)
}

/// One figure for each size: that of as many transforms as make 2^20 values.
pub fn small_ffts(setting: &Setting, algorithm: Algorithm) -> Outcome<Sample> {
    let (mut sample, mut values) = (Sample::default(), random(1 << FFT_LOG));
    for log in [2, 3, 4, 5, 6, 8, 12, 16] {
        let domain = Domain::cantor(log, random(1)[0])?;
        let fft = Fft::with(&domain, algorithm, Precomputation::Table, workers(setting)?)?;
        let name = format!("2^{log}");
        sample.time(&name, || values.chunks_mut(1 << log).try_for_each(|part| fft.evaluate(part)))?;
        sample.add(SECONDS, sample.get(&name).unwrap_or_default());
    }
    Ok(sample)
}

pub fn aurora(setting: &Setting, algorithm: Algorithm, rate_log: Option<u32>) -> Outcome<Sample> {
    let (mut sample, system, workers) =
        (Sample::default(), RandomSystem::new(AURORA_LOG, rate_log)?, workers(setting)?);
    let proof = sample.time(SECONDS, || system.prove(algorithm, &workers))?;
    sample.time("verify", || system.verify(&proof, &workers))?;
    sample.add("proof bytes", proof.len() as f64);
    ["domain", "queries"]
        .into_iter()
        .zip(system.sizes())
        .for_each(|(name, size)| sample.add(name, size as f64));
    Ok(sample)
}
