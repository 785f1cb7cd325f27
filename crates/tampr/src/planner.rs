use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tampr_manip::{Manipulation, NoPath, Plan, Scene, Status, Workspace, find_path};

use crate::Cancellation;

/// Finds plans. The same scene and seed give the same plan; the clock only decides when to give up.
#[must_use]
pub struct Planner<'a> {
    seed: u64,
    time_limit: Duration,
    cancellation: Cancellation,
    on_progress: Box<dyn FnMut(&Progress) + Send + 'a>,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The time since planning began.
    pub elapsed: Duration,
    /// Attempts to refine an action.
    pub refinements: usize,
    /// Times that the search began again.
    pub restarts: usize,
    /// The most moves in any partial plan. A pick with its placement is one move.
    pub deepest: usize,
}

/// Planning ended without a plan.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", self.reason())]
pub struct NoPlan(Box<Plan>);

impl<'a> Planner<'a> {
    /// The time limit of a new planner.
    pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);

    /// A planner with seed 0 and the default time limit.
    pub fn new() -> Self {
        Self {
            seed: 0,
            time_limit: Self::DEFAULT_TIME_LIMIT,
            cancellation: Cancellation::new(),
            on_progress: Box::new(|_| {}),
        }
    }

    /// Sets the seed of every random choice.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how long to search before giving up. [`Duration::MAX`] never does.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Stops planning once `cancellation` is thrown.
    pub fn cancellation(self, cancellation: &Cancellation) -> Self {
        Self { cancellation: cancellation.clone(), ..self }
    }

    /// Calls `callback` on the planning thread before each refinement, which can be thousands of times a second.
    pub fn on_progress(self, callback: impl FnMut(&Progress) + Send + 'a) -> Self {
        Self { on_progress: Box::new(callback), ..self }
    }

    /// A plan whose every motion is proved clear. It has no steps if the goal holds already.
    pub fn plan(&mut self, scene: &Scene) -> Result<Plan, NoPlan> {
        let _span = tracing::debug_span!("plan", seed = self.seed).entered();
        let began = Instant::now();
        let halt = || match () {
            () if self.cancellation.is_cancelled() => ControlFlow::Break(Status::Cancelled),
            () if began.elapsed() >= self.time_limit => ControlFlow::Break(Status::TimedOut),
            () => ControlFlow::Continue(()),
        };
        let is_halted = || halt().is_break();
        let mut domain = Manipulation::new(scene, &is_halted);
        let mut plan = Plan::new(scene.joints(), Vec::new());

        if let Some(reason) = domain.impossibility() {
            (plan.status, plan.reason) = (Status::Impossible, Some(reason));
        } else {
            let (outcome, work) = tampr_search::search(&mut domain, self.seed, |work| {
                let (refinements, restarts, deepest) = (work.refinements, work.restarts, work.deepest);
                (self.on_progress)(&Progress { elapsed: began.elapsed(), refinements, restarts, deepest });
                halt()
            });
            (plan.stats.refinements, plan.stats.restarts) = (work.refinements, work.restarts);
            match outcome {
                Ok(moves) => plan.steps = moves.into_iter().flatten().collect(),
                Err(status) => (plan.status, plan.reason) = (status, Some(self.reason(status, domain.difficulties()))),
            }
        }
        plan.stats.seconds = began.elapsed().as_secs_f64();
        if plan.status == Status::Solved { Ok(plan) } else { Err(NoPlan(Box::new(plan))) }
    }

    /// A short path from `start` to one of the `goals`, with every line of it proved clear. A joint without limits takes
    /// the short way round, so it may end whole turns away from its goal.
    pub fn path(
        &self,
        workspace: &Workspace,
        start: &[f64],
        goals: &[impl AsRef<[f64]>],
    ) -> Result<Vec<Vec<f64>>, NoPath> {
        let began = Instant::now();
        find_path(workspace, start, goals, self.seed, &|| {
            self.cancellation.is_cancelled() || began.elapsed() >= self.time_limit
        })
    }

    fn reason(&self, status: Status, difficulties: Vec<String>) -> String {
        let ending = match status {
            Status::Cancelled => "planning was cancelled".to_owned(),
            _ => format!("no plan was found within {} s", self.time_limit.as_secs_f64()),
        };
        if difficulties.is_empty() { ending } else { format!("{ending}: {}", difficulties.join("; ")) }
    }
}

impl Default for Planner<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl NoPlan {
    /// How planning ended. It is never [`Status::Solved`].
    pub fn status(&self) -> Status {
        self.0.status
    }

    /// Why, in words, with the most frequent causes of failure.
    pub fn reason(&self) -> &str {
        self.0.reason.as_deref().unwrap_or_default()
    }

    /// The outcome as a plan with no steps, for saving to a plan file.
    pub fn report(&self) -> &Plan {
        &self.0
    }
}
