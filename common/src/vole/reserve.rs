//! Correlations made before the proof that needs them: QuickSilver's offline phase.

use std::any::Any;
use std::collections::VecDeque;

use bytemuck::Pod;

use super::{Correlations, Ladder, Party, Plan};
use crate::channel::Link;
use crate::error::Result;
use crate::secret::SecretPages;

/// What a stream needs of its [`Reserve`], whatever the field. It can be cast back to that.
pub(crate) trait Supply: Any + Send {
    /// The plan after a further order of `count`.
    fn plan_after(&self, count: u64) -> Plan;
    /// The memory that it would hold with `count` more.
    fn bytes_with(&self, count: u64) -> u64;
    /// Makes `count` more, between two orders.
    fn prepare(&mut self, link: &mut Link, count: usize) -> Result<()>;
}

trait Planned<T>: Correlations<T> + Send {
    fn plan(&self) -> &Plan;
}

impl<P: Party> Planned<P::Item> for Ladder<P>
where
    Self: Send,
{
    fn plan(&self) -> &Plan {
        Ladder::plan(self)
    }
}

/// A ladder, and what has been drawn from it ahead of time, which is handed out first.
pub(crate) struct Reserve<T> {
    source: Box<dyn Planned<T>>,
    /// Each with the number of those that have been handed out.
    stores: VecDeque<(SecretPages<T>, usize)>,
    /// How many of those are neither handed out nor promised to an order.
    free: u64,
}

impl<T: Pod + Send> Reserve<T> {
    pub(crate) fn of<P: Party<Item = T> + 'static>(ladder: Ladder<P>) -> Box<dyn Supply>
    where
        Ladder<P>: Send,
    {
        Box::new(Self { source: Box::new(ladder), stores: VecDeque::new(), free: 0 })
    }
}

impl<T: Pod + Send> Supply for Reserve<T> {
    fn plan_after(&self, count: u64) -> Plan {
        self.source.plan().after(count.saturating_sub(self.free))
    }

    fn bytes_with(&self, count: u64) -> u64 {
        let lens = self.stores.iter().map(|(store, _)| store.len() as u64).chain([count]);
        lens.map(SecretPages::<T>::bytes_for).fold(0, u64::saturating_add)
    }

    fn prepare(&mut self, link: &mut Link, count: usize) -> Result<()> {
        let mut store = SecretPages::zeroed(count)?;
        self.source.order(count as u64);
        self.source.draw(link, &mut store)?;
        self.stores.push_back((store, 0));
        self.free += count as u64;
        Ok(())
    }
}

impl<T: Pod> Correlations<T> for Reserve<T> {
    fn order(&mut self, count: u64) {
        self.source.order(count.saturating_sub(self.free));
        self.free = self.free.saturating_sub(count);
    }

    fn draw(&mut self, link: &mut Link, mut out: &mut [T]) -> Result<()> {
        while !out.is_empty()
            && let Some((store, used)) = self.stores.front_mut()
        {
            let (now, later) = out.split_at_mut(out.len().min(store.len() - *used));
            now.copy_from_slice(&store[*used..][..now.len()]);
            (*used, out) = (*used + now.len(), later);
            self.stores.pop_front_if(|(store, used)| *used == store.len());
        }
        if out.is_empty() { Ok(()) } else { self.source.draw(link, out) }
    }

    fn require_checked(&self) -> Result<()> {
        self.source.require_checked()
    }
}
