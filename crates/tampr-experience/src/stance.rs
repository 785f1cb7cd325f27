//! Grasps and placements that worked, each with the posture, and so the base pose, that reached it.

use tampr_actions::sampling::Precedent;
use tampr_motion::Index;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;
use tampr_scene::geometry::RigidBody;

/// A difference in size counts this many times as much as one in position.
pub(crate) const SIZE_WEIGHT: f64 = 4.0;
/// The most, in metres, that a late place in the order adds to a distance, and the place that adds half of that.
const HANDICAP: f32 = 0.05;
const MIDDLING_RANK: usize = 300;

/// The robot at a body, to take it or to let it go. Poses are as seen from the robot's mount.
#[derive(Clone, Debug)]
pub(crate) struct Stance {
    pub(crate) situation: Situation,
    pub(crate) precedent: Precedent,
}

/// What a stance is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Pick,
    Release,
}

/// What decides whether a stance is worth trying: the body, and where it is before it is moved.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Situation {
    pub(crate) position: Vector,
    /// Along the body's own axes.
    pub(crate) size: Vector,
}

/// Stances of one kind, best first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stances {
    pub(crate) all: Vec<Stance>,
    index: Index,
}

impl Situation {
    pub(crate) fn new(scene: &Scene, body: &RigidBody, pose: &Pose) -> Self {
        Self { position: scene.kinematics().mount().inv_mul(pose).translation.vector, size: Self::size_of(body) }
    }

    /// A body's size along its own axes.
    pub(crate) fn size_of(body: &RigidBody) -> Vector {
        let side = |axis: usize| body.span(&Pose::identity(), Vector::ith(axis, 1.0));
        Vector::from([0, 1, 2].map(side).map(|[low, high]| high - low))
    }

    /// Those later in the order are a little further from every situation.
    fn key(&self, rank: usize) -> [f32; 7] {
        let [position, size] = [self.position, self.size * SIZE_WEIGHT].map(Vector::cast::<f32>);
        let handicap = HANDICAP * rank as f32 / (rank + MIDDLING_RANK) as f32;
        [position.x, position.y, position.z, size.x, size.y, size.z, handicap]
    }
}

impl Stances {
    pub(crate) fn push(&mut self, stance: Stance) {
        self.index.push(&stance.situation.key(self.all.len()));
        self.all.push(stance);
    }

    /// Up to `wanted` stances from the most similar situations within `radius` of this one, each with its number.
    pub(crate) fn near(&self, situation: &Situation, wanted: usize, radius: f64) -> Vec<(usize, &Stance)> {
        let near = self.index.nearest(&situation.key(0), wanted, radius as f32, |_| true);
        near.into_iter().map(|(_, number)| (number, &self.all[number])).collect()
    }
}

impl FromIterator<Stance> for Stances {
    fn from_iter<I: IntoIterator<Item = Stance>>(all: I) -> Self {
        let mut stances = Self::default();
        all.into_iter().for_each(|stance| stances.push(stance));
        stances
    }
}
