//! Growth in the workspace. An arm enters a narrow place tip first, and few lines in joint space lead out again; but
//! many of the motions that slide the tip along a straight line do.

use rand::RngExt;
use tampr_collision::Robot;
use tampr_robot::math::{ALL_LANES, Frame, LANES, Lanes, Pose, Vector, lanes_of};
use tampr_robot::{Config, InverseKinematics, Kinematics, Mounting};

use super::Tree;
use crate::{MotionPlanner, Rigour, distance};

/// The length of a slide, as a share of the robot's reach.
const LENGTH: f64 = 0.6;
/// Slides that lead up; the rest lead towards the arm's root. Each is then bent at random by up to `WILDNESS`.
const UPWARD_SHARE: f64 = 0.3;
const WILDNESS: f64 = 1.5;
/// How far the joints are drawn towards a sample during a slide, at most.
const DRIFT: f64 = 3.0;
/// The tip need not follow its line closely, so a few steps of inverse kinematics are enough.
const IK_STEPS: usize = 2;
/// In joint space: the spacing of the nodes of a slide, the shortest edge, and the jump that ends one.
const NODE_SPACING: f64 = 0.35;
const LEAST_EDGE: f64 = 0.12;
const JUMP: f64 = 0.7;
/// Where a gap is looked for, as shares of the robot's reach: this far past the block, and this far to the side.
const PROBE_AHEAD: f64 = 0.03;
const PROBE_ASIDE: f64 = 0.11;
/// How much each joint is shaken at a probe, and how many of the clear probes get a line from the tree tried.
const PROBE_SHAKE: f64 = 1.4;
const PROBE_LINES: usize = 5;

pub(super) struct Tip<'a> {
    kinematics: &'a Kinematics,
    mounting: &'a Mounting,
    reach: f64,
    ik: InverseKinematics<'a>,
    targets: Frame<Lanes>,
    configs: Vec<Lanes>,
}

impl<'a> Tip<'a> {
    /// There is none if the robot has no arm that turns.
    pub(super) fn of(robot: &'a Robot) -> Option<Self> {
        let (kinematics, mounting) = (robot.kinematics(), robot.tip().filter(|_| robot.reach() > 0.0)?);
        let mut ik = InverseKinematics::new(kinematics, mounting);
        (ik.ignores_yaw, ik.rolls) = (true, kinematics.rolls());
        let configs = vec![Lanes::default(); kinematics.variables().len()];
        Some(Self { kinematics, mounting, reach: robot.reach(), ik, targets: Frame::default(), configs })
    }

    /// Slides the tip back along its own length, and returns the share of the way that was clear.
    pub(super) fn back_out(
        &mut self,
        planner: &mut MotionPlanner,
        tree: &mut Tree,
        node: usize,
        rigour: Rigour,
    ) -> f64 {
        let start = tree.config(node).clone();
        let pose = self.kinematics.pose(&start, self.mounting);
        self.aim(&pose, -(pose * Vector::z()), [&start, &start]);
        self.slide(planner, tree, node, rigour) as f64 / LANES as f64
    }

    /// Slides the tip in a likely direction while the joints drift towards `sample`, and returns the share of the way
    /// that was clear. If that is blocked, it may look for a gap.
    pub(super) fn wander(
        &mut self,
        planner: &mut MotionPlanner,
        tree: &mut Tree,
        node: usize,
        sample: &Config,
        rigour: Rigour,
        probes: bool,
    ) -> f64 {
        let (start, rng) = (tree.config(node).clone(), &mut planner.rng);
        let frames = self.kinematics.frames(&start);
        let pose = Pose::from(frames[self.mounting.frame]) * self.mounting.offset;
        let inward =
            (Vector::from(frames[self.kinematics.base_joints() + 1].origin) - pose.translation.vector).xy().push(0.0);
        let likely = inward.try_normalize(1e-6).filter(|_| !rng.random_bool(UPWARD_SHARE)).unwrap_or(Vector::z());
        // A load that must stay upright can go almost nowhere but by sliding, so slides must lead everywhere.
        let is_upright = planner.checker.load.as_ref().is_some_and(|load| load.is_upright()) && rng.random();
        let toward = is_upright.then(|| {
            (self.kinematics.pose(sample, self.mounting).translation.vector - pose.translation.vector)
                .try_normalize(1e-6)
        });
        let likely = toward.flatten().unwrap_or(likely);
        let direction =
            (likely + jitter(rng) * WILDNESS * rng.random::<f64>().powi(3)).try_normalize(1e-6).unwrap_or(likely);
        let drift = DRIFT * rng.random::<f64>() / distance(&start, sample).max(1.0);
        self.aim(&pose, direction, [&start, &tampr_robot::interpolate(&start, sample, drift)]);
        let clear = self.slide(planner, tree, node, rigour);
        if probes && clear < LANES {
            self.probe(planner, tree, clear, direction, rigour);
        }
        clear as f64 / LANES as f64
    }

    /// Spreads the lanes along a line from `pose`, and their seeds along a line in joint space.
    fn aim(&mut self, pose: &Pose, direction: Vector, [from, to]: [&Config; 2]) {
        let ramp = |from: f64, by: f64| {
            Lanes(std::array::from_fn(|lane| from as f32 + by as f32 * (lane + 1) as f32 / LANES as f32))
        };
        let [x, y, z] =
            [0, 1, 2].map(|axis| ramp(pose.translation.vector[axis], direction[axis] * self.reach * LENGTH));
        self.targets = Frame::from(pose).map(Lanes::splat);
        (self.targets.origin.x, self.targets.origin.y, self.targets.origin.z) = (x, y, z);
        self.configs
            .iter_mut()
            .zip(from.iter().zip(to))
            .for_each(|(lanes, (&from, to))| *lanes = ramp(from, to - from));
    }

    /// Adds nodes along the lanes as far as they are clear, and returns how many are.
    fn slide(&mut self, planner: &mut MotionPlanner, tree: &mut Tree, mut node: usize, rigour: Rigour) -> usize {
        self.ik.approach(&self.targets, &mut self.configs, IK_STEPS);
        let clear = planner.checker.clear_lanes(&self.configs, ALL_LANES);
        let mut previous = tree.config(node).clone();
        for lane in 0..clear {
            let config = self.kinematics.config_in(&self.configs, lane);
            if distance(&config, &previous) > JUMP {
                break;
            }
            if distance(&config, tree.config(node)) > if lane + 1 == clear { LEAST_EDGE } else { NODE_SPACING } {
                let Some(added) = planner.attach(tree, node, config.clone(), rigour) else { break };
                node = added;
            }
            previous = config;
        }
        clear
    }

    /// Tests sixteen postures just past the lane that was `blocked`, and joins a clear one to the tree. Points are much
    /// cheaper than lines, so this finds a narrow gap long before a slide would hit it.
    fn probe(
        &mut self,
        planner: &mut MotionPlanner,
        tree: &mut Tree,
        blocked: usize,
        direction: Vector,
        rigour: Rigour,
    ) {
        let (ahead, rng) =
            (Vector::from(self.targets.lane(blocked).origin) + direction * self.reach * PROBE_AHEAD, &mut planner.rng);
        let origin = &mut self.targets.origin;
        for lane in 0..LANES {
            let offset = jitter(rng) * self.reach * PROBE_ASIDE;
            [origin.x.0[lane], origin.y.0[lane], origin.z.0[lane]] =
                (ahead + offset - direction * offset.dot(&direction)).cast().into();
        }
        for (lanes, variable) in
            self.configs.iter_mut().zip(self.kinematics.variables()).skip(3 * usize::from(self.ik.rolls))
        {
            let (centre, shake) =
                (lanes.0[blocked], PROBE_SHAKE.min((variable.limits[1] - variable.limits[0]) / 2.0) as f32);
            lanes.0 = std::array::from_fn(|_| centre + shake * (2.0 * rng.random::<f32>() - 1.0));
        }
        self.ik.approach(&self.targets, &mut self.configs, IK_STEPS);
        for lane in lanes_of(planner.checker.contacts(&self.configs, ALL_LANES).free).take(PROBE_LINES) {
            let config = self.kinematics.config_in(&self.configs, lane);
            let nearest = tree.nearest(&config, 0.0);
            if planner.is_line_clear(tree.config(nearest), &config, rigour) {
                tree.add(config, Some(nearest));
                return;
            }
        }
    }
}

fn jitter(rng: &mut impl rand::Rng) -> Vector {
    Vector::from([(); 3].map(|()| rng.random_range(-1.0..1.0)))
}
