//! Checks that use the exact layer alone: for verifying what the fast path produced, and for naming what collides.

use tampr_robot::math::Vector;
use tampr_robot::{Course, distance};

use super::{Encounter, Gaps};
use crate::robot::{Movers, Pair};
use crate::{AttachedBody, BodySet, Clearance, Collision, Obstacles, Party, Robot};

/// A long drive is taken in no more than this many stretches.
const MOST_STRETCHES: f64 = 256.0;
/// What is added to the balls around two links, which are partly measured in `f32`.
const ROUNDING: f64 = 1e-4;

/// A collision on the straight line between two configurations, which may be equal. See also [`rigid`].
pub fn motion(
    robot: &Robot,
    load: Option<&AttachedBody>,
    (obstacles, among): (&Obstacles, &BodySet),
    clearance: &Clearance,
    line: [&[f64]; 2],
) -> Option<Collision> {
    along(robot, load, (obstacles, among), clearance, &line)
}

/// The same, along any course.
pub fn along(
    robot: &Robot,
    load: Option<&AttachedBody>,
    among: (&Obstacles, &BodySet),
    clearance: &Clearance,
    course: &impl Course,
) -> Option<Collision> {
    in_stretches(Movers { robot, load }, among, (clearance, false), course)
}

/// The same with no clearance, along a course whose start is known to be clear. What stands still is not tested again,
/// and of several arms most do.
pub fn onward(
    robot: &Robot,
    load: Option<&AttachedBody>,
    among: (&Obstacles, &BodySet),
    course: &impl Course,
) -> Option<Collision> {
    in_stretches(Movers { robot, load }, among, (&Clearance::default(), true), course)
}

fn in_stretches(
    movers: Movers,
    among: (&Obstacles, &BodySet),
    rules: (&Clearance, bool),
    course: &impl Course,
) -> Option<Collision> {
    let robot = movers.robot;
    // A drive is taken about one reach of the robot at a time, so that each body is tested only where it is near.
    let base = robot.kinematics().base_joints().min(2);
    let count = (distance(&course.at(0.0)[..base], &course.at(1.0)[..base]) / robot.reach().max(f64::EPSILON))
        .ceil()
        .clamp(1.0, MOST_STRETCHES);
    let span = |stretch: usize| [stretch, stretch + 1].map(|end| end as f64 / count);
    (0..count as usize).find_map(|stretch| within(movers, among, rules, (course, span(stretch))))
}

/// A collision within a span of the course.
fn within(
    movers: Movers,
    (obstacles, among): (&Obstacles, &BodySet),
    (clearance, starts_clear): (&Clearance, bool),
    (course, span): (&impl Course, [f64; 2]),
) -> Option<Collision> {
    let robot = movers.robot;
    let configs = span.map(|share| course.at(share));
    let ends = [0, 1].map(|end| robot.kinematics().frames(&configs[end]));
    let pace = course.pace(span);
    let collision = |encounter: Encounter, parties| {
        let fraction =
            encounter.contact(robot.kinematics(), course, (span, &pace), [&ends[0], &ends[1]], &mut Gaps::default())?;
        Some(Collision { parties, fraction })
    };
    let with_bodies =
        movers.groups().enumerate().filter(|(_, group)| group.meets_bodies()).find_map(|(index, group)| {
            // No point of the group leaves this ball.
            let centre = ends[0][group.frame].apply(group.centre.lift(0.0));
            let travel = Some(group.levers.travel(&pace).length).filter(|&length| length > 0.0 || !starts_clear)?;
            let range = group.radius.exact + travel * (span[1] - span[0]) + clearance.distance;
            let near = obstacles.around_ball((centre, range), among);
            let near = near.filter(|body| !movers.may_touch(index).contains(body));
            let pieces = near.flat_map(|body| obstacles.body(body).pieces.iter().map(move |piece| (body, piece)));
            let mut pairs =
                pieces.flat_map(|theirs| group.owned_pieces(0..group.clusters.len()).map(move |own| (own, theirs)));
            pairs.find_map(|((own, party), (body, theirs))| {
                let (frames, clearance) = ([group.frame, 0], clearance.from(body));
                collision(
                    Encounter { frames, pieces: [own, theirs], levers: &group.levers, clearance },
                    [party, Party::Body(body)],
                )
            })
        });
    let may_meet = |pair: &&Pair| {
        let travel = pair.levers.travel(&pace).length;
        if starts_clear && travel == 0.0 {
            return false;
        }
        let [first, second] = pair.groups.map(|index| movers.group(index));
        let [from, to] = [first, second].map(|group| Vector::from(ends[0][group.frame].apply(group.centre.lift(0.0))));
        (to - from).norm() <= first.radius.exact + second.radius.exact + travel * (span[1] - span[0]) + ROUNDING
    };
    let with_itself = || {
        movers
            .pairs()
            .filter(may_meet)
            .flat_map(|pair| movers.encounters(pair))
            .find_map(|(encounter, parties)| collision(encounter, parties))
    };
    with_bodies.or_else(with_itself)
}

/// A share of a course at which two loads of one robot touch each other.
pub fn between(robot: &Robot, [first, second]: [&AttachedBody; 2], course: &impl Course) -> Option<f64> {
    let kinematics = robot.kinematics();
    let (pair, groups) = first.paired(second, kinematics)?;
    let ends = [0.0, 1.0].map(|share| kinematics.frames(&course.at(share)));
    let pace = course.pace([0.0, 1.0]);
    let mut encounters = pair.encounters(groups);
    encounters.find_map(|(encounter, _)| {
        encounter.contact(kinematics, course, ([0.0, 1.0], &pace), [&ends[0], &ends[1]], &mut Gaps::default())
    })
}

/// A collision that no planned joint can change: of a link that never moves, or between links that move as one.
pub fn rigid(robot: &Robot, (obstacles, among): (&Obstacles, &BodySet)) -> Option<[Party; 2]> {
    let stationary = robot.stationary();
    let with_bodies = stationary
        .iter()
        .find_map(|(link, shapes)| Some([*link, Party::Body(obstacles.near(shapes, among, 0.0).next()?)]));
    with_bodies.or(robot.rigid_contact())
}
