//! Walks from a batch's groups down to pairs of pieces, keeping those that are not surely clear.

use fearless_simd::{Level, dispatch, prelude::*};
use smallvec::SmallVec;
use tampr_robot::Levers;
use tampr_robot::math::{Frame, Mask, Vec3, Wide, below, lanes_of};

use super::narrow::judge;
use super::{Batch, Thresholds, Verdict};
use crate::exact::Encounter;
use crate::robot::{Cluster, Group, Movers, Pair, Strides};
use crate::solid::Piece;
use crate::{BodySet, Clearance, Obstacles, Placed};

/// What to test the groups against.
#[derive(Clone, Copy)]
pub(crate) enum Surroundings<'a> {
    /// A hit on a `solid` body ends a lane. A hit on a `soft` one is only recorded.
    Obstacles { obstacles: &'a Obstacles, solid: &'a BodySet, soft: &'a BodySet, clearance: &'a Clearance },
    /// One solid body, and the distance to keep from it.
    Body(&'a Placed, f64),
}

/// Which lanes a solid hit ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    Lane,
    /// Its own and all higher ones.
    Onward,
    All,
}

/// A pair of pieces that is not surely clear in some lanes.
pub(crate) struct Suspect<'a> {
    pub(crate) encounter: Encounter<'a>,
    /// The body, if it is soft.
    pub(crate) soft: Option<usize>,
    pub(crate) hit: Mask,
    pub(crate) unsure: Mask,
}

pub(crate) struct Scan<'a, 'b> {
    movers: Movers<'a>,
    batch: &'b Batch,
    /// The robot's and the load's, if the lanes are to answer for the motion between them.
    strides: Option<&'b [Strides; 2]>,
    stop: Stop,
    /// The lanes that no solid hit has ended.
    pub(crate) live: Mask,
    /// The lanes of the latest solid hit.
    pub(crate) hit: Mask,
    pub(crate) suspects: Vec<Suspect<'a>>,
}

/// One group against one body or one other group.
#[derive(Clone, Copy)]
struct Meeting<'a> {
    index: usize,
    group: &'a Group,
    levers: &'a Levers,
    limits: Thresholds,
    clearance: f64,
    other_frame: usize,
    soft: Option<usize>,
}

impl<'a, 'b> Scan<'a, 'b> {
    pub(crate) fn new(movers: Movers<'a>, batch: &'b Batch, strides: Option<&'b [Strides; 2]>, stop: Stop) -> Self {
        Self { movers, batch, strides, stop, live: batch.live, hit: 0, suspects: Vec::new() }
    }

    pub(crate) fn surroundings(&mut self, surroundings: Surroundings<'a>) {
        dispatch!(Level::new(), simd => self.walk_surroundings(Wide::splat(simd, 0.0), surroundings));
    }

    /// Tests the links against each other and the load.
    pub(crate) fn own_pairs(&mut self) {
        dispatch!(Level::new(), simd => self.walk_pairs(Wide::splat(simd, 0.0)));
    }

    /// Whether the exact layer finds a suspect's pieces touching in one lane.
    pub(crate) fn confirms(&self, suspect: &Suspect, lane: usize) -> bool {
        suspect.encounter.touches(suspect.encounter.frames.map(|frame| self.batch.frames[frame].lane(lane)))
    }

    /// Whether any lane has a solid hit, or two pieces that the exact layer finds touching.
    pub(crate) fn finds_any(&self) -> bool {
        self.live != self.batch.live
            || self.suspects.iter().any(|suspect| lanes_of(suspect.unsure).any(|lane| self.confirms(suspect, lane)))
    }

    /// The thresholds for something of the robot's (`owner` 0) or the load's, whose stride, gap and bulge `of` finds.
    #[inline(always)]
    fn limits(&self, owner: usize, of: impl Fn(&Strides) -> [f32; 3]) -> Thresholds {
        let [stride, gap, bulge] = self.strides.map_or([0.0; 3], |strides| of(&strides[owner]));
        Thresholds { clear: bulge, half_stride_squared: stride * stride / 4.0, gap, hit: 0.0 }.blurred(self.batch.slack)
    }

    #[inline(always)]
    fn group_limits(&self, index: usize) -> Thresholds {
        let is_load = self.strides.is_some_and(|strides| index == strides[0].groups());
        self.limits(is_load.into(), |strides| strides.of_group(if is_load { 0 } else { index }))
    }

    /// The gap beyond which a body is clear of every group.
    fn widest_gap(&self) -> f32 {
        let groups = if self.strides.is_some() { self.movers.count() } else { 1 };
        (0..groups).map(|index| self.group_limits(index).gap).fold(0.0, f32::max)
    }

    #[inline(always)]
    fn walk_surroundings<S: Simd>(&mut self, like: Wide<S>, surroundings: Surroundings<'a>) {
        let mut chunks = SmallVec::new();
        if let Surroundings::Obstacles { obstacles, clearance, .. } = surroundings {
            // Among many bodies, one pass for the whole robot saves one for each group.
            chunks = obstacles
                .broad
                .chunks_near(like, || self.batch.total.grown(self.widest_gap() + clearance.distance as f32));
            if chunks.is_empty() {
                return;
            }
        }
        // The far end of a chain hits things most often.
        for index in (0..self.movers.count()).rev() {
            let (group, bounds) = (self.movers.group(index), &self.batch.bounds[index]);
            if self.live == 0 {
                return;
            } else if bounds.low[0] > bounds.high[0] {
                continue;
            }
            let limits = self.group_limits(index);
            let meeting = |clearance: f64, soft| {
                let limits = limits.grown(clearance as f32);
                Meeting { index, group, levers: &group.levers, limits, clearance, other_frame: 0, soft }
            };
            match surroundings {
                Surroundings::Body(body, distance) => {
                    if bounds.grown(limits.gap + distance as f32).overlaps(&body.bounds) {
                        self.meet_body(like, &meeting(distance, None), body);
                    }
                }
                Surroundings::Obstacles { obstacles, solid, soft, clearance } => {
                    let bounds = bounds.grown(limits.gap + clearance.distance as f32);
                    for &chunk in &chunks {
                        for body in obstacles.broad.overlapping(like, chunk, &bounds) {
                            let is_solid = solid.contains(body);
                            if (is_solid || soft.contains(body)) && !self.movers.may_touch(index).contains(&body) {
                                let meeting = meeting(clearance.from(body), (!is_solid).then_some(body));
                                self.meet_body(like, &meeting, obstacles.body(body));
                            }
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn meet_body<S: Simd>(&mut self, like: Wide<S>, meeting: &Meeting<'a>, body: &'a Placed) {
        let limits = meeting.limits.blurred(if self.strides.is_some() { body.slack } else { 0.0 });
        let meeting = &Meeting { limits, ..*meeting };
        for theirs in &body.pieces {
            let (place, bound) = (theirs.pose.lift(like), &theirs.solid.bound);
            let squared = bound.squared_distance(place.unapply(self.batch.centres[meeting.index].lift(like)));
            if below(squared, meeting.limits.clear_squared(meeting.group.radius.fast + bound.ball.fast)) & self.live
                != 0
            {
                let carrier = place.locate(&self.batch.frames[meeting.group.frame].lift(like));
                for cluster in &meeting.group.clusters {
                    let squared = bound.squared_distance(carrier.apply(cluster.ball.centre.lift(like)));
                    let near = self.live & below(squared, limits.clear_squared(cluster.ball.radius + bound.ball.fast));
                    if near != 0 {
                        self.meet_piece(meeting, cluster, &carrier, theirs, near);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn walk_pairs<S: Simd>(&mut self, like: Wide<S>) {
        if let Some(load) = self.movers.load {
            self.end(load.spilling(like, &self.batch.frames) & self.live);
        }
        for (owner, pairs) in self.movers.pair_lists().into_iter().enumerate() {
            for (slot, pair) in pairs.iter().enumerate() {
                if self.live == 0 {
                    break;
                }
                let [index, second] = pair.groups;
                let (group, other, limits) =
                    (self.movers.group(index), self.movers.group(second), self.limits(owner, |it| it.of_pair(slot)));
                let (own, theirs) = (self.batch.centres[index].lift(like), self.batch.centres[second].lift(like));
                if self.near(own, theirs, limits.clear_squared(group.radius.fast + other.radius.fast)) != 0 {
                    let meeting = Meeting {
                        index,
                        group,
                        levers: &pair.levers,
                        limits,
                        clearance: 0.0,
                        other_frame: other.frame,
                        soft: None,
                    };
                    self.meet_group(like, &meeting, pair, other);
                }
            }
        }
    }

    #[inline(always)]
    fn meet_group<S: Simd>(&mut self, like: Wide<S>, meeting: &Meeting<'a>, pair: &Pair, other: &'a Group) {
        let (group, limits) = (meeting.group, meeting.limits);
        let relative = self.batch.frames[group.frame].lift(like).locate(&self.batch.frames[other.frame].lift(like));
        for (row, run) in &pair.rows {
            let theirs = &other.clusters[*row];
            let (centre, radius) = (relative.apply(theirs.ball.centre.lift(like)), theirs.ball.radius);
            if self.near(centre, group.centre.lift(like), limits.clear_squared(group.radius.fast + radius)) == 0 {
                continue;
            }
            for own in &group.clusters[run.clone()] {
                if self.near(centre, own.ball.centre.lift(like), limits.clear_squared(own.ball.radius + radius)) == 0 {
                    continue;
                }
                for piece in theirs.pieces.clone() {
                    // Balls settle most cases, with no need for the piece's orientation.
                    let (centre, radius) =
                        (relative.apply(other.balls[piece].centre.lift(like)), other.balls[piece].radius);
                    let mut near = 0;
                    for ball in &group.balls[own.pieces.clone()] {
                        near |= self.near(centre, ball.centre.lift(like), limits.clear_squared(ball.radius + radius));
                    }
                    if near != 0 {
                        let theirs = &other.pieces[piece];
                        self.meet_piece(
                            meeting,
                            own,
                            &relative.compose(&theirs.pose.lift(like)).inverse(),
                            theirs,
                            near,
                        );
                    }
                }
            }
        }
    }

    /// The live lanes in which two points are closer than the root of `squared`.
    #[inline(always)]
    fn near<S: Simd>(&self, first: Vec3<Wide<S>>, second: Vec3<Wide<S>>, squared: f32) -> Mask {
        self.live & below((first - second).dot(first - second), squared)
    }

    /// Tests a cluster in the lanes `near` against one piece, in whose frame the group's is at `carrier`.
    #[inline(always)]
    fn meet_piece<S: Simd>(
        &mut self,
        meeting: &Meeting<'a>,
        cluster: &Cluster,
        carrier: &Frame<Wide<S>>,
        theirs: &'a Piece,
        near: Mask,
    ) {
        if !(cluster.are_spheres && theirs.solid.is_primitive()) {
            return self.meet_solids(meeting, cluster, carrier, theirs, near);
        }
        let (bound, limits) = (&theirs.solid.bound, meeting.limits);
        for (index, sphere) in cluster.pieces.clone().zip(&meeting.group.balls[cluster.pieces.clone()]) {
            let squared = bound.squared_distance(carrier.apply(sphere.centre.lift(carrier.origin.x)));
            let near = self.live & below(squared, limits.sphere_clear_squared(sphere.radius + bound.ball.fast));
            if near != 0 {
                let hit = near & below(squared, limits.hit_squared(sphere.radius + bound.ball.fast));
                self.record(meeting, index, theirs, Verdict { hit, unsure: near & !hit });
            }
        }
    }

    /// Compiles the narrow phase once for each instruction set, and not once for each caller.
    #[inline(never)]
    fn meet_solids<S: Simd>(
        &mut self,
        meeting: &Meeting<'a>,
        cluster: &Cluster,
        carrier: &Frame<Wide<S>>,
        theirs: &'a Piece,
        near: Mask,
    ) {
        carrier.origin.x.simd.vectorize(
            #[inline(always)]
            || {
                for index in cluster.pieces.clone() {
                    let own = &meeting.group.pieces[index];
                    let pose = carrier.compose(&own.pose.lift(carrier.origin.x));
                    self.record(
                        meeting,
                        index,
                        theirs,
                        judge(&own.solid, pose, &theirs.solid, near & self.live, meeting.limits),
                    );
                }
            },
        );
    }

    #[inline(always)]
    fn end(&mut self, hit: Mask) {
        if hit != 0 {
            self.hit = hit;
            self.live &= match self.stop {
                Stop::Lane => !hit,
                Stop::Onward => (hit - 1) & !hit,
                Stop::All => 0,
            };
        }
    }

    #[inline(always)]
    fn record(&mut self, meeting: &Meeting<'a>, own: usize, theirs: &'a Piece, Verdict { hit, unsure }: Verdict) {
        let Meeting { group, levers, clearance, other_frame, soft, .. } = *meeting;
        if soft.is_none() {
            self.end(hit);
        }
        if (hit | unsure) & self.live != 0 {
            let encounter = Encounter {
                frames: [group.frame, other_frame],
                pieces: [&group.pieces[own], theirs],
                levers,
                clearance,
            };
            self.suspects.push(Suspect { encounter, soft, hit, unsure });
        }
    }
}
