use proptest::prelude::*;
use proptest::sample::Index;

use crate::backend::{Arithmetic, Clear};
use crate::error::{Error, Result};
use crate::field::F2;
use crate::statement::source::tests::source;
use crate::statement::{Body, CircuitBuilder, Function, Layout, Statement};

const HALF_ADDER: &str = "2 4\n2 1 1\n1 2\n\n2 1 0 1 2 XOR\n2 1 0 1 3 AND\n";

fn read(text: impl AsRef<[u8]>) -> Result<Statement> {
    Statement::read(source(text))
}

fn layout(statement: &Statement) -> &Layout {
    let Body::Boolean(layout, _) = &statement.body else { panic!("not a circuit") };
    layout
}

/// The outputs for these inputs, both as strings of bits with wire 0 first.
fn run(text: &str, inputs: &str) -> String {
    let Body::Boolean(_, Function::Circuit(circuit)) = read(text).unwrap().body else {
        panic!("not a circuit")
    };
    let inputs: Vec<_> = inputs.chars().map(|bit| bit == '1').collect();
    circuit.run(&mut Clear(F2), &inputs).unwrap().iter().map(|&bit| if bit { '1' } else { '0' }).collect()
}

#[test]
fn every_kind_of_gate_computes_what_it_should() {
    assert_eq!(["00", "01", "11"].map(|inputs| run(HALF_ADDER, inputs)), ["00", "10", "01"]);
    let unary = "4 5\n1 1\n1 4\n1 1 0 1 INV\n1 1 0 2 EQW\n1 1 0 3 EQ\n1 1 1 4 EQ\n";
    assert_eq!(["0", "1"].map(|inputs| run(unary, inputs)), ["1001", "0101"]);
    assert_eq!(run("1 9\n1 6\n1 3\n6 3 0 1 2 3 4 5 6 7 8 MAND\n", "110011"), "010");
}

#[test]
fn outputs_may_be_inputs_feed_gates_and_be_set_in_any_order() {
    assert_eq!(run("2 4\n1 2\n1 3\n1 1 0 3 INV\n2 1 3 1 2 AND\n", "01"), "111");
    assert_eq!(run("0 2\n1 2\n1 1\n", "01"), "1");
}

#[test]
fn the_line_after_the_widths_tells_the_formats_apart() {
    let old = read("1 4\n2 1 1\n2 1 0 1 3 AND\n").unwrap();
    assert_eq!(
        (old.format(), &layout(&old).inputs[..], &layout(&old).outputs[..]),
        ("bristol-old", &[2, 1][..], &[1][..])
    );
    let new = read("1 3\n2 1 1\n1 1\n2 1 0 1 2 AND\n").unwrap();
    assert_eq!((new.format(), &layout(&new).inputs[..]), ("bristol-fashion", &[1, 1][..]));
}

#[test]
fn the_digest_follows_the_gates_and_not_their_spelling() {
    let digest = |text: &str| read(text).unwrap().digest();
    // Computed from the description in docs/statements.md. Users store digests, so it may never change.
    assert_eq!(
        digest(HALF_ADDER).to_string(),
        "ff07b9640331959ea703a6a6423c9ec1eaa82b689ecf7e8e917988ab4466e458"
    );
    for same in [
        "\n 2\t4 \r\n2 1 1\r\n1 2\r\n2 1 0 1 2 xor\r\n\r\n2  1 0 1 3 And",
        "2 4\n1 1 2\n2 1 0 1 2 XOR\n2 1 0 1 3 MAND\n",
        "3 4000000000\n2 1 1\n1 2\n2 1 0 1 3000000000 XOR\n2 1 0 1 3999999999 AND\n1 1 3000000000 3999999998 EQW\n",
    ] {
        assert_eq!(digest(same), digest(HALF_ADDER), "{same}");
    }
    for (from, to) in
        [("XOR", "AND"), ("0 1 3", "0 2 3"), ("1 2\n\n", "2 1 1\n"), ("2 1 1", "1 2"), ("1 2\n\n", "1 1\n")]
    {
        assert_ne!(digest(&HALF_ADDER.replacen(from, to, 1)), digest(HALF_ADDER), "{from} to {to}");
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let changed = |from, to| HALF_ADDER.replacen(from, to, 1);
    let cases = [
        (String::new(), "line 1: the file is empty"),
        ("? world".into(), "line 1: item 1 is neither"),
        ("2 4 6".into(), "line 1: a Bristol circuit starts with two numbers"),
        ("2 4\n".into(), "line 1: the widths of the inputs are missing"),
        (
            changed("2 4", "1152921504606846976 4"),
            "line 1: 1152921504606846976 gates are more than the limit",
        ),
        (
            changed("2 4", "2 1152921504606846976"),
            "line 1: 1152921504606846976 wires are more than the limit",
        ),
        (changed("2 4", "2 99999999999999999999"), "line 1: a number is too large"),
        (changed("2 4", "2 5"), "line 1: no gate sets output wire 4"),
        (changed("2 4", "268435456 4"), "line 6: the file ends after 2 of the 268435456 gates"),
        (changed("2 4", "1 4"), "line 6: more gates than the 1 that line 1 declares"),
        (changed("2 1 1", "3 1 1"), "line 2: the line declares 3 inputs, but has 2 widths"),
        (changed("2 1 1", "2 4 1"), "line 2: the inputs have more wires than the circuit's 4"),
        (changed("2 1 1", "2 18446744073709551615 2"), "line 2: the inputs have more wires than the limit"),
        (changed("2 1 1\n1 2", "1 2"), "line 2: the widths of the outputs are missing"),
        (changed("1 2\n\n", "1 5\n"), "line 3: the outputs have more wires"),
        (changed("XOR", "NAND"), "line 5: unknown gate NAND"),
        (changed(" XOR", ""), "line 5: a gate is two counts"),
        (changed("0 1 2", "0 -1 2"), "line 5: item 4 is neither"),
        (changed("0 1 2", "0 1.0 2"), "line 5: item 4 is not a whole decimal number"),
        (changed("0 1 2", "0 2"), "line 5: the gate declares 2 inputs and 1 outputs, but lists 2 wires"),
        (changed("XOR", "INV"), "line 5: this kind of gate has 1 input and 1 output, not 2 and 1"),
        (changed("2 1 0 1 2 XOR", "1 1 2 2 EQ"), "line 5: the operand of EQ"),
        (changed("0 1 2", "0 3 2"), "line 5: wire 3 is used before it is set"),
        (changed("0 1 2", "0 1 4"), "line 5: wire 4 is out of range"),
        (changed("0 1 2", "0 4294967297 2"), "line 5: wire 4294967297 is out of range"),
        (changed("0 1 2", "0 1 1"), "line 5: wire 1 already has a value"),
        (changed("0 1 3", "0 1 2"), "line 6: wire 2 already has a value"),
        ("1 4\n1 2\n1 2\n4 2 0 2 1 1 2 3 MAND".into(), "line 4: wire 2 is used before it is set"),
    ];
    for (text, expected) in cases {
        let message = read(&text).err().unwrap_or_else(|| panic!("read {text:?}")).to_string();
        assert!(message.starts_with(&format!("test: {expected}")), "{text:?} gave {message}");
    }
}

#[test]
fn other_formats_are_refused_by_name() {
    assert!(matches!(read("version 1.0.0;"), Err(Error::Unsupported(m)) if m.contains("SIEVE")));
    assert!(matches!(read("pragma circom 2.0.0;"), Err(e) if e.to_string().contains("compile it")));
    assert!(matches!(read("{}"), Err(e) if e.to_string().contains("JSON")));
}

proptest! {
    #[test]
    fn a_written_circuit_reads_back_the_same(gates: Vec<(bool, Index, Index)>, outputs: Vec<Index>) {
        let (mut builder, inputs) = CircuitBuilder::new(&[3, 0, 2]).unwrap();
        let mut nodes = [inputs.concat(), vec![builder.constant(false), builder.constant(true)]].concat();
        for (is_and, a, b) in gates {
            let (a, b) = (*a.get(&nodes), *b.get(&nodes));
            nodes.push(if is_and { builder.mul(a, b).unwrap() } else { builder.add(a, b) });
        }
        let outputs: Vec<_> = outputs.iter().map(|output| *output.get(&nodes)).collect();
        let (netlist, mut text) = (builder.finish(&[&outputs]).unwrap(), Vec::new());
        netlist.write_bristol(&mut text).unwrap();
        prop_assert_eq!(read(text).unwrap().digest(), netlist.digest());
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_line(edits in prop::collection::vec((any::<Index>(), "[0-9 \nA-Z]{0,3}"), 1..4)) {
        let mut text = HALF_ADDER.to_string();
        for (at, replacement) in edits {
            let at = at.index(text.len());
            text.replace_range(at..=at, &replacement);
        }
        match read(&text) {
            Ok(statement) => {
                let outputs = run(&text, &"1".repeat(layout(&statement).input_wires()));
                prop_assert_eq!(outputs.len(), layout(&statement).output_wires());
            }
            Err(error) => prop_assert!(error.to_string().starts_with("test: line ")),
        }
    }
}
