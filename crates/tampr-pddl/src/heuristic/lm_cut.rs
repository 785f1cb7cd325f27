//! The landmark-cut heuristic (Helmert and Domshlak), which is admissible.
//!
//! It is incremental (Pommerening and Helmert): a cut of a state is still a landmark after any operator outside it, so
//! a successor starts from those cuts and needs few of its own.

use super::{Graph, queue::Queue};
use crate::lists::Lists;
use crate::{NoPlan, State, Task, budget::Budget};

const UNREACHED: u64 = u64::MAX;
const NONE: u32 = u32::MAX;

pub(crate) struct LmCut {
    graph: Graph,
    /// For each achiever: before any cut, after the cuts of the parent, and now.
    fresh: Vec<Achiever>,
    inherited: Vec<Achiever>,
    achievers: Vec<Achiever>,
    /// The h^max value of each proposition, under the costs that are left.
    values: Vec<u64>,
    zones: Vec<Zone>,
    /// The propositions whose zone is known.
    zoned: Vec<u32>,
    queue: Queue,
    cut: Vec<u32>,
    /// The parent's cuts, what each cost, and their sum.
    cuts: Lists<u32>,
    cut_costs: Vec<u64>,
    total: u64,
}

#[derive(Clone, Copy)]
struct Achiever {
    cost: u64,
    waiting_for: u32,
    /// The dearest proposition that it needs.
    supporter: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Unknown,
    /// The goal follows from it at no cost.
    Goal,
    /// It can be reached without going through the goal zone.
    Before,
    Beyond,
}

impl LmCut {
    pub(crate) fn new(task: &Task, costs: &[u64]) -> Self {
        let graph = Graph::new(task);
        let fresh = graph.needs.iter().enumerate().map(|(index, needs)| Achiever {
            cost: costs.get(index).copied().unwrap_or(0),
            waiting_for: needs.len() as u32,
            supporter: NONE,
        });
        let fresh: Vec<Achiever> = fresh.collect();
        Self {
            inherited: fresh.clone(),
            achievers: fresh.clone(),
            fresh,
            values: vec![UNREACHED; graph.propositions()],
            zones: vec![Zone::Unknown; graph.propositions()],
            zoned: Vec::new(),
            queue: Queue::with_capacity(graph.propositions()),
            cut: Vec::new(),
            cuts: Lists::default(),
            cut_costs: Vec::new(),
            total: 0,
            graph,
        }
    }

    /// A lower bound on the cost from `state`, if it is no dead end. The state becomes the parent.
    pub(crate) fn of_parent(&mut self, state: &State, budget: &Budget) -> Result<Option<u64>, NoPlan> {
        self.achievers.copy_from_slice(&self.fresh);
        self.cuts.clear();
        self.cut_costs.clear();
        let Some(total) = self.cut_all(state, true, budget)? else { return Ok(None) };
        self.total = total;
        self.inherited.copy_from_slice(&self.fresh);
        for (cut, &cost) in self.cuts.iter().zip(&self.cut_costs) {
            cut.iter().for_each(|&achiever| self.inherited[achiever as usize].cost -= cost);
        }
        Ok(Some(total))
    }

    /// A lower bound on the cost from `state`, to which `operator` leads from the parent.
    pub(crate) fn of_successor(
        &mut self,
        operator: u32,
        state: &State,
        budget: &Budget,
    ) -> Result<Option<u64>, NoPlan> {
        self.achievers.copy_from_slice(&self.inherited);
        let mut kept = self.total;
        if self.inherited[operator as usize].cost != self.fresh[operator as usize].cost {
            for (cut, &cost) in self.cuts.iter().zip(&self.cut_costs).filter(|(cut, _)| cut.contains(&operator)) {
                cut.iter().for_each(|&achiever| self.achievers[achiever as usize].cost += cost);
                kept -= cost;
            }
        }
        Ok(self.cut_all(state, false, budget)?.map(|own| kept + own))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.graph.bytes() + 3 * size_of_val(&self.fresh[..]) + 3 * size_of_val(&self.values[..])
    }

    /// Cuts until the goal costs nothing, and gives the sum of the cuts' costs.
    fn cut_all(&mut self, state: &State, keeps_cuts: bool, budget: &Budget) -> Result<Option<u64>, NoPlan> {
        self.explore(state);
        let mut total = 0;
        while self.values[self.graph.goal as usize] != 0 {
            if self.values[self.graph.goal as usize] == UNREACHED {
                return Ok(None);
            }
            budget.check(0)?;
            self.find_cut();
            let cost = self.cut.iter().map(|&achiever| self.achievers[achiever as usize].cost).fold(u64::MAX, u64::min);
            total += cost;
            if keeps_cuts {
                self.cuts.push(self.cut.iter().copied());
                self.cut_costs.push(cost);
            }
            self.discount(cost);
        }
        Ok(Some(total))
    }

    fn explore(&mut self, state: &State) {
        let Self { graph, queue, .. } = self;
        let (achievers, values) = (&mut self.achievers[..], &mut self.values[..]);
        values.fill(UNREACHED);
        queue.clear();
        graph.visit_given(state, |proposition| offer(values, queue, &[proposition], 0));
        while let Some((value, proposition)) = queue.pop() {
            if value != values[proposition as usize] {
                continue;
            }
            for &index in &graph.users[proposition as usize] {
                let achiever = &mut achievers[index as usize];
                achiever.waiting_for -= 1;
                if achiever.waiting_for == 0 {
                    achiever.supporter = proposition;
                    offer(values, queue, &graph.gives[index as usize], value + achiever.cost);
                }
            }
        }
    }

    /// Makes the cut's achievers cheaper, and brings the values up to date.
    fn discount(&mut self, cost: u64) {
        let Self { graph, queue, .. } = self;
        let (achievers, values) = (&mut self.achievers[..], &mut self.values[..]);
        queue.clear();
        let resupport = |index: u32, achiever: &mut Achiever, values: &mut [u64], queue: &mut Queue| {
            let mut dearest = (values[achiever.supporter as usize], achiever.supporter);
            for &need in &graph.needs[index as usize] {
                if values[need as usize] > dearest.0 {
                    dearest = (values[need as usize], need);
                }
            }
            achiever.supporter = dearest.1;
            offer(values, queue, &graph.gives[index as usize], dearest.0 + achiever.cost);
        };
        for &index in &self.cut {
            achievers[index as usize].cost -= cost;
            resupport(index, &mut achievers[index as usize], values, queue);
        }
        while let Some((value, proposition)) = queue.pop() {
            if value != values[proposition as usize] {
                continue;
            }
            for &index in &graph.users[proposition as usize] {
                if achievers[index as usize].supporter == proposition {
                    resupport(index, &mut achievers[index as usize], values, queue);
                }
            }
        }
    }

    /// Finds the achievers that lead into the goal zone from before it.
    fn find_cut(&mut self) {
        self.cut.clear();
        self.mark(self.graph.goal, Zone::Goal);
        let mut next = 0;
        while let Some(&proposition) = self.zoned.get(next) {
            next += 1;
            for &index in &self.graph.achievers[proposition as usize] {
                let Achiever { cost, supporter, .. } = self.achievers[index as usize];
                if supporter == NONE || self.zones[supporter as usize] == Zone::Goal {
                } else if cost == 0 {
                    let supporter = self.narrowest_supporter(index);
                    self.achievers[index as usize].supporter = supporter;
                    if std::mem::replace(&mut self.zones[supporter as usize], Zone::Goal) != Zone::Goal {
                        self.zoned.push(supporter);
                    }
                } else {
                    self.cut.push(index);
                }
            }
        }
        let mut cut = std::mem::take(&mut self.cut);
        cut.retain(|&index| self.is_before(self.achievers[index as usize].supporter));
        cut.sort_unstable();
        cut.dedup();
        self.cut = cut;
        self.zoned.drain(..).for_each(|proposition| self.zones[proposition as usize] = Zone::Unknown);
    }

    /// Among an achiever's dearest needs, one that adds little to the goal zone, since small cuts leave more cost for
    /// later ones (Lauer and Fickert).
    fn narrowest_supporter(&self, index: u32) -> u32 {
        let supporter = self.achievers[index as usize].supporter;
        let needs = self.graph.needs[index as usize].iter().copied();
        let tied = needs.filter(|&need| self.values[need as usize] == self.values[supporter as usize]);
        if tied.clone().nth(1).is_none() {
            return supporter;
        }
        let growth = |&need: &u32| {
            let achievers = &self.graph.achievers[need as usize];
            let free = achievers.iter().filter(|&&achiever| self.achievers[achiever as usize].cost == 0).count();
            (self.zones[need as usize] != Zone::Goal, free, achievers.len())
        };
        tied.min_by_key(growth).unwrap_or(supporter)
    }

    /// Whether a proposition can be reached without going through the goal zone. One that is cheaper than the goal
    /// can, so a short search backwards does the work of exploring the whole graph from the state.
    fn is_before(&mut self, proposition: u32) -> bool {
        let limit = self.values[self.graph.goal as usize];
        if self.values[proposition as usize] < limit {
            return true;
        } else if self.zones[proposition as usize] != Zone::Unknown {
            return self.zones[proposition as usize] == Zone::Before;
        }
        let start = self.zoned.len();
        self.mark(proposition, Zone::Beyond);
        let mut next = start;
        while let Some(&later) = self.zoned.get(next) {
            next += 1;
            for &index in &self.graph.achievers[later as usize] {
                let earlier = self.achievers[index as usize].supporter as usize;
                let Some(&zone) = self.zones.get(earlier) else { continue };
                if zone == Zone::Before || self.values[earlier] < limit {
                    self.zoned.drain(start..).for_each(|visited| self.zones[visited as usize] = Zone::Unknown);
                    self.mark(proposition, Zone::Before);
                    return true;
                } else if zone == Zone::Unknown {
                    self.zones[earlier] = Zone::Beyond;
                    self.zoned.push(earlier as u32);
                }
            }
        }
        false
    }

    fn mark(&mut self, proposition: u32, zone: Zone) {
        self.zones[proposition as usize] = zone;
        self.zoned.push(proposition);
    }
}

#[inline]
fn offer(values: &mut [u64], queue: &mut Queue, propositions: &[u32], value: u64) {
    for &proposition in propositions {
        if value < values[proposition as usize] {
            values[proposition as usize] = value;
            queue.push(value, proposition);
        }
    }
}
