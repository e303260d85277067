//! A proof is bound to all that it is about, and has one encoding.

use super::circom::{Applied, Constraints, elements, small_integers};
use super::*;
use crate::commit::Coins;
use crate::field::curves::Bn254;
use crate::spartan::{self, Assignment, Parameters};
use crate::statement::{BitOrder, ExampleFile, Source, Witness};
use crate::symmetric::ProofWriter;
use crate::workers::Effort;

const CODES: [Code; 2] = [Code::ReedSolomon, Code::Spielman];

pub(super) fn source(bytes: &[u8]) -> Source {
    Source::new("test", std::io::Cursor::new(bytes.to_vec())).unwrap()
}

fn squarings(constraints: usize) -> (Statement, Public, Witness) {
    read(&ExampleFile::squarings_r1cs(constraints).unwrap())
}

fn read(files: &[ExampleFile]) -> (Statement, Public, Witness) {
    let statement = Statement::read(source(&files[0].bytes)).unwrap();
    let (public, witness) =
        statement.read_values(Vec::new(), vec![source(&files[2].bytes)], BitOrder::default()).unwrap();
    (statement, public, witness)
}

fn proved(constraints: usize, code: Code, security: u32) -> Proof {
    let (statement, public, witness) = squarings(constraints);
    let options = Options { code: Some(code), security: Some(security), ..Default::default() };
    prove(
        &Satisfied::check(Instance::new(&statement, &public, Some(&witness)).unwrap()).unwrap(),
        "job",
        &options,
    )
    .unwrap()
}

/// With no demands, so that only the argument itself can object.
pub(super) fn verdict(statement: &Statement, file: impl Read) -> Result<Accepted> {
    ProofFile::open("test", file)?.verify(statement, &Demands { security: 0, ..Demands::new(None, None) })
}

#[test]
fn statements_of_every_size_are_proved_afresh_each_time() {
    for (code, constraints) in
        CODES.into_iter().flat_map(|code| [1, 2, 3, 64, 65, 5_000].map(|len| (code, len)))
    {
        let ((statement, public, _), proof) = (squarings(constraints), proved(constraints, code, 128));
        let accepted = verdict(&statement, &proof.bytes[..]).unwrap();
        assert_eq!((accepted.public, accepted.soundness_bits, proof.soundness_bits), (public, 128, 128));
    }
    assert_ne!(proved(3, Code::ReedSolomon, 40).bytes, proved(3, Code::ReedSolomon, 40).bytes);
}

#[test]
fn small_values_low_memory_and_threads_change_nothing_that_is_sent() {
    for (code, files) in CODES.into_iter().flat_map(|code| {
        [ExampleFile::sha256_r1cs(b"abc"), ExampleFile::squarings_r1cs(3_000)]
            .map(|files| (code, files.unwrap()))
    }) {
        let ((statement, public, witness), workers) =
            (read(&files), Workers::new(3.try_into().unwrap()).unwrap());
        let (r1cs, wires) = (
            statement.r1cs().unwrap(),
            Instance::new(&statement, &public, Some(&witness)).unwrap().wires().unwrap(),
        );
        let (matrices, z) =
            (Constraints::<Bn254>::new(r1cs, &workers).unwrap(), elements(wires, &workers).unwrap());
        let small = small_integers::<Bn254>(wires, &workers).unwrap();
        assert_eq!(small.is_some(), r1cs.constraints() != 3_000);
        let parameters = Parameters::new::<Bn254>(r1cs.constraints() as usize, r1cs.secret_wires(), code, 60);
        let argument = |small: Option<&[i64]>, effort: Effort| {
            let (mut writer, mut coins) = (ProofWriter::new(Transcript::new("test")), Coins::repeatable());
            let ((public, witness), applied) =
                (z.split_at(1 + r1cs.public), Applied { constraints: &matrices, z: &z, small });
            let assignment =
                Assignment { public, witness, outer: &|prover, rounds| prover.prove_gates(rounds, &applied) };
            assert!(
                spartan::prove(
                    &mut writer,
                    &mut coins,
                    &parameters,
                    &matrices,
                    assignment,
                    (&effort, &Progress::default())
                )
                .unwrap()
            );
            writer.finish()
        };
        let plain = argument(None, Effort::default());
        for low_memory in [false, true] {
            assert!(argument(small.as_deref(), Effort { workers: workers.clone(), low_memory }) == plain);
        }
        let mut reader = ProofReader::new(Transcript::new("test"), &plain);
        assert_eq!(
            spartan::verify(&mut reader, &parameters, &matrices, &z[..=r1cs.public], &workers),
            Ok(())
        );
    }
}

#[test]
fn a_proof_fails_under_another_statement_public_value_context_or_level() {
    for code in CODES {
        let ((statement, public, _), (other, ..), Proof { header, bytes, .. }) =
            (squarings(3), squarings(4), proved(3, code, 60));
        let argument = &bytes[header.encode().len() + 32..];
        // Each lie is consistent in itself: the header and the values agree with what is claimed.
        let relabelled = |statement: &Statement, values: &str, header: Header| {
            let public =
                Public::read(statement, vec![source(values.as_bytes())], BitOrder::default()).unwrap();
            let header = Header { statement: statement.digest(), public: public.digest(), ..header };
            verdict(statement, &[&header.encode(), &public.to_bytes(), argument].concat()[..]).map(drop)
        };
        let (values, other_code) =
            (public.to_json(BitOrder::default()), CODES[usize::from(code == CODES[0])]);
        assert_eq!(relabelled(&statement, &values, header.clone()), Ok(()));
        let results = [
            relabelled(&other, &values, header.clone()),
            relabelled(&statement, "[5]", header.clone()),
            relabelled(&statement, &values, Header { context: "job 2".into(), ..header.clone() }),
            relabelled(&statement, &values, Header { security: 61, ..header.clone() }),
            relabelled(&statement, &values, Header { code: other_code, ..header.clone() }),
            verdict(&other, &bytes[..]).map(drop),
        ];
        assert!(results.iter().all(|result| matches!(result, Err(Error::Rejected(_)))), "{results:?}");
    }
}

#[test]
fn an_argument_in_another_field_is_not_even_read() {
    let ((statement, public, _), proof) = (squarings(3), proved(3, Code::ReedSolomon, 40));
    let digests = [statement.digest(), public.digest()];
    let header = Header::new((System::Spartan, Over::Bls12381, Code::ReedSolomon), 40, digests, "job");
    let file = [&header.encode(), &proof.bytes[proof.header.encode().len()..]].concat();
    let rejection = Error::Rejected("the proof is of another statement".into());
    assert_eq!(verdict(&statement, &file[..]).err(), Some(rejection));
}

#[test]
fn a_verifier_holds_a_valid_proof_to_its_demands() {
    let ((statement, public, _), proof) = (squarings(3), proved(3, Code::ReedSolomon, 90));
    let other = Public::read(&statement, vec![source(b"[5]")], BitOrder::default()).unwrap();
    let result = |demands: Demands| {
        ProofFile::open("test", &proof.bytes[..]).unwrap().verify(&statement, &demands).map(drop)
    };
    let lenient = |public, context| Demands { security: 90, ..Demands::new(Some(public), Some(context)) };
    assert_eq!(result(lenient(&public, "job")), Ok(()));
    for (demands, cause) in [
        (lenient(&other, "job"), "other public values"),
        (lenient(&public, ""), "another context"),
        (Demands::new(None, None), "needs 100"),
    ] {
        assert!(matches!(result(demands), Err(Error::Rejected(m)) if m.contains(cause)));
    }
}

#[test]
fn a_true_proof_under_the_digest_of_other_values_is_rejected() {
    let (statement, public, witness) = squarings(3);
    let pinned = Public::read(&statement, vec![source(b"[5]")], BitOrder::default()).unwrap();
    let header = Header { public: pinned.digest(), ..proved(3, Code::ReedSolomon, 100).header };
    let argument =
        argument::of(&Instance::new(&statement, &public, Some(&witness)).unwrap(), &header).unwrap().unwrap();
    let argument = argument.prove(&transcript(&header), &Options::default()).unwrap();
    let file = [header.encode(), public.to_bytes(), argument].concat();
    let result =
        ProofFile::open("test", &file[..]).unwrap().verify(&statement, &Demands::new(Some(&pinned), None));
    assert!(matches!(result, Err(Error::Rejected(m)) if m.contains("do not have the digest in the header")));
}

/// Tries every byte within `edge` of either end, and every `step`th of the rest.
pub(super) fn assert_only_encoding(statement: &Statement, proof: &[u8], step: usize, edge: usize) {
    for at in (0..proof.len()).filter(|at| at % step == 0 || *at < edge || proof.len() - at <= edge) {
        let (mut changed, mut longer, mut shorter) = (proof.to_vec(), proof.to_vec(), proof.to_vec());
        changed[at] ^= 1 << (at % 8);
        longer.insert(at + 1, 0);
        shorter.remove(at);
        let files = [&changed[..], &longer, &shorter, &proof[..at]];
        let count = if proof.len() < 100_000 || at % 3 == 0 { 4 } else { 1 };
        assert!(
            files[..count].iter().all(|&file| verdict(statement, file).is_err()),
            "at byte {at} of {}",
            proof.len()
        );
    }
}

#[test]
fn no_byte_can_be_changed_added_or_removed() {
    for (code, step, edge) in [(Code::ReedSolomon, 7, 1_000), (Code::Spielman, 9_973, 8)] {
        assert_only_encoding(&squarings(2).0, &proved(2, code, 40).bytes, step, edge);
    }
}

#[test]
fn an_endless_file_is_read_no_further_than_a_proof_could_go() {
    let ((statement, ..), proof) = (squarings(2), proved(2, Code::ReedSolomon, 128));
    let result = verdict(&statement, proof.bytes.chain(std::io::repeat(0)));
    assert!(matches!(result, Err(Error::Rejected(m)) if m.contains("longer than any proof")));
}

#[test]
fn files_of_version_1_still_verify() {
    let (statement, public, _) = squarings(3);
    assert_eq!(
        statement.digest().to_string(),
        "ce6911665876b8bfed436ca111ad8754b535df89d2f68427a045634843cd4652"
    );
    for file in
        [&include_bytes!("fixtures/reed-solomon-1.proof")[..], include_bytes!("fixtures/spielman-1.proof")]
    {
        let demands = Demands { security: 40, ..Demands::new(Some(&public), Some("job")) };
        assert!(ProofFile::open("fixture", file).unwrap().verify(&statement, &demands).is_ok());
    }
}

#[test]
fn a_byte_after_a_proof_that_is_shorter_than_the_longest_is_rejected() {
    let file = [proved(5_000, Code::ReedSolomon, 40).bytes, vec![0]].concat();
    assert!(
        matches!(verdict(&squarings(5_000).0, &file[..]), Err(Error::Rejected(m)) if m.contains("after its end"))
    );
}

#[test]
fn a_header_has_a_level_and_a_context_within_their_ranges() {
    let header = proved(2, Code::ReedSolomon, 40).header;
    for (security, len, opens) in [
        (40, 1024, true),
        (128, 0, true),
        (39, 0, false),
        (129, 0, false),
        (40, 1025, false),
        (40, 1026, false),
    ] {
        let file = Header { security, context: "x".repeat(len), ..header.clone() }.encode();
        assert_eq!(ProofFile::open("test", &file[..]).is_ok(), opens, "{security} bits, {len} bytes");
    }
}

#[test]
fn either_option_alone_turns_small_values_off() {
    let uses = |[no_small_values, low_memory]: [bool; 2]| {
        Options { no_small_values, low_memory, ..Default::default() }.uses_small_values()
    };
    assert_eq!([[false, false], [true, false], [false, true]].map(uses), [true, false, false]);
}
