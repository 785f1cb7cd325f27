//! The scene's bodies as obstacles, in which every candidate is found.

mod caution;
mod pile;
mod snapshot;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use tampr_collision::{AttachedBody, BodySet, Checker, Clearance, Form, Obstacles, Placed};
use tampr_plan::WorldState;
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Inertia, Mounting};
use tampr_scene::geometry::{Grasps, Skin};
use tampr_scene::{Atom, Formula, Scene};

pub use caution::Caution;
pub use snapshot::Snapshot;

use crate::{Aim, Destination};
use pile::Pile;

const EVERYWHERE: [[f64; 2]; 2] = [[f64::NEG_INFINITY, f64::INFINITY]; 2];

/// One thread's working copy of a scene's bodies. It [shows](Self::show) one state at a time.
pub struct CollisionWorld<'a> {
    /// The scene.
    pub scene: &'a Scene,
    /// The scene's bodies, and then a *ghost* for each movable body that the goal names: that body where it is to go.
    pub obstacles: Obstacles,
    /// The bodies that are always there, less those that a fixed robot can never come near.
    pub fixed: BodySet,
    /// The same for the movable ones.
    pub movable: BodySet,
    /// In a context: the bounds on a mobile base's x and y.
    pub arena: [[f64; 2]; 2],
    /// The scene's goal, less the parts that others imply.
    pub goal: Formula,
    /// The literals of that goal.
    pub goals: Vec<(Atom, bool)>,
    /// The same, followed by those of the conditions of the user's actions.
    pub literals: Vec<(Atom, bool)>,
    /// Whether any movable body is low enough to stand in a mobile base's way.
    pub has_floor_bodies: bool,
    /// A clearance of no distance, but with the floor exempt.
    pub clearance: Clearance,
    /// What an executive asks for beyond the scene's own rules.
    pub caution: Caution,
    forms: Vec<Form>,
    carried_forms: Vec<OnceCell<Form>>,
    /// The bodies that those literals are about, sorted.
    subjects: Vec<usize>,
    supports: FxHashMap<Aim, Vec<usize>>,
    /// For each delivery that the goal requires, what else it requires of the same placement.
    companions: FxHashMap<Aim, Vec<Atom>>,
    /// Each container that has something in it, with the shapes of the whole at rest and as a load, and
    /// the stated mass of its contents.
    laden: Vec<(usize, [Form; 2], f64)>,
    shown: Vec<Pose>,
    ghosts_shown: Vec<Option<Pose>>,
}

impl<'a> CollisionWorld<'a> {
    /// A world that shows the scene's start.
    pub fn new(scene: &'a Scene) -> Self {
        Self::with_poses(scene, scene.bodies[..scene.posed_count()].iter().map(|body| body.pose).collect(), &[])
    }

    /// A world that shows a state, and is only ever to show those that the robot can bring about from there. Some fixed
    /// bodies have `other` shapes than the scene gives them.
    pub fn at(scene: &'a Scene, state: &WorldState, other: &[(usize, Placed)]) -> Self {
        let mut world = Self::with_poses(scene, state.poses.clone(), other);
        world.show(state);
        world
    }

    fn with_poses(scene: &'a Scene, shown: Vec<Pose>, other: &[(usize, Placed)]) -> Self {
        let pile = Pile::new(scene);
        let goal = pile.goal();
        let goals = goal.literals();
        let conditions = scene.rules.iter().flat_map(|rule| &rule.effects).flat_map(|(.., it)| it.literals());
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
        let bodies = forms.iter().zip(&scene.bodies).enumerate().map(|(index, (form, body))| {
            let given = other.iter().find(|(body, _)| *body == index).map(|(_, placed)| placed.clone());
            given.unwrap_or_else(|| form.at(shown.get(index).unwrap_or(&body.pose)))
        });
        let obstacles = Obstacles::new(bodies.chain(subjects.iter().map(|_| Placed::default())).collect());
        let mut world = Self {
            scene,
            arena: EVERYWHERE,
            fixed: obstacles.set_of(scene.posed_count()..scene.bodies.len()),
            movable: obstacles.set_of(0..scene.movable_count),
            clearance: scene.clearance_among(&obstacles, 0.0),
            obstacles,
            goal,
            goals,
            literals,
            has_floor_bodies: false,
            caution: Caution::default(),
            supports: pile.supports(&forms),
            companions: pile.companions(),
            laden: Vec::new(),
            forms,
            carried_forms: vec![OnceCell::new(); scene.movable_count],
            ghosts_shown: vec![None; subjects.len()],
            subjects,
            shown,
        };
        scene.conditions.iter().for_each(|&(body, _)| world.fixed.remove(body));
        world.forget_what_is_far();
        world.has_floor_bodies = (0..scene.movable_count).any(|body| world.is_on_floor(body));
        world
    }

    /// No link leaves the robot's range, and an attached body is within its own diameter of the tool point.
    fn forget_what_is_far(&mut self) {
        let (scene, (centre, radius)) = (self.scene, self.scene.robot().shapes.range());
        // A listed grasp may hold a body any distance from the tool, and a drawer brings its contents from afar.
        let is_listed = scene.bodies.iter().any(|body| matches!(body.grasps, Grasps::Listed(_)));
        if scene.kinematics().is_mobile() || is_listed || !scene.joints.is_empty() {
            return;
        }
        let distance = |body: usize| self.obstacles.body(body).distance_to_box(centre, centre);
        let distances: Vec<f64> = (0..scene.bodies.len()).map(distance).collect();
        let radius = radius + self.tool_excess(centre, radius) + self.required_clearance() + 0.1;
        let near = (0..scene.movable_count).filter(|&body| distances[body] <= radius);
        // A tool pushes one more body beyond its own length, and a container holds one.
        let loads = if scene.bodies.iter().any(|body| body.is_tool || body.is_container) { 2.0 } else { 1.0 };
        let radius = radius + loads * near.map(|body| scene.bodies[body].diameter()).fold(0.0, f64::max);
        for far in (0..distances.len()).filter(|&body| distances[body] > radius) {
            if !self.is_subject(far) {
                self.fixed.remove(far);
                self.movable.remove(far);
            }
        }
    }

    /// How far the tool point can be outside a ball.
    fn tool_excess(&self, centre: Vector, radius: f64) -> f64 {
        let (kinematics, tool) = (self.scene.kinematics(), &self.scene.rig().tool);
        let (tool_centre, tool_radius) = kinematics.levers(tool.frame, tool.offset.translation.vector, 0.0, 0).range();
        ((tool_centre - centre).norm() + tool_radius - radius).max(0.0)
    }

    /// Lifts the bounds of the arena, and says whether there were any.
    pub fn widen(&mut self) -> bool {
        std::mem::replace(&mut self.arena, EVERYWHERE) != EVERYWHERE
    }

    /// The bodies that are at rest in a state, and that the robot could get out of its way.
    pub fn removable(&self, state: &WorldState) -> BodySet {
        let mut bodies = self.movable.clone();
        bodies.insert_range(self.scene.movable_count..self.scene.posed_count());
        bodies.extend(self.scene.conditional_bodies(&state.facts, true));
        state
            .attachments()
            .map(|(_, it)| it.body)
            .chain(state.carried(self.scene))
            .for_each(|body| bodies.remove(body));
        bodies
    }

    /// Every body that a proof must heed in a state.
    pub fn resting(&self, state: &WorldState) -> BodySet {
        &self.fixed | &self.removable(state)
    }

    /// Whether the goal, or one of the user's actions, cares where a body is.
    fn is_subject(&self, body: usize) -> bool {
        self.subjects.binary_search(&body).is_ok()
    }

    /// What else the goal requires of the placement that an aim makes: a way up, or more bodies to lie across.
    pub fn companions(&self, aim: Aim) -> &[Atom] {
        self.companions.get(&aim).map_or(&[], Vec::as_slice)
    }

    /// The movable bodies that an aim puts its own body on, or holds it against.
    pub fn supports(&self, aim: Aim) -> impl Iterator<Item = usize> {
        let named = |atom: Atom| match atom {
            Atom::On { below: other, .. } | Atom::Touches { other, .. } => {
                Some(other).filter(|&it| it < self.scene.movable_count)
            }
            _ => None,
        };
        let own = if let Aim::Make(atom, true) = aim { Some(atom) } else { None };
        own.into_iter()
            .chain(self.companions(aim).iter().copied())
            .filter_map(named)
            .chain(self.supports.get(&aim).into_iter().flatten().copied())
    }

    /// The bodies that an aim's own body is to rest on in a state, directly or not.
    pub fn bearers(&self, state: &WorldState, aim: Aim) -> Vec<usize> {
        let frame = if let Some(Destination::Region(region)) = aim.destination() {
            self.scene.regions[region].frame
        } else {
            None
        };
        self.supports(aim).flat_map(|support| state.below(support).into_iter().chain([support])).chain(frame).collect()
    }

    /// A checker for a robot with these shapes, to which these bodies are solid.
    pub fn checker<'c>(&'c self, shapes: &'c tampr_collision::Robot, solid: BodySet) -> Checker<'c> {
        let mut checker = Checker::new(shapes, &self.obstacles, solid);
        checker.clearance.clone_from(&self.clearance);
        checker.arena = self.arena;
        checker
    }

    /// The distance that free motions must keep from bodies.
    pub fn required_clearance(&self) -> f64 {
        self.scene.clearance.unwrap_or(0.0)
    }

    /// Moves the obstacles to where the bodies are in a state.
    pub fn show(&mut self, state: &WorldState) {
        for (body, (shown, pose)) in self.shown.iter_mut().zip(&state.poses).enumerate() {
            if shown != pose {
                *shown = *pose;
                self.obstacles.replace(body, self.forms[body].at(pose));
            }
        }
        let scene = self.scene;
        let laden = |body: usize| {
            let resting = state.laden_form(scene, body, |it| self.forms[it].clone())?;
            let mass = state.mass_in(scene, body);
            Some((body, [resting, state.laden_form(scene, body, |it| self.carried_form(it).clone())?], mass))
        };
        self.laden =
            (0..scene.movable_count).filter(|&body| scene.bodies[body].is_container).filter_map(laden).collect();
    }

    /// Has `more` obstacles follow the bodies and their ghosts, in place of any that did. It returns the index of the first.
    pub fn set_extra_obstacles(&mut self, more: Vec<Placed>) -> usize {
        let first = self.scene.bodies.len() + self.subjects.len();
        let own = (0..first).map(|index| self.obstacles.body(index).clone());
        self.obstacles = Obstacles::new(own.chain(more).collect());
        first
    }

    /// Moves a body's ghost, if it has one.
    pub fn show_ghost(&mut self, body: usize, pose: &Pose) {
        let Some(ghost) = self.ghost(body) else { return };
        if self.ghosts_shown[ghost - self.scene.bodies.len()].replace(*pose) != Some(*pose) {
            self.obstacles.replace(ghost, self.forms[body].at(pose));
        }
    }

    /// The index of a body's ghost among the obstacles.
    pub(crate) fn ghost(&self, body: usize) -> Option<usize> {
        Some(self.scene.bodies.len() + self.subjects.binary_search(&body).ok()?)
    }

    /// A body's shapes at a pose, with what is in it.
    pub fn placed(&self, body: usize, pose: &Pose) -> Placed {
        self.laden(body).map_or(&self.forms[body], |(_, forms, _)| &forms[0]).at(pose)
    }

    /// A movable body as part of the robot, with what is in it. Its pose is `grasp` in the tool's frame.
    pub fn load(&self, body: usize, grasp: &Pose) -> AttachedBody {
        let (rig, laden) = (self.scene.rig(), self.laden(body).map(|(_, forms, _)| &forms[1]));
        rig.laden_load(&rig.robot.shapes, &self.scene.bodies[body], (self.carried_form(body), laden), grasp)
    }

    /// The mass that the robot carries with such a load, and where that is mounted, if it is stated.
    pub fn weight(&self, body: usize, grasp: &Pose) -> Option<(Inertia, Mounting)> {
        self.scene.rig().weight((&self.scene.bodies[body], self.laden(body).map_or(0.0, |(.., mass)| *mass)), grasp)
    }

    fn laden(&self, body: usize) -> Option<&(usize, [Form; 2], f64)> {
        self.laden.iter().find(|(container, ..)| *container == body)
    }

    fn carried_form(&self, body: usize) -> &Form {
        self.carried_forms[body].get_or_init(|| self.scene.bodies[body].form(self.scene.skins[body].max(Skin::Load)))
    }

    /// Whether a body could stand in a mobile base's way: it is low, and not on a table or a shelf that keeps the base away.
    pub fn is_on_floor(&self, body: usize) -> bool {
        let (robot, placed) = (&self.scene.robot().shapes, self.obstacles.body(body));
        let is_on_furniture = || {
            let (middle, sill) = (self.scene.bodies[body].middle(&self.shown[body]), robot.base_radius() / 4.0);
            let mut near = self.obstacles.around(placed, &self.fixed, middle.z - sill);
            let is_under =
                |other: usize| self.obstacles.body(other).meets_segment([middle, middle.xy().push(sill)], 0.0);
            placed.heights()[0] > sill && near.any(is_under)
        };
        robot.kinematics().is_mobile()
            && placed.heights()[0] < robot.base_radius()
            && !(self.scene.kinematics().has_arm() && is_on_furniture())
    }
}
