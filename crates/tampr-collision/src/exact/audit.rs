//! Checks that use the exact layer alone, for verifying what the fast path produced.

use tampr_robot::Levers;
use tampr_robot::math::Frame;

use super::Encounter;
use crate::robot::{Group, Movers};
use crate::solid::Piece;
use crate::{BodySet, Collision, Load, Obstacles, Party, Robot};

/// A collision on the straight line between two configurations, which may be equal. Links that never move count too.
pub fn motion(
    robot: &Robot,
    load: Option<&Load>,
    obstacles: &Obstacles,
    among: &BodySet,
    line: [&[f64]; 2],
) -> Option<Collision> {
    let movers = Movers { robot, load };
    let ends = line.map(|config| robot.kinematics().frames(config));
    let own = movers.pairs().flat_map(|pair| {
        let [group, other] = pair.groups.map(|index| movers.group(index));
        encounters(group, &pair.levers, (other.party, other.frame, &other.pieces))
    });
    let surrounding = movers.groups().flat_map(|group| {
        among
            .ones()
            .flat_map(|body| encounters(group, &group.levers, (Party::Body(body), 0, &obstacles.body(body).pieces)))
    });
    surrounding.chain(own).find_map(|encounter| {
        let fraction = encounter.contact(robot.kinematics(), line, [0.0, 1.0], [&ends[0], &ends[1]])?;
        Some(Collision { parties: encounter.parties, fraction })
    })
}

/// Whether two groups touch when the frames are at these poses.
pub(crate) fn touch([group, other]: [&Group; 2], frames: &[Frame<f64>]) -> bool {
    encounters(group, &group.levers, (other.party, other.frame, &other.pieces))
        .any(|encounter| encounter.is_within(encounter.frames.map(|frame| frames[frame]), 0.0))
}

fn encounters<'a>(
    group: &'a Group,
    levers: &'a Levers,
    (party, frame, pieces): (Party, usize, &'a [Piece]),
) -> impl Iterator<Item = Encounter<'a>> {
    let (parties, frames) = ([group.party, party], [group.frame, frame]);
    let with = move |own| pieces.iter().map(move |theirs| Encounter { parties, frames, pieces: [own, theirs], levers });
    group.pieces.iter().flat_map(with)
}
