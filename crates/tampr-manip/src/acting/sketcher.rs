//! Plans from any situation, in three stages. A *sketch* has the moves, with their grasps and placements, but no motions.
//! It can be *followed* again from another situation. Only the step that is due is *proved*.

use rand::RngExt;
use tampr_collision::{Form, Placed};
use tampr_motion::Path;
use tampr_robot::math::Vector;
use tampr_robot::{Config, Shape};
use tampr_search::Sampler;

use super::{Fog, Setting, Situation};
use crate::domain::{Follower, sketch};
use crate::scene::{Atom, Goal};
use crate::witness::{Foresight, Moment, Task, Witness};
use crate::{Cause, Scene, Step};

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
    sampler: Sampler,
    is_halted: &'a dyn Fn() -> bool,
}

/// What a sketch is for.
#[derive(Clone, Copy, Debug)]
pub enum Aim<'a> {
    /// The scene's goal.
    Goal,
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
pub struct Caution<'a> {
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
pub struct Intent(Witness);

/// A step that is proved clear.
#[derive(Clone, Debug)]
pub struct Motion {
    /// The step.
    pub step: Step,
    /// The way out from where it ends.
    pub exit: Path,
    /// Whether it is the last step of its intent.
    pub is_last: bool,
}

impl Intent {
    /// The body that it moves.
    pub fn body(&self) -> Option<usize> {
        self.0.task.body()
    }
}

impl<'a> Sketcher<'a> {
    /// `draft` is a clone of the setting's scene to work in, which later sketchers can use again. Long computations
    /// poll `is_halted`.
    pub fn new(setting: &'a Setting, draft: &'a mut Scene, seed: u64, is_halted: &'a dyn Fn() -> bool) -> Self {
        Self { setting, draft, sampler: Sampler::new(seed), is_halted }
    }

    /// The moves that reach an aim, and the situation after them. It gives up after about so many `refinements` in vain.
    pub fn sketch(
        &mut self,
        from: &Situation,
        aim: Aim,
        caution: Caution,
        refinements: usize,
    ) -> Result<(Vec<Intent>, Situation), Vec<Cause>> {
        let mut start = self.stage(from, caution);
        if let Aim::Shift { bodies, spares_goal } = aim {
            start.1.reserved.extend(self.setting.needed_regions(from, bodies).into_iter().filter(|_| spares_goal));
            let Scene { poses, bodies: shapes, goal, .. } = self.draft;
            let gone = bodies.iter().map(|&body| {
                poses.push((format!("where {} is", shapes[body].name), shapes[body].pose()));
                Goal::Atom(Atom::At { body, pose: poses.len() - 1 }).negated()
            });
            *goal = Goal::junction(true, gone.collect());
        }
        let (witnesses, end) = sketch(self.draft, start, refinements, self.sampler.rng.random(), self.is_halted)?;
        Ok((witnesses.into_iter().map(Intent).collect(), after(from, &end)))
    }

    /// The same moves in the same order, with the same grasps and placements where those still work, and the situation
    /// after them. The first is made exact if it `is_due`.
    pub fn follow(
        &mut self,
        from: &Situation,
        intents: &[Intent],
        caution: Caution,
        is_due: bool,
    ) -> Option<(Vec<Intent>, Situation)> {
        intents.iter().filter_map(Intent::body).all(|body| from.knows(body)).then_some(())?;
        if intents.is_empty() {
            return Some((Vec::new(), from.clone()));
        }
        let start = self.stage(from, caution);
        let mut follower = Follower::new(self.draft, start, &mut self.sampler, self.is_halted);
        let old: Vec<&Witness> = intents.iter().map(|intent| &intent.0).collect();
        let new = (0..old.len()).map(|index| follower.redo(&old[index..], is_due && index == 0).map(Intent));
        Some((new.collect::<Option<_>>()?, after(from, follower.moment())))
    }

    /// The first step of an intent that was sketched or followed from this very situation.
    pub fn prove(&mut self, from: &Situation, Intent(witness): &Intent, caution: Caution) -> Option<Motion> {
        let (mut witness, mut is_last) = (witness.clone(), true);
        if let (Task::Put(body, _), Some(_)) = (witness.task, &witness.pick) {
            (witness.task, witness.carry, witness.place, is_last) = (Task::Hold(body), None, None, false);
        }
        witness.approach.take_if(|route| route.is_deferred());
        witness.carry.take_if(|route| route.is_deferred());
        let motion = self.prove_with(from, caution, |_, is_retry| {
            Some(if is_retry { Witness { approach: None, carry: None, ..witness.clone() } } else { witness.clone() })
        })?;
        Some(Motion { is_last: is_last && motion.is_last, ..motion })
    }

    /// A step of this name that takes the robot, and what it holds, to `end`.
    pub fn prove_drive(&mut self, from: &Situation, end: &Config, action: String, caution: Caution) -> Option<Motion> {
        let task = Task::Assume(self.draft.postures.len());
        self.draft.postures.push((String::new(), end.clone()));
        let motion = self.prove_with(from, caution, |follower, _| follower.with_finder(task, |it| it.drive_to(end)));
        self.draft.postures.pop();
        motion.map(|motion| Motion { step: Step { action, ..motion.step }, ..motion })
    }

    fn prove_with(
        &mut self,
        from: &Situation,
        caution: Caution,
        witness: impl Fn(&mut Follower, bool) -> Option<Witness>,
    ) -> Option<Motion> {
        let start = self.stage(from, Caution { defers: false, ..caution });
        let mut follower = Follower::new(self.draft, start, &mut self.sampler, self.is_halted);
        let proved = EFFORTS.into_iter().enumerate().find_map(|(tries, effort)| {
            follower.sampler.effort = effort;
            witness(&mut follower, tries > 0).and_then(|witness| follower.prove(witness))
        });
        self.sampler.effort = 1;
        let (steps, end) = proved?;
        Some(Motion { is_last: steps.len() == 1, step: steps.into_iter().next()?, exit: end.exit })
    }

    /// Shows the planner a situation, with the scene's own goal.
    fn stage(&mut self, from: &Situation, caution: Caution) -> (Path, Foresight) {
        let (scene, Caution { fog, sight_lines, margin, defers }) = (&self.setting.scene, caution);
        self.setting.stage(self.draft, from, fog);
        self.draft.goal.clone_from(&scene.goal);
        self.draft.poses.truncate(scene.poses.len());
        self.draft.clearance = if margin > scene.clearance.unwrap_or(0.0) { Some(margin) } else { scene.clearance };
        for (narrowed, region) in self.draft.regions.iter_mut().zip(&scene.regions) {
            narrowed.size = region.size.map(|side| (side - 2.0 * INSET * margin).max(side / 2.0));
        }
        let (sight_lines, reserved) = (sight_lines.to_vec(), Vec::new());
        let foresight =
            Foresight { defers_routes: defers, defers_proofs: defers, sight_lines, reserved, spacing: margin };
        (from.exit.clone(), foresight)
    }
}

impl Setting {
    /// A slab on each region that the goal wants a body in that is not there yet, unless that is one of `others`.
    fn needed_regions(&self, situation: &Situation, others: &[usize]) -> Vec<Placed> {
        let slab = |literal| {
            let (atom @ Atom::In { body, region }, true) = literal else { return None };
            let (region, is_met) = (&self.scene.regions[region], self.with_snapshot(situation, |it| it.holds(atom)));
            let shape = Shape::Box([region.size[0], region.size[1], SLAB]);
            (!is_met && !others.contains(&body)).then(|| Form::new(&shape, 0.0).at(&region.pose()))
        };
        self.scene.goal.literals().into_iter().filter_map(slab).collect()
    }
}

/// The situation at a moment of a plan that began in `before`.
fn after(before: &Situation, moment: &Moment) -> Situation {
    let pose = |body: usize| (before.knows(body) && moment.held_body() != Some(body)).then_some(moment.poses[body]);
    let poses = (0..before.poses.len()).map(pose).collect();
    Situation { poses, held: moment.held, exit: moment.exit.clone(), facts: moment.facts.clone() }
}
