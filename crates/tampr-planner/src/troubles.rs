//! What the search has learned from failing. It lasts across restarts.

use std::collections::{BTreeMap, BTreeSet};

use tampr_actions::sampling::TRIES;
use tampr_actions::{Destination, FailureReason, GroundAction};
use tampr_plan::Cause;
use tampr_scene::Scene;

#[derive(Default)]
pub(crate) struct Troubles {
    /// How often each body could not be moved. Candidates learn to avoid such bodies.
    pub(crate) stuck: Vec<u32>,
    /// The bodies that are taken for fixed.
    pub(crate) immovable: Vec<usize>,
    /// Whether to search on however often an action fails.
    pub(crate) persists: bool,
    pub(crate) is_hopeless: bool,
    /// How often the search has been stuck since it last came nearer to the goal, and how near that was.
    pub(crate) setbacks: usize,
    pub(crate) least_work: usize,
    /// For how many more moves routes are found at once, since one that was left to its proof has failed there.
    pub(crate) wary_for: usize,
    /// The actions that a move has turned out to be in the way of. Later moves look ahead to them, however far off they are.
    pub(crate) heeded: BTreeSet<GroundAction>,
    /// The destinations whose bodies have been in each other's way.
    pub(crate) crowded: BTreeSet<Destination>,
    /// Whether open fingers have been in the way of bodies that the search put down.
    pub(crate) is_cramped: bool,
    /// Whether the last look for a free body in a heap has found one, and whether any look has.
    pub(crate) is_peeling: bool,
    pub(crate) peeling_has_paid: bool,
    /// What the search was last held up by.
    pub(crate) difficulty: Option<Cause>,
    /// How often each action has failed for each reason, and the action that this counts against.
    pub(crate) failures: BTreeMap<(GroundAction, FailureReason), (usize, GroundAction)>,
    /// What seems to be in the way of an action that has often failed for one reason.
    pub(crate) obstacles: BTreeMap<(GroundAction, FailureReason), Vec<usize>>,
    pub(crate) ruled_out: Vec<(GroundAction, Cause)>,
    /// The actions that a long look found a way to take.
    pub(crate) cleared: BTreeSet<GroundAction>,
}

impl Troubles {
    pub(crate) fn new(scene: &Scene) -> Self {
        let immovable = scene.joints.iter().filter(|joint| joint.is_self_closing).map(|joint| joint.body).collect();
        Self { stuck: vec![0; scene.bodies.len()], immovable, least_work: usize::MAX, ..Self::default() }
    }

    /// A failure before the body is in the gripper counts against the `prefix` that an action begins with: a body that
    /// cannot be picked up cannot be put anywhere.
    pub(crate) fn record(&mut self, ground: GroundAction, prefix: Option<GroundAction>, reason: FailureReason) {
        let culprit = prefix.filter(|_| reason <= FailureReason::NoApproach).unwrap_or(ground);
        self.failures.entry((ground, reason)).or_insert((0, culprit)).0 += 1;
    }

    /// Notes that a body which no action takes away was in the way.
    pub(crate) fn meet_lasting_obstacle(&mut self, body: usize) {
        self.stuck[body] += 1;
        if self.stuck[body] as usize > TRIES && !self.immovable.contains(&body) {
            self.immovable.push(body);
        }
    }

    pub(crate) fn ruled_out(&self) -> Vec<GroundAction> {
        self.ruled_out.iter().map(|(ground, _)| *ground).collect()
    }

    pub(crate) fn avoided(&self) -> Vec<GroundAction> {
        let frequent = self.failures.values().filter(|(count, _)| *count > TRIES);
        frequent.map(|(_, culprit)| *culprit).filter(|culprit| !self.cleared.contains(culprit)).collect()
    }

    /// `lifted` is the body that the action takes from its place, if there is one.
    pub(crate) fn rule_out(&mut self, ground: GroundAction, lifted: Option<usize>, cause: Cause) {
        if let Some(body) = lifted {
            self.immovable.push(body);
            self.cleared.clear();
        }
        self.ruled_out.push((ground, cause));
    }
}
