//! The planner as its users see it, on domains whose answers are known in other ways.

mod faults;
mod features;
mod finite;
mod shelf;

use tampr_pddl::streams::{Algorithm, Value};

const ALGORITHMS: [Algorithm; 4] =
    [Algorithm::Incremental, Algorithm::Focused, Algorithm::Binding, Algorithm::Adaptive];

fn number(value: &Value) -> i64 {
    *value.get().expect("the value is a number")
}

fn numbers<const N: usize>(numbers: [i64; N]) -> Vec<Value> {
    numbers.map(Value::from).to_vec()
}
