//! What the samplers hand to each other: grasps and places to try, and the ways of reaching them that were found.

use tampr_motion::Path;
use tampr_robot::Config;
use tampr_robot::math::Pose;
use tampr_scene::Stroke;

/// A pose of a body and a grasp of it, which the robot may or may not be able to reach.
#[derive(Clone, Copy)]
pub struct Proposal<'a> {
    /// The body's pose in the world.
    pub pose: Pose,
    /// The body's pose in the tool's frame.
    pub grasp: Pose,
    /// The caller's own number for it.
    pub tag: usize,
    /// What it costs before it is reached.
    pub cost: f64,
    /// The least that it can cost once it is reached. Screening sets this.
    pub least: f64,
    /// How the robot once reached something like it.
    pub precedent: Option<&'a Precedent>,
}

/// How the robot once reached a body. The pose is as seen from the robot's mount.
#[derive(Clone, Debug)]
pub struct Precedent {
    /// The body's pose.
    pub pose: Pose,
    /// The body's pose in the tool's frame.
    pub grasp: Pose,
    /// The robot's configuration.
    pub config: Config,
}

/// How the robot once moved a body, in a plan that had been made quick.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// As it took hold, and as it let go.
    pub ends: [Precedent; 2],
    /// Where it went next, unless the plan ended.
    pub next: Option<Config>,
    /// The seconds that obstacles added to its coming, its carrying and its leaving.
    pub delays: [f64; 3],
}

/// A pose that is proposed for putting a body down at.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// The index of the surface that it is on.
    pub surface: usize,
    /// The body's pose.
    pub pose: Pose,
    /// How the robot once reached it.
    pub precedent: Option<&'a Precedent>,
}

/// How the robot gets at a body: a configuration at the grasp, and a straight retreat that leads out from there.
#[derive(Clone)]
pub struct Access {
    /// The body's pose in the world.
    pub pose: Pose,
    /// The body's pose in the tool's frame.
    pub grasp: Pose,
    /// From the grasp outward.
    pub retreat: Path,
    /// The way in, also from the grasp outward, if that is not the retreat.
    pub approach: Option<Path>,
    /// What is asked of those two.
    pub strokes: [Stroke; 2],
    /// The soft bodies in the way, the outermost first.
    pub blockers: Vec<usize>,
    /// The penalties of those bodies, and a little for an awkward retreat.
    pub cost: f64,
}

impl Proposal<'_> {
    /// A proposal that costs nothing yet.
    pub fn new(pose: Pose, grasp: Pose) -> Self {
        Self { pose, grasp, tag: 0, cost: 0.0, least: 0.0, precedent: None }
    }

    /// The tool's pose in the world.
    pub fn tool(&self) -> Pose {
        self.pose * self.grasp.inverse()
    }
}

impl Precedent {
    /// The tool's pose, as seen from the robot's mount.
    pub fn tool(&self) -> Pose {
        self.pose * self.grasp.inverse()
    }
}

impl Access {
    /// The access to a body that is in the gripper already.
    pub fn held(pose: Pose, grasp: Pose, retreat: Path) -> Self {
        Self { pose, grasp, retreat, approach: None, strokes: Default::default(), blockers: Vec::new(), cost: 0.0 }
    }

    /// The outer end of the retreat.
    pub fn standoff(&self) -> &Config {
        &self.retreat[self.retreat.len() - 1]
    }
}
