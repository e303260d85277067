//! Every engine that the CPU has, against the field's own operations, on random and on extreme elements.

use ark_ff::fields::{Fp128, Fp256, MontBackend, MontConfig};

use super::*;
use crate::field::curves::{Bls12381, Bn254};
use crate::field::scalar::tests::{Fp127, P256, largest, scalars};
use crate::field::{Binary128, Binary256};
use crate::secret::SecretPages;

/// 2^255 - 19: its limbs are nearly all ones, and no prime that packs is much larger.
#[derive(MontConfig)]
#[modulus = "57896044618658097711785492504343953926634992332820282019728792003956564819949"]
#[generator = "2"]
struct Largest;

/// 2^124 + 67: the smallest top limb that packs with AVX2.
#[derive(MontConfig)]
#[modulus = "21267647932558653966460912964485513283"]
#[generator = "2"]
struct Smallest;

/// More than any engine adds up between two carries.
const LEN: usize = 6_000;

fn packed<F: Scalar>(engine: &dyn Engine<F>, elements: &[F]) -> SecretPages<u64> {
    let mut packs = SecretPages::zeroed(elements.len() / engine.lanes() * engine.pack_len()).unwrap();
    engine.load_spaced(&mut packs, elements, 1);
    packs
}

fn unpacked<F: Scalar>(engine: &dyn Engine<F>, packs: &[u64]) -> Vec<F> {
    let mut elements = vec![F::UNIT; packs.len() / engine.pack_len() * engine.lanes()];
    engine.store(packs, &mut elements, engine.lanes());
    elements
}

fn laws<F: Scalar>(engine: &dyn Engine<F>, a: &[F], b: &[F]) {
    let pairwise = |operation: &dyn Fn(&mut [u64], &[u64]), expected: fn(F, F) -> F| {
        let mut packs = packed(engine, a);
        operation(&mut packs, &packed(engine, b));
        assert!(unpacked(engine, &packs).into_iter().eq(a.iter().zip(b).map(|(&a, &b)| expected(a, b))));
    };
    pairwise(&|a, b| engine.add(a, b), |a, b| a + b);
    pairwise(&|a, b| engine.subtract_from(a, b), |a, b| b - a);
    pairwise(&|a, b| engine.multiply(a, b), |a, b| a * b);
    assert_eq!(engine.dot(&packed(engine, a), &packed(engine, b)), F::dot(a, b));

    let (at, mut out) = (|place: usize| a.get(place).copied().unwrap_or(F::NOUGHT), vec![F::UNIT; 13]);
    for (terms, stride, step) in [(1, 1, 0), (2, 500, 1), (900, 1, 7)] {
        engine.combine(&mut out, (&engine.weights(&b[..terms]), terms), a, [stride, step]);
        let expected =
            |i: usize| F::dot(&(0..terms).map(|t| at(i * stride + t * step)).collect::<Vec<_>>(), b);
        assert!((0..13).map(expected).eq(out.iter().copied()));
    }
    out.resize(LEN / 2 + 3, F::UNIT);
    engine.fold(&mut out, &engine.factors(&b[..1]), a);
    assert!((0..).map(|i| at(2 * i) + b[0] * (at(2 * i + 1) - at(2 * i))).zip(out).all(|(a, b)| a == b));

    let (lanes, inputs) = (engine.lanes(), (0..LEN as u32).map(|edge| edge * 7 % 500).collect());
    let matrix = Sparse { starts: vec![0, 1, 1, 8, LEN], inputs, weights: engine.weights(b) };
    let mut packs = packed(engine, &b[..3 * lanes]);
    let mut squeezed = SecretPages::zeroed(LEN / lanes * engine.squeezed_len()).unwrap();
    engine.squeeze(&mut squeezed, &packed(engine, a));
    engine.gather(&mut packs, &matrix, 1, &squeezed);
    for (i, found) in unpacked(engine, &packs).into_iter().enumerate() {
        let terms = (matrix.starts[1 + i / lanes]..matrix.starts[2 + i / lanes])
            .map(|edge| b[edge] * a[matrix.inputs[edge] as usize * lanes + i % lanes]);
        assert_eq!(found, terms.fold(F::NOUGHT, F::add));
    }

    // Where the product is zero, a difference grows by the most that a layer can add.
    for twiddle in [F::NOUGHT, b[0]] {
        let (mut low, mut high, twiddles) =
            (packed(engine, a), packed(engine, b), engine.factors(&[twiddle]));
        let mut expected: Vec<_> = a.iter().copied().zip(b.iter().copied()).collect();
        for _ in 0..LAZY_LAYERS {
            engine.butterflies(&mut low, &mut high, &twiddles, 0);
            std::mem::swap(&mut low, &mut high);
            let other = if F::PRIME.is_some() { twiddle } else { twiddle + F::UNIT };
            expected.iter_mut().for_each(|(a, b)| (*a, *b) = (*a - other * *b, *a + twiddle * *b));
        }
        [&mut low, &mut high].into_iter().for_each(|packs| engine.settle(packs));
        assert!(unpacked(engine, &low).into_iter().zip(unpacked(engine, &high)).eq(expected));
    }
}

/// Returns how many engines the field has.
fn run<F: Scalar>() -> usize {
    let edges = [F::NOUGHT, F::UNIT, largest(), -largest::<F>(), -F::UNIT];
    let mixed = |period: usize| (0..LEN).map(|i| edges[i / period % 5]).collect::<Vec<_>>();
    let engines = available::<F>(|_| true);
    for engine in &engines {
        println!("{} on {} bits", engine.name(), F::BITS);
        laws(&**engine, &scalars(1, LEN), &scalars(2, LEN));
        laws(&**engine, &[largest(); LEN], &[largest(); LEN]);
        laws(&**engine, &mixed(1), &mixed(5));
    }
    engines.len()
}

#[test]
fn every_engine_computes_what_the_field_does_up_to_its_bounds() {
    let most = run::<Bn254>();
    assert_eq!([run::<Bls12381>(), run::<Fp127>(), run::<Fp256<MontBackend<Largest, 4>>>()], [most; 3]);
    assert_eq!(run::<Fp128<MontBackend<Smallest, 2>>>(), most);
    assert_eq!([run::<P256>(), run::<ark_bls12_381::Fq>()], [1; 2]);
    crate::testing::at_every_level(|| assert_eq!([run::<Binary128>(), run::<Binary256>()], [2; 2]));
}
