//! Differentiation in reverse mode. Each batch remembers how it was made, so a gradient can be taken back to the weights.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::networks::algebra::{Algebra, Plain, shares, summed};

/// A batch, with the operation that gave it.
#[derive(Clone)]
pub(super) struct Traced(Rc<Node>);

struct Node {
    value: Plain,
    operation: Operation,
    operands: Vec<Traced>,
    /// Greater than that of every operand.
    depth: usize,
    /// The sum of what has been passed back to it.
    gradient: RefCell<Option<Plain>>,
}

enum Operation {
    Given,
    Affine,
    Relu,
    Joined,
    Gathered(Vec<u32>),
    Averaged(Vec<u32>),
}

impl Traced {
    pub(super) fn given(value: Plain) -> Self {
        Self::new(value, Operation::Given, &[])
    }

    fn new(value: Plain, operation: Operation, operands: &[&Self]) -> Self {
        let depth = operands.iter().map(|operand| operand.0.depth + 1).max().unwrap_or(0);
        let operands = operands.iter().copied().cloned().collect();
        Self(Rc::new(Node { value, operation, operands, depth, gradient: RefCell::default() }))
    }

    pub(super) fn value(&self) -> &Plain {
        &self.0.value
    }

    /// Takes a loss's gradient at this batch back to the given batches that it was made from.
    pub(super) fn pass_back(&self, gradient: Plain) {
        // The deepest batch has heard from all that were made from it. Equals go in the order that they were met, so that
        // the sums are rounded alike each time.
        let (mut open, mut met) = (BTreeMap::from([((self.0.depth, 0), self)]), 0);
        self.0.gradient.replace(Some(gradient));
        while let Some((_, batch)) = open.pop_last().filter(|((depth, _), _)| *depth > 0) {
            for (operand, gradient) in batch.0.operands.iter().zip(batch.0.operand_gradients(batch.take_gradient())) {
                let mut sum = operand.0.gradient.borrow_mut();
                if let Some(sum) = sum.as_mut() {
                    *sum += gradient;
                } else {
                    (*sum, met) = (Some(gradient), met + 1);
                    open.insert((operand.0.depth, met), operand);
                }
            }
        }
    }

    pub(super) fn take_gradient(&self) -> Plain {
        self.0.gradient.take().unwrap_or_else(|| Plain::zeros(self.value().nrows(), self.value().ncols()))
    }
}

impl Node {
    fn operand_gradients(&self, mut gradient: Plain) -> Vec<Plain> {
        let operand = |index: usize| self.operands[index].value();
        match &self.operation {
            Operation::Given => Vec::new(),
            Operation::Affine => {
                let biases = Plain::items(gradient.nrows(), gradient.column_sum().as_slice());
                vec![operand(1).transpose() * &gradient, &gradient * operand(0).transpose(), biases]
            }
            Operation::Relu => {
                gradient.zip_apply(&self.value, |slope, value| *slope *= f32::from(value > 0.0));
                vec![gradient]
            }
            Operation::Joined => {
                let part = |end: &mut usize, operand: &Traced| {
                    let width = operand.value().nrows();
                    *end += width;
                    Some(gradient.rows(*end - width, width).into_owned())
                };
                self.operands.iter().scan(0, part).collect()
            }
            Operation::Gathered(places) => vec![summed(&gradient, places, std::iter::repeat(1.0), operand(0).ncols())],
            Operation::Averaged(places) => {
                let mut spread = gradient.gathered(places);
                let shares = shares(places, gradient.ncols());
                spread.column_iter_mut().zip(shares).for_each(|(mut item, share)| item *= share);
                vec![spread]
            }
        }
    }
}

impl Algebra for Traced {
    fn items(width: usize, numbers: &[f32]) -> Self {
        Self::given(Plain::items(width, numbers))
    }

    fn affine(&self, weights: &Self, biases: &Self) -> Self {
        Self::new(self.value().affine(weights.value(), biases.value()), Operation::Affine, &[self, weights, biases])
    }

    fn relu(self) -> Self {
        Self::new(self.value().clone().relu(), Operation::Relu, &[&self])
    }

    fn joined(batches: &[&Self]) -> Self {
        let values = Vec::from_iter(batches.iter().map(|batch| batch.value()));
        Self::new(Plain::joined(&values), Operation::Joined, batches)
    }

    fn gathered(&self, places: &[u32]) -> Self {
        Self::new(self.value().gathered(places), Operation::Gathered(places.to_vec()), &[self])
    }

    fn averaged(&self, places: &[u32], count: usize) -> Self {
        Self::new(self.value().averaged(places, count), Operation::Averaged(places.to_vec()), &[self])
    }
}
