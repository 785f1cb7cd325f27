//! The bodies as the checker sees them: each half a millimetre smaller on all sides, so that resting is not colliding.

use tampr_collision::{AttachedBody, BodySet, Clearance, Form, Obstacles, Party, audit};
use tampr_robot::math::Pose;
use tampr_scene::Scene;
use tampr_scene::geometry::Skin;

use crate::{Attachment, WorldState};

pub(super) struct Surroundings {
    pub(super) forms: Vec<Form>,
    pub(super) obstacles: Obstacles,
    /// The bodies that exist, and that no gripper carries.
    pub(super) resting: BodySet,
    shown: Vec<Pose>,
}

impl Surroundings {
    pub(super) fn new(scene: &Scene, state: &WorldState) -> Self {
        let forms = scene.forms(|_| Skin::Format);
        let placed = forms.iter().enumerate().map(|(body, form)| form.at(&state.pose_of(scene, body)));
        let obstacles = Obstacles::new(placed.collect());
        let mut surroundings = Self { resting: BodySet::new(), shown: state.poses.clone(), obstacles, forms };
        surroundings.show(scene, state);
        surroundings
    }

    /// Moves the bodies to where a state has them.
    pub(super) fn show(&mut self, scene: &Scene, state: &WorldState) {
        for (body, (shown, pose)) in self.shown.iter_mut().zip(&state.poses).enumerate().filter(|(_, it)| it.0 != it.1)
        {
            *shown = *pose;
            self.obstacles.replace(body, self.forms[body].at(pose));
        }
        self.resting = self.obstacles.set_of([]);
        self.resting.insert_range(..self.forms.len());
        scene
            .conditional_bodies(&state.facts, false)
            .chain(state.carried(scene))
            .for_each(|absent| self.resting.remove(absent));
    }

    /// Takes away the bodies that the robot starts in contact with, if this is the path by which it backs out of them.
    pub(super) fn excuse_way_out(&mut self, scene: &Scene, path: &[tampr_robot::Config]) {
        if let (Some((end, touched)), [from, to]) = (&scene.measured.way_out, path)
            && super::motion::is_same(from, &scene.start)
            && super::motion::is_same(to, end)
        {
            touched.iter().for_each(|&body| self.resting.remove(body));
        }
    }

    /// Each movable body that is held, and its shapes as a part of a robot with these `shapes`.
    pub(super) fn loads(
        &self,
        scene: &Scene,
        state: &WorldState,
        shapes: &tampr_collision::Robot,
    ) -> Vec<(usize, Attachment, AttachedBody)> {
        let held = state.attachments().filter(|(_, it)| it.body < scene.movable_count);
        let load = |(gripper, attachment @ Attachment { body, grasp }): (usize, Attachment)| {
            let laden = state.laden_form(scene, body, |it| self.forms[it].clone());
            let forms = (&self.forms[body], laden.as_ref());
            (gripper, attachment, scene.rigs[gripper].laden_load(shapes, &scene.bodies[body], forms, &grasp))
        };
        held.map(load).collect()
    }
}

/// What a fixed body would touch if it appeared now: one of the `others`, the robot, or what the robot holds.
pub fn appearing_contact(
    (obstacles, others): (&Obstacles, &BodySet),
    body: usize,
    robot: &tampr_collision::Robot,
    (config, attached): (&[f64], Option<&AttachedBody>),
) -> Option<Party> {
    let only = (obstacles, &obstacles.set_of([body]));
    let with_robot = || {
        let collision = audit::motion(robot, attached, only, &Clearance::default(), [config; 2]);
        collision.map(|it| it.parties).or(audit::rigid(robot, only))
    };
    obstacles.near(obstacles.body(body), others, 0.0).next().map(Party::Body).or_else(|| Some(with_robot()?[0]))
}
