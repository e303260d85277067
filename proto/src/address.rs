//! Where a party listens or dials, and whether plaintext may go there.

use std::fmt;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

use amalgam_common::{Error, Result};

use crate::Tls;

/// A host and a port, and how a connection there is secured.
#[derive(Clone, Debug)]
pub struct Address {
    host: String,
    port: u16,
    /// Whether plaintext may leave this host.
    insecure: bool,
    tls: Option<Tls>,
}

fn is_loopback(ip: IpAddr) -> bool {
    ip.to_canonical().is_loopback()
}

impl Address {
    /// Reads `http://host:port` or `host:port`, which are plaintext, or `https://host:port`, which
    /// trusts the system's authorities. Plaintext to any host but loopback needs `insecure`, because
    /// nothing authenticates the peer or hides what is sent.
    pub fn parse(text: &str, insecure: bool) -> Result<Self> {
        Self::new(text, insecure, None)
    }

    /// Reads `https://host:port` or `host:port`, for TLS with these settings.
    pub fn secure(text: &str, tls: &Tls) -> Result<Self> {
        Self::new(text, false, Some(tls.clone()))
    }

    fn new(text: &str, insecure: bool, mut tls: Option<Tls>) -> Result<Self> {
        let malformed =
            || Error::Usage(format!("{text:?} is not an address: write HOST:PORT, such as 127.0.0.1:7000"));
        let lowered = text.trim().to_ascii_lowercase();
        let authority = match lowered.split_once("://") {
            Some(("http", _)) if tls.is_some() => {
                return Err(Error::Usage(format!(
                    "{text} is plaintext, but there are TLS settings; write https://"
                )));
            }
            Some((scheme @ ("http" | "https"), rest)) => {
                tls = (scheme == "https").then(|| tls.unwrap_or_default());
                rest.strip_suffix('/').unwrap_or(rest)
            }
            Some(_) => return Err(malformed()),
            None => &lowered,
        };
        let (host, port, is_local) = match authority.parse::<SocketAddr>() {
            Ok(socket) => (socket.ip().to_string(), socket.port(), is_loopback(socket.ip())),
            Err(_) => {
                let (host, port) = authority.rsplit_once(':').ok_or_else(malformed)?;
                if host.is_empty() || !host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) {
                    return Err(malformed());
                }
                (host.into(), port.parse().map_err(|_| malformed())?, host == "localhost")
            }
        };
        if !is_local && !insecure && tls.is_none() {
            return Err(Error::Usage(format!(
                "{host} is not a loopback address, and the connection would be neither encrypted nor \
                 authenticated; use TLS, or pass --insecure to allow that"
            )));
        }
        Ok(Self { host, port, insecure, tls })
    }

    /// Whether connections have TLS.
    #[doc(hidden)]
    pub fn is_encrypted(&self) -> bool {
        self.tls.is_some()
    }

    /// Whether a listener here requires a certificate of each client.
    #[doc(hidden)]
    pub fn knows_clients(&self) -> bool {
        self.tls().is_some_and(Tls::has_roots)
    }

    pub(crate) fn tls(&self) -> Option<&Tls> {
        self.tls.as_ref()
    }

    pub(crate) fn host(&self) -> &str {
        &self.host
    }

    /// The sockets to try. Even `localhost` counts as loopback only where it resolves to it.
    pub(crate) fn resolve(&self) -> Result<Vec<SocketAddr>> {
        let found = (&*self.host, self.port).to_socket_addrs();
        let found = found.map_err(|e| Error::Network(format!("cannot resolve {}: {e}", self.host)))?;
        let allowed: Vec<_> =
            found.filter(|socket| self.insecure || self.is_encrypted() || is_loopback(socket.ip())).collect();
        if allowed.is_empty() {
            return Err(Error::Usage(format!(
                "{} has no loopback address; pass --insecure to use another",
                self.host
            )));
        }
        Ok(allowed)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port, .. } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_needs_no_flag_however_it_is_written() {
        for (text, expected) in [
            ("127.0.0.1:0", "127.0.0.1:0"),
            ("http://127.8.9.1:7000/", "127.8.9.1:7000"),
            ("HTTP://LocalHost:80", "localhost:80"),
            ("[::1]:7000", "[::1]:7000"),
        ] {
            assert_eq!(Address::parse(text, false).unwrap().to_string(), expected);
        }
    }

    #[test]
    fn any_other_host_needs_the_flag() {
        for text in [
            "0.0.0.0:1",
            "[::]:1",
            "192.0.2.1:1",
            "verifier.example:1",
            "localhost.example:1",
            "127.0.0.1.example:1",
        ] {
            assert!(
                matches!(Address::parse(text, false), Err(Error::Usage(m)) if m.contains("--insecure")),
                "{text}"
            );
            assert!(!Address::parse(text, true).unwrap().is_encrypted());
            assert!(Address::parse(&format!("https://{text}"), false).unwrap().is_encrypted());
            assert!(Address::secure(text, &Tls::default()).unwrap().is_encrypted());
        }
    }

    #[test]
    fn other_forms_are_refused() {
        for text in [
            "",
            "7000",
            ":7000",
            "localhost",
            "localhost:70000",
            "::1:1",
            "ftp://localhost:1",
            "localhost:1@example:1",
        ] {
            assert!(
                matches!(Address::parse(text, true), Err(Error::Usage(m)) if m.contains("HOST:PORT")),
                "{text}"
            );
        }
        assert!(Address::secure("http://localhost:1", &Tls::default()).is_err());
    }
}
