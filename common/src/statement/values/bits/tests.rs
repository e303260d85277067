use crate::backend::Satisfied;
use crate::channel::{Channel, memory};
use crate::error::{Error, Result};
use crate::statement::source::tests::source;
use crate::statement::{BitOrder, Instance, Public, Statement, Witness};

/// Inputs of 5, 0 and 3 wires. The output is the last input, with its lowest bit flipped by the
/// lowest of the first.
fn statement() -> Statement {
    Statement::read(source("3 11\n3 5 0 3\n1 3\n2 1 0 5 8 XOR\n1 1 6 9 EQW\n1 1 7 10 EQW\n")).unwrap()
}

const PUBLIC: &str = r#"{"inputs": {"2": "0x6"}, "outputs": {"0": "0x7"}}"#;

fn read(publics: &[&str], witnesses: &[&str], order: BitOrder) -> Result<(Public, Witness)> {
    let public = Public::read(&statement(), publics.iter().map(source).collect(), order)?;
    let witness = Witness::read(&statement(), &public, witnesses.iter().map(source).collect(), order)?;
    Ok((public, witness))
}

fn check(publics: &[&str], secret: &str, order: BitOrder) -> Result<()> {
    let (public, witness) = read(publics, &[&format!(r#"{{"inputs": {{"0": {secret}}}}}"#)], order)?;
    Satisfied::check(Instance::new(&statement(), &public, Some(&witness))?).map(drop)
}

#[test]
fn spelling_and_splitting_do_not_change_the_values() {
    for secret in [r#""0x1b""#, r#""0X1B""#, r#"" 0x0000001b ""#, r#""0x1""#] {
        assert_eq!(check(&[PUBLIC], secret, BitOrder::LsbFirst), Ok(()));
    }
    let split = [r#"{"outputs": {"0": "0x7"}}"#, r#"{"inputs": {"2": "0x6"}}"#];
    assert_eq!(check(&split, r#""0x1""#, BitOrder::LsbFirst), Ok(()));
}

#[test]
fn the_other_bit_order_reverses_each_value() {
    let public = PUBLIC.replace("0x6", "0x3");
    assert_eq!(check(&[&public], r#""0x10""#, BitOrder::MsbFirst), Ok(()));
    let (read, _) = read(&[&public], &[r#"{"inputs": {"0": "0x0"}}"#], BitOrder::MsbFirst).unwrap();
    assert_eq!([read.to_json(BitOrder::MsbFirst), read.to_json(BitOrder::LsbFirst)], [&public, PUBLIC]);
}

#[test]
fn a_false_statement_names_the_wire_and_its_line() {
    let cause = "bit 0 of output 0 (wire 8, set on line 4) differs from the public value";
    assert_eq!(check(&[PUBLIC], r#""0x1a""#, BitOrder::LsbFirst), Err(Error::Unsatisfied(cause.into())));
}

#[test]
fn a_bad_witness_is_refused_without_being_quoted() {
    let cases = [
        (r#"{"inputs": {"0": "0x31337"}}"#, "line 1: input 0 does not fit in its 5 wires"),
        ("{\n\"inputs\": {\n\"0\": \"0x20\"}}", "line 3: input 0 does not fit"),
        (r#"{"inputs": {"0": 31337}}"#, "line 1: input 0 must be a string"),
        (r#"{"inputs": {"0": "31337"}}"#, "line 1: input 0 must be in hex and start with 0x"),
        (r#"{"inputs": {"0": "0x31337g"}}"#, "line 1: input 0 must have only hex digits"),
        (r#"{"inputs": {"0": "0x"}}"#, "line 1: input 0 must have only hex digits"),
        (r#"{"inputs": {"0": "0x1", "0": "0x1"}}"#, "line 1: input 0 is given twice"),
        (r#"{"inputs": {"1": "0x0"}}"#, "line 1: input 1 has no wires"),
        (r#"{"inputs": {"2": "0x6"}}"#, "line 1: input 2 is in both"),
        (r#"{"inputs": {"31337": "0x0"}}"#, "line 1: no such input: the statement has 3"),
        (r#"{"inputs": {}}"#, "input 0 has no value"),
        (r#"{"inputs": ["0x31337"]}"#, "line 1: expected an object of inputs"),
        (r#"{"outputs": {}}"#, "line 1: outputs are public values"),
        (r#"{"31337": {}}"#, "line 1: a witness has its values under"),
        ("31337", "line 1: expected an object"),
        ("{\n\"inputs\": {\"0\": 0x31337}}", "line 2: not valid JSON"),
        ("", "line 1: not valid JSON"),
    ];
    for (witness, expected) in cases {
        let message = read(&[PUBLIC], &[witness], BitOrder::LsbFirst).unwrap_err().to_string();
        assert!(message.starts_with(&format!("test: {expected}")) && !message.contains("31337"), "{message}");
    }
}

#[test]
fn no_output_is_ever_defaulted() {
    for publics in [&[][..], &[r#"{"inputs": {"2": "0x6"}}"#]] {
        assert!(
            read(publics, &[], BitOrder::LsbFirst).unwrap_err().to_string().contains("output 0 has no value")
        );
    }
}

#[test]
fn a_witness_prints_as_nothing_and_fits_only_its_own_public_values() {
    let (_, witness) = read(&[PUBLIC], &[r#"{"inputs": {"0": "0x1"}}"#], BitOrder::LsbFirst).unwrap();
    assert_eq!(format!("{witness:?}"), "Witness { .. }");
    let other = public(r#"{"outputs": {"0": "0x7"}}"#);
    assert!(Instance::new(&statement(), &other, Some(&witness)).is_err());
    assert!(
        Instance::new(
            &crate::Benchmark::Synthetic(crate::field::Modulus::TWO).statement(1).unwrap(),
            &other,
            None
        )
        .is_err()
    );
}

fn public(text: &str) -> Public {
    Public::read(&statement(), vec![source(text)], BitOrder::LsbFirst).unwrap()
}

#[test]
fn the_digest_binds_the_values_and_which_inputs_they_are() {
    // Computed from the description in docs/statements.md. Users store digests, so it may never change.
    assert_eq!(
        public(PUBLIC).digest().to_string(),
        "13f41a8caa8f8934a74fcb40ad1c704448c4089ca2eb4034f8429af78048e290"
    );
    for (from, to) in [("0x6", "0x4"), ("0x7", "0x3"), (r#""2""#, r#""0""#), (r#""2": "0x6""#, "")] {
        assert_ne!(public(&PUBLIC.replace(from, to)).digest(), public(PUBLIC).digest());
    }
}

#[test]
fn public_values_cross_a_channel_in_exactly_one_encoding() {
    let receive = |send: &dyn Fn(&mut dyn Channel) -> Result<()>| {
        let (mut near, mut far) = memory::pair();
        send(&mut near).and_then(|()| near.flush()).unwrap();
        Public::receive(&statement(), &mut far)
    };
    assert_eq!(receive(&|channel| public(PUBLIC).send(channel)), Ok(public(PUBLIC)));
    assert_eq!(receive(&|channel| channel.send(&[0b100, 0b111_110])), Ok(public(PUBLIC)));
    for bytes in [[0b1100, 0b111_110], [0b100, 0b1_111_110], [0b110, 0b111_110]] {
        assert!(matches!(receive(&|channel| channel.send(&bytes)), Err(Error::Protocol(_))));
    }
}
