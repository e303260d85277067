//! SIEVE IR relations, through the daemons and in files.

use crate::harness::Folder;

const INPUTS: &str =
    "two.rel --public two.type0.ins --public two.type1.ins --witness two.type0.wit --witness two.type1.wit";

/// "I know a square root of the public value", over each of `fields`, with the files named as PicoZK does.
fn with_roots(fields: [&str; 2], used: usize) -> Folder {
    let (folder, mut gates) = (Folder::new(), String::new());
    for (i, field) in fields.into_iter().enumerate() {
        for (extension, kind) in [("ins", "public"), ("wit", "private")] {
            let value = if i < used { "< 1 >;" } else { "" };
            folder.write(
                &format!("two.type{i}.{extension}"),
                format!("version 2.2.0; {kind}_input; @type field {field}; @begin {value} @end"),
            );
        }
        if i < used {
            let minus_one = field.parse::<u64>().unwrap() - 1;
            gates += &format!(
                "$0 <- @private({i}); $1 <- @public({i}); $2 <- @mul({i}: $0, $0); $3 <- @mulc({i}: $1, <{minus_one}>);\n"
            );
            gates += &format!("$4 <- @add({i}: $2, $3); @assert_zero({i}: $4);\n");
        }
    }
    folder.write(
        "two.rel",
        format!(
            "version 2.2.0; circuit; @type field {}; @type field {}; @begin\n{gates}@end",
            fields[0], fields[1]
        ),
    );
    folder
}

#[test]
fn a_relation_over_two_fields_gets_one_verdict_from_a_daemon_that_pins_its_streams() {
    let folder = with_roots(["2", "2305843009213693951"], 2);
    let types = &folder.run("inspect two.rel --json").json()["types"];
    assert!(types[0]["field"] == "2" && types[1]["commitments"] == 2);
    let mut daemon = folder.listen("verifier --statements .");
    let prove = format!("prove {INPUTS} --verifier {}", daemon.address);
    for (flag, bits) in [("", 40..64), ("--security 100", 100..128)] {
        let (proved, verdict) =
            (folder.run(&format!("{prove} {flag} --json")).expect(0, "accepted").json(), daemon.verdict());
        assert!(
            bits.contains(&verdict["soundness_bits"].as_u64().unwrap())
                && proved["soundness_bits"] == verdict["soundness_bits"]
        );
        assert_eq!(verdict["public"], serde_json::json!({"2": ["1"], "2305843009213693951": ["1"]}));
    }
    folder
        .run(&format!("prove {INPUTS} --out proof"))
        .expect(2, "unsupported: a proof file over several fields");
    let zero =
        |name| folder.write(name, String::from_utf8(folder.read(name)).unwrap().replace("< 1 >", "< 0 >"));
    zero("two.type0.wit");
    folder.run(&prove).expect(1, "the assertion at line 3 does not hold");
    zero("two.type0.ins");
    folder.run(&prove).expect(3, "not the pinned ones");
}

#[test]
fn a_prover_daemon_takes_streams_in_either_mode() {
    let folder = with_roots(["2", "4294967296"], 1);
    let mut verifier = folder.listen("verifier --statements .");
    let prover = folder.listen(&format!("prover --statements . --verifier main={}", verifier.address));
    for mode in ["", "--non-interactive", "--non-interactive --system aurora"] {
        folder
            .run(&format!("prove {INPUTS} --prover {} --verifier main {mode}", prover.address))
            .expect(0, "accepted");
        assert_eq!(verifier.verdict()["verdict"], "accepted");
    }
}

#[test]
fn a_long_relation_is_read_with_or_without_a_temporary_folder() {
    let folder = Folder::new();
    let gates: String =
        (1..=200_000).map(|wire| format!("${wire} <- @addc(${}, <1>);\n", wire - 1)).collect();
    let text = format!(
        "version 2.0.0; circuit; @type field 2; @begin $0 <- <0>;\n{gates}@assert_zero($200000); @end"
    );
    for variable in ["", "TMPDIR=absent"] {
        folder.run_with_input(&format!("{variable} check -"), text.as_bytes()).expect(0, "accepted");
    }
}
