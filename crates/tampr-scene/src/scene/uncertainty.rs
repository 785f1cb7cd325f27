//! What is not known about a scene, and the cameras that can find it out. The planner alone ignores all of it.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use tampr_robot::InputError;

use super::Scene;
use crate::fault::{Fault, check_numbers, check_sizes, unknown};

const MAX_CAMERAS: usize = 16;
const MAX_PARTICLES: usize = 2_000;
const MAX_HIDDEN_BODIES: usize = 32;
/// With more noise than this, no grasp could be aimed.
const MAX_POSITION_NOISE: f64 = 0.1;

/// What an executive allows for, and what a simulation makes happen. The default is a world without surprises.
#[derive(Clone, Debug, PartialEq)]
pub struct Uncertainty {
    /// What the robot sees with.
    pub cameras: Vec<Camera>,
    /// The movable bodies whose poses are not known. Each has the regions or stackable bodies that it may be on, with
    /// their odds. Of the pose that the scene gives it, only its way up counts.
    pub hidden: BTreeMap<String, BTreeMap<String, f64>>,
    /// The chance that a body in sight is not detected.
    pub miss_rate: f64,
    /// The standard deviation of each coordinate of a detection, in metres.
    pub position_noise: f64,
    /// The same for its turn about the vertical, in radians.
    pub yaw_noise: f64,
    /// The chance that a good grasp fails.
    pub grasp_failure_rate: f64,
    /// The chance that something else moves one of the bodies during a motion of the robot.
    pub move_rate: f64,
    /// How far that moves it at most, in metres.
    pub move_distance: f64,
    /// How many poses stand for the belief about a hidden body.
    pub particles: usize,
}

/// A camera. It looks along its x axis, with z up in the picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// The link that carries it. Without one, it is fixed in the world.
    pub link: Option<String>,
    /// Its position, on that link or in the world.
    pub position: [f64; 3],
    /// Its roll, pitch and yaw there. A positive pitch looks down.
    pub rpy: [f64; 3],
    /// The full width and height of its view, in radians.
    pub field_of_view: [f64; 2],
    /// The least and the greatest distance at which it detects a body.
    pub range: [f64; 2],
}

impl Default for Uncertainty {
    fn default() -> Self {
        Self {
            cameras: Vec::new(),
            hidden: BTreeMap::new(),
            miss_rate: 0.0,
            position_noise: 0.0,
            yaw_noise: 0.0,
            grasp_failure_rate: 0.0,
            move_rate: 0.0,
            move_distance: 0.05,
            particles: 100,
        }
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self { link: None, position: [0.0; 3], rpy: [0.0; 3], field_of_view: [1.2, 0.9], range: [0.15, 3.0] }
    }
}

impl Scene {
    /// The same scene with other cameras, hidden bodies and rates.
    pub fn with_uncertainty(self, uncertainty: Uncertainty) -> Result<Self, InputError> {
        Ok(self.allowing_for(uncertainty)?)
    }

    pub(super) fn allowing_for(self, uncertainty: Uncertainty) -> Result<Self, Fault> {
        uncertainty.validate(&self).map_err(|fault| fault.under("uncertainty"))?;
        Ok(Self { uncertainty, ..self })
    }
}

impl Uncertainty {
    fn validate(&self, scene: &Scene) -> Result<(), Fault> {
        for (key, rate) in [
            ("miss_rate", self.miss_rate),
            ("grasp_failure_rate", self.grasp_failure_rate),
            ("move_rate", self.move_rate),
        ] {
            require(key, (0.0..1.0).contains(&rate), "be a chance of at least 0 and below 1")?;
        }
        let is_bearable = (0.0..=MAX_POSITION_NOISE).contains(&self.position_noise);
        require("position_noise", is_bearable, &format!("be from 0 to {MAX_POSITION_NOISE} metres"))?;
        require("yaw_noise", (0.0..=PI).contains(&self.yaw_noise), "be from 0 to π radians")?;
        check_sizes("move_distance", &[self.move_distance])?;
        require("particles", (1..=MAX_PARTICLES).contains(&self.particles), &format!("be from 1 to {MAX_PARTICLES}"))?;
        require("camera", self.cameras.len() <= MAX_CAMERAS, &format!("list at most {MAX_CAMERAS} cameras"))?;
        require("hidden", self.hidden.len() <= MAX_HIDDEN_BODIES, &format!("list at most {MAX_HIDDEN_BODIES} bodies"))?;
        for (index, camera) in self.cameras.iter().enumerate() {
            camera.validate(scene).map_err(|fault| fault.under(index).under("camera"))?;
        }
        self.hidden.iter().try_for_each(|(body, places)| {
            self.validate_places(scene, body, places).map_err(|fault| fault.under(body).under("hidden"))
        })
    }

    fn validate_places(&self, scene: &Scene, name: &str, places: &BTreeMap<String, f64>) -> Result<(), Fault> {
        let movable = || scene.bodies[..scene.movable_count].iter();
        let missing = || Fault::new(unknown("movable body", name, movable().map(|body| body.name.as_str())));
        let is_held = |body: usize| scene.held.is_some_and(|(held, _)| held == body);
        if is_held(movable().position(|body| body.name == name).ok_or_else(missing)?) {
            return Err(Fault::new(format!("`{name}` starts `held`, so it cannot be hidden")));
        }
        let supports = movable()
            .enumerate()
            .filter(|(index, body)| body.is_stackable && !is_held(*index))
            .map(|(_, body)| &body.name);
        let known: Vec<&String> = supports.chain(scene.regions.iter().map(|region| &region.name)).collect();
        for (place, &odds) in places {
            let cause = match () {
                () if !known.contains(&place) => {
                    unknown("region or stackable body", place, known.iter().map(|name| name.as_str()))
                }
                () if self.hidden.contains_key(place) => {
                    format!("`{place}` is hidden itself, so it is no place to look")
                }
                () if !(odds > 0.0 && check_numbers(place, &[odds]).is_ok()) => {
                    format!("the odds of `{place}` must be a positive number")
                }
                () => continue,
            };
            return Err(Fault::new(cause).under(place));
        }
        match places.len() {
            0 => Err(Fault::new(format!("`{name}` needs at least one place where it may be"))),
            count if count > self.particles => Err(Fault::new(format!("`{name}` has more places than `particles`"))),
            _ => Ok(()),
        }
    }
}

impl Camera {
    fn validate(&self, scene: &Scene) -> Result<(), Fault> {
        self.link.iter().try_for_each(|link| scene.robot().link(link).map(drop).map_err(|it| it.under("link")))?;
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)?;
        let is_angle = |angle: &f64| *angle > 0.0 && *angle < PI;
        require("field_of_view", self.field_of_view.iter().all(is_angle), "have two angles between 0 and π radians")?;
        check_numbers("range", &self.range)?;
        require("range", (0.0..self.range[1]).contains(&self.range[0]), "be [least, greatest], and not negative")
    }
}

fn require(key: &str, is_met: bool, what: &str) -> Result<(), Fault> {
    if is_met { Ok(()) } else { Err(Fault::new(format!("`{key}` must {what}")).under(key)) }
}
