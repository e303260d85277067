//! What the unit tests share.

use aes::cipher::{BlockCipherEncrypt, KeyInit};

use crate::channel::{Link, Role, memory};
use crate::error::Result;
use crate::field::{Field, TagField};
use crate::simd::{Block, Level};
use crate::symmetric::Digest;

pub(crate) const HANDSHAKE: Digest = Digest([7; 32]);

/// AES-128 as the `aes` crate computes it.
pub(crate) fn aes(key: Block, block: Block) -> Block {
    let mut bytes = bytemuck::cast::<_, [u8; 16]>(block).into();
    aes::Aes128Enc::new(&bytemuck::cast::<_, [u8; 16]>(key).into()).encrypt_block(&mut bytes);
    bytemuck::pod_read_unaligned(&bytes)
}

/// Repeatable random blocks.
pub(crate) fn blocks(seed: u64, len: usize) -> Vec<Block> {
    (0..len as u64).map(|i| aes(Block::new(seed, !0), Block::new(i, 0))).collect()
}

pub(crate) fn at_every_level(test: impl Fn()) {
    for level in Level::available() {
        println!("at {level:?}");
        level.force(&test);
    }
}

/// Makes two tests of each generic function: over BN254, and over GF(2^128).
macro_rules! in_both_characteristics {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn odd() {
                super::$name::<$crate::field::curves::Bn254>();
            }

            #[test]
            fn two() {
                super::$name::<$crate::field::Binary128>();
            }
        }
    )*};
}
pub(crate) use in_both_characteristics;

/// Sees each message that its party sends, and may change it.
pub(crate) type Cheat = Box<dyn FnMut(&mut [u8]) + Send>;

pub(crate) fn apply_cheat(cheat: &mut Option<Cheat>, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if let Some(cheat) = cheat {
        cheat(&mut bytes);
    }
    bytes
}

/// A cheat that changes only message number `target`, counting from 0.
pub(crate) fn on_message(target: usize, change: impl Fn(&mut [u8]) + Send + 'static) -> Option<Cheat> {
    let mut seen = 0;
    Some(Box::new(move |bytes| {
        if seen == target {
            change(bytes);
        }
        seen += 1;
    }))
}

/// Makes `link` cheat with `cheat`, and returns where its messages then show.
pub(crate) fn spy(link: &mut Link, mut cheat: Option<Cheat>) -> std::sync::mpsc::Receiver<Vec<u8>> {
    let (report, seen) = std::sync::mpsc::channel();
    link.cheat = Some(Box::new(move |bytes| {
        cheat.iter_mut().for_each(|cheat| cheat(bytes));
        report.send(bytes.to_vec()).unwrap();
    }));
    seen
}

/// The messages of a prover that needs no reply.
pub(crate) fn messages(prover: impl FnOnce(&mut Link), cheat: Option<Cheat>) -> Vec<Vec<u8>> {
    let mut channel = memory::pair().0;
    let mut link = Link::new(&mut channel, Role::Prover, HANDSHAKE);
    let seen = spy(&mut link, cheat);
    prover(&mut link);
    seen.try_iter().collect()
}

/// Runs two parties, each on its own thread. A party's end of the channel closes when it returns.
pub(crate) fn run_on_channels<P: Send, V: Send>(
    prover: impl FnOnce(memory::MemoryChannel) -> P + Send,
    verifier: impl FnOnce(memory::MemoryChannel) -> V + Send,
) -> (P, V) {
    // Not generic, since a copy of the threads' code for each test and each field would slow the build.
    fn side_by_side(here: Box<dyn FnOnce() + '_>, there: Box<dyn FnOnce() + Send + '_>) {
        std::thread::scope(|scope| {
            scope.spawn(there);
            here();
        });
    }
    let ((near, far), mut proved, mut verified) = (memory::pair(), None, None);
    side_by_side(Box::new(|| proved = Some(prover(near))), Box::new(|| verified = Some(verifier(far))));
    (proved.unwrap(), verified.unwrap())
}

/// As [`run_on_channels`], after a handshake.
pub(crate) fn run_pair<P: Send, V: Send>(
    prover: impl FnOnce(&mut Link) -> P + Send,
    verifier: impl FnOnce(&mut Link) -> V + Send,
) -> (P, V) {
    fn run<R>(mut channel: memory::MemoryChannel, role: Role, party: impl FnOnce(&mut Link) -> R) -> R {
        let mut link = Link::new(&mut channel, role, HANDSHAKE);
        let result = party(&mut link);
        link.close().unwrap();
        result
    }
    run_on_channels(|near| run(near, Role::Prover, prover), |far| run(far, Role::Verifier, verifier))
}

/// Asserts that `key = tag + value·Δ` throughout, with even keys and values that look random.
pub(crate) fn assert_correlated(shares: &[Block], keys: &[Block], delta: Block) {
    assert_eq!(shares.len(), keys.len());
    for (i, (&share, &key)) in shares.iter().zip(keys).enumerate() {
        assert_eq!(key, share ^ (delta & Block::mask(share.lowest_bit())), "correlation {i}");
        assert!(!key.lowest_bit());
    }
    let (len, ones) = (shares.len() as f64, shares.iter().filter(|share| share.lowest_bit()).count() as f64);
    assert!((ones - len / 2.0).abs() < 4.0 * len.sqrt(), "{ones} of {len} values are 1");
    let mut sorted: Vec<u128> = keys.iter().map(|&key| key.into()).collect();
    sorted.sort_unstable();
    assert!(sorted.windows(2).all(|pair| pair[0] != pair[1]), "a key repeats");
}

/// Asserts that `key = tag + value·Δ` throughout, with values that vary and keys that never repeat.
pub(crate) fn assert_authenticated<F: TagField>(
    field: &F,
    shares: &[F::Share],
    keys: &[F::Tag],
    delta: F::Tag,
) {
    assert_eq!(shares.len(), keys.len());
    for (i, (&share, &key)) in shares.iter().zip(keys).enumerate() {
        assert!(
            field.equal(key, field.add(field.tag(share), field.scale(delta, field.value(share)))),
            "correlation {i}"
        );
    }
    let repeats =
        shares.windows(2).filter(|pair| field.value(pair[0]) == field.value(pair[1])).count() as f64;
    let expected = shares.len() as f64 / field.base().modulus().log2().exp2();
    assert!(repeats <= expected + 6.0 * expected.sqrt() + 2.0, "{repeats} values repeat");
    let mut sorted: Vec<_> = keys.iter().map(bytemuck::bytes_of).collect();
    sorted.sort_unstable();
    assert!(sorted.windows(2).all(|pair| pair[0] != pair[1]), "a key repeats");
}

/// Orders and draws each of `orders` in turn, in pieces of an awkward size.
#[cfg(feature = "interactive")]
pub(crate) fn draw_all<T: bytemuck::Pod>(
    link: &mut Link,
    source: &mut impl crate::vole::Correlations<T>,
    orders: &[usize],
) -> Result<Vec<T>> {
    let mut all = Vec::new();
    for &count in orders {
        let mut items = vec![T::zeroed(); count];
        source.order(count as u64);
        items.chunks_mut(1000).try_for_each(|piece| source.draw(link, piece))?;
        source.require_checked()?;
        all.extend(items);
    }
    Ok(all)
}

#[track_caller]
pub(crate) fn assert_distinct<T: bytemuck::Pod>(items: &[T]) {
    let distinct: std::collections::HashSet<_> = items.iter().map(bytemuck::bytes_of).collect();
    assert_eq!(distinct.len(), items.len());
}
