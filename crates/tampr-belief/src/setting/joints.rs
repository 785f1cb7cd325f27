//! Doors and drawers, as things that a search opens and closes again.

use tampr_robot::math::{Pose, Vector};
use tampr_scene::{Atom, Formula, Scene};

use super::{Setting, Situation, Support};

/// The scene with the further goal that each door and drawer which starts closed ends so, unless its goal has a say in that.
pub(crate) fn closing_again(scene: &Scene) -> Scene {
    let literals = scene.goal.literals();
    let is_named = |own: usize| {
        literals.iter().any(|(atom, _)| matches!(*atom, Atom::Open { joint } | Atom::Closed { joint } if joint == own))
    };
    let closed = closed_at_start(scene).filter(|&it| !is_named(it)).map(|joint| Formula::Atom(Atom::Closed { joint }));
    let goal = Formula::junction(true, scene.goal.conjuncts().into_iter().cloned().chain(closed).collect());
    Scene { goal, ..scene.clone() }
}

fn closed_at_start(scene: &Scene) -> impl Iterator<Item = usize> {
    (0..scene.joints.len()).filter(|&joint| scene.joints[joint].is_closed(scene.joints[joint].start))
}

impl Setting {
    /// The joints that one arm could open further, and leave open.
    pub(crate) fn openable(&self, situation: &Situation) -> Vec<usize> {
        let joints = self.scene.joints.iter().zip(&situation.joints).enumerate();
        let open = joints.filter(|(_, (it, value))| {
            !it.is_self_closing && it.nearest_stop(**value) != it.nearest_stop(it.far_end())
        });
        open.map(|(joint, _)| joint).collect()
    }

    /// The joints that have been opened, other than this one.
    pub(crate) fn left_open(&self, situation: &Situation, but: usize) -> Vec<usize> {
        let is_open = |joint: usize| !self.scene.joints[joint].is_closed(situation.joints[joint]);
        closed_at_start(&self.scene).filter(|&joint| joint != but && is_open(joint)).collect()
    }

    /// The situation with one joint fully open, and those that were left open closed again.
    pub(crate) fn with_open(&self, situation: &Situation, joint: usize) -> Situation {
        let (scene, mut state) = (&self.scene, self.state(situation));
        self.left_open(situation, joint).into_iter().for_each(|other| state.set_joint(scene, other, 0.0));
        state.set_joint(scene, joint, scene.joints[joint].far_end());
        let poses = situation.poses.iter().zip(state.poses).map(|(known, pose)| known.and(Some(pose))).collect();
        Situation { poses, joints: state.joints.to_vec(), ..situation.clone() }
    }

    /// The joint that a support rides on, as the floor of a drawer does.
    pub(crate) fn carrier(&self, situation: &Situation, support: Support) -> Option<usize> {
        match support {
            Support::Region(region) => self.scene.joint_of(self.scene.regions[region].frame?),
            Support::Body(body) => {
                self.scene.joints.first().and_then(|_| self.state(situation).carrier(&self.scene, body))
            }
        }
    }

    /// How a support moves from one situation to another.
    pub(crate) fn ride(&self, support: Support, ends: [&Situation; 2]) -> Option<Pose> {
        let [before, after] = ends.map(|situation| match support {
            Support::Region(region) => Some(self.region_pose(situation, region)),
            Support::Body(body) => situation.poses[body],
        });
        Some(after? * before?.inverse()).filter(|_| before != after)
    }

    /// Whether a point is no further from a jointed body than that is wide.
    pub(crate) fn is_beside(&self, situation: &Situation, joint: usize, point: Vector) -> bool {
        let body = &self.scene.bodies[self.scene.joints[joint].body];
        (body.middle(&self.scene.jointed_pose(joint, &situation.joints)) - point).norm() <= body.diameter()
    }
}
