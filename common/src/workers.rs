//! The threads that share a proof's heavy loops.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::error::{Error, Result};

/// A pool of worker threads. Clones share the pool. Its size never changes what is sent.
#[derive(Clone, Debug, Default)]
pub struct Workers(Option<Arc<rayon::ThreadPool>>);

/// How a prover does its work. None of this changes what it sends.
#[derive(Clone, Default)]
pub(crate) struct Effort {
    pub(crate) workers: Workers,
    /// Whether to compute long tables again each time that they are needed, rather than keep them.
    pub(crate) low_memory: bool,
}

impl Workers {
    /// The most threads that a pool may have.
    const MAX: usize = 1024;

    /// Starts a pool. With one thread, as with [`Workers::default`], the caller does all the work.
    pub fn new(threads: NonZeroUsize) -> Result<Self> {
        match threads.get() {
            1 => Ok(Self(None)),
            n if n > Self::MAX => Err(Error::Usage(format!("{n} threads: the limit is {}", Self::MAX))),
            n => rayon::ThreadPoolBuilder::new()
                .num_threads(n)
                .build()
                .map(|pool| Self(Some(Arc::new(pool))))
                .map_err(|e| Error::System(format!("cannot start {n} threads: {e}"))),
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |pool| pool.current_num_threads())
    }

    /// Runs both, side by side if a thread is free.
    pub(crate) fn join(&self, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        match &self.0 {
            Some(pool) => {
                let (first, second) = (Slot::new(first), Slot::new(second));
                spread(pool, 2, &|i| if i == 0 { first.take()() } else { second.take()() });
            }
            None => _ = (first(), second()),
        }
    }

    /// Runs both, side by side only if they are `worth` it.
    pub(crate) fn join_if(&self, worth: bool, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        if worth { self.join(first, second) } else { Self(None).join(first, second) }
    }

    /// Runs `job` on each `size` items of `items`, with the place of the first. Any free thread takes one.
    pub(crate) fn each_chunk<T: Send>(
        &self,
        items: &mut [T],
        size: usize,
        job: impl Fn(usize, &mut [T]) + Sync,
    ) {
        self.each(items.chunks_mut(size).enumerate(), &|(i, chunk)| job(i * size, chunk));
    }

    /// Runs `job` on each `size` items of `items`, with that chunk's number. The chunks are shared
    /// out among `states`, each of which is used by one thread at a time.
    pub(crate) fn for_chunks<T: Send, S: Send>(
        &self,
        items: &mut [T],
        size: usize,
        states: &mut [S],
        job: impl Fn(usize, &mut [T], &mut S) + Sync,
    ) {
        let each = items.len().div_ceil(size).div_ceil(states.len()).max(1);
        let part = |(part, (items, state)): (usize, (&mut [T], &mut S))| {
            (part * each..).zip(items.chunks_mut(size)).for_each(|(i, chunk)| job(i, chunk, state));
        };
        self.each(items.chunks_mut(each * size).zip(states).enumerate(), &part);
    }

    fn each<I: Send>(&self, items: impl ExactSizeIterator<Item = I>, job: &(dyn Fn(I) + Sync)) {
        match &self.0 {
            Some(pool) if items.len() > 1 => {
                let slots: Vec<_> = items.map(Slot::new).collect();
                spread(pool, slots.len(), &|i| job(slots[i].take()));
            }
            _ => items.for_each(job),
        }
    }

    /// Splits `0..len` into one range a thread, and returns what `job` made of each, in order.
    pub(crate) fn map_ranges<R: Send>(&self, len: usize, job: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
        let parts = self.count().min(len);
        self.map(parts, &|i| job(len * i / parts..len * (i + 1) / parts))
    }

    fn map<R: Send>(&self, count: usize, job: &(dyn Fn(usize) -> R + Sync)) -> Vec<R> {
        let mut results: Vec<_> = (0..count).map(|_| None).collect();
        self.each(results.iter_mut().enumerate(), &|(i, result)| *result = Some(job(i)));
        results.into_iter().flatten().collect()
    }
}

/// Runs `job` on each number below `count`. It is not generic, since a copy of the scheduler for each
/// caller and each field would slow the build.
fn spread(pool: &rayon::ThreadPool, count: usize, job: &(dyn Fn(usize) + Sync)) {
    pool.install(|| (0..count).into_par_iter().for_each(job));
}

/// Something that waits for the one thread that will take it.
struct Slot<T>(Mutex<Option<T>>);

impl<T> Slot<T> {
    fn new(item: T) -> Self {
        Self(Mutex::new(Some(item)))
    }

    fn take(&self) -> T {
        self.0.lock().ok().and_then(|mut item| item.take()).expect("each job runs once")
    }
}
