//! Solved plans, the pairs of steps that recur in them, and an operator for such a pair.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use tampr_pddl::{Problem, Step};

use super::{EFFORT, Skills};
use crate::learn::narrower;
use crate::planning::solve;
use crate::text::call;
use crate::vocabulary::variable;
use crate::world::{Binding, Call, State, Transition, World};
use crate::{Error, LearnedSkill, Learner, Rng, Vocabulary};

/// Each use of a pair is tried in this many other states of its plan, and with this many other arguments.
const NEAR_MISSES: usize = 8;

/// A solved plan. Its states have the goal's facts, so that an operator can learn to serve the goal.
pub(super) struct Trace {
    world: Arc<World>,
    /// The state before each move, and the last.
    states: Vec<State>,
    /// Each call, and whether it made a part of the goal true.
    pub(super) moves: Vec<(Call, bool)>,
}

/// Two moves with their objects numbered in the order of their first use.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pattern([(usize, Vec<usize>, bool); 2]);

impl Trace {
    /// A cheapest plan is sought first, since a detour would become a habit.
    pub(super) fn new(skills: &Skills, problem: &Problem) -> Result<Option<Self>, Error> {
        let (problem, domain) = (skills.with_goal_facts(problem), &skills.domain);
        let Some(solution) = [true, false].into_iter().find_map(|optimal| solve(domain, &problem, optimal, EFFORT))
        else {
            return Ok(None);
        };
        let world = World::new(&skills.vocabulary, problem.objects);
        let mut trace = Self { states: vec![world.state(problem.initial)?], moves: Vec::new(), world };
        for step in &solution.plan.steps {
            let (call, before) =
                (trace.world.call(domain, step).map_err(Error::Input)?, &trace.states[trace.moves.len()]);
            let Some(after) = trace.world.after(domain, before, &call)? else { return Ok(None) };
            let is_wanted = |(fact, value): (&tampr_pddl::Fact, bool)| {
                let twin = skills.vocabulary.goal_predicate(fact.predicate).filter(|_| value);
                twin.is_some_and(|twin| after.holds(&tampr_pddl::Fact::new(twin, &fact.arguments)))
            };
            let serves_goal = before.changes(&after).any(is_wanted);
            trace.moves.push((call, serves_goal));
            trace.states.push(after);
        }
        Ok(Some(trace))
    }

    /// The pattern of a move and the next, and its objects, if the two share one.
    fn pattern(&self, index: usize) -> Option<(Pattern, Binding)> {
        let [first, second] = self.moves.get(index..)?.first_chunk()?;
        let mut objects = Binding::new();
        let parts = [first, second].map(|(call, serves_goal)| {
            let number = |object: &usize| {
                objects.iter().position(|known| known == object).unwrap_or_else(|| {
                    objects.push(*object);
                    objects.len() - 1
                })
            };
            (call.action, call.arguments.iter().map(number).collect(), *serves_goal)
        });
        let is_linked = first.0.arguments.iter().any(|object| second.0.arguments.contains(object));
        is_linked.then_some((Pattern(parts), objects))
    }

    fn uses(&self, wanted: &Pattern) -> impl Iterator<Item = (usize, Binding)> {
        let at = move |index| {
            self.pattern(index).filter(|(pattern, _)| pattern == wanted).map(|(_, objects)| (index, objects))
        };
        (0..self.moves.len()).filter_map(at)
    }

    /// Replaces each use of a pattern by one move.
    pub(super) fn rewrite(&mut self, pattern: &Pattern, skill: usize) {
        while let Some((index, arguments)) = { self.uses(pattern).next() } {
            let (_, serves_goal) = self.moves.remove(index + 1);
            self.moves[index] = (Call { action: skill, arguments }, serves_goal | self.moves[index].1);
            self.states.remove(index + 1);
        }
    }
}

impl Pattern {
    /// The one that is used most, if any is used twice.
    pub(super) fn commonest(traces: &[Trace]) -> Option<Self> {
        let mut counts: BTreeMap<Self, usize> = BTreeMap::new();
        let all = traces.iter().flat_map(|trace| (0..trace.moves.len()).filter_map(|index| trace.pattern(index)));
        all.for_each(|(pattern, _)| *counts.entry(pattern).or_default() += 1);
        counts.into_iter().rev().max_by_key(|(_, count)| *count).filter(|(_, count)| *count > 1).map(|(it, _)| it)
    }

    /// The rule learner finds the operator. Its successes are the pattern's uses, so it keeps what they all had in
    /// common, the goal's facts included. Its failures are near misses in which one of the two steps does not apply.
    pub(super) fn lift(&self, skills: &Skills, traces: &[Trace], rng: &mut Rng) -> Result<LearnedSkill, Error> {
        let (domain, mut kinds) = (&skills.domain, Vec::new());
        for (skill, places, _) in &self.0 {
            for (&place, &kind) in places.iter().zip(&domain.actions[*skill].parameters) {
                kinds.resize(kinds.len().max(place + 1), kind);
                kinds[place] = narrower(domain, kinds[place], kind).unwrap_or(kind);
            }
        }
        let calls = self.0.each_ref().map(|(skill, places, _)| Step {
            action: domain.actions[*skill].name.clone(),
            arguments: places.iter().map(|&place| variable(place)).collect(),
        });
        let stem = format!("{}-{}", calls[0].action, calls[1].action);
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        let name = std::iter::once(stem.clone()).chain(numbered).find(|it| skills.named(it).is_err()).unwrap_or(stem);
        let signature = format!(":parameters ({})", skills.vocabulary.typed_list(&kinds).collect::<Vec<_>>().join(" "));
        let vocabulary = Vocabulary::parse(&skills.vocabulary.define("", &call(":action", [&name, &signature])))?;

        let mut learner = Learner::new(&vocabulary)?;
        for trace @ Trace { world, states, .. } in traces {
            let own = World::new(&vocabulary, world.objects.clone());
            let mut show = |before: &State, arguments: Binding, after: &State| {
                let (world, call) = (Arc::clone(&own), Call { action: 0, arguments });
                learner.record(Transition { world, before: before.clone(), call, after: after.clone() });
            };
            for (index, arguments) in trace.uses(self) {
                let elsewhere = states.sample(rng, NEAR_MISSES).map(|state| (state, arguments.clone()));
                let mut near: Vec<_> = elsewhere.collect();
                for place in (0..kinds.len()).cycle().take(NEAR_MISSES) {
                    let mut arguments = arguments.clone();
                    arguments[place] = world.members[kinds[place]].choose(rng).copied().unwrap_or(arguments[place]);
                    near.push((&states[index], arguments));
                }
                for (state, arguments) in near {
                    if !self.applies(skills, world, state, &arguments)? {
                        show(state, arguments, state);
                    }
                }
                show(&states[index], arguments, &states[index + 2]);
            }
        }
        Ok(LearnedSkill { name, operator: operator_text(&mut learner), calls: calls.into() })
    }

    fn applies(&self, skills: &Skills, world: &World, state: &State, arguments: &[usize]) -> Result<bool, Error> {
        let mut state = state.clone();
        for (skill, places, _) in &self.0 {
            let call = Call { action: *skill, arguments: places.iter().map(|&place| arguments[place]).collect() };
            let Some(next) = world.after(&skills.domain, &state, &call)? else { return Ok(false) };
            state = next;
        }
        Ok(true)
    }
}

/// The operator of a learner's one action, without the indent that it has in a domain.
pub(super) fn operator_text(learner: &mut Learner) -> String {
    learner.action_text(0).trim_start().replace("\n  ", "\n")
}
