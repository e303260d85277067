//! Interactive proofs, honest and not.

use super::super::{Part, read};
use super::*;
use crate::backend::{Backend, Checkable, Relation, Workload};
use crate::error::{Check, Error};
use crate::field::Mersenne61;
use crate::interactive::tests::verdict_on;
use crate::interactive::{LinkSpeed, Suite};
use crate::quicksilver::tests::verdict_on_forgery;

fn verdict(case: &Case, public: &Public) -> Result<()> {
    verdict_on(case.check()?.relation(), &Instance::new(&case.0, public, None)?)
}

#[test]
fn every_plugin_is_proved_in_every_kind_of_field() {
    for modulus in ["2", "97", M61, BN254] {
        let case = every_plugin(modulus);
        assert_eq!(verdict(&case, &case.1), Ok(()));
    }
}

#[test]
fn each_of_several_fields_is_proved() {
    let moduli = ["2", "97", M61];
    let body = "@function(all, @in: 0:1, 1:1, 2:1)
        $1 <- @public(0); $2 <- @mul(0: $0, $0); $3 <- @add(0: $1, $2); @assert_zero(0: $3);
        $1 <- @public(1); $2 <- @mul(1: $0, $0); $3 <- @add(1: $1, $2); @assert_zero(1: $3);
        $1 <- @public(2); $2 <- @mul(2: $0, $0); $3 <- @add(2: $1, $2); @assert_zero(2: $3); @end
        $0 <- @private(0); $1 <- @private(1); $2 <- @private(2); @call(all, $0, $1, $2);";
    let streams = |side, values: [u64; 3]| [0, 1, 2].map(|i| stream(side, moduli[i], &values[i..=i]));
    let (public, private) = ([1, 97 - 4, (1 << 61) - 1 - 9], streams("private", [1, 2, 3]));
    let read = |public| Case::read(&relation(&moduli, body), &streams("public", public), &private).unwrap();
    let case = read(public);
    assert_eq!(verdict(&case, &case.1), Ok(()));
    for field in 0..3 {
        let other = read(std::array::from_fn(|i| public[i] - u64::from(i == field)));
        assert!(other.check().is_err());
        let verdict = crate::interactive::tests::verifiers_verdict(
            case.check().unwrap().relation(),
            &Instance::new(&case.0, &other.1, None).unwrap(),
        );
        assert_eq!(verdict, Err(Error::CheckFailed(Check::Outputs)));
    }
    let workload = case.check().unwrap().relation().workload().unwrap();
    let suite = Suite::new(&workload, LinkSpeed::Fast, 80).unwrap();
    assert!(suite.modulus().to_string() == "97" && (80..100).contains(&suite.soundness(&workload).bits()));
    // The tags over bits cannot be longer, whatever those of the first field are.
    assert!(Suite::new(&workload, LinkSpeed::Fast, 128).is_err());
}

/// A part over 2^61 - 1 with no public values.
struct Alone<'a>(&'a Part, Option<&'a [u64]>);

impl Relation for Alone<'_> {
    type Field = Mersenne61;

    fn field(&self) -> Mersenne61 {
        Mersenne61
    }

    fn run<B: Backend<Field = Mersenne61>>(&self, backend: &mut B) -> Result<()> {
        self.0.run(backend, &[], self.1)
    }
}

/// The verdict on a call of `plugin` whose outputs nothing else constrains. The forged inputs count from its first helper value.
fn verdict_on_lie(
    plugin: &'static str,
    lens: [&[usize]; 2],
    private: &[u64],
    lies: &[(usize, bool)],
    forged: &[(usize, u64)],
) -> Result<()> {
    let body = Use(plugin, lens[0].into(), lens[1].into(), vec![], vec![]).body(M61);
    let (sieve, _) = read(source(relation(&[M61], body.split("@call(expect").next().unwrap())))?;
    let [secret, public] = [Some(private), None].map(|private| Alone(&sieve.parts[0], private));
    let (counted, found) = (sieve.workload(), Workload::of(&public)?);
    assert_eq!((counted.commitments, counted.asserted), (found.commitments, found.asserted));
    let forged: Vec<_> = forged.iter().map(|&(at, value)| (private.len() + at, value)).collect();
    verdict_on_forgery([&secret, &public], lies, &forged)
}

#[test]
fn a_lie_in_a_helper_value_is_rejected() {
    let bits = |value: u64| (0..61).map(|i| (i, value >> (60 - i) & 1)).collect::<Vec<_>>();
    let (one, pair, mux): (&[usize], &[usize], &[usize]) = (&[1], &[1, 1], &[1; 4]);
    for (plugin, lens, private, lies, forged) in [
        // Another case, none, two at once, and a case for a selector that is out of range.
        ("mux_v1, strict", [one, mux], &[1, 7, 8, 9][..], &[][..], vec![(0, 0), (1, 1)]),
        ("mux_v1, strict", [one, mux], &[1, 7, 8, 9], &[], vec![(0, 0)]),
        ("mux_v1, permissive", [one, mux], &[1, 7, 8, 9], &[], vec![(1, 0)]),
        ("mux_v1, permissive", [one, mux], &[1, 7, 8, 9], &[], vec![(0, 1)]),
        ("mux_v1, permissive", [one, mux], &[5, 7, 8, 9], &[], vec![(2, 1)]),
        ("mux_v1, decode, permissive", [&[3], one], &[1], &[], vec![(1, 2)]),
        ("mux_v1, strict", [one, mux], &[1, 7, 8, 9], &[(0, true)], vec![]),
        ("vectors_v1, dotproduct", [one, &[2, 2]], &[1, 7, 8, 9], &[(0, true)], vec![]),
        ("vectors_v1, mul", [&[2], &[2, 2]], &[1, 7, 8, 9], &[(1, false)], vec![]),
        // The bits of p, and a 2 in place of a higher 1, both of which have the right sum.
        ("extended_arithmetic_v1, bit_decompose", [&[61], one], &[0], &[], bits((1 << 61) - 1)),
        ("extended_arithmetic_v1, bit_decompose", [&[61], one], &[2], &[], vec![(59, 0), (60, 2)]),
        ("extended_arithmetic_v1, bit_decompose", [&[61], one], &[2], &[], bits(3)),
        ("extended_arithmetic_v1, less_than", [one, pair], &[0, 5], &[], bits((1 << 61) - 1)),
        ("extended_arithmetic_v1, less_than_equal", [one, pair], &[5, 0], &[], bits((1 << 61) - 1)),
        // A quotient that is too small, too large, and right only in the field: 2·2^60 + 0 = p + 1.
        ("extended_arithmetic_v1, division", [pair, pair], &[23, 5], &[], bits(3)),
        ("extended_arithmetic_v1, division", [pair, pair], &[23, 5], &[], bits(5)),
        ("extended_arithmetic_v1, division", [pair, pair], &[1, 2], &[], bits(1 << 60)),
        ("extended_arithmetic_v1, division", [pair, pair], &[1, 3], &[], bits((1 << 61) / 3)),
    ] {
        assert_eq!(verdict_on_lie(plugin, lens, private, &[], &[]), Ok(()), "{plugin}");
        let verdict = verdict_on_lie(plugin, lens, private, lies, &forged);
        assert!(matches!(verdict, Err(Error::CheckFailed(_))), "{plugin} on {private:?}: {verdict:?}");
    }
}
