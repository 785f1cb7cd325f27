//! The symbolic model of one state: a ground planning task that holds only the actions that the goal could need.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tampr_actions::{Aim, CollisionWorld, GroundAction};
use tampr_pddl::{Relaxation, State, Task};
use tampr_scene::{Atom, Formula};

use super::conditions::Conditions;
use super::encoder::{Encoder, Fluent, Fluents};
use super::{Entry, Repertoire};
use crate::SearchState;

/// The ground task of one state, and what its operators mean.
pub(crate) struct Model {
    pub(super) task: Task,
    /// One for each operator.
    entries: Vec<Rc<Entry>>,
    fluents: Fluents,
}

/// What a model is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// To give a skeleton. What rests on a body is moved as that is followed, so it is left out.
    Skeleton,
    /// To show that the goal is out of reach, so it holds nothing that is only likely.
    Proof,
}

impl Model {
    /// The model of reaching `goal` from a state. The actions in `excluded` are left out.
    pub(crate) fn new(
        goal: &Formula,
        (repertoire, world): (&Repertoire, &CollisionWorld),
        state: &SearchState,
        excluded: &[GroundAction],
        purpose: Purpose,
    ) -> Self {
        let excluded = FxHashSet::from_iter(excluded.iter().copied());
        let conditions = Conditions::new(repertoire, world, state, purpose);
        let mut entries: IndexMap<GroundAction, Rc<Entry>, FxBuildHasher> = IndexMap::default();
        let mut add = |wish: Aim| {
            let allowed = repertoire.serving(wish).into_iter().filter(|entry| !excluded.contains(&entry.ground));
            allowed.for_each(|entry| _ = entries.entry(entry.ground).or_insert(entry));
        };
        // A relaxed plan takes the first of equal operators, so a delivery is listed before the parking of its body.
        conditions.bodies.iter().for_each(|&body| add(Aim::hold(body)));
        // A way up that goes with a delivery is left to that.
        let deliveries =
            world.goal.required().filter(|atom| purpose == Purpose::Skeleton && !matches!(atom, Atom::Up { .. }));
        let companions = deliveries.flat_map(|atom| world.companions(Aim::Make(atom, true)));
        let ways =
            FxHashSet::from_iter(companions.filter(|atom| matches!(atom, Atom::Up { .. })).map(|&atom| (atom, true)));
        world.literals.iter().filter(|it| !ways.contains(it)).for_each(|&(atom, value)| add(Aim::Make(atom, value)));
        conditions.wishes.iter().for_each(|&wish| add(wish));
        let parkable = conditions.bodies.iter().filter(|body| !conditions.choosy.contains(body));
        parkable.for_each(|&body| add(Aim::Park(body)));
        (0..world.scene.rules.len()).for_each(|rule| add(Aim::Rule(rule)));

        let entries: Vec<Rc<Entry>> = entries.into_values().collect();
        let (task, fluents) = Encoder::new(world.scene, &state.snapshot).encode(goal, &entries, &conditions);
        Self { task, entries, fluents }
    }

    pub(super) fn entry(&self, operator: usize) -> &Entry {
        &self.entries[operator]
    }

    /// Whether an atom holds in a state of the task. One that no condition asks about does not.
    pub(super) fn holds(&self, state: &State, atom: Atom) -> bool {
        self.fluents.get(&Fluent::Atom(atom)).is_some_and(|&condition| self.task.holds(state, condition))
    }

    /// The ground action of an operator.
    pub(super) fn meaning(&self, operator: usize) -> GroundAction {
        self.entries[operator].ground
    }

    /// Whether the goal is out of reach even if no action ever undid anything.
    pub(crate) fn is_dead(&self) -> bool {
        Relaxation::new(&self.task).plan(&self.task.initial).is_none()
    }

    /// The operators of a relaxed plan in an order that really reaches the goal, if the first one that comes to hand does.
    /// No search could be quicker, and a long but easy job needs none.
    pub(super) fn in_order(&self, operators: &[usize]) -> Option<Vec<GroundAction>> {
        let (steps, _, state) = self.run(operators);
        self.task.is_goal(&state).then_some(steps)
    }

    /// A plan in which each action comes right after the one that it begins with, if what was between them can go first. The
    /// two are then sampled together, so that one grasp suits both.
    pub(super) fn with_late_picks(&self, mut plan: Vec<usize>) -> Vec<GroundAction> {
        let after = |state: &State, operators: &[usize]| {
            operators.iter().try_fold(state.clone(), |state, &operator| self.task.operators[operator].apply(&state))
        };
        let mut state = Some(self.task.initial.clone());
        for first in 0..plan.len() {
            let Some(now) = state else { break };
            let ground = self.meaning(plan[first]);
            let is_sequel = |&operator: &usize| self.entries[operator].prefix == Some(ground);
            let gap = (ground.aim.body().is_some() && ground.aim.destination().is_none())
                .then(|| plan[first..].iter().position(is_sequel));
            if let Some(gap) = gap.flatten().filter(|&gap| gap > 1) {
                let mut reordered = plan[first..=first + gap].to_vec();
                reordered[..gap].rotate_left(1);
                if after(&now, &reordered) == after(&now, &plan[first..=first + gap]) {
                    plan[first..=first + gap].copy_from_slice(&reordered);
                }
            }
            state = after(&now, &plan[first..=first]);
        }
        plan.into_iter().map(|operator| self.meaning(operator)).collect()
    }

    /// Those operators of a relaxed plan that can really be taken in a row, and the rest.
    pub(super) fn as_far_as_it_goes(&self, operators: &[usize]) -> (Vec<GroundAction>, Vec<GroundAction>) {
        let (steps, rest, _) = self.run(operators);
        (steps, rest.into_iter().map(|operator| self.meaning(operator)).collect())
    }

    /// Takes operators for as long as any applies: first those that move bodies, each with its sequel if that applies too.
    fn run(&self, operators: &[usize]) -> (Vec<GroundAction>, Vec<usize>, State) {
        let sequels = operators.iter().filter_map(|&operator| Some((self.entries[operator].prefix?, operator)));
        let sequels: FxHashMap<GroundAction, usize> = sequels.collect();
        let mut open = Vec::from_iter(operators.iter().rev().copied());
        open.sort_by_key(|&operator| {
            let ground = self.meaning(operator);
            (ground.aim.destination().is_none() && !sequels.contains_key(&ground), ground.aim.body().is_none())
        });
        let (mut state, mut steps, mut taken) = (self.task.initial.clone(), Vec::new(), FxHashSet::default());
        loop {
            let before = steps.len();
            for &first in &open {
                let chain = [first].into_iter().chain(sequels.get(&self.meaning(first)).copied());
                for operator in chain {
                    let next = (!taken.contains(&operator)).then(|| self.task.operators[operator].apply(&state));
                    let Some(next) = next.flatten() else { break };
                    state = next;
                    taken.insert(operator);
                    steps.push(self.meaning(operator));
                }
            }
            open.retain(|operator| !taken.contains(operator));
            if steps.len() == before {
                return (steps, open, state);
            }
        }
    }
}
