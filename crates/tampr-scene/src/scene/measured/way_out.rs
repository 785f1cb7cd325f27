//! How a robot that starts in slight contact backs out: the link that touches is moved the shortest way out.

use nalgebra::{Matrix6, Vector6};
use tampr_collision::{Clearance, Form, Obstacles, Party, audit};
use tampr_robot::Config;
use tampr_robot::math::{Pose, Vector};

use super::Adjustment;
use super::separation::{directions, parting};
use crate::Scene;
use crate::fault::Fault;
use crate::geometry::Skin;

/// The room that the robot gives a body, and what has to do where there is not that much.
const GAPS: [f64; 2] = [0.003, 6e-4];
const MOST_MOVES: usize = 24;
/// The metres that one radian of a link's rotation counts as.
const LEVER: f64 = 0.1;

impl Scene {
    /// Finds the way out, if the robot is in slight contact, and gives the skins for planning from its end.
    pub(super) fn back_out(&mut self, exact: &Obstacles) -> Option<Result<Vec<Skin>, Fault>> {
        let wanted = self.clearance.map_or(GAPS[0], |clearance| GAPS[0].max(clearance + GAPS[1]));
        let (config, touched) = [wanted, GAPS[1]].into_iter().find_map(|gap| self.way_out(exact, gap))?;
        let skins = self.starting_at(&config).start_skins(exact);
        for name in touched.iter().map(|&body| self.bodies[body].name.clone()) {
            let message = format!("the robot starts in contact with `{name}`, and backs out first");
            self.measured.adjustments.push(Adjustment { name, message, ..Adjustment::default() });
        }
        self.measured.way_out = Some((config, touched));
        Some(skins)
    }

    /// A configuration nearby that is a `gap` from the bodies that the robot touches, and those bodies.
    fn way_out(&self, exact: &Obstacles, gap: f64) -> Option<(Config, Vec<usize>)> {
        let (shapes, lenient, reach) =
            (self.start_shapes(), self.obstacles_at_start(Skin::Format), self.measured.tolerance.distance);
        let loads = self.start_loads(&shapes);
        let collision = |among: (&Obstacles, &_), clearance: &Clearance, line: [&[f64]; 2]| {
            loads.iter().find_map(|(body, load)| {
                Some((audit::motion(&shapes, load.as_ref(), among, clearance, line)?.parties, *body))
            })
        };
        let (mut others, mut touched, none) = (self.resting_at_start(exact), Vec::new(), Clearance::default());
        while let Some((parties, held)) = collision((&lenient, &others), &none, [&self.start; 2]) {
            let Party::Body(body) = parties[1] else { return None };
            let (form, pose) = self.moving_part(parties[0], held, &self.start)?;
            parting(
                (&form, &pose),
                exact.body(body),
                &directions(&[self.bodies[body].pose, pose], false),
                [0.0, reach],
            )?;
            others.remove(body);
            touched.push(body);
        }
        let (mut config, among, kept) = (
            self.start.clone(),
            exact.set_of(touched.iter().copied()),
            Clearance { distance: 0.8 * gap, ..none.clone() },
        );
        for _ in 0..MOST_MOVES {
            let Some((parties, held)) = collision((exact, &among), &kept, [&config; 2]) else {
                let moved = self
                    .rigs
                    .iter()
                    .map(|rig| rig.tool_pose(&config).inv_mul(&rig.tool_pose(&self.start)).translation.vector.norm());
                let is_fit = moved.fold(0.0, f64::max) <= 3.0 * (reach + gap)
                    && !self.kinematics().slips(&self.start, &config)
                    && collision((&lenient, &others), &none, [&self.start, &config]).is_none();
                return (is_fit && !touched.is_empty()).then_some((config, touched));
            };
            let Party::Body(body) = parties[1] else { return None };
            let (form, pose) = self.moving_part(parties[0], held, &config)?;
            let directions = directions(&[self.bodies[body].pose, pose], false);
            let shift = parting((&form, &pose), exact.body(body), &directions, [gap, reach + gap])?;
            let [low, high] = form.at(&Pose::identity()).corners();
            let middle =
                |config: &[f64]| Some(self.moving_part(parties[0], held, config)?.1 * Pose::from((low + high) / 2.0));
            config = self.nudged(&config, middle, shift)?;
        }
        None
    }

    /// The shapes of a link, or of the body that is `held`, and their pose in a configuration.
    pub(in crate::scene) fn moving_part(
        &self,
        party: Party,
        held: Option<usize>,
        config: &[f64],
    ) -> Option<(Form, Pose)> {
        match party {
            Party::Link(link) => Some((self.robot().shapes.form_of(link)?.clone(), self.link_at(link, config))),
            Party::Load => {
                let (gripper, body, grasp) = self.gripped().find(|(_, body, _)| Some(*body) == held)?;
                Some((self.bodies[body].form(Skin::None), self.rigs[gripper].tool_pose(config) * grasp))
            }
            Party::Body(body) => Some((self.bodies[body].form(Skin::None), self.bodies[body].pose)),
        }
    }

    /// One step of damped least squares, which moves a `frame` by `shift` and turns it as little as it can.
    fn nudged(&self, config: &Config, frame: impl Fn(&[f64]) -> Option<Pose>, shift: Vector) -> Option<Config> {
        const STEP: f64 = 1e-6;
        let (kinematics, here) = (self.kinematics(), frame(config)?);
        let unit = |joint: usize| Config::from_iter((0..config.len()).map(|it| f64::from(it == joint)));
        let mut ways = Vec::from_iter((0..config.len()).map(unit));
        if kinematics.rolls() {
            (ways[0][0], ways[0][1]) = (config[2].cos(), config[2].sin());
            ways.drain(1..3);
        }
        let moved = |config: &Config, way: &Config, by: f64| {
            Config::from_iter(config.iter().zip(way).map(|(at, way)| at + way * by))
        };
        let column = |way: &Config| {
            let there = frame(&moved(config, way, STEP))?;
            let (step, turn) =
                (there.translation.vector - here.translation.vector, (there.rotation / here.rotation).scaled_axis());
            Some(Vector6::from_iterator(step.iter().chain(&(turn * LEVER)).map(|it| it / STEP)))
        };
        let columns: Vec<Vector6<f64>> = ways.iter().map(column).collect::<Option<_>>()?;
        let normal = columns.iter().fold(Matrix6::identity() * 1e-4, |sum, column| sum + column * column.transpose());
        let force = normal.cholesky()?.solve(&Vector6::new(shift.x, shift.y, shift.z, 0.0, 0.0, 0.0));
        let config = ways
            .iter()
            .zip(&columns)
            .fold(config.clone(), |config, (way, column)| moved(&config, way, column.dot(&force)));
        Some(config.iter().zip(kinematics.variables()).map(|(&value, variable)| variable.clamp(value)).collect())
    }
}
