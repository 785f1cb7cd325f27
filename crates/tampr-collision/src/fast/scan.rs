//! Walks from a batch's groups down to pairs of pieces, keeping those that are not surely clear.

use fearless_simd::{Level, dispatch, prelude::*};
use smallvec::SmallVec;
use tampr_robot::Levers;
use tampr_robot::math::{LANES, Mask, Wide, below, lanes_of};

use super::Batch;
use super::narrow::{Thresholds, judge};
use crate::exact::Encounter;
use crate::obstacles::members;
use crate::robot::Movers;
use crate::solid::Piece;
use crate::{BodySet, Obstacles, Party, Placed};

/// How far apart two pieces must be to be clear.
#[derive(Clone, Copy)]
pub(crate) enum Margin<'a> {
    Uniform(f64),
    /// As far as they can move relative to each other over a share of a line.
    Travel {
        line: [&'a [f64]; 2],
        share: f64,
    },
}

/// What to test the groups against.
#[derive(Clone, Copy)]
pub(crate) enum Surroundings<'a> {
    /// A hit on a `solid` body ends a lane. A hit on a `soft` one is only recorded.
    Obstacles { obstacles: &'a Obstacles, solid: &'a BodySet, soft: &'a BodySet },
    /// One solid body.
    Body(&'a Placed),
}

/// A pair of pieces that is not surely clear in some lanes.
pub(crate) struct Suspect<'a> {
    pub(crate) encounter: Encounter<'a>,
    pub(crate) is_soft: bool,
    pub(crate) hit: Mask,
    pub(crate) unsure: Mask,
}

pub(crate) struct Scan<'a> {
    movers: Movers<'a>,
    batch: &'a Batch,
    margin: Margin<'a>,
    /// The lanes with no solid hit so far.
    pub(crate) live: Mask,
    /// Whether a solid hit in one lane ends them all.
    stops_at_hit: bool,
    pub(crate) suspects: SmallVec<[Suspect<'a>; 16]>,
}

/// What one group is tested against.
struct Other<'a> {
    party: Party,
    frame: usize,
    pieces: &'a [Piece],
    is_soft: bool,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(movers: Movers<'a>, batch: &'a Batch, margin: Margin<'a>, stops_at_hit: bool) -> Self {
        Self { movers, batch, margin, live: batch.live, stops_at_hit, suspects: SmallVec::new() }
    }

    pub(crate) fn surroundings(&mut self, surroundings: Surroundings<'a>) {
        dispatch!(Level::new(), simd => self.walk_surroundings(Wide::splat(simd, 0.0), surroundings));
    }

    /// Tests the links against each other and the load.
    pub(crate) fn own_pairs(&mut self) {
        dispatch!(Level::new(), simd => self.walk_pairs(Wide::splat(simd, 0.0)));
    }

    /// Whether the exact layer finds a suspect's pieces within `distance` in one lane.
    pub(crate) fn confirms(&self, suspect: &Suspect, lane: usize, distance: f64) -> bool {
        suspect.encounter.is_within(suspect.encounter.frames.map(|frame| self.batch.frames[frame].lane(lane)), distance)
    }

    /// Whether any lane has a solid hit, or two pieces within `distance`.
    pub(crate) fn finds_any(&self, distance: f64) -> bool {
        self.live != self.batch.live
            || self
                .suspects
                .iter()
                .any(|suspect| lanes_of(suspect.unsure).any(|lane| self.confirms(suspect, lane, distance)))
    }

    #[inline(always)]
    fn clearance(&self, levers: &Levers) -> f32 {
        let margin = match self.margin {
            Margin::Uniform(margin) => margin,
            Margin::Travel { line, share } => levers.travel(line[0], line[1]).length * share,
        };
        margin as f32 + self.batch.slack
    }

    #[inline(always)]
    fn walk_surroundings<S: Simd>(&mut self, like: Wide<S>, surroundings: Surroundings<'a>) {
        // The far end of a chain hits things most often.
        for index in (0..self.movers.count()).rev() {
            let levers = &self.movers.group(index).levers;
            let clear = self.clearance(levers);
            let bounds = self.batch.bounds[index].grown(clear);
            match surroundings {
                _ if self.live == 0 => return,
                _ if bounds.low[0] > bounds.high[0] => {}
                Surroundings::Body(body) if bounds.overlaps(&body.bounds) => {
                    let other = Other { party: Party::Body(0), frame: 0, pieces: &body.pieces, is_soft: false };
                    self.test(like, index, levers, clear, other);
                }
                Surroundings::Body(_) => {}
                Surroundings::Obstacles { obstacles, solid, soft } => {
                    for chunk in 0..obstacles.chunk_count() {
                        let (solid, soft) = (members(solid, chunk), members(soft, chunk));
                        for lane in lanes_of((solid | soft) & obstacles.overlapping(like, chunk, &bounds)) {
                            let (body, is_soft) = (chunk * LANES + lane, solid >> lane & 1 == 0);
                            let other = Other {
                                party: Party::Body(body),
                                frame: 0,
                                pieces: &obstacles.body(body).pieces,
                                is_soft,
                            };
                            self.test(like, index, levers, clear, other);
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn walk_pairs<S: Simd>(&mut self, like: Wide<S>) {
        for pair in self.movers.pairs() {
            if self.live == 0 {
                return;
            }
            let [first, second] = pair.groups;
            let (group, other, clear) =
                (self.movers.group(first), self.movers.group(second), self.clearance(&pair.levers));
            let between = self.batch.centres[first].lift(like) - self.batch.centres[second].lift(like);
            let near = below(between.dot(between), (group.radius.fast + other.radius.fast + clear).powi(2));
            if near & self.live != 0 && group.frame != other.frame {
                let other = Other { party: other.party, frame: other.frame, pieces: &other.pieces, is_soft: false };
                self.test(like, first, &pair.levers, clear, other);
            }
        }
    }

    /// Compiles the narrow phase once for each instruction set, and not once for each caller.
    #[inline(never)]
    fn test<S: Simd>(&mut self, like: Wide<S>, index: usize, levers: &'a Levers, clear: f32, other: Other<'a>) {
        let simd = like.simd;
        simd.vectorize(
            #[inline(always)]
            || self.test_pieces(Wide::splat(simd, 0.0), index, levers, clear, other),
        );
    }

    #[inline(always)]
    fn test_pieces<S: Simd>(&mut self, like: Wide<S>, index: usize, levers: &'a Levers, clear: f32, other: Other<'a>) {
        let (group, batch) = (self.movers.group(index), self.batch);
        for theirs in other.pieces {
            let mut place = theirs.pose.lift(like);
            if other.frame != 0 {
                place = batch.frames[other.frame].lift(like).compose(&place);
            }
            let bound = &theirs.solid.bound;
            let near = below(bound.distance(place.unapply(batch.centres[index].lift(like))), group.radius.fast + clear);
            if near & self.live == 0 {
                continue;
            }
            let carrier = place.locate(&batch.frames[group.frame].lift(like));
            for own in &group.pieces {
                let distance = bound.distance(carrier.apply(own.pose.origin.lift(like)));
                let near = near & self.live & below(distance, own.solid.radius.fast + clear);
                if near == 0 {
                    continue;
                }
                let limits = Thresholds { clear, slack: batch.slack };
                let verdict = judge(&own.solid, carrier.compose(&own.pose.lift(like)), &theirs.solid, near, limits);
                if verdict.hit != 0 && !other.is_soft {
                    self.live &= if self.stops_at_hit { 0 } else { !verdict.hit };
                }
                if verdict.hit | verdict.unsure != 0 {
                    let (parties, frames) = ([group.party, other.party], [group.frame, other.frame]);
                    let encounter = Encounter { parties, frames, pieces: [own, theirs], levers };
                    self.suspects.push(Suspect {
                        encounter,
                        is_soft: other.is_soft,
                        hit: verdict.hit,
                        unsure: verdict.unsure,
                    });
                }
            }
        }
    }
}
