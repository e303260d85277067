//! Which statements can have a proof file, and the memory that one takes.

use super::header::Over;
use super::{Code, Options, System};
use crate::error::{Error, Result};
use crate::field::Modulus;
use crate::statement::Statement;
use crate::{aurora, rank1};

/// The most gates of a SIEVE IR relation, all of which are listed in memory.
const MOST_UNROLLED: u64 = 1 << 28;

/// The rank-1 constraints of a statement that has such, or its wires if those are more, and the wires
/// or nodes that a pass over its gates keeps.
fn size(statement: &Statement) -> Option<[u64; 2]> {
    let of_r1cs = || statement.r1cs().map(|r1cs| [r1cs.wires.max(r1cs.constraints() as usize), 0]);
    let size = statement.gate_list_size().or_else(of_r1cs).map(|size| size.map(|len| len as u64));
    size.or_else(|| statement.unrolled_sizes().map(|sizes| sizes[0]))
}

/// Fails with [`Error::Unsupported`] unless `statement` can have a proof file with these options.
pub fn require_supported(statement: &Statement, options: &Options) -> Result<()> {
    let (workload, format) = (statement.workload(), statement.format());
    let (modulus, is_aurora) = (workload.modulus(), options.system == System::Aurora);
    let elsewhere = "those are for Boolean circuits, and for circom and SIEVE IR over bn254 or bls12-381. The interactive mode takes it";
    let what = match size(statement) {
        None => format!("a proof file of a {format} statement: {elsewhere}"),
        _ if !workload.others.is_empty() => format!("a proof file over several fields: {elsewhere}"),
        _ if modulus == Modulus::TWO && statement.r1cs().is_some()
            || Over::each_for(modulus).next().is_none() =>
        {
            format!(
                "a proof file over {}: {elsewhere}",
                modulus.name().map_or(format!("the prime {modulus}"), String::from)
            )
        }
        Some([_, nodes]) if statement.unrolled_sizes().is_some() && nodes > 2 * MOST_UNROLLED + 2 => {
            format!(
                "a proof file of a relation with more than {MOST_UNROLLED} gates. The interactive mode takes it"
            )
        }
        _ if is_aurora && modulus != Modulus::TWO => {
            format!(
                "aurora for a {format} statement over an odd prime: it is for Boolean circuits. Use spartan"
            )
        }
        _ if is_aurora && options.code == Some(Code::Spielman) => {
            "aurora with the spielman code: its code is reed-solomon".into()
        }
        Some([rows, _]) if is_aurora && rows > aurora::Parameters::MOST_LEN as u64 => format!(
            "aurora for {rows} AND gates and input and output wires: its limit is {}. Use spartan",
            aurora::Parameters::MOST_LEN
        ),
        _ => return Ok(()),
    };
    Err(Error::Unsupported(what))
}

/// Generous estimates of the memory that proving `statement` takes, and verifying it, beside the
/// statement itself.
pub fn working_bytes(statement: &Statement, options: &Options) -> Result<[u64; 2]> {
    require_supported(statement, options)?;
    let ([size, nodes], is_binary) =
        (size(statement).unwrap_or_default(), statement.workload().modulus() == Modulus::TWO);
    // For each row: the prover's bytes, and the verifier's.
    let each = match (options.system, is_binary) {
        (System::Aurora, _) => [1024, 160],
        (System::Spartan, true) => [96, 32],
        (System::Spartan, false) => {
            [if options.low_memory { 96 } else { 256 }, 32 * (1 + rank1::MOST_PARTS as u64)]
        }
    };
    // A relation's gates are listed first, with their constants and the values of all rows.
    let list = statement.unrolled_sizes().map_or(0, |_| {
        statement.working_bytes(1) + if is_binary { 24 * nodes + 48 * size } else { 72 * nodes + 216 * size }
    });
    // A circom statement's coefficients are held as elements, and as integers.
    let coefficients = statement.r1cs().map_or(0, |r1cs| 40 * r1cs.coefficients.len() as u64);
    // The tables grow with the size, and the codes with its square root.
    let size = size.next_power_of_two();
    Ok(each
        .map(|each| (48 << 20) + list + coefficients + each * size + 33 * nodes + (160 << 10) * size.isqrt()))
}
