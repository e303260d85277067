//! Proofs in files: made, inspected, verified and submitted.

use amalgam::{Address, Error};
use serde_json::json;

use crate::fields::with_cube;
use crate::harness::{AND, Folder, PATIENCE};
use crate::log::{VERIFIER, verdicts};

const PROVE: &str = "prove s.r1cs --witness s.wtns";
const VERIFY: &str = "verify s.r1cs --public s.public.json";

/// With a statement of this many constraints as `s`, and its proof for the context `job` as `other/proof`.
fn with_proof(constraints: usize) -> Folder {
    let folder = Folder::new().with_r1cs(constraints);
    folder.write("other/public.json", "[\"5\"]");
    folder.run(&format!("{PROVE} --out other/proof --context job")).expect(0, "wrote other/proof");
    folder
}

#[test]
fn a_proof_is_verified_only_as_what_it_is() {
    let folder = with_proof(100);
    let verified = folder.run(&format!("{VERIFY} other/proof --context job --json")).expect(0, "").json();
    assert_eq!(
        [&verified["mode"], &verified["code"], &verified["soundness_bits"]],
        [&json!("non-interactive"), &json!("reed-solomon"), &json!(128)]
    );
    let open = folder.run("verify s.r1cs other/proof --any-public --context job --json").expect(0, "").json();
    assert_eq!(
        open["public"],
        serde_json::from_slice::<serde_json::Value>(&folder.read("s.public.json")).unwrap()
    );
    folder
        .run_with_input(&format!("{VERIFY} - --context job"), &folder.read("other/proof"))
        .expect(0, "accepted");
    folder.write("other/s.r1cs", with_proof(101).read("s.r1cs"));
    folder
        .run(&format!("{PROVE} --out other/weak --security 80 --code spielman --threads 3"))
        .expect(0, "80 bits");
    for (words, code, message) in [
        (format!("{VERIFY} other/proof"), 1, "has another context"),
        (
            "verify s.r1cs other/proof --public other/public.json --context job".into(),
            1,
            "other public values",
        ),
        ("verify other/s.r1cs other/proof --any-public --context job".into(), 1, "of another statement"),
        ("verify s.r1cs other/proof --context job".into(), 2, "--any-public"),
        (format!("{VERIFY} other/weak"), 1, "80 bits of security, and it needs 100"),
        (format!("{VERIFY} other/weak --security 80"), 0, "accepted"),
        (format!("{VERIFY} other/proof --security 129"), 2, "cannot be reached"),
        ("verify other/proof s.r1cs --any-public".into(), 2, "this is a proof"),
        (format!("{VERIFY} s.wtns"), 2, "not a proof file"),
    ] {
        folder.run(&words).expect(code, message);
    }
}

#[test]
fn a_proof_that_is_made_in_any_way_with_any_kernels_is_verified_with_any_other() {
    let folder = Folder::new();
    folder.run("example sha256-r1cs .").expect(0, "");
    let statement = "sha256-r1cs.r1cs --public sha256-r1cs.public.json";
    for (flags, prover, verifier) in [
        ("--low-memory", "", "portable"),
        ("--low-memory --code spielman --threads 3", "portable", ""),
        ("--no-small-values --threads 1", "portable", ""),
        ("--code spielman", "", "portable"),
    ] {
        let run = |simd: &str, words: String| folder.run(&format!("AMALGAM_SIMD={simd} {words}"));
        run(prover, format!("prove {statement} --witness sha256-r1cs.wtns --out proof {flags}"))
            .expect(0, "wrote");
        run(verifier, format!("verify {statement} proof")).expect(0, "accepted");
    }
    folder.run(&format!("{PROVE} --verifier 127.0.0.1:1 --low-memory")).expect(2, "is for proof files");
}

#[test]
fn inspect_describes_a_proof_and_says_which_statements_can_have_one() {
    let folder = with_proof(1);
    let (proof, statement) =
        (folder.run("inspect other/proof --json").json(), folder.run("inspect s.r1cs --json").json());
    assert_eq!(
        [&proof["format"], &proof["version"], &proof["context"]],
        [&json!("proof"), &json!(1), &json!("job")]
    );
    assert!(
        proof["statement"] == statement["statement"]
            && proof["proof_bytes"] == folder.read("other/proof").len()
    );
    assert_eq!(statement["modes"], json!(["interactive", "non-interactive"]));
    assert_eq!(with_cube("bn254").run("inspect cube.poly --json").json()["modes"], json!(["interactive"]));
}

#[test]
fn a_failed_prover_writes_and_destroys_nothing() {
    let folder = with_proof(3);
    let (proof, witness) = (folder.read("other/proof"), folder.read("s.wtns"));
    for (flags, code, message) in [
        ("--out other/proof --public other/public.json", 1, "nothing was written"),
        ("--out other/proof --security 129", 2, "cannot be reached"),
        ("--out other/proof --system aurora", 2, "unsupported: aurora for a circom statement"),
        ("--out other/proof --system stark", 2, "unsupported: the system \"stark\""),
        ("--out s.wtns", 2, "it exists and is not a proof"),
        ("--out absent/proof", 2, "absent/proof"),
    ] {
        folder.run(&format!("{PROVE} {flags}")).expect(code, message);
    }
    assert!(folder.read("other/proof") == proof && folder.read("s.wtns") == witness);
    assert_eq!(std::fs::read_dir(folder.path().join("other")).unwrap().count(), 2);
    folder.run(&format!("{PROVE} --out other/proof")).expect(0, "wrote");
}

#[test]
fn a_circuit_has_a_file_of_each_kind_whatever_the_kernels() {
    let folder = Folder::with_and();
    folder.run("example aes .").expect(0, "");
    let (statement, mut daemon) =
        ("aes.txt --public aes.public.json", folder.listen("verifier --statements ."));
    for (flags, prover, verifier, description) in [
        ("", "portable", "", "spartan with the reed-solomon code, over GF(2^128)"),
        ("--code spielman --low-memory", "", "portable", "spartan with the spielman code"),
        ("--system aurora --threads 3", "portable", "", "aurora with the reed-solomon code, over GF(2^128)"),
        ("--system aurora --security 128", "", "portable", "over GF(2^256)"),
    ] {
        let run = |simd: &str, words: String| folder.run(&format!("AMALGAM_SIMD={simd} {words}"));
        run(prover, format!("prove {statement} --witness aes.witness.json --out other/proof {flags}"))
            .expect(0, "wrote");
        run(verifier, format!("verify {statement} other/proof")).expect(0, "accepted");
        folder.run("inspect other/proof").expect(0, description);
        folder.run("verify and.txt other/proof --any-public").expect(1, "of another statement");
        folder.run(&format!("submit other/proof --verifier {}", daemon.address)).expect(0, "accepted");
        assert_eq!(daemon.verdict()["mode"], "non-interactive");
    }
    for (flags, message) in [
        ("--security 128", "limited by the size of the field. Aurora"),
        ("--system aurora --code spielman", "unsupported: aurora with the spielman code"),
    ] {
        folder.run(&format!("prove {AND} --out other/proof {flags}")).expect(2, message);
    }
    folder.run("example matmul other --size 2").expect(0, "");
    folder
        .run("verify other/matmul.poly other/proof --any-public")
        .expect(2, "unsupported: a proof file of a poly statement");
}

#[test]
fn a_cut_padded_random_or_huge_file_is_refused_by_verify_and_by_the_daemon() {
    let folder = with_proof(100);
    let (proof, mut daemon) = (folder.read("other/proof"), folder.listen("verifier --statements ."));
    let noise = || (0u32..).map(|i| (i.wrapping_mul(0x9e37_79b9) >> 21) as u8);
    folder.write("other/cut", &proof[..proof.len() - 1]);
    folder.write("other/padded", [&proof[..], &[0]].concat());
    folder.write(
        "other/scrambled",
        proof[..200].iter().copied().chain(noise()).take(proof.len()).collect::<Vec<_>>(),
    );
    folder.write("other/random", noise().take(proof.len()).collect::<Vec<_>>());
    folder.write("other/huge", &proof);
    std::fs::File::options()
        .write(true)
        .open(folder.path().join("other/huge"))
        .unwrap()
        .set_len(10 << 30)
        .unwrap();
    for (file, code, message) in [
        ("cut", 1, "cut short"),
        ("padded", 1, "after its end"),
        ("scrambled", 1, "rejected"),
        ("random", 2, "not a proof"),
        ("huge", 1, "longer than any"),
    ] {
        let ended = folder.run(&format!("{VERIFY} other/{file} --context job --json"));
        if ended.expect(code, message).code == Some(1) && cfg!(target_os = "linux") {
            assert!(ended.json()["peak_memory_bytes"].as_u64().unwrap() < 100 << 20);
        }
        folder.run(&format!("submit other/{file} --verifier {}", daemon.address)).expect(code, message);
        assert!(code == 2 || daemon.verdict()["verdict"] == "rejected");
    }
}

#[test]
fn an_upload_that_is_not_of_its_announced_size_gets_no_verdict() {
    let folder = with_proof(100);
    let (proof, daemon) = (folder.read("other/proof"), folder.listen(VERIFIER));
    let (whole, address) = (proof.len(), Address::parse(&daemon.address, false).unwrap());
    for (size, sent) in [(whole, 0), (whole, 20), (whole, whole - 1), (whole + 1, whole), (whole - 1, whole)]
    {
        let file = (&proof[..sent], size as u64);
        let answer = amalgam_proto::submit(&address, "proof", file, PATIENCE, &Default::default());
        assert!(matches!(&answer, Err(Error::Refused(m)) if m.contains("the call announces")), "{answer:?}");
    }
    assert!(verdicts(&folder, &daemon, "").is_empty());
    folder.run_with_input(&format!("submit - --verifier {}", daemon.address), &proof).expect(0, "verdict 1,");
}

#[test]
fn the_daemon_takes_a_proof_of_many_chunks_under_its_pins() {
    let folder = with_proof(100);
    folder.run(&format!("{PROVE} --out other/large --code spielman --context big")).expect(0, "wrote");
    folder.write("open/s.r1cs", folder.read("s.r1cs"));
    for (registry, pinned) in [(".", true), ("open", false)] {
        let mut daemon = folder.listen(&format!("verifier --statements {registry}"));
        folder.run(&format!("submit other/large --verifier {}", daemon.address)).expect(0, "128 bits");
        let verdict = daemon.verdict();
        assert_eq!(
            [&verdict["verdict"], &verdict["mode"], &verdict["context"]],
            ["accepted", "non-interactive", "big"]
        );
        assert!(
            verdict["pinned"] == pinned
                && verdict["public"][0].is_string()
                && verdict["bytes_received"].as_u64() > Some(1 << 20)
        );
    }
    folder.write("open/s.public.json", "[5]");
    let refusals = [
        (folder.listen("verifier --statements open"), "not the pinned ones"),
        (with_proof(5).listen("verifier --statements ."), "no statement has the digest"),
        (folder.listen(VERIFY), "only an interactive proof"),
    ];
    for (verifier, cause) in refusals {
        folder.run(&format!("submit other/large --verifier {}", verifier.address)).expect(3, cause);
    }
}

#[test]
fn the_benchmark_has_both_codes_and_both_kinds_of_witness() {
    let report = Folder::new().run("bench r1cs --size 2000 --json").expect(0, "").json();
    let rows = report["rows"].as_array().unwrap();
    assert!(
        rows.len() == 4
            && rows
                .iter()
                .all(|row| row["soundness_bits"] == 128 && row["prove_seconds"].as_f64() > Some(0.0))
    );
}

#[test]
fn the_benchmark_of_circuits_shows_that_aurora_has_the_smallest_file() {
    let report = Folder::new().run("bench bristol --size 256 --json").expect(0, "").json();
    let rows = report["rows"].as_array().unwrap();
    assert!(
        rows.len() == 3
            && rows.iter().min_by_key(|row| row["proof_bytes"].as_u64()).unwrap()["system"] == "aurora"
    );
}
