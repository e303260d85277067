//! Real circuits with known answers. They have their own licences and are kept outside the
//! repository: `AMALGAM_CORPUS` names the folder that has `cases.tsv`.

use std::path::PathBuf;

use crate::harness::Folder;

struct Case {
    name: String,
    format: String,
    field: String,
    size: String,
    /// The exit code of `check` and of `prove`.
    code: i32,
    /// What the message about a malformed case has.
    cause: &'static str,
    folder: Folder,
}

impl Case {
    fn statement(&self) -> &'static str {
        match &*self.format {
            "circom" => "circuit.r1cs",
            "sieve-ir" => "circuit.rel",
            _ => "circuit.txt",
        }
    }

    /// The flag for each of its files whose name starts so.
    fn files(&self, flag: &str, starts: &[&str]) -> String {
        let names = std::fs::read_dir(self.folder.path())
            .unwrap()
            .map(|file| file.unwrap().file_name().into_string().unwrap());
        names
            .filter(|name| starts.iter().any(|start| name.starts_with(start)))
            .map(|name| format!(" {flag} {name}"))
            .collect()
    }

    fn public(&self) -> String {
        self.files("--public", &["public"])
    }

    fn inputs(&self) -> String {
        format!("{}{}{}", self.statement(), self.public(), self.files("--witness", &["witness", "private"]))
    }

    fn is_boolean(&self) -> bool {
        self.format.starts_with("bristol") || self.format == "sieve-ir" && self.field == "2"
    }
}

/// Each row, with its files in a scratch folder. Gzipped ones stay so, under a plain name.
fn cases() -> Vec<Case> {
    let root = PathBuf::from(std::env::var_os("AMALGAM_CORPUS").expect("AMALGAM_CORPUS is set"));
    let table = std::fs::read_to_string(root.join("cases.tsv")).unwrap();
    let rows = table.lines().map(|row| row.split('\t').collect::<Vec<_>>()).skip(1);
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
            "sieve/emp_ir_version1" => "unsupported: circuit.rel: line 1: SIEVE IR version 1",
            "edge/sieve_leftover_private" => ": a value is left over",
            "edge/sieve_value_equals_p" => "not below the modulus",
            "edge/sieve_wire_assigned_twice" => "wire $2 is set twice",
            _ => ": line ",
        };
        let lacking = [
            ("convert", "the gate @convert"),
            ("ram_", "the plugin ram_"),
            ("permutation", "the plugin permutation_check_v1"),
        ];
        let lacking = lacking.into_iter().find(|(feature, _)| {
            row[1] == "sieve-ir" && (row[5].contains(feature) || row[0].contains(feature))
        });
        let (code, cause) = lacking.map_or((code, cause), |(_, cause)| (2, cause));
        Case {
            name: row[0].into(),
            format: row[1].into(),
            field: row[2].into(),
            size: row[3].into(),
            code,
            cause,
            folder,
        }
    };
    let cases: Vec<_> = rows.map(case).collect();
    assert!((0..3).all(|code| cases.iter().any(|case| case.code == code)), "the corpus lacks a kind of case");
    cases
}

#[test]
#[ignore = "needs the corpus"]
fn every_case_gives_its_result_in_the_clear() {
    for case in cases() {
        let Case { name, format, size, code, cause, folder, .. } = &case;
        println!("{name}");
        let checked = folder.run(&format!("check {}", case.inputs()));
        checked.expect(*code, ["accepted", "rejected", cause][*code as usize]);
        if cause.starts_with("the ") {
            checked.expect(2, "unsupported: circuit.rel: line ");
        }
        if *code < 2 && !size.ends_with("lines") {
            let found = folder.run(&format!("inspect {} --json", case.statement())).json();
            let expected = match &**format {
                "circom" => format!(
                    "{} constraints, {} wires, {} public",
                    found["constraints"], found["wires"], found["public_values"]
                ),
                "sieve-ir" => format!(" {} mul", found["mul_gates"]),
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
        let Case { name, format, size, code, cause, folder, .. } = &case;
        println!("{name}");
        // A verifier cannot load a malformed case either, so it holds another statement.
        folder.run("example aes spare").expect(0, "Wrote");
        let statement = if *code == 2 {
            "spare/aes.txt --any-public".into()
        } else {
            format!("{}{}", case.statement(), case.public())
        };
        for degree in if *code == 0 && format.starts_with("bristol") { &[1, 3][..] } else { &[1] } {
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
        let (Case { name, code, cause, folder, .. }, is_boolean) = (case, case.is_boolean());
        for option in
            &["--code reed-solomon", "--code spielman", "--system aurora"][..2 + usize::from(is_boolean)]
        {
            println!("{name} with {option}");
            let proved = folder.run(&format!("prove {} --out proof {option}", case.inputs()));
            if name.ends_with("goldilocks") || case.format == "sieve-ir" && !is_boolean && *code < 2 {
                proved.expect(2, "unsupported: a proof file over ").expect(2, "interactive mode");
                continue;
            }
            proved.expect(*code, ["wrote proof", "nothing was written", cause][*code as usize]);
            assert_eq!(folder.path().join("proof").exists(), *code == 0);
            if *code == 0 {
                let verified =
                    folder.run(&format!("verify {} proof{} --json", case.statement(), case.public()));
                let bits = verified.expect(0, "\"accepted\"").json()["soundness_bits"].as_u64();
                assert!(bits >= Some(if is_boolean { 100 } else { 128 }));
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
