//! The party that has only the roots.

use super::matrix::{Roots, Scheme};
use super::rows::{Row, Scratch};
use super::shape::SALT;
use crate::error::{Error, Result};
use crate::field::Scalar;
use crate::symmetric::{Digest, ProofReader, merkle};
use crate::workers::Workers;

impl<F: Scalar> Scheme<F> {
    pub(crate) fn receive(&self, reader: &mut ProofReader) -> Result<Roots> {
        let mask = self.mask_scheme().map(|scheme| scheme.receive(reader)).transpose()?;
        Ok(Roots(
            [reader.receive_digest(&self.label("root"))?]
                .into_iter()
                .chain(mask.into_iter().flat_map(|mask| mask.0))
                .collect(),
        ))
    }

    /// The combinations, each with its random coefficients.
    fn receive_rows(&self, reader: &mut ProofReader, count: usize) -> Result<Vec<Vec<F>>> {
        (0..count)
            .map(|_| reader.receive(&self.label("row"), self.shape.randoms() + self.shape.row_len))
            .collect()
    }

    /// The codewords of the one or two combinations at `positions`, by column. They are encoded together.
    fn codewords(
        &self,
        rows: &[Vec<F>],
        cells: &[Vec<F>],
        positions: &[usize],
        workers: &Workers,
    ) -> Result<Vec<F>> {
        let skipped = self.mask_scheme().map_or(0, |scheme| scheme.shape.randoms());
        let row = |i: usize| {
            let (randoms, message) = rows[i].split_at(self.shape.randoms());
            Row { randoms, message, cells: cells.get(i).map_or(&[], |cells| &cells[skipped..]) }
        };
        let rows: Vec<_> = (0..rows.len()).map(row).collect();
        Ok(self.encode_at(&rows, &mut Scratch::new(self)?, positions, workers))
    }

    /// Checks the opened columns against the root, and against the combinations' `codewords` there.
    fn check_columns(
        &self,
        reader: &mut ProofReader,
        root: Digest,
        positions: &[usize],
        weights: &[Vec<F>],
        codewords: &[F],
    ) -> Result<()> {
        let (rows, len) = (self.shape.rows, self.shape.columns);
        let columns: Vec<F> = reader.receive(&self.label("columns"), positions.len() * rows)?;
        let salts = reader.receive_bytes(&self.label("salts"), positions.len() * SALT)?;
        let siblings =
            reader.receive_bytes(&self.label("paths"), 32 * merkle::wanted(len, positions).len())?;
        let leaves = salts
            .chunks(SALT)
            .zip(columns.chunks(rows))
            .map(|(salt, column)| merkle::leaf(salt, F::bytes(column)));
        if merkle::root(len, positions.iter().copied().zip(leaves).collect(), siblings.as_chunks().0)
            != Some(root)
        {
            return Err(Error::Rejected(format!(
                "the opened columns of the {} are not the committed ones",
                self.name
            )));
        }
        for (i, row) in weights.iter().enumerate() {
            if columns
                .chunks(rows)
                .enumerate()
                .any(|(j, column)| F::dot(column, row) != codewords[j * weights.len() + i])
            {
                return Err(Error::Rejected(format!(
                    "row {} of the {} differs from the opened columns",
                    i + 1,
                    self.name
                )));
            }
        }
        Ok(())
    }

    /// Checks an opening of the one or two combinations with these weights, and returns the first. One
    /// of them must be random, for the rows to be close to codewords at all.
    pub(crate) fn verify(
        &self,
        reader: &mut ProofReader,
        roots: &Roots,
        weights: &[Vec<F>],
        workers: &Workers,
    ) -> Result<Vec<F>> {
        let (count, mask) = (weights.len(), self.mask_scheme());
        let rows = self.receive_rows(reader, count)?;
        let cells = mask.map_or(Ok(Vec::new()), |scheme| scheme.receive_rows(reader, count))?;
        let draws = [self]
            .into_iter()
            .chain(mask)
            .map(|scheme| scheme.positions(reader.transcript()))
            .collect::<Option<Vec<_>>>();
        let draws = draws.ok_or_else(|| Error::Rejected("no draw of columns peels".into()))?;
        self.check_columns(
            reader,
            roots.0[0],
            &draws[0],
            weights,
            &self.codewords(&rows, &cells, &draws[0], workers)?,
        )?;
        if let Some(scheme) = mask {
            scheme.check_columns(
                reader,
                roots.0[1],
                &draws[1],
                weights,
                &scheme.codewords(&cells, &[], &draws[1], workers)?,
            )?;
        }
        Ok(rows[0][self.shape.randoms()..].into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::Code;
    use crate::commit::tests::toy;
    use crate::commit::{Coins, Shape};
    use crate::field::Binary128;
    use crate::field::scalar::tests::scalars;
    use crate::symmetric::{ProofWriter, Transcript};

    #[test]
    fn each_row_is_checked_against_each_opened_column() {
        let shape = Shape { opened: 5, ..toy(Code::ReedSolomon, 3, 8) };
        let (scheme, weights) =
            (Scheme::<Binary128>::new(shape, ["witness"; 2]).unwrap(), [scalars(1, 3), scalars(2, 3)]);
        let (mut writer, values, workers) =
            (ProofWriter::new(Transcript::new("test")), scalars(3, 24), Workers::default());
        let committed = scheme
            .commit(
                &mut writer,
                &mut Coins::fresh().unwrap(),
                &values,
                Vec::new().into(),
                &Default::default(),
            )
            .unwrap();
        scheme.open(&mut writer, (committed, &values), &weights, &workers).unwrap().unwrap();
        let proof = writer.finish();
        for wrong in (0..10).map(Some).chain([None]) {
            let mut reader = ProofReader::new(Transcript::new("test"), &proof);
            let (roots, rows) =
                (scheme.receive(&mut reader).unwrap(), scheme.receive_rows(&mut reader, 2).unwrap());
            let positions = scheme.positions(reader.transcript()).unwrap();
            let mut codewords = scheme.codewords(&rows, &[], &positions, &workers).unwrap();
            wrong.into_iter().for_each(|at| codewords[at] += Binary128::of_bit(1));
            let result = scheme.check_columns(&mut reader, roots.0[0], &positions, &weights, &codewords);
            assert_eq!(result.is_ok(), wrong.is_none(), "{wrong:?}");
        }
    }
}
