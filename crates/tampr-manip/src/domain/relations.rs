//! A state as a graph of Kim and Shimanuki's predicates, for a guide's Q-function.
//!
//! The predicates are read off the witnesses, which the search keeps up to date anyway. So they cost next to nothing, and
//! only the bodies that matter are nodes.

use std::collections::BTreeMap;

use rand::RngExt;
use tampr_search::Sampler;

use super::{Manipulation, State};
use crate::experience::guide::Relations;
use crate::scene::Atom;
use crate::witness::{Destination, Passage, Task};

/// A guide moves an estimate by less than this. A move counts 2, so it only reorders tasks that look about as good.
const SWAY: f64 = 0.5;
/// While a guide is being taught, estimates are shaken by this much, so that other orders get tried.
const SHAKE: f64 = 0.2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    Body(usize),
    /// Any destination but a body.
    Place(Destination),
    Robot,
}

/// Each is a feature of the edge from its first node to its second, and another of the edge back.
#[derive(Clone, Copy)]
enum Relation {
    InRegion,
    IsGoal,
    ManipFree,
    OccludesPre,
    OccludesManip,
    /// The first's target would occlude the second.
    ShutsOut,
}

impl Manipulation<'_> {
    /// Lets the guide, if there is one, reorder a state's options.
    pub(super) fn advise(&self, state: &mut State, options: &mut [(Task, f64)], sampler: &mut Sampler) {
        let guide = self.world.experience.and_then(|it| it.guide.as_ref()).filter(|_| sampler.effort == 1);
        let (ranking, is_studied) = (guide.and_then(|guide| guide.ranking.as_ref()), self.world.notes.is_some());
        if options.len() < 2 || ranking.is_none() && !is_studied {
            return;
        }
        let relations = self.relations(state, options);
        if let Some(ranking) = ranking {
            let values = ranking.values(&relations);
            let best = values.iter().copied().fold(f32::MIN, f32::max);
            let odds: Vec<f64> = values.iter().map(|value| f64::from(value - best).exp()).collect();
            let total: f64 = odds.iter().sum();
            // The softmax, counted from its greatest. A value that is not a number changes nothing.
            for ((_, estimate), odds) in options.iter_mut().zip(odds).filter(|_| total.is_finite()) {
                *estimate += SWAY * (1.0 - odds) / total;
            }
        }
        if is_studied {
            options.iter_mut().for_each(|(_, estimate)| *estimate += SHAKE * sampler.rng.random::<f64>());
            state.offer = Some((relations, options.iter().map(|(task, _)| *task).collect()).into());
        }
    }

    fn relations(&self, state: &State, options: &[(Task, f64)]) -> Relations {
        let snapshot = state.moment.snapshot(self.world.scene);
        let mut edges: BTreeMap<[Node; 2], [f32; 12]> = BTreeMap::new();
        let mut relate = |relation: Relation, [from, to]: [Node; 2]| {
            edges.entry([from, to]).or_default()[2 * relation as usize] = 1.0;
            edges.entry([to, from]).or_default()[2 * relation as usize + 1] = 1.0;
        };
        state.pending.iter().for_each(|&task| relate(Relation::IsGoal, operands(task)));
        for &(atom, _) in self.world.goals.iter().filter(|(atom, _)| snapshot.holds(*atom)) {
            if let Atom::In { body, region } = atom {
                relate(Relation::InRegion, operands(Task::Put(body, Destination::Region(region))));
            }
        }
        state.moment.stacks.iter().for_each(|stack| relate(Relation::InRegion, stack.map(Node::Body)));
        let blockers = |passage: &Passage| Vec::from_iter(passage.blockers.iter().copied().map(Node::Body));
        for witness in &state.witnesses {
            let ends @ [subject, _] = operands(witness.task);
            witness.fetching().flat_map(blockers).for_each(|it| relate(Relation::OccludesPre, [it, subject]));
            witness.delivering().flat_map(blockers).for_each(|it| relate(Relation::OccludesManip, [it, subject]));
            if witness.delivering().all(|passage| passage.blockers.is_empty()) {
                relate(Relation::ManipFree, ends);
            }
        }
        state.orders.iter().for_each(|it| relate(Relation::ShutsOut, [it.later, it.earlier].map(|it| operands(it)[0])));

        let (mut graph, mut numbers) = (Relations::default(), BTreeMap::new());
        let mut number = |graph: &mut Relations, node: Node| {
            *numbers.entry(node).or_insert_with(|| graph.add_node(self.describe(state, node)))
        };
        for (ends, features) in edges {
            let ends = ends.map(|node| number(&mut graph, node));
            graph.add_edge(ends, features);
        }
        let least = options.iter().map(|(_, estimate)| *estimate).fold(f64::INFINITY, f64::min);
        for &(task, estimate) in options {
            let ends = operands(task).map(|node| number(&mut graph, node));
            graph.add_action(ends, [(estimate - least).min(3.0) as f32, task.is_delivery().into()]);
        }
        graph
    }

    /// The unary predicates, and how far a body is from the tool.
    fn describe(&self, state: &State, node: Node) -> [f32; 7] {
        let Node::Body(body) = node else {
            return [
                0.0,
                (node == Node::Place(Destination::Aside)).into(),
                (node == Node::Robot).into(),
                0.0,
                0.0,
                0.0,
                0.0,
            ];
        };
        let (rig, is_own) = (&self.world.scene.rig, |task: &Task| task.body() == Some(body));
        let witness = state.witnesses.iter().find(|witness| is_own(&witness.task));
        let is_pre_free = witness.is_some_and(|it| it.fetching().all(|passage| passage.blockers.is_empty()));
        let tool = rig.tool_pose(state.moment.standoff()).translation.vector;
        let distance = state.moment.poses.get(body).map_or(0.0, |pose| (pose.translation.vector - tool).norm());
        let distance = (distance / rig.range.radius).ln_1p() as f32;
        [1.0, 0.0, 0.0, state.pending.iter().any(is_own).into(), witness.is_some().into(), is_pre_free.into(), distance]
    }
}

fn operands(task: Task) -> [Node; 2] {
    let target = match task {
        Task::Put(_, Destination::Body(below)) => Node::Body(below),
        Task::Put(_, destination) => Node::Place(destination),
        Task::Enter(region) | Task::Leave(region) => Node::Place(Destination::Region(region)),
        _ => Node::Robot,
    };
    [task.body().map_or(Node::Robot, Node::Body), target]
}
