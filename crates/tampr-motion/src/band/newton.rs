//! One step of Newton's method for a band, with a lane for each joint.
//!
//! The joints' Hessians are apart from one another, and each has five diagonals. Only the touches couple the joints. They
//! are met by relaxing the worst one again and again, which solves the dual problem.

use fearless_simd::{Level, dispatch, prelude::*};
use tampr_robot::math::{Lanes, Lift, Real, Wide};

use super::{Point, Touch};
use crate::Limits;

/// How much the squares of the speeds, and of the accelerations, count beside their sixth powers.
const SMOOTHING: [f32; 2] = [0.01, 0.03];
/// A step of Newton's falls short on a high power, so it is taken up to this many times over.
const OVERREACH: f32 = 2.0;
/// Touches are relieved by this many pushes at most, and to within this many metres.
const PUSHES: usize = 48;
const TOLERANCE: f32 = 5e-4;
/// How far a touch gives way under a unit of force. That keeps one which cannot be relieved from tearing the band apart.
const COMPLIANCE: f32 = 2e-5;

/// The room that a step needs, which is kept from one to the next.
pub(super) struct Newton {
    /// For each inner point: the Hessian's diagonal and the two beside it, and then their factors.
    hessian: Vec<[Lanes; 3]>,
    step: Vec<Lanes>,
    /// For each touch in turn, how every point moves if that pushes.
    responses: Vec<Lanes>,
}

impl Newton {
    pub(super) fn new(count: usize) -> Self {
        let zeros = |count| vec![Lanes::default(); count];
        Self { hessian: vec![Default::default(); count + 4], step: zeros(count + 4), responses: Vec::new() }
    }

    /// How each inner point should move, but for the touches by no more than `stride`. It also brings the tick up to date.
    pub(super) fn step(
        &mut self,
        band: (&[Point], &[Point; 2]),
        timing: (&Limits, &mut f32),
        touches: &mut [Touch],
        stride: f32,
    ) -> &[Lanes] {
        let count = band.0.len() - 2;
        dispatch!(Level::new(), simd => {
            let zero = Wide::splat(simd, 0.0);
            self.differentiate(zero, band, timing);
            let (hessian, step) = (&mut self.hessian[2..count + 2], &mut self.step[2..count + 2]);
            factor(zero, hessian);
            solve(zero, hessian, step);
            let mut longest = zero;
            for &moved in &*step {
                longest = longest.max(zero.lift(moved).abs());
            }
            let scale = (stride / longest.reduce_max()).min(OVERREACH);
            for moved in &mut *step {
                *moved = (zero.lift(*moved) * scale).store();
            }
            // The ends stay where they are.
            (self.step[1], self.step[count + 2]) = Default::default();
            self.responses.resize(touches.len() * (count + 2), Lanes::default());
            let step = &mut self.step[1..count + 3];
            relieve(zero, (hessian, &mut self.responses), touches, step);
            for touch in touches {
                touch.depth -= relief(zero, touch, step);
            }
        });
        &self.step[2..count + 2]
    }

    /// Writes the Hessian, and minus the gradient into the step. Both have two spare entries at each end.
    #[inline(always)]
    fn differentiate<S: Simd>(
        &mut self,
        zero: Wide<S>,
        (points, ends): (&[Point], &[Point; 2]),
        (limits, tick): (&Limits, &mut f32),
    ) {
        let limit = |of: fn(&crate::RateLimits) -> f64| {
            Lanes(std::array::from_fn(|joint| limits.rates().get(joint).map_or(1.0, |it| 1.0 / of(it) as f32)))
        };
        let per_speed = zero.lift(limit(|it| it.velocity)) / *tick;
        let per_bend = zero.lift(limit(|it| it.acceleration)) / (*tick * *tick);
        let (mut before, mut sums) = (zero.lift(Lanes(ends[0])) * *tick, [zero; 2]);
        self.hessian.fill(Default::default());
        self.step.fill(Default::default());
        for (index, &point) in points.iter().enumerate() {
            let after = match points.get(index + 1) {
                Some(&next) => zero.lift(Lanes(next)) - zero.lift(Lanes(point)),
                None => zero.lift(Lanes(ends[1])) * *tick,
            };
            let (speed, bend) =
                (power(after * per_speed, SMOOTHING[0]), power((after - before) * per_bend, SMOOTHING[1]));
            let (pull, stiffness) = (speed[1] * per_speed, speed[2] * per_speed * per_speed);
            let (turn, rigidity) = (bend[1] * per_bend, bend[2] * per_bend * per_bend);
            // The entries of the point before, of this one and of the next.
            let steps = [-turn, pull + turn + turn, -pull - turn];
            let rows = [
                [rigidity, rigidity * -2.0, rigidity],
                [stiffness + rigidity * 4.0, -stiffness - rigidity * 2.0, zero],
                [stiffness + rigidity, zero, zero],
            ];
            for offset in 0..3 {
                add(&mut self.step[index + offset], steps[offset]);
                for (entry, &term) in self.hessian[index + offset].iter_mut().zip(&rows[offset][..3 - offset]) {
                    add(entry, term);
                }
            }
            (before, sums) = (after, [sums[0] + speed[0], sums[1] + bend[0]]);
        }
        // At the right tick, a limit is nearly reached at each point.
        let [speeds, bends] = [sums[0].reduce_sum(), sums[1].reduce_sum()];
        let order = 6.0 * (speeds + 2.0 * bends) / (speeds + bends);
        *tick *= ((speeds + bends) / (0.5 * points.len() as f32)).powf(1.0 / order).clamp(0.9, 1.02);
    }
}

/// The sixth power of a share of a limit, and its first two derivatives but for a common factor. A little of the square is
/// added to those, which keeps smooth the joints that have time to spare. Past the limit they grow no faster than a square's.
#[inline(always)]
fn power<S: Simd>(share: Wide<S>, floor: f32) -> [Wide<S>; 3] {
    let square = (share * share).min(1.5);
    let fourth = square * square;
    [fourth * square, share * (fourth + floor), fourth.mul_add(5.0, floor)]
}

/// How much a touch is relieved if the points, the ends included, move so.
#[inline(always)]
fn relief<S: Simd>(like: Wide<S>, touch: &Touch, moves: &[Lanes]) -> f32 {
    let (moves, [before, own, after]) = (&moves[touch.point..touch.point + 3], touch.weights);
    let moved = like.lift(moves[0]).mul_add(before, like.lift(moves[1]).mul_add(own, like.lift(moves[2]) * after));
    (like.lift(Lanes(touch.slope)) * moved).reduce_sum()
}

#[inline(always)]
fn add<S: Simd>(sum: &mut Lanes, term: Wide<S>) {
    *sum = (term + term.lift(*sum)).store();
}

/// Factors a matrix of five diagonals as LDLᵀ. Each row ends as the reciprocal of its pivot, and the two entries of L below it.
#[inline(always)]
fn factor<S: Simd>(zero: Wide<S>, rows: &mut [[Lanes; 3]]) {
    let mut owed = [zero; 3];
    for row in rows {
        // The excess keeps rounding from making a pivot negative.
        let diagonal = zero.lift(row[0]);
        let (pivot, near, far) =
            ((diagonal * 1.00001 - owed[0]).max(diagonal * 1e-5), zero.lift(row[1]) - owed[1], zero.lift(row[2]));
        let reciprocal = zero.lift(1.0f32) / pivot;
        let below = [near * reciprocal, far * reciprocal];
        owed = [near.mul_add(below[0], owed[2]), far * below[0], far * below[1]];
        *row = [reciprocal.store(), below[0].store(), below[1].store()];
    }
}

#[inline(always)]
fn solve<S: Simd>(zero: Wide<S>, factors: &[[Lanes; 3]], right: &mut [Lanes]) {
    let mut owed = [zero; 2];
    for (row, entry) in factors.iter().zip(&mut *right) {
        let value = zero.lift(*entry) - owed[0];
        owed = [value.mul_add(zero.lift(row[1]), owed[1]), value * zero.lift(row[2])];
        *entry = (value * zero.lift(row[0])).store();
    }
    let mut later = [zero; 2];
    for (row, entry) in factors.iter().zip(right).rev() {
        let value = zero.lift(*entry) - later[1] * zero.lift(row[2]) - later[0] * zero.lift(row[1]);
        (later, *entry) = ([value, later[0]], value.store());
    }
}

/// Changes the step as little as will relieve the touches.
#[inline(always)]
fn relieve<S: Simd>(
    zero: Wide<S>,
    (factors, responses): (&[[Lanes; 3]], &mut [Lanes]),
    touches: &[Touch],
    step: &mut [Lanes],
) {
    let (count, mut forces) = (step.len(), vec![None; touches.len()]);
    for _ in 0..PUSHES {
        let mut worst = (0, 0.0f32);
        for (index, touch) in touches.iter().enumerate() {
            let force = forces[index].unwrap_or(0.0);
            let lack = touch.depth - relief(zero, touch, step) - COMPLIANCE * force;
            // A touch that is more than relieved gives back some of its force.
            if (lack > 0.0 || force > 0.0) && lack.abs() > worst.1.abs() {
                worst = (index, lack);
            }
        }
        let (index, lack) = worst;
        if lack.abs() < TOLERANCE {
            return;
        }
        let (touch, response) = (&touches[index], &mut responses[index * count..][..count]);
        if forces[index].is_none() {
            response.fill(Lanes::default());
            for (entry, weight) in response[touch.point..].iter_mut().zip(touch.weights) {
                *entry = (zero.lift(Lanes(touch.slope)) * weight).store();
            }
            (response[0], response[count - 1]) = Default::default();
            solve(zero, factors, &mut response[1..count - 1]);
        }
        let force: &mut f32 = forces[index].get_or_insert(0.0);
        let push = (lack / (relief(zero, touch, response) + COMPLIANCE)).max(-*force);
        *force += push;
        for (moved, &response) in step.iter_mut().zip(&*response) {
            add(moved, zero.lift(response) * push);
        }
    }
}
