//! Receipts, from the verifier's key to a third party's check.

use crate::harness::{AND, Folder, R1CS, SHA256};
use crate::jobs::MIDWAY;
use crate::log::VERIFIER;
use crate::relay::{Fault, Relay};

#[test]
fn a_receipt_shows_only_what_its_verifier_signed() {
    let folder = Folder::with_and().with_r1cs(3);
    folder.run(&format!("prove {R1CS} --out other/proof")).expect(0, "wrote");
    folder.write("other/cut", &folder.read("other/proof")[..2000]);
    let (daemon, stranger) =
        (folder.listen(VERIFIER), folder.listen("verifier --statements . --data stranger"));
    let at = format!("--verifier {}", daemon.address);
    folder.run(&format!("prove {AND} {at} --context größe --receipt other/true")).expect(0, "accepted");
    folder.run(&format!("submit other/cut {at} --receipt other/false")).expect(1, "rejected");
    folder.run(&format!("verdicts {at} --id 1 --receipt other/again")).expect(0, "accepted");
    folder.run(&format!("prove {AND} --verifier {} --receipt other/strange", stranger.address)).expect(0, "");
    folder.run(&format!("prove {AND} {at} --receipt and.witness.json")).expect(2, "left alone");
    assert!(folder.read("other/true") == folder.read("other/again"));
    drop((daemon, stranger));

    let text = |name: &str| String::from_utf8(folder.read(name)).unwrap();
    let key = |name: &str| {
        folder.run(&format!("inspect {name} --json")).expect(0, "").json()["key"].as_str().unwrap().to_owned()
    };
    folder.write("other/forged", text("other/false").replace("rejected", "accepted"));
    folder.write("other/renamed", text("other/strange").replace(&key("other/strange"), &key("other/true")));
    folder.write("other/later", text("other/true").replace("_receipt\":1", "_receipt\":2"));
    folder.write("other/quoted", text("other/true").replace("_receipt\":1", "_receipt\":\"1\""));
    let pretty = format!("\u{feff}{:#}", text("other/true").parse::<serde_json::Value>().unwrap())
        .replace('\n', "\r\n");
    folder.write("other/resaved", pretty.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for (words, code, message) in [
        (
            "other/true --statement and.txt --public and.public.json --context größe",
            0,
            "accepted (verdict 1, and",
        ),
        ("other/resaved --context größe", 0, "accepted"),
        ("other/true --context other", 1, "has another context"),
        ("other/true --statement s.r1cs --any-public", 1, "of another statement"),
        ("other/true --statement and.txt", 2, "--any-public"),
        ("other/true --statement and.txt --any-public", 0, "accepted"),
        ("other/true --statement and.txt --public other/and.public.json", 1, "other public values"),
        ("other/false --json", 1, r#""signature":"valid""#),
        ("other/forged", 1, "signature is wrong"),
        ("other/renamed", 1, "signature is wrong"),
        ("other/strange", 1, "names another key"),
        ("other/later", 2, "unsupported"),
        ("other/quoted", 2, "is not a version number"),
        ("and.witness.json", 2, "not a receipt"),
    ] {
        folder.run(&format!("receipt {words} --key data/receipt.pub")).expect(code, message);
    }
    folder.run(&format!("receipt other/true --key {}", key("other/true"))).expect(0, "accepted");
    folder.run("receipt other/true --key data/receipt.key").expect(2, "not an Ed25519 public key");
    folder.run("inspect other/forged").expect(0, "not verified");

    drop(folder.listen("verifier --statements . --data replica --receipt-key data/receipt.key"));
    assert_eq!(text("replica/receipt.pub"), text("data/receipt.pub"));
}

#[test]
fn a_rejection_in_mid_proof_has_its_id_and_its_receipt() {
    let folder = Folder::new();
    folder.run("example sha256 . --size 400").expect(0, "Wrote");
    let daemon = folder.listen(VERIFIER);
    // In the OT extension, which is checked before any gate is sent.
    let relay = Relay::new(&daemon.address, Fault::Corrupt(1), MIDWAY);
    folder.run(&format!("prove {SHA256} --verifier {} --receipt r", relay.address)).expect(1, "(verdict 1,");
    folder.run("receipt r --key data/receipt.pub --json").expect(1, r#""signature":"valid""#);
}

#[test]
fn the_verdict_on_a_statement_without_public_values_names_none() {
    let folder = Folder::new();
    folder.write("p.poly", "field 97\nprivate x\nassert x * x == 4");
    folder.write("p.witness.json", r#"{"x": 2}"#);
    let daemon = folder.listen(VERIFIER);
    let prove = format!("prove p.poly --witness p.witness.json --verifier {} --receipt r", daemon.address);
    folder.run(&prove).expect(0, "accepted");
    let checked = folder.run("receipt r --key data/receipt.pub --statement p.poly");
    assert!(!checked.expect(0, "accepted").stdout.contains("public values"), "{checked:?}");
}

#[test]
fn a_receipt_of_version_1_verifies() {
    let folder = Folder::with_and();
    folder.write("receipt", include_bytes!("fixtures/receipt-1.json"));
    folder.write("key", include_bytes!("fixtures/receipt-1.pub"));
    let words = "receipt receipt --key key --statement and.txt --public and.public.json --context première";
    folder.run(words).expect(0, "accepted");
}
