//! The torques that a motion takes, by the recursive Newton-Euler method, for sixteen states at once.

use fearless_simd::{Level, dispatch, prelude::*};
use nalgebra::Matrix3;

use super::{Kinematics, Mounting};
use crate::math::{Constant, Frame, LANES, Lanes, Lift, Pose, Vec3, Vector, Wide};
use crate::{Inertia, Model, config_lanes};

const GRAVITY: f64 = 9.81;
/// The share of a joint's effort that a motion may use. The rest covers what happens between two samples.
const USABLE: f32 = 0.97;
/// The share that merely holding still may take, which leaves a little to move with.
const HOLDABLE: f32 = 0.94;
/// A joint that needs more than this share of its effort to hold the bare robot has a placeholder for a limit.
const PLAUSIBLE: f32 = 0.9;
const PLAUSIBILITY_BATCHES: usize = 8;

/// The masses on a robot's frames, and the greatest effort of each planned joint.
#[derive(Clone, Debug)]
pub struct Dynamics {
    /// For each frame, about its origin.
    masses: Vec<Mass>,
    efforts: Vec<f32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Mass {
    total: f64,
    /// The mass times its centre.
    moment: Vector,
    tensor: Matrix3<f64>,
}

/// A frame's angular velocity and acceleration, and the acceleration of its origin.
type Motion = [Vec3<Lanes>; 3];

impl Dynamics {
    /// The dynamics of a model, if it gives any masses and any believable efforts.
    pub fn new(model: &Model, kinematics: &Kinematics) -> Option<Self> {
        let effort = |name: &str| model.joint_named(name).and_then(|joint| model.joints()[joint].effort);
        let efforts = kinematics.variables().iter().map(|it| effort(&it.name).unwrap_or(f64::INFINITY) as f32);
        let mut dynamics = Self { masses: vec![Mass::default(); kinematics.frame_count()], efforts: efforts.collect() };
        for (index, link) in model.links().iter().enumerate() {
            link.inertia.iter().for_each(|inertia| dynamics.add(inertia, &kinematics.link(index)));
        }
        let still = vec![Lanes::default(); dynamics.efforts.len()];
        for batch in 0..PLAUSIBILITY_BATCHES {
            // Multiples of the roots of different numbers spread evenly over all postures.
            let configs = config_lanes(|lane| {
                let values = kinematics.variables().iter().zip(2..).map(|(variable, number)| {
                    let ([low, high], step) = (variable.span_around(0.0), f64::from(4 * number + 2).sqrt());
                    low + (high - low) * ((batch * LANES + lane) as f64 * step).fract()
                });
                values.collect()
            });
            let [holding, _] = dynamics.torques(kinematics, &[configs, still.clone(), still.clone()]);
            for (effort, holding) in dynamics.efforts.iter_mut().zip(holding) {
                if holding.0.iter().any(|torque| torque.abs() > PLAUSIBLE * *effort) {
                    *effort = f32::INFINITY;
                }
            }
        }
        let has_mass = dynamics.masses[1..].iter().any(|mass| mass.total > 0.0);
        (has_mass && dynamics.efforts.iter().any(|effort| effort.is_finite())).then_some(dynamics)
    }

    /// Fixes one more mass to the robot.
    pub fn add(&mut self, inertia: &Inertia, mounting: &Mounting) {
        let (pose, mass) = (mounting.offset * inertia.pose, &mut self.masses[mounting.frame]);
        let (centre, rotation) = (pose.translation.vector, pose.rotation.to_rotation_matrix().into_inner());
        mass.total += inertia.mass;
        mass.moment += inertia.mass * centre;
        mass.tensor += rotation * inertia.tensor * rotation.transpose()
            + inertia.mass * (Matrix3::identity() * centre.norm_squared() - centre * centre.transpose());
    }

    /// The greatest ratio of the torque that motion takes to what the joint has left after holding the weight, for the
    /// positions, velocities and accelerations in `states`. There is none if a joint has nothing left.
    pub fn excess(&self, kinematics: &Kinematics, states: &[Vec<Lanes>; 3]) -> Option<f64> {
        let ([holding, moving], mut excess) = (self.torques(kinematics, states), 0.0f32);
        for ((holding, moving), effort) in holding.iter().zip(&moving).zip(&self.efforts) {
            let (usable, pairs) = (USABLE * effort, holding.0.iter().zip(moving.0));
            holding.0.iter().all(|torque| torque.abs() < HOLDABLE * effort).then_some(())?;
            let ratios = pairs.map(|(holding, moving)| moving.abs() / (usable - holding * moving.signum()));
            excess = ratios.fold(excess, f32::max);
        }
        Some(excess.into())
    }

    /// For each joint, the torque or force that holds the weight, and what the motion adds to it.
    pub fn torques(&self, kinematics: &Kinematics, states: &[Vec<Lanes>; 3]) -> [Vec<Lanes>; 2] {
        let count = kinematics.frame_count();
        let mut frames = vec![Frame::from(&Pose::identity()).map(Lanes::splat); count];
        let (mut motions, mut wrenches) =
            (vec![Motion::default(); count], [0; 2].map(|_| vec![Default::default(); count]));
        let mut torques = [0; 2].map(|_| vec![Lanes::default(); self.efforts.len()]);
        dispatch!(Level::new(), simd => {
            let zero = Wide::splat(simd, 0.0);
            kinematics.forward(zero, &states[0], &mut frames);
            for index in 1..count {
                motions[index] = follow(zero, kinematics, (&frames, &motions), index, states);
                [wrenches[0][index], wrenches[1][index]] = self.masses[index].wrenches(frames[index].lift(zero), &motions[index]);
            }
            for (wrenches, torques) in wrenches.iter_mut().zip(&mut torques) {
                kinematics.efforts(zero, &frames, wrenches, torques);
            }
        });
        torques
    }
}

/// The motion of a frame, from that of its parent.
#[inline(always)]
fn follow<S: Simd>(
    like: Wide<S>,
    kinematics: &Kinematics,
    (frames, motions): (&[Frame<Lanes>], &[Motion]),
    index: usize,
    states: &[Vec<Lanes>; 3],
) -> Motion {
    let (axis, frame) = (&kinematics.axes[index - 1], frames[index].lift(like));
    let [spin, turning, linear] = &motions[axis.parent];
    let (spin, turning, arm) =
        (spin.lift(like), turning.lift(like), frame.origin - frames[axis.parent].origin.lift(like));
    let linear = linear.lift(like) + turning.cross(arm) + spin.cross(spin.cross(arm));
    let direction = frame.z * like.lift(axis.multiplier);
    let (velocity, acceleration) =
        (direction * like.lift(states[1][axis.variable]), direction * like.lift(states[2][axis.variable]));
    let swerve = spin.cross(velocity);
    match axis.slides {
        true => [spin.store(), turning.store(), (linear + acceleration + swerve + swerve).store()],
        false => [(spin + velocity).store(), (turning + acceleration + swerve).store(), linear.store()],
    }
}

impl Mass {
    /// The force, and its torque about the world's origin, that holds it up; and the same for what moves it.
    #[inline(always)]
    fn wrenches<S: Simd>(&self, frame: Frame<Wide<S>>, [spin, turning, linear]: &Motion) -> [[Vec3<Lanes>; 2]; 2] {
        let like = frame.origin.x;
        let (spin, turning, linear) = (spin.lift(like), turning.lift(like), linear.lift(like));
        let [x, y, z] = [0, 1, 2].map(|column| Vec3::<Constant>::from(Vector::from(self.tensor.column(column))));
        let tensor = Frame { x, y, z, origin: self.moment.into() }.lift(like);
        let (total, moment) = (like.lift(self.total as f32), frame.rotate(tensor.origin));
        let up = Vec3::<Constant>::from(Vector::z() * GRAVITY).lift(like);
        let force = linear * total + turning.cross(moment) + spin.cross(spin.cross(moment));
        let torque = frame.rotate(tensor.rotate(frame.unrotate(turning)))
            + spin.cross(frame.rotate(tensor.rotate(frame.unrotate(spin))))
            + moment.cross(linear);
        let holding = [(up * total).store(), frame.origin.times_plus(total, moment).cross(up).store()];
        [holding, [force.store(), (torque + frame.origin.cross(force)).store()]]
    }
}
