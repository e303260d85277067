//! Who is at the other end of an accepted connection.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

use x509_parser::asn1_rs::Tag;
use x509_parser::prelude::{AttributeTypeAndValue, FromDer, GeneralName, X509Certificate};

/// What each request knows of its connection.
#[derive(Clone, Debug)]
pub struct Peer {
    address: SocketAddr,
    name: Option<Arc<str>>,
    expires: Option<SystemTime>,
    calls: Arc<AtomicUsize>,
    was_allowed: Arc<AtomicBool>,
}

/// Older authorities write a name in Latin-1 or in UTF-16.
fn text_of(name: &AttributeTypeAndValue) -> Option<Arc<str>> {
    let value = name.attr_value();
    Some(match value.tag() {
        Tag::TeletexString => value.data.iter().map(|&byte| char::from(byte)).collect::<String>().into(),
        Tag::BmpString => {
            let units = value.data.as_chunks().0.iter().map(|&unit| u16::from_be_bytes(unit));
            char::decode_utf16(units).collect::<Result<String, _>>().ok()?.into()
        }
        _ => name.as_str().ok()?.into(),
    })
}

fn name_in(certificate: &X509Certificate) -> Option<Arc<str>> {
    if let Some(common) = certificate.subject().iter_common_name().next() {
        return text_of(common);
    }
    certificate.subject_alternative_name().ok()??.value.general_names.iter().find_map(|name| match name {
        GeneralName::URI(name) | GeneralName::DNSName(name) => Some(Arc::from(*name)),
        _ => None,
    })
}

impl Peer {
    /// `certificate` has been verified.
    pub(crate) fn new(address: SocketAddr, certificate: Option<&[u8]>) -> Self {
        let parsed =
            certificate.and_then(|der| X509Certificate::from_der(der).ok()).map(|(_, parsed)| parsed);
        let expires = parsed.as_ref().map(|parsed| parsed.validity().not_after.to_datetime().into());
        Self {
            address,
            name: parsed.as_ref().and_then(name_in),
            expires,
            calls: Arc::default(),
            was_allowed: Arc::default(),
        }
    }

    /// The peer of a request that a [`Listener`](crate::Listener) has taken.
    pub fn of<T>(request: &tonic::Request<T>) -> Option<&Self> {
        request.extensions().get()
    }

    /// Where it is.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The common name in its certificate or, if there is none, the first DNS or URI name.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Whether the connection has outlived the certificate.
    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires < SystemTime::now())
    }

    /// Keeps the connection open for a call that the peer has been allowed.
    pub fn begin_call(&self) -> Call {
        self.calls.fetch_add(1, Relaxed);
        self.was_allowed.store(true, Relaxed);
        Call(self.calls.clone())
    }

    /// Whether it has ever been allowed a call.
    pub(crate) fn is_known(&self) -> bool {
        self.was_allowed.load(Relaxed)
    }

    pub(crate) fn has_calls(&self) -> bool {
        self.calls.load(Relaxed) > 0
    }
}

/// A call in progress. It has timeouts of its own, which allow for the arithmetic of a proof.
#[derive(Debug)]
pub struct Call(Arc<AtomicUsize>);

impl Drop for Call {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}
