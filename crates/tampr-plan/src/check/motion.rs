//! Checks the straight lines of a motion: against collisions, and against the constraints on what moves.

use std::sync::Arc;

use tampr_collision::{AttachedBody, BodySet, Clearance, Collision, Obstacles, Party, audit};
use tampr_motion::Curve;
use tampr_robot::{Config, Course, distance, interpolate};
use tampr_scene::geometry::Skin;
use tampr_scene::{Exemption, Scene};

use super::surroundings::Surroundings;
use super::team;
use super::violation::{Contact, ContactTime, Violation, ViolationKind};
use crate::apply::MOST_PIECES;
use crate::{
    Attachment, FreeMotion, GUIDED_TOLERANCE, Guide, GuidedMotion, SLIP_DEGREES, SLIP_METRES, Step, StepReader,
    WorldState,
};

/// How far a motion may start from where the robot is.
pub(super) const CONTINUITY: f64 = 1e-5;
const MAX_CLEARANCE: f64 = 1e4;
/// Whether an exemption covers a line is judged from samples this far apart in joint space.
const EXEMPTION_SPACING: f64 = 0.01;

/// The world in which one step's motion takes place.
pub(super) struct Setting<'a> {
    pub(super) scene: &'a Scene,
    pub(super) state: &'a WorldState,
    pub(super) guide: Option<Guide>,
    pub(super) surroundings: &'a Surroundings,
    pub(super) reader: &'a StepReader<'a>,
}

/// One straight line to check.
pub(super) struct Line<'a> {
    pub(super) ends: [&'a Config; 2],
    /// The distance that it must keep from bodies.
    pub(super) clearance: f64,
    /// Whether it is part of a line that has been checked already.
    pub(super) is_checked: bool,
    /// Whether its start is known to be clear.
    pub(super) starts_clear: bool,
    /// The moments at its two ends.
    pub(super) moments: [ContactTime; 2],
}

impl Setting<'_> {
    pub(super) fn check_path(&self, step: &Step, path: &[Config]) -> Result<(), Violation> {
        let mut faults = path.iter().enumerate().filter_map(|(index, it)| Some((index, self.reader.limit_fault(it)?)));
        if let Some((index, cause)) = faults.next() {
            return Err(Violation::new(ViolationKind::JointLimit, format!("waypoint {} {cause}", index + 1)));
        } else if path.first().is_some_and(|first| !is_same(first, &self.state.config)) {
            return Err(Violation::new(ViolationKind::Discontinuity, "the path does not start where the robot is"));
        }
        let free = self.free_motion(step)?;
        self.check_lines(path.windows(2).enumerate().map(|(line, ends)| Line {
            ends: [&ends[0], &ends[1]],
            clearance:
                free.filter(|it| (it.waypoints[0]..it.waypoints[1]).contains(&line)).map_or(0.0, |it| it.clearance),
            is_checked: false,
            starts_clear: line > 0,
            moments: [0.0, 1.0].map(|fraction| ContactTime::Path { line, fraction }),
        }))
    }

    /// The stretch that the step says keeps a clearance, which must be no less than the scene's. If the scene asks for
    /// none it is only a note, which a tool that edits paths need not keep true.
    pub(super) fn free_motion(&self, step: &Step) -> Result<Option<FreeMotion>, Violation> {
        let Some(required) = self.scene.clearance.filter(|_| self.guide.is_none()) else { return Ok(None) };
        let cause = match step.free_motion {
            Some(FreeMotion { waypoints: [first, last], .. }) if first > last || last >= step.path.len() => {
                "`free_motion` names waypoints that the path does not have".to_owned()
            }
            Some(free) if !(required..=MAX_CLEARANCE).contains(&free.clearance) => {
                format!("`free_motion` keeps {} m, but the scene's `clearance` is {required}", free.clearance)
            }
            None if required > 0.0 && (step.path.len() > 1 || step.trajectory.points.len() > 2) => {
                "the scene has a `clearance`, so the step needs a `free_motion` that says where it is kept".to_owned()
            }
            free => return Ok(free),
        };
        Err(Violation::new(ViolationKind::Clearance, cause))
    }

    /// Checks lines that follow one another from where the robot is.
    pub(super) fn check_lines<'l>(&self, lines: impl Iterator<Item = Line<'l>>) -> Result<(), Violation> {
        let (scene, shapes) = (self.scene, self.state.robot_shapes(self.scene));
        let loads = self.surroundings.loads(scene, self.state, &shapes);
        let mut guided = self.guide.as_ref().map(|guide| {
            let motion = GuidedMotion::new(scene, self.state, &shapes, guide, Skin::Format);
            let start = motion.following(&guide.grasp, &self.state.config, guide.value);
            (motion, guide, start)
        });
        // What is pushed keeps its place beside a tool, so it is tested against that only as the push begins.
        let others = guided
            .as_ref()
            .map_or(self.surroundings.resting.clone(), |(motion, ..)| motion.others(&self.surroundings.resting));

        for line in lines {
            let [from, to] = line.ends;
            if scene.kinematics().slips(from, to)
                || scene.arms.iter().any(|arm| arm.rig.kinematics().slips(&arm.config(from), &arm.config(to)))
            {
                let cause = format!("the base slides sideways, {}", line.moment_at(0.5));
                return Err(Violation::new(ViolationKind::Constraint, cause));
            }
            team::check_loads(self, (&shapes, &loads), &line)?;
            if let Some((motion, guide, at)) = &mut guided {
                *at = self.check_guided(motion, guide, at, &line)?;
            } else if loads.is_empty() && !line.is_checked {
                self.check_clear(&shapes, (None, None), &others, &line)?;
            }
            for (gripper, attachment, load) in loads.iter().filter(|_| !line.is_checked) {
                let excused = self.exemption((*gripper, attachment), &line).map(|it| it.excuse(load.clone()));
                let (body, load) = (Some(attachment.body), excused.as_ref().unwrap_or(load));
                if let Some(fraction) = load.spill(scene.kinematics(), &[&from[..], to], [0.0, 1.0]) {
                    let cause =
                        format!("{} is not upright, {}", scene.describe(Party::Load, body), line.moment_at(fraction));
                    return Err(Violation::new(ViolationKind::Constraint, cause));
                }
                self.check_clear(&shapes, (body, Some(load)), &others, &line)?;
            }
        }
        Ok(())
    }

    /// The exemption that covers a held body all along a line.
    fn exemption(&self, (gripper, held): (usize, &Attachment), line: &Line) -> Option<&Exemption> {
        let ([from, to], scene) = (line.ends, self.scene);
        let count = (distance(from, to) / EXEMPTION_SPACING).ceil().clamp(2.0, MOST_PIECES);
        let pose =
            |sample: u32| scene.rigs[gripper].tool_pose(&interpolate(from, to, f64::from(sample) / count)) * held.grasp;
        scene
            .exemptions
            .iter()
            .find(|it| (0..=count as u32).all(|sample| it.covers(scene, (held.body, &pose(sample)), 1.0)))
    }

    /// Says whether a whole curve is surely free of faults, if it has to keep a clearance. That takes far less time than
    /// following it in lines, which can then be left for the curves that are in doubt.
    pub(super) fn curve_test(&self, starts_clear: bool) -> impl Fn(&Curve, f64) -> bool {
        let (scene, Surroundings { obstacles, resting, .. }) = (self.scene, self.surroundings);
        let (shapes, is_free) = (self.state.robot_shapes(scene), self.guide.is_none());
        let mut loads =
            Vec::from_iter(self.surroundings.loads(scene, self.state, &shapes).into_iter().map(|it| Some(it.2)));
        let is_free = is_free && team::shared_body(self.state).is_none();
        let is_plain = scene.arms.iter().all(|arm| !arm.rig.kinematics().rolls());
        loads.extend(loads.is_empty().then_some(None));
        move |curve, clearance| {
            let kept = if clearance > 0.0 { scene.clearance_among(obstacles, clearance) } else { Clearance::default() };
            is_free
                && is_plain
                && team::first_contact(&shapes, &Vec::from_iter(loads.iter().flatten()), curve).is_none()
                && loads.iter().all(|load| {
                    load.iter().all(|load| load.spill(scene.kinematics(), curve, [0.0, 1.0]).is_none())
                        && collision(&shapes, load.as_ref(), (obstacles, resting), (&kept, starts_clear), curve)
                            .is_none()
                })
        }
    }

    /// Checks one line of a motion that moves a jointed or a pushed body, and returns the mechanism's configuration at its end.
    fn check_guided(
        &self,
        motion: &GuidedMotion,
        guide: &Guide,
        start: &Config,
        line: &Line,
    ) -> Result<Config, Violation> {
        let (scene, mut from, body, grasp) = (self.scene, start.clone(), guide.joint.body, guide.grasp);
        let (pieces, tests) =
            (motion.along(&grasp, start, line.ends[1], GUIDED_TOLERANCE), motion.tests(&self.surroundings.resting));
        let count = pieces.len() as f64;
        let carried = self.surroundings.loads(scene, self.state, &motion.shapes);
        for (index, to) in pieces.into_iter().enumerate() {
            let moments = [index, index + 1].map(|end| line.moment_at(end as f64 / count));
            let (name, [metres, radians]) = (&scene.bodies[body].name, motion.slip(&grasp, &to));
            let cause = match motion.tipped_rider(to[to.len() - 1]) {
                _ if metres > SLIP_METRES || radians > SLIP_DEGREES.to_radians() => {
                    Some(match body < scene.movable_count {
                        true => format!("the push of `{name}` is not straight and level"),
                        false => format!("the grasp of `{name}` slips, since its joint cannot follow the tool"),
                    })
                }
                Some(rider) => Some(format!("`{name}` tips while `{}` rests on it", scene.bodies[rider].name)),
                _ => None,
            };
            if let Some(cause) = cause {
                return Err(Violation::new(ViolationKind::Constraint, format!("{cause}, {}", moments[1])));
            }
            for (load, others) in tests.iter().filter(|_| !line.is_checked) {
                let piece =
                    Line { ends: [&from, &to], clearance: 0.0, is_checked: false, starts_clear: false, moments };
                self.check_clear(&motion.shapes, (Some(body), load.as_ref()), others, &piece)?;
            }
            team::check_beside(self, (motion, guide), &carried, &Line { ends: [&from, &to], moments, ..*line })?;
            from = to;
        }
        Ok(from)
    }

    /// Checks that a robot, with the body that it holds, keeps clear of `others` and of itself along a line.
    pub(super) fn check_clear(
        &self,
        shapes: &Arc<tampr_collision::Robot>,
        (body, load): (Option<usize>, Option<&AttachedBody>),
        others: &BodySet,
        line: &Line,
    ) -> Result<(), Violation> {
        let (obstacles, [from, to]) = (&self.surroundings.obstacles, line.ends);
        let test = |kept: &Clearance| {
            collision(shapes, load, (obstacles, others), (kept, line.starts_clear), &[&from[..], to])
        };
        let kept = if line.clearance > 0.0 {
            self.scene.clearance_among(obstacles, line.clearance)
        } else {
            Clearance::default()
        };
        let Some(near) = test(&kept) else { return Ok(()) };
        let (found, kind, verb) = match test(&Clearance::default()) {
            Some(hit) => (hit, ViolationKind::Collision, "hits"),
            None => (near, ViolationKind::Clearance, "is within the clearance of"),
        };
        let [first, second] = found.parties.map(|party| self.scene.describe(party, body));
        let contact = Contact { parties: found.parties, moment: line.moment_at(found.fraction) };
        let violation = Violation::new(kind, format!("{first} {verb} {second}, {}", contact.moment));
        Err(Violation { contact: Some(Box::new(contact)), ..violation })
    }
}

impl Line<'_> {
    pub(super) fn moment_at(&self, share: f64) -> ContactTime {
        let between = |from: f64, to: f64| from + (to - from) * share;
        match self.moments {
            [ContactTime::Path { line, fraction: from }, ContactTime::Path { fraction: to, .. }] => {
                ContactTime::Path { line, fraction: between(from, to) }
            }
            [ContactTime::Trajectory { time: from }, ContactTime::Trajectory { time: to }] => {
                ContactTime::Trajectory { time: between(from, to) }
            }
            _ => ContactTime::Fingers { fraction: share },
        }
    }
}

/// A collision along a course. A start that is clear may still be within a clearance, so only with none does that save work.
fn collision(
    shapes: &tampr_collision::Robot,
    load: Option<&AttachedBody>,
    among: (&Obstacles, &BodySet),
    (clearance, starts_clear): (&Clearance, bool),
    course: &impl Course,
) -> Option<Collision> {
    match starts_clear && clearance.distance == 0.0 {
        true => audit::onward(shapes, load, among, course),
        false => audit::along(shapes, load, among, clearance, course),
    }
}

pub(super) fn is_same(config: &[f64], other: &[f64]) -> bool {
    config.iter().zip(other).all(|(a, b)| (a - b).abs() <= CONTINUITY)
}
