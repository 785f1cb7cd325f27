//! Puts a witness together from grasps, a placement and routes, cheapest test first.

use rand::SeedableRng;
use tampr_collision::Load;
use tampr_motion::{MotionPlanner, Route, Target};
use tampr_robot::math::Pose;
use tampr_robot::{Config, InverseKinematics};
use tampr_search::{Rng, Sampler};

use super::access::Access;
use super::moment::closure;
use super::passage::starts_at;
use super::{Destination, Moment, Passage, Snag, Task, Witness, World};
use crate::Scene;

/// How many reachable grasps a mobile robot tries to find a placement for.
const ROUTED_TRIES: usize = 3;
/// A body with a toll below this has to move anyway. To look for a way round it would flood a floor plan for nothing, so a
/// route pays only this.
const LEAVING: f64 = 0.5;
const PASSING_TOLL: f64 = 0.02;

/// What the search expects to do besides the task at hand.
pub(crate) struct Outlook<'a> {
    /// The witnesses of the other tasks to come.
    pub(crate) reserved: Vec<&'a Witness>,
    /// Where bodies are to go. Within one destination they go in this order.
    pub(crate) targets: &'a [(Task, Pose)],
    /// The price of having each movable body in the way.
    pub(crate) tolls: Vec<f64>,
    /// How many more bodies are to go to the same destination.
    pub(crate) companions: usize,
    /// Whether the task is to be done now, before all that is reserved.
    pub(crate) is_due: bool,
    /// The movable bodies that no way was found to pick up.
    pub(crate) immovable: &'a [usize],
    /// Grasps of the task's body to try first.
    pub(crate) grasps: Vec<Pose>,
    pub(crate) hint: Option<Hint>,
}

impl Outlook<'_> {
    /// Nothing else is to be done, and every body has the same toll.
    pub(crate) fn blank(scene: &Scene) -> Self {
        Self {
            reserved: Vec::new(),
            targets: &[],
            tolls: vec![1.0; scene.movable_count],
            companions: 0,
            is_due: true,
            immovable: &[],
            grasps: Vec::new(),
            hint: None,
        }
    }
}

/// Choices that are made from outside, each as shares from 0 to 1. With them, quick motions are preferred.
#[derive(Clone, Copy)]
pub(crate) struct Hint {
    /// Among the best grasps.
    pub(crate) grasp: f64,
    /// The surface, the two coordinates on it, and the turn.
    pub(crate) place: [f64; 4],
}

/// The search for one task's witness.
pub(crate) struct Finder<'a> {
    pub(super) scene: &'a Scene,
    pub(super) world: &'a World<'a>,
    pub(super) moment: &'a Moment,
    pub(super) task: Task,
    pub(super) outlook: Outlook<'a>,
    pub(super) sampler: &'a mut Sampler,
    pub(super) motion: MotionPlanner<'a>,
    pub(super) ik: InverseKinematics<'a>,
    /// Where the robot comes from, to the access that is being looked for.
    pub(super) anchor: Config,
    /// If there are any, the body must be put down so that one of these grasps can take it.
    pub(super) onward: Vec<Pose>,
    /// Whether to look at only a few grasps and places, and take none that has any trouble.
    pub(super) is_hasty: bool,
}

impl<'a> Finder<'a> {
    /// `world` must show `moment`, and the ghosts of the outlook's targets.
    pub(crate) fn new(
        world: &'a World<'a>,
        moment: &'a Moment,
        task: Task,
        outlook: Outlook<'a>,
        sampler: &'a mut Sampler,
        is_halted: &'a dyn Fn() -> bool,
    ) -> Self {
        let (scene, rig) = (world.scene, &world.scene.rig);
        let mut checker = world.checker(world.fixed.clone());
        checker.soft = world.removable(moment);
        checker.solid.extend(outlook.immovable.iter().copied());
        if let Some(body) = task.body() {
            checker.solid.extend(unmovable_before(world, body, task, moment, &outlook));
            moment.above(body).into_iter().for_each(|above| checker.solid.remove(above));
            moment.above(body).into_iter().for_each(|above| checker.soft.remove(above));
        }
        checker.soft.difference_with(&checker.solid);
        for absent in task.body().into_iter().chain(moment.held_body()) {
            checker.solid.remove(absent);
            checker.soft.remove(absent);
        }
        let motion = MotionPlanner { checker, rng: Rng::from_rng(&mut sampler.rng), effort: sampler.effort, is_halted };
        Self {
            scene,
            world,
            moment,
            task,
            outlook,
            sampler,
            motion,
            ik: InverseKinematics::new(rig.kinematics(), &rig.tool),
            anchor: moment.standoff().clone(),
            onward: Vec::new(),
            is_hasty: false,
        }
    }

    /// Keeps the witness out of the movable bodies too.
    pub(crate) fn harden(&mut self) {
        let checker = &mut self.motion.checker;
        checker.solid.union_with(&checker.soft);
        checker.soft.clear();
    }

    /// Lets the witness pass through fixed bodies too, so that its blockers say what shuts the task out.
    pub(crate) fn ignore_what_is_solid(&mut self) {
        let checker = &mut self.motion.checker;
        checker.soft.union_with(&checker.solid);
        checker.solid.clear();
    }

    /// Never passes through the `solid` bodies, and takes no notice of those that will have `gone`.
    pub(crate) fn given(mut self, solid: &[usize], gone: &[usize]) -> Self {
        let checker = &mut self.motion.checker;
        checker.solid.extend(solid.iter().copied().filter(|&body| checker.soft.contains(body)));
        solid.iter().chain(gone).for_each(|&body| checker.soft.remove(body));
        self
    }

    /// A witness for the task. `known` is an earlier one for the same body, whose grasp is worth another try.
    pub(crate) fn find(&mut self, known: Option<&Witness>) -> Result<Witness, Snag> {
        let Some(body) = self.task.body() else { return self.find_drive() };
        if let Some((_, grasp)) = self.moment.held.filter(|&(held, _)| held == body) {
            let grip =
                Access::held(self.scene.rig.tool_pose(self.moment.standoff()) * grasp, grasp, self.moment.exit.clone());
            return self.deliver(body, Witness::new(self.task, grasp), &[grip]);
        }
        if let Some(witness) = self.find_at_once(body, known) {
            return Ok(witness);
        }
        let mut picks = self.picks(body, &self.moment.poses[body], known)?;
        if let Some(Hint { grasp, .. }) = self.outlook.hint {
            let equals = picks.partition_point(|pick| pick.cost < picks[0].cost + 0.05);
            picks.drain(..(grasp.powi(2) * equals.min(4) as f64) as usize % equals);
        }
        if !self.world.has_floor_bodies {
            return self.deliver(body, Witness::new(self.task, picks[0].grasp), &picks);
        }
        // Among bodies on the floor, the route decides which side a body can be taken from.
        let mut outcome = Err(Snag::NoApproach);
        for _ in 0..ROUTED_TRIES {
            let targets: Vec<Target> =
                picks.iter().map(|pick| Target { config: pick.standoff().clone(), toll: pick.cost }).collect();
            let Some((approach, reached)) = self.route(self.moment.standoff(), &targets, None) else { break };
            let pick = picks.swap_remove(reached);
            outcome = self.deliver(
                body,
                Witness { approach: Some(approach), ..Witness::new(self.task, pick.grasp) },
                &[pick],
            );
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// Most deliveries are easy: any of a few grasps will do, and any place. This tries that before a real search.
    fn find_at_once(&mut self, body: usize, known: Option<&Witness>) -> Option<Witness> {
        let is_plain = self.outlook.companions == 0 || self.outlook.targets.iter().any(|(task, _)| *task == self.task);
        if !(self.task.is_delivery() && is_plain && self.sampler.effort == 1)
            || self.world.has_floor_bodies
            || self.stays_close()
        {
            return None;
        }
        self.is_hasty = true;
        let picks = self.picks(body, &self.moment.poses[body], known).ok().filter(|picks| picks[0].blockers.is_empty());
        let witness = picks.and_then(|picks| self.deliver(body, Witness::new(self.task, picks[0].grasp), &picks).ok());
        self.is_hasty = false;
        witness.filter(|witness| !witness.is_blocked())
    }

    /// Adds the routes that a witness lacks, or that start elsewhere. It stops at the first that is blocked.
    pub(crate) fn complete(&mut self, mut witness: Witness) -> Result<Witness, Snag> {
        let kinematics = self.scene.rig.kinematics();
        let outer_end =
            |passage: &Passage| Target { config: passage.path()[passage.path().len() - 1].clone(), toll: 0.0 };
        let mut from = self.moment.standoff().clone();
        if let Some(pick) = witness.pick.as_ref().map(outer_end) {
            if !starts_at(kinematics, &witness.approach, &from) {
                witness.approach =
                    Some(self.route(&from, std::slice::from_ref(&pick), None).ok_or(Snag::NoApproach)?.0);
            }
            from = pick.config;
        }
        if !witness.is_blocked() && !starts_at(kinematics, &witness.carry, &from) {
            match witness.place.as_ref().map(outer_end) {
                Some(place) => {
                    witness.carry = Some(self.route(&from, &[place], Some(witness.grasp)).ok_or(Snag::NoCarry)?.0)
                }
                None if self.task.body().is_none() => return self.find_drive(),
                None => {}
            }
        }
        Ok(witness)
    }

    /// Chooses one of the `picks`, which are sorted by cost, and a placement to go with it.
    fn deliver(&mut self, body: usize, mut witness: Witness, picks: &[Access]) -> Result<Witness, Snag> {
        let is_held = self.moment.held_body() == Some(body);
        let destination = match self.task.destination() {
            // Where a body will be parked can wait until it can be picked up.
            Some(Destination::Aside) if witness.is_blocked() || !picks[0].blockers.is_empty() => None,
            destination => destination,
        };
        let Some(destination) = destination else {
            witness.pick = Some(self.passage(Some(body), &picks[0]));
            return Ok(witness);
        };
        self.anchor.clone_from(picks[0].standoff());
        let (pick, place, carry) = self.placement(body, destination, picks)?;
        witness.grasp = pick.grasp;
        witness.pick = (!is_held).then(|| self.passage(Some(body), pick));
        witness.place = Some(self.passage(Some(body), &place));
        witness.target = Some((place.pose, self.world.placed(body, &place.pose)));
        witness.carry = carry.map(|path| Passage::new(Some(self.world.load(body, &pick.grasp)), path, Vec::new()));
        if self.world.has_floor_bodies && witness.carry.is_none() {
            let target = Target { config: place.standoff().clone(), toll: 0.0 };
            witness.carry = Some(self.route(pick.standoff(), &[target], Some(pick.grasp)).ok_or(Snag::NoCarry)?.0);
        }
        Ok(witness)
    }

    pub(super) fn passage(&self, body: Option<usize>, access: &Access) -> Passage {
        Passage::new(self.load(body, &access.grasp), access.leg.clone(), access.blockers.clone())
    }

    /// The body with this grasp or, with no body, whatever is held.
    pub(super) fn load(&self, body: Option<usize>, grasp: &Pose) -> Option<Load> {
        body.map(|body| (body, *grasp)).or(self.moment.held).map(|(body, grasp)| self.world.load(body, &grasp))
    }

    /// A route to one of the targets, and that target's index. With a `grasp`, the task's body or the held one comes too.
    pub(super) fn route(&mut self, from: &Config, targets: &[Target], grasp: Option<Pose>) -> Option<(Passage, usize)> {
        if let Some(deferred) = self.deferred_route(from, targets) {
            return Some(deferred);
        }
        let (world, rig, tolls) = (self.world, &self.scene.rig, &self.outlook.tolls);
        let load =
            self.task.body().or(self.moment.held_body()).zip(grasp).map(|(body, grasp)| world.load(body, &grasp));
        let toll = |body: usize| if tolls[body] < LEAVING { PASSING_TOLL } else { tolls[body] };
        let experience = self.experience().filter(|_| !rig.kinematics().is_mobile());
        let at_rest = self.task.body().filter(|_| load.is_none());
        self.motion.checker.load.clone_from(&load);
        self.motion.checker.solid.extend(at_rest);
        let route = self.motion.keeping(world.required_clearance(), |motion| {
            let recalled = match (experience, targets) {
                (Some(experience), [target]) => motion.recall_route(&experience.paths, from, &target.config),
                _ => None,
            };
            let recalled = recalled.map(|path| Route { path, target: 0, crossed: Vec::new() });
            recalled.or_else(|| motion.route(from, targets, &toll, &rig.robot.start))
        });
        at_rest.into_iter().for_each(|body| self.motion.checker.solid.remove(body));

        let route = route?;
        let mut passage = Passage::new(load, route.path, Vec::new());
        if !route.crossed.is_empty() {
            let (among, sweep) = (world.obstacles.set_of(route.crossed), passage.sweep(rig.shapes()));
            passage.blockers = self.motion.keeping(world.required_clearance(), |motion| {
                sweep.touched(rig.shapes(), &world.obstacles, among, &motion.checker.clearance)
            });
        }
        Some((passage, route.target))
    }

    pub(super) fn toll(&self, bodies: impl IntoIterator<Item = usize>) -> f64 {
        bodies.into_iter().map(|body| self.outlook.tolls[body]).sum()
    }
}

/// The movable bodies that cannot be taken away before the task: what holds its body or its destination up and, for a
/// body that is itself in the way, those that are waiting for it.
fn unmovable_before(world: &World, body: usize, task: Task, moment: &Moment, outlook: &Outlook) -> Vec<usize> {
    let mut bodies = [moment.below(body), moment.bearers(world, task)].concat();
    if !task.is_delivery() {
        let waiting = outlook.reserved.iter().filter(|witness| !witness.task.is_delivery()).flat_map(|witness| {
            let blockers = witness.fetching().flat_map(|passage| &passage.blockers);
            blockers.filter_map(|&blocker| Some([blocker, witness.task.body()?]))
        });
        bodies.extend(closure(body, waiting.chain(moment.stacks.iter().copied())));
    }
    bodies
}
