//! Which deliveries the goal leaves a choice of.
//!
//! A *vacancy* is a part of the goal that any of several bodies can fill, as in "each slot has some part in it". A relaxed
//! plan would fill them all with one body, so bodies are matched to them first.

use indexmap::IndexSet;
use pathfinding::prelude::{Matrix, kuhn_munkres_min};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::abstraction::achiever;
use super::{Manipulation, State};
use crate::scene::{Atom, Goal};
use crate::witness::{Task, World};

/// What it costs to fill a vacancy with a body: nothing if that is there, and else more the less is known of a way.
const WITNESSED: i64 = 1 << 10;
const UNTRIED: i64 = 2 * WITNESSED;
const DOUBTFUL: i64 = WITNESSED << 16;
const UNFIT: i64 = DOUBTFUL << 16;

pub(super) struct Choices {
    /// For each vacancy, the atoms that would fill it and the delivery for each of those.
    fillings: Vec<Vec<(Atom, Task)>>,
    bodies: IndexSet<usize, FxBuildHasher>,
    /// The deliveries that other parts of the goal ask for, and those of them that have no alternative.
    asked: FxHashSet<Task>,
    required: FxHashSet<Task>,
    /// Whether there are actions of the user's, or more to the goal than a list of atoms.
    pub(super) is_intricate: bool,
}

impl Choices {
    pub(super) fn new(world: &World) -> Self {
        let deliveries = |part: &Goal| {
            let tasks = part.literals().into_iter().filter_map(|it| Some((it.0, achiever(world.scene, it)?)));
            Vec::from_iter(tasks.filter(|(_, task)| task.is_delivery()))
        };
        let (mut fillings, mut asked) = (Vec::new(), FxHashSet::default());
        for part in world.goal.conjuncts() {
            let ways = deliveries(part);
            match part {
                Goal::Or(options)
                    if options.iter().all(|option| deliveries(option).len() <= 1)
                        && ways.iter().any(|(_, task)| task.body() != ways[0].1.body()) =>
                {
                    fillings.push(ways)
                }
                _ => asked.extend(ways.into_iter().map(|(_, task)| task)),
            }
        }
        let required = world.goal.required().filter_map(|atom| achiever(world.scene, (atom, true)));
        let required = required.filter(|task| task.is_delivery()).collect();
        let bodies = fillings.iter().flatten().filter_map(|(_, task)| task.body()).collect();
        let is_intricate =
            !world.scene.rules.is_empty() || world.goal.conjuncts().iter().any(|part| !matches!(part, Goal::Atom(_)));
        Self { fillings, bodies, asked, required, is_intricate }
    }

    pub(super) fn is_required(&self, task: &Task) -> bool {
        self.required.contains(task)
    }
}

impl Manipulation<'_> {
    /// The deliveries that the best matching has no use for. It uses the `doubtful` ones only where it must.
    pub(super) fn unmatched(&self, state: &State, doubtful: &[Task]) -> Vec<Task> {
        let Choices { fillings, bodies, asked, .. } = &self.choices;
        if fillings.len() < 2 {
            return Vec::new();
        }
        let (snapshot, robot) = (state.moment.snapshot(self.world.scene), self.robot_position(state));
        let wanted_elsewhere = FxHashSet::from_iter(asked.iter().filter_map(|task| task.body()));
        let witnessed = FxHashSet::from_iter(state.witnesses.iter().map(|witness| witness.task));
        let cost = |atom: Atom, task: Task, body: usize| match () {
            () if asked.contains(&task) => 0,
            () if wanted_elsewhere.contains(&body) => DOUBTFUL,
            () if snapshot.holds(atom) => 0,
            () if doubtful.contains(&task) || doubtful.contains(&Task::Hold(body)) => DOUBTFUL,
            () if witnessed.contains(&task) => WITNESSED,
            () => UNTRIED + (100.0 * (state.moment.poses[body].translation.vector - robot).norm()).min(1e3) as i64,
        };
        let column = |task: Task| bodies.get_full(&task.body()?);
        let mut costs = Matrix::new(fillings.len(), bodies.len().max(fillings.len()), UNFIT);
        for (row, ways) in fillings.iter().enumerate() {
            for &(atom, task) in ways {
                if let Some((column, &body)) = column(task) {
                    costs[(row, column)] = costs[(row, column)].min(cost(atom, task, body));
                }
            }
        }
        let (_, matching) = kuhn_munkres_min(&costs);
        let (mut kept, mut all) = (asked.clone(), Vec::new());
        for ((row, ways), matched) in fillings.iter().enumerate().zip(matching) {
            let is_chosen =
                |task: &Task| costs[(row, matched)] == UNFIT || column(*task).is_some_and(|it| it.0 == matched);
            kept.extend(ways.iter().map(|(_, task)| *task).filter(is_chosen));
            all.extend(ways.iter().map(|(_, task)| *task));
        }
        all.retain(|task| !kept.contains(task));
        all
    }
}
