//! A space that is proved to hold a robot all through a motion. Two robots whose corridors do not meet cannot touch, however
//! their motions are timed.

use std::ops::Range;

use tampr_robot::math::{Frame, Vector};
use tampr_robot::{Levers, Pace};

use crate::robot::Movers;
use crate::solid::Bounds;
use crate::{AttachedBody, Robot};

/// Every ball is this much larger, in metres. That covers rounding, and makes a body and its support count as meeting.
const MARGIN: f64 = 0.003;

/// A centre and a radius.
type Ball = [f32; 4];

/// Balls around a robot and its load, for each of a motion's *sections* in turn.
#[derive(Clone, Debug, Default)]
pub struct Corridor {
    sections: Vec<Section>,
    bounds: Bounds,
}

#[derive(Clone, Debug, Default)]
struct Section {
    bounds: Bounds,
    /// A box around each link's balls, and which those are.
    links: Vec<(Bounds, Range<usize>)>,
    balls: Vec<Ball>,
}

/// The balls around the shapes that are fixed in one frame.
struct Cover<'a> {
    frame: usize,
    levers: &'a Levers,
    balls: Vec<(Vector, f64)>,
}

impl Corridor {
    /// Adds a section from each configuration to the next. Its pace bounds the motion between them, by the share of that section.
    /// The links of the frames up to `still` do not move, and are left out.
    pub fn extend(
        &mut self,
        (robot, still): (&Robot, usize),
        load: Option<&AttachedBody>,
        configs: &[impl AsRef<[f64]>],
        paces: &[Pace],
    ) {
        let groups = Movers { robot, load }.groups().filter(|group| group.meets_bodies() && group.frame > still);
        let covers = Vec::from_iter(groups.map(|group| Cover {
            frame: group.frame,
            levers: &group.levers,
            balls: group.pieces.iter().flat_map(|piece| piece.snug_balls()).collect(),
        }));
        let mut frames = configs.iter().map(|config| robot.kinematics().frames(config.as_ref()));
        let Some(mut from) = frames.next() else { return };
        for (to, pace) in frames.zip(paces) {
            let section = Section::new(&covers, [&from, &to], pace);
            self.bounds.include(section.bounds.low, section.bounds.high);
            self.sections.push(section);
            from = to;
        }
    }

    /// Whether any of its sections may meet any of another corridor's. This looks only at the boxes around them.
    pub fn may_meet(&self, other: &Self) -> bool {
        self.bounds.overlaps(&other.bounds)
    }

    /// The last of another corridor's sections, from `first` on, that one of its own meets.
    pub fn last_met(&self, section: usize, other: &Self, first: usize) -> Option<usize> {
        let own = Some(&self.sections[section]).filter(|own| own.bounds.overlaps(&other.bounds))?;
        (first..other.sections.len()).rev().find(|&theirs| own.meets(&other.sections[theirs]))
    }
}

impl Section {
    /// A ball's centre keeps within its *bulge* of the chord between its two places, so one ball about that chord holds it.
    fn new(covers: &[Cover], [from, to]: [&[Frame<f64>]; 2], pace: &Pace) -> Self {
        let mut section = Self::default();
        section.balls.reserve(covers.iter().map(|cover| cover.balls.len()).sum());
        for Cover { frame, levers, balls } in covers {
            let growth = levers.travel(pace).bulge + MARGIN;
            section.add_link(balls.iter().map(|&(centre, radius)| {
                let [start, end] = [from, to].map(|frames| Vector::from(frames[*frame].apply(centre.into())));
                ((start + end) / 2.0, radius + (end - start).norm() / 2.0 + growth)
            }));
        }
        section
    }

    fn add_link(&mut self, balls: impl Iterator<Item = (Vector, f64)>) {
        let (first, mut bounds) = (self.balls.len(), Bounds::default());
        for (centre, radius) in balls {
            let ([x, y, z], radius): ([f32; 3], _) = (centre.cast().into(), radius as f32);
            bounds.include([x, y, z].map(|it| it - radius), [x, y, z].map(|it| it + radius));
            self.balls.push([x, y, z, radius]);
        }
        self.bounds.include(bounds.low, bounds.high);
        self.links.push((bounds, first..self.balls.len()));
    }

    fn meets(&self, other: &Self) -> bool {
        let touch = |[x, y, z, radius]: &Ball, other: &Ball| {
            (x - other[0]).powi(2) + (y - other[1]).powi(2) + (z - other[2]).powi(2) <= (radius + other[3]).powi(2)
        };
        self.bounds.overlaps(&other.bounds)
            && self.links.iter().rev().filter(|(bounds, _)| bounds.overlaps(&other.bounds)).any(|(bounds, own)| {
                let mut near = other.links.iter().filter(|(theirs, _)| bounds.overlaps(theirs));
                near.any(|(_, theirs)| {
                    self.balls[own.clone()]
                        .iter()
                        .any(|own| other.balls[theirs.clone()].iter().any(|it| touch(own, it)))
                })
            })
    }
}
