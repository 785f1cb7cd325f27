//! A state of the search: where everything is, and what is known about the actions to come.

use std::sync::Arc;

use tampr_actions::sampling::Lookahead;
use tampr_actions::{Aim, Candidate, CollisionWorld, GroundAction, Snapshot, SweptPath};
use tampr_collision::{BodySet, Placed};
use tampr_plan::WorldState;
use tampr_robot::math::Pose;
use tampr_scene::{Atom, Scene};

/// The penalties of a body that has to move anyway, of one that need not, and of one that is where the goal wants it.
const LEAVING: f64 = 0.3;
const BYSTANDER: f64 = 1.0;
const SETTLED: f64 = 2.0;
/// Added to a body's penalty each time that it could not be moved.
const STUCK: f64 = 1.0;

/// One state of the search.
#[derive(Clone)]
pub struct SearchState {
    /// Where everything is.
    pub snapshot: Snapshot,
    /// The best known way to take each action to come. States share those that a move did not disturb.
    pub candidates: Vec<Arc<Candidate>>,
    /// Planned poses. One outlives its candidate, so that a layout survives when a body is parked on the way.
    pub targets: Vec<(Aim, Pose)>,
    /// Which deliveries would shut others out.
    pub orders: Vec<Order>,
    /// The actions that the symbolic plan has, other than those that only pick a body up or park it.
    pub pending: Vec<GroundAction>,
    /// The bodies that the symbolic plan picks up.
    pub(crate) leaving: Vec<usize>,
    /// Bodies that were put down to be taken another way, each with a grasp to take it by.
    regrasps: Vec<(usize, Pose)>,
    /// The bodies that were parked since the last delivery.
    pub(crate) parked: Vec<usize>,
    /// The actions to plan around here, such as deliveries that found no room. More deliveries will not make any.
    pub(crate) shunned: Vec<GroundAction>,
    /// The regions whose bodies may have to shift, to make room for more.
    pub(crate) crowded: Vec<usize>,
    /// The sets of facts that have held since the robot last moved. To return to one would be to go in a circle.
    pub(crate) earlier_facts: Vec<BodySet>,
    /// The actions to come in order, if the search follows a plan skeleton.
    pub(crate) skeleton: Option<Vec<GroundAction>>,
    /// The advisor's number for the decision that is to be made here.
    pub(crate) decision: Option<usize>,
}

/// The target of one delivery is in the way of another action.
#[derive(Clone, Copy)]
pub struct Order {
    /// The action that it is in the way of.
    pub earlier: GroundAction,
    /// The delivery.
    pub later: GroundAction,
    /// Whether it is in the way of more than picking the earlier action's body up.
    pub blocks_delivery: bool,
}

impl SearchState {
    pub(crate) fn new(snapshot: Snapshot) -> Self {
        let (candidates, targets, orders, pending, leaving, regrasps) = Default::default();
        let (parked, shunned, crowded, earlier_facts, skeleton, decision) = Default::default();
        Self {
            snapshot,
            candidates,
            targets,
            orders,
            pending,
            leaving,
            regrasps,
            parked,
            shunned,
            crowded,
            earlier_facts,
            skeleton,
            decision,
        }
    }

    /// A state in which one candidate is to be found again, and the `rest` are still to come.
    pub(crate) fn before(snapshot: Snapshot, first: &Candidate, rest: &[Arc<Candidate>]) -> Self {
        let mut state = Self::new(snapshot);
        state.candidates = rest.to_vec();
        state.pending = rest.iter().map(|candidate| candidate.ground).collect();
        state.leaving = state.pending.iter().filter_map(|ground| ground.aim.body()).collect();
        let aim = first.ground.aim;
        state.targets.extend(first.target.iter().filter(|_| aim.is_delivery()).map(|(pose, _)| (aim, *pose)));
        state
    }

    pub(crate) fn candidate(&self, ground: GroundAction) -> Option<&Arc<Candidate>> {
        self.candidates.iter().find(|candidate| candidate.ground == ground)
    }

    /// Whether the symbolic plan still has a use for an action.
    pub(crate) fn expects(&self, ground: GroundAction) -> bool {
        match ground.aim.body() {
            Some(body) if !ground.aim.is_delivery() => self.leaving.contains(&body) || self.snapshot.is_held(body),
            _ => self.pending.contains(&ground),
        }
    }

    /// Whether an aim's body has more than one place to go to.
    pub(crate) fn has_stops(&self, aim: Aim) -> bool {
        self.pending.iter().filter(|other| other.aim.body() == aim.body()).count() > 1
    }

    /// Whether an aim stacks a body on one that has still to move.
    pub(crate) fn awaits_support(&self, world: &CollisionWorld, aim: Aim) -> bool {
        world.supports(aim).any(|support| self.leaving.contains(&support))
    }

    /// Records a candidate, in place of its action's last one.
    pub(crate) fn adopt(&mut self, world: &CollisionWorld, candidate: Candidate) {
        let (scene, aim) = (world.scene, candidate.ground.aim);
        self.forget(|known| known.ground == candidate.ground);
        for other in self.candidates.iter().filter(|other| other.ground.aim.body() != aim.body()) {
            self.orders
                .extend([order(world, other, &candidate), order(world, &candidate, other)].into_iter().flatten());
        }
        if let Some(&(mut pose, _)) = candidate.target.as_ref().filter(|_| aim.is_delivery()) {
            // A target in a drawer is kept where it is with the drawer as it stands now.
            for need in candidate.needs.iter().filter(|need| !need.is_for_fetching) {
                let (joint, now) = (&scene.joints[need.joint], &self.snapshot);
                pose = now.poses[joint.body] * now.joint_pose(scene, need.joint, joint.stops[need.stop]).inv_mul(&pose);
            }
            match self.targets.iter_mut().find(|(planned, _)| *planned == aim) {
                Some((_, target)) => *target = pose,
                None => self.targets.push((aim, pose)),
            }
        }
        self.leaving.extend(candidate.blockers().filter(|&body| body < scene.movable_count));
        self.candidates.push(Arc::new(candidate));
    }

    /// Whether deliveries keep shutting each other out that need far less room than the gripper takes up. Ordering them
    /// all would be a puzzle, if it can be done.
    pub(crate) fn is_cramped(&self, scene: &Scene) -> bool {
        let is_needless = |order: &&Order| {
            let (earlier, later) = (order.earlier.aim, order.later.aim);
            order.blocks_delivery
                && earlier.destination() != later.destination()
                && earlier.body().is_some_and(|body| scene.rig().is_far_wider_than(&scene.bodies[body]))
        };
        self.orders.iter().filter(is_needless).count() >= 2
    }

    pub(crate) fn forget(&mut self, is_void: impl Fn(&Candidate) -> bool) {
        for void in self.candidates.extract_if(.., |candidate| is_void(candidate)) {
            self.orders.retain(|order| ![order.earlier, order.later].contains(&void.ground));
        }
    }

    /// The same knowledge in another snapshot, with the targets moved along with the joints that carry them.
    pub(crate) fn moved_to(&self, scene: &Scene, snapshot: Snapshot) -> Self {
        let mut moved = Self { snapshot, decision: None, ..self.clone() };
        for (aim, pose) in moved.targets.iter_mut().filter(|_| self.snapshot.joints != moved.snapshot.joints) {
            if let [_, Some(joint)] = aim.carriers(scene, &self.snapshot) {
                let body = scene.joints[joint].body;
                *pose = moved.snapshot.poses[body] * self.snapshot.poses[body].inv_mul(pose);
            }
        }
        moved
    }

    /// The state after a candidate has led to `snapshot`. Only the knowledge that the move disturbed is dropped.
    pub(crate) fn after(&self, world: &CollisionWorld, taken: &Candidate, snapshot: Snapshot) -> Self {
        let (scene, aim) = (world.scene, taken.ground.aim);
        let is_hand_changed = snapshot.held_body() != self.snapshot.held_body();
        let mut next = self.moved_to(scene, snapshot);
        next.forget(|other| {
            other.ground == taken.ground || is_hand_changed && other.ground.aim.handled(scene).is_none()
        });
        next.shunned.retain(|_| aim.is_delivery() && scene.rules.is_empty());
        match aim.is_rule() {
            true => next.earlier_facts.push(self.snapshot.facts.clone()),
            false => next.earlier_facts.clear(),
        }
        next.note_appearances(scene, &self.snapshot);
        for joint in 0..scene.joints.len() {
            if next.snapshot.joints[joint] != self.snapshot.joints[joint] {
                next.note_joint_moved(world, joint);
            }
        }
        let Some(body) = aim.body() else { return next };
        match aim.is_delivery() {
            true => next.parked.clear(),
            false => next.parked.push(body),
        }
        next.regrasps.retain(|&(other, _)| other != body);
        next.regrasps.extend(taken.onward.iter().map(|&grasp| (body, grasp)));

        let is_onto = |aim: Aim| world.supports(aim).any(|support| support == body);
        next.targets.retain(|&(planned, _)| planned != aim && !is_onto(planned));
        let placed = aim.destination().map(|_| world.placed(body, &next.snapshot.poses[body]));
        let is_crossed =
            |other: &Candidate| placed.as_ref().is_some_and(|placed| crosses(world, other.paths(), placed));
        next.forget(|other| other.ground.aim.body() == Some(body) || is_onto(other.ground.aim) || is_crossed(other));
        next.unblock(body);
        next
    }

    /// Takes account of the bodies that one of the user's actions has made appear or vanish.
    fn note_appearances(&mut self, scene: &Scene, before: &WorldState) {
        let present = |state: &WorldState| scene.conditional_bodies(&state.facts, true).collect::<Vec<_>>();
        let (before, after) = (present(before), present(&self.snapshot));
        self.forget(|_| after.iter().any(|body| !before.contains(body)));
        before.into_iter().filter(|body| !after.contains(body)).for_each(|body| self.unblock(body));
    }

    /// Takes account of a jointed body, and what rides on it, being somewhere else.
    fn note_joint_moved(&mut self, world: &CollisionWorld, joint: usize) {
        let (scene, riders) = (world.scene, self.snapshot.riders(world.scene, joint));
        let moved = riders.iter().copied().chain([scene.joints[joint].body]);
        let placed = Vec::from_iter(riders.iter().map(|&rider| world.placed(rider, &self.snapshot.poses[rider])));
        self.forget(|candidate| {
            // One that needs this joint at some stop was found with the riders there, wherever they are now.
            let has_other_riders = || {
                candidate.blockers().any(|blocker| riders.contains(&blocker))
                    || placed.iter().any(|rider| crosses(world, candidate.paths(), rider))
            };
            candidate
                .ground
                .aim
                .handled(scene)
                .is_some_and(|it| it >= scene.movable_count && moved.clone().any(|body| body == it))
                || candidate.needs.iter().all(|need| need.joint != joint) && has_other_riders()
        });
        for candidate in &mut self.candidates {
            reblock(world, Arc::make_mut(candidate), &self.snapshot, joint);
        }
    }

    fn unblock(&mut self, body: usize) {
        let blocked =
            self.candidates.iter_mut().filter(|candidate| candidate.blockers().any(|blocker| blocker == body));
        blocked.for_each(|candidate| Arc::make_mut(candidate).unblock(body));
    }

    /// What the sampling of an action should know of the rest. `stuck` counts the failures to move each body.
    pub(crate) fn lookahead(
        &self,
        world: &CollisionWorld,
        ground: GroundAction,
        stuck: &[u32],
        is_due: bool,
    ) -> Lookahead<'_> {
        let (aim, mut penalties) = (ground.aim, vec![BYSTANDER; stuck.len()]);
        let settled = world.goals.iter().filter(|&&(atom, wanted)| wanted && self.snapshot.holds(world.scene, atom));
        settled.filter_map(|(atom, _)| atom.subject()).for_each(|body| penalties[body] = SETTLED);
        self.leaving.iter().for_each(|&body| penalties[body] = LEAVING);
        penalties.iter_mut().zip(stuck).for_each(|(penalty, &failures)| *penalty += STUCK * f64::from(failures));

        let is_other =
            |other: GroundAction| other != ground && (other.aim.body().is_none() || other.aim.body() != aim.body());
        let reserved = self.candidates.iter().filter(|it| is_other(it.ground) && self.expects(it.ground));
        let reserved: Vec<&Candidate> = reserved.map(Arc::as_ref).collect();
        let companions = if aim.is_delivery() {
            self.pending
                .iter()
                .filter(|&&other| is_other(other) && other.aim.destination() == aim.destination())
                .count()
        } else {
            let blockers = reserved.iter().flat_map(|candidate| candidate.blockers());
            world
                .obstacles
                .set_of(blockers.filter(|&body| Some(body) != aim.body() && body < world.scene.movable_count))
                .count_ones(..)
        };
        let grasps =
            self.regrasps.iter().filter(|(body, _)| Some(*body) == aim.body()).map(|(_, grasp)| *grasp).collect();
        Lookahead {
            reserved,
            targets: &self.targets,
            penalties,
            companions,
            is_due,
            immovable: &[],
            grasps,
            is_cramped: false,
            hint: None,
        }
    }
}

/// Whether the robot comes too near a body along any of some paths.
pub(crate) fn crosses<'a>(
    world: &CollisionWorld,
    mut paths: impl Iterator<Item = &'a SweptPath>,
    body: &Placed,
) -> bool {
    paths.any(|path| path.is_within(body, world.required_clearance()))
}

/// Lists a jointed body as a blocker just where it is one in `state`: where it is crossed, or is needed at another stop.
pub(crate) fn reblock(world: &CollisionWorld, candidate: &mut Candidate, state: &WorldState, joint: usize) {
    let (scene, body) = (world.scene, world.scene.joints[joint].body);
    if candidate.ground.aim.handled(scene) == Some(body) {
        return;
    }
    candidate.unblock(body);
    let placed = world.placed(body, &state.poses[body]);
    for (index, phase) in candidate.phases.iter_mut().enumerate() {
        let need = candidate
            .needs
            .iter()
            .find(|it| it.joint == joint && it.is_for_fetching == (index < candidate.fetch_count));
        for path in phase.paths_mut() {
            let is_blocked = match need {
                Some(need) => !state.holds(scene, Atom::JointAt { joint, stop: need.stop }),
                None => crosses(world, [&*path].into_iter(), &placed),
            };
            path.blockers.extend(is_blocked.then_some(body));
        }
    }
}

fn order(world: &CollisionWorld, earlier: &Candidate, later: &Candidate) -> Option<Order> {
    let (first, second) = (earlier.ground, later.ground);
    let (_, target) = later.target.as_ref().filter(|_| second.aim.is_delivery() && first.aim.body().is_some())?;
    let blocks_delivery = crosses(world, earlier.delivering(), target);
    let order = Order { earlier: first, later: second, blocks_delivery: blocks_delivery && first.aim.is_delivery() };
    (blocks_delivery || crosses(world, earlier.fetching(), target)).then_some(order)
}
