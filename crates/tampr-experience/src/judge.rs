//! Predicts whether a piece of work will pay: whether a body can be got round, or an early look will change the plan.

use serde::{Deserialize, Serialize};
use tampr_actions::Destination;
use tampr_actions::sampling::{Question, Work};
use tampr_learning::networks::Perceptron;
use tampr_scene::geometry::way_up;

const BODY: usize = 9;
const FEATURES: usize = 2 * BODY + 14;
/// A feature may be this far beyond those of the examples. Each lies between 0 and 1.
const STRANGENESS: f32 = 0.3;

pub(crate) const WORKS: [Work; 6] =
    [Work::Haste, Work::Forwards, Work::Grasps, Work::WayRound, Work::Pruning, Work::Lookahead];

/// The name of each kind of work in a file, and the chance of paying that it must have to be done.
pub(crate) fn terms(work: Work) -> (&'static str, f32) {
    match work {
        // To leave these out in error only costs time.
        Work::Haste => ("haste", 0.25),
        Work::Forwards => ("forwards", 0.15),
        // To leave these out in error costs a move.
        Work::Lookahead => ("lookahead", 0.05),
        Work::Grasps => ("grasps", 0.02),
        Work::WayRound => ("way_round", 0.05),
        Work::Pruning => ("pruning", 0.05),
    }
}

pub(crate) type Features = [f32; FEATURES];

/// The network for one kind of work.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a judge object")]
pub(crate) struct Judge {
    /// The least and the greatest value that each feature had in training.
    ranges: Vec<[f32; 2]>,
    /// The logarithm of the odds that the work pays.
    network: Perceptron,
}

impl Judge {
    /// One with random weights, to which nothing is strange.
    pub(crate) fn random(seed: u64) -> Self {
        Self { ranges: vec![[0.0, 1.0]; FEATURES], network: Perceptron::new(FEATURES, &[16], 1, seed) }
    }

    /// The chance that the work pays. There is none for a question that is unlike all the examples.
    pub(crate) fn chance(&self, features: &Features) -> Option<f32> {
        let is_known = |(it, [low, high]): (&f32, &[f32; 2])| (low - STRANGENESS..=high + STRANGENESS).contains(it);
        features
            .iter()
            .zip(&self.ranges)
            .all(is_known)
            .then(|| (1.0 + (-self.network.predict(features)[0]).exp()).recip())
    }

    pub(crate) fn fits(&self) -> bool {
        self.ranges.len() == FEATURES
            && self.ranges.as_flattened().iter().all(|end| end.is_finite())
            && self.network.shape() == [FEATURES, 1]
    }

    /// Learns from examples, and goes on from the weights of a `known` one.
    #[cfg(feature = "train")]
    pub(crate) fn trained(
        known: Option<Self>,
        examples: &[(Features, bool)],
        training: tampr_learning::networks::Training,
    ) -> Self {
        let blank = || Self { ranges: vec![[1.0, 0.0]; FEATURES], ..Self::random(training.seed) };
        let mut judge = known.unwrap_or_else(blank);
        for (features, _) in examples {
            for ([low, high], &feature) in judge.ranges.iter_mut().zip(features) {
                (*low, *high) = (low.min(feature), high.max(feature));
            }
        }
        let (inputs, outcomes): (Vec<Features>, Vec<bool>) = examples.iter().copied().unzip();
        judge.network.fit_odds(inputs.as_flattened(), &outcomes, training);
        judge
    }
}

pub(crate) fn features(question: &Question) -> Features {
    let Question { world, aim, other, figures, .. } = *question;
    let (scene, rig, own) = (world.scene, world.scene.rig(), aim.handled(world.scene));
    let position = |body: usize| question.state.poses.get(body).unwrap_or(&scene.bodies[body].pose).translation.vector;
    // How far the other body is from the aim's, and how nearly it is on the side of the robot.
    let [gap, side] = own.zip(other).map_or([0.0; 2], |(own, other)| {
        let (offset, root) = (position(other) - position(own), (rig.range.root - position(own)).xy());
        let is_fixed = !scene.kinematics().is_mobile();
        let cosine = offset.xy().dot(&root) / (offset.xy().norm() * root.norm()).max(1e-9);
        [share(offset.norm() / span(question)), f64::from(is_fixed) * cosine.midpoint(1.0)]
    });
    let flags = [
        aim.is_delivery(),
        aim.parked().is_some(),
        aim.is_rule(),
        matches!(aim.destination(), Some(Destination::Body(_))),
        matches!(aim.destination(), Some(Destination::Pose(_))),
        scene.kinematics().is_mobile(),
        scene.kinematics().has_arm(),
        rig.is_parallel(),
    ];
    let bodies = [own, other].map(|body| body.map_or([0.0; BODY], |body| describe(question, body)));
    let mut all = bodies.into_iter().flatten().chain(flags.map(f64::from)).chain([gap, side]).chain(figures.map(share));
    std::array::from_fn(|_| all.next().unwrap_or_default() as f32)
}

/// A body, and what is beside it and over it.
fn describe(question: &Question, body: usize) -> [f64; BODY] {
    let (world, scene, span) = (question.world, question.world.scene, span(question));
    let (placed, shape, rig) = (world.obstacles.body(body), &scene.bodies[body], scene.rig());
    let ([low, high], pose) = (placed.heights(), question.state.poses.get(body).unwrap_or(&shape.pose));
    let (mut walls, mut longest, mut is_roofed) = (0.0, 0.0, false);
    for other in world.obstacles.near(placed, &world.fixed, span) {
        let [bottom, top] = world.obstacles.body(other).heights();
        is_roofed |= bottom >= high;
        if bottom < high && top > low.midpoint(high) {
            (walls, longest) = (walls + 1.0, scene.bodies[other].diameter().max(longest));
        }
    }
    let crowd = world.obstacles.around(placed, &world.movable, span).filter(|&other| other != body).count() as f64;
    let distance = (pose.translation.vector - rig.range.root).norm() * f64::from(!scene.kinematics().is_mobile());
    [
        1.0,
        f64::from(body >= scene.movable_count),
        f64::from(is_roofed),
        share(walls / 2.0),
        share(longest / span / 4.0),
        share(crowd / 2.0),
        share((high - low) / span),
        share(distance / rig.range.radius),
        way_up(pose).z.midpoint(1.0),
    ]
}

/// About how much room the robot needs beside a body.
fn span(question: &Question) -> f64 {
    let (scene, rig) = (question.world.scene, question.world.scene.rig());
    if scene.kinematics().has_arm() { rig.range.radius / 10.0 } else { 2.0 * scene.robot().shapes.base_radius() }
        .max(1e-3)
}

/// From 0 for nothing, towards 1.
fn share(amount: f64) -> f64 {
    1.0 - (1.0 + amount.max(0.0)).recip()
}
