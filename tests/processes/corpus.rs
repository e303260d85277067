//! Real circuits with known answers. They have their own licences and are kept outside the
//! repository: `AMALGAM_CORPUS` names the folder that has `cases.tsv`.

use std::path::PathBuf;

use crate::harness::Folder;

struct Case {
    name: String,
    format: String,
    size: String,
    /// The exit code of `check` and of `prove`.
    code: i32,
    /// What the message about a malformed case has.
    cause: &'static str,
    folder: Folder,
}

impl Case {
    fn statement(&self) -> &'static str {
        if self.format == "circom" { "circuit.r1cs" } else { "circuit.txt" }
    }

    fn inputs(&self) -> String {
        let witness = if self.format == "circom" { "witness.wtns" } else { "witness.json" };
        format!("{} --public public.json --witness {witness}", self.statement())
    }
}

/// Each Bristol and circom row, with its files in a scratch folder. Gzipped ones stay so, under a plain name.
fn cases() -> Vec<Case> {
    let root = PathBuf::from(std::env::var_os("AMALGAM_CORPUS").expect("AMALGAM_CORPUS is set"));
    let table = std::fs::read_to_string(root.join("cases.tsv")).unwrap();
    let rows = table
        .lines()
        .map(|row| row.split('\t').collect::<Vec<_>>())
        .filter(|row| row[1].starts_with("bristol") || row[1] == "circom");
    let case = |row: Vec<&str>| {
        let folder = Folder::new();
        for file in std::fs::read_dir(root.join(row[0])).unwrap().map(Result::unwrap) {
            folder.write(
                file.file_name().to_str().unwrap().trim_end_matches(".gz"),
                std::fs::read(file.path()).unwrap(),
            );
        }
        let code = ["accept", "unsatisfied", "malformed"].iter().position(|&expect| expect == row[4]).unwrap()
            as i32;
        let cause = match row[0].trim_start_matches("edge/r1cs_") {
            "custom_gate" => "unsupported: circuit.r1cs: custom gates",
            "public_as_float" => "float",
            "public_plus_p" => "not below the modulus",
            "wire0_not_one" => "wire 0 must be 1",
            "witness_other_opt_level" => "243 values, and the statement 520 wires",
            _ => ": line ",
        };
        Case { name: row[0].into(), format: row[1].into(), size: row[3].into(), code, cause, folder }
    };
    let cases: Vec<_> = rows.map(case).collect();
    assert!((0..3).all(|code| cases.iter().any(|case| case.code == code)), "the corpus lacks a kind of case");
    cases
}

#[test]
#[ignore = "needs the corpus"]
fn every_case_gives_its_result_in_the_clear() {
    for case in cases() {
        let Case { name, format, size, code, cause, folder } = &case;
        println!("{name}");
        folder
            .run(&format!("check {}", case.inputs()))
            .expect(*code, ["accepted", "rejected", cause][*code as usize]);
        if *code < 2 {
            let found = folder.run(&format!("inspect {} --json", case.statement())).json();
            let expected = match &**format {
                "circom" => format!(
                    "{} constraints, {} wires, {} public",
                    found["constraints"], found["wires"], found["public_values"]
                ),
                _ => format!(" {} AND", found["and_gates"]),
            };
            assert!(found["format"] == *format && size.ends_with(&expected));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_case_gives_its_result_between_two_processes() {
    for case in cases() {
        let Case { name, format, size, code, cause, folder } = &case;
        println!("{name}");
        // A verifier cannot load a malformed case either, so it holds another statement.
        folder.run("example aes spare").expect(0, "Wrote");
        let statement = if *code == 2 {
            "spare/aes.txt --any-public".into()
        } else {
            format!("{} --public public.json", case.statement())
        };
        for degree in if *code == 0 && format != "circom" { &[1, 3][..] } else { &[1] } {
            let verifier =
                folder.listen(&format!("verify {statement} --wait {}", if *code == 0 { 60 } else { 1 }));
            let proved = folder.run(&format!(
                "prove {} --verifier {} --degree {degree}",
                case.inputs(),
                verifier.address
            ));
            proved.expect(*code, ["accepted", "nothing was sent", cause][*code as usize]);
            if *code != 0 {
                verifier.wait().expect(3, "for a prover");
                continue;
            }
            let verdict = verifier.wait().expect(0, "\"accepted\"").json();
            let bytes = verdict["bytes_sent"].as_u64().unwrap() + verdict["bytes_received"].as_u64().unwrap();
            assert!(!size.starts_with("517 constraints") || bytes < 1_000_000, "{bytes} bytes");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_case_gives_its_result_as_a_file_of_each_kind() {
    for case in &cases() {
        let (Case { name, code, cause, folder, .. }, is_circom) = (case, case.format == "circom");
        for option in
            &["--code reed-solomon", "--code spielman", "--system aurora"][..3 - usize::from(is_circom)]
        {
            println!("{name} with {option}");
            let proved = folder.run(&format!("prove {} --out proof {option}", case.inputs()));
            if name.ends_with("goldilocks") {
                proved.expect(2, "unsupported: a proof file over goldilocks").expect(2, "interactive mode");
                continue;
            }
            proved.expect(*code, ["wrote proof", "nothing was written", cause][*code as usize]);
            assert_eq!(folder.path().join("proof").exists(), *code == 0);
            if *code == 0 {
                let verified =
                    folder.run(&format!("verify {} proof --public public.json --json", case.statement()));
                let bits = verified.expect(0, "\"accepted\"").json()["soundness_bits"].as_u64();
                assert!(bits >= Some(if is_circom { 128 } else { 100 }));
            }
            if name.ends_with("/unused_public") {
                let mut values: Vec<String> = serde_json::from_slice(&folder.read("public.json")).unwrap();
                values[1].push('0');
                folder.write("changed.json", format!("{values:?}"));
                folder
                    .run("verify circuit.r1cs proof --public changed.json")
                    .expect(1, "other public values");
            }
        }
    }
}
