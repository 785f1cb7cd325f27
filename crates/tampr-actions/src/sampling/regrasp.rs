//! Grasps that must serve twice, and the stances by way of which a body gets from one grasp to another.

use ordered_float::OrderedFloat;
use rand::RngExt;
use rand::seq::SliceRandom;
use tampr_collision::Form;
use tampr_robot::Shape;
use tampr_robot::math::{LANES, Pose, Vector};
use tampr_scene::Pinch;
use tampr_scene::geometry::{RigidBody, Turning, way_up};

use super::picks::GRASPS;
use super::{Context, Proposal, grasp};

/// The cost of a grasp from which the tool points level. It only sets the order of trying.
const AWKWARD: f64 = 0.05;
/// It costs this many times as much to hold a tool at its centre of mass, if that is to reach far.
const SHORT_REACH: f64 = 4.0;
/// That reach is measured from this far behind the tool point, as a share of the tool's length.
const WRIST: f64 = 0.15;
/// A tool that points upward by more than this sine leaves the arm no room over a surface.
const UPWARD: f64 = 0.1;
/// A grasp is tried over a slab of its own this far above the scene, in metres.
const ALOFT: f64 = 50.0;

/// What a grasp has to be good for once the body is held.
#[derive(Clone, Copy)]
pub enum Sequel {
    /// Putting it down with this way up.
    Way(Vector),
    /// Having it at this pose.
    Pose(Pose),
    /// Reaching far with it.
    Extension,
}

impl Context<'_> {
    /// The proposals that suit the sequel, if there is one. The better one suits it, the less it costs.
    pub(super) fn suiting_sequel<'c>(&mut self, body: usize, mut drawn: Vec<Proposal<'c>>) -> Vec<Proposal<'c>> {
        let (shape, approach) = (&self.scene.bodies[body], self.rig.gripper.approach);
        let Some(sequel) = self.sequel else { return drawn };
        // The grasps that a regrasp was made for work at the destination. Easier ones, which may not, must not crowd them out.
        let is_known = |proposal: &Proposal| self.lookahead.grasps.contains(&proposal.grasp);
        if drawn.iter().any(is_known) {
            drawn.retain(is_known);
        }
        let grasps = Vec::from_iter(drawn.iter().map(|proposal| proposal.grasp));
        let (suited, way) = match sequel {
            Sequel::Way(way) => (self.clear_of_ground(body, &way, &grasps), way),
            Sequel::Pose(pose) => (self.clear_at(&pose, &grasps), way_up(&pose)),
            Sequel::Extension => ((0..grasps.len()).collect(), Vector::zeros()),
        };
        drawn = suited.into_iter().map(|index| drawn[index]).collect();
        for Proposal { pose, grasp, cost, .. } in &mut drawn {
            let rise = |way: Vector| grasp.inverse_transform_vector(&approach).dot(&way);
            let share = match sequel {
                // The working end of a hook or a rake is the heavier one. In line with the hand it reaches furthest.
                Sequel::Extension => {
                    let from_wrist = shape.centre_of_mass(grasp) + approach * WRIST * shape.diameter();
                    SHORT_REACH * (1.0 - from_wrist.norm() / shape.diameter()).max(0.0)
                }
                _ => 1.0 + rise(way).max(rise(way_up(pose))),
            };
            *cost = AWKWARD * (share + 0.2 * self.sampler.rng.random::<f64>());
        }
        drawn
    }

    /// The ways up to put a body down next, on its way to one of the `last` grasps. Each comes with the grasps that lead on
    /// from it. They take the fewest regrasps, as far as the gripper alone can tell, or more once that has failed.
    pub fn stances_towards(&mut self, body: usize, last: Vec<Pose>) -> Vec<(Option<Vector>, Vec<Pose>)> {
        let (rig, shape, pose) = (self.rig, &self.scene.bodies[body], self.snapshot.poses[body]);
        if shape.turning != Turning::Free {
            return vec![(None, last)];
        }
        let own = shape.resting_way(&pose);
        let mut open = Vec::from_iter(shape.stances().filter(|way| way.dot(&own) < 0.99));
        open.shuffle(&mut self.sampler.rng);
        open.insert(0, own);
        let draws = open.iter().flat_map(|way| [RigidBody::turned(&pose, way); GRASPS]);
        let pool =
            Vec::from_iter(draws.filter_map(|at| grasp::draw(rig, shape, &at, Pinch::Usual, &mut self.sampler.rng)));
        let suiting = |context: &mut Self, way: &Vector, grasps: &[Pose]| {
            Vec::from_iter(context.clear_of_ground(body, way, grasps).into_iter().map(|index| grasps[index]))
        };
        let first = self.snapshot.held().map_or_else(|| suiting(self, &way_up(&pose), &pool), |(_, grasp)| vec![grasp]);

        let (mut found, mut onward) = (Vec::new(), last);
        while !onward.is_empty() && (found.is_empty() || self.sampler.effort > super::TRIES) {
            let mut earlier = Vec::new();
            open.retain(|way| {
                let leading = suiting(self, way, &onward);
                if leading.is_empty() {
                    return true;
                }
                earlier.extend(suiting(self, way, &pool));
                // A grasp that only just clears the ground seldom leaves the arm room, so stances with many come first.
                let choice = leading.len().min(suiting(self, way, &first).len());
                found.extend(
                    (choice > 0).then(|| (choice as f64 * (1.0 + self.sampler.rng.random::<f64>()), *way, leading)),
                );
                false
            });
            onward = earlier;
        }
        found.sort_by_cached_key(|it| OrderedFloat(-it.0));
        found.into_iter().map(|(_, way, leading)| (Some(way), leading)).collect()
    }

    /// The indices of the grasps with which the gripper stays above a surface that the body stands on, with `way` up.
    fn clear_of_ground(&mut self, body: usize, way: &Vector, grasps: &[Pose]) -> Vec<usize> {
        let shape = &self.scene.bodies[body];
        let mut pose = RigidBody::turned(&Pose::identity(), way);
        pose.translation.z = ALOFT - shape.heights(&pose)[0];
        let ground = Form::new(&Shape::Box([ALOFT; 3]), 0.0).at(&Pose::translation(0.0, 0.0, ALOFT / 2.0));
        let is_downward = |proposal: &Proposal| (proposal.tool() * self.rig.gripper.approach).z <= UPWARD;
        let proposals = Vec::from_iter(tagged(&pose, grasps).filter(is_downward));
        self.screen_with(&proposals, Some(&ground)).into_iter().map(|proposal| proposal.tag).collect()
    }

    /// The indices of the grasps with which the gripper touches nothing solid, with the body at `pose`.
    fn clear_at(&mut self, pose: &Pose, grasps: &[Pose]) -> Vec<usize> {
        let open = self.screen(&Vec::from_iter(tagged(pose, grasps)));
        // Many a pose can be reached from only a few sides, so inverse kinematics has its say too.
        let reached = open.chunks(LANES).flat_map(|chunk| {
            let solved = self.postures_for(chunk, LANES, self.rig.range.is_stiff).map_or(0, |(_, solved)| solved);
            (0..chunk.len()).filter(move |lane| solved >> lane & 1 == 1).map(|lane| chunk[lane].tag)
        });
        reached.take(2 * LANES).collect()
    }
}

fn tagged(pose: &Pose, grasps: &[Pose]) -> impl Iterator<Item = Proposal<'static>> {
    grasps.iter().enumerate().map(|(tag, grasp)| Proposal { tag, ..Proposal::new(*pose, *grasp) })
}
