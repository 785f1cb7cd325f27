//! Adds the bodies of furniture to a scene, and remembers which piece each came from.

use std::ops::Range;
use std::path::PathBuf;

use tampr_collision::Obstacles;
use tampr_robot::math::{Pose, rpy};

use super::bodies::Unpacked;
use crate::fault::Fault;
use crate::geometry::Skin;
use crate::{Scene, SceneBuilder};

/// Two jointed bodies of one piece are neighbours if they are within this many metres of each other when closed.
const NEIGHBOUR_GAP: f64 = 0.005;

/// Where each piece's bodies are in the builder's lists.
///
/// Furniture's fixed bodies follow the user's own. Its jointed bodies come first, so that any other may have one as `parent`.
pub(in crate::scene) struct Pieces {
    fixed: Vec<Range<usize>>,
    jointed: Vec<Range<usize>>,
    sources: Vec<PathBuf>,
}

impl<S> SceneBuilder<S> {
    pub(in crate::scene) fn unpack_furniture(&mut self) -> Result<Pieces, Fault> {
        let mut pieces = Pieces { fixed: Vec::new(), jointed: Vec::new(), sources: Vec::new() };
        let mut all_jointed = Vec::new();
        for (index, furniture) in self.furniture.iter().enumerate() {
            let in_piece = |fault: Fault| fault.about(furniture.name()).under(index).under("furniture");
            let Unpacked { fixed, jointed, sources } = furniture.unpack().map_err(in_piece)?;
            pieces.fixed.push(append(&mut self.fixed, fixed));
            pieces.jointed.push(append(&mut all_jointed, jointed));
            pieces.sources.extend(sources);
            for region in self.regions.iter_mut().filter(|it| it.frame.as_deref() == Some(furniture.name())) {
                // Numbers that are not usable are left as they are, for the region's own check to report.
                if region.validate().is_ok() {
                    let pose = furniture.pose() * region.pose();
                    (region.position, region.rpy) = (pose.translation.into(), rpy(&pose));
                }
                region.frame = None;
            }
        }
        self.jointed.splice(..0, all_jointed);
        pieces.sources.sort();
        pieces.sources.dedup();
        Ok(pieces)
    }
}

impl Pieces {
    pub(in crate::scene) fn sources(&self) -> Vec<PathBuf> {
        self.sources.clone()
    }

    /// Makes a fault that points into the builder's lists of bodies point at the entry that the user wrote.
    pub(in crate::scene) fn trace(&self, mut fault: Fault) -> Fault {
        let [.., index, table] = &mut fault.path[..] else { return fault };
        let (ranges, shift) = match table.as_str() {
            "fixed" => (&self.fixed, 0),
            "jointed" => (&self.jointed, self.jointed.last().map_or(0, |range| range.end)),
            _ => return fault,
        };
        let Ok(body) = index.parse::<usize>() else { return fault };
        match ranges.iter().position(|range| range.contains(&body)) {
            Some(piece) => (*index, *table) = (piece.to_string(), "furniture".to_owned()),
            None => *index = (body - shift).to_string(),
        }
        fault
    }

    /// Lets the jointed bodies of one piece touch if they are neighbours, as the two leaves of a double door are. Models are
    /// seldom drawn exactly enough for those to pass each other. Others, such as a door and a drawer behind it, stay checked.
    pub(in crate::scene) fn exempt_neighbours(&self, scene: &mut Scene) {
        for range in &self.jointed {
            let joints = &mut scene.joints[range.clone()];
            let mut closed: Vec<Pose> = Vec::new();
            for joint in joints.iter() {
                closed.push(joint.parent.map_or(joint.origin, |parent| closed[parent - range.start] * joint.origin));
            }
            let bodies: Vec<usize> = joints.iter().map(|joint| joint.body).collect();
            let placed = bodies.iter().zip(&closed).map(|(&body, pose)| scene.bodies[body].form(Skin::None).at(pose));
            let obstacles = Obstacles::new(placed.collect());
            for later in 0..joints.len() {
                for earlier in obstacles.near(obstacles.body(later), &obstacles.set_of(0..later), NEIGHBOUR_GAP) {
                    joints[later].exempt.push(bodies[earlier]);
                    joints[earlier].exempt.push(bodies[later]);
                }
            }
        }
    }
}

/// Adds items to a list, and gives their indices there.
fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Range<usize> {
    let start = list.len();
    list.extend(items);
    start..list.len()
}
