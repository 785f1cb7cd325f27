//! Joints that read just past a limit.

use tampr_robot::{BASE_JOINTS, JointKind};

use super::{Adjustment, Tolerance};
use crate::fault::Fault;
use crate::robot::Stance;
use crate::{LIMIT_GRACE, Robot, SceneBuilder};

impl<S> SceneBuilder<S> {
    /// Brings each joint that starts just past a limit back to that.
    pub(in crate::scene) fn bring_joints_back(&mut self) -> Result<(), Fault> {
        let (tolerance, adjustments) = (self.measuring.tolerance, &mut self.measuring.adjustments);
        tolerance.validate()?;
        for robot in [&mut self.robot].into_iter().chain(&mut self.more_robots) {
            adjustments.extend(robot.bring_back(&tolerance));
        }
        for (body, joint) in &mut self.jointed {
            let allowed = tolerance.of_body(joint.slides);
            adjustments.extend(Adjustment::bring_back(body.name(), &mut joint.start, joint.range, allowed));
        }
        Ok(())
    }
}

impl Robot {
    fn bring_back(&mut self, tolerance: &Tolerance) -> Vec<Adjustment> {
        let base = if let Stance::Mobile { x, y } = self.stance { vec![x, y] } else { Vec::new() };
        let prefix = self.name.as_ref().map_or(String::new(), |name| format!("{name}/"));
        let values = self.start.iter_mut().map(|it| (it, true)).chain(self.locked.iter_mut().map(|it| (it, false)));
        let adjust = |((name, value), is_planned): ((&String, &mut f64), bool)| {
            let joint = self.model.joint_named(name).map(|joint| &self.model.joints()[joint]);
            let (limits, slides) = match joint {
                Some(it) => (if is_planned { it.limits } else { it.hard_limits }, it.kind == JointKind::Prismatic),
                None => (*base.get(BASE_JOINTS.iter().position(|it| it == name)?)?, true),
            };
            Adjustment::bring_back(&format!("{prefix}{name}"), value, limits, tolerance.of_joint(slides))
        };
        values.filter_map(adjust).collect()
    }
}

impl Adjustment {
    /// Puts a value on the limit that it is past by no more than is `allowed`, and says so.
    pub(super) fn bring_back(name: &str, value: &mut f64, [low, high]: [f64; 2], allowed: f64) -> Option<Self> {
        let nearest = value.max(low).min(high);
        (LIMIT_GRACE..=allowed).contains(&(nearest - *value).abs()).then(|| {
            let message = format!("`{name}` was brought back from {value} to its limit of {nearest}");
            *value = nearest;
            Self { name: name.to_owned(), message, value: Some(nearest), ..Self::default() }
        })
    }
}
