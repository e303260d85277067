//! Receipts: verdicts with an Ed25519 signature, and the keys for them.

use std::fmt;

use amalgam_common::{Error, FileError, Result};
use ring::signature::{ED25519, UnparsedPublicKey};
use serde::{Deserialize, Serialize};

use crate::Record;

pub(crate) const VERSION: u32 = 1;

/// What is signed is this, and then the payload.
pub(crate) const DOMAIN: &str = "amalgam/receipt/1\n";

/// What precedes the 32 bytes of a public key in the DER form of RFC 8410.
pub(crate) const PUBLIC_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Envelope {
    pub(crate) amalgam_receipt: u32,
    pub(crate) payload: String,
    pub(crate) key: String,
    pub(crate) signature: String,
}

/// The public key of a verifier. It prints as 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReceiptKey(pub(crate) [u8; 32]);

impl ReceiptKey {
    /// Reads a `PUBLIC KEY` in PEM form, or 64 hex digits.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let bytes = match pem::parse(text) {
            Ok(block) => block.contents().strip_prefix(PUBLIC_PREFIX)?.to_vec(),
            Err(_) => hex::decode(text.trim_ascii()).ok()?,
        };
        bytes.try_into().ok().map(Self)
    }
}

impl fmt::Display for ReceiptKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// A receipt whose signature has not been checked.
#[derive(Clone, Debug)]
pub struct Receipt {
    payload: String,
    record: Record,
    key: ReceiptKey,
    signature: Vec<u8>,
}

impl Receipt {
    /// Reads the receipt that messages call `name`.
    pub fn parse(name: &str, text: &[u8]) -> Result<Self> {
        let fault = |cause: &dyn fmt::Display| {
            Error::from(FileError::new(name, format!("this is not a receipt: {cause}")))
        };
        // It could be a witness, of which no message may quote a part.
        let fields: serde_json::Value = serde_json::from_slice(text).map_err(|e| fault(&e))?;
        match fields["amalgam_receipt"].as_u64() {
            Some(version) if version == u64::from(VERSION) => {}
            Some(version) => {
                return Err(Error::Unsupported(format!("{name}: version {version} of receipts")));
            }
            None if fields.get("amalgam_receipt").is_some() => {
                return Err(fault(&format!(
                    "its field amalgam_receipt is not a version number, such as {VERSION}"
                )));
            }
            None => return Err(fault(&"it has no field amalgam_receipt")),
        }
        let Envelope { payload, key, signature, .. } = serde_json::from_slice(text).map_err(|e| fault(&e))?;
        Ok(Self {
            record: serde_json::from_str(&payload).map_err(|e| fault(&e))?,
            key: ReceiptKey::parse(key.as_bytes()).ok_or_else(|| fault(&"its key is not 64 hex digits"))?,
            signature: hex::decode(signature).map_err(|_| fault(&"its signature is not in hex"))?,
            payload,
        })
    }

    /// What it says, which anyone could have written.
    pub fn unverified(&self) -> &Record {
        &self.record
    }

    /// The key that it names. Anyone can sign with a key of their own.
    pub fn key(&self) -> ReceiptKey {
        self.key
    }

    /// What it says, if the verifier with `key` has signed it, and otherwise [`Error::Rejected`]. What
    /// it says may be that the proof was rejected.
    pub fn verify(&self, key: ReceiptKey) -> Result<&Record> {
        let message = [DOMAIN, &self.payload].concat();
        match UnparsedPublicKey::new(&ED25519, key.0).verify(message.as_bytes(), &self.signature) {
            _ if key != self.key => {
                Err(Error::Rejected(format!("the receipt names another key, {}", self.key)))
            }
            Ok(()) => Ok(&self.record),
            Err(_) => Err(Error::Rejected("the receipt's signature is wrong".into())),
        }
    }
}
