//! Replays a plan by the format's rules. Collisions go to the exact layer alone, never to the planner's fast path.

use tampr_collision::{BodySet, Clearance, Collision, Form, Load, Obstacles, Party, audit};
use tampr_robot::Config;
use tampr_robot::math::Pose;

use crate::geometry::Skin;
use crate::rules::{LIMIT_GRACE, Snapshot, door_fault, grip};
use crate::{FreeMotion, Plan, Scene, Status, Step};

/// How far a path may start from where the robot is.
const CONTINUITY: f64 = 1e-5;
/// How far a waypoint may be from its path's first, in any joint. It bounds the time that a check can take.
const MAX_EXCURSION: f64 = 1e4;

/// Why a plan is not valid.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Violation {
    /// The index of the step at fault, if the fault is in one.
    pub step: Option<usize>,
    /// The place and the cause, in words. Steps and waypoints are counted from 1.
    pub message: String,
    /// The line of the step's path on which two things touch, if that is the fault.
    pub(crate) contact: Option<(usize, Collision)>,
}

impl Scene {
    /// Whether `plan` solves this scene, and if not, where and why.
    pub fn check(&self, plan: &Plan) -> Result<(), Violation> {
        let whole = |message: String| Violation { step: None, message, contact: None };
        if plan.status != Status::Solved {
            return Err(whole("the plan's status is not `solved`".to_owned()));
        }
        let joints = self.joints();
        let columns: Option<Vec<usize>> =
            joints.iter().map(|joint| plan.joints.iter().position(|name| name == joint)).collect();
        let Some(columns) = columns.filter(|_| joints.len() == plan.joints.len()) else {
            return Err(whole(format!("the plan's joints are not the scene's, which are `{}`", joints.join("`, `"))));
        };
        let mut replay = Replay::new(self, columns);
        for (index, step) in plan.steps.iter().enumerate() {
            let title = format!("step {} {}", index + 1, step.action.escape_debug());
            replay.take(step).map_err(|cause| Violation {
                step: Some(index),
                message: format!("{}: {cause}", title.trim_end()),
                contact: replay.contact,
            })?;
        }
        match replay.snapshot().unmet(&self.goal) {
            Some(part) => Err(whole(format!("the goal needs {}, which is false at the end", part.text(self)))),
            None => Ok(()),
        }
    }

    /// The user's own action that a step's `action` names, if it is more than a label.
    pub(crate) fn rule_of(&self, action: &str) -> Result<Option<&crate::scene::Rule>, &'static str> {
        let mut words =
            action.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter(|word| !word.is_empty());
        let Some(head) = words.next().map(str::to_lowercase).filter(|head| self.actions.contains(head)) else {
            return Ok(None);
        };
        let name = format!("({head}{})", words.flat_map(|word| [" ", word]).collect::<String>());
        self.rules
            .iter()
            .find(|rule| rule.name == name || rule.name == action)
            .map(Some)
            .ok_or("the action never applies to these objects")
    }
}

struct Replay<'a> {
    scene: &'a Scene,
    /// For each of the scene's joints, its place in a waypoint.
    columns: Vec<usize>,
    forms: Vec<Form>,
    obstacles: Obstacles,
    resting: BodySet,
    poses: Vec<Pose>,
    config: Config,
    facts: BodySet,
    held: Option<(usize, Pose, Load)>,
    contact: Option<(usize, Collision)>,
}

impl<'a> Replay<'a> {
    fn new(scene: &'a Scene, columns: Vec<usize>) -> Self {
        let forms = scene.forms(|_| Skin::Format);
        let obstacles =
            Obstacles::new(forms.iter().zip(&scene.bodies).map(|(form, body)| form.at(&body.pose())).collect());
        let mut resting = obstacles.set_of(0..forms.len());
        scene
            .doors(&scene.initial_facts, false)
            .chain(scene.held.map(|(body, _)| body))
            .for_each(|absent| resting.remove(absent));
        let held = scene.held.map(|(body, grasp)| (body, grasp, scene.load_of(body, &forms[body], &grasp)));
        Self {
            scene,
            columns,
            forms,
            obstacles,
            resting,
            poses: scene.start_poses(),
            config: scene.rig.robot.start.clone(),
            facts: scene.initial_facts.clone(),
            held,
            contact: None,
        }
    }

    fn snapshot(&self) -> Snapshot<'_> {
        Snapshot {
            scene: self.scene,
            poses: &self.poses,
            held: self.held_body(),
            config: &self.config,
            facts: &self.facts,
        }
    }

    fn held_body(&self) -> Option<usize> {
        self.held.as_ref().map(|(body, ..)| *body)
    }

    fn take(&mut self, step: &Step) -> Result<(), String> {
        let waypoint = |(index, values): (usize, &Vec<f64>)| {
            self.waypoint(values, &step.path[0]).map_err(|cause| format!("waypoint {} {cause}", index + 1))
        };
        self.follow(
            &step.path.iter().enumerate().map(waypoint).collect::<Result<Vec<_>, _>>()?,
            self.free_motion(step)?,
        )?;
        step.attach.iter().try_for_each(|name| self.attach(name))?;
        step.release.iter().try_for_each(|name| self.release(name))?;
        self.act(&step.action)
    }

    /// Takes one of the user's own actions. Any other `action` is only a label.
    fn act(&mut self, action: &str) -> Result<(), String> {
        let scene = self.scene;
        let Some(rule) = scene.rule_of(action)? else { return Ok(()) };
        if let Some(part) = self.snapshot().unmet(&rule.precondition) {
            return Err(format!("it needs {}, which is false", part.text(scene)));
        }
        self.facts = self.snapshot().facts_after(rule);
        scene.doors(&self.facts, false).for_each(|door| self.resting.remove(door));
        for door in scene.doors(&self.facts, true).filter(|&door| !self.resting.put(door)).collect::<Vec<_>>() {
            let movable = self.obstacles.set_of(self.resting.ones().take_while(|&body| body < self.poses.len()));
            let robot = (&self.config[..], self.held.as_ref().map(|(.., load)| load));
            if let Some(party) = door_fault(scene, &self.obstacles, door, &movable, robot) {
                return Err(format!(
                    "`{}` appears where {} is",
                    scene.bodies[door].name,
                    scene.describe(party, self.held_body())
                ));
            }
        }
        Ok(())
    }

    /// The stretch that the step says keeps a clearance, which must be no less than the scene's. If the scene asks for
    /// none it is only a note, which a tool that edits paths need not keep true.
    fn free_motion(&self, step: &Step) -> Result<Option<FreeMotion>, String> {
        let Some(required) = self.scene.clearance else { return Ok(None) };
        match step.free_motion {
            Some(FreeMotion { waypoints: [first, last], .. }) if first > last || last >= step.path.len() => {
                Err("`free_motion` names waypoints that the path does not have".to_owned())
            }
            Some(free) if !(required..=MAX_EXCURSION).contains(&free.clearance) => {
                Err(format!("`free_motion` keeps {} m, but the scene's `clearance` is {required}", free.clearance))
            }
            None if required > 0.0 && step.path.len() > 1 => {
                Err("the scene has a `clearance`, so the step needs a `free_motion` that says where it is kept"
                    .to_owned())
            }
            free => Ok(free),
        }
    }

    fn waypoint(&self, values: &[f64], first: &[f64]) -> Result<Config, String> {
        if values.len() != self.columns.len() {
            return Err(format!("has {} numbers for {} joints", values.len(), self.columns.len()));
        }
        let variables = self.scene.rig.kinematics().variables().iter().zip(&self.columns).enumerate();
        let values = variables.map(|(joint, (variable, &column))| {
            let value = values[column] - self.scene.rig.robot.offset(joint);
            if !value.is_finite() || (values[column] - first[column]).abs() >= MAX_EXCURSION {
                Err(format!("has `{}` at {}, absurdly far away", variable.name, values[column]))
            } else if (value - variable.clamp(value)).abs() > LIMIT_GRACE {
                Err(format!("has `{}` at {}, outside its limits", variable.name, values[column]))
            } else {
                Ok(value)
            }
        });
        values.collect()
    }

    fn follow(&mut self, path: &[Config], free: Option<FreeMotion>) -> Result<(), String> {
        if path.first().is_some_and(|first| first.iter().zip(&self.config).any(|(a, b)| (a - b).abs() > CONTINUITY)) {
            return Err("the path does not start where the robot is".to_owned());
        }
        let mut clearance = self.scene.clearance_among(&self.obstacles, 0.0);
        for (index, line) in path.windows(2).enumerate() {
            let (robot, load) = (self.scene.rig.shapes(), self.held.as_ref().map(|(.., load)| load));
            if robot.kinematics().slips(&line[0], &line[1]) {
                return Err(format!("the base slides sideways between waypoints {} and {}", index + 1, index + 2));
            }
            if let Some(fraction) = load.and_then(|load| load.spill(robot.kinematics(), [&line[0], &line[1]])) {
                let (load, percent) = (self.scene.describe(Party::Load, self.held_body()), 100.0 * fraction);
                return Err(format!(
                    "{load} is not upright, {percent:.1}% of the way from waypoint {} to {}",
                    index + 1,
                    index + 2
                ));
            }
            let kept = free.filter(|free| (free.waypoints[0]..free.waypoints[1]).contains(&index));
            clearance.distance = kept.map_or(0.0, |free| free.clearance);
            let test = |clearance| {
                audit::motion(robot, load, (&self.obstacles, &self.resting), clearance, [&line[0], &line[1]])
            };
            if let Some(near) = test(&clearance) {
                let none = Clearance::default();
                let (collision, verb) = test(&none).map_or((near, "is within the clearance of"), |hit| (hit, "hits"));
                self.contact = Some((index, collision));
                let [first, second] = collision.parties.map(|party| self.scene.describe(party, self.held_body()));
                let (percent, from) = (100.0 * collision.fraction, index + 1);
                return Err(format!(
                    "{first} {verb} {second}, {percent:.1}% of the way from waypoint {from} to {}",
                    from + 1
                ));
            }
            self.config.clone_from(&line[1]);
        }
        Ok(())
    }

    fn attach(&mut self, name: &str) -> Result<(), String> {
        let (scene, rig) = (self.scene, &self.scene.rig);
        let body = self.movable(name)?;
        if let Some(held) = self.held_body() {
            return Err(format!("`{name}` cannot be picked up while `{}` is held", scene.bodies[held].name));
        }
        if let Some(above) = (0..self.poses.len()).find(|&above| self.snapshot().rests_on(above, body)) {
            return Err(format!("`{name}` cannot be picked up while `{}` rests on it", scene.bodies[above].name));
        }
        let grasp = rig.tool_pose(&self.config).inv_mul(&self.poses[body]);
        grip(&rig.gripper, &scene.bodies[body], &grasp.inverse())
            .map_err(|fault| format!("`{name}` is not grasped: {fault}"))?;
        self.resting.remove(body);
        self.held = Some((body, grasp, scene.load_of(body, &self.forms[body], &grasp)));
        Ok(())
    }

    fn release(&mut self, name: &str) -> Result<(), String> {
        let body = self.movable(name)?;
        let (_, grasp, _) =
            self.held.take_if(|(held, ..)| *held == body).ok_or_else(|| format!("`{name}` is not held"))?;
        self.poses[body] = self.scene.rig.tool_pose(&self.config) * grasp;
        if let Some(fault) = self.snapshot().release_fault(body, &self.poses[body]) {
            return Err(format!("the released `{name}` {fault}"));
        }
        self.obstacles.replace(body, self.forms[body].at(&self.poses[body]));
        self.resting.insert(body);
        Ok(())
    }

    fn movable(&self, name: &str) -> Result<usize, String> {
        let index = self.scene.bodies[..self.poses.len()].iter().position(|body| body.name == name);
        index.ok_or_else(|| format!("`{}` is not a movable body", name.escape_debug()))
    }
}
