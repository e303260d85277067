//! Proof files of Boolean circuits, with each system and code.

use super::tests::{source, verdict};
use super::*;
use crate::aurora;
use crate::commit::Coins;
use crate::fft::novel::Transforms;
use crate::field::binary::cantor;
use crate::field::{Binary128, Kernels};
use crate::rank1::Matrices;
use crate::rank1::listed::Listed;
use crate::spartan;
use crate::statement::{BitOrder, Example, Witness};
use crate::symmetric::ProofWriter;

const CHOICES: [(System, Code); 3] = [
    (System::Spartan, Code::ReedSolomon),
    (System::Spartan, Code::Spielman),
    (System::Aurora, Code::ReedSolomon),
];

/// `(x AND y) XOR z`, of three inputs of one bit.
const GATES: &str = "2 5\n3 1 1 1\n1 1\n\n2 1 0 1 3 AND\n2 1 3 2 4 XOR\n";
const PUBLIC: &str = r#"{"inputs": {"2": "0x1"}, "outputs": {"0": "0x0"}}"#;
const WITNESS: &str = r#"{"inputs": {"0": "0x1", "1": "0x1"}}"#;

fn public_of(statement: &Statement, json: &str) -> Public {
    Public::read(statement, vec![source(json.as_bytes())], BitOrder::default()).unwrap()
}

fn read(gates: &str, public: &str, witness: &str) -> (Statement, Public, Witness) {
    let statement = Statement::read(source(gates.as_bytes())).unwrap();
    let public = public_of(&statement, public);
    let witness =
        Witness::read(&statement, &public, vec![source(witness.as_bytes())], BitOrder::default()).unwrap();
    (statement, public, witness)
}

fn options((system, code): (System, Code), security: Option<u32>) -> Options {
    Options { system, code: Some(code), security, ..Default::default() }
}

fn proved((statement, public, witness): &(Statement, Public, Witness), options: &Options) -> Result<Proof> {
    prove(&Satisfied::check(Instance::new(statement, public, Some(witness))?)?, "job", options)
}

#[test]
fn circuits_of_every_size_are_proved_in_every_way() {
    let of_example =
        |example: Result<Example>| example.map(|own| (own.statement, own.public, own.witness)).unwrap();
    let circuits = [
        read(GATES, PUBLIC, WITNESS),
        read(GATES, r#"{"inputs": {"0": "0x1", "1": "0x0", "2": "0x1"}, "outputs": {"0": "0x1"}}"#, "{}"),
        of_example(Example::sha256(b"")),
        of_example(Example::aes128([1; 16], [2; 16])),
        of_example(Example::sha256(&[7; 100])),
    ];
    for ((i, circuit), choice) in
        circuits.iter().enumerate().flat_map(|circuit| CHOICES.map(|choice| (circuit, choice)))
    {
        let workers = Workers::new((1 + i % 3).try_into().unwrap()).unwrap();
        let proof =
            proved(circuit, &Options { workers, low_memory: i % 2 == 1, ..options(choice, None) }).unwrap();
        let accepted = verdict(&circuit.0, &proof.bytes[..]).unwrap();
        assert!(accepted.public == circuit.1 && accepted.soundness_bits == proof.soundness_bits);
        assert!((100..=101).contains(&proof.soundness_bits) && proof.header.field_name() == "GF(2^128)");
    }
}

#[test]
fn only_aurora_goes_beyond_what_the_smaller_field_gives() {
    let circuit = read(GATES, PUBLIC, WITNESS);
    let proof = proved(&circuit, &options(CHOICES[2], Some(128))).unwrap();
    assert_eq!(
        (verdict(&circuit.0, &proof.bytes[..]).unwrap().soundness_bits, proof.header.field_name()),
        (128, "GF(2^256)")
    );
    let refusal = proved(&circuit, &options(CHOICES[0], Some(128))).map(drop);
    assert!(matches!(refusal, Err(Error::Usage(m)) if m.contains("the size of the field. Aurora")));
    assert!(matches!(
        proved(&circuit, &options((System::Aurora, Code::Spielman), None)),
        Err(Error::Unsupported(_))
    ));
}

#[test]
fn a_proof_fails_under_another_circuit_public_value_context_level_system_or_field() {
    let (circuit, other) =
        (read(GATES, PUBLIC, WITNESS), read(&GATES.replace("0 1 3", "1 0 3"), PUBLIC, WITNESS).0);
    for choice in CHOICES {
        let Proof { header, bytes, .. } = proved(&circuit, &options(choice, Some(60))).unwrap();
        let argument = &bytes[header.encode().len() + 2..];
        let relabelled = |statement: &Statement, values: &str, header: Header| {
            let public = public_of(statement, values);
            let header = Header { statement: statement.digest(), public: public.digest(), ..header };
            verdict(statement, &[&header.encode(), &public.to_bytes(), argument].concat()[..]).map(drop)
        };
        assert_eq!(relabelled(&circuit.0, PUBLIC, header.clone()), Ok(()));
        let others =
            CHOICES.into_iter().chain([(System::Aurora, Code::Spielman)]).filter(|&other| other != choice);
        let headers = others.map(|(system, code)| Header { system, code, ..header.clone() }).chain([
            Header { context: "job 2".into(), ..header.clone() },
            Header { security: 61, ..header.clone() },
            Header { over: Over::Binary256, ..header.clone() },
            Header { over: Over::Bn254, ..header.clone() },
        ]);
        // Each of the other public values is true too.
        let values =
            [PUBLIC.replace("0x1", "0x0"), PUBLIC.replace("0x0", "0x1"), PUBLIC.replace("\"2\"", "\"1\"")];
        let results = (headers.map(|header| relabelled(&circuit.0, PUBLIC, header)))
            .chain(values.iter().map(|values| relabelled(&circuit.0, values, header.clone())))
            .chain([relabelled(&other, PUBLIC, header.clone())]);
        results.for_each(|result| assert!(matches!(result, Err(Error::Rejected(_))), "{result:?}"));
    }
}

#[test]
fn no_byte_can_be_changed_added_or_removed() {
    let circuit = read(GATES, PUBLIC, WITNESS);
    for (choice, step) in CHOICES.into_iter().zip([7, 9_973, 29]) {
        let proof = proved(&circuit, &options(choice, Some(40))).unwrap().bytes;
        super::tests::assert_only_encoding(&circuit.0, &proof, step, 128);
        let endless = verdict(&circuit.0, proof.chain(std::io::repeat(0)));
        assert!(matches!(endless, Err(Error::Rejected(m)) if m.contains("longer than any proof")));
    }
}

#[test]
fn files_of_version_1_still_verify() {
    let (statement, public, _) = read(GATES, PUBLIC, WITNESS);
    for file in [
        &include_bytes!("fixtures/gates-reed-solomon-1.proof")[..],
        include_bytes!("fixtures/gates-spielman-1.proof"),
        include_bytes!("fixtures/aurora-128-1.proof"),
        include_bytes!("fixtures/aurora-256-1.proof"),
    ] {
        let demands = Demands { security: 40, ..Demands::new(Some(&public), Some("job")) };
        assert!(ProofFile::open("fixture", file).unwrap().verify(&statement, &demands).is_ok());
    }
}

/// The verdict on a prover that follows the protocol with this witness, and these as `Az`, `Bz` and `Cz`.
fn verdict_on(
    (system, code): (System, Code),
    matrices: &dyn Matrices<Binary128>,
    witness: &[Binary128],
    rows: [[Binary128; 3]; 3],
) -> Result<()> {
    let (mut writer, mut coins) = (ProofWriter::new(Transcript::new("test")), Coins::fresh()?);
    let (public, workers, progress) = (&[Binary128::UNIT], &Workers::default(), &Progress::default());
    let read = |matrix: usize, start: usize, out: &mut [Binary128]| {
        out.iter_mut().zip(&rows[start..]).for_each(|(out, row)| *out = row[matrix]);
    };
    if system == System::Aurora {
        let parameters = aurora::Parameters::new::<Binary128>(3, 100, None).unwrap();
        let write = |column, out: &mut [_]| {
            if column < 3 { read(column, 0, out) } else { out[..2].copy_from_slice(witness) }
        };
        let statement = (matrices, aurora::Assignment { public, write: &write });
        aurora::prove(
            &mut writer,
            &mut coins,
            &parameters,
            statement,
            (Transforms::fastest(workers), progress),
        )?;
        return aurora::verify(
            &mut ProofReader::new(Transcript::new("test"), &writer.finish()),
            &parameters,
            (matrices, public),
            workers,
        );
    }
    let parameters = spartan::Parameters::new::<Binary128>(3, 2, code, 100);
    let assignment = spartan::Assignment {
        public,
        witness,
        outer: &|prover, rounds| prover.prove_columns(rounds, 3, &read),
    };
    assert!(spartan::prove(
        &mut writer,
        &mut coins,
        &parameters,
        matrices,
        assignment,
        (&Default::default(), progress)
    )?);
    spartan::verify(
        &mut ProofReader::new(Transcript::new("test"), &writer.finish()),
        &parameters,
        matrices,
        public,
        workers,
    )
}

#[test]
fn a_witness_that_is_not_bits_is_rejected_though_every_gate_holds() {
    // No bit has `x AND NOT x = 1`, but an element of GF(4) has `x·(x + 1) = 1`.
    let statement = Statement::read(source(b"2 3\n1 1\n1 1\n\n1 1 0 1 INV\n2 1 0 1 2 AND\n")).unwrap();
    let public = public_of(&statement, r#"{"outputs": {"0": "0x1"}}"#);
    let gates = Instance::new(&statement, &public, None).unwrap().gate_rows().unwrap();
    let (zero, one, x) = (Binary128::NOUGHT, Binary128::UNIT, cantor::point(2));
    let rows = |of_input: [Binary128; 3]| [of_input, [x, x + one, one], [zero, one, zero]];
    let entries = |columns: &[usize]| columns.iter().map(|&column| (column, one)).collect();
    let gates_alone: [[&[usize]; 3]; 3] = [[&[], &[], &[]], [&[1], &[0, 1], &[2]], [&[0, 2], &[0], &[]]];
    let gates_alone = Listed { rows: gates_alone.map(|row| row.map(entries)).into(), columns: 3 };
    for choice in CHOICES {
        assert_eq!(verdict_on(choice, &gates_alone, &[x, one], rows([zero; 3])), Ok(()));
        for of_input in [[x; 3], [zero; 3], [x, one, x]] {
            assert!(matches!(verdict_on(choice, &gates, &[x, one], rows(of_input)), Err(Error::Rejected(_))));
        }
    }
}

#[test]
fn a_false_output_is_rejected_when_the_prover_skips_its_own_check() {
    let circuit = read(GATES, PUBLIC, WITNESS);
    let (statement, public, witness) = read(GATES, &PUBLIC.replace("0x0", "0x1"), WITNESS);
    for choice in CHOICES {
        let header =
            Header { public: public.digest(), ..proved(&circuit, &options(choice, None)).unwrap().header };
        let argument = argument::of(&Instance::new(&statement, &public, Some(&witness)).unwrap(), &header)
            .unwrap()
            .unwrap();
        let file = [
            header.encode(),
            public.to_bytes(),
            argument.prove(&transcript(&header), &Options::default()).unwrap(),
        ];
        assert!(matches!(verdict(&statement, &file.concat()[..]), Err(Error::Rejected(_))));
    }
}
