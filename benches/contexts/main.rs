//! The comparison of docs/learning/contexts.md. An argument picks a part: `grid`, `dinner`, `scenes` or `sizes`.

mod dinner;
mod factored;
mod grid;
mod imitation;
mod scenes;

use std::error::Error;
use std::io::{Write, stdout};

use tampr::contexts::{Search, Training};
use tampr::learn::Trainer;
use tampr_learning::networks::Perceptron;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// How one method did on one task.
#[derive(Clone, Copy)]
struct Score {
    reward: f64,
    seconds: f64,
    is_success: bool,
}

fn main() -> Outcome {
    let words: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |part: &str| words.is_empty() || words.iter().any(|word| word == part);
    if is_wanted("grid") {
        factored::compare("Grid, MCTS", grid::Grid, Search::MonteCarlo { rollouts: 100, depth: 30 })?;
        factored::compare("Grid, breadth-first", grid::Grid, Search::BreadthFirst { states: 3000 })?;
    }
    if is_wanted("dinner") {
        factored::compare("Dinner", dinner::Dinner, Search::Exhaustive { states: 1_000_000 })?;
    }
    if is_wanted("scenes") {
        scenes::compare(scenes::Kind::Rooms, 3, true)?;
        scenes::compare(scenes::Kind::Shelving, 20, true)?;
    }
    if is_wanted("sizes") {
        [2, 6, 12].into_iter().try_for_each(|size| scenes::compare(scenes::Kind::Rooms, size, false))?;
        scenes::compare(scenes::Kind::Shelving, 200, false)?;
    }
    Ok(())
}

impl Score {
    fn objective(self) -> f64 {
        self.reward - Trainer::DEFAULT_PRICE * self.seconds
    }
}

fn report(method: &str, scores: &[Score]) -> Outcome {
    let mean = |of: &dyn Fn(&Score) -> f64| scores.iter().map(of).sum::<f64>() / scores.len() as f64;
    let objective = mean(&|score| score.objective());
    let error = (mean(&|score| (score.objective() - objective).powi(2)) / scores.len() as f64).sqrt();
    let (success, time) = (mean(&|score| 100.0 * f64::from(score.is_success)), mean(&|score| 1e3 * score.seconds));
    Ok(writeln!(stdout(), "  {method:24} J {objective:7.1} ± {error:4.1}; {success:3.0}% succeed; {time:6.2} ms")?)
}

/// The index of the training task whose features are nearest.
fn nearest<'a>(known: impl Iterator<Item = &'a [f32]>, features: &[f32]) -> usize {
    let distances = known.map(|known| known.iter().zip(features).map(|(a, b)| (a - b).powi(2)).sum::<f32>());
    distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}

/// A policy that imitates examples, each of its inputs and its outputs.
fn cloned(examples: Vec<(Vec<f32>, Vec<f32>)>) -> Perceptron {
    let (inputs, outputs): (Vec<_>, Vec<_>) = examples.into_iter().unzip();
    let mut policy = Perceptron::new(inputs[0].len(), &[50, 32], outputs[0].len(), 0);
    policy.fit(
        &inputs.concat(),
        &outputs.concat(),
        Training { seed: 0, steps: tampr_benches::sized(2000, 10), on_step: &mut |_| true },
    );
    policy
}
