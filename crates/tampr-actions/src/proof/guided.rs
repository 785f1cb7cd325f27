//! The proof of a motion in which the robot holds a jointed body or pushes one: all stays clear, with no slip to speak of.

use std::ops::RangeInclusive;

use tampr_collision::{AttachedBody, BodySet, Checker, Obstacles, Robot};
use tampr_motion::{Guard, Spline};
use tampr_plan::{GUIDED_TOLERANCE, Guide, GuidedMotion, SLIP_DEGREES, SLIP_METRES, WorldState};
use tampr_robot::math::Pose;
use tampr_robot::{Config, Course};
use tampr_scene::Scene;
use tampr_scene::geometry::Skin;

/// The shares of the slip that the rules allow which the path may use, and a curve that rounds it.
const PATH_SLIP: f64 = 0.5;
const CURVE_SLIP: f64 = 0.75;

/// Its configurations have the value of the body's joint after the robot's own.
pub(super) struct GuidedProof<'a> {
    scene: &'a Scene,
    mechanism: GuidedMotion<'a>,
    grasp: Pose,
    start: Config,
    /// The joint's value at each waypoint of the path.
    values: Vec<f64>,
    /// The furthest that a point of the body moves for each unit of its joint.
    reach: f64,
    obstacles: &'a Obstacles,
    tests: Vec<(Option<AttachedBody>, BodySet)>,
}

impl<'a> GuidedProof<'a> {
    /// The proof for a motion from `state`.
    pub(super) fn new(
        scene: &'a Scene,
        (state, guide): &(WorldState, Guide),
        shapes: &Robot,
        (obstacles, solid): (&'a Obstacles, &BodySet),
    ) -> Self {
        let (body, grasp) = (&scene.bodies[guide.joint.body], guide.grasp);
        let mechanism = GuidedMotion::new(scene, state, shapes, guide, Skin::Guided);
        let reach = if guide.joint.slides { 1.0 } else { body.diameter() + body.middle(&Pose::identity()).norm() };
        let (start, mut tests) = (mechanism.following(&grasp, &state.config, guide.value), mechanism.tests(solid));
        if let Some(tool) = state.grippers[0].attached.filter(|it| it.body < scene.movable_count) {
            let shape = &scene.bodies[tool.body];
            let form = shape.form(scene.skins[tool.body].max(Skin::Load));
            tests.push((Some(scene.rig().load(&mechanism.shapes, shape, &form, &tool.grasp)), mechanism.others(solid)));
        }
        Self { scene, mechanism, grasp, start, values: Vec::new(), reach, obstacles, tests }
    }

    /// Whether all stays clear while the robot follows a path.
    pub(super) fn is_clear(&mut self, guess: &[Config]) -> bool {
        let (joints, mut path) = (self.start.len() - 1, vec![self.start.clone()]);
        self.values = vec![self.start[joints]];
        for to in &guess[1..] {
            let from = path[path.len() - 1].clone();
            let pieces = self.mechanism.along(&self.grasp, &from, to, self.tolerance().max(GUIDED_TOLERANCE));
            if pieces.iter().any(|config| self.slips(config, PATH_SLIP)) || self.scene.kinematics().slips(&from, to) {
                return false;
            }
            let (change, count) = (pieces[pieces.len() - 1][joints] - from[joints], pieces.len() as f64);
            let lag = |(piece, number): (&Config, u32)| {
                (piece[joints] - from[joints] - change * f64::from(number) / count).abs()
            };
            let is_even = pieces.iter().zip(1..).map(lag).all(|lag| lag * self.reach < self.tolerance());
            path.extend_from_slice(&pieces[if is_even { pieces.len() - 1 } else { 0 }..]);
            self.values.push(pieces[pieces.len() - 1][joints]);
        }
        let is_clear = |mut checker: Checker| path.windows(2).all(|line| checker.prove(&line[0], &line[1]));
        self.checkers().all(is_clear)
    }

    /// The body strays a little from the course on which it is proved clear. Half of its margin covers that, and the other
    /// half covers measuring the stray only at samples. With no margin, the lines are the checker's own.
    fn tolerance(&self) -> f64 {
        self.mechanism.margin / 2.0
    }

    /// Whether the grasp has slipped by more than a share of what the rules allow, or a rider is tipped.
    fn slips(&self, config: &[f64], share: f64) -> bool {
        let [metres, radians] = self.mechanism.slip(&self.grasp, config);
        metres > share * SLIP_METRES
            || radians > share * SLIP_DEGREES.to_radians()
            || self.mechanism.tipped_rider(config[config.len() - 1]).is_some()
    }

    /// Whether the body is not where a configuration says, or the grasp slips there.
    fn strays(&self, config: &[f64]) -> bool {
        let (robot, value) = (&config[..config.len() - 1], config[config.len() - 1]);
        let followed = self.mechanism.following(&self.grasp, robot, value);
        let lag = (followed[robot.len()] - value).abs() * self.reach;
        lag > self.tolerance().max(GUIDED_TOLERANCE) || self.slips(&followed, CURVE_SLIP)
    }

    fn checkers(&self) -> impl Iterator<Item = Checker<'_>> {
        self.tests.iter().map(|(load, solid)| {
            let mut checker = Checker::new(&self.mechanism.shapes, self.obstacles, solid.clone());
            checker.load.clone_from(load);
            checker
        })
    }
}

impl Guard for GuidedProof<'_> {
    fn looks_clear(&mut self, rounding: &impl Course, waypoint: usize) -> bool {
        !self.slips(&self.mechanism.following(&self.grasp, &rounding.at(0.5), self.values[waypoint]), CURVE_SLIP)
    }

    fn prove(&mut self, spline: &Spline, waypoints: RangeInclusive<usize>) -> Result<(), f64> {
        if self.scene.kinematics().rolls() {
            spline.require_rolling()?;
        }
        let mut value = self.values[*waypoints.start()];
        let spline = &spline.with_follower(|config| {
            value = self.mechanism.following(&self.grasp, config, value)[config.len()];
            value
        });
        let mut shares = (0..2 * spline.pieces()).map(|half| half as f64 / (2 * spline.pieces()) as f64);
        shares.find(|&share| self.strays(&spline.at(share))).map_or(Ok(()), Err)?;
        self.checkers().try_for_each(|mut checker| checker.prove_along(spline, [0.0, 1.0]))
    }
}
