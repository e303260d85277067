use super::*;
use crate::field::scalar::tests::scalars;
use crate::testing::at_every_level;

fn schoolbook<const N: usize>(a: Binary<N>, b: Binary<N>) -> Binary<N> {
    let bits = b.0.as_flattened().iter().flat_map(|word| (0..64).map(move |i| word >> i & 1));
    bits.rev().fold(Binary::NOUGHT, |mut sum, bit| {
        let mut carry = 0;
        sum.0
            .as_flattened_mut()
            .iter_mut()
            .for_each(|word| (*word, carry) = (*word << 1 | carry, *word >> 63));
        sum + Binary::of(carry * Binary::<N>::OVERFLOW) + if bit == 1 { a } else { Binary::NOUGHT }
    })
}

fn laws<const N: usize>() {
    let edges = [0, 1, 1 << 63, 1 << 64, 1 << 127, u128::MAX].map(|bits| Binary::from([bits; N]));
    let values = [&edges[..], &scalars(1, 9)].concat();
    for &a in &values {
        assert!(values.iter().all(|&b| a * b == schoolbook(a, b)));
        assert!(a == Binary::NOUGHT || a * a.reciprocal() == Binary::UNIT);
    }
    for len in 0..values.len() {
        let (a, b, mut out) = (&values[..len], scalars(2, 20), scalars(3, len));
        let expected: Vec<_> = (0..len).map(|i| (out[i] + a[i]) * b[i] * b[0] + b[1] * a[i]).collect();
        bulk::add(&mut out, a);
        bulk::multiply(&mut out, &b);
        bulk::scale(&mut out, b[0]);
        bulk::add_scaled(&mut out, b[1], a);
        assert_eq!(out, expected);
        assert_eq!(Binary::dot(a, &b), (0..len).fold(Binary::NOUGHT, |sum, i| sum + a[i] * b[i]));
    }
}

#[test]
fn products_match_the_schoolbook_at_every_level() {
    at_every_level(laws::<1>);
    at_every_level(laws::<2>);
}

/// Rabin's test, for a degree that is a power of two. If `x^(2^bits) = x`, the ring is a product of
/// fields whose degrees divide `bits`. If one were smaller, `x^(2^(bits/2)) - x` would have no inverse.
fn is_field<const N: usize>() -> bool {
    let x = Binary::<N>::point(2);
    let frobenius = |times: u32| (0..times).fold(x, |power, _| power * power);
    let rest = frobenius(Binary::<N>::BITS / 2) + x;
    frobenius(Binary::<N>::BITS) == x && rest * rest.reciprocal() == Binary::UNIT
}

#[test]
fn both_moduli_are_irreducible() {
    assert!(is_field::<1>() && is_field::<2>());
}

fn check_basis<const N: usize>() {
    let basis = cantor::basis::<N>();
    assert!(basis.len() == 128 * N && basis[0] == Binary::UNIT);
    assert!(basis.windows(2).all(|pair| schoolbook(pair[1], pair[1]) + pair[1] == pair[0]));
    for number in [1, 2, 255, 256, 0x1234_5678, u32::MAX as usize] {
        let picked = (0..32).filter(|i| number >> i & 1 == 1).fold(Binary::NOUGHT, |sum, i| sum + basis[i]);
        assert_eq!([picked, picked.squared_plus_self()], [number, number / 2].map(cantor::point));
    }
}

#[test]
fn the_derived_bases_are_cantors() {
    check_basis::<1>();
    check_basis::<2>();
}
