//! Writes a `[robot]` table, and a `[[posture]]` for each named state.

use std::collections::BTreeSet;
use std::path::Path;

use tampr_robot::InputError;

use super::Survey;
use crate::robot::portable::axis_name;
use crate::robot::{Grip, Gripper, PreparedRobot, Robot};

impl Robot {
    /// The table for the arm that a group, an end effector or a link names, or else for the likeliest. `whole` is this
    /// robot with every joint planned.
    pub(in crate::robot) fn scene_table(
        &self,
        whole: &PreparedRobot,
        files: &[(&str, &Path)],
        arm: Option<&str>,
    ) -> Result<String, InputError> {
        let (survey, joints) = (Survey::new(&self.model, whole), self.model.joints());
        let hands = survey.hands(self);
        let (hand, planned) = match (arm, hands.first()) {
            (Some(name), _) => survey.hand_named(name, &hands)?,
            (None, Some(hand)) => (hand.clone(), survey.joints_for(hand, &hands)),
            (None, None) => return Ok("\n# No joint moves, so there is nothing to plan for.".to_owned()),
        };
        let (mut arm, mut state) = survey.started(self, &hand, &planned)?;
        let (mut lines, mut files) = (vec![String::new()], files.to_vec());
        let mut contact = self_contact(&arm)?;
        // Some SRDFs were made for other shapes, and leave out a pair of links that always touch.
        if let Some(pair) = contact.as_ref().filter(|_| files.iter().any(|(key, _)| *key == "srdf")) {
            let mut plain = self.clone();
            plain.model.forget_exempt_pairs();
            let other = survey.started(&plain, &hand, &planned)?;
            if self_contact(&other.0)?.is_none() {
                lines.push(format!(
                    "# The SRDF is left out, since {pair} in every start tried, which it does not allow."
                ));
                files.retain(|(key, _)| *key != "srdf");
                ((arm, state), contact) = (other, None);
            }
        }
        for other in hands.iter().filter(|other| other.chain != hand.chain) {
            lines.push(format!("# For another arm, give --arm {}", quote(&other.gripper.link)));
        }
        let is_wheel = |&joint: &usize| {
            survey.is_free(joint)
                && !joints[joint].limits[0].is_finite()
                && hands
                    .iter()
                    .all(|hand| !hand.chain.contains(&joint) && !survey.chains[joint + 1].starts_with(&hand.chain))
        };
        if (0..joints.len()).filter(is_wheel).count() >= 2 {
            lines.push(
                "# It seems to have wheels. To let it drive, add `base = { x = [-2, 2], y = [-2, 2] }`, and `base_x`, `base_y` and `base_yaw` to `start`.".to_owned(),
            );
        }
        lines.push("[robot]".to_owned());
        lines.extend(files.iter().map(|(key, file)| format!("{key} = {}", quote(&file.to_string_lossy()))));
        if !self.model.arguments().is_empty() {
            lines.push(format!(
                "arguments = {}",
                inline(self.model.arguments().iter().map(|(key, it)| (key, quote(it))))
            ));
        }
        if !self.ignored_visuals.is_empty() {
            lines.push(format!("ignore_visuals = {}", serde_json::Value::from(self.ignored_visuals.clone())));
        }
        let has_fingers = survey.finger_joints(&hand.chain) > 0;
        let note = match (hand.gripper.grip, &hand.gripper.joint) {
            (Grip::Parallel { .. }, Some(_)) => "The gripper was measured by moving its fingers.",
            (Grip::Parallel { .. }, None) => "No joint closes these fingers, so they are checked as they stand.",
            _ if has_fingers => "This hand's joints do not close like two jaws, so it is given a contact at its tip.",
            _ => "The robot has no fingers, so this is a suction cup or a magnet at its tip.",
        };
        lines.extend([format!("# {note}"), format!("gripper = {}", gripper_table(&hand.gripper))]);

        lines.extend(contact.map(|pair| format!("# {pair} here. Change these values, or list the pair in the SRDF.")));
        let ordered = joints.iter().filter_map(|joint| Some((&joint.name, *arm.start.get(&joint.name)?)));
        lines.extend(state.map(|name| format!("# This is the state {}.", quote(&name))));
        lines.push(format!("start = {}", numbers(ordered)));
        let is_needed = |&(name, value): &(&String, f64)| {
            let joint = self.model.joint_named(name).map(|joint| &joints[joint]);
            joint.is_some_and(|joint| value != joint.rest() || joint.unsupported_type.is_some())
                || hand.gripper.joint.as_ref() == Some(name)
        };
        let locked: Vec<_> = arm.locked.iter().map(|(name, &value)| (name, value)).filter(is_needed).collect();
        lines.extend((!locked.is_empty()).then(|| format!("locked = {}", numbers(locked.into_iter()))));

        let mut names = BTreeSet::new();
        for state in survey.states_of(&planned).filter(|state| !state.name.is_empty() && names.insert(&state.name)) {
            let own = state.values.iter().filter(|&&(joint, _)| arm.start.contains_key(&joints[joint].name));
            let within = own.map(|&(joint, value)| (&joints[joint], value));
            let values =
                numbers(within.map(|(joint, value)| (&joint.name, value.clamp(joint.limits[0], joint.limits[1]))));
            lines.push(format!("\n[[posture]]\nname = {}\njoints = {values}", quote(&state.name)));
        }
        Ok(lines.join("\n"))
    }
}

/// Two links that touch at the start, in words.
fn self_contact(arm: &Robot) -> Result<Option<String>, InputError> {
    let prepared = arm.resolve()?;
    let contact = prepared.among(&[])?.contact(&prepared.start)?;
    Ok(contact.map(|contact| format!("{} touches {}", quote(&contact.link), quote(&contact.other))))
}

fn gripper_table(gripper: &Gripper) -> String {
    let kind = if matches!(gripper.grip, Grip::Contact) { "contact" } else { "parallel" };
    let mut entries = vec![format!("kind = \"{kind}\", link = {}", quote(&gripper.link))];
    let offsets = [("position", gripper.position), ("rpy", gripper.rpy)].into_iter().filter(|(_, it)| *it != [0.0; 3]);
    entries.extend(offsets.map(|(key, values)| format!("{key} = {values:?}")));
    entries.push(format!("approach = \"{}\"", axis_name(gripper.approach)));
    if let Grip::Parallel { closing, opening } = gripper.grip {
        entries.push(format!("closing = \"{}\", opening = {opening:?}", axis_name(closing)));
    }
    entries.extend(gripper.joint.iter().map(|joint| format!("joint = {}", quote(joint))));
    format!("{{ {} }}", entries.join(", "))
}

fn numbers<'a>(values: impl Iterator<Item = (&'a String, f64)>) -> String {
    inline(values.map(|(name, value)| (name, format!("{value:?}"))))
}

fn inline<'a>(entries: impl Iterator<Item = (&'a String, String)>) -> String {
    let entries: Vec<String> = entries.map(|(name, value)| format!("{} = {value}", quote(name))).collect();
    format!("{{ {} }}", entries.join(", "))
}

/// JSON's strings are also TOML's.
fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
