//! The places where a held body is excused from a rule: it may touch the fixture that it slides into, and it may lean to pour.

use tampr_collision::AttachedBody;
use tampr_robot::math::{Pose, Vector};

use super::{Atom, Scene, Site};
use crate::CARRYING_DEGREES;
use crate::fault::{Fault, unknown};
use crate::geometry::{Turning, is_near, way_up};

/// How near, in metres, a body or the tool must be to a named pose.
pub const POSE_GRACE: f64 = 0.002;
/// The same for its orientation.
pub const POSE_DEGREES: f64 = 1.0;

/// What a held body may do near a named pose.
#[derive(Clone, Debug)]
pub struct Exemption {
    /// The index of the pose.
    pub pose: usize,
    /// What it may do.
    pub kind: ExemptionKind,
}

/// What a held body may do.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum ExemptionKind {
    /// Any body may touch the `holders` while it is on the line that leads `outward` from the pose. They hold it at the pose.
    Fixture { holders: Vec<usize>, outward: Vector },
    /// This upright body may lean while it is within its own diameter of the pose.
    Pouring { body: usize },
}

impl Exemption {
    /// Whether it applies to a body at `pose`, within a `share` of the tolerance.
    pub fn covers(&self, scene: &Scene, (body, pose): (usize, &Pose), share: f64) -> bool {
        let (named, shape) = (&scene.poses[self.pose].1, &scene.bodies[body]);
        match self.kind {
            ExemptionKind::Fixture { outward, .. } => {
                let along = (pose.translation.vector - named.translation.vector).dot(&outward).max(0.0);
                is_near(pose, &(Pose::from(outward * along) * named), share * POSE_GRACE, share * POSE_DEGREES)
            }
            ExemptionKind::Pouring { body: own } => {
                own == body && (shape.middle(pose) - shape.middle(named)).norm() <= share * shape.diameter()
            }
        }
    }

    /// A load that is excused.
    pub fn excuse(&self, load: AttachedBody) -> AttachedBody {
        match &self.kind {
            ExemptionKind::Fixture { holders, .. } => load.touching(holders),
            ExemptionKind::Pouring { .. } => load.tilting(),
        }
    }
}

impl Scene {
    /// The index of the exemption whose fixture holds a body at `pose`, and the bodies that do the holding.
    pub fn fixture_at(&self, pose: &Pose) -> Option<(usize, &[usize])> {
        self.exemptions.iter().enumerate().find_map(|(index, exemption)| match &exemption.kind {
            ExemptionKind::Fixture { holders, .. } => {
                is_near(pose, &self.poses[exemption.pose].1, POSE_GRACE, POSE_DEGREES).then_some((index, &holders[..]))
            }
            ExemptionKind::Pouring { .. } => None,
        })
    }

    /// The bodies that hold one at `pose`. There are none away from a fixture.
    pub fn holders_at(&self, pose: &Pose) -> &[usize] {
        self.fixture_at(pose).map_or(&[], |(_, holders)| holders)
    }

    /// Has some fixed bodies hold whatever is put at a named pose.
    pub(super) fn add_fixture(&mut self, name: &str, holders: &[String]) -> Result<(), Fault> {
        let names = || self.poses.iter().map(|(name, _)| name.as_str());
        let pose = names().position(|own| own == name).ok_or_else(|| Fault::new(unknown("pose", name, names())))?;
        let fault = |cause: String| Fault::new(cause).under("held_by").about(name).under(pose).under("pose");
        let fixed = || self.bodies[self.posed_count()..].iter().map(|body| body.name.as_str());
        let holders = holders.iter().map(|holder| {
            let index =
                fixed().position(|own| own == holder).ok_or_else(|| fault(unknown("fixed body", holder, fixed())));
            Ok(self.posed_count() + index?)
        });
        let holders = holders.collect::<Result<Vec<_>, Fault>>()?;
        holders.first().ok_or_else(|| fault("`held_by` must not be empty".to_owned()))?;
        if let Some((body, _)) = self.conditions.iter().find(|(body, _)| holders.contains(body)) {
            return Err(fault(format!(
                "`{}` has a `while`, so it is not always there to hold a body",
                self.bodies[*body].name
            )));
        }
        let inward =
            self.strokes.iter().find(|(site, _)| *site == Site::Pose(pose)).and_then(|(_, it)| it[0].direction);
        let inward = inward.ok_or_else(|| {
            fault("a fixture needs an `approach` with the `direction` that a body enters along".to_owned())
        })?;
        let kind = ExemptionKind::Fixture { holders, outward: -(self.poses[pose].1 * inward) };
        self.exemptions.push(Exemption { pose, kind });
        Ok(())
    }

    /// Lets each body turn or lean as far as the goal and the user's actions ask it to.
    pub(super) fn allow_turning(&mut self) {
        let formulas =
            self.rules.iter().flat_map(|rule| rule.effects.iter().map(|it| &it.2).chain([&rule.precondition]));
        let mut atoms = Vec::from_iter(formulas.chain([&self.goal]).flat_map(|it| it.literals()).map(|(atom, _)| atom));
        atoms.sort_unstable();
        atoms.dedup();
        for atom in atoms {
            let tilt = |body: usize, pose: usize| {
                way_up(&self.poses[pose].1).angle(&way_up(&self.bodies[body].pose)).to_degrees()
            };
            match atom {
                Atom::At { body, pose } if tilt(body, pose) > POSE_DEGREES => self.bodies[body].turning = Turning::Free,
                Atom::Up { body, .. } => self.bodies[body].turning = Turning::Free,
                // What is in a container would fall out, and nothing says where to.
                Atom::HeldAt { body, pose }
                    if self.bodies[body].is_upright
                        && !self.bodies[body].is_container
                        && tilt(body, pose) > CARRYING_DEGREES / 2.0 =>
                {
                    self.exemptions.push(Exemption { pose, kind: ExemptionKind::Pouring { body } });
                }
                _ => {}
            }
        }
        let can_tilt = self.rigs.iter().any(|rig| rig.range.level.is_none());
        for body in &mut self.bodies[..self.movable_count] {
            body.turning = match body.turning {
                _ if !can_tilt => Turning::Never,
                Turning::Never => Turning::Flat,
                turning => turning,
            };
        }
    }
}
