//! The geometry that every witness is found in.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;
use tampr_collision::{BodySet, Checker, Clearance, Form, Load, Obstacles, Placed};
use tampr_robot::math::{Pose, Vector};

use super::pile::Pile;
use super::{Destination, Moment, Task};
use crate::geometry::{Grasps, Skin};
use crate::scene::{Atom, Goal};
use crate::{Experience, Notes, Scene};

pub(crate) struct World<'a> {
    pub(crate) scene: &'a Scene,
    /// What to try first. It must suit the robot.
    pub(crate) experience: Option<&'a Experience>,
    /// Where to write down what is tried, while a guide is being taught.
    pub(crate) notes: Option<RefCell<Notes>>,
    /// The scene's bodies, then a *ghost* for each movable body that the goal names: that body where it is to go.
    pub(crate) obstacles: Obstacles,
    /// The bodies that are always there, and the movable ones. Both leave out what a fixed robot can never come near.
    pub(crate) fixed: BodySet,
    pub(crate) movable: BodySet,
    /// In a context: the movable bodies that only proofs heed, and the bounds on a mobile base.
    pub(crate) forgotten: BodySet,
    pub(crate) arena: [[f64; 2]; 2],
    /// The scene's goal, less the parts that others imply.
    pub(crate) goal: Goal,
    /// What the goal asks for, and what it and the user's actions do.
    pub(crate) goals: Vec<(Atom, bool)>,
    pub(crate) literals: Vec<(Atom, bool)>,
    /// Whether any movable body is low enough to stand in a mobile base's way.
    pub(crate) has_floor_bodies: bool,
    /// Of no distance, but with the floor exempt.
    pub(crate) clearance: Clearance,
    pub(crate) foresight: super::Foresight,
    forms: Vec<Form>,
    load_forms: Vec<OnceCell<Form>>,
    subjects: Vec<usize>,
    supports: FxHashMap<Task, Vec<usize>>,
    pub(super) shown: Vec<Pose>,
}

impl<'a> World<'a> {
    pub(crate) fn new(scene: &'a Scene) -> Self {
        let pile = Pile::new(scene);
        let goal = pile.goal();
        let goals = goal.literals();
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
            experience: None,
            notes: None,
            forgotten: obstacles.set_of([]),
            arena: [[f64::NEG_INFINITY, f64::INFINITY]; 2],
            fixed: obstacles.set_of(scene.movable_count..scene.bodies.len()),
            movable: obstacles.set_of(0..scene.movable_count),
            clearance: scene.clearance_among(&obstacles, 0.0),
            obstacles,
            goal,
            goals,
            literals,
            has_floor_bodies: false,
            foresight: Default::default(),
            supports: pile.supports(&forms),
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

    /// No link leaves the robot's range, and a load is within its own diameter of the tool point.
    fn forget_what_is_far(&mut self) {
        let (scene, (centre, radius)) = (self.scene, self.scene.rig.shapes().range());
        // A listed grasp may hold a body any distance from the tool.
        let is_listed = |body: &crate::Body| matches!(body.grasps, Grasps::Listed(_));
        if !scene.rig.kinematics().is_mobile() && !scene.bodies.iter().any(is_listed) {
            let distances: Vec<f64> =
                (0..scene.bodies.len()).map(|body| self.obstacles.body(body).distance_to_box(centre, centre)).collect();
            let radius = radius + self.tool_excess(centre, radius) + self.required_clearance() + 0.1;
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

    /// How far the tool point can be outside a ball.
    fn tool_excess(&self, centre: Vector, radius: f64) -> f64 {
        let (kinematics, tool) = (self.scene.rig.kinematics(), &self.scene.rig.tool);
        let (tool_centre, tool_radius) = kinematics.levers(tool.frame, tool.offset.translation.vector, 0.0, 0).range();
        ((tool_centre - centre).norm() + tool_radius - radius).max(0.0)
    }

    /// The bodies that are at rest at a moment, and that may go away.
    pub(crate) fn removable(&self, moment: &Moment) -> BodySet {
        let mut bodies = self.movable.clone();
        bodies.extend(self.scene.doors(&moment.facts, true));
        moment.held_body().into_iter().for_each(|held| bodies.remove(held));
        bodies
    }

    /// Whether the goal itself has a use for a delivery, and not only the user's actions.
    pub(crate) fn is_lasting(&self, task: Task) -> bool {
        self.scene.rules.is_empty() || task.achieves().is_some_and(|atom| self.goals.contains(&(atom, true)))
    }

    /// The bodies that a task puts its own on.
    pub(crate) fn supports(&self, task: Task) -> impl Iterator<Item = usize> {
        let named = if let Task::Put(_, Destination::Body(below)) = task { Some(below) } else { None };
        named.into_iter().chain(self.supports.get(&task).into_iter().flatten().copied())
    }

    pub(crate) fn checker(&self, solid: BodySet) -> Checker<'_> {
        let mut checker = Checker::new(self.scene.rig.shapes(), &self.obstacles, solid);
        checker.clearance.clone_from(&self.clearance);
        checker.arena = self.arena;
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
