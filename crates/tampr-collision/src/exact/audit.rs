//! Checks that use the exact layer alone: for verifying what the fast path produced, and for naming what collides.

use super::Encounter;
use crate::robot::Movers;
use crate::{AttachedBody, BodySet, Clearance, Collision, Obstacles, Party, Robot};

/// A collision on the straight line between two configurations, which may be equal. See also [`rigid`].
pub fn motion(
    robot: &Robot,
    load: Option<&AttachedBody>,
    (obstacles, among): (&Obstacles, &BodySet),
    clearance: &Clearance,
    line: [&[f64]; 2],
) -> Option<Collision> {
    let movers = Movers { robot, load };
    let ends = line.map(|config| robot.kinematics().frames(config));
    let collision = |encounter: Encounter, parties| {
        let fraction = encounter.contact(robot.kinematics(), line, [0.0, 1.0], [&ends[0], &ends[1]])?;
        Some(Collision { parties, fraction })
    };
    let with_bodies = movers.groups().filter(|group| group.meets_bodies()).find_map(|group| {
        // No point of the group leaves this ball.
        let centre = ends[0][group.frame].apply(group.centre.lift(0.0));
        let range = group.radius.exact + group.levers.travel(line[0], line[1]).length + clearance.distance;
        let near = among.ones().filter(|&body| obstacles.body(body).bounds.is_near(centre, range));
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
    let with_itself = || {
        movers
            .pairs()
            .flat_map(|pair| movers.encounters(pair))
            .find_map(|(encounter, parties)| collision(encounter, parties))
    };
    with_bodies.or_else(with_itself)
}

/// A collision that no planned joint can change: of a link that never moves, or between links that move as one.
pub fn rigid(robot: &Robot, (obstacles, among): (&Obstacles, &BodySet)) -> Option<[Party; 2]> {
    let stationary = robot.stationary();
    let with_bodies = stationary
        .iter()
        .find_map(|(link, shapes)| Some([*link, Party::Body(obstacles.near(shapes, among, 0.0).next()?)]));
    with_bodies.or(robot.rigid_contact())
}
