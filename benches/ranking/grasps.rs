//! BOX beside fixed orders, on a library of grasps of a can that stands among bottles.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::io::{Write, stdout};

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tampr::seeds::{ScoreSpace, Table};
use tampr::{Body, InputError, Pose, PreparedRobot, Robot, Workspace, pose};
use tampr_benches::sized;

use crate::{Outcome, least_time};

const GRASPS: usize = 200;
/// To train on, and as many again to test on.
const SCENES: usize = 500;
/// The gripper closes in along a line this long.
const APPROACH: f64 = 0.06;
const CAN: [f64; 2] = [0.03, 0.12];

struct Clutter {
    can: Pose,
    bodies: Vec<Body>,
}

pub(crate) fn run() -> Outcome {
    let (robot, mut rng) = (Robot::arm().prepare()?, SmallRng::seed_from_u64(0));
    // From anywhere around the can, between level and straight down.
    let grasp = |_| {
        let (height, tilt) = (rng.random_range(0.01..0.05), rng.random_range(FRAC_PI_2..PI));
        pose([0.0, 0.0, height], [0.0, tilt, rng.random_range(-PI..PI)])
    };
    let grasps: Vec<Pose> = (0..GRASPS).map(grasp).collect();
    for (name, is_covered) in [("On a table", false), ("Under a shelf", true)] {
        let scenes: Vec<Clutter> = (0..2 * sized(SCENES, 5)).map(|_| clutter(&mut rng, is_covered)).collect();
        writeln!(stdout(), "{name}")?;
        compare(&robot, &grasps, &scenes, &mut rng)?;
    }
    Ok(())
}

fn compare(robot: &PreparedRobot, grasps: &[Pose], scenes: &[Clutter], rng: &mut SmallRng) -> Outcome {
    let (training, test) = scenes.split_at(scenes.len() / 2);
    let (mut scores, mut successes) = (Table::new(GRASPS), Table::new(GRASPS));
    for scene in training {
        let workspace = robot.among(&scene.bodies)?;
        let row = grasps.iter().map(|grasp| score(robot, &workspace, &(scene.can * grasp)));
        let row = row.collect::<Result<Vec<f32>, _>>()?;
        scores.push(&row)?;
        successes.push(&Vec::from_iter(row.iter().map(|score| score.floor())))?;
    }
    // Once greedy has covered every training scene, it goes on by success rate.
    let mut greedy: Vec<usize> =
        successes.select(&[1.0; GRASPS], f64::INFINITY)?.iter().map(|it| it.candidate).collect();
    greedy.extend(Vec::from_iter(successes.order_by_mean().into_iter().filter(|it| !greedy.contains(it))));
    let mut methods = [
        ("random order", Order::Fixed(greedy.clone())),
        ("mean score", Order::Fixed(scores.order_by_mean())),
        ("success rate", Order::Fixed(successes.order_by_mean())),
        ("greedy", Order::Fixed(greedy)),
        ("BOX on 0 and 1", Order::Adaptive(ScoreSpace::fit(&successes)?, f32::floor)),
        ("BOX", Order::Adaptive(ScoreSpace::fit(&scores)?, |score| score)),
    ];

    let (mut totals, mut solvable) = (vec![[0.0; 2]; methods.len()], 0.0);
    'scenes: for scene in test {
        let workspace = robot.among(&scene.bodies)?;
        let score = |grasp: usize| score(robot, &workspace, &(scene.can * grasps[grasp]));
        if let Order::Fixed(random) = &mut methods[0].1 {
            random.shuffle(rng);
        }
        for ((_, order), [trials, seconds]) in methods.iter().zip(&mut totals) {
            // Where no grasp works, every order tries them all.
            let Some(count) = order.count_trials(score)? else { continue 'scenes };
            *trials += count as f64;
            *seconds += least_time(2, || order.count_trials(score));
        }
        solvable += 1.0;
    }
    writeln!(stdout(), "  some grasp works in {solvable} of {} new scenes; the means in those are:", test.len())?;
    for ((name, _), [trials, seconds]) in methods.iter().zip(totals) {
        writeln!(stdout(), "  {name:14} {:6.2} trials {:6.2} ms", trials / solvable, 1e3 * seconds / solvable)?;
    }
    Ok(())
}

enum Order {
    Fixed(Vec<usize>),
    /// With what it is told of a score.
    Adaptive(ScoreSpace, fn(f32) -> f32),
}

impl Order {
    /// How many grasps are tried up to the first that works, if one does.
    fn count_trials(&self, score: impl Fn(usize) -> Result<f32, InputError>) -> Result<Option<usize>, InputError> {
        let mut trials = None;
        for count in 0..GRASPS {
            let score = match self {
                Self::Fixed(order) => score(order[count])?,
                Self::Adaptive(space, told) => {
                    let trials = trials.get_or_insert_with(|| space.trials());
                    let Some(grasp) = trials.best() else { break };
                    score(grasp).inspect(|&score| trials.observe(grasp, told(score).into()))?
                }
            };
            if score == 1.0 {
                return Ok(Some(count + 1));
            }
        }
        Ok(None)
    }
}

/// 1 if the arm can take the grasp and back away from it without touching anything, and otherwise how near it came.
fn score(robot: &PreparedRobot, workspace: &Workspace, grasp: &Pose) -> Result<f32, InputError> {
    let Some(grasping) = robot.inverse_kinematics("tool", grasp, &robot.start())? else { return Ok(0.0) };
    if let Some(contact) = workspace.contact(&grasping)? {
        return Ok(if contact.link == "hand" || contact.link.ends_with("finger") { 0.3 } else { 0.15 });
    }
    let before = grasp * pose([0.0, 0.0, -APPROACH], [0.0; 3]);
    let Some(ready) = robot.inverse_kinematics("tool", before, &grasping)? else { return Ok(0.0) };
    Ok(if workspace.contact_between(&ready, &grasping)?.is_some() { 0.5 } else { 1.0 })
}

/// The can stands anywhere in front of the arm, with four to eight bottles 8 to 20 cm from it.
fn clutter(rng: &mut SmallRng, is_covered: bool) -> Clutter {
    let [x, y] = [rng.random_range(0.45..0.7), rng.random_range(-0.3..0.3)];
    let mut bodies = vec![
        Body::cuboid("table", [0.8, 1.2, 0.04]).at([0.6, 0.0, -0.02]),
        Body::cylinder("can", CAN[0], CAN[1]).at([x, y, CAN[1] / 2.0]),
    ];
    for _ in 0..rng.random_range(4..=8) {
        let [distance, bearing, height] = [0.08..0.2, 0.0..TAU, 0.15..0.3].map(|range| rng.random_range(range));
        let position = [x + distance * bearing.cos(), y + distance * bearing.sin(), height / 2.0];
        bodies.push(Body::cylinder("bottle", 0.035, height).at(position));
    }
    if is_covered {
        bodies.push(Body::cuboid("shelf", [0.4, 1.2, 0.02]).at([0.7, 0.0, rng.random_range(0.32..0.45)]));
    }
    Clutter { can: pose([x, y, CAN[1] / 2.0], [0.0; 3]), bodies }
}
