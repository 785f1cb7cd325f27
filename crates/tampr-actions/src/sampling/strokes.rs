//! Finds which approach and retreat the scene asks for at a grasp, a release or a pose of the tool.

use tampr_plan::{POSE_GRACE, WorldState};
use tampr_robot::math::Pose;
use tampr_scene::{Atom, ExemptionKind, Scene, Site, Stroke};

/// What the robot has come to do.
#[derive(Clone, Copy)]
pub(crate) enum Errand {
    Pick(usize),
    Place(usize),
    /// It brings a body there, and keeps hold of it.
    Present(usize),
    /// It only brings its tool there.
    Reach,
}

/// The approach and the retreat, with the body or else the tool at `pose`. Each direction is in the world, and leads away.
pub(crate) fn strokes(scene: &Scene, state: &WorldState, errand: Errand, pose: &Pose) -> [Stroke; 2] {
    let outward = |frame: &Pose, [approach, retreat]: [Stroke; 2]| {
        [(approach, -1.0), (retreat, 1.0)].map(|(mut stroke, sign)| {
            stroke.direction = stroke.direction.map(|direction| frame * direction * sign);
            stroke
        })
    };
    let holds = |atom| state.would_hold(scene, atom, pose);
    let found = scene.strokes.iter().filter_map(|&(site, strokes)| {
        let (rank, frame) = match (site, errand) {
            (Site::Body(own), Errand::Pick(body)) if own == body => return Some((0, outward(pose, strokes))),
            (Site::Pose(named), Errand::Reach) => {
                let frame = scene.poses[named].1;
                let gap = (frame.translation.vector - pose.translation.vector).norm();
                (gap <= POSE_GRACE).then_some((1, frame))?
            }
            (Site::Pose(pose), Errand::Present(body)) => {
                holds(Atom::HeldAt { body, pose }).then_some((1, scene.poses[pose].1))?
            }
            (Site::Pose(pose), Errand::Pick(body) | Errand::Place(body)) => {
                holds(Atom::At { body, pose }).then_some((1, scene.poses[pose].1))?
            }
            (Site::Region(region), Errand::Pick(body) | Errand::Place(body)) => {
                holds(Atom::In { body, region }).then(|| (2, state.region_pose(scene, region)))?
            }
            _ => return None,
        };
        // A body comes out of a place by the way that it goes in.
        let [approach, retreat] = outward(&frame, strokes);
        Some((rank, if let Errand::Pick(_) = errand { [retreat, approach] } else { [approach, retreat] }))
    });
    // A body's own word counts before a pose's, and that before a region's, key by key.
    let mut found = Vec::from_iter(found);
    found.sort_by_key(|(rank, _)| *rank);
    let mut strokes = [0, 1].map(|end| found.iter().map(|(_, strokes)| strokes[end]).fold(Stroke::new(), Stroke::or));
    // A body enters a fixture, and leaves it, only along the fixture's own axis.
    if let (Errand::Pick(_) | Errand::Place(_), Some((index, _))) = (errand, scene.fixture_at(pose))
        && let ExemptionKind::Fixture { outward, .. } = scene.exemptions[index].kind
    {
        let loaded = &mut strokes[usize::from(matches!(errand, Errand::Pick(_)))];
        (loaded.direction, loaded.exemption) = (Some(outward), Some(index));
    }
    strokes
}
