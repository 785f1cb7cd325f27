//! Best-first search that estimates a state only when its turn comes (Richter and Helmert), and can be paused.

mod frontier;
mod guide;
mod lookahead;

use super::space::{Arrival, Space};
use super::{Path, Searchable};
use crate::heuristic::{LANES, Novelty};
use crate::{NoPlan, State, budget::Budget};
use frontier::Frontier;
pub(super) use frontier::Order;
pub(super) use guide::Guide;

/// The turns by which the preferred operators get ahead whenever an estimate reaches a new low.
const BOOST: i64 = 200;
/// While estimates fall, the next state is often the only one needed. After this many that bring no fall, states are
/// estimated in batches.
const STALL: usize = 8;
/// Fewer states than this take less time one by one.
const MIN_BATCH: usize = 4;

/// What sets one search apart from another.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) orders: &'static [Order],
    /// Whether to follow the relaxed plan from each state whose estimate is a new low.
    pub(super) leaps: bool,
    /// Breaks ties. With 0, they go by the order of the operators.
    pub(super) salt: u32,
    /// With a greed, the way so far counts too, an estimate counts this many times as much, and a state is visited
    /// again when a cheaper way to it is found.
    pub(super) greed: Option<u32>,
}

pub(super) struct LazySearch<'a> {
    searchable: &'a Searchable<'a>,
    style: Style,
    /// Paths that cost this much are dropped.
    pub(super) bound: u64,
    space: Space<'a>,
    frontier: Frontier,
    novelty: Novelty,
    /// For each expansion: its node with its distance, and the landmarks that the path to it has reached.
    expansions: Vec<(u32, u32)>,
    histories: Vec<u64>,
    /// The lowest estimates so far, and how many states have been estimated since one fell.
    lowest: [u32; 2],
    stalled_for: usize,
    /// The first `due` of these are to be estimated next.
    visits: Vec<Visit>,
    due: usize,
    /// The state whose successor is being made, and the node that its derived atoms belong to.
    parent: State,
    derived_for: Option<u32>,
    applicable: Vec<u32>,
}

#[derive(Clone)]
struct Visit {
    node: u32,
    /// The weight of the path to it.
    distance: u32,
    state: State,
    reached: Vec<u64>,
}

impl<'a> LazySearch<'a> {
    pub(super) fn new(searchable: &'a Searchable<'a>, guide: &Guide, style: Style) -> Self {
        let (task, reached) = (searchable.task, vec![0; guide.landmarks.words()]);
        Self {
            searchable,
            style,
            bound: u64::MAX,
            space: Space::new(task),
            frontier: Frontier::new(style.orders),
            novelty: Novelty::new(task),
            expansions: Vec::new(),
            histories: Vec::new(),
            lowest: [u32::MAX; 2],
            stalled_for: 0,
            visits: vec![Visit { node: Space::ROOT, distance: 0, state: task.initial.clone(), reached }; LANES],
            due: 1,
            parent: task.initial.clone(),
            derived_for: None,
            applicable: Vec::new(),
        }
    }

    /// Goes on until there is a plan, or until `patience` states in a row have brought no estimate to a new low.
    /// No state is ever given up, so [`NoPlan::Unsolvable`] proves that there is no plan within the bound.
    pub(super) fn run(&mut self, guide: &mut Guide, patience: usize, budget: &Budget) -> Result<Option<Path>, NoPlan> {
        guide.relaxation.set_salt(self.style.salt);
        let mut left = patience;
        while left > 0 {
            budget.check(self.bytes() + guide.relaxation.bytes())?;
            let is_batch = self.due >= MIN_BATCH;
            if let Some(goal) = self.complete_due(is_batch) {
                return Ok(Some(self.space.path(goal)));
            } else if is_batch {
                guide.relaxation.prepare(self.visits[..self.due].iter().map(|visit| &visit.state));
            }
            let best =
                (0..self.due).fold(None, |best, lane| self.expand(guide, lane, is_batch).then_some(lane).or(best));
            left = if best.is_some() { patience } else { left.saturating_sub(self.due) };
            self.due = 0;
            if let Some(lane) = best.filter(|_| self.style.leaps) {
                self.leap(guide, lane, is_batch || self.stalled_for > 0);
            }
            let wanted = if self.stalled_for < STALL { 1 } else { LANES };
            while self.due < wanted && self.take_successor(guide) {}
            if self.due == 0 {
                return Err(NoPlan::Unsolvable);
            }
        }
        Ok(None)
    }

    /// Gives the visits that are due their derived atoms, and finds one where the goal holds.
    fn complete_due(&mut self, is_batch: bool) -> Option<u32> {
        let (task, due) = (self.searchable.task, &mut self.visits[..self.due]);
        let states = due.iter_mut().map(|visit| &mut visit.state);
        match &task.rules {
            Some(rules) if is_batch => rules.derive_all(&mut states.collect::<Vec<_>>()),
            _ => states.for_each(|state| task.derive(state)),
        }
        due.iter().find(|visit| task.is_goal(&visit.state)).map(|goal| goal.node)
    }

    /// Queues the successors of a visit, unless it is a dead end. Says whether an estimate is at a new low.
    fn expand(&mut self, Guide { relaxation, landmarks, .. }: &mut Guide, lane: usize, is_batch: bool) -> bool {
        let Visit { node, distance, ref state, ref mut reached } = self.visits[lane];
        self.searchable.count_evaluation();
        self.stalled_for += 1;
        let estimate = if is_batch { relaxation.estimate_prepared(lane, state) } else { relaxation.estimate(state) };
        let Some(relaxed) = estimate else { return false };
        landmarks.progress(state, reached);
        let unreached = landmarks.estimate(reached);

        self.applicable.clear();
        self.searchable.successors.list(state, &mut self.applicable);
        if self.style.salt != 0 {
            let salt = self.style.salt.wrapping_add(super::scrambled(node));
            self.applicable.sort_unstable_by_key(|operator| super::scrambled(operator ^ salt));
        }
        let by = |estimate: u32| match self.style.greed {
            Some(greed) => (distance.saturating_add(estimate.saturating_mul(greed)), estimate),
            None => (estimate, 0),
        };
        let key = |order| match order {
            Order::Relaxed => by(relaxed),
            Order::Landmarks => by(unreached),
            Order::Novelty => (self.novelty.of(state, (relaxed, unreached)) << 30 | unreached, relaxed),
        };
        self.frontier.push(key, &self.applicable, |operator| relaxation.uses(operator));
        self.expansions.push((node, distance));
        self.histories.extend_from_slice(reached);

        let lowest = [relaxed.min(self.lowest[0]), unreached.min(self.lowest[1])];
        let is_progress = std::mem::replace(&mut self.lowest, lowest) != lowest;
        if is_progress {
            self.stalled_for = 0;
            self.frontier.boost(BOOST);
        }
        is_progress
    }

    /// Follows the relaxed plan of a visit, and makes the end due if it is new and more than a step away.
    fn leap(&mut self, guide: &mut Guide, lane: usize, is_plan_stale: bool) {
        let Guide { relaxation, landmarks, lookahead, .. } = guide;
        self.visits.swap(0, lane);
        let Visit { node, distance, ref mut state, ref mut reached } = self.visits[0];
        if is_plan_stale {
            relaxation.estimate(state);
        }
        let path = lookahead.run(relaxation, state, |state| landmarks.progress(state, reached));
        if path.len() > 1 {
            self.arrive(guide, (node, distance), &path);
        }
    }

    /// Makes one more successor due, unless the frontier has none left that is worth a visit.
    fn take_successor(&mut self, guide: &Guide) -> bool {
        let (task, lane) = (self.searchable.task, self.due);
        while let Some((expansion, index)) = self.frontier.pop() {
            let (origin @ (node, _), operator) = (self.expansions[expansion], &task.operators[index as usize]);
            self.space.load(node, &mut self.parent);
            // Only the conditions of effects can still ask for the parent's derived atoms.
            let mut conditions = operator.conditional.iter().flat_map(|effect| &effect.condition);
            if conditions.any(|literal| literal.atom() >= task.layout.basic)
                && self.derived_for.replace(node) != Some(node)
            {
                task.derive(&mut self.parent);
            }
            self.visits[lane].state.clone_from(&self.parent);
            operator.change(&self.parent, &mut self.visits[lane].state);
            if self.arrive(guide, origin, &[index]) {
                let words = guide.landmarks.words();
                self.visits[lane].reached.copy_from_slice(&self.histories[expansion * words..][..words]);
                self.frontier.end_turn();
                return true;
            }
        }
        false
    }

    /// Records a way to the state of the first visit that is not due, and makes it due if it is worth that.
    fn arrive(&mut self, guide: &Guide, (parent, distance): (u32, u32), path: &[u32]) -> bool {
        let (visit, price) = (&mut self.visits[self.due], self.searchable.cost(path));
        if self.space.cost(parent) + price >= self.bound {
            return false;
        }
        let ((Arrival::New(node), _) | (Arrival::Cheaper(node), Some(_))) =
            (self.space.arrive(&visit.state, parent, path, price), self.style.greed)
        else {
            return false;
        };
        visit.node = node;
        visit.distance =
            path.iter().fold(distance, |sum, &operator| sum.saturating_add(guide.weights[operator as usize]));
        self.due += 1;
        true
    }

    pub(super) fn bytes(&self) -> usize {
        let own = size_of_val(&self.expansions[..]) + size_of_val(&self.histories[..]);
        own + self.space.bytes() + self.novelty.bytes() + self.frontier.bytes()
    }
}
