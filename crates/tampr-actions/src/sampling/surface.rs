//! The poses at which a body can rest on a region or on another body.

use std::f64::consts::{FRAC_PI_2, PI};

use nalgebra::{UnitQuaternion, Vector2};
use smallvec::SmallVec;
use tampr_plan::{POSE_GRACE, REGION_GRACE, WorldState};
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;
use tampr_scene::geometry::{Geometry, Primitive, RigidBody, Turning, way_up};

use super::packing::{Rectangle, staircase};
use crate::Destination;

/// A body is let go this far above its support, so that rounding never presses it in.
pub(super) const DROP: f64 = 5e-4;
/// The same where that fails, in case a region lies a little below the surface that it stands for.
pub(super) const HIGH_DROP: f64 = 0.0027;
/// Bodies are put down this far from other things, or in a snug place as little as this.
pub(super) const GAP: f64 = 0.003;
pub(super) const SNUG_GAP: f64 = 2e-4;
/// How far a body that has no other room is put over a region's edge, or off a named pose along each axis.
pub(super) const OVERHANG: f64 = 0.8 * REGION_GRACE;
/// The cosine of the greatest slope of a region that bodies are put on.
const LEVEL: f64 = 0.999_99;
/// Sampling underestimates the tool's range, and a body's origin may be beyond the tool.
const RANGE_ALLOWANCE: f64 = 1.2;

/// A horizontal rectangle, as it suits one body.
#[derive(Clone, Copy)]
pub struct Surface<'a> {
    /// What it is the top of.
    pub destination: Destination,
    /// At its centre, with x and y along its sides.
    pub frame: Pose,
    /// Half of each side.
    pub half: [f64; 2],
    body: &'a RigidBody,
    /// The body the right way up, with its sides along x and y.
    square: UnitQuaternion<f64>,
    /// The height that the body's origin must keep, for a robot that cannot lift.
    height: Option<f64>,
    /// How far above the surface the body is let go.
    pub(super) drop: f64,
    /// Around a fixed robot, in this frame: the centre and half-side of the square that it may reach.
    window: Option<(Vector, f64)>,
}

impl<'a> Surface<'a> {
    /// The surface at a destination, unless that is nowhere in particular, or is not level in this state.
    pub fn new(scene: &'a Scene, state: &WorldState, body: usize, destination: Destination) -> Option<Self> {
        let (frame, half) = match destination {
            Destination::Region(region) => {
                let pose = Some(state.region_pose(scene, region)).filter(|pose| way_up(pose).z > LEVEL)?;
                (
                    Pose::from_parts(pose.translation, yawed(heading(pose * Vector::x()))),
                    scene.regions[region].size.map(|side| side / 2.0),
                )
            }
            Destination::Body(support) => {
                let (support, pose) = (&scene.bodies[support], &state.poses[support]);
                let rotation = yawed(bearing(support, pose));
                let [x, y, z] = [0, 1, 2].map(|axis| support.span(pose, rotation * Vector::ith(axis, 1.0)));
                let centre = rotation * Vector::new((x[0] + x[1]) / 2.0, (y[0] + y[1]) / 2.0, z[1]);
                (Pose::from_parts(centre.into(), rotation), [x, y].map(|[low, high]| (high - low) / 2.0))
            }
            Destination::Pose(pose) => {
                // A pose may be given a little above or below what the body is to stand on.
                let (shape, pose) = (&scene.bodies[body], &scene.poses[pose].1);
                let support =
                    |rise: f64| state.resting(scene, body, &(Pose::translation(0.0, 0.0, rise) * pose)).height;
                let height = [0.0, POSE_GRACE, -POSE_GRACE].into_iter().find_map(support);
                let foot = pose.translation.vector.xy().push(height.unwrap_or(shape.heights(pose)[0]));
                (Pose::from_parts(foot.into(), yawed(bearing(shape, pose))), [0.0; 2])
            }
            Destination::Aside => return None,
        };
        let (range, now, body) = (&scene.rig().range, &state.poses[body], &scene.bodies[body]);
        let named = if let Destination::Pose(pose) = destination { Some(&scene.poses[pose].1) } else { None };
        let is_fixture = named.is_some_and(|pose| scene.fixture_at(pose).is_some());
        let upright = match named {
            Some(&pose) if is_fixture || body.turning == Turning::Free => pose,
            _ => RigidBody::turned(&body.pose, &body.resting_way(now)),
        };
        let extent = body.diameter() + body.middle(&Pose::identity()).norm();
        let window =
            (frame.inverse_transform_point(&range.root.into()).coords, RANGE_ALLOWANCE * range.radius + extent);
        Some(Self {
            destination,
            frame,
            half,
            body,
            square: squared(body, &upright),
            height: range.height.map(|_| body.pose.translation.z),
            drop: if is_fixture { 0.0 } else { DROP },
            window: (!scene.kinematics().is_mobile()).then_some(window),
        })
    }

    /// The same surface, for the body with another way up. A named pose has its own.
    #[must_use]
    pub fn with_way_up(self, way: Option<Vector>) -> Self {
        let way = way.filter(|_| !matches!(self.destination, Destination::Pose(_)));
        way.map_or(self, |way| Self { square: squared(self.body, &RigidBody::turned(&self.body.pose, &way)), ..self })
    }

    /// Stretches the top of a body to take in another top, for a body that is to lie across both.
    pub(super) fn span(&mut self, other: &Self) {
        let [from, to] = [&*self, other].map(|it| it.frame.translation.vector);
        let width = self.half.into_iter().chain(other.half).fold(f64::MAX, f64::min);
        self.frame = Pose::from_parts(((from + to) / 2.0).into(), yawed(heading(to - from)));
        self.half = [(to - from).norm() / 2.0 + width, width];
    }

    /// The turn from square that the body has at a pose.
    pub fn yaw_of(&self, pose: &Pose) -> f64 {
        heading(self.frame.inv_mul(pose).rotation * self.square.inverse() * Vector::x())
    }

    /// Shrinks it to the rectangle around its overlap with a region of this pose and size, if it has any.
    pub(super) fn clip(&mut self, region: &Pose, size: [f64; 2]) {
        let other = self.frame.inv_mul(region);
        let [x, y] = [0, 1].map(|axis| {
            let sides = other.rotation.inverse_transform_vector(&Vector::ith(axis, 1.0)).abs();
            let (centre, half) = (other.translation.vector[axis], (sides.x * size[0] + sides.y * size[1]) / 2.0);
            [(centre - half).max(-self.half[axis]), (centre + half).min(self.half[axis])]
        });
        if x[0] < x[1] && y[0] < y[1] {
            let shift = Vector::new(x[0].midpoint(x[1]), y[0].midpoint(y[1]), 0.0);
            (self.frame, self.half) = (self.frame * Pose::from(shift), [x, y].map(|[low, high]| (high - low) / 2.0));
            self.window = self.window.map(|(centre, reach)| (centre - shift, reach));
        }
    }

    /// How far in a point lies, for a robot that comes from `entry`: from -0.5 at the near side to 0.5 at the far one.
    pub fn depth(&self, entry: Vector, point: Vector) -> f64 {
        let [entry, point] = [entry, point].map(|it| self.frame.inverse_transform_point(&it.into()).coords.xy());
        let half = Vector2::from(self.half);
        let inward = entry.inf(&half).sup(&-half) - entry;
        let inward = inward.try_normalize(1e-9).or((-entry).try_normalize(1e-9)).unwrap_or_default();
        // A slant to one side leaves the room that is left in one piece.
        let share = |direction: Vector2<f64>| direction.dot(&point) / (2.0 * direction.abs().dot(&half)).max(1e-9);
        0.8 * share(inward) + 0.2 * share(Vector2::new(-inward.y, inward.x))
    }

    /// The body's extent along this surface's x and y, about its origin, when it is turned by `yaw` from square.
    pub fn footprint(&self, yaw: f64) -> [[f64; 2]; 2] {
        let turned = Pose::identity() * (yawed(yaw) * self.square);
        [Vector::x(), Vector::y()].map(|axis| self.body.span(&turned, axis))
    }

    /// The same for each of its parts, if it has only a few. They show its notches, and the slanting sides of a mesh.
    pub(super) fn outline(&self, yaw: f64) -> SmallVec<[Rectangle; 2]> {
        let turned = yawed(yaw) * self.square;
        let parts = self.body.parts.iter().map(|part| {
            let pose = turned * part.pose;
            match &part.geometry {
                Geometry::Primitive(primitive) => vec![[0, 1].map(|axis| {
                    let reach = primitive.reach(pose.inverse_transform_vector(&Vector::ith(axis, 1.0)));
                    [pose.translation.vector[axis] - reach, pose.translation.vector[axis] + reach]
                })],
                Geometry::Mesh(mesh) => staircase(&mesh.silhouette(&pose)),
                Geometry::Cloud(_) => vec![self.footprint(yaw)],
            }
        });
        if self.body.parts.len() <= 6 { parts.flatten().collect() } else { [self.footprint(yaw)].into_iter().collect() }
    }

    /// How far to keep the body from other things. A pocket that it nearly fills may well have walls.
    pub fn gap(&self) -> f64 {
        let [x, y] = self.footprint(0.0).map(|[low, high]| (high - low) / 2.0);
        let play = |x: f64, y: f64| (self.half[0] - x).min(self.half[1] - y);
        (play(x, y).max(play(y, x)) / 2.0).clamp(SNUG_GAP, GAP)
    }

    /// `yaw`, or a square one if the body, when centred, then overhangs less.
    pub fn least_overhang(&self, yaw: f64) -> f64 {
        let overhang = |yaw: f64| -> f64 {
            let sides = self.footprint(yaw).into_iter().zip(self.half);
            sides.map(|([low, high], half)| (high - low - 2.0 * half).max(0.0)).sum()
        };
        let square = (yaw / FRAC_PI_2).floor() * FRAC_PI_2;
        let better = |best, next| if overhang(next) < overhang(best) - REGION_GRACE { next } else { best };
        [square, square + FRAC_PI_2].into_iter().fold(yaw, better)
    }

    /// The body with its origin over a point of this frame, turned by `yaw` from square.
    pub fn pose_at(&self, [x, y]: [f64; 2], yaw: f64) -> Pose {
        self.rest(self.frame * Pose::from_parts([x, y, 0.0].into(), yawed(yaw) * self.square))
    }

    /// The body with its centre of mass over the middle of this surface, turned by `yaw` from square.
    pub fn centred(&self, yaw: f64) -> Pose {
        self.pose_at((-self.centre_of_mass(yaw).xy()).into(), yaw)
    }

    /// Where the body's centre of mass is about its origin, when it is turned by `yaw` from square.
    fn centre_of_mass(&self, yaw: f64) -> Vector {
        self.body.centre_of_mass(&(Pose::identity() * (yawed(yaw) * self.square)))
    }

    /// The body where another stood, if that was on this surface.
    pub fn pose_like(&self, other: &Pose) -> Option<Pose> {
        let seen = self.frame.inv_mul(other);
        let (place, yaw) = (seen.translation.vector, self.yaw_of(other));
        let is_over = place.x.abs() < self.half[0] && place.y.abs() < self.half[1];
        (is_over && (0.0..self.body.diameter()).contains(&place.z)).then(|| self.pose_at([place.x, place.y], yaw))
    }

    /// The same pose, moved up or down onto this surface.
    pub fn rest(&self, mut pose: Pose) -> Pose {
        let rise = self.frame.translation.z + self.drop - self.body.span(&pose, Vector::z())[0];
        pose.translation.z = self.height.unwrap_or(pose.translation.z + rise);
        pose
    }

    /// The pose at `shares` of the way across the room that the body has. A body may overhang another. If it
    /// `strays`, it may be a hair off a named pose, or over the edge of a region that it fills.
    pub fn pose_across(&self, shares: [f64; 2], yaw: f64, strays: bool) -> Option<Pose> {
        if let Destination::Pose(_) = self.destination {
            return Some(self.pose_at(shares.map(|share| f64::from(strays) * OVERHANG * (2.0 * share - 1.0)), 0.0));
        }
        let footprint = self.footprint(yaw);
        let coordinate = |axis: usize| {
            let (low, high) = (-self.half[axis] - footprint[axis][0], self.half[axis] - footprint[axis][1]);
            if low > high + REGION_GRACE {
                let over = (2.0 * shares[axis] - 1.0) * self.half[axis] - self.centre_of_mass(yaw)[axis];
                return matches!(self.destination, Destination::Body(_)).then_some(over);
            }
            let is_exact = (high - low).abs() < SNUG_GAP;
            let inset = if strays && is_exact { -OVERHANG } else { (1.1 * GAP).min((high - low) / 2.0) };
            let (mut low, mut high) = (low + inset, (high - inset).max(low + inset));
            if let Some((centre, reach)) = self.window {
                (low, high) = (low.max(centre[axis] - reach), high.min(centre[axis] + reach));
            }
            // A surface that is out of range keeps one pose, so that the failure is blamed on reach and not on room.
            Some(if low <= high { low + (high - low) * shares[axis] } else { 0.0 })
        };
        Some(self.pose_at([coordinate(0)?, coordinate(1)?], yaw))
    }

    /// The body with its middle as near to a point of this frame as there is room for.
    pub fn pose_near(&self, point: [f64; 2], yaw: f64) -> Option<Pose> {
        let [low, high] = [0.0, 1.0].map(|share| Some(self.frame.inv_mul(&self.pose_across([share; 2], yaw, false)?)));
        let (low, high, footprint) = (low?.translation.vector, high?.translation.vector, self.footprint(yaw));
        let origin = |axis: usize| point[axis] - footprint[axis][0].midpoint(footprint[axis][1]);
        Some(self.pose_at([0, 1].map(|axis| origin(axis).max(low[axis]).min(high[axis])), yaw))
    }

    /// The least turn about its origin that leaves the body in the same space: zero if any does.
    pub fn symmetry(&self) -> f64 {
        match self.destination {
            Destination::Region(_) | Destination::Body(_) if self.body.placements.is_none() => {
                symmetry(self.body, &Pose::from_parts(Default::default(), self.square))
            }
            _ => 2.0 * PI,
        }
    }
}

/// The angle of a direction about the vertical.
pub fn heading(direction: Vector) -> f64 {
    direction.y.atan2(direction.x)
}

/// A turn about the vertical.
pub fn yawed(yaw: f64) -> UnitQuaternion<f64> {
    UnitQuaternion::from_axis_angle(&Vector::z_axis(), yaw)
}

/// A body's rotation with the same way up as at `pose`, and its sides along x and y.
fn squared(body: &RigidBody, pose: &Pose) -> UnitQuaternion<f64> {
    yawed(-bearing(body, pose)) * pose.rotation
}

/// The heading of the body's sides: that of its first part's most level axis.
pub(super) fn bearing(body: &RigidBody, pose: &Pose) -> f64 {
    let axes = [Vector::z(), Vector::x(), Vector::y()].map(|axis| pose * body.parts[0].pose * axis);
    let level = axes.into_iter().reduce(|best, axis| if axis.z.abs() < best.z.abs() - 1e-6 { axis } else { best });
    level.map_or(0.0, heading)
}

/// The least turn about the vertical through its origin after which a body at a pose fills the same space. It is zero for
/// one that is round.
pub(super) fn symmetry(body: &RigidBody, pose: &Pose) -> f64 {
    let [part] = &body.parts[..] else { return 2.0 * PI };
    let centre = body.centre_of_mass(pose) - pose.translation.vector;
    let (pose, Geometry::Primitive(primitive)) = (pose.rotation * part.pose, &part.geometry) else { return 2.0 * PI };
    let up = pose.inverse_transform_vector(&Vector::z()).abs();
    match *primitive {
        _ if pose.translation.vector.xy().norm().max(centre.xy().norm()) > 1e-6 => 2.0 * PI,
        Primitive::Capsule { half_length: 0.0, .. } => 0.0,
        Primitive::Cylinder { .. } | Primitive::Capsule { .. } if up.z > 1.0 - 1e-7 => 0.0,
        Primitive::Cylinder { .. } | Primitive::Capsule { .. } if up.z < 1e-5 => PI,
        Primitive::Box { half } if up.max() > 1.0 - 1e-7 => {
            let [first, second] = [1, 2].map(|step| half[(up.imax() + step) % 3]);
            if (first - second).abs() < 1e-6 { FRAC_PI_2 } else { PI }
        }
        _ => 2.0 * PI,
    }
}
