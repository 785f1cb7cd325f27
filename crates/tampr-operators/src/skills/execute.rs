//! Plans, runs each skill's policy until its effects hold, and plans again when the world has other ideas.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tampr_pddl::sexpr::Sexpr;
use tampr_pddl::{Fact, Formula, Object, Plan, Problem, Step, Term};

use super::imitate::choose;
use super::{Body, MAX_POLICY_STEPS, Skills, Turn};
use crate::text::within;
use crate::world::{Call, State, World};
use crate::{Error, Simulator};

/// Policies call each other no deeper than this.
const MAX_DEPTH: usize = 64;

/// How the pursuit of a goal went.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Execution {
    /// Whether the goal holds now.
    pub is_achieved: bool,
    /// All that the simulator was asked to do.
    pub actions: Vec<Step>,
    /// How often a skill left another state than its operator said.
    pub surprises: usize,
}

struct Run<'a> {
    simulator: &'a mut dyn Simulator,
    world: Arc<World>,
    goal: &'a Formula,
    goal_facts: Vec<Fact>,
    /// What the simulator last showed, with the `goal_facts`.
    state: State,
    /// The skills whose policies are running.
    active: Vec<usize>,
    actions: Vec<Step>,
}

impl Skills {
    /// Acts until a goal holds, from the state that the simulator is in. The goal is a PDDL formula.
    pub fn achieve(&mut self, simulator: &mut dyn Simulator, goal: &str) -> Result<Execution, Error> {
        let world = World::named(&self.vocabulary, &simulator.objects()?)?;
        Sexpr::read(goal)?;
        let opening = format!("(define (problem goal) {} (:goal ", world.declaration());
        let problem = within(&opening, goal, "))", |text| Problem::parse(&self.domain, text))?;
        self.pursue(simulator, world.objects.clone(), &problem.goal)
    }

    /// Does what a skill's rules say until they stop, from the state that the simulator is in. This is for a habit, which
    /// has no goal. It counts as achieved unless the rules go round in circles.
    pub fn run(&mut self, simulator: &mut dyn Simulator, name: &str) -> Result<Execution, Error> {
        let skill = self.with_rules(name)?.0;
        let (world, goal) = (World::named(&self.vocabulary, &simulator.objects()?)?, Formula::And(Vec::new()));
        let mut run = Run::new(simulator, world, &goal, Vec::new())?;
        let (is_achieved, surprises) = self.obey(&mut run, skill)?;
        Ok(Execution { is_achieved, actions: run.actions, surprises })
    }

    pub(crate) fn pursue(
        &mut self,
        simulator: &mut dyn Simulator,
        objects: Vec<Object>,
        goal: &Formula,
    ) -> Result<Execution, Error> {
        let mut run = Run::new(simulator, World::new(&self.vocabulary, objects), goal, self.goal_facts(goal))?;
        let (mut steps, mut surprises) = (VecDeque::new(), 0);
        let (mut failures, mut avoided): (Vec<Call>, Vec<Call>) = Default::default();
        let is_achieved = loop {
            let problem = run.problem();
            let works = |steps: Vec<Step>| Plan { steps }.validate(&self.domain, &problem).is_ok();
            if works(Vec::new()) || surprises > self.replans {
                break works(Vec::new());
            }
            if !works(steps.iter().cloned().collect()) {
                let Some(plan) = self.plan_avoiding(&problem, &avoided) else { break false };
                steps = plan.steps.into();
            }
            while let Some(step) = steps.pop_front() {
                let (call, before) = (run.world.call(&self.domain, &step).map_err(Error::Input)?, run.state.clone());
                if self.perform(&mut run, &call)?.is_some_and(|expected| expected == run.state) {
                    failures.retain(|failure| *failure != call);
                    continue;
                }
                surprises += 1;
                failures.push(call.clone());
                if failures.iter().filter(|&failure| *failure == call).count() >= self.tries {
                    avoided.push(call);
                    steps.clear();
                } else if before == run.state {
                    steps.push_front(step);
                }
                break;
            }
        };
        Ok(Execution { is_achieved, actions: run.actions, surprises })
    }

    fn plan_avoiding(&self, problem: &Problem, avoided: &[Call]) -> Option<Plan> {
        if avoided.is_empty() {
            return self.plan(problem);
        }
        let mut domain = self.domain.clone();
        for (skill, action) in domain.actions.iter_mut().enumerate() {
            let other_than = |call: &Call| {
                let same = |(index, &object)| Formula::Equal(Term::Variable(index), Term::Object(object));
                Formula::And(call.arguments.iter().enumerate().map(same).collect()).negated()
            };
            let bans = avoided.iter().filter(|call| call.action == skill).map(other_than);
            // A sequence could hide a call that is to be avoided.
            let never = self.is_sequence(skill).then_some(Formula::Or(Vec::new()));
            action.precondition = Formula::And(bans.chain(never).chain([action.precondition.clone()]).collect());
        }
        Some(self.attempt(&domain, problem, super::EFFORT)?.plan)
    }

    /// Runs a skill. If its precondition held, and then its effects, this gives the state that its operator expected.
    fn perform(&mut self, run: &mut Run, call: &Call) -> Result<Option<State>, Error> {
        let Some(expected) = run.world.after(&self.domain, &run.state, call)? else { return Ok(None) };
        let (before, step) = (run.state.clone(), run.world.step(&self.domain, call));
        let is_done = |run: &Run| before.changes(&expected).all(|(fact, value)| run.state.holds(fact) == value);
        match self.bodies[call.action] {
            Body::Action => run.act(step)?,
            Body::Sequence(_) => {
                let mut parts = Vec::new();
                self.unfold(call.action, &call.arguments, &mut |action, arguments| {
                    parts.push(Call { action, arguments: arguments.into() });
                });
                for part in parts {
                    if self.perform(run, &part)?.is_none() {
                        break;
                    }
                }
            }
            Body::Rules(_) => _ = self.obey(run, call.action)?,
            Body::Policy(_) => {
                run.active.push(call.action);
                let mut steps = 0;
                while steps < MAX_POLICY_STEPS && !is_done(run) && self.take_turn(run, call, &step.arguments, steps)? {
                    steps += 1;
                }
                run.active.pop();
            }
        }
        Ok(is_done(run).then(|| expected.clone()))
    }

    /// Does what a skill's rules say. It tells whether they came to a stop, and how often a step surprised them. It gives
    /// up in a state that it has been in too often.
    fn obey(&mut self, run: &mut Run, skill: usize) -> Result<(bool, usize), Error> {
        let Body::Rules(rules) = &self.bodies[skill] else { return Ok((false, 0)) };
        let (rules, mut visits, mut surprises) = (rules.clone(), FxHashMap::<State, usize>::default(), 0);
        run.active.push(skill);
        let has_stopped = loop {
            let Some(call) = choose(&rules, &self.domain, &run.world, &run.state)? else { break true };
            let is_too_long = visits.len() == MAX_POLICY_STEPS;
            let visits = visits.entry(run.state.clone()).or_default();
            *visits += 1;
            if *visits > self.tries.min(MAX_POLICY_STEPS) || is_too_long || run.active.contains(&call.action) {
                break false;
            }
            surprises += usize::from(self.perform(run, &call)?.is_none_or(|expected| expected != run.state));
        };
        run.active.pop();
        Ok((has_stopped, surprises))
    }

    /// Whether the policy had a step, and any skill that it called did its part.
    fn take_turn(&mut self, run: &mut Run, call: &Call, arguments: &[String], steps: usize) -> Result<bool, Error> {
        let Body::Policy(policy) = &mut self.bodies[call.action] else { return Ok(false) };
        let facts = run.world.texts(run.state.facts());
        let Some(step) = policy(&Turn { arguments, facts: &facts, steps })? else { return Ok(false) };
        match self.named(&step.action) {
            Ok(_) if run.active.len() > MAX_DEPTH => Ok(false),
            // A skill may share its name with the action that it wraps.
            Ok(skill) if skill != call.action => {
                let part = run.world.call(&self.domain, &step);
                let part = part.map_err(|cause| Error::Input(format!("a policy chose {step}, but {cause}")))?;
                Ok(!run.active.contains(&skill) && self.perform(run, &part)?.is_some())
            }
            _ => run.act(step).map(|()| true),
        }
    }
}

impl<'a> Run<'a> {
    fn new(
        simulator: &'a mut dyn Simulator,
        world: Arc<World>,
        goal: &'a Formula,
        goal_facts: Vec<Fact>,
    ) -> Result<Self, Error> {
        let (state, active, actions) = (State::new(Vec::new()), Vec::new(), Vec::new());
        let mut run = Self { simulator, world, goal, goal_facts, state, active, actions };
        run.observe().map(|()| run)
    }

    fn act(&mut self, step: Step) -> Result<(), Error> {
        self.simulator.act(&step)?;
        self.actions.push(step);
        self.observe()
    }

    fn observe(&mut self) -> Result<(), Error> {
        self.state = State::new([self.world.observe(self.simulator)?.facts(), &self.goal_facts].concat());
        Ok(())
    }

    fn problem(&self) -> Problem {
        Problem { goal: self.goal.clone(), ..self.world.problem(self.state.facts()) }
    }
}
