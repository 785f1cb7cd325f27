//! Where everything is at one moment of a plan.

use tampr_collision::{BodySet, Placed};
use tampr_motion::Path;
use tampr_robot::Config;
use tampr_robot::math::{Pose, Vector};

use super::{Task, World};
use crate::Scene;
use crate::rules::Snapshot;

/// Bodies whose lowest and highest points are further apart than this do not rest on each other.
pub(super) const STACKING_GAP: f64 = 0.004;
/// The cosine of a degree.
const LEVEL: f64 = 0.99985;

/// Where everything is.
#[derive(Clone)]
pub(crate) struct Moment {
    pub(crate) poses: Vec<Pose>,
    /// The body in the gripper, and its pose in the tool's frame.
    pub(crate) held: Option<(usize, Pose)>,
    /// The robot's configuration, and then a way out of the tight place that it may be in.
    pub(crate) exit: Path,
    /// Each body that rests on another, with that other.
    pub(crate) stacks: Vec<[usize; 2]>,
    /// Those of the user's facts that are true.
    pub(crate) facts: BodySet,
}

impl Moment {
    /// `world` must be new.
    pub(crate) fn start(world: &World) -> Self {
        let scene = world.scene;
        let (exit, facts) = (vec![scene.rig.robot.start.clone()], scene.initial_facts.clone());
        let mut moment = Self { poses: world.shown.clone(), held: scene.held, exit, stacks: Vec::new(), facts };
        let mut levels: Vec<f64> = world.movable.ones().map(|body| world.obstacles.body(body).heights()[1]).collect();
        levels.sort_by(f64::total_cmp);
        for body in world.movable.ones() {
            let bottom = world.obstacles.body(body).heights()[0];
            if levels
                .get(levels.partition_point(|&top| top < bottom - STACKING_GAP))
                .is_some_and(|&top| top <= bottom + STACKING_GAP)
            {
                moment.restack(world, body, world.obstacles.body(body));
            }
            moment.note_leaning(world, body);
        }
        moment
    }

    /// A tilted body also rests on those that it would sink into, and not rise into. No rule says so, but it would fall.
    fn note_leaning(&mut self, world: &World, body: usize) {
        let pose = self.poses[body];
        if pose.inverse_transform_vector(&Vector::z()).amax() < LEVEL {
            let [sunk, risen] =
                [-1.0, 1.0].map(|way| world.placed(body, &(Pose::translation(0.0, 0.0, way * STACKING_GAP) * pose)));
            for below in world.obstacles.near(&sunk, &world.movable, 0.0).filter(|&below| below != body) {
                let is_new = !self.stacks.contains(&[body, below]) && !self.below(below).contains(&body);
                self.stacks
                    .extend((is_new && !risen.is_within(world.obstacles.body(below), 0.0)).then_some([body, below]));
            }
        }
    }

    /// Records what a body, with these shapes, rests on and holds up.
    pub(crate) fn restack(&mut self, world: &World, body: usize, placed: &Placed) {
        for other in world.obstacles.around(placed, &world.movable, STACKING_GAP) {
            for pair @ [above, below] in [[body, other], [other, body]] {
                if self.snapshot(world.scene).rests_on(above, below) && !self.stacks.contains(&pair) {
                    self.stacks.push(pair);
                }
            }
        }
    }

    pub(crate) fn snapshot<'a>(&'a self, scene: &'a Scene) -> Snapshot<'a> {
        Snapshot { scene, poses: &self.poses, held: self.held_body(), config: &self.exit[0], facts: &self.facts }
    }

    pub(crate) fn held_body(&self) -> Option<usize> {
        self.held.map(|(body, _)| body)
    }

    /// Where free motion begins.
    pub(crate) fn standoff(&self) -> &Config {
        &self.exit[self.exit.len() - 1]
    }

    /// The bodies that rest on `body`, directly or not.
    pub(crate) fn above(&self, body: usize) -> Vec<usize> {
        closure(body, self.stacks.iter().map(|&[above, below]| [below, above]))
    }

    /// The bodies that `body` rests on, directly or not.
    pub(crate) fn below(&self, body: usize) -> Vec<usize> {
        closure(body, self.stacks.iter().copied())
    }

    /// The bodies that a task's own is to rest on, directly or not.
    pub(super) fn bearers(&self, world: &World, task: Task) -> Vec<usize> {
        world.supports(task).flat_map(|support| self.below(support).into_iter().chain([support])).collect()
    }
}

/// Everything that `edges` lead to from `start`.
pub(super) fn closure(start: usize, edges: impl Iterator<Item = [usize; 2]>) -> Vec<usize> {
    use petgraph::visit::{Dfs, Walker};
    let graph = petgraph::graphmap::DiGraphMap::<usize, ()>::from_edges(edges.map(<(usize, usize)>::from));
    Dfs::new(&graph, start).iter(&graph).skip(1).collect()
}
