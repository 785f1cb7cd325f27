//! Joins the robots of a scene with several arms into one, whose configuration has all their joints.

use std::collections::HashSet;
use std::sync::Arc;

use tampr_robot::Model;
use tampr_robot::math::Vector;

use super::{Arm, PreparedRobot, Rig, Robot, Stance};
use crate::fault::Fault;

const MAX_ARMS: usize = 32;
/// In a team, a mobile base keeps within this of the box around the scene, in metres. The proof that two robots stay apart
/// takes longer the further apart they could be.
const ROAMING: f64 = 5.0;

/// A rig of the joined robot for each gripper, and the same grippers as arms. `places` are those of the scene's contents.
pub(crate) fn assemble_team(robots: &[Robot], places: &[Vector]) -> Result<(Vec<Rig>, Vec<Arm>), Fault> {
    check_names(robots)?;
    let origin = robots[0].base().map_err(|fault| fault.under(0))?.2;
    let mut team =
        Robot { team_origin: Some(origin), ..Robot::new(Model::empty("team")) }.mounted(origin.into(), [0.0; 3]);
    team.heeds_efforts = false;
    let (mut arms, mut grippers, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    for (index, robot) in robots.iter().enumerate() {
        let prefix = robot.name.as_ref().map_or(String::new(), |name| format!("{name}/"));
        let robot = Robot { team_origin: Some(origin), ..robot.clone() }.kept_near(places);
        let (own, prepared) = robot.clone().arms(&prefix, index).map_err(|fault| fault.under(index))?;
        for mut arm in own {
            arm.columns.iter_mut().for_each(|column| *column += team.start.len());
            let mut gripper = arm.rig.gripper.clone();
            gripper.link.insert_str(0, &prefix);
            gripper.joint = arm.rig.fingers.as_ref().map(|fingers| format!("{prefix}{}", fingers.joint));
            grippers.push(gripper);
            arms.push(arm);
        }
        parts.push((team.add(&robot, &prepared, &prefix), prepared));
    }
    if parts.iter().any(|(_, part)| part.has_srdf) {
        let links = team.model.links().len();
        for (first, part) in &parts {
            let others = || (0..*first).chain(first + part.link_names.len()..links);
            team.model.exempt(part.shapes.unchecked_pairs().iter().map(|pair| pair.map(|link| first + link)));
            team.model
                .exempt(part.shapes.envelopes().flat_map(|link| others().map(move |other| [first + link, other])));
        }
    }
    let whole = Arc::new(team.resolve_usable()?);
    let rigs = grippers.into_iter().map(|gripper| Rig::new(whole.clone(), gripper));
    Ok((rigs.collect::<Result<_, _>>()?, arms))
}

fn check_names(robots: &[Robot]) -> Result<(), Fault> {
    let is_fit = |name: &str| !name.is_empty() && !name.contains(|it: char| it == '/' || it.is_control());
    let check = |name: &str, is_new: bool| match () {
        () if !is_fit(name) => {
            Err(Fault::new("a name must not be empty, or hold `/` or control characters").under("name"))
        }
        () if !is_new => Err(Fault::new(format!("the name `{name}` is used twice")).under("name")),
        () => Ok(()),
    };
    if robots.iter().map(|robot| robot.named_grippers.len().max(1)).sum::<usize>() > MAX_ARMS {
        return Err(Fault::new(format!("the scene has more than the limit of {MAX_ARMS} arms")));
    }
    let mut names = HashSet::new();
    for (index, robot) in robots.iter().enumerate() {
        match &robot.name {
            Some(name) => check(name, names.insert(name)).map_err(|fault| fault.under(index))?,
            None if robots.len() > 1 => return Err(Fault::new("each of several robots needs a `name`").under(index)),
            None => {}
        }
        let mut own = HashSet::new();
        for (number, (name, _)) in robot.named_grippers.iter().enumerate() {
            check(name, own.insert(name)).map_err(|fault| fault.under(number).under("gripper").under(index))?;
        }
    }
    Ok(())
}

impl Robot {
    /// What a team calls this robot's root link, if the robot has this name.
    pub(crate) fn root_if_named(&self, name: &str) -> Option<String> {
        (self.name.as_deref() == Some(name)).then(|| format!("{name}/{}", self.model.links()[0].name))
    }

    /// Narrows a mobile base's bounds to the surroundings of some places, and of its own start.
    fn kept_near(mut self, places: &[Vector]) -> Self {
        if let Stance::Mobile { x, y } = &mut self.stance {
            for (axis, bounds) in [x, y].into_iter().enumerate() {
                let start = self.start.get(tampr_robot::BASE_JOINTS[axis]).copied();
                let values = || places.iter().map(|place| place[axis]).chain(start);
                bounds[0] = bounds[0].max(values().fold(bounds[1], f64::min) - ROAMING);
                bounds[1] = bounds[1].min(values().fold(bounds[0], f64::max) + ROAMING);
            }
        }
        self
    }

    /// Mounts a robot on this team's model, with its joints and their limits. It returns the index of that robot's root link.
    fn add(&mut self, robot: &Self, prepared: &PreparedRobot, prefix: &str) -> usize {
        let first = self.model.mount(&prepared.model, prefix, (prepared.base, -prepared.origin.xy().push(0.0)));
        self.known_forms.resize(first, None);
        self.known_forms.extend_from_slice(prepared.shapes.forms());
        self.locked.extend(robot.locked.iter().map(|(joint, value)| (format!("{prefix}{joint}"), *value)));
        for (index, (joint, start)) in prepared.joints().into_iter().zip(prepared.start()).enumerate() {
            let (name, rates) = (format!("{prefix}{joint}"), prepared.rate_limits()[index]);
            self.velocities.insert(name.clone(), rates.velocity);
            self.accelerations.insert(name.clone(), rates.acceleration);
            self.jerks.extend(prepared.jerk_limits()[index].map(|jerk| (name.clone(), jerk)));
            self.start.insert(name, start);
        }
        self.speed = self.speed.min(robot.speed);
        first
    }
}
