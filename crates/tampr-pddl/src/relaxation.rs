//! The FF heuristic, extended to notice goals that hold now but must be undone on the way.

use std::{cmp::Reverse, collections::BinaryHeap};

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use crate::task::{Condition, Literal};
use crate::{State, Task};

const UNREACHED: u32 = u32::MAX;

/// Finds plans for a task in which a literal, once true, stays true.
///
/// Their length is not admissible. If there is no such plan, the task has no plan from that state.
pub struct Relaxation<'a> {
    task: &'a Task,
    /// An AND/OR graph. It starts with one node per literal, then one per operator.
    nodes: Vec<Node>,
    literals: usize,
    goal: usize,
    queue: BinaryHeap<Reverse<(u32, usize)>>,
}

/// A plan for the relaxed task.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RelaxedPlan {
    /// Indices into the task's operators, each at most once.
    pub operators: Vec<usize>,
    /// The additive heuristic, which counts an operator once for each use. It tells apart states that tie on length.
    pub additive_cost: u32,
}

#[derive(Clone, Default)]
struct Node {
    needs_all: bool,
    inputs: SmallVec<[usize; 4]>,
    outputs: SmallVec<[usize; 4]>,
    cost: u32,
    waiting_for: usize,
    /// The input that reached an OR node first. A literal of the state has none.
    support: Option<usize>,
}

impl<'a> Relaxation<'a> {
    /// Prepares the heuristic for `task`.
    pub fn new(task: &'a Task) -> Self {
        let literals = 2 * task.initial.0.len();
        let mut nodes = vec![Node::default(); literals];
        nodes.resize(literals + task.operators.len(), Node { needs_all: true, ..Node::default() });
        let mut graph = Self { task, nodes, literals, goal: 0, queue: BinaryHeap::new() };
        for (index, operator) in task.operators.iter().enumerate() {
            let (precondition, node) = (graph.add_condition(&operator.precondition), literals + index);
            graph.connect(precondition, node);
            for (condition, literal) in &operator.effects {
                let trigger = if matches!(condition, Condition::Constant(true)) {
                    node
                } else {
                    let condition = graph.add_condition(condition);
                    graph.add_node(true, &[node, condition])
                };
                graph.connect(trigger, literal.0);
            }
        }
        graph.goal = graph.add_condition(&task.goal);
        graph
    }

    /// A relaxed plan from `state`. Where it undoes a goal that holds already, it achieves that goal again.
    pub fn plan(&mut self, state: &State) -> Option<RelaxedPlan> {
        self.propagate(state);
        let additive_cost = Some(self.nodes[self.goal].cost).filter(|&cost| cost != UNREACHED)?;
        let mut plan = RelaxedPlan { operators: Vec::new(), additive_cost };
        let mut used = FixedBitSet::with_capacity(self.nodes.len());
        self.extract(self.goal, &mut used, &mut plan.operators);

        let mut standing = Vec::new();
        self.standing_goals(self.goal, &mut standing);
        let is_undone =
            |goal: Literal, used: &FixedBitSet| self.nodes[goal.negated().0].inputs.iter().any(|&n| used[n]);
        while let Some(index) = standing.iter().position(|&goal| is_undone(goal, &used)) {
            let achievers = self.nodes[standing.swap_remove(index).0].inputs.iter().copied();
            let reached = achievers.filter(|&node| self.nodes[node].cost != UNREACHED);
            if let Some(achiever) = reached.min_by_key(|&node| self.nodes[node].cost) {
                plan.additive_cost = add(plan.additive_cost, self.nodes[achiever].cost);
                self.extract(achiever, &mut used, &mut plan.operators);
            }
        }
        Some(plan)
    }

    fn add_condition(&mut self, condition: &Condition) -> usize {
        match condition {
            Condition::Constant(value) => self.add_node(*value, &[]),
            Condition::Literal(literal) => literal.0,
            Condition::All(parts) | Condition::Any(parts) => {
                let inputs: Vec<usize> = parts.iter().map(|part| self.add_condition(part)).collect();
                self.add_node(matches!(condition, Condition::All(_)), &inputs)
            }
        }
    }

    fn add_node(&mut self, needs_all: bool, inputs: &[usize]) -> usize {
        let node = self.nodes.len();
        self.nodes.push(Node { needs_all, ..Node::default() });
        inputs.iter().for_each(|&input| self.connect(input, node));
        node
    }

    fn connect(&mut self, input: usize, output: usize) {
        self.nodes[input].outputs.push(output);
        self.nodes[output].inputs.push(input);
    }

    fn operator_at(&self, node: usize) -> Option<usize> {
        node.checked_sub(self.literals).filter(|&operator| operator < self.task.operators.len())
    }

    /// Gives every node its additive cost, cheapest first.
    fn propagate(&mut self, state: &State) {
        for (index, node) in self.nodes.iter_mut().enumerate() {
            let is_given = index < self.literals && Literal::new(index / 2, state.0[index / 2]).0 == index;
            node.waiting_for = if node.needs_all { node.inputs.len() } else { usize::from(!is_given) };
            node.support = None;
            node.cost = if node.waiting_for == 0 { 0 } else { UNREACHED };
            if node.waiting_for == 0 && !node.outputs.is_empty() {
                self.queue.push(Reverse((0, index)));
            }
        }
        while let Some(Reverse((cost, input))) = self.queue.pop() {
            for position in 0..self.nodes[input].outputs.len() {
                let output = self.nodes[input].outputs[position];
                let waiting_for = &mut self.nodes[output].waiting_for;
                let is_ready = *waiting_for == 1;
                *waiting_for = waiting_for.saturating_sub(1);
                if is_ready {
                    let own = u32::from(self.operator_at(output).is_some());
                    let node = &self.nodes[output];
                    let total = || node.inputs.iter().fold(own, |sum, &input| add(sum, self.nodes[input].cost));
                    let cost = if node.needs_all { total() } else { cost };
                    (self.nodes[output].cost, self.nodes[output].support) = (cost, Some(input));
                    self.queue.push(Reverse((cost, output)));
                }
            }
        }
    }

    fn supports(&self, node: usize) -> &[usize] {
        let node = &self.nodes[node];
        if node.needs_all { &node.inputs } else { node.support.as_slice() }
    }

    fn extract(&self, root: usize, used: &mut FixedBitSet, operators: &mut Vec<usize>) {
        let mut open = vec![root];
        while let Some(node) = open.pop() {
            if !used.put(node) {
                operators.extend(self.operator_at(node));
                open.extend(self.supports(node).iter().rev());
            }
        }
    }

    /// The literals of the goal's cheapest branch that hold already.
    fn standing_goals(&self, node: usize, standing: &mut Vec<Literal>) {
        if node >= self.literals {
            self.supports(node).iter().for_each(|&input| self.standing_goals(input, standing));
        } else if self.nodes[node].cost == 0 {
            standing.push(Literal(node));
        }
    }
}

fn add(left: u32, right: u32) -> u32 {
    left.saturating_add(right).min(UNREACHED - 1)
}
