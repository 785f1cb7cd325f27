//! Random motions that are aimed at random awkward meshes. `TAMPR_CASES` sets how many.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use tampr::{Body, Part, Planner};

use super::brute::{Figure, Point};
use super::figures::Random;
use super::{Config, gimbal, is_refused, mesh};

/// The oracle's own rounding.
const ROUNDING: f64 = 1e-7;
/// How far a corner may retreat when the planner shrinks a load, and when the checker shrinks any body.
const LOAD_RETREAT: f64 = 1.74e-4;
const FORMAT_RETREAT: f64 = 8.67e-4;
/// Each of two meshes may be replaced by its hull if its dents are this shallow.
const DENTS: f64 = 2.0 * 4e-4;

struct Case {
    mover: Figure,
    is_carried: bool,
    obstacle: Body,
    /// The obstacle, in the world.
    placed: Figure,
    line: [Config; 2],
    /// The share of the line at which a point of the mover is at, or very near, a point of the obstacle.
    aim: f64,
}

impl Case {
    fn new(seed: u64) -> Self {
        let random = &mut Random(Xoshiro256PlusPlus::seed_from_u64(seed));
        let far = |random: &mut Random, most: f64| {
            let distance = random.size(1.0, most);
            if random.chance(0.25) { random.point(distance) } else { Point::default() }
        };
        let (size, shift) = (random.size(0.02, 0.3), far(random, 20.0));
        let mover = match random.below(3) {
            0 => {
                let sphere = |_| (random.point(size), random.size(2e-5, 0.1));
                Figure { spheres: (0..1 + seed % 3).map(sphere).collect(), ..Figure::default() }
            }
            _ => random.figure(size, 2.0),
        };
        let mover = mover.moved(|point| point + shift);

        let (size, shift, place) = (random.size(0.05, 3.0), far(random, 500.0), far(random, 500.0));
        let figure = random.figure(size, 250.0).moved(|point| point + shift);
        let angles = if random.chance(0.5) { random.point(3.0).0 } else { [0.0; 3] };
        let placed = figure.moved(|point| point.turned(angles) + place);

        let [yaw, pitch] = if random.chance(0.7) { [(); 2].map(|()| random.between(-3.0, 3.0)) } else { [0.0; 2] };
        let miss = random.size(1e-6, 0.1);
        let Point([x, y, z]) =
            random.point_of(&placed) - random.point_of(&mover).turned([0.0, pitch, yaw]) + random.point(miss);
        // The bounds on a motion are tightest, and so most easily wrong, when few joints move.
        let (length, aim) = (random.size(1e-3, 2.0), random.between(0.0, 1.0));
        let change = [(); 5].map(|()| if random.chance(0.35) { random.between(-length, length) } else { 0.0 });
        let line = [-aim, 1.0 - aim].map(|share| std::array::from_fn(|i| [x, y, z, yaw, pitch][i] + change[i] * share));
        Self {
            is_carried: mover.spheres.is_empty() && random.chance(0.5),
            obstacle: Body::mesh("obstacle", mesh(&figure.triangles)).at(place.0).rotated(angles),
            mover,
            placed,
            line,
            aim,
        }
    }

    fn mover_at(&self, [from, to]: [&[f64]; 2], share: f64) -> Figure {
        let [x, y, z, yaw, pitch] = std::array::from_fn(|joint| from[joint] + (to[joint] - from[joint]) * share);
        self.mover.moved(|point| point.turned([0.0, pitch, yaw]) + Point([x, y, z]))
    }

    /// Whether the oracle sees a collision deeper than `depth` at one of its samples of a line.
    fn collides(&self, line: [&[f64]; 2], depth: f64) -> bool {
        let mut shares = [self.aim].into_iter().chain((0..=8).map(|sample| f64::from(sample) / 8.0));
        shares.any(|share| self.mover_at(line, share).is_deep_in(&self.placed, depth + ROUNDING))
    }

    /// What came of the case. Faults are in capitals.
    fn outcomes(&self, plans: bool) -> Vec<&'static str> {
        let spheres = self.mover.spheres.iter().map(|&(centre, radius)| Part::sphere(radius).at(centre.0));
        let shape = self.mover.spheres.is_empty().then(|| Part::mesh(mesh(&self.mover.triangles)));
        let parts: Vec<Part> = spheres.chain(shape).collect();
        let load = self.is_carried.then(|| Body::new("load", parts.clone()));
        let robot = gimbal(parts.into_iter().filter(|_| !self.is_carried), self.line[0]);
        let (prepared, line) = (robot.prepare().unwrap(), [&self.line[0][..], &self.line[1][..]]);
        let workspace = prepared.among(std::slice::from_ref(&self.obstacle)).unwrap();
        let workspace = load.iter().fold(workspace, |workspace, load| workspace.carrying("tip", load).unwrap());

        let (retreat, loads) = if self.is_carried { (LOAD_RETREAT, 1.0) } else { (0.0, 0.0) };
        let mut outcomes = vec![match workspace.contact_between(line[0], line[1]).unwrap() {
            Some(it) if it.link == "base" || it.other == "base" => return vec!["met the base, which the oracle omits"],
            None if self.collides(line, retreat) => "THE PROOF MISSED A COLLISION",
            None => "proved clear",
            Some(it) if self.mover_at(line, it.fraction).is_near(&self.placed, DENTS + retreat) => "proved to collide",
            Some(_) => "THE PROOF INVENTED A COLLISION",
        }];
        outcomes.push(match is_refused(robot, load.as_ref(), &self.obstacle, &self.line) {
            true if outcomes[0] == "proved clear" => "THE CHECKER REFUSED A PROVED LINE",
            true => "refused",
            false if self.collides(line, (1.0 + loads) * FORMAT_RETREAT) => "THE CHECKER MISSED A COLLISION",
            false => "accepted",
        });
        // The limit only ends searches that a huge floor makes hopeless. What is found must be clear either way.
        let path =
            plans.then(|| Planner::new().time_limit(Duration::from_millis(5)).path(&workspace, line[0], &[line[1]]));
        if let Some(Ok(path)) = path {
            let collides = path.windows(2).any(|line| self.collides([&line[0], &line[1]], retreat));
            outcomes.push(if collides { "THE PLANNER'S PATH COLLIDES" } else { "planned" });
        }
        outcomes
    }
}

#[test]
fn no_collision_with_an_awkward_mesh_is_missed() {
    let (count, mut seeds) = (crate::cases(600), BTreeMap::<_, Vec<u64>>::new());
    for seed in 0..count {
        Case::new(seed).outcomes(seed % 8 == 0).into_iter().for_each(|it| seeds.entry(it).or_default().push(seed));
    }
    let line = |(outcome, seeds): (_, &Vec<u64>)| {
        format!("{outcome}: {}, such as {:?}\n", seeds.len(), &seeds[..seeds.len().min(8)])
    };
    let summary: String = seeds.iter().map(line).collect();
    #[allow(clippy::print_stdout, reason = "a long run is made for these counts")]
    {
        print!("{summary}");
    }
    assert!(seeds.keys().all(|outcome| !outcome.starts_with("THE")), "{summary}");
    for outcome in ["proved clear", "proved to collide", "refused", "accepted"] {
        assert!(seeds[outcome].len() as u64 > count / 10, "{summary}");
    }
}
