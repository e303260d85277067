//! TLS, and roles by certificate.

use amalgam::{Address, Error, Tls};
use amalgam_proto::Connection;
use amalgam_proto::v1::ListVerdictsRequest;
use amalgam_proto::v1::verifier_client::VerifierClient;
use rcgen::{CertificateParams, DnType, DnValue, Issuer, KeyPair};
use time::{Duration, OffsetDateTime};

use crate::harness::{AND, Folder, PATIENCE, R1CS, SHA256, eventually};
use crate::jobs::{Jobs, MIDWAY};
use crate::log::VERIFIER;
use crate::relay::{Fault, Relay};

/// The flags of the certificate `pki/NAME`.
pub fn certified(name: &str) -> String {
    format!("--tls-ca pki/ca.pem --tls-cert pki/{name}.pem --tls-key pki/{name}.key")
}

fn with_certificates() -> Folder {
    let folder = Folder::with_and().with_r1cs(3);
    folder.run("certs pki").expect(0, "Wrote");
    folder.run("certs pki auditor admin balancer").expect(0, "Wrote");
    folder.run("certs pki/foreign").expect(0, "Wrote");
    folder
}

/// Makes `pki/FILE` for `name`, good only for the host `localhost` and until `left` from now.
fn issue(folder: &Folder, file: &str, name: impl Into<DnValue>, left: Duration) {
    let text = |name| String::from_utf8(folder.read(name)).unwrap();
    let issuer =
        Issuer::from_ca_cert_pem(&text("pki/ca.pem"), KeyPair::from_pem(&text("pki/ca.key")).unwrap())
            .unwrap();
    let (mut parameters, key) =
        (CertificateParams::new(["localhost".into()]).unwrap(), KeyPair::generate().unwrap());
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters.not_after = OffsetDateTime::now_utc() + left;
    folder.write(&format!("pki/{file}.pem"), parameters.signed_by(&key, &issuer).unwrap().pem());
    folder.write(&format!("pki/{file}.key"), key.serialize_pem());
}

fn connect(folder: &Folder, address: &str, name: &str) -> Connection {
    let file = |name: String| folder.path().join("pki").join(name);
    let tls = Tls::default().trusting(&file("ca.pem".into())).unwrap();
    let tls = tls.with_identity(&file(format!("{name}.pem")), &file(format!("{name}.key"))).unwrap();
    Connection::open(&Address::secure(address, &tls).unwrap(), "verifier", PATIENCE).unwrap()
}

fn list(connection: &Connection, forwarded: &[&str]) -> Result<(), Error> {
    let mut request = tonic::Request::new(ListVerdictsRequest::default());
    forwarded
        .iter()
        .for_each(|name| _ = request.metadata_mut().append("x-amalgam-client", name.parse().unwrap()));
    connection.call(VerifierClient::new(connection.channel()).list_verdicts(request)).map(drop)
}

#[test]
fn no_certificate_a_foreign_or_expired_one_and_plaintext_are_refused_by_both_daemons() {
    let folder = with_certificates();
    issue(&folder, "expired", "prover", -Duration::DAY);
    let verifier = folder.listen(&format!("{VERIFIER} {} --allow-prove *", certified("verifier")));
    let jobs = Jobs::start(
        &folder,
        &format!("{} --allow-submit * --verifier {}", certified("prover"), verifier.address),
    );
    for target in [format!("--verifier {}", verifier.address), format!("--prover {}", jobs.1.address)] {
        for (flags, code, message) in [
            ("--tls-ca pki/ca.pem".into(), 3, "CertificateRequired"),
            (certified("foreign/prover"), 3, "UnknownCA"),
            (certified("expired"), 3, "CertificateExpired"),
            (
                certified("prover").replace("pki/ca", "pki/foreign/ca"),
                3,
                "its certificate is not trusted here",
            ),
            (certified("prover").replace("prover.key", "client.key"), 2, "does not go with"),
            (String::new(), 3, "TLS"),
            (certified("prover"), 0, "accepted"),
        ] {
            folder.run(&format!("prove {AND} {target} {flags}")).expect(code, message);
        }
    }
    let log = verifier.log();
    assert_eq!(log.matches("TLS handshake failed").count(), 5, "{log}");
}

#[test]
fn a_server_with_an_expired_certificate_or_one_for_another_host_is_not_trusted_or_tried_again() {
    let folder = with_certificates();
    for (left, message) in [(-Duration::DAY, "expired"), (Duration::DAY, "not valid for name")] {
        issue(&folder, "server", "verifier", left);
        let verifier =
            folder.listen(&format!("verifier --statements . {} --allow-prove *", certified("server")));
        let jobs = Jobs::start(&folder, &format!("--verifier {} --verifier-ca pki/ca.pem", verifier.address));
        jobs.run(&format!("prove {AND}"))
            .expect(3, "the job failed: the peer refused: TLS")
            .expect(3, message);
    }
}

#[test]
fn a_name_in_an_older_kind_of_string_has_its_role() {
    let folder = with_certificates();
    let daemon = folder.listen(&format!("{VERIFIER} {} --allow-read team_a", certified("verifier")));
    for name in
        [DnValue::TeletexString("team_a".parse().unwrap()), DnValue::BmpString("team_a".parse().unwrap())]
    {
        issue(&folder, "old", name, Duration::DAY);
        assert_eq!(list(&connect(&folder, &daemon.address, "old"), &[]), Ok(()));
    }
}

#[test]
fn each_call_needs_its_role_and_the_default_is_to_deny() {
    let folder = with_certificates();
    folder.run(&format!("prove {R1CS} --out other/proof")).expect(0, "wrote");
    let calls = [
        (&*format!("prove {AND}"), "prover"),
        ("submit other/proof", "prover"),
        ("verdicts", "auditor"),
        ("verdicts --id 1", "auditor"),
        ("verdicts --watch --after 0 --limit 1", "auditor"),
        ("register and.txt --public and.public.json", "admin"),
    ];
    for roles in ["", "--allow-prove prover --allow-read auditor --allow-register admin"] {
        let daemon = folder.listen(&format!("{VERIFIER} {} {roles}", certified("verifier")));
        let run = |words, name| {
            folder.run(&format!("{words} --verifier https://{} {}", daemon.address, certified(name)))
        };
        for ((words, allowed), name) in
            calls.iter().flat_map(|call| ["prover", "auditor", "admin", "client"].map(|name| (*call, name)))
        {
            let (code, text) =
                if name == allowed && !roles.is_empty() { (0, "") } else { (3, "lacks the role") };
            run(words, name).expect(code, text);
        }
        run("statements", "client").expect(3, "lacks the role");
        folder.run(&format!("health {} {}", daemon.address, certified("client"))).expect(0, "SERVING");
        if !roles.is_empty() {
            assert_eq!(run("verdicts --prover prover --json", "auditor").rows().len(), 2);
        }
    }
}

#[test]
fn without_client_certificates_only_what_anyone_may_do_is_allowed() {
    let folder = with_certificates();
    let daemon = folder.listen(&format!(
        "{VERIFIER} --tls-cert pki/verifier.pem --tls-key pki/verifier.key --allow-prove *"
    ));
    let at = format!("--verifier {} --tls-ca pki/ca.pem", daemon.address);
    folder.run(&format!("prove {AND} {at}")).expect(0, "accepted");
    folder.run(&format!("verdicts {at}")).expect(3, "without a certificate lacks the role read");
}

#[test]
fn a_client_sees_only_its_own_jobs_and_each_link_has_its_own_authority() {
    let folder = with_certificates();
    let foreign = certified("foreign/verifier").replace("pki/ca", "pki/foreign/ca");
    let verifier = folder.listen(&format!("{VERIFIER} {foreign} --allow-prove prover"));
    let outward =
        certified("foreign/prover").replace("pki/ca", "pki/foreign/ca").replace("--tls", "--verifier");
    let flags = format!(
        "{} {outward} --verifier v={} --allow-submit client,admin",
        certified("prover"),
        verifier.address
    );
    let (jobs, words) =
        (Jobs::start(&folder, &flags), format!("{R1CS} --non-interactive --verifier v --idempotency-key k"));
    let [id, other] = ["client", "admin"].map(|name| jobs.submit(&format!("{words} {}", certified(name))));
    assert_ne!(id, other);
    for call in ["", "--status", "--cancel", "--out other/proof"] {
        for (name, code, text) in
            [("admin", 3, "no such job"), ("auditor", 3, "lacks the role"), ("client", 0, &id)]
        {
            jobs.run(&format!("job {id} {call} {}", certified(name))).expect(code, text);
        }
    }
    jobs.run(&format!("prove {AND} {}", certified("auditor"))).expect(3, "auditor lacks the role submit");
}

#[test]
fn only_a_trusted_proxy_names_its_client_and_a_connection_does_not_outlive_its_certificate() {
    let folder = with_certificates();
    let daemon = folder.listen(&format!(
        "{VERIFIER} {} --allow-read auditor --trusted-proxy balancer",
        certified("verifier")
    ));
    for (name, forwarded, is_allowed) in [
        ("balancer", &["auditor"][..], true),
        ("balancer", &["client"], false),
        ("balancer", &["auditor", "client"], false),
        ("balancer", &[], false),
        ("client", &["auditor"], false),
        ("auditor", &["client"], true),
    ] {
        let answer = list(&connect(&folder, &daemon.address, name), forwarded);
        assert!(
            if is_allowed { answer.is_ok() } else { matches!(answer, Err(Error::Refused(_))) },
            "{name} {forwarded:?}"
        );
    }
    issue(&folder, "brief", "auditor", Duration::seconds(5));
    let connection = connect(&folder, &daemon.address, "brief");
    list(&connection, &[]).unwrap();
    assert!(eventually(|| list(&connection, &[]).err()).to_string().contains("has expired"));
}

#[test]
fn under_tls_a_corrupted_stream_is_a_network_failure_and_is_tried_again() {
    let folder = with_certificates().with_sha256();
    let verifier = folder.listen(&format!("{VERIFIER} {} --allow-prove prover", certified("verifier")));
    let relay = Relay::new(&verifier.address, Fault::Corrupt(1), MIDWAY);
    let jobs = Jobs::start(
        &folder,
        &format!(
            "{} --verifier {} --timeout 5",
            certified("prover").replace("--tls", "--verifier"),
            relay.address
        ),
    );
    let report = jobs.run(&format!("prove {SHA256} --json")).expect(0, "accepted").json();
    assert!(report["attempts"] == 2 && report["id"] == 1, "{report}");
}

#[test]
fn certs_overwrites_nothing_and_keeps_keys_private() {
    use std::os::unix::fs::PermissionsExt;
    let folder = with_certificates();
    let before = folder.read("pki/client.key");
    for (words, message) in
        [("pki new client", "left alone"), ("pki ca", "is not ca"), ("pki ../x", "a name has")]
    {
        folder.run(&format!("certs {words}")).expect(2, message);
    }
    assert!(folder.read("pki/client.key") == before && !folder.path().join("pki/new.pem").exists());
    assert_eq!(folder.path().join("pki/ca.key").metadata().unwrap().permissions().mode() & 0o077, 0);
}
