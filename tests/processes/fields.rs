//! Statements over prime fields, from files.

use serde_json::json;

use crate::harness::Folder;
use crate::relay::{Fault, Relay};

const CUBE: &str = "cube.poly --public cube.public.json --witness cube.witness.json";

/// "I know two values whose cubes are 8 and -1", over `field`.
pub fn with_cube(field: &str) -> Folder {
    let folder = Folder::new();
    folder.write("cube.poly", format!("field {field}\nprivate x[2]\npublic y[2]\nassert x ** 3 == y\n"));
    folder.write("cube.public.json", r#"{"y": [8, -1]}"#);
    folder.write("cube.witness.json", r#"{"x": [2, -1]}"#);
    folder
}

#[test]
fn any_prime_in_a_file_is_proved_at_the_security_that_is_asked() {
    let pallas = "0x40000000000000000000000000000000224698fc094cf91b992d30ed00000001";
    for field in
        ["97", "2**31 - 1", "2**61 - 1", "goldilocks", pallas, "2**256 - 2**224 + 2**192 + 2**96 - 1"]
    {
        let folder = with_cube(field);
        let mut daemon = folder.listen("verifier --statements .");
        for (flag, bits) in [("", 40), ("--security 128 --link slow", 128)] {
            let proved = folder.run(&format!("prove {CUBE} --verifier {} {flag} --json", daemon.address));
            let (proved, verified) = (proved.expect(0, "accepted").json(), daemon.verdict());
            assert!(
                verified["soundness_bits"].as_u64() >= Some(bits)
                    && proved["soundness_bits"] == verified["soundness_bits"]
            );
        }
    }
}

#[test]
fn a_proof_below_the_verifiers_minimum_is_refused() {
    let folder = with_cube("2**61 - 1");
    let daemon = folder.listen("verifier --statements . --security 80");
    let prove = |flag| folder.run(&format!("prove {CUBE} --verifier {} {flag}", daemon.address));
    prove("").expect(3, "53 bits of security, and it needs 80");
    prove("--security 80").expect(0, "accepted");
    prove("--security 129").expect(2, "cannot be reached");
}

#[test]
fn a_field_that_no_statement_has_is_refused() {
    let (daemon, verifier) = (
        with_cube("97").listen("verifier --statements ."),
        with_cube("97").listen("verify cube.poly --any-public"),
    );
    for address in [&daemon.address, &verifier.address] {
        with_cube("101")
            .run(&format!("prove {CUBE} --verifier {address}"))
            .expect(3, "no statement is over the field GF(101)");
    }
    verifier.wait().expect(1, "rejected");
}

#[test]
fn values_that_are_not_pinned_are_sent_and_recorded() {
    let folder = with_cube("97");
    folder.run("verify cube.poly --listen 127.0.0.1:0").expect(2, "--any-public");
    let verifier = folder.listen("verify cube.poly --any-public");
    folder.run(&format!("prove {CUBE} --verifier {}", verifier.address)).expect(0, "accepted");
    assert_eq!(verifier.wait().expect(0, "").json()["public"], json!({"y": ["8", "96"]}));
}

#[test]
fn one_daemon_serves_every_example_with_its_arrays_pinned() {
    let folder = Folder::new();
    let examples =
        ["aes .", "matmul . --size 30", "inner-product . --size 5000 --field 2", "sis . --size 40"];
    let written = examples.map(|example| folder.run(&format!("example {example}")).stdout);
    let mut daemon = folder.listen("verifier --statements .");
    for (example, written) in examples.iter().zip(written) {
        let (_, command) = written.split_once("amalgam prove").unwrap();
        folder
            .run(&format!("prove {}", command.replace("127.0.0.1:7000", &daemon.address)))
            .expect(0, "accepted");
        let verdict = daemon.verdict();
        assert!(example.starts_with(verdict["name"].as_str().unwrap()) && verdict["pinned"] == true);
    }
    folder.write("matmul.public.npy", folder.read("matmul.public.C.npy"));
    folder
        .run("verifier --statements . --listen 127.0.0.1:0")
        .expect(2, "must be named NAME.public.VARIABLE.npy");
}

#[test]
fn a_mistake_gives_exit_2_and_a_false_statement_exit_1() {
    let folder = with_cube("97");
    folder.run("example sis . --size 4").expect(0, "Wrote");
    folder.write("composite.poly", "field 2**32\nprivate x\nassert x == 0");
    folder.write("large.json", "{\"x\": [2,\n97]}");
    folder.write("false.json", r#"{"x": [2, 1]}"#);
    let sis = "check sis.poly --public A=sis.public.A.npy --public t=sis.public.t.npy --witness";
    for (words, code, message) in [
        (
            "inspect composite.poly",
            2,
            "composite.poly: line 1: column 7: the modulus 4294967296 is not prime",
        ),
        ("inspect sis.public.A.npy", 2, "this is a NumPy array"),
        (
            "check cube.poly --public cube.public.json --witness large.json",
            2,
            "large.json: line 2: x[1] is not below",
        ),
        ("check cube.poly --public cube.witness.json --witness cube.public.json", 2, "x is private"),
        (
            "check cube.poly --public cube.public.json --witness false.json",
            1,
            "line 4 does not hold in entry [1]",
        ),
        (&format!("{sis} s=sis.witness.s.npy"), 0, "accepted"),
        (&format!("{sis} sis.witness.s.npy"), 2, "NAME=sis.witness.s.npy"),
        (&format!("{sis} s=sis.public.t.npy"), 2, "the shape [8], but the statement declares s[4]"),
        (&format!("prove {CUBE} --verifier localhost:1 --degree 3"), 2, "applies to Bristol circuits"),
        ("example matmul . --size 5000", 2, "from 1 to 4096"),
        ("example matmul . --field bn254", 2, "unsupported"),
        ("bench arithmetic --field 91", 2, "not prime"),
        ("bench sis --gates 5", 2, "--gates does not apply"),
    ] {
        folder.run(words).expect(code, message);
    }
}

#[test]
fn inspect_lists_the_variables() {
    let described = with_cube("bn254").run("inspect cube.poly --json").json();
    assert_eq!(
        [&described["format"], &described["degree"], &described["private"]],
        [&json!("poly"), &json!(3), &json!([{"name": "x", "shape": [2]}])]
    );
    with_cube("bn254").run("inspect cube.poly").expect(0, "617 (bn254)");
}

#[test]
fn every_benchmark_runs() {
    for words in [
        "arithmetic --gates 3e5",
        "arithmetic --gates 1e4 --field bn254",
        "matmul --size 64",
        "inner-product --size 1e4 --field 2",
        "sis --size 64",
    ] {
        let report = Folder::new().run(&format!("bench {words} --json")).expect(0, "").json();
        assert!(report["verdict"] == "accepted" && report["bytes_sent"].as_u64() > Some(5_000), "{words}");
    }
}

#[test]
fn a_flipped_bit_in_a_long_proof_is_never_accepted() {
    const LONG: &str = "bench arithmetic --gates 3e5 --timeout 5";
    // Both are among the commitments. In the first correlations a flip can meet a digit of Δ that is
    // zero, and change nothing.
    for after in [1_500_001, 2_500_001] {
        let verifier = Folder::new().listen(LONG);
        let relay = Relay::new(&verifier.address, Fault::Corrupt(1), after);
        let codes =
            [Folder::new().run(&format!("{LONG} --verifier {}", relay.address)).code, verifier.wait().code];
        assert!(codes.iter().all(|code| matches!(code, Some(1 | 3))), "{codes:?}");
    }
}

#[test]
fn a_prover_may_compute_for_longer_than_the_timeout() {
    let folder = Folder::new();
    folder.write("steep.poly", "field 2**61 - 1\nprivate x[3000]\nassert x ** 1000 == 1");
    folder.write("ones.json", format!("{{\"x\": {:?}}}", [1; 3000]));
    let verifier = folder.listen("verify steep.poly --timeout 1");
    folder
        .run(&format!("prove steep.poly --witness ones.json --verifier {}", verifier.address))
        .expect(0, "accepted");
}
