//! The key that signs receipts, and its files.

use std::io::Write;
use std::path::Path;

use amalgam_common::statement::Source;
use amalgam_common::{Error, FileError, Result};
use ring::signature::{Ed25519KeyPair, KeyPair};
use zeroize::Zeroizing;

use crate::receipt::{DOMAIN, Envelope, PUBLIC_PREFIX, VERSION};
use crate::{ReceiptKey, Record};

/// What precedes the 32 bytes of a secret key in the DER form of RFC 8410.
const SECRET_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

pub(crate) struct Signer(Ed25519KeyPair);

/// Puts `text` at `path` whole or not at all. Only its owner may read a `secret`.
fn write_whole(path: &Path, text: &str, secret: bool) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let write = || {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if secret { 0o600 } else { 0o644 }));
        let mut file = builder.tempfile_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        if cfg!(unix) { std::fs::File::open(folder)?.sync_all() } else { Ok(()) }
    };
    write().map_err(|e: std::io::Error| FileError::new(path.display(), e).into())
}

fn armour(label: &str, prefix: &[u8], key: &[u8]) -> String {
    let style = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
    pem::encode_config(&pem::Pem::new(label, [prefix, key].concat()), style)
}

impl Signer {
    /// Reads `key`, or else the one in `folder`, which it makes if there is none and the log `is_new`.
    /// It leaves the public key in `folder`.
    pub(crate) fn open(folder: &Path, key: Option<&Path>, is_new: bool) -> Result<Self> {
        let (own, public) = (folder.join("receipt.key"), folder.join("receipt.pub"));
        if key.is_none() && !own.exists() {
            if !is_new {
                let cause = "it is missing, and the log has signed verdicts: restore it, or name a key with --receipt-key";
                return Err(FileError::new(own.display(), cause).into());
            }
            let mut seed = Zeroizing::new([0; 32]);
            getrandom::fill(&mut *seed).map_err(|e| Error::System(format!("cannot make a key: {e}")))?;
            write_whole(&own, &Zeroizing::new(armour("PRIVATE KEY", SECRET_PREFIX, &*seed)), true)?;
        }
        let path = key.unwrap_or(&own);
        let block =
            pem::parse(Source::open(path)?.rest()?).ok().map(|block| Zeroizing::new(block.into_contents()));
        let pair = block.and_then(|der| Ed25519KeyPair::from_pkcs8_maybe_unchecked(&der).ok());
        let signer =
            Self(pair.ok_or_else(|| {
                FileError::new(path.display(), "it is not an Ed25519 private key in PEM form")
            })?);
        let text = armour("PUBLIC KEY", PUBLIC_PREFIX, &signer.key().0);
        let earlier = std::fs::read(&public).ok().and_then(|text| ReceiptKey::parse(&text));
        if earlier != Some(signer.key()) {
            earlier.inspect(|earlier| tracing::warn!(%earlier, "the key for receipts has changed"));
            write_whole(&public, &text, false)?;
        }
        Ok(signer)
    }

    pub(crate) fn key(&self) -> ReceiptKey {
        ReceiptKey(self.0.public_key().as_ref().try_into().expect("a key has 32 bytes"))
    }

    /// The text of a receipt: one line of ASCII, so that no way of saving it changes what is signed.
    pub(crate) fn sign(&self, record: &Record) -> String {
        let json = serde_json::to_string(record).expect("a record is JSON");
        let escape =
            |unit: u16| if unit < 0x7f { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
        let payload: String = json.encode_utf16().map(escape).collect();
        let signature = hex::encode(self.0.sign([DOMAIN, &payload].concat().as_bytes()));
        let envelope = Envelope { amalgam_receipt: VERSION, payload, key: self.key().to_string(), signature };
        serde_json::to_string(&envelope).expect("an envelope is JSON")
    }
}
