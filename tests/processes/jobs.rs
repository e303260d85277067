//! The prover daemon.

use std::net::TcpListener;

use amalgam::statement::{Source, Statement};
use amalgam_common::proof::working_bytes;
use amalgam_proto::STREAM_BYTES;
use serde_json::{Value, json};

use crate::harness::{AND, Ended, Folder, R1CS, Running, SHA256, eventually, metric};
use crate::log::{VERIFIER, verdicts};
use crate::relay::{Fault, Relay};

/// Within a proof of [`SHA256`].
pub const MIDWAY: usize = 50_000;

/// A prover daemon, and its client.
pub struct Jobs<'a>(&'a Folder, pub Running);

impl<'a> Jobs<'a> {
    #[track_caller]
    pub fn start(folder: &'a Folder, flags: &str) -> Self {
        Self(folder, folder.listen(&format!("prover --statements . {flags}")))
    }

    pub fn run(&self, words: &str) -> Ended {
        self.0.run(&format!("{words} --prover {}", self.1.address))
    }

    /// Returns the job's id.
    #[track_caller]
    pub fn submit(&self, words: &str) -> String {
        self.run(&format!("prove {words} --detach --json")).expect(0, "").json()["job"]
            .as_str()
            .unwrap()
            .into()
    }

    #[track_caller]
    fn status(&self, id: &str) -> Value {
        self.run(&format!("job {id} --status --json")).expect(0, "").json()
    }
}

/// It takes connections, and never answers.
fn silent() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

#[test]
fn jobs_of_both_modes_end_as_the_same_commands_do_without_a_daemon() {
    let folder = Folder::with_and().with_r1cs(3);
    folder.run("example matmul . --size 4").expect(0, "Wrote");
    let verifier = folder.listen(VERIFIER);
    let jobs = Jobs::start(&folder, &format!("--verifier bank={}", verifier.address));
    for (words, code, message) in [
        (
            &*format!("{AND} --context a --degree 2 --link slow --receipt other/receipt"),
            0,
            "accepted (verdict 1",
        ),
        ("and --witness and.witness.json --verifier bank", 0, "verdict 2"),
        ("matmul --witness A=matmul.witness.A.npy --witness B=matmul.witness.B.npy", 0, "verdict 3"),
        (&format!("{R1CS} --non-interactive --verifier http://{}", verifier.address), 0, "verdict 4"),
        (&format!("{R1CS} --out other/proof --context b --code spielman --security 110"), 0, "110 bits"),
        ("and --witness other/and.witness.json", 1, "nothing was sent"),
        ("and --witness and.txt", 2, "witness file 1"),
        (&format!("{AND} --security 200"), 2, "cannot be reached"),
        ("and --public other/and.public.json --witness other/and.witness.json", 3, "not the pinned ones"),
        (&format!("{AND} --out other/circuit --system aurora"), 0, "100 bits"),
        (&format!("{R1CS} --non-interactive --system aurora"), 3, "unsupported"),
        ("matmul --witness A=matmul.witness.A.npy --non-interactive", 3, "unsupported"),
        ("nand --witness and.witness.json", 3, "no statement nand"),
    ] {
        jobs.run(&format!("prove {words}")).expect(code, message);
    }
    folder.run("verify s.r1cs other/proof --public s.public.json --context b").expect(0, "spielman");
    folder.run("verify and.txt other/circuit --any-public").expect(0, "aurora");
    folder.run("receipt other/receipt --key data/receipt.pub --context a").expect(0, "accepted");
    assert_eq!(verdicts(&folder, &verifier, "").len(), 4);
}

#[test]
fn it_dials_only_the_verifiers_of_its_configuration() {
    let (folder, (listener, address)) = (Folder::with_and(), silent());
    let jobs = Jobs::start(&folder, "--verifier a=localhost:1 --verifier b=localhost:2");
    jobs.run(&format!("prove {AND} --verifier {address}")).expect(3, "has no verifier");
    jobs.run(&format!("prove {AND}")).expect(3, "names none");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}

#[test]
fn an_idempotency_key_gives_the_same_job_until_a_restart_forgets_both() {
    let folder = Folder::with_and();
    let verifier = folder.listen(VERIFIER);
    let (flags, words) = (format!("--verifier {}", verifier.address), format!("{AND} --idempotency-key k"));
    let jobs = Jobs::start(&folder, &flags);
    let id = jobs.submit(&words);
    assert_eq!(jobs.run(&format!("prove {words} --json")).expect(0, "accepted").json()["job"], id);
    jobs.run(&format!("prove {}", words.replace("--witness ", "--witness other/")))
        .expect(3, "other contents");
    jobs.run(&format!("prove {words} --context other")).expect(3, "other contents");
    assert_eq!(verdicts(&folder, &verifier, "").len(), 1);
    drop(jobs);

    let jobs = Jobs::start(&folder, &format!("{flags} --max-ended 1"));
    jobs.run(&format!("job {id}")).expect(3, "no such job");
    let second = jobs.run(&format!("prove {words} --json")).expect(0, "accepted").json();
    jobs.run(&format!("prove {AND}")).expect(0, "accepted");
    assert!(second["job"] != id && second["job"] != jobs.submit(&words));
}

#[test]
fn the_queue_is_bounded_and_jobs_end_on_cancellation_or_at_their_deadline() {
    let (folder, (_listener, address)) = (Folder::with_and().with_r1cs(3), silent());
    let jobs =
        Jobs::start(&folder, &format!("--verifier {address} --max-proofs 1 --max-queue 2 --timeout 600"));
    let running = jobs.submit(AND);
    eventually(|| (jobs.status(&running)["attempts"] == 1).then_some(()));
    jobs.run(&format!("prove {AND} --deadline 0.2")).expect(3, "deadline of 200ms passed");
    let (cancelled, last) = (
        jobs.submit(&format!("{AND} --idempotency-key k")),
        jobs.submit(&format!("{R1CS} --non-interactive")),
    );
    jobs.run(&format!("prove {AND}")).expect(3, "queue is full");
    assert_eq!(jobs.submit(&format!("{AND} --idempotency-key k")), cancelled);
    assert_eq!(jobs.status(&last)["state"], "queued");
    for id in [cancelled, running] {
        jobs.run(&format!("job {id} --cancel")).expect(0, &id);
        jobs.run(&format!("job {id}")).expect(3, "was cancelled");
    }
    jobs.run(&format!("job {last} --out other/proof")).expect(0, "accepted");
    folder.run("verify s.r1cs other/proof --public s.public.json").expect(0, "accepted");
    jobs.run(&format!("prove {AND} --deadline 0.5")).expect(3, "deadline of 500ms passed");
}

#[test]
fn a_job_that_can_never_have_its_memory_fails_without_waiting_for_others() {
    let (folder, (_listener, address)) = (Folder::with_and(), silent());
    folder.write("big.poly", "field 2**61-1\nprivate x[2**24]\nassert x == 0");
    let jobs = Jobs::start(&folder, &format!("--verifier {address} --max-memory 200MB --timeout 600"));
    let running = jobs.submit(AND);
    eventually(|| (jobs.status(&running)["attempts"] == 1).then_some(()));
    jobs.run("prove big").expect(3, "bytes of memory, and its limit leaves");
}

#[test]
fn only_files_that_were_collected_make_room_for_new_jobs() {
    let (folder, words) = (Folder::new().with_r1cs(100), format!("{R1CS} --code spielman"));
    folder.write("other/.empty", "");
    let mut unlimited = Jobs::start(&folder, "--metrics 127.0.0.1:0");
    let fixed = metric(&unlimited.1.metrics()(), "amalgam_memory_reserved_bytes");
    unlimited.run(&format!("prove {words} --out other/proof")).expect(0, "accepted");
    let statement = Statement::read(Source::open(&folder.path().join("s.r1cs")).unwrap()).unwrap();
    let job = STREAM_BYTES + working_bytes(&statement, &Default::default()).unwrap()[0];
    let limit = fixed + job + 4 * folder.read("other/proof").len() as u64;

    let jobs = Jobs::start(&folder, &format!("--max-memory {limit}"));
    let uncollected = jobs.submit(&format!("{words} --non-interactive"));
    jobs.run(&format!("job {uncollected}")).expect(0, "accepted");
    let collect = |_| jobs.run(&format!("prove {words} --out other/proof --json")).expect(0, "").json();
    let collected: Vec<_> = (0..8).map(collect).collect();
    let fetch = |id: &str| jobs.run(&format!("job {id} --out other/proof"));
    fetch(collected[0]["job"].as_str().unwrap()).expect(3, "dropped to make room");
    fetch(collected[7]["job"].as_str().unwrap()).expect(0, "accepted");
    fetch(&uncollected).expect(0, "accepted");
    folder.run("verify s.r1cs other/proof --public s.public.json").expect(0, "accepted");
}

#[test]
fn a_job_tells_its_progress() {
    let folder = Folder::new().with_sha256();
    let verifier = folder.listen("verifier --statements .");
    let relay = Relay::new(&verifier.address, Fault::Stall, MIDWAY);
    let jobs = Jobs::start(&folder, &format!("--verifier {}", relay.address));
    let id = jobs.submit(SHA256);
    let status = eventually(|| Some(jobs.status(&id)).filter(|status| status["done"] != 0));
    assert!(status["state"] == "running" && status["total"].as_u64() > Some(20_000), "{status}");
}

#[test]
fn a_cut_or_a_partition_in_mid_proof_is_followed_by_a_fresh_proof() {
    let folder = Folder::new().with_sha256().with_r1cs(100);
    let verifier = folder.listen(VERIFIER);
    let file = format!("{R1CS} --non-interactive");
    for (id, (fault, words)) in
        (1..).zip([(Fault::Cut, SHA256), (Fault::Stall, SHA256), (Fault::Cut, &file), (Fault::Stall, &file)])
    {
        let relay = Relay::new(&verifier.address, fault, MIDWAY / 2);
        let jobs = Jobs::start(&folder, &format!("--verifier v={} --timeout 3", relay.address));
        let report =
            jobs.run(&format!("prove {words} --verifier v --context {id} --json")).expect(0, "").json();
        let accepted = verdicts(&folder, &verifier, &format!("--context {id}"))
            .into_iter()
            .filter(|v| v["verdict"] == "accepted");
        assert!(report["attempts"].as_u64() > Some(1) && accepted.count() == 1, "{report}");
    }
}

#[test]
fn a_job_outlasts_a_killed_verifier_or_fails_with_the_cause() {
    let folder = Folder::new().with_sha256();
    let mut verifier = folder.listen(VERIFIER);
    let relay = Relay::new(&verifier.address, Fault::Stall, MIDWAY);
    let jobs = Jobs::start(&folder, &format!("--verifier {} --attempts 20", relay.address));
    let id = jobs.submit(SHA256);
    relay.wait();
    verifier.kill();
    eventually(|| (jobs.status(&id)["attempts"].as_u64() > Some(1)).then_some(()));
    let address = verifier.address.clone();
    drop(verifier);
    let verifier = folder.listen(&format!("{VERIFIER} --listen {address}"));
    jobs.run(&format!("job {id}")).expect(0, "accepted (verdict 1,");

    drop(verifier);
    let jobs = Jobs::start(&folder, &format!("--verifier {} --attempts 3", relay.address));
    jobs.run(&format!("prove {SHA256}")).expect(3, "the job failed after 3 attempts");
}

#[test]
fn a_verifier_that_fails_a_check_gets_no_second_attempt() {
    let folder = Folder::new();
    folder.run("example sha256 . --size 400").expect(0, "Wrote");
    let verifier = folder.listen("verifier --statements .");
    // Among the verifier's noise trees.
    let relay = Relay::backwards(&verifier.address, Fault::Corrupt(1), 20_000);
    let jobs = Jobs::start(&folder, &format!("--verifier {}", relay.address));
    jobs.run(&format!("prove {SHA256}")).expect(3, "the job failed: the peer failed the noise tree check");
}

#[test]
fn no_witness_reaches_a_file_a_log_a_metric_or_an_error() {
    const SECRET: &str = "1234567890123456";
    let (folder, secrets) = (Folder::new(), Folder::new());
    folder.write("p.poly", "field 2**61-1\nprivate x, y\nassert x == y");
    let verifier = folder.listen(&format!("{VERIFIER} --log-level trace"));
    let flags =
        format!("--verifier {} --log-level trace --log-format json --metrics 127.0.0.1:0", verifier.address);
    let mut jobs = Jobs::start(&folder, &flags);
    let (scrape, mut seen) = (jobs.1.metrics(), String::new());
    for (witness, code) in [
        (r#"{"x": S, "y": S}"#, 0),
        (r#"{"x": S, "y": 1}"#, 1),
        (r#"{"x": S0000, "y": 1}"#, 2),
        (r#"{"x": S.5, "y": 1}"#, 2),
        (r#"{"x": "Sz", "y": 1}"#, 2),
        (r#"{"x": [S], "y": 1}"#, 2),
        (r#"{"x": S "y": 1}"#, 2),
        (r#"{"x": 1, "y": 1, "S": 1}"#, 2),
        ("S", 2),
        ("\"S\"", 2),
    ] {
        secrets.write("w", witness.replace('S', SECRET));
        let ended = secrets.run(&format!(
            "prove p --witness w --prover {} --idempotency-key k{}",
            jobs.1.address,
            seen.len()
        ));
        seen += &format!("{:?}", ended.expect(code, ""));
    }
    assert_eq!(metric(&scrape(), r#"amalgam_jobs_total{mode="interactive",state="FAILED"}"#), 8);
    assert!(
        jobs.1
            .log()
            .lines()
            .all(|line| line.parse::<Value>().is_ok_and(|entry| entry["level"] != json!(null)))
    );
    let stored = ["data/verdicts.db", "data/verdicts.db-wal"]
        .map(|name| String::from_utf8_lossy(&folder.read(name)).into_owned());
    for text in [seen, scrape(), jobs.1.log(), verifier.log(), stored.concat()] {
        assert!(!text.contains(SECRET), "{text}");
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
    if cfg!(target_os = "linux") {
        let limits = std::fs::read_to_string(format!("/proc/{}/limits", jobs.1.id())).unwrap();
        assert!(
            limits.lines().any(|line| line.split_whitespace().eq("Max core file size 0 0 bytes".split(' ')))
        );
    }
}
