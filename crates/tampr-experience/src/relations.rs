//! A choice as a graph, for a guide's Q-function.
//!
//! Every atom is an edge between two nodes, and every action is described by the atoms that its operator declares, so a
//! user's own is like any other. Kim and Shimanuki's predicates about what is in the way are read off the candidates, which
//! the search keeps up to date anyway. Only the bodies that matter are nodes.

use rustc_hash::FxHashMap;
use tampr_actions::{Aim, Destination, GroundAction, Operator, SweptPath};
use tampr_learning::networks::Graph;
use tampr_planner::{Choice, SearchState, crosses};
use tampr_scene::{Atom, Scene};

pub(crate) const NODE: usize = 8;
pub(crate) const EDGE: usize = 2 * (Relation::ShutsOut as usize + 1);
pub(crate) const ACTION: usize = 11;

pub(crate) type Relations = Graph<NODE, EDGE, ACTION>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Body(usize),
    /// Any destination but a body.
    Place(Destination),
    Robot,
    Fact(usize),
}

/// Each is a feature of the edge from its first node to its second, and another of the edge back.
#[derive(Clone, Copy)]
enum Relation {
    Holds,
    /// The goal wants the opposite of what holds.
    IsUnmet,
    IsMet,
    /// One of the user's actions needs something of the first, and sets the second.
    Enables,
    OccludesPre,
    OccludesManip,
    /// The first's target would occlude the second.
    ShutsOut,
}

#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
    edges: Vec<([u32; 2], [f32; EDGE])>,
    numbers: FxHashMap<Node, u32>,
    edge_numbers: FxHashMap<[u32; 2], usize>,
}

/// The graph of a choice, with an action for each of its options.
pub(crate) fn of(choice: &Choice) -> Relations {
    let (world, scene, mut builder) = (choice.world, choice.world.scene, Builder::default());
    // In a state, only the bodies on offer count, so the work does not grow with the goal.
    let is_near = |atom: Atom| {
        let is_offered = |body: usize| choice.options.iter().any(|option| option.0.aim.body() == Some(body));
        choice.state.is_none() || atom.subject().is_some_and(is_offered)
    };
    for (index, &(atom, wanted)) in world.literals.iter().enumerate().filter(|(_, it)| is_near(it.0)) {
        let holds = (choice.holds)(atom);
        let goal =
            (index < world.goals.len()).then_some([Relation::IsUnmet, Relation::IsMet][usize::from(holds == wanted)]);
        goal.into_iter().chain(holds.then_some(Relation::Holds)).for_each(|it| builder.relate(it, ends(scene, atom)));
    }
    match choice.state {
        Some(state) => builder.add_candidates(choice, state),
        None => builder.add_rules(scene),
    }
    let operands = choice.options.iter().map(|&(ground, operator, _)| operands(scene, ground.aim, operator));
    let operands = Vec::from_iter(operands.map(|ends| ends.map(|node| builder.number(node))));

    let mut graph = Relations::default();
    builder.nodes.iter().for_each(|&node| _ = graph.add_node(describe(choice, node)));
    builder.edges.into_iter().for_each(|(ends, features)| graph.add_edge(ends, features));
    operands.into_iter().enumerate().for_each(|(rank, ends)| graph.add_action(ends, declared(choice, rank)));
    graph
}

impl Builder {
    fn number(&mut self, node: Node) -> u32 {
        *self.numbers.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        })
    }

    fn relate(&mut self, relation: Relation, ends: [Node; 2]) {
        let [from, to] = ends.map(|node| self.number(node));
        for (is_back, ends) in [[from, to], [to, from]].into_iter().enumerate() {
            let edge = *self.edge_numbers.entry(ends).or_insert_with(|| {
                self.edges.push((ends, [0.0; EDGE]));
                self.edges.len() - 1
            });
            self.edges[edge].1[2 * relation as usize + is_back] = 1.0;
        }
    }

    fn add_rules(&mut self, scene: &Scene) {
        for rule in &scene.rules {
            for node in rule.precondition.literals().into_iter().flat_map(|(atom, _)| ends(scene, atom)) {
                rule.effects.iter().for_each(|effect| self.relate(Relation::Enables, [node, Node::Fact(effect.0)]));
            }
        }
    }

    fn add_candidates(&mut self, choice: &Choice, state: &SearchState) {
        let subject = |ground: GroundAction| ground.aim.handled(choice.world.scene).map_or(Node::Robot, Node::Body);
        let blockers = |path: &SweptPath| Vec::from_iter(path.blockers.iter().copied().map(Node::Body));
        for candidate in &state.candidates {
            let own = subject(candidate.ground);
            candidate.fetching().flat_map(blockers).for_each(|it| self.relate(Relation::OccludesPre, [it, own]));
            candidate.delivering().flat_map(blockers).for_each(|it| self.relate(Relation::OccludesManip, [it, own]));
            let Some((_, end)) = candidate.target.as_ref().filter(|_| candidate.ground.aim.is_delivery()) else {
                continue;
            };
            let others = state.candidates.iter().filter(|it| subject(it.ground) != own);
            let shut_out = others.filter(|it| crosses(choice.world, it.paths(), end));
            shut_out.for_each(|it| self.relate(Relation::ShutsOut, [own, subject(it.ground)]));
        }
        // No sample is needed to tell that one body stands where another is to go, or on top of it.
        for (ground, ..) in &choice.options {
            let Some((body, destination)) = ground.aim.body().zip(ground.aim.destination()) else { continue };
            for other in choice.options.iter().filter_map(|it| it.0.aim.body()).filter(|&other| other != body) {
                if Aim::put(other, destination).delivered().is_some_and(choice.holds) {
                    self.relate(Relation::OccludesManip, [other, body].map(Node::Body));
                }
                if state.snapshot.supports.contains(&[other, body]) {
                    self.relate(Relation::OccludesPre, [other, body].map(Node::Body));
                }
            }
        }
    }
}

/// A node's kind, its unary predicates, and how far a body is from the tool.
fn describe(choice: &Choice, node: Node) -> [f32; NODE] {
    let (mut features, rig) = ([0.0; NODE], choice.world.scene.rig());
    let (kind, atom) = match node {
        Node::Body(body) => (0, (body < choice.world.scene.movable_count).then_some(Atom::Holding { body })),
        Node::Place(Destination::Aside) => (1, None),
        Node::Place(_) => (2, None),
        Node::Robot => (3, Some(Atom::HandEmpty)),
        Node::Fact(fact) => (4, Some(Atom::Fact(fact))),
    };
    (features[kind], features[5]) = (1.0, atom.is_some_and(choice.holds).into());
    if let (Node::Body(body), Some(state)) = (node, choice.state) {
        let tool = rig.tool_pose(state.snapshot.standoff()).translation.vector;
        let distance = state.snapshot.poses.get(body).map_or(0.0, |pose| (pose.translation.vector - tool).norm());
        features[6] = state.candidates.iter().any(|it| it.ground.aim.body() == Some(body)).into();
        features[7] = (distance / (distance + rig.range.radius)) as f32;
    }
    features
}

/// What the operator of an option says that it does.
fn declared(choice: &Choice, rank: usize) -> [f32; ACTION] {
    let (world, (ground, operator, is_helpful)) = (choice.world, choice.options[rank]);
    let (goals, conditions) = world.literals.split_at(world.goals.len());
    let changes = || operator.effects.iter().filter(|effect| (choice.holds)(effect.atom) != effect.value);
    let sets = |literals: &[(Atom, bool)], is_wanted: bool| {
        changes().any(|effect| literals.contains(&(effect.atom, effect.value == is_wanted)))
    };
    let is_lifted = |atom: Atom| atom.subject() == operator.lifts && Aim::Make(atom, true).is_delivery();
    let lifts =
        |literals: &[(Atom, bool)]| literals.iter().any(|&(it, wanted)| wanted && is_lifted(it) && (choice.holds)(it));
    let flags = [
        sets(goals, true),
        sets(goals, false) || lifts(goals),
        sets(conditions, true),
        sets(conditions, false) || lifts(conditions),
        operator.lifts.is_some(),
        operator.moves_robot,
        operator.begins_with.is_some(),
        ground.aim.is_delivery(),
        is_helpful,
        choice.state.is_some(),
        choice.state.is_some() && rank == 0,
    ];
    flags.map(f32::from)
}

/// The two nodes that an action is most about.
fn operands(scene: &Scene, aim: Aim, operator: &Operator) -> [Node; 2] {
    match aim {
        Aim::Make(atom, _) => ends(scene, atom),
        Aim::Park(body) => [Node::Body(body), Node::Place(Destination::Aside)],
        Aim::Rule(_) => {
            let atoms = [operator.precondition.required().next(), operator.effects.first().map(|effect| effect.atom)];
            atoms.map(|atom| atom.map_or(Node::Robot, |atom| ends(scene, atom)[0]))
        }
    }
}

fn ends(scene: &Scene, atom: Atom) -> [Node; 2] {
    let subject = atom.subject().map_or(Node::Robot, Node::Body);
    match atom {
        Atom::Fact(fact) => [Node::Fact(fact); 2],
        Atom::On { body, below: other } | Atom::RestsOn { body, below: other } | Atom::Touches { body, other } => {
            [body, other].map(Node::Body)
        }
        Atom::In { region, .. } | Atom::RobotIn { region } => [subject, Node::Place(Destination::Region(region))],
        Atom::At { pose, .. } | Atom::HeldAt { pose, .. } | Atom::ToolAt { pose } => {
            [subject, Node::Place(Destination::Pose(pose))]
        }
        Atom::Closed { joint } | Atom::Open { joint } | Atom::JointAt { joint, .. } => {
            [Node::Body(scene.joints[joint].body); 2]
        }
        Atom::Up { .. } => [subject; 2],
        Atom::Holding { .. } | Atom::RobotAt { .. } | Atom::HandEmpty => [subject, Node::Robot],
    }
}
