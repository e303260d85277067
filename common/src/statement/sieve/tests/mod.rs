//! Relations from their text to their verdicts.

#[cfg(feature = "interactive")]
mod interactive;
mod proof_files;
mod random;
mod reading;

use num_bigint::BigUint;

use crate::backend::Satisfied;
use crate::error::Result;
use crate::statement::source::tests::source;
use crate::statement::{BitOrder, Instance, Public, Statement, Witness};

const M61: &str = "2305843009213693951";
const BN254: &str = "21888242871839275222246405745257275088548364400416034343698204186575808495617";
const BLS12_381: &str = "52435875175126190479447740508185965837690552500527637822603658699938581184513";

/// Its body starts on line 2.
fn relation(moduli: &[&str], body: &str) -> String {
    let plugins =
        ["mux_v1", "vectors_v1", "iter_v0", "extended_arithmetic_v1"].map(|name| format!("@plugin {name};"));
    let types: String = moduli.iter().map(|modulus| format!("@type field {modulus};")).collect();
    format!("version 2.1.0; circuit; {} {types} @begin\n{body}\n@end\n", plugins.concat())
}

/// Its values start on line 2, and each has a line.
fn stream<T: ToString>(side: &str, modulus: &str, values: &[T]) -> String {
    let values: String = values.iter().map(|value| format!("<{}>;\n", value.to_string())).collect();
    format!("version 2.1.0; {side}_input; @type field {modulus}; @begin\n{values}@end")
}

struct Case(Statement, Public, Witness);

impl Case {
    fn read(relation: &str, public: &[String], private: &[String]) -> Result<Self> {
        let statement = Statement::read(source(relation))?;
        let [public, private] = [public, private].map(|texts| texts.iter().map(source).collect());
        let (public, witness) = statement.read_values(public, private, BitOrder::default())?;
        Ok(Self(statement, public, witness))
    }

    fn over<T: ToString>(modulus: &str, body: &str, public: &[T], private: &[T]) -> Result<Self> {
        Self::read(
            &relation(&[modulus], body),
            &[stream("public", modulus, public)],
            &[stream("private", modulus, private)],
        )
    }

    fn check(&self) -> Result<Satisfied<Instance<'_>>> {
        Satisfied::check(Instance::new(&self.0, &self.1, Some(&self.2))?)
    }
}

/// A plugin, the lengths of its outputs and of its inputs, private inputs, and the outputs for them.
struct Use(&'static str, Vec<usize>, Vec<usize>, Vec<BigUint>, Vec<BigUint>);

impl Use {
    /// A body that calls the plugin on private values, and compares its outputs with public ones.
    fn body(&self, modulus: &str) -> String {
        let Self(plugin, outputs, inputs, ..) = self;
        let (mut next, minus_one) = (0, modulus.parse::<BigUint>().unwrap() - 1u8);
        let [to, from] = [outputs, inputs].map(|lens| {
            let ranges = lens.iter().map(|len| {
                next += len;
                format!("${} ... ${}", next - len, next - 1)
            });
            ranges.collect::<Vec<_>>()
        });
        let [out, ins] = [outputs, inputs]
            .map(|lens| lens.iter().map(|len| format!("0:{len}")).collect::<Vec<_>>().join(", "));
        let reads: String = from.iter().map(|range| format!("{range} <- @private();")).collect();
        let checks: String =
            (0..outputs.iter().sum()).map(|wire| format!("@call(expect, ${wire});")).collect();
        format!(
            "@function(f, @out: {out}, @in: {ins}) @plugin({plugin});
             @function(expect, @in: 0:1) $1 <- @public(); $2 <- @mulc($1, <{minus_one}>); $3 <- @add($0, $2); @assert_zero($3); @end
             {reads} {} <- @call(f, {}); {checks}",
            to.join(", "),
            from.join(", ")
        )
    }

    fn case(&self, modulus: &str) -> Case {
        Case::over(modulus, &self.body(modulus), &self.4, &self.3).unwrap()
    }
}

/// Each operation, on values at both ends of the field and in its middle.
fn uses(modulus: &str) -> Vec<Use> {
    let p: BigUint = modulus.parse().unwrap();
    let (n, width) = (|value: usize| BigUint::from(value) % &p, (&p - 1u8).bits() as usize);
    let values = [n(0), n(1), &p - 1u8, &p / 2u8, p.sqrt() % &p];
    let mut all = Vec::new();
    for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
        let of_pair = |plugin, outputs: Vec<BigUint>| {
            Use(plugin, vec![1; outputs.len()], vec![1, 1], vec![a.clone(), b.clone()], outputs)
        };
        all.push(of_pair("extended_arithmetic_v1, less_than", vec![n((a < b).into())]));
        all.push(of_pair("extended_arithmetic_v1, less_than_equal", vec![n((a <= b).into())]));
        all.extend((*b != n(0)).then(|| of_pair("extended_arithmetic_v1, division", vec![a / b, a % b])));
    }
    for a in &values {
        let bits = (0..width as u64).rev().map(|bit| a.bit(bit).into()).collect();
        all.push(Use("extended_arithmetic_v1, bit_decompose", vec![width], vec![1], vec![a.clone()], bits));
    }
    // Long enough to be passed in a register.
    let [x, y] = [3, 5].map(|by| (0..300).map(|i| (&p - 1u8) * (by * i + 1usize) % &p).collect::<Vec<_>>());
    let each = |f: &dyn Fn(&BigUint, &BigUint) -> BigUint| {
        x.iter().zip(&y).map(|(x, y)| f(x, y) % &p).collect::<Vec<_>>()
    };
    for (plugin, second, outputs) in [
        ("vectors_v1, add", 300, each(&|x, y| x + y)),
        ("vectors_v1, mul", 300, each(&|x, y| x * y)),
        ("vectors_v1, addc, 1", 0, each(&|x, _| x + 1u8)),
        ("vectors_v1, mulc, 0", 0, each(&|_, _| n(0))),
        ("vectors_v1, add_scalar", 1, each(&|x, _| x + &y[0])),
        ("vectors_v1, mul_scalar", 1, each(&|x, _| x * &y[0])),
        ("vectors_v1, sum", 0, vec![x.iter().sum::<BigUint>() % &p]),
        ("vectors_v1, product", 0, vec![x.iter().product::<BigUint>() % &p]),
        ("vectors_v1, dotproduct", 300, vec![each(&|x, y| x * y).iter().sum::<BigUint>() % &p]),
    ] {
        let lens = [300, second].into_iter().filter(|&len| len > 0).collect();
        all.push(Use(plugin, vec![outputs.len()], lens, [&x, &y[..second]].concat(), outputs));
    }
    all.extend(
        (width > 3)
            .then(|| Use("vectors_v1, mulc, 7", vec![300], vec![300], x.clone(), each(&|x, _| x * 7u8))),
    );
    for choice in 0..4 {
        let selector = if width == 1 { vec![n(choice / 2), n(choice)] } else { vec![n(choice)] };
        let lens = [&[selector.len()][..], &[2, 1].repeat(3)].concat();
        let chosen = y[..9].get(3 * choice..3 * choice + 3).map_or(vec![n(0); 3], <[_]>::to_vec);
        let decoded: Vec<_> = (0..3).map(|case| n((case == choice).into())).collect();
        let modes = [
            ("mux_v1, permissive", "mux_v1, decode, permissive"),
            ("mux_v1, strict", "mux_v1, decode, strict"),
        ];
        for (mux, decode) in modes.into_iter().take(if choice < 3 { 2 } else { 1 }) {
            all.push(Use(mux, vec![2, 1], lens.clone(), [&selector, &y[..9]].concat(), chosen.clone()));
            all.push(Use(decode, vec![3], vec![selector.len()], selector.clone(), decoded.clone()));
        }
    }
    all
}

/// One relation with each operation in a function of its own.
fn every_plugin(modulus: &str) -> Case {
    let mut all = uses(modulus);
    all.sort_by_key(|own| own.0);
    all.dedup_by_key(|own| own.0);
    let function = |(i, own): (usize, &Use)| {
        let body =
            own.body(modulus).replace("(f,", &format!("(f{i},")).replace("(expect,", &format!("(expect{i},"));
        format!("{} @end @call(use{i});", body.replace("@end", &format!("@end @function(use{i})")))
    };
    let body: String = all.iter().enumerate().map(function).collect();
    let (private, public): (Vec<_>, Vec<_>) = all.into_iter().map(|own| (own.3, own.4)).unzip();
    Case::over(modulus, &body, &public.concat(), &private.concat()).unwrap()
}

#[test]
fn every_plugin_gives_its_result_and_no_other_in_every_field() {
    let almost_2_to_256 = "115792089237316195423570985008687907853269984665640564039457584007913129639747";
    for modulus in ["2", "5", "97", "65537", M61, "18446744069414584321", BN254, almost_2_to_256] {
        for mut own in uses(modulus) {
            assert_eq!(own.case(modulus).check().map(drop), Ok(()), "{} over {modulus}", own.0);
            own.4[0] = (&own.4[0] + 1u8) % modulus.parse::<BigUint>().unwrap();
            assert!(own.case(modulus).check().is_err(), "{} over {modulus}", own.0);
        }
    }
}
