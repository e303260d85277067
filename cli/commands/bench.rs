//! `amalgam bench`.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use amalgam_common::backend::Checkable;
use amalgam_common::field::{F2, Field, Mersenne61, Modulus};
use amalgam_common::statement::{BitOrder, Example, Instance, Outline, Public, Statement, Witness};
use amalgam_common::{Benchmark, Error, Result};
use clap::ValueEnum;

use super::check::evaluate;
use super::example::Arrays;
use super::verify::Task;
use super::{bench_files, inspect};
use crate::child::ChildVerifier;
use crate::flags::{self, Link, Party};
use crate::progress;
use crate::report::{Report, bytes, count, peak_memory, print};

const DEFAULT_GATES: u64 = 100_000_000;

#[derive(clap::Args)]
pub struct Args {
    /// What to measure. All but the last two are interactive proofs between two processes
    name: Name,
    /// For the first four, the number of products, such as 1000000 or 1e9 [default: 1e8]
    #[arg(long, value_name = "N", value_parser = flags::number, conflicts_with = "size")]
    gates: Option<u64>,
    /// For r1cs the number of constraints [default: 2^16 to 2^22], for bristol the bytes of a SHA-256
    /// preimage [default: AES and three sizes], and else as in `amalgam example`
    #[arg(long, value_name = "N", value_parser = flags::number)]
    size: Option<u64>,
    /// For arithmetic, matmul and inner-product, a prime such as 2, 2**31-1 or bn254 [default: 2**61-1]
    #[arg(long, value_name = "PRIME")]
    field: Option<Modulus>,
    /// Whether to save time or traffic
    #[arg(long, default_value = "fast")]
    link: Link,
    /// Prove to this host, which runs the same command with --listen, and not to a local process
    #[arg(long, value_name = "URL")]
    verifier: Option<String>,
    /// Be the verifier of one run of the same command with --verifier
    #[arg(long, value_name = "ADDR", conflicts_with_all = ["verifier", "link"])]
    listen: Option<String>,
    /// With --listen, give up if no prover calls for this long
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds, default_value = flags::DEFAULT_WAIT)]
    wait: Duration,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    party: Party,
}

#[derive(ValueEnum, Clone, Copy)]
enum Name {
    /// A long Boolean circuit
    Boolean,
    /// A chain of SHA-256 hashes, as a list of gates
    Sha256,
    /// The same for AES-128
    Aes,
    /// A long circuit over a prime field
    Arithmetic,
    /// A product of two secret matrices, with the result pinned
    Matmul,
    /// An inner product of two secret vectors
    InnerProduct,
    /// A short integer solution
    Sis,
    /// Proof files of circom statements, with both codes
    R1cs,
    /// Proof files of Boolean circuits, with both systems
    Bristol,
}

enum Work {
    Gates(Benchmark, u64),
    Arrays(Arrays),
}

impl Args {
    /// `None` for proof files.
    fn work(&self) -> Result<Option<Work>> {
        let misplaced = |flag: &str| Err(Error::Usage(format!("{flag} does not apply to this benchmark")));
        let of_gates = |benchmark| Ok(Some(Work::Gates(benchmark, self.gates.unwrap_or(DEFAULT_GATES))));
        match self.name {
            Name::Boolean | Name::Sha256 | Name::Aes | Name::Arithmetic if self.size.is_some() => {
                misplaced("--size")
            }
            Name::Boolean | Name::Sha256 | Name::Aes if self.field.is_some() => misplaced("--field"),
            Name::Boolean => of_gates(Benchmark::Synthetic(F2.modulus())),
            Name::Sha256 => of_gates(Benchmark::Sha256),
            Name::Aes => of_gates(Benchmark::Aes128),
            Name::Arithmetic => of_gates(Benchmark::Synthetic(self.field.unwrap_or(Mersenne61.modulus()))),
            _ if self.gates.is_some() => misplaced("--gates"),
            Name::R1cs | Name::Bristol if self.field.is_some() => misplaced("--field"),
            Name::R1cs | Name::Bristol if self.verifier.is_some() || self.listen.is_some() => {
                misplaced("a second host")
            }
            Name::R1cs | Name::Bristol => Ok(None),
            Name::Matmul => Ok(Some(Work::Arrays(Arrays::MatrixProduct))),
            Name::InnerProduct => Ok(Some(Work::Arrays(Arrays::InnerProduct))),
            Name::Sis => Ok(Some(Work::Arrays(Arrays::Sis))),
        }
    }

    /// The arguments of a verifier for the same work.
    fn words(&self, threads: NonZeroUsize) -> Vec<String> {
        let name = self.name.to_possible_value().expect("no name is skipped").get_name().into();
        let flags = [
            ("gates", self.gates.map(|gates| gates.to_string())),
            ("size", self.size.map(|size| size.to_string())),
            ("field", self.field.map(|field| field.to_string())),
            ("threads", Some(threads.to_string())),
            ("timeout", Some(self.party.transport.timeout.as_secs_f64().to_string())),
            // The prover applies --security, and so reports a level that cannot be reached.
            ("security", Some("0".into())),
        ];
        let flags = flags.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        ["bench".into(), name].into_iter().chain(flags).collect()
    }
}

fn arrays(kind: Arrays, args: &Args) -> Result<(Statement, Public, Witness)> {
    let Example { statement, public, witness, .. } = kind.build(args.field, args.size)?;
    Ok((statement, public, witness))
}

pub fn run(mut args: Args) -> Result<bool> {
    let (work, threads) = (args.work()?, *args.party.threads.get_or_insert(NonZeroUsize::MIN));
    let Some(work) = work else {
        return bench_files::run(&bench_files::Settings {
            is_bristol: matches!(args.name, Name::Bristol),
            size: args.size,
            threads,
            security: args.party.security,
            json: args.json,
        });
    };
    let Some(listen) = &args.listen else { return prove(&args, &work, threads) };
    let (statement, pinned) = match work {
        Work::Gates(benchmark, gates) => (benchmark.statement(gates)?, None),
        Work::Arrays(kind) => arrays(kind, &args).map(|(statement, public, _)| (statement, Some(public)))?,
    };
    let task = Task { name: "benchmark", statement, pinned, order: BitOrder::LsbFirst };
    let report =
        task.take_one(&args.party.transport.address(listen)?, args.party.verifier_options()?, args.wait)?;
    report.with("peak_memory_bytes", peak_memory()).print(args.json)
}

fn prove(args: &Args, work: &Work, threads: NonZeroUsize) -> Result<bool> {
    let remote = args.verifier.as_ref().map(|text| args.party.transport.address(text)).transpose()?;
    let options = args.party.prover_options(args.link)?;
    let mut start = Instant::now();
    let (statement, public, witness) = match *work {
        Work::Gates(benchmark, gates) => benchmark.solved(gates)?,
        Work::Arrays(kind) => arrays(kind, args)?,
    };
    let (child, address) = match remote {
        Some(address) => (None, address),
        None => ChildVerifier::start(|command| command.args(args.words(threads)))
            .map(|(child, address)| (Some(child), address))?,
    };
    // The time has the check in the clear, connecting, the set-up and the proof. It leaves out only
    // the making of arrays, which for a matrix product takes n³ steps.
    if matches!(work, Work::Arrays(_)) {
        start = Instant::now();
    }
    let instance =
        evaluate(Instance::new(&statement, &public, Some(&witness))?)?.map_err(Error::Unsatisfied)?;
    let outcome = progress::show("proving", Some(&options.progress), || {
        amalgam_prover::prove(&address, &instance, "", &options)
    })?;
    let elapsed = start.elapsed();

    let verifier_memory = child
        .map(ChildVerifier::verdict)
        .transpose()?
        .and_then(|verdict| verdict["peak_memory_bytes"].as_u64());
    let (traffic, simd, workload) =
        (outcome.traffic, amalgam_common::simd_level()?, instance.relation().workload()?);
    let (units, unit) = match (work, statement.outline()) {
        (Work::Gates(..), Outline::Circuit { and_gates, .. }) => (and_gates, "gate"),
        (&Work::Gates(_, gates), _) => (gates, "gate"),
        (Work::Arrays(_), _) => (workload.commitments(), "value"),
    };
    let rate = units as f64 / elapsed.as_secs_f64();
    let bits = 8.0 * (traffic.sent + traffic.received) as f64 / units as f64;
    let report = Report::new(outcome.rejection, statement.digest(), elapsed)
        .interactive(Some(outcome.soundness_bits), traffic)
        .with("field", workload.modulus().to_string())
        .with(&format!("{unit}s"), units)
        .with(&format!("{unit}s_per_second"), rate)
        .with(&format!("bits_per_{unit}"), bits)
        .with("threads", threads.get())
        .with("simd", simd)
        .with("prover_peak_memory_bytes", peak_memory())
        .with("verifier_peak_memory_bytes", verifier_memory);
    if args.json || !report.accepted() {
        return report.print(args.json);
    }
    let memory = |peak: Option<u64>| peak.map_or("unknown".into(), |peak| bytes(peak).to_string());
    let size = if let Work::Gates(..) = work {
        format!("{} products", count(units))
    } else {
        inspect::size(&statement)
    };
    let each = if workload.modulus() == F2.modulus() {
        format!("{bits:.3} bits")
    } else {
        format!("{:.3} bytes", bits / 8.0)
    };
    print(format_args!(
        "size       {size}, over the prime {}\n\
         verdict    accepted with {} bits of soundness\n\
         time       {:.3} s, set-up included\n\
         speed      {:.2} million {unit}s a second\n\
         traffic    {each} a {unit} ({} sent, {} received)\n\
         memory     prover {}, verifier {}\n\
         threads    {threads} ({simd})",
        workload.modulus(),
        outcome.soundness_bits,
        elapsed.as_secs_f64(),
        rate / 1e6,
        bytes(traffic.sent),
        bytes(traffic.received),
        memory(peak_memory()),
        memory(verifier_memory),
    ))?;
    Ok(true)
}
