//! A scene and a plan as plain data for a viewer: what there is, how it moves, and what went wrong.
//!
//! Positions are relative to [`Storyboard::origin`], so that they stay precise as `f32`. The *channels* are the planned
//! joints, and then how far each finger has closed.

mod action;
mod cast;
mod chronicle;
mod verdict;

use tampr_motion::Trajectory;
use tampr_robot::math::{Pose, Vector};

pub use action::{Clip, Condition, Handover};
pub use cast::{Area, Dots, Drive, Link, Prop};
pub use chronicle::{Chronicle, Entry, Lens, Speck};
pub use verdict::{Finding, Verdict};

use crate::{Plan, Scene, Status};

/// Everything that a replay shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Storyboard {
    /// What to add to a position to get the scene's coordinates.
    pub origin: Vector,
    /// Whether the robot has a mobile base.
    pub is_mobile: bool,
    /// The robot's links, each after its parent.
    pub links: Vec<Link>,
    /// The link that carries the tool, and the tool's pose in its frame.
    pub tool: (usize, Pose),
    /// The movable bodies, then the fixed ones.
    pub bodies: Vec<Prop>,
    /// The regions.
    pub regions: Vec<Area>,
    /// The parts of the goal, which must all hold.
    pub goal: Vec<Condition>,
    /// The plan's steps, or an unsolved one's partial steps, as far as they can be followed.
    pub clips: Vec<Clip>,
    /// The channels through time. It has at least the start.
    pub motion: Trajectory,
    /// Each grasp and release, in order.
    pub handovers: Vec<Handover>,
    /// What is to be said of the plan.
    pub verdict: Verdict,
    /// Why there is no plan, or why it is invalid.
    pub findings: Vec<Finding>,
}

impl Storyboard {
    /// Any plan can be shown. One that is not valid is followed as far as its numbers make sense.
    pub fn new(scene: &Scene, plan: Option<&Plan>) -> Self {
        let (links, tool) = cast::links(scene);
        let mut board = Self {
            origin: scene.rig.robot.origin,
            is_mobile: scene.rig.kinematics().is_mobile(),
            links,
            tool,
            bodies: cast::bodies(scene),
            regions: cast::regions(scene),
            goal: Vec::new(),
            clips: Vec::new(),
            motion: Trajectory::default(),
            handovers: Vec::new(),
            verdict: Verdict::NoPlanGiven,
            findings: Vec::new(),
        };
        let steps = plan.map(|plan| if plan.status == Status::Solved { &plan.steps } else { &plan.partial });
        board.act(scene, plan.zip(steps).map_or((&[], &[]), |(plan, steps)| (&plan.joints, steps)));
        if let Some(plan) = plan {
            (board.verdict, board.findings) = board.judge(scene, plan);
        }
        board
    }
}
