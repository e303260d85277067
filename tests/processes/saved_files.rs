//! Files and commands as people make them give the clean result, or a message that names the cause.

use std::io::Write;

use serde_json::Value;

use crate::harness::{AND, Folder, R1CS};

fn stream(kind: &str, value: u8) -> String {
    format!("version 2.0.0;\n{kind};\n@type field 97;\n@begin\n< {value:#x} >;\n@end\n")
}

/// For each format of text: a statement, its public values and a witness.
fn statements() -> [[String; 3]; 3] {
    let sieve = "version 2.0.0;\ncircuit;\n@type field 97;\n@begin\n// a square\n$0 <- @private();\n$1 <- @public();\n\
                 $2 <- @mul($0, $0);\n$3 <- @mulc($1, < 0x60 >);\n$4 <- @add($2, $3);\n@assert_zero($4);\n@end\n";
    [
        [
            "2 10\n2 4 4\n1 2\n\n2 1 0 4 8 AND\n2 1 1 5 9 XOR\n",
            "{\n\"inputs\": {\"1\": \"0xf\"},\n\"outputs\": {\"0\": \"0x1\"}\n}\n",
            "{\n\"inputs\": {\"0\": \"0xb\"}\n}\n",
        ]
        .map(String::from),
        [
            "field 97\nprivate x\npublic y\nassert x * x + 0xa == y # a square\n",
            "{\n\"y\": \"0x22\"\n}\n",
            "{\n\"x\": \"0xb\"\n}\n",
        ]
        .map(String::from),
        [sieve.into(), stream("public_input", 24), stream("private_input", 11)],
    ]
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut archive = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    archive.write_all(bytes).and_then(|()| archive.finish()).unwrap()
}

/// Ways to save `text` that leave its meaning alone.
fn ways(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let powershell: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        text.replace('\n', "\r\n"),
        windows,
        text.replace(' ', "\t"),
        format!("\n\n{}", text.replace('\n', " \n\n")),
        text.trim_end().into(),
        text.replace("0x", "0X"),
        text.replace("0xa", "0xA")
            .replace("0xb", "0xB")
            .replace("0xf", "0xF")
            .replace("field 97\nprivate", "FIELD 97\nPrivate")
            .replace("AND", "and")
            .replace("XOR", "Xor"),
    ];
    texts
        .map(String::into_bytes)
        .into_iter()
        .chain([gzip(text.as_bytes()), gzip(&powershell), powershell])
        .collect()
}

/// A path with spaces, and letters beyond ASCII.
const PLACE: &str = "my files/größe 1";

fn write(folder: &Folder, files: [&[u8]; 3]) {
    files.iter().enumerate().for_each(|(i, file)| folder.write(&format!("{PLACE} {i}"), file));
}

fn check(folder: &Folder, [statement, public, witness]: [usize; 3]) -> crate::harness::Ended {
    let place = PLACE.replace(' ', "␣");
    folder.run(&format!(
        "check {place}␣{statement} --public {place}␣{public} --witness {place}␣{witness} --json"
    ))
}

#[test]
fn every_way_of_saving_each_text_gives_the_same_statement_and_verdict() {
    let folder = Folder::new();
    for texts in statements() {
        let digest = |files: [&[u8]; 3]| -> Value {
            write(&folder, files);
            check(&folder, [0, 1, 2]).expect(0, "accepted").json()["statement"].take()
        };
        let clean = texts.each_ref().map(String::as_bytes);
        let expected = digest(clean);
        for (which, saved) in
            (0..3).flat_map(|which| ways(&texts[which]).into_iter().map(move |saved| (which, saved)))
        {
            let mut files = clean;
            files[which] = &saved;
            assert_eq!(digest(files), expected, "{}", saved.escape_ascii());
        }
    }
}

#[test]
fn so_does_every_way_of_saving_circoms_files() {
    let folder = Folder::new().with_r1cs(3);
    let public = String::from_utf8(folder.read("s.public.json")).unwrap();
    for saved in ways(&public) {
        write(&folder, [&gzip(&folder.read("s.r1cs")), &saved, &gzip(&folder.read("s.wtns"))]);
        check(&folder, [0, 1, 2]).expect(0, "accepted");
    }
}

#[test]
fn a_spelling_that_could_mean_something_else_is_refused_by_name() {
    let ([bristol, poly, sieve], folder) = (statements(), Folder::new());
    for (texts, which, [from, to], cause) in [
        (&bristol, 2, ["\"0xb\"", "11"], "0x"),
        (&bristol, 2, ["0xb", "11"], "0x"),
        (&bristol, 1, ["inputs", "Inputs"], "inputs"),
        (&poly, 0, ["x * x", "X * x"], "line 4"),
        (&poly, 2, ["\"x\"", "\"X\""], "X"),
        (&poly, 2, ["\"0xb\"", "11.0"], "line 2"),
        (&sieve, 0, ["@mul(", "@MUL("], "line 8"),
    ] {
        let mut texts = texts.clone();
        texts[which] = texts[which].replace(from, to);
        write(&folder, texts.each_ref().map(String::as_bytes));
        check(&folder, [0, 1, 2]).expect(2, &format!("{PLACE} {which}")).expect(2, cause);
    }
}

#[test]
fn files_in_each_others_places_are_named_and_prove_nothing() {
    let folder = Folder::with_and().with_r1cs(3);
    let circom = ["s.r1cs", "s.public.json", "s.wtns"].map(|name| folder.read(name));
    for files in statements().map(|texts| texts.map(String::into_bytes)).into_iter().chain([circom]) {
        write(&folder, files.each_ref().map(Vec::as_slice));
        for order in [[0, 2, 1], [1, 0, 2], [2, 1, 0], [0, 0, 2], [0, 1, 0]] {
            check(&folder, order).expect(2, PLACE);
        }
    }
    folder.run(&format!("prove {R1CS} --out proof")).expect(0, "wrote");
    for (words, cause) in [
        ("verify proof s.r1cs --any-public", "this is a proof, and not a statement"),
        ("verify s.r1cs s.wtns --any-public", "s.wtns"),
        ("submit s.wtns --verifier localhost:1", "s.wtns"),
        (&format!("prove {AND} --out and.txt"), "it exists and is not a proof"),
    ] {
        folder.run(words).expect(2, cause);
    }
}
