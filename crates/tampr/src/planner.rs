mod braking;
mod draft;
mod mend;
mod opening;

use std::time::{Duration, Instant};

use tampr_actions::{Actions, Samplers, Timing};
use tampr_experience::Advice;
use tampr_planner::{Improvement, Search, Solution, Teamwork};
use tampr_scene::Query;

use crate::{
    Cancellation, Cause, CauseKind, Experience, Motion, NoPath, Plan, Scene, Segment, Situation, Status, Step,
    Workspace,
};

use draft::{Draft, noting};
pub(crate) use mend::Remainder;

const MAX_THREADS: usize = 256;

/// Finds plans. The same scene and seed give the same plan; the clock only decides when to give up.
#[must_use]
pub struct Planner<'a> {
    pub(crate) seed: u64,
    time_limit: Duration,
    time_spent: Duration,
    threads: usize,
    persists: bool,
    timing: Timing,
    samplers: Samplers,
    experience: Option<&'a Experience>,
    improvement: Duration,
    cost: Box<dyn Fn(&Step) -> f64 + Send + Sync + 'a>,
    pub(crate) cancellation: Cancellation,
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
            time_spent: Duration::ZERO,
            threads: 1,
            persists: false,
            timing: Timing::Flowing,
            samplers: Samplers::new(),
            experience: None,
            improvement: Duration::ZERO,
            cost: Box::new(|step| step.trajectory.duration()),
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

    /// Counts time that has gone already, such as on loading the scene, against the time limit of each search.
    pub fn time_spent(self, time_spent: Duration) -> Self {
        Self { time_spent, ..self }
    }

    /// Uses up to this many threads; 1 by default. The first plan is the same on any number.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, MAX_THREADS), ..self }
    }

    /// Searches until the time limit, even after much sampling has found no way to do something that the goal needs.
    pub fn persist(self, persists: bool) -> Self {
        Self { persists, ..self }
    }

    /// Gives proved paths with no trajectories, which is quicker: for use inside a larger search, or with a timer of your own.
    pub fn paths_only(self, is_wanted: bool) -> Self {
        Self { timing: if is_wanted { Timing::PathsOnly } else { Timing::Flowing }, ..self }
    }

    /// Gives one of the actions of the scene's domain a motion. `sampler` proposes segments, and is asked again if the robot
    /// cannot follow them or it gives none. The planner moves what is in their way, and proves and times them.
    pub fn action(
        mut self,
        name: &str,
        sampler: impl Fn(&mut Situation) -> Option<Vec<Segment>> + Send + Sync + 'static,
    ) -> Self {
        self.samplers.insert(name.to_lowercase(), std::sync::Arc::new(sampler));
        self
    }

    /// Tries what worked before first. Experience of another robot is passed over: [`Experience::check`] tells.
    pub fn experience(self, experience: impl Into<Option<&'a Experience>>) -> Self {
        Self { experience: experience.into(), ..self }
    }

    /// Spends this long after the first plan on lowering its cost. Cancelling then returns the best plan so far.
    pub fn improve(self, improvement: Duration) -> Self {
        Self { improvement, ..self }
    }

    /// Sets what to lower: a plan's cost is the sum of this, which must not be negative, over its steps. By default it is
    /// the time that a step's motion takes.
    pub fn cost(self, cost: impl Fn(&Step) -> f64 + Send + Sync + 'a) -> Self {
        Self { cost: Box::new(cost), ..self }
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
        let is_open = Draft::is_open(scene);
        noting(
            scene,
            if is_open { self.search(scene) } else { self.complete(scene, Draft::new(scene), Instant::now()) },
        )
    }

    /// The same, for a robot that is at rest and in the clear.
    fn search(&mut self, scene: &Scene) -> Result<Plan, NoPlan> {
        let _span = tracing::debug_span!("plan", seed = self.seed).entered();
        let began = Instant::now();
        if let Some(name) = self.samplers.keys().find(|name| !scene.rule_names.contains(name)) {
            let message = tampr_scene::unknown("action", name, scene.rule_names.iter().map(String::as_str));
            let mut plan =
                Plan::unsolved(scene.joints(), Status::Stuck, vec![Cause::new(CauseKind::Other, message.clone())]);
            plan.reason = Some(format!("a sampler is given, but {message}"));
            return Err(NoPlan(Box::new(plan)));
        }
        let (cancellation, time_limit) = (&self.cancellation, self.time_left());
        let halt = || {
            if cancellation.is_cancelled() {
                Some(Status::Cancelled)
            } else {
                (began.elapsed() >= time_limit).then_some(Status::TimedOut)
            }
        };
        let (actions, advice) = (&Actions::with_samplers(&self.samplers), Advice::new(self.experience, scene.robot()));
        let on_progress = |work: &tampr_planner::Progress| {
            let (refinements, restarts, deepest) = (work.refinements, work.restarts, work.deepest);
            (self.on_progress)(&Progress { elapsed: began.elapsed(), refinements, restarts, deepest });
        };
        let (seed, persists) = (self.seed, self.persists);
        let (mut plan, solution) = if scene.arms.is_empty() {
            Search {
                seed,
                threads: self.threads,
                persists,
                // A plan is improved by the cost of its trajectories.
                timing: if self.improvement.is_zero() { self.timing } else { Timing::Flowing },
                actions,
                advisor: self.experience.and(Some(&advice)),
                without: None,
                halt: &halt,
            }
            .solve(scene, on_progress)
        } else {
            let advice = Vec::from_iter((0..scene.arms.len()).map(|arm| advice.for_arm(arm)));
            let advisors = &Vec::from_iter(advice.iter().filter(|_| self.experience.is_some()).map(|it| it as _));
            (Teamwork { seed, persists, actions, advisors, halt: &halt }.run(scene, on_progress), Solution::default())
        };
        plan.reason = self.reason(&plan);
        if plan.status == Status::Solved && !self.improvement.is_zero() {
            self.improve_on(&mut plan, (scene, actions), &solution);
        }
        if self.timing == Timing::PathsOnly
            && let Ok(in_turn) = plan.one_at_a_time()
        {
            (plan.steps, plan.schedule) = (in_turn.steps, Vec::new());
        }
        if self.timing == Timing::PathsOnly {
            plan.steps.iter_mut().chain(&mut plan.partial).for_each(|step| step.trajectory = Default::default());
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
        self.query(workspace, |query| query.path(start, goals))
    }

    /// Like [`path`](Self::path), but the path is chosen to be quick to follow, and comes with a smooth trajectory that
    /// is proved clear too.
    pub fn motion(&self, workspace: &Workspace, start: &[f64], goals: &[impl AsRef<[f64]>]) -> Result<Motion, NoPath> {
        self.query(workspace, |query| query.motion(start, goals))
    }

    fn query<T>(&self, workspace: &Workspace, ask: impl FnOnce(Query) -> T) -> T {
        let began = Instant::now();
        let library = self.experience.filter(|it| it.check(workspace.robot).is_ok()).and_then(Experience::library);
        let is_halted = &|| self.cancellation.is_cancelled() || began.elapsed() >= self.time_left();
        ask(Query { workspace, seed: self.seed, library, is_halted })
    }

    fn time_left(&self) -> Duration {
        self.time_limit.saturating_sub(self.time_spent)
    }

    /// Each thread searches on its own, and the cheapest result wins.
    fn improve_on(&self, plan: &mut Plan, (scene, actions): (&Scene, &Actions), solution: &Solution) {
        let (began, Self { seed, cancellation, improvement, cost, .. }) = (Instant::now(), self);
        let is_halted = &|| cancellation.is_cancelled() || began.elapsed() >= *improvement;
        let run = |thread: usize| {
            let seed = seed.wrapping_add((thread as u64) << 32);
            if scene.arms.is_empty() {
                let (price, steps) =
                    Improvement { seed, cost, policy: Improvement::POLICY, is_halted }.run(scene, actions, solution);
                return (price, (steps, Vec::new()));
            }
            let halt = &|| is_halted().then_some(Status::TimedOut);
            let best =
                Teamwork { seed, persists: false, actions, advisors: &[], halt }.improve(scene, plan.clone(), cost);
            (best.steps.iter().map(cost).sum(), (best.steps, best.schedule))
        };
        (plan.steps, plan.schedule) = std::thread::scope(|scope| {
            let others: Vec<_> = (1..self.threads)
                .filter_map(|thread| std::thread::Builder::new().spawn_scoped(scope, move || run(thread)).ok())
                .collect();
            let own = run(0);
            let others =
                others.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            others.fold(own, |best, other| if other.0 < best.0 { other } else { best }).1
        });
    }

    fn reason(&self, plan: &Plan) -> Option<String> {
        let ending = match plan.status {
            Status::Solved => return None,
            Status::Impossible => "the goal can never hold".to_owned(),
            Status::Stuck => "the search is stuck, though a plan may yet exist".to_owned(),
            Status::Cancelled => "planning was cancelled".to_owned(),
            _ => format!("time ran out after {} s, and a plan may yet exist", self.time_limit.as_secs_f64()),
        };
        let causes: Vec<&str> = plan.causes.iter().map(|cause| cause.message.as_str()).collect();
        Some(match &causes[..] {
            [] => ending,
            causes => format!("{ending}: {}", causes.join("; ")),
        })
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

    /// The same causes as facts: the bodies, the region and the place.
    pub fn causes(&self) -> &[Cause] {
        &self.0.causes
    }

    /// The proved steps that led nearest to the goal.
    pub fn partial(&self) -> &[Step] {
        &self.0.partial
    }

    /// The outcome as a plan with no steps, for saving to a plan file.
    pub fn report(&self) -> &Plan {
        &self.0
    }
}
