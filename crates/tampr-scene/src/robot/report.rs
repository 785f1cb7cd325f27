//! What was loaded from a robot's files, in words, and the files that follow from it.

use std::fmt::Write;
use std::path::Path;

use tampr_robot::{InputError, JointKind};

use super::{PreparedRobot, Robot};

impl Robot {
    /// The joints and their limits, the links and the spheres fitted to them, and a `[robot]` table for a scene.
    /// `files` are the table's `urdf` and `srdf` entries.
    pub fn report(&self, files: &[(&str, &Path)]) -> Result<String, InputError> {
        self.report_for(files, None)
    }

    /// Like [`report`](Self::report), for the `arm` that ends at an SRDF's group, at its end effector, or at a link.
    pub fn report_for(&self, files: &[(&str, &Path)], arm: Option<&str>) -> Result<String, InputError> {
        let prepared = self.clone().lock_unsupported().with_every_joint().resolve()?;
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = self.write_report(&prepared, &mut text);
        Ok(text + &self.scene_table(&prepared, files, arm)?)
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
}
