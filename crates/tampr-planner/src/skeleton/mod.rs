//! A *skeleton* is a plan for the symbolic model: the actions that the goal needs, in order, with their grasps, placements
//! and paths left open. It knows nothing of what is in the way, unless one of the user's actions has to remove that.

mod choices;
mod conditions;
mod encoder;
mod model;
mod policy;
mod repertoire;
mod sharing;

use std::collections::VecDeque;

use rand::RngExt;
use rand::seq::IteratorRandom;
use rustc_hash::{FxHashMap, FxHashSet};
use tampr_actions::{Aim, GroundAction};
use tampr_pddl::{Relaxation, Task};
use tampr_scene::Atom;
use tampr_search::{Rng, Sampler};

pub(crate) use choices::Choices;
pub(crate) use model::{Model, Purpose};
pub(crate) use repertoire::{Entry, Repertoire};

use crate::SearchState;
use crate::batch::Batch;
use crate::follow::Stuck;
use crate::planning::Planning;
use sharing::Sharing;

impl Planning<'_> {
    /// Gives a state a new skeleton, and begins its first batch.
    pub(crate) fn replan(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> Result<(), Stuck> {
        let _span = tracing::trace_span!("skeleton").entered();
        let (scene, mut sharing) = (self.world.scene, Sharing::default());
        state.strain.may_replan(self.effort()).then_some(()).ok_or(Stuck)?;
        let mut chosen = Vec::from_iter(state.pending().chain(state.skeleton.iter().copied()));
        while !(self.is_halted)() {
            let mut avoided = [self.troubles.avoided(), state.shunned.clone(), sharing.turned_away.clone()].concat();
            avoided.retain(|ground| !self.choices.is_required(ground));
            chosen.retain(|ground| !avoided.contains(ground));
            let found = self.skeleton_avoiding(state, &chosen, &avoided);
            if found.is_none() && sharing.retry() {
                continue;
            }
            let last_resort =
                || self.skeleton_avoiding(state, &[], &[]).or_else(|| self.relaxed_skeleton(state, &mut sampler.rng));
            let is_free_choice = found.is_some();
            let Some(mut skeleton) = found.or_else(last_resort) else {
                self.note_lasting_obstacles(state);
                return Err(Stuck);
            };
            self.end_with_an_empty_hand(state, &mut skeleton);
            tracing::debug!(aims = ?Vec::from_iter(skeleton.iter().map(|ground| ground.aim)), "skeleton");
            (state.skeleton, state.batch, state.targets) = (skeleton, Batch::default(), Vec::new());
            state.batch.began = state.moves.len();
            if state.skeleton.front().is_some_and(|first| Batch::admits(scene, first.aim)) {
                self.begin_batch(state);
                let is_overfull = is_free_choice && self.turn_away(state, &mut sharing, &mut sampler.rng);
                if is_overfull || !self.lay_out(state, sampler) && is_free_choice && sharing.retry() {
                    continue;
                }
            }
            // A body that only the user's actions remove may call for them early, so it is looked for now.
            let ahead = state.pending().chain(self.foreseeable(state)).take_while(|_| !scene.conditions.is_empty());
            let sampled = self.sample_ahead(state, ahead.collect(), sampler);
            if !sampled.iter().any(|candidate| conditions::meets_conditional_body(&self.world, candidate)) {
                state.waiting.clear();
                let to_come = FxHashSet::from_iter(state.pending().chain(state.skeleton.iter().copied()));
                state.forget(|candidate| !to_come.contains(&candidate.ground));
                return Ok(());
            }
            chosen = state.pending().chain(state.skeleton.iter().copied()).collect();
        }
        Err(Stuck)
    }

    /// A skeleton without the `avoided` actions. Whatever has no candidate yet looks free, so one that could choose anew
    /// would go back and forth for ever. It keeps the deliveries that were `chosen` before, if it can.
    fn skeleton_avoiding(
        &self,
        state: &SearchState,
        chosen: &[GroundAction],
        avoided: &[GroundAction],
    ) -> Option<VecDeque<GroundAction>> {
        let mut excluded = [&self.troubles.ruled_out()[..], avoided].concat();
        excluded.extend(self.choices.unmatched(self.world.scene, state, self.robot_position(state), &excluded));
        let model = Model::new(&self.world.goal, (&self.repertoire, &self.world), state, &excluded, Purpose::Skeleton);
        let relaxed = Relaxation::new(&model.task).plan(&model.task.initial)?;
        let mut deliveries: FxHashMap<Option<usize>, Vec<GroundAction>> = FxHashMap::default();
        for &ground in chosen.iter().filter(|ground| ground.aim.is_delivery()) {
            deliveries.entry(ground.aim.body()).or_default().push(ground);
        }
        let is_rival = |ground: GroundAction| {
            ground.aim.is_delivery() && deliveries.get(&ground.aim.body()).is_some_and(|it| !it.contains(&ground))
        };
        let keeps_choices = relaxed.operators.iter().all(|&operator| !is_rival(model.meaning(operator)));
        if let Some(steps) = keeps_choices.then(|| model.in_order(&relaxed.operators)).flatten() {
            return Some(self.merged(steps));
        }
        let search = |task: &Task| self.steps_for(&model, task, relaxed.operators.len());
        let mut faithful = model.task.clone();
        faithful.operators.retain(|operator| !is_rival(model.meaning(operator.action)));
        let is_narrowed = faithful.operators.len() < model.task.operators.len();
        let steps = search(&faithful).or_else(|| is_narrowed.then(|| search(&model.task))?)?;
        Some(self.merged(model.with_late_picks(steps)))
    }

    /// The model may have no plan though the scene has. It takes it that a move undoes all that held of its body, but two
    /// regions may overlap. It takes it that a way needs all its doors open at once, but the robot may stop between them. So
    /// the actions of a relaxed plan are tried, or the robot goes to one of the places that the conditions name.
    fn relaxed_skeleton(&self, state: &SearchState, rng: &mut Rng) -> Option<VecDeque<GroundAction>> {
        let is_elsewhere = |&&(atom, wanted): &&(Atom, bool)| {
            wanted && atom.is_about_robot() && !state.snapshot.holds(self.world.scene, atom)
        };
        let stations =
            self.world.literals.iter().filter(is_elsewhere).filter_map(|it| self.serving(Aim::Make(it.0, true)));
        let is_open = |ground: &GroundAction| state.candidate(*ground).is_none_or(|it| !it.is_blocked());
        if let Some(station) = stations.filter(is_open).choose(rng).filter(|_| rng.random()) {
            return Some([station].into());
        }
        let excluded = self.troubles.ruled_out();
        let model = Model::new(&self.world.goal, (&self.repertoire, &self.world), state, &excluded, Purpose::Skeleton);
        let relaxed = Relaxation::new(&model.task).plan(&model.task.initial)?;
        let (steps, rest) = model.as_far_as_it_goes(&relaxed.operators);
        Some(self.merged(if steps.is_empty() { rest } else { steps })).filter(|steps| !steps.is_empty())
    }

    /// A body is out of its place as soon as it is picked up. It is put down again unless it is wanted in the gripper, or
    /// that has not helped before.
    fn end_with_an_empty_hand(&self, state: &SearchState, skeleton: &mut VecDeque<GroundAction>) {
        let Some((last, body)) = skeleton.iter_mut().rev().find_map(|it| it.aim.body().map(|body| (it, body))) else {
            return;
        };
        let is_wanted = self.world.literals.contains(&(Atom::Holding { body }, true));
        let was_parked = state.moves.last().is_some_and(|taken| taken.candidate.ground.aim == Aim::Park(body));
        let parking = self.serving(Aim::Park(body)).filter(|it| !state.shunned.contains(it));
        if last.aim == Aim::hold(body) && !is_wanted && !was_parked {
            *last = parking.unwrap_or(*last);
        }
    }

    /// The same steps, where an action and the one that it begins with count as one.
    fn merged(&self, steps: Vec<GroundAction>) -> VecDeque<GroundAction> {
        let mut merged = VecDeque::new();
        for step in steps {
            if self.repertoire.prefix(step).is_some_and(|prefix| merged.back() == Some(&prefix)) {
                merged.pop_back();
            }
            merged.push_back(step);
        }
        merged
    }

    /// The candidates lead through something that cannot go, so the next ones should look elsewhere. Only at the start does
    /// that say anything of the scene. A later state may be a dead end of the search's making.
    fn note_lasting_obstacles(&mut self, state: &SearchState) {
        let blockers = state.candidates.iter().flat_map(|candidate| candidate.blockers());
        for body in blockers.filter(|&body| self.world.scene.is_fixed(body)) {
            match state.moves.is_empty() {
                true => self.troubles.meet_lasting_obstacle(body),
                false => self.troubles.stuck[body] += 1,
            }
        }
    }
}
