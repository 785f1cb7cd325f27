//! The FF heuristic (Hoffmann and Nebel), with each proposition supported as the additive heuristic would have it.

use fixedbitset::FixedBitSet;

use super::lanes::{Lanes, Verdict};
use super::{Graph, queue::Queue};
use crate::task::{Literal, State, Task};

const UNREACHED: u32 = u32::MAX;
/// What supports a proposition of the state.
const GIVEN: u32 = u32::MAX;

/// Finds plans for a task in which a literal, once true, stays true.
///
/// Their length is not admissible. If there is no such plan, the task has no plan from that state.
pub struct Relaxation<'a> {
    task: &'a Task,
    graph: Graph,
    /// For each achiever, how far it is from firing before anything is reached, and how far now.
    fresh: Vec<Progress>,
    progress: Vec<Progress>,
    /// For each proposition: its cost, above the first achiever with that cost.
    offers: Vec<u64>,
    /// The best offer once the cost is final. Later ones at the same cost could close a cycle.
    supports: Vec<u32>,
    queue: Queue,
    /// Made when the first batch needs them, if they can be.
    lanes: Option<Option<Lanes>>,
    /// Decides among achievers of the same cost. With 0, the first wins.
    salt: u32,
    /// The achievers of the relaxed plan.
    used: FixedBitSet,
    open: Vec<u32>,
    operators: Vec<u32>,
}

/// A plan for the relaxed task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RelaxedPlan {
    /// Indices into the task's operators, each at most once.
    pub operators: Vec<usize>,
    /// The additive heuristic, which counts an operator once for each use. It tells apart states that tie on length.
    pub additive_cost: u32,
}

#[derive(Clone, Copy)]
struct Progress {
    waiting_for: u32,
    /// Its own weight, and the cost of what it needs that has been reached.
    cost: u32,
}

impl<'a> Relaxation<'a> {
    /// Prepares the heuristic for `task`, with every operator counting as 1.
    pub fn new(task: &'a Task) -> Self {
        Self::weighted(task, |_| 1)
    }

    pub(crate) fn weighted(task: &'a Task, weight: impl Fn(usize) -> u32) -> Self {
        let graph = Graph::new(task);
        let fresh = graph.needs.iter().enumerate().map(|(achiever, needs)| Progress {
            waiting_for: needs.len() as u32,
            cost: if achiever < graph.operators { weight(achiever) } else { 0 },
        });
        let fresh: Vec<Progress> = fresh.collect();
        Self {
            task,
            progress: fresh.clone(),
            offers: vec![0; graph.propositions()],
            supports: vec![GIVEN; graph.propositions()],
            queue: Queue::with_capacity(graph.propositions()),
            lanes: None,
            salt: 0,
            used: FixedBitSet::with_capacity(fresh.len()),
            open: Vec::with_capacity(16),
            operators: Vec::with_capacity(16),
            fresh,
            graph,
        }
    }

    /// A relaxed plan from `state`. Where it undoes a goal that holds already, it achieves that goal again.
    pub fn plan(&mut self, state: &State) -> Option<RelaxedPlan> {
        let mut additive_cost = self.propagate(state, false)?;
        self.prefer_first_alternatives();
        self.extract_goal(None);
        let mut standing = self.standing_goals();
        let (mut undone, mut heeded) = (FixedBitSet::with_capacity(self.graph.propositions()), 0);
        while !standing.is_empty() {
            for &operator in &self.operators[heeded..] {
                undone.extend(self.task.operators[operator as usize].effects.iter().map(|it| it.negated().index()));
            }
            heeded = self.operators.len();
            let Some(index) = standing.iter().position(|&goal| undone[goal.index()] || self.is_denied(goal)) else {
                break;
            };
            let achievers = self.graph.achievers[standing.swap_remove(index).index()].iter().copied();
            let reached = achievers.filter(|&achiever| self.progress[achiever as usize].waiting_for == 0);
            if let Some(achiever) = reached.min_by_key(|&achiever| self.cost_of(achiever)) {
                additive_cost = add(additive_cost, self.cost_of(achiever));
                self.extract(achiever, None);
            }
        }
        Some(RelaxedPlan {
            operators: self.operators.iter().map(|&operator| operator as usize).collect(),
            additive_cost,
        })
    }

    /// The weight of a plain relaxed plan from `state`, whose [`operators`](Self::operators) are then at hand.
    pub(crate) fn estimate(&mut self, state: &State) -> Option<u32> {
        self.propagate(state, true)?;
        self.extract_goal(None);
        Some(self.weight())
    }

    /// Does most of the work of estimating up to [`LANES`](super::LANES) states, in far less time than one by one.
    pub(crate) fn prepare<'s>(&mut self, states: impl Iterator<Item = &'s State>) {
        let mut lanes = self.lanes.take().unwrap_or_else(|| {
            self.propagate(&self.task.initial, false);
            let mut order: Vec<u32> = (0..self.goal_achiever()).collect();
            order.retain(|&achiever| self.progress[achiever as usize].waiting_for == 0);
            order.sort_unstable_by_key(|&achiever| (self.cost_of(achiever), achiever ^ self.salt));
            Lanes::new(&self.graph, order.into_iter().map(|achiever| (achiever, self.fresh[achiever as usize].cost)))
        });
        if let Some(lanes) = &mut lanes {
            lanes.propagate(&self.graph, states);
        }
        self.lanes = Some(lanes);
    }

    /// [`estimate`](Self::estimate) for the state that had the place `lane` among the prepared ones.
    pub(crate) fn estimate_prepared(&mut self, lane: usize, state: &State) -> Option<u32> {
        let goals = &self.graph.needs[self.goal_achiever() as usize];
        match self.lanes().map(|lanes| lanes.verdict(lane, goals)) {
            Some(Verdict::Reached) => self.extract_goal(Some(lane)),
            Some(Verdict::DeadEnd) => return None,
            Some(Verdict::TooDear) | None => return self.estimate(state),
        }
        Some(self.weight())
    }

    /// Breaks ties among achievers in another way from now on. Batches keep the way that the first of them had.
    pub(crate) fn set_salt(&mut self, salt: u32) {
        // Without its top bit, no achiever's number turns into the mark of a given proposition.
        self.salt = salt >> 1;
    }

    fn lanes(&self) -> Option<&Lanes> {
        self.lanes.as_ref()?.as_ref()
    }

    fn weight(&self) -> u32 {
        self.operators.iter().fold(0, |sum, &operator| add(sum, self.fresh[operator as usize].cost))
    }

    fn goal_achiever(&self) -> u32 {
        self.fresh.len() as u32 - 1
    }

    /// What the latest relaxed plan needs for the goal, for rules and for conditional effects.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = Literal> {
        let needs =
            self.used().filter(|&achiever| achiever >= self.graph.operators).flat_map(|free| &self.graph.needs[free]);
        needs.filter(|&&need| need < self.graph.always).map(|&need| Literal(need))
    }

    pub(crate) fn operators(&self) -> &[u32] {
        &self.operators
    }

    /// Whether the latest relaxed plan has this operator.
    pub(crate) fn uses(&self, operator: u32) -> bool {
        self.used[operator as usize]
    }

    /// The achievers of the latest relaxed plan.
    pub(super) fn used(&self) -> impl Iterator<Item = usize> {
        self.used.ones()
    }

    /// The additive cost of an achiever that the latest propagation reached.
    pub(crate) fn cost_of(&self, achiever: u32) -> u32 {
        self.progress[achiever as usize].cost
    }

    /// The operators that make `literal` true whatever the state.
    pub(crate) fn achievers(&self, literal: Literal) -> impl Iterator<Item = u32> {
        self.graph.achievers[literal.index()]
            .iter()
            .copied()
            .take_while(|&achiever| (achiever as usize) < self.graph.operators)
    }

    pub(super) fn graph(&self) -> &Graph {
        &self.graph
    }

    pub(crate) fn bytes(&self) -> usize {
        self.graph.bytes()
            + 2 * size_of_val(&self.fresh[..])
            + 3 * size_of_val(&self.offers[..])
            + self.lanes().map_or(0, Lanes::bytes)
    }

    /// Gives propositions their additive costs, cheapest first, and returns the goal's.
    fn propagate(&mut self, state: &State, stops_at_goal: bool) -> Option<u32> {
        let Self { ref graph, ref mut queue, salt, .. } = *self;
        let (progress, offers, supports) = (&mut self.progress[..], &mut self.offers[..], &mut self.supports[..]);
        progress.copy_from_slice(&self.fresh);
        offers.fill(u64::MAX);
        queue.clear();
        graph.visit_given(state, |proposition| {
            offers[proposition as usize] = 0;
            queue.push(0, proposition);
        });
        while let Some((cost, proposition)) = queue.pop() {
            let offer = offers[proposition as usize];
            if offer >> 32 != cost {
                continue;
            }
            supports[proposition as usize] = offerer(offer, salt);
            for &achiever in &graph.users[proposition as usize] {
                let progress = &mut progress[achiever as usize];
                *progress = Progress { waiting_for: progress.waiting_for - 1, cost: add(progress.cost, cost as u32) };
                if progress.waiting_for == 0 {
                    let offer = u64::from(progress.cost) << 32 | u64::from((achiever ^ salt) + 1);
                    for &effect in &graph.gives[achiever as usize] {
                        let best = &mut offers[effect as usize];
                        if offer >> 32 < *best >> 32 {
                            queue.push(offer >> 32, effect);
                        }
                        *best = offer.min(*best);
                    }
                }
            }
            if stops_at_goal && offers[graph.goal as usize] != u64::MAX {
                break;
            }
        }
        Some((offers[graph.goal as usize] >> 32) as u32).filter(|&cost| cost != UNREACHED)
    }

    /// Among rules of equal cost, the one that fired first is chance. Where no cycle can come of it, take the one that
    /// was written first.
    fn prefer_first_alternatives(&mut self) {
        let Some(rules) = &self.task.rules else { return };
        for head in self.task.layout.derived.clone().map(|atom| Literal::new(atom, true)) {
            let offer = self.offers[head.index()];
            let is_recursive = |&need: &u32| need < self.graph.always && rules.is_recursive(head, Literal(need));
            if offer != u64::MAX && !self.graph.needs[offerer(offer, self.salt) as usize].iter().any(is_recursive) {
                self.supports[head.index()] = offerer(offer, self.salt);
            }
        }
    }

    fn extract_goal(&mut self, lane: Option<usize>) {
        self.used.clear();
        self.operators.clear();
        self.extract(self.goal_achiever(), lane);
    }

    /// Adds an achiever to the relaxed plan, with all that supports it in a lane, or else in the latest propagation.
    fn extract(&mut self, root: u32, lane: Option<usize>) {
        let lane = self.lanes.iter().flatten().zip(lane).next();
        self.open.push(root);
        while let Some(achiever) = self.open.pop() {
            if self.used.put(achiever as usize) {
                continue;
            } else if (achiever as usize) < self.graph.operators {
                self.operators.push(achiever);
            }
            for &need in self.graph.needs[achiever as usize].iter().rev() {
                match lane.map_or(self.supports[need as usize], |(lanes, lane)| {
                    lanes.support(&self.graph, lane, need).unwrap_or(GIVEN)
                }) {
                    GIVEN => {}
                    support => self.open.push(support),
                }
            }
        }
    }

    /// The basic literals of the goal's cheapest branch that hold already.
    fn standing_goals(&self) -> Vec<Literal> {
        let mut standing = Vec::new();
        let mut open: Vec<u32> = self.task.goal.iter().rev().map(|literal| literal.0).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(proposition) = open.pop() {
            let (literal, support) = (Literal(proposition), self.supports[proposition as usize]);
            match (literal.atom() < self.task.layout.basic, support) {
                (true, GIVEN) => standing.push(literal),
                (false, achiever) if achiever != GIVEN && seen.insert(achiever) => {
                    open.extend(self.graph.needs[achiever as usize].iter().rev());
                }
                _ => {}
            }
        }
        standing
    }

    /// Whether the relaxed plan has an achiever of the opposite of `goal`.
    fn is_denied(&self, goal: Literal) -> bool {
        self.graph.achievers[goal.negated().index()].iter().any(|&deleter| self.used[deleter as usize])
    }
}

/// The achiever that made an offer. The state's own offers are 0.
#[inline]
fn offerer(offer: u64, salt: u32) -> u32 {
    (offer as u32).checked_sub(1).map_or(GIVEN, |salted| salted ^ salt)
}

#[inline]
fn add(left: u32, right: u32) -> u32 {
    (u64::from(left) + u64::from(right)).min(u64::from(UNREACHED - 1)) as u32
}
