//! `cargo bench --bench sieve [nested | tiny | flat]`: relations of functions beside `amalgam bench`, and
//! the reading of flat text.

#![allow(dead_code, reason = "it uses only a part of the tests' harness")]

#[path = "../processes/harness.rs"]
mod harness;

use std::fmt::Write;
use std::time::Instant;

use harness::Folder;

const M61: &str = "2305843009213693951";

fn file(kind: &str, modulus: &str, body: &str) -> String {
    format!("version 2.1.0;\n{kind};\n@type field {modulus};\n@begin\n{body}@end\n")
}

/// The gates of `amalgam bench` for this many products, on a state of two words that are `width` wires each.
fn leaf(modulus: &str, width: usize, products: usize) -> String {
    let (mut text, x, y, mut next) = (String::new(), 2 * width, 3 * width, 4 * width);
    if modulus == "2" {
        for i in 0..width {
            let [a, b, c] = [1, 8, 2].map(|by| x + (i + 8 * width - by) % width);
            let mixed = next + 1;
            writeln!(
                text,
                "${next} <- @mul(${a}, ${b}); ${mixed} <- @add(${next}, ${c}); ${i} <- @add(${}, ${mixed});",
                y + i
            )
            .unwrap();
            next += 2;
        }
        return text + &format!("${width} ... ${} <- ${x} ... ${};\n", x - 1, y - 1);
    }
    let (mut a, mut b) = (x, y);
    for step in 1..=products {
        let (product, sum) = if step == products { (0, 1) } else { (next, next + 1) };
        writeln!(text, "${sum} <- @add(${b}, ${a}); ${product} <- @mul(${sum}, ${a});").unwrap();
        (a, b, next) = (product, sum, next + 2);
    }
    text
}

/// Each function calls the one before as often as `calls` says. Returns the products in all.
fn write_nested(folder: &Folder, modulus: &str, products: usize, calls: &[usize]) -> usize {
    let width = if modulus == "2" { products } else { 1 };
    let state = |i: usize| format!("${} ... ${}", 2 * width * i, 2 * width * (i + 1) - 1);
    let function = |level: usize, body: &str| {
        format!("@function(f{level}, @out: 0:{0}, @in: 0:{0})\n{body}@end\n", 2 * width)
    };
    let mut text = function(0, &leaf(modulus, width, products));
    for (level, &calls) in calls.iter().enumerate() {
        let call = |i: usize| format!("{} <- @call(f{level}, {});\n", state((i + 1) % (calls + 1)), state(i));
        text += &function(level + 1, &(1..=calls).map(call).collect::<String>());
    }
    writeln!(text, "{} <- @private();\n{} <- @call(f{}, {0});", state(0), state(1), calls.len()).unwrap();
    let values: String = (0..2 * width).map(|i| format!("<{}>;\n", u8::from(i % 3 < 2))).collect();
    folder.write("nested.rel", file("circuit", modulus, &text));
    folder.write("nested.wit", file("private_input", modulus, &values));
    products * calls.iter().product::<usize>()
}

fn compare(products: usize, calls: &[usize]) {
    for (name, modulus) in [("boolean", "2"), ("arithmetic", M61)] {
        let folder = Folder::new();
        let gates = write_nested(&folder, modulus, products, calls);
        let bench = folder.run(&format!("bench {name} --gates {gates} --json")).expect(0, "accepted").json();
        let verifier = folder.listen("verify nested.rel --threads 1");
        let prover = folder.start(&format!(
            "prove nested.rel --witness nested.wit --threads 1 --json --verifier {}",
            verifier.address
        ));
        let status = format!("/proc/{}/status", prover.id());
        let peak = std::thread::spawn(move || peak_kilobytes(&status));
        let proved = prover.wait().expect(0, "accepted").json();
        let [built_in, nested] =
            [&bench, &proved].map(|report| gates as f64 / 1e6 / report["seconds"].as_f64().unwrap());
        println!(
            "{name}, {gates} products, {products} in a call: {nested:.1} M/s, {:.0}% of {built_in:.1}; the prover's peak {:.1} MB, beside {:.1}",
            100.0 * nested / built_in,
            peak.join().unwrap() * 1.024e-3,
            bench["prover_peak_memory_bytes"].as_f64().unwrap_or_default() / 1e6
        );
    }
}

/// The last peak that a process's status shows before it ends.
fn peak_kilobytes(status: &str) -> f64 {
    let peak = || {
        std::thread::sleep(std::time::Duration::from_millis(50));
        std::fs::read_to_string(status).ok()?.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()
    };
    std::iter::from_fn(peak).last().unwrap_or_default()
}

/// Gates as PicoZK writes them, which never deletes a wire. Each reads two of the last 4,096.
fn flat() {
    let (folder, mut body) = (Folder::new(), "  $0 ... $4095 <- @private(0);\n".to_string());
    for wire in 4096..12_000_000u64 {
        let [a, b] =
            [20, 40].map(|shift| wire - 1 - (wire.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) % 4096);
        match a % 8 {
            0 => writeln!(body, "  ${wire} <- @mulc(0: ${a}, < {} >);", wire * wire),
            kind => writeln!(body, "  ${wire} <- @{}(0: ${a}, ${b});", if kind < 4 { "mul" } else { "add" }),
        }
        .unwrap();
    }
    folder.write("flat.rel", file("circuit", M61, &body));
    for _ in 0..3 {
        let (start, reader) = (Instant::now(), folder.start("inspect flat.rel"));
        let status = format!("/proc/{}/status", reader.id());
        let peak = std::thread::spawn(move || peak_kilobytes(&status));
        reader.wait().expect(0, "12,000,000 gates");
        let (megabytes, seconds) = (body.len() as f64 / 1e6, start.elapsed().as_secs_f64());
        println!(
            "flat: {megabytes:.0} MB at {:.0} MB/s, with a peak of {:.1} MB",
            megabytes / seconds,
            peak.join().unwrap() * 1.024e-3
        );
    }
}

fn main() {
    let only = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let (nested, tiny) = (|| compare(64, &[5, 5, 5, 5, 5, 5, 10, 10, 10]), || compare(1, &[2; 27]));
    for (name, run) in [("nested", nested as fn()), ("tiny", tiny), ("flat", flat)] {
        if only.as_ref().is_none_or(|only| only == name) {
            run();
        }
    }
}
