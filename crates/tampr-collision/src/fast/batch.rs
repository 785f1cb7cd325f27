use fearless_simd::{Level, dispatch, prelude::*};
use tampr_robot::math::{Frame, Lanes, Lift, Mask, Pose, Vec3, Wide};

use crate::robot::Movers;
use crate::solid::Bounds;

/// The slack, in metres, that is added to the drift of the kinematics.
const LEAST_SLACK: f32 = 1e-5;
/// The slack for each metre of distance from the origin, which covers the rounding in the tests themselves.
const SLACK_PER_DISTANCE: f32 = 1e-6;

/// Where a robot and its load are in up to sixteen configurations.
#[derive(Clone, Debug)]
pub(crate) struct Batch {
    pub(crate) live: Mask,
    pub(crate) frames: Vec<Frame<Lanes>>,
    /// The centre of each group's ball.
    pub(crate) centres: Vec<Vec3<Lanes>>,
    /// Around each group in all lanes. Groups that are not to be tested have empty bounds.
    pub(crate) bounds: Vec<Bounds>,
    pub(crate) total: Bounds,
    /// A bound on the rounding error of any distance.
    pub(crate) slack: f32,
}

impl Batch {
    pub(crate) fn new(movers: Movers) -> Self {
        let frames = vec![Frame::from(&Pose::identity()).map(Lanes::splat); movers.robot.kinematics().frame_count()];
        Self { live: 0, frames, centres: Vec::new(), bounds: Vec::new(), total: Bounds::default(), slack: 0.0 }
    }

    /// Places every group. Those that never move are left out of the bounds. Lanes that are not live must hold numbers
    /// like the others', or they widen the bounds.
    pub(crate) fn place(&mut self, movers: Movers, configs: &[Lanes], live: Mask) {
        dispatch!(Level::new(), simd => {
            let zero = Wide::splat(simd, 0.0);
            movers.robot.kinematics().forward(zero, configs, &mut self.frames);
            let mut drift = zero;
            for (&values, &per_unit) in configs.iter().zip(&movers.drift().per_unit) {
                drift = zero.lift(values).abs().mul_add(per_unit, drift);
            }
            self.bound(zero, movers, 1..self.frames.len(), live, drift.reduce_max());
        });
    }

    /// Places only the groups of one frame.
    pub(crate) fn place_frame(&mut self, movers: Movers, frame: usize, poses: &Frame<Lanes>, live: Mask) {
        self.frames[frame] = *poses;
        dispatch!(Level::new(), simd => self.bound(Wide::splat(simd, 0.0), movers, frame..frame + 1, live, 0.0));
    }

    /// Shrinks the bounds from the groups' balls to their pieces. That pays for a batch that is tested many times.
    pub(crate) fn tighten(&mut self, movers: Movers) {
        dispatch!(Level::new(), simd => {
            let like = Wide::splat(simd, 0.0);
            let mut total = like.lift(f32::INFINITY);
            for (index, group) in movers.groups().enumerate().filter(|(_, group)| group.meets_bodies()) {
                let mut corners = like.lift(f32::INFINITY);
                for piece in &group.pieces {
                    let (pose, bound) = (self.frames[group.frame].lift(like).compose(&piece.pose.lift(like)), &piece.solid.bound);
                    let axes = pose.inverse();
                    let half = Vec3 { x: bound.reach(axes.x), y: bound.reach(axes.y), z: bound.reach(axes.z) };
                    corners = corners.min(least_and_negated_greatest(pose.origin - half, pose.origin + half));
                }
                (self.bounds[index], total) = (as_bounds(corners), total.min(corners));
            }
            self.total = as_bounds(total);
        });
    }

    /// Becomes `home`, of which it must be a copy, moved along the floor.
    pub(crate) fn slide(&mut self, home: &Self, offset: [f32; 2]) {
        let shift = |slid: &mut Vec3<Lanes>, home: &Vec3<Lanes>| {
            (slid.x.0, slid.y.0) = (home.x.0.map(|x| x + offset[0]), home.y.0.map(|y| y + offset[1]));
        };
        self.frames.iter_mut().zip(&home.frames).for_each(|(slid, home)| shift(&mut slid.origin, &home.origin));
        self.centres.iter_mut().zip(&home.centres).for_each(|(slid, home)| shift(slid, home));
        self.bounds.iter_mut().zip(&home.bounds).for_each(|(slid, home)| *slid = home.slid(offset));
        self.total = home.total.slid(offset);
        self.slack = home.slack + SLACK_PER_DISTANCE * (offset[0].abs() + offset[1].abs());
    }

    #[inline(always)]
    fn bound<S: Simd>(
        &mut self,
        like: Wide<S>,
        movers: Movers,
        frames: std::ops::Range<usize>,
        live: Mask,
        drift: f32,
    ) {
        let mut total = like.lift(f32::INFINITY);
        self.centres.resize(movers.count(), Vec3::default());
        self.bounds.resize(movers.count(), Bounds::default());
        for index in 0..movers.count() {
            let group = movers.group(index);
            let centre = self.frames[group.frame].lift(like).apply(group.centre.lift(like));
            self.centres[index] = centre.store();
            self.bounds[index] = Bounds::default();
            if frames.contains(&group.frame) && !group.is_self_only {
                let corners = least_and_negated_greatest(centre, centre) - group.radius.fast;
                (self.bounds[index], total) = (as_bounds(corners), total.min(corners));
            }
        }
        (self.live, self.total) = (live, as_bounds(total));
        let distance = -total.reduce_min().min(0.0);
        self.slack = LEAST_SLACK + SLACK_PER_DISTANCE * distance + movers.drift().fixed + drift;
    }
}

/// The least x, y and z in the first three lanes, and minus the greatest in the next three. The other lanes repeat these.
#[inline(always)]
fn least_and_negated_greatest<S: Simd>(low: Vec3<Wide<S>>, high: Vec3<Wide<S>>) -> Wide<S> {
    let (first, last) = (halve(halve(low.x, low.y), halve(low.z, -high.x)), halve(-high.y, -high.z));
    let all = halve(first, halve(last, last));
    halve(all, all)
}

/// The lesser of each two neighbouring lanes, of one vector and then of the other.
#[inline(always)]
fn halve<S: Simd>(first: Wide<S>, second: Wide<S>) -> Wide<S> {
    first.unzip_low(second).min(first.unzip_high(second))
}

#[inline(always)]
fn as_bounds<S: Simd>(corners: Wide<S>) -> Bounds {
    let (low, high) = (corners.to_array(), (-corners).to_array());
    Bounds { low: [low[0], low[1], low[2]], high: [high[3], high[4], high[5]] }
}
