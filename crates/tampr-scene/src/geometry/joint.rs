//! The hinge or slide on which a body such as a door or a drawer moves.

use tampr_robot::math::{Pose, Vector};

use crate::fault::{Fault, check_numbers};

/// A joint's range is divided into this many equal steps, at whose ends the planner may leave it.
const STEPS: usize = 16;
/// A body is `closed` within this many metres or degrees of zero.
const CLOSED_METRES: f64 = 0.002;
const CLOSED_DEGREES: f64 = 1.0;
/// A body is `open` from this share of the way to the far end of its range.
const OPEN_SHARE: f64 = 0.8;
/// A point nearer than this to a hinge's axis says little about how far the hinge has turned.
const SHORTEST_LEVER: f64 = 0.02;
/// A longer slide was given in millimetres.
const LONGEST_SLIDE: f64 = 20.0;

/// How a jointed body moves. The joint passes through the body's origin, and the body's pose is that at the value 0.
#[derive(Clone, Debug)]
pub struct Joint {
    pub(crate) slides: bool,
    axis: [f64; 3],
    pub(crate) range: [f64; 2],
    pub(crate) start: f64,
    is_sprung: bool,
}

impl Joint {
    /// A hinge about an axis of the body's own frame, with its least and greatest angle. It starts at 0.
    pub fn hinge(axis: [f64; 3], range: [f64; 2]) -> Self {
        Self { slides: false, axis, range, start: 0.0, is_sprung: false }
    }

    /// A slide along an axis of the body's own frame, with its least and greatest travel. It starts at 0.
    pub fn slide(axis: [f64; 3], range: [f64; 2]) -> Self {
        Self { slides: true, ..Self::hinge(axis, range) }
    }

    /// Sets the value that it starts at.
    pub fn start(self, start: f64) -> Self {
        Self { start, ..self }
    }

    /// Has it swing or slide shut when it is let go, so that it is open only while a gripper holds it.
    pub fn self_closing(self) -> Self {
        Self { is_sprung: true, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), Fault> {
        check_numbers("axis", &self.axis)?;
        check_numbers("range", &self.range)?;
        check_numbers("start", &[self.start])?;
        let [low, high] = self.range;
        let (key, cause) = match () {
            () if Vector::from(self.axis).norm() < 1e-9 => ("axis", "must not be zero".to_owned()),
            () if low >= high => ("range", "must be [least, greatest], with room between them".to_owned()),
            () if !self.slides && high - low > 2.0 * std::f64::consts::TAU => {
                ("range", "is more than two whole turns; angles are in radians".to_owned())
            }
            () if self.slides && high - low > LONGEST_SLIDE => {
                ("range", format!("is over {LONGEST_SLIDE} m long; lengths are in metres"))
            }
            () if !(low..=high).contains(&self.start) => {
                ("start", format!("is {}, outside the `range` of {low} to {high}", self.start))
            }
            () if self.is_sprung && self.start != 0.0 => ("start", "must be 0, since it is `self_closing`".to_owned()),
            () => return Ok(()),
        };
        Err(Fault::new(format!("the joint's `{key}` {cause}")).under(key))
    }
}

/// A jointed body's joint, as the planner's model holds it.
#[derive(Clone, Debug)]
pub struct BodyJoint {
    /// The index of the body that it moves.
    pub body: usize,
    /// Whether it is a slide, and not a hinge.
    pub slides: bool,
    /// Whether it may be let go only when it is closed.
    pub is_self_closing: bool,
    /// Its unit axis, in the body's frame.
    pub axis: Vector,
    /// Its least and greatest value.
    pub range: [f64; 2],
    /// The value that it starts at.
    pub start: f64,
    /// The index of the joint whose body carries this one, as a door carries its handle. It is an earlier joint.
    pub parent: Option<usize>,
    /// The body's pose at the value 0, in the frame of its parent's body or else in the world.
    pub origin: Pose,
    /// The values at which the planner may leave it, in rising order. They include the start and the one nearest to zero.
    pub stops: Vec<f64>,
    /// The bodies that it is never checked against, such as the frame that it hangs in.
    pub exempt: Vec<usize>,
}

impl BodyJoint {
    pub(crate) fn new(body: usize, joint: &Joint, origin: Pose) -> Self {
        let &Joint { slides, axis, range: range @ [low, high], start, is_sprung } = joint;
        let (exact, step) = ([start, 0.0f64.clamp(low, high)], (high - low) / STEPS as f64);
        let even = (0..=STEPS).map(|count| (low + step * count as f64).min(high));
        let mut stops: Vec<f64> = even.filter(|stop| exact.iter().all(|it| (stop - it).abs() > step / 8.0)).collect();
        stops.extend(exact);
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        let axis = Vector::from(axis).normalize();
        Self {
            body,
            slides,
            is_self_closing: is_sprung,
            axis,
            range,
            start,
            parent: None,
            origin,
            stops,
            exempt: Vec::new(),
        }
    }

    /// A slide from zero to `length`, along a unit axis of the body's frame, that belongs to no scene.
    pub fn slide(body: usize, axis: Vector, length: f64) -> Self {
        let (origin, stops, exempt) = Default::default();
        Self {
            body,
            slides: true,
            is_self_closing: false,
            axis,
            range: [0.0, length],
            start: 0.0,
            parent: None,
            origin,
            stops,
            exempt,
        }
    }

    /// Has it start at another value, which becomes one of its stops.
    pub fn start_at(&mut self, value: f64) {
        let (nearest, step) = (self.nearest_stop(value), (self.range[1] - self.range[0]) / STEPS as f64);
        let old = self.stops[nearest];
        if (old - value).abs() <= step / 8.0 && self.is_closed(old) == self.is_closed(value) {
            self.stops[nearest] = value;
        } else {
            self.stops.insert(nearest + usize::from(value > old), value);
        }
        self.start = value;
    }

    /// The motion of the body, in its own frame, as the joint's value changes by `change`.
    pub fn motion(&self, change: f64) -> Pose {
        if self.slides { Pose::from(self.axis * change) } else { Pose::rotation(self.axis * change) }
    }

    /// The body's pose at a value, given the pose of what it is mounted on: its parent, or else the world.
    pub fn pose(&self, mount: &Pose, value: f64) -> Pose {
        mount * self.origin * self.motion(value)
    }

    /// How much the value must change to bring a frame that is fixed on the body nearest to `wanted`. Both are given in
    /// the body's frame. A hinge takes the short way round.
    pub fn change_towards(&self, frame: &Pose, wanted: &Pose) -> f64 {
        let [from, to] = [frame, wanted].map(|pose| pose.translation.vector);
        if self.slides {
            return (to - from).dot(&self.axis);
        }
        // A knob is held on its own axis, so there the tool's rotation has to tell.
        let pointer = frame.inverse_transform_vector(&self.axis.cross(&Vector::ith(self.axis.iamin(), 1.0)));
        let [from, to] =
            if self.lever(from) < SHORTEST_LEVER { [frame * pointer, wanted * pointer] } else { [from, to] };
        from.cross(&to).dot(&self.axis).atan2(from.dot(&to) - from.dot(&self.axis) * to.dot(&self.axis))
    }

    /// How far a point of the body, in its frame, moves as the value changes by one.
    pub fn lever(&self, point: Vector) -> f64 {
        if self.slides { 1.0 } else { point.cross(&self.axis).norm() }
    }

    /// The index of the stop that is nearest to a value.
    pub fn nearest_stop(&self, value: f64) -> usize {
        let distances = self.stops.iter().map(|stop| (stop - value).abs()).enumerate();
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(stop, _)| stop)
    }

    /// The end of its range that is furthest from zero.
    pub fn far_end(&self) -> f64 {
        if -self.range[0] > self.range[1] { self.range[0] } else { self.range[1] }
    }

    /// Whether `(closed BODY)` holds at this value, if the body is not held.
    pub fn is_closed(&self, value: f64) -> bool {
        value.abs() <= if self.slides { CLOSED_METRES } else { CLOSED_DEGREES.to_radians() }
    }

    /// Whether `(open BODY)` holds at this value, if the body is not held.
    pub fn is_open(&self, value: f64) -> bool {
        value.abs() >= OPEN_SHARE * self.far_end().abs()
    }

    /// Whether moving it tips the body, which is at `pose`, so that nothing can ride on it.
    pub fn tips(&self, pose: &Pose) -> bool {
        !self.slides && (pose * self.axis).xy().norm() > CLOSED_DEGREES.to_radians()
    }
}
