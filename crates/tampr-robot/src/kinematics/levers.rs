//! Bounds on how a point moves while the joints follow a course. Continuous collision checks rest on these.

use smallvec::SmallVec;

use super::{Axis, Kinematics};
use crate::Pace;
use crate::math::{Vec3, Vector};

/// For each joint between two frames, how fast it can move the points of a ball in one frame as seen from the other.
#[derive(Clone, Debug, Default)]
pub struct Levers {
    /// From the observer to the ball.
    joints: SmallVec<[Lever; 12]>,
    range: (Vector, f64),
}

#[derive(Clone, Copy, Debug)]
struct Lever {
    variable: usize,
    /// Metres of motion for each unit of the variable.
    arm: f64,
    /// Radians for each unit of the variable.
    turn: f64,
}

/// Bounds on the motion of a point over a course.
#[derive(Clone, Copy, Debug)]
pub struct Travel {
    /// The length of the point's path. Over a fraction `h` of the course it is `h` times this.
    pub length: f64,
    /// How far the point strays from uniform motion along the chord of its path. Over a fraction `h` of the course it is
    /// `h²` times this.
    pub bulge: f64,
}

impl Kinematics {
    /// The levers of a ball that is fixed in `frame`, seen from the frame `observer`.
    pub fn levers(&self, frame: usize, centre: Vector, radius: f64, observer: usize) -> Levers {
        let observers: SmallVec<[usize; 16]> = self.ancestry(observer).collect();
        // The ball grows at each joint to hold the first one at every value of the joints passed so far.
        let (mut centre, mut radius) = (Vec3::<f64>::from(centre), radius);
        let mut joints = SmallVec::new();
        let mut pass = |axis: &Axis, centre: &mut Vec3<f64>, direction: f64| {
            let multiplier = axis.multiplier.exact;
            let (arm, turn) = if axis.slides {
                let [lower, upper] = self.variables[axis.variable].limits;
                // Only a continuous joint that drives a slide has no limits. Nothing then bounds the lever.
                let middle = if lower.is_finite() { (lower + upper) / 2.0 } else { 0.0 };
                centre.z += direction * (multiplier * middle + axis.offset.exact);
                radius += multiplier.abs() * (upper - lower).min(crate::MAX_MAGNITUDE) / 2.0;
                (1.0, 0.0)
            } else {
                radius += centre.x.hypot(centre.y);
                (centre.x, centre.y) = (0.0, 0.0);
                (radius, 1.0)
            };
            joints.push(Lever { variable: axis.variable, arm: arm * multiplier.abs(), turn: turn * multiplier.abs() });
        };
        let mut shared = frame;
        while !observers.contains(&shared) {
            let axis = &self.axes[shared - 1];
            pass(axis, &mut centre, 1.0);
            centre = axis.origin.exact().apply(centre);
            shared = axis.parent;
        }
        for &below in observers.iter().rev().skip_while(|&&frame| frame != shared).skip(1) {
            let axis = &self.axes[below - 1];
            centre = axis.origin.exact().unapply(centre);
            pass(axis, &mut centre, -1.0);
        }
        joints.reverse();
        Levers { joints, range: (centre.into(), radius) }
    }
}

impl Levers {
    /// Bounds for a course that keeps to a pace.
    pub fn travel(&self, pace: &Pace) -> Travel {
        let (mut length, mut acceleration, mut spin) = (0.0, 0.0, 0.0);
        for lever in &self.joints {
            let (change, bend) = (pace.speeds[lever.variable], pace.bends.get(lever.variable).unwrap_or(&0.0));
            let (speed, turn) = (lever.arm * change, lever.turn * change);
            // A joint's share of the velocity is turned by the joint itself, and twice over by each one before it.
            acceleration += speed * (turn + 2.0 * spin) + lever.arm * bend;
            length += speed;
            spin += turn;
        }
        Travel { length, bulge: acceleration / 8.0 }
    }

    /// For each joint: its variable, and the metres and the radians that one unit of the variable can move the ball.
    pub fn rates(&self) -> impl Iterator<Item = (usize, f64, f64)> {
        self.joints.iter().map(|lever| (lever.variable, lever.arm, lever.turn))
    }

    /// The centre and radius of a ball, in the observer's frame, that the moving one never leaves.
    pub fn range(&self) -> (Vector, f64) {
        self.range
    }

    /// The furthest that the ball gets from the axis of any joint that turns it.
    pub fn reach(&self) -> f64 {
        let turning = self.joints.iter().filter(|lever| lever.turn > 0.0);
        turning.map(|lever| lever.arm / lever.turn).fold(0.0, f64::max)
    }
}
