//! Checks each entry of a scene by itself: its name, its numbers, and that it has only the keys that suit its kind.

use std::collections::HashSet;

use tampr_robot::math::{Pose, Vector, rotation_onto, rpy};

use super::{Furniture, Scene, SceneBuilder};
use crate::fault::{Fault, check_numbers, unknown};
use crate::geometry::{Grasps, RigidBody, Turning, way_up};
use crate::{Body, Joint, Region};

const MAX_PARTS: usize = 20_000;
/// In radians, for a region on a jointed body.
const GREATEST_TILT: f64 = 0.005;

impl<S: From<Scene>> SceneBuilder<S> {
    pub(super) fn validate_entries(&self) -> Result<(), Fault> {
        let bodies = self.fixed.iter().chain(&self.movable).chain(self.jointed.iter().map(|(body, _)| body));
        if bodies.map(|body| body.rigid.parts.len()).sum::<usize>() + self.regions.len() > MAX_PARTS {
            return Err(Fault::new(format!("the scene has more than the limit of {MAX_PARTS} shapes and regions")));
        }
        let held = self.movable.iter().position(|body| body.is_held);
        let fixed =
            self.fixed.iter().enumerate().map(|(index, body)| ("fixed", index, body.name(), self.validate_fixed(body)));
        let jointed = self.jointed.iter().enumerate();
        let jointed = jointed
            .map(|(index, (body, joint))| ("jointed", index, body.name(), self.validate_jointed(index, body, joint)));
        let regions =
            self.regions.iter().enumerate().map(|(index, it)| ("region", index, &*it.name, self.validate_region(it)));
        let movable = self.movable.iter().enumerate();
        let movable = movable
            .map(|(index, body)| ("movable", index, body.name(), self.validate_movable(body, held == Some(index))));
        let poses = self.poses.iter().enumerate();
        let poses = poses.map(|(index, (name, pose))| {
            ("pose", index, &**name, check_numbers("position", pose.to_matrix().as_slice()))
        });
        let postures = self.postures.iter().enumerate().map(|(index, (name, _))| ("posture", index, &**name, Ok(())));
        let mut names = HashSet::new();
        for (table, index, name, validity) in
            fixed.chain(jointed).chain(regions).chain(movable).chain(poses).chain(postures)
        {
            let fault = match validity {
                _ if name.is_empty() || name.contains(char::is_control) => {
                    Fault::new("a name must not be empty or hold control characters").under("name")
                }
                _ if !names.insert(name) => Fault::new(format!("the name `{name}` is used twice")).under("name"),
                Err(fault) => fault.about(name),
                Ok(()) => continue,
            };
            return Err(fault.under(index).under(table));
        }
        Ok(())
    }

    fn validate_fixed(&self, body: &Body) -> Result<(), Fault> {
        self.robot.check_units(body, true)?;
        only("movable", [("held", body.is_held), ("upright", body.rigid.is_upright), ("grasps", has_grasps(body))])?;
        only("movable", handling_keys(body))?;
        only("jointed", jointed_keys(body))?;
        body.validate()
    }

    fn validate_movable(&self, body: &Body, is_first_held: bool) -> Result<(), Fault> {
        self.robot.check_units(body, false)?;
        only("fixed", fixed_keys(body))?;
        only("jointed", jointed_keys(body))?;
        if body.is_held && !is_first_held {
            return Err(Fault::new("another body is `held` already").under("held"));
        }
        body.validate()
    }

    fn validate_jointed(&self, index: usize, body: &Body, joint: &Joint) -> Result<(), Fault> {
        self.robot.check_units(body, false)?;
        only("fixed", fixed_keys(body))?;
        only(
            "movable",
            [("held", body.is_held), ("upright", body.rigid.is_upright), ("stackable", body.rigid.is_stackable)],
        )?;
        only("movable", handling_keys(body))?;
        joint.validate().map_err(|fault| fault.under("joint"))?;
        let jointed = |count: usize| self.jointed[..count].iter().map(|(body, _)| body.name());
        if let Some(parent) = body.parent.as_ref().filter(|parent| jointed(index).all(|name| name != *parent)) {
            return Err(Fault::new(unknown("earlier jointed body", parent, jointed(index))).under("parent"));
        }
        let others = || jointed(self.jointed.len()).chain(self.fixed.iter().map(Body::name));
        if let Some(other) = body.may_touch.iter().find(|other| others().all(|name| name != *other)) {
            return Err(Fault::new(unknown("fixed or jointed body", other, others())).under("may_touch"));
        }
        body.validate()
    }

    fn validate_region(&self, region: &Region) -> Result<(), Fault> {
        match region.frame.as_deref().filter(|frame| self.posed_bodies().all(|body| body.name() != *frame)) {
            Some(frame) => Err(Fault::new(unknown(
                "jointed or movable body, or furniture",
                frame,
                self.posed_bodies().map(Body::name).chain(self.furniture.iter().map(Furniture::name)),
            ))
            .under("frame")),
            None => region.validate(),
        }
    }
}

impl Scene {
    /// Refuses a region that is not horizontal, unless a joint that carries it can tip it.
    pub(super) fn check_level_regions(&self) -> Result<(), Fault> {
        for (index, region) in self.regions.iter().enumerate() {
            let refusal =
                |message: String| Fault::new(message).under("rpy").about(&region.name).under(index).under("region");
            let Some(frame) = region.frame else {
                match (region.local * Vector::z()).xy().norm() > 1e-4 {
                    true => return Err(refusal("a region must be horizontal, but `rpy` tilts it".to_owned())),
                    false => continue,
                }
            };
            let carriers = std::iter::successors(self.joint_of(frame), |&joint| self.joints[joint].parent);
            let can_tip = carriers.map(|joint| &self.joints[joint]).any(|it| it.tips(&self.bodies[it.body].pose));
            let RigidBody { name, pose, .. } = &self.bodies[frame];
            let can_tip = can_tip || !self.measured.grippers.is_empty();
            // URDFs often write a quarter turn as 1.57, which leaves their links very slightly tilted.
            if !can_tip && (pose * region.local * Vector::z()).xy().norm() > GREATEST_TILT {
                let level = rotation_onto(&Vector::z(), &way_up(pose));
                let angles = rpy(&Pose::from_parts(Default::default(), level)).map(|it| (it * 1e6).round() / 1e6 + 0.0);
                let message =
                    format!("a region must be horizontal; in the frame of `{name}`, write `rpy = {angles:?}`");
                return Err(refusal(message));
            }
        }
        Ok(())
    }
}

/// Refuses the first of some keys that is given, since only another `kind` of body may have it.
fn only<const N: usize>(kind: &str, keys: [(&str, bool); N]) -> Result<(), Fault> {
    let given = keys.into_iter().find(|(_, is_given)| *is_given);
    given.map_or(Ok(()), |(key, _)| Err(Fault::new(format!("only a {kind} body may have `{key}`")).under(key)))
}

fn fixed_keys(body: &Body) -> [(&'static str, bool); 3] {
    [("cloud", body.rigid.has_cloud()), ("while", body.condition.is_some()), ("mount", body.rigid.is_mount)]
}

fn jointed_keys(body: &Body) -> [(&'static str, bool); 2] {
    [("parent", body.parent.is_some()), ("may_touch", !body.may_touch.is_empty())]
}

fn handling_keys(Body { rigid, .. }: &Body) -> [(&'static str, bool); 3] {
    [("turnable", rigid.turning == Turning::Free), ("pushable", rigid.is_pushable), ("tool", rigid.is_tool)]
}

fn has_grasps(body: &Body) -> bool {
    !matches!(body.rigid.grasps, Grasps::FromShape)
}
