//! The landmark-count heuristic (Richter and Westphal). A landmark is a set of literals of which every plan makes one
//! true at some time.

use rustc_hash::FxHashMap;

use super::{Graph, Relaxation};
use crate::NoPlan;
use crate::budget::Budget;
use crate::lists::Lists;
use crate::task::{Literal, Literals, State, Task, ones};

/// Larger disjunctions say too little to be worth counting.
const MAX_ALTERNATIVES: usize = 4;
/// The bits of all propositions' labels together. Literals that do not fit are not tried as landmarks.
const MAX_LABEL_BITS: usize = 1 << 27;

pub(crate) struct Landmarks {
    /// For each word of a set of landmarks, their literals, each with its landmark's bit.
    members: Lists<(Literal, u32)>,
    /// For each landmark, those that it must hold just before, when they first hold.
    enables: Lists<u32>,
    goals: Vec<u64>,
    weights: Vec<u32>,
    holding: Vec<u64>,
}

impl Landmarks {
    /// `relaxation` has just made its estimate for the initial state.
    pub(crate) fn new(task: &Task, relaxation: &Relaxation, weights: &[u32], budget: &Budget) -> Result<Self, NoPlan> {
        let graph = relaxation.graph();
        let labels = Labels::new(task, relaxation, budget)?;
        let mut found = Found::default();
        task.goal.iter().for_each(|&literal| _ = found.add(&[literal]));
        let goals = found.sets.len();
        labels
            .of(graph.goal)
            .filter(|literal| task.row(literal.atom()).is_some())
            .for_each(|literal| _ = found.add(&[literal]));

        let (mut orders, mut costs) = (Vec::new(), Vec::new());
        while let Some(set) = found.sets.get(costs.len()).cloned() {
            budget.step(|| 0)?;
            let achievers = set.iter().flat_map(|literal| &graph.achievers[literal.index()]).copied();
            let weight = achievers.clone().filter_map(|achiever| weights.get(achiever as usize)).min();
            if !set.iter().any(|&literal| task.initial.holds(literal)) {
                let first: Vec<u32> =
                    achievers.filter(|&achiever| labels.can_be_first(graph, achiever, &set)).collect();
                for earlier in shared_needs(task, graph, &first) {
                    if earlier.len() == 1 || !earlier.iter().any(|&literal| found.indices.contains_key(&[literal][..]))
                    {
                        orders.push((found.add(&earlier), costs.len() as u32));
                    }
                }
            }
            costs.push(weight.copied().unwrap_or(1));
        }
        let mut landmarks = Self {
            members: Lists::default(),
            enables: Lists::grouped(costs.len(), || orders.iter().copied()),
            goals: vec![0; costs.len().div_ceil(64)],
            holding: vec![0; costs.len().div_ceil(64)],
            weights: costs,
        };
        for sets in found.sets.chunks(64) {
            landmarks
                .members
                .push(sets.iter().zip(0..).flat_map(|(set, bit)| set.iter().map(move |&literal| (literal, bit))));
        }
        (0..goals).for_each(|goal| landmarks.goals[goal / 64] |= 1 << (goal % 64));
        Ok(landmarks)
    }

    /// The length of a set of landmarks, as bits.
    pub(crate) fn words(&self) -> usize {
        self.goals.len()
    }

    /// Adds the landmarks that hold in `state` to those that the path to it has `reached`.
    pub(crate) fn progress(&mut self, state: &State, reached: &mut [u64]) {
        for (word, members) in self.holding.iter_mut().zip(self.members.iter()) {
            *word = members.iter().fold(0, |word, &(literal, bit)| word | u64::from(state.holds(literal)) << bit);
        }
        reached.iter_mut().zip(&self.holding).for_each(|(reached, holding)| *reached |= holding);
    }

    /// The weight of the landmarks that are still to be reached, or reached again, after the latest progress.
    pub(crate) fn estimate(&self, reached: &[u64]) -> u32 {
        let has = |bits: &[u64], landmark: usize| bits[landmark / 64] >> (landmark % 64) & 1 == 1;
        let absent = ones(self.holding.iter().map(|word| !word)).take_while(|&landmark| landmark < self.weights.len());
        let due = absent.filter(|&landmark| {
            !has(reached, landmark)
                || has(&self.goals, landmark)
                || self.enables[landmark].iter().any(|&later| !has(reached, later as usize))
        });
        due.fold(0, |sum, landmark| sum.saturating_add(self.weights[landmark]))
    }
}

#[derive(Default)]
struct Found {
    sets: Vec<Literals>,
    indices: FxHashMap<Literals, usize>,
}

impl Found {
    fn add(&mut self, set: &[Literal]) -> usize {
        *self.indices.entry(Literals::from_slice(set)).or_insert_with_key(|set| {
            self.sets.push(set.clone());
            self.sets.len() - 1
        })
    }
}

/// Sets of which each of `achievers` needs a member: single literals, and a few literals of one predicate.
fn shared_needs(task: &Task, graph: &Graph, achievers: &[u32]) -> Vec<Literals> {
    let needs = |achiever: u32| {
        let direct = graph.needs[achiever as usize].iter();
        // A conditional effect needs what its operator does.
        let nested = direct.clone().filter(|&&need| need > graph.goal).filter_map(|&need| {
            match graph.achievers[need as usize] {
                [operator] => Some(&graph.needs[operator as usize]),
                _ => None,
            }
        });
        direct.chain(nested.flatten()).filter(|&&need| need < graph.always).map(|&need| Literal(need))
    };
    let Some((&first, others)) = achievers.split_first() else { return Vec::new() };
    let (common, rest): (Literals, Literals) =
        needs(first).partition(|&literal| others.iter().all(|&other| needs(other).any(|need| need == literal)));
    let named = common.iter().filter(|literal| task.row(literal.atom()).is_some());
    let mut sets: Vec<Literals> = named.map(|&literal| Literals::from_slice(&[literal])).collect();

    let predicate = |literal: Literal| task.row(literal.atom()).filter(|_| literal.value()).map(|row| row[0]);
    let mut predicates: Vec<u32> = rest.into_iter().filter_map(predicate).collect();
    predicates.sort_unstable();
    predicates.dedup();
    sets.extend(predicates.into_iter().filter_map(|wanted| {
        let mut set = Literals::new();
        for &achiever in achievers {
            let mut own =
                needs(achiever).filter(|&need| predicate(need) == Some(wanted) && !common.contains(&need)).peekable();
            own.peek()?;
            set.extend(own);
            set.sort_unstable();
            set.dedup();
            if set.len() > MAX_ALTERNATIVES {
                return None;
            }
        }
        Some(set).filter(|set| !set.iter().any(|&literal| task.initial.holds(literal)))
    }));
    sets
}

/// For each proposition, the literals that every relaxed plan for it needs (Zhu and Givan). Any one relaxed plan for
/// the goal needs all of the goal's, so only the literals of that plan get a bit.
struct Labels {
    candidates: Vec<Literal>,
    /// Each proposition's place among the candidates.
    bits: Vec<Option<u32>>,
    words: usize,
    labels: Vec<u64>,
    /// For each achiever, how many of its needs have no label yet.
    waiting_for: Vec<u32>,
}

impl Labels {
    fn new(task: &Task, relaxation: &Relaxation, budget: &Budget) -> Result<Self, NoPlan> {
        let graph = relaxation.graph();
        let (mut candidates, mut bits) = (Vec::new(), vec![None; graph.propositions()]);
        for &need in relaxation.used().flat_map(|achiever| &graph.needs[achiever]) {
            let fits = candidates.len() < MAX_LABEL_BITS / bits.len();
            if fits && need < graph.always && bits[need as usize].is_none() && !task.initial.holds(Literal(need)) {
                bits[need as usize] = Some(candidates.len() as u32);
                candidates.push(Literal(need));
            }
        }
        let words = candidates.len().div_ceil(64);
        budget.check(size_of::<u64>() * words * bits.len())?;
        let waiting_for = graph.needs.iter().map(|needs| needs.len() as u32).collect();
        let mut labels = Self { candidates, words, labels: vec![u64::MAX; words * bits.len()], bits, waiting_for };
        labels.propagate(graph, &task.initial, budget)?;
        Ok(labels)
    }

    fn propagate(&mut self, graph: &Graph, initial: &State, budget: &Budget) -> Result<(), NoPlan> {
        let words = self.words;
        let [mut is_queued, mut is_known, mut is_counted] = [(); 3].map(|()| vec![false; self.bits.len()]);
        let mut queue = std::collections::VecDeque::new();
        graph.visit_given(initial, |given| {
            self.labels[given as usize * words..][..words].fill(0);
            (is_queued[given as usize], is_known[given as usize]) = (true, true);
            queue.push_back(given as usize);
        });
        let mut union = vec![0; words];
        while let Some(proposition) = queue.pop_front() {
            budget.step(|| 0)?;
            is_queued[proposition] = false;
            let is_new = !std::mem::replace(&mut is_counted[proposition], true);
            for &achiever in &graph.users[proposition] {
                self.waiting_for[achiever as usize] -= u32::from(is_new);
                let needs = &graph.needs[achiever as usize];
                // A need that is in the queue will bring this achiever up again.
                if self.waiting_for[achiever as usize] > 0 || needs.iter().any(|&need| is_queued[need as usize]) {
                    continue;
                }
                union.fill(0);
                for &need in needs {
                    union.iter_mut().zip(self.label(need)).for_each(|(union, label)| *union |= label);
                    self.bits[need as usize].iter().for_each(|&bit| union[bit as usize / 64] |= 1 << (bit % 64));
                }
                for effect in graph.gives[achiever as usize].iter().map(|&effect| effect as usize) {
                    let mut lost = u64::from(!std::mem::replace(&mut is_known[effect], true));
                    for (label, union) in self.labels[effect * words..][..words].iter_mut().zip(&union) {
                        lost |= *label & !union;
                        *label &= union;
                    }
                    if lost != 0 && !std::mem::replace(&mut is_queued[effect], true) {
                        queue.push_back(effect);
                    }
                }
            }
        }
        Ok(())
    }

    fn label(&self, proposition: u32) -> &[u64] {
        &self.labels[proposition as usize * self.words..][..self.words]
    }

    fn of(&self, proposition: u32) -> impl Iterator<Item = Literal> {
        ones(self.label(proposition).iter().copied()).map(|bit| self.candidates[bit])
    }

    /// Whether an achiever can fire before any literal of `set` has held.
    fn can_be_first(&self, graph: &Graph, achiever: u32, set: &[Literal]) -> bool {
        let depends = |need: u32, literal: &Literal| {
            let is_labelled = |bit: u32| self.label(need)[bit as usize / 64] >> (bit % 64) & 1 == 1;
            need == literal.0 || self.bits[literal.index()].is_some_and(is_labelled)
        };
        self.waiting_for[achiever as usize] == 0
            && !graph.needs[achiever as usize].iter().any(|&need| set.iter().any(|literal| depends(need, literal)))
    }
}
