//! Where secrets come from and where they are kept.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;
use subtle::ConstantTimeEq;

use crate::error::{Check, Error, Result};
use crate::workers::Workers;

/// A value drawn from the operating system's generator.
pub(crate) fn random<T: Pod>() -> Result<T> {
    let mut value = T::zeroed();
    fill_random(bytemuck::bytes_of_mut(&mut value))?;
    Ok(value)
}

fn fill_random(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(|e| Error::System(format!("the system's random generator failed: {e}")))
}

/// Fails with `check` unless both sides agree, without showing where they differ.
pub(crate) fn require_equal(ours: &[u8], theirs: &[u8], check: Check) -> Result<()> {
    if ours.ct_eq(theirs).into() { Ok(()) } else { Err(Error::CheckFailed(check)) }
}

/// Overwrites secrets with zeros in a way that the optimiser keeps.
pub(crate) fn wipe<T: Pod>(items: &mut [T]) {
    bytemuck::fill_zeroes(items);
    zeroize::optimization_barrier(items);
}

/// A fixed number of secret items: wiped when dropped, and not printable.
pub(crate) struct Secrets<T: Pod>(Box<[T]>);

impl<T: Pod> Secrets<T> {
    pub(crate) fn zeroed(len: usize) -> Self {
        Self(vec![T::zeroed(); len].into())
    }

    /// Lends `work` wiped scratch space that starts on a cache line, so that no vector straddles two.
    pub(crate) fn with_scratch<R>(len: usize, work: impl FnOnce(&mut [T]) -> R) -> R {
        let spare = 64 / size_of::<T>();
        let mut scratch = Self::zeroed(len + spare);
        let start = scratch.as_ptr().align_offset(64).min(spare);
        work(&mut scratch[start..start + len])
    }

    pub(crate) fn random(len: usize) -> Result<Self> {
        let mut secrets = Self::zeroed(len);
        fill_random(bytemuck::cast_slice_mut(&mut secrets))?;
        Ok(secrets)
    }
}

impl<T: Pod> Deref for Secrets<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Pod> DerefMut for Secrets<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Pod> Drop for Secrets<T> {
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}

const HUGE_PAGE: usize = 2 << 20;

/// Like [`Secrets`], in page-aligned memory of its own. From half a huge page up it asks for
/// huge pages, because random reads over megabytes would otherwise miss the TLB every time.
pub(crate) struct SecretPages<T> {
    map: MmapMut,
    used: std::ops::Range<usize>,
    item: std::marker::PhantomData<T>,
}

impl<T: Pod> SecretPages<T> {
    /// The memory that `len` items take, in whole pages.
    pub(crate) fn bytes_for(len: u64) -> u64 {
        let bytes = len.saturating_mul(size_of::<T>() as u64);
        let page = if bytes >= HUGE_PAGE as u64 / 2 { HUGE_PAGE as u64 } else { 4096 };
        bytes.div_ceil(page).saturating_mul(page)
    }

    pub(crate) fn zeroed(len: usize) -> Result<Self> {
        let bytes = len * size_of::<T>();
        let huge = bytes >= HUGE_PAGE / 2;
        let mapped = if huge { bytes.next_multiple_of(HUGE_PAGE) + HUGE_PAGE } else { bytes };
        let map = MmapMut::map_anon(mapped.max(1))
            .map_err(|e| Error::System(format!("cannot allocate {bytes} bytes: {e}")))?;
        let start = if huge { map.as_ptr().addr().wrapping_neg() % HUGE_PAGE } else { 0 };
        #[cfg(target_os = "linux")]
        {
            // Both are advice: a kernel that declines costs speed, or puts the pages in a core dump.
            let _ = map.advise(memmap2::Advice::DontDump);
            if huge {
                let _ = map.advise(memmap2::Advice::HugePage);
            }
        }
        Ok(Self { map, used: start..start + bytes, item: std::marker::PhantomData })
    }

    /// Drops it, with every thread wiping a part.
    pub(crate) fn discard(mut self, workers: &Workers) {
        workers.each_chunk(&mut self.map[std::mem::take(&mut self.used)], HUGE_PAGE, |_, bytes| wipe(bytes));
    }
}

impl<T: Pod> Deref for SecretPages<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map[self.used.clone()])
    }
}

impl<T: Pod> DerefMut for SecretPages<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map[self.used.clone()])
    }
}

impl<T> Drop for SecretPages<T> {
    fn drop(&mut self) {
        wipe(&mut self.map[self.used.clone()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wiping_leaves_zeros() {
        let mut secrets = Secrets::<u64>::random(3).unwrap();
        wipe(&mut secrets);
        assert_eq!(*secrets, [0; 3]);
    }
}
