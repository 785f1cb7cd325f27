//! The solve rate and time of inverse kinematics on random reachable poses, always from the robot's start.
//!
//! It measures the built-in arms, or those given as `-- URDF LINK URDF LINK …`.

use std::io::Write;
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tampr::Robot;

const POSES: usize = 10_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let mut robots = Vec::new();
    for pair in arguments.chunks_exact(2) {
        robots.push((&*pair[0], Robot::from_urdf(&pair[0])?, &*pair[1]));
    }
    if robots.is_empty() {
        robots = vec![("arm", Robot::arm(), "tool"), ("mobile-manipulator", Robot::mobile_manipulator(), "tool")];
    }
    for (name, robot, link) in robots {
        let robot = robot.prepare()?;
        let (mut rng, start) = (Xoshiro256PlusPlus::seed_from_u64(0), robot.start());
        let (mut times, mut solved) = (Vec::new(), 0);
        for _ in 0..POSES {
            let draw = |&[low, high]: &[f64; 2]| rng.random_range(low.max(-7.0)..=high.min(7.0));
            let target = robot.link_pose(link, &robot.limits().iter().map(draw).collect::<Vec<_>>())?;
            let began = Instant::now();
            let found = robot.inverse_kinematics(link, target, &start)?;
            times.push(1e6 * began.elapsed().as_secs_f64());
            if let Some(config) = found {
                let error = robot.link_pose(link, &config)?.inv_mul(&target);
                solved += usize::from(error.translation.vector.norm() < 1e-4 && error.rotation.angle() < 1e-3);
            }
        }
        times.sort_by(f64::total_cmp);
        let (median, mean) = (times[POSES / 2], times.iter().sum::<f64>() / POSES as f64);
        writeln!(std::io::stdout(), "{name}: {solved} of {POSES} solved; median {median:.1} µs, mean {mean:.1} µs")?;
    }
    Ok(())
}
