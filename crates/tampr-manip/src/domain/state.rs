//! A state of the search: where everything is, and what is known about the tasks to come.

use std::sync::Arc;

use tampr_collision::{BodySet, Placed};
use tampr_robot::math::Pose;

use crate::experience::guide::Relations;
use crate::witness::{Moment, Outlook, Passage, Task, Witness, World};

/// The tolls of a body that has to move anyway, of one that need not, and of one that is where the goal wants it.
const LEAVING_TOLL: f64 = 0.3;
const BYSTANDER_TOLL: f64 = 1.0;
const SETTLED_TOLL: f64 = 2.0;
/// Added to a body's toll each time that it could not be moved.
const STUCK_TOLL: f64 = 1.0;

/// One state of the search.
#[derive(Clone)]
pub(super) struct State {
    pub(super) moment: Moment,
    pub(super) witnesses: Vec<Witness>,
    /// Planned poses. One outlives its witness, so that a layout survives when a body is parked on the way.
    pub(super) targets: Vec<(Task, Pose)>,
    pub(super) orders: Vec<Order>,
    /// The deliveries and drives that the relaxed plan has, and the bodies that it picks up.
    pub(super) pending: Vec<Task>,
    pub(super) leaving: Vec<usize>,
    /// Bodies that were put down to be taken another way, each with a grasp to take it by.
    pub(super) regrasps: Vec<(usize, Pose)>,
    /// The bodies that were parked since the last delivery.
    pub(super) parked: Vec<usize>,
    /// The deliveries that found no room. More deliveries will not make any.
    pub(super) full: Vec<Task>,
    /// The regions whose bodies may have to shift, to make room for more.
    pub(super) crowded: Vec<usize>,
    /// The sets of facts that have held since the robot last moved. To return to one would be to go in a circle.
    pub(super) earlier_facts: Vec<BodySet>,
    /// The tasks to come, if the search follows a [script](super::script).
    pub(super) script: Option<Vec<Task>>,
    /// While a guide is being taught: what it would have been shown here, and the task of each action in that.
    pub(super) offer: Option<Arc<(Relations, Vec<Task>)>>,
}

/// The target of `later` is in the way of `earlier`.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub(super) earlier: Task,
    pub(super) later: Task,
    /// Whether it is in the way of more than picking the body up.
    pub(super) blocks_delivery: bool,
}

impl State {
    pub(super) fn new(moment: Moment) -> Self {
        Self {
            moment,
            witnesses: Vec::new(),
            targets: Vec::new(),
            orders: Vec::new(),
            pending: Vec::new(),
            leaving: Vec::new(),
            regrasps: Vec::new(),
            parked: Vec::new(),
            full: Vec::new(),
            crowded: Vec::new(),
            earlier_facts: Vec::new(),
            script: None,
            offer: None,
        }
    }

    pub(super) fn witness(&self, task: Task) -> Option<&Witness> {
        self.witnesses.iter().find(|witness| witness.task == task)
    }

    /// Whether the relaxed plan still has a use for a task.
    pub(super) fn expects(&self, task: Task) -> bool {
        match task.body() {
            Some(body) if !task.is_delivery() => self.leaving.contains(&body) || self.moment.held_body() == Some(body),
            _ => self.pending.contains(&task),
        }
    }

    /// Whether the task's body has more than one place to go to.
    pub(super) fn has_stops(&self, task: Task) -> bool {
        self.pending.iter().filter(|other| other.body() == task.body()).count() > 1
    }

    /// Whether a task stacks a body on one that has still to move.
    pub(super) fn awaits_support(&self, world: &World, task: Task) -> bool {
        world.supports(task).any(|support| self.leaving.contains(&support))
    }

    /// Records a witness, in place of the task's last one.
    pub(super) fn adopt(&mut self, world: &World, witness: Witness) {
        self.forget(|known| known.task == witness.task);
        for other in self.witnesses.iter().filter(|other| other.task.body() != witness.task.body()) {
            self.orders.extend([order(world, other, &witness), order(world, &witness, other)].into_iter().flatten());
        }
        if let Some((pose, _)) = witness.target.as_ref().filter(|_| witness.task.is_delivery()) {
            match self.targets.iter_mut().find(|(task, _)| *task == witness.task) {
                Some((_, target)) => *target = *pose,
                None => self.targets.push((witness.task, *pose)),
            }
        }
        self.leaving.extend(witness.blockers());
        self.witnesses.push(witness);
    }

    pub(super) fn forget(&mut self, is_void: impl Fn(&Witness) -> bool) {
        for void in self.witnesses.extract_if(.., |witness| is_void(witness)) {
            self.orders.retain(|order| ![order.earlier, order.later].contains(&void.task));
        }
    }

    /// The state after a witness has led to `moment`. Only the knowledge that the move disturbed is dropped.
    pub(super) fn after(&self, world: &World, &Witness { task, ref onward, .. }: &Witness, moment: Moment) -> Self {
        let is_load_changed = moment.held_body() != self.moment.held_body();
        let mut next = Self { moment, offer: None, ..self.clone() };
        next.script = self.script.as_deref().map(|it| super::script::split(it).map_or(Vec::new(), |it| it.1.to_vec()));
        next.forget(|witness| witness.task == task || is_load_changed && witness.task.body().is_none());
        next.full.retain(|_| task.is_delivery() && world.scene.rules.is_empty());
        match task {
            Task::Act(_) => next.earlier_facts.push(self.moment.facts.clone()),
            _ => next.earlier_facts.clear(),
        }
        let doors = |facts| world.scene.doors(facts, true).collect::<Vec<_>>();
        let (before, after) = (doors(&self.moment.facts), doors(&next.moment.facts));
        next.forget(|_| after.iter().any(|door| !before.contains(door)));
        for &door in before.iter().filter(|door| !after.contains(door)) {
            next.witnesses.iter_mut().for_each(|witness| witness.unblock(door));
        }
        let Some(body) = task.body() else { return next };
        if task.is_delivery() {
            next.parked.clear()
        } else {
            next.parked.push(body)
        }
        next.regrasps.retain(|&(other, _)| other != body);
        next.regrasps.extend(onward.iter().map(|&grasp| (body, grasp)));

        let is_onto = |task: Task| world.supports(task).any(|support| support == body);
        next.targets.retain(|&(planned, _)| planned != task && !is_onto(planned));
        let placed = task.destination().map(|_| world.placed(body, &next.moment.poses[body]));
        let is_crossed =
            |witness: &Witness| placed.as_ref().is_some_and(|placed| crosses(world, witness.passages(), placed));
        next.forget(|witness| witness.task.body() == Some(body) || is_onto(witness.task) || is_crossed(witness));
        next.witnesses.iter_mut().for_each(|witness| witness.unblock(body));
        next
    }

    /// What a search for `task` should know of the rest. `stuck` counts the failures to move each body.
    pub(super) fn outlook(&self, world: &World, task: Task, stuck: &[u32], is_due: bool) -> Outlook<'_> {
        let snapshot = self.moment.snapshot(world.scene);
        let mut tolls = vec![BYSTANDER_TOLL; stuck.len()];
        let settled = world.goals.iter().filter(|&&(atom, wanted)| wanted && snapshot.holds(atom));
        settled.filter_map(|(atom, _)| atom.subject()).for_each(|body| tolls[body] = SETTLED_TOLL);
        self.leaving.iter().for_each(|&body| tolls[body] = LEAVING_TOLL);
        tolls.iter_mut().zip(stuck).for_each(|(toll, &failures)| *toll += STUCK_TOLL * f64::from(failures));

        let is_other = |other: Task| other != task && (other.body().is_none() || other.body() != task.body());
        let reserved: Vec<&Witness> =
            self.witnesses.iter().filter(|it| is_other(it.task) && self.expects(it.task)).collect();
        let companions = if task.is_delivery() {
            self.pending.iter().filter(|&&other| is_other(other) && other.destination() == task.destination()).count()
        } else {
            let blockers =
                reserved.iter().flat_map(|witness| witness.blockers()).filter(|&body| Some(body) != task.body());
            world.obstacles.set_of(blockers).count_ones(..)
        };
        let grasps =
            self.regrasps.iter().filter(|(body, _)| Some(*body) == task.body()).map(|(_, grasp)| *grasp).collect();
        Outlook { reserved, targets: &self.targets, tolls, companions, is_due, immovable: &[], grasps, hint: None }
    }
}

pub(super) fn crosses<'a>(world: &World, mut passages: impl Iterator<Item = &'a Passage>, body: &Placed) -> bool {
    passages.any(|passage| passage.is_within(world.scene.rig.shapes(), body, world.required_clearance()))
}

fn order(world: &World, earlier: &Witness, later: &Witness) -> Option<Order> {
    let (_, target) = later.target.as_ref().filter(|_| later.task.is_delivery() && earlier.task.body().is_some())?;
    let blocks_delivery = crosses(world, earlier.delivering(), target);
    let order = Order {
        earlier: earlier.task,
        later: later.task,
        blocks_delivery: blocks_delivery && earlier.task.is_delivery(),
    };
    (blocks_delivery || crosses(world, earlier.fetching(), target)).then_some(order)
}
