//! Plans from any situation, in three stages. A *sketch* has the moves, with their grasps and placements, but no motions.
//! It can be *followed* again from another situation. Only the step that is due is *proved*.

use std::sync::Arc;

use rand::RngExt;
use tampr_actions::{Actions, Aim, Candidate, Caution, Snapshot, SweptPath};
use tampr_collision::Placed;
use tampr_motion::Path;
use tampr_plan::{Cause, Step};
use tampr_planner::{Follower, sketch};
use tampr_robot::math::Vector;
use tampr_robot::{Config, distance};
use tampr_scene::{Atom, Formula, Scene};
use tampr_search::Sampler;

use super::retreat::SAME_WAYPOINT;
use super::{Fog, Setting, Situation};

/// The effort of each try at a motion that was deferred.
const EFFORTS: [usize; 4] = [1, 1, 2, 4];
/// Regions are narrowed by this share of the margin on every side.
const INSET: f64 = 0.75;
/// A box of this thickness about a region meets whatever stands in it.
const SLAB: f64 = 0.02;

/// Sketches, follows and proves plans for one scene.
pub struct Sketcher<'a> {
    setting: &'a Setting,
    /// The scene as the planner is shown it.
    draft: &'a mut Scene,
    actions: Actions,
    sampler: Sampler,
    is_halted: &'a dyn Fn() -> bool,
}

/// What a sketch is for.
#[derive(Clone, Copy, Debug)]
pub enum Purpose<'a> {
    /// The scene's goal.
    Goal,
    /// To have these atoms hold, whatever becomes of the goal.
    Make(&'a [Atom]),
    /// To have these bodies somewhere else.
    Shift {
        /// The bodies.
        bodies: &'a [usize],
        /// Whether they must keep out of the regions that the goal still needs for others.
        spares_goal: bool,
    },
}

/// What a plan allows for.
#[derive(Clone, Copy, Debug)]
pub struct Allowances<'a> {
    /// What to keep out of, besides the bodies.
    pub fog: &'a Fog,
    /// Segments that no body may be put down on.
    pub sight_lines: &'a [[Vector; 2]],
    /// How far free motions and placements keep from bodies. Placements also keep away from the edges of regions.
    pub margin: f64,
    /// Whether motions are taken on trust until they are due.
    pub defers: bool,
}

/// One move of a sketch: a pick with its placement, a drive, or one of the scene's own actions.
#[derive(Clone)]
pub struct Intent(Arc<Candidate>);

/// A step that is proved clear.
#[derive(Clone, Debug)]
pub struct ProvedStep {
    /// The step.
    pub step: Step,
    /// The way out from where it ends.
    pub exit: Path,
    /// Whether it is the last step of its intent.
    pub is_last: bool,
    /// The step that has to come next, since this one takes hold of a door or a drawer, or comes up to push.
    pub sequel: Option<Box<ProvedStep>>,
}

impl Intent {
    /// The body that it moves.
    pub fn body(&self) -> Option<usize> {
        self.0.ground.aim.body()
    }
}

impl<'a> Sketcher<'a> {
    /// `draft` is a clone of the setting's scene to work in, which later sketchers can use again. Long computations
    /// poll `is_halted`.
    pub fn new(setting: &'a Setting, draft: &'a mut Scene, seed: u64, is_halted: &'a dyn Fn() -> bool) -> Self {
        Self { setting, draft, actions: Actions::default(), sampler: Sampler::new(seed), is_halted }
    }

    /// The moves that reach an aim, and the situation after them. It gives up after about so many `refinements` in vain.
    pub fn sketch(
        &mut self,
        from: &Situation,
        aim: Purpose,
        caution: Allowances,
        refinements: usize,
    ) -> Result<(Vec<Intent>, Situation), Vec<Cause>> {
        let mut start = self.stage(from, caution);
        if let Purpose::Shift { bodies, spares_goal } = aim {
            start.1.reserved.extend(self.setting.needed_regions(from, bodies).into_iter().filter(|_| spares_goal));
            let Scene { poses, bodies: shapes, goal, .. } = self.draft;
            let gone = bodies.iter().map(|&body| {
                poses.push((format!("where {} is", shapes[body].name), shapes[body].pose));
                Formula::Atom(Atom::At { body, pose: poses.len() - 1 }).negated()
            });
            *goal = Formula::junction(true, gone.collect());
        } else if let Purpose::Make(atoms) = aim {
            self.draft.goal = Formula::junction(true, atoms.iter().copied().map(Formula::Atom).collect());
        }
        let (candidates, end) =
            sketch((self.draft, &self.actions), start, refinements, self.sampler.rng.random(), self.is_halted)?;
        Ok((candidates.into_iter().map(Intent).collect(), self.setting.after(from, &end)))
    }

    /// The same moves in the same order, with the same grasps and placements where those still work, and the situation
    /// after them. The first is made exact if it `is_due`.
    pub fn follow(
        &mut self,
        from: &Situation,
        intents: &[Intent],
        caution: Allowances,
        is_due: bool,
    ) -> Option<(Vec<Intent>, Situation)> {
        intents.iter().filter_map(Intent::body).all(|body| from.knows(body)).then_some(())?;
        if intents.is_empty() {
            return Some((Vec::new(), from.clone()));
        }
        let start = self.stage(from, caution);
        let mut follower = Follower::new((self.draft, &self.actions), start, &mut self.sampler, self.is_halted);
        let old: Vec<Arc<Candidate>> = intents.iter().map(|intent| intent.0.clone()).collect();
        let new =
            (0..old.len()).map(|index| follower.redo(&old[index..], is_due && index == 0).map(Arc::new).map(Intent));
        Some((new.collect::<Option<_>>()?, self.setting.after(from, follower.snapshot())))
    }

    /// The first step of an intent that was sketched or followed from this very situation.
    pub fn prove(&mut self, from: &Situation, Intent(candidate): &Intent, caution: Allowances) -> Option<ProvedStep> {
        let (mut candidate, mut is_last) = (Candidate::clone(candidate), true);
        // What comes after taking hold of a body is planned anew once the grasp is known.
        if let Some(ground) = self.actions.prefix(self.draft, candidate.ground).filter(|_| candidate.fetch_count > 0) {
            candidate.phases.truncate(candidate.fetch_count);
            (candidate.ground, candidate.target, is_last) = (ground, None, false);
        }
        candidate.forget_routes(SweptPath::is_deferred);
        self.prove_with(from, caution, is_last, |_, is_retry| {
            let mut candidate = candidate.clone();
            candidate.forget_routes(|_| is_retry);
            Some(candidate)
        })
    }

    /// A step of this name that takes the robot, and what it holds, to `end`.
    pub fn prove_drive(
        &mut self,
        from: &Situation,
        end: &Config,
        action: String,
        caution: Allowances,
    ) -> Option<ProvedStep> {
        let aim = Aim::Make(Atom::RobotAt { posture: self.draft.postures.len() }, true);
        self.draft.postures.push((String::new(), end.clone()));
        let ground = self.actions.serving(self.draft, aim).next();
        let mut motion = ground.and_then(|ground| {
            self.prove_with(from, caution, true, |follower, _| {
                follower.with_context(ground, |actions, context| actions.sample(context, None).ok())
            })
        });
        self.draft.postures.pop();
        motion.as_mut()?.step.action = action;
        motion
    }

    fn prove_with(
        &mut self,
        from: &Situation,
        caution: Allowances,
        is_last: bool,
        candidate: impl Fn(&mut Follower, bool) -> Option<Candidate>,
    ) -> Option<ProvedStep> {
        let start = self.stage(from, Allowances { defers: false, ..caution });
        let mut follower = Follower::new((self.draft, &self.actions), start, &mut self.sampler, self.is_halted);
        let proved = EFFORTS.into_iter().enumerate().find_map(|(tries, effort)| {
            follower.sampler.effort = effort;
            candidate(&mut follower, tries > 0).and_then(|candidate| follower.prove(candidate))
        });
        self.sampler.effort = 1;
        let (steps, end) = proved?;
        let mut later: Option<ProvedStep> = None;
        for step in steps.into_iter().rev() {
            let Some(next) = later else {
                later = Some(ProvedStep { step, exit: end.retreat.clone(), is_last, sequel: None });
                continue;
            };
            // A step that ends on the way out that the robot has now leaves the rest of that way to use.
            let at = step.path.last().map_or(Some(from.exit[0].clone()), |end| self.setting.inward(end).ok())?;
            let passed = from.exit.iter().position(|waypoint| distance(waypoint, &at) < SAME_WAYPOINT);
            let exit = passed.map_or(vec![at], |passed| from.exit[passed..].to_vec());
            // After any other step, the rest can be planned anew.
            let keeps_hold = step.attach.is_some() || next.step.release.is_some() || next.step.push.is_some();
            later = Some(ProvedStep { step, exit, is_last: false, sequel: keeps_hold.then(|| Box::new(next)) });
        }
        later
    }

    /// Shows the planner a situation, with the scene's own goal.
    fn stage(&mut self, from: &Situation, caution: Allowances) -> (Snapshot, Caution) {
        let (scene, Allowances { fog, sight_lines, margin, defers }) = (&self.setting.scene, caution);
        self.setting.stage(self.draft, from, fog);
        self.draft.goal.clone_from(&scene.goal);
        self.draft.poses.truncate(scene.poses.len());
        self.draft.clearance = if margin > scene.clearance.unwrap_or(0.0) { Some(margin) } else { scene.clearance };
        for (narrowed, region) in self.draft.regions.iter_mut().zip(&scene.regions) {
            narrowed.size = region.size.map(|side| (side - 2.0 * INSET * margin).max(side / 2.0));
        }
        let (sight_lines, reserved) = (sight_lines.to_vec(), Vec::new());
        let caution = Caution { defers_routes: defers, defers_proofs: defers, sight_lines, reserved, spacing: margin };
        (Snapshot { state: self.setting.state(from), retreat: from.exit.clone(), stroke: Default::default() }, caution)
    }
}

impl Setting {
    /// A slab on each region that the goal wants a body in that is not there yet, unless that is one of `others`.
    fn needed_regions(&self, situation: &Situation, others: &[usize]) -> Vec<Placed> {
        let (scene, state) = (&self.scene, self.state(situation));
        let slab = |literal| {
            let (atom @ Atom::In { body, region }, true) = literal else { return None };
            let is_needed = !state.holds(scene, atom) && !others.contains(&body);
            is_needed.then(|| scene.regions[region].slab(&state.region_pose(scene, region), SLAB))
        };
        scene.goal.literals().into_iter().filter_map(slab).collect()
    }

    /// The situation at a snapshot of a plan that began in `before`.
    fn after(&self, before: &Situation, end: &Snapshot) -> Situation {
        let pose = |body: usize| (before.knows(body) && !end.is_held(body)).then_some(end.poses[body]);
        Situation {
            poses: (0..before.poses.len()).map(pose).collect(),
            held: end.held(),
            handled: None,
            opening: if end.held().is_none() { end.grippers[0].fingers } else { before.opening },
            grippers: Vec::new(),
            joints: end.joints.to_vec(),
            exit: end.retreat.clone(),
            facts: end.facts.clone(),
        }
    }
}
