//! Where the camera starts: a floor plan from above, and a shelf from where one can see into it.

use std::f64::consts::{FRAC_PI_2, TAU};

use tampr_robot::math::{Pose, Vector};

use crate::drawables::{Drawables, Piece, Solid};
use crate::replay::Replay;

/// In radians, the best first. From any lower, a room is seen from behind its wall.
const FLOOR_ELEVATIONS: [f64; 3] = [1.15, 1.4, 0.85];
const BENCH_ELEVATIONS: [f64; 3] = [0.5, 0.38, 0.26];
/// What is no higher than this, in metres, is the floor that a base drives on.
const FLOOR_TOP: f64 = 0.005;
/// The lines of sight that are tested from each direction.
const MOST_SIGHTS: usize = 48;

pub(crate) struct Viewpoint {
    /// The direction of the camera from what it looks at.
    pub(crate) azimuth: f64,
    pub(crate) elevation: f64,
    /// Points that must be in the picture.
    pub(crate) subject: Vec<Vector>,
    /// The height of the lowest point of anything.
    pub(crate) ground: f64,
}

/// A box, by the pose of its centre and its half sides.
#[derive(Clone, Copy)]
struct Block(Pose, Vector);

impl Viewpoint {
    pub(crate) fn new(replay: &Replay, drawables: &Drawables, also: &[Vector]) -> Self {
        let (scene, start, links) = (replay.scene, &replay.start, &replay.robot.links);
        let is_mobile = replay.robot.is_mobile;
        let robot: Vec<Block> =
            links.iter().zip(&drawables.links).flat_map(|(link, pieces)| blocks(&link.pose, pieces)).collect();
        let (mut fixed, mut opaque) = (Vec::new(), robot.clone());
        let mut subject: Vec<Vector> = robot.iter().flat_map(Block::corners).collect();
        for (body, pieces) in drawables.bodies.iter().enumerate() {
            for (piece, block) in pieces.iter().zip(blocks(&start.pose_of(scene, body), pieces)) {
                if scene.is_fixed(body) {
                    fixed.push(block);
                    opaque.extend((piece.solid == Solid::Box).then_some(block));
                } else {
                    subject.extend(block.corners());
                }
            }
        }
        // An open door or drawer must stay in the picture, and should not hide what is behind it.
        for (body, pose) in furthest_poses(replay) {
            let pieces = &drawables.bodies[body];
            for (piece, block) in pieces.iter().zip(blocks(&pose, pieces)) {
                subject.extend(block.corners());
                opaque.extend((piece.solid == Solid::Box).then_some(block));
            }
        }
        for (index, region) in scene.regions.iter().enumerate() {
            let half = Vector::new(region.size[0], region.size[1], 0.0) / 2.0;
            subject.extend(Block(start.region_pose(scene, index), half).corners());
        }
        subject.extend(replay.findings.iter().filter_map(|finding| Some(finding.mark?.0)).chain(also.iter().copied()));
        let ground = fixed.iter().flat_map(Block::corners).chain(subject.clone()).fold(f64::MAX, |z, it| z.min(it.z));

        // A bench, a wide floor or a wall across the room would leave an arm's work too small to see.
        let (centre, radius) = ball_around(&subject);
        let shows_all = is_mobile || scene.posed_count() == 0;
        let is_floor = |block: &Block| is_mobile && block.corners().iter().all(|corner| corner.z < FLOOR_TOP);
        let belongs = |block: &&Block| {
            shows_all && !is_floor(block)
                || block.corners().iter().all(|corner| (corner - centre).norm() < 1.3 * radius)
        };
        subject.extend(fixed.iter().filter(belongs).flat_map(Block::corners));

        // A floor plan stays square to the picture.
        let (front, bearings, elevations) = match is_mobile {
            true => (facing_longest(&fixed), 4, &FLOOR_ELEVATIONS[..]),
            false => (links[0].pose.rotation.euler_angles().2 - 1.0, 24, &BENCH_ELEVATIONS[..]),
        };
        if !is_mobile {
            // However an arm moves, it fills the space above its mount.
            let above = |&base: &usize| Pose::from(links[base].pose.translation.vector + Vector::z() * radius / 2.0);
            opaque.extend(
                replay.robot.bases.iter().map(|base| Block(above(base), Vector::new(0.18, 0.18, 0.5) * radius)),
            );
        }
        let sights = sights(replay, drawables);
        let merit = |&(turn, rank): &(f64, usize)| {
            let direction = direction(front + turn, elevations[rank]);
            let is_seen = |point: &&Vector| !opaque.iter().any(|block| block.hides(point, &direction));
            let seen = sights.iter().filter(is_seen).count() as f64 / sights.len().max(1) as f64;
            seen - 0.07 * rank as f64 - if is_mobile { 0.25 } else { 0.06 } * (turn / 2.0).sin()
        };
        let turns = (0..bearings).map(|bearing| TAU * f64::from(bearing) / f64::from(bearings));
        let choices = turns.flat_map(|turn| (0..elevations.len()).map(move |rank| (turn, rank)));
        let best = choices.map(|choice| (merit(&choice), choice)).max_by(|a, b| a.0.total_cmp(&b.0));
        let (turn, rank) = best.map_or((0.0, 0), |(_, choice)| choice);
        Self { azimuth: front + turn, elevation: elevations[rank], subject: outermost(&subject), ground }
    }
}

/// Each jointed body that moves, with its pose when it is furthest from its start.
fn furthest_poses<'a>(Replay { scene, start, trace, .. }: &'a Replay) -> impl Iterator<Item = (usize, Pose)> + 'a {
    trace.tracks[scene.rigs.len()..].iter().enumerate().filter_map(|(joint, track)| {
        let travel = |value: &f64| (value - start.joints[joint]).abs();
        let value = track[1..].iter().map(|key| key[1]).max_by(|a, b| travel(a).total_cmp(&travel(b)))?;
        Some((scene.joints[joint].body, start.joint_pose(scene, joint, value)))
    })
}

/// Points that one wants to see: what is to blame, what the goal names, which counts twice, and what the plan moves.
fn sights(replay: &Replay, drawables: &Drawables) -> Vec<Vector> {
    let Replay { scene, start, goal, trace, findings, .. } = replay;
    let wanted = (0..scene.bodies.len()).filter(|&body| drawables.is_wanted[body]);
    let blamed = findings.iter().flat_map(|finding| finding.bodies.iter().copied());
    let mut moved: Vec<usize> = trace.steps.iter().filter_map(|step| step.body).collect();
    moved.dedup();
    let bodies = blamed.chain(wanted.clone()).chain(wanted).chain(moved).filter(|&body| !scene.is_fixed(body));
    let regions = goal.iter().flat_map(|part| &part.regions);
    let regions = regions.map(|&region| start.region_pose(scene, region).translation.vector + Vector::z() * 0.05);
    let bodies = bodies.take(MOST_SIGHTS).map(|body| scene.bodies[body].middle(&start.poses[body]));
    // The robot works where a door or a drawer has opened to, so that place counts for as much as a body of the goal.
    let opened = furthest_poses(replay).flat_map(|(body, pose)| [scene.bodies[body].middle(&pose); 2]);
    bodies.chain(opened.take(MOST_SIGHTS)).chain(regions.take(MOST_SIGHTS)).collect()
}

/// The azimuth, square to the longest block, that lays the long side of them all across the picture. It is nearer to -y.
fn facing_longest(blocks: &[Block]) -> f64 {
    let longest = blocks.iter().max_by(|a, b| a.1.xy().max().total_cmp(&b.1.xy().max()));
    let along = longest.map_or(Vector::x(), |Block(pose, half)| pose * Vector::ith(half.xy().imax(), 1.0));
    let extent = |axis: &Vector| {
        let shadows = || blocks.iter().flat_map(Block::corners).map(|corner| corner.dot(axis));
        shadows().fold(f64::MIN, f64::max) - shadows().fold(f64::MAX, f64::min)
    };
    let across = Vector::z().cross(&along);
    let along = if extent(&across) > extent(&along) { across } else { along };
    let along = if along.x < 0.0 { -along } else { along };
    along.y.atan2(along.x) - FRAC_PI_2
}

fn direction(azimuth: f64, elevation: f64) -> Vector {
    Vector::new(azimuth.cos() * elevation.cos(), azimuth.sin() * elevation.cos(), elevation.sin())
}

/// The points that lie furthest in some direction, which is enough to frame them all.
fn outermost(points: &[Vector]) -> Vec<Vector> {
    let directions =
        (0..16).flat_map(|step| [-0.9, -0.3, 0.3, 0.9].map(|up| direction(TAU * f64::from(step) / 16.0, up)));
    let furthest = |direction: Vector| points.iter().max_by(|a, b| a.dot(&direction).total_cmp(&b.dot(&direction)));
    directions.filter_map(furthest).copied().collect()
}

fn ball_around(points: &[Vector]) -> (Vector, f64) {
    let low = points.iter().fold(Vector::repeat(f64::MAX), |low, point| low.inf(point));
    let high = points.iter().fold(Vector::repeat(f64::MIN), |high, point| high.sup(point));
    ((low + high) / 2.0, (high - low).norm() / 2.0)
}

fn blocks(pose: &Pose, pieces: &[Piece]) -> impl Iterator<Item = Block> {
    pieces.iter().map(move |piece| Block(pose * piece.pose, piece.size.abs() / 2.0))
}

impl Block {
    fn corners(&self) -> [Vector; 8] {
        std::array::from_fn(|bits| {
            let corner = Vector::from_fn(|axis, _| if bits >> axis & 1 == 0 { -self.1[axis] } else { self.1[axis] });
            self.0.transform_point(&corner.into()).coords
        })
    }

    /// Whether the ray from `point` along `direction` meets it.
    fn hides(&self, point: &Vector, direction: &Vector) -> bool {
        let (from, along) =
            (self.0.inverse_transform_point(&(*point).into()), self.0.inverse_transform_vector(direction));
        let (enter, leave) = (0..3).fold((0.0, f64::MAX), |(enter, leave): (f64, f64), axis| {
            let [a, b] = [-1.0, 1.0].map(|side| (side * self.1[axis] - from[axis]) / along[axis]);
            (enter.max(a.min(b)), leave.min(a.max(b)))
        });
        enter < leave
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn viewpoint(scene: &str) -> Viewpoint {
        let scene = tampr::Scene::parse(scene, ".").unwrap();
        let replay = crate::plan::replay(&scene, None);
        Viewpoint::new(&replay, &Drawables::new(&replay), &[])
    }

    #[test]
    fn a_floor_plan_opens_from_above_and_square() {
        let view = viewpoint(include_str!("../../../scenes/namo.toml"));
        assert!(view.elevation > 1.0 && view.azimuth.cos().abs() < 1e-9);
    }

    #[test]
    fn a_shelf_opens_from_its_open_side() {
        let view = viewpoint(include_str!("../../../scenes/shelf.toml"));
        assert!(view.azimuth.cos() < -0.5 && view.elevation < 0.6);
    }
}
