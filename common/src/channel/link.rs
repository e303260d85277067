//! What the protocols see of a [`Channel`].

use std::collections::VecDeque;

use bytemuck::Pod;

use super::{Channel, Coins};
use crate::error::Result;
use crate::symmetric::{Digest, Hasher, Seed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Prover,
    Verifier,
}

/// The right to read one message that was put off with [`Link::defer`].
pub(crate) struct Ticket(u64);

/// A channel that hashes every byte from the prover as it passes, so that no message can be left
/// out of a Fiat–Shamir challenge. Nothing is framed: the reader always knows the length.
pub(crate) struct Link<'a> {
    channel: &'a mut dyn Channel,
    role: Role,
    transcript: Hasher,
    tickets: u64,
    /// Deferred messages that are still in the channel, with their lengths.
    due: VecDeque<(u64, usize)>,
    /// Deferred messages that had to be read to get at a later one.
    arrived: Vec<(u64, Vec<u8>)>,
    /// Changes messages before they are hashed and sent, as a cheating party would.
    #[cfg(test)]
    pub(crate) cheat: Option<crate::testing::Cheat>,
}

impl<'a> Link<'a> {
    /// `history` covers all that the parties have agreed so far.
    pub(crate) fn new(channel: &'a mut dyn Channel, role: Role, history: Digest) -> Self {
        Self {
            role,
            transcript: Hasher::new("amalgam/transcript").with(history.0),
            tickets: 0,
            due: VecDeque::new(),
            arrived: Vec::new(),
            #[cfg(test)]
            cheat: None,
            channel,
        }
    }

    /// Flushes, and returns the history for the next link on this channel.
    pub(crate) fn close(mut self) -> Result<Digest> {
        self.flush()?;
        Ok(self.transcript.digest())
    }

    pub(crate) fn send<T: Pod>(&mut self, items: &[T]) -> Result<()> {
        self.send_before(Coins::Hashed, bytemuck::cast_slice(items))
    }

    /// Sends what a toss of `coins` will test. Only for a seed that the verifier sends is it left
    /// out of the hash, since hashing costs more than sending.
    pub(crate) fn send_before(&mut self, coins: Coins, bytes: &[u8]) -> Result<()> {
        #[cfg(test)]
        let bytes = &crate::testing::apply_cheat(&mut self.cheat, bytes);
        if self.role == Role::Prover && coins == Coins::Hashed {
            self.transcript.update(bytes);
        }
        self.channel.send(bytes)
    }

    /// Receives what was sent with [`Link::send_before`].
    pub(crate) fn receive_before(&mut self, coins: Coins, bytes: &mut [u8]) -> Result<()> {
        self.read_deferred_before(self.tickets)?;
        if coins == Coins::Hashed { self.read(bytes) } else { self.channel.receive(bytes) }
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        self.channel.flush()
    }

    pub(crate) fn receive_into<T: Pod>(&mut self, items: &mut [T]) -> Result<()> {
        self.receive_before(Coins::Hashed, bytemuck::cast_slice_mut(items))
    }

    pub(crate) fn receive<T: Pod>(&mut self) -> Result<T> {
        let mut item = [T::zeroed()];
        self.receive_into(&mut item)?;
        Ok(item[0])
    }

    /// Notes that the peer's next message has `len` bytes, and goes on without waiting for it.
    pub(crate) fn defer(&mut self, len: usize) -> Ticket {
        self.due.push_back((self.tickets, len));
        self.tickets += 1;
        Ticket(self.tickets - 1)
    }

    /// Reads a deferred message into `items`, which must have the length given to `defer`.
    pub(crate) fn collect<T: Pod>(&mut self, ticket: Ticket, items: &mut [T]) -> Result<()> {
        self.read_deferred_before(ticket.0 + 1)?;
        let at = self.arrived.iter().position(|(id, _)| *id == ticket.0);
        let (_, bytes) = self.arrived.swap_remove(at.expect("a ticket is collected once"));
        bytemuck::cast_slice_mut(items).copy_from_slice(&bytes);
        Ok(())
    }

    /// A seed that depends on the handshake and on all that the prover has sent.
    pub(crate) fn challenge(&mut self, label: &str) -> Seed {
        self.transcript.update(label.as_bytes());
        Seed::of(self.transcript.clone().digest())
    }

    fn read_deferred_before(&mut self, end: u64) -> Result<()> {
        while let Some((id, len)) = self.due.pop_front_if(|(id, _)| *id < end) {
            let mut bytes = vec![0; len];
            self.read(&mut bytes)?;
            self.arrived.push((id, bytes));
        }
        Ok(())
    }

    fn read(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.channel.receive(bytes)?;
        if self.role == Role::Verifier {
            self.transcript.update(bytes);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::run_pair;

    #[test]
    fn deferred_messages_are_collected_in_any_order() {
        let (read, ()) = run_pair(
            |link| {
                let (first, second) = (link.defer(1), link.defer(2));
                let (mut a, mut b) = ([0u8; 1], [0u8; 2]);
                link.collect(second, &mut b).unwrap();
                let third = link.defer(1);
                let last: u8 = link.receive().unwrap();
                link.collect(first, &mut a).unwrap();
                let mut c = [0u8];
                link.collect(third, &mut c).unwrap();
                (a, b, c, last)
            },
            |link| link.send(&[1u8, 2, 3, 4, 5]).and_then(|()| link.flush()).unwrap(),
        );
        assert_eq!(read, ([1], [2, 3], [4], 5));
    }

    #[test]
    fn a_challenge_is_shared_fresh_and_depends_on_the_provers_messages() {
        let challenges = |message: u8| {
            let (prover, verifier) = run_pair(
                |link| {
                    link.send(&[message]).and_then(|()| link.flush()).unwrap();
                    [link.challenge("test"), link.challenge("test")]
                },
                |link| {
                    link.receive::<u8>().unwrap();
                    [link.challenge("test"), link.challenge("test")]
                },
            );
            assert_eq!(prover, verifier);
            assert_ne!(prover[0], prover[1]);
            prover
        };
        assert_ne!(challenges(0), challenges(1));
    }
}
