//! Results on standard output, as text or as JSON.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use amalgam_common::proof::{Header, System};
use amalgam_common::statement::BitOrder;
use amalgam_common::{Error, Result};
use amalgam_proto::{Traffic, printable};
use amalgam_verifier::{Record, Verdict};
use serde_json::{Value, json};

/// A daemon's verdict has only the digest of public values of more bits than this.
pub const MOST_LOGGED_BITS: u64 = 1 << 16;

pub const NON_INTERACTIVE: &str = "non-interactive";

/// Prints a line. A reader that has left, as `head` does, is no error.
pub fn print(line: impl Display) -> Result<()> {
    is_read(line).map(drop)
}

/// Prints a line, and tells whether the reader is still there.
pub fn is_read(line: impl Display) -> Result<bool> {
    match writeln!(std::io::stdout(), "{line}") {
        Err(e) if e.kind() != ErrorKind::BrokenPipe => {
            Err(Error::System(format!("cannot write the result: {e}")))
        }
        written => Ok(written.is_ok()),
    }
}

/// With thousands separators.
pub fn count(number: u64) -> impl Display {
    indicatif::HumanCount(number)
}

pub fn bytes(number: u64) -> impl Display {
    indicatif::DecimalBytes(number)
}

/// The most memory that this process has held, where the system tells.
pub fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    kibibytes.parse().ok().map(|kibibytes: u64| kibibytes * 1024)
}

/// Whether these public values, in JSON, are those of a statement that has none.
fn are_none(values: &str) -> bool {
    matches!(values.trim(), "{}" | "[]")
}

/// The result of a check or a proof.
pub struct Report {
    rejection: Option<String>,
    fields: Value,
    /// For the text form: what follows the verdict.
    details: Vec<String>,
}

impl Report {
    pub fn new(rejection: Option<String>, statement: impl Display, elapsed: Duration) -> Self {
        let fields = json!({
            "verdict": if rejection.is_none() { "accepted" } else { "rejected" },
            "reason": rejection,
            "statement": statement.to_string(),
            "soundness_bits": null,
            "seconds": elapsed.as_secs_f64(),
        });
        Self {
            rejection,
            fields,
            details: vec![format!("statement {statement}"), format!("{:.3} s", elapsed.as_secs_f64())],
        }
    }

    pub fn sound_to(mut self, soundness_bits: Option<u32>) -> Self {
        self.details.extend(soundness_bits.map(|bits| format!("{bits} bits of soundness")));
        self.with("soundness_bits", soundness_bits)
    }

    /// Adds to the text form.
    pub fn noting(mut self, detail: String) -> Self {
        self.details.push(detail);
        self
    }

    /// Adds the id in a verifier's log.
    pub fn logged(mut self, id: Option<u64>) -> Self {
        self.details.splice(..0, id.map(|id| format!("verdict {id}")));
        self.with("id", id)
    }

    /// Rejects, whatever it said.
    pub fn overruled(self, reason: String) -> Self {
        Self { rejection: Some(reason.clone()), ..self.with("verdict", "rejected").with("reason", reason) }
    }

    /// Adds what an interactive proof has. One that never began has no soundness.
    pub fn interactive(mut self, soundness_bits: Option<u32>, traffic: Traffic) -> Self {
        self = self.sound_to(soundness_bits);
        self.details.extend(
            soundness_bits
                .map(|_| format!("{} sent, {} received", bytes(traffic.sent), bytes(traffic.received))),
        );
        self.with("mode", "interactive")
            .with("bytes_sent", traffic.sent)
            .with("bytes_received", traffic.received)
    }

    /// Adds what a proof file has. One that is rejected has no soundness.
    pub fn of_file(self, header: &Header, soundness_bits: Option<u32>) -> Self {
        self.sound_to(soundness_bits)
            .noting(if header.system == System::Aurora {
                "aurora".into()
            } else {
                format!("{} code", header.code)
            })
            .with("mode", NON_INTERACTIVE)
            .with("system", header.system.to_string())
            .with("code", header.code.to_string())
            .with("context", &*header.context)
            .with("public_digest", header.public.to_string())
    }

    /// Adds how much of the time went into reading the statement and its values, and the memory.
    pub fn with_costs(self, loaded: Duration) -> Self {
        self.with("load_seconds", loaded.as_secs_f64()).with("peak_memory_bytes", peak_memory())
    }

    pub fn written(mut self, path: &Path, len: usize) -> Self {
        self.details.insert(0, format!("wrote {}, {}", path.display(), bytes(len as u64)));
        self.with("proof_bytes", len)
    }

    /// Adds public values that the prover has chosen.
    pub fn with_public(mut self, values: &str) -> Self {
        self.details.extend((!are_none(values)).then(|| format!("public values {values}")));
        self.with("public", values.parse::<Value>().ok())
    }

    /// A verifier's verdict, with the public values if they have at most `most_bits`. Large ones that
    /// are pinned are left out in any case, since the verifier has them in a file.
    pub fn of_verdict(verdict: &Verdict, order: BitOrder, most_bits: u64) -> Self {
        let (claim, time) = (&verdict.claim, verdict.time.duration_since(UNIX_EPOCH).unwrap_or_default());
        let report = Self::new(verdict.rejection.clone(), claim.statement(), verdict.elapsed)
            .interactive(Some(verdict.soundness_bits).filter(|&bits| bits > 0), verdict.traffic);
        let values = verdict
            .public
            .as_ref()
            .filter(|public| public.bits() <= if verdict.pinned { MOST_LOGGED_BITS } else { most_bits })
            .map(|public| public.to_json(order));
        let (pin, prover) = ((verdict.pinned, claim.public().to_string()), verdict.prover.as_deref());
        report
            .about([&verdict.name, claim.context()], prover, pin, values.clone())
            .logged(verdict.logged.as_ref().map(|logged| logged.id))
            .with("mode", verdict.mode.name())
            .with("prover", prover)
            .with("name", &*verdict.name)
            .with("context", claim.context())
            .with("degree", claim.degree())
            .with("pinned", verdict.pinned)
            .with("public_digest", claim.public().to_string())
            .with("public", values.and_then(|values| values.parse::<Value>().ok()))
            .with("time", time.as_secs())
    }

    /// A verdict from a log. Its JSON form is the record itself.
    pub fn of_record(record: &Record) -> Self {
        let rejection =
            (!record.is_accepted()).then(|| printable(record.reason.as_deref().unwrap_or_default()));
        let time = i64::try_from(record.time)
            .ok()
            .and_then(|time| time::OffsetDateTime::from_unix_timestamp(time).ok());
        let time = time.map(|time| {
            format!("{} {:02}:{:02}:{:02} UTC", time.date(), time.hour(), time.minute(), time.second())
        });
        let (pin, values) =
            ((record.pinned, printable(&record.public_digest)), record.public.as_ref().map(Value::to_string));
        let details = time
            .into_iter()
            .chain([printable(&record.mode), format!("statement {}", printable(&record.statement))])
            .collect();
        let report = Self { rejection, fields: json!(record), details }.sound_to(record.soundness_bits);
        report.about([&record.name, &record.context], record.prover.as_deref(), pin, values)
    }

    /// Adds to the text form what a verifier knows of a claim.
    fn about(
        mut self,
        [name, context]: [&str; 2],
        prover: Option<&str>,
        (pinned, digest): (bool, String),
        values: Option<String>,
    ) -> Self {
        self.details.insert(0, name.escape_debug().to_string());
        self.details.extend(prover.map(|prover| format!("from {}", prover.escape_debug())));
        self.details.extend((!context.is_empty()).then(|| format!("context {context:?}")));
        if values.as_deref().is_some_and(are_none) {
            return self;
        }
        self.noting(match values {
            _ if pinned => "public values pinned".into(),
            Some(values) => format!("public values {values}"),
            None => format!("public values with digest {digest}"),
        })
    }

    /// Adds a field to the JSON form.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields[name] = value.into();
        self
    }

    pub fn accepted(&self) -> bool {
        self.rejection.is_none()
    }

    pub fn line(&self, json: bool) -> String {
        match &self.rejection {
            _ if json => self.fields.to_string(),
            None => format!("accepted ({})", self.details.join(", ")),
            Some(reason) => format!("rejected: {reason} ({})", self.details.join(", ")),
        }
    }

    /// Prints one line, and returns whether it accepts.
    pub fn print(&self, json: bool) -> Result<bool> {
        print(self.line(json)).map(|()| self.accepted())
    }
}
