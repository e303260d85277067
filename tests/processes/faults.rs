//! Peers and networks that are absent, die, stall or corrupt.

use std::net::TcpListener;

use crate::harness::{AND, Folder, SHA256, eventually};
use crate::relay::{Fault, Relay, Shape};

/// Takes seconds, so that it is still running when its first 500 kB have been sent.
const LONG: &str = "bench boolean --gates 2e7";
const MIDWAY: usize = 500_000;

#[test]
fn an_absent_peer_gives_exit_3() {
    let folder = Folder::with_and();
    // A connected socket holds its port, and nothing listens there.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    folder
        .run(&format!("prove {AND} --verifier {}", held.local_addr().unwrap()))
        .expect(3, "cannot reach a verifier");
    folder
        .listen("verify and.txt --any-public --wait 0.2")
        .wait()
        .expect(3, "timed out after waiting 200ms for a prover");
}

#[test]
fn a_port_that_is_taken_or_silent_gives_exit_3() {
    let (folder, listener) = (Folder::with_and(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap();
    folder.run(&format!("prove {AND} --verifier {address} --timeout 0.3")).expect(3, "timed out");
    folder.run(&format!("verifier --statements . --listen {address}")).expect(3, "cannot listen");
}

#[test]
fn a_verifier_that_dies_in_mid_proof_gives_exit_3() {
    let folder = Folder::new();
    let mut verifier = folder.listen(LONG);
    let relay = Relay::new(&verifier.address, Fault::Watch, MIDWAY);
    let prover = folder.start(&format!("{LONG} --verifier {}", relay.address));
    relay.wait();
    verifier.kill();
    prover.wait().expect(3, "verifier");
}

#[test]
fn a_prover_that_dies_in_mid_proof_gives_exit_3() {
    let folder = Folder::new();
    let verifier = folder.listen(LONG);
    let relay = Relay::new(&verifier.address, Fault::Watch, MIDWAY);
    let mut prover = folder.start(&format!("{LONG} --verifier {}", relay.address));
    relay.wait();
    prover.kill();
    verifier.wait().expect(3, "prover");
}

#[test]
fn a_link_that_stalls_in_mid_proof_times_out_on_whichever_side_waits_less() {
    let folder = Folder::new();
    for (prover_waits, verifier_waits, late) in [(3, 100, "verifier"), (100, 3, "prover")] {
        let mut verifier = folder.listen(&format!("{LONG} --timeout {verifier_waits}"));
        let relay = Relay::new(&verifier.address, Fault::Stall, MIDWAY);
        let message = format!("timed out after waiting 3s for the {late}");
        folder
            .run(&format!("{LONG} --timeout {prover_waits} --verifier {}", relay.address))
            .expect(3, &message);
        match late {
            "prover" => _ = verifier.wait().expect(3, &message),
            _ => verifier.kill(),
        }
    }
}

#[test]
fn a_proof_passes_a_slow_and_distant_link() {
    let folder = Folder::new().with_sha256();
    let daemon = folder.listen("verifier --statements .");
    let shape = Shape { round_trip: std::time::Duration::from_millis(100), bits_per_second: Some(400e3) };
    let relay = Relay::shaped(&daemon.address, shape);
    let report = folder
        .run(&format!("prove {SHA256} --verifier {} --json", relay.address))
        .expect(0, "accepted")
        .json();
    assert!(report["seconds"].as_f64() > Some(2.0), "{report}");
}

#[test]
fn the_daemon_closes_a_connection_that_says_nothing() {
    let daemon = Folder::with_and().listen("verifier --statements . --timeout 0.2");
    let mut silent = std::net::TcpStream::connect(&daemon.address).unwrap();
    silent.set_read_timeout(Some(std::time::Duration::from_secs(30))).unwrap();
    assert!(std::io::copy(&mut silent, &mut std::io::sink()).is_ok());
}

#[test]
fn the_daemon_serves_on_after_every_fault_and_accepts_none_of_those_proofs() {
    let folder = Folder::new().with_sha256();
    let mut daemon = folder.listen("verifier --statements . --timeout 2");
    // In the HTTP/2 preface, the seed trees, and the OT extension.
    let breaks =
        [10, 3_000, 50_000].into_iter().flat_map(|after| [(Fault::Cut, after), (Fault::Stall, after)]);
    // Half of the seed trees' bytes are never used, so a flip there need not matter.
    for (fault, after) in breaks.chain([(Fault::Corrupt(1), 10), (Fault::Corrupt(1), 50_000)]) {
        let relay = Relay::new(&daemon.address, fault, after);
        let ended =
            folder.run(&format!("prove {SHA256} --verifier {} --timeout 2 --context faulty", relay.address));
        ended.expect(if matches!((fault, after), (Fault::Corrupt(1), 50_000)) { 1 } else { 3 }, "");
    }
    folder
        .run(&format!("prove {SHA256} --verifier {} --context sound", daemon.address))
        .expect(0, "accepted");
    let accepted =
        std::iter::repeat_with(|| daemon.verdict()).find(|verdict| verdict["verdict"] == "accepted");
    assert_eq!(accepted.unwrap()["context"], "sound");
}

#[test]
fn a_changed_byte_in_any_frame_of_either_party_harms_neither() {
    let folder = Folder::with_and();
    let daemon = folder.listen("verifier --statements . --data data --timeout 2");
    let prove = |address: &str| {
        folder.run(&format!("prove {AND} --verifier {address} --timeout 2 --context c --json"))
    };
    let report = prove(&daemon.address).expect(0, "accepted").json();
    // Both ends of each direction, where HTTP/2's frames and the messages that are not data lie.
    let places = [("bytes_sent", Relay::new as fn(&str, _, _) -> _), ("bytes_received", Relay::backwards)]
        .map(|(total, relay)| {
            let total = report[total].as_u64().unwrap() as usize;
            (0..400).step_by(7).chain((total - 2000..total + 200).step_by(41)).map(move |at| (relay, at))
        });
    let places: Vec<_> = places.into_iter().flatten().collect();
    let codes: Vec<_> = std::thread::scope(|scope| {
        let run = |&(relay, at): &(fn(&str, _, _) -> Relay, usize)| {
            prove(&relay(&daemon.address, Fault::Corrupt([1, 0x80, 0xff][at % 3]), at).address).code
        };
        let threads: Vec<_> = places
            .chunks(28)
            .map(|places| scope.spawn(move || places.iter().map(run).collect::<Vec<_>>()))
            .collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(
        codes.iter().all(|code| matches!(code, Some(0 | 1 | 3)))
            && codes.contains(&Some(1))
            && codes.contains(&Some(3)),
        "{codes:?}"
    );
    eventually(|| (prove(&daemon.address).code == Some(0)).then_some(()));
    let verdicts = crate::log::verdicts(&folder, &daemon, "");
    assert!(verdicts.iter().all(|verdict| verdict["verdict"] == "rejected" || verdict["context"] == "c"));
    assert!(!daemon.log().contains("panicked"));
}
