//! The messages of the streaming calls, as the protocols' own types.

use amalgam_common::interactive::{Claim, Suite, SuiteNames};
use amalgam_common::{Digest, Error, Result};
use bytes::Bytes;

use crate::status::printable;
use crate::v1::{
    File, Handshake, JobSpec, ProofHeader, ProveRequest, ProveResponse, RegisterStatementRequest,
    Registration, SubmitJobRequest, SubmitProofRequest, Verdict, prove_request, prove_response,
    register_statement_request, submit_job_request, submit_proof_request,
};

/// A message of one direction of the stream.
pub trait Frame: prost::Message + Sized + 'static {
    /// Who sends it.
    const SENDER: &str;
    /// The message that carries `data`.
    fn from_data(data: Bytes) -> Self;
    /// The data that it carries, or what it means to get it in place of data.
    fn into_data(self) -> Result<Bytes>;
    /// The verdict that it carries.
    fn verdict(&self) -> Option<&Verdict> {
        None
    }
}

impl Frame for ProveRequest {
    const SENDER: &str = "prover";

    fn from_data(data: Bytes) -> Self {
        Self { kind: Some(prove_request::Kind::Data(data)) }
    }

    fn into_data(self) -> Result<Bytes> {
        match self.kind {
            Some(prove_request::Kind::Data(data)) => Ok(data),
            _ => Err(too_short()),
        }
    }
}

impl Frame for ProveResponse {
    const SENDER: &str = "verifier";

    fn from_data(data: Bytes) -> Self {
        Self { kind: Some(prove_response::Kind::Data(data)) }
    }

    fn into_data(self) -> Result<Bytes> {
        match self.kind {
            Some(prove_response::Kind::Data(data)) => Ok(data),
            Some(prove_response::Kind::Verdict(verdict)) if !verdict.accepted => Err(verdict.rejection()),
            _ => Err(too_short()),
        }
    }

    fn verdict(&self) -> Option<&Verdict> {
        if let Some(prove_response::Kind::Verdict(verdict)) = &self.kind { Some(verdict) } else { None }
    }
}

impl Frame for SubmitProofRequest {
    const SENDER: &str = "prover";

    fn from_data(data: Bytes) -> Self {
        Self { kind: Some(submit_proof_request::Kind::Data(data)) }
    }

    fn into_data(self) -> Result<Bytes> {
        if let Some(submit_proof_request::Kind::Data(data)) = self.kind { Ok(data) } else { Err(too_short()) }
    }
}

/// A message of a call that starts with a header, and goes on with the bytes of the files in it.
pub trait Upload: Frame {
    /// The first message.
    type Header;
    /// The message that carries `header`.
    fn from_header(header: Self::Header) -> Self;
    /// The header, if it is one.
    fn into_header(self) -> Option<Self::Header>;
    /// The files that `header` announces.
    fn files(header: &Self::Header) -> &[File];
}

macro_rules! upload {
    ($request:ident, $module:ident, $variant:ident($header:ident)) => {
        impl Frame for $request {
            const SENDER: &str = "client";

            fn from_data(data: Bytes) -> Self {
                Self { kind: Some($module::Kind::Data(data)) }
            }

            fn into_data(self) -> Result<Bytes> {
                if let Some($module::Kind::Data(data)) = self.kind { Ok(data) } else { Err(too_short()) }
            }
        }

        impl Upload for $request {
            type Header = $header;

            fn from_header(header: $header) -> Self {
                Self { kind: Some($module::Kind::$variant(header)) }
            }

            fn into_header(self) -> Option<$header> {
                if let Some($module::Kind::$variant(header)) = self.kind { Some(header) } else { None }
            }

            fn files(header: &$header) -> &[File] {
                &header.files
            }
        }
    };
}

upload!(RegisterStatementRequest, register_statement_request, Registration(Registration));
upload!(SubmitJobRequest, submit_job_request, Spec(JobSpec));

fn too_short() -> Error {
    Error::Protocol("another message came where more data was due".into())
}

/// A verdict's place in a verifier's log.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Logged {
    /// Ids rise from 1 in each log.
    pub id: u64,
    /// The text of its signed receipt.
    pub receipt: String,
}

impl Logged {
    /// In a message, an id of 0 stands for no log.
    #[doc(hidden)]
    pub fn new(id: u64, receipt: String) -> Option<Self> {
        (id > 0).then_some(Self { id, receipt })
    }
}

impl Verdict {
    /// Why it does not accept, made safe for a terminal.
    pub fn printable_reason(&self) -> Option<String> {
        (!self.accepted).then(|| printable(&self.reason))
    }

    /// Its id in the verifier's log, and its receipt, if there is a log.
    pub fn logged(&self) -> Option<Logged> {
        Logged::new(self.id, self.receipt.clone())
    }

    /// The error that this verdict is, if it does not accept.
    pub fn rejection(&self) -> Error {
        Error::Rejected(printable(&self.reason))
    }
}

impl From<Suite> for ProveRequest {
    fn from(suite: Suite) -> Self {
        let SuiteNames { protocol, field, tags, parameters } = suite.names();
        Self { kind: Some(prove_request::Kind::Handshake(Handshake { protocol, field, tags, parameters })) }
    }
}

impl TryFrom<ProveRequest> for SuiteNames {
    type Error = Error;

    fn try_from(request: ProveRequest) -> Result<Self> {
        let Some(prove_request::Kind::Handshake(Handshake { protocol, field, tags, parameters })) =
            request.kind
        else {
            return Err(Error::Protocol("the stream does not start with a handshake".into()));
        };
        Ok(Self { protocol, field, tags, parameters })
    }
}

impl From<&Claim> for ProveRequest {
    fn from(claim: &Claim) -> Self {
        let header = ProofHeader {
            statement_digest: claim.statement().0.into(),
            public_digest: claim.public().0.into(),
            context: claim.context().into(),
            degree: claim.degree() as u32,
        };
        Self { kind: Some(prove_request::Kind::Header(header)) }
    }
}

impl TryFrom<ProveRequest> for Claim {
    type Error = Error;

    fn try_from(request: ProveRequest) -> Result<Self> {
        let Some(prove_request::Kind::Header(header)) = request.kind else {
            return Err(Error::Protocol("another message came where a proof's header was due".into()));
        };
        let digest = |bytes: Vec<u8>| {
            bytes.try_into().map(Digest).map_err(|_| Error::Protocol("a digest is not 32 bytes".into()))
        };
        Self::new(
            digest(header.statement_digest)?,
            digest(header.public_digest)?,
            header.degree as usize,
            &header.context,
        )
        .map_err(|error| Error::Protocol(error.to_string()))
    }
}
