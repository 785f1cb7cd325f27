//! Has one arm hold a door or a lid out of another's way, and put it back afterwards.

use std::sync::Arc;

use ordered_float::OrderedFloat;
use tampr_actions::teamwork::{hold_open, let_close};
use tampr_actions::{Aim, Candidate, Destination, SweptPath};
use tampr_collision::Placed;
use tampr_robot::math::Pose;
use tampr_scene::{Atom, Formula};

use super::member::NOTHING;
use super::solo::Job;
use super::tasks::{Phase, Task};
use super::{Failed, Team, Tried};

/// What a lid that is held aside keeps from the way that it has cleared, in metres.
const BERTH: f64 = 0.05;

/// An arm that holds a body for another's sake.
#[derive(Clone)]
pub(super) struct Duty {
    pub(super) arm: usize,
    pub(super) body: usize,
    undoing: Undoing,
}

#[derive(Clone)]
enum Undoing {
    /// The way back of this candidate, which opened a door.
    Close(Arc<Candidate>),
    /// Putting the body where it was.
    PutBack(Aim, Pose),
}

impl Team<'_> {
    /// Has other arms hold open the self-closing doors and drawers that are in the way of an arm's task.
    pub(super) fn open_doors_for(&mut self, arm: usize, task: &Task) -> Tried {
        let (scene, state) = (self.scene, self.scheduler.state().clone());
        let Some(aim) = task.delivery.filter(|_| scene.joints.iter().any(|joint| joint.is_self_closing)) else {
            return Ok(());
        };
        let carriers = aim.carriers(scene, &state).into_iter().flatten();
        let blockers = self
            .way_of(arm, aim)
            .map_or(Vec::new(), |way| way.blockers().filter_map(|body| scene.joint_of(body)).collect());
        for joint in carriers.chain(blockers).filter(|&joint| scene.joints[joint].is_self_closing) {
            let model = &scene.joints[joint];
            if self.scheduler.state().is_held(model.body) {
                continue;
            }
            let mut stops = Vec::from_iter((0..model.stops.len()).filter(|&stop| model.is_open(model.stops[stop])));
            stops.sort_by_cached_key(|&it| OrderedFloat(-model.stops[it].abs()));
            let stop = *stops.get(self.level % stops.len().max(1)).ok_or(Failed)?;
            let (opening, reason) = (Aim::Make(Atom::JointAt { joint, stop }, true), self.why_held(model.body, task));
            let mut open = |helper: usize| {
                self.prepare(helper, false, Formula::default())?;
                let opened = self.attempt(|team| team.act((helper, &reason), (opening, &[]), hold_open))?;
                self.duties.push(Duty { arm: helper, body: model.body, undoing: Undoing::Close(Arc::new(opened)) });
                Ok::<_, Failed>(())
            };
            (0..scene.arms.len())
                .filter(|&helper| helper != arm && state.grippers[helper].attached.is_none())
                .find_map(|helper| open(helper).ok())
                .ok_or(Failed)?;
        }
        Ok(())
    }

    /// Does a delivery after a second arm has taken up a body that is in its way, and that the first could not put anywhere.
    pub(super) fn hold_aside_for(&mut self, task: &Task) -> Tried {
        let (aim, (own, _)) = task.delivery.zip(task.errand()).ok_or(Failed)?;
        for arm in Vec::from_iter((0..self.members.len()).filter(|&arm| self.is_able(arm, task))) {
            let Some(way) = self.way_of(arm, aim) else { continue };
            let mut blockers = self.scheduler.state().burden(self.scene, own).into_iter().chain(way.blockers());
            let Some(body) =
                blockers.find(|&body| body < self.scene.movable_count && !self.scheduler.state().is_held(body))
            else {
                continue;
            };
            for helper in
                Vec::from_iter((0..self.members.len()).filter(|&helper| helper != arm && self.is_idle(helper)))
            {
                if self
                    .attempt(|team| {
                        team.hold_aside([helper, arm], body, (task, &way)).and_then(|()| team.alone(arm, task))
                    })
                    .is_ok()
                {
                    return Ok(());
                }
            }
        }
        Err(Failed)
    }

    fn hold_aside(&mut self, [helper, arm]: [usize; 2], body: usize, (task, way): (&Task, &Candidate)) -> Tried {
        let (scene, state) = (self.scene, self.scheduler.state());
        let places =
            (0..scene.movable_count).map(Destination::Body).chain((0..scene.regions.len()).map(Destination::Region));
        let mut aims = places.map(|place| Aim::put(body, place));
        let back = aims.find(|aim| aim.delivered().is_some_and(|atom| state.holds(scene, atom)));
        let undoing =
            Undoing::PutBack(back.unwrap_or(Aim::Park(body)), Pose::translation(0.0, 0.0, 5e-4) * state.poses[body]);
        let job = Job {
            arm: helper,
            leads: false,
            goal: Formula::Atom(Atom::Holding { body }),
            immovable: self.held_by_others(helper),
            layout: Vec::new(),
        };
        let mut solo = self.search(&job, &[])?;
        solo.steps.iter_mut().for_each(|step| step.reason = Some(self.why_held(body, task)));
        self.commit(helper, solo.steps, solo.after)?;
        self.duties.push(Duty { arm: helper, body, undoing });
        self.step_aside(helper, arm, &|it: &Placed| way.paths().all(|path: &SweptPath| !path.is_within(it, BERTH)))
    }

    /// A candidate of an arm for an aim, which passes through whatever could be moved.
    fn way_of(&mut self, arm: usize, aim: Aim) -> Option<Candidate> {
        self.prepare(arm, false, Formula::default()).ok()?;
        let (mut sampler, outlook) = (self.sampler(), self.outlook(arm, &Vec::from_iter(0..self.members.len())));
        let mut context = self.context(&outlook, (aim, &[]), &mut sampler);
        let loose = Vec::from_iter(outlook.0.removable(&outlook.1).ones());
        context.softening(&loose, |context| self.actions.sample(context, None).ok())
    }

    fn why_held(&self, body: usize, task: &Task) -> String {
        let other = task.bodies.first().map_or("", |&it| &self.scene.bodies[it].name);
        format!("`{}` is in the way of `{other}`, and has to be held meanwhile", self.scene.bodies[body].name)
    }

    /// Whether an arm holds something for another, although no body is left to be put anywhere.
    pub(super) fn is_duty_over(&self, ready: &[usize]) -> bool {
        !self.duties.is_empty() && ready.iter().all(|&task| self.tasks[task].phase > Phase::Placing)
    }

    /// Has the arm that last took up a duty give its body up again.
    pub(super) fn end_duty(&mut self) -> Tried {
        self.attempt(|team| {
            let Duty { arm, body, undoing } = team.duties.pop().ok_or(Failed)?;
            let reason = format!("`{}` is no longer in the way", team.scene.bodies[body].name);
            if let Some(task) = team.tasks.iter().find(|task| task.errand().is_some_and(|it| it.0 == body)) {
                return team.alone(arm, task);
            }
            // The arm that reached in is still there.
            for other in
                Vec::from_iter(team.neighbours(arm).filter(|&other| team.may_meet(arm, other) && team.can_move(other)))
            {
                _ = team.fold(other, arm);
            }
            team.prepare(arm, false, Formula::default())?;
            match undoing {
                Undoing::Close(opened) => {
                    team.act((arm, &reason), (NOTHING, &[]), |_, context| let_close(context, &opened))
                }
                Undoing::PutBack(aim, pose) => {
                    team.act((arm, &reason), (aim, &[(aim, pose)]), |actions, context| actions.sample(context, None))
                }
            }
            .map(drop)
        })
    }
}
