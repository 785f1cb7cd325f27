use crate::contexts::Error;

/// Learning compares every pair of variables.
const MAX_VARIABLES: usize = 10_000;
const MAX_ACTIONS: usize = 100_000;

/// A failure of the user's own code. It ends the work in hand, and comes back as [`Error::Foreign`].
pub type Fault = Box<dyn std::error::Error + Send + Sync>;

/// A world whose state is a list of discrete variables. It must accept any values of them, reachable or not.
pub trait Simulator {
    /// Its variables and actions.
    fn space(&self) -> Space;

    /// Takes an action in a state. All luck must come from `seed`. A variable that is not `kept` need not be worked out.
    fn step(&mut self, state: &mut [u32], action: usize, seed: u64, kept: &[bool]) -> Result<Outcome, Fault>;
}

/// The variables and actions of a [`Simulator`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Space {
    /// How many values each variable has. They count from 0.
    pub sizes: Vec<u32>,
    /// How many actions there are.
    pub actions: usize,
    /// The variables whose values, before and after a step, decide its reward and whether it is the last.
    pub rewarded: Vec<usize>,
}

/// What came of a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// More is better. A step that reaches the goal must have a positive reward.
    pub reward: f64,
    /// Whether it ends the episode.
    pub is_final: bool,
}

impl Space {
    pub(crate) fn of(simulator: &dyn Simulator) -> Result<Self, Error> {
        let space = simulator.space();
        let fault = if !(1..=MAX_VARIABLES).contains(&space.sizes.len()) || space.sizes.contains(&0) {
            format!("a simulator needs 1 to {MAX_VARIABLES} variables, each with at least one value")
        } else if !(1..=MAX_ACTIONS).contains(&space.actions) {
            format!("a simulator needs 1 to {MAX_ACTIONS} actions")
        } else if let Some(variable) = space.rewarded.iter().find(|&&variable| variable >= space.sizes.len()) {
            format!("the reward depends on variable {variable}, but there are only {}", space.sizes.len())
        } else {
            return Ok(space);
        };
        Err(Error::Input(fault))
    }

    pub(crate) fn check_state(&self, state: &[u32]) -> Result<(), Error> {
        if state.len() != self.sizes.len() {
            return Err(Error::Input(format!("a state must have {} variables, not {}", self.sizes.len(), state.len())));
        }
        state.iter().enumerate().try_for_each(|(variable, &value)| self.check(variable, value))
    }

    pub(crate) fn check(&self, variable: usize, value: u32) -> Result<(), Error> {
        match self.sizes.get(variable) {
            Some(&size) if value < size => Ok(()),
            Some(size) => Err(Error::Input(format!("variable {variable} has {size} values, so it cannot be {value}"))),
            None => Err(Error::Input(format!("there is no variable {variable}: there are only {}", self.sizes.len()))),
        }
    }
}
