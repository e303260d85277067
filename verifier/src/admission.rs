//! The places for proofs in progress.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use amalgam_daemon::{Client, lock};
use tonic::Status;

pub(crate) struct Slots {
    most: usize,
    most_each: usize,
    /// By client, without any that has none.
    taken: Mutex<HashMap<String, usize>>,
}

/// A place, until it is dropped.
pub(crate) struct Slot(Arc<Slots>, String);

impl Slots {
    pub(crate) fn new(most: usize, most_each: Option<usize>) -> Arc<Self> {
        Arc::new(Self { most, most_each: most_each.unwrap_or(most), taken: Mutex::default() })
    }

    pub(crate) fn taken(&self) -> usize {
        lock(&self.taken).values().sum()
    }

    pub(crate) fn take(self: &Arc<Self>, client: &Client) -> Result<Slot, Status> {
        let (mut taken, holder) =
            (lock(&self.taken), client.name.clone().unwrap_or_else(|| client.address.ip().to_string()));
        if taken.values().sum::<usize>() >= self.most {
            return Err(Status::resource_exhausted("it is busy with other proofs; try again later"));
        }
        if taken.get(&holder).unwrap_or(&0) >= &self.most_each {
            return Err(Status::resource_exhausted(
                "it is busy with this client's other proofs; try again later",
            ));
        }
        *taken.entry(holder.clone()).or_default() += 1;
        Ok(Slot(self.clone(), holder))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.0.taken).retain(|holder, count| {
            *count -= usize::from(*holder == self.1);
            *count > 0
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_frees_only_itself_and_leaves_no_entry() {
        let slots = Slots::new(3, None);
        lock(&slots.taken).extend([("one".into(), 1), ("other".into(), 2)]);
        drop(Slot(slots.clone(), "one".into()));
        assert_eq!(*lock(&slots.taken), [("other".into(), 2)].into());
    }
}
