//! Changes to a scene that has been built. Its robot, meshes and clouds are shared with the original, and never read again.

use std::sync::Arc;

use tampr_robot::math::{Pose, rpy};
use tampr_robot::{Config, InputError};

use super::Adjustment;
use crate::fault::{check_numbers, unknown};
use crate::geometry::Skin;
use crate::robot::within_limits;
use crate::{Body, Part, PointCloud, Scene};

impl Scene {
    /// Where a body, a region or a named pose is at the start, in the world.
    pub fn pose_named(&self, name: &str) -> Result<Pose, InputError> {
        let body = self.bodies.iter().position(|body| body.name == name).map(|body| self.start_pose(body));
        let region = || Some(self.regions.iter().find(|it| it.name == name)?.pose(|body| self.start_pose(body)));
        let named = || Some(self.poses.iter().find(|it| it.0 == name)?.1);
        let pose = body.or_else(region).or_else(named).ok_or_else(|| self.unknown_name(name))?;
        Ok(Pose::from(self.robot().origin) * pose)
    }

    /// The position and the angles that a file would give a body, a region or a named pose that nothing carries.
    pub fn placement(&self, name: &str) -> Option<[[f64; 3]; 2]> {
        let joint = self.joints.iter().find(|joint| self.bodies[joint.body].name == name);
        let pose = self.pose_named(name).ok()? * joint.map(|it| it.motion(-it.start)).unwrap_or_default();
        Some([pose.translation.into(), rpy(&pose)])
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let (bodies, regions) = (self.bodies.iter().map(|it| &*it.name), self.regions.iter().map(|it| &*it.name));
        bodies.chain(regions).chain(self.poses.iter().map(|it| &*it.0))
    }

    fn unknown_name(&self, name: &str) -> InputError {
        InputError::new(unknown("body, region or pose", name, self.names()))
    }

    /// The same scene with the robot, and all that it carries, starting somewhere else.
    pub fn starting_at(&self, config: &Config) -> Self {
        let mut scene = self.clone();
        for (gripper, body, _) in self.gripped().filter(|(_, body, _)| *body < self.movable_count) {
            let shift = self.rigs[gripper].tool_pose(config) * self.rigs[gripper].tool_pose(&self.start).inverse();
            self.carried_in(body).into_iter().for_each(|it| scene.put_body(it, shift * self.bodies[it].pose));
        }
        scene.start.clone_from(config);
        scene
    }

    /// Makes the robot's own idea of its start agree with the scene's.
    pub fn share_start(&mut self) {
        if self.robot().start != self.start {
            let robot = Arc::new(self.robot().starting_at(self.start.clone()));
            self.rigs.iter_mut().for_each(|rig| rig.robot = robot.clone());
        }
    }

    /// Has a body start at another pose. A jointed one keeps its value, and takes along those that hang on it.
    pub fn put_body(&mut self, body: usize, pose: Pose) {
        let Some(joint) = self.joint_of(body) else { return self.bodies[body].set_pose(pose) };
        let values = Vec::from_iter(self.joints.iter().map(|joint| joint.start));
        let mount = self.joints[joint].parent.map_or(Pose::identity(), |parent| self.jointed_pose(parent, &values));
        self.joints[joint].origin = mount.inv_mul(&pose) * self.joints[joint].motion(-values[joint]);
        for later in joint..self.joints.len() {
            let pose = self.jointed_pose(later, &values);
            self.bodies[self.joints[later].body].set_pose(pose);
        }
    }

    /// Moves a fixed body, a region or a named pose to a pose in the world.
    pub fn put_named(&mut self, name: &str, pose: &Pose) -> Result<(), InputError> {
        check_numbers(name, pose.to_matrix().as_slice())?;
        let pose = Pose::from(-self.robot().origin) * pose;
        if let Some(body) = self.bodies.iter().position(|body| body.name == name) {
            self.put_body(body, pose);
        } else if let Some(region) = self.regions.iter().position(|region| region.name == name) {
            self.regions[region].local =
                self.regions[region].frame.map_or(pose, |it| self.start_pose(it).inv_mul(&pose));
        } else {
            let named = self.poses.iter().position(|it| it.0 == name).ok_or_else(|| self.unknown_name(name))?;
            let turn = pose.rotation / std::mem::replace(&mut self.poses[named].1, pose).rotation;
            for exemption in self.exemptions.iter_mut().filter(|it| it.pose == named) {
                if let crate::ExemptionKind::Fixture { outward, .. } = &mut exemption.kind {
                    *outward = turn * *outward;
                }
            }
        }
        Ok(())
    }

    /// Adds a fixed body, or replaces the one that has its name. It gives the body's index.
    pub fn put_fixed(&mut self, body: &Body) -> Result<usize, InputError> {
        let name = body.name();
        body.validate().map_err(|fault| fault.about(name))?;
        let mut rigid = body.rigid.clone();
        rigid.set_pose(Pose::from(-self.robot().origin) * body.pose());
        if let Ok(index) = self.fixed_named(name) {
            self.bodies[index] = rigid;
            return Ok(index);
        } else if self.names().any(|known| known == name) || name.is_empty() || name.contains(char::is_control) {
            return Err(InputError::new(format!("`{}` cannot be the name of a new fixed body", name.escape_debug())));
        }
        self.bodies.push(rigid);
        self.skins.push(Skin::None);
        Ok(self.bodies.len() - 1)
    }

    /// Takes away the shapes of a fixed body. It keeps its place in the list, since formulas know bodies by their indices.
    pub fn remove_fixed(&mut self, name: &str) -> Result<(), InputError> {
        let index = self.fixed_named(name)?;
        let nothing = PointCloud::new([[0.0; 3]], PointCloud::DEFAULT_RADIUS)?.without(|_| true);
        let pose = self.bodies[index].pose;
        self.bodies[index] = Body::new(name, [Part::cloud(nothing)]).rigid;
        self.bodies[index].set_pose(pose);
        Ok(())
    }

    fn fixed_named(&self, name: &str) -> Result<usize, InputError> {
        let names = || self.bodies[self.posed_count()..].iter().map(|body| body.name.as_str());
        let index = names().position(|own| own == name).map(|index| self.posed_count() + index);
        index.ok_or_else(|| InputError::new(unknown("fixed body", name, names())))
    }

    /// A joint's measured value, brought back if it is just past a limit. A `body`'s joint is measured less well than a robot's.
    pub fn reading(
        &mut self,
        name: &str,
        mut value: f64,
        limits: [f64; 2],
        [slides, is_body]: [bool; 2],
    ) -> Result<f64, InputError> {
        let tolerance = self.measured.tolerance;
        let allowed = if is_body { tolerance.of_body(slides) } else { tolerance.of_joint(slides) };
        self.measured.adjustments.extend(Adjustment::bring_back(name, &mut value, limits, allowed));
        Ok(within_limits(name, value, limits)?)
    }

    /// Absorbs the errors in what has been changed, and checks the start again. `changed` are the bodies that are new or moved.
    pub fn settle_changes(&mut self, changed: &[usize]) -> Result<(), InputError> {
        self.measured.way_out = None;
        Ok(self.settle(&|body| changed.contains(&body))?)
    }
}
