//! The party that has the witness. Its polynomials are in the novel basis, where the coefficients from `t` on
//! are a multiple of `Z_H`.

use super::constraints::{Combination, Lincheck};
use super::fri::Folded;
use super::{COMMITTED, Parameters};
use crate::commit::Coins;
use crate::error::Result;
use crate::fft::novel::Transforms;
use crate::field::binary::{bulk, cantor};
use crate::field::{Binary, Table};
use crate::progress::Progress;
use crate::rank1::Matrices;
use crate::symmetric::ProofWriter;

/// Progress is told in these parts of the whole time.
const STEPS: u64 = 10;

pub(crate) struct Assignment<'a, const N: usize> {
    /// With the constant 1.
    pub(crate) public: &'a [Binary<N>],
    /// Writes `Az`, `Bz`, `Cz` or, for 3, the witness over the start of zeros.
    pub(crate) write: &'a dyn Fn(usize, &mut [Binary<N>]),
}

/// Sends an argument that `assignment` satisfies `matrices`.
pub(crate) fn prove<const N: usize>(
    writer: &mut ProofWriter,
    coins: &mut Coins<Binary<N>>,
    parameters: &Parameters,
    (matrices, assignment): (&dyn Matrices<Binary<N>>, Assignment<N>),
    effort @ (transforms, progress): (Transforms, &Progress),
) -> Result<()> {
    parameters.begin(writer.transcript(), assignment.public);
    let [first_shape, second_shape] = parameters.oracles();
    progress.reach(0, STEPS)?;
    let polynomials = encode(coins, parameters, &assignment, transforms)?;
    let first = first_shape.commit(writer, coins, polynomials, effort)?;

    progress.reach(6, STEPS)?;
    let challenges = Lincheck::draw(writer.transcript(), parameters);
    let lincheck = &Lincheck::new(&challenges, (matrices, assignment.public), transforms)?;
    let quotient = quotient(parameters, lincheck, &first.polynomials, transforms)?;
    let second = second_shape.commit(writer, coins, vec![quotient], effort)?;

    progress.reach(8, STEPS)?;
    let combination = Combination { parameters, lincheck, weights: Combination::draw(writer.transcript()) };
    let committed: Vec<_> = first.polynomials.iter().chain(&second.polynomials).map(|own| &own[..]).collect();
    let combined = combine(parameters, &combination, &committed, transforms)?;
    let folded = Folded::commit(writer, coins, parameters, &combined, effort)?;

    progress.reach(9, STEPS)?;
    let leaves = parameters.positions(writer.transcript());
    [first, second].iter().try_for_each(|oracle| oracle.open(writer, &leaves, &[], transforms.workers))?;
    folded.open(writer, leaves, transforms.workers)?;
    progress.set(STEPS, STEPS);
    Ok(())
}

/// The first oracle. The verifier sees `b` values of each polynomial, so `b` random coefficients hide those. It is
/// enough for `r` to have as many in its quotient by `Z_H` and in its remainder, whose sum over `H` is zero.
pub(super) fn encode<const N: usize>(
    coins: &mut Coins<Binary<N>>,
    parameters: &Parameters,
    assignment: &Assignment<N>,
    transforms: Transforms,
) -> Result<Vec<Table<Binary<N>>>> {
    let (len, masks) = (1 << parameters.log, parameters.masks());
    let mut polynomials = Vec::new();
    for (column, name) in
        ["mask of A", "mask of B", "mask of C", "mask of w", "mask of h"].into_iter().enumerate()
    {
        let (low, high) = polynomials.push_mut(Table::zeroed(len + masks)?).split_at_mut(len);
        high.copy_from_slice(&coins.draw(name, masks));
        if column < 4 {
            (assignment.write)(column, low);
            transforms.interpolate(low, 0);
        } else {
            low[..masks].copy_from_slice(&coins.draw("mask of g", masks));
        }
    }
    polynomials.push(Table::copy_of(&coins.draw("mask of FRI", parameters.degree))?);
    Ok(polynomials)
}

/// `h`, the quotient of `q + r` by `Z_H`.
///
/// `q` is `q_0 + Z_H·q_1 + (Z_H² + Z_H)·q_2` with parts of `t` coefficients. On the first three cosets of `H`, `Z_H` is
/// 0, 1 and `β_1`, which leaves `q_0`, `q_0 + q_1` and `q_0 + β_1·q_1 + q_2`.
pub(super) fn quotient<const N: usize>(
    parameters: &Parameters,
    lincheck: &Lincheck<N>,
    first: &[Table<Binary<N>>],
    transforms: Transforms,
) -> Result<Table<Binary<N>>> {
    let (len, mut rows) = (1 << parameters.log, Table::copy_of(&first[0])?);
    bulk::add_scaled(&mut rows, lincheck.rho, &first[1]);
    bulk::add_scaled(&mut rows, lincheck.rho * lincheck.rho, &first[2]);
    let mut scratch = Table::zeroed(5 * len)?;
    let (parts, spare) = scratch.split_at_mut(3 * len);
    let (factor, other) = spare.split_at_mut(len);
    for (coset, part) in parts.chunks_mut(len).enumerate() {
        for (weights, polynomial) in [(&lincheck.rows, &rows), (&lincheck.columns, &first[3])] {
            transforms.evaluate(weights, coset, factor)?;
            transforms.evaluate(polynomial, coset, other)?;
            bulk::multiply(factor, other);
            bulk::add(part, factor);
        }
        transforms.interpolate(part, coset);
    }
    let (remainder, quotient) = parts.split_at_mut(len);
    let (low, high) = quotient.split_at_mut(len);
    bulk::add(low, remainder);
    bulk::add(high, remainder);
    bulk::add_scaled(high, cantor::point(2), low);
    bulk::add(low, high);
    bulk::add(low, &first[4][len..]);
    Table::copy_of(&quotient[..parameters.degree])
}

/// The coefficients of the combination, from its values on the first two cosets of `H` in `L`. `Z_H` differs by 1
/// between those.
pub(super) fn combine<const N: usize>(
    parameters: &Parameters,
    combination: &Combination<N>,
    committed: &[&[Binary<N>]],
    transforms: Transforms,
) -> Result<Table<Binary<N>>> {
    let (len, first) = (1 << parameters.log, 1 << (parameters.domain_log - parameters.log));
    let (mut scratch, mut combined) =
        (Table::zeroed(COMMITTED * len + Combination::<N>::room_len(len))?, Table::zeroed(2 * len)?);
    let (values, room) = scratch.split_at_mut(COMMITTED * len);
    for (coset, part) in (first..).zip(combined.chunks_mut(len)) {
        for (polynomial, out) in committed.iter().zip(values.chunks_mut(len)) {
            transforms.evaluate(polynomial, coset, out)?;
        }
        part.copy_from_slice(combination.apply(values, coset, room, transforms)?);
        transforms.interpolate(part, coset);
    }
    let (low, high) = combined.split_at_mut(len);
    bulk::add(high, low);
    bulk::add_scaled(low, cantor::point(first), high);
    combined.truncate(parameters.degree);
    Ok(combined)
}
