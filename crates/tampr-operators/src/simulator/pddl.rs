//! A PDDL or PPDDL domain as a hidden world.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use tampr_pddl::{Domain, Fact, Formula, Step};

use super::initial::Initial;
use super::ppddl::{self, Lottery, outcome_at};
use crate::world::{State, World};
use crate::{Error, Fault, Model, Rng, Simulator, Skills, Vocabulary};

/// Where actions are chancy, a problem is solved if one of this many attempts reaches its goal.
const ATTEMPTS: u64 = 5;
/// An attempt may be surprised this often.
const REPLANS: usize = 50;

/// Acts out a domain. Its episodes take its problems in turn, and ignore their goals.
#[derive(Clone)]
pub struct PddlSimulator {
    vocabulary: Vocabulary,
    rules: Arc<(Domain, Vec<Lottery>)>,
    problems: Vec<Arc<Start>>,
    episode: Option<(Arc<World>, State)>,
    rng: Rng,
}

struct Start {
    world: Arc<World>,
    /// Every fact that may hold at the start.
    facts: Vec<Fact>,
    initial: Initial,
    goal: Formula,
}

impl PddlSimulator {
    /// Reads the text of a domain. It needs a problem before it can start an episode.
    pub fn new(domain: &str) -> Result<Self, tampr_pddl::Error> {
        let (vocabulary, rules) = (Vocabulary::parse(domain)?, Arc::new(ppddl::domain(domain)?));
        Ok(Self { vocabulary, rules, problems: Vec::new(), episode: None, rng: Rng::seed_from_u64(0) })
    }

    /// Reads the text of a problem. What its `:init` leaves to chance is drawn anew for each episode.
    pub fn add_problem(&mut self, text: &str) -> Result<(), tampr_pddl::Error> {
        let (problem, initial) = ppddl::problem(self.vocabulary.domain(), text)?;
        let world = World::new(&self.vocabulary, problem.objects);
        // Rules that are too large to evaluate are refused now, and not in the middle of learning.
        world
            .state(problem.initial.clone())
            .map_err(|error| tampr_pddl::Error { message: error.to_string(), offset: 0 })?;
        self.problems.push(Arc::new(Start { world, facts: problem.initial, initial, goal: problem.goal }));
        Ok(())
    }

    /// All that a learner may know of the domain.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// A copy in the same state, whose chances are drawn from this seed.
    pub fn with_luck(&self, seed: u64) -> Self {
        Self { rng: Rng::seed_from_u64(seed), ..self.clone() }
    }

    /// Whether the domain has no `probabilistic` effect.
    pub fn is_deterministic(&self) -> bool {
        self.rules.1.is_empty()
    }

    /// The share of the problems that planning with `model` solves here, from 0 to 1.
    ///
    /// In a deterministic domain the first plan must work. In a chancy one, one of five attempts must, each of which may
    /// replan.
    pub fn score(&self, model: &Model) -> Result<f64, Error> {
        let (attempts, replans) = if self.is_deterministic() { (1, 0) } else { (ATTEMPTS, REPLANS) };
        // Giving up on a failing action would find by trial what the model should have known.
        let mut skills = Skills::from_model(model).replans(replans).tries(usize::MAX);
        let (mut simulator, count, mut solved) = (self.clone(), self.problems.len() as u64, 0);
        for (start, number) in self.problems.iter().zip(0..) {
            for attempt in 0..attempts {
                simulator.reset(number + attempt * count)?;
                let execution = skills.pursue(&mut simulator, start.world.objects.clone(), &start.goal)?;
                solved += u32::from(execution.is_achieved);
                if execution.is_achieved || execution.actions.is_empty() {
                    break;
                }
            }
        }
        Ok(f64::from(solved) / count.max(1) as f64)
    }

    fn episode(&self) -> Result<&(Arc<World>, State), Fault> {
        Ok(self.episode.as_ref().ok_or("the simulator has not been reset")?)
    }
}

impl Simulator for PddlSimulator {
    fn reset(&mut self, seed: u64) -> Result<(), Fault> {
        let number = seed.checked_rem(self.problems.len() as u64).ok_or("the simulator has no problem")?;
        let start = &self.problems[number as usize];
        let mut facts = Vec::new();
        self.rng = Rng::seed_from_u64(seed);
        start.initial.draw(&start.facts, &mut self.rng, &mut facts);
        self.episode = Some((start.world.clone(), start.world.state(facts)?));
        Ok(())
    }

    fn objects(&mut self) -> Result<Vec<(String, String)>, Fault> {
        let (objects, types) = (&self.episode()?.0.objects, self.vocabulary.type_names());
        Ok(objects.iter().map(|object| (object.name.clone(), types[object.kind].clone())).collect())
    }

    fn facts(&mut self) -> Result<Vec<String>, Fault> {
        self.episode().map(|(world, state)| world.texts(state.facts()))
    }

    fn act(&mut self, step: &Step) -> Result<(), Fault> {
        let ((world, state), (domain, lotteries)) = (self.episode()?.clone(), &*self.rules);
        let (call, mut problem) = (world.call(domain, step)?, world.problem(state.facts()));
        for Lottery { outcomes, .. } in lotteries.iter().filter(|lottery| lottery.action == call.action) {
            let Some(&(first, _)) = outcomes.first() else { continue };
            for binding in world.bindings(&domain.predicates[first].parameters) {
                let drawn = outcome_at(outcomes, self.rng.random());
                problem.initial.extend(drawn.map(|&predicate| Fact::new(predicate, &binding)));
            }
        }
        if let Some(mut facts) = problem.after(domain, call.action, &call.arguments).map_err(Error::from)? {
            facts.retain(|fact| fact.predicate < self.vocabulary.domain().predicates.len());
            self.episode = Some((world, State::new(facts)));
        }
        Ok(())
    }

    fn fork(&self, seed: u64) -> Result<Box<dyn Simulator>, Fault> {
        Ok(Box::new(self.with_luck(seed)))
    }
}
