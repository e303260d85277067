//! Asserting a polynomial set on a backend. Only variables and matrix products are kept whole; all
//! else is computed a few entries at a time.

use std::collections::HashMap;
use std::rc::Rc;

use super::column::Column;
use super::expression::{Expression, Operation};
use super::{Assertion, PolynomialSet};
use crate::backend::Backend;
use crate::error::Result;
use crate::field::{Field, Residues};
use crate::simd::Block;
use crate::statement::shape::{View, index_of};
use crate::statement::values::{Elements, Variables};
use crate::symmetric::Prg;

const CHUNK: usize = 256;

impl PolynomialSet {
    pub(in crate::statement) fn run<B: Backend>(
        &self,
        backend: &mut B,
        variables: &Variables,
        public: &Elements,
        witness: Option<&Elements>,
    ) -> Result<()> {
        let mut private = Vec::new();
        for (i, variable) in variables.private.iter().enumerate() {
            private.push(Rc::new(Column::Linear(Elements::commit(
                backend,
                witness.map(|witness| witness.limbs(i)),
                variable.len(),
            )?)));
        }
        let public: Vec<_> = (0..variables.public.len())
            .map(|i| Rc::new(Column::Known(public.elements(backend.field(), i))))
            .collect();
        let probe = self.workload.probes.then(|| backend.probe()).transpose()?;
        for (number, assertion) in (0u64..).zip(&self.assertions) {
            let mut arrays = Arrays {
                backend,
                expression: &assertion.expression,
                private: &private,
                public: &public,
                kept: HashMap::new(),
                probe: None,
            };
            let probed =
                probe.and_then(|probe| Some((probe, assertion.probed_if_cheaper(probe.repetitions)?)));
            let Some((probe, form)) = probed else {
                arrays.assert_zero(assertion.direct.root, &|index| describe(assertion, "entry", index))?;
                continue;
            };
            let columns = assertion.expression[assertion.direct.root].shape.last().copied().unwrap_or(1);
            for repetition in 0..probe.repetitions as u64 {
                let values = random_elements(
                    arrays.backend.field(),
                    probe.seed.stream(number << 8 | repetition),
                    columns,
                );
                arrays.probe = Some(Rc::new(Column::Known(values)));
                arrays
                    .assert_zero(form.root, &|index| describe(assertion, "row", &index[..index.len() - 1]))?;
            }
        }
        Ok(())
    }
}

fn describe(assertion: &Assertion, part: &str, index: &[usize]) -> String {
    let place = if index.is_empty() { String::new() } else { format!(" in {part} {index:?}") };
    format!("the assertion on line {} does not hold{place}", assertion.line)
}

/// Each is an integer of at least one limb more than the modulus, reduced.
fn random_elements<F: Field>(field: &F, prg: Prg, len: usize) -> Vec<F::Element> {
    let blocks = (field.modulus().limbs().len() + 1).div_ceil(2);
    let mut random = vec![Block::ZERO; len * blocks];
    prg.fill(0, &mut random);
    let radix = field.add(field.integer(u64::MAX), field.one());
    let element = |words: &[u64]| {
        words.iter().fold(field.zero(), |sum, &word| field.add(field.mul(sum, radix), field.integer(word)))
    };
    bytemuck::cast_slice(&random).chunks(2 * blocks).map(element).collect()
}

struct Arrays<'a, B: Backend> {
    backend: &'a mut B,
    expression: &'a Expression,
    private: &'a [Rc<Column<B>>],
    public: &'a [Rc<Column<B>>],
    /// The matrix products, by node.
    kept: HashMap<usize, Rc<Column<B>>>,
    probe: Option<Rc<Column<B>>>,
}

impl<B: Backend> Arrays<'_, B> {
    fn assert_zero(&mut self, root: usize, describe: &dyn Fn(&[usize]) -> String) -> Result<()> {
        for (node, operands) in self.expression.matrix_products(root) {
            let sizes = self.expression.sizes(operands);
            let [rows, columns] = sizes.views();
            let (rows, columns) = (self.whole(operands[0], &rows), self.whole(operands[1], &columns));
            self.kept.insert(node, Column::matrix_product(self.backend, &sizes, &rows, &columns).into());
        }
        let shape = &self.expression[root].shape;
        let len = shape.iter().product();
        for start in (0..len).step_by(CHUNK) {
            let column = self.entries(root, &(start..len.min(start + CHUNK)).collect::<Vec<_>>());
            for i in 0..column.len() {
                column
                    .assert_zero(self.backend, i)
                    .map_err(|error| error.placed(|| describe(&index_of(shape, start + i))))?;
            }
        }
        Ok(())
    }

    /// The array of `node`, if it is kept whole.
    fn stored(&self, node: usize) -> Option<Rc<Column<B>>> {
        match self.expression[node].operation {
            Operation::Private(i) => Some(self.private[i].clone()),
            Operation::Public(i) => Some(self.public[i].clone()),
            Operation::Probe => self.probe.clone(),
            _ => self.kept.get(&node).cloned(),
        }
    }

    /// All entries that `view` reads from `node`.
    fn whole(&mut self, node: usize, view: &View) -> Rc<Column<B>> {
        if let Some(stored) = self.stored(node).filter(|_| view.is_plain()) {
            return stored;
        }
        let places = |start: usize| {
            (start..view.len().min(start + CHUNK)).map(|at| view.source(at)).collect::<Vec<_>>()
        };
        let mut whole = self.entries(node, &places(0));
        for start in (CHUNK..view.len()).step_by(CHUNK) {
            whole.append(&self.entries(node, &places(start)));
        }
        whole.into()
    }

    /// Some entries of `operand`, stretched to the shape of `node`.
    fn operand(&mut self, node: usize, operand: usize, places: &[usize]) -> Column<B> {
        let (shape, target) = (&self.expression[operand].shape, &self.expression[node].shape);
        if shape == target {
            return self.entries(operand, places);
        }
        let view = View::stretched(shape, target);
        self.entries(operand, &places.iter().map(|&at| view.source(at)).collect::<Vec<_>>())
    }

    fn entries(&mut self, node: usize, places: &[usize]) -> Column<B> {
        let known = |value| Column::Known(vec![value; places.len()]);
        match &self.expression[node].operation {
            Operation::Constant(limbs) => known(self.backend.field().element(limbs)),
            Operation::Sum(terms) => {
                let sum = terms.iter().fold(None, |sum: Option<Column<B>>, &(is_minus, term)| {
                    let term = self.operand(node, term, places);
                    let term = if is_minus { term.negated(self.backend) } else { term };
                    Some(match sum {
                        Some(sum) => sum.plus(self.backend, term),
                        None => term,
                    })
                });
                sum.expect("a sum has a term")
            }
            Operation::Product(factors) => {
                factors[1..].iter().fold(self.operand(node, factors[0], places), |product, &factor| {
                    let factor = self.operand(node, factor, places);
                    product.times(self.backend, &factor)
                })
            }
            Operation::Power(_, 0) => known(self.backend.field().one()),
            Operation::Power(base, exponent) => {
                let (base, mut power) = (self.entries(*base, places), None);
                for bit in (0..exponent.ilog2()).rev() {
                    let last = power.as_ref().unwrap_or(&base);
                    let square = last.times(self.backend, last);
                    power = Some(if exponent >> bit & 1 == 1 {
                        square.times(self.backend, &base)
                    } else {
                        square
                    });
                }
                power.unwrap_or(base)
            }
            _ => self.stored(node).expect("it was stored first").gather(self.backend, places),
        }
    }
}
