//! Scenes that come from perception, and scenes that resume in the middle of a job.
//!
//! - `relative` resolves poses that are given in the frame of a body or a link.
//! - `limits` brings back joints that read just past a limit.
//! - `settler` absorbs small errors in poses. It levels the `surroundings`, fits the `regions` to them, sets the movable
//!   bodies down (`resting`) and parts them (`easing`), by the shortest `separation`.
//! - `scan` leaves out the points of a cloud that show something known.
//! - `way_out` finds how a robot backs out of a slight contact.
//! - `revision` changes a scene that has been built.

mod adjustment;
mod easing;
mod limits;
mod regions;
mod relative;
mod resting;
mod revision;
mod scan;
mod separation;
mod settler;
mod surroundings;
mod way_out;

use tampr_robot::Config;
use tampr_robot::math::Pose;

pub use adjustment::{Adjustment, Tolerance};
pub(super) use separation::depth_in_words;

use super::{Scene, SceneBuilder};
use crate::fault::Fault;
use crate::geometry::RigidBody;
use settler::Settler;

/// What a builder is told about how its scene was measured.
#[derive(Clone, Debug, Default)]
pub(super) struct Measuring {
    /// Each entry whose pose is relative, and what to.
    relations: Vec<(String, String)>,
    tolerance: Tolerance,
    /// Whether the scene is only to be shown, so that overlaps do not stop it from being built.
    pub(super) is_draft: bool,
    /// Those of the robot's joints.
    adjustments: Vec<Adjustment>,
}

/// What a scene keeps of how it was measured, and of the moment that it starts at.
#[derive(Clone, Debug, Default)]
pub struct Measured {
    /// The errors that are absorbed.
    pub tolerance: Tolerance,
    /// What was changed to absorb them.
    pub adjustments: Vec<Adjustment>,
    /// Where a robot that starts in contact backs out to, and the bodies that it may touch on that line.
    pub way_out: Option<(Config, Vec<usize>)>,
    /// If the scene resumes a job: the value of each gripper's fingers, and what it holds at which pose in the tool's frame.
    pub grippers: Vec<(f64, Option<(usize, Pose)>)>,
    /// Each body that is carried in or on another one, with that one.
    pub passengers: Vec<[usize; 2]>,
    /// The bodies that have been dropped into a bin or knocked there, and not measured since.
    pub dropped: Vec<usize>,
    /// The velocities and the accelerations of the robot's joints, unless it starts at rest.
    pub rates: Option<[Vec<f64>; 2]>,
    /// The bodies of furniture, which keep to their URDF.
    furniture: Vec<usize>,
}

impl<S> SceneBuilder<S> {
    /// Sets how large an error of measurement is absorbed.
    pub fn tolerance(mut self, tolerance: Tolerance) -> Self {
        self.measuring.tolerance = tolerance;
        self
    }

    /// Hands what was measured to a new scene.
    pub(super) fn measured(&self, bodies: &[RigidBody]) -> Measured {
        let is_of =
            |name: &str, piece: &str| name.strip_prefix(piece).is_some_and(|it| it.is_empty() || it.starts_with('/'));
        let is_furniture = |&body: &usize| self.furniture.iter().any(|piece| is_of(&bodies[body].name, piece.name()));
        let (Measuring { tolerance, adjustments, .. }, furniture) =
            (self.measuring.clone(), (self.movable.len()..bodies.len()).filter(is_furniture).collect());
        Measured { tolerance, adjustments, furniture, ..Measured::default() }
    }
}

impl Scene {
    /// Absorbs small errors, refuses large ones, and works out all that follows from where things start. `is_new` says which
    /// bodies' clouds have yet to be filtered, and which bodies the other clouds have not been filtered by.
    pub(super) fn settle(&mut self, is_new: &dyn Fn(usize) -> bool) -> Result<(), Fault> {
        let has_clouds = self.bodies.iter().any(RigidBody::has_cloud);
        let mut settler = Settler::new(self);
        settler.level_surroundings();
        settler.fit_regions();
        settler.set_down();
        // Most scenes are exact, and the search for skins shows that. It cannot run before the clouds are filtered.
        let is_exact = !has_clouds && settler.is_idle();
        let skins = is_exact.then(|| settler.scene.start_skins(&settler.obstacles).ok()).flatten();
        if skins.is_none() {
            settler.ease_apart();
        }
        let mut exact = settler.finish();
        self.check_level_regions()?;
        if has_clouds {
            self.filter_clouds(is_new);
            exact = self.obstacles_at_start(crate::geometry::Skin::None);
        }
        self.skins = match skins {
            Some(skins) => skins,
            None => self.start_skins(&exact).or_else(|fault| self.back_out(&exact).unwrap_or(Err(fault)))?,
        };
        let floors = self.find_floors(&exact);
        self.regions.iter_mut().zip(floors).for_each(|(region, floor)| region.floor = floor);
        Ok(())
    }
}
