//! Which deliveries the goal leaves a choice of.
//!
//! A *vacancy* is a part of the goal that any of several bodies can fill, as in "each slot has some part in it". A relaxed
//! plan would fill them all with one body, so bodies are matched to them first.

use indexmap::IndexSet;
use pathfinding::prelude::{Matrix, kuhn_munkres_min};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tampr_actions::{Aim, CollisionWorld, GroundAction};
use tampr_robot::math::Vector;
use tampr_scene::{Atom, Formula, Scene};

use super::Repertoire;
use crate::SearchState;

/// What it costs to fill a vacancy with a body: nothing if that is there, and else more the less is known of a way.
const SAMPLED: i64 = 1 << 10;
const UNTRIED: i64 = 2 * SAMPLED;
const DOUBTFUL: i64 = SAMPLED << 16;
const UNFIT: i64 = DOUBTFUL << 16;

pub(crate) struct Choices {
    /// For each vacancy, the atoms that would fill it and the delivery for each of those.
    fillings: Vec<Vec<(Atom, GroundAction)>>,
    bodies: IndexSet<usize, FxBuildHasher>,
    /// The deliveries that other parts of the goal ask for, and those of them that have no alternative.
    asked: FxHashSet<GroundAction>,
    required: FxHashSet<GroundAction>,
    /// For each delivery that the goal offers as one choice of several, the index of those in `options`.
    choices: FxHashMap<GroundAction, usize>,
    options: Vec<Vec<GroundAction>>,
}

impl Choices {
    pub(crate) fn new(world: &CollisionWorld, repertoire: &Repertoire) -> Self {
        let achiever = |(atom, value)| repertoire.serving(Aim::Make(atom, value)).first().map(|entry| entry.ground);
        let deliveries = |part: &Formula| {
            let actions = part.literals().into_iter().filter_map(|it| Some((it.0, achiever(it)?)));
            Vec::from_iter(actions.filter(|(_, ground)| ground.aim.is_delivery()))
        };
        let (mut fillings, mut asked) = (Vec::new(), FxHashSet::default());
        let (mut choices, mut options) = (FxHashMap::default(), Vec::new());
        for part in world.goal.conjuncts() {
            let ways = deliveries(part);
            if matches!(part, Formula::Or(_)) {
                choices.extend(ways.iter().map(|&(_, ground)| (ground, options.len())));
                options.push(Vec::from_iter(ways.iter().map(|&(_, ground)| ground)));
            }
            match part {
                Formula::Or(options)
                    if options.iter().all(|option| deliveries(option).len() <= 1)
                        && ways.iter().any(|(_, ground)| ground.aim.body() != ways[0].1.aim.body()) =>
                {
                    fillings.push(ways)
                }
                _ => asked.extend(ways.into_iter().map(|(_, ground)| ground)),
            }
        }
        let required = world.goal.required().filter_map(|atom| achiever((atom, true)));
        let required = required.filter(|ground| ground.aim.is_delivery()).collect();
        let bodies = fillings.iter().flatten().filter_map(|(_, ground)| ground.aim.body()).collect();
        Self { fillings, bodies, asked, required, choices, options }
    }

    /// The other deliveries that the goal offers in place of one.
    pub(crate) fn alternatives(&self, ground: GroundAction) -> impl Iterator<Item = &GroundAction> {
        let options = self.choices.get(&ground).filter(|_| !self.is_required(&ground)).map(|&it| &self.options[it]);
        options.into_iter().flatten().filter(move |other| **other != ground)
    }

    pub(crate) fn is_required(&self, ground: &GroundAction) -> bool {
        self.required.contains(ground)
    }

    /// The deliveries that the best matching has no use for. It uses the `doubtful` ones only where it must.
    pub(crate) fn unmatched(
        &self,
        scene: &Scene,
        state: &SearchState,
        robot: Vector,
        doubtful: &[GroundAction],
    ) -> Vec<GroundAction> {
        let Choices { fillings, bodies, asked, .. } = self;
        if fillings.len() < 2 {
            return Vec::new();
        }
        let wanted_elsewhere = FxHashSet::from_iter(asked.iter().filter_map(|ground| ground.aim.body()));
        let sampled = FxHashSet::from_iter(state.candidates.iter().map(|candidate| candidate.ground));
        let cost = |atom: Atom, ground: GroundAction, body: usize| match () {
            () if asked.contains(&ground) => 0,
            () if wanted_elsewhere.contains(&body) => DOUBTFUL,
            () if state.snapshot.holds(scene, atom) => 0,
            () if doubtful.contains(&ground) || doubtful.iter().any(|it| it.aim == Aim::hold(body)) => DOUBTFUL,
            () if sampled.contains(&ground) => SAMPLED,
            () => UNTRIED + (100.0 * (state.snapshot.poses[body].translation.vector - robot).norm()).min(1e3) as i64,
        };
        let column = |ground: GroundAction| bodies.get_full(&ground.aim.body()?);
        let mut costs = Matrix::new(fillings.len(), bodies.len().max(fillings.len()), UNFIT);
        for (row, ways) in fillings.iter().enumerate() {
            for &(atom, ground) in ways {
                if let Some((column, &body)) = column(ground) {
                    costs[(row, column)] = costs[(row, column)].min(cost(atom, ground, body));
                }
            }
        }
        let (_, matching) = kuhn_munkres_min(&costs);
        let (mut kept, mut all) = (asked.clone(), Vec::new());
        for ((row, ways), matched) in fillings.iter().enumerate().zip(matching) {
            let is_chosen = |ground: &GroundAction| {
                costs[(row, matched)] == UNFIT || column(*ground).is_some_and(|it| it.0 == matched)
            };
            kept.extend(ways.iter().map(|(_, ground)| *ground).filter(is_chosen));
            all.extend(ways.iter().map(|(_, ground)| *ground));
        }
        all.retain(|ground| !kept.contains(ground));
        all
    }
}
