//! The geometry that every witness is found in, and the part of it that changes.

use std::cell::OnceCell;

use tampr_collision::{BodySet, Checker, Clearance, Form, Load, Obstacles, Placed};
use tampr_motion::Path;
use tampr_robot::Config;
use tampr_robot::math::Pose;

use crate::Scene;
use crate::geometry::Skin;
use crate::rules::Snapshot;
use crate::scene::Atom;

/// Bodies whose lowest and highest points are further apart than this do not rest on each other.
const STACKING_GAP: f64 = 0.004;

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

pub(crate) struct World<'a> {
    pub(crate) scene: &'a Scene,
    /// The scene's bodies, then a *ghost* for each movable body that the goal names: that body where it is to go.
    pub(crate) obstacles: Obstacles,
    /// The bodies that are always there, and the movable ones. Both leave out what a fixed robot can never come near.
    pub(crate) fixed: BodySet,
    pub(crate) movable: BodySet,
    /// What the goal asks for, and what it and the user's actions do.
    pub(crate) goals: Vec<(Atom, bool)>,
    pub(crate) literals: Vec<(Atom, bool)>,
    /// Whether any movable body is low enough to stand in a mobile base's way.
    pub(crate) has_floor_bodies: bool,
    /// Of no distance, but with the floor exempt.
    pub(crate) clearance: Clearance,
    forms: Vec<Form>,
    load_forms: Vec<OnceCell<Form>>,
    subjects: Vec<usize>,
    shown: Vec<Pose>,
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
        }
        moment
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
}

/// Everything that `edges` lead to from `start`.
pub(super) fn closure(start: usize, edges: impl Iterator<Item = [usize; 2]>) -> Vec<usize> {
    use petgraph::visit::{Dfs, Walker};
    let graph = petgraph::graphmap::DiGraphMap::<usize, ()>::from_edges(edges.map(<(usize, usize)>::from));
    Dfs::new(&graph, start).iter(&graph).skip(1).collect()
}

impl<'a> World<'a> {
    pub(crate) fn new(scene: &'a Scene) -> Self {
        let goals = scene.goal.literals();
        let conditions =
            scene.rules.iter().flat_map(|rule| &rule.effects).flat_map(|(.., condition)| condition.literals());
        let mut literals: Vec<(Atom, bool)> =
            scene.rules.iter().flat_map(|rule| rule.precondition.literals()).collect();
        literals.extend(conditions.flat_map(|(atom, _)| [(atom, true), (atom, false)]));
        literals.sort_unstable();
        literals.dedup();
        literals.splice(..0, goals.iter().copied());
        let mut subjects: Vec<usize> = literals.iter().filter_map(|(atom, _)| atom.subject()).collect();
        subjects.sort_unstable();
        subjects.dedup();
        let forms = scene.forms(|body| scene.skins[body]);
        let poses: Vec<Pose> = scene.bodies.iter().map(|body| body.pose()).collect();
        let bodies = forms.iter().zip(&poses).map(|(form, pose)| form.at(pose));
        let obstacles = Obstacles::new(bodies.chain(subjects.iter().map(|_| Placed::default())).collect());
        let mut world = Self {
            scene,
            fixed: obstacles.set_of(scene.movable_count..scene.bodies.len()),
            movable: obstacles.set_of(0..scene.movable_count),
            clearance: scene.clearance_among(&obstacles, 0.0),
            obstacles,
            goals,
            literals,
            has_floor_bodies: false,
            forms,
            load_forms: vec![OnceCell::new(); scene.movable_count],
            subjects,
            shown: poses[..scene.movable_count].to_vec(),
        };
        scene.doors.iter().for_each(|&(door, _)| world.fixed.remove(door));
        world.forget_what_is_far();
        world.has_floor_bodies = (0..scene.movable_count).any(|body| world.is_on_floor(body));
        world
    }

    fn forget_what_is_far(&mut self) {
        let (scene, (centre, radius)) = (self.scene, self.scene.rig.shapes().range());
        if !scene.rig.kinematics().is_mobile() {
            let distances: Vec<f64> =
                (0..scene.bodies.len()).map(|body| self.obstacles.body(body).distance_to_box(centre, centre)).collect();
            let radius = radius + scene.rig.tool.offset.translation.vector.norm() + self.required_clearance() + 0.1;
            let loads = (0..scene.movable_count)
                .filter(|&body| distances[body] <= radius)
                .map(|body| scene.bodies[body].diameter());
            let radius = radius + loads.fold(0.0, f64::max);
            for far in (0..distances.len())
                .filter(|&body| distances[body] > radius && self.subjects.binary_search(&body).is_err())
            {
                self.fixed.remove(far);
                self.movable.remove(far);
            }
        }
    }

    /// The bodies that are at rest at a moment, and that may go away.
    pub(crate) fn removable(&self, moment: &Moment) -> BodySet {
        let mut bodies = self.movable.clone();
        bodies.extend(self.scene.doors(&moment.facts, true));
        moment.held_body().into_iter().for_each(|held| bodies.remove(held));
        bodies
    }

    pub(crate) fn checker(&self, solid: BodySet) -> Checker<'_> {
        let mut checker = Checker::new(self.scene.rig.shapes(), &self.obstacles, solid);
        checker.clearance.clone_from(&self.clearance);
        checker
    }

    /// The distance that free motions must keep from bodies.
    pub(crate) fn required_clearance(&self) -> f64 {
        self.scene.clearance.unwrap_or(0.0)
    }

    /// Moves the obstacles to where the bodies are at `moment`.
    pub(crate) fn show(&mut self, moment: &Moment) {
        for (body, (shown, pose)) in self.shown.iter_mut().zip(&moment.poses).enumerate() {
            if shown != pose {
                *shown = *pose;
                self.obstacles.replace(body, self.forms[body].at(pose));
            }
        }
    }

    pub(crate) fn show_ghost(&mut self, body: usize, pose: &Pose) {
        if let Some(ghost) = self.ghost(body) {
            self.obstacles.replace(ghost, self.forms[body].at(pose));
        }
    }

    /// The index of a body's ghost among the obstacles.
    pub(super) fn ghost(&self, body: usize) -> Option<usize> {
        Some(self.scene.bodies.len() + self.subjects.binary_search(&body).ok()?)
    }

    pub(crate) fn placed(&self, body: usize, pose: &Pose) -> Placed {
        self.forms[body].at(pose)
    }

    pub(crate) fn load(&self, body: usize, grasp: &Pose) -> Load {
        let form =
            self.load_forms[body].get_or_init(|| self.scene.bodies[body].form(self.scene.skins[body].max(Skin::Load)));
        self.scene.load_of(body, form, grasp)
    }

    pub(super) fn is_on_floor(&self, body: usize) -> bool {
        let robot = self.scene.rig.shapes();
        robot.kinematics().is_mobile() && self.obstacles.body(body).heights()[0] < robot.base_radius()
    }
}
