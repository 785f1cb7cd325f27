//! A robot's proportions, which set the scale of its scenes.

use std::f64::consts::{PI, TAU};
use std::fmt;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use tampr::{Body, InputError, PreparedRobot, Scene};
use tampr_robot::math::Vector;
use tampr_search::Rng;

use super::robot::RobotTable;

const POSTURES: usize = 4096;
const BEARINGS: u32 = 16;
/// No robot is taken to be wider or taller than this, in metres.
const GREATEST_EXTENT: f64 = 64.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Build {
    pub(super) kind: Kind,
    /// The furthest that the tool gets from the root, horizontally.
    pub(super) reach: f64,
    /// The highest that the tool gets.
    pub(super) top: f64,
    /// How far the robot extends from its root, horizontally, in its starting posture.
    pub(super) radius: f64,
    /// How wide the fingers open, if it has any.
    pub(super) opening: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Arm,
    Tug,
    MobileArm,
}

impl Build {
    pub(super) fn measure(table: &RobotTable, folder: &Path) -> Result<Self, InputError> {
        let at_origin = match table.is_mobile() {
            true => table.clone().driving([0.0; 3], [[0.0; 2]; 2]),
            false => table.clone().mounted(0.0),
        };
        // A place in this text would mean nothing to the user.
        let unplaced =
            |error: InputError| if error.file().is_some() { error } else { InputError::new(error.message()) };
        let scene = Scene::parse(&format!("goal = \"(and)\"\n{at_origin}"), folder).map_err(unplaced)?;
        let tools = tool_points(scene.robot(), table)?;
        let greatest = |of: fn(&Vector) -> f64| tools.iter().map(of).fold(f64::MIN, f64::max);
        let (top, bottom) = (greatest(|tool| tool.z), -greatest(|tool| -tool.z));
        let kind = match table.is_mobile() {
            false => Kind::Arm,
            true if top - bottom < 1e-6 => Kind::Tug,
            true => Kind::MobileArm,
        };
        let has_fingers = table.gripper("kind").is_some_and(|kind| kind.as_str() == Some("parallel"));
        let opening = table.gripper("opening").filter(|_| has_fingers).and_then(|opening| opening.try_into().ok());
        // Whole centimetres keep a scene the same where the last digits of the arithmetic differ.
        let [reach, top, radius] = [greatest(|tool| tool.xy().norm()), top, radius(scene.robot())?]
            .map(|metres| (metres * 100.0).round().max(1.0) / 100.0);
        Ok(Self { kind, reach, top, radius, opening })
    }

    /// The width of a body that the gripper takes with ease.
    pub(super) fn handful(&self) -> f64 {
        self.opening.map_or(0.06, |opening| opening * 2.0 / 3.0)
    }

    /// The room that the open gripper needs from side to side.
    pub(super) fn hand(&self) -> f64 {
        self.opening.unwrap_or(0.0).max(0.09) + 0.04
    }
}

/// Where the tool point is in random postures.
fn tool_points(robot: &PreparedRobot, table: &RobotTable) -> Result<Vec<Vector>, InputError> {
    let link: String = table.gripper("link").and_then(|link| link.try_into().ok()).unwrap_or_default();
    let offset: [f64; 3] = table.gripper("position").and_then(|it| it.try_into().ok()).unwrap_or_default();
    let (limits, mut rng) = (robot.limits(), Rng::seed_from_u64(0));
    let mut draw = |&[lower, upper]: &[f64; 2]| match upper - lower {
        range if range.is_finite() => lower + range * rng.random::<f64>(),
        _ => rng.random_range(-PI..PI),
    };
    let point = |_| {
        let posture: Vec<f64> = limits.iter().map(&mut draw).collect();
        Ok(robot.link_pose(&link, &posture)?.transform_point(&offset.into()).coords)
    };
    (0..POSTURES).map(point).collect()
}

/// Brings a wall up to the robot from each side.
fn radius(robot: &PreparedRobot) -> Result<f64, InputError> {
    let (start, mut radius) = (robot.start(), 0.0);
    for bearing in (0..BEARINGS).map(|index| TAU * f64::from(index) / f64::from(BEARINGS)) {
        let mut clear = GREATEST_EXTENT;
        while clear - radius > 1e-3 {
            let distance = (radius + clear) / 2.0;
            let centre = distance + GREATEST_EXTENT;
            let wall = [Body::cuboid("wall", [2.0 * GREATEST_EXTENT; 3])
                .at([centre * bearing.cos(), centre * bearing.sin(), 0.0])
                .rotated([0.0, 0.0, bearing])];
            *(if robot.among(&wall)?.contact(&start)?.is_some() { &mut radius } else { &mut clear }) = distance;
        }
    }
    Ok(radius)
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Arm => "an arm on a fixed base",
            Self::Tug => "a mobile base with its gripper at one height",
            Self::MobileArm => "an arm on a mobile base",
        })
    }
}
