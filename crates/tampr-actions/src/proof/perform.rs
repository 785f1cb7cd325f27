//! Goes through a candidate's phases, and works out the steps that they take and the state that they lead to.

use tampr_motion::{Path, append};
use tampr_plan::{Event, Segment, Step, StepKind, appearing_contact};
use tampr_robot::Config;
use tampr_robot::math::{ALL_LANES, first_lanes};
use tampr_scene::{Opening, Rig, Scene, Stroke};

use super::stage::{FingerTravel, Stage, Way};
use crate::sampling::{STRAIGHT_WAYPOINTS, finger_lanes};
use crate::{Candidate, CollisionWorld, Ending, FailureReason, Motion, Phase, Snapshot, SweptPath};

/// A candidate is about one gripper. With several, each sees the scene as though it were the only one.
const GRIPPER: usize = 0;

/// The stages of a complete candidate, still to be proved, and the snapshot after them. `world` must show `snapshot`.
pub fn perform(
    world: &CollisionWorld,
    snapshot: &Snapshot,
    candidate: &Candidate,
) -> Result<(Vec<Stage>, Snapshot), FailureReason> {
    let (scene, rig) = (world.scene, world.scene.rig());
    let mut performance =
        Performance { scene, rig, world, before: snapshot, now: snapshot.clone(), stages: Vec::new() };
    candidate.phases.iter().try_for_each(|phase| performance.take(phase))?;
    Ok((performance.stages, performance.now))
}

struct Performance<'a> {
    scene: &'a Scene,
    rig: &'a Rig,
    world: &'a CollisionWorld<'a>,
    /// What the world shows.
    before: &'a Snapshot,
    now: Snapshot,
    stages: Vec<Stage>,
}

impl Performance<'_> {
    fn take(&mut self, phase: &Phase) -> Result<(), FailureReason> {
        if phase.sets_fingers() && phase.opening.value != self.now.grippers[GRIPPER].fingers {
            self.change_opening(&phase.opening)?;
        }
        let kinematics = self.scene.kinematics();
        let mut stage = self.stage(Step::new(&phase.label, phase.kind));
        let retreat = phase.retreat.as_ref().map_or(&[][..], |retreat| retreat.path());
        match &phase.motion {
            Motion::None => {}
            Motion::Free(route) => {
                stage.guess.clone_from(&self.now.retreat);
                append(kinematics, &mut stage.guess, route.as_ref().ok_or(stage.failure)?.path());
                let approach = phase.way_in().map_or(&[][..], |approach| approach.path());
                append(kinematics, &mut stage.guess, approach.iter().rev());
                stage.lacks_route = route.as_ref().is_some_and(SweptPath::is_deferred);
                stage.straight = [self.now.retreat.len(), approach.len().max(1)];
            }
            Motion::Guided(path) => {
                let joints = self.now.config.len();
                let own: Path = path.path().iter().map(|config| Config::from_slice(&config[..joints])).collect();
                stage.guess = vec![self.now.config.clone()];
                append(kinematics, &mut stage.guess, &own);
                stage.way = Way::Exact;
            }
        }
        let segment = Segment { path: stage.guess.clone(), pushed: phase.pushes, ..Segment::default() };
        if let Some((body, end)) = phase.pushes.zip(segment.path.last()) {
            self.now.push_fault(self.scene, [GRIPPER, body], end).map_or(Ok(()), |_| Err(FailureReason::NoRoom))?;
            (stage.step.push, stage.failure) = (Some(self.scene.bodies[body].name.clone()), FailureReason::NoCarry);
        }
        if let Some(guide) = self.now.guides(self.scene, &segment).next() {
            stage.way = Way::Guided(Box::new((self.now.state.clone(), guide)));
        }
        self.now.travel(self.scene, &segment);
        if let Some(end) = stage.guess.last() {
            self.now.retreat = vec![end.clone()];
            append(kinematics, &mut self.now.retreat, retreat);
            [stage.strokes[1], self.now.stroke] = phase.strokes;
        }
        match phase.ending {
            Ending::None | Ending::Meet => {}
            Ending::Attach(body) if body < self.scene.movable_count && self.now.exceeds_payload(self.scene, body) => {
                return Err(FailureReason::TooHeavy);
            }
            Ending::Attach(body) | Ending::Share(body) => self.attach(body, &mut stage)?,
            Ending::Release if !self.can_leave_load() => return Err(FailureReason::NoRoom),
            Ending::Release | Ending::Yield => self.release(&phase.opening, &mut stage)?,
            Ending::Rule(rule) => self.take_rule(rule)?,
        }
        self.stages.push(stage);
        Ok(())
    }

    /// A stage that starts now, with no motion yet.
    fn stage(&self, step: Step) -> Stage {
        let carried = self.now.held().filter(|&(body, _)| body < self.scene.movable_count);
        Stage {
            step,
            guess: Vec::new(),
            straight: [1; 2],
            strokes: [self.now.stroke, Stroke::new()],
            lacks_route: false,
            solid: self.world.resting(&self.now),
            moved: self.moved().map(|body| (body, self.world.placed(body, &self.now.poses[body]))).collect(),
            load: carried.map(|(body, grasp)| self.world.load(body, &grasp)),
            weight: carried.and_then(|(body, grasp)| self.world.weight(body, &grasp)),
            held: carried,
            fingers: self.now.grippers[GRIPPER].fingers,
            way: Way::Free,
            travel: None,
            failure: if self.now.held().is_some() { FailureReason::NoCarry } else { FailureReason::NoApproach },
        }
    }

    /// The bodies that earlier phases have left somewhere else than the world shows them.
    fn moved(&self) -> impl Iterator<Item = usize> {
        let carried = Vec::from_iter(self.now.carried(self.scene));
        (0..self.now.poses.len())
            .filter(move |&body| self.now.poses[body] != self.before.poses[body] && !carried.contains(&body))
    }

    /// Whether earlier phases have changed what is in a body, so that the world's shape for it is out of date.
    fn is_repacked(&self, body: usize) -> bool {
        let contents = [self.before, &self.now].map(|state| state.contents(self.scene, body)).concat();
        let was_taken = |&it: &usize| self.stages.iter().any(|stage| stage.held.is_some_and(|(held, _)| held == it));
        contents.iter().any(was_taken)
    }

    fn attach(&mut self, body: usize, stage: &mut Stage) -> Result<(), FailureReason> {
        let (scene, rig, shape) = (self.scene, self.rig, &self.scene.bodies[body]);
        let grasp = rig.tool_pose(&self.now.config).inv_mul(&self.now.poses[body]);
        stage.step.width = rig.grip(shape, &grasp.inverse()).map_err(|_| FailureReason::NoGrasp)?;
        stage.step.attach = Some(shape.name.clone());
        if self.now.dropped.contains(&body) {
            return Err(FailureReason::Dropped);
        } else if body < scene.movable_count && self.now.burden(scene, body).is_some() {
            return Err(FailureReason::GraspsObstructed);
        } else if body < scene.movable_count && self.now.toppled_by_lifting(scene, body).is_some() {
            return Err(FailureReason::Counterweight);
        } else if self.is_repacked(body) {
            return Err(FailureReason::GraspsObstructed);
        }
        if rig.fingers.is_some() {
            let value = rig.gripping_value(shape, &grasp, stage.fingers).ok_or(FailureReason::NoGrasp)?;
            self.move_fingers(value, Some(body), stage);
        }
        self.now.trigger(scene, Event::Attach { gripper: GRIPPER, body });
        Ok(())
    }

    /// Whether what the gripper holds would stay where it is.
    fn can_leave_load(&self) -> bool {
        self.now.held_body().is_none_or(|body| match body < self.scene.movable_count {
            true => self.now.release_fault(self.scene, body, &self.now.poses[body], 0.0).is_none(),
            false => !self.now.would_swing_shut(self.scene, body),
        })
    }

    fn release(&mut self, opening: &Opening, stage: &mut Stage) -> Result<(), FailureReason> {
        let (scene, body) = (self.scene, self.now.held_body().ok_or(FailureReason::NoGrasp)?);

        let grasp = self.rig.tool_pose(&self.now.config).inv_mul(&self.now.poses[body]);
        if !self.rig.has_let_go(&scene.bodies[body], &grasp, opening.value) {
            return Err(FailureReason::GraspsObstructed);
        }
        stage.step.release = Some(scene.bodies[body].name.clone());
        if self.rig.fingers.is_some() {
            self.move_fingers(opening.value, Some(body), stage);
        }
        if body < scene.movable_count && self.now.would_fall_onto_robot(scene, body) {
            return Err(FailureReason::PlaceOutOfReach);
        }
        self.now.trigger(scene, Event::Release { gripper: GRIPPER, settles: true });
        Ok(())
    }

    /// Ends a stage by moving the fingers, onto or off a body if there is one.
    fn move_fingers(&mut self, value: f64, body: Option<usize>, stage: &mut Stage) {
        // The body and its riders may not be where the obstacles show them, so they are tested apart from those.
        let riders = body.map(|body| self.now.passengers(self.scene, body));
        let near = body.into_iter().chain(riders.into_iter().flatten()).map(|body| (body, self.now.poses[body]));
        stage.travel = Some(FingerTravel { config: self.now.config.clone(), value, near: near.collect() });
        stage.step.fingers = Some(value);
        self.now.trigger(self.scene, Event::Fingers { gripper: GRIPPER, value });
    }

    /// Backs out along the retreat only until the fingers have room to change to another opening, and changes them there.
    fn change_opening(&mut self, opening: &Opening) -> Result<(), FailureReason> {
        let Some(fingers) = &self.rig.fingers else { return Ok(()) };
        let (retreat, current) = (&self.now.retreat, self.now.grippers[GRIPPER].fingers);
        let mut checker = self.world.checker(&opening.shapes, self.world.resting(&self.now));
        let configs = tampr_robot::config_lanes(|lane| retreat[lane.min(retreat.len() - 1)].clone());
        let blocked = !checker.contacts(&configs, first_lanes(retreat.len())).free & first_lanes(retreat.len());
        // With a clearance or a length to keep, only the outer end is known to be somewhere that a step may end.
        let least = if self.world.required_clearance() > 0.0 || self.now.stroke.length.is_some() {
            retreat.len()
        } else {
            STRAIGHT_WAYPOINTS.min(retreat.len())
        };
        let first = (least - 1).max(blocked.checked_ilog2().map_or(0, |lane| lane as usize + 1));
        let mut checker = self.world.checker(&fingers.moving, checker.solid);
        let has_room = |&at: &usize| {
            checker.contacts(&finger_lanes(&retreat[at], [current, opening.value]), ALL_LANES).free == ALL_LANES
        };
        let at = (first..retreat.len()).find(has_room).ok_or(FailureReason::NoApproach)?;

        let step = if at > 0 {
            Step::new("(withdraw)", StepKind::Withdraw)
        } else {
            Step::new("(fingers)", StepKind::Fingers)
        };
        let mut stage = self.stage(step);
        if at > 0 {
            (stage.guess, stage.straight) = (self.now.retreat[..=at].to_vec(), [at + 1, 1]);
            self.now.retreat.drain(..at);
            self.now.stroke = Stroke::new();
            self.now.follow(self.scene, &stage.guess);
        }
        self.move_fingers(opening.value, None, &mut stage);
        self.stages.push(stage);
        Ok(())
    }

    /// Takes one of the user's actions, unless a body would appear where something is.
    fn take_rule(&mut self, rule: usize) -> Result<(), FailureReason> {
        let (scene, world, before) = (self.scene, self.world, self.world.removable(&self.now));
        // The test for room below goes by the world, which would be out of date if a body had moved.
        if !self.now.satisfies(scene, &scene.rules[rule].precondition)
            || !scene.conditions.is_empty() && self.moved().next().is_some()
        {
            return Err(FailureReason::NoRoom);
        }
        self.now.trigger(scene, Event::Rule(rule));
        for body in world.removable(&self.now).difference(&before) {
            let loose = world.obstacles.set_of(before.ones().take_while(|&other| !scene.is_fixed(other)));
            let (shapes, load) = (self.now.robot_shapes(scene), self.stage(Step::default()).load);
            let is_free = |config: &&Config| {
                appearing_contact((&world.obstacles, &loose), body, &shapes, (config, load.as_ref())).is_none()
            };
            let clear = self.now.retreat.iter().take_while(is_free).count();
            self.now.retreat.truncate(Some(clear).filter(|&clear| clear > 0).ok_or(FailureReason::NoRoom)?);
        }
        Ok(())
    }
}
