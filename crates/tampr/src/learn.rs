//! Training a [`Guide`] or [`Contexts`] on scenes. This needs the cargo feature `learn`; using what comes of it does not.

mod vetting;

use std::time::{Duration, Instant};

use rayon::prelude::*;
use tampr_actions::Actions;
use tampr_experience::{Advice, Notes};
use tampr_learning::networks::{Selector, Training};
use tampr_planner::Search;

use crate::{Cancellation, Contexts, Experience, Guide, InputError, NoPlan, Plan, Planner, Scene, Status};

pub use vetting::Verdict;

/// Each scene is solved this often, for a guide to learn from.
const ATTEMPTS: u64 = 4;
/// What a plan is worth, before the seconds that it takes to execute and the price of planning.
const REWARD: f64 = 1000.0;

/// Trains on every core. Scenes that are not solved in time are left out.
#[must_use]
pub struct Trainer<'a> {
    seed: u64,
    time_limit: Duration,
    steps: usize,
    price: f64,
    experience: Option<&'a Experience>,
    cancellation: Cancellation,
    on_event: Box<dyn Fn(Event) + Sync + 'a>,
}

/// How far training has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The scene with this index has been solved.
    Solved(usize),
    /// The scene with this index has no plan to learn from.
    LeftOut(usize),
    /// One more step has been taken for the network of this name, with this loss.
    Trained(&'static str, f32),
}

impl<'a> Trainer<'a> {
    /// The steps that each network is trained for, unless that is set.
    pub const DEFAULT_STEPS: usize = 1500;
    /// The price of a second of planning, in seconds of execution, unless that is set.
    pub const DEFAULT_PRICE: f64 = 10_000.0;
    /// The highest price.
    pub const MAX_PRICE: f64 = 1e9;

    /// A trainer with seed 0 and the defaults.
    pub fn new() -> Self {
        Self {
            seed: 0,
            time_limit: Planner::DEFAULT_TIME_LIMIT,
            steps: Self::DEFAULT_STEPS,
            price: Self::DEFAULT_PRICE,
            experience: None,
            cancellation: Cancellation::new(),
            on_event: Box::new(|_| {}),
        }
    }

    /// Sets the seed of every random choice.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how long each search for a plan may take.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Sets how many batches each network learns from.
    pub fn steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }

    /// Sets what a second of planning costs in the [`objective`](Self::objective), in seconds of execution.
    pub fn price(self, price: f64) -> Self {
        Self { price, ..self }
    }

    /// Plans with this experience, and trains its guide further if it has one.
    pub fn experience(self, experience: impl Into<Option<&'a Experience>>) -> Self {
        Self { experience: experience.into(), ..self }
    }

    /// Fails soon after `cancellation` is thrown.
    pub fn cancellation(self, cancellation: &Cancellation) -> Self {
        Self { cancellation: cancellation.clone(), ..self }
    }

    /// Calls `callback`, from any thread, as the work goes on.
    pub fn on_event(self, callback: impl Fn(Event) + Sync + 'a) -> Self {
        Self { on_event: Box::new(callback), ..self }
    }

    /// Learns from the planner's own plans for these scenes, which may have different robots.
    pub fn guide(&self, scenes: &[&Scene]) -> Result<Guide, InputError> {
        let notes = self.collect(scenes, |scene| self.study(scene))?.into_iter().flatten();
        let notes = Vec::from_iter(notes);
        let known = self.experience.and_then(|experience| experience.guide.clone());
        let mut guide = known.unwrap_or_default();
        guide.fit(&notes, (self.seed, self.steps), &mut |name, loss| self.stepped(name, loss));
        if guide.is_empty() {
            return Err(InputError::new("these scenes left no choice to learn from"));
        }
        self.unless_cancelled(guide)
    }

    /// Plans each scene in every context, and learns to choose the one with the best [`objective`](Self::objective).
    /// That is timed, so two runs may differ.
    pub fn contexts(&self, scenes: &[&Scene]) -> Result<Contexts, InputError> {
        if !(0.0..=Self::MAX_PRICE).contains(&self.price) {
            return Err(InputError::new(format!("the price of planning must be from 0 to {:e}", Self::MAX_PRICE)));
        }
        let base = self.experience.cloned().unwrap_or_default();
        let fixed =
            Vec::from_iter((0..Contexts::COUNT).map(|context| base.clone().and(Contexts::Fixed(context).into())));
        let tasks = self.collect(scenes, |scene| {
            let planner =
                || Planner::new().seed(self.seed).time_limit(self.time_limit).cancellation(&self.cancellation);
            let outcomes = Vec::from_iter(fixed.iter().map(|context| planner().experience(context).plan(scene)));
            let scores = outcomes.iter().map(|outcome| self.objective(outcome.as_ref().unwrap_or_else(NoPlan::report)));
            outcomes
                .iter()
                .any(Result::is_ok)
                .then(|| (Contexts::features(scene), scores.map(|it| it as f32).collect()))
        })?;
        let on_step = &mut |loss| self.stepped("selector", loss);
        let selector = Selector::train(&tasks, Training { seed: self.seed, steps: self.steps, on_step });
        self.unless_cancelled(Contexts::Selected(selector.map_err(InputError::new)?))
    }

    /// 1,000 for a solved plan, less the seconds that it takes to execute, less the price of planning it.
    pub fn objective(&self, plan: &Plan) -> f64 {
        REWARD * f64::from(plan.status == Status::Solved) - plan.duration() - self.price * plan.stats.seconds
    }

    fn collect<T: Send>(
        &self,
        scenes: &[&Scene],
        lesson: impl Fn(&Scene) -> Option<T> + Sync,
    ) -> Result<Vec<T>, InputError> {
        if self.steps == 0 {
            return Err(InputError::new("training needs at least one step"));
        }
        scenes.iter().try_for_each(|scene| self.experience.map_or(Ok(()), |known| known.check(scene.robot())))?;
        let lessons = scenes.par_iter().enumerate().filter(|_| !self.cancellation.is_cancelled());
        let lessons = lessons.filter_map(|(index, scene)| {
            let lesson = lesson(scene);
            (self.on_event)(if lesson.is_some() { Event::Solved(index) } else { Event::LeftOut(index) });
            lesson
        });
        Some(self.unless_cancelled(lessons.collect::<Vec<T>>())?)
            .filter(|lessons| !lessons.is_empty())
            .ok_or_else(|| InputError::new("no scene was solved, so there is nothing to learn from"))
    }

    fn study(&self, scene: &Scene) -> Option<Vec<Notes>> {
        let attempt = |number: u64| {
            let (began, seed) = (Instant::now(), self.seed.wrapping_add(number));
            let halt =
                || (self.cancellation.is_cancelled() || began.elapsed() >= self.time_limit).then_some(Status::TimedOut);
            let (actions, advice) = (&Actions::default(), Advice::new(self.experience, scene.robot()).studying());
            let search = Search {
                seed,
                threads: 1,
                persists: false,
                timing: tampr_actions::Timing::PathsOnly,
                actions,
                advisor: Some(&advice),
                without: None,
                halt: &halt,
            };
            (search.run(scene, |_| {}).status == Status::Solved).then(|| advice.into_notes())
        };
        Some(Vec::from_iter((0..ATTEMPTS).map_while(attempt))).filter(|notes| !notes.is_empty())
    }

    fn stepped(&self, network: &'static str, loss: f32) -> bool {
        (self.on_event)(Event::Trained(network, loss));
        !self.cancellation.is_cancelled()
    }

    fn unless_cancelled<T>(&self, result: T) -> Result<T, InputError> {
        if self.cancellation.is_cancelled() { Err(InputError::new("training was cancelled")) } else { Ok(result) }
    }
}

impl Default for Trainer<'_> {
    fn default() -> Self {
        Self::new()
    }
}
