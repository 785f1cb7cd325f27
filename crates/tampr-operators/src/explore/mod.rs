//! Chooses what to try next. Each strategy gives a short plan, which is followed for as long as it goes as predicted.

mod doubts;
mod glib;
mod goals;
mod oracle;

use std::collections::VecDeque;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use crate::world::{Call, State, Transition, World};
use crate::{Error, Learner, Model, Rng, Simulator, Vocabulary};
use glib::Glib;

/// A way to choose actions. All but the first are published ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Goal babbling that sets itself the goal and action about which its operators are likeliest to be wrong.
    #[default]
    Doubt,
    /// GLIB-L: novel pairs of an action and a lifted goal of up to two atoms.
    GlibL,
    /// GLIB-G: novel pairs of a ground action and a fact.
    GlibG,
    /// Action babbling: any ground action, at random.
    Babbling,
    /// Looks ahead in [forks](Simulator::fork) of the simulator for the nearest mistake of the model.
    Oracle,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: [Self; 5] = [Self::Doubt, Self::GlibL, Self::GlibG, Self::Babbling, Self::Oracle];

    /// Its name in commands and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Doubt => "doubt",
            Self::GlibL => "glib-l",
            Self::GlibG => "glib-g",
            Self::Babbling => "babbling",
            Self::Oracle => "oracle",
        }
    }
}

impl std::str::FromStr for Strategy {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|strategy| strategy.name() == name);
        known.ok_or_else(|| format!("expected one of the strategies {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// Acts in a simulator in order to learn. The same seed and simulator give the same actions.
#[must_use]
pub struct Explorer {
    learner: Learner,
    strategy: Strategy,
    episode_length: usize,
    rng: Rng,
    /// The seed of the next episode.
    next_episode: u64,
    moment: Option<Moment>,
    plan: VecDeque<Call>,
    glib: Glib,
    is_cancelled: Box<dyn Fn() -> bool + Send + Sync>,
}

/// Where an episode stands.
struct Moment {
    world: Arc<World>,
    state: State,
    steps_left: usize,
}

/// A model's score against the number of interactions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// The first score, and each change of it, with the interactions until then.
    pub points: Vec<(usize, f64)>,
}

impl Curve {
    /// The interactions after which the score was 1 and stayed there, if it ended there.
    pub fn mastery(&self) -> Option<usize> {
        self.points.last().filter(|(_, score)| *score >= 1.0).map(|(interactions, _)| *interactions)
    }
}

impl Explorer {
    /// The steps in an episode of a new explorer.
    pub const DEFAULT_EPISODE_LENGTH: usize = 25;

    /// An explorer that knows nothing, with seed 0 and the default strategy. It fails as [`Learner::new`] does.
    pub fn new(vocabulary: &Vocabulary) -> Result<Self, Error> {
        let explorer = Self {
            learner: Learner::new(vocabulary)?,
            strategy: Strategy::default(),
            episode_length: Self::DEFAULT_EPISODE_LENGTH,
            rng: Rng::seed_from_u64(0),
            next_episode: 0,
            moment: None,
            plan: VecDeque::new(),
            glib: Glib::default(),
            is_cancelled: Box::new(|| false),
        };
        Ok(explorer.seed(0))
    }

    /// Sets the seed of every random choice, and of the episodes.
    pub fn seed(self, seed: u64) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        Self { next_episode: rng.random::<u32>().into(), rng, ..self }
    }

    /// Sets how actions are chosen.
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// Sets how many steps are taken before the simulator is reset. A world with dead ends wants few.
    pub fn episode_length(self, steps: usize) -> Self {
        Self { episode_length: steps.max(1), ..self }
    }

    /// Makes [`run`](Self::run) end early, with what it has, once `is_cancelled` returns true.
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { is_cancelled: Box::new(is_cancelled), ..self }
    }

    /// What has been learned. Transitions that it is given by other means guide the exploration too.
    pub fn learner(&mut self) -> &mut Learner {
        &mut self.learner
    }

    /// One interaction. Nothing else may act in the simulator between the steps of an episode.
    pub fn step(&mut self, simulator: &mut dyn Simulator) -> Result<(), Error> {
        let moment = match self.moment.take().filter(|moment| moment.steps_left > 0) {
            Some(moment) => moment,
            None => self.start_episode(simulator)?,
        };
        if self.plan.is_empty() {
            let (learner, rng) = (&mut self.learner, &mut self.rng);
            self.plan = VecDeque::from(match self.strategy {
                Strategy::Doubt => doubts::plan(learner, &moment, rng),
                Strategy::GlibL => self.glib.plan_lifted(learner.model(), &moment, rng),
                Strategy::GlibG => self.glib.plan_ground(learner.model(), &moment, rng),
                Strategy::Babbling => Vec::new(),
                Strategy::Oracle => oracle::plan(learner.model(), simulator, &moment, rng)?,
            });
        }
        let Moment { world, state: before, steps_left } = moment;
        let call = self.plan.pop_front().or_else(|| world.random_call(&mut self.rng));
        let call = call.ok_or_else(|| Error::Input("no action has objects for all of its parameters".to_owned()))?;
        simulator.act(&world.step(world.vocabulary.domain(), &call))?;
        let after = world.observe(simulator)?;
        if !self.plan.is_empty() && world.after(self.learner.model().domain(), &before, &call)? != Some(after.clone()) {
            self.plan.clear();
        }
        self.moment = Some(Moment { world: Arc::clone(&world), state: after.clone(), steps_left: steps_left - 1 });
        let transition = Transition { world, before, call, after };
        if matches!(self.strategy, Strategy::GlibL | Strategy::GlibG) {
            self.glib.observe(&transition);
        }
        self.learner.record(transition);
        Ok(())
    }

    /// Takes this many steps from a new episode, and scores each model that would plan differently from the last.
    pub fn run(
        &mut self,
        simulator: &mut dyn Simulator,
        steps: usize,
        mut score: impl FnMut(&Model) -> Result<f64, Error>,
    ) -> Result<Curve, Error> {
        self.moment = None;
        let mut scored = self.learner.model().clone();
        let mut points = vec![(0, score(&scored)?)];
        for interactions in 1..=steps {
            if (self.is_cancelled)() {
                break;
            }
            self.step(simulator)?;
            if !self.learner.model().plans_like(&scored) {
                scored = self.learner.model().clone();
                points.push((interactions, score(&scored)?));
            }
        }
        points.dedup_by_key(|(_, score)| *score);
        Ok(Curve { points })
    }

    fn start_episode(&mut self, simulator: &mut dyn Simulator) -> Result<Moment, Error> {
        simulator.reset(self.next_episode)?;
        self.next_episode += 1;
        self.plan.clear();
        let world = World::named(self.learner.vocabulary(), &simulator.objects()?)?;
        Ok(Moment { state: world.observe(simulator)?, world, steps_left: self.episode_length })
    }
}

/// The calls that lead to a node of a search, whose `links` give each node's parent and the call from there.
fn path(links: &[Option<(usize, Call)>], node: usize) -> Vec<Call> {
    let chain = std::iter::successors(links[node].as_ref(), |(parent, _)| links[*parent].as_ref());
    let mut calls: Vec<Call> = chain.map(|(_, call)| call.clone()).collect();
    calls.reverse();
    calls
}
