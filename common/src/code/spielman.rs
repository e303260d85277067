//! Brakedown's linear-time code (Golovnev, Lee, Setty, Thaler and Wahby, Crypto 2023).
//!
//! The codeword of `x` is `x`, the codeword `z` of the shorter `x·A`, and `z·B`, where `A` and `B`
//! are sparse and random. Its distance holds except with a small chance over them, and only with
//! these degrees and with uniform weights other than zero. They come from a fixed public seed.

use super::encoder::{Sink, Work};
use crate::field::engine::Sparse;
use crate::field::{Engine, Scalar};
use crate::secret::Secrets;
use crate::symmetric::{Bytes, Hasher, below};

/// α, in ten-thousandths.
pub const ALPHA: usize = 2_380;
/// β, likewise.
pub const BETA: usize = 1_205;
/// The inverse rate r, likewise.
pub const RATE: usize = 17_200;

/// The relative distance, β / r.
pub(crate) const DISTANCE: f64 = BETA as f64 / RATE as f64;

/// Messages up to this length get a Reed–Solomon code.
pub const BASE_LEN: usize = 20;

/// Positions that one thread takes at a time.
const CHUNK: usize = 256;

fn times(fraction: usize, n: usize) -> usize {
    (fraction * n).div_ceil(10_000)
}

/// The length of the codeword of a message of `len` elements.
pub(crate) fn codeword_len(len: usize) -> usize {
    times(RATE, len)
}

/// The neighbours of each element of a message of length `n` in `A`, and of each of `z` in `B`.
fn degrees(n: usize, field_bits: f64) -> [usize; 2] {
    let [alpha, beta, r] = [ALPHA, BETA, RATE].map(|fraction| fraction as f64 / 10_000.0);
    let entropy = |p: f64| -p * p.log2() - (1.0 - p) * (1.0 - p).log2();
    let (mu, nu, slack) = (r - 1.0 - r * alpha, beta + alpha * beta + 0.03, 110.0 / n as f64);
    let c = (slack + entropy(beta) + alpha * entropy(1.28 * beta / alpha))
        / (beta * (alpha / (1.28 * beta)).log2());
    let d =
        (slack + r * alpha * entropy(beta / r) + mu * entropy(nu / mu)) / (alpha * beta * (mu / nu).log2());
    let short_c = (128 * BETA * n).div_ceil(1_000_000).max(times(BETA, n) + 4);
    let short_d = times(2 * BETA, n) + ((codeword_len(n) - n + 110) as f64 / field_bits).ceil() as usize;
    [short_c.min(c.ceil() as usize), short_d.min(d.ceil() as usize)]
}

/// For each level of the code for messages of `len` elements, from the longest down, `A` and `B`: their
/// inputs, their outputs, and the neighbours of each input.
pub fn shapes(len: usize, field_bits: f64) -> Vec<[(usize, usize, usize); 2]> {
    let level = |len: usize| {
        let (shorter, [c, d]) = (times(ALPHA, len), degrees(len, field_bits));
        let (inner, rest) = (codeword_len(shorter), codeword_len(len) - len - codeword_len(shorter));
        [(len, shorter, c.min(shorter)), (inner, rest, d.min(rest))]
    };
    std::iter::successors(Some(len), |&len| Some(times(ALPHA, len)))
        .take_while(|&len| len > BASE_LEN)
        .map(level)
        .collect()
}

/// A [`Sparse`] matrix, with its weights still as elements.
struct Graph<F> {
    starts: Vec<usize>,
    inputs: Vec<u32>,
    weights: Vec<F>,
}

impl<F: Scalar> Graph<F> {
    /// Each input draws its distinct neighbours. Then each output draws its weights, by rising input.
    fn random(bytes: &mut Bytes, inputs: usize, outputs: usize, degree: usize) -> Self {
        let (mut neighbours, mut starts) = (Vec::new(), vec![0; outputs + 2]);
        for input in 0..inputs {
            while neighbours.len() < (input + 1) * degree {
                let output = below(outputs, |out| bytes.fill(out));
                if !neighbours[input * degree..].contains(&output) {
                    neighbours.push(output);
                    starts[output + 2] += 1;
                }
            }
        }
        (2..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        let weights =
            std::iter::repeat_with(|| F::sample(|out| bytes.fill(out))).filter(|&weight| weight != F::NOUGHT);
        let (mut inputs, weights) = (vec![0; neighbours.len()], weights.take(neighbours.len()).collect());
        for (i, output) in neighbours.into_iter().enumerate() {
            inputs[starts[output + 1]] = (i / degree) as u32;
            starts[output + 1] += 1;
        }
        starts.pop();
        Self { starts, inputs, weights }
    }

    /// The powers of the points 1 to `outputs`.
    fn vandermonde(inputs: usize, outputs: usize) -> Self {
        let powers = |x: u64| {
            std::iter::successors(Some(F::UNIT), move |&power| Some(power * F::point(x))).take(inputs)
        };
        Self {
            starts: (0..=outputs).map(|output| output * inputs).collect(),
            inputs: (0..outputs).flat_map(|_| 0..inputs as u32).collect(),
            weights: (1..=outputs as u64).flat_map(powers).collect(),
        }
    }

    fn prepared(self, engine: &dyn Engine<F>) -> Sparse {
        Sparse { starts: self.starts, inputs: self.inputs, weights: engine.weights(&self.weights) }
    }
}

/// Writes the first positions of `out`, each from its own inputs, so that threads can share them out.
fn apply<'a, F, T>(
    work: &Work<F, T>,
    matrix: &Sparse,
    mut input: &'a [u64],
    out: &mut [u64],
    spare: &'a mut [u64],
) {
    let (pack, less) = (work.engine.pack_len(), work.engine.squeezed_len());
    if less < pack {
        let squeezed = &mut spare[..input.len() / pack * less];
        work.workers.each_chunk(squeezed, 4 * CHUNK * less, |start, out| {
            work.engine.squeeze(out, &input[start / less * pack..])
        });
        input = squeezed;
    }
    work.workers.each_chunk(&mut out[..(matrix.starts.len() - 1) * pack], CHUNK * pack, |start, out| {
        work.engine.gather(out, matrix, start / pack, input);
    });
}

pub(super) struct Spielman {
    /// For each message length from the longest down: that, `A` and `B`.
    levels: Vec<(usize, [Sparse; 2])>,
    base: (usize, Sparse),
}

impl Spielman {
    pub(super) fn new<F: Scalar>(engine: &dyn Engine<F>, mut len: usize) -> Self {
        let mut levels = Vec::new();
        for shapes in shapes(len, F::size_bits()) {
            let mut bytes =
                Bytes::new(Hasher::new("amalgam/spielman/1").framed(&F::identity()).with(len as u64).block());
            let graphs = shapes.map(|(inputs, outputs, degree)| {
                Graph::random(&mut bytes, inputs, outputs, degree).prepared(engine)
            });
            levels.push((len, graphs));
            len = shapes[0].1;
        }
        Self { levels, base: (len, Graph::vandermonde(len, codeword_len(len)).prepared(engine)) }
    }

    fn len(&self) -> usize {
        self.levels.first().map_or(self.base.0, |level| level.0)
    }

    /// The words that an encoding needs beyond the codewords.
    pub(super) fn spare_len<F>(&self, engine: &dyn Engine<F>) -> usize {
        if engine.squeezed_len() < engine.pack_len() { self.len() * engine.squeezed_len() } else { 0 }
    }

    pub(super) fn bytes(&self) -> usize {
        let graphs = self.levels.iter().flat_map(|(_, graphs)| graphs);
        graphs.map(|graph| size_of_val(&*graph.inputs) + graph.weights.bytes()).sum()
    }

    pub(super) fn encode<F, T: Send>(
        &self,
        work: &Work<F, T>,
        packs: &mut [u64],
        Sink { wanted, out }: Sink<T>,
    ) {
        let pack = work.engine.pack_len();
        let (packs, spare) = packs.split_at_mut(codeword_len(self.len()) * pack);
        self.encode_from(work, 0, packs, spare);
        let share = out.len() / wanted.map_or(packs.len() / pack, <[_]>::len);
        work.workers.each_chunk(out, wanted.map_or(CHUNK, |_| 1) * share, |start, out| {
            let first = wanted.map_or(start / share, |wanted| wanted[start / share]);
            (work.finish)(first, &packs[first * pack..][..out.len() / share * pack], out);
        });
    }

    fn encode_from<F, T>(&self, work: &Work<F, T>, level: usize, packs: &mut [u64], spare: &mut [u64]) {
        let pack = work.engine.pack_len();
        let Some((len, [first, second])) = self.levels.get(level) else {
            return Secrets::with_scratch(self.base.0 * pack, |message| {
                message.copy_from_slice(&packs[..message.len()]);
                apply(work, &self.base.1, message, packs, spare);
            });
        };
        let (message, rest) = packs.split_at_mut(len * pack);
        let (inner, rest) = rest.split_at_mut(codeword_len(times(ALPHA, *len)) * pack);
        apply(work, first, message, inner, spare);
        self.encode_from(work, level + 1, inner, spare);
        apply(work, second, inner, rest, spare);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::Code;
    use crate::code::encoder::tests::codewords;
    use crate::field::Kernels;
    use crate::field::curves::Bn254;
    use crate::field::scalar::tests::scalars;

    #[test]
    fn the_degrees_are_those_of_the_published_table() {
        assert_eq!([degrees(1 << 20, 253.0), degrees(1024, 253.0)], [[10, 20], [12, 25]]);
        // They come from logarithms in floating point, and must be the same on every platform.
        let lengths = (5..=24).flat_map(|log| {
            std::iter::successors(Some(1 << log), |&len| {
                Some(times(ALPHA, len)).filter(|&len| len > BASE_LEN)
            })
        });
        let total = |bits: f64| lengths.clone().flat_map(|len| degrees(len, bits)).sum::<usize>();
        assert_eq!([total(253.0) + total(254.0), total(128.0)], [7_620, 3_837]);
        assert!((0.07..0.0701).contains(&DISTANCE));
    }

    #[test]
    fn each_input_has_its_number_of_distinct_neighbours_and_no_weight_is_zero() {
        let graph = Graph::<Bn254>::random(&mut Bytes::new(Default::default()), 100, 12, 10);
        let outputs: Vec<_> = graph.starts.windows(2).map(|ends| &graph.inputs[ends[0]..ends[1]]).collect();
        assert!(
            (0..100).all(|input| { outputs.iter().filter(|edges| edges.contains(&input)).count() == 10 })
        );
        let weights: std::collections::BTreeSet<_> =
            graph.weights.iter().copied().chain([Bn254::NOUGHT]).collect();
        assert_eq!((outputs.len(), weights.len()), (12, 1001));
    }

    #[test]
    fn the_code_is_linear_and_sparse_messages_reach_its_distance() {
        for len in [1, 20, 21, 100, 4096] {
            let (random, n) = (scalars::<Bn254>(1, len + 1), codeword_len(len));
            // A random row, a row with one entry, and a combination of the two.
            let unit = |i: usize| Bn254::from(u64::from(i == len / 2));
            let row = |a: Bn254, b: Bn254| (0..len).map(|i| a * random[i] + b * unit(i)).collect();
            let rows = [row(1.into(), 0.into()), row(0.into(), 1.into()), row(1.into(), random[len])];
            let matrix = codewords(Code::Spielman, n, &rows);
            assert!(matrix.chunks(3).all(|column| column[2] == column[0] + random[len] * column[1]));
            assert!(
                matrix.chunks(3).filter(|column| column[1] != Bn254::NOUGHT).count() as f64
                    >= DISTANCE * n as f64
            );
        }
    }
}
