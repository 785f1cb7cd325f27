//! Values by number.

use rustc_hash::FxHashMap;

use crate::streams::{Tuple, Value};

/// Distinct values, numbered in the order of their arrival.
#[derive(Default)]
pub(crate) struct Values {
    list: Vec<Value>,
    numbers: FxHashMap<Value, usize>,
}

impl Values {
    pub(crate) fn number(&mut self, value: &Value) -> usize {
        *self.numbers.entry(value.clone()).or_insert_with(|| {
            self.list.push(value.clone());
            self.list.len() - 1
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    pub(crate) fn get(&self, number: usize) -> Value {
        self.list[number].clone()
    }

    pub(crate) fn all(&self, numbers: &[usize]) -> Vec<Value> {
        numbers.iter().map(|&number| self.get(number)).collect()
    }

    pub(crate) fn tuple(&self, name: &str, numbers: &[usize]) -> Tuple {
        Tuple { name: name.to_owned(), values: self.all(numbers) }
    }
}
