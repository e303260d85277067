//! The limits of docs/limits.md: one step beyond each is refused by name, under caps on memory and time.

use std::io::Write;
use std::iter::once;
use std::net::TcpStream;

use amalgam::commit::{Brakedown, Code};
use amalgam::fft::Domain;
use amalgam::field::Binary128;
use amalgam::{ProofReader, Transcript, sumcheck};
use amalgam_proto::v1::WatchVerdictsRequest;
use amalgam_proto::v1::verifier_client::VerifierClient;

use crate::harness::{AND, Folder, PATIENCE, R1CS, eventually};
use crate::jobs::Jobs;
use crate::log::{VERIFIER, verdicts};
use crate::peer::connect;

#[track_caller]
fn assert_unreadable<T: AsRef<[u8]>>(files: impl IntoIterator<Item = (T, &'static str)>) {
    let folder = Folder::new().capped();
    for (file, limit) in files {
        folder.write("file", file);
        folder.run("inspect file").expect(2, limit);
    }
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn of_bristol_files() {
    let empty_values = format!("1048577{}", " 0".repeat((1 << 20) + 1));
    assert_unreadable([
        ("1".repeat((64 << 20) + 1), "the limit of 64 MiB"),
        ("268435457 1".into(), "gates are more than the limit of 268435456"),
        ("1 4294967296".into(), "wires are more than the limit of 4294967295"),
        ("0 16777217\n1 16777217\n1 1".into(), "the inputs have more wires than the limit of 16777216"),
        ("0 16777217\n1 1\n1 16777217".into(), "the outputs have more wires than the limit of 16777216"),
        (format!("0 1\n{empty_values}\n1 1"), "inputs are more than the limit of 1048576"),
        (format!("0 1\n1 1\n{empty_values}"), "outputs are more than the limit of 1048576"),
    ]);
}

#[test]
fn of_circom_files_and_arrays() {
    let file = |words: &[u32]| {
        b"r1cs".iter().copied().chain(words.iter().flat_map(|word| word.to_le_bytes())).collect::<Vec<_>>()
    };
    assert_unreadable([
        (
            file(&[1, 1, 1, 40, 0, 8, 97, 0, (1 << 26) + 1, 0, 0, 0, 0, 0, 0]),
            "wires are more than the limit of 67108864",
        ),
        (file(&[1, 65]), "sections are more than the limit of 64"),
        (file(&[1, 1, 1, 1, 2]), "the limit of 8 GiB"),
        (file(&[1, 1, 1, 4, 0, 33]), "elements of 33 bytes; the limit is 32"),
    ]);
    let folder = Folder::new().capped();
    folder.write("s", "field 97\nprivate x\nassert x == 0");
    folder.write("x", b"\x93NUMPY\x01\x00\x11\x27");
    folder.run("check s --witness x=x").expect(2, "the limit of 10000 bytes");
}

const SIEVE: &str = "version 2.0.0; circuit; @plugin iter_v0;";

/// A relation that calls a function of one gate this many times.
fn repeated(times: u64) -> String {
    format!("@function(f) $0 <- <1>; @end @function(g) @plugin(iter_v0, map, f, 0, {times}); @call(g);")
}

#[test]
fn of_sieve_files() {
    let file =
        |types: usize, body: &str| format!("{SIEVE} {} @begin {body} @end", "@type field 2;".repeat(types));
    let calls = numbered(1024, |i| format!("@function(f{}) @call(f{i}); @end\n", i + 1));
    assert_unreadable([
        (file(1, &repeated((1 << 43) + 1)), "the limit of 2^44 gates"),
        (file(1, &format!("@function(f0) $0 <- <1>; @end {calls}")), "nested deeper than the limit of 1024"),
        (file(1, "$0 ... $268435456 <- @private();"), "more than the limit of 268435456 wires"),
        (file(1, "$0 ... $268435452 <- @private();"), "wires are live at once"),
        (file(1, "@function(f, @in: 0:268435457) @end"), "a parameter has from 1 wire to the limit"),
        (file(1, "$18446744073709551616 <- <0>;"), "must be below 2^64"),
        (file(257, ""), "the limit of 256 types"),
        (file(17, &numbered(17, |i| format!("$0 <- {i}: <0>;"))), "the limit of 16 fields"),
        (
            file(1, &numbered((1 << 20) + 1, |i| format!("@function(f{i}) @end\n"))),
            "the limit of 1048576 functions",
        ),
        (file(1, &format!("{}$0 <- <0>;", "$0,".repeat(1 << 20))), "the limit of 1048576 items"),
        (file(1, &format!("@call({});", "f".repeat(4097))), "the limit of 4096 characters"),
    ]);
}

/// `item` for each number from one million on, with a million in each part. `#` stands for the number.
fn millions(parts: usize, item: &str) -> impl Iterator<Item = String> {
    let (before, after) = item.split_once('#').unwrap();
    let all = numbered(1_000_000, |i| format!("{before}#{i:06}{}", after.replace('#', &format!("#{i:06}"))));
    let pieces: Vec<_> = all.split('#').map(String::from).collect();
    (1..=parts).map(move |million| pieces.join(&million.to_string()))
}

#[test]
#[ignore = "it takes gigabytes"]
fn that_take_gigabytes_to_reach() {
    let folder = Folder::with_and().capped_at(8);
    let operands = " 0".repeat(2_000_000);
    let lines = millions(269, " #").map(|results| format!("2000000 1000000{operands}{results} MAND\n"));
    folder
        .run_with_stream("inspect /dev/stdin", once("269 270000000\n1 1000000\n1 1\n".into()).chain(lines))
        .expect(2, "more gates than the limit of 268435456");

    let allocations = once(format!("{SIEVE} @type field 2; @begin")).chain(millions(68, " @new($#...$#);"));
    folder.run_with_stream("inspect /dev/stdin", allocations).expect(2, "the limit of 67108864 allocations");

    let signature = format!("@in: 0:1{}", ",0:1".repeat(1 << 16));
    let start = once(format!("{SIEVE} @type field 2; @begin @function(f, {signature}) @end"));
    let maps = (0..256).map(|i| format!(" @function(g{i}, {signature}) @plugin(iter_v0, map, f, 0, 1);"));
    folder.run_with_stream("inspect /dev/stdin", start.chain(maps)).expect(2, "134217728 steps in all");

    let verifier = folder.listen(&format!("{VERIFIER} --max-upload 2GB --max-memory 8GB"));
    let padding = (" ".repeat(999) + "\n").repeat(1_000_000);
    folder.write("other/long.txt", "1 3\n2 1 1\n1 1\n2 1 0 1 2 AND\n".to_owned() + &padding);
    let at = format!("--verifier {}", verifier.address);
    folder.run(&format!("register other/long.txt --any-public {at}")).expect(3, "files of up to 10^9 bytes");
    folder.run(&format!("prove {AND} {at}")).expect(0, "accepted");
}

#[test]
fn of_polynomial_sets() {
    let file = |body: &str| format!("field 97\nprivate x\n{body}");
    assert_unreadable([
        ("field 2**256".into(), "257 bits; the limit is 256"),
        (file("assert x ** 1025 == 1"), "above the limit of 1024"),
        (file("private z[2**26]"), "the limit of 67108864 entries"),
        (file("public z[2**26 + 1]"), "the limit of 67108864 entries"),
        (file(&numbered(1 << 20, |i| format!("private v{i}\n"))), "the limit of 1048576 variables"),
        (file("private z[1,1,1,1,1,1,1,1,1]"), "the limit of 8 axes"),
        (file(&format!("assert {}x{} == 0", "(".repeat(64), ")".repeat(64))), "deeper than the limit of 64"),
        (file(&format!("assert -x{}==0", "+x".repeat(1 << 19))), "the limit of 1048576 words"),
        (file(&format!("private {}", "a".repeat(257))), "the limit of 256 characters"),
        (file(&"assert x == x\n".repeat((1 << 22) / 3 + 1)), "the limit of 4194304 parts"),
        (file("private a[2**20, 1], b[2**20]\nassert a * b == 0"), "the limit of 2^40 operations"),
        (file("private A[2**14, 1], B[1, 2**14]\nassert (A @ B) ** 2 == 0"), "2^28 values in memory"),
        (file("private z[2**4096]"), "a length is too large"),
        (file("assert 1 ** 2 ** 64 == x"), "an exponent must be below 2^64"),
    ]);
}

#[test]
fn of_flags_and_proof_files() {
    let folder = Folder::with_and().with_r1cs(3).capped();
    folder.write("long.rel", format!("{SIEVE} @type field 2; @begin {} @end", repeated(1 << 27)));
    folder.write("wide.txt", "0 16777216\n1 16777216\n1 1");
    folder.write("wide.public", r#"{"outputs": {"0": "0x0"}}"#);
    folder.write("wide.witness", r#"{"inputs": {"0": "0x0"}}"#);
    for (words, limit) in [
        (&*format!("prove {AND} --out p --context {}", "x".repeat(1025)), "longer than 1024 bytes"),
        (&format!("prove {AND} --verifier localhost:1 --degree 17"), "from 1 to 16"),
        (&format!("prove {AND} --out p --threads 1025"), "the limit is 1024"),
        ("prover --statements . --listen 127.0.0.1:0 --max-proofs 1025", "from 1 to 1024"),
        (&format!("prove {R1CS} --out p --security 129"), "129 bits of security cannot be reached"),
        ("prove long.rel --out p", "more than 268435456 gates"),
        (
            "prove wide.txt --public wide.public --witness wide.witness --out p --system aurora",
            "its limit is 16777216",
        ),
        ("submit /dev/zero --verifier localhost:1", "the limit of 256 MiB"),
        ("certs pki --days 65536", "invalid value '65536'"),
        ("example sha256 . --size 65537", "from 0 to 65536"),
        ("example sha256-r1cs . --size 39416", "from 1 to 16777216"),
        ("example matmul . --size 4097", "from 1 to 4096"),
        ("example sis . --size 4097", "from 1 to 4096"),
        ("example inner-product . --size 33554433", "from 1 to 33554432"),
        ("bench boolean --gates 1099511627777", "at most 1099511627776 gates"),
        ("bench r1cs --size 2e7", "from 1 to 16777216"),
        ("bench bristol --size 32769", "at most 32768 bytes"),
    ] {
        folder.run(words).expect(2, limit);
    }
}

#[test]
fn of_the_library() {
    let (zero, workers) = (Binary128::default(), Default::default());
    let sumcheck = |variables, degree| {
        sumcheck::verify(&mut ProofReader::new(Transcript::new("test"), &[]), variables, degree, zero).err()
    };
    for (error, limit) in [
        (Brakedown::<Binary128>::new(33, Code::ReedSolomon, 100, workers).err(), "the limit is 32"),
        (sumcheck(41, 1), "at most 40 variables"),
        (sumcheck(1, 1025), "a degree from 1 to 1024"),
        (Domain::cantor(32, zero).err(), "the limit is 31"),
    ] {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(limit)), "{error:?}");
    }
}

#[test]
fn of_requests_to_the_daemons() {
    let folder = Folder::with_and().capped();
    folder.write("long.poly", "field 2**61-1\nprivate x\npublic y[1075]\nassert y == x");
    folder.write("other/long.public", format!(r#"{{"y": {:?}}}"#, [0; 1075]));
    folder.write("other/long.witness", r#"{"x": 0}"#);
    let verifier = folder.listen(VERIFIER);
    let at = format!("--verifier {}", verifier.address);
    folder
        .run(&format!("register and.txt --any-public {at} --name {}", "n".repeat(129)))
        .expect(3, "1 to 128");
    folder
        .run(&format!("prove long.poly --public other/long.public --witness other/long.witness {at}"))
        .expect(0, "accepted");
    assert!(verdicts(&folder, &verifier, "")[0]["public"].is_null());

    let connection = connect(&verifier);
    let watch = |connection: &amalgam_proto::Connection| {
        connection
            .call(VerifierClient::new(connection.channel()).watch_verdicts(WatchVerdictsRequest::default()))
    };
    let _watches: Vec<_> = (0..256).map(|_| watch(&connection).unwrap()).collect();
    assert!(watch(&connect(&verifier)).unwrap_err().to_string().contains("too many watchers"));

    let jobs = Jobs::start(&folder, &format!("{at} --keep 0.5"));
    jobs.run(&format!("prove {AND} --idempotency-key {}", "k".repeat(257)))
        .expect(3, "longer than 256 bytes");
    jobs.run(&format!("prove and.txt{}", " --witness and.witness.json".repeat(1025)))
        .expect(3, "up to 1024 files");
    jobs.run(&format!("prove {AND} --degree 17")).expect(3, "a degree of at most 16");
    let id = jobs.submit(AND);
    eventually(|| jobs.run(&format!("job {id} --status")).stderr.contains("no such job").then_some(()));
}

#[test]
fn of_what_a_connection_may_send_before_a_call_is_allowed() {
    let folder = Folder::with_and().capped();
    let daemon = folder.listen("verifier --statements . --timeout 600");
    let mut stranger = TcpStream::connect(&daemon.address).unwrap();
    stranger.set_write_timeout(Some(PATIENCE)).unwrap();
    stranger.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0").unwrap();
    // HTTP/2 skips a frame of an unknown type, so only the limit can end this.
    let frame = [&b"\0\x40\0\xee\0\0\0\0\0"[..], &[0; 1 << 14]].concat();
    let error = (0..1 << 12).try_for_each(|_| stranger.write_all(&frame)).unwrap_err();
    assert!(
        matches!(error.kind(), std::io::ErrorKind::BrokenPipe | std::io::ErrorKind::ConnectionReset),
        "{error}"
    );
    folder.run(&format!("prove {AND} --verifier {}", daemon.address)).expect(0, "accepted");
}
