//! Moves the bodies and regions of a scene by a little, and keeps the record.

use std::collections::BTreeMap;

use tampr_collision::{BodySet, Obstacles, Placed};
use tampr_robot::math::{Pose, Vector, rpy};

use super::{Adjustment, Tolerance};
use crate::Scene;
use crate::geometry::{RigidBody, Skin, way_up};

/// A tilt below this, in radians, comes from rounding. URDFs often write a quarter turn as 1.57.
pub(super) const LEAST_TILT: f64 = 0.001;
/// A move below this, in metres, would be written as zero.
pub(super) const LEAST_SHIFT: f64 = 5.1e-5;

/// What is done to a body or a region.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Levelled,
    Squared,
    SetDown,
    Seated,
    Eased,
    Fitted,
}

pub(super) struct Settler<'a> {
    pub(super) scene: &'a mut Scene,
    pub(super) tolerance: Tolerance,
    /// The true shapes, where they are now. A body with a cloud has none, since that has yet to be filtered.
    pub(super) obstacles: Obstacles,
    /// The bodies that exist, and that no gripper carries.
    pub(super) present: BodySet,
    /// For each body that has changed: where it was measured, and what has been done to it.
    bodies: BTreeMap<usize, (Pose, Vec<Change>)>,
    regions: BTreeMap<usize, (Pose, Vec<Change>)>,
}

impl<'a> Settler<'a> {
    pub(super) fn new(scene: &'a mut Scene) -> Self {
        let placed =
            |body: &RigidBody| if body.has_cloud() { Placed::default() } else { body.form(Skin::None).at(&body.pose) };
        let obstacles = Obstacles::new(scene.bodies.iter().map(placed).collect());
        let (mut present, tolerance) = (scene.resting_at_start(&obstacles), scene.measured.tolerance);
        (scene.posed_count()..scene.bodies.len())
            .filter(|&it| scene.bodies[it].has_cloud())
            .for_each(|it| present.remove(it));
        Self { scene, tolerance, obstacles, present, bodies: BTreeMap::new(), regions: BTreeMap::new() }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.bodies.is_empty() && self.regions.is_empty()
    }

    /// Whether something has been done to a body.
    pub(super) fn was(&self, body: usize, change: Change) -> bool {
        self.bodies.get(&body).is_some_and(|(_, changes)| changes.contains(&change))
    }

    /// Where a body was measured.
    pub(super) fn given(&self, body: usize) -> Pose {
        self.bodies.get(&body).map_or(self.scene.bodies[body].pose, |(given, _)| *given)
    }

    /// How far the point of a body that is now at `point` has been raised or lowered. What was measured on it may be too.
    pub(super) fn lift(&self, body: usize, point: Vector) -> f64 {
        ((self.given(body) * self.scene.bodies[body].pose.inverse_transform_point(&point.into())).z - point.z).abs()
    }

    /// Whether a body may be moved by itself. One that hangs on another follows that.
    pub(super) fn is_free(&self, body: usize) -> bool {
        let is_mounted = self.scene.joint_of(body).is_some_and(|joint| self.scene.joints[joint].parent.is_some());
        self.present.contains(body)
            && !is_mounted
            && !self.scene.measured.furniture.contains(&body)
            && !self.scene.is_gripped(body)
    }

    /// The other bodies whose boxes come within `distance` of a body's.
    pub(super) fn around(&self, body: usize, distance: f64) -> Vec<usize> {
        self.obstacles.around(self.obstacles.body(body), &self.present, distance).filter(|&it| it != body).collect()
    }

    pub(super) fn put(&mut self, body: usize, pose: Pose, change: Change) {
        note(self.bodies.entry(body).or_insert((self.scene.bodies[body].pose, Vec::new())), change);
        self.scene.put_body(body, pose);
        let mounted = self.scene.joint_of(body).map_or(body..body + 1, |_| body..self.scene.posed_count());
        for (index, body) in mounted.map(|index| (index, &self.scene.bodies[index])) {
            self.obstacles.replace(index, body.form(Skin::None).at(&body.pose));
        }
    }

    pub(super) fn shift(&mut self, body: usize, shift: Vector, change: Change) {
        self.put(body, Pose::from(shift) * self.scene.bodies[body].pose, change);
    }

    pub(super) fn put_region(&mut self, region: usize, local: Pose, change: Change) {
        note(self.regions.entry(region).or_insert((self.scene.regions[region].local, Vec::new())), change);
        self.scene.regions[region].local = local;
    }

    /// The pose of a body that is turned about its middle until `way` is up.
    pub(super) fn turned(&self, body: usize, way: &Vector) -> Pose {
        let body = &self.scene.bodies[body];
        let pose = RigidBody::turned(&body.pose, way);
        Pose::from(body.middle(&body.pose) - body.middle(&pose)) * pose
    }

    /// Adds the record to the scene's, and gives the bodies where they now are.
    pub(super) fn finish(self) -> Obstacles {
        let (scene, origin) = (&*self.scene, Pose::from(self.scene.robot().origin));
        let bodies = self.bodies.iter().map(|(&index, (given, changes))| {
            let body = &scene.bodies[index];
            let moved =
                [(body.middle(given) - body.middle(&body.pose)).norm(), given.rotation.angle_to(&body.pose.rotation)];
            let pose = scene.joint_of(index).map_or(body.pose, |joint| scene.joints[joint].origin);
            record(&body.name, changes, moved, &(origin * pose))
        });
        let regions = self.regions.iter().map(|(&index, (given, changes))| {
            let (region, step) = (&scene.regions[index], given.inv_mul(&scene.regions[index].local));
            let pose = if region.frame.is_some() { region.local } else { origin * region.local };
            let moved = [step.translation.vector.norm(), step.rotation.angle()];
            Adjustment { size: Some(region.size), ..record(&region.name, changes, moved, &pose) }
        });
        let adjustments = Vec::from_iter(bodies.chain(regions));
        self.scene.measured.adjustments.extend(adjustments);
        self.obstacles
    }
}

/// The axis of a frame that is nearest to straight up, and its angle from there.
pub(super) fn upward_axis(pose: &Pose) -> (Vector, f64) {
    let way = way_up(pose);
    let axis = Vector::ith(way.iamax(), way[way.iamax()].signum());
    (axis, axis.cross(&way).norm().asin())
}

fn note((_, changes): &mut (Pose, Vec<Change>), change: Change) {
    if let Err(place) = changes.binary_search(&change) {
        changes.insert(place, change);
    }
}

fn record(name: &str, changes: &[Change], [metres, radians]: [f64; 2], pose: &Pose) -> Adjustment {
    let verbs = [
        "levelled",
        "squared with its frame",
        "set down",
        "seated in its fixture",
        "eased clear",
        "fitted to its surroundings",
    ];
    let verbs = Vec::from_iter(changes.iter().map(|&change| verbs[change as usize]));
    let verbs = match verbs.split_last() {
        Some((last, first @ [_, ..])) => format!("{} and {last}", first.join(", ")),
        _ => verbs.concat(),
    };
    let shift = (metres >= LEAST_SHIFT).then(|| format!("{:.1} mm", 1e3 * metres));
    let turn = (radians >= LEAST_TILT).then(|| format!("{:.1}°", radians.to_degrees()));
    let amount = Some(Vec::from_iter(shift.into_iter().chain(turn)).join(" and ")).filter(|it| !it.is_empty());
    let message = format!("`{name}` was {verbs}{}", amount.map(|it| format!(", by {it}")).unwrap_or_default());
    let (position, rpy) = (Some(pose.translation.into()), Some(rpy(pose)));
    Adjustment { name: name.to_owned(), message, position, rpy, ..Adjustment::default() }
}
