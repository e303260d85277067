//! One `SubmitProof` call, from the file's header to its verdict.

use std::io::{self, Read};
use std::time::{Instant, SystemTime};

use amalgam_common::interactive::Claim;
use amalgam_common::proof::{Demands, Options, ProofFile, working_bytes};
use amalgam_common::{Error, Result};
use amalgam_daemon::{Client, Reservation};
use amalgam_proto::v1::submit_proof_request::Kind;
use amalgam_proto::{STREAM_BYTES, Submission, beyond_limit};

use crate::court::{Court, Failure};
use crate::registry::Subject;
use crate::{Mode, Verdict};

/// An upload that fails unless it has the announced size. A call that is cancelled ends just as a whole
/// one does, and must not pass for a file that is cut short.
struct Announced<'a> {
    upload: &'a mut Submission,
    size: u64,
    read: u64,
}

impl Read for Announced<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let (len, size) = (self.upload.read(bytes)?, self.size);
        self.read += len as u64;
        if self.read > size || self.read < size && len == 0 && !bytes.is_empty() {
            let cause = format!("the data are not the {size} bytes that the call announces");
            return Err(io::Error::other(Error::Protocol(cause)));
        }
        Ok(len)
    }
}

pub(crate) fn decide(
    upload: &mut Submission,
    (court, client, mut memory): (&Court, &Client, Reservation),
) -> Result<Verdict, Failure> {
    let Some(Kind::Size(size)) = upload.expect_message()?.kind else {
        return Err(Error::Protocol("the call does not start with the size of its file".into()).into());
    };
    let limit = court.gate.max_upload();
    let mut file = Announced { upload, size, read: 0 }.take(limit.saturating_add(1));
    let decision = verify(&mut file, court, &mut memory);
    if file.limit() == 0 {
        return Err(beyond_limit(format!("the proof is longer than its limit of {limit} bytes")).into());
    }
    decision.map(|verdict| Verdict { prover: client.name.clone(), traffic: upload.traffic(), ..verdict })
}

fn verify(file: impl Read, court: &Court, memory: &mut Reservation) -> Result<Verdict, Failure> {
    let start = Instant::now();
    let file = ProofFile::open("the proof", file).map_err(|error| match error {
        Error::File(fault) => Error::Protocol(fault.to_string()),
        other => other,
    })?;
    let (header, options) = (file.header(), &court.options);
    let claim = Claim::new(header.statement, header.public, 1, &header.context)?;
    let entry = court.admit(&claim)?;
    let Subject::Statement(statement, pin) = entry.subject else {
        return Err(Error::Unsupported("a proof file of a relation written in Rust".into()).into());
    };
    // A system that the statement cannot have is rejected before it costs anything.
    let mut made_with = Options::default();
    made_with.system = header.system;
    let bytes =
        working_bytes(&statement, &made_with).or_else(|_| working_bytes(&statement, &Options::default()))?;
    memory.grow_to(STREAM_BYTES + bytes[1])?;
    let mut demands = Demands::new(pin.as_deref(), options.context.as_deref());
    (demands.security, demands.workers) =
        (options.security.unwrap_or(demands.security), options.workers.clone());
    let (rejection, public, soundness_bits) = match file.verify(&statement, &demands) {
        Ok(accepted) => (None, Some(accepted.public.into()), accepted.soundness_bits),
        Err(Error::Rejected(reason)) => (Some(reason), pin.clone(), 0),
        Err(error) => return Err(error.into()),
    };
    Ok(Verdict {
        rejection,
        mode: Mode::NonInteractive,
        name: entry.name,
        claim,
        public,
        pinned: pin.is_some(),
        soundness_bits,
        prover: None,
        logged: None,
        time: SystemTime::now(),
        elapsed: start.elapsed(),
        traffic: Default::default(),
    })
}
