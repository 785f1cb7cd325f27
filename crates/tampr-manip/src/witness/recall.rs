//! Fits remembered grasps and placements to the task at hand.

use std::f64::consts::FRAC_PI_2;

use tampr_robot::Config;
use tampr_robot::math::{LANES, Pose, Vector};

use super::access::{Access, Candidate};
use super::grasp::heading;
use super::surface::{Surface, yawed};
use super::{Destination, Finder};
use crate::experience::{Experience, Kind, Situation, Stance};
use crate::geometry::Grasps;
use crate::rules::{grip, way_up};

/// An access that costs less than this has nothing in its way, and room to back out.
pub(super) const EASY: f64 = 0.25;

/// How far apart two situations may be, as a share of the tool's range.
const NEARBY: f64 = 0.2;
/// How many are recalled.
const GRASPS: usize = 24;
const PLACES: usize = 12;

/// A remembered placement, fitted to a body.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    /// The index of the surface that it is on.
    pub(super) surface: usize,
    pub(super) pose: Pose,
    pub(super) stance: &'a Stance,
    number: usize,
}

impl<'a> Finder<'a> {
    /// The numbers of the remembered grasps that would take a body from where it is.
    pub(crate) fn grasps_that_work(&mut self, body: usize) -> Vec<usize> {
        let open = self.screen_against(body, &self.recalled_grasps(body, &self.moment.poses[body]));
        open.chunks(LANES)
            .flat_map(|chunk| self.reach(Some(body), chunk, LANES, EASY))
            .map(|(number, _)| number)
            .collect()
    }

    /// The numbers of the remembered placements at which a body that has this grasp could be let go.
    pub(crate) fn places_that_work(&mut self, body: usize, grasp: Pose) -> Vec<usize> {
        let (surfaces, pick) =
            (self.surfaces(body, Destination::Aside), [Access::held(self.moment.poses[body], grasp, Vec::new())]);
        let mut places = self.recalled_places(body, &surfaces);
        places.retain(|&Place { surface, pose, stance, .. }| {
            self.appraise(body, &surfaces[surface], &pose).is_some()
                && self.try_pose(body, &surfaces[surface], (&pose, Some(stance)), &pick, EASY).is_some()
        });
        places.iter().map(|place| place.number).collect()
    }

    /// The outer end of the leg from a configuration that has a body at a pose, with a grasp.
    pub(crate) fn standoff(&mut self, body: usize, [pose, grasp]: [Pose; 2], config: &Config) -> Option<Config> {
        Some(self.lead_out(Some(body), &Candidate::new(pose, grasp), config)?.standoff().clone())
    }

    /// Experience is for the first attempt alone, so that it can never keep a search from anything.
    pub(super) fn experience(&self) -> Option<&'a Experience> {
        self.world.experience.filter(|_| self.sampler.effort == 1 && !self.stays_close())
    }

    fn stances(
        &self,
        kind: Kind,
        body: usize,
        pose: &Pose,
        wanted: usize,
    ) -> impl Iterator<Item = (usize, &'a Stance)> + use<'a> {
        let experience = self.experience();
        let (situation, radius) =
            (Situation::new(self.scene, &self.scene.bodies[body], pose), NEARBY * self.scene.rig.range.radius);
        experience.map(|it| it.stances[kind as usize].near(&situation, wanted, radius)).unwrap_or_default().into_iter()
    }

    /// Grasps that took bodies like this one from near here.
    pub(super) fn recalled_grasps(&self, body: usize, pose: &Pose) -> Vec<Candidate<'a>> {
        let (rig, shape) = (&self.scene.rig, &self.scene.bodies[body]);
        let is_free_choice =
            matches!(shape.grasps, Grasps::FromShape) && self.outlook.grasps.is_empty() && self.onward.is_empty();
        if self.experience().is_none() || !is_free_choice || self.world.has_floor_bodies {
            return Vec::new();
        }
        let is_round =
            Surface::new(self.scene, self.moment, body, Destination::Body(body)).is_some_and(|it| it.symmetry() == 0.0);
        let fitted = |(tag, stance): (usize, &'a Stance)| {
            let before = rig.kinematics().mount() * stance.pose;
            ((way_up(&before) - way_up(pose)).norm() < 1e-3).then_some(())?;
            // The tool keeps its heading as nearly as the body's sides allow.
            let turn = heading(pose.rotation * before.rotation.inverse() * Vector::x());
            let turn = if is_round { 0.0 } else { turn - (turn / FRAC_PI_2).round() * FRAC_PI_2 };
            let tool = pose
                .inv_mul(&(Pose::from_parts(pose.translation, yawed(turn) * before.rotation) * stance.grasp.inverse()));
            grip(&rig.gripper, shape, &tool).ok()?;
            Some(Candidate { tag, stance: Some(stance), ..Candidate::new(*pose, tool.inverse()) })
        };
        self.stances(Kind::Pick, body, pose, GRASPS).filter_map(fitted).collect()
    }

    /// Where bodies like this one went from near here, if that is on one of the `surfaces`, and which.
    pub(super) fn recalled_places(&self, body: usize, surfaces: &[Surface]) -> Vec<Place<'a>> {
        let mount = self.scene.rig.kinematics().mount();
        let fitted = |(number, stance): (usize, &'a Stance)| {
            let pose = mount * stance.pose;
            surfaces.iter().enumerate().find_map(|(index, surface)| {
                Some(Place { surface: index, pose: surface.pose_like(&pose)?, stance, number })
            })
        };
        self.stances(Kind::Release, body, &self.moment.poses[body], PLACES).filter_map(fitted).collect()
    }

    /// The stance's posture, with a mobile base carried along to where the tool is now.
    pub(super) fn posture(&self, stance: &Stance, tool: &Pose) -> Config {
        let (kinematics, mut config) = (self.scene.rig.kinematics(), stance.config.clone());
        if kinematics.is_mobile() {
            let before = stance.pose * stance.grasp.inverse();
            let turn = heading(tool.rotation * before.rotation.inverse() * Vector::x());
            let base = tool.translation.vector
                + yawed(turn) * (Vector::new(config[0], config[1], 0.0) - before.translation.vector);
            (config[0], config[1], config[2]) = (base.x, base.y, config[2] + turn);
        }
        config.iter_mut().zip(kinematics.variables()).for_each(|(value, joint)| *value = joint.clamp(*value));
        config
    }
}
