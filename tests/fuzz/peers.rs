//! Each party of an interactive proof, against a peer that changes one of its messages or leaves.

use std::collections::{HashSet, VecDeque};
use std::io::Read;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use amalgam::backend::Satisfied;
use amalgam::field::{F2, Field, Mersenne61};
use amalgam::statement::{Instance, Public, Statement, Witness};
use amalgam::{Error, LinkSpeed, Result};
use amalgam_common::Benchmark;
use amalgam_common::channel::Channel;
use amalgam_common::interactive::{Claim, Prover, Suite, Verifier};

use crate::mutate::Mutator;
use crate::{MOST_BYTES, MOST_SECONDS, Role, memory, read, seeds, setting};

struct End {
    outgoing: Sender<Vec<u8>>,
    incoming: Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
    sent: usize,
    /// The number of the message to change.
    fault: Option<(usize, Mutator)>,
}

fn gone() -> Error {
    Error::Network("the peer has left".into())
}

impl Channel for End {
    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let mut bytes = bytes.to_vec();
        if let Some((_, mut mutator)) = self.fault.take_if(|(at, _)| *at <= self.sent && !bytes.is_empty()) {
            // Nothing is left out, since the peer would rightly wait for it.
            let at = [0, bytes.len() - 1, mutator.below(bytes.len())][mutator.below(3)];
            match mutator.below(7) {
                0 => return Err(gone()),
                1 => bytes.fill(0),
                2 => bytes.fill(0xff),
                3 => bytes[at..].fill_with(|| mutator.below(256) as u8),
                4 => bytes.insert(at, 0),
                _ => bytes[at] ^= 1 << mutator.below(8),
            }
        }
        self.sent += 1;
        self.outgoing.send(bytes).map_err(|_| gone())
    }

    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    fn receive(&mut self, bytes: &mut [u8]) -> Result<()> {
        while self.unread.len() < bytes.len() {
            let next = self.incoming.recv_timeout(Duration::from_secs(3 * MOST_SECONDS));
            assert_ne!(next, Err(RecvTimeoutError::Timeout), "both parties wait");
            self.unread.extend(next.map_err(|_| gone())?);
        }
        self.unread.read_exact(bytes).map_err(|_| gone())
    }
}

/// For the prover and the verifier: the result, and the number of messages.
fn run(instance: &Satisfied<Instance>, faults: [Option<(usize, Mutator)>; 2]) -> [(Result<()>, usize); 2] {
    let public = Instance::new(instance.relation().statement(), instance.relation().public(), None).unwrap();
    let (suite, claim) =
        (Suite::new(instance.workload(), LinkSpeed::Fast, 40).unwrap(), Claim::of(&public, "").unwrap());
    let party = |outgoing, incoming, fault, work: &dyn Fn(&mut End) -> Result<()>| {
        let mut end = End { outgoing, incoming, unread: VecDeque::new(), sent: 0, fault };
        let (result, bytes) = memory::peak_of(|| work(&mut end));
        assert!(bytes <= MOST_BYTES, "{bytes} bytes");
        (result, end.sent)
    };
    let ([(to_verifier, from_prover), (to_prover, from_verifier)], [first, second]) =
        ([channel(), channel()], faults);
    std::thread::scope(|scope| {
        let verifier = scope.spawn(|| {
            party(to_prover, from_prover, second, &|end| {
                let decision = Verifier::start(end, suite, Default::default())?.verify(
                    end,
                    &claim,
                    &public,
                    40,
                    &Default::default(),
                )?;
                decision.outcome.map(drop).map_err(Error::CheckFailed)
            })
        });
        let prover = party(to_verifier, from_verifier, first, &|end| {
            Prover::start(end, suite, Default::default())?
                .prove(end, &claim, instance, &Default::default())
                .map(drop)
        });
        [prover, verifier.join().unwrap()]
    })
}

fn fuzz((statement, public, witness): (Statement, Public, Witness)) {
    let instance = Satisfied::check(Instance::new(&statement, &public, Some(&witness)).unwrap()).unwrap();
    let (honest, mut mutator, mut outcomes) =
        (run(&instance, [None, None]), Mutator(setting("AMALGAM_FUZZ_SEED", 0)), HashSet::new());
    assert!(honest.iter().all(|(result, _)| result.is_ok()), "{honest:?}");
    for round in 0..setting("AMALGAM_FUZZ_ROUNDS", 4000) as usize / 100 {
        // Most messages of a long proof are alike, so its start and its end get a share of their own.
        let (mut faults, messages) = ([None, None], honest[round % 2].1);
        let near = mutator.below(messages.min(16));
        let at = [near, messages - 1 - near, mutator.below(messages)][mutator.below(3)];
        faults[round % 2] = Some((at, Mutator(mutator.below(1 << 30) as u64)));
        outcomes.insert(format!("{:?}", run(&instance, faults).map(|(result, _)| result)));
    }
    assert!(outcomes.len() > 3, "the changes reach too little: {outcomes:?}");
}

#[test]
fn in_short_proofs_of_every_format() {
    for files in [seeds::bristol(), seeds::circom(), seeds::poly(), seeds::sieve()] {
        fuzz(read(&files).unwrap());
    }
}

#[test]
fn in_proofs_that_grow_trees() {
    for (modulus, products) in [(F2.modulus(), 100_000), (Mersenne61.modulus(), 40_000)] {
        fuzz(Benchmark::Synthetic(modulus).solved(products).unwrap());
    }
}

#[test]
fn a_prover_frees_no_memory_that_still_holds_its_witness() {
    let secret = std::hint::black_box(0x0123_4567_89ab_cdef);
    let files = [
        (Role::Statement, None, b"field 2**61-1\nprivate x[64]\nassert x * x == x ** 2".to_vec()),
        (Role::Witness, None, format!(r#"{{"x": {:?}}}"#, [secret; 64]).into_bytes()),
    ];
    let prove = || {
        let (statement, public, witness) = read(&files).unwrap();
        let instance = Satisfied::check(Instance::new(&statement, &public, Some(&witness)).unwrap()).unwrap();
        assert!(run(&instance, [None, None]).iter().all(|(result, _)| result.is_ok()));
    };
    assert_eq!(memory::freed_with(secret, prove), 0);
    assert_eq!(memory::freed_with(secret, || drop(std::hint::black_box(vec![secret; 64]))), 1);
}
