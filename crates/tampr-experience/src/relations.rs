//! A state as a graph of Kim and Shimanuki's predicates, for a guide's Q-function.
//!
//! The predicates are read off the candidates, which the search keeps up to date anyway. So they cost next to nothing, and
//! only the bodies that matter are nodes.

use std::collections::BTreeMap;

use tampr_actions::{Aim, CollisionWorld, Destination, GroundAction, SweptPath};
use tampr_planner::{SearchState, crosses};
use tampr_scene::{Atom, Rig};

use crate::guide::Relations;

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

/// The graph of a state, with an action for each of its options.
pub(crate) fn of(world: &CollisionWorld, state: &SearchState, options: &[(GroundAction, f64)]) -> Relations {
    let mut edges: BTreeMap<[Node; 2], [f32; 12]> = BTreeMap::new();
    let mut relate = |relation: Relation, [from, to]: [Node; 2]| {
        edges.entry([from, to]).or_default()[2 * relation as usize] = 1.0;
        edges.entry([to, from]).or_default()[2 * relation as usize + 1] = 1.0;
    };
    state.pending().for_each(|ground| relate(Relation::IsGoal, operands(ground.aim)));
    for &(atom, _) in world.goals.iter().filter(|(atom, _)| state.snapshot.holds(world.scene, *atom)) {
        if let Atom::In { body, region } = atom {
            relate(Relation::InRegion, operands(Aim::put(body, Destination::Region(region))));
        }
    }
    state.snapshot.supports.iter().for_each(|stack| relate(Relation::InRegion, stack.map(Node::Body)));
    let blockers = |path: &SweptPath| Vec::from_iter(path.blockers.iter().copied().map(Node::Body));
    for candidate in &state.candidates {
        let ends @ [subject, _] = operands(candidate.ground.aim);
        candidate.fetching().flat_map(blockers).for_each(|it| relate(Relation::OccludesPre, [it, subject]));
        candidate.delivering().flat_map(blockers).for_each(|it| relate(Relation::OccludesManip, [it, subject]));
        if candidate.delivering().all(|path| path.blockers.is_empty()) {
            relate(Relation::ManipFree, ends);
        }
    }
    for later in state.candidates.iter().filter(|later| later.ground.aim.is_delivery()) {
        let others = state
            .candidates
            .iter()
            .filter(|it| it.ground.aim.body().is_some_and(|it| Some(it) != later.ground.aim.body()));
        for earlier in others.filter(|it| later.target.as_ref().is_some_and(|(_, end)| crosses(world, it.paths(), end)))
        {
            relate(Relation::ShutsOut, [later, earlier].map(|it| operands(it.ground.aim)[0]));
        }
    }

    let (mut graph, mut numbers) = (Relations::default(), BTreeMap::new());
    let mut number = |graph: &mut Relations, node: Node| {
        *numbers.entry(node).or_insert_with(|| graph.add_node(describe(world.scene.rig(), state, node)))
    };
    for (ends, features) in edges {
        let ends = ends.map(|node| number(&mut graph, node));
        graph.add_edge(ends, features);
    }
    let least = options.iter().map(|(_, estimate)| *estimate).fold(f64::INFINITY, f64::min);
    for &(GroundAction { aim, .. }, estimate) in options {
        let ends = operands(aim).map(|node| number(&mut graph, node));
        graph.add_action(ends, [(estimate - least).min(3.0) as f32, aim.is_delivery().into()]);
    }
    graph
}

/// The unary predicates, and how far a body is from the tool.
fn describe(rig: &Rig, state: &SearchState, node: Node) -> [f32; 7] {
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
    let is_own = |ground: &GroundAction| ground.aim.body() == Some(body);
    let candidate = state.candidates.iter().find(|candidate| is_own(&candidate.ground));
    let is_pre_free = candidate.is_some_and(|it| it.fetching().all(|path| path.blockers.is_empty()));
    let tool = rig.tool_pose(state.snapshot.standoff()).translation.vector;
    let distance = state.snapshot.poses.get(body).map_or(0.0, |pose| (pose.translation.vector - tool).norm());
    let distance = (distance / rig.range.radius).ln_1p() as f32;
    [
        1.0,
        0.0,
        0.0,
        state.pending().any(|it| is_own(&it)).into(),
        candidate.is_some().into(),
        is_pre_free.into(),
        distance,
    ]
}

fn operands(aim: Aim) -> [Node; 2] {
    let target = match (aim.destination(), aim) {
        (Some(Destination::Body(below)), _) => Node::Body(below),
        (Some(destination), _) => Node::Place(destination),
        (None, Aim::Make(Atom::RobotIn { region }, _)) => Node::Place(Destination::Region(region)),
        _ => Node::Robot,
    };
    [aim.body().map_or(Node::Robot, Node::Body), target]
}
