//! Random statements get one answer in the clear, interactively and in a file, whatever each party runs on.

use std::fmt::Write;

use serde_json::json;

use crate::harness::Folder;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) % bound
    }
}

/// For each level that this CPU has and each count of threads, how a prover and a verifier start: the
/// variable for the level, and the flag for the threads. The two always differ.
fn settings() -> Vec<[(String, String); 2]> {
    let folder = Folder::with_and();
    let has = |level: &&str| {
        folder.run(&format!("AMALGAM_SIMD={level} bench boolean --gates 1 --json")).stdout.contains(level)
    };
    let levels: Vec<_> = ["portable", "aesni", "avx2", "avx512"].into_iter().filter(has).collect();
    assert!(!levels.is_empty());
    let setting = |i: usize| {
        (format!("AMALGAM_SIMD={}", levels[i / 3 % levels.len()]), format!("--threads {}", 1 + i % 3))
    };
    (0..3 * levels.len()).map(|i| [setting(i), setting(i + 4)]).collect()
}

/// The statement `s` holds for `true.json`, and not for `false.json`.
fn assert_agreement(
    folder: &Folder,
    [(level, threads), (other_level, other_threads)]: &[(String, String); 2],
    files: &[&str],
) {
    let run = |command: &str, public: &str, rest: &str| {
        folder.run(&format!("{level} {command} s --public {public}.json --witness witness.json {rest}"))
    };
    let verifier = folder.listen(&format!("{other_level} verify s --public true.json {other_threads}"));
    for (public, code, verdict) in [("false", 1, "rejected"), ("true", 0, "accepted")] {
        run("check", public, "").expect(code, verdict);
        run("prove", public, &format!("{threads} --verifier {}", verifier.address)).expect(code, verdict);
    }
    verifier.wait().expect(0, "accepted");
    for choice in files {
        run("prove", "true", &format!("{threads} --out proof {choice}")).expect(0, "wrote");
        for (public, code, verdict) in [("false", 1, "rejected"), ("true", 0, "accepted")] {
            folder
                .run(&format!("{other_level} verify s proof --public {public}.json {other_threads}"))
                .expect(code, verdict);
        }
    }
}

#[test]
fn random_circuits() {
    for (seed, setting) in settings().iter().enumerate() {
        let (mut random, folder) = (Random(seed as u64), Folder::new());
        let (gates, inputs) = (32 + random.below(6000), [0; 2].map(|_| random.below(1 << 32)));
        let mut wires: Vec<_> = (0..64).map(|i| inputs[i / 32] >> (i % 32) & 1).collect();
        let mut text = format!("{gates} {}\n2 32 32\n1 32\n\n", 64 + gates);
        for to in 64..64 + gates {
            let ([a, b], kind) = ([0; 2].map(|_| random.below(to) as usize), random.below(4).min(2) as usize);
            wires.push([wires[a] ^ 1, wires[a] & wires[b], wires[a] ^ wires[b]][kind]);
            text += &[
                format!("1 1 {a} {to} INV\n"),
                format!("2 1 {a} {b} {to} AND\n"),
                format!("2 1 {a} {b} {to} XOR\n"),
            ][kind];
        }
        let (output, hex) = (wires.iter().rev().take(32).fold(0, |all, bit| 2 * all + bit), |value: u64| {
            format!("{value:#x}")
        });
        for (name, output) in [("true.json", output), ("false.json", output ^ 1 << random.below(32))] {
            folder.write(
                name,
                json!({"inputs": {"1": hex(inputs[1])}, "outputs": {"0": hex(output)}}).to_string(),
            );
        }
        folder.write("witness.json", json!({"inputs": {"0": hex(inputs[0])}}).to_string());
        folder.write("s", text);
        assert_agreement(&folder, setting, &["", "--code spielman", "--system aurora"]);
    }
}

const SIDE: usize = 3;

/// An expression in two square matrices, with its entries.
fn expression(
    random: &mut Random,
    (p, variables): (u128, &[Vec<u128>; 2]),
    depth: u32,
) -> (String, Vec<u128>) {
    if depth == 0 {
        let which = random.below(2) as usize;
        return (["A", "B"][which].into(), variables[which].clone());
    }
    let [(left, a), (right, b)] =
        [depth - 1, random.below(depth.into()) as u32].map(|depth| expression(random, (p, variables), depth));
    let (kind, constant) = (random.below(5) as usize, u128::from(random.below(3)));
    let entry = |i: usize| match kind {
        0 => a[i] + p - b[i],
        1 => a[i] * b[i],
        2 => a[i] * a[i] % p + b[i],
        3 => constant * a[i] + b[i],
        _ => (0..SIDE).map(|k| a[i - i % SIDE + k] * b[k * SIDE + i % SIDE] % p).sum(),
    };
    let operation = ["-", "*", "** 2 +", &format!("* {constant} +"), "@"][kind].to_owned();
    (format!("({left} {operation} {right})"), (0..SIDE * SIDE).map(|i| entry(i) % p).collect())
}

#[test]
fn random_polynomial_sets() {
    for (seed, setting) in settings().iter().enumerate() {
        let (mut random, folder) = (Random(seed as u64), Folder::new());
        let p: u128 = [65_537, (1 << 61) - 1, 0xffff_ffff_0000_0001, 97][seed % 4];
        let variables =
            [0; 2].map(|_| (0..SIDE * SIDE).map(|_| u128::from(random.below(u64::MAX)).pow(2) % p).collect());
        let matrix = |entries: &[u128]| {
            json!(
                entries
                    .chunks(SIDE)
                    .map(|row| row.iter().map(u128::to_string).collect())
                    .collect::<Vec<Vec<_>>>()
            )
        };
        let (mut text, mut public) =
            (format!("field {p}\nprivate A[{SIDE}, {SIDE}], B[{SIDE}, {SIDE}]\n"), json!({}));
        for name in ["C", "D", "E"] {
            let (formula, mut entries) = expression(&mut random, (p, &variables), 3);
            writeln!(text, "public {name}[{SIDE}, {SIDE}]\nassert {formula} == {name}").unwrap();
            entries[seed % SIDE] = (entries[seed % SIDE] + 1) % p;
            public[name] = matrix(&entries);
            folder.write("false.json", public.to_string());
            entries[seed % SIDE] = (entries[seed % SIDE] + p - 1) % p;
            public[name] = matrix(&entries);
        }
        folder.write("true.json", public.to_string());
        folder.write(
            "witness.json",
            json!({"A": matrix(&variables[0]), "B": matrix(&variables[1])}).to_string(),
        );
        folder.write("s", text);
        assert_agreement(&folder, setting, &[]);
    }
}
