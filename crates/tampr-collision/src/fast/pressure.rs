//! How far sixteen configurations press into their surroundings, and which way relieves that. It guides an optimiser.

use fearless_simd::{Level, dispatch, prelude::*};
use tampr_robot::math::{Lanes, Lift, Real, Vec3, Wide, below};

use super::Batch;
use crate::robot::{Group, Movers, Pair, Sphere};
use crate::solid::Piece;
use crate::{BodySet, Clearance, Obstacles};

/// Each part of the robot that is nearer to something than a margin is pressed by the difference.
///
/// The robot's shapes are only roughly followed, and concave meshes and clouds do not press at all.
#[derive(Clone, Debug, Default)]
pub struct Pressure {
    /// The greatest difference, in metres.
    pub deepest: Lanes,
    /// The sum of the squares of the differences.
    pub squared: Lanes,
    /// For each joint, how fast half of that sum falls as the joint's value grows.
    pub relief: Vec<Lanes>,
    /// The force on each frame, and its torque about the world's origin.
    wrenches: Vec<[Vec3<Lanes>; 2]>,
}

impl Pressure {
    pub(crate) fn measure(
        &mut self,
        (movers, batch): (Movers, &Batch),
        (obstacles, solid, clearance): (&Obstacles, &BodySet, &Clearance),
        margins: Lanes,
    ) {
        let kinematics = movers.robot.kinematics();
        (self.deepest, self.squared) = Default::default();
        self.wrenches.clear();
        self.wrenches.resize(kinematics.frame_count(), Default::default());
        self.relief.resize(kinematics.variables().len(), Lanes::default());
        dispatch!(Level::new(), simd => {
            let zero = Wide::splat(simd, 0.0);
            let margin = zero.lift(margins);
            for (index, group) in movers.groups().enumerate() {
                let bounds = batch.bounds[index].grown(margin.reduce_max() + clearance.distance as f32);
                for chunk in obstacles.broad.chunks_near(zero, || bounds) {
                    for body in obstacles.broad.overlapping(zero, chunk, &bounds).filter(|&body| solid.contains(body)) {
                        for piece in obstacles.body(body).pieces.iter().filter(|piece| piece.solid.contents.is_none()) {
                            let centre = batch.centres[index].lift(zero);
                            self.against_piece(batch, group, centre, piece, margin + clearance.from(body) as f32);
                        }
                    }
                }
            }
            for pair in movers.pairs() {
                self.between_groups((movers, batch), pair, margin);
            }
            if let Some(load) = movers.load && let Some((leeway, torque)) = load.leeway(zero, &batch.frames) {
                let (depth, frame) = ((margin - leeway).max(0.0), movers.group(movers.count() - 1).frame);
                self.note(depth);
                self.wrenches[frame][1] = torque.times_plus(depth, self.wrenches[frame][1].lift(zero)).store();
            }
            kinematics.efforts(zero, &batch.frames, &mut self.wrenches, &mut self.relief);
        });
    }

    #[inline(always)]
    fn against_piece<S: Simd>(
        &mut self,
        batch: &Batch,
        group: &Group,
        centre: Vec3<Wide<S>>,
        piece: &Piece,
        margin: Wide<S>,
    ) {
        let (like, bound) = (centre.x, &piece.solid.bound);
        let place = piece.pose.lift(like);
        let reach = margin + bound.ball.fast;
        if !is_near(bound.squared_distance(place.unapply(centre)), reach + group.radius.fast) {
            return;
        }
        let carrier = place.locate(&batch.frames[group.frame].lift(like));
        for (cluster, proxies) in group.clusters.iter().zip(group.proxies()) {
            if !is_near(
                bound.squared_distance(carrier.apply(cluster.ball.centre.lift(like))),
                reach + cluster.ball.radius,
            ) {
                continue;
            }
            for proxy in proxies {
                let point = carrier.apply(proxy.centre.lift(like));
                if is_near(bound.squared_distance(point), reach + proxy.radius) {
                    let depth = (proxy.radius + margin - bound.distance(point)).max(0.0);
                    self.press([group.frame, 0], place.apply(point), place.rotate(bound.outward(point)), depth);
                }
            }
        }
    }

    #[inline(always)]
    fn between_groups<S: Simd>(&mut self, (movers, batch): (Movers, &Batch), pair: &Pair, margin: Wide<S>) {
        let like = margin;
        let [own, other] = pair.groups.map(|index| movers.group(index));
        let between = batch.centres[pair.groups[0]].lift(like) - batch.centres[pair.groups[1]].lift(like);
        if !is_within(between, own.radius.fast + other.radius.fast + margin) {
            return;
        }
        let frame = batch.frames[own.frame].lift(like);
        let relative = frame.locate(&batch.frames[other.frame].lift(like));
        for (row, run) in &pair.rows {
            let Sphere { centre, radius } = other.clusters[*row].ball;
            let centre = relative.apply(centre.lift(like));
            for cluster in run.clone() {
                let ball = own.clusters[cluster].ball;
                if !is_within(ball.centre.lift(like) - centre, ball.radius + radius + margin) {
                    continue;
                }
                for theirs in &other.proxies()[*row] {
                    let point = relative.apply(theirs.centre.lift(like));
                    for proxy in &own.proxies()[cluster] {
                        let (away, reach) = (proxy.centre.lift(like) - point, proxy.radius + theirs.radius + margin);
                        if is_within(away, reach) {
                            let distance = away.dot(away).sqrt().max(1e-9);
                            let (normal, depth) = (frame.rotate(away * distance.recip()), (reach - distance).max(0.0));
                            self.press([own.frame, other.frame], frame.apply(point), normal, depth);
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn note<S: Simd>(&mut self, depth: Wide<S>) {
        self.deepest = depth.max(depth.lift(self.deepest)).store();
        self.squared = depth.times_plus(depth, depth.lift(self.squared)).store();
    }

    /// Pushes the first frame along `normal` at a point, and the second the other way.
    #[inline(always)]
    fn press<S: Simd>(
        &mut self,
        [pushed, pushing]: [usize; 2],
        point: Vec3<Wide<S>>,
        normal: Vec3<Wide<S>>,
        depth: Wide<S>,
    ) {
        self.note(depth);
        let force = normal * depth;
        for (part, share) in [force, point.cross(force)].into_iter().enumerate() {
            self.wrenches[pushed][part] = (self.wrenches[pushed][part].lift(depth) + share).store();
            self.wrenches[pushing][part] = (self.wrenches[pushing][part].lift(depth) - share).store();
        }
    }
}

/// Whether a vector is shorter than `length` in any lane.
#[inline(always)]
fn is_within<S: Simd>(vector: Vec3<Wide<S>>, length: Wide<S>) -> bool {
    is_near(vector.dot(vector), length)
}

#[inline(always)]
fn is_near<S: Simd>(squared_distance: Wide<S>, limit: Wide<S>) -> bool {
    below(squared_distance, limit * limit) != 0
}
