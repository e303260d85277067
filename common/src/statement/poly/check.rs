//! From syntax to expressions: names are looked up, and shapes and degrees checked.

use std::collections::HashMap;

use super::expression::{Expression, Operation};
use super::syntax::{Kind, MAX_DEPTH, Syntax, too_deep};
use super::tokens::{Mistake, Place};
use crate::backend::MAX_DEGREE;
use crate::statement::shape::{MatrixProduct, broadcast, entries};
use crate::statement::values::Variables;

/// Estimated field operations in all assertions together.
pub(super) const MAX_WORK: u64 = 1 << 40;

/// What has been declared.
pub(super) struct Scope<'a> {
    pub(super) variables: &'a Variables,
    /// Whether each name is public, and its place on that side.
    pub(super) names: &'a HashMap<String, (bool, usize)>,
}

impl Scope<'_> {
    /// Adds the nodes of `syntax`, and returns the last.
    pub(super) fn check(&self, expression: &mut Expression, syntax: &Syntax) -> Result<usize, Mistake> {
        let place = syntax.place;
        let fit = |expression: &Expression, shape: &[usize], node: usize, place: Place| {
            let other = &expression[node].shape;
            broadcast(shape, other)
                .ok_or_else(|| place.mistake(format!("the shapes {shape:?} and {other:?} do not broadcast")))
        };
        let (operation, shape) = match &syntax.kind {
            Kind::Number(number) if *number >= self.variables.modulus.number() => {
                return Err(place.mistake("the number is not below the modulus; numbers are never reduced"));
            }
            Kind::Number(number) => (
                Operation::Constant(std::array::from_fn(|i| number.iter_u64_digits().nth(i).unwrap_or(0))),
                Vec::new(),
            ),
            Kind::Name(name) => match self.names.get(name) {
                Some(&(true, i)) => (Operation::Public(i), self.variables.public[i].shape().into()),
                Some(&(false, i)) => (Operation::Private(i), self.variables.private[i].shape().into()),
                None => return Err(place.mistake(format!("`{name}` has not been declared"))),
            },
            Kind::Sum(terms) => {
                let (mut nodes, mut shape) = (Vec::new(), Vec::new());
                for (place, is_minus, term) in terms {
                    let node = self.check(expression, term)?;
                    shape = fit(expression, &shape, node, *place)?;
                    nodes.push((*is_minus, node));
                }
                (Operation::Sum(nodes), shape)
            }
            Kind::Power(operands) => {
                let (base, exponent) =
                    (self.check(expression, &operands[0])?, operands[1].natural("an exponent")?);
                let exponent = exponent
                    .try_into()
                    .map_err(|_| operands[1].place.mistake("an exponent must be below 2^64"))?;
                (Operation::Power(base, exponent), expression[base].shape.clone())
            }
            Kind::Chain(first, others) => {
                let mut factors = vec![self.check(expression, first)?];
                let mut shape = expression[factors[0]].shape.clone();
                for (place, is_matrix, factor) in others {
                    if !is_matrix {
                        factors.push(self.check(expression, factor)?);
                        shape = fit(expression, &shape, factors[factors.len() - 1], *place)?;
                        continue;
                    }
                    let left = product(expression, std::mem::take(&mut factors), shape, *place)?;
                    let right = self.check(expression, factor)?;
                    let (a, b) = (&expression[left].shape, &expression[right].shape);
                    let sizes = MatrixProduct::of(a, b);
                    shape = sizes
                        .ok_or_else(|| place.mistake(format!("the shapes {a:?} and {b:?} do not fit `@`")))?
                        .shape;
                    factors.push(push(
                        expression,
                        Operation::MatrixProduct([left, right]),
                        shape.clone(),
                        *place,
                    )?);
                }
                return product(expression, factors, shape, place);
            }
        };
        push(expression, operation, shape, place)
    }
}

fn product(
    expression: &mut Expression,
    factors: Vec<usize>,
    shape: Vec<usize>,
    place: Place,
) -> Result<usize, Mistake> {
    if let [only] = factors[..] {
        Ok(only)
    } else {
        push(expression, Operation::Product(factors), shape, place)
    }
}

/// Adds a node, if it is within the limits.
fn push(
    expression: &mut Expression,
    operation: Operation,
    shape: Vec<usize>,
    place: Place,
) -> Result<usize, Mistake> {
    let node = expression.push(operation, shape);
    match &expression[node] {
        node if node.degree > MAX_DEGREE as u64 => {
            Err(place.mistake(format!("the degree is {}, above the limit of {MAX_DEGREE}", node.degree)))
        }
        node if node.depth > MAX_DEPTH => Err(too_deep(place)),
        node if entries(&node.shape) > MAX_WORK => {
            Err(place.mistake(format!("the shape {:?} has more than the limit of 2^40 entries", node.shape)))
        }
        _ => Ok(node),
    }
}
