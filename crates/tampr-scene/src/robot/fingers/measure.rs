//! Measures which links are jaws, and the gap between them as they open.

use tampr_collision::Placed;
use tampr_robot::math::{Pose, Vector};

use super::hand::{link_poses, palm};
use super::{CONTACT_TOLERANCE, Fingers, GAUGES, Gauge, JawLink};
use crate::robot::Gripper;

/// The fingers are looked for at these distances behind the tool point, since a tool point may lie at their very tips.
const PROBE_DEPTHS: [f64; 6] = [0.0, 0.004, 0.01, 0.02, 0.035, -0.01];
/// From there towards its tip, a fixed jaw is measured so many times, this far apart.
const TIP_PROBES: u8 = 15;
const TIP_PROBE_SPACING: f64 = 0.002;

impl Fingers {
    /// Tells the hand's links apart by which way each moves between two values.
    pub(super) fn jaw_links(&self, closing: Vector, values: [f64; 2]) -> Vec<JawLink> {
        let kinematics = self.moving.kinematics();
        let poses = values.map(|value| link_poses(kinematics, &self.robot.start, &self.tool, value));
        let in_hand =
            (0..self.model.links().len()).filter(|&it| self.robot.kinematics().link(it).frame == self.tool.frame);
        let jaw_link = |link: usize| {
            let [before, after] = poses.each_ref().map(|pose| pose(link));
            let balls = self.robot.shapes.balls(link);
            let shifts = balls.iter().map(|&(centre, _)| {
                (after.transform_point(&centre.into()) - before.transform_point(&centre.into())).dot(&closing)
            });
            let shift = shifts.max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
            let side = if kinematics.link(link).frame == kinematics.link(self.palm()).frame {
                0
            } else {
                shift.signum() as i8
            };
            Some(JawLink { link, form: self.robot.shapes.form_of(link)?.clone(), side })
        };
        in_hand.filter_map(jaw_link).collect()
    }

    /// The first link of the hand, which no finger joint moves.
    fn palm(&self) -> usize {
        palm(self.robot.kinematics(), &self.model, &self.tool)
    }

    /// The gauges from the closed end up to the full opening, as far as the fingers still face each other.
    pub(super) fn measure(
        &self,
        gripper: &Gripper,
        closing: Vector,
        opening: f64,
        [closed, open]: [f64; 2],
    ) -> Vec<Gauge> {
        let upright = Pose::identity() * tampr_robot::math::rotation_onto(&gripper.approach, &Vector::z());
        let gauge = |value: f64| {
            let placed: Vec<(i8, Placed)> =
                self.poses(value).map(|(link, pose)| (link.side, link.form.at(&pose))).collect();
            let face = |side: i8, depth: f64| {
                let own = if self.links.iter().any(|link| link.side == side) { side } else { 0 };
                let direction = closing * f64::from(side);
                let origin = -gripper.approach * depth - direction * opening / 2.0;
                let jaw = placed.iter().filter(|(other, _)| *other == own);
                let distance =
                    jaw.filter_map(|(_, link)| link.cast(origin, direction, 2.0 * opening)).reduce(f64::min)?;
                Some(distance - opening / 2.0)
            };
            // A body has to pass all of a fixed jaw's tip on its way in, so that jaw is measured where it juts out most.
            let nearest = |side: i8, depth: f64| match self.links.iter().any(|link| link.side == side) {
                true => face(side, depth),
                false => {
                    let tip = (1..=TIP_PROBES).map(|step| depth - TIP_PROBE_SPACING * f64::from(step));
                    Some(tip.filter_map(|depth| face(side, depth)).fold(face(side, depth)?, f64::min))
                }
            };
            let (first, second) =
                PROBE_DEPTHS.into_iter().find_map(|depth| nearest(1, depth).zip(nearest(-1, depth)))?;
            let tips = self.poses(value).filter(|(link, _)| link.side != 0);
            let reach = tips.map(|(link, pose)| link.form.at(&(upright * pose)).heights()[1]).fold(f64::MIN, f64::max);
            Some(Gauge { value, width: first + second, middle: (first - second) / 2.0, reach })
        };
        let across = |end: f64| {
            let values = (0..GAUGES).map(|step| closed + (end - closed) * step as f64 / (GAUGES - 1) as f64);
            let mut gauges: Vec<Gauge> = values.map_while(gauge).collect();
            gauges.truncate(1 + gauges.windows(2).take_while(|pair| pair[1].width > pair[0].width).count());
            gauges
        };
        // Where the scene has the fingers open, that is their full opening. If it has them shut, they open until the
        // gripper's `opening` is reached. A scene that does not name their joint may be from before fingers moved, and
        // its `locked` value is then the opening that its programs use, even if that is narrower than it says.
        let is_open =
            gauge(self.start).is_none_or(|it| it.width >= opening * if gripper.joint.is_some() { 0.98 } else { 0.5 });
        if is_open && self.start != closed {
            let mut gauges = across(self.start);
            // A jaw that swings may have left the tool point's depth altogether.
            if let Some(&last) = gauges.last().filter(|last| (last.value - self.start).abs() > 1e-9) {
                gauges.push(Gauge { value: self.start, width: opening.max(1.05 * last.width), ..last });
            }
            gauges.iter_mut().rev().take(1).for_each(|last| last.value = self.start);
            return gauges;
        }
        let mut gauges = across(open);
        gauges.truncate(1 + gauges.iter().take_while(|it| it.width < opening - 2.0 * CONTACT_TOLERANCE).count());
        gauges
    }
}
