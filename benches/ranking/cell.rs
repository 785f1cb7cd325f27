//! Motion problems in a work cell, a library of seeds for them, and the features of a seed in a problem.

use rand::RngExt;
use rand::rngs::SmallRng;
use tampr::{Body, Planner, PreparedRobot, pose};

use crate::Outcome;

const BOXES: usize = 8;
/// The optimiser's budget for one seed.
const STEPS: usize = 20;
/// Balls that stand for the arm in features: the link at whose origin each is, and its radius.
const BALLS: [(&str, f32); 4] = [("forearm", 0.07), ("flange", 0.06), ("hand", 0.07), ("tool", 0.05)];
const SAMPLES: usize = 16;
const STAGES: usize = 4;
pub(crate) const FEATURES: usize = BALLS.len() * STAGES + 4;

/// The arm moves its gripper from one side of a table to the other, and boxes block the straight line.
pub(crate) struct Problem {
    ends: [Vec<f64>; 2],
    bodies: Vec<Body>,
    /// The centre and the half sides of each box.
    boxes: [[[f32; 3]; 2]; BOXES],
    /// What the sampling planner found.
    solution: Vec<Vec<f64>>,
}

/// The path of a past problem.
pub(crate) struct Seed {
    path: Vec<Vec<f64>>,
    /// Where each ball is at even steps along it, coordinate by coordinate.
    tracks: [[[f32; SAMPLES]; 3]; BALLS.len()],
}

impl Problem {
    /// Draws problems until one has a blocked straight line, and a path.
    pub(crate) fn draw(robot: &PreparedRobot, rng: &mut SmallRng) -> Outcome<Self> {
        loop {
            let boxes = [(); BOXES].map(|()| {
                let centre = [0.2..0.8, -0.45..0.45, 0.05..1.0].map(|range| rng.random_range(range));
                [centre, [(); 3].map(|()| rng.random_range(0.03..0.1f32))]
            });
            let body = |[centre, half]: &[[f32; 3]; 2]| {
                Body::cuboid("box", half.map(|half| 2.0 * f64::from(half))).at(centre.map(f64::from))
            };
            let table = Body::cuboid("table", [2.0, 2.0, 0.04]).at([0.0, 0.0, -0.03]);
            let bodies: Vec<Body> = boxes.iter().map(body).chain([table]).collect();
            let [start, goal] = [-1.0, 1.0].map(|side| {
                let [x, y, z] = [0.35..0.5, 0.35..0.5, 0.1..0.25].map(|range| rng.random_range(range));
                let down = pose([x, side * y, z], [0.0, std::f64::consts::PI, side * 0.8]);
                robot.inverse_kinematics("tool", down, &robot.start())
            });
            let (Some(start), Some(goal)) = (start?, goal?) else { continue };
            let workspace = robot.among(&bodies)?;
            if workspace.contact_between(&start, &goal)?.is_some()
                && let Ok(solution) = Planner::new().path(&workspace, &start, &[&goal])
            {
                return Ok(Self { ends: [start, goal], bodies, boxes, solution });
            }
        }
    }

    /// Whether the optimiser bends a seed into a proved path.
    pub(crate) fn yields_to(&self, workspace: &tampr::Workspace, seed: &Seed) -> Outcome<bool> {
        let inner = &seed.path[1..seed.path.len() - 1];
        Ok(workspace.bend(&Vec::from_iter(self.ends[..1].iter().chain(inner).chain(&self.ends[1..])), STEPS)?.is_some())
    }

    pub(crate) fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// How near each ball comes to a box in each stage of the seed's own path, how near any does, and how far the
    /// seed's ends are from the problem's.
    pub(crate) fn features(&self, seed: &Seed) -> [f32; FEATURES] {
        let (mut features, mut worst) = ([0.0; FEATURES], 0.0f32);
        for ((track, (_, radius)), features) in seed.tracks.iter().zip(BALLS).zip(features.chunks_mut(STAGES)) {
            let mut nearest = [f32::INFINITY; SAMPLES];
            for [centre, half] in &self.boxes {
                for (sample, nearest) in nearest.iter_mut().enumerate() {
                    let gap = |axis: usize| ((track[axis][sample] - centre[axis]).abs() - half[axis]).max(0.0).powi(2);
                    *nearest = nearest.min(gap(0) + gap(1) + gap(2));
                }
            }
            for (feature, stage) in features.iter_mut().zip(nearest.chunks(SAMPLES / STAGES)) {
                *feature = (radius + 0.05 - stage.iter().copied().fold(f32::INFINITY, f32::min).sqrt()).max(0.0);
                worst = worst.max(*feature);
            }
        }
        let shifts = [distance(&self.ends[0], &seed.path[0]), distance(&self.ends[1], &seed.path[seed.path.len() - 1])];
        features[FEATURES - 4..].copy_from_slice(&[worst, worst * worst, shifts[0] as f32, shifts[1] as f32]);
        features
    }
}

impl Seed {
    pub(crate) fn new(robot: &PreparedRobot, problem: Problem) -> Outcome<Self> {
        let (path, mut tracks) = (problem.solution, [[[0.0; SAMPLES]; 3]; BALLS.len()]);
        let length: f64 = path.windows(2).map(|line| distance(&line[0], &line[1])).sum();
        for sample in 0..SAMPLES {
            let (mut line, mut left) = (0, length * (sample as f64 + 0.5) / SAMPLES as f64);
            while left > distance(&path[line], &path[line + 1]) {
                left -= distance(&path[line], &path[line + 1]);
                line += 1;
            }
            let share = left / distance(&path[line], &path[line + 1]);
            let config: Vec<f64> = path[line].iter().zip(&path[line + 1]).map(|(a, b)| a + (b - a) * share).collect();
            for (track, (link, _)) in tracks.iter_mut().zip(BALLS) {
                let position = robot.link_pose(link, &config)?.translation.vector;
                (0..3).for_each(|axis| track[axis][sample] = position[axis] as f32);
            }
        }
        Ok(Self { path, tracks })
    }
}

fn distance(from: &[f64], to: &[f64]) -> f64 {
    from.iter().zip(to).map(|(from, to)| (from - to).powi(2)).sum::<f64>().sqrt()
}
