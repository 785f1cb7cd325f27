//! Fits remembered transfers to the move at hand, and judges how long each would take.
//!
//! What a long search gains is mostly postures: each near the one before and the one after, and on the open side of things.
//! A transfer from such a plan brings both of its postures, and says how much the obstacles slowed it.

use std::f64::consts::PI;

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};
use ordered_float::OrderedFloat;
use tampr_robot::math::{LANES, Pose, Vector, first_lanes, lanes_of, rotation_onto};
use tampr_robot::{Config, config_lanes, distance};
use tampr_scene::geometry::{Geometry, Grasps, Primitive, RigidBody};

use super::streamline::{Chain, turned};
use super::{Context, Place, Precedent, Proposal, Streamlining, Surface, Transfer, heading};

/// How many places and how many handles are tried.
const PLACES: usize = 6;
const HANDLES: usize = 8;
/// The share of its time that is added to a transfer for the unknown: for moving an end by the tool's whole range, and for
/// changing its postures by a radian.
const SHIFT_RISK: f64 = 0.5;
const DRIFT_RISK: f64 = 0.03;
/// The same for each radian that a motion covers. Joints that move a long way together seldom get the time of the slowest.
const LENGTH_RISK: f64 = 0.05;
/// The weight of the way on, since the next body will not be where it was.
const ONWARD: f64 = 0.3;

impl<'a> Context<'a> {
    /// The transfers of bodies like this one to near a target, the quickest from where the robot is first.
    fn transfers(&self, body: usize, target: Option<&Pose>) -> Vec<&'a Transfer> {
        let recalled = self.proposer.map_or(Vec::new(), |it| it.recall_transfers(self, body, target));
        let mut transfers = Vec::from_iter(recalled.into_iter().map(|it| (self.foresee(it, body, target), it)));
        transfers.sort_by_cached_key(|it| OrderedFloat(it.0));
        transfers.into_iter().map(|(_, it)| it).collect()
    }

    /// About how many seconds a transfer would take, if it were fitted to a body and perhaps to a target.
    pub fn foresee(&self, transfer: &Transfer, body: usize, target: Option<&Pose>) -> f64 {
        let mount = self.scene.kinematics().mount();
        let shift = |(pose, end): (Option<&Pose>, &Precedent)| {
            Some((pose?.translation.vector - (mount * end.pose).translation.vector).norm() / self.rig.range.radius)
        };
        let shift: f64 =
            [Some(&self.snapshot.poses[body]), target].into_iter().zip(&transfer.ends).filter_map(shift).sum();
        self.seconds_like(transfer, transfer.ends.each_ref().map(|end| &end.config), None) * (1.0 + SHIFT_RISK * shift)
    }

    /// About how long a transfer would take between other configurations, with the way there and the way on to `next`.
    fn seconds_like(&self, transfer: &Transfer, [pick, place]: [&Config; 2], next: Option<&Config>) -> f64 {
        let robot = self.scene.robot();
        let seconds =
            |from: &Config, to: &Config| robot.timing.duration(from, to) * (1.0 + LENGTH_RISK * distance(from, to));
        let [coming, carrying, leaving] = transfer.delays;
        let onward = match next.or(transfer.next.as_ref()) {
            Some(next) => seconds(place, next),
            None => seconds(place, &robot.start) / 2.0,
        };
        seconds(&self.snapshot.config, pick)
            + seconds(pick, place)
            + ONWARD * onward
            + carrying
            + f64::midpoint(coming, leaving)
    }

    /// Where quick transfers put bodies like this one, if that is on one of the `surfaces`.
    pub(super) fn quick_places(&self, body: usize, surfaces: &[Surface]) -> Vec<Place<'a>> {
        let mount = self.scene.kinematics().mount();
        let places = self.transfers(body, None).into_iter().map(|it| &it.ends[1]);
        places.filter_map(|precedent| Place::like(mount, precedent, surfaces)).take(PLACES).collect()
    }

    /// Grasps with which quick transfers moved a jointed body like this one, from where it is to `target`.
    pub(super) fn quick_handles(&self, body: usize, target: &Pose) -> Vec<Proposal<'a>> {
        let proposal = |transfer: &'a Transfer| {
            let precedent = &transfer.ends[0];
            self.rig.grip(&self.scene.bodies[body], &precedent.grasp.inverse()).ok()?;
            Some(Proposal { precedent: Some(precedent), ..Proposal::new(self.snapshot.poses[body], precedent.grasp) })
        };
        self.transfers(body, Some(target)).into_iter().filter_map(proposal).take(HANDLES).collect()
    }

    /// Chains like the remembered transfers that touch nothing at either end, the quickest first.
    pub(super) fn recalled_chains(&mut self, (body, how): (usize, Streamlining), target: &Pose) -> Vec<Chain> {
        let (shape, pose, kinematics) = (&self.scene.bodies[body], self.snapshot.poses[body], self.scene.kinematics());
        let step = self.turn_step(body, target, how.may_turn);
        let fitted = |transfer: &'a Transfer| {
            let [pick, place] = &transfer.ends;
            // Where the body cannot be turned to suit the grasp, the grasp has to suit it.
            let (now, then) = if step > PI { (target, place) } else { (&pose, pick) };
            let grasp = then.grasp * likeness(shape, now, &(kinematics.mount() * then.pose));
            self.can_grip(body, &grasp).then_some(())?;
            let turn = (kinematics.mount() * place.tool()).rotation * (target * grasp.inverse()).rotation.inverse();
            Some((transfer, grasp, turned(target, heading(turn * Vector::x()), step)))
        };
        let open = Vec::from_iter(self.transfers(body, Some(target)).into_iter().filter_map(fitted).take(LANES));
        if open.is_empty() {
            return Vec::new();
        }
        let lane = |lane: usize| &open[lane % open.len()];
        let mut solved = first_lanes(open.len());
        let configs = [0, 1].map(|end| {
            let tools = std::array::from_fn(|it| [pose, lane(it).2][end] * lane(it).1.inverse());
            let mut configs = config_lanes(|it| self.posture(&lane(it).0.ends[end], &tools[it]));
            solved &= self.solve_clear(&tools, &mut configs);
            configs
        });
        let chain = |index: usize| {
            let (transfer, grasp, target) = open[index];
            let [mut pick, mut place] = configs.each_ref().map(|configs| kinematics.config_in(configs, index));
            kinematics.nearest_turn(&mut pick, self.snapshot.standoff());
            kinematics.nearest_turn(&mut place, &pick);
            let drift = distance(&pick, &transfer.ends[0].config) + distance(&place, &transfer.ends[1].config);
            let seconds = self.seconds_like(transfer, [&pick, &place], how.next) * (1.0 + DRIFT_RISK * drift);
            (seconds, self.chain((body, how), grasp, [pick, place], target))
        };
        let mut chains = Vec::from_iter(lanes_of(solved).map(chain));
        chains.sort_by_cached_key(|it| OrderedFloat(it.0));
        chains.into_iter().map(|(_, chain)| chain).collect()
    }
}

impl<'a> Place<'a> {
    /// Where a body was once put down, if that is on one of the `surfaces`.
    pub fn like(mount: Pose, precedent: &'a Precedent, surfaces: &[Surface]) -> Option<Self> {
        let on = |(index, surface): (usize, &Surface)| {
            let pose = surface.pose_like(&(mount * precedent.pose))?;
            Some(Self { surface: index, pose, precedent: Some(precedent) })
        };
        surfaces.iter().enumerate().find_map(on)
    }
}

/// A body may look as it did `then` though it is turned otherwise `now`. This is its frame now, as seen from the frame that
/// it would have if it were turned as much like then as its sides allow.
pub fn likeness(body: &RigidBody, now: &Pose, then: &Pose) -> UnitQuaternion<f64> {
    if !matches!(body.grasps, Grasps::FromShape) {
        return UnitQuaternion::identity();
    }
    let turn = then.rotation.inverse() * now.rotation;
    match &body.parts[..] {
        [part]
            if matches!(part.geometry, Geometry::Primitive(Primitive::Cylinder { .. } | Primitive::Capsule { .. })) =>
        {
            let axis = part.pose.rotation * Vector::z();
            let turned = turn * axis;
            rotation_onto(&turned, &(axis * turned.dot(&axis).signum())) * turn
        }
        _ => {
            // The nearest turn that takes axes to axes.
            let (mut matrix, mut snapped) = (*turn.to_rotation_matrix().matrix(), Matrix3::zeros());
            for _ in 0..3 {
                let (row, column) = matrix.iamax_full();
                snapped[(row, column)] = matrix[(row, column)].signum();
                matrix.row_mut(row).fill(0.0);
                matrix.column_mut(column).fill(0.0);
            }
            let is_turn = snapped.determinant() > 0.5;
            if is_turn { Rotation3::from_matrix_unchecked(snapped).into() } else { UnitQuaternion::identity() }
        }
    }
}
