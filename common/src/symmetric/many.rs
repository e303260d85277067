//! The hashes of many messages of one length, several at a time.

use super::Digest;
use crate::secret::Secrets;
use crate::simd::sha256::{INITIAL_STATE, TOGETHER, compress};

/// What [`Hasher`](super::Hasher) gives under `domain`, for the `len` bytes that `write` makes of each place.
#[inline(always)]
pub(super) fn digests(domain: &str, len: usize, out: &mut [Digest], write: impl Fn(usize, &mut [u8])) {
    let (start, end) = (8 + domain.len(), 8 + domain.len() + len);
    let each = (end + 9).div_ceil(64);
    let mut blocks = Secrets::<[u8; 64]>::zeroed(TOGETHER * each);
    for message in blocks.chunks_mut(each).map(<[_]>::as_flattened_mut) {
        message[..8].copy_from_slice(&(domain.len() as u64).to_le_bytes());
        message[8..start].copy_from_slice(domain.as_bytes());
        message[end] = 0x80;
        message[64 * each - 8..].copy_from_slice(&(8 * end as u64).to_be_bytes());
    }
    for (first, out) in (0..).step_by(TOGETHER).zip(out.chunks_mut(TOGETHER)) {
        for (place, message) in (first..first + out.len()).zip(blocks.chunks_exact_mut(each)) {
            write(place, &mut message.as_flattened_mut()[start..end]);
        }
        let mut states = [INITIAL_STATE; TOGETHER];
        compress(&mut states, &blocks, each, out.len());
        for (out, state) in out.iter_mut().zip(states) {
            *out = Digest(bytemuck::cast(state.map(u32::to_be_bytes)));
        }
    }
}
