//! The chance that a step collides, under the whole belief.
//!
//! A step's proof is about one pose for each body, and its straight retreats keep no margin. So the step is also tested
//! against the other poses that the belief allows. Each way to collide is a [`Hazard`]:
//!
//! - a located body is a little off its estimate;
//! - a located body has been slid since it was last seen;
//! - the load is a little off its place in the gripper;
//! - a hidden body is between its particles, or at one that is too light to be in the fog.

mod ahead;
mod hazards;
mod poses;
mod sweep;

use ordered_float::OrderedFloat;
use tampr_robot::Config;
use tampr_robot::math::Pose;
use tampr_scene::Uncertainty;

use crate::belief::{Belief, Fix};
use crate::setting::{Layout, ProvedStep, Setting, Situation};
use crate::sight::{Eye, View};
pub(crate) use poses::{contour, ring};
use sweep::Sweep;

/// A step with no greater chance of a collision is taken at once.
pub(crate) const ACCEPTED: f64 = 2e-6;
/// A step with a hazard greater than this is not taken, even if there is no other.
pub(crate) const REFUSED: f64 = 0.25;
/// Every step begins with this many waypoints of the way out from the last grasp or release.
pub(crate) const FORCED_WAYPOINTS: usize = 4;
/// A retreat may come this much nearer to a body between its samples than at them, in metres.
const SAMPLING_ERROR: f64 = 0.001;

/// The ways in which one step may collide.
#[derive(Clone, Debug, Default)]
pub(crate) struct Risk {
    pub(crate) hazards: Vec<Hazard>,
}

/// One way in which a step may collide.
#[derive(Clone, Debug)]
pub(crate) struct Hazard {
    /// The body whose pose is in doubt.
    pub(crate) body: usize,
    pub(crate) chance: f64,
    pub(crate) remedy: Remedy,
    /// Poses that the body may have, which a detour should keep away from.
    pub(crate) poses: Vec<Pose>,
}

/// What would lessen a hazard, apart from another motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Remedy {
    /// More detections from here, of a body whose position has this standard deviation.
    Average(f64),
    /// More observations from here, since the poses that would be hit are in sight.
    Watch,
    /// A look from somewhere else.
    Look,
    /// Nothing: the body is in the gripper, or it is hidden.
    None,
}

impl Risk {
    fn new(mut hazards: Vec<Hazard>) -> Self {
        hazards.retain(|hazard| hazard.chance > 0.0);
        hazards.sort_by_cached_key(|it| OrderedFloat(-it.chance));
        Self { hazards }
    }

    /// An upper estimate of the chance of any collision.
    pub(crate) fn chance(&self) -> f64 {
        self.hazards.iter().map(|hazard| hazard.chance).sum()
    }

    /// The hazards that are worth acting on, the greatest first.
    pub(crate) fn main_hazards(&self) -> impl Iterator<Item = &Hazard> {
        let least = ACCEPTED / self.hazards.len() as f64;
        self.hazards.iter().filter(move |hazard| hazard.chance > least)
    }
}

/// Weighs the risks of motions that begin in one situation.
pub(crate) struct Assessor<'a> {
    setting: &'a Setting,
    eyes: &'a [Eye],
    model: &'a Uncertainty,
    belief: &'a Belief,
    now: Situation,
    layout: Layout<'a>,
    view: View,
}

impl<'a> Assessor<'a> {
    /// `now` is the belief's situation. A hidden body that has a pose there is assumed to be at it, and is no hazard.
    pub(crate) fn new(setting: &'a Setting, eyes: &'a [Eye], belief: &'a Belief, now: &Situation) -> Self {
        let (layout, view) = (Layout::new(setting, now, &[]), View::new(setting, eyes, &now.exit[0], now.held));
        Self { setting, eyes, model: &setting.scene().uncertainty, belief, now: now.clone(), layout, view }
    }

    /// The risk of a step. That of a pick or a placement includes the way out from it, since the body may not be
    /// seen again before then.
    pub(crate) fn of_step(&self, motion: &ProvedStep) -> Risk {
        let path = self.inward(&motion.step.path);
        let picked = motion.step.attach.as_ref().and_then(|name| self.setting.body_named(name).ok());
        let mut hazards = self.hazards(&path, picked.map(|body| (body, &motion.exit[..])));
        hazards.extend(motion.step.release.as_ref().and_then(|_| self.on_leaving(&motion.exit)));
        hazards.extend(picked.map(|body| self.after_pick(body, &motion.exit)).unwrap_or_default());
        Risk::new(hazards)
    }

    /// The risk of the part of a step before its free motion.
    pub(crate) fn of_first_retreat(&self, motion: &ProvedStep) -> Risk {
        let length = motion.step.free_motion.map_or(0, |free| free.waypoints[0] + 1);
        self.of_retreat(&self.inward(&motion.step.path[..length]))
    }

    /// The risk of leaving the last grasp or release by this retreat.
    pub(crate) fn of_retreat(&self, retreat: &[Config]) -> Risk {
        Risk::new(self.hazards(retreat, None))
    }

    /// Those poses of a hazard that a route between two retreats can go round: neither retreat touches them, and the outer end
    /// of each keeps the `margin` from them.
    pub(crate) fn avoidable(&self, hazard: &Hazard, exits: [&[Config]; 2], margin: f64) -> Vec<(usize, Pose)> {
        let mut fog: Vec<(usize, Pose)> = hazard.poses.iter().map(|pose| (hazard.body, *pose)).collect();
        for (path, distance) in
            exits.into_iter().flat_map(|retreat| [(retreat, 0.0), (&retreat[retreat.len() - 1..], margin)])
        {
            let touched = self.sweep(path).touched(&fog, distance + SAMPLING_ERROR);
            fog = touched.zeroes().map(|index| fog[index]).collect();
        }
        fog
    }

    /// The hazards of a path. If it ends in a pick, `pick` has the body and the retreat that lifts it out.
    fn hazards(&self, path: &[Config], pick: Option<(usize, &[Config])>) -> Vec<Hazard> {
        let mut hazards = Vec::new();
        if path.len() < 2 {
            return hazards;
        }
        let (sweep, end) = (self.sweep(path), self.setting.tool_pose(&path[path.len() - 1]));
        let located: Vec<(usize, Pose, &Fix)> = (0..self.now.poses.len())
            .filter_map(|body| Some((body, self.now.poses[body]?, self.belief.fix(body)?)))
            .collect();
        let reaches: Vec<_> =
            located.iter().map(|&(body, pose, fix)| (body, pose, self.reach(body, &pose, fix))).collect();
        for (&(body, pose, fix), near) in located.iter().zip(sweep.parts_near(&reaches)) {
            let retreat = pick.filter(|&(picked, _)| picked == body).map(|(_, retreat)| retreat);
            if !near.is_empty() {
                let pushed_by = (retreat.is_some() && self.setting.grips_by_contact()).then_some(end);
                hazards.extend(self.off_estimate(&near, body, fix, pushed_by));
                hazards.push(self.slid_unseen(&near, body, &pose, fix));
            }
            if let Some(retreat) = retreat {
                let chance = self.load_chance(&self.sweep(retreat), body, fix, end.inv_mul(&pose));
                hazards.push(Hazard { body, chance, remedy: self.remedy(body, fix), poses: Vec::new() });
            }
        }
        if let Some((body, grasp)) = self.now.held
            && let Some(fix) = self.belief.fix(body)
        {
            let chance = self.load_chance(&sweep, body, fix, grasp);
            hazards.push(Hazard { body, chance, remedy: Remedy::None, poses: Vec::new() });
        }
        hazards.extend(self.at_particles(&sweep));
        hazards
    }

    fn inward(&self, path: &[Vec<f64>]) -> Vec<Config> {
        path.iter().filter_map(|config| self.setting.inward(config).ok()).collect()
    }

    fn sweep(&self, path: &[Config]) -> Sweep<'_> {
        Sweep::new(self.setting, &self.layout, path)
    }
}
