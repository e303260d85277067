//! `amalgam inspect`.

use std::path::PathBuf;

use amalgam_common::statement::{GateCounts, Outline, Statement, Variable};
use amalgam_common::{Result, proof};
use serde_json::{Value, json};

use crate::report::{NON_INTERACTIVE, Report, bytes, count, print};
use crate::{flags, progress, proof_file, receipt_file};

#[derive(clap::Args)]
pub struct Args {
    /// A statement, a proof or a receipt
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if proof_file::is_one(&args.file) {
        return describe_proof(args);
    }
    if receipt_file::is_one(&args.file) {
        return describe_receipt(args);
    }
    let statement = progress::show("reading", None, || flags::read_statement(&args.file))?;
    let (modulus, (mut fields, lines)) = (statement.workload().modulus(), details(&statement));
    let modes = ["interactive", NON_INTERACTIVE];
    let modes = &modes[..1 + usize::from(proof::require_supported(&statement, &Default::default()).is_ok())];
    if args.json {
        fields["format"] = statement.format().into();
        fields["field"] = modulus.to_string().into();
        fields["statement"] = statement.digest().to_string().into();
        fields["modes"] = json!(modes);
        return print(fields);
    }
    let field = modulus.name().map_or(modulus.to_string(), |name| format!("{modulus} ({name})"));
    let first = [("format", statement.format().into()), ("field", field), ("size", size(&statement))];
    let last = [("digest", statement.digest().to_string()), ("modes", modes.join(", "))];
    first
        .into_iter()
        .chain(lines)
        .chain(last)
        .try_for_each(|(label, text)| print(format_args!("{label:9}{text}")))
}

fn describe_proof(args: &Args) -> Result<()> {
    let file = proof_file::open(&args.file)?;
    let (header, len) = (file.header(), args.file.metadata().map_or(0, |file| file.len()));
    if args.json {
        return print(json!({
            "format": "proof",
            "version": header.version,
            "system": header.system.to_string(),
            "code": header.code.to_string(),
            "field": header.modulus.to_string(),
            "argument_field": header.field_name(),
            "security": header.security,
            "statement": header.statement.to_string(),
            "public_digest": header.public.to_string(),
            "context": header.context,
            "proof_bytes": len,
        }));
    }
    print(format_args!(
        "format     proof, version {}; not verified\nsystem     {} with the {} code, over {}\nsecurity   {} bits\n\
         size       {}\nstatement  {}\npublic     {}\ncontext    {:?}",
        header.version,
        header.system,
        header.code,
        header.field_name(),
        header.security,
        bytes(len),
        header.statement,
        header.public,
        header.context,
    ))
}

fn describe_receipt(args: &Args) -> Result<()> {
    let receipt = receipt_file::open(&args.file)?;
    let (record, key) = (receipt.unverified(), receipt.key());
    if args.json {
        return print(json!({"format": "receipt", "key": key.to_string(), "unverified": record}));
    }
    let says = Report::of_record(record).logged(Some(record.id)).line(false);
    print(format_args!("format   receipt; not verified\nkey      {key}\nsays     {says}"))
}

fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A statement's size in a few words.
pub fn size(statement: &Statement) -> String {
    match statement.outline() {
        Outline::Circuit { and_gates, free_gates, .. } => {
            format!("{} AND, {} XOR and NOT gates", count(and_gates), count(free_gates))
        }
        Outline::Constraints { constraints, wires, .. } => {
            format!("{}, {}", counted(constraints, "constraint"), counted(wires, "wire"))
        }
        Outline::Polynomials { assertions, degree, .. } => {
            let secrets = counted(statement.workload().commitments(), "secret value");
            format!("{} of degree {degree}, {secrets}", counted(assertions, "assertion"))
        }
        Outline::Gates { fields, .. } => {
            let total = |of: fn(&GateCounts) -> u64| fields.iter().map(of).sum();
            format!(
                "{}, of which {} @mul",
                counted(total(|own| own.gates), "gate"),
                count(total(|own| own.products))
            )
        }
        _ => counted(statement.workload().commitments(), "commitment"),
    }
}

/// What depends on the format: as JSON fields, and as labelled lines.
fn details(statement: &Statement) -> (Value, Vec<(&'static str, String)>) {
    match statement.outline() {
        Outline::Circuit { inputs, outputs, and_gates, free_gates, .. } => {
            let widths = |widths: &[usize]| {
                list(widths.iter().enumerate().map(|(i, &n)| format!("{i}: {}", counted(n as u64, "wire"))))
            };
            let fields = json!({"and_gates": and_gates, "free_gates": free_gates, "inputs": inputs, "outputs": outputs});
            (fields, vec![("inputs", widths(inputs)), ("outputs", widths(outputs))])
        }
        Outline::Constraints { constraints, wires, public, .. } => (
            json!({"constraints": constraints, "wires": wires, "public_values": public}),
            vec![("public", counted(public, "value"))],
        ),
        Outline::Polynomials { private, public, assertions, degree, .. } => {
            let shapes = |side: &[Variable]| {
                side.iter()
                    .map(|variable| json!({"name": variable.name(), "shape": variable.shape()}))
                    .collect::<Value>()
            };
            let fields = json!({"assertions": assertions, "degree": degree, "private": shapes(private), "public": shapes(public)});
            let names = |side: &[Variable]| list(side.iter().map(Variable::to_string));
            (fields, vec![("private", names(private)), ("public", names(public))])
        }
        Outline::Gates { fields, .. } => {
            let of_field = |own: &GateCounts| {
                let GateCounts { modulus, gates, products, public, private, commitments, .. } = *own;
                let [all, secrets, sent] =
                    [(gates, "gate"), (private, "private value"), (commitments, "commitment")]
                        .map(|(n, noun)| counted(n, noun));
                (
                    json!({"field": modulus.to_string(), "gates": gates, "mul_gates": products, "public_values": public,
                           "private_values": private, "commitments": commitments}),
                    ("type", format!("{modulus}: {all}, {} public and {secrets}, {sent}", count(public))),
                )
            };
            let (types, lines): (Vec<_>, _) = fields.iter().map(of_field).unzip();
            let total = |of: fn(&GateCounts) -> u64| fields.iter().map(of).sum::<u64>();
            (
                json!({"gates": total(|own| own.gates), "mul_gates": total(|own| own.products), "types": types}),
                lines,
            )
        }
        _ => (json!({}), Vec::new()),
    }
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 16;
    let more = (items.len() > SHOWN).then(|| format!("and {} more", items.len() - SHOWN));
    let parts: Vec<_> = items.take(SHOWN).chain(more).collect();
    if parts.is_empty() { "none".into() } else { parts.join(", ") }
}
