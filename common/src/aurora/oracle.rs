//! A Merkle commitment to the values of some polynomials on a coset.
//!
//! A domain of `n` points is Cantor's from the number `n` on, so that `x² + x` takes it to the domain of
//! half the size. A leaf holds each polynomial's values at the points that one fold brings together. The
//! prover keeps no value and only the top of the tree, and computes again the *bunches* that it opens.

use zeroize::Zeroizing;

use crate::commit::Coins;
use crate::error::{Error, Result};
use crate::fft::novel::Transforms;
use crate::field::{Binary, Kernels, Scalar, Table};
use crate::progress::Progress;
use crate::secret::Secrets;
use crate::simd::Block;
use crate::symmetric::{Digest, Prg, ProofReader, ProofWriter, merkle};
use crate::workers::Workers;

/// A bunch has 2^this points, unless the domain has fewer.
const BUNCH_LOG: u32 = 7;

/// The bunches that one thread hashes at a time.
const CHUNK: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) name: &'static str,
    /// The domain has 2^this points, and a leaf the next.
    pub(super) log: u32,
    pub(super) fold: u32,
    /// The polynomials.
    pub(super) width: usize,
    pub(super) is_salted: bool,
}

pub(super) struct Oracle<const N: usize> {
    shape: Shape,
    pub(super) polynomials: Vec<Table<Binary<N>>>,
    /// The secret that its salts come from.
    seed: Zeroizing<Vec<u8>>,
    /// Over the roots of the bunches.
    top: merkle::Tree,
}

impl Shape {
    fn label(&self, part: &str) -> String {
        format!("{} {part}", self.name)
    }

    fn leaves(&self) -> usize {
        1 << (self.log - self.fold)
    }

    fn salt_len(&self) -> usize {
        usize::from(self.is_salted) * size_of::<Block>()
    }

    /// The elements of a leaf.
    pub(super) fn leaf_len(&self) -> usize {
        self.width << self.fold
    }

    fn bunch_log(&self) -> u32 {
        BUNCH_LOG.min(self.log)
    }

    fn bytes<F: Scalar>(&self, opened: usize, siblings: usize) -> usize {
        32 + opened * (self.salt_len() + self.leaf_len() * F::BYTES) + 32 * siblings
    }

    /// Paths share the levels that have fewer nodes than there are paths, and about one more.
    pub(super) fn likely_bytes<F: Scalar>(&self, opened: usize) -> usize {
        // `opened·log2(opened)`, on a straight line between powers of two.
        let shared = opened * opened.ilog2() as usize + ((opened * opened) >> opened.ilog2()) - opened;
        self.bytes::<F>(
            opened,
            (opened * (self.log - self.fold) as usize).saturating_sub(shared + opened * 3 / 4),
        )
    }

    pub(super) fn most_bytes<F: Scalar>(&self, opened: usize) -> usize {
        self.bytes::<F>(opened, merkle::most_siblings(self.leaves(), opened))
    }

    /// The number of the coset that is the `place`th of its size in the domain.
    pub(super) fn coset(&self, log: u32, place: usize) -> usize {
        (1 << (self.log - log)) + place
    }

    /// Those of so many leaves from `first` on.
    fn salts(&self, seed: &[u8], first: usize, count: usize) -> Secrets<Block> {
        let mut salts = Secrets::zeroed(if self.is_salted { count } else { 0 });
        if self.is_salted {
            Prg::new(bytemuck::pod_read_unaligned(seed), 0).fill(first as u64, &mut salts);
        }
        salts
    }

    /// The leaves from `first` on, of which `values` has a slice for each polynomial.
    fn hashes<const N: usize>(&self, seed: &[u8], first: usize, values: &[&[Binary<N>]]) -> Vec<Digest> {
        let (count, part) = (values[0].len() >> self.fold, Binary::<N>::BYTES << self.fold);
        let salts = self.salts(seed, first, count);
        merkle::leaves(count, self.salt_len() + self.width * part, |leaf, out| {
            let (salt, content) = out.split_at_mut(self.salt_len());
            salts.get(leaf).into_iter().for_each(|own| salt.copy_from_slice(bytemuck::bytes_of(own)));
            for (out, values) in content.chunks_exact_mut(part).zip(values) {
                let pairs = Binary::bytes(&values[leaf << self.fold..][..1 << self.fold]).as_chunks::<32>().0;
                out.as_chunks_mut().0.iter_mut().zip(pairs).for_each(|(out, pair)| *out = *pair);
            }
        })
    }

    /// Commits to these polynomials in the novel basis, and sends the root.
    pub(super) fn commit<const N: usize>(
        self,
        writer: &mut ProofWriter,
        coins: &mut Coins<Binary<N>>,
        polynomials: Vec<Table<Binary<N>>>,
        (transforms, progress): (Transforms, &Progress),
    ) -> Result<Oracle<N>> {
        let (seed, bunch_log) = (coins.bytes(self.salt_len()), self.bunch_log());
        let log = polynomials[0].len().max(1).ilog2().clamp(bunch_log, self.log);
        let extensions: Vec<_> =
            polynomials.iter().map(|own| transforms.extension(own, log)).collect::<Result<_>>()?;
        let (mut values, mut roots) =
            (Table::zeroed(self.width << log)?, vec![Digest([0; 32]); 1 << (self.log - bunch_log)]);
        for (place, roots) in roots.chunks_mut(1 << (log - bunch_log)).enumerate() {
            progress.require_wanted()?;
            transforms.workers.each_chunk(&mut values, 1 << log, |start, out| {
                extensions[start >> log].evaluate(self.coset(log, place), out);
            });
            transforms.workers.each_chunk(roots, CHUNK, |start, roots| {
                let part = |values| {
                    <[_]>::split_at(values, start << bunch_log).1.split_at(roots.len() << bunch_log).0
                };
                let (parts, first): (Vec<_>, _) =
                    (values.chunks(1 << log).map(part).collect(), (place << log) + (start << bunch_log));
                let climb = |level: Vec<_>, _| merkle::parents(&level, &Workers::default());
                roots.copy_from_slice(
                    &(self.fold..bunch_log).fold(self.hashes(&seed, first >> self.fold, &parts), climb),
                );
            });
        }
        drop(extensions);
        let top = merkle::Tree::new(roots, transforms.workers);
        writer.send_bytes(&self.label("root"), &top.root().0);
        Ok(Oracle { shape: self, polynomials, seed, top })
    }

    pub(super) fn receive(&self, reader: &mut ProofReader) -> Result<Digest> {
        reader.receive_digest(&self.label("root"))
    }

    /// Reads and checks what [`Oracle::open`] sent, and returns the leaves one after another. `known` has the
    /// values that were left out, each after its place among those of all leaves of the tree.
    pub(super) fn verify<const N: usize>(
        &self,
        reader: &mut ProofReader,
        root: Digest,
        leaves: &[usize],
        known: &[(usize, Binary<N>)],
    ) -> Result<Vec<Binary<N>>> {
        let len = self.leaf_len();
        let mut sent = reader.receive(&self.label("values"), leaves.len() * len - known.len())?.into_iter();
        let (mut known, places) =
            (known.iter().peekable(), leaves.iter().flat_map(|leaf| leaf * len..(leaf + 1) * len));
        let values: Vec<_> = places
            .filter_map(|place| {
                known.next_if(|known| known.0 == place).map(|known| known.1).or_else(|| sent.next())
            })
            .collect();
        let salts = reader.receive_bytes(&self.label("salts"), leaves.len() * self.salt_len())?;
        let siblings =
            reader.receive_bytes(&self.label("paths"), 32 * merkle::wanted(self.leaves(), leaves).len())?;
        let hash =
            |(i, leaf)| merkle::leaf(&salts[i * self.salt_len()..][..self.salt_len()], Binary::bytes(leaf));
        let hashes = leaves.iter().copied().zip(values.chunks(len).enumerate().map(hash)).collect();
        if merkle::root(self.leaves(), hashes, siblings.as_chunks().0) != Some(root) {
            return Err(Error::Rejected(format!(
                "the values of the {} of 2^{} points are not the committed ones",
                self.name, self.log
            )));
        }
        Ok(values)
    }
}

/// Each polynomial's values on a bunch, and the tree over those.
type Bunch<const N: usize> = (Zeroizing<Vec<Binary<N>>>, merkle::Tree);

impl<const N: usize> Oracle<N> {
    fn bunch(&self, place: usize) -> Result<Bunch<N>> {
        let (shape, log, alone) = (&self.shape, self.shape.bunch_log(), Workers::default());
        let mut values = Zeroizing::new(vec![Binary::NOUGHT; shape.width << log]);
        for (polynomial, out) in self.polynomials.iter().zip(values.chunks_mut(1 << log)) {
            Transforms::fastest(&alone).evaluate(polynomial, shape.coset(log, place), out)?;
        }
        let leaves = shape.hashes(
            &self.seed,
            place << (log - shape.fold),
            &values.chunks(1 << log).collect::<Vec<_>>(),
        );
        Ok((values, merkle::Tree::new(leaves, &alone)))
    }

    /// Sends these rising leaves, but for the values at the rising places `known`.
    pub(super) fn open(
        &self,
        writer: &mut ProofWriter,
        leaves: &[usize],
        known: &[usize],
        workers: &Workers,
    ) -> Result<()> {
        let (shape, height) = (&self.shape, (self.shape.bunch_log() - self.shape.fold) as usize);
        let places = parents(leaves, height as u32);
        let parts = workers.map_ranges(places.len(), |some| {
            places[some].iter().map(|&place| self.bunch(place)).collect::<Vec<_>>()
        });
        let bunches = parts.into_iter().flatten().collect::<Result<Vec<_>>>()?;
        let bunch_of = |leaf: usize| &bunches[places.partition_point(|&place| place < leaf >> height)];

        let (mut values, mut salts) = (Vec::new(), Vec::new());
        for &leaf in leaves {
            let parts =
                bunch_of(leaf).0.chunks(1 << shape.fold).skip(leaf % (1 << height)).step_by(1 << height);
            let own = (leaf * shape.leaf_len()..).zip(parts.flatten());
            values.extend(
                own.filter(|(place, _)| known.binary_search(place).is_err()).map(|(_, &value)| value),
            );
            salts.extend_from_slice(bytemuck::cast_slice(&shape.salts(&self.seed, leaf, 1)));
        }
        let node = |(level, place): (usize, usize)| match level.checked_sub(height) {
            Some(above) => self.top.node(above, place).0,
            None => bunch_of(place << level).1.node(level, place % (1 << (height - level))).0,
        };
        writer.send(&shape.label("values"), &values);
        writer.send_bytes(&shape.label("salts"), &salts);
        let siblings: Vec<_> = merkle::wanted(shape.leaves(), leaves).into_iter().flat_map(node).collect();
        writer.send_bytes(&shape.label("paths"), &siblings);
        Ok(())
    }
}

/// The distinct places, so many levels up, of these rising ones.
pub(super) fn parents(places: &[usize], levels: u32) -> Vec<usize> {
    let mut parents: Vec<_> = places.iter().map(|place| place >> levels).collect();
    parents.dedup();
    parents
}
