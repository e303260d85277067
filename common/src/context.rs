//! The nonce or request id that a proof of either mode is bound to.

use crate::error::{Error, Result};

pub(crate) const MAX_BYTES: usize = 1024;

/// Fails if no proof can have this context.
pub(crate) fn check(context: &str) -> Result<()> {
    if context.len() > MAX_BYTES {
        return Err(Error::Usage(format!("the context is longer than {MAX_BYTES} bytes")));
    }
    Ok(())
}
