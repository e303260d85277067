use super::npy;
use crate::channel::{Channel, memory};
use crate::error::{Error, Result};
use crate::statement::source::tests::source;
use crate::statement::{BitOrder, Public, Source, Statement};

fn statement(field: &str) -> Statement {
    Statement::read(source(format!("field {field}\nprivate x\npublic A[2, 2], k\nassert A * x == k")))
        .unwrap()
}

fn read(sources: Vec<Source>) -> Result<Public> {
    Public::read(&statement("65537"), sources, BitOrder::default())
}

/// A file of `A` with this header, beside one of `k`.
fn read_npy(descr: &str, order: &str, shape: &str, data: &[u8]) -> Result<Public> {
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    let file = [npy::MAGIC, &[2, 0], &(header.len() as u32).to_le_bytes(), header.as_bytes(), data].concat();
    read(vec![source(file).holding("A"), source("{\"k\": 7}")])
}

const JSON: &str = r#"{"A": [["1", "65535"], ["0", "100"]], "k": "7"}"#;

#[test]
fn every_spelling_gives_the_same_values() {
    let expected = read(vec![source(JSON)]);
    assert_eq!(expected.as_ref().unwrap().to_json(BitOrder::default()), JSON);
    assert_eq!(read(vec![source(r#"{"k": " 0X07 ", "A": [[1, -2], [-0, "0x64"]]}"#)]), expected);
    assert_eq!(
        read(vec![source("[[1, \"-0x2\"], [0, 100]]").holding("A"), source("7").holding("k")]),
        expected
    );
    let words = |words: [i64; 4], size: usize| {
        words.iter().flat_map(|word| word.to_le_bytes()[..size].to_vec()).collect::<Vec<_>>()
    };
    for (descr, second, size) in [
        ("'|i1'", -2, 1),
        ("'<i2'", -2, 2),
        ("'<u2'", 65535, 2),
        ("'<i4'", -2, 4),
        ("'<i8'", -2, 8),
        ("\"<u8\"", 65535, 8),
    ] {
        assert_eq!(
            read_npy(descr, "False", "(2, 2)", &words([1, second, 0, 100], size)),
            expected,
            "{descr}"
        );
    }
    let booleans = read(vec![source(r#"{"A": [[1, 1], [0, 1]], "k": 7}"#)]).unwrap();
    assert_eq!(read_npy("'|b1'", "False", "(2, 2)", &[1, 255, 0, 2]), Ok(booleans));
    let written =
        [("A", npy::write("<u8", &[2, 2], &[1, 65535, 0, 100])), ("k", npy::write("<i8", &[], &[7]))];
    assert_eq!(read(written.map(|(name, file)| source(file).holding(name)).into()), expected);
}

#[test]
fn a_mistake_in_json_has_its_place_and_cause_and_never_the_value() {
    let cases = [
        ("{\"A\": [[1, 2],\n[3, 313370]]}", "line 2: A[1, 1] is not below the modulus"),
        (r#"{"k": -65537}"#, "k is not below the modulus"),
        (&format!("{{\"k\": {}}}", "31337".repeat(20)), "k is not below the modulus"),
        (r#"{"k": 31337.0}"#, "k is written as a float"),
        (r#"{"k": "31337e3"}"#, "k is written as a float"),
        (r#"{"k": "31337x"}"#, "k must be an integer"),
        (r#"{"k": true}"#, "k must be an integer"),
        (r#"{"k": [31337]}"#, "k is a list, but the statement declares k"),
        (r#"{"A": [31337, 2]}"#, "A[0] is not a list, but the statement declares A[2, 2]"),
        (r#"{"A": [[1, 2], [31337]]}"#, "A[1] has 1 entries"),
        (r#"{"k": 1, "k": 1}"#, "k is given twice"),
        (r#"{"x": 31337}"#, "x is private, and belongs in the witness"),
        (r#"{"a": 31337}"#, "no variable a; expected: A, k"),
        (r#"{"31337": 1}"#, "no variable of that name"),
        (r#"{"k": 31337}"#, "A[2, 2] has no value"),
        ("[31337]", "expected an object"),
    ];
    for (json, cause) in cases {
        let error = read(vec![source(json)]).unwrap_err();
        assert!(
            matches!(error, Error::File(_))
                && error.to_string().contains(cause)
                && !error.to_string().contains("31337"),
            "{error}"
        );
    }
}

#[test]
fn a_mistake_in_an_array_has_its_cause() {
    let cases = [
        ("'<f8'", "False", "(2, 2)", &[0; 32][..], "float type <f8"),
        ("'|O'", "False", "(2, 2)", &[], "Python objects"),
        ("[('a', '<i4')]", "False", "(2, 2)", &[], "the type a record"),
        ("'>i4'", "False", "(2, 2)", &[0; 16], "big-endian"),
        ("'|u1'", "True", "(2, 2)", &[0; 4], "Fortran order"),
        ("'|u1'", "False", "(4,)", &[0; 4], "the shape [4], but the statement declares A[2, 2]"),
        ("'|u1'", "False", "(2, x)", &[0; 4], "not that of a NumPy array"),
        ("'|u1'", "False", "(2, 2)", &[0; 3], "cut off within the array"),
        ("'|u1'", "False", "(2, 2)", &[0; 5], "goes on after the array"),
        (
            "'<i4'",
            "False",
            "(2, 2)",
            &[0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0],
            "A[1, 0] is not below the modulus",
        ),
    ];
    for (descr, order, shape, data, cause) in cases {
        let error = read_npy(descr, order, shape, data).unwrap_err();
        assert!(matches!(error, Error::File(_)) && error.to_string().contains(cause), "{error}");
    }
    assert!(read(vec![source(npy::write("<u8", &[], &[7]))]).unwrap_err().to_string().contains("NAME=test"));
}

#[test]
fn values_cross_a_channel_in_one_encoding() {
    for field in ["97", "2**61 - 1", "2**127 - 1", "bn254"] {
        let (statement, (mut near, mut far)) = (statement(field), memory::pair());
        let public = Public::read(
            &statement,
            vec![source(r#"{"A": [[1, -1], [0, 5]], "k": 7}"#)],
            BitOrder::default(),
        )
        .unwrap();
        public.send(&mut near).and_then(|()| near.send(&[0xff; 160])).and_then(|()| near.flush()).unwrap();
        assert_eq!(Public::receive(&statement, &mut far), Ok(public));
        assert!(matches!(Public::receive(&statement, &mut far), Err(Error::Protocol(_))));
    }
    let mut hasher =
        crate::symmetric::Hasher::new("amalgam/public/elements/1").with(statement("65537").digest().0);
    hasher.update(&[1, 0, 0, 255, 255, 0, 0, 0, 0, 100, 0, 0, 7, 0, 0]);
    assert_eq!(read(vec![source(JSON)]).unwrap().digest(), hasher.digest());
}
