//! Each command, used rightly and wrongly.

use std::io::Write;
use std::net::TcpListener;

use serde_json::json;

use crate::harness::{AND, Folder};
use crate::relay::{Fault, Relay};

#[test]
fn the_demo_proves_a_preimage_to_a_second_process() {
    let demo = Folder::new().run("demo");
    demo.expect(0, "The verifier accepted");
    let ids: Vec<_> =
        demo.stdout.split("(process ").skip(1).map(|rest| rest.split([',', ')']).next()).collect();
    assert!(ids.len() == 2 && ids[0] != ids[1], "{demo:#?}");
}

#[test]
fn each_example_is_proved_by_the_commands_that_it_prints() {
    for example in [
        "aes out",
        "sha256 out",
        "sha256 out --size 0",
        "sha256 out --size 300",
        "matmul out --size 9",
        "inner-product out --size 1",
        "sis out --size 20",
    ] {
        let folder = Folder::new();
        let written = folder.run(&format!("example {example}"));
        let commands: Vec<_> = written
            .expect(0, "Wrote")
            .stdout
            .lines()
            .filter_map(|line| line.strip_prefix("  amalgam "))
            .collect();
        let verifier = folder.listen(&commands[0].replace("--listen 127.0.0.1:7000", ""));
        folder.run(&commands[1].replace("127.0.0.1:7000", &verifier.address)).expect(0, "accepted");
        assert_eq!(verifier.wait().expect(0, "").json()["verdict"], "accepted");
    }
}

#[test]
fn an_example_never_overwrites_other_content() {
    let folder = Folder::new();
    folder.run("example sha256 .").expect(0, "Wrote");
    folder.run("example sha256 .").expect(0, "Wrote");
    folder.write("aes.witness.json", "mine");
    folder.run("example aes .").expect(2, "aes.witness.json: it exists with other content");
    assert!(folder.read("aes.witness.json") == b"mine" && !folder.path().join("aes.txt").exists());
}

#[test]
fn inspect_describes_a_statement_whether_gzipped_or_not() {
    let folder = Folder::with_and();
    let mut archive = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    archive.write_all(&folder.read("and.txt")).unwrap();
    folder.write("packed", archive.finish().unwrap());
    let described = folder.run("inspect and.txt --json").json();
    assert_eq!(folder.run("inspect packed --json").json(), described);
    assert_eq!((&described["format"], &described["and_gates"]), (&json!("bristol-fashion"), &json!(2)));
    assert_eq!((&described["inputs"], &described["outputs"]), (&json!([2, 2]), &json!([2])));
    folder.run("inspect and.txt").expect(0, described["statement"].as_str().unwrap());
}

#[test]
fn check_names_the_first_wrong_output() {
    let folder = Folder::with_and();
    folder.run(&format!("check {AND}")).expect(0, "accepted");
    let false_witness = "check and.txt --public and.public.json --witness other/and.witness.json";
    folder.run(false_witness).expect(1, "bit 0 of output 0 (wire 4, set on line 5)");
    // The gate takes wire 0 of the witness 0x2 and wire 1 of 0x1: both are set only from the top.
    folder.write("mixed.json", r#"{"inputs": {"1": "0x1"}, "outputs": {"0": "0x0"}}"#);
    folder.write("shift.txt", "1 5\n2 2 2\n1 1\n2 1 0 3 4 AND\n");
    let shift = "check shift.txt --public mixed.json --witness other/and.witness.json";
    folder.run(shift).expect(0, "accepted");
    folder.run(&format!("{shift} --msb-first")).expect(1, "rejected");
}

#[test]
fn a_witness_may_come_from_standard_input() {
    let folder = Folder::with_and();
    folder
        .run_with_input(
            "check and.txt --public and.public.json --witness -",
            &folder.read("and.witness.json"),
        )
        .expect(0, "accepted");
    folder.run("check and.txt --public - --witness -").expect(2, "only one file");
}

#[test]
fn a_bad_file_is_named_with_its_line_and_the_cause() {
    let folder = Folder::with_and();
    folder.write("huge.txt", "1152921504606846976 1152921504606846976\n2 2 2\n1 2\n");
    folder.write("gate.txt", "1 3\n2 1 1\n1 1\n\n2 1 0 1 2 OR\n");
    folder.write("wide.json", "{\"inputs\": {\n\"0\": \"0x4\"}}");
    folder.write("circuit.rel", "version 1.0.0;");
    for (words, message) in [
        ("inspect huge.txt", "huge.txt: line 1: 1152921504606846976 gates are more than the limit"),
        ("inspect gate.txt", "gate.txt: line 5: unknown gate OR"),
        ("inspect absent.txt", "absent.txt: No such file"),
        ("inspect other", "other: Is a directory"),
        ("inspect circuit.rel", "unsupported: circuit.rel: line 1: SIEVE"),
        ("inspect and.public.json", "and.public.json: this is JSON"),
        (
            "check and.txt --public and.public.json --witness wide.json",
            "wide.json: line 2: input 0 does not fit",
        ),
        (
            "check and.txt --public and.witness.json --witness and.public.json",
            "and.witness.json: output 0 has no value",
        ),
        ("check and.txt --public and.public.json", "no witness file is given"),
    ] {
        folder.run(words).expect(2, message);
    }
}

#[test]
fn a_false_witness_stops_at_the_prover_before_it_connects() {
    let (folder, listener) = (Folder::with_and(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap();
    let ended = folder.run(&format!(
        "prove and.txt --public and.public.json --witness other/and.witness.json --verifier {address} --json"
    ));
    let report = ended.expect(1, "the statement is false").json();
    assert_eq!((&report["verdict"], &report["bytes_sent"]), (&json!("rejected"), &json!(0)));
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn both_parties_report_the_same_proof() {
    let folder = Folder::with_and();
    let verifier = folder.listen("verify and.txt --public and.public.json --context order-7 --threads 3");
    let proved = folder.run(&format!(
        "AMALGAM_SIMD=portable prove {AND} --verifier http://{} --context order-7 --link slow --json",
        verifier.address
    ));
    let (proved, verified) = (proved.expect(0, "").json(), verifier.wait().expect(0, "").json());
    for field in ["verdict", "statement", "soundness_bits"] {
        assert_eq!(proved[field], verified[field]);
    }
    assert_eq!((&verified["verdict"], &verified["context"]), (&json!("accepted"), &json!("order-7")));
    assert_eq!(proved["bytes_sent"], verified["bytes_received"]);
    assert!(proved["soundness_bits"].as_u64() >= Some(100) && proved["seconds"].as_f64() > Some(0.0));
}

#[test]
fn a_higher_degree_sends_less() {
    let folder = Folder::new();
    folder.run("example aes .").expect(0, "Wrote");
    let mut daemon = folder.listen("verifier --statements .");
    let sent = [1, 2, 4].map(|degree| {
        let files = "aes.txt --public aes.public.json --witness aes.witness.json";
        folder
            .run(&format!("prove {files} --verifier {} --degree {degree}", daemon.address))
            .expect(0, "accepted");
        let verdict = daemon.verdict();
        assert_eq!(verdict["degree"], degree);
        verdict["bytes_received"].as_u64()
    });
    assert!(sent.is_sorted_by(|a, b| a > b), "{sent:?}");
}

#[test]
fn verify_takes_only_the_claim_that_it_was_given() {
    let folder = Folder::with_and();
    folder.write("xor.txt", String::from_utf8(folder.read("and.txt")).unwrap().replace("3 5 AND", "1 5 XOR"));
    for (claim, cause) in [
        (AND.replace(" and.", " other/and."), "not the pinned ones"),
        (format!("{AND} --context replayed"), "context is not the expected one"),
        (AND.replace("and.txt", "xor.txt"), "no statement has the digest"),
    ] {
        let verifier = folder.listen("verify and.txt --public and.public.json");
        folder.run(&format!("prove {claim} --verifier {}", verifier.address)).expect(3, cause);
        assert_eq!(verifier.wait().expect(1, cause).json()["verdict"], "rejected");
    }
}

#[test]
fn verify_needs_public_values_or_prints_the_provers() {
    let folder = Folder::with_and();
    folder.run("verify and.txt --listen 127.0.0.1:0").expect(2, "--any-public");
    let verifier = folder.listen("verify and.txt --any-public");
    folder.run(&format!("prove {AND} --verifier {}", verifier.address)).expect(0, "accepted");
    assert_eq!(
        verifier.wait().expect(0, "").json()["public"],
        json!({"inputs": {"1": "0x3"}, "outputs": {"0": "0x1"}})
    );
}

#[test]
fn what_cannot_be_done_safely_is_refused_before_any_socket_opens() {
    let folder = Folder::with_and();
    for (words, message) in [
        // Names under .invalid never resolve, so a broken guard would still reach nothing.
        (format!("prove {AND} --verifier verifier.invalid:7000"), "--insecure"),
        ("verify and.txt --any-public --listen verifier.invalid:0".into(), "--insecure"),
        ("verifier --statements . --listen verifier.invalid:0".into(), "--insecure"),
        ("bench boolean --verifier verifier.invalid:7000".into(), "--insecure"),
        (format!("prove {AND} --prover prover.invalid:7000"), "--insecure"),
        ("prover --statements . --listen localhost:0 --verifier verifier.invalid:7000".into(), "--insecure"),
        ("verifier --statements . --listen localhost:0 --metrics metrics.invalid:0".into(), "--insecure"),
        ("verifier --statements . --listen https://localhost:0".into(), "needs a certificate"),
        ("verifier --statements . --listen localhost:0 --allow-read auditor".into(), "--tls-ca"),
        ("verifier --statements . --listen localhost:0 --once-per-context".into(), "--data"),
        ("verifier --statements . --listen localhost:0 --max-memory 1MB".into(), "leaves nothing"),
        (
            format!("prove {AND} --verifier localhost:1 --security 128"),
            "128 bits of security cannot be reached",
        ),
        ("verify and.txt --any-public --listen localhost:0 --security 128".into(), "cannot be reached"),
        ("verifier --statements . --listen localhost:0 --security 128".into(), "cannot be reached"),
        (format!("prove {AND} --verifier localhost:1 --context {}", "x".repeat(1025)), "context is longer"),
        (format!("prove {AND} --verifier localhost:1 --threads 100000"), "the limit is 1024"),
        (format!("prove {AND} --verifier localhost:1 --degree 17"), "from 1 to 16"),
        ("AMALGAM_SIMD=mmx inspect and.txt".into(), "this CPU has portable"),
    ] {
        folder.run(&words).expect(2, message);
    }
}

#[test]
fn bench_measures_two_local_processes() {
    let report = Folder::new().run("bench boolean --gates 5e5 --threads 2 --json").expect(0, "").json();
    assert_eq!((&report["verdict"], &report["gates"]), (&json!("accepted"), &json!(500_000)));
    assert!(report["gates_per_second"].as_f64() > Some(0.0));
    assert_eq!(report["verifier_peak_memory_bytes"].is_u64(), cfg!(target_os = "linux"));
}

#[test]
fn bench_counts_the_bytes_that_cross_a_real_link() {
    let folder = Folder::new();
    let verifier = folder.listen("bench boolean --gates 3,000,000");
    let relay = Relay::new(&verifier.address, Fault::Watch, 0);
    let report = folder
        .run(&format!("bench boolean --gates 3e6 --link slow --verifier {} --json", relay.address))
        .expect(0, "")
        .json();
    verifier.wait().expect(0, "accepted");
    let (counted, crossed) = (report["bits_per_gate"].as_f64().unwrap() * 3e6 / 8.0, relay.total() as f64);
    assert!(counted <= crossed && crossed < 1.005 * counted, "{counted} counted, {crossed} crossed");
}
