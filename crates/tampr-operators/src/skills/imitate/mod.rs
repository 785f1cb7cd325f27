//! Learns a policy from a few demonstrations, after logical program policies (Silver, Allen, Lew, Kaelbling and
//! Tenenbaum, AAAI 2020).
//!
//! `program` is the language of rules, and `grammar` lists its tests. `evidence` weighs a list of rules by its prior and
//! its likelihood, `practice` picks the list that also works from other `starts`, and `wording` makes it text.

mod evidence;
mod grammar;
mod practice;
mod program;
mod starts;
mod wording;

use std::sync::Arc;

use evidence::Evidence;
pub(super) use program::{Rule, choose};
use tampr_pddl::{Formula, Plan, Problem};

use super::{Body, Skills};
use crate::text::call;
use crate::world::{Binding, Call, State, Transition, World};
use crate::{Error, Learner, Vocabulary, log};

/// Learning takes longer than in proportion to the steps that are shown.
const MAX_SHOWN_STEPS: usize = 2_000;

/// Something that a policy is to imitate. [`Skills::plan_demonstration`] and [`Skills::log_demonstrations`] make them.
#[derive(Clone)]
pub struct Demonstration {
    world: Arc<World>,
    /// The state before each call, and the last. They have the goal's facts, if there was a goal.
    states: Vec<State>,
    calls: Vec<Call>,
}

/// A policy that was learned from demonstrations. [`Skills::register_rules`] takes it back.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LearnedPolicy {
    /// The text of its skill's `(:action …)`.
    pub operator: String,
    /// The text of its rules.
    pub rules: String,
    /// The share of its practice runs that ended well, from 0 to 1. With no goal, a run must end as its demonstration did.
    pub success: f64,
}

impl Skills {
    /// A plan for a problem, as a demonstration. For a habit that no goal states, the problem's goal is `(and)`.
    pub fn plan_demonstration(&self, problem: &Problem, plan: &Plan) -> Result<Demonstration, Error> {
        plan.validate(&self.domain, problem).map_err(|violation| Error::Input(violation.to_string()))?;
        if !self.goal_facts(&problem.goal).is_empty() && !is_conjunction(&problem.goal) {
            return Err(Error::Input("a policy sees only the plain facts of a goal, and this one has more".to_owned()));
        }
        let (world, start) = self.start_of(problem)?;
        let mut shown = Demonstration { states: vec![start], calls: Vec::new(), world };
        for step in &plan.steps {
            let call = shown.world.call(&self.domain, step).map_err(Error::Input)?;
            shown.states.extend(shown.world.after(&self.domain, &shown.states[shown.calls.len()], &call)?);
            shown.calls.push(call);
        }
        Ok(shown)
    }

    /// A demonstration for each episode of a log. The `(goal-P …)` facts of an episode's first state are its goal.
    pub fn log_demonstrations(&self, text: &str) -> Result<Vec<Demonstration>, Error> {
        let transitions = log::read(&self.vocabulary, text)?;
        let episode = |transitions: &[Transition]| {
            let Transition { world, before, .. } = &transitions[0];
            let goal = Vec::from_iter(self.vocabulary.twins().flat_map(|[_, twin]| before.of(twin)).cloned());
            let mut shown = Demonstration { world: Arc::clone(world), states: vec![before.clone()], calls: Vec::new() };
            // A try that changed nothing is not worth imitating.
            for Transition { call, after, .. } in transitions {
                let (before, after) = (&shown.states[shown.calls.len()], State::new([after.facts(), &goal].concat()));
                if *before != after {
                    let step = world.step(&self.domain, call);
                    let refusal =
                        || Error::Input(format!("the log has {step} in a state where its operator does not apply"));
                    world.after(&self.domain, before, call)?.ok_or_else(refusal)?;
                    shown.states.push(after);
                    shown.calls.push(call.clone());
                }
            }
            Ok(shown)
        };
        transitions.chunk_by(|first, next| Arc::ptr_eq(&first.world, &next.world)).map(episode).collect()
    }

    /// Learns rules that do as the demonstrations do, and adds them as a skill with no parameters and a learned operator.
    pub fn imitate(&mut self, name: &str, demonstrations: &[Demonstration]) -> Result<LearnedPolicy, Error> {
        let episodes = Vec::from_iter(demonstrations.iter().filter(|it| !it.calls.is_empty()).cloned());
        if !(1..=MAX_SHOWN_STEPS).contains(&episodes.iter().map(|episode| episode.calls.len()).sum()) {
            return Err(Error::Input(format!("the demonstrations must have from 1 to {MAX_SHOWN_STEPS} steps in all")));
        } else if episodes.iter().any(|episode| !episode.world.vocabulary.is(&self.vocabulary)) {
            return Err(Error::Input("a demonstration was made by another set of skills".to_owned()));
        }
        let signature = call(":action", [name, ":parameters ()"]);
        self.extended(&signature)
            .map_err(|error| Error::Input(format!("a skill cannot be named `{name}`: {error}")))?;
        let actions = self.callable();
        let starts = starts::varied(&self.domain, &actions, &episodes)?;
        let evidence = Evidence::new(&self.domain, &actions, &episodes, &starts)?;
        let (rules, success) = practice::best_policy(&self.domain, &evidence, &episodes, starts)?;
        if rules.is_empty() {
            return Err(Error::Input(
                "no rule accounts for the demonstrations: show more, or add predicates".to_owned(),
            ));
        }
        let operator = operator(&Vocabulary::parse(&self.vocabulary.define("", &signature))?, &episodes)?;
        let policy = LearnedPolicy { operator, rules: wording::write(&self.domain, &rules), success };
        self.add(self.extended(&policy.operator)?, Body::Rules(rules));
        Ok(policy)
    }

    /// Adds a skill whose policy is the text of some rules, as [`imitate`](Self::imitate) writes them.
    pub fn register_rules(&mut self, operator: &str, rules: &str) -> Result<(), Error> {
        let domain = self.extended(operator).map_err(|error| Error::Input(format!("in the operator: {error}")))?;
        if !domain.actions[self.bodies.len()].parameters.is_empty() {
            return Err(Error::Input("rules choose their own objects, so their operator has no parameters".to_owned()));
        }
        self.add(domain, Body::Rules(wording::read(&self.domain, &self.callable(), rules)?));
        Ok(())
    }

    /// The steps that a skill's rules take from a problem's start, with no search. There are none if the rules go round
    /// in circles or stop short of the goal.
    pub fn follow(&self, name: &str, problem: &Problem) -> Result<Option<Plan>, Error> {
        let (_, rules) = self.with_rules(name)?;
        let ((world, mut state), mut steps) = (self.start_of(problem)?, Vec::new());
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(call) = choose(rules, &self.domain, &world, &state)? {
            if !seen.insert(state.clone()) || steps.len() == super::MAX_POLICY_STEPS {
                return Ok(None);
            }
            steps.push(world.step(&self.domain, &call));
            state = world.after(&self.domain, &state, &call)?.unwrap_or(state);
        }
        let end = Problem { goal: problem.goal.clone(), ..world.problem(state.facts()) };
        Ok(Plan { steps: Vec::new() }.validate(&self.domain, &end).is_ok().then_some(Plan { steps }))
    }

    pub(super) fn with_rules(&self, name: &str) -> Result<(usize, &[Rule]), Error> {
        let skill = self.named(name)?;
        match &self.bodies[skill] {
            Body::Rules(rules) => Ok((skill, rules)),
            _ => Err(Error::Input(format!("the skill `{name}` has no rules to follow"))),
        }
    }

    /// The skills that rules may call.
    fn callable(&self) -> Vec<usize> {
        (0..self.bodies.len()).filter(|&skill| !matches!(self.bodies[skill], Body::Rules(_))).collect()
    }

    fn start_of(&self, problem: &Problem) -> Result<(Arc<World>, State), Error> {
        problem.check(&self.domain).map_err(Error::Input)?;
        let problem = self.with_goal_facts(problem);
        let world = World::new(&self.vocabulary, problem.objects);
        Ok((Arc::clone(&world), world.state(problem.initial)?))
    }
}

/// The rule learner finds the operator of the `vocabulary`'s one action. It leads from each state that was shown to the
/// last of its demonstration.
fn operator(vocabulary: &Vocabulary, episodes: &[Demonstration]) -> Result<String, Error> {
    let mut learner = Learner::new(vocabulary)?;
    for Demonstration { world, states, calls } in episodes {
        let world = World::new(vocabulary, world.objects.clone());
        for before in &states[..calls.len()] {
            let (world, call) = (Arc::clone(&world), Call { action: 0, arguments: Binding::new() });
            learner.record(Transition { world, before: before.clone(), call, after: states[calls.len()].clone() });
        }
    }
    Ok(super::lift::operator_text(&mut learner))
}

fn is_conjunction(goal: &Formula) -> bool {
    if let Formula::And(parts) = goal { parts.iter().all(is_conjunction) } else { matches!(goal, Formula::Atom(_)) }
}
