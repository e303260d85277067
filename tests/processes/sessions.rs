//! The library's sessions, against a real daemon.

use std::io::Cursor;

use amalgam::backend::{Satisfied, Workload};
use amalgam::field::{F2, Mersenne61};
use amalgam::prover::{Options, Session};
use amalgam::statement::{BitOrder, Instance, Source, Statement};
use amalgam::{Address, Error};

use crate::fields::with_cube;

#[test]
fn a_session_prepares_and_proves_until_the_verifier_refuses() {
    let folder = with_cube("2**61 - 1");
    let mut daemon = folder.listen("verifier --statements .");
    let source = |file: &str| Source::new(file, Cursor::new(folder.read(file))).unwrap();
    let statement = Statement::read(source("cube.poly")).unwrap();
    let (public, witness) = statement
        .read_values(vec![source("cube.public.json")], vec![source("cube.witness.json")], BitOrder::default())
        .unwrap();
    let instance = Satisfied::check(Instance::new(&statement, &public, Some(&witness)).unwrap()).unwrap();
    let address = Address::parse(&daemon.address, false).unwrap();
    let mut session =
        Session::connect(&address, &Workload::new(&Mersenne61, 100), &Options::default()).unwrap();

    // Two proofs take 10, so the second is short of one.
    session.prepare(9).unwrap();
    for context in ["first", "second", "third"] {
        let (outcome, verdict) = (session.prove(&instance, context).unwrap(), daemon.verdict());
        assert!(
            outcome.rejection.is_none()
                && verdict["context"] == context
                && verdict["soundness_bits"] == outcome.soundness_bits
        );
    }

    // The caller's own mistake leaves the session as it was.
    let (bits, public, witness) =
        amalgam_common::Benchmark::Synthetic(amalgam::field::Field::modulus(&F2)).solved(1).unwrap();
    let other_field = Satisfied::check(Instance::new(&bits, &public, Some(&witness)).unwrap()).unwrap();
    assert!(matches!(session.prove(&other_field, ""), Err(Error::Usage(m)) if m.contains("over the prime")));
    session.prepare(1).unwrap();

    assert!(
        matches!(session.prepare(u64::MAX), Err(Error::Refused(m)) if m.contains("limit of 134217728 bytes"))
    );
    assert!(matches!(session.prove(&instance, ""), Err(Error::Usage(m)) if m.contains("has ended")));
}
