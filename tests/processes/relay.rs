//! A TCP relay on loopback that delays, throttles, cuts, stalls and corrupts, and counts bytes.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub enum Fault {
    /// Stop forwarding, and keep the sockets open, as a partition does.
    Stall,
    /// Close both sockets.
    Cut,
    /// Flip these bits of one byte.
    Corrupt(u8),
    /// Only report that the point was reached.
    Watch,
}

/// What a link does in each direction.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub round_trip: Duration,
    pub bits_per_second: Option<f64>,
}

pub struct Relay {
    pub address: String,
    reached: Receiver<()>,
    totals: Receiver<usize>,
}

/// A fault, the bytes that pass before it, and whom to tell.
type Trap = (Fault, usize, Sender<()>);

impl Relay {
    /// The fault strikes the first connection, once `after` bytes have gone towards `target`.
    pub fn new(target: &str, fault: Fault, after: usize) -> Self {
        Self::start(target, Shape::default(), (fault, after, false))
    }

    /// The same for the bytes that come back.
    pub fn backwards(target: &str, fault: Fault, after: usize) -> Self {
        Self::start(target, Shape::default(), (fault, after, true))
    }

    pub fn shaped(target: &str, shape: Shape) -> Self {
        Self::start(target, shape, (Fault::Watch, 0, false))
    }

    fn start(target: &str, shape: Shape, (fault, after, is_backwards): (Fault, usize, bool)) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, target) = (listener.local_addr().unwrap().to_string(), target.to_owned());
        let ((report_reached, reached), (report_total, totals)) = (channel(), channel());
        let (mut trap, mut report) = (Some((fault, after, report_reached)), Some(report_total));
        spawn(move || {
            for near in listener.incoming().map(Result::unwrap) {
                let (Ok(far), report) = (TcpStream::connect(&target), report.take()) else { continue };
                for (from, to, is_back) in [(&near, &far, false), (&far, &near, true)] {
                    let (from, to, report) =
                        (from.try_clone().unwrap(), to.try_clone().unwrap(), report.clone());
                    let trap = trap.take_if(|_| is_back == is_backwards);
                    spawn(move || {
                        let total = forward(from, to, shape, trap);
                        report.map(|report| report.send(total))
                    });
                }
            }
        });
        Self { address, reached, totals }
    }

    /// Waits until the fault has struck.
    pub fn wait(&self) {
        self.reached.recv().unwrap();
    }

    /// Waits for the first connection to end, and returns its bytes in both directions.
    pub fn total(self) -> usize {
        self.totals.iter().sum()
    }
}

/// Writes each piece at its time.
fn deliver(mut to: TcpStream, pieces: Receiver<(Instant, Vec<u8>)>) {
    to.set_nodelay(true).unwrap();
    let _ = pieces.iter().try_for_each(|(due, piece)| {
        sleep(due.saturating_duration_since(Instant::now()));
        to.write_all(&piece)
    });
    let _ = to.shutdown(Shutdown::Write);
}

fn forward(mut from: TcpStream, to: TcpStream, shape: Shape, mut trap: Option<Trap>) -> usize {
    /// How much of a throttled link's future the relay takes in, as a router's queue would.
    const QUEUE: Duration = Duration::from_millis(20);
    let (send, pieces) = channel();
    spawn(move || deliver(to, pieces));
    let (mut buffer, mut total, mut free) = (vec![0; 1 << 16], 0, Instant::now());
    while let Ok(len @ 1..) = from.read(&mut buffer) {
        if let Some((fault, after, reached)) = trap.take_if(|(_, after, _)| total + len > *after) {
            let _ = reached.send(());
            match fault {
                Fault::Corrupt(bits) => buffer[after - total] ^= bits,
                Fault::Cut => {
                    _ = from.shutdown(Shutdown::Both);
                    break;
                }
                Fault::Stall => loop {
                    std::thread::park();
                },
                Fault::Watch => {}
            }
        }
        total += len;
        let passage = shape.bits_per_second.map_or(0.0, |rate| 8.0 * len as f64 / rate);
        free = free.max(Instant::now()) + Duration::from_secs_f64(passage);
        if send.send((free + shape.round_trip / 2, buffer[..len].to_vec())).is_err() {
            break;
        }
        sleep(free.saturating_duration_since(Instant::now() + QUEUE));
    }
    total
}
