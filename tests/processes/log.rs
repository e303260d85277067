//! The log of verdicts: reading it, and what it withstands.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use amalgam_common::channel::Channel;
use amalgam_proto::v1::verifier_client::VerifierClient;
use amalgam_proto::v1::{ListVerdictsRequest, prove_response};
use amalgam_proto::{Address, Connection};
use serde_json::{Value, json};

use crate::harness::{AND, Folder, PATIENCE, R1CS, Running, eventually};
use crate::peer::Values;

pub const VERIFIER: &str = "verifier --statements . --data data";

pub fn verdicts(folder: &Folder, daemon: &Running, flags: &str) -> Vec<Value> {
    folder.run(&format!("verdicts --verifier {} --json {flags}", daemon.address)).rows()
}

fn ids(verdicts: Vec<Value>) -> Vec<u64> {
    verdicts.iter().map(|verdict| verdict["id"].as_u64().unwrap()).collect()
}

#[test]
fn verdicts_of_both_modes_outlast_a_restart_and_are_found_by_id_page_and_filter() {
    let folder = Folder::with_and().with_r1cs(3);
    folder.run(&format!("prove {R1CS} --out other/proof --context b")).expect(0, "wrote");
    let proof = folder.read("other/proof");
    folder.write("other/cut", &proof[..proof.len() - 1]);
    let daemon = folder.listen(VERIFIER);
    for (words, code) in
        [(&*format!("prove {AND} --context a"), 0), ("submit other/proof", 0), ("submit other/cut", 1)]
    {
        folder.run(&format!("{words} --verifier {}", daemon.address)).expect(code, "verdict ");
    }
    folder.run(&format!("{VERIFIER} --listen 127.0.0.1:0")).expect(2, "another verifier is using");
    drop(daemon);

    let daemon = folder.listen(VERIFIER);
    let all = verdicts(&folder, &daemon, "");
    let summary: Vec<_> =
        all.iter().map(|v| json!([v["id"], v["verdict"], v["name"], v["mode"], v["context"]])).collect();
    assert_eq!(
        json!(summary),
        json!([
            [1, "accepted", "and", "interactive", "a"],
            [2, "accepted", "s", "non-interactive", "b"],
            [3, "rejected", "s", "non-interactive", "b"],
        ])
    );
    assert_eq!(all[0]["public"], json!({"inputs": {"1": "0x3"}, "outputs": {"0": "0x1"}}));
    let by_digest = format!("--statement {}", all[0]["statement"].as_str().unwrap());
    for (flags, expected) in [
        ("--after 1 --limit 1", &[2][..]),
        ("--context b", &[2, 3]),
        ("--statement s --context b --after 2", &[3]),
        (&by_digest, &[1]),
        ("--prover nobody", &[]),
        ("--after 18446744073709551615", &[]),
    ] {
        assert_eq!(ids(verdicts(&folder, &daemon, flags)), expected, "{flags}");
    }
    for (id, code, text) in [(2, 0, "accepted"), (3, 1, "rejected"), (u64::MAX, 3, "no verdict has the id")] {
        folder.run(&format!("verdicts --verifier {} --id {id}", daemon.address)).expect(code, text);
    }
    let connection =
        Connection::open(&Address::parse(&daemon.address, false).unwrap(), "verifier", PATIENCE).unwrap();
    for (after_id, len, more) in [(0, 2, true), (1, 2, false), (2, 1, false), (3, 0, false)] {
        let request = ListVerdictsRequest { after_id, page_size: 2, filter: None };
        let page = connection.call(VerifierClient::new(connection.channel()).list_verdicts(request)).unwrap();
        assert_eq!((page.verdicts.len(), page.more), (len, more));
    }
}

#[test]
fn a_name_does_not_pass_for_the_digest_of_another_statement() {
    let folder = Folder::with_and().with_r1cs(3);
    let digest = folder.run("inspect s.r1cs --json").json()["statement"].as_str().unwrap().to_owned();
    folder.write(&format!("open/{digest}.txt"), folder.read("and.txt"));
    folder.write("open/s.r1cs", folder.read("s.r1cs"));
    let daemon = folder.listen("verifier --statements open --data data");
    for claim in [AND, R1CS] {
        folder.run(&format!("prove {claim} --verifier {}", daemon.address)).expect(0, "accepted");
    }
    for digest in [digest.to_uppercase(), digest] {
        assert_eq!(ids(verdicts(&folder, &daemon, &format!("--statement {digest}"))), [2]);
    }
}

#[test]
fn a_watch_tells_the_past_and_then_each_new_verdict_however_long_it_is_idle() {
    let folder = Folder::with_and();
    let (daemon, values) = (folder.listen(&format!("{VERIFIER} --timeout 1")), Values::read(&folder, "and"));
    let prove = |context| drop(eventually(|| values.prove_to(&daemon.address, context).ok()));
    ["old", "other"].into_iter().for_each(prove);
    let mut watch = folder
        .start(&format!("verdicts --verifier {} --watch --after 0 --context old --json", daemon.address));
    assert_eq!(watch.verdict()["id"], 1);
    std::thread::sleep(Duration::from_secs(5));
    ["other", "old"].into_iter().for_each(prove);
    assert_eq!(watch.verdict()["id"], 4);
    daemon.terminate();
    watch.wait().expect(3, "shut down");
}

#[test]
fn without_a_data_folder_the_verifier_says_that_it_stores_nothing() {
    let folder = Folder::with_and();
    let daemon = folder.listen("verifier --statements .");
    for words in
        ["verdicts", "verdicts --watch", "register and.txt --any-public", &format!("prove {AND} --receipt r")]
    {
        folder.run(&format!("{words} --verifier {}", daemon.address)).expect(3, "without --data");
    }
}

#[test]
fn a_context_is_accepted_once_even_in_a_race_and_after_a_restart() {
    let folder = Folder::with_and().with_r1cs(3);
    let (words, values) = (format!("{VERIFIER} --once-per-context"), Values::read(&folder, "and"));
    let daemon = folder.listen(&words);
    // All three are admitted before any ends. The first is false, and so uses nothing up.
    let racers = [1, 0, 0].map(|flip| (values.prove_all_but_a_byte(&daemon, "n"), flip));
    let outcomes = racers.map(|((mut stream, last), flip)| {
        stream.send(&[last ^ flip]).unwrap();
        match stream.expect_message().map(|message| message.kind) {
            Ok(Some(prove_response::Kind::Verdict(verdict))) => verdict.accepted.to_string(),
            other => other.unwrap_err().to_string(),
        }
    });
    assert_eq!(
        outcomes,
        ["false", "true", "the peer refused: it has already accepted a proof with this context"]
    );
    drop(daemon);

    let daemon = folder.listen(&words);
    folder.run(&format!("prove {R1CS} --out other/proof --context n")).expect(0, "wrote");
    for (words, code, text) in [
        (format!("prove {AND} --context n"), 3, "already accepted"),
        ("submit other/proof".into(), 3, "already accepted"),
        (format!("prove {AND}"), 3, "must have one"),
        (format!("prove {AND} --context m"), 0, "verdict 3"),
    ] {
        folder.run(&format!("{words} --verifier {}", daemon.address)).expect(code, text);
    }
}

#[test]
fn fifty_kills_under_load_lose_no_acknowledged_verdict_and_accept_no_unfinished_proof() {
    let folder = Folder::with_and();
    let (values, acknowledged) = (Values::read(&folder, "and"), Mutex::new(HashMap::new()));
    for round in 0..50 {
        let mut daemon = folder.listen(VERIFIER);
        let (address, before) = (daemon.address.clone(), acknowledged.lock().unwrap().len());
        let _unfinished = values.prove_all_but_a_byte(&daemon, "unfinished");
        std::thread::scope(|scope| {
            for client in 0..4 {
                let (values, address, acknowledged) = (&values, &address, &acknowledged);
                scope.spawn(move || {
                    for context in (0..).map(|i| format!("{round}-{client}-{i}")) {
                        let Ok(outcome) = values.prove_to(address, &context) else { break };
                        let earlier =
                            acknowledged.lock().unwrap().insert(outcome.logged.unwrap().id, context);
                        assert!(outcome.rejection.is_none() && earlier.is_none());
                    }
                });
            }
            eventually(|| (acknowledged.lock().unwrap().len() > before).then_some(()));
            std::thread::sleep(Duration::from_micros(1700 * round));
            daemon.kill();
        });
    }
    let logged = verdicts(&folder, &folder.listen(VERIFIER), "");
    assert!(
        logged.iter().zip(1..).all(|(verdict, id)| verdict["id"] == id && verdict["context"] != "unfinished")
    );
    for (id, context) in acknowledged.into_inner().unwrap() {
        let verdict = &logged[id as usize - 1];
        assert!(verdict["context"] == *context && verdict["verdict"] == "accepted", "{context}: {verdict}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_log_that_cannot_grow_refuses_proofs_loses_nothing_and_recovers() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let folder = Folder::with_and();
    let (daemon, values) = (folder.listen(VERIFIER), Values::read(&folder, "and"));
    let limit_files = |current| {
        prlimit(Pid::from_raw(daemon.id() as i32), Resource::Fsize, Rlimit { current, maximum: None })
            .unwrap()
    };
    let health = || folder.run(&format!("health {}", daemon.address)).code;
    limit_files(Some(200_000));
    let taken = (0..1000).take_while(|_| values.prove_to(&daemon.address, "").is_ok()).count();
    assert!((1..1000).contains(&taken));
    folder.run(&format!("prove {AND} --verifier {}", daemon.address)).expect(3, "cannot write to its disk");
    eventually(|| (health() == Some(1)).then_some(()));
    assert_eq!(verdicts(&folder, &daemon, "").len(), taken);

    limit_files(None);
    eventually(|| (health() == Some(0)).then_some(()));
    assert_eq!(values.prove_to(&daemon.address, "").unwrap().logged.unwrap().id, taken as u64 + 1);
    drop(daemon);
    assert_eq!(verdicts(&folder, &folder.listen(VERIFIER), "").len(), taken + 1);
}

#[test]
fn a_data_folder_of_version_1_opens_whole_once_it_has_a_key() {
    let folder = Folder::with_and();
    folder.write("data/verdicts.db", include_bytes!("fixtures/verdicts-1.db"));
    folder.write("none/.empty", "");
    let words = "verifier --statements none --data data --once-per-context";
    folder.run(&format!("{words} --listen 127.0.0.1:0")).expect(2, "receipt.key: it is missing");
    assert!(!folder.path().join("data/receipt.key").exists());
    drop(folder.listen("verifier --statements none --data new"));
    let daemon = folder.listen(&format!("{words} --receipt-key new/receipt.key"));
    let old = &verdicts(&folder, &daemon, "")[0];
    assert_eq!([&old["verdict"], &old["name"], &old["context"]], ["accepted", "registered", "première"]);
    let prove =
        |context| folder.run(&format!("prove {AND} --verifier {} --context {context}", daemon.address));
    prove("première").expect(3, "already accepted");
    prove("seconde").expect(0, "verdict 2");
}

#[test]
fn a_later_foreign_or_damaged_database_is_left_alone() {
    for (sql, message) in [
        ("PRAGMA user_version = 2", "unsupported"),
        ("PRAGMA application_id = 7", "another program's"),
        ("DROP TABLE log", "no such table"),
    ] {
        let folder = Folder::with_and();
        folder.write("data/verdicts.db", include_bytes!("fixtures/verdicts-1.db"));
        rusqlite::Connection::open(folder.path().join("data/verdicts.db"))
            .unwrap()
            .execute_batch(sql)
            .unwrap();
        let before = folder.read("data/verdicts.db");
        folder.run(&format!("{VERIFIER} --listen 127.0.0.1:0")).expect(2, message);
        assert!(folder.read("data/verdicts.db") == before);
    }
}
