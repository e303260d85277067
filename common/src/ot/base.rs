//! Random OTs over Ristretto, secure against a malicious party: Masny and Rindal, "Endemic
//! Oblivious Transfer" (CCS 2019).
//!
//! For each OT the receiver sends two points `r0, r1`, which define the two Diffie–Hellman keys
//! `r0 + H(r1)` and `r1 + H(r0)`. It can know the logarithm of only one. The sender uses one secret
//! for the whole batch, which is safe because every hash takes the stream, the OT's number and the
//! side (McQuoid, Rosulek and Roy, "Batching Base Oblivious Transfers", Asiacrypt 2021).

use curve25519_dalek::ristretto::{CompressedRistretto, RistrettoBasepointTable};
use curve25519_dalek::traits::IsIdentity;
use curve25519_dalek::{RistrettoPoint, Scalar};
use subtle::{Choice, ConditionallySelectable};
use zeroize::Zeroizing;

use crate::channel::Link;
use crate::error::{Error, Result};
use crate::secret::{Secrets, random};
use crate::simd::Block;
use crate::symmetric::{Digest, Hasher};

/// The receiver flushes after this many OTs, so that the sender works on them meanwhile.
const PIPELINE: usize = 8;

type Encoded = [u8; 32];

fn decode(point: Encoded) -> Result<RistrettoPoint> {
    let point = CompressedRistretto(point).decompress();
    point.ok_or_else(|| Error::Protocol("a base OT message is not a Ristretto point".into()))
}

fn random_scalar() -> Result<Zeroizing<Scalar>> {
    Ok(Zeroizing::new(Scalar::from_bytes_mod_order_wide(&Zeroizing::new(random()?))))
}

/// What turns the point on `side` into a key, given the `other` point.
fn offset(stream: Digest, ot: usize, side: u8, other: Encoded) -> RistrettoPoint {
    let hasher =
        Hasher::new("amalgam/base-ot/point").with(stream.0).with([ot as u16, side.into()]).with(other);
    let halves = [0u8, 1].map(|half| hasher.clone().with(half).digest().0);
    RistrettoPoint::from_uniform_bytes(&bytemuck::cast(halves))
}

/// An OT's output, from the encoding of twice the Diffie–Hellman point. Doubling is a bijection,
/// and lets a whole batch be encoded with one inversion.
fn output(
    stream: Digest,
    ot: usize,
    side: u8,
    sender: Encoded,
    pair: [Encoded; 2],
    shared: Encoded,
) -> Block {
    let hasher = Hasher::new("amalgam/base-ot/output").with(stream.0).with([ot as u16, side.into()]);
    hasher.with(sender).with(pair).with(shared).block()
}

fn encode_doubles(points: &[RistrettoPoint]) -> Zeroizing<Vec<CompressedRistretto>> {
    RistrettoPoint::double_and_compress_batch(points).into()
}

/// The sender's side: both outputs of each OT.
pub(super) fn send(link: &mut Link, stream: Digest, count: usize) -> Result<Secrets<[Block; 2]>> {
    let secret = random_scalar()?;
    let public = RistrettoPoint::mul_base(&secret).compress().0;
    link.send(&public)?;
    link.flush()?;
    let (mut pairs, mut shared) = (Vec::new(), Zeroizing::new(Vec::with_capacity(2 * count)));
    for ot in 0..count {
        let pair: [Encoded; 2] = link.receive()?;
        for side in 0..2 {
            shared.push((decode(pair[side])? + offset(stream, ot, side as u8, pair[1 - side])) * *secret);
        }
        pairs.push(pair);
    }
    let mut outputs = Secrets::<[Block; 2]>::zeroed(count);
    for (i, shared) in encode_doubles(&shared).iter().enumerate() {
        let (ot, side) = (i / 2, i % 2);
        outputs[ot][side] = output(stream, ot, side as u8, public, pairs[ot], shared.0);
    }
    Ok(outputs)
}

/// The receiver's side: of OT `i`, the output that `choices[i]`, 0 or 1, picks.
pub(super) fn receive(link: &mut Link, stream: Digest, choices: &[u8]) -> Result<Secrets<Block>> {
    let mut sent = Vec::with_capacity(choices.len());
    for (ot, &side) in choices.iter().enumerate() {
        let secret = random_scalar()?;
        let mut other = RistrettoPoint::from_uniform_bytes(&random()?).compress().0;
        let mut chosen = (RistrettoPoint::mul_base(&secret) - offset(stream, ot, side, other)).compress().0;
        Encoded::conditional_swap(&mut chosen, &mut other, Choice::from(side));
        link.send(&[chosen, other])?;
        if (ot + 1) % PIPELINE == 0 {
            link.flush()?;
        }
        sent.push((secret, [chosen, other]));
    }
    let sender: Encoded = link.receive()?;
    let point = decode(sender)?;
    if point.is_identity() {
        return Err(Error::Protocol("the base OT key is the identity".into()));
    }
    let multiples = RistrettoBasepointTable::create(&point);
    let shared = Zeroizing::new(sent.iter().map(|(secret, _)| &multiples * secret).collect::<Vec<_>>());
    let mut outputs = Secrets::zeroed(choices.len());
    for (ot, shared) in encode_doubles(&shared).iter().enumerate() {
        outputs[ot] = output(stream, ot, choices[ot], sender, sent[ot].1, shared.0);
    }
    Ok(outputs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{HANDSHAKE, assert_distinct, blocks, on_message, run_pair};

    const COUNT: usize = 61;

    #[test]
    fn the_receiver_gets_the_chosen_output_and_not_the_other() {
        let choices: Vec<u8> = blocks(1, COUNT).iter().map(|block| block.lowest_bit().into()).collect();
        let (both, chosen) = run_pair(
            |link| send(link, HANDSHAKE, COUNT).unwrap(),
            |link| receive(link, HANDSHAKE, &choices).unwrap(),
        );
        for ot in 0..COUNT {
            let side = usize::from(choices[ot]);
            assert_eq!(chosen[ot], both[ot][side]);
            assert_ne!(chosen[ot], both[ot][1 - side]);
        }
    }

    #[test]
    fn outputs_are_bound_to_the_stream() {
        let (both, chosen) = run_pair(
            |link| send(link, HANDSHAKE, COUNT).unwrap(),
            |link| receive(link, Digest([8; 32]), &[0; COUNT]).unwrap(),
        );
        assert!((0..COUNT).all(|ot| !both[ot].contains(&chosen[ot])));
    }

    #[test]
    fn a_bad_key_from_the_sender_is_refused() {
        for (byte, cause) in [(0, "identity"), (0xff, "not a Ristretto point")] {
            let (_, result) = run_pair(
                |link| {
                    link.cheat = on_message(0, move |key| key.fill(byte));
                    send(link, HANDSHAKE, COUNT).map(drop)
                },
                |link| receive(link, HANDSHAKE, &[0; COUNT]).map(drop),
            );
            assert!(matches!(result, Err(Error::Protocol(m)) if m.contains(cause)));
        }
    }

    #[test]
    fn a_receiver_that_makes_one_key_the_identity_spoils_no_other_ot() {
        let (both, chosen) = run_pair(
            |link| send(link, HANDSHAKE, COUNT).unwrap(),
            |link| {
                link.cheat = on_message(0, |pair| {
                    let cancelling = -offset(HANDSHAKE, 0, 0, pair[32..].try_into().unwrap());
                    pair[..32].copy_from_slice(&cancelling.compress().0);
                });
                receive(link, HANDSHAKE, &[0; COUNT]).unwrap()
            },
        );
        assert!((1..COUNT).all(|ot| both[ot][0] == chosen[ot]));
    }

    #[test]
    fn a_bad_point_from_the_receiver_is_refused() {
        let (result, _) = run_pair(
            |link| send(link, HANDSHAKE, COUNT).map(drop),
            |link| {
                link.cheat = on_message(5, |pair| pair[32..].fill(0xff));
                receive(link, HANDSHAKE, &[0; COUNT]).map(drop)
            },
        );
        assert!(matches!(result, Err(Error::Protocol(_))));
    }

    #[test]
    fn a_receiver_that_knows_the_logarithms_of_both_points_gets_neither_output() {
        let secrets = [Scalar::from(2u8), Scalar::from(3u8)];
        let pair = secrets.map(|secret| RistrettoPoint::mul_base(&secret).compress().0);
        let (both, sender) = run_pair(
            |link| send(link, HANDSHAKE, 1).unwrap(),
            |link| link.send(&pair).and_then(|()| link.flush()).and_then(|()| link.receive()).unwrap(),
        );
        for side in 0..2 {
            let shared = encode_doubles(&[decode(sender).unwrap() * secrets[side]])[0];
            assert_ne!(both[0][side], output(HANDSHAKE, 0, side as u8, sender, pair, shared.0));
        }
    }

    #[test]
    fn neither_point_of_a_pair_stands_out_by_repeating() {
        let (_, points) = run_pair(
            |link| receive(link, HANDSHAKE, &[0; 4]).map(drop),
            |link| link.receive::<[Encoded; 8]>().unwrap(),
        );
        assert_distinct(&points);
    }
}
