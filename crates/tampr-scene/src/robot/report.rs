//! What was loaded from a robot's files, in words, and the files that follow from it.

use std::fmt::Write;
use std::path::Path;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tampr_collision::{BodySet, Clearance, Obstacles, audit};
use tampr_robot::math::Vector;
use tampr_robot::{Config, InputError, JointKind};

use super::{PreparedRobot, Robot};

/// A branch with no more joints than this after it is taken for a finger.
const FINGER_JOINTS: usize = 3;
const START_DRAWS: usize = 200;

impl Robot {
    /// The joints and their limits, the links and the spheres fitted to them, and a `[robot]` table for a scene.
    /// `files` are the table's `urdf` and `srdf` entries.
    pub fn report(&self, files: &[(&str, &Path)]) -> Result<String, InputError> {
        let prepared = self.clone().lock_unsupported().with_every_joint().resolve()?;
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = self.write_report(&prepared, &mut text);
        Ok(text + &self.scene_table(files)?)
    }

    /// An SRDF of the pairs of links that are never checked against each other, with every joint free to move.
    pub fn to_srdf(&self) -> Result<String, InputError> {
        let prepared = self.clone().lock_unsupported().with_every_joint().resolve()?;
        let escape = |name: &str| name.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
        let pairs = prepared.shapes.unchecked_pairs().iter().map(|pair| {
            let [first, second] = pair.map(|link| escape(&prepared.link_names[link]));
            format!("  <disable_collisions link1=\"{first}\" link2=\"{second}\"/>\n")
        });
        Ok(format!(
            "<?xml version=\"1.0\"?>\n<robot name=\"{}\">\n{}</robot>\n",
            escape(self.model.name()),
            pairs.collect::<String>()
        ))
    }

    fn write_report(&self, prepared: &PreparedRobot, text: &mut String) -> std::fmt::Result {
        let (links, joints) = (self.model.links(), self.model.joints());
        let names = links.iter().map(|link| &link.name).chain(joints.iter().map(|joint| &joint.name));
        let width = names.map(|name| name.chars().count()).max().unwrap_or(0).clamp(5, 60);
        let unchecked = prepared.shapes.unchecked_pairs().len();
        writeln!(
            text,
            "{}: {} links, {} joints to plan, {unchecked} pairs of links never checked\n",
            self.model.name().escape_debug(),
            links.len(),
            self.joints().len()
        )?;
        writeln!(text, "{:width$}  {:10} {:>9} {:>9} {:>9}", "joint", "type", "lower", "upper", "velocity")?;
        for joint in joints.iter().filter(|joint| joint.kind != JointKind::Fixed) {
            let [lower, upper] = joint.limits;
            let kind = if joint.kind == JointKind::Prismatic {
                "prismatic"
            } else if lower.is_finite() {
                "revolute"
            } else {
                "continuous"
            };
            let speed = joint.rates.velocity.map_or("none".to_owned(), |speed| format!("{speed:.3}"));
            let leader = joint
                .mimic
                .map(|mimic| format!("  mimics {}", joints[mimic.joint].name.escape_debug()))
                .unwrap_or_default();
            writeln!(
                text,
                "{:width$}  {kind:10} {lower:9.4} {upper:9.4} {speed:>9}{leader}",
                joint.name.escape_debug().to_string()
            )?;
        }
        for (joint, kind) in joints.iter().filter_map(|joint| Some((joint, joint.unsupported_type?))) {
            writeln!(
                text,
                "{:width$}  {kind:10} cannot be planned, only locked",
                joint.name.escape_debug().to_string()
            )?;
        }
        writeln!(text, "\n{:width$}  shapes  spheres (x y z radius, in the link's frame)", "link")?;
        for (index, link) in links.iter().enumerate() {
            let balls = prepared
                .shapes
                .balls(index)
                .into_iter()
                .map(|(at, radius)| format!("{:7.3} {:7.3} {:7.3} {radius:7.3}", at.x, at.y, at.z));
            let balls = balls.collect::<Vec<_>>().join(&format!("\n{:1$}", "", width + 10));
            writeln!(
                text,
                "{}",
                format!("{:width$}  {:6}  {balls}", link.name.escape_debug().to_string(), link.parts.len()).trim_end()
            )?;
        }
        let by_visuals: Vec<_> = links.iter().filter(|link| link.inferred_parts > 0).map(|link| &link.name).collect();
        if !by_visuals.is_empty() {
            writeln!(text, "\nThese links have no <collision>, and are checked by their <visual>: {by_visuals:?}")?;
        }
        Ok(())
    }

    fn scene_table(&self, files: &[(&str, &Path)]) -> Result<String, InputError> {
        let (joints, chain) = (self.model.joints(), self.arm_chain());
        let planned = chain.iter().map(|&joint| &joints[joint]).filter(|joint| joint.mimic.is_none());
        let arm = planned.fold(self.clone().lock_all(), |arm, joint| arm.start(&joint.name, joint.rest()));
        let prepared = arm.resolve()?;
        let kinematics = prepared.kinematics();
        let frame = chain.last().map_or(0, |&joint| kinematics.link(joint + 1).frame);
        let distance = |link: usize| kinematics.link(link).offset.translation.vector.norm();
        let tips = (0..prepared.link_names.len())
            .filter(|&link| kinematics.link(link).frame == frame && self.moving_ancestors(link).len() == chain.len());
        let tool = tips.max_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0);

        let outward = prepared
            .shapes
            .tip()
            .map_or(Vector::z(), |tip| kinematics.link(tool).offset.inv_mul(&tip.offset) * Vector::z());
        let start = clear_start(&prepared);
        let is_finger = |joint: &usize| {
            joints[*joint].kind == JointKind::Prismatic
                && self.moving_ancestors(joint + 1) == [&chain[..], &[*joint]].concat()
        };
        let (kind, fingers) = match (0..joints.len()).filter(is_finger).collect::<Vec<_>>()[..] {
            [first, second] => {
                let closing =
                    kinematics.link(tool).offset.inv_mul(&kinematics.link(first + 1).offset) * joints[first].axis;
                let opening: f64 = [first, second].iter().map(|&it| joints[it].limits[1] - joints[it].limits[0]).sum();
                ("parallel", format!(", closing = \"{}\", opening = {opening:.4}", nearest_axis(closing)))
            }
            _ => ("contact", String::new()),
        };

        let quote = |text: &str| serde_json::Value::from(text).to_string();
        let entries = |values: Vec<(&String, f64)>| {
            values.iter().map(|(name, value)| format!("{} = {value:?}", quote(name))).collect::<Vec<_>>().join(", ")
        };
        let mut table =
            "\n# The gripper and the choice of joints are guesses from the shape of the tree.\n[robot]\n".to_owned();
        table.extend(files.iter().map(|(key, file)| format!("{key} = {}\n", quote(&file.to_string_lossy()))));
        if !self.model.arguments().is_empty() {
            let arguments = self.model.arguments().iter().map(|(name, it)| format!("{} = {}", quote(name), quote(it)));
            table += &format!("arguments = {{ {} }}\n", arguments.collect::<Vec<_>>().join(", "));
        }
        if !self.ignored_visuals.is_empty() {
            table += &format!("ignore_visuals = {}\n", serde_json::Value::from(self.ignored_visuals.clone()));
        }
        table += &format!(
            "gripper = {{ kind = \"{kind}\", link = {}, approach = \"{}\"{fingers} }}\n",
            quote(&prepared.link_names[tool]),
            nearest_axis(outward)
        );
        if kind == "contact" {
            table +=
                "# If it has fingers: kind = \"parallel\", with `closing`, `opening` and a `position` between them.\n";
        }
        if let Some(contact) = prepared.among(&[])?.contact(&start)? {
            let [first, second] = [contact.link, contact.other].map(|name| quote(&name));
            table += &format!("# {first} touches {second} here. Change these values, or list the pair in the SRDF.\n");
        }
        table += &format!("start = {{ {} }}", entries(prepared.joints().iter().zip(start.clone()).collect()));
        let is_needed = |&(name, value): &(&String, f64)| {
            value != 0.0 || self.model.joint_named(name).is_some_and(|joint| joints[joint].unsupported_type.is_some())
        };
        let locked: Vec<_> = arm.locked.iter().map(|(name, &value)| (name, value)).filter(is_needed).collect();
        Ok(if locked.is_empty() { table } else { format!("{table}\nlocked = {{ {} }}", entries(locked)) })
    }

    /// The joints that move a link, from the root outward.
    pub(super) fn moving_ancestors(&self, link: usize) -> Vec<usize> {
        let joints = self.model.joints();
        let carriers = std::iter::successors(link.checked_sub(1), |&joint| joints[joint].parent.checked_sub(1));
        let mut moving: Vec<usize> = carriers.filter(|&joint| joints[joint].kind != JointKind::Fixed).collect();
        moving.reverse();
        moving
    }

    /// The longest chain of joints, without the fingers at its end.
    fn arm_chain(&self) -> Vec<usize> {
        let chains: Vec<Vec<usize>> = (0..self.model.links().len()).map(|link| self.moving_ancestors(link)).collect();
        let mut chain = chains.iter().rev().max_by_key(|chain| chain.len()).cloned().unwrap_or_default();
        let branches = |&depth: &usize| {
            chains.iter().any(|other| {
                other.starts_with(&chain[..depth]) && other.get(depth).is_some_and(|&joint| joint != chain[depth])
            })
        };
        let fork = (chain.len().saturating_sub(FINGER_JOINTS).max(FINGER_JOINTS)..chain.len()).find(branches);
        chain.truncate(fork.unwrap_or(chain.len()));
        chain
    }
}

fn nearest_axis(direction: Vector) -> String {
    format!("{}{}", if direction[direction.iamax()] < 0.0 { '-' } else { '+' }, ['x', 'y', 'z'][direction.iamax()])
}

/// A configuration of round numbers in which the robot does not touch itself, if one is found.
fn clear_start(robot: &PreparedRobot) -> Config {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let draw = |draw: usize| {
        let values = robot.kinematics().variables().iter().zip(&robot.start).map(|(variable, &start)| {
            let [low, high] = variable.span_around(start);
            let value =
                (low + high) / 2.0 + (high - low) * rng.random_range(-0.5..0.5) * draw as f64 / START_DRAWS as f64;
            variable.clamp((value * 100.0).round() / 100.0 + 0.0)
        });
        values.collect::<Config>()
    };
    let nothing = (&Obstacles::new(Vec::new()), &BodySet::new());
    let is_clear =
        |config: &Config| audit::motion(&robot.shapes, None, nothing, &Clearance::default(), [config; 2]).is_none();
    (0..START_DRAWS).map(draw).find(is_clear).unwrap_or_else(|| robot.start.clone())
}
