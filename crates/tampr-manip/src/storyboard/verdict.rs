//! Whether the plan is good, and where to look if it is not.

use tampr_collision::Party;
use tampr_motion::{Trajectory, distance};
use tampr_robot::math::Vector;

use super::{Clip, Storyboard};
use crate::{Plan, Scene, Status, Violation};

const BISECTIONS: usize = 40;

/// What is to be said of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// There is only a scene.
    NoPlanGiven,
    /// It passes [`Scene::check`].
    Valid,
    /// It claims to be solved, but does not pass.
    Invalid,
    /// The planner found none.
    Unsolved,
}

/// One cause of a failure.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Finding {
    /// The cause, in words.
    pub message: String,
    /// The moment that shows it.
    pub time: f64,
    /// The bodies at fault.
    pub bodies: Vec<usize>,
    /// The links at fault.
    pub links: Vec<usize>,
    /// The regions at fault.
    pub regions: Vec<usize>,
    /// A place that is out of reach.
    pub position: Option<Vector>,
}

impl Storyboard {
    pub(super) fn judge(&self, scene: &Scene, plan: &Plan) -> (Verdict, Vec<Finding>) {
        if plan.status != Status::Solved {
            return (Verdict::Unsolved, self.causes(plan));
        }
        match scene.check(plan) {
            Ok(()) => (Verdict::Valid, Vec::new()),
            Err(violation) => (Verdict::Invalid, vec![self.locate(scene, violation)]),
        }
    }

    /// Each is shown where the partial plan ends. Without any, there is only the reason.
    fn causes(&self, plan: &Plan) -> Vec<Finding> {
        if plan.causes.is_empty() {
            return vec![self.unmet(plan.reason.clone().unwrap_or_default())];
        }
        let body = |name: &String| self.bodies.iter().position(|body| body.name == *name);
        let region = |name: &String| self.regions.iter().position(|region| region.name == *name);
        let findings = plan.causes.iter().map(|cause| Finding {
            message: cause.message.clone(),
            time: self.motion.duration(),
            bodies: cause.bodies.iter().filter_map(body).collect(),
            links: Vec::new(),
            regions: cause.region.iter().filter_map(region).collect(),
            position: cause.position.map(|position| Vector::from(position) - self.origin),
        });
        findings.collect()
    }

    /// Blames what the false parts of the goal name, at the end.
    fn unmet(&self, message: String) -> Finding {
        let unmet = || self.goal.iter().filter(|condition| !condition.holds_at_last());
        Finding {
            message,
            time: self.motion.duration(),
            bodies: unmet().flat_map(|condition| condition.bodies.clone()).collect(),
            regions: unmet().flat_map(|condition| condition.regions.clone()).collect(),
            ..Finding::default()
        }
    }

    fn locate(&self, scene: &Scene, Violation { step, message, contact }: Violation) -> Finding {
        let Some(step) = step else { return self.unmet(message) };
        let mut finding = Finding { message, time: self.motion.duration(), ..Finding::default() };
        match (self.clips.get(step), contact) {
            (Some(clip), Some((line, collision))) => {
                finding.time = clip.time_at(scene, line, collision.fraction);
                for party in collision.parties {
                    match party {
                        Party::Link(link) => finding.links.push(scene.rig.kinematics().base_joints() + link),
                        Party::Body(body) => finding.bodies.push(body),
                        Party::Load => finding.bodies.extend(clip.body),
                    }
                }
            }
            (Some(clip), None) => (finding.time, finding.bodies) = (clip.span[1], Vec::from_iter(clip.body)),
            (None, _) => {}
        }
        finding
    }
}

impl Clip {
    /// When the robot has covered `fraction` of one line of the path.
    fn time_at(&self, scene: &Scene, line: usize, fraction: f64) -> f64 {
        let timed = |path: &[Vec<f64>]| Trajectory::along(path, scene.robot().rate_limits());
        let (from, motion) = (&self.path[line], timed(&self.path[line..=line + 1]));
        let wanted = fraction * distance(from, &self.path[line + 1]);
        let [mut early, mut late] = [0.0, motion.duration()];
        for _ in 0..BISECTIONS {
            let time = (early + late) / 2.0;
            let is_short = motion.at(time).is_some_and(|point| distance(from, &point.positions) < wanted);
            *(if is_short { &mut early } else { &mut late }) = time;
        }
        self.span[0] + timed(&self.path[..=line]).duration() + late
    }
}
