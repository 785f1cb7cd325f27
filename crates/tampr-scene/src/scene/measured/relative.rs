//! Poses that are given in the frame of a body or a link.

use std::collections::HashMap;

use tampr_robot::math::{Pose, rpy};

use crate::fault::{Fault, unknown};
use crate::geometry::BodyJoint;
use crate::{PreparedRobot, Scene, SceneBuilder};

/// An entry of the scene that has a pose.
struct Entry {
    table: &'static str,
    index: usize,
    /// Its pose as it was given.
    pose: Pose,
    /// How far its joint has moved it at the start.
    motion: Pose,
    /// The body that carries it, in whose frame its pose is.
    carrier: Option<String>,
    is_held: bool,
}

impl<S: From<Scene>> SceneBuilder<S> {
    /// Says that the pose of a body, a piece of furniture, a region or a named pose is given in the frame of another of
    /// those, of a robot that has a name, or of a link. That counts as it is at the start: the two are not tied together.
    pub fn relative_to(mut self, name: impl Into<String>, other: impl Into<String>) -> Self {
        self.measuring.relations.push((name.into(), other.into()));
        self
    }

    /// Rewrites each relative pose in the world's frame.
    pub(in crate::scene) fn resolve_relations(&mut self) -> Result<(), Fault> {
        if self.measuring.relations.is_empty() {
            return Ok(());
        }
        let entries = self.entries();
        let relations = HashMap::<_, _>::from_iter(self.measuring.relations.iter().cloned());
        let names = || entries.keys().map(String::as_str);
        let robot = match relations.values().all(|other| entries.contains_key(other)) {
            true => None,
            false => Some(self.rigs().map_err(|fault| fault.under("robot"))?.0.swap_remove(0).robot),
        };
        // Where each thing is at the start. Remembering that keeps a long chain from taking quadratic time.
        let mut frames = HashMap::<&str, Pose>::new();
        for (name, other) in self.measuring.relations.clone() {
            let entry =
                entries.get(&name).ok_or_else(|| Fault::new(unknown("body, region or pose", &name, names())))?;
            let fault = |cause: String| {
                Fault::new(cause).under("relative_to").about(&name).under(entry.index).under(entry.table)
            };
            if entry.is_held || entry.carrier.is_some() {
                return Err(fault("`relative_to` cannot be given with `held`, `parent` or `frame`".to_owned()));
            }
            let (mut chain, mut next) = (Vec::new(), Some(other.as_str()));
            let mut frame = loop {
                let Some(link) = next else { break Pose::identity() };
                match entries.get_key_value(link) {
                    _ if frames.contains_key(link) => break frames[link],
                    None => {
                        let root =
                            [&self.robot].into_iter().chain(&self.more_robots).find_map(|it| it.root_if_named(link));
                        break link_frame(robot.as_deref(), root.as_deref().unwrap_or(link), names()).map_err(fault)?;
                    }
                    Some((_, it)) if it.is_held => {
                        return Err(fault(format!("`{link}` is `held`; name a link instead")));
                    }
                    Some(_) if chain.len() > entries.len() => {
                        return Err(fault("`relative_to` leads round in a circle".to_owned()));
                    }
                    Some((link, it)) => {
                        chain.push((link, it));
                        next = it.carrier.as_ref().or(relations.get(link)).map(String::as_str);
                    }
                }
            };
            for (link, it) in chain.into_iter().rev() {
                frame *= it.pose * it.motion;
                frames.insert(link, frame);
            }
            self.put(entry, frame * entry.pose);
        }
        Ok(())
    }

    fn entries(&self) -> indexmap::IndexMap<String, Entry> {
        let entry =
            |table, index, pose| Entry { table, index, pose, motion: Pose::identity(), carrier: None, is_held: false };
        let mut entries = indexmap::IndexMap::new();
        for (table, bodies) in [("fixed", &self.fixed), ("movable", &self.movable)] {
            for (index, body) in bodies.iter().enumerate() {
                entries.insert(
                    body.name().to_owned(),
                    Entry { is_held: body.is_held, ..entry(table, index, body.pose()) },
                );
            }
        }
        for (index, (body, joint)) in self.jointed.iter().enumerate() {
            let joint = joint.validate().map(|()| BodyJoint::new(index, joint, Pose::identity()));
            let (motion, carrier) = (joint.map_or(Pose::identity(), |it| it.motion(it.start)), body.parent.clone());
            entries.insert(body.name().to_owned(), Entry { motion, carrier, ..entry("jointed", index, body.pose()) });
        }
        for (index, piece) in self.furniture.iter().enumerate() {
            entries.insert(piece.name().to_owned(), entry("furniture", index, piece.pose()));
        }
        for (index, region) in self.regions.iter().enumerate() {
            let carrier = region.frame.clone();
            entries.insert(region.name.clone(), Entry { carrier, ..entry("region", index, region.pose()) });
        }
        entries.extend(
            self.poses.iter().enumerate().map(|(index, (name, pose))| (name.clone(), entry("pose", index, *pose))),
        );
        entries
    }

    fn put(&mut self, &Entry { table, index, .. }: &Entry, pose: Pose) {
        let placement = (pose.translation.into(), rpy(&pose));
        let body = match table {
            "fixed" => &mut self.fixed[index],
            "movable" => &mut self.movable[index],
            "jointed" => &mut self.jointed[index].0,
            "furniture" => return self.furniture[index] = self.furniture[index].clone().posed(pose),
            "region" => return (self.regions[index].position, self.regions[index].rpy) = placement,
            _ => return self.poses[index].1 = pose,
        };
        (body.position, body.rpy) = placement;
    }
}

/// Where a link is at the start. `others` are what else its name might have meant.
fn link_frame<'a>(
    robot: Option<&'a PreparedRobot>,
    name: &str,
    others: impl Iterator<Item = &'a str>,
) -> Result<Pose, String> {
    let links = robot.iter().flat_map(|robot| &robot.link_names).map(String::as_str);
    let pose = robot.and_then(|robot| robot.link_pose(name, &robot.start()).ok());
    pose.ok_or_else(|| unknown("body or link", name, others.chain(links)))
}
