//! Scenes that are being written, which are worth showing even though things overlap in them.

use std::path::Path;

use ordered_float::OrderedFloat;
use tampr_collision::{Clearance, Form, Party, Placed, audit};
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{InputError, Shape, read_text};

use super::Scene;
use crate::geometry::Skin;

const MOST_OVERLAPS: usize = 50;
/// The place of an overlap is sought by halving a box this many times, among at most this many of its cells.
const HALVINGS: usize = 24;
const MOST_CELLS: usize = 64;

impl Scene {
    /// Like [`load`](Self::load). But if things overlap at the start, it gives the scene together with the error. Such a
    /// scene is only for showing.
    pub fn load_draft(file: &Path) -> Result<(Self, Option<InputError>), InputError> {
        Self::load(file).map(|scene| (scene, None)).or_else(|fault| {
            let draft = Self::parse_as(&read_text(file)?, file.parent().unwrap_or(Path::new("")), true);
            let mut scene = draft.map_err(|_| fault.clone())?.with_skins();
            scene.sources.push(file.to_owned());
            Ok((scene, Some(fault)))
        })
    }

    /// Pairs of things that overlap at the start, each with a point where they do.
    pub fn overlaps(&self) -> Vec<([Party; 2], Vector)> {
        let (shapes, start, bodies) = (self.start_shapes(), &self.start[..], self.obstacles_at_start(Skin::Format));
        let (mut others, mut pairs) = (self.resting_at_start(&bodies), Vec::new());
        while let Some(parties) = self.rigid_collision(&bodies, &others).or_else(|| {
            audit::motion(&shapes, None, (&bodies, &others), &Clearance::default(), [start; 2]).map(|it| it.parties)
        }) {
            pairs.push(parties);
            let Party::Body(body) = parties[1] else { break };
            others.remove(body);
        }
        let (_, touching) = self.contacts(&self.obstacles_at_start(Skin::None));
        let is_deep = |&[first, second]: &[usize; 2]| bodies.body(first).is_within(bodies.body(second), 0.0);
        pairs.extend(touching.into_iter().filter(is_deep).map(|pair| pair.map(Party::Body)));
        let placed = |party: Party| match party {
            Party::Link(link) => shapes.form_of(link).map(|it| it.at(&self.link_at(link, start))).unwrap_or_default(),
            Party::Body(body) => bodies.body(body).clone(),
            Party::Load => Placed::default(),
        };
        pairs.into_iter().take(MOST_OVERLAPS).map(|pair| (pair, meeting_point(&pair.map(placed)))).collect()
    }
}

/// A point that is in both shapes, or nearly, and near the middle of what they share.
fn meeting_point(shapes: &[Placed; 2]) -> Vector {
    let [first, second] = shapes.each_ref().map(Placed::corners);
    let (low, high) = (first[0].sup(&second[0]), first[1].inf(&second[1]));
    let (mut cells, mut size, mut best) = (vec![low.lerp(&high, 0.5)], (high - low).abs(), low.lerp(&high, 0.5));
    for _ in 0..HALVINGS {
        let axis = size.imax();
        size[axis] /= 2.0;
        let (shift, cell) = (Vector::ith(axis, size[axis] / 2.0), Form::new(&Shape::Box(size.into()), 0.0));
        let is_shared =
            |centre: &Vector| shapes.iter().all(|shape| shape.is_within(&cell.at(&Pose::from(*centre)), 0.0));
        cells = cells.iter().flat_map(|centre| [centre - shift, centre + shift]).filter(is_shared).collect();
        let mean = cells.iter().sum::<Vector>() / cells.len().max(1) as f64;
        cells.sort_by_cached_key(|it| OrderedFloat((it - mean).norm()));
        cells.truncate(MOST_CELLS);
        best = cells.first().copied().unwrap_or(best);
    }
    best
}
