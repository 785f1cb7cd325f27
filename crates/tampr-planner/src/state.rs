//! A state of the search: where everything is, how it got there, and what is known about the actions to come.

use std::collections::VecDeque;
use std::sync::Arc;

use tampr_actions::{Aim, Candidate, CollisionWorld, Destination, GroundAction, Snapshot, SweptPath};
use tampr_collision::Placed;
use tampr_plan::{POSE_GRACE, WorldState};
use tampr_robot::math::Pose;
use tampr_scene::Atom;

use crate::batch::Batch;
use crate::follow::{Strain, Wait};
use crate::moves::Move;

/// One state of the search.
#[derive(Clone)]
pub struct SearchState {
    /// Where everything is.
    pub snapshot: Snapshot,
    /// The best known way to take some of the actions to come. A move voids only those that it disturbs.
    pub candidates: Vec<Arc<Candidate>>,
    pub(crate) moves: Vec<Arc<Move>>,
    /// How many of the first moves are proved, and how many have been looked at for being needless.
    pub(crate) confirmed: usize,
    pub(crate) pruned: usize,
    /// The part of the skeleton that is being worked on, and all that comes after it.
    pub(crate) batch: Batch,
    pub(crate) skeleton: VecDeque<GroundAction>,
    /// An action of the skeleton, then what that waits for, and so on. The last is the one to try.
    pub(crate) waiting: Vec<Wait>,
    /// The poses that layouts have planned. Within one destination they are to be filled in this order.
    pub(crate) targets: Vec<(Aim, Pose)>,
    /// The actions to plan around here, such as deliveries that found no room.
    pub(crate) shunned: Vec<GroundAction>,
    pub(crate) strain: Strain,
}

impl SearchState {
    pub(crate) fn new(snapshot: Snapshot) -> Self {
        let (candidates, moves, confirmed, pruned, batch, skeleton) = Default::default();
        let (waiting, targets, shunned, strain) = Default::default();
        Self { snapshot, candidates, moves, confirmed, pruned, batch, skeleton, waiting, targets, shunned, strain }
    }

    /// A state in which one candidate is to be found again, and the `rest` are still to come.
    pub(crate) fn before(snapshot: Snapshot, first: &Candidate, rest: &[Arc<Candidate>]) -> Self {
        let mut state = Self::new(snapshot);
        state.candidates = rest.to_vec();
        let placed =
            std::iter::once(first).chain(rest.iter().map(Arc::as_ref)).filter(|it| it.ground.aim.is_delivery());
        state.targets.extend(placed.filter_map(|it| Some((it.ground.aim, it.target.as_ref()?.0))));
        state
    }

    /// The same knowledge, with everything where it is in another snapshot. It has no past, and serves only for sampling.
    pub(crate) fn supposing(&self, world: &CollisionWorld, snapshot: Snapshot) -> Self {
        let (batch, waiting, targets) = (self.batch.clone(), self.waiting.clone(), self.targets.clone());
        let mut supposed = Self { batch, waiting, targets, candidates: self.candidates.clone(), ..Self::new(snapshot) };
        supposed.carry_targets(world, &self.snapshot);
        supposed
    }

    /// The actions of the present batch that are still to be taken.
    pub fn pending(&self) -> impl Iterator<Item = GroundAction> + Clone {
        self.batch.pending()
    }

    /// How many actions of the skeleton are still to be taken.
    pub(crate) fn work_left(&self) -> usize {
        self.pending().count() + self.skeleton.len()
    }

    pub(crate) fn candidate(&self, ground: GroundAction) -> Option<&Arc<Candidate>> {
        self.candidates.iter().find(|candidate| candidate.ground == ground)
    }

    /// Records a candidate, in place of its action's last one.
    pub(crate) fn adopt(&mut self, candidate: Candidate) -> Arc<Candidate> {
        self.forget(|known| known.ground == candidate.ground);
        let candidate = Arc::new(candidate);
        self.candidates.push(candidate.clone());
        candidate
    }

    pub(crate) fn forget(&mut self, is_void: impl Fn(&Candidate) -> bool) {
        self.candidates.retain(|candidate| !is_void(candidate));
    }

    /// The targets that their bodies are not at.
    pub(crate) fn open_targets(&self) -> impl Iterator<Item = &(Aim, Pose)> {
        self.targets.iter().filter(|(aim, pose)| {
            aim.body().is_some_and(|body| {
                (self.snapshot.poses[body].translation.vector - pose.translation.vector).norm() > 2.0 * POSE_GRACE
            })
        })
    }

    /// Whether two deliveries share a destination in which neither has a place of its own. Whichever goes first may then
    /// take the best place.
    pub(crate) fn are_companions(&self, one: Aim, other: Aim) -> bool {
        one.is_delivery()
            && one.destination() == other.destination()
            && self.targets.iter().all(|(aim, _)| *aim != other)
    }

    /// The index of the last move that handled a body.
    pub(crate) fn last_move_of(&self, body: usize) -> Option<usize> {
        self.moves.iter().rposition(|taken| taken.candidate.ground.aim.body() == Some(body))
    }

    /// The same, if the search chose that move or its place in the order. A delivery of an earlier batch had to be made.
    pub(crate) fn placing_of(&self, body: usize) -> Option<usize> {
        let is_chosen =
            |&index: &usize| index >= self.batch.began || self.moves[index].candidate.ground.aim.parked().is_some();
        self.last_move_of(body).filter(is_chosen)
    }

    /// Goes on to where a move has led.
    pub(crate) fn take(&mut self, world: &CollisionWorld, taken: Arc<Move>) {
        self.forget(|known| known.ground == taken.candidate.ground);
        self.arrive(world, taken.after.clone());
        self.moves.push(taken);
    }

    /// Puts everything where it is in another snapshot. Only the knowledge that this disturbs is dropped.
    pub(crate) fn arrive(&mut self, world: &CollisionWorld, snapshot: Snapshot) {
        let (scene, before) = (world.scene, std::mem::replace(&mut self.snapshot, snapshot));
        let has_moved = |now: &Snapshot, body: usize| {
            now.poses[body] != before.poses[body] || now.is_held(body) != before.is_held(body)
        };
        let mut moved = Vec::from_iter((0..before.poses.len()).filter(|&body| has_moved(&self.snapshot, body)));
        if self.snapshot.held_body() != before.held_body() {
            self.forget(|other| other.ground.aim.handled(scene).is_none());
        }
        if self.snapshot.facts != before.facts {
            self.note_appearances(world, &before);
        }
        // Where a body is parked is chosen only at the last, when most is known about what it must keep clear of.
        for parking in self.candidates.iter_mut().filter(|it| it.ground.aim.parked().is_some() && it.target.is_some()) {
            *parking = Arc::new(parking.fetch_alone());
        }
        self.batch.update(scene, &self.snapshot, |body| moved.contains(&body));
        self.carry_targets(world, &before);
        for joint in
            (0..scene.joints.len()).filter(|&joint| moved.contains(&scene.joints[joint].body)).collect::<Vec<_>>()
        {
            let riders = self.snapshot.riders(scene, joint);
            moved.retain(|body| !riders.contains(body) || !before.riders(scene, joint).contains(body));
            self.note_joint_moved(world, joint, &riders);
        }
        moved.into_iter().filter(|&body| body < scene.movable_count).for_each(|body| self.note_body_moved(world, body));
    }

    /// Moves each target along with the body that it lies on.
    fn carry_targets(&mut self, world: &CollisionWorld, before: &WorldState) {
        for (aim, pose) in &mut self.targets {
            let bearer = match aim.destination() {
                Some(Destination::Region(region)) => world.scene.regions[region].frame,
                Some(Destination::Body(below)) => Some(below),
                _ => None,
            };
            if let Some(bearer) = bearer.filter(|&bearer| self.snapshot.poses[bearer] != before.poses[bearer]) {
                *pose = self.snapshot.poses[bearer] * before.poses[bearer].inv_mul(pose);
            }
        }
    }

    fn note_body_moved(&mut self, world: &CollisionWorld, body: usize) {
        let placed = (!self.snapshot.is_held(body)).then(|| world.placed(body, &self.snapshot.poses[body]));
        let is_crossed = |path: &SweptPath| placed.as_ref().is_some_and(|it| crosses(world, [path].into_iter(), it));
        self.forget(|other| {
            other.ground.aim.body() == Some(body)
                || world.supports(other.ground.aim).any(|support| support == body)
                || other.fixed_paths().any(is_crossed)
        });
        self.unblock(body);
        for candidate in self.candidates.iter_mut().filter(|candidate| candidate.routes().any(is_crossed)) {
            Arc::make_mut(candidate).forget_routes(is_crossed);
        }
    }

    /// Takes account of the bodies that one of the user's actions has made appear or vanish.
    fn note_appearances(&mut self, world: &CollisionWorld, before: &WorldState) {
        let present = |state: &WorldState| world.scene.conditional_bodies(&state.facts, true).collect::<Vec<_>>();
        let (before, after) = (present(before), present(&self.snapshot));
        self.forget(|_| after.iter().any(|body| !before.contains(body)));
        before.into_iter().filter(|body| !after.contains(body)).for_each(|body| self.unblock(body));
    }

    /// Takes account of a jointed body, and what rides on it, being somewhere else.
    fn note_joint_moved(&mut self, world: &CollisionWorld, joint: usize, riders: &[usize]) {
        let scene = world.scene;
        let moved = riders.iter().copied().chain([scene.joints[joint].body]);
        let placed = Vec::from_iter(riders.iter().map(|&rider| world.placed(rider, &self.snapshot.poses[rider])));
        self.forget(|candidate| {
            // One that needs this joint at some stop was found with the riders there, wherever they are now.
            let has_other_riders = || {
                candidate.blockers().any(|blocker| riders.contains(&blocker))
                    || placed.iter().any(|rider| crosses(world, candidate.paths(), rider))
            };
            let handled = candidate.ground.aim.handled(scene).filter(|&body| body >= scene.movable_count);
            handled.is_some_and(|it| moved.clone().any(|body| body == it))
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
}

/// Whether the robot comes too near a body along any of some paths.
pub fn crosses<'a>(world: &CollisionWorld, mut paths: impl Iterator<Item = &'a SweptPath>, body: &Placed) -> bool {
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
