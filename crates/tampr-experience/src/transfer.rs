//! Whole moves of bodies that were quick, found by where they began and ended.

use smallvec::SmallVec;
use tampr_actions::sampling::Transfer;
use tampr_motion::Index;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;
use tampr_scene::geometry::RigidBody;

use crate::stance::{SIZE_WEIGHT, Situation};

/// Turning a body's axis by a radian counts as much as moving it this far, in metres.
const AXIS_WEIGHT: f64 = 0.3;

/// A transfer, and what decides whether it is worth trying.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    /// The body's size along its own axes.
    pub(crate) size: Vector,
    /// The middle of the body in its own frame. A door turns about its origin, so only its middle tells how far.
    pub(crate) middle: Vector,
    pub(crate) transfer: Transfer,
}

/// The transfers of one arm.
#[derive(Clone, Debug, Default)]
pub(crate) struct Transfers {
    pub(crate) all: Vec<Case>,
    index: Index,
}

impl Case {
    pub(crate) fn new(body: &RigidBody, transfer: Transfer) -> Self {
        Self { size: Situation::size_of(body), middle: body.middle(&Pose::identity()), transfer }
    }
}

impl Transfers {
    pub(crate) fn push(&mut self, case: Case) {
        self.index.push(&key([case.size, case.middle], case.transfer.ends.iter().map(|end| end.pose)));
        self.all.push(case);
    }

    /// Up to `wanted` transfers of a similar body, each with its number. They began near the first of the `poses`, and
    /// ended near the second if there is one.
    pub(crate) fn near(
        &self,
        (scene, body): (&Scene, usize),
        poses: &[Pose],
        (wanted, radius): (usize, f64),
    ) -> impl Iterator<Item = (usize, &Transfer)> + use<'_> {
        let (body, mount, joints) = (&scene.bodies[body], scene.kinematics().mount(), scene.start.len());
        let shape = [Situation::size_of(body), body.middle(&Pose::identity())];
        let key = key(shape, poses.iter().map(|pose| mount.inv_mul(pose)));
        // An arm that shares a torso has fewer joints while that is held still.
        let fits = |number: usize| self.all[number].transfer.ends[0].config.len() == joints;
        let near = self.index.nearest(&key, wanted, radius as f32, fits);
        near.into_iter().map(|(_, number)| (number, &self.all[number].transfer))
    }
}

impl FromIterator<Case> for Transfers {
    fn from_iter<I: IntoIterator<Item = Case>>(all: I) -> Self {
        let mut transfers = Self::default();
        all.into_iter().for_each(|case| transfers.push(case));
        transfers
    }
}

/// The target comes last, since the index leaves out the coordinates that a query lacks.
fn key([size, middle]: [Vector; 2], poses: impl Iterator<Item = Pose>) -> SmallVec<[f32; 16]> {
    let ends = poses.flat_map(|pose| [pose.transform_point(&middle.into()).coords, pose * Vector::z() * AXIS_WEIGHT]);
    [size * SIZE_WEIGHT].into_iter().chain(ends).flat_map(|it| <[f32; 3]>::from(it.cast())).collect()
}
