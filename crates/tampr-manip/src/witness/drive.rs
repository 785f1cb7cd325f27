//! Witnesses for tasks that move only the robot: into or out of a region, to a pose of the tool, or to a posture.

use rand::RngExt;
use tampr_collision::BodySet;
use tampr_motion::Target;
use tampr_robot::Config;
use tampr_robot::math::{LANES, Lanes, Pose, Vector};

use super::access::Candidate;
use super::{Finder, Moment, Snag, Task, Witness, World};
use crate::rules::{Snapshot, door_fault};
use crate::scene::Atom;

const DRIVE_TARGETS: usize = 12;
const DRIVE_DRAWS: usize = 200;
/// The toll for ending a drive where one of the goal's other atoms is false.
const UNWANTED_STOP_TOLL: f64 = 4.0;

impl Finder<'_> {
    pub(super) fn find_drive(&mut self) -> Result<Witness, Snag> {
        let grasp = self.moment.held.map(|(_, grasp)| grasp);
        self.motion.checker.load = self.moment.held.map(|(body, grasp)| self.world.load(body, &grasp));
        let targets = match self.task {
            Task::Reach(pose) => return self.find_reach(self.scene.poses[pose].1),
            Task::Assume(posture) if self.scene.rig.robot.posture_fault(&self.scene.postures[posture].1).is_some() => {
                Vec::new()
            }
            Task::Assume(posture) => self.target(self.scene.postures[posture].1.clone()).into_iter().collect(),
            Task::Enter(_) | Task::Leave(_) => self.drive_targets(),
            Task::Vacate(atom) => {
                let snapshot = self.moment.snapshot(self.scene);
                self.step_aside(|config| !Snapshot { config, ..snapshot }.holds(atom))
            }
            Task::Act(rule) if !out_of_doorways(self.world, self.moment, rule)(&self.moment.exit[0]) => {
                self.step_aside(out_of_doorways(self.world, self.moment, rule))
            }
            _ => return Ok(Witness::new(self.task, Pose::identity())),
        };
        let cause = if targets.is_empty() { Snag::NoRoom } else { Snag::NoApproach };
        let (route, _) = self.route(self.moment.standoff(), &targets, grasp).ok_or(cause)?;
        Ok(Witness { carry: Some(route), ..Witness::new(self.task, grasp.unwrap_or_default()) })
    }

    fn find_reach(&mut self, pose: Pose) -> Result<Witness, Snag> {
        let candidates = self.screen(&[Candidate::new(pose, Pose::identity())]);
        let tries = candidates.first().map(|&candidate| [candidate; LANES]).ok_or(Snag::GraspsObstructed)?;
        let accesses = (0..4 * self.sampler.effort).flat_map(|_| self.reach(None, &tries, 2, f64::INFINITY));
        let (_, access) = accesses.take(8).min_by(|a, b| a.1.cost.total_cmp(&b.1.cost)).ok_or(Snag::OutOfReach)?;
        let grasp = self.moment.held.map(|(_, grasp)| grasp).unwrap_or_default();
        self.complete(Witness { place: Some(self.passage(None, &access)), ..Witness::new(self.task, grasp) })
    }

    fn drive_targets(&mut self) -> Vec<Target> {
        let draws = 0..DRIVE_DRAWS * self.sampler.effort;
        let mut targets: Vec<Target> = Vec::new();
        for target in draws.filter_map(|draw| self.drive_target(draw)) {
            targets.push(target);
            if targets.iter().filter(|target| target.toll < UNWANTED_STOP_TOLL).count() >= DRIVE_TARGETS {
                break;
            }
        }
        targets.sort_by(|a, b| a.toll.total_cmp(&b.toll));
        targets.truncate(DRIVE_TARGETS);
        targets
    }

    fn drive_target(&mut self, draw: usize) -> Option<Target> {
        let (Task::Enter(region) | Task::Leave(region)) = self.task else { return None };
        let (rig, area, is_entering) = (&self.scene.rig, &self.scene.regions[region], self.task == Task::Enter(region));
        let border = if is_entering { 0.0 } else { rig.shapes().reach() * (2 * self.sampler.effort) as f64 };
        let [x, y] = area.size.map(|side| self.sampler.rng.random_range(-1.0..1.0) * (side / 2.0 + border));
        let position = area.pose() * Pose::from(Vector::new(x, y, 0.0));
        // Late draws fold the arm, in case there is no room for it as it is.
        let mut config = if draw > DRIVE_DRAWS / 2 { &rig.robot.start } else { self.moment.standoff() }.clone();
        let yaw = self.sampler.rng.random_range(0.0..std::f64::consts::TAU);
        for (joint, value) in [position.translation.x, position.translation.y, yaw].into_iter().enumerate() {
            config[joint] = rig.kinematics().variables()[joint].clamp(value);
        }

        let there = Snapshot { config: &config, ..self.moment.snapshot(self.scene) };
        if there.holds(Atom::RobotIn { region }) == is_entering { self.target(config) } else { None }
    }

    /// Somewhere close by that passes a test. The outer end of the robot's exit will often do, or the folded arm.
    fn step_aside(&mut self, is_good: impl Fn(&[f64]) -> bool) -> Vec<Target> {
        let (kinematics, standoff) = (self.scene.rig.kinematics(), self.moment.standoff());
        let base = kinematics.base_joints();
        let folded: Config = standoff[..base].iter().chain(&self.scene.rig.robot.start[base..]).copied().collect();
        let mut targets = (0..DRIVE_DRAWS).filter_map(|draw| {
            let (mut config, spread) =
                (if draw % 2 == 0 { standoff } else { &folded }.clone(), 0.2 * ((draw / 2) as f64).sqrt());
            for (value, variable) in config.iter_mut().zip(kinematics.variables()) {
                *value = variable.clamp(*value + spread * self.sampler.rng.random_range(-1.0..1.0));
            }
            is_good(&config).then(|| self.target(config))?
        });
        targets.find(|target| target.toll == 0.0).into_iter().collect()
    }

    /// A configuration that touches nothing solid, with the price of ending there.
    fn target(&mut self, config: Config) -> Option<Target> {
        let lanes: Vec<_> = config.iter().map(|&value| Lanes::splat(value)).collect();
        let contacts =
            self.motion.keeping(self.world.required_clearance(), |motion| motion.checker.contacts(&lanes, 1));
        let there = Snapshot { config: &config, ..self.moment.snapshot(self.scene) };
        let is_unmet =
            |&&(atom, wanted): &&(Atom, bool)| matches!(atom, Atom::RobotIn { .. }) && there.holds(atom) != wanted;
        let toll = self.toll(contacts.touched_in(1))
            + UNWANTED_STOP_TOLL * self.world.goals.iter().filter(is_unmet).count() as f64;
        (contacts.free != 0).then_some(Target { toll, config })
    }
}

/// Tests whether the robot is clear of the bodies that an action makes appear.
fn out_of_doorways<'a>(world: &'a World, moment: &'a Moment, rule: usize) -> impl Fn(&[f64]) -> bool + use<'a> {
    let (scene, present) = (world.scene, world.removable(moment));
    let facts = moment.snapshot(scene).facts_after(&scene.rules[rule]);
    let doors: Vec<usize> = scene.doors(&facts, true).filter(|&door| !present.contains(door)).collect();
    let load = moment.held.map(|(body, grasp)| world.load(body, &grasp));
    move |config| {
        doors
            .iter()
            .all(|&door| door_fault(scene, &world.obstacles, door, &BodySet::new(), (config, load.as_ref())).is_none())
    }
}
