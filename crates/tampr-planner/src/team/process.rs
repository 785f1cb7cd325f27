//! Shares out a task of the user's own domain that no one arm can do.

use rand::RngExt;
use tampr_actions::{Aim, GroundAction};
use tampr_scene::{Atom, Formula};
use tampr_search::Sampler;

use super::tasks::{Phase, Task, split};
use super::{Failed, Team, Tried};
use crate::SearchState;
use crate::planning::Planning;

impl Team<'_> {
    /// Plans a task's skeleton as though one arm could reach everything, and has each of its actions taken by those that can.
    pub(super) fn by_skeleton(&mut self, task: &Task) -> Tried {
        let kept = self.kept_during(task).filter(|kept| kept.phase == Phase::Process).map(|kept| kept.goal.clone());
        let goal = Formula::junction(true, kept.chain([task.goal.clone()]).collect());
        let arm = (0..self.members.len()).find(|&arm| self.is_able(arm, task)).unwrap_or_default();
        self.prepare(arm, false, goal)?;
        for ground in self.with_enough_hands(arm, |team| team.skeleton(arm))? {
            match ground.aim {
                Aim::Make(atom, value) => {
                    let literal = if value { Formula::Atom(atom) } else { Formula::Atom(atom).negated() };
                    split(&literal).iter().try_for_each(|part| self.somehow(part))?;
                }
                Aim::Rule(rule) => self.take_rule(rule, &format!("the goal needs {}", task.goal.text(self.scene)))?,
                Aim::Park(_) => {}
            }
        }
        self.is_done(task).then_some(()).ok_or(Failed)
    }

    fn skeleton(&mut self, arm: usize) -> Tried<Vec<GroundAction>> {
        let mut sampler = Sampler::new(self.rng.random());
        let mut planning = Planning::starting(self.outlook(arm, &[]), self.actions, self.is_halted);
        let mut state = SearchState::new(planning.initial.clone());
        planning.replan(&mut state, &mut sampler).map_err(|_| Failed)?;
        Ok(state.pending().chain(state.skeleton.iter().copied()).collect())
    }

    /// Brings about the precondition of one of the user's actions, and has some arm take that.
    fn take_rule(&mut self, rule: usize, reason: &str) -> Tried {
        let precondition = &self.scene.rules[rule].precondition;
        let mut parts = split(precondition);
        // A body has to be in its place before another can be held to it.
        parts.sort_by_key(|part| part.goal.required().any(|atom| matches!(atom, Atom::Touches { .. })));
        let prepared =
            parts.iter().try_for_each(|part| self.somehow(part).inspect(|()| self.presented.extend(loads(&part.goal))));
        self.presented.clear();
        prepared?;
        self.scheduler.state().satisfies(self.scene, precondition).then_some(()).ok_or(Failed)?;
        let (count, mut take) = (self.members.len(), |arm: usize| {
            self.prepare(arm, false, Formula::default())?;
            self.with_enough_hands(arm, |team| {
                team.attempt(|team| {
                    team.act((arm, reason), (Aim::Rule(rule), &[]), |actions, context| actions.sample(context, None))
                })
            })
        });
        (0..count).find_map(|arm| take(arm).ok()).map(drop).ok_or(Failed)
    }

    /// Runs `work` with an arm's view blind to what is held for the actions that need several bodies held at once.
    fn with_enough_hands<T>(&mut self, arm: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let rules = &mut self.members[arm].view.rules;
        let mut originals = Vec::new();
        for (index, rule) in rules.iter_mut().enumerate() {
            let held = Vec::from_iter(loads(&rule.precondition));
            if held.iter().any(|&body| body != held[0]) {
                let rest = rule.precondition.conjuncts().into_iter().filter(|part| loads(part).next().is_none());
                let rest = Formula::junction(true, rest.cloned().collect());
                originals.push((index, std::mem::replace(&mut rule.precondition, rest)));
            }
        }
        let result = work(self);
        originals.into_iter().for_each(|(index, it)| self.members[arm].view.rules[index].precondition = it);
        result
    }
}

/// The bodies that a formula needs held.
fn loads(formula: &Formula) -> impl Iterator<Item = usize> {
    let held = formula.required().filter(|atom| atom.is_about_load() || matches!(atom, Atom::Holding { .. }));
    held.filter_map(|atom| atom.subject())
}
