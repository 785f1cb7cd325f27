//! Chooses the action of the skeleton to work on, and begins each batch when its turn comes.

use rand::RngExt;
use tampr_actions::{Aim, GroundAction};
use tampr_scene::{Atom, Formula};
use tampr_search::Sampler;

use super::lookahead::HORIZON;
use super::{Stuck, Wait};
use crate::batch::Batch;
use crate::planning::Planning;
use crate::{Choice, SearchState};

impl Planning<'_> {
    pub(super) fn choose_next(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> Result<(), Stuck> {
        let scene = self.world.scene;
        if self.troubles.is_peeling && self.peel(state, sampler)? {
            return Ok(());
        }
        if let Some(ground) = self.next_in_batch(state, sampler) {
            self.wait_for(state, Wait::new(ground, false));
            return Ok(());
        }
        let Some(&ground) = state.skeleton.front() else { return self.replan(state, sampler) };
        if Batch::admits(scene, ground.aim) {
            self.begin_batch(state);
            self.lay_out(state, sampler);
            return Ok(());
        }
        // The bodies of the last batch need not return from now on. If they are missed, a new skeleton brings them back.
        (state.batch, state.targets) = Default::default();
        state.batch.began = state.moves.len();
        match ground.aim {
            Aim::Make(atom, value) if state.snapshot.holds(scene, atom) == value => {
                state.skeleton.pop_front();
                self.note_progress(state);
            }
            _ if self.applies(state, ground) => state.waiting.push(Wait::new(ground, false)),
            _ => self.replan(state, sampler)?,
        }
        Ok(())
    }

    /// Whether an action can be taken now, if need be after the one that it begins with.
    pub(crate) fn applies(&self, state: &SearchState, ground: GroundAction) -> bool {
        let Some(entry) = self.repertoire.entry(ground) else { return false };
        state.snapshot.satisfies(self.world.scene, &entry.operator.precondition)
            || entry.prefix.is_some_and(|prefix| self.applies(state, prefix))
    }

    /// The action of the skeleton that all others waited for has been taken.
    pub(crate) fn finish_action(&mut self, state: &mut SearchState, ground: GroundAction, sampler: &mut Sampler) {
        if state.skeleton.front() == Some(&ground) && !Batch::admits(self.world.scene, ground.aim) {
            state.skeleton.pop_front();
            state.batch.began = state.moves.len();
        }
        // What was parked before a pick may be needed only by what is still to be done with the held body.
        if state.snapshot.held().is_none() || state.work_left() == 0 {
            self.prune(state, sampler);
        }
        self.note_progress(state);
    }

    /// Forgets the setbacks so far, if the skeleton has less left than ever.
    pub(crate) fn note_progress(&mut self, state: &mut SearchState) {
        let left = state.work_left();
        if state.strain.note_work(left, state.moves.len()) && left < self.troubles.least_work && left > 0 {
            (self.troubles.least_work, self.troubles.setbacks) = (left, 0);
        }
    }

    /// Takes the moves at the head of the skeleton as the batch. It also keeps in place what is needed after them.
    pub(crate) fn begin_batch(&self, state: &mut SearchState) {
        let (scene, snapshot) = (self.world.scene, &state.snapshot);
        let count = state.skeleton.iter().take_while(|it| Batch::admits(scene, it.aim)).count();
        let own = Vec::from_iter(state.skeleton.drain(..count));
        let mut before_next = state.skeleton.iter().take_while(|it| !Batch::admits(scene, it.aim));
        let is_last = before_next.clone().count() == state.skeleton.len();
        let mut needed = if is_last { self.world.goals.clone() } else { Vec::new() };
        for entry in before_next.by_ref().filter_map(|&ground| self.repertoire.entry(ground)) {
            needed.extend(Formula::literals(&entry.operator.precondition));
        }
        // A pose says more than a support, and that more than a region. What comes last counts.
        needed.sort_unstable();
        let standing = needed.into_iter().filter(|&(atom, wanted)| wanted && snapshot.holds(scene, atom));
        // A door is not shut again while there is still something to pick up, which may be behind it.
        let picks_next = state.skeleton.front().is_some_and(|next| next.aim.body().is_some());
        let kept = standing.filter_map(|(atom, _)| match atom {
            Atom::Closed { joint } | Atom::Open { joint } if !picks_next => {
                Some(Atom::JointAt { joint, stop: scene.joints[joint].nearest_stop(snapshot.joints[joint]) })
            }
            _ => Aim::Make(atom, true).delivered(),
        });
        let kept = kept.filter_map(|atom| self.serving(Aim::Make(atom, true)));
        let mut batch = Batch::new(&self.world, snapshot, kept.chain(own));
        (batch.began, batch.is_last) = (state.moves.len(), is_last);
        (state.batch, state.targets) = (batch, Vec::new());
        state.strain.note_batch();
    }

    /// The pending action to take next: the one whose body is nearest to the tool, with parkings and then doors left until the end.
    fn next_in_batch(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> Option<GroundAction> {
        let (scene, snapshot) = (self.world.scene, &state.snapshot);
        let tool = scene.rig().tool_pose(snapshot.standoff()).translation.vector;
        // After a setback, the order is shaken ever more.
        let shake = self.troubles.setbacks as f64;
        let mut key = |ground: GroundAction| {
            let body = ground.aim.handled(scene).unwrap_or_default();
            let distance = (snapshot.poses[body].translation.vector - tool).norm();
            // A drawer that is out is emptied first, and one that is still to be filled last, so that each is opened once.
            let carrier = ground.aim.carriers(scene, snapshot)[0];
            let rank = match carrier {
                _ if snapshot.is_held(body) => 0,
                _ if body >= scene.movable_count => 4,
                _ if !ground.aim.is_delivery() => 3,
                Some(joint) if !snapshot.holds(scene, Atom::Closed { joint }) => 1,
                Some(_) if state.pending().any(|it| it.aim.carriers(scene, snapshot)[1] == carrier) => 3,
                _ => 2,
            };
            (rank, distance * if shake > 0.0 { 1.0 + shake * sampler.rng.random::<f64>() } else { 1.0 }, ground)
        };
        let mut pending = Vec::from_iter(state.pending().map(&mut key));
        let order = |a: &(usize, f64, _), b: &(usize, f64, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1));
        if pending.len() > HORIZON {
            pending.select_nth_unstable_by(HORIZON, order);
            pending.truncate(HORIZON);
        }
        pending.sort_by(order);
        let first = pending.first()?.0;
        let equals = Vec::from_iter(pending.iter().take_while(|it| it.0 == first).map(|it| it.2));
        let ground = self.choose(state, &equals);
        Some(if first == 0 { ground } else { self.first_in_layout(state, ground) })
    }

    /// One of some actions that would all do, which are given the likeliest first. An advisor or a hint may prefer another.
    pub(super) fn choose(&self, state: &SearchState, actions: &[GroundAction]) -> GroundAction {
        if let Some((share, _)) = self.hint {
            return actions[((share.powi(2) * actions.len() as f64) as usize).min(actions.len() - 1)];
        }
        let advisor = self.advisor.filter(|it| it.heeds_choices() && actions.len() > 1 && self.effort() == 1);
        let advised = advisor.and_then(|advisor| {
            let entries: Vec<_> = actions.iter().map(|&ground| self.repertoire.entry(ground)).collect::<Option<_>>()?;
            let options = entries.iter().map(|entry| (entry.ground, &entry.operator, true)).collect();
            let (world, holds) = (&self.world, &|atom| state.snapshot.holds(self.world.scene, atom));
            Some(advisor.first_of(&Choice { world, state: Some(state), holds, options, left: state.work_left() }))
        });
        actions[advised.unwrap_or(0)]
    }
}
